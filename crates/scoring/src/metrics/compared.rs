//! The forms in which kinds hand a compared run to metrics.

use std::sync::Arc;

use crate::judging::{Count, SectionVerdicts, Verdicts};
use crate::rules::Rules;
use crate::tallies::{Curve, MatchResult, MeasureTallies, NO_LABEL, Point, Tally};

/// Lists of items, in which equal items match.
pub(crate) struct Matches {
    pub labels: Arc<[String]>,
    pub rules: Rules,
    /// Those that count.
    pub documents: Vec<MatchedDocument>,
}

pub(crate) struct MatchedDocument {
    pub row: u32,
    /// Each item's label and result. Ranked predictions come first, the best at the top.
    pub items: Vec<(u32, MatchResult)>,
}

impl Matches {
    /// Precision and recall over all items.
    pub fn counted(&self) -> MeasureTallies {
        let items = self.documents.iter().flat_map(|it| {
            it.items
                .iter()
                .map(|&(label, result)| (it.row, label, result))
        });
        MeasureTallies::matched(self.labels.clone(), items)
    }

    /// The mean of a value that each document has. One that is NaN is left out.
    pub fn mean(&self, value: impl Fn(&MatchedDocument) -> f64) -> MeasureTallies {
        MeasureTallies::mean(
            Arc::default(),
            self.documents
                .iter()
                .map(|it| (it.row, NO_LABEL, value(it))),
        )
    }

    /// One curve for all documents, pooled rank by rank.
    pub fn pooled(&self, curve: Curve) -> MeasureTallies {
        MeasureTallies::ranking(
            curve,
            self.documents
                .iter()
                .map(|it| (it.row, it.tally().gold, it.hits())),
        )
    }
}

impl MatchedDocument {
    pub fn tally(&self) -> Tally {
        let mut sum = Tally::default();
        self.items
            .iter()
            .for_each(|&(_, result)| sum += result.into());
        sum
    }

    /// Whether each prediction is right, from the top of the list down.
    pub fn hits(&self) -> Vec<bool> {
        let predicted = self
            .items
            .iter()
            .filter(|(_, result)| *result != MatchResult::Missed);
        predicted
            .map(|(_, result)| *result == MatchResult::Found)
            .collect()
    }

    /// A `rate` of the right, gold and predicted items. It is `if_empty` with no items at all, and
    /// otherwise 0 with no right one.
    pub fn rate(&self, if_empty: f64, rate: fn(f64, f64, f64) -> f64) -> f64 {
        match self.tally() {
            Tally {
                gold: 0,
                predicted: 0,
                ..
            } => if_empty,
            Tally { right: 0, .. } => 0.0,
            Tally {
                right,
                gold,
                predicted,
                ..
            } => rate(right as f64, gold as f64, predicted as f64),
        }
    }

    /// The area under its own curve. With no gold there is no recall, and so no area.
    pub fn area(&self, curve: Curve) -> f64 {
        match self.tally().gold {
            0 => f64::NAN,
            gold => curve.of(gold, &self.hits()),
        }
    }
}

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

/// Builds a run's matches for tests, from a word for each document. In it, `+` is an item that was
/// found, `-` one that was missed, and `x` a wrong prediction. Each item has a label of its own.
#[cfg(test)]
pub(super) fn score(
    metric: &super::Metric<Matches>,
    name: &str,
    rules: Rules,
    documents: &[&str],
) -> f64 {
    let result = |mark| match mark {
        '+' => MatchResult::Found,
        '-' => MatchResult::Missed,
        _ => MatchResult::Spurious,
    };
    let matched = (0..).zip(documents).map(|(row, marks)| MatchedDocument {
        row,
        items: (0..).zip(marks.chars().map(result)).collect(),
    });
    let matches = Matches {
        labels: ["a", "b", "c", "d"].map(str::to_owned).into(),
        rules,
        documents: matched.collect(),
    };
    let mut tallies =
        crate::tallies::Tallies::new(documents.iter().map(ToString::to_string).collect());
    if let super::MadeOf::Measures(parts) = metric.info.made_of {
        for (part, request) in parts
            .iter()
            .filter_map(|name| super::Metric::find(super::OF_SETS, name))
        {
            tallies = tallies.with(request.name, part.calculate(&matches, request));
        }
    }
    tallies
        .with(
            name,
            metric.calculate(&matches, metric.info.request(name).unwrap()),
        )
        .measures()[name]
        .value
}
