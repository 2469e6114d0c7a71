//! Problems with the labels of documents.

use super::{error, note, warning};
use crate::problems::{Code, ProblemKind};

pub static BAD_VALUE: ProblemKind = error(
    Code::BadValue,
    "Found {rows} with something else where a label's value belongs: {details}.",
    "Give each label a probability, or 0 or 1. In a single column, list the labels' names.",
);

pub static EXTRA_COLUMN: ProblemKind = error(
    Code::ExtraColumn,
    "Found {rows} with more values than the table has columns.",
    "Put each document on a line of its own. With commas between the columns, write decimals with a point.",
);

pub static NO_HEADER: ProblemKind = note(
    Code::NoHeader,
    "Read {rows} with no column names in the order of the task's labels: {details}.",
    "If the columns are in another order, name them in a header.",
);

pub static UNKNOWN_LABEL: ProblemKind = warning(
    Code::UnknownLabel,
    "Ignored names that are not this task's labels in {rows}: {details}.",
    "Spell each label as the task lists it.",
);

pub static NOT_A_PROBABILITY: ProblemKind = error(
    Code::NotAProbability,
    "Found {rows} with a value below 0 or above 1: {details}.",
    "Turn logits into probabilities, and write a percentage with its % sign or divide it by 100.",
);

pub static NOT_GOLD: ProblemKind = error(
    Code::BadValue,
    "Found {rows} of gold with a value that is not 0 or 1: {details}.",
    "Check that this is the gold, and not a run.",
);

pub static CONFLICT: ProblemKind = warning(
    Code::ConflictingRows,
    "Found {rows} giving an earlier document other labels. It gets those of all its rows.",
    "Give each document one row.",
);

pub static UNKNOWN_ANSWER: ProblemKind = warning(
    Code::UnknownLabel,
    "Found {rows} with a label that this task does not have, which counts as wrong: {details}.",
    "Spell each label as the task lists it.",
);

pub static UNKNOWN_GOLD: ProblemKind = error(
    Code::UnknownLabel,
    "Found {rows} of gold with a label that this task does not have: {details}.",
    "Spell each label as the task lists it, or add it to the labels in the task's settings.",
);

pub static PROBABILITY_AS_CLASS: ProblemKind = error(
    Code::BadLabel,
    "Found {rows} with what looks like a probability where a class belongs: {details}.",
    "Give the class itself. A task whose classes are such numbers lists them under labels.",
);
