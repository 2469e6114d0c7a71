//! What can be wrong with a well-formed annotation.

use crate::scoring::Severity::{Error, Note, Warning};
use crate::scoring::log::Kind;

pub(super) static REVERSED: Kind = Kind {
    severity: Error,
    code: "start-after-end",
    message: "Found {annotations} with a start after the end: {details}.",
    fix: "Write the start first, then the end. The end is an offset, not a length.",
};

pub(super) static REVERSED_ANYWAY: Kind = Kind {
    severity: Warning,
    fix: "Write the start first, then the end. Exact rules reject such a file.",
    ..REVERSED
};

pub(super) static UNKNOWN_LABEL: Kind = Kind {
    severity: Warning,
    code: "unknown-label",
    message: "Ignored {annotations} with a type that this task does not have: {details}.",
    fix: "Spell each type as the task lists it.",
};

pub(super) static BAD_LABEL: Kind = Kind {
    severity: Error,
    code: "bad-label",
    message: "Found {annotations} with something else where the type belongs: {details}.",
    fix: "Check the order of the columns. A file can have 1,000 types, of up to 100 characters each.",
};

pub(super) static UNSCORED: Kind = Kind {
    severity: Note,
    code: "unscored-label",
    message: "Ignored {annotations} of a kind that this task does not score: {details}.",
    fix: "Nothing to do. Leaving them out gives the same scores.",
};

pub(super) static NEGATIVE: Kind = Kind {
    severity: Note,
    code: "negative-rows",
    message: "Ignored {rows} labelled as having no relation.",
    fix: "Nothing to do. Leaving such rows out gives the same scores.",
};

pub(super) static EMPTY_SPAN: Kind = Kind {
    severity: Warning,
    code: "empty-span",
    message: "Found {annotations} with a span of no length.",
    fix: "The end is the offset after the last character, so one character at 7 is 7 to 8.",
};

pub(super) static MISPLACED: Kind = Kind {
    severity: Warning,
    code: "misplaced-span",
    message: "Ignored {annotations} with no length, or outside the passage that holds them.",
    fix: "Count offsets from the start of the document, not of the passage. Exact rules score such a span as given.",
};

pub(super) static ROUNDED_ID: Kind = Kind {
    severity: Error,
    code: "rounded-identifier",
    message: "Found {annotations} with a code that a spreadsheet has rounded: {details}.",
    fix: "The last digits are lost. Export the file again with that column formatted as text.",
};

pub(super) static TOO_MANY_IDS: Kind = Kind {
    severity: Error,
    code: "too-many-ids",
    message: "Found {rows} with more than 100 ids at one end of a relation.",
    fix: "Write a relation for each pair of concepts.",
};

pub(super) static MISFITTING_TEXT: Kind = Kind {
    severity: Warning,
    code: "conflicting-text",
    message: "Found {documents} with passages that overlap, differ or lie far apart: {details}.",
    fix: "Give each document once, and each passage its offset in the whole document.",
};

pub(super) static DUPLICATE: Kind = Kind {
    severity: Note,
    code: "duplicate-rows",
    message: "Found {annotations} repeating an earlier one. Each counts once.",
    fix: "Nothing to do. Leaving the repeats out gives the same scores.",
};

pub(super) static COSTLY_DUPLICATE: Kind = Kind {
    severity: Warning,
    message: "Found {annotations} repeating an earlier one. In this task, each repeat is a false positive.",
    fix: "Leave the repeats out.",
    ..DUPLICATE
};

pub(super) static UNKNOWN_DOCUMENT: Kind = Kind {
    severity: Warning,
    code: "unknown-document",
    message: "Found {documents} not among the released ones: {details}.",
    fix: "Check the ids against the released texts.",
};

pub(super) static OTHER_TEXT: Kind = Kind {
    severity: Warning,
    code: "different-text",
    message: "Found {documents} whose text is not the released one: {details}.",
    fix: "Offsets are read against the released text. Annotate it as it is, and keep its passages' offsets.",
};

pub(super) static MISSING_END: Kind = Kind {
    severity: Warning,
    code: "unknown-entity",
    message: "Found {rows} of relations with an end that names nothing: {details}.",
    fix: "Name a concept's id or a mention of the same document, whichever this task's relations join.",
};

pub(super) static IMPOSSIBLE_PAIR: Kind = Kind {
    severity: Warning,
    code: "impossible-pair",
    message: "Found {rows} joining entities that no relation can join: {details}.",
    fix: "Check the order of the ends, and the types of their mentions.",
};

pub(super) static NO_NOVELTY: Kind = Kind {
    severity: Warning,
    code: "no-novelty",
    message: "Found {rows} of relations with no novelty. The measures of novelty count each as wrong.",
    fix: "Write Novel or No in the fifth column, or in the infon named novel.",
};
