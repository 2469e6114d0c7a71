//! Precision, recall and F1 of the positive class.

use foldhash::HashMap;

use super::matches::Matches;
use super::metric::{Metric, MetricInfo};
use crate::tallies::MeasureTallies;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "positive_f1",
    title: "Positive class",
    help: "Only answers of the positive class count, in the gold and in the run.",
    value_title: "F1",
    label_noun: "class",
    is_counted: true,
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Matches> = Metric {
    info: &INFO,
    tally: |matches, _| {
        let positives = &matches.positives;
        let places = HashMap::from_iter(positives.iter().map(|(label, _)| *label).zip(0..));
        let items = matches
            .results()
            .filter_map(|(row, label, result)| Some((row, *places.get(&label)?, result)));
        // One row would only repeat the total.
        let names = positives.iter().filter(|_| positives.len() > 1);
        MeasureTallies::matched(names.map(|(_, name)| name.clone()).collect(), items)
    },
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::matches::score;

    #[test]
    fn other_classes_do_not_count() {
        let rules = crate::rules::Rules::Exact;
        assert_eq!(
            score(&METRIC, "positive_f1", rules, &["++", "-+", "x+"]),
            0.5
        );
    }
}
