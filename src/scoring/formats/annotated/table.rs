//! Mentions, or relations between concepts, as the rows of a table or of JSON.

use super::super::schema::OtherOrder;
use super::super::{Row, Schema};
use super::{End, MentionRecord, RelationRecord, Sink, checked_span, offset};
use crate::scoring::log::Log;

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
    has_prose: true,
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

pub(super) fn mention(row: &Row<'_>, sink: &mut dyn Sink, log: &mut Log) {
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

pub(super) fn relation(row: &Row<'_>, sink: &mut dyn Sink, log: &mut Log) {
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
