//! Scores as somebody is shown them.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::labels::Selection;
use crate::domain::ranking::Statistic;
use crate::scoring::{Coefficient, MeasureInfo, implied_by, number_or_undefined};

/// Measures by name, the primary one first.
pub type Disclosed = IndexMap<String, MeasureView>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct MeasureView {
    #[serde(flatten)]
    pub main: Figure,
    /// For a correlation, the one that `value` is.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub(crate) coefficient: Option<Coefficient>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub micro: Option<RatesView>,
    /// From `labels` disclosure on.
    #[serde(rename = "macro", skip_serializing_if = "Option::is_none")]
    pub macro_average: Option<RatesView>,
    /// From `labels` disclosure on.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    #[schema(value_type = HashMap<String, RatesView>)]
    pub labels: IndexMap<String, RatesView>,
    /// In place of `labels`, for a measure without precision and recall.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    #[schema(value_type = HashMap<String, Figure>)]
    pub parts: IndexMap<String, Figure>,
    /// How often each gold class was given each predicted one. Under `full` disclosure only.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    #[schema(value_type = HashMap<String, HashMap<String, u64>>)]
    pub confusion: IndexMap<String, IndexMap<String, u64>>,
    /// In its place under `labels` disclosure: the same as rounded shares of the gold class.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    #[schema(value_type = HashMap<String, HashMap<String, f64>>)]
    pub confusion_shares: IndexMap<String, IndexMap<String, f64>>,
    /// Its title, its help and whether lower is better. Left out where the name implies them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    pub(crate) about: Option<MeasureInfo>,
}

impl MeasureView {
    pub(crate) fn info(&self, name: &str) -> MeasureInfo {
        self.about
            .clone()
            .unwrap_or_else(|| implied_by(name))
            .correlated(self.coefficient.is_some())
    }

    /// One of its figures, with its interval.
    pub fn statistic(&self, statistic: Statistic) -> Option<(f64, Option<IntervalView>)> {
        match statistic {
            Statistic::Value => Some((self.main.value, self.main.interval)),
            Statistic::Precision => self.micro.map(|it| (it.precision, it.precision_interval())),
            Statistic::Recall => self.micro.map(|it| (it.recall, it.recall_interval())),
            Statistic::MacroF1 => self.macro_average.map(|it| (it.f1, it.f1_interval())),
        }
    }

    /// The labels to show where there is room for only so many.
    pub fn main_labels(&self, most: usize) -> Selection<&String> {
        Selection::new(self.label_names(), most, |label| self.gold_items(label))
    }

    /// Under `full` disclosure only.
    pub fn gold_items(&self, label: &str) -> Option<u64> {
        let counts = self.labels.get(label)?.counts?;
        Some(counts.tp + counts.fn_)
    }

    /// Each label's rates, and then the averages.
    pub fn lines(&self) -> Vec<(&str, RatesView)> {
        let labels = self.labels.iter();
        let labels = labels.map(|(label, rates)| (label.as_str(), *rates));
        labels.chain(self.averages()).collect()
    }

    pub fn averages(&self) -> impl Iterator<Item = (&str, RatesView)> {
        let averages = [
            ("Micro average", self.micro),
            ("Macro average", self.macro_average),
        ];
        averages
            .into_iter()
            .filter_map(|(name, rates)| Some((name, rates?)))
    }

    pub fn label_names(&self) -> impl Iterator<Item = &String> {
        self.labels.keys().chain(self.parts.keys())
    }

    /// A label's F1, or its value where there are no rates.
    pub fn of_label(&self, label: &str) -> Option<f64> {
        let f1 = self.labels.get(label).map(|rates| rates.f1);
        f1.or_else(|| Some(self.parts.get(label)?.value))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Figure {
    /// Null where it is undefined, as the correlation of a constant is.
    #[serde(deserialize_with = "number_or_undefined")]
    #[schema(value_type = Option<f64>, required)]
    pub value: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<IntervalView>,
    /// Of a share. Under `full` disclosure only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub right: Option<u64>,
    /// Of a share. Under `full` disclosure only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<u64>,
    /// The number of values in a mean. Under `full` disclosure only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
}

/// A 95% bootstrap interval over documents.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct IntervalView {
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RatesView {
    /// Under `full` disclosure only.
    #[serde(flatten)]
    pub counts: Option<Counts>,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intervals: Option<RateIntervalsView>,
}

impl RatesView {
    pub fn precision_interval(&self) -> Option<IntervalView> {
        Some(self.intervals?.precision)
    }

    pub fn recall_interval(&self) -> Option<IntervalView> {
        Some(self.intervals?.recall)
    }

    pub fn f1_interval(&self) -> Option<IntervalView> {
        Some(self.intervals?.f1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RateIntervalsView {
    pub precision: IntervalView,
    pub recall: IntervalView,
    pub f1: IntervalView,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Counts {
    pub tp: u64,
    /// Predictions that match, where many-to-many matching makes that another number than `tp`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tp_predicted: Option<u64>,
    pub fp: u64,
    #[serde(rename = "fn")]
    pub fn_: u64,
}

impl Counts {
    /// The predictions that are right.
    pub fn right(&self) -> u64 {
        self.tp_predicted.unwrap_or(self.tp)
    }
}
