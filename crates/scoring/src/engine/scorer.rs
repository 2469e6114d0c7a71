//! A whole task: what was released, joined to the gold and to the list of scored documents.

use std::io;
use std::sync::Arc;

use super::corpus::Corpus;
use super::documents::Scored;
use super::kind::{Comparer, Kind};
use super::loader::{FileRole, Loader};
use super::reading::Parsed;
use super::scope::{Scope, ScoredList};
use crate::input::{ReadOptions, Source};
use crate::judging::{JudgeError, Judging, Verdicts};
use crate::layout::Purpose;
use crate::metrics::Metric;
use crate::problems::{Problem, TaskError};
use crate::tallies::Tallies;

#[derive(Debug)]
pub(crate) struct Scorer<K: Kind> {
    pub corpus: Arc<Corpus<K>>,
    pub gold: K::Gold,
    pub scope: Scope,
    /// The primary one first. They are known once [`Kind::settle_gold`] is done.
    pub measures: Vec<String>,
    pub(super) read_as: Option<String>,
    pub(super) has_derived_texts: bool,
}

/// What scoring makes of a valid run.
pub(crate) struct Tallied {
    pub tallies: Tallies,
    /// None unless it was judged.
    pub verdicts: Option<Verdicts>,
    pub read_as: Option<String>,
}

/// A result unless the run is rejected, and the run's problems.
pub(crate) type Checked<T> = (Option<T>, Vec<Problem>);

impl<K: Kind> Scorer<K> {
    pub fn load(mut corpus: Arc<Corpus<K>>, loader: &mut Loader) -> Result<Self, TaskError> {
        let (file, options) = (
            loader.required(FileRole::Gold)?,
            corpus.placed(&loader.options, Purpose::Gold),
        );
        let rules = corpus.kind.document_rules();
        let read_list = |loader: &mut Loader| ScoredList::read(&corpus.documents, rules, loader);
        // A list that can add documents is read first, so that their rows of the gold are kept.
        let mut list = match rules.scored {
            Scored::Released => read_list(loader)?,
            Scored::InGold => ScoredList::none(rules),
        };
        // Otherwise the gold may yet supply the texts.
        if K::DERIVATION.is_none() {
            loader.report(FileRole::Documents, list.check_released(&corpus.documents));
        }
        let reading = corpus.reading(&file, &options, list.unreleased());
        let usual = std::mem::replace(&mut loader.options, options.clone());
        let mut gold = K::read_gold(&corpus, reading, loader)?;
        loader.options = usual;
        loader.problems.append(&mut gold.problems);
        if rules.scored == Scored::InGold {
            list = read_list(loader)?;
        }
        let mut scored = list.scored(&corpus.documents, &gold, loader);
        let (mut content, mut others) = (gold.content, gold.others);

        let mut has_derived_texts = false;
        if let Some(derivation) = K::DERIVATION
            && corpus.gold_holds_texts
            && loader.file(FileRole::Texts).is_none()
        {
            let (documents, inputs) = (derivation.take)(&mut content);
            let in_gold = std::mem::take(&mut others);
            for document in &mut scored {
                *document = documents.number_among(&mut others, in_gold.id(*document).borrowed());
            }
            has_derived_texts = !documents.is_empty();
            corpus = Arc::new(corpus.with_inputs(documents, inputs));
        }

        let scope = Scope::new(&corpus.documents, others, scored);
        let mut scorer = Self {
            corpus,
            gold: content,
            scope,
            measures: Vec::new(),
            read_as: gold.read_as,
            has_derived_texts,
        };
        K::settle_gold(&mut scorer, loader)?;
        let (choice, usual) = (
            &scorer.corpus.measures,
            K::usual_measures(&scorer.corpus, Some(&scorer.gold)),
        );
        choice.check_against(K::METRICS, &usual)?;
        scorer.measures = choice.resolve(K::METRICS, usual);
        Ok(scorer)
    }

    pub fn kind(&self) -> &K {
        &self.corpus.kind
    }

    /// The run unless it is rejected, and its problems.
    pub fn read_run(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<Checked<Parsed<K::Run>>> {
        Ok(self
            .corpus
            .read_run(run, options, &self.scope.others)?
            .verdict())
    }

    pub fn tallies(&self, compared: &K::Compared) -> Tallies {
        let tallies = Tallies::new(self.scope.tallied().clone());
        self.measures.iter().fold(tallies, |tallies, name| {
            let (metric, request) =
                Metric::find(K::METRICS, name).expect("a task's measures are its kind's");
            tallies.with(name, metric.calculate(compared, request))
        })
    }

    pub(super) fn score(
        &self,
        run: &Source,
        options: &ReadOptions,
        judging: Option<&Judging>,
    ) -> Result<Checked<Tallied>, JudgeError> {
        let (run, problems) = self.read_run(run, options)?;
        let Some(run) = run else {
            return Ok((None, problems));
        };
        let read_as = run.read_as.clone();
        let (tallies, verdicts) = match K::COMPARER {
            Comparer::Direct(compare) => (self.tallies(&compare(self, run)), None),
            Comparer::Judged(judged) => {
                let judging = judging.ok_or_else(JudgeError::no_judge)?;
                let verdicts = Arc::new((judged.judge)(self, &run.content, judging)?);
                judging.require_resolved(verdicts.failures())?;
                let tallies = self.tallies(&(judged.compare)(self, verdicts.clone()));
                (tallies, Some(Arc::unwrap_or_clone(verdicts)))
            }
        };
        Ok((
            Some(Tallied {
                tallies: tallies.ranked_by(&self.corpus.measures.rank_by),
                verdicts,
                read_as,
            }),
            problems,
        ))
    }
}
