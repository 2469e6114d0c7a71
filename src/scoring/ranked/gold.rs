//! The hidden half of a task of ranked pairs.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use super::{Pair, Ranking, read};
use crate::scoring::collection::{Listed, Purpose, Scope};
use crate::scoring::measures::Verdict;
use crate::scoring::tallies::{Curve, NO_LABEL};
use crate::scoring::task::{HiddenHalf, Loader, ReleasedHalf};
use crate::scoring::{
    FileRole, Item, Outcome, Outcomes, Problem, ReadOptions, Source, Tallies, TaskError, TaskSpec,
};

#[derive(Debug)]
pub(super) struct Gold {
    released: Arc<Ranking>,
    scope: Scope,
    /// The pairs of each scored document.
    gold: Vec<BTreeSet<Pair>>,
}

/// A document that counts.
struct Compared<'a> {
    row: u32,
    gold: &'a BTreeSet<Pair>,
    /// The best first.
    predicted: Vec<Pair>,
}

impl Compared<'_> {
    fn hits(&self) -> Vec<bool> {
        self.predicted
            .iter()
            .map(|pair| self.gold.contains(pair))
            .collect()
    }

    /// The predictions in their order, then what was missed.
    fn verdicts(&self) -> impl Iterator<Item = (&Pair, Verdict)> {
        let predicted: BTreeSet<_> = self.predicted.iter().collect();
        let missed = self
            .gold
            .iter()
            .filter(move |pair| !predicted.contains(pair));
        let verdict = |pair| match self.gold.contains(pair) {
            true => Verdict::Found,
            false => Verdict::Spurious,
        };
        let predicted = self.predicted.iter().map(move |pair| (pair, verdict(pair)));
        predicted.chain(missed.map(|pair| (pair, Verdict::Missed)))
    }
}

impl Gold {
    pub fn load(
        released: Arc<Ranking>,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Self, TaskError> {
        let file = spec.required(FileRole::Gold)?;
        let Listed { scored, others } = Listed::load(spec, &released.collection, loader)?;
        let read = read(file, Purpose::Gold, &released, others, &loader.options)
            .map_err(|error| TaskError::unreadable(file.name(), &error))?;
        let is_usable = !read.problems.iter().any(Problem::is_error);
        loader.problems.extend(read.problems);
        let others = read.others;
        let scope = Scope::new(&released.collection, Listed { scored, others });
        let all = read
            .lists
            .iter()
            .map(|(_, pairs)| pairs.len())
            .sum::<usize>();
        let empty =
            scope.mostly_without_gold(spec, read.lists.iter().map(|(document, _)| *document));
        let rows = scope.by_row(read.lists).into_iter();
        let gold: Vec<BTreeSet<_>> = rows
            .map(|pairs| pairs.into_iter().flatten().collect())
            .collect();
        let outside = all - gold.iter().map(BTreeSet::len).sum::<usize>();
        let problems = [
            scope.unscored_gold([outside, all], "gold pair"),
            empty.filter(|_| released.scheme.empty_documents.counts()),
        ];
        let problems = problems.into_iter().flatten().filter(|_| is_usable);
        loader
            .problems
            .extend(problems.map(|problem| problem.in_file(file.name())));
        Ok(Self {
            released,
            scope,
            gold,
        })
    }

    /// None if the run is rejected.
    fn compare(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<Vec<Compared<'_>>>, Vec<Problem>)> {
        let others = self.scope.others.clone();
        let read = read(run, Purpose::Run, &self.released, others, options)?;
        if read.problems.iter().any(Problem::is_error) {
            return Ok((None, read.problems));
        }
        let scheme = self.released.scheme;
        let documents = (0..).zip(&self.gold).zip(self.scope.by_row(read.lists));
        let compared = documents.filter_map(|((row, gold), predicted)| {
            let counts = (scheme.empty_documents.counts() || !gold.is_empty())
                && (scheme.unanswered_documents.counts() || predicted.is_some());
            let predicted = predicted.unwrap_or_default();
            counts.then_some(Compared {
                row,
                gold,
                predicted,
            })
        });
        Ok((Some(compared.collect()), read.problems))
    }

    fn tallies(&self, documents: &[Compared<'_>]) -> Tallies {
        let lists = || {
            documents
                .iter()
                .map(|it| (it.row, it.gold.len() as u64, it.hits()))
        };
        // With no gold there is no recall, and so no curve.
        let each = |curve: Curve| {
            let with_gold = lists().filter(|(_, gold, _)| *gold > 0);
            with_gold.map(move |(row, gold, hits)| (row, NO_LABEL, curve.of(gold, &hits)))
        };
        let verdicts = (documents.iter()).flat_map(|it| {
            it.verdicts()
                .map(|(_, verdict)| (it.row, NO_LABEL, verdict))
        });
        Tallies::new(self.scope.tallied().clone())
            .with_ranking("auc_ipr", Curve::InterpolatedArea, lists())
            .with_ranking("average_precision", Curve::AveragePrecision, lists())
            .with_counted("pairs", Arc::default(), verdicts)
            .with_mean(
                "mean_auc_ipr",
                Arc::default(),
                each(Curve::InterpolatedArea),
            )
            .with_mean(
                "mean_average_precision",
                Arc::default(),
                each(Curve::AveragePrecision),
            )
    }
}

impl HiddenHalf for Gold {
    fn tally(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<Tallies>, Vec<Problem>)> {
        let (documents, problems) = self.compare(run, options)?;
        Ok((
            documents.map(|documents| self.tallies(&documents)),
            problems,
        ))
    }

    /// All the measures have the same items.
    fn outcomes(
        &self,
        run: &Source,
        options: &ReadOptions,
        measure: &str,
    ) -> io::Result<Option<Outcomes>> {
        let compared = self.compare(run, options)?.0;
        let Some(documents) = compared.filter(|_| super::MEASURES.contains(&measure)) else {
            return Ok(None);
        };
        let joint = if self.released.scheme.directed {
            " → "
        } else {
            " – "
        };
        let mut items = Vec::new();
        for document in &documents {
            let id = &self.scope.tallied()[document.row as usize];
            items.extend(
                (1..)
                    .zip(document.verdicts())
                    .map(|(rank, (pair, verdict))| {
                        let item = Item {
                            key: pair.to_string(),
                            label: String::new(),
                            text: pair.replace('\t', joint),
                            marks: Vec::new(),
                        };
                        Outcome {
                            reason: (verdict != Verdict::Missed).then(|| format!("Rank {rank}.")),
                            ..Outcome::of_verdict(id, item, verdict)
                        }
                    }),
            );
        }
        let measure = measure.to_owned();
        Ok(Some(Outcomes { measure, items }))
    }

    fn released(&self) -> &dyn ReleasedHalf {
        &*self.released
    }

    fn text(&self, document: &str) -> io::Result<Option<String>> {
        self.scope.text(&self.released.collection, document)
    }

    fn scored_documents(&self) -> &[String] {
        self.scope.scored()
    }

    fn gold_counts(&self) -> (u64, Vec<(String, u64)>) {
        (self.gold.iter().flatten().count() as u64, Vec::new())
    }

    fn gold_lines(&self) -> BTreeSet<String> {
        let documents = self.scope.scored().iter().zip(&self.gold);
        documents
            .flat_map(|(id, pairs)| {
                pairs
                    .iter()
                    .map(move |pair| format!("{id} {}", pair.replace('\t', " ")))
            })
            .collect()
    }
}
