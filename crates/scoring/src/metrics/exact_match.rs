//! The share of questions whose first answer is right.

use super::metric::{Metric, MetricInfo};
use super::rankings::Rankings;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "exact_match",
    title: "Exact match",
    help: "The share of questions whose first answer is one of the gold's.",
    value_title: "Share right",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Rankings> = Metric {
    info: &INFO,
    tally: |rankings, _| rankings.hit_by(1),
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::rankings::score;

    #[test]
    fn a_second_answer_gains_nothing() {
        assert_eq!(score(&METRIC, "exact_match", &["10", "01"]), 0.5);
    }
}
