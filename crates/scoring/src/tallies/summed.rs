//! From tallies to the figures of a report.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::AddAssign;

use indexmap::IndexMap;

use super::figures::{Counted, Measure, Measures, Part, Rates, Share};
use crate::tallies::formula::ratio;
use crate::tallies::{
    Cells, Fraction, MacroOver, MeasureTallies, Model, Over, Rate, Shape, Shown, Tallies, Tally,
};

impl Tallies {
    pub fn measures(&self) -> Measures {
        self.measures_where(|_| true)
    }

    /// The scores over the documents whose ids `wanted` accepts.
    pub fn measures_where(&self, wanted: impl Fn(&str) -> bool) -> Measures {
        let included: Vec<bool> = self.documents.iter().map(wanted).collect();
        let included = |row: u32| included.get(row as usize) == Some(&true);
        let measure = |tallies: &MeasureTallies| match &tallies.shape {
            Shape::Counts(cells) => tallies.counted(cells, included),
            Shape::Shares(cells) => tallies.in_parts(cells, included, Fraction::share),
            Shape::Means(cells) if tallies.undefined_if_empty => {
                tallies.in_parts(cells, included, |it| Part {
                    value: it.0 / it.1 as f64,
                    ..it.mean()
                })
            }
            Shape::Means(cells) => tallies.in_parts(cells, included, Fraction::mean),
            Shape::Total(value) => Measure::new(Part::new(*value)),
            Shape::MeanOf(_) if self.is_total(&tallies.name) => Measure::new(Part::new(f64::NAN)),
            _ => self.by_formula(&tallies.name, included),
        };
        let mut measures: Measures = self
            .measures
            .iter()
            .map(|tallies| {
                (
                    tallies.name.clone(),
                    Measure {
                        about: tallies.about.clone(),
                        ..measure(tallies)
                    },
                )
            })
            .collect();
        // A total has no formula, so a mean with one is taken of the figures.
        for mean in self.measures.iter().filter(|it| self.is_total(&it.name)) {
            if let Shape::MeanOf(names) = &mean.shape {
                let sum: f64 = names.iter().map(|name| measures[name].value).sum();
                measures[&mean.name].value = sum / names.len() as f64;
            }
        }
        measures
    }

    fn by_formula(&self, name: &str, included: impl Fn(u32) -> bool) -> Measure {
        let mut model = Model::new(&[self]);
        let whole = model.formula(name, Over::All, Rate::Value);
        debug_assert!(whole.is_some(), "{name} is made of a missing measure");
        // A mean's parts would name labels that its measures leave out.
        let is_open = self
            .measures
            .iter()
            .any(|it| it.averaging.shown != Shown::All);
        let is_mean = self
            .measure(name)
            .is_some_and(|it| matches!(it.shape, Shape::MeanOf(_)));
        let labels = model
            .labels(name)
            .into_iter()
            .filter(|_| !(is_open && is_mean));
        let parts: Vec<_> = labels
            .filter_map(|label| {
                Some((label, model.formula(name, Over::Label(label), Rate::Value)?))
            })
            .collect();
        let mut sums = vec![0.0; model.width()];
        model.entries(self, |column, row, amount| {
            if included(row) {
                sums[column] += amount;
            }
        });
        for flat in model.flat(self) {
            let pairs = flat.pairs(|row| included(row).then_some(0));
            for (column, coefficient) in flat.columns {
                sums[column] = pairs.value(coefficient);
            }
        }
        let parts = parts
            .iter()
            .map(|(label, formula)| (label.to_string(), Part::new(formula.value(&sums))));
        Measure {
            parts: parts.collect(),
            coefficient: self.coefficient(name),
            ..Measure::new(Part::new(whole.map_or(0.0, |formula| formula.value(&sums))))
        }
    }
}

impl MeasureTallies {
    /// Of all cells, and of each label's.
    fn sums<T: AddAssign + Copy + Default>(
        &self,
        cells: &Cells<T>,
        included: impl Fn(u32) -> bool,
    ) -> (T, Vec<T>) {
        let (mut total, mut by_label) = (T::default(), vec![T::default(); self.labels.len()]);
        for &(_, label, amount) in cells.iter().filter(|cell| included(cell.0)) {
            total += amount;
            if let Some(sum) = by_label.get_mut(label as usize) {
                *sum += amount;
            }
        }
        (total, by_label)
    }

