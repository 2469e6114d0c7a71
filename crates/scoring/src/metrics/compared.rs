//! The forms in which kinds hand a compared run to metrics.

use std::sync::Arc;

use crate::judging::{Count, SectionVerdicts, Verdicts};
use crate::rules::Rules;
use crate::tallies::{MatchResult, MeasureTallies, Point};

/// What a measure of annotated text takes an item to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MatchLevel {
    Mentions,
    MentionsOverlap,
    Concepts,
    Linked,
    Relations,
    Pairs,
    PairsNovelty,
    RelationsNovelty,
    LinkedOverlap,
    Attributes,
    AttributesOverlap,
    AllAttributes,
    AllAttributesOverlap,
    Events,
    /// The items of [`Self::Mentions`], tallied as a mean over documents.
    DocumentF1,
}

/// Annotations, matched at each level that the task scores.
pub(crate) struct Annotations(pub Vec<(MatchLevel, MeasureTallies)>);

impl Annotations {
    pub fn at(&self, level: MatchLevel) -> MeasureTallies {
        let (_, counts) = self
            .0
            .iter()
            .find(|(own, _)| *own == level)
            .expect("every measure's level is matched");
        counts.clone()
    }
}

/// Structured answers, one for each row.
#[derive(Default)]
pub(crate) struct Answers {
    /// Whether each is right as it is, and without the fields that quote its query.
    pub right: Vec<[bool; 2]>,
    pub field_names: Arc<[String]>,
    /// Row, field and result.
    pub fields: Vec<(u32, u32, MatchResult)>,
}

/// Generated text, judged claim by claim and sentence by sentence.
pub(crate) struct JudgedClaims {
    pub verdicts: Arc<Verdicts>,
    pub rules: Rules,
    /// Empty if texts are not divided.
    pub sections: Arc<[String]>,
    pub rank_by: Vec<&'static str>,
}

impl JudgedClaims {
    /// Each section's row, label and verdicts.
    pub fn sections(&self) -> impl Iterator<Item = (u32, u32, &SectionVerdicts)> {
        let examples = (0..).zip(&self.verdicts.examples);
        examples.flat_map(|(row, example)| {
            (0..)
                .zip(&example.sections)
                .map(move |(label, section)| (row, label, section))
        })
    }

    pub fn shares(&self, count: fn(&SectionVerdicts, Rules) -> Count) -> MeasureTallies {
        let cells = self.sections().map(|(row, label, section)| {
            let (right, total) = count(section, self.rules);
            (row, label, right, total)
        });
        MeasureTallies::shares(self.sections.clone(), cells)
    }
}

/// Outputs that were rated on aspects which the task names.
pub(crate) struct Aspects<Rating> {
    /// Each aspect's name and ratings.
    pub ratings: Vec<(String, Rating)>,
    pub rank_by: Vec<String>,
}

impl<Rating> Aspects<Rating> {
    pub fn of(&self, aspect: &str) -> &Rating {
        let (_, rating) = self
            .ratings
            .iter()
            .find(|(name, _)| name == aspect)
            .expect("every aspect is rated");
        rating
    }
}

/// The scores that judges gave.
pub(crate) struct JudgedAspects {
    /// A score for each row, or NaN.
    pub aspects: Aspects<Vec<f64>>,
    pub verdicts: Arc<Verdicts>,
}

/// A metric's scores beside people's ratings.
pub(crate) struct RatedAspects {
    pub aspects: Aspects<Vec<Point>>,
    pub level: crate::tallies::Level,
    pub subsets: Vec<String>,
}
