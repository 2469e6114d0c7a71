//! ROUGE-L.

use super::metric::{Metric, MetricInfo};
use super::texts::Texts;
use crate::text::{common_subsequence, f1};

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "rougeL",
    title: "ROUGE-L",
    help: "The F1 of the longest sequence of words that a text shares with its best reference, as a mean over texts.",
    value_title: "F1",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Texts> = Metric {
    info: &INFO,
    tally: |texts, _| {
        texts.rouge(|reference, output| {
            let (reference, output) = (&reference.words, &output.words);
            f1(
                common_subsequence(reference, output),
                [reference.len(), output.len()],
            )
        })
    },
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::texts::score;

    #[test]
    fn order_matters() {
        assert_eq!(
            score(&METRIC, "dry cough\nno fever", &["no fever\ndry cough"]),
            0.5
        );
    }
}