    fn counted(&self, cells: &Cells<Tally>, included: impl Fn(u32) -> bool) -> Measure {
        let (total, by_label) = self.sums(cells, &included);
        // With no labels, all items are one class.
        let classes = if by_label.is_empty() {
            &[total][..]
        } else {
            &by_label
        };
        let averaged: Vec<_> = classes
            .iter()
            .filter(|sum| {
                let counts_runs = self.averaging.macro_over == MacroOver::GoldOrRun;
                sum.gold > 0 || self.macro_over_all_labels || (counts_runs && sum.predicted > 0)
            })
            .map(|sum| sum.counted())
            .collect();
        let mean = |rate: fn(&Counted) -> f64| {
            ratio(averaged.iter().map(rate).sum(), averaged.len() as f64)
        };
        let micro = total.counted();
        let mut labels = Vec::from_iter(self.labels.iter().zip(&by_label));
        match self.averaging.shown {
            Shown::All => {}
            Shown::GoldOrRun => labels.retain(|(_, sum)| sum.gold + sum.predicted > 0),
            Shown::Gold => {
                labels.retain(|(_, sum)| sum.gold > 0);
                labels.sort_by_key(|(_, sum)| Reverse(sum.gold));
            }
        }
        Measure {
            micro: Some(micro),
            macro_average: Some(Rates {
                precision: mean(|label| label.precision),
                recall: mean(|label| label.recall),
                f1: mean(|label| label.f1),
                intervals: None,
            }),
            labels: labels
                .into_iter()
                .map(|(name, sum)| (name.clone(), sum.counted()))
                .collect(),
            confusion: self.confusion(cells, included),
            ..Measure::new(Part::new(micro.f1))
        }
    }

    fn confusion(
        &self,
        cells: &Cells<Tally>,
        included: impl Fn(u32) -> bool,
    ) -> IndexMap<String, IndexMap<String, u64>> {
        let (mut counts, mut matrix) = (BTreeMap::new(), IndexMap::<_, IndexMap<_, _>>::new());
        let rows = cells
            .chunk_by(|a, b| a.0 == b.0)
            .take_while(|_| self.averaging.is_single);
        for cells in rows.filter(|cells| included(cells[0].0)) {
            let label = |count: fn(Tally) -> u64| {
                let (_, label, _) = cells.iter().find(|cell| count(cell.2) > 0)?;
                Some(*label as usize).filter(|&label| label < self.labels.len())
            };
            if let Some(pair) = label(|it| it.gold).zip(label(|it| it.predicted)) {
                *counts.entry(pair).or_insert(0) += 1;
            }
        }
        for ((gold, predicted), count) in counts {
            let row = matrix.entry(self.labels[gold].clone()).or_default();
            row.insert(self.labels[predicted].clone(), count);
        }
        matrix
    }

    fn in_parts<T: AddAssign + Copy + Default>(
        &self,
        cells: &Cells<T>,
        included: impl Fn(u32) -> bool,
        part: fn(T) -> Part,
    ) -> Measure {
        let (total, by_label) = self.sums(cells, included);
        let labels = self.labels.iter().cloned();
        Measure {
            parts: labels.zip(by_label.into_iter().map(part)).collect(),
            ..Measure::new(part(total))
        }
    }
}

impl Fraction<u64> {
    fn share(self) -> Part {
        let Self(right, total) = self;
        Part {
            share: Some(Share { right, total }),
            ..Part::new(ratio(right as f64, total as f64))
        }
    }
}

impl Fraction<f64> {
    fn mean(self) -> Part {
        let Self(sum, count) = self;
        Part {
            count: Some(count),
            ..Part::new(ratio(sum, count as f64))
        }
    }
}

impl Tally {
    fn counted(self) -> Counted {
        // One division of whole numbers each, so that equal ratios are equal floats.
        let [g, f, p, r] = <[u64; 4]>::from(self).map(|count| count as f64);
        let is_one_to_one = self.found == self.right;
        Counted {
            tp: self.found,
            tp_predicted: (!is_one_to_one).then_some(self.right),
            fp: self.predicted.saturating_sub(self.right),
            fn_: self.gold.saturating_sub(self.found),
            precision: ratio(r, p),
            recall: ratio(f, g),
            f1: if is_one_to_one {
                ratio(2.0 * f, g + p)
            } else {
                ratio(2.0 * r * f, r * g + f * p)
            },
            intervals: None,
        }
    }
}
