//! Related pairs, and whether each is a new finding.

use super::MatchLevel;
use super::compared::Annotations;
use super::metric::{Metric, MetricInfo};
use crate::tallies::MICRO_F1;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "pairs_novelty",
    title: "Pairs with novelty",
    help: "A pair of concepts is right if the gold relates them, with the same novelty.",
    value_title: MICRO_F1,
    label_noun: "novelty",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Annotations> = Metric {
    info: &INFO,
    tally: |matched, _| matched.at(MatchLevel::PairsNovelty),
};
