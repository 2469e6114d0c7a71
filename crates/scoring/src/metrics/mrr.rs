//! Mean reciprocal rank.

use super::metric::{Metric, MetricInfo, Parameter};
use super::rankings::Rankings;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "mrr",
    title: "MRR",
    help: "One divided by the rank of the first right answer, or 0 if there is none.",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Rankings> = Metric {
    info: &INFO,
    tally: |rankings, request| {
        rankings.mean(|list| {
            let first = list.hits.first().filter(|&&rank| rank <= request.cutoff);
            first.map_or(0.0, |&rank| 1.0 / rank as f64)
        })
    },
};

pub(super) const AT_K: Metric<Rankings> = Metric {
    info: &MetricInfo {
        title: "MRR@{k}",
        help: "One divided by the rank of the first right answer, or 0 if the first {k} have none.",
        parameter: Parameter::Cutoff,
        ..INFO
    },
    ..METRIC
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::rankings::score;

    #[test]
    fn only_the_first_hit_counts() {
        assert_eq!(score(&METRIC, "mrr", &["011", "0001"]), 0.375);
        assert_eq!(score(&AT_K, "mrr@3", &["011", "0001"]), 0.25);
    }
}
