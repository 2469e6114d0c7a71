//! The share of lists with a right answer near the top.

use super::metric::{Metric, MetricInfo, Parameter};
use super::rankings::Rankings;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "accuracy",
    title: "Accuracy@{k}",
    help: "The share of lists with a right answer among their first {k}.",
    value_title: "Share right",
    parameter: Parameter::Cutoff,
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Rankings> = Metric {
    info: &INFO,
    tally: |rankings, request| rankings.hit_by(request.cutoff),
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::rankings::score;

    #[test]
    fn later_answers_do_not_count() {
        assert_eq!(score(&METRIC, "accuracy@2", &["11", "01", "001", "-"]), 0.5);
    }
}
