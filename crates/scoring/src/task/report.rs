//! What scoring and validating give back.

use serde::Serialize;

use crate::problems::Problem;
use crate::tallies::{Measures, Tallies};

/// The result of checking a run against released material.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Validation {
    /// The format, and the column behind each role. None if no item could be found.
    pub read_as: Option<String>,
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
    /// The run's format, and the column behind each role.
    pub read_as: Option<String>,
    /// The measure that ranks runs.
    pub primary: String,
    /// Every measure of the task.
    pub measures: Measures,
    /// The run's warnings and notes, exactly as validation gives them.
    pub problems: Vec<Problem>,
    #[serde(skip)]
    tallies: Box<Tallies>,
}

impl Scoring {
    /// A run with no tallies was rejected.
    pub(super) fn new(
        signature: &str,
        tallied: Option<(Tallies, Option<String>)>,
        problems: Vec<Problem>,
    ) -> Self {
        let Some((tallies, read_as)) = tallied else {
            return Self::Rejected(problems);
        };
        let measures = tallies.measures();
        Self::Scored(Report {
            signature: signature.to_owned(),
            read_as,
            primary: measures.keys().next().cloned().unwrap_or_default(),
            measures,
            problems,
            tallies: Box::new(tallies),
        })
    }
}

impl Report {
    /// Each document's counts, from which all the measures follow.
    pub fn tallies(&self) -> &Tallies {
        &self.tallies
    }

    /// The same, for a caller that is done with the rest.
    pub fn into_tallies(self) -> Tallies {
        *self.tallies
    }
}
