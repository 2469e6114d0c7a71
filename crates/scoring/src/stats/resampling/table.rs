//! One run's columns, laid out for weighted sums.

use crate::stats::resampling::dense::{Dense, PairedWeights};
use crate::stats::resampling::flat::FlatColumns;
use crate::stats::resampling::{LANES, Lanes, dense};
use crate::tallies::{Model, Tallies};

/// How often each lane of a block takes one unit.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Weights(pub [u8; LANES]);

/// The weights of all units in one block.
pub(super) struct Block {
    weights: Vec<Weights>,
    paired: Vec<PairedWeights>,
    heaviest: u8,
}

#[derive(Default)]
pub(super) struct Table {
    pub totals: Vec<f64>,
    /// Without what is in `dense`.
    columns: Vec<Column>,
    dense: Vec<Dense>,
    flat: Vec<FlatColumns>,
}

/// Counts take few distinct values, so the weights of the units that share one are added as small
/// integers and multiplied once.
struct Column {
    /// An amount, and how many of the following units have it.
    groups: Vec<(f64, usize)>,
    units: Vec<u16>,
}

impl Block {
    pub fn new(weights: Vec<Weights>) -> Self {
        let mut heaviest = [1; LANES];
        for Weights(weights) in &weights {
            for lane in 0..LANES {
                heaviest[lane] = heaviest[lane].max(weights[lane]);
            }
        }
        Self {
            heaviest: heaviest.into_iter().fold(1, u8::max),
            paired: dense::paired(&weights),
            weights,
        }
    }
}

impl Table {
    pub fn new(model: &Model, run: &Tallies, unit_of_rows: &[Option<u16>], units: usize) -> Self {
        let mut entries = vec![Vec::<(u16, f64)>::new(); model.width()];
        model.entries(run, |column, row, amount| {
            let Some(&Some(unit)) = unit_of_rows.get(row as usize) else {
                return;
            };
            match entries[column].last_mut() {
                Some((last, sum)) if *last == unit => *sum += amount,
                _ => entries[column].push((unit, amount)),
            }
        });
        let mut table = Self::of_entries(&entries, units);
        let flat = model.flat(run).into_iter();
        table.flat = flat
            .map(|flat| FlatColumns::new(&flat, unit_of_rows))
            .collect();
        table
            .flat
            .iter()
            .for_each(|flat| flat.set_totals(&mut table.totals));
        table
    }

    /// Takes each column's units and amounts. A unit may come several times.
    fn of_entries(entries: &[Vec<(u16, f64)>], units: usize) -> Self {
        let mut table = Self::default();
        let mut amounts = vec![0.0; units];
        for (place, entries) in entries.iter().enumerate() {
            for &(unit, amount) in entries {
                amounts[usize::from(unit)] += amount;
            }
            let dense = Dense::take(place, entries.len(), &mut amounts);
            let column = Column::take(entries, &mut amounts);
            table
                .totals
                .push(column.total() + dense.as_ref().map_or(0.0, Dense::total));
            table.columns.push(column);
            table.dense.extend(dense);
        }
        table
    }

    /// Each column's sum in each lane.
    #[inline(always)]
    pub fn sum(&self, block: &Block, sums: &mut Vec<Lanes>) {
        sums.clear();
        for column in &self.columns {
            sums.push(column.sum(&block.weights));
        }
        dense::add(&self.dense, &block.paired, block.heaviest, sums);
        for flat in &self.flat {
            flat.set_resampled(&block.weights, sums);
        }
    }
}

impl Column {
    /// Moves the amounts of the entries' units out of `amounts`.
    fn take(entries: &[(u16, f64)], amounts: &mut [f64]) -> Self {
        let mut by_amount: Vec<_> = entries
            .iter()
            .map(|&(unit, _)| (std::mem::take(&mut amounts[usize::from(unit)]), unit))
            .filter(|&(amount, _)| amount != 0.0)
            .collect();
        by_amount.sort_unstable_by_key(|(amount, _)| amount.to_bits());
        let groups = by_amount.chunk_by(|a, b| a.0 == b.0);
        Self {
            groups: groups.map(|group| (group[0].0, group.len())).collect(),
            units: by_amount.iter().map(|&(_, unit)| unit).collect(),
        }
    }

    fn total(&self) -> f64 {
        let groups = self.groups.iter();
        groups.fold(0.0, |total, &(amount, units)| total + amount * units as f64)
    }

    #[inline(always)]
    fn sum(&self, weights: &[Weights]) -> Lanes {
        let mut sums = [0.0; LANES];
        let mut rest = &self.units[..];
        for &(amount, count) in &self.groups {
            let (group, later) = rest.split_at(count);
            rest = later;
            // A lane's weights add up to the number of units at most.
            let mut taken = [0_u16; LANES];
            for &unit in group {
                let Weights(weights) = &weights[usize::from(unit)];
                for lane in 0..LANES {
                    taken[lane] += u16::from(weights[lane]);
                }
            }
            for lane in 0..LANES {
                sums[lane] += amount * f64::from(taken[lane]);
            }
        }
        sums
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::resampling::mix;

    #[test]
    fn every_kind_of_column_gives_the_plain_weighted_sum() {
        let kinds: [(&[f64], usize); 5] = [
            (&[127.0], 1),
            (&[0.0, 1.0, 128.0, 70_000.0, 3.0], 1),
            (&[0.5, -3.0, 2.0], 1),
            (&[1.0, 2.0], 9),
            (&[5.0, 90.0], 2),
        ];
        let entries = kinds.map(|(amounts, step)| {
            Vec::from_iter((0..2047).step_by(step).zip(amounts.iter().copied().cycle()))
        });
        let table = Table::of_entries(&entries, 2047);
        for heaviest in [1_u64, 12] {
            let weight =
                |unit: u64, lane: usize| (mix(unit * 64 + lane as u64) % (heaviest + 1)) as u8;
            let of_unit = |unit| Weights(std::array::from_fn(|lane| weight(unit, lane)));
            let mut sums = Vec::new();
            table.sum(&Block::new((0..2047).map(of_unit).collect()), &mut sums);
            for ((entries, sums), total) in entries.iter().zip(sums).zip(&table.totals) {
                let sum = |lane| -> f64 {
                    let terms = entries.iter();
                    terms
                        .map(|&(unit, it)| it * f64::from(weight(unit.into(), lane)))
                        .sum()
                };
                assert_eq!(sums, std::array::from_fn(sum));
                assert_eq!(*total, entries.iter().map(|entry| entry.1).sum::<f64>());
            }
        }
    }
}
