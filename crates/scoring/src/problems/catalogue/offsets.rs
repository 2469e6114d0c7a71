//! The ways in which offsets can miss their text.

use super::warning;
use crate::problems::{Code, ProblemKind};

pub static BYTES: ProblemKind = warning(
    Code::OffsetsInBytes,
    "Found {annotations} with offsets that count UTF-8 bytes, not characters. They are scored as given.",
    "Count characters: decode the text before you index it.",
);

pub static UTF16: ProblemKind = warning(
    Code::OffsetsInUtf16,
    "Found {annotations} with offsets that count UTF-16 units, not characters. They are scored as given.",
    "Count code points, as Python does. Java and JavaScript count a character above U+FFFF twice.",
);

pub static INCLUSIVE: ProblemKind = warning(
    Code::InclusiveEnds,
    "Found {annotations} with an inclusive end. They are scored as given.",
    "Add 1 to each end: it is the offset after the last character.",
);

pub static FROM_ONE: ProblemKind = warning(
    Code::OffsetsFromOne,
    "Found {annotations} with offsets that count from 1 and have an inclusive end. They are scored as given.",
    "Subtract 1 from each start, and leave the ends.",
);

pub static IN_PASSAGE: ProblemKind = warning(
    Code::OffsetsInPassage,
    "Found {annotations} with offsets that count from the start of the abstract or passage. They are scored as given.",
    "Count from the start of the document: add the passage's offset, or the title's length and 1.",
);

pub static LINE_BREAKS: ProblemKind = warning(
    Code::OffsetsWithoutReturns,
    "Found {annotations} with offsets that count a CRLF line break as one character. They are scored as given.",
    "Read the text with its line breaks as they are, as with newline=\"\" in Python.",
);

pub static SHIFTED: ProblemKind = warning(
    Code::ShiftedOffsets,
    "Found {annotations} with offsets that are shifted by a constant: {details}. They are scored as given.",
    "Undo the shift. Offsets count from 0, and one character stands between the title and the abstract.",
);

pub static OUTSIDE: ProblemKind = warning(
    Code::OffsetsOutsideText,
    "Found {annotations} reaching past the end of the document's text. They are scored as given.",
    "Check that the offsets count characters of this document, from 0.",
);

pub static OTHER_TEXT: ProblemKind = warning(
    Code::TextMismatch,
    "Found {annotations} whose offsets do not give their text: {details}. They are scored as given.",
    "Take offsets from the text as it was released, not from a cleaned or tokenised copy.",
);
