//! Related pairs, whatever their type.

use super::MatchLevel;
use super::compared::Annotations;
use super::matches::Matches;
use super::metric::{Metric, MetricInfo};
use crate::tallies::MICRO_F1;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "pairs",
    title: "Pairs",
    help: "A pair is right if the gold has the same document and the same two identifiers.",
    value_title: MICRO_F1,
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Annotations> = Metric {
    info: &INFO,
    tally: |matched, _| matched.at(MatchLevel::Pairs),
};

pub(super) const OF_MATCHES: Metric<Matches> = Metric {
    info: &INFO,
    tally: |matches, _| matches.counted(),
};
