//! The documents of a task whose files are tables: which were released, and which are scored.
//!
//! Released documents are numbered from 0. Any others that a file names follow them.

pub(super) mod coverage;
mod files;
mod scope;

use std::io;

pub(super) use files::{DOCUMENTS_FILE, TEXTS_FILE, no_rows, role_by_content};
pub(super) use scope::{Listed, Scope};

use super::formats::read_prose;
use super::formats::tables::{ROUNDED_DOCUMENT, document_id};
use super::index::{DocumentId, Documents};
use super::input::Stop;
use super::log::{Kind, Line, Log};
use super::wording::{counted, listed, quoted};
use super::{Limits, Problem, ReadOptions, Severity, Source};

/// How many of a file's first ids are kept to explain why none is a released one.
pub(super) const FIRST_IDS: usize = 4;

pub(super) static UNKNOWN_DOCUMENT: Kind = Kind {
    severity: Severity::Warning,
    code: "unknown-document",
    message: "Found {rows} for documents that are not among the released ones.",
    fix: "Check the ids. Rows for documents outside the task are ignored.",
};

/// Whose file is being read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Purpose {
    Run,
    Gold,
}

impl Purpose {
    /// That of a file with nothing in it that counts.
    pub fn severity(self) -> Severity {
        match self {
            Self::Run => Severity::Warning,
            Self::Gold => Severity::Error,
        }
    }
}

/// The released documents.
#[derive(Debug)]
pub(super) struct Collection {
    pub documents: Documents,
    /// Read again when a text is asked for, since scoring needs none.
    texts: Option<Source>,
    pub limits: Limits,
}

impl Collection {
    /// Whether nothing was released, so that any document may be a scored one.
    pub fn is_open(&self) -> bool {
        self.documents.len() == 0
    }

    pub fn count(&self) -> Option<u64> {
        (!self.is_open()).then(|| self.documents.len().into())
    }

    pub fn ids(&self) -> Vec<String> {
        self.documents
            .ids()
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    /// Whether rows of this document get more than the syntax checks.
    pub fn checks(&self, document: u32) -> bool {
        document < self.documents.len() || self.is_open()
    }

    pub fn number(&self, others: &mut Documents, id: DocumentId<'_>) -> u32 {
        let released = self.documents.find(&id);
        released.unwrap_or_else(|| self.documents.len() + others.insert(id))
    }

    pub fn id<'a>(&'a self, others: &'a Documents, document: u32) -> &'a DocumentId<'static> {
        match document.checked_sub(self.documents.len()) {
            Some(index) => others.id(index),
            None => self.documents.id(document),
        }
    }

    /// Reads a row's document id, or logs why it is none.
    pub fn read_id<'a>(
        &self,
        field: &'a str,
        line: Line<'_>,
        log: &mut Log,
    ) -> Option<DocumentId<'a>> {
        let id = document_id(field, line, log)?;
        if DocumentId::may_be_rounded(field) && self.documents.find(&id).is_none() {
            log.add_with(&ROUNDED_DOCUMENT, line, || quoted(field));
            return None;
        }
        Some(id)
    }

    /// A few ids for the example runs.
    pub fn example_ids(&self) -> Vec<String> {
        let released = self.documents.ids().iter().take(3);
        match self.is_open() {
            true => vec!["10000001".to_owned(), "10000002".to_owned()],
            false => released.map(ToString::to_string).collect(),
        }
    }

    /// Why a file whose rows start with these ids names no released document.
    pub fn wrong_split(&self, first_ids: &[DocumentId<'_>]) -> Problem {
        let shown: Vec<_> = first_ids.iter().map(|id| quoted(&id.to_string())).collect();
        let examples = listed(&self.example_ids());
        let counts_from = |start| {
            let mut ids = first_ids.iter().zip(start..);
            ids.all(|(id, number)| *id == DocumentId::Number(number))
        };
        let has_digit = |id: &DocumentId<'_>| id.to_string().contains(|c: char| c.is_ascii_digit());
        let instead = if counts_from(0) || (first_ids.len() == FIRST_IDS && counts_from(1)) {
            Some("row numbers")
        } else if !first_ids.iter().any(has_digit) && has_digit(self.documents.id(0)) {
            Some("words")
        } else {
            None
        };
        if let Some(instead) = instead {
            let message = format!(
                "The column that was read as the document ids holds {instead}: {}.",
                listed(&shown)
            );
            let fix = format!("Give ids such as {examples} in a column named pmid.");
            return Problem::error("missing-column", message, fix);
        }
        let message = format!(
            "No document in this file is among the {}. It is probably for another split of the corpus.",
            counted(self.documents.len().into(), "released document"),
        );
        let fix = format!("Use the file made for this task's documents, such as {examples}.");
        Problem::error("wrong-split", message, fix)
    }

    /// A document's title and abstract as offsets index them. This reads the whole file.
    pub fn text(&self, document: &str) -> io::Result<Option<String>> {
        let wanted = DocumentId::parse(document);
        let mut found = None;
        self.each_text(&|id| Some(id) == wanted.as_ref(), &mut |_, text| {
            found.get_or_insert(text);
        })?;
        Ok(found)
    }

    fn each_text(
        &self,
        wanted: &dyn Fn(&DocumentId<'_>) -> bool,
        take: &mut dyn FnMut(DocumentId<'static>, String),
    ) -> io::Result<()> {
        match &self.texts {
            Some(file) => read_prose(file, &ReadOptions::new(self.limits), wanted, take),
            None => Ok(()),
        }
    }
}

/// What a reader that keeps every row notes about their documents.
pub(super) struct Visits<'a> {
    collection: &'a Collection,
    /// The documents that follow the released ones.
    pub others: Documents,
    pub covered: Vec<bool>,
    pub rows: usize,
    first_ids: Vec<DocumentId<'static>>,
}

impl<'a> Visits<'a> {
    /// Every row is held in memory.
    const MOST_ROWS: usize = 5_000_000;

    pub fn new(collection: &'a Collection, others: Documents) -> Self {
        Self {
            collection,
            others,
            covered: vec![false; collection.documents.len() as usize],
            rows: 0,
            first_ids: Vec::new(),
        }
    }

    /// The number of a row's document.
    pub fn visit(
        &mut self,
        id: DocumentId<'_>,
        line: Line<'_>,
        log: &mut Log,
    ) -> Result<u32, Stop> {
        self.rows += 1;
        if self.rows > Self::MOST_ROWS {
            let most = counted(Self::MOST_ROWS as u64, "row");
            return Err(Stop::from(Problem::error(
                "too-many-rows",
                format!("The file is longer than the limit of {most}."),
                "Leave out the least likely predictions, and documents outside the task.",
            )));
        }
        if self.first_ids.len() < FIRST_IDS {
            self.first_ids.push(id.clone().into_owned());
        }
        let document = self.collection.number(&mut self.others, id);
        match self.covered.get_mut(document as usize) {
            Some(covered) => *covered = true,
            None if self.collection.is_open() => {}
            None => log.add(&UNKNOWN_DOCUMENT, line),
        }
        Ok(document)
    }

    /// Why the file as a whole cannot be used. `row` says what a row holds.
    pub fn refusal(&self, purpose: Purpose, row: &str) -> Option<Problem> {
        if self.rows == 0 {
            return Some(no_rows(purpose, row));
        }
        let is_foreign = !self.collection.is_open() && !self.covered.contains(&true);
        is_foreign.then(|| self.collection.wrong_split(&self.first_ids))
    }
}
