//! Per-document counts, from which every score follows.
//!
//! Their JSON and their packed form are stored for good: add shapes and optional keys, and change none.

mod coefficients;
mod correlated;
mod curve;
mod figures;
mod formula;
mod ids;
mod info;
mod joined;
mod model;
mod packed;
mod records;
mod summed;

use std::ops::AddAssign;
use std::sync::Arc;

pub use coefficients::{Coefficient, Pairs};
pub use correlated::{Flat, Level, Point};
pub use curve::Curve;
pub use figures::{
    Counted, Interval, Measure, Measures, Part, RateIntervals, Rates, Share, Statistic, in_order,
    number_or_undefined,
};
pub use formula::Formula;
use formula::Weight;
pub use ids::Ids;
pub use info::{MICRO_F1, MeasureInfo};
pub(crate) use joined::{MEAN, ranked_names};
pub use model::{Model, Over, Rate};
pub use records::Record;
use serde::{Deserialize, Serialize};

/// The label of what counts in the total only.
pub(crate) const NO_LABEL: u32 = u32::MAX;

/// The sufficient statistics of one run: any sum of documents gives that subset's scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tallies {
    /// Every document that counts, with or without items. A *row* is a place among them.
    documents: Ids,
    measures: Vec<MeasureTallies>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeasureTallies {
    name: String,
    /// Left out where the name implies it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) about: Option<MeasureInfo>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    labels: Arc<[String]>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    macro_over_all_labels: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    undefined_if_empty: bool,
    #[serde(default, skip_serializing_if = "Averaging::is_usual")]
    averaging: Averaging,
    #[serde(flatten)]
    shape: Shape,
}

/// What is made of the labels of a counted measure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Averaging {
    pub macro_over: MacroOver,
    pub shown: Shown,
    /// Whether a document has one gold label and at most one predicted, as a confusion matrix needs.
    pub is_single: bool,
}

/// The labels that a macro average is taken over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum MacroOver {
    #[default]
    Gold,
    /// As in scikit-learn.
    GoldOrRun,
}

/// The labels that get a row. Where they come from the gold, scores over some of the documents must
/// not name those that only the others have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Shown {
    #[default]
    All,
    GoldOrRun,
    /// The most frequent first.
    Gold,
}

impl Averaging {
    fn is_usual(&self) -> bool {
        *self == Self::default()
    }
}

/// The labels of BLEU's tallies.
const BLEU_PARTS: [&str; 5] = [
    "1-gram precision",
    "2-gram precision",
    "3-gram precision",
    "4-gram precision",
    "Length ratio",
];

/// Row, label and amount, sorted. Cells with nothing in them are left out.
type Cells<T> = Vec<(u32, u32, T)>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Shape {
    #[serde(rename = "cells")]
    Counts(Cells<Tally>),
    /// Right and total.
    Shares(Cells<Fraction<u64>>),
    /// The sum of some values, and their number.
    Means(Cells<Fraction<f64>>),
    Ranking {
        curve: Curve,
        lists: Vec<RankedList>,
    },
    F1Of {
        measures: [String; 2],
        round_to: Option<u8>,
    },
    MeanOf(Vec<String>),
    /// A figure that was given for the whole run. No part of the documents has one of its own.
    Total(f64),
    WeightedF1(String),
    MacroF1(String),
    /// Matched and all n-grams of each order, and then the output's and the reference's length.
    Bleu(Cells<Fraction<u64>>),
    Correlation {
        level: Level,
        /// By subset and row.
        points: Vec<Point>,
    },
}

/// The counts of one document and label. `found` and `right` differ only under many-to-many
/// matching.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[u64; 4]", into = "[u64; 4]")]
pub struct Tally {
    pub gold: u64,
    /// Gold items that a prediction matches.
    pub found: u64,
    pub predicted: u64,
    /// Predictions that match a gold item.
    pub right: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Fraction<T>(T, u64);

/// Row, number of gold items, length of the list, and the places of its hits, from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct RankedList(u32, u64, u32, Vec<u32>);

impl Tallies {
    /// Measures are then added one by one, the primary one first.
    pub fn new(documents: Ids) -> Self {
        Self {
            documents,
            measures: Vec::new(),
        }
    }

