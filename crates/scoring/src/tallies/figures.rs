//! The figures of a report.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};

use super::coefficients::Coefficient;
use super::info::MeasureInfo;

/// Measures by name, the primary one first.
pub type Measures = IndexMap<String, Measure>;

/// One way of scoring a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measure {
    /// The headline figure: micro F1 for a counted measure, and right / total for a share.
    /// It is NaN, and null in JSON, where it is undefined, as a constant's correlation is.
    #[serde(deserialize_with = "number_or_undefined")]
    pub value: f64,
    /// For a correlation, the one that `value` is. `parts` has them all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coefficient: Option<Coefficient>,
    /// That of `value`, if intervals were asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interval: Option<Interval>,
    /// The counts of a measure of accuracy.
    #[serde(flatten)]
    pub share: Option<Share>,
    /// For a mean, the number of values in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
    /// Counts summed over all labels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub micro: Option<Counted>,
    /// The plain means over the labels that occur in the gold, unless the task asks for others.
    #[serde(rename = "macro", default, skip_serializing_if = "Option::is_none")]
    pub macro_average: Option<Rates>,
    /// Every label of the task, in the task's order.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub labels: IndexMap<String, Counted>,
    /// For one class in each document: how often each gold class was given each predicted one.
    /// Pairs that never occur are left out, as are missing answers and those of no class.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub confusion: IndexMap<String, IndexMap<String, u64>>,
    /// The value for each label, where a measure has no precision and recall.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub parts: IndexMap<String, Part>,
    /// What the measure is. It is left out where the name implies it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) about: Option<MeasureInfo>,
}

/// A measure's value for one label.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Part {
    /// As [`Measure::value`].
    #[serde(deserialize_with = "number_or_undefined")]
    pub value: f64,
    /// As [`Measure::interval`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interval: Option<Interval>,
    /// As [`Measure::share`].
    #[serde(flatten)]
    pub share: Option<Share>,
    /// As [`Measure::count`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
}

/// A 95% bootstrap interval over documents.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interval {
    /// The 2.5th percentile.
    pub low: f64,
    /// The 97.5th percentile.
    pub high: f64,
}

impl Interval {
    pub fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }
}

/// The intervals of three rates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RateIntervals {
    /// That of precision.
    pub precision: Interval,
    /// That of recall.
    pub recall: Interval,
    /// That of F1.
    pub f1: Interval,
}

/// How many documents, or other things that are scored, are right.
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
    /// Predictions that match a gold item, where many-to-many matching makes that another number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tp_predicted: Option<u64>,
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
    /// If intervals were asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intervals: Option<RateIntervals>,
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
    /// If intervals were asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intervals: Option<RateIntervals>,
}

/// A figure of a measure that can rank runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Statistic {
    #[default]
    Value,
    Precision,
    Recall,
    MacroF1,
}

impl Measure {
    /// Whether the gold's items and the run's are judged apart, so that there is no one number of true positives.
    fn counts_each_side(&self) -> bool {
        self.labels
            .values()
            .chain(&self.micro)
            .any(|it| it.tp_predicted.is_some())
    }

    /// The headings of [`Self::counts_of`].
    pub fn count_titles(&self) -> &'static [&'static str] {
        match self.counts_each_side() {
            true => &[
                "Predicted, right",
                "Predicted, wrong",
                "Gold, found",
                "Gold, missed",
            ],
            false => &["TP", "FP", "FN"],
        }
    }

    pub fn counts_of(&self, it: &Counted) -> Vec<u64> {
        match self.counts_each_side() {
            true => vec![it.tp_predicted.unwrap_or(it.tp), it.fp, it.tp, it.fn_],
            false => vec![it.tp, it.fp, it.fn_],
        }
    }

    pub fn statistic(&self, statistic: Statistic) -> Option<f64> {
        Some(match statistic {
            Statistic::Value => self.value,
            Statistic::Precision => self.micro?.precision,
            Statistic::Recall => self.micro?.recall,
            Statistic::MacroF1 => self.macro_average?.f1,
        })
    }

    pub fn interval_of(&self, statistic: Statistic) -> Option<Interval> {
        Some(match statistic {
            Statistic::Value => self.interval?,
            Statistic::Precision => self.micro?.intervals?.precision,
            Statistic::Recall => self.micro?.intervals?.recall,
            Statistic::MacroF1 => self.macro_average?.intervals?.f1,
        })
    }
}

impl Part {
    pub(crate) fn new(value: f64) -> Self {
        Self {
            value,
            interval: None,
            share: None,
            count: None,
        }
    }
}

impl Measure {
    pub(crate) fn new(whole: Part) -> Self {
        Self {
            value: whole.value,
            coefficient: None,
            interval: whole.interval,
            share: whole.share,
            count: whole.count,
            micro: None,
            macro_average: None,
            labels: IndexMap::new(),
            confusion: IndexMap::new(),
            parts: IndexMap::new(),
            about: None,
        }
    }
}

impl Interval {
    /// Applies `change`, such as rounding, to both ends.
    pub fn map(self, change: impl Fn(f64) -> f64) -> Self {
        Self {
            low: change(self.low),
            high: change(self.high),
        }
    }
}

/// Reads a score back from JSON, which writes an undefined one as null.
pub fn number_or_undefined<'de, D: Deserializer<'de>>(json: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(json)?.unwrap_or(f64::NAN))
}

/// A key for sorting scores, in which an undefined one is the lowest.
pub fn in_order(score: f64) -> f64 {
    match score.is_nan() {
        true => f64::NEG_INFINITY,
        false => score + 0.0,
    }
}
