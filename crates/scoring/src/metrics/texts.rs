//! Generated texts beside their references.

use std::sync::Arc;

use rayon::prelude::*;

use crate::tallies::{MeasureTallies, NO_LABEL};
use crate::text::{BleuTokens, Lines, RougeTokens, Vocabulary};

pub(crate) struct Texts {
    pub examples: Vec<Example>,
    pub rouge: RougeTokens,
    pub bleu: BleuTokens,
}

pub(crate) struct Example {
    pub row: u32,
    /// Empty where the run has none.
    pub output: Arc<str>,
    pub references: Vec<Arc<str>>,
}

impl Texts {
    /// The mean of each output's `f1` with its best reference. That takes the reference first.
    pub fn rouge(&self, f1: fn(&Lines, &Lines) -> f64) -> MeasureTallies {
        let values = self
            .examples
            .par_iter()
            .map_init(Vocabulary::default, |vocabulary, it| {
                let output = self.rouge.of(&it.output, vocabulary);
                let scores = it
                    .references
                    .iter()
                    .map(|text| f1(&self.rouge.of(text, vocabulary), &output));
                (it.row, NO_LABEL, scores.fold(0.0, f64::max))
            });
        MeasureTallies::mean(Arc::default(), values.collect::<Vec<_>>().into_iter())
    }
}

/// Scores one output against its references, for tests.
#[cfg(test)]
pub(super) fn score(metric: &super::Metric<Texts>, output: &str, references: &[&str]) -> f64 {
    let references = references.iter().map(|&it| it.into()).collect();
    let texts = Texts {
        examples: vec![Example {
            row: 0,
            output: output.into(),
            references,
        }],
        rouge: RougeTokens::default(),
        bleu: BleuTokens::default(),
    };
    let name = metric.info.name;
    let tallies = metric.calculate(&texts, metric.info.request(name).unwrap());
    crate::tallies::Tallies::new([1].into_iter().collect())
        .with(name, tallies)
        .measures()[name]
        .value
}