    pub fn documents(&self) -> &Ids {
        &self.documents
    }

    /// The primary one first.
    pub fn measure_names(&self) -> impl Iterator<Item = &str> {
        self.measures.iter().map(|measure| measure.name.as_str())
    }

    pub fn with(mut self, name: &str, measure: MeasureTallies) -> Self {
        self.measures.push(MeasureTallies {
            name: name.to_owned(),
            ..measure
        });
        self
    }

    /// These measures, in this order.
    pub(crate) fn only(mut self, names: &[String]) -> Self {
        self.measures.retain(|it| names.contains(&it.name));
        (self.measures).sort_by_key(|it| names.iter().position(|name| *name == it.name));
        self
    }

    /// Whether a measure is known only as a whole, or is made of one that is.
    pub fn is_total(&self, name: &str) -> bool {
        let is_own = |name: &str| {
            self.measure(name)
                .is_some_and(|it| matches!(it.shape, Shape::Total(_)))
        };
        match self.measure(name).map(|it| &it.shape) {
            Some(Shape::MeanOf(names)) => names.iter().any(|it| is_own(it)),
            _ => is_own(name),
        }
    }

    pub(crate) fn measure(&self, name: &str) -> Option<&MeasureTallies> {
        self.measures.iter().find(|measure| measure.name == name)
    }
}

/// What became of an item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MatchResult {
    Found,
    Missed,
    Spurious,
}

/// The shapes that a metric can give its tallies.
impl MeasureTallies {
    /// Precision and recall, from each item's row, label and result.
    pub fn matched(
        labels: Arc<[String]>,
        items: impl Iterator<Item = (u32, u32, MatchResult)>,
    ) -> Self {
        Self::counts(
            labels,
            items.map(|(row, label, result)| (row, label, result.into())),
        )
    }

    /// Precision and recall. Cells of one row and label are summed.
    pub fn counts(labels: Arc<[String]>, cells: impl Iterator<Item = (u32, u32, Tally)>) -> Self {
        Self::new(Shape::Counts(merged(cells, &labels)), labels)
    }

    /// Makes macro averages count a label with no gold as 0.
    pub fn macro_over_all_labels(self) -> Self {
        Self {
            macro_over_all_labels: true,
            ..self
        }
    }

    pub(crate) fn averaged(self, averaging: Averaging) -> Self {
        Self { averaging, ..self }
    }

    /// BLEU of a whole corpus, from each row's five pairs of counts.
    pub fn bleu(rows: impl Iterator<Item = (u32, [[u64; 2]; 5])>) -> Self {
        let labels: Arc<[String]> = BLEU_PARTS.map(str::to_owned).into();
        let cells = rows.flat_map(|(row, pairs)| {
            (0..)
                .zip(pairs)
                .map(move |(label, [part, whole])| (row, label, Fraction(part, whole)))
        });
        Self::new(Shape::Bleu(merged(cells, &labels)), labels)
    }

    /// Another measure's macro F1, as a measure of its own.
    pub fn macro_f1(measure: &str) -> Self {
        Self::new(Shape::MacroF1(measure.to_owned()), Arc::default())
    }

    /// Accuracy, from whether each document is right.
    pub fn share(right: impl Iterator<Item = bool>) -> Self {
        Self::shares(
            Arc::default(),
            (0..)
                .zip(right)
                .map(|(row, right)| (row, NO_LABEL, right.into(), 1)),
        )
    }

    /// A pooled share, from row, label, right and total.
    pub fn shares(
        labels: Arc<[String]>,
        cells: impl Iterator<Item = (u32, u32, u64, u64)>,
    ) -> Self {
        let cells = cells.map(|(row, label, right, total)| (row, label, Fraction(right, total)));
        Self::new(Shape::Shares(merged(cells, &labels)), labels)
    }

    /// The mean of values, each with its row and label. A value that is left out, or is not
    /// finite, is undefined and does not count.
    pub fn mean(labels: Arc<[String]>, values: impl Iterator<Item = (u32, u32, f64)>) -> Self {
        let cells = values
            .filter(|(.., value)| value.is_finite())
            .map(|(row, label, value)| (row, label, Fraction(value, 1)));
        Self::new(Shape::Means(merged(cells, &labels)), labels)
    }

