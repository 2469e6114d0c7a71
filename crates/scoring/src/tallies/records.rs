//! Tallies as the rows of one flat table.

use crate::tallies::{Cells, Fraction, MeasureTallies, Point, RankedList, Shape, Tallies, Tally};

/// What one document adds to one measure and label.
#[derive(Default)]
pub struct Record<'a> {
    pub measure: &'a str,
    pub row: u32,
    pub label: Option<&'a str>,
    pub counts: Option<Tally>,
    /// Of a share or a mean: the sum, and what it is divided by.
    pub fraction: Option<(f64, u64)>,
    /// Of a ranked list, from 0.
    pub hits: Option<&'a [u32]>,
    /// Of a correlation, whose label is the subset.
    pub point: Option<Point>,
}

impl Tallies {
    /// Measures that are made of others have none.
    pub fn records(&self) -> Vec<Record<'_>> {
        self.measures
            .iter()
            .flat_map(MeasureTallies::records)
            .collect()
    }
}

impl MeasureTallies {
    fn records(&self) -> Vec<Record<'_>> {
        match &self.shape {
            Shape::Counts(cells) => self.of_cells(cells, |it, counts| it.counts = Some(counts)),
            Shape::Shares(cells) | Shape::Bleu(cells) => {
                self.of_cells(cells, |it, Fraction(right, total)| {
                    it.fraction = Some((right as f64, total));
                })
            }
            Shape::Means(cells) => self.of_cells(cells, |it, Fraction(sum, count)| {
                it.fraction = Some((sum, count));
            }),
            Shape::Ranking { lists, .. } => lists.iter().map(|it| self.of_list(it)).collect(),
            Shape::Correlation { points, .. } => {
                let record = |&point: &Point| Record {
                    measure: &self.name,
                    row: point.row,
                    label: self.subset_name(point.subset),
                    point: Some(point),
                    ..Record::default()
                };
                points.iter().map(record).collect()
            }
            Shape::F1Of { .. }
            | Shape::MeanOf(_)
            | Shape::Total(_)
            | Shape::WeightedF1(_)
            | Shape::MacroF1(_) => Vec::new(),
        }
    }

    fn of_cells<T: Copy>(&self, cells: &Cells<T>, fill: fn(&mut Record, T)) -> Vec<Record<'_>> {
        let record = |&(row, label, amount): &(u32, u32, T)| {
            let mut record = Record {
                measure: &self.name,
                row,
                label: self.labels.get(label as usize).map(String::as_str),
                ..Record::default()
            };
            fill(&mut record, amount);
            record
        };
        cells.iter().map(record).collect()
    }

    fn of_list<'a>(&'a self, RankedList(row, gold, length, hits): &'a RankedList) -> Record<'a> {
        let found = hits.len() as u64;
        Record {
            measure: &self.name,
            row: *row,
            counts: Some([*gold, found, u64::from(*length), found].into()),
            hits: Some(hits),
            ..Record::default()
        }
    }
}
