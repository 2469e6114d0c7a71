//! Each document's own recall, averaged.

use super::matches::Matches;
use super::metric::{Metric, MetricInfo};

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "instance_recall",
    title: "Instance recall",
    help: "The share of a document's gold labels that were found, as a mean over documents.",
    label_noun: "topic",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Matches> = Metric {
    info: &INFO,
    tally: |matches, _| matches.mean(|it| it.rate(1.0, |right, gold, _| right / gold)),
};

#[cfg(test)]
mod tests {
    use super::METRIC;
    use crate::metrics::matches::score;
    use crate::rules::Rules;

    #[test]
    fn a_document_without_gold_must_be_left_empty() {
        assert_eq!(
            score(&METRIC, "instance_recall", Rules::Exact, &["+-", "x", ""]),
            0.5
        );
    }
}
