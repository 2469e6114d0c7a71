//! What can be wrong with a record, worded for a run and for the gold.

use crate::scoring::Severity::{self, Error, Note, Warning};
use crate::scoring::log::Kind;

/// What makes a run's answer wrong makes the gold unusable.
pub(super) struct AnswerKinds {
    pub missing: Kind,
    pub unreadable: Kind,
    pub wrong_type: Kind,
    pub bad_value: Kind,
    pub exclusive: Kind,
    pub repeated_key: Kind,
}

pub(super) static IN_RUN: AnswerKinds = answer_kinds(Warning);
pub(super) static IN_GOLD: AnswerKinds = answer_kinds(Error);

const fn answer_kinds(severity: Severity) -> AnswerKinds {
    let is_run = matches!(severity, Warning);
    AnswerKinds {
        missing: Kind {
            severity,
            code: "missing-answer",
            message: match is_run {
                true => "Found {records} with no answer, counted as wrong: {details}.",
                false => "Found {records} with no answer: {details}.",
            },
            fix: "Put the answer under \"entities\". If a query has nothing to extract, that is [].",
        },
        unreadable: Kind {
            severity,
            code: "unreadable-answer",
            message: match is_run {
                true => "Found {answers} that cannot be read, counted as wrong: {details}.",
                false => "Found {answers} that cannot be read: {details}.",
            },
            fix: "Give a JSON list of objects, or a reply that holds one. If a model was cut off, allow it more tokens.",
        },
        wrong_type: Kind {
            severity,
            code: "wrong-field-type",
            message: "Found {values} of the wrong type: {details}.",
            fix: "Follow the task's schema. Nothing is converted: \"2\" is not 2, and a single value is not a list.",
        },
        bad_value: Kind {
            severity,
            code: "bad-field-value",
            message: "Found {values} that the schema does not allow: {details}.",
            fix: "Write codes, dates and times exactly as the task's schema does. Case matters in them.",
        },
        exclusive: Kind {
            severity,
            code: "exclusive-fields",
            message: "Found {fields} filled together with one that the schema rules out: {details}.",
            fix: "Fill only one of the two.",
        },
        repeated_key: Kind {
            severity,
            code: "repeated-field",
            message: "Found {fields} given twice with different values: {details}.",
            fix: "Give each field once. A field with two values matches neither.",
        },
    }
}

pub(super) static MISSING_FIELD: Kind = Kind {
    severity: Warning,
    code: "missing-field",
    message: "Found {fields} left out that the schema requires: {details}.",
    fix: "Give each a value, or null if the query does not state one. Null scores the same as leaving it out.",
};

pub(super) static UNKNOWN_FIELD: Kind = Kind {
    severity: Warning,
    code: "unknown-field",
    message: "Ignored {keys} that the schema does not have: {details}.",
    fix: "Spell and nest each key as the task's schema does.",
};

pub(super) static REPAIRED: Kind = Kind {
    severity: Note,
    code: "repaired-answers",
    message: "Repaired the JSON of {answers} with single quotes, trailing commas, comments or the like.",
    fix: "Nothing to do. They are scored as they were meant.",
};

pub(super) static UNKNOWN_QUERY: Kind = Kind {
    severity: Warning,
    code: "unknown-query",
    message: "Ignored {records} whose query is not among the released ones: {details}.",
    fix: "Repeat each query's text as it was released. Only spacing, quotation marks and Unicode form may differ.",
};

pub(super) static UNRELEASED_QUERY: Kind = Kind {
    severity: Error,
    code: "unreleased-queries",
    message: "Found {records} of the gold whose query is not released, or not that often: {details}.",
    fix: "Add them to the released queries, or leave that file out to have it made from the gold.",
};

pub(super) static DUPLICATE: Kind = Kind {
    severity: Note,
    code: "duplicate-rows",
    message: "Found {records} repeating an earlier query and its answer. Each counts once.",
    fix: "Nothing to do. Leaving the repeats out gives the same scores.",
};

pub(super) static REPEATED_QUERY: Kind = Kind {
    severity: Warning,
    code: "repeated-query",
    message: "Ignored {records} giving another answer to a query that already has one: {details}.",
    fix: "Answer each query once. The first answer counts.",
};

pub(super) static GOLD_AS_TEXTS: Kind = Kind {
    severity: Error,
    code: "gold-as-texts",
    message: "The queries are released to participants, but answers stand in {records} of them.",
    fix: "Give this file as the gold only. The file of queries is then made from it.",
};

pub(super) static SEVERAL_ANSWERS: Kind = Kind {
    severity: Severity::Warning,
    code: "several-answers",
    message: "Found {records} whose reply has more JSON after its first list or object. Only the first was read.",
    fix: "Have the model write all of its answer as one list.",
};
