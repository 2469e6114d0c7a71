//! A quality of generated text that the task names, such as fluency.

use std::sync::Arc;

use super::compared::{JudgedAspects, RatedAspects};
use super::metric::{Metric, MetricInfo, Parameter};
use crate::tallies::{MeasureTallies, NO_LABEL};

pub(crate) const INFO: MetricInfo = MetricInfo {
    value_title: "Score",
    parameter: Parameter::Aspect,
    ..MetricInfo::USUAL
};

/// The mean of the judges' scores, in which every input weighs the same.
pub(super) const JUDGED: Metric<JudgedAspects> = Metric {
    info: &INFO,
    tally: |judged, request| {
        let scores = (0..).zip(judged.aspects.of(request.name));
        MeasureTallies::mean(
            Arc::default(),
            scores.map(|(row, &score)| (row, NO_LABEL, score)),
        )
        .undefined_if_empty()
    },
};

/// The correlation of a metric's scores with people's ratings.
pub(super) const CORRELATED: Metric<RatedAspects> = Metric {
    info: &INFO,
    tally: |rated, request| {
        MeasureTallies::correlation(
            rated.level,
            &rated.subsets,
            rated.aspects.of(request.name).clone(),
        )
    },
};
