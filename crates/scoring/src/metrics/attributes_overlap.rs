//! Attributes one at a time, on mentions that overlap.

use super::MatchLevel;
use super::compared::Annotations;
use super::metric::{Metric, MetricInfo};
use crate::tallies::MICRO_F1;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "attributes_overlap",
    title: "Attributes, overlapping",
    help: "An attribute is right if the gold gives it the same value, on an overlapping mention of the same type.",
    value_title: MICRO_F1,
    label_noun: "attribute",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Annotations> = Metric {
    info: &INFO,
    tally: |matched, _| matched.at(MatchLevel::AttributesOverlap),
};
