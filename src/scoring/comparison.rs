//! How two runs differ. `analysis` fills it in, and disclosure filters it.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Coefficient, Interval, Statistic, number_or_undefined};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Comparison {
    pub measure: String,
    pub statistic: Statistic,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coefficient: Option<Coefficient>,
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
    #[serde(deserialize_with = "number_or_undefined")]
    pub a: f64,
    #[serde(deserialize_with = "number_or_undefined")]
    pub b: f64,
    /// `a` minus `b`.
    #[serde(deserialize_with = "number_or_undefined")]
    pub difference: f64,
    /// That of the difference. None with fewer than two documents.
    pub interval: Option<Interval>,
    #[serde(deserialize_with = "number_or_undefined")]
    pub p_value: f64,
}
