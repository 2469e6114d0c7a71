//! One figure for a task that ranks by several measures.

use super::compared::{JudgedAspects, JudgedClaims, RatedAspects};
use super::metric::{MadeOf, Metric, MetricInfo};
use crate::tallies::MeasureTallies;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "mean",
    title: "Mean",
    help: "The mean of the measures that the task ranks by.",
    label_noun: "section",
    made_of: MadeOf::RankBy,
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<JudgedClaims> = Metric {
    info: &INFO,
    tally: |judged, _| MeasureTallies::mean_of(&judged.rank_by),
};

pub(super) const OF_JUDGED_ASPECTS: Metric<JudgedAspects> = Metric {
    info: &INFO,
    tally: |judged, _| MeasureTallies::mean_of(&judged.aspects.rank_by),
};

pub(super) const OF_RATED_ASPECTS: Metric<RatedAspects> = Metric {
    info: &INFO,
    tally: |rated, _| MeasureTallies::mean_of(&rated.aspects.rank_by),
};