    /// Makes a mean undefined where it has no values, and not 0.
    pub fn undefined_if_empty(self) -> Self {
        Self {
            undefined_if_empty: true,
            ..self
        }
    }

    /// A curve that pools the documents rank by rank, from each one's row, number of gold items,
    /// and hits from the top of its list down.
    pub fn ranking(curve: Curve, lists: impl Iterator<Item = (u32, u64, Vec<bool>)>) -> Self {
        let mut lists = Vec::from_iter(lists.map(|(row, gold, hits)| {
            let places = (0..).zip(&hits).filter(|(_, hit)| **hit);
            RankedList(
                row,
                gold,
                hits.len() as u32,
                places.map(|(place, _)| place).collect(),
            )
        }));
        lists.sort_by_key(|list| list.0);
        Self::new(Shape::Ranking { curve, lists }, Arc::default())
    }

    pub(crate) fn total(value: f64) -> Self {
        Self::new(Shape::Total(value), Arc::default())
    }

    pub(crate) fn about(self, info: MeasureInfo) -> Self {
        let about = Some(info);
        Self { about, ..self }
    }

    pub(crate) fn showing_labels_that_occur(mut self) -> Self {
        self.averaging.shown = Shown::GoldOrRun;
        self
    }

    /// The harmonic mean of two other measures, each first rounded if `round_to` says so.
    pub fn f1_of(measures: [&str; 2], round_to: Option<u8>) -> Self {
        let measures = measures.map(str::to_owned);
        Self::new(Shape::F1Of { measures, round_to }, Arc::default())
    }

    /// The plain mean of other measures.
    pub fn mean_of(measures: &[impl AsRef<str>]) -> Self {
        Self::new(
            Shape::MeanOf(
                measures
                    .iter()
                    .map(|name| name.as_ref().to_owned())
                    .collect(),
            ),
            Arc::default(),
        )
    }

    /// The mean F1 of another measure's labels, each weighted by its number of gold items.
    pub fn weighted_f1(measure: &str) -> Self {
        Self::new(Shape::WeightedF1(measure.to_owned()), Arc::default())
    }

    fn new(shape: Shape, labels: Arc<[String]>) -> Self {
        Self {
            name: String::new(),
            about: None,
            labels,
            macro_over_all_labels: false,
            undefined_if_empty: false,
            averaging: Averaging::default(),
            shape,
        }
    }
}

fn merged<T: AddAssign + Copy + Default + PartialEq>(
    cells: impl Iterator<Item = (u32, u32, T)>,
    labels: &[String],
) -> Cells<T> {
    let mut cells: Cells<T> = cells
        .map(|(row, label, amount)| (row, label.min(labels.len() as u32), amount))
        .filter(|(.., amount)| *amount != T::default())
        .collect();
    // Most come row by row, and sorting them all would take as much memory again.
    if !cells.is_sorted_by_key(|cell| cell.0) {
        cells.sort_by_key(|cell| cell.0);
    }
    cells
        .chunk_by_mut(|a, b| a.0 == b.0)
        .for_each(|row| row.sort_by_key(|cell| cell.1));
    cells.dedup_by(|later, kept| {
        let is_same_cell = (later.0, later.1) == (kept.0, kept.1);
        if is_same_cell {
            kept.2 += later.2;
        }
        is_same_cell
    });
    cells.shrink_to_fit();
    cells
}

impl From<MatchResult> for Tally {
    fn from(verdict: MatchResult) -> Self {
        Self::from(match verdict {
            MatchResult::Found => [1, 1, 1, 1],
            MatchResult::Missed => [1, 0, 0, 0],
            MatchResult::Spurious => [0, 0, 1, 0],
        })
    }
}

impl From<[u64; 4]> for Tally {
    fn from([gold, found, predicted, right]: [u64; 4]) -> Self {
        Self {
            gold,
            found,
            predicted,
            right,
        }
    }
}

impl From<Tally> for [u64; 4] {
    fn from(tally: Tally) -> Self {
        [tally.gold, tally.found, tally.predicted, tally.right]
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.gold += other.gold;
        self.found += other.found;
        self.predicted += other.predicted;
        self.right += other.right;
    }
}

impl<T: AddAssign> AddAssign for Fraction<T> {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
        self.1 += other.1;
    }
}
