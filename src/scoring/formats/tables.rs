//! The files of a relation task: relations, entities, texts and the list of documents.

use super::numbers::{decimal, is_missing};
use super::schema::{OtherOrder, Schema};
use crate::scoring::Severity;
use crate::scoring::index::{DocumentId, EntityId, whole_number};
use crate::scoring::log::{Kind, Line, Log};
use crate::scoring::wording::quoted;

const DOCUMENT: &[&str] = &[
    "pmid",
    "pmids",
    "pubmedid",
    "pubmed",
    "doc",
    "docid",
    "document",
    "documents",
    "documentid",
    "article",
    "articleid",
    "abstractid",
];

pub(in crate::scoring) static RELATIONS: Schema = Schema {
    noun: "relations",
    columns: &[
        DOCUMENT,
        &[
            "type",
            "relation",
            "relationtype",
            "reltype",
            "rel",
            "label",
            "class",
            "prediction",
            "pred",
            "predicted",
            "predictedlabel",
            "predlabel",
        ],
        &[
            "arg1",
            "argument1",
            "arg1id",
            "chemical",
            "chemicalid",
            "chem",
            "entity1",
            "e1",
            "head",
            "subject",
        ],
        &[
            "arg2",
            "argument2",
            "arg2id",
            "gene",
            "geneid",
            "protein",
            "entity2",
            "e2",
            "tail",
            "object",
        ],
    ],
    required: 4,
    fits: |[document, label, a, b, ..]| {
        !document.is_empty() && !label.is_empty() && is_entity(a) && is_entity(b)
    },
    hides_a_row: |rest| {
        rest.windows(3)
            .any(|three| could_be_label(three[0]) && is_entity(three[1]) && is_entity(three[2]))
    },
    has_prose: false,
    // ChemProt's relations files also say whether the group is evaluated, and the finer type.
    other_orders: &[OtherOrder {
        positions: &[0, 1, 4, 5],
        applies: |fields| matches!(fields, [_, group, "Y" | "N", _, _, _, ..] if group.starts_with("CPR")),
    }],
};

const ENTITY_COLUMNS: &[&[&str]] = &[
    DOCUMENT,
    &[
        "id",
        "entityid",
        "entity",
        "entitynumber",
        "mark",
        "termnumber",
        "term",
        "tid",
        "eid",
        "annid",
        "mentionid",
    ],
    &["type", "entitytype", "label", "class", "category", "kind"],
    &[
        "start",
        "startoffset",
        "offsetstart",
        "startspan",
        "startchar",
        "begin",
        "off0",
        "from",
    ],
    &[
        "end",
        "endoffset",
        "offsetend",
        "endspan",
        "endchar",
        "stop",
        "off1",
        "to",
    ],
    &[
        "text",
        "mention",
        "entitytext",
        "mentiontext",
        "span",
        "name",
    ],
];

pub(in crate::scoring) static ENTITIES: Schema = Schema {
    noun: "entities",
    columns: ENTITY_COLUMNS.split_at(5).0,
    required: 5,
    fits: |[document, id, _, start, end, ..]| {
        !document.is_empty() && is_entity(id) && is_number(start) && is_number(end)
    },
    hides_a_row: |rest| {
        rest.windows(4)
            .any(|four| is_entity(four[0]) && is_number(four[2]) && is_number(four[3]))
    },
    has_prose: true,
    other_orders: &[],
};

/// Entities with their texts, which scoring does not need.
pub(in crate::scoring) static MENTIONS: Schema = Schema {
    columns: ENTITY_COLUMNS,
    ..ENTITIES
};

pub(in crate::scoring) static TEXTS: Schema = Schema {
    noun: "texts",
    columns: &[DOCUMENT, &["title"], &["abstract", "text", "body"]],
    required: 1,
    fits: |[document, title, body, ..]| {
        is_document(document)
            && (if title.is_empty() { body } else { title }).contains(char::is_alphabetic)
    },
    hides_a_row: |_| false,
    has_prose: true,
    other_orders: &[],
};

