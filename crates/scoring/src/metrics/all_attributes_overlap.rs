//! All attributes together, on mentions that overlap.

use super::MatchLevel;
use super::compared::Annotations;
use super::metric::{Metric, MetricInfo};
use crate::tallies::MICRO_F1;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "all_attributes_overlap",
    title: "All attributes, overlapping",
    help: "A mention that has attributes is right if it overlaps a gold mention with the same type, attributes and values.",
    value_title: MICRO_F1,
    label_noun: "entity type",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Annotations> = Metric {
    info: &INFO,
    tally: |matched, _| matched.at(MatchLevel::AllAttributesOverlap),
};
