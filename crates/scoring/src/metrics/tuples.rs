//! Precision, recall and F1 over whole tuples.

use super::matches::Matches;
use super::metric::{Metric, MetricInfo};
use crate::tallies::MICRO_F1;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "tuples",
    title: "Tuples",
    help: "A tuple is right if the gold has one for the same document with all the same fields.",
    value_title: MICRO_F1,
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Matches> = Metric {
    info: &INFO,
    tally: |matches, _| matches.counted(),
};
