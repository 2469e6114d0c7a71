//! Which documents are scored, and their rows in the tallies. All of this is hidden.

use std::io;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::Collection;
use crate::scoring::index::{DocumentId, Documents};
use crate::scoring::task::Loader;
use crate::scoring::wording::{counted, listed, thousands};
use crate::scoring::{FileRole, Problem, Severity, TaskError, TaskSpec};

const NO_ROW: u32 = u32::MAX;
/// Texts beyond this are read from their file each time.
const KEPT_TEXT_BYTES: usize = 100_000_000;

/// What the list of scored documents says.
#[derive(Default)]
pub(in crate::scoring) struct Listed {
    /// None without a list.
    pub scored: Option<Vec<u32>>,
    /// Those of them that were never released.
    pub others: Documents,
}

#[derive(Debug)]
pub(in crate::scoring) struct Scope {
    /// The documents that follow the released ones.
    pub others: Documents,
    /// The ids of the scored documents, sorted, then of any others that have a tally.
    tallied: Arc<[String]>,
    scored_count: usize,
    /// Each document's place in `tallied`.
    rows: Vec<u32>,
    /// By row, from the first time that one is asked for.
    texts: OnceLock<HashMap<u32, String>>,
}

impl Listed {
    pub fn load(
        spec: &TaskSpec,
        collection: &Collection,
        loader: &mut Loader,
    ) -> Result<Self, TaskError> {
        let Some(source) = spec.files.get(&FileRole::Documents) else {
            return Ok(Self::default());
        };
        let list = collection.read_list(source, loader)?;
        let mut others = Documents::default();
        let number = |id: &DocumentId<'static>| collection.number(&mut others, id.clone());
        let scored: Vec<_> = list.ids().iter().map(number).collect();
        if others.len() > 0 && !collection.is_open() {
            let ids: Vec<_> = others.ids().iter().map(ToString::to_string).collect();
            let (severity, code) = match ids.len() == scored.len() {
                true => (Severity::Error, "wrong-split"),
                false => (Severity::Warning, "unreleased-documents"),
            };
            let message = format!(
                "Found {} with no released entities or text: {}.",
                counted(ids.len() as u64, "scored document"),
                listed(&ids)
            );
            let fix = "Check that the list and the released files are of the same split.";
            let problem = Problem::new(severity, code, message, fix).times(ids.len());
            loader.problems.push(problem.in_file(source.name()));
        }
        Ok(Self {
            scored: Some(scored),
            others,
        })
    }
}

impl Scope {
    /// `listed.others` must hold the gold's other documents by now. Rows go by id, so that
    /// tallies do not depend on the order of any file.
    pub fn new(collection: &Collection, listed: Listed) -> Self {
        let Listed { scored, others } = listed;
        let unlisted = match collection.is_open() {
            true => others.len(),
            false => collection.documents.len(),
        };
        let mut scored = scored.unwrap_or_else(|| (0..unlisted).collect());
        let id = |document| collection.id(&others, document);
        scored.sort_unstable_by(|&a, &b| id(a).cmp_as_text(id(b)));
        let mut rows = vec![NO_ROW; (collection.documents.len() + others.len()) as usize];
        for (row, &document) in (0..).zip(&scored) {
            rows[document as usize] = row;
        }
        Self {
            tallied: scored.iter().map(|&known| id(known).to_string()).collect(),
            scored_count: scored.len(),
            rows,
            others,
            texts: OnceLock::new(),
        }
    }

    /// Gives tallies to documents that are not scored, and then a last one named `rest`.
    pub fn extend(
        &mut self,
        collection: &Collection,
        documents: impl Iterator<Item = u32>,
        rest: Option<&str>,
    ) {
        let mut added = Vec::new();
        for document in documents {
            if self.row(document).is_none() {
                self.rows[document as usize] = (self.tallied.len() + added.len()) as u32;
                added.push(collection.id(&self.others, document).to_string());
            }
        }
        added.extend(rest.map(str::to_owned));
        if !added.is_empty() {
            self.tallied = self.tallied.iter().cloned().chain(added).collect();
        }
    }

