//! Whether the sources that are cited are needed.

use super::compared::JudgedClaims;
use super::metric::{Metric, MetricInfo};
use crate::judging::{Count, SectionVerdicts, SentenceVerdict, counts};
use crate::rules::Rules;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "citation_precision",
    title: "Citation precision",
    help: "The share of citations that contribute to a supported sentence.",
    value_title: "Citation precision",
    label_noun: "section",
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<JudgedClaims> = Metric {
    info: &INFO,
    tally: |judged, _| judged.shares(SectionVerdicts::citation_precision),
};

impl SectionVerdicts {
    /// Under exact rules a borrowed citation counts once, and is right if any sentence needs it.
    pub fn citation_precision(&self, rules: Rules) -> Count {
        let sharing =
            |one: &SentenceVerdict, _: &SentenceVerdict| rules == Rules::Exact && one.is_borrowed;
        let (mut right, mut total) = (0, 0);
        for group in self.sentences.chunk_by(sharing) {
            let owner = &group[group.len() - 1];
            if counts(&owner.judgement, rules) {
                total += owner.citations.len() as u64;
                let is_needed = |&&citation: &&u32| group.iter().any(|one| one.credits(citation));
                right += owner.citations.iter().filter(is_needed).count() as u64;
            }
        }
        (right, total)
    }
}
