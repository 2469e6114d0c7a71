//! Mentions that overlap, with their codes.

use super::MatchLevel;
use super::compared::Annotations;
use super::metric::{Metric, MetricInfo};
use crate::tallies::MICRO_F1;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "linked_overlap",
    title: "Linked mentions, overlapping",
    help: "A mention is right if it shares a character with a gold mention of its type and codes.",
    value_title: MICRO_F1,
    label_noun: "entity type",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Annotations> = Metric {
    info: &INFO,
    tally: |matched, _| matched.at(MatchLevel::LinkedOverlap),
};
