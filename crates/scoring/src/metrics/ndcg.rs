//! Normalised discounted cumulative gain, with grades as gains, as in trec_eval.

use super::metric::{Metric, MetricInfo, Parameter};
use super::rankings::Rankings;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "ndcg",
    title: "nDCG",
    help: "The results' grades, discounted by rank, as a share of the best possible order's.",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Rankings> = Metric {
    info: &INFO,
    tally: |rankings, request| {
        rankings.mean(|list| {
            let ideal = gain((1..).zip(list.ideal.iter().copied()), request.cutoff);
            match ideal > 0.0 {
                true => gain(list.gains.iter().copied(), request.cutoff) / ideal,
                false => 0.0,
            }
        })
    },
};

pub(super) const AT_K: Metric<Rankings> = Metric {
    info: &MetricInfo {
        title: "nDCG@{k}",
        help: "The grades of the first {k} results, discounted by rank, as a share of the best possible order's.",
        parameter: Parameter::Cutoff,
        ..INFO
    },
    ..METRIC
};

fn gain(grades: impl Iterator<Item = (usize, f32)>, cutoff: usize) -> f64 {
    let counted = grades.take_while(|&(rank, _)| rank <= cutoff);
    counted.fold(0.0, |sum, (rank, grade)| {
        sum + f64::from(grade) / (rank as f64 + 1.0).log2()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::rankings::score;

    #[test]
    fn the_ideal_order_is_cut_off_too() {
        assert_eq!(score(&AT_K, "ndcg@1", &["12", "0"]), 0.25);
        let ideal = 2.0 + 1.0 / 3.0_f64.log2();
        assert_eq!(score(&METRIC, "ndcg", &["002-"]), 1.0 / ideal);
    }
}