    pub fn row(&self, document: u32) -> Option<u32> {
        let row = self.rows.get(document as usize).copied();
        row.filter(|&row| row != NO_ROW)
    }

    pub fn is_scored(&self, document: u32) -> bool {
        self.row(document)
            .is_some_and(|row| (row as usize) < self.scored_count)
    }

    /// Puts what a file says of each document in the order of the tallies.
    pub fn by_row<T>(&self, documents: impl IntoIterator<Item = (u32, T)>) -> Vec<Option<T>> {
        let mut rows: Vec<_> = self.tallied.iter().map(|_| None).collect();
        for (document, said) in documents {
            if let Some(row) = self.row(document) {
                rows[row as usize] = Some(said);
            }
        }
        rows
    }

    pub fn tallied(&self) -> &Arc<[String]> {
        &self.tallied
    }

    pub fn scored(&self) -> &[String] {
        &self.tallied[..self.scored_count]
    }

    /// The number of a document that has a tally.
    pub fn find(&self, collection: &Collection, id: &DocumentId<'_>) -> Option<u32> {
        let other = || Some(collection.documents.len() + self.others.find(id)?);
        let document = collection.documents.find(id).or_else(other)?;
        self.row(document).map(|_| document)
    }

    pub fn text(&self, collection: &Collection, document: &str) -> io::Result<Option<String>> {
        let row_of = |id: &DocumentId<'_>| self.row(self.find(collection, id)?);
        if self.texts.get().is_none() {
            let (mut texts, mut bytes) = (HashMap::default(), 0);
            collection.each_text(&|id| row_of(id).is_some(), &mut |id, text| {
                bytes += text.len();
                if let Some(row) = row_of(&id).filter(|_| bytes <= KEPT_TEXT_BYTES) {
                    texts.entry(row).or_insert(text);
                }
            })?;
            self.texts.get_or_init(|| texts);
        }
        let kept = DocumentId::parse(document)
            .and_then(|id| self.texts.get()?.get(&row_of(&id)?).cloned());
        kept.map_or_else(|| collection.text(document), |text| Ok(Some(text)))
    }

    /// Notices a background set that is scored because the list was forgotten.
    pub fn mostly_without_gold(
        &self,
        spec: &TaskSpec,
        with_gold: impl Iterator<Item = u32>,
    ) -> Option<Problem> {
        let mut has_gold = vec![false; self.scored_count];
        for row in with_gold.filter_map(|document| self.row(document)) {
            if let Some(has_gold) = has_gold.get_mut(row as usize) {
                *has_gold = true;
            }
        }
        let without = has_gold.iter().filter(|&&has_gold| !has_gold).count();
        let message = format!(
            "The gold has nothing for {} of the {}. With no list of scored documents, all released ones are scored, so every prediction in those is wrong.",
            thousands(without as u64),
            counted(self.scored_count as u64, "document"),
        );
        let fix = "If they are background documents, give the list of scored documents.";
        let is_suspect =
            !spec.files.contains_key(&FileRole::Documents) && without * 2 > self.scored_count;
        is_suspect.then(|| {
            Problem::new(Severity::Warning, "mostly-without-gold", message, fix).times(without)
        })
    }

    /// Says what becomes of the `outside` of `all` gold items that lie in other documents.
    pub fn unscored_gold(&self, [outside, all]: [usize; 2], noun: &str) -> Option<Problem> {
        let (severity, effect) = match outside == all {
            true => (
                Severity::Warning,
                "That is all of them, so every score is 0.",
            ),
            false => (Severity::Note, "They are ignored."),
        };
        self.unscored_gold_as(severity, effect, outside, noun)
    }

    pub fn unscored_gold_as(
        &self,
        severity: Severity,
        effect: &str,
        count: usize,
        noun: &str,
    ) -> Option<Problem> {
        let message = format!(
            "Found {} in documents that are not scored. {effect}",
            counted(count as u64, noun)
        );
        let fix = "If those documents should be scored, add them to the list of scored documents.";
        (count > 0 && self.scored_count > 0)
            .then(|| Problem::new(severity, "unscored-gold", message, fix).times(count))
    }
}
