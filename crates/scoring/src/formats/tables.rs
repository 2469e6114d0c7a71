//! The files of a relation task: relations, entities, texts and the list of documents.

use crate::formats::Column;
use crate::formats::numbers::{decimal, is_missing};
use crate::formats::schema::{OtherOrder, Schema};
use crate::index::{DocumentId, EntityId, whole_number};
use crate::layout::Purpose;
use crate::problems::catalogue::documents::BAD_DOCUMENT;
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::quoted;

/// The names of a column of document ids.
pub(crate) const DOCUMENT: &[&str] = &[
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

pub(crate) const PMID: Column = Column::new("id", "pmid", DOCUMENT);

pub(crate) const RELATIONS: Schema = Schema {
    noun: "relations",
    main: Some(1),
    lists_items: true,
    purpose: Purpose::Run,
    columns: &[
        PMID,
        Column::new(
            "label",
            "type",
            &[
                "type",
                "relation",
                "relationtype",
                "reltype",
                "rel",
                "label",
                "class",
            ],
        ),
        Column::new(
            "arg1",
            "arg1",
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
        ),
        Column::new(
            "arg2",
            "arg2",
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
        ),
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
    scores_by_key: false,
    // ChemProt's relations files also say whether the group is evaluated, and the finer type.
    other_orders: &[OtherOrder {
        positions: &[0, 1, 4, 5],
        applies: |fields| matches!(fields, [_, group, "Y" | "N", _, _, _, ..] if group.starts_with("CPR")),
    }],
};

const ENTITY_COLUMNS: &[Column] = &[
    PMID,
    Column::new(
        "entity",
        "id",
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
    ),
    Column::new(
        "label",
        "type",
        &["type", "entitytype", "label", "class", "category", "kind"],
    ),
    Column::new(
        "start",
        "start",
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
    ),
    Column::new(
        "end",
        "end",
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
    ),
    Column::new(
        "text",
        "text",
        &[
            "text",
            "mention",
            "entitytext",
            "mentiontext",
            "span",
            "name",
        ],
    ),
];

pub(crate) const ENTITIES: Schema = Schema {
    noun: "entities",
    main: None,
    lists_items: true,
    purpose: Purpose::Run,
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
    scores_by_key: false,
    other_orders: &[],
};

/// Entities with their texts, which scoring does not need.
pub(crate) const MENTIONS: Schema = Schema {
    columns: ENTITY_COLUMNS,
    ..ENTITIES
};

pub(crate) const TEXTS: Schema = Schema {
    noun: "texts",
    main: None,
    lists_items: true,
    purpose: Purpose::Run,
    columns: &[
        PMID,
        Column::new("title", "title", &["title"]),
        Column::new("text", "abstract", &["abstract", "text", "body"]),
    ],
    required: 1,
    fits: |[document, title, body, ..]| {
        is_document(document)
            && (if title.is_empty() { body } else { title }).contains(char::is_alphabetic)
    },
    hides_a_row: |_| false,
    has_prose: true,
    scores_by_key: false,
    other_orders: &[],
};

pub(crate) const DOCUMENTS: Schema = Schema {
    noun: "documents",
    main: None,
    lists_items: true,
    purpose: Purpose::Run,
    columns: &[PMID],
    required: 1,
    fits: |[document, ..]| is_document(document),
    hides_a_row: |rest| {
        // Further on, a year or a count is not taken for an id.
        let is_id = |field: &&str, least: u64| matches!(DocumentId::parse(field), Some(DocumentId::Number(number)) if number >= least);
        rest.first().is_some_and(|field| is_id(field, 100))
            || rest.iter().any(|field| is_id(field, 10_000))
    },
    has_prose: false,
    scores_by_key: false,
    other_orders: &[],
};

pub(crate) const RANK: Column =
    Column::new("rank", "rank", &["rank", "ranking", "position", "order"]);

/// What orders a list of candidates, the highest first.
pub(crate) const SCORE: Column =
    Column::new("score", "score", CONFIDENCE).or_with_word(&["score", "scores", "similarity"]);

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

/// Further columns, such as each code's name, are not read.
pub(crate) const CODES: Schema = Schema {
    fits: |[code, ..]| !code.is_empty() && !code.contains(['\t', ' ', ',', ';']),
    hides_a_row: |_| false,
    ..Schema::new(
        "codes",
        &[Column::new(
            "code",
            "code",
            &["code", "codes", "cui", "conceptid", "docid", "id"],
        )],
    )
};

pub(crate) const PAIRS: Schema = Schema {
    noun: "pairs",
    main: None,
    lists_items: true,
    purpose: Purpose::Run,
    columns: &[
        PMID,
        Column::new(
            "arg1",
            "arg1",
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
        ),
        Column::new(
            "arg2",
            "arg2",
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
        ),
        RANK,
        Column::new("score", "confidence", CONFIDENCE),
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
    scores_by_key: false,
    other_orders: &[],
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

/// Reads a row's document id, or logs why it is none.
pub(crate) fn document_id<'a>(
    field: &'a str,
    line: Line<'_>,
    log: &mut ProblemLog,
) -> Option<DocumentId<'a>> {
    let id = DocumentId::parse(field);
    if id.is_none() {
        log.add_with(&BAD_DOCUMENT, line, || quoted(field));
    }
    id
}
