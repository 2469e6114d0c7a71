//! The files of a retrieval task: runs and relevance judgments, in TREC's forms or with a header.

use super::numbers::{decimal, is_missing};
use super::tables::{RANK, SCORE};
use super::{Column, OtherOrder, Schema};

pub(super) const QUERY: Column = Column::new(
    "id",
    "query_id",
    &["queryid", "qid", "topic", "topicid", "questionid", "id"],
)
.or_with_word(&["query"]);
const RESULT: Column = Column::new(
    "code",
    "doc_id",
    &[
        "code",
        "codes",
        "docid",
        "docids",
        "doc",
        "docs",
        "docno",
        "document",
        "documents",
        "documentid",
        "corpusid",
        "passageid",
        "pid",
        "pmid",
        "pmids",
        "nctid",
    ],
)
.list();
const GRADE: Column = Column::new(
    "grade",
    "grade",
    &[
        "grade",
        "relevance",
        "rel",
        "relevant",
        "judgment",
        "judgement",
        "label",
        "score",
    ],
)
.or_with_word(&["score", "relevance", "rating", "grade"]);
const ALL: &[Column] = &[QUERY, RESULT, RANK, SCORE, GRADE];

/// Every role that a layout can give.
pub(crate) const ROLES: Schema = Schema {
    columns: ALL,
    ..RUN
};

pub(crate) const RUN: Schema = Schema {
    required: 2,
    scores_by_key: true,
    fits: |[query, result, rank, score, ..]| {
        is_id(query) && !result.is_empty() && is_number(rank) && is_number(score)
    },
    hides_a_row: |rest| rest.contains(&"Q0"),
    other_orders: &[
        OtherOrder {
            positions: &[0, 2, 3, 4],
            applies: is_run_row,
        },
        OtherOrder {
            positions: &[0, 2, 3, 4],
            applies: |fields| is_judgment(fields) && is_unused(fields[1]),
        },
        in_order(&[0, 1, 2, 3]),
    ],
    ..Schema::new("results", ALL.split_at(4).0)
};

pub(crate) const JUDGMENTS: Schema = Schema {
    required: 2,
    scores_by_key: true,
    fits: |[query, result, grade, ..]| is_id(query) && !result.is_empty() && is_number(grade),
    other_orders: &[
        OtherOrder {
            positions: &[0, 2, 3],
            applies: is_judgment,
        },
        in_order(&[0, 1, 2]),
    ],
    ..Schema::new("judgments", &[QUERY, RESULT, GRADE])
};

/// Query, `Q0`, document, rank, score and the run's name. The second column means nothing.
fn is_run_row(fields: &[&str]) -> bool {
    matches!(fields, [_, _, _, rank, score, ..] if decimal(rank).and(decimal(score)).is_some())
        && (fields.len() == 6 || is_unused(fields[1]))
}

/// Query, the round of judging, document and grade.
fn is_judgment(fields: &[&str]) -> bool {
    matches!(fields, [_, round, _, grade] if decimal(grade).is_some()
        && (is_unused(round) || decimal(round).is_some()))
}

/// Topics are small numbers, which must not pass for a data frame's index.
const fn in_order(positions: &'static [usize]) -> OtherOrder {
    OtherOrder {
        positions,
        applies: |fields| fields.len() > 1,
    }
}

fn is_unused(field: &str) -> bool {
    matches!(field, "Q0" | "q0" | "0")
}

fn is_id(field: &str) -> bool {
    !field.is_empty() && !field.contains(char::is_whitespace)
}

fn is_number(field: &str) -> bool {
    is_missing(field) || decimal(field).is_some()
}

/// Whether a file starts with a row of TREC's.
pub(crate) fn starts_like_trec(head: &[u8]) -> bool {
    let line = String::from_utf8_lossy(super::split_line(head).0);
    let fields = Vec::from_iter(line.split_whitespace().take(7));
    fields.get(1).is_some_and(|it| is_unused(it)) && (is_run_row(&fields) || is_judgment(&fields))
}
