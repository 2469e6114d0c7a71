//! Agreement between a metric and people. It has no sufficient statistic, so the values are kept.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::tallies::model::Quantity;
use crate::tallies::{Coefficient, Formula, MeasureTallies, Model, Pairs, Shape, Tallies, Weight};

/// What is correlated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// All items at once.
    #[default]
    Flat,
    /// The items of each document. The result is the mean of those that are defined.
    Grouped,
    /// Each system's means.
    System,
}

/// One rated item.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredPoint", into = "StoredPoint")]
pub struct Point {
    pub row: u32,
    /// From 0, also where there are no subsets.
    pub subset: u32,
    pub system: u32,
    pub score: f64,
    pub rating: f64,
}

type StoredPoint = (u32, u32, u32, f64, f64);

/// The points of a flat correlation, and the columns that stand for its coefficients.
pub struct Flat<'a> {
    pub columns: Vec<(usize, Coefficient)>,
    points: &'a [Point],
}

impl MeasureTallies {
    /// Spearman's ρ, with each coefficient as a part. Subsets are never pooled: each has parts
    /// of its own, and the whole is their mean.
    pub fn correlation(level: Level, subsets: &[String], mut points: Vec<Point>) -> Self {
        points.sort_by_key(|point| (point.subset, point.row));
        let prefixes = subsets.iter().map(|subset| format!("{subset}/"));
        let labels = [String::new()].into_iter().chain(prefixes);
        let labels = labels.flat_map(|it| Coefficient::ALL.map(|of| it.clone() + of.name()));
        let labels: Arc<[String]> = labels.collect();
        Self::new(Shape::Correlation { level, points }, labels)
    }
}

impl Tallies {
    /// The one that a measure's value is, if it is a correlation or a mean of them.
    pub fn coefficient(&self, name: &str) -> Option<Coefficient> {
        let is_one = |name: &str| {
            self.measure(name)
                .is_some_and(|it| it.correlated().is_some())
        };
        let is_correlation = match &self.measure(name)?.shape {
            Shape::MeanOf(names) => names.iter().all(|name| is_one(name)),
            _ => is_one(name),
        };
        is_correlation.then_some(Coefficient::Spearman)
    }
}

impl MeasureTallies {
    fn correlated(&self) -> Option<(Level, &[Point])> {
        match &self.shape {
            Shape::Correlation { level, points } => Some((*level, points)),
            _ => None,
        }
    }

    /// The labels are the three coefficients of the whole, and then those of each subset.
    fn subsets(&self) -> Range<u32> {
        0..(self.labels.len() as u32 / 3).saturating_sub(1).max(1)
    }

    fn points_of(&self, subset: u32) -> &[Point] {
        let points = self.correlated().map_or(&[][..], |(_, points)| points);
        let start = |subset| points.partition_point(|point| point.subset < subset);
        &points[start(subset)..start(subset + 1)]
    }

    pub(super) fn subset_name(&self, subset: u32) -> Option<&str> {
        let label = self.labels.get(3 * (subset as usize + 1))?;
        Some(label.rsplit_once('/')?.0)
    }
}

impl<'a> Model<'a> {
    pub(super) fn correlation(
        &mut self,
        measure: &'a MeasureTallies,
        label: Option<&str>,
    ) -> Option<Formula> {
        let label = label.unwrap_or(Coefficient::Spearman.name());
        let place = measure.labels.iter().position(|known| known == label)?;
        let subsets = match place as u32 / 3 {
            0 => measure.subsets(),
            one => one - 1..one,
        };
        let (level, _) = measure.correlated()?;
        let coefficient = Coefficient::ALL[place % 3];
        let terms = subsets.map(|subset| {
            let mut column = |quantity| self.column(&measure.name, None, quantity);
            let formula = match level {
                Level::Flat => Formula::Column(column(Quantity::Flat(subset, coefficient))),
                Level::Grouped => Formula::Quotient(
                    column(Quantity::InGroup(subset, coefficient)),
                    column(Quantity::Groups(subset, coefficient)),
                ),
                Level::System => {
                    let systems = measure.points_of(subset).iter().map(|point| point.system);
                    let systems = BTreeSet::from_iter(systems).into_iter().map(|system| {
                        [0, 1, 2].map(|sum| column(Quantity::OfSystem(subset, system, sum)))
                    });
                    Formula::OfMeans(coefficient, systems.collect())
                }
            };
            (Weight::One, formula)
        });
        Some(Formula::Mean(terms.collect()))
    }

