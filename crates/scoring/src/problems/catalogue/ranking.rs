//! Problems with ranked pairs.

use super::error;
use crate::problems::{Code, ProblemKind};

pub static MISSING_RANK: ProblemKind = error(
    Code::MissingColumn,
    "Found {rows} with no rank or confidence, where other rows have one.",
    "Give every row a number in that column.",
);

pub static OUT_OF_RANGE: ProblemKind = error(
    Code::BadConfidence,
    "Found {rows} with a confidence that is not above 0 and up to 1, which the official scorer refuses.",
    "Scale the confidences, or give ranks alone.",
);

pub static BAD_IDENTIFIER: ProblemKind = error(
    Code::BadIdentifier,
    "Found {rows} with something else where an identifier belongs: {details}.",
    "A row holds a document, two identifiers of up to 100 bytes, and then a rank or a confidence.",
);

pub static BAD_NUMBER: ProblemKind = error(
    Code::BadValue,
    "Found {rows} with something else where a rank or a confidence belongs: {details}.",
    "A row holds a document, two identifiers, and then numbers. If it has other columns, name them all in a header.",
);
