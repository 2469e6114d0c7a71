//! Problems with the inputs, references and outputs of DocLens.

use super::{error, note, warning};
use crate::problems::{Code, ProblemKind};

pub static REPEATED_EXAMPLE: ProblemKind = error(
    Code::DuplicateExample,
    "Found {records} with the id of an earlier, different one: {details}.",
    "Give each example its own example_id.",
);

pub static GAP_IN_MARKERS: ProblemKind = error(
    Code::BadMarkers,
    "Found {records} whose input skips a number: {details}.",
    "Number its parts [0], [1] and so on, or take the markers out to have it numbered.",
);

pub static REPEATED_MARKER: ProblemKind = warning(
    Code::RepeatedMarker,
    "Found {records} whose input has a marker twice: {details}. Only the last can be cited.",
    "Write other numbers, such as references, without square brackets.",
);

pub static FOREIGN_SECTION: ProblemKind = warning(
    Code::ForeignSection,
    "Found {records} with a section that is no part of its reference: {details}.",
    "Check that sections and claims belong to this example. In the ACI-Bench claim file that was published with DocLens, they belong to other patients.",
);

pub static UNUSED_CLAIMS: ProblemKind = warning(
    Code::UnusedClaims,
    "Found {records} whose claims are not used: {details}.",
    "With sections = true, claims are read from subclaims_reference_SECTION, and otherwise from subclaims_reference.",
);

pub static BAD_ID: ProblemKind = error(
    Code::BadExampleId,
    "Found {records} with no usable example_id.",
    "Give each record the example_id of its input, as a string or a whole number.",
);

pub static WRONG_TYPE: ProblemKind = error(
    Code::WrongType,
    "Found {records} with a field of the wrong type: {details}.",
    "An input, a reference or an output is one string. Claims are a list of strings.",
);

pub static TOO_LONG: ProblemKind = error(
    Code::OutputTooLong,
    "Found {records} whose output is too long to judge: {details}.",
    "An output can have up to 100,000 characters, 2,000 sentences and 2,000 citations.",
);

pub static CONFLICTING: ProblemKind = error(
    Code::DuplicateExample,
    "Found {records} giving a second, different output for an example: {details}.",
    "Keep one output for each example.",
);

pub static UNKNOWN_EXAMPLE: ProblemKind = warning(
    Code::UnknownDocument,
    "Ignored {records} whose id is not among the inputs: {details}.",
    "Check that the run was made from this task's inputs.",
);

pub static NO_OUTPUT: ProblemKind = warning(
    Code::EmptyOutput,
    "Found {records} whose output is empty or absent: {details}.",
    "Put the generated text under the key output. An empty one earns nothing.",
);

pub static NO_SECTIONS: ProblemKind = warning(
    Code::NoSections,
    "Found {records} whose output has no section header, so that all of it is taken for the first section: {details}.",
    "Start the sections with HISTORY OF PRESENT ILLNESS, PHYSICAL EXAM, RESULTS and ASSESSMENT AND PLAN, each alone on its line and without Markdown.",
);

pub static UNKNOWN_CITATION: ProblemKind = warning(
    Code::UnknownCitation,
    "Found {records} citing a number that the input lacks: {details}.",
    "Cite the input's own markers, which start at [0]. Such a sentence counts as unsupported.",
);

pub static OWN_CLAIMS: ProblemKind = note(
    Code::IgnoredFields,
    "Ignored the references or claims in {records}.",
    "Nothing to do. References come from the task, and claims are extracted from the output.",
);

pub static OTHER_EXAMPLES: ProblemKind = error(
    Code::WrongSplit,
    "No example of the run is among the task's inputs.",
    "It is probably a run on another split. Make it from this task's inputs.",
);

pub static MISSING_EXAMPLES: ProblemKind = warning(
    Code::LowCoverage,
    "The run has no output for {missing} of {inputs}: {ids}.",
    "Add them. A scored example that is left out counts against the run.",
);

pub static UNSCORED_EXAMPLES: ProblemKind = warning(
    Code::LowCoverage,
    MISSING_EXAMPLES.message,
    "Add them. Under official rules only the others are scored, so this run is not comparable with a whole one.",
);
