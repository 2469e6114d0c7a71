//! BioASQ's measure of list questions.

use super::metric::{Metric, MetricInfo};
use super::rankings::Rankings;
use crate::text::f1;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "list_f1",
    title: "List F1",
    help: "The F1 of a question's list of answers, as a mean over questions.",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Rankings> = Metric {
    info: &INFO,
    tally: |rankings, _| rankings.mean(|list| f1(list.hits.len(), [list.length, list.relevant])),
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::rankings::score;

    #[test]
    fn every_question_weighs_the_same() {
        assert_eq!(score(&METRIC, "list_f1", &["10-", "1111"]), 0.75);
    }
}
