//! Mentions, or relations between concepts, as the rows of a table or of JSON.

use super::draft::{Draft, one_line};
use crate::formats::annotated::{End, MentionRecord, RelationRecord, Sink, checked_span, offset};
use crate::formats::choose::{Reader, Rows};
use crate::formats::fields::{plain_text, split};
use crate::formats::schema::OtherOrder;
use crate::formats::table_rows::{Joining, TableRows};
use crate::formats::{Blocks, Layout, LineReader, Row, RowSink, Schema};
use crate::input::{Limits, Peeked, Stop};
use crate::problems::log::ProblemLog;

/// A quoted text may go on over this many lines.
const MAX_JOINED_LINES: usize = 20;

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
    log: &mut ProblemLog,
) -> Result<(), Stop> {
    let (schema, sink) = (&MENTIONS, &mut Table(mention, sink));
    Rows { schema, sink }.read(text, limits, log)
}

pub(super) fn read_relations(
    text: &mut Peeked<'_>,
    limits: Limits,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) -> Result<(), Stop> {
    let (schema, sink) = (&RELATIONS, &mut Table(relation, sink));
    Rows { schema, sink }.read(text, limits, log)
}

/// Turns rows into records.
struct Table<'a>(
    fn(&Row<'_>, &mut dyn Sink, &mut ProblemLog),
    &'a mut dyn Sink,
);

impl RowSink for Table<'_> {
    fn row(&mut self, row: &Row<'_>, log: &mut ProblemLog) -> Result<(), Stop> {
        (self.0)(row, self.1, log);
        self.1.check(log)
    }

    /// The code comes after the text, so a text with a line break in it must be read to its end.
    fn table(
        &mut self,
        layout: &Layout,
        blocks: &mut Blocks<'_>,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let mut reader = LineReader::new(layout);
        let joining = Joining {
            separator: layout.separator,
            max_lines: MAX_JOINED_LINES,
            max_bytes: u64::MAX,
            starts_row: &|line| {
                (layout.schema.fits)(
                    &layout.pick(&split(&plain_text(line), layout.separator).values),
                )
            },
        };
        let mut rows = TableRows::new(blocks, joining);
        while let Some((row, _)) = rows.next()? {
            reader.read(row, log, |row, log| self.row(row, log))?;
            log.check_error_limit()?;
        }
        Ok(())
    }
}

fn mention(row: &Row<'_>, sink: &mut dyn Sink, log: &mut ProblemLog) {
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

fn relation(row: &Row<'_>, sink: &mut dyn Sink, log: &mut ProblemLog) {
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

impl Draft<'_> {
    pub fn table(&self, separator: &str) -> String {
        let rows = self.mentions().into_iter().map(|entity| {
            let (span, words) = (entity.spans[0], one_line(&self.words(entity)));
            let (id, label, ids) = (&self.id, &entity.label, entity.ids.join(separator));
            format!(
                "{id}\t{label}\t{}\t{}\t{words}\t{ids}\n",
                span.start, span.end
            )
        });
        rows.collect()
    }
}
