//! From tallies to the figures of a report.

use std::ops::AddAssign;

use super::figures::{Counted, Measure, Measures, Part, Rates, Share};
use crate::tallies::formula::ratio;
use crate::tallies::{Cells, Fraction, MeasureTallies, Model, Over, Rate, Shape, Tallies, Tally};

impl Tallies {
    pub fn measures(&self) -> Measures {
        self.measures_where(|_| true)
    }

    /// The scores over the documents whose ids `wanted` accepts.
    pub fn measures_where(&self, wanted: impl Fn(&str) -> bool) -> Measures {
        let included: Vec<bool> = self.documents.iter().map(|id| wanted(id)).collect();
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
            _ => self.by_formula(&tallies.name, included),
        };
        self.measures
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
            .collect()
    }

    fn by_formula(&self, name: &str, included: impl Fn(u32) -> bool) -> Measure {
        let mut model = Model::new(&[self]);
        let whole = model.formula(name, Over::All, Rate::Value);
        debug_assert!(whole.is_some(), "{name} is made of a missing measure");
        let labels = model.labels(name).into_iter();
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
        let (total, by_label) = self.sums(cells, included);
        // With no labels, all items are one class.
        let classes = if by_label.is_empty() {
            &[total][..]
        } else {
            &by_label
        };
        let averaged: Vec<_> = classes
            .iter()
            .filter(|sum| sum.gold > 0 || self.macro_over_all_labels)
            .map(|sum| sum.counted())
            .collect();
        let mean = |rate: fn(&Counted) -> f64| {
            ratio(averaged.iter().map(rate).sum(), averaged.len() as f64)
        };
        let micro = total.counted();
        let labels = self.labels.iter().cloned();
        Measure {
            micro: Some(micro),
            macro_average: Some(Rates {
                precision: mean(|label| label.precision),
                recall: mean(|label| label.recall),
                f1: mean(|label| label.f1),
                intervals: None,
            }),
            labels: labels
                .zip(by_label.iter().map(|sum| sum.counted()))
                .collect(),
            ..Measure::new(Part::new(micro.f1))
        }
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
