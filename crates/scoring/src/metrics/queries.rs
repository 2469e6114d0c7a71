//! The share of answers that are wholly right.

use super::Answers;
use super::metric::{Metric, MetricInfo};
use crate::tallies::MeasureTallies;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "queries",
    title: "Queries",
    help: "A query is right only if every field of its answer is.",
    value_title: "Accuracy",
    label_noun: "field",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Answers> = Metric {
    info: &INFO,
    tally: |answers, _| MeasureTallies::share(answers.right.iter().map(|&[right, _]| right)),
};
