//! BioCreative III's measure of a ranking.

use super::matches::Matches;
use super::metric::{Metric, MetricInfo};
use crate::tallies::Curve;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "average_precision",
    title: "Average precision",
    help: "The area under the uninterpolated precision-recall curve, with documents pooled rank by rank.",
    value_title: "Area",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Matches> = Metric {
    info: &INFO,
    tally: |matches, _| matches.pooled(Curve::AveragePrecision),
};

#[cfg(test)]
mod tests {
    use super::METRIC;
    use crate::metrics::matches::score;
    use crate::rules::Rules;

    #[test]
    fn documents_are_pooled_rank_by_rank() {
        assert_eq!(
            score(&METRIC, "average_precision", Rules::Exact, &["+", "x-"]),
            0.25
        );
    }
}
