//! Each document's own F1 of mentions, averaged.

use super::MatchLevel;
use super::compared::Annotations;
use super::metric::{Metric, MetricInfo};

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "document_f1",
    title: "F1 per document",
    help: "The F1 of a document's mentions, by type and offsets, as a mean over documents.",
    label_noun: "entity type",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Annotations> = Metric {
    info: &INFO,
    tally: |matched, _| matched.at(MatchLevel::DocumentF1),
};
