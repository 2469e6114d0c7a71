//! The hidden half of a relation task: the gold, and which documents are scored.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::io;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Corpus, Purpose, Relation};
use crate::scoring::index::{DocumentId, Documents};
use crate::scoring::measures::drugprot_official::{Slots, labels_present};
use crate::scoring::measures::relations::outcomes;
use crate::scoring::measures::{LibraryScores, Outcome};
use crate::scoring::task::{HiddenHalf, Loader, ReleasedHalf};
use crate::scoring::wording::{counted, listed};
use crate::scoring::{
    FileRole, Problem, ReadOptions, Rules, Severity, Source, Tallies, TaskError, TaskSpec,
};

#[derive(Debug)]
pub(in crate::scoring) struct Gold {
    released: Arc<Corpus>,
    /// Scored documents that were never released. Their indexes follow the released ones.
    unreleased: Documents,
    /// The ids of the scored documents, then of others whose gold counts under official rules.
    tallied: Arc<[String]>,
    scored_count: usize,
    /// Each of those documents' place in `tallied`.
    rows: HashMap<u32, u32>,
    /// Sorted, and for all documents, scored or not.
    gold: Vec<Relation>,
    /// Present under official rules.
    slots: Option<Slots>,
}

impl Gold {
    pub fn load(
        released: Arc<Corpus>,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Self, TaskError> {
        let gold_file = spec.required(FileRole::Gold)?;
        let (scored, unreleased) = match spec.files.get(&FileRole::Documents) {
            Some(list) => read_scored(list, &released, loader)?,
            None => (
                (0..released.documents.len()).collect(),
                Documents::default(),
            ),
        };
        let read = super::read(
            gold_file,
            Purpose::Gold,
            &released,
            &unreleased,
            &loader.options,
        )
        .map_err(|error| TaskError::unreadable(gold_file.name(), &error))?;
        loader.problems.extend(read.problems);
        let mut gold: Vec<_> = read.items.into_iter().collect();
        gold.sort_unstable();

        let is_official = spec.settings.rules == Rules::Official;
        let mut task = Self {
            slots: is_official.then(|| Slots::new(&released.documents, &released.entities)),
            released,
            unreleased,
            tallied: Arc::default(),
            scored_count: scored.len(),
            rows: HashMap::default(),
            gold,
        };
        task.assign_rows(scored);
        loader.problems.extend(
            task.unscored_gold()
                .map(|problem| problem.in_file(gold_file.name())),
        );
        Ok(task)
    }

    /// Scores a run for `goldboard drugprot`, which loads the task under official rules.
    pub fn score_as_library(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<Result<LibraryScores, Vec<Problem>>> {
        let (predicted, problems) = self.read_run(run, options)?;
        let Some(predicted) = predicted else {
            return Ok(Err(problems));
        };
        let measure = |outcomes: Vec<Outcome>| self.tallies(&outcomes).measures()[0].clone();
        let present = |items| {
            labels_present(
                items,
                &self.released.entities,
                self.released.labels.names().len(),
            )
        };
        Ok(Ok(LibraryScores {
            official: measure(self.outcomes(&predicted)),
            exact: measure(self.exact_outcomes(&predicted)),
            in_gold: present(&self.gold),
            in_run: present(&predicted),
            problems,
        }))
    }

    /// The sorted predictions for scored documents, unless the run is rejected.
    fn read_run(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<Vec<Relation>>, Vec<Problem>)> {
        let read = super::read(run, Purpose::Run, &self.released, &self.unreleased, options)?;
        if read.problems.iter().any(Problem::is_error) {
            return Ok((None, read.problems));
        }
        let mut predicted: Vec<_> = read
            .items
            .into_iter()
            .filter(|item| self.is_scored(item))
            .collect();
        predicted.sort_unstable();
        Ok((Some(predicted), read.problems))
    }

    /// With no predictions, these are the gold items that count.
    fn outcomes(&self, predicted: &[Relation]) -> Vec<Outcome> {
        let Some(slots) = &self.slots else {
            return self.exact_outcomes(predicted);
        };
        outcomes(
            self.gold.iter().copied(),
            predicted.iter().copied(),
            |item| slots.key(item, &self.released.entities),
        )
    }

    fn exact_outcomes(&self, predicted: &[Relation]) -> Vec<Outcome> {
        outcomes(self.scored_gold(), predicted.iter().copied(), |item| {
            Some(*item)
        })
    }

    fn scored_gold(&self) -> impl Iterator<Item = Relation> {
        self.gold
            .iter()
            .copied()
            .filter(|item| self.is_scored(item))
    }

    /// The gold of every document that has a tally.
    fn counted_gold(&self) -> impl Iterator<Item = &Relation> {
        self.gold
            .iter()
            .filter(|item| self.rows.contains_key(&item.document))
    }

    fn tallies(&self, outcomes: &[Outcome]) -> Tallies {
        let labels = self.released.labels.names().clone();
        let cells = outcomes
            .iter()
            .map(|Outcome { item, verdict }| (self.rows[&item.document], item.label, *verdict));
        Tallies::new(self.tallied.clone()).with_counted("relations", labels, cells)
    }

    fn is_scored(&self, item: &Relation) -> bool {
        self.rows
            .get(&item.document)
            .is_some_and(|&row| (row as usize) < self.scored_count)
    }

    fn document_id(&self, document: u32) -> &DocumentId<'static> {
        match document.checked_sub(self.released.documents.len()) {
            Some(index) => self.unreleased.id(index),
            None => self.released.documents.id(document),
        }
    }

    /// Rows go by id, so that tallies do not depend on the order of any file.
    fn assign_rows(&mut self, mut scored: Vec<u32>) {
        scored.sort_by_cached_key(|&document| self.document_id(document).to_string());
        let with_gold = self
            .gold
            .iter()
            .map(|item| item.document)
            .filter(|_| self.slots.is_some());
        let mut ids = Vec::new();
        for document in scored.into_iter().chain(with_gold) {
            if let Entry::Vacant(row) = self.rows.entry(document) {
                row.insert(ids.len() as u32);
                ids.push(self.document_id(document).to_string());
            }
        }
        self.tallied = ids.into();
    }

    fn unscored_gold(&self) -> Option<Problem> {
        let count = self.gold.len() - self.scored_gold().count();
        let (severity, effect) = match self.slots {
            Some(_) => (
                Severity::Warning,
                "Official rules count them as missed by every run.",
            ),
            None if count == self.gold.len() => (
                Severity::Warning,
                "That is all of them, so every score is 0.",
            ),
            None => (Severity::Note, "They are ignored."),
        };
        let message = format!(
            "Found {} in documents that are not scored. {effect}",
            counted(count as u64, "gold relation")
        );
        let fix = "If those documents should be scored, add them to the list of scored documents.";
        (count > 0 && self.scored_count > 0)
            .then(|| Problem::new(severity, "unscored-gold", message, fix).times(count))
    }
}

impl HiddenHalf for Gold {
    fn tally(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<Tallies>, Vec<Problem>)> {
        let (predicted, problems) = self.read_run(run, options)?;
        let tallies = predicted.map(|predicted| self.tallies(&self.outcomes(&predicted)));
        Ok((tallies, problems))
    }

