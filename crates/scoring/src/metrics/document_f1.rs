//! Each document's own F1, averaged.

use super::matches::Matches;
use super::metric::{Metric, MetricInfo};
use crate::rules::Rules;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "document_f1",
    title: "F1 per document",
    help: "The F1 of a document's labels, as a mean over documents.",
    label_noun: "topic",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Matches> = Metric {
    info: &INFO,
    tally: |matches, _| {
        let if_empty = f64::from(matches.rules == Rules::Exact);
        matches.mean(|it| {
            it.rate(if_empty, |right, gold, predicted| {
                2.0 * right / (gold + predicted)
            })
        })
    },
};

#[cfg(test)]
mod tests {
    use super::METRIC;
    use crate::metrics::matches::score;
    use crate::rules::Rules;

    #[test]
    fn an_empty_document_is_right_under_exact_rules_only() {
        assert_eq!(
            score(&METRIC, "document_f1", Rules::Exact, &["+x-", ""]),
            0.75
        );
        assert_eq!(
            score(&METRIC, "document_f1", Rules::Official, &["+x-", ""]),
            0.25
        );
    }
}
