//! How well a judge agrees with people: the result of a meta-evaluation.

use serde::{Deserialize, Serialize};

use crate::tallies::{Level, Measures};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Agreement {
    /// The models, as the signature of a task with the same judge has them.
    pub judge: String,
    /// The name of the rated data.
    pub data: String,
    pub correlation: Level,
    /// Each record counts once for each aspect.
    pub judgements: u64,
    /// Those with no score, which are left out.
    pub unresolved: u64,
    pub primary: String,
    pub measures: Measures,
}
