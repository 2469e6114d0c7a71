//! Problems with the rows of a table.

use super::{error, note};
use crate::problems::{Code, ProblemKind};

pub static SKIPPED: ProblemKind = note(
    Code::SkippedLines,
    "Skipped {lines} as a title, a comment or a header.",
    "Nothing to do, unless one of them was meant as a row.",
);

pub static MISSING_COLUMN: ProblemKind = error(
    Code::MissingColumn,
    "Found {rows} with a missing column: {details}.",
    "Give every row a value in each column, and start any other line with #.",
);

pub static JOINED_ROWS: ProblemKind = error(
    Code::JoinedRows,
    "Found {lines} holding more than one row.",
    "Put each row on a line, or in a list, of its own. Joining files that do not end in a line break causes this.",
);

pub static EXTRA_CELL: ProblemKind = error(
    Code::ExtraColumn,
    "Found {rows} with more cells than the header has names.",
    "Put each row on a line of its own, and quotes around any cell that holds the separator.",
);

pub static UNNAMED_CELL: ProblemKind = error(
    Code::ExtraColumn,
    "Found {rows} with further cells, and no header that says which to read.",
    "Name the columns in a header. Put a list of codes, or a text that holds the separator, into one quoted cell.",
);
