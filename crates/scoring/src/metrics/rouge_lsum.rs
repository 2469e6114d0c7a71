//! ROUGE-Lsum, for which each sentence is on a line of its own.

use foldhash::HashMap;

use super::metric::{Metric, MetricInfo};
use super::texts::Texts;
use crate::text::{Lines, f1, subsequence_places};

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "rougeLsum",
    title: "ROUGE-Lsum",
    help: "ROUGE-L in which each line of the reference is matched with every line of the text.",
    value_title: "F1",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Texts> = Metric {
    info: &INFO,
    tally: |texts, _| texts.rouge(by_line),
};

fn by_line(reference: &Lines, output: &Lines) -> f64 {
    // No word of the output may count twice.
    let mut unused = HashMap::<u32, usize>::default();
    output
        .words
        .iter()
        .for_each(|&word| *unused.entry(word).or_default() += 1);
    let mut common = 0;
    for line in reference.lines() {
        let places = line.iter().zip(subsequence_places(line, output.lines()));
        for (word, _) in places.filter(|(_, is_common)| *is_common) {
            if let Some(left) = unused.get_mut(word).filter(|left| **left > 0) {
                (*left, common) = (*left - 1, common + 1);
            }
        }
    }
    f1(common, [reference.words.len(), output.words.len()])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::texts::score;

    #[test]
    fn lines_may_come_in_any_order_but_count_once() {
        assert_eq!(
            score(&METRIC, "dry cough\nno fever", &["no fever\ndry cough"]),
            1.0
        );
        assert_eq!(score(&METRIC, "cough", &["cough\ncough\ncough"]), 0.5);
    }
}
