//! Mentions and events with all their attributes together.

use super::MatchLevel;
use super::compared::Annotations;
use super::metric::{Metric, MetricInfo};
use crate::tallies::MICRO_F1;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "all_attributes",
    title: "All attributes",
    help: "A mention that has attributes is right if the gold has the same type, offsets, attributes and values.",
    value_title: MICRO_F1,
    label_noun: "entity type",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Annotations> = Metric {
    info: &INFO,
    tally: |matched, _| matched.at(MatchLevel::AllAttributes),
};
