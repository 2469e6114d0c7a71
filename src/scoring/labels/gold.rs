//! The hidden half of a task of labels.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use super::Classification;
use super::read::{Assigned, read};
use crate::scoring::collection::{Listed, Purpose, Scope};
use crate::scoring::measures::Verdict;
use crate::scoring::tallies::NO_LABEL;
use crate::scoring::task::{HiddenHalf, Loader, ReleasedHalf};
use crate::scoring::wording::{counted, listed};
use crate::scoring::{
    FileRole, Item, Outcome, Outcomes, Problem, ReadOptions, Rules, Severity, Source, Tallies,
    TaskError, TaskSpec,
};

/// The official scorer rounds the two means before it combines them.
const OFFICIAL_DECIMALS: u8 = 4;

/// The labels of each scored document.
type ByRow = Vec<Vec<u32>>;

#[derive(Debug)]
pub(super) struct Gold {
    released: Arc<Classification>,
    scope: Scope,
    gold: ByRow,
}

impl Gold {
    pub fn load(
        released: Arc<Classification>,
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
        let all = read.labels.values().map(Vec::len).sum::<usize>();
        let rows = scope.by_row(read.labels);
        let outside = all - rows.iter().flatten().map(Vec::len).sum::<usize>();
        let problems = [
            scope.unscored_gold([outside, all], "gold label"),
            without_row(&scope, &rows),
        ];
        let problems = problems.into_iter().flatten().filter(|_| is_usable);
        loader
            .problems
            .extend(problems.map(|problem| problem.in_file(file.name())));
        Ok(Self {
            released,
            scope,
            gold: rows.into_iter().map(Option::unwrap_or_default).collect(),
        })
    }

    /// None if the run is rejected.
    fn read_run(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<ByRow>, Vec<Problem>)> {
        let others = self.scope.others.clone();
        let read = read(run, Purpose::Run, &self.released, others, options)?;
        let by_row = |labels: Assigned| {
            self.scope
                .by_row(labels)
                .into_iter()
                .map(Option::unwrap_or_default)
        };
        let is_valid = !read.problems.iter().any(Problem::is_error);
        Ok((
            is_valid.then(|| by_row(read.labels).collect()),
            read.problems,
        ))
    }

    fn verdicts<'a>(
        &'a self,
        run: &'a [Vec<u32>],
    ) -> impl Iterator<Item = (u32, u32, Verdict)> + 'a {
        (0..)
            .zip(self.gold.iter().zip(run))
            .flat_map(|(row, (gold, predicted))| {
                let in_gold = gold
                    .iter()
                    .map(move |label| match predicted.contains(label) {
                        true => (row, *label, Verdict::Found),
                        false => (row, *label, Verdict::Missed),
                    });
                let spurious = predicted.iter().filter(|label| !gold.contains(label));
                in_gold.chain(spurious.map(move |&label| (row, label, Verdict::Spurious)))
            })
    }

    fn tallies(&self, run: &[Vec<u32>]) -> Tallies {
        let is_official = self.released.rules == Rules::Official;
        // A rate of each document's right, gold and predicted labels, and its value with none at all.
        let rates = |rate: fn(f64, f64, f64) -> f64, both_empty: f64| {
            (0..)
                .zip(self.gold.iter().zip(run))
                .map(move |(row, (gold, predicted))| {
                    let right = predicted
                        .iter()
                        .filter(|label| gold.contains(label))
                        .count();
                    let value = match [right, gold.len(), predicted.len()] {
                        [_, 0, 0] => both_empty,
                        [0, ..] => 0.0,
                        [right, gold, predicted] => {
                            rate(right as f64, gold as f64, predicted as f64)
                        }
                    };
                    (row, NO_LABEL, value)
                })
        };
        let names = self.released.labels.names().clone();
        let mut tallies = Tallies::new(self.scope.tallied().clone()).with_counted(
            "labels",
            names,
            self.verdicts(run),
        );
        if is_official {
            tallies = tallies.with_macro_over_all_labels();
        }
        let means = ["instance_precision", "instance_recall"];
        let f1 = |right, gold, predicted| 2.0 * right / (gold + predicted);
        tallies
            .with_weighted_f1("weighted_f1", "labels")
            .with_f1_of("instances", means, is_official.then_some(OFFICIAL_DECIMALS))
            .with_mean(
                means[0],
                Arc::default(),
                rates(|right, _, predicted| right / predicted, 1.0),
            )
            .with_mean(
                means[1],
                Arc::default(),
                rates(|right, gold, _| right / gold, 1.0),
            )
            .with_mean(
                "document_f1",
                Arc::default(),
                rates(f1, f64::from(!is_official)),
            )
    }

    fn name(&self, label: u32) -> &String {
        &self.released.labels.names()[label as usize]
    }
}

/// Gold files list every document, so one that is left out is probably a background document.
fn without_row(scope: &Scope, rows: &[Option<Vec<u32>>]) -> Option<Problem> {
    let ids = scope
        .scored()
        .iter()
        .zip(rows)
        .filter(|(_, row)| row.is_none());
    let ids: Vec<_> = ids.map(|(id, _)| id).collect();
    let message = format!(
        "The gold has no row for {}, so any label predicted there is wrong: {}.",
        counted(ids.len() as u64, "scored document"),
        listed(&ids)
    );
    let fix = "Add their rows, or give a list of scored documents without them.";
    (!ids.is_empty()).then(|| {
        Problem::new(Severity::Warning, "documents-without-gold", message, fix).times(ids.len())
    })
}

impl HiddenHalf for Gold {
    fn tally(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<Tallies>, Vec<Problem>)> {
        let (run, problems) = self.read_run(run, options)?;
        Ok((run.map(|run| self.tallies(&run)), problems))
    }

    fn outcomes(
        &self,
        run: &Source,
        options: &ReadOptions,
        measure: &str,
    ) -> io::Result<Option<Outcomes>> {
        if measure != "labels" {
            return Ok(None);
        }
        let outcome = |(row, label, verdict): (u32, u32, Verdict)| {
            let name = self.name(label);
            let item = Item {
                key: name.clone(),
                label: name.clone(),
                text: name.clone(),
                marks: Vec::new(),
            };
            Outcome::of_verdict(&self.scope.tallied()[row as usize], item, verdict)
        };
        Ok(self.read_run(run, options)?.0.map(|run| Outcomes {
            measure: measure.to_owned(),
            items: self.verdicts(&run).map(outcome).collect(),
        }))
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
        self.released
            .labels
            .counts(self.gold.iter().flatten().copied())
    }

    fn gold_lines(&self) -> BTreeSet<String> {
        let documents = self.scope.scored().iter().zip(&self.gold);
        documents
            .flat_map(|(id, labels)| {
                labels
                    .iter()
                    .map(move |&label| format!("{id} {}", self.name(label)))
            })
            .collect()
    }
}