    /// The columns of `run` that are no sums, and that [`Self::entries`] therefore leaves at 0.
    pub fn flat<'r>(&self, run: &'r Tallies) -> Vec<Flat<'r>> {
        let of_measure = |measure: &'r MeasureTallies| {
            measure.subsets().map(move |subset| {
                let column = |it| Some((self.find(&measure.name, Quantity::Flat(subset, it))?, it));
                Flat {
                    columns: Coefficient::ALL.into_iter().filter_map(column).collect(),
                    points: measure.points_of(subset),
                }
            })
        };
        let all = run.measures.iter().filter(|it| it.correlated().is_some());
        let all = all.flat_map(of_measure);
        all.filter(|flat| !flat.columns.is_empty()).collect()
    }

    pub(super) fn feed_points(
        &self,
        measure: &MeasureTallies,
        add: &mut impl FnMut(usize, u32, f64),
    ) {
        let find = |quantity| self.find(&measure.name, quantity);
        match measure.correlated() {
            Some((Level::Grouped, points)) => {
                for group in points.chunk_by(|a, b| (a.subset, a.row) == (b.subset, b.row)) {
                    let Point { subset, row, .. } = group[0];
                    let mut pairs = None;
                    for it in Coefficient::ALL {
                        let columns = find(Quantity::InGroup(subset, it));
                        let Some((sum, count)) = columns.zip(find(Quantity::Groups(subset, it)))
                        else {
                            continue;
                        };
                        let sorted = || Pairs::new(group.iter().map(|it| (it.score, it.rating, 0)));
                        let value = pairs.get_or_insert_with(sorted).value(it);
                        if !value.is_nan() {
                            add(sum, row, value);
                            add(count, row, 1.0);
                        }
                    }
                }
            }
            Some((Level::System, points)) => {
                for point in points {
                    for (sum, amount) in (0..).zip([point.score, point.rating, 1.0]) {
                        let column = find(Quantity::OfSystem(point.subset, point.system, sum));
                        column.inspect(|&column| add(column, point.row, amount));
                    }
                }
            }
            Some((Level::Flat, _)) | None => {}
        }
    }
}

impl Flat<'_> {
    /// Each point's row, in order.
    pub fn rows(&self) -> impl Iterator<Item = u32> {
        self.points.iter().map(|point| point.row)
    }

    /// The points of the rows that have an owner.
    pub fn pairs(&self, owner: impl Fn(u32) -> Option<u32>) -> Pairs {
        let owned = |point: &Point| Some((point.score, point.rating, owner(point.row)?));
        Pairs::new(self.points.iter().filter_map(owned))
    }
}

/// From each system's sum of scores, sum of ratings and number of items.
pub(super) fn of_means(coefficient: Coefficient, sums: impl Iterator<Item = [f64; 3]>) -> f64 {
    // Equal means must stay tied, though their sums were rounded differently.
    const NOISE: u64 = (1 << 16) - 1;
    let settled = |mean: f64| f64::from_bits((mean.to_bits() + NOISE / 2) & !NOISE);
    let present = sums.filter(|&[.., count]| count > 0.0);
    let means = present.map(|[x, y, count]| (settled(x / count), settled(y / count), 0));
    Pairs::new(means).value(coefficient)
}

impl From<StoredPoint> for Point {
    fn from((row, subset, system, score, rating): StoredPoint) -> Self {
        Self {
            row,
            subset,
            system,
            score,
            rating,
        }
    }
}

impl From<Point> for StoredPoint {
    fn from(it: Point) -> Self {
        (it.row, it.subset, it.system, it.score, it.rating)
    }
}
