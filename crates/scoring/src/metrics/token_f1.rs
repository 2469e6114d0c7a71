//! SQuAD's F1.

use super::metric::{Metric, MetricInfo};
use super::rankings::Rankings;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "token_f1",
    title: "Token F1",
    help: "The F1 of the first answer's words with those of the nearest right one, as a mean over questions.",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Rankings> = Metric {
    info: &INFO,
    tally: |rankings, _| rankings.mean(|list| list.token_f1),
};
