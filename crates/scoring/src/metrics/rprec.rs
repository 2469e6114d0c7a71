//! R-precision.

use super::metric::{Metric, MetricInfo};
use super::rankings::{Rankings, share};

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "rprec",
    title: "R-precision",
    help: "The precision of as many results as the query has relevant items.",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Rankings> = Metric {
    info: &INFO,
    tally: |rankings, _| {
        rankings.mean(|list| share(list.hits_by(list.relevant) as f64, list.relevant))
    },
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::rankings::score;

    #[test]
    fn the_gold_sets_the_cutoff() {
        assert_eq!(score(&METRIC, "rprec", &["101", "1-"]), 0.5);
    }
}
