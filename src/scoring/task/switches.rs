//! The values of the settings on which official scorers differ. A setting that is left out is
//! what the preset's rules say.

use serde::{Deserialize, Serialize};

/// What a repeated prediction is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Duplicates {
    /// The same item again.
    Merge,
    /// A false positive.
    Count,
}

/// Whether some kind of document or prediction takes part in the scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Counting {
    Count,
    Ignore,
}

impl Counting {
    pub fn counts(self) -> bool {
        self == Self::Count
    }
}

/// Which overlapping spans count as found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Overlap {
    /// As many as can be paired, each span once.
    OneToOne,
    /// All of them, however many share a partner.
    Any,
    /// Each gold span in turn takes the first free prediction that overlaps or touches it.
    Greedy,
}

/// The probability that a label must exceed to be predicted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Threshold(pub f64);

/// It is never NaN.
impl Eq for Threshold {}

impl TryFrom<f64> for Threshold {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        (0.0..1.0)
            .contains(&value)
            .then_some(Self(value))
            .ok_or("a threshold is at least 0 and below 1")
    }
}
