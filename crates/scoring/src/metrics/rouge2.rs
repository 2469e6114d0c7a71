//! ROUGE-2.

use super::metric::{Metric, MetricInfo};
use super::rouge1::of_ngrams;
use super::texts::Texts;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "rouge2",
    title: "ROUGE-2",
    help: "The F1 of a text's pairs of words with its best reference's, as a mean over texts.",
    value_title: "F1",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Texts> = Metric {
    info: &INFO,
    tally: |texts, _| texts.rouge(of_ngrams::<2>),
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::texts::score;

    #[test]
    fn pairs_run_across_lines() {
        assert_eq!(
            score(&METRIC, "mild\nchest pain", &["mild chest tightness"]),
            0.5
        );
    }
}
