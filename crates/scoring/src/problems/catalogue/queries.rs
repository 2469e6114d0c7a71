//! Problems with queries and their answers in JSON.

use super::{error, note, warning};
use crate::problems::Severity::{Error, Warning};
use crate::problems::{Code, ProblemKind, Severity};

pub static BAD_JSON: ProblemKind = error(
    Code::BadJson,
    "Found {records} of JSON that cannot be read: {details}.",
    "Write the file with a JSON library, and give a model's raw reply as a string. Single quotes are not JSON.",
);

pub static AMBIGUOUS_KEY: ProblemKind = error(
    Code::AmbiguousColumn,
    "Found {records} in which {details}.",
    "Keep one of the two keys, or give the one to read its proper name.",
);

pub static SECOND_ANSWER: ProblemKind = warning(
    Code::IgnoredFields,
    "Read entities in {records} with another key that could be the answer: {details}.",
    "Nothing to do if entities is your answer. If it came with the data, take it out.",
);

pub static NO_QUERY: ProblemKind = error(
    Code::MissingQuery,
    "Found {records} with no query: {details}.",
    "Write each record as {\"query\": \"the text\", \"entities\": [...]}.",
);

pub static MISSING_FIELD: ProblemKind = warning(
    Code::MissingField,
    "Found {fields} left out that the schema requires: {details}.",
    "Give each a value, or null if the query does not state one. Null scores the same as leaving it out.",
);

pub static UNKNOWN_FIELD: ProblemKind = warning(
    Code::UnknownField,
    "Ignored {keys} that the schema does not have: {details}.",
    "Spell and nest each key as the task's schema does.",
);

pub static REPAIRED: ProblemKind = note(
    Code::RepairedAnswers,
    "Repaired the JSON of {answers} with single quotes, trailing commas, comments or the like.",
    "Nothing to do. They are scored as they were meant.",
);

pub static UNKNOWN_QUERY: ProblemKind = warning(
    Code::UnknownQuery,
    "Ignored {records} whose query is not among the released ones: {details}.",
    "Repeat each query's text as it was released. Only spacing, quotation marks and Unicode form may differ.",
);

pub static UNRELEASED_QUERY: ProblemKind = error(
    Code::UnreleasedQueries,
    "Found {records} of the gold whose query is not released, or not that often: {details}.",
    "Add them to the released queries, or leave that file out to have it made from the gold.",
);

pub static REPEATED_QUERY: ProblemKind = warning(
    Code::RepeatedQuery,
    "Ignored {records} giving another answer to a query that already has one: {details}.",
    "Answer each query once. The first answer counts.",
);

pub static GOLD_AS_TEXTS: ProblemKind = error(
    Code::GoldAsTexts,
    "The queries are released to participants, but answers stand in {records} of them.",
    "Give this file as the gold only. The file of queries is then made from it.",
);

pub static SEVERAL_ANSWERS: ProblemKind = warning(
    Code::SeveralAnswers,
    "Found {records} whose reply has more JSON after its first list or object. Only the first was read.",
    "Have the model write all of its answer as one list.",
);

/// What makes a run's answer wrong makes the gold unusable.
pub struct AnswerProblems {
    pub missing: ProblemKind,
    pub unreadable: ProblemKind,
    pub wrong_type: ProblemKind,
    pub bad_value: ProblemKind,
    pub exclusive: ProblemKind,
    pub repeated_key: ProblemKind,
}

pub static IN_RUN: AnswerProblems = answer_problems(Warning);
pub static IN_GOLD: AnswerProblems = answer_problems(Error);

const fn answer_problems(severity: Severity) -> AnswerProblems {
    let is_run = matches!(severity, Warning);
    AnswerProblems {
        missing: ProblemKind {
            severity,
            code: Code::MissingAnswer,
            message: match is_run {
                true => "Found {records} with no answer, counted as wrong: {details}.",
                false => "Found {records} with no answer: {details}.",
            },
            fix: "Put the answer under \"entities\". If a query has nothing to extract, that is [].",
        },
        unreadable: ProblemKind {
            severity,
            code: Code::UnreadableAnswer,
            message: match is_run {
                true => "Found {answers} that cannot be read, counted as wrong: {details}.",
                false => "Found {answers} that cannot be read: {details}.",
            },
            fix: "Give a JSON list of objects, or a reply that holds one. If a model was cut off, allow it more tokens.",
        },
        wrong_type: ProblemKind {
            severity,
            code: Code::WrongFieldType,
            message: "Found {values} of the wrong type: {details}.",
            fix: "Follow the task's schema. Nothing is converted: \"2\" is not 2, and a single value is not a list.",
        },
        bad_value: ProblemKind {
            severity,
            code: Code::BadFieldValue,
            message: "Found {values} that the schema does not allow: {details}.",
            fix: "Write codes, dates and times exactly as the task's schema does. Case matters in them.",
        },
        exclusive: ProblemKind {
            severity,
            code: Code::ExclusiveFields,
            message: "Found {fields} filled together with one that the schema rules out: {details}.",
            fix: "Fill only one of the two.",
        },
        repeated_key: ProblemKind {
            severity,
            code: Code::RepeatedField,
            message: "Found {fields} given twice with different values: {details}.",
            fix: "Give each field once. A field with two values matches neither.",
        },
    }
}

pub static OTHER_QUERIES: ProblemKind = error(
    Code::WrongSplit,
    "None of the run's queries is among the released ones, which are: {first}.",
    "Check that the run is for this task's queries, and repeats their texts.",
);

pub static MISSING_QUERIES: ProblemKind = warning(
    Code::LowCoverage,
    "The run covers only {covered} of the {total} released queries. It lacks: {first}.",
    "Check that your system ran to the end. A query with no record counts as wrong.",
);

pub static NO_ID: ProblemKind = error(
    Code::MissingColumn,
    "Found {records} with no id: {details}.",
    "Write each record as {\"id\": \"q1\", \"entities\": [...]}.",
);

pub static REPEATED_ID: ProblemKind = error(
    Code::DuplicateExample,
    "Found {records} with the id of an earlier one: {details}.",
    "Give each query an id of its own.",
);

pub static UNKNOWN_ID: ProblemKind = warning(
    Code::UnknownQuery,
    "Ignored {records} whose id is not among the released ones: {details}.",
    "Repeat each id as it was released.",
);

pub static OTHER_IDS: ProblemKind = error(
    Code::WrongSplit,
    "None of the run's ids is among the released ones, which are: {first}.",
    "Check that the run is for this task's queries, and repeats their ids.",
);

pub static OTHER_TEXT: ProblemKind = warning(
    Code::DifferentText,
    "Found {records} whose query is not the one that was released under that id: {details}.",
    "Records are joined by their ids. Check that those have not been shifted or numbered anew.",
);
