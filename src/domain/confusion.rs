//! A classification's confusion matrix as a table, for pages and the command line.

use super::disclosure::MeasureView;
use super::labels::Selection;
use crate::scoring::stats::figures;
use crate::scoring::thousands;

const MAX_CLASSES: usize = 20;

pub struct Confusion<'a> {
    /// They head the rows, as gold classes, and the columns, as predicted ones.
    pub classes: Selection<&'a String>,
    pub rows: Vec<Vec<ConfusionCell>>,
    /// Otherwise the cells are shares of their row's gold items.
    pub has_counts: bool,
}

pub struct ConfusionCell {
    pub text: String,
    /// Of the gold items of its row.
    pub share: f64,
    pub is_right: bool,
}

impl<'a> Confusion<'a> {
    /// None for a measure that has no matrix, or whose scores per class are not disclosed.
    pub fn new(measure: &'a MeasureView, decimals: u8) -> Option<Self> {
        let has_counts = !measure.confusion.is_empty();
        if !has_counts && measure.confusion_shares.is_empty() {
            return None;
        }
        let cell = |gold: &String, predicted: &String| {
            let (text, share) = match measure.gold_items(gold) {
                Some(items) => {
                    let row = measure.confusion.get(gold);
                    let count = row.and_then(|it| it.get(predicted)).copied().unwrap_or(0);
                    (thousands(count), count as f64 / items.max(1) as f64)
                }
                None => {
                    let row = measure.confusion_shares.get(gold);
                    let share = row.and_then(|it| it.get(predicted)).copied().unwrap_or(0.0);
                    (figures::score(share, decimals), share)
                }
            };
            ConfusionCell {
                text,
                share,
                is_right: gold == predicted,
            }
        };
        let classes = measure.main_labels(MAX_CLASSES);
        let row = |gold| classes.shown.iter().map(|it| cell(gold, it)).collect();
        Some(Self {
            rows: classes.shown.iter().copied().map(row).collect(),
            classes,
            has_counts,
        })
    }
}
