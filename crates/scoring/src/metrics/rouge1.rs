//! ROUGE-1, and the calculation for n-grams of any length.

use super::metric::{Metric, MetricInfo};
use super::texts::Texts;
use crate::text::{Lines, common_ngrams, f1, ngrams};

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "rouge1",
    title: "ROUGE-1",
    help: "The F1 of a text's words with its best reference's, as a mean over texts.",
    value_title: "F1",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Texts> = Metric {
    info: &INFO,
    tally: |texts, _| texts.rouge(of_ngrams::<1>),
};

pub(super) fn of_ngrams<const N: usize>(reference: &Lines, output: &Lines) -> f64 {
    let [reference, output] = [reference, output].map(|it| ngrams(&it.words, N));
    let lengths = [reference.len(), output.len()];
    f1(common_ngrams(&output, &[reference]), lengths)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::texts::score;

    #[test]
    fn a_word_counts_as_often_as_the_best_reference_has_it() {
        assert_eq!(
            score(&METRIC, "No no no pain.", &["Fever.", "no pain at all"]),
            0.5
        );
    }
}
