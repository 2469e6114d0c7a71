//! DocLens's measure of completeness.

use super::compared::JudgedClaims;
use super::metric::{Metric, MetricInfo};
use crate::judging::{Count, SectionVerdicts, supported};
use crate::rules::Rules;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "claim_recall",
    title: "Claim recall",
    help: "The share of the references' claims that the outputs support.",
    value_title: "Claim recall",
    label_noun: "section",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<JudgedClaims> = Metric {
    info: &INFO,
    tally: |judged, _| judged.shares(SectionVerdicts::claim_recall),
};

impl SectionVerdicts {
    pub fn claim_recall(&self, rules: Rules) -> Count {
        supported(self.recall.iter().map(|claim| &claim.judgement), rules)
    }
}
