//! Problems with outputs that are rated on aspects, by models or by people.

use super::{error, warning};
use crate::problems::{Code, ProblemKind};

pub static BAD_ID: ProblemKind = error(
    Code::BadExampleId,
    "Found {records} with no usable id or system.",
    "Give each record an id, and perhaps a system: a string or a whole number.",
);

pub static BAD_TEXTS: ProblemKind = error(
    Code::WrongType,
    "Found {records} whose texts are of the wrong type: {details}.",
    "Inputs and outputs are objects from a heading to a string, as in {\"Summary\": \"…\"}.",
);

pub static BAD_SCORE: ProblemKind = error(
    Code::BadScore,
    "Found {records} with a score that is no usable number: {details}.",
    "A score is a finite number, or an object from each aspect, named once, to such a number. It can have 100 aspects, with names of up to 1,000 bytes.",
);

pub static CONFLICTING: ProblemKind = error(
    Code::DuplicateExample,
    "Found {records} with the id and system of an earlier, different one: {details}.",
    "Keep one record for each id, or tell them apart by system.",
);

pub static UNKNOWN_RECORD: ProblemKind = warning(
    Code::UnknownDocument,
    "Ignored {records} that the task does not have: {details}.",
    "Check that the run was made from this task's records.",
);

pub static TOO_LONG: ProblemKind = error(
    Code::OutputTooLong,
    "Found {records} with too much to judge: {details}.",
    "A record's outputs can have 50,000 characters, and an id can have 50 systems.",
);

pub static NO_OUTPUT: ProblemKind = warning(
    Code::EmptyOutput,
    "Found {records} whose output is empty or absent: {details}.",
    "Put the generated text under outputs. An empty one scores 0.",
);

pub static STATES_SCORE: ProblemKind = warning(
    Code::ScoreInOutput,
    "Found {records} whose output states an overall score: {details}.",
    "Leave that out. It is never taken for the judge's, and an output that leaves the judge's own in doubt scores 0.",
);

pub static NO_INPUT: ProblemKind = error(
    Code::MissingInput,
    "Found {records} with no inputs: {details}.",
    "Give each the texts that outputs are made from, as in \"inputs\": {\"Article\": \"…\"}.",
);

pub static OTHER_INPUT: ProblemKind = error(
    Code::DuplicateExample,
    "Found {records} with the id of an earlier one, and other inputs: {details}.",
    "Give each input an id of its own.",
);

pub static NO_OUTPUTS: ProblemKind = error(
    Code::MissingOutput,
    "Found {records} with no outputs: {details}.",
    "Give each the text to assess, as in \"outputs\": {\"Summary\": \"…\"}.",
);

pub static NO_SUBSET: ProblemKind = error(
    Code::MissingSubset,
    "Found {records} in no subset: {details}.",
    "Give each the field that subset_by names. With subset_by = \"id\", an id is its subset, a hyphen and the rest.",
);

pub static NO_SCORE: ProblemKind = error(
    Code::MissingScore,
    "Found {records} lacking a score: {details}.",
    "Under score, give a number for each aspect, or one number that stands for them all.",
);

pub static WHICH_SYSTEM: ProblemKind = error(
    Code::MissingSystem,
    "Found {records} naming no system, for an id that several systems share: {details}.",
    "Copy system from each of the task's records.",
);

pub static RATED: ProblemKind = error(
    Code::GoldAsTexts,
    "Found {records} with ratings in the texts, which participants can download: {details}.",
    "Give the records without their score, or give no texts.",
);

pub static OTHER_IDS: ProblemKind = error(
    Code::WrongSplit,
    "No id of the run is among the task's.",
    "It is probably a run on another split. Make it from this task's inputs.",
);

pub static MISSING_INPUTS: ProblemKind = warning(
    Code::LowCoverage,
    "The run has no output for {missing} of {inputs}: {ids}.",
    "Add them. A scored input that is left out counts as 0.",
);

pub static OTHER_RECORDS: ProblemKind = error(
    Code::WrongSplit,
    "No record of the run is among the task's.",
    "It is probably a run on another split. Make it from this task's records.",
);

pub static MISSING_ITEMS: ProblemKind = error(
    Code::MissingItem,
    "The run has no score for {missing} of {items}: {ids}.",
    "Score every item. Correlations over different items cannot be compared.",
);
