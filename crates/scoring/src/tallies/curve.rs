//! Areas under the precision-recall curve of a ranked list.

use serde::{Deserialize, Serialize};

use crate::tallies::formula::ratio;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Curve {
    /// Each gain in recall, times the precision there.
    AveragePrecision,
    /// AUC iP/R: each gain in recall, times the best precision there or further down.
    InterpolatedArea,
}

impl Curve {
    /// The area for one list, given from the top down.
    pub fn of(self, gold: u64, hits: &[bool]) -> f64 {
        let steps = hits.iter().map(|&hit| [1.0, f64::from(hit)]);
        self.area(gold as f64, steps)
    }

    /// Each step down the list adds a number of predictions, and of hits among them.
    pub(super) fn area(
        self,
        gold: f64,
        steps: impl DoubleEndedIterator<Item = [f64; 2]> + Clone,
    ) -> f64 {
        let totals = steps.clone();
        let [mut listed, mut hits] = totals.fold([0.0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
        let (mut area, mut best) = (0.0, 0.0_f64);
        for [step_listed, step_hits] in steps.rev() {
            if step_hits > 0.0 {
                let precision = ratio(hits, listed);
                best = best.max(precision);
                area += match self {
                    Self::AveragePrecision => step_hits * precision,
                    Self::InterpolatedArea => step_hits * best,
                };
            }
            listed -= step_listed;
            hits -= step_hits;
        }
        ratio(area, gold)
    }
}
