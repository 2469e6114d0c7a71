//! scikit-learn's weighted F1.

use super::labels;
use super::matches::Matches;
use super::metric::{MadeOf, Metric, MetricInfo};
use crate::tallies::MeasureTallies;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "weighted_f1",
    title: "Labels, weighted",
    help: "The mean F1 of the labels, each weighted by its number of gold documents.",
    value_title: "F1",
    label_noun: "topic",
    made_of: MadeOf::Measures(&[labels::INFO.name]),
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Matches> = Metric {
    info: &INFO,
    tally: |_, _| MeasureTallies::weighted_f1(labels::INFO.name),
};

/// Under the title that classification knows it by. Stored reports imply the other.
pub(super) const BY_NAME: Metric<Matches> = Metric {
    info: &MetricInfo {
        title: "Weighted F1",
        ..INFO
    },
    ..METRIC
};

#[cfg(test)]
mod tests {
    use super::METRIC;
    use crate::metrics::matches::score;
    use crate::rules::Rules;

    #[test]
    fn a_label_weighs_as_much_as_its_gold() {
        assert_eq!(
            score(&METRIC, "weighted_f1", Rules::Exact, &["+-", "+", "+x"]),
            0.75
        );
    }
}
