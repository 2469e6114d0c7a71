//! A row that says again what an earlier one said. The rules decide what that costs.

use super::error;
use crate::problems::{Code, ProblemKind, Severity};

const LEAVE_OUT: &str = "Nothing to do. Leaving the repeats out gives the same scores.";
const CHECK_ID: &str = "Nothing to do, unless another id was meant.";

const fn repeat(severity: Severity, message: &'static str, fix: &'static str) -> ProblemKind {
    ProblemKind {
        severity,
        code: Code::DuplicateRows,
        message,
        fix,
    }
}

pub static REPEATED_LABELS: ProblemKind = repeat(
    Severity::Note,
    "Found {rows} repeating an earlier document and its labels. Each label counts once.",
    LEAVE_OUT,
);

pub static REFUSED_DOCUMENT: ProblemKind = repeat(
    Severity::Error,
    "Found {rows} repeating an earlier document, which the official scorer refuses.",
    "Give each document one row.",
);

pub static REPEATED_PAIR: ProblemKind = repeat(
    Severity::Note,
    "Found {rows} repeating an earlier pair. Each pair counts once, at its best place.",
    LEAVE_OUT,
);

pub static REFUSED_PAIR: ProblemKind = repeat(
    Severity::Error,
    "Found {rows} repeating an earlier pair, which the official scorer refuses.",
    "Give each pair of a document once.",
);

pub static REPEATED_RELATION: ProblemKind = repeat(
    Severity::Note,
    "Found {rows} repeating an earlier relation. Each relation counts once.",
    LEAVE_OUT,
);

pub static COUNTED_RELATION: ProblemKind = repeat(
    Severity::Warning,
    "Found {rows} repeating an earlier relation. This task's rules count each repeat as a false positive.",
    "Leave the repeats out.",
);

pub static REPEATED_ANSWER: ProblemKind = repeat(
    Severity::Note,
    "Found {records} repeating an earlier query and its answer. Each counts once.",
    LEAVE_OUT,
);

pub static REPEATED_ANNOTATION: ProblemKind = repeat(
    Severity::Note,
    "Found {annotations} repeating an earlier one. Each counts once.",
    LEAVE_OUT,
);

pub static REPEATED_RECORD: ProblemKind = repeat(
    Severity::Note,
    "Found {records} repeating an earlier one. Each counts once.",
    CHECK_ID,
);

pub static REPEATED_DOCUMENT: ProblemKind = repeat(
    Severity::Note,
    "Found {rows} repeating an earlier document. Each document counts once.",
    CHECK_ID,
);

pub static REPEATED_ITEM: ProblemKind = repeat(
    Severity::Note,
    "Found {rows} repeating an earlier one. Each counts once.",
    LEAVE_OUT,
);

pub static COUNTED_ANNOTATION: ProblemKind = repeat(
    Severity::Warning,
    "Found {annotations} repeating an earlier one. In this task, each repeat is a false positive.",
    "Leave the repeats out.",
);

pub static REPEATED_ENTITY: ProblemKind = repeat(
    Severity::Note,
    "Found {rows} repeating an earlier entity's id. Each counts once.",
    CHECK_ID,
);

pub static SECOND_ANSWER: ProblemKind = error(
    Code::ConflictingRows,
    "Found {rows} giving an earlier document another answer: {details}.",
    "Give each document exactly one.",
);

pub static COUNTED_TUPLE: ProblemKind = repeat(
    Severity::Note,
    "Found {rows} repeating an earlier tuple, in these documents: {details}. A tuple is right only as often as the gold has it.",
    "Leave out the repeats that are not meant.",
);
