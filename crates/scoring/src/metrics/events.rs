//! The triggers and arguments of events, counted together.

use super::MatchLevel;
use super::compared::Annotations;
use super::metric::{Metric, MetricInfo};
use crate::tallies::MICRO_F1;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "events",
    title: "Events",
    help: "A trigger is right if it overlaps a gold trigger of its type, and an argument if that trigger's event has it too.",
    value_title: MICRO_F1,
    label_noun: "trigger or argument type",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Annotations> = Metric {
    info: &INFO,
    tally: |matched, _| matched.at(MatchLevel::Events),
};
