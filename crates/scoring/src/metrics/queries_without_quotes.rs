//! The share of answers that are right in all but their quotations.

use super::Answers;
use super::metric::{Metric, MetricInfo};
use crate::tallies::MeasureTallies;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "queries_without_quotes",
    title: "Queries, without quoting fields",
    help: "A query is right if every field is, apart from those that copy words from the query.",
    value_title: "Accuracy",
    label_noun: "field",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Answers> = Metric {
    info: &INFO,
    tally: |answers, _| MeasureTallies::share(answers.right.iter().map(|&[_, right]| right)),
};
