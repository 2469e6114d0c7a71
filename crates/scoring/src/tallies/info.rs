//! The words and the direction that go with a measure's figures.

use serde::{Deserialize, Serialize};

use super::figures::in_order;

/// The headline figure of every measure that has precision and recall.
pub const MICRO_F1: &str = "Micro F1";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MeasureInfo {
    /// Such as "Relations".
    pub title: String,
    /// What its headline figure is, such as "Micro F1".
    pub value_title: String,
    /// One sentence. Empty for an aspect.
    pub help: String,
    /// What a row of its per-label table is, such as "relation type".
    pub label_noun: String,
    pub lower_is_better: bool,
    /// Whether it has precision and recall although its figure is not called micro F1.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_counted: bool,
    /// Whether the rows of its per-label table are the gold's own answers, as an open set's codes are.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lists_gold: bool,
    /// Whether it is known only as a whole, and so has no interval and no test.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_total: bool,
}

impl MeasureInfo {
    /// Whether a task, and not a metric, gave the measure its name.
    pub fn is_aspect(&self) -> bool {
        self.help.is_empty()
    }

    /// An aspect's name does not say whether its figure is a correlation.
    pub fn correlated(self, is_correlation: bool) -> Self {
        match is_correlation {
            true => Self {
                value_title: "Spearman".to_owned(),
                label_noun: "coefficient".to_owned(),
                ..self
            },
            false => self,
        }
    }

    /// Whether it has micro and macro precision, recall and F1.
    pub fn has_rates(&self) -> bool {
        self.is_counted || self.value_title == MICRO_F1
    }

    /// A key for sorting scores, in which the better one is higher and an undefined one is lowest.
    pub fn merit(&self, score: f64) -> f64 {
        in_order(if self.lower_is_better { -score } else { score })
    }
}
