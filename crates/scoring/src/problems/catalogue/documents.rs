//! Problems with the ids of documents, and with which documents a file covers.

use super::{error, warning};
use crate::problems::{Code, ProblemKind};

pub static UNKNOWN_DOCUMENT: ProblemKind = warning(
    Code::UnknownDocument,
    "Found {rows} for documents that are not among the released ones.",
    "Check the ids. Rows for documents outside the task are ignored.",
);

pub static BAD_DOCUMENT: ProblemKind = error(
    Code::BadDocumentId,
    "Found {rows} with something else where the document id belongs: {details}.",
    "Write the document's id, such as 12488248, in the first column, or name the columns in a header.",
);

pub static ROUNDED_DOCUMENT: ProblemKind = error(
    Code::RoundedDocumentId,
    "Found {rows} with a document id that a spreadsheet has rounded: {details}.",
    "The last digits are lost. Export the file again with that column formatted as text.",
);

pub static TWO_SPELLINGS: ProblemKind = error(
    Code::BadDocumentId,
    "Found {rows} with an id that differs from another only in its leading zeros: {details}.",
    "Spreadsheets drop such zeros, so the two count as one document. Write it one way, or rename one if they are two.",
);

pub static INCOMPLETE_RUN: ProblemKind = warning(
    Code::LowCoverage,
    LOW_COVERAGE.message,
    "Check that your system ran to the end. A document that is left out counts as wrong.",
);

pub static BAD_ENTITY: ProblemKind = error(
    Code::BadEntityId,
    "Found {rows} with something else where an entity id belongs: {details}.",
    "Write a letter and a number, such as T12 or Arg1:T12. If the columns are in another order, name them in a header.",
);

pub static NOTHING_PREDICTED: ProblemKind = warning(
    Code::NoPredictions,
    "The run predicts nothing, so it misses every gold item.",
    "Nothing to do, unless you expected predictions.",
);
pub static NO_PREDICTIONS: ProblemKind = error(
    Code::NoPredictions,
    "The file has no predictions: it is empty or holds no rows.",
    "Check that it is the right file and was written in full. A row holds {row}.",
);

pub static NO_GOLD_ITEMS: ProblemKind = error(
    Code::NoRows,
    "The file has no gold items: it is empty or holds no rows.",
    NO_PREDICTIONS.fix,
);

pub static NOT_IDS: ProblemKind = error(
    Code::MissingColumn,
    "The column that was read as the document ids holds {found}: {ids}.",
    "Give ids such as {examples} in a column named {column}.",
);

pub static WRONG_SPLIT: ProblemKind = error(
    Code::WrongSplit,
    "No document in this file is among the {released}. It is probably for another split of the corpus.",
    "Use the file made for this task's documents, such as {examples}.",
);

pub static LOW_COVERAGE: ProblemKind = warning(
    Code::LowCoverage,
    "The run covers only {covered} of the {total} released documents ({percent}%). It may have stopped early.",
    "Check that your system ran to the end. If it found nothing in the other documents, all is well.",
);

pub static EMPTY_LIST: ProblemKind = error(
    Code::UnknownDocument,
    "The list names no example.",
    "List ids of the gold file, one a line.",
);

pub static LISTED_WITHOUT_GOLD: ProblemKind = error(
    Code::UnknownDocument,
    "The list names examples that the gold lacks: {ids}.",
    EMPTY_LIST.fix,
);

pub static NO_TEXTS: ProblemKind = error(
    Code::NoRows,
    "The file has no texts for this task: it is empty, or the layout's where leaves them all out.",
    "Check that it is the right file and was written in full.",
);

pub static GOLD_AS_TEXTS: ProblemKind = error(
    Code::GoldAsTexts,
    "This file holds answers, but is given as the texts, which participants can download.",
    "Give a file of the texts alone, or none.",
);
