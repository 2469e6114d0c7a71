//! Problems with relations between given entities, and with those entities.

use super::documents::UNKNOWN_DOCUMENT;
use super::{error, note, warning};
use crate::problems::Severity::Warning;
use crate::problems::{Code, ProblemKind};

pub static NEGATIVE: ProblemKind = note(
    Code::NegativeRows,
    "Ignored {rows} labelled as having no relation, or none that is scored.",
    "Nothing to do. Leaving such rows out gives the same scores.",
);

pub static UNKNOWN_LABEL: ProblemKind = warning(
    Code::UnknownLabel,
    "Ignored {rows} with a type that this task does not have: {details}.",
    "Spell each type as the task lists it.",
);

pub static COUNTED_UNKNOWN_DOCUMENT: ProblemKind = ProblemKind {
    fix: "Check the ids. This task's rules count such rows as false positives.",
    ..UNKNOWN_DOCUMENT
};

/// The two kinds of row that name no possible pair.
pub struct PairProblems {
    pub unknown_entity: ProblemKind,
    pub impossible_pair: ProblemKind,
}

const fn pair_problems(unknown_fix: &'static str, impossible_fix: &'static str) -> PairProblems {
    PairProblems {
        unknown_entity: ProblemKind {
            severity: Warning,
            code: Code::UnknownEntity,
            message: "Found {rows} naming an entity that the document lacks: {details}.",
            fix: unknown_fix,
        },
        impossible_pair: ProblemKind {
            severity: Warning,
            code: Code::ImpossiblePair,
            message: "Found {rows} joining entities that no relation can join: {details}.",
            fix: impossible_fix,
        },
    }
}

pub static IN_RUN: PairProblems = pair_problems(
    "Use the ids of the released entities file. Such a row is a false positive, unless the rules drop it, as DrugProt's official ones do.",
    "Correct these pairs or leave them out. Such a row is a false positive, unless the rules drop it, as DrugProt's official ones do.",
);

pub static IN_GOLD: PairProblems = pair_problems(
    "Check that the gold and the entities are of one version. Runs must find such a row, unless the rules drop it, as DrugProt's official ones do.",
    "Correct the row or the entities' types. Runs must find such a row, unless the rules drop it, as DrugProt's official ones do.",
);

pub static BAD_OFFSETS: ProblemKind = error(
    Code::BadOffsets,
    "Found {rows} whose start and end are not two ascending whole numbers: {details}.",
    "The columns are pmid, id, type, start, end and text. For another order, name them in a header.",
);

pub static UNKNOWN_TYPE: ProblemKind = warning(
    Code::UnknownEntityType,
    "Found {rows} with an entity type that takes part in no relation: {details}.",
    "Check its spelling. Any relation of such an entity is an impossible pair.",
);
