//! The attributes of mentions and events, one at a time.

use super::MatchLevel;
use super::compared::Annotations;
use super::metric::{Metric, MetricInfo};
use crate::tallies::MICRO_F1;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "attributes",
    title: "Attributes",
    help: "An attribute is right if the gold gives it the same value, on a mention of the same type and offsets.",
    value_title: MICRO_F1,
    label_noun: "attribute",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Annotations> = Metric {
    info: &INFO,
    tally: |matched, _| matched.at(MatchLevel::Attributes),
};
