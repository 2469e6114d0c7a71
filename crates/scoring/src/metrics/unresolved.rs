//! How often a judge failed to decide.

use std::sync::Arc;

use super::compared::{JudgedAspects, JudgedClaims};
use super::metric::{Metric, MetricInfo};
use crate::judging::{Count, Judgement, SectionVerdicts, count};
use crate::rules::Rules;
use crate::tallies::{MeasureTallies, NO_LABEL};

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "unresolved",
    title: "Unresolved",
    help: "The share of judgements in which the judge gave no verdict. Lower is better.",
    value_title: "Unresolved",
    label_noun: "section",
    lower_is_better: true,
    can_rank: false,
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<JudgedClaims> = Metric {
    info: &INFO,
    tally: |judged, _| judged.shares(SectionVerdicts::unresolved),
};

pub(super) const OF_ASPECTS: Metric<JudgedAspects> = Metric {
    info: &INFO,
    tally: |judged, _| {
        let cells = (0..)
            .zip(&judged.verdicts.examples)
            .flat_map(|(row, example)| {
                let assessments = example.outputs.iter().flat_map(|it| &it.aspects);
                assessments.map(move |it| (row, NO_LABEL, it.score.is_none().into(), 1))
            });
        MeasureTallies::shares(Arc::default(), cells)
    },
};

impl SectionVerdicts {
    /// Those with no verdict, among all claims and sentences.
    pub fn unresolved(&self, _: Rules) -> Count {
        count(self.judgements().map(Judgement::is_unresolved))
    }
}
