//! Recall among the first places of each list.

use super::metric::{Metric, MetricInfo, Parameter};
use super::rankings::{Rankings, share};

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "recall",
    title: "Recall@{k}",
    help: "The share of a query's relevant items that are among its first {k} results.",
    parameter: Parameter::Cutoff,
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Rankings> = Metric {
    info: &INFO,
    tally: |rankings, request| {
        rankings.mean(|list| share(list.hits_by(request.cutoff) as f64, list.relevant))
    },
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::rankings::score;

    #[test]
    fn a_query_with_nothing_relevant_scores_zero() {
        assert_eq!(score(&METRIC, "recall@2", &["101", "0"]), 0.25);
    }
}
