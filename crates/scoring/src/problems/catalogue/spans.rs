//! Problems with well-formed mentions and the relations between them.

use super::{error, note, warning};
use crate::problems::Severity::Warning;
use crate::problems::{Code, ProblemKind};

pub static REVERSED: ProblemKind = error(
    Code::StartAfterEnd,
    "Found {annotations} with a start after the end: {details}.",
    "Write the start first, then the end. The end is an offset, not a length.",
);

pub static REVERSED_ANYWAY: ProblemKind = ProblemKind {
    severity: Warning,
    fix: "Write the start first, then the end. This task takes such a span as it is.",
    ..REVERSED
};

pub static UNKNOWN_LABEL: ProblemKind = warning(
    Code::UnknownLabel,
    "Ignored {annotations} with a type that this task does not have: {details}.",
    "Spell each type as the task lists it.",
);

pub static BAD_LABEL: ProblemKind = error(
    Code::BadLabel,
    "Found {annotations} with something else where the type belongs: {details}.",
    "Check the order of the columns. A file can have 1,000 types, of up to 100 characters each.",
);

pub static UNSCORED: ProblemKind = note(
    Code::UnscoredLabel,
    "Ignored {annotations} of a kind that this task does not score: {details}.",
    "Nothing to do. Leaving them out gives the same scores.",
);

pub static NEGATIVE: ProblemKind = note(
    Code::NegativeRows,
    "Ignored {rows} labelled as having no relation.",
    "Nothing to do. Leaving such rows out gives the same scores.",
);

pub static EMPTY_SPAN: ProblemKind = warning(
    Code::EmptySpan,
    "Found {annotations} with a span of no length.",
    "The end is the offset after the last character, so one character at 7 is 7 to 8.",
);

pub static MISPLACED: ProblemKind = warning(
    Code::MisplacedSpan,
    "Ignored {annotations} with no length, or outside the passage that holds them.",
    "Count offsets from the start of the document, not of the passage. Exact rules score such a span as given.",
);

pub static ROUNDED_ID: ProblemKind = error(
    Code::RoundedIdentifier,
    "Found {annotations} with a code that a spreadsheet has rounded: {details}.",
    "The last digits are lost. Export the file again with that column formatted as text.",
);

pub static TOO_MANY_IDS: ProblemKind = error(
    Code::TooManyIds,
    "Found {rows} with more than 100 ids at one end of a relation.",
    "Write a relation for each pair of concepts.",
);

pub static MISFITTING_TEXT: ProblemKind = warning(
    Code::ConflictingText,
    "Found {documents} with passages that overlap, differ or lie far apart: {details}.",
    "Give each document once, and each passage its offset in the whole document.",
);

pub static UNKNOWN_TEXT: ProblemKind = warning(
    Code::UnknownDocument,
    "Found {documents} not among the released ones: {details}.",
    "Check the ids against the released texts.",
);

pub static OTHER_TEXT: ProblemKind = warning(
    Code::DifferentText,
    "Found {documents} whose text is not the released one: {details}.",
    "Offsets are read against the released text. Annotate it as it is, and keep its passages' offsets.",
);

pub static MISSING_END: ProblemKind = warning(
    Code::UnknownEntity,
    "Found {rows} of relations with an end that names nothing: {details}.",
    "Name a concept's id or a mention of the same document, whichever this task's relations join.",
);

pub static IMPOSSIBLE_PAIR: ProblemKind = warning(
    Code::ImpossiblePair,
    "Found {rows} joining entities that no relation can join: {details}.",
    "Check the order of the ends, and the types of their mentions.",
);

pub static NO_NOVELTY: ProblemKind = warning(
    Code::NoNovelty,
    "Found {rows} of relations with no novelty. The measures of novelty count each as wrong.",
    "Write Novel or No in the fifth column, or in the infon named novel.",
);

pub static OTHER_TOKEN: ProblemKind = warning(
    Code::DifferentToken,
    "Found {tokens} spelled otherwise than in the released text: {details}.",
    "Tags are scored by their place in the sentence. Check that no token was split, joined or moved.",
);

pub static TWO_VALUES: ProblemKind = error(
    Code::RepeatedField,
    "Found {lines} giving a second value to an attribute of one mention or event: {details}.",
    "Give each attribute one value.",
);

pub static TOO_MANY_EVENTS: ProblemKind = error(
    Code::TooManyAnnotations,
    "Found {annotations} past the limit of 10,000 events in one document.",
    "Write only the events that your system predicts, and not every candidate.",
);
