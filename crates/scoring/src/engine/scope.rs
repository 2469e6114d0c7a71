//! Which documents are scored, and their rows in the tallies. All of this is hidden.

use indexmap::IndexSet;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::documents::{DocumentRules, Scored};
use super::loader::{FileRole, Loader};
use super::reading::Parsed;
use crate::formats::{Row, tables};
use crate::index::{DocumentId, Documents};
use crate::problems::catalogue::documents::{EMPTY_LIST, LISTED_WITHOUT_GOLD};
use crate::problems::catalogue::repeats::REPEATED_DOCUMENT;
use crate::problems::log::ProblemLog;
use crate::problems::wording::{counted, listed, thousands};
use crate::problems::{Code, Problem, Severity, TaskError};
use crate::tallies::Ids;

const NO_ROW: u32 = u32::MAX;

/// What the organizer's list of scored documents says.
pub(super) struct ScoredList {
    rule: Scored,
    /// None without a list.
    listed: Option<Documents>,
    unreleased: Documents,
}

impl ScoredList {
    pub fn none(rules: DocumentRules) -> Self {
        Self {
            rule: rules.scored,
            listed: None,
            unreleased: Documents::default(),
        }
    }

    pub fn read(
        released: &Documents,
        rules: DocumentRules,
        loader: &mut Loader,
    ) -> Result<Self, TaskError> {
        let mut list = Self::none(rules);
        let Some(file) = loader.file(FileRole::Documents) else {
            return Ok(list);
        };
        let listed = list.listed.insert(Documents::default());
        let take = |row: &Row<'_>, log: &mut ProblemLog| match rules.ids.read(
            row.values[0],
            released,
            row.line,
            log,
        ) {
            Some(id) if listed.find(&id).is_some() => log.add(&REPEATED_DOCUMENT, row.line),
            Some(id) => _ = listed.insert(id),
            None => {}
        };
        match rules.scored {
            Scored::InGold => {
                loader.read_table_or(&file, tables::DOCUMENTS, EMPTY_LIST.about_file(&[]), take)?
            }
            Scored::Released => {
                loader.read_table(&file, tables::DOCUMENTS, take)?;
                list.unreleased
                    .extend(listed.ids().filter(|id| released.find(id).is_none()));
            }
        }
        Ok(list)
    }

    pub fn unreleased(&self) -> &Documents {
        &self.unreleased
    }

    /// Notices a list that names documents which were never released.
    pub fn check_released(&self, released: &Documents) -> Option<Problem> {
        let listed = self.listed.as_ref().filter(|_| !released.is_empty())?;
        lacking(
            &self.unreleased.names(),
            listed.len() as usize,
            "released entities or text",
            "the list and the released files",
        )
    }

    /// The numbers of the scored documents, among those of the `gold` file.
    pub fn scored<T>(
        &self,
        released: &Documents,
        gold: &Parsed<T>,
        loader: &mut Loader,
    ) -> Vec<u32> {
        let all = 0..released.len() + gold.others.len();
        let is_scorable = |&document: &u32| {
            self.rule == Scored::Released || gold.covered.get(document as usize) != Some(&false)
        };
        let Some(list) = &self.listed else {
            return match self.rule == Scored::Released && !released.is_empty() {
                true => (0..released.len()).collect(),
                false => all.filter(is_scorable).collect(),
            };
        };
        let find = |id: &DocumentId<'_>| {
            let respelled = || {
                released
                    .find_respelled(id)
                    .or_else(|| Some(released.len() + gold.others.find_respelled(id)?))
            };
            released
                .find_among(&gold.others, id)
                .or_else(respelled)
                .filter(is_scorable)
        };
        let lacking = Vec::from_iter(
            list.ids()
                .filter(|id| find(id).is_none())
                .map(|id| id.to_string()),
        );
        let problem = (!lacking.is_empty())
            .then(|| LISTED_WITHOUT_GOLD.about_file(&[("{ids}", &listed(&lacking))]));
        loader.report(FileRole::Documents, problem);
        IndexSet::<u32>::from_iter(list.ids().filter_map(|id| find(&id)))
            .into_iter()
            .collect()
    }
}

#[derive(Debug)]
pub(crate) struct Scope {
    /// The documents that follow the released ones.
    pub others: Documents,
    /// Whether a row stands for several documents.
    pub(super) is_grouped: bool,
    /// The ids of the scored documents, sorted, then of any others that have a tally.
    tallied: Ids,
    scored_ids: Ids,
    /// The numbers of the scored documents, by row.
    scored: Vec<u32>,
    /// Each document's place in `tallied`.
    rows: Vec<u32>,
    /// Their texts by row, for kinds that do not keep texts in memory.
    pub(super) texts: OnceLock<HashMap<u32, String>>,
}

impl Scope {
    /// Rows go by id, so that tallies do not depend on the order of any file.
    pub(super) fn new(released: &Documents, others: Documents, mut scored: Vec<u32>) -> Self {
        let id = |document| released.id_among(&others, document);
        scored.par_sort_unstable_by(|&a, &b| id(a).cmp_as_text(&id(b)));
        let mut rows = vec![NO_ROW; (released.len() + others.len()) as usize];
        for (row, &document) in (0..).zip(&scored) {
            rows[document as usize] = row;
        }
        let tallied = Ids::from_iter(scored.iter().map(|&known| id(known)));
        Self {
            scored_ids: tallied.clone(),
            tallied,
            scored,
            rows,
            others,
            is_grouped: false,
            texts: OnceLock::new(),
        }
    }

