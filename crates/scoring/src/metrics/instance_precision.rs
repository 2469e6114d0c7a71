//! Each document's own precision, averaged.

use super::matches::Matches;
use super::metric::{Metric, MetricInfo};

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "instance_precision",
    title: "Instance precision",
    help: "The share of a document's predicted labels that are right, as a mean over documents.",
    label_noun: "topic",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Matches> = Metric {
    info: &INFO,
    tally: |matches, _| matches.mean(|it| it.rate(1.0, |right, _, predicted| right / predicted)),
};

#[cfg(test)]
mod tests {
    use super::METRIC;
    use crate::metrics::matches::score;
    use crate::rules::Rules;

    #[test]
    fn predicting_nothing_is_right_only_without_gold() {
        assert_eq!(
            score(
                &METRIC,
                "instance_precision",
                Rules::Exact,
                &["+x", "-", ""]
            ),
            0.5
        );
    }
}
