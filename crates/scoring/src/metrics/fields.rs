//! Precision, recall and F1 over the fields of all answers.

use super::Answers;
use super::metric::{Metric, MetricInfo};
use crate::tallies::{MICRO_F1, MeasureTallies};

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "fields",
    title: "Fields",
    help: "Each filled field counts once, after the parts of an answer are paired with the gold's.",
    value_title: MICRO_F1,
    label_noun: "field",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Answers> = Metric {
    info: &INFO,
    tally: |answers, _| {
        MeasureTallies::matched(answers.field_names.clone(), answers.fields.iter().copied())
    },
};
