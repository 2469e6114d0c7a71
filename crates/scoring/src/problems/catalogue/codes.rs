//! Problems with codes, short answers and generated texts, and with their order.

use super::{error, warning};
use crate::problems::{Code, ProblemKind};

pub static INVALID_CODE: ProblemKind = warning(
    Code::InvalidCode,
    "Left out codes that are not on the task's list, in {rows}: {details}.",
    "Use the codes of the released list.",
);

pub static INVALID_CANDIDATE: ProblemKind = warning(
    Code::InvalidCode,
    "Found {rows} with a code that is not on the task's list: {details}.",
    INVALID_CODE.fix,
);

pub static INVALID_GOLD: ProblemKind = warning(
    Code::InvalidCode,
    "Found {rows} of gold with a code that is not on the released list: {details}.",
    "Add it to the list, or take it out of the gold.",
);

pub static BAD_CODE: ProblemKind = error(
    Code::BadIdentifier,
    "Found {rows} with something else where a code belongs: {details}.",
    "A code has up to 500 bytes, on one line. A spreadsheet rounds long numbers unless their column is formatted as text.",
);

pub static INDICATORS: ProblemKind = error(
    Code::BadIdentifier,
    "Found {rows} with a list of zeros and ones, which marks labels by their positions.",
    "List the labels that apply, by name or by number, in place of a 0 or a 1 for each label.",
);

pub static JOINED_CODES: ProblemKind = warning(
    Code::JoinedCodes,
    "Found {rows} with a comma in a cell that was read as one code: {details}.",
    "If these are several codes, put a semicolon between them.",
);

pub static ALTERNATIVES_IN_RUN: ProblemKind = error(
    Code::SeveralAnswers,
    "Found {rows} with a list of alternatives, which only the gold may have.",
    "List the codes that you predict, with no lists inside the list.",
);

pub static SYNONYMS_IN_RUN: ProblemKind = warning(
    Code::SeveralAnswers,
    "Found {rows} with synonyms for an answer. Only the first of them counts.",
    "Give each answer in one wording.",
);

pub static BAD_ORDER: ProblemKind = error(
    Code::BadValue,
    "Found {rows} with something else where a rank, a score or a grade belongs: {details}.",
    "Give a number there. If the file has other columns, name them all in a header.",
);

pub static UNRANKED_CANDIDATES: ProblemKind = error(
    Code::ConflictingRows,
    "Found {rows} giving a mention another code with no rank of its own: {details}.",
    "Give each mention one code, or give each of its codes another rank.",
);

pub static PARTLY_RANKED: ProblemKind = error(
    Code::MissingColumn,
    "Found {rows} with no rank, score or grade, where other rows have one: {details}.",
    "Give every row a number in that column.",
);

pub static RANK_OR_SCORE: ProblemKind = error(
    Code::RankOrConfidence,
    "The whole numbers in the last column could be ranks or scores, which sort the other way.",
    "Name the column rank or score in a header.",
);

pub static AGAINST_ORDER: ProblemKind = warning(
    Code::RankOrConfidence,
    "The scores rise as the ranks go down every list. Results are ordered by score, the highest first, so the lists are reversed.",
    "If the scores are distances, make them negative.",
);

pub static TWO_GRADES: ProblemKind = error(
    Code::ConflictingRows,
    "Found {rows} giving another grade to a result that is already judged, for these queries: {details}.",
    "Judge each result of a query once.",
);

pub static NO_POSITIVE: ProblemKind = warning(
    Code::NoLabels,
    "No answer is of the positive class, {positive}.",
    "Check that the classes are spelled as the task spells them.",
);

pub static EMPTY_TEXT: ProblemKind = warning(
    Code::EmptyOutput,
    "Found {rows} with an empty text, which scores 0.",
    "Check that your system ran to the end.",
);

pub static LONG_TEXT: ProblemKind = error(
    Code::OutputTooLong,
    "Found {rows} with a text of more than 100,000 bytes.",
    "Shorten it.",
);

pub static SEVERAL_TEXTS: ProblemKind = error(
    Code::SeveralAnswers,
    "Found {rows} with a list of texts.",
    "Give one text for each id. Join its sentences with line breaks.",
);

pub static TWO_LABELS: ProblemKind = error(
    Code::ConflictingRows,
    "Found {rows} giving an earlier tuple another label, in these documents: {details}.",
    "Give each tuple one label.",
);