    fn released(&self) -> &dyn ReleasedHalf {
        &*self.released
    }

    fn scored_documents(&self) -> &[String] {
        &self.tallied[..self.scored_count]
    }

    fn gold_counts(&self) -> (u64, Vec<(String, u64)>) {
        let gold = self.outcomes(&[]);
        let names = self.released.labels.names().iter();
        let mut labels: Vec<_> = names.map(|name| (name.clone(), 0)).collect();
        for outcome in &gold {
            labels[outcome.item.label as usize].1 += 1;
        }
        (gold.len() as u64, labels)
    }

    fn gold_lines(&self) -> BTreeSet<String> {
        let lines = self.counted_gold().map(|item| {
            let pair = self.released.entities.pair(item.document, item.entities);
            let [a, b] = pair.unwrap_or(item.entities);
            let label = &self.released.labels.names()[item.label as usize];
            format!(
                "{} {label} Arg1:{a} Arg2:{b}",
                self.document_id(item.document)
            )
        });
        lines.collect()
    }
}

/// The indexes of the listed documents, and those among them that were never released.
fn read_scored(
    source: &Source,
    released: &Corpus,
    loader: &mut Loader,
) -> Result<(Vec<u32>, Documents), TaskError> {
    let list = loader.document_list(source, &released.documents)?;
    let mut unreleased = Documents::default();
    let index = |id: &DocumentId<'static>| {
        released
            .documents
            .find(id)
            .unwrap_or_else(|| released.documents.len() + unreleased.insert(id.clone()))
    };
    let scored: Vec<_> = list.ids().iter().map(index).collect();
    let ids: Vec<_> = unreleased.ids().iter().map(ToString::to_string).collect();
    if !ids.is_empty() {
        let (severity, code) = match ids.len() == scored.len() {
            true => (Severity::Error, "wrong-split"),
            false => (Severity::Warning, "unreleased-documents"),
        };
        let message = format!(
            "Found {} with no released entities or text: {}.",
            counted(ids.len() as u64, "scored document"),
            listed(&ids)
        );
        let fix = "Check that the list and the entities are of the same split.";
        loader.problems.push(
            Problem::new(severity, code, message, fix)
                .times(ids.len())
                .in_file(source.name()),
        );
    }
    Ok((scored, unreleased))
}
