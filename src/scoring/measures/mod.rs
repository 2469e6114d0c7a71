//! Matching: gives each gold and predicted item an outcome, which tallies then count.

pub(super) mod drugprot_official;
mod names;
pub(super) mod overlap;
pub(super) mod relations;

pub(crate) use drugprot_official::LibraryScores;
pub(crate) use names::{MeasureInfo, describe_measure};

use super::relations::Relation;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Outcome {
    /// The gold item, or for a spurious one the prediction.
    pub item: Relation,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    Found,
    Missed,
    Spurious,
}