pub(in crate::scoring) static DOCUMENTS: Schema = Schema {
    noun: "documents",
    columns: &[DOCUMENT],
    required: 1,
    fits: |[document, ..]| is_document(document),
    hides_a_row: |rest| {
        // Further on, a year or a count is not taken for an id.
        let is_id = |field: &&str, least: u64| matches!(DocumentId::parse(field), Some(DocumentId::Number(number)) if number >= least);
        rest.first().is_some_and(|field| is_id(field, 100))
            || rest.iter().any(|field| is_id(field, 10_000))
    },
    has_prose: false,
    other_orders: &[],
};

pub(super) const CONFIDENCE: &[&str] = &[
    "confidence",
    "conf",
    "score",
    "probability",
    "prob",
    "proba",
    "weight",
    "logit",
];

pub(in crate::scoring) static PAIRS: Schema = Schema {
    noun: "pairs",
    columns: &[
        DOCUMENT,
        &[
            "arg1",
            "argument1",
            "id1",
            "item1",
            "entity1",
            "e1",
            "a",
            "protein1",
            "proteina",
            "interactor1",
            "interactora",
            "gene1",
            "accession1",
            "chemical",
            "head",
            "subject",
        ],
        &[
            "arg2",
            "argument2",
            "id2",
            "item2",
            "entity2",
            "e2",
            "b",
            "protein2",
            "proteinb",
            "interactor2",
            "interactorb",
            "gene2",
            "accession2",
            "disease",
            "tail",
            "object",
        ],
        &["rank", "ranking", "position", "order"],
        CONFIDENCE,
    ],
    required: 3,
    fits: |[document, a, b, rank, confidence, ..]| {
        let is_id =
            |id: &str| !id.is_empty() && !id.contains(char::is_whitespace) && !id.ends_with('.');
        let is_number = |field: &str| is_missing(field) || decimal(field).is_some();
        is_document(document) && is_id(a) && is_id(b) && is_number(rank) && is_number(confidence)
    },
    hides_a_row: |rest| {
        let is_id = |field: &str| !field.is_empty() && !field.contains(' ');
        matches!(rest, [a, b, rank, ..] if is_id(a) && is_id(b) && whole_number(rank).is_some())
    },
    has_prose: false,
    other_orders: &[],
};

/// Only the labels of a file of pairs, if its header names any.
pub(in crate::scoring) static LABELLED_PAIRS: Schema = Schema {
    columns: &[DOCUMENT, &["label", "class", "gold", "interacts"]],
    required: 2,
    fits: |[document, ..]| is_document(document),
    hides_a_row: |_| false,
    ..PAIRS
};

fn is_entity(field: &str) -> bool {
    EntityId::parse(field).is_some_and(EntityId::is_regular)
}

/// Not a confidence or a sentence, which may be followed by entity texts such as `E2` and `P450`.
fn could_be_label(field: &str) -> bool {
    field.starts_with(char::is_alphabetic) && !field.contains(' ') && !is_entity(field)
}

fn is_number(field: &str) -> bool {
    whole_number(field).is_some()
}

/// Any word can be an id, but only one with a digit can be told from a title.
fn is_document(field: &str) -> bool {
    field.contains(|c: char| c.is_ascii_digit()) && DocumentId::parse(field).is_some()
}

static BAD_DOCUMENT: Kind = Kind {
    severity: Severity::Error,
    code: "bad-document-id",
    message: "Found {rows} with something else where the document id belongs: {details}.",
    fix: "Write the document's id, such as 12488248, in the first column, or name the columns in a header.",
};

pub(in crate::scoring) static ROUNDED_DOCUMENT: Kind = Kind {
    severity: Severity::Error,
    code: "rounded-document-id",
    message: "Found {rows} with a document id that a spreadsheet has rounded: {details}.",
    fix: "The last digits are lost. Export the file again with that column formatted as text.",
};

pub(in crate::scoring) static BAD_ENTITY: Kind = Kind {
    severity: Severity::Error,
    code: "bad-entity-id",
    message: "Found {rows} with something else where an entity id belongs: {details}.",
    fix: "Write a letter and a number, such as T12 or Arg1:T12. If the columns are in another order, name them in a header.",
};

/// Reads a row's document id, or logs why it is none.
pub(in crate::scoring) fn document_id<'a>(
    field: &'a str,
    line: Line<'_>,
    log: &mut Log,
) -> Option<DocumentId<'a>> {
    let id = DocumentId::parse(field);
    if id.is_none() {
        log.add_with(&BAD_DOCUMENT, line, || quoted(field));
    }
    id
}
