//! Each document's own AUC iP/R, averaged.

use super::matches::Matches;
use super::metric::{Metric, MetricInfo};
use crate::tallies::Curve;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "mean_auc_ipr",
    title: "AUC iP/R per document",
    help: "The area under each document's own interpolated curve, as a mean over documents with gold.",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Matches> = Metric {
    info: &INFO,
    tally: |matches, _| matches.mean(|it| it.area(Curve::InterpolatedArea)),
};

#[cfg(test)]
mod tests {
    use super::METRIC;
    use crate::metrics::matches::score;
    use crate::rules::Rules;

    #[test]
    fn documents_without_gold_are_left_out() {
        assert_eq!(
            score(&METRIC, "mean_auc_ipr", Rules::Exact, &["x++", "x"]),
            2.0 / 3.0
        );
    }
}
