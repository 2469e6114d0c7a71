//! A ranked list for each query or mention, against what is right for it.

use std::sync::Arc;

use crate::tallies::{MeasureTallies, NO_LABEL};

pub(crate) struct Rankings(pub Vec<RankedList>);

#[derive(Default)]
pub(crate) struct RankedList {
    pub row: u32,
    pub length: usize,
    /// The rank of each relevant prediction, from 1.
    pub hits: Vec<usize>,
    /// How many gold items are relevant.
    pub relevant: usize,
    /// The rank and grade of each prediction that has a grade above 0, relevant or not.
    pub gains: Vec<(usize, f32)>,
    /// The gold's grades above 0, the highest first.
    pub ideal: Vec<f32>,
    /// For short answers: how far the first one shares its words with the nearest right one.
    pub token_f1: f64,
}

impl Rankings {
    pub fn mean(&self, value: impl Fn(&RankedList) -> f64) -> MeasureTallies {
        MeasureTallies::mean(
            Arc::default(),
            self.0.iter().map(|it| (it.row, NO_LABEL, value(it))),
        )
    }

    /// The share of lists with a hit by this rank.
    pub fn hit_by(&self, rank: usize) -> MeasureTallies {
        let cells = self
            .0
            .iter()
            .map(|it| (it.row, NO_LABEL, u64::from(it.hits_by(rank) > 0), 1));
        MeasureTallies::shares(Arc::default(), cells)
    }
}

impl RankedList {
    pub fn hits_by(&self, rank: usize) -> usize {
        self.hits.partition_point(|&hit| hit <= rank)
    }
}

/// With nothing relevant a query scores 0, as in trec_eval.
pub(super) fn share(part: f64, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { part / whole as f64 }
}

/// Scores lists for tests, from a word for each. In it, a digit is a prediction of that grade, and
/// `-` a relevant item that was missed.
#[cfg(test)]
pub(super) fn score(metric: &super::Metric<Rankings>, name: &str, lists: &[&str]) -> f64 {
    let ranked = (0..).zip(lists).map(|(row, marks)| {
        let grades = Vec::from_iter(marks.chars().filter_map(|it| it.to_digit(10)));
        let gains = Vec::from_iter(
            (1..)
                .zip(&grades)
                .filter(|it| *it.1 > 0)
                .map(|it| (it.0, *it.1 as f32)),
        );
        let mut ideal = Vec::from_iter(
            gains
                .iter()
                .map(|it| it.1)
                .chain(marks.matches('-').map(|_| 1.0)),
        );
        ideal.sort_by(|a, b| b.total_cmp(a));
        let hits = gains.iter().map(|it| it.0).collect();
        RankedList {
            row,
            length: grades.len(),
            hits,
            relevant: ideal.len(),
            gains,
            ideal,
            token_f1: 0.0,
        }
    });
    let tallies = metric.calculate(
        &Rankings(ranked.collect()),
        metric.info.request(name).unwrap(),
    );
    crate::tallies::Tallies::new(lists.iter().map(ToString::to_string).collect())
        .with(name, tallies)
        .measures()[name]
        .value
}
