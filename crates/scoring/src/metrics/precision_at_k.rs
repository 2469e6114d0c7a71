//! Precision among the first places of each list.

use super::matches::Matches;
use super::metric::{Metric, MetricInfo, Parameter};
use super::rankings::Rankings;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "p",
    title: "P@{k}",
    help: "The share of a document's first {k} places that hold a right prediction, as a mean over documents with gold.",
    parameter: Parameter::Cutoff,
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Matches> = Metric {
    info: &INFO,
    tally: |matches, request| {
        matches.mean(|document| {
            let hits = document.hits().into_iter().take(request.cutoff);
            match document.tally().gold {
                0 => f64::NAN,
                _ => hits.filter(|&hit| hit).count() as f64 / request.cutoff as f64,
            }
        })
    },
};

pub(super) const OF_RESULTS: Metric<Rankings> = Metric {
    info: &MetricInfo {
        help: "The share of a query's first {k} places that hold a relevant result, as a mean over queries.",
        ..INFO
    },
    tally: |rankings, request| {
        rankings.mean(|list| list.hits_by(request.cutoff) as f64 / request.cutoff as f64)
    },
};

#[cfg(test)]
mod tests {
    use super::METRIC;
    use crate::metrics::matches::score;
    use crate::rules::Rules;

    #[test]
    fn a_short_list_has_empty_places() {
        assert_eq!(
            score(
                &METRIC,
                "p@2",
                Rules::Exact,
                &["+", "x++", "++", "xx+", "x"]
            ),
            0.5
        );
    }
}
