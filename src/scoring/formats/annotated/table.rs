//! Mentions, or relations between concepts, as the rows of a table or of JSON.

use super::super::choose::{Reader, Rows};
use super::super::fields::{plain_text, split};
use super::super::schema::OtherOrder;
use super::super::{Blocks, Layout, LineReader, Row, RowSink, Schema, split_line};
use super::{End, MentionRecord, RelationRecord, Sink, checked_span, offset};
use crate::scoring::Limits;
use crate::scoring::input::{Peeked, Stop};
use crate::scoring::log::{Line, Log};

/// A quoted text may go on over this many lines.
const MOST_JOINED_LINES: usize = 20;

const DOCUMENT: &[&str] = &[
    "filename",
    "file",
    "pmid",
    "pmcid",
    "pubmedid",
    "doc",
    "docid",
    "document",
    "documentid",
    "article",
    "articleid",
];

pub(super) static MENTIONS: Schema = Schema {
    noun: "mentions",
    columns: &[
        DOCUMENT,
        &[
            "label",
            "type",
            "entitytype",
            "entitygroup",
            "class",
            "category",
        ],
        &[
            "startspan",
            "start",
            "off0",
            "begin",
            "startoffset",
            "startchar",
            "offsetstart",
        ],
        &[
            "endspan",
            "end",
            "off1",
            "stop",
            "endoffset",
            "endchar",
            "offsetend",
        ],
        &["text", "span", "mention", "word", "entitytext"],
        &[
            "code",
            "codes",
            "identifier",
            "conceptid",
            "concept",
            "mesh",
            "meshid",
            "cui",
            "snomed",
            "snomedcode",
            "snomedid",
            "sctid",
        ],
    ],
    required: 4,
    other_orders: &[OtherOrder {
        positions: &[0, 2, 3, 4, 5, 6],
        applies: |fields| fields.get(1).is_some_and(|field| is_mark(field)),
    }],
    fits: |[document, label, start, end, ..]| {
        !document.is_empty()
            && !is_mark(document)
            && label.starts_with(char::is_alphabetic)
            && offset(start).is_some()
            && offset(end).is_some()
    },
    hides_a_row: |rest| {
        rest.windows(2).any(|two| {
            offset(two[0])
                .zip(offset(two[1]))
                .is_some_and(|(start, end)| start + 1 < end)
        })
    },
    has_prose: false,
};

pub(super) static RELATIONS: Schema = Schema {
    noun: "relations",
    columns: &[
        DOCUMENT,
        &["type", "relation", "relationtype", "label"],
        &["entity1", "id1", "arg1", "chemical", "head", "subject"],
        &["entity2", "id2", "arg2", "disease", "tail", "object"],
        &["novel", "novelty"],
    ],
    required: 4,
    other_orders: &[],
    fits: |[document, label, a, b, ..]| {
        let is_id = |id: &str| id.contains(|c: char| c.is_ascii_digit()) && !id.contains(' ');
        is_id(document) && label.starts_with(char::is_alphabetic) && is_id(a) && is_id(b)
    },
    hides_a_row: |rest| rest.iter().filter(|field| !field.is_empty()).count() > 1,
    has_prose: false,
};

/// A mention's own id, such as `T12`, which must not pass for its document's.
fn is_mark(field: &str) -> bool {
    field.strip_prefix('T').and_then(offset).is_some()
}

pub(super) fn read_mentions(
    text: &mut Peeked<'_>,
    limits: Limits,
    sink: &mut dyn Sink,
    log: &mut Log,
) -> Result<(), Stop> {
    let (schema, sink) = (&MENTIONS, &mut Table(mention, sink));
    Rows { schema, sink }.read(text, limits, log)
}

pub(super) fn read_relations(
    text: &mut Peeked<'_>,
    limits: Limits,
    sink: &mut dyn Sink,
    log: &mut Log,
) -> Result<(), Stop> {
    let (schema, sink) = (&RELATIONS, &mut Table(relation, sink));
    Rows { schema, sink }.read(text, limits, log)
}

/// Turns rows into records.
struct Table<'a>(fn(&Row<'_>, &mut dyn Sink, &mut Log), &'a mut dyn Sink);

impl RowSink for Table<'_> {
    fn row(&mut self, row: &Row<'_>, log: &mut Log) -> Result<(), Stop> {
        (self.0)(row, self.1, log);
        self.1.check(log)
    }

    /// The code comes after the text, so a text with a line break in it must be read to its end.
    fn table(
        &mut self,
        layout: &Layout,
        blocks: &mut Blocks<'_>,
        log: &mut Log,
    ) -> Result<(), Stop> {
        let mut reader = LineReader::new(layout);
        let mut number = blocks.lines_skipped() + 1;
        let (mut block, mut unread) = (Vec::new(), Vec::new());
        loop {
            let goes_on = blocks.next(&mut block)?;
            unread.extend_from_slice(&block);
            let mut rest = unread.as_slice();
            while let Some((text, lines, after)) = split_row(rest, goes_on, layout) {
                reader.read(Line { number, text }, log, |row, log| self.row(row, log))?;
                (number, rest) = (number + lines, after);
            }
            if !goes_on {
                return Ok(());
            }
            unread.drain(..unread.len() - rest.len());
            log.check_patience()?;
        }
    }
}

/// The first row, its number of lines, and what follows. None if that takes more of the file. A
/// quote that no later line closes before the next row begins is text.
fn split_row<'a>(
    bytes: &'a [u8],
    goes_on: bool,
    layout: &Layout,
) -> Option<(&'a [u8], u64, &'a [u8])> {
    let is_open =
        |row: &[u8]| row.contains(&b'"') && split(&plain_text(row), layout.separator).open_quote;
    let is_row = |line: &[u8]| {
        (layout.schema.fits)(&layout.pick(&split(&plain_text(line), layout.separator).values))
    };
    let (first, after_first) = split_line(bytes);
    let mut rest = after_first;
    for lines in (2..).take(if is_open(first) { MOST_JOINED_LINES } else { 0 }) {
        let (line, after) = split_line(rest);
        let row = &bytes[..bytes.len() - rest.len() + line.len()];
        if rest.is_empty() && goes_on {
            return None;
        } else if is_row(line) {
            break;
        } else if !is_open(row) {
            return Some((row, lines, after));
        }
        rest = after;
    }
    (!bytes.is_empty()).then_some((first, 1, after_first))
}

fn mention(row: &Row<'_>, sink: &mut dyn Sink, log: &mut Log) {
    let [id, label, start, end, text, code, ..] = row.values;
    let Some(span) = checked_span(start, end, row.line, log) else {
        return;
    };
    if let Some(document) = sink.document(id, row.line, log) {
        let mention = MentionRecord {
            ids: &[code],
            ..MentionRecord::new(row.line, label, std::slice::from_ref(&span), text)
        };
        sink.mention(document, mention, log);
    }
}

fn relation(row: &Row<'_>, sink: &mut dyn Sink, log: &mut Log) {
    let [id, label, a, b, remark, ..] = row.values;
    if let Some(document) = sink.document(id, row.line, log) {
        let relation = RelationRecord {
            line: row.line,
            label,
            ends: [a, b].map(End::Concept),
            remark,
        };
        sink.relation(document, relation, log);
    }
}
