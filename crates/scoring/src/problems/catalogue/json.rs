//! Problems with records in JSON.

use super::error;
use crate::problems::{Code, ProblemKind};

pub static BAD_JSON: ProblemKind = error(
    Code::BadJson,
    "Found {rows} of JSON that cannot be read: {details}.",
    "Write an array of flat objects, or one object a line, with a JSON library. Single quotes are not JSON.",
);

pub static AMBIGUOUS_KEY: ProblemKind = error(
    Code::AmbiguousColumn,
    "Found {rows} in which {details}.",
    "Keep only the key that should be read.",
);

pub static BAD_OBJECT: ProblemKind = error(
    Code::BadJson,
    "Found {records} that cannot be read as a JSON object: {details}.",
    "Write an array of objects, or one object a line, with a JSON library. Single quotes are not JSON.",
);

pub static REPEATED_KEY: ProblemKind = error(
    Code::RepeatedKey,
    "Found {records} with the same key twice: {details}.",
    "Keep one of the two. Two records may have run together.",
);
