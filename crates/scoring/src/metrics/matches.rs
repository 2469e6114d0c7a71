//! A run's items against the gold's, each found, missed or spurious.

use std::sync::Arc;

use crate::rules::Rules;
use crate::tallies::{Averaging, Curve, MatchResult, MeasureTallies, NO_LABEL, Tally};

#[derive(Default)]
pub(crate) struct Matches {
    pub labels: Arc<[String]>,
    pub rules: Rules,
    pub averaging: Averaging,
    /// The labels that make up the positive class, each with a name for its row.
    pub positives: Vec<(u32, String)>,
    /// The row of each document that counts, and where its items end.
    pub documents: Vec<(u32, u32)>,
    pub items: Vec<(u32, MatchResult)>,
}

pub(crate) struct MatchedDocument<'a> {
    pub row: u32,
    /// Each item's label and result. Ranked predictions come first, the best at the top.
    pub items: &'a [(u32, MatchResult)],
}

impl Matches {
    pub fn push(&mut self, row: u32, items: impl Iterator<Item = (u32, MatchResult)>) {
        self.items.extend(items);
        self.documents.push((row, self.items.len() as u32));
    }

    pub fn documents(&self) -> impl Iterator<Item = MatchedDocument<'_>> {
        self.documents.iter().scan(0, |start, &(row, end)| {
            let items = &self.items[std::mem::replace(start, end as usize)..end as usize];
            Some(MatchedDocument { row, items })
        })
    }

    /// Each item's row, label and result.
    pub fn results(&self) -> impl Iterator<Item = (u32, u32, MatchResult)> {
        self.documents().flat_map(|MatchedDocument { row, items }| {
            items
                .iter()
                .map(move |&(label, result)| (row, label, result))
        })
    }

    /// Precision and recall over all items.
    pub fn counted(&self) -> MeasureTallies {
        MeasureTallies::matched(self.labels.clone(), self.results()).averaged(self.averaging)
    }

    /// The mean of a value that each document has. One that is NaN is left out.
    pub fn mean(&self, value: impl Fn(&MatchedDocument<'_>) -> f64) -> MeasureTallies {
        MeasureTallies::mean(
            Arc::default(),
            self.documents().map(|it| (it.row, NO_LABEL, value(&it))),
        )
    }

    /// One curve for all documents, pooled rank by rank.
    pub fn pooled(&self, curve: Curve) -> MeasureTallies {
        MeasureTallies::ranking(
            curve,
            self.documents()
                .map(|it| (it.row, it.tally().gold, it.hits())),
        )
    }
}

impl MatchedDocument<'_> {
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
    let mut matches = Matches {
        labels: ["a", "b", "c", "d"].map(str::to_owned).into(),
        rules,
        positives: vec![(0, "a".to_owned())],
        ..Matches::default()
    };
    for (row, marks) in (0..).zip(documents) {
        matches.push(row, (0..).zip(marks.chars().map(result)));
    }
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
