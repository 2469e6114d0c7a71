//! What scoring and validating give back.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Problem, Tallies};

/// The result of checking a run against released material.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Validation {
    /// The gravest first.
    pub problems: Vec<Problem>,
}

impl Validation {
    /// Whether the run can be scored, which is so unless a problem is an error.
    pub fn is_valid(&self) -> bool {
        !self.problems.iter().any(Problem::is_error)
    }
}

/// The result of scoring a run.
#[derive(Clone, Debug)]
pub enum Scoring {
    /// The run is valid.
    Scored(Report),
    /// At least one of these problems is an error.
    Rejected(Vec<Problem>),
}

/// The scores of a valid run.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Scores are comparable when their signatures and gold are the same.
    pub signature: String,
    /// The measure that ranks runs.
    pub primary: String,
    /// Every measure of the task.
    pub measures: Measures,
    /// The run's warnings and notes, exactly as validation gives them.
    pub problems: Vec<Problem>,
    #[serde(skip)]
    pub(super) tallies: Box<Tallies>,
}

impl Report {
    #[allow(dead_code)]
    pub(crate) fn tallies(&self) -> &Tallies {
        &self.tallies
    }
}

/// Measures by name, the primary one first.
pub type Measures = IndexMap<String, Measure>;

/// One way of scoring a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measure {
    /// The headline figure: micro F1 for a counted measure, and right / total for a share.
    pub value: f64,
    /// The counts of a measure of accuracy.
    #[serde(flatten)]
    pub share: Option<Share>,
    /// Counts summed over all labels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub micro: Option<Counted>,
    /// The plain means over the labels that occur in the gold, whatever the run predicts.
    #[serde(rename = "macro", default, skip_serializing_if = "Option::is_none")]
    pub macro_average: Option<Rates>,
    /// Every label of the task, in the task's order.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub labels: IndexMap<String, Counted>,
}

/// How many of the scored documents are wholly right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Share {
    /// Those that are right.
    pub right: u64,
    /// All of them, answered or not.
    pub total: u64,
}

/// Counts and the rates that follow from them. 0/0 is 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counted {
    /// Gold items that were found.
    pub tp: u64,
    /// Predictions that match no gold item.
    pub fp: u64,
    /// Gold items that were missed.
    #[serde(rename = "fn")]
    pub fn_: u64,
    /// The share of predictions that are right.
    pub precision: f64,
    /// The share of gold items that were found.
    pub recall: f64,
    /// The harmonic mean of the two. Equal ratios give identical floats.
    pub f1: f64,
}

/// Rates without counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rates {
    /// Mean precision.
    pub precision: f64,
    /// Mean recall.
    pub recall: f64,
    /// Mean F1, which is not the harmonic mean of the other two.
    pub f1: f64,
}
