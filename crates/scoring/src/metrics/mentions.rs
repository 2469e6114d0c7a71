//! Mentions with exact offsets.

use super::MatchLevel;
use super::compared::Annotations;
use super::metric::{Metric, MetricInfo};
use crate::tallies::MICRO_F1;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "mentions",
    title: "Mentions",
    help: "A mention is right if the gold has the same document, type and offsets.",
    value_title: MICRO_F1,
    label_noun: "entity type",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Annotations> = Metric {
    info: &INFO,
    tally: |matched, _| matched.at(MatchLevel::Mentions),
};
