//! The share of wrong yes-or-no decisions.

use super::matches::Matches;
use super::metric::{Metric, MetricInfo};
use crate::tallies::MatchResult;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "hamming_loss",
    title: "Hamming loss",
    help: "The share of all labels that a document wrongly has or lacks, as a mean over documents. Lower is better.",
    lower_is_better: true,
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Matches> = Metric {
    info: &INFO,
    tally: |matches, _| {
        matches.mean(|document| {
            let wrong = document
                .items
                .iter()
                .filter(|(_, result)| *result != MatchResult::Found);
            wrong.count() as f64 / matches.labels.len().max(1) as f64
        })
    },
};

#[cfg(test)]
mod tests {
    use super::METRIC;
    use crate::metrics::matches::score;
    use crate::rules::Rules;

    #[test]
    fn missed_and_spurious_labels_both_count() {
        assert_eq!(
            score(&METRIC, "hamming_loss", Rules::Exact, &["+x-", ""]),
            0.25
        );
    }
}
