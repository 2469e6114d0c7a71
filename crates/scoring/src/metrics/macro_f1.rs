//! The plain mean of the labels' F1, as a measure that can rank and be part of a mean.

use super::matches::Matches;
use super::metric::{MadeOf, Metric, MetricInfo};
use super::{labels, tuples};
use crate::tallies::MeasureTallies;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "macro_f1",
    title: "Macro F1",
    help: "The mean F1 of the labels, in which each weighs the same.",
    value_title: "F1",
    made_of: MadeOf::Measures(&[labels::INFO.name]),
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Matches> = Metric {
    info: &INFO,
    tally: |_, _| MeasureTallies::macro_f1(labels::INFO.name),
};

pub(super) const OF_TUPLES: Metric<Matches> = Metric {
    info: &MetricInfo {
        made_of: MadeOf::Measures(&[tuples::INFO.name]),
        ..INFO
    },
    tally: |_, _| MeasureTallies::macro_f1(tuples::INFO.name),
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::matches::score;

    #[test]
    fn a_rare_label_weighs_as_much_as_a_common_one() {
        let rules = crate::rules::Rules::Exact;
        assert_eq!(score(&METRIC, "macro_f1", rules, &["+-", "+", "+"]), 0.5);
    }
}
