//! The share of documents that are wholly right.

use super::compared::Matches;
use super::metric::{Metric, MetricInfo};
use crate::tallies::MatchResult;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "accuracy",
    title: "Accuracy",
    help: "The share of documents whose answer is exactly the gold's.",
    value_title: "Share right",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Matches> = Metric {
    info: &INFO,
    tally: |matches, _| {
        matches.mean(|document| {
            let mut results = document.items.iter().map(|(_, result)| result);
            f64::from(results.all(|result| *result == MatchResult::Found))
        })
    },
};

#[cfg(test)]
mod tests {
    use super::METRIC;
    use crate::metrics::compared::score;
    use crate::rules::Rules;

    #[test]
    fn one_missed_or_spurious_item_makes_a_document_wrong() {
        let documents = ["++", "", "+-", "+x", "x"];
        assert_eq!(score(&METRIC, "accuracy", Rules::Exact, &documents), 0.4);
    }
}
