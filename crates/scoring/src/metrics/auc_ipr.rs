//! BioCreative II.5's measure of a ranking.

use super::matches::Matches;
use super::metric::{Metric, MetricInfo};
use crate::tallies::Curve;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "auc_ipr",
    title: "AUC iP/R",
    help: "The area under the interpolated precision-recall curve, with documents pooled rank by rank.",
    value_title: "Area",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Matches> = Metric {
    info: &INFO,
    tally: |matches, _| matches.pooled(Curve::InterpolatedArea),
};

#[cfg(test)]
mod tests {
    use super::METRIC;
    use crate::metrics::matches::score;
    use crate::rules::Rules;

    #[test]
    fn a_hit_takes_the_best_precision_further_down() {
        assert_eq!(score(&METRIC, "auc_ipr", Rules::Exact, &["x++"]), 2.0 / 3.0);
    }
}
