//! Precision among the first places of each list.

use super::compared::Matches;
use super::metric::{Metric, MetricInfo, Parameter};

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "p",
    title: "Precision at {k}",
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

#[cfg(test)]
mod tests {
    use super::METRIC;
    use crate::metrics::compared::score;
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
