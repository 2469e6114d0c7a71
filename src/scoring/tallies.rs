//! Per-document counts, from which every score follows.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::measures::Verdict;
use super::{Counted, Measure, Measures, Rates, Share};

/// The sufficient statistics of one run: any sum of documents gives that subset's scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tallies {
    /// Every document that counts, with or without items.
    documents: Arc<[String]>,
    measures: Vec<MeasureTallies>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct MeasureTallies {
    name: String,
    /// Empty for a measure that is a share, whose cells count gold as the total and matched as right.
    labels: Arc<[String]>,
    /// Document, label and counts, sorted. Cells with nothing in them are left out.
    cells: Vec<(u32, u32, Tally)>,
}

/// Gold, gold matched, predicted, predicted matched. The two matched counts differ only under
/// many-to-many matching.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Tally(u64, u64, u64, u64);

impl Tallies {
    pub(super) fn new(documents: Arc<[String]>) -> Self {
        Self {
            documents,
            measures: Vec::new(),
        }
    }

    /// Adds a measure of precision and recall. An outcome is a document's place among
    /// `documents`, a label and a verdict.
    pub(super) fn with_counted(
        mut self,
        name: &str,
        labels: Arc<[String]>,
        outcomes: impl Iterator<Item = (u32, u32, Verdict)>,
    ) -> Self {
        let mut outcomes: Vec<_> = outcomes.collect();
        outcomes.sort_unstable_by_key(|&(row, label, _)| (row, label));
        let cells = outcomes
            .chunk_by(|a, b| (a.0, a.1) == (b.0, b.1))
            .map(|cell| {
                let mut tally = Tally::default();
                for (.., verdict) in cell {
                    tally.add(match verdict {
                        Verdict::Found => Tally(1, 1, 1, 1),
                        Verdict::Missed => Tally(1, 0, 0, 0),
                        Verdict::Spurious => Tally(0, 0, 1, 0),
                    });
                }
                (cell[0].0, cell[0].1, tally)
            });
        self.measures.push(MeasureTallies {
            name: name.to_owned(),
            labels,
            cells: cells.collect(),
        });
        self
    }

    /// Adds a measure of accuracy, from whether each of `documents` is right.
    #[allow(dead_code)]
    pub(super) fn with_share(mut self, name: &str, right: impl Iterator<Item = bool>) -> Self {
        let cells = (0..)
            .zip(right)
            .map(|(row, right)| (row, 0, Tally(1, right.into(), 0, 0)));
        self.measures.push(MeasureTallies {
            name: name.to_owned(),
            labels: Arc::default(),
            cells: cells.collect(),
        });
        self
    }

    pub fn measures(&self) -> Measures {
        self.measures_where(|_| true)
    }

    /// The scores over the documents whose ids `wanted` accepts.
    pub fn measures_where(&self, wanted: impl Fn(&str) -> bool) -> Measures {
        let included: Vec<bool> = self.documents.iter().map(|id| wanted(id)).collect();
        self.measures
            .iter()
            .map(|measure| (measure.name.clone(), measure.over(&included)))
            .collect()
    }
}

impl MeasureTallies {
    fn over(&self, included: &[bool]) -> Measure {
        let mut by_label = vec![Tally::default(); self.labels.len()];
        let mut total = Tally::default();
        for &(row, label, tally) in &self.cells {
            if included.get(row as usize) == Some(&true) {
                total.add(tally);
                if let Some(sum) = by_label.get_mut(label as usize) {
                    sum.add(tally);
                }
            }
        }
        if self.labels.is_empty() {
            return Measure {
                value: total.counted().recall,
                share: Some(Share {
                    right: total.1,
                    total: total.0,
                }),
                micro: None,
                macro_average: None,
                labels: Default::default(),
            };
        }
        let in_gold: Vec<_> = by_label
            .iter()
            .filter(|sum| sum.0 > 0)
            .map(|sum| sum.counted())
            .collect();
        let mean = |rate: fn(&Counted) -> f64| match in_gold.len() {
            0 => 0.0,
            labels => in_gold.iter().map(rate).sum::<f64>() / labels as f64,
        };
        let micro = total.counted();
        Measure {
            value: micro.f1,
            share: None,
            micro: Some(micro),
            macro_average: Some(Rates {
                precision: mean(|label| label.precision),
                recall: mean(|label| label.recall),
                f1: mean(|label| label.f1),
            }),
            labels: self
                .labels
                .iter()
                .cloned()
                .zip(by_label.iter().map(|sum| sum.counted()))
                .collect(),
        }
    }
}

impl Tally {
    fn add(&mut self, other: Tally) {
        *self = Tally(
            self.0 + other.0,
            self.1 + other.1,
            self.2 + other.2,
            self.3 + other.3,
        );
    }

    fn counted(self) -> Counted {
        let Tally(gold, found, predicted, right) = self;
        // One division of whole numbers each, so that equal ratios are equal floats.
        let ratio = |part: f64, whole: f64| if whole == 0.0 { 0.0 } else { part / whole };
        let [g, f, p, r] = [gold, found, predicted, right].map(|count| count as f64);
        Counted {
            tp: found,
            fp: predicted.saturating_sub(right),
            fn_: gold.saturating_sub(found),
            precision: ratio(r, p),
            recall: ratio(f, g),
            f1: if found == right {
                ratio(2.0 * f, g + p)
            } else {
                ratio(2.0 * r * f, r * g + f * p)
            },
        }
    }
}
