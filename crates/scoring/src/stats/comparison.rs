//! How two runs differ. `analysis` fills it in, and disclosure filters it.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::tallies::{Coefficient, Interval, MeasureInfo, Statistic, number_or_undefined};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub measure: String,
    /// As in a report, it is left out where the name implies it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub about: Option<MeasureInfo>,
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
pub struct Contrast {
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
