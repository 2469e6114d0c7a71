//! Precision, recall and F1 over the labels of all documents.

use super::matches::Matches;
use super::metric::{Metric, MetricInfo};
use crate::rules::Rules;
use crate::tallies::MICRO_F1;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "labels",
    title: "Labels",
    help: "A label is right if the gold gives it to the same document.",
    value_title: MICRO_F1,
    label_noun: "topic",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Matches> = Metric {
    info: &INFO,
    tally: |matches, _| match matches.rules {
        Rules::Exact => matches.counted(),
        Rules::Official => matches.counted().macro_over_all_labels(),
    },
};

pub(super) const OF_CLASSES: Metric<Matches> = Metric {
    info: &MetricInfo {
        title: "Classes",
        label_noun: "class",
        ..INFO
    },
    tally: |matches, _| matches.counted(),
};

pub(super) const OF_CODES: Metric<Matches> = Metric {
    info: &MetricInfo {
        title: "Codes",
        help: "A code is right if the gold gives it to the same document.",
        label_noun: "code",
        lists_gold: true,
        ..INFO
    },
    ..OF_CLASSES
};

#[cfg(test)]
mod tests {
    use super::METRIC;
    use crate::metrics::matches::score;
    use crate::rules::Rules;

    #[test]
    fn counts_are_pooled_over_documents() {
        assert_eq!(
            score(&METRIC, "labels", Rules::Exact, &["++x", "-"]),
            4.0 / 6.0
        );
    }
}
