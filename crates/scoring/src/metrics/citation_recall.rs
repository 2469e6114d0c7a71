//! Whether sentences are attributed to sources that support them.

use super::compared::JudgedClaims;
use super::metric::{Metric, MetricInfo};
use crate::judging::{Count, SectionVerdicts, supported};
use crate::rules::Rules;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "citation_recall",
    title: "Citation recall",
    help: "The share of the outputs' sentences that what they cite supports.",
    value_title: "Citation recall",
    label_noun: "section",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<JudgedClaims> = Metric {
    info: &INFO,
    tally: |judged, _| judged.shares(SectionVerdicts::citation_recall),
};

impl SectionVerdicts {
    pub fn citation_recall(&self, rules: Rules) -> Count {
        supported(self.sentences.iter().map(|one| &one.judgement), rules)
    }
}
