//! Mean average precision, as in trec_eval, and with a cutoff as in BioASQ.

use super::metric::{Metric, MetricInfo, Parameter};
use super::rankings::{Rankings, share};

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "map",
    title: "MAP",
    help: "The precision at each relevant result, summed and divided by the number of relevant items.",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Rankings> = Metric {
    info: &INFO,
    tally: |rankings, request| {
        rankings.mean(|list| {
            let hits = (1..).zip(&list.hits[..list.hits_by(request.cutoff)]);
            let sum = hits.fold(0.0, |sum, (found, &rank)| {
                sum + f64::from(found) / rank as f64
            });
            share(sum, list.relevant.min(request.cutoff))
        })
    },
};

pub(super) const AT_K: Metric<Rankings> = Metric {
    info: &MetricInfo {
        title: "MAP@{k}",
        help: "The precision at each relevant result among the first {k}, summed and divided by the number of relevant items, or by {k} if that is less.",
        parameter: Parameter::Cutoff,
        ..INFO
    },
    ..METRIC
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::rankings::score;

    #[test]
    fn a_cutoff_also_limits_the_divisor() {
        assert_eq!(score(&METRIC, "map", &["1001--"]), 0.375);
        assert_eq!(score(&AT_K, "map@2", &["1001--"]), 0.5);
    }
}
