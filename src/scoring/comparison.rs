//! How two runs differ. `analysis` fills it in, and disclosure filters it.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Interval, Statistic};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Comparison {
    pub measure: String,
    pub statistic: Statistic,
    #[serde(flatten)]
    pub whole: Contrast,
    /// Their p-values are corrected for the number of labels.
    pub labels: IndexMap<String, Contrast>,
    /// How many are scored is hidden material.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub documents: Option<usize>,
    pub resamples: usize,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Contrast {
    pub a: f64,
    pub b: f64,
    /// `a` minus `b`.
    pub difference: f64,
    /// That of the difference. None with fewer than two documents.
    pub interval: Option<Interval>,
    pub p_value: f64,
}
