//! How a kind's files name their documents, and what is expected of them.

use super::coverage::Coverage;
use crate::formats::tables::document_id;
use crate::index::{DocumentId, Documents};
use crate::problems::ProblemKind;
use crate::problems::catalogue::documents::{
    ROUNDED_DOCUMENT, TWO_SPELLINGS, UNKNOWN_DOCUMENT, WRONG_SPLIT,
};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::quoted;

#[derive(Clone, Copy, Debug)]
pub(crate) struct DocumentRules {
    pub ids: IdPolicy,
    pub scored: Scored,
    pub coverage: Coverage,
    /// What a row holds, for the message about a file that has none.
    pub row: &'static str,
    /// For a row whose document was not released.
    pub unknown: &'static ProblemKind,
    /// For a file with no released document.
    pub wrong_split: &'static ProblemKind,
    /// Whether such a file may rather have had the wrong column read as its ids.
    pub doubts_id_column: bool,
    /// Whether warnings about single rows are kept when the whole file is refused.
    pub keeps_warnings: bool,
}

/// Which spellings are the same id. Ids decide the private split, so a kind never changes this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum IdPolicy {
    /// `007`, `7.0` and `PMID:7` are all 7, since tables pass through spreadsheets.
    Numeric,
    /// The same, after `.txt` or `.ann` is taken off.
    FileName,
    /// Kept as it is written. Another spelling of a whole number finds it, if only one id is that number.
    Verbatim,
    /// Files give no id, so it is made from the document's text.
    FromText,
}

/// Which documents are scored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scored {
    /// The listed ones, or else the released ones, or else the gold's. One with no gold is empty.
    Released,
    /// The listed ones, which the gold must have, or else all of the gold's.
    InGold,
}

impl DocumentRules {
    /// For tables with any number of rows for each document.
    pub const fn of_table(row: &'static str, coverage: Coverage) -> Self {
        Self {
            ids: IdPolicy::Numeric,
            scored: Scored::Released,
            coverage,
            row,
            unknown: &UNKNOWN_DOCUMENT,
            wrong_split: &WRONG_SPLIT,
            doubts_id_column: true,
            keeps_warnings: false,
        }
    }

    /// For JSON with a record for each document.
    pub const fn of_records(
        unknown: &'static ProblemKind,
        wrong_split: &'static ProblemKind,
        coverage: Coverage,
    ) -> Self {
        Self {
            ids: IdPolicy::Verbatim,
            scored: Scored::InGold,
            coverage,
            row: "an id and its answer",
            unknown,
            wrong_split,
            doubts_id_column: false,
            keeps_warnings: true,
        }
    }
}

/// The length with which a task's file first wrote each whole number.
#[derive(Default)]
pub(crate) struct Spellings {
    lengths: foldhash::HashMap<u64, usize>,
    /// The numbers so far, for as long as none has had a leading zero.
    plain: Vec<u64>,
}

impl Spellings {
    /// Logs an id such as `01` beside `1`, since the two may be meant as different documents.
    pub fn add(&mut self, id: &str, line: Line<'_>, log: &mut ProblemLog) {
        let Ok(number) = id.parse() else { return };
        if self.lengths.is_empty() && (id == "0" || !id.starts_with(['0', '+'])) {
            return self
                .plain
                .extend((self.plain.last() != Some(&number)).then_some(number));
        }
        self.lengths
            .extend(self.plain.drain(..).map(|it| (it, it.to_string().len())));
        let first = *self.lengths.entry(number).or_insert(id.len());
        if first != id.len() {
            log.add_with(&TWO_SPELLINGS, line, || {
                format!("{} and \"{number:0first$}\"", quoted(id))
            });
        }
    }
}

impl IdPolicy {
    /// An id as tallies and outcomes spell it.
    pub fn parse(self, id: &str) -> Option<DocumentId<'_>> {
        match self {
            Self::Numeric | Self::FileName => DocumentId::parse(id),
            Self::Verbatim | Self::FromText => Some(DocumentId::name(id)),
        }
    }

    /// Reads the id in a file, or logs why it is none.
    #[inline]
    pub fn read<'a>(
        self,
        field: &'a str,
        released: &Documents,
        line: Line<'_>,
        log: &mut ProblemLog,
    ) -> Option<DocumentId<'a>> {
        let bare = match self {
            Self::Numeric => field,
            Self::FileName => field
                .strip_suffix(".txt")
                .or(field.strip_suffix(".ann"))
                .unwrap_or(field),
            Self::Verbatim | Self::FromText => return self.parse(field),
        };
        let id = document_id(bare, line, log)?;
        if DocumentId::may_be_rounded(field) && released.find(&id).is_none() {
            log.add_with(&ROUNDED_DOCUMENT, line, || quoted(field));
            return None;
        }
        Some(id)
    }
}
