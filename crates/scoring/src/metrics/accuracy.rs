//! The share of documents that are wholly right.

use super::matches::Matches;
use super::metric::{Metric, MetricInfo};
use super::rankings::Rankings;
use crate::tallies::{MatchResult, MeasureTallies, NO_LABEL};
use std::sync::Arc;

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
        let cells = matches.documents().map(|document| {
            let mut results = document.items.iter().map(|(_, result)| result);
            let is_right = results.all(|result| *result == MatchResult::Found);
            (document.row, NO_LABEL, u64::from(is_right), 1)
        });
        MeasureTallies::shares(Arc::default(), cells)
    },
};

pub(super) const OF_FIRST: Metric<Rankings> = Metric {
    info: &MetricInfo {
        help: "The share of mentions whose first code is right.",
        ..INFO
    },
    tally: |rankings, _| rankings.hit_by(1),
};

#[cfg(test)]
mod tests {
    use super::METRIC;
    use crate::metrics::matches::score;
    use crate::rules::Rules;

    #[test]
    fn one_missed_or_spurious_item_makes_a_document_wrong() {
        let documents = ["++", "", "+-", "+x", "x"];
        assert_eq!(score(&METRIC, "accuracy", Rules::Exact, &documents), 0.4);
    }
}
