//! Each document's own average precision, averaged.

use super::matches::Matches;
use super::metric::{Metric, MetricInfo};
use crate::tallies::Curve;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "mean_average_precision",
    title: "Mean average precision",
    help: "Each document's own average precision, as a mean over documents with gold.",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Matches> = Metric {
    info: &INFO,
    tally: |matches, _| matches.mean(|it| it.area(Curve::AveragePrecision)),
};

#[cfg(test)]
mod tests {
    use super::METRIC;
    use crate::metrics::matches::score;
    use crate::rules::Rules;

    #[test]
    fn a_missed_item_has_a_precision_of_zero() {
        assert_eq!(
            score(
                &METRIC,
                "mean_average_precision",
                Rules::Exact,
                &["+-", "x+", "x"]
            ),
            0.5
        );
    }
}
