//! How a report says what its measures are.
//!
//! Reports are stored. They spell out each measure's description, unless the name implies it: a
//! reserved name means its metric, and any other is an aspect that the task named.

use super::*;
use crate::tallies::{Measure, MeasureInfo, MeasureTallies, Tallies};

/// No aspect can have one of these names. Never add to them, since a stored task may have an
/// aspect of any other name.
const RESERVED: [&MetricInfo; 28] = [
    &relations::INFO,
    &mentions::INFO,
    &mentions_overlap::INFO,
    &concepts::INFO,
    &linked::INFO,
    &pairs_novelty::INFO,
    &relations_novelty::INFO,
    &labels::INFO,
    &weighted_f1::INFO,
    &instances::INFO,
    &instance_precision::INFO,
    &instance_recall::INFO,
    &document_f1::INFO,
    &pairs::INFO,
    &auc_ipr::INFO,
    &average_precision::INFO,
    &mean_auc_ipr::INFO,
    &mean_average_precision::INFO,
    &queries::INFO,
    &queries_without_quotes::INFO,
    &fields::INFO,
    &claim_f1::INFO,
    &claim_recall::INFO,
    &claim_precision::INFO,
    &citation_recall::INFO,
    &citation_precision::INFO,
    &mean::INFO,
    &unresolved::INFO,
];

/// The description of a measure whose report gives none.
pub fn implied_by(name: &str) -> MeasureInfo {
    let reserved = RESERVED.into_iter().find(|info| info.name == name);
    reserved.unwrap_or(&aspect::INFO).describe(Request {
        name,
        cutoff: usize::MAX,
    })
}

impl<Compared> Metric<Compared> {
    pub fn calculate(&self, compared: &Compared, request: Request<'_>) -> MeasureTallies {
        let mut tallies = (self.tally)(compared, request);
        tallies.about =
            Some(self.info.describe(request)).filter(|info| *info != implied_by(request.name));
        tallies
    }
}

impl Measure {
    /// The description that the report spells out, if it has one.
    pub fn about(&self) -> Option<&MeasureInfo> {
        self.about.as_ref()
    }

    /// As [`MeasureInfo::merit`], without building the description, since boards sort by this.
    pub fn merit(&self, name: &str, score: f64) -> f64 {
        let implied = || {
            RESERVED
                .iter()
                .any(|info| info.lower_is_better && info.name == name)
        };
        let lower_is_better = self
            .about
            .as_ref()
            .map_or_else(implied, |it| it.lower_is_better);
        MeasureInfo {
            lower_is_better,
            ..MeasureInfo::default()
        }
        .merit(score)
    }

    /// What the measure is, given its name in the report.
    pub fn info(&self, name: &str) -> MeasureInfo {
        self.about
            .clone()
            .unwrap_or_else(|| implied_by(name))
            .correlated(self.coefficient.is_some())
    }
}

impl Tallies {
    /// The description that the tallies spell out, if they have one.
    pub fn about(&self, name: &str) -> Option<&MeasureInfo> {
        self.measure(name)?.about.as_ref()
    }

    pub fn info(&self, name: &str) -> MeasureInfo {
        self.about(name)
            .cloned()
            .unwrap_or_else(|| implied_by(name))
    }
}
