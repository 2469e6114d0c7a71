//! BLEU of a whole corpus, as sacreBLEU computes it by default.

use foldhash::HashMap;
use rayon::prelude::*;

use super::metric::{Metric, MetricInfo};
use super::texts::{Example, Texts};
use crate::tallies::MeasureTallies;
use crate::text::{BleuTokens, common_ngrams, ngrams};

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "bleu",
    title: "BLEU",
    help: "The geometric mean of the precisions of one to four words in a row over all texts, lowered if the texts are too short.",
    value_title: "Score",
    label_noun: "component",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Texts> = Metric {
    info: &INFO,
    tally: |texts, _| {
        let rows = texts
            .examples
            .par_iter()
            .map(|it| (it.row, counts(it, texts.bleu)));
        MeasureTallies::bleu(rows.collect::<Vec<_>>().into_iter())
    },
};

fn counts(example: &Example, tokens: BleuTokens) -> [[u64; 2]; 5] {
    let texts = [&example.output].into_iter().chain(&example.references);
    let spaced = Vec::from_iter(texts.map(|text| tokens.spaced(text)));
    let mut numbers = HashMap::default();
    let mut number = |word| {
        let next = numbers.len() as u32;
        *numbers.entry(word).or_insert(next)
    };
    let mut references = Vec::from_iter(
        spaced
            .iter()
            .map(|text| Vec::from_iter(BleuTokens::words(text).map(&mut number))),
    );
    let output = references.remove(0);
    let order = |n| {
        let (own, theirs) = (
            ngrams(&output, n),
            references.iter().map(|it| ngrams(it, n)),
        );
        [common_ngrams(&own, &Vec::from_iter(theirs)), own.len()]
    };
    let nearest = references
        .iter()
        .map(Vec::len)
        .min_by_key(|&it| (it.abs_diff(output.len()), it));
    let lengths = [output.len(), nearest.unwrap_or(0)];
    [order(1), order(2), order(3), order(4), lengths].map(|pair| pair.map(|it| it as u64))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::texts::score;

    #[test]
    fn short_texts_lose_and_orders_with_no_match_are_smoothed() {
        let is_near = |a: f64, b: f64| (a - b).abs() < 1e-12;
        assert!(is_near(
            score(&METRIC, "a b c d", &["a b c d e f g h"]),
            (-1.0_f64).exp()
        ));
        let precisions: f64 = 3.0 / 4.0 * 1.0 / 3.0 * 0.5 / 2.0 * 0.25;
        assert!(is_near(
            score(&METRIC, "a b x d", &["a b c d"]),
            precisions.powf(0.25)
        ));
        assert_eq!(score(&METRIC, "a b c", &["a b c"]), 0.0);
    }
}
