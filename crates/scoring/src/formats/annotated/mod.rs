//! Formats of annotated text. Each gives the same records to a [`Sink`], so a run need not be in
//! the format of its gold.

mod bioc;
mod bioc_document;
mod bioc_json;
mod bioc_xml;
mod brat;
mod brat_events;
mod conll;
mod draft;
mod exports;
mod files;
mod lines;
mod pubtator;
mod statements;
mod table;
mod tags;
mod text;
mod token_records;
mod tokens;
mod xml_blocks;
mod xml_builder;
mod xml_input;
mod xml_plain;

use std::borrow::Cow;

use compact_str::CompactString;

pub(crate) use draft::{Draft, write_file};
pub(crate) use files::{Found, is_standoff, looks_like_run, read};
pub(crate) use statements::{Entity, Novelty, Statement, offsets};
pub(crate) use table::ROLES;
pub(crate) use text::{Text, Unit};
pub(crate) use tokens::Tokens;

use crate::formats::fields::plain_text;
use crate::index::whole_number;
use crate::input::Stop;
use crate::layout::Purpose;
use crate::problems::catalogue::annotated::BAD_OFFSETS;
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::quoted;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Format {
    #[default]
    #[serde(rename = "pubtator")]
    PubTator,
    BiocXml,
    BiocJson,
    Brat,
    Conll,
    Table,
}

/// What a file is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Run,
    Gold,
    Texts,
}

impl Role {
    fn purpose(self) -> Purpose {
        if self == Self::Run {
            Purpose::Run
        } else {
            Purpose::Gold
        }
    }
}

/// Characters of a document's text. The end is exclusive.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

/// A title, an abstract, a paragraph or a whole text.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Passage<'a> {
    pub position: Position,
    /// Such as `title`. May be empty.
    pub kind: CompactString,
    pub text: Cow<'a, str>,
}

impl<'a> Passage<'a> {
    /// All of a document's text.
    pub fn whole(text: impl Into<Cow<'a, str>>) -> Self {
        Self {
            position: Position::Offset(0),
            kind: CompactString::default(),
            text: text.into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Position {
    Offset(u32),
    /// One character after the passage of the rank before.
    Rank(u32),
}

#[derive(Clone, Copy)]
pub(crate) struct MentionRecord<'a> {
    pub line: Line<'a>,
    pub label: &'a str,
    /// As written. None for a concept that is claimed for the whole document.
    pub spans: &'a [Span],
    /// Empty if the file does not give it.
    pub text: &'a str,
    /// Each may join several.
    pub ids: &'a [&'a str],
    /// Whether they stand on other lines, and an earlier mention has had them from there.
    pub repeats_ids: bool,
    /// The database of those ids that do not name one.
    pub namespace: Option<&'static str>,
    /// One part of a composite mention, which BioC lists beside the whole.
    pub is_part: bool,
    pub is_outside_passage: bool,
    /// The kind of the passage from whose start the offsets count. Empty for the document's start.
    pub passage: &'a str,
}

pub(crate) struct RelationRecord<'a> {
    pub line: Line<'a>,
    pub label: &'a str,
    pub ends: [End<'a>; 2],
    /// Novelty, a confidence, or nothing.
    pub remark: &'a str,
}

#[derive(Clone, Copy)]
pub(crate) enum End<'a> {
    Concept(&'a str),
    /// What [`Sink::mention`] returned.
    Mention(u32),
    /// The name of a mention that is not there.
    Missing(&'a str),
}

pub(crate) struct AttributeRecord<'a> {
    pub line: Line<'a>,
    pub name: &'a str,
    /// Empty for a binary attribute, which is there or not.
    pub value: &'a str,
}

/// What has attributes, or is an event's argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Referent {
    /// What [`Sink::mention`] returned. An event stands where its trigger does.
    pub mention: u32,
    pub is_event: bool,
}

pub(crate) struct EventRecord<'a> {
    pub line: Line<'a>,
    /// What [`Sink::mention`] returned.
    pub trigger: u32,
    /// Each with its role, less the number that a repeated role gets.
    pub arguments: &'a [(&'a str, Referent)],
}

/// Takes the records of a file. Documents and mentions go by the numbers that it gives them.
pub(crate) trait Sink {
    /// None, and an error in the log, if this is no id.
    fn document(&mut self, id: &str, line: Line<'_>, log: &mut ProblemLog) -> Option<u32>;

    /// For a record with no id: the released document with this text, or else a new one.
    fn document_with_text(
        &mut self,
        text: &str,
        line: Line<'_>,
        log: &mut ProblemLog,
    ) -> Option<u32>;
    fn passage(&mut self, document: u32, passage: Passage<'_>);
    /// Says that a document's plain text began with a byte-order mark, which is not in its passage.
    fn mark(&mut self, document: u32);
    /// What the task does not score must not reject a file.
    fn scores_ids(&self) -> bool;
    fn scores_relation(&self, label: &str) -> bool;
    /// Whether codes with no offsets answer the primary measure.
    fn ranks_by_concepts(&self) -> bool;
    fn scores_attributes(&self) -> bool;
    fn scores_events(&self) -> bool;
    fn relates_mentions(&self) -> bool;
    /// The `.a1` file that was released for a document.
    fn released_standoff(&self, document: u32) -> Option<String>;

    /// None if the mention is not kept.
    fn mention(
        &mut self,
        document: u32,
        mention: MentionRecord<'_>,
        log: &mut ProblemLog,
    ) -> Option<u32>;

    fn relation(&mut self, document: u32, relation: RelationRecord<'_>, log: &mut ProblemLog);

    /// All the attributes of one mention or event. They come before the events that name it.
    fn attributes(&mut self, of: Referent, records: &[AttributeRecord<'_>], log: &mut ProblemLog);

    fn event(&mut self, event: EventRecord<'_>, log: &mut ProblemLog);

    /// Tagged tokens, which have neither a document nor offsets yet.
    fn sentence(&mut self, tokens: &Tokens, log: &mut ProblemLog) -> Result<(), Stop>;

    /// The entity types that may name a relation's two ends in BioC.
    fn end_names(&self) -> Option<[String; 2]>;

    /// Stops a file that is too much to hold, or nothing but errors.
    fn check(&self, log: &ProblemLog) -> Result<(), Stop>;
}

impl<'a> MentionRecord<'a> {
    pub fn new(line: Line<'a>, label: &'a str, spans: &'a [Span], text: &'a str) -> Self {
        Self {
            line,
            label,
            spans,
            text,
            ids: &[],
            repeats_ids: false,
            namespace: None,
            is_part: false,
            is_outside_passage: false,
            passage: "",
        }
    }
}

fn offset(field: &str) -> Option<u32> {
    whole_number(field).and_then(|number| number.try_into().ok())
}

/// Reads an offset, or logs why it is none.
fn checked_offset(field: &str, line: Line<'_>, log: &mut ProblemLog) -> Option<u32> {
    let offset = offset(field);
    if offset.is_none() {
        log.add_with(&BAD_OFFSETS, line, || quoted(field));
    }
    offset
}

fn checked_span(start: &str, end: &str, line: Line<'_>, log: &mut ProblemLog) -> Option<Span> {
    Some(Span {
        start: checked_offset(start, line, log)?,
        end: checked_offset(end, line, log)?,
    })
}

/// With the full-width letters and digits of East Asian keyboards as ASCII, as tables are read.
pub(crate) fn narrowed(text: &str) -> Cow<'_, str> {
    match text.is_ascii() {
        true => Cow::Borrowed(text),
        false => plain_text(text.as_bytes()),
    }
}