    /// Gives tallies to documents that are not scored, and then a last one named `rest`.
    pub fn extend(
        &mut self,
        released: &Documents,
        documents: impl Iterator<Item = u32>,
        rest: Option<&str>,
    ) {
        let mut added = Vec::new();
        for document in documents {
            if self.row(document).is_none() {
                self.rows[document as usize] = (self.tallied.len() + added.len()) as u32;
                added.push(released.id_among(&self.others, document).to_string());
            }
        }
        added.extend(rest.map(str::to_owned));
        if !added.is_empty() {
            self.tallied = self
                .tallied
                .iter()
                .chain(added.iter().map(String::as_str))
                .collect();
        }
    }

    /// Keeps only the scored documents that `ids` name. Each may stand for a group of them.
    pub fn narrow(&mut self, released: &Documents, ids: &[String], is_grouped: bool) {
        let others = std::mem::take(&mut self.others);
        let scored = ids
            .iter()
            .filter_map(|id| released.find_among(&others, &DocumentId::name(id)))
            .collect();
        *self = Self {
            is_grouped,
            ..Self::new(released, others, scored)
        };
    }

    pub fn row(&self, document: u32) -> Option<u32> {
        self.rows
            .get(document as usize)
            .copied()
            .filter(|&row| row != NO_ROW)
    }

    pub fn is_scored(&self, document: u32) -> bool {
        self.row(document)
            .is_some_and(|row| (row as usize) < self.scored.len())
    }

    pub fn tallied(&self) -> &Ids {
        &self.tallied
    }

    /// The ids of the scored documents, by row.
    pub fn scored(&self) -> &Ids {
        &self.scored_ids
    }

    /// The numbers of the scored documents, by row.
    pub fn documents(&self) -> &[u32] {
        &self.scored
    }

    /// The number of a document that has a tally.
    pub fn find(&self, released: &Documents, id: &DocumentId<'_>) -> Option<u32> {
        released
            .find_among(&self.others, id)
            .filter(|&document| self.row(document).is_some())
    }

    /// Says that the scored documents with these `ids` lack something.
    pub fn lacking(&self, ids: &[String], what: &str, files: &str) -> Option<Problem> {
        lacking(ids, self.scored.len(), what, files)
    }

    /// Notices a background set that is scored because the list was forgotten.
    pub fn mostly_without_gold(
        &self,
        loader: &Loader,
        with_gold: impl Iterator<Item = u32>,
    ) -> Option<Problem> {
        let with_gold =
            HashSet::<u32>::from_iter(with_gold.filter(|&document| self.is_scored(document)));
        let without = self.scored.len() - with_gold.len();
        let message = format!(
            "The gold has nothing for {} of the {}. With no list of scored documents, all released ones are scored, so every prediction in those is wrong.",
            thousands(without as u64),
            counted(self.scored.len() as u64, "document"),
        );
        let fix = "If they are background documents, give the list of scored documents.";
        let is_suspect =
            loader.file(FileRole::Documents).is_none() && without * 2 > self.scored.len();
        is_suspect.then(|| {
            Problem::new(Severity::Warning, Code::MostlyWithoutGold, message, fix).times(without)
        })
    }

    /// For gold that lists every document, where one that is left out is probably background.
    pub fn without_row(
        &self,
        has_row: impl Iterator<Item = bool>,
        effect: &str,
    ) -> Option<Problem> {
        let ids = Vec::from_iter(
            self.scored()
                .iter()
                .zip(has_row)
                .filter(|(_, has_row)| !has_row)
                .map(|(id, _)| id),
        );
        let message = format!(
            "The gold has no row for {}, so {effect}: {}.",
            counted(ids.len() as u64, "scored document"),
            listed(&ids)
        );
        let fix = "Add their rows, or give a list of scored documents without them.";
        (!ids.is_empty()).then(|| {
            Problem::new(Severity::Warning, Code::DocumentsWithoutGold, message, fix)
                .times(ids.len())
        })
    }

    /// Says what becomes of the `outside` of `all` gold items that lie in other documents.
    pub fn unscored_gold(&self, [outside, all]: [usize; 2], noun: &str) -> Option<Problem> {
        match outside == all {
            true => self.unscored_gold_as(
                Severity::Warning,
                "That is all of them, so every score is 0.",
                outside,
                noun,
            ),
            false => self.ignored_gold(outside, noun),
        }
    }

    pub fn ignored_gold(&self, count: usize, noun: &str) -> Option<Problem> {
        self.unscored_gold_as(Severity::Note, "They are ignored.", count, noun)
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
            counted(count as u64, &format!("gold {noun}"))
        );
        let fix = "If those documents should be scored, add them to the list of scored documents.";
        (count > 0 && !self.scored.is_empty())
            .then(|| Problem::new(severity, Code::UnscoredGold, message, fix).times(count))
    }
}

/// It is an error if `ids` are all the `scored` documents.
fn lacking(ids: &[String], scored: usize, what: &str, files: &str) -> Option<Problem> {
    let (severity, code) = match ids.len() == scored {
        true => (Severity::Error, Code::WrongSplit),
        false => (Severity::Warning, Code::UnreleasedDocuments),
    };
    let message = format!(
        "Found {} with no {what}: {}.",
        counted(ids.len() as u64, "scored document"),
        listed(ids)
    );
    let fix = format!("Check that {files} are of the same split.");
    (!ids.is_empty()).then(|| Problem::new(severity, code, message, fix).times(ids.len()))
}
