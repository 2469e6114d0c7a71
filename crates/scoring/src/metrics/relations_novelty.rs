//! Typed relations, and whether each is a new finding.

use super::MatchLevel;
use super::compared::Annotations;
use super::metric::{Metric, MetricInfo};
use crate::tallies::MICRO_F1;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "relations_novelty",
    title: "Relations with novelty",
    help: "A relation is right if the gold has the same pair, type and novelty.",
    value_title: MICRO_F1,
    label_noun: "relation type",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Annotations> = Metric {
    info: &INFO,
    tally: |matched, _| matched.at(MatchLevel::RelationsNovelty),
};
