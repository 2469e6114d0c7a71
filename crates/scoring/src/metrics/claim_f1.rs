//! Completeness and conciseness in one figure.

use super::compared::JudgedClaims;
use super::metric::{Metric, MetricInfo};
use crate::tallies::{MeasureTallies, Tally};

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "claim_f1",
    title: "Claims",
    help: "The harmonic mean of claim recall and claim precision.",
    value_title: "F1",
    label_noun: "section",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<JudgedClaims> = Metric {
    info: &INFO,
    tally: |judged, _| {
        let cells = judged.sections().map(|(row, label, section)| {
            let (found, gold) = section.claim_recall(judged.rules);
            let (right, predicted) = section.claim_precision(judged.rules);
            (
                row,
                label,
                Tally {
                    gold,
                    found,
                    predicted,
                    right,
                },
            )
        });
        MeasureTallies::counts(judged.sections.clone(), cells)
    },
};
