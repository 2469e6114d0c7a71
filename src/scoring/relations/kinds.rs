//! What can be wrong with a well-formed relation, worded for a run and for the gold.

use crate::scoring::Severity::{Note, Warning};
use crate::scoring::collection::UNKNOWN_DOCUMENT;
use crate::scoring::log::Kind;

pub(super) static NEGATIVE: Kind = Kind {
    severity: Note,
    code: "negative-rows",
    message: "Ignored {rows} labelled as having no relation, or none that is scored.",
    fix: "Nothing to do. Leaving such rows out gives the same scores.",
};

pub(super) static DUPLICATE: Kind = Kind {
    severity: Note,
    code: "duplicate-rows",
    message: "Found {rows} repeating an earlier relation. Each relation counts once.",
    fix: "Nothing to do. Leaving the repeats out gives the same scores.",
};

pub(super) static COUNTED_DUPLICATE: Kind = Kind {
    severity: Warning,
    code: "duplicate-rows",
    message: "Found {rows} repeating an earlier relation. This task's rules count each repeat as a false positive.",
    fix: "Leave the repeats out.",
};

pub(super) static UNKNOWN_LABEL: Kind = Kind {
    severity: Warning,
    code: "unknown-label",
    message: "Ignored {rows} with a type that this task does not have: {details}.",
    fix: "Spell each type as the task lists it.",
};

pub(super) static COUNTED_UNKNOWN_DOCUMENT: Kind = Kind {
    fix: "Check the ids. This task's rules count such rows as false positives.",
    ..UNKNOWN_DOCUMENT
};

/// The two kinds of row that name no possible pair.
pub(super) struct PairKinds {
    pub unknown_entity: Kind,
    pub impossible_pair: Kind,
}

const fn pair_kinds(unknown_fix: &'static str, impossible_fix: &'static str) -> PairKinds {
    PairKinds {
        unknown_entity: Kind {
            severity: Warning,
            code: "unknown-entity",
            message: "Found {rows} naming an entity that the document lacks: {details}.",
            fix: unknown_fix,
        },
        impossible_pair: Kind {
            severity: Warning,
            code: "impossible-pair",
            message: "Found {rows} joining entities that no relation can join: {details}.",
            fix: impossible_fix,
        },
    }
}

pub(super) static IN_RUN: PairKinds = pair_kinds(
    "Use the ids of the released entities file. Such a row is a false positive, unless the rules drop it, as DrugProt's official ones do.",
    "Correct these pairs or leave them out. Such a row is a false positive, unless the rules drop it, as DrugProt's official ones do.",
);

pub(super) static IN_GOLD: PairKinds = pair_kinds(
    "Check that the gold and the entities are of one version. Runs must find such a row, unless the rules drop it, as DrugProt's official ones do.",
    "Correct the row or the entities' types. Runs must find such a row, unless the rules drop it, as DrugProt's official ones do.",
);
