//! DocLens's measure of conciseness.

use super::compared::JudgedClaims;
use super::metric::{Metric, MetricInfo};
use crate::judging::{Count, SectionVerdicts, supported};
use crate::rules::Rules;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "claim_precision",
    title: "Claim precision",
    help: "The share of the outputs' claims that the references support.",
    value_title: "Claim precision",
    label_noun: "section",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<JudgedClaims> = Metric {
    info: &INFO,
    tally: |judged, _| judged.shares(SectionVerdicts::claim_precision),
};

impl SectionVerdicts {
    pub fn claim_precision(&self, rules: Rules) -> Count {
        supported(self.precision.iter().map(|claim| &claim.judgement), rules)
    }
}
