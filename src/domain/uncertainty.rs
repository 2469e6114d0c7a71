//! How firm a board's order is.

use serde::{Deserialize, Serialize};

use super::ids::SubmissionId;

/// It holds no score and no count, so it can go with any board that is shown at all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Uncertainty {
    pub lines: Vec<Firmness>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Firmness {
    pub submission: SubmissionId,
    /// The best and the worst plausible rank.
    pub ranks: Option<[u32; 2]>,
    /// Lines that share a letter cannot be told apart.
    pub groups: Vec<String>,
}
