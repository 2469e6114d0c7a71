//! Typed relations.

use super::MatchLevel;
use super::compared::Annotations;
use super::metric::{Metric, MetricInfo};
use crate::tallies::MICRO_F1;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "relations",
    title: "Relations",
    help: "A relation is right if the gold has the same document, type and pair of entities.",
    value_title: MICRO_F1,
    label_noun: "relation type",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Annotations> = Metric {
    info: &INFO,
    tally: |matched, _| matched.at(MatchLevel::Relations),
};
