//! One run's columns, laid out for weighted sums.

use super::flat::FlatColumns;
use super::{LANES, Lanes};
use crate::scoring::{Model, Tallies};

/// How often each lane of a block takes one unit.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Weights(pub [u8; LANES]);

/// The weights of all units in one block.
pub(super) struct Block {
    weights: Vec<Weights>,
    heaviest: u8,
}

pub(super) struct Table {
    pub totals: Vec<f64>,
    columns: Vec<Column>,
    flat: Vec<FlatColumns>,
}

/// Counts take few distinct values, so the weights of the units that share one are added as bytes
/// and multiplied once.
struct Column {
    /// An amount, and how many of the following units have it.
    groups: Vec<(f64, usize)>,
    units: Vec<u16>,
}

impl Block {
    pub fn new(weights: Vec<Weights>) -> Self {
        let heaviest = |most: u8, it: &Weights| it.0.into_iter().fold(most, u8::max);
        Self {
            heaviest: weights.iter().fold(1, heaviest),
            weights,
        }
    }

    /// There must be too few `units` to overflow a byte.
    #[inline(always)]
    fn sum(&self, units: &[u16]) -> [u8; LANES] {
        let mut sums = [0; LANES];
        for &unit in units {
            let Weights(weights) = &self.weights[usize::from(unit)];
            for lane in 0..LANES {
                sums[lane] += weights[lane];
            }
        }
        sums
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
        let mut amounts = vec![0.0; units];
        let columns = entries
            .iter()
            .map(|entries| Column::new(entries, &mut amounts));
        let columns: Vec<_> = columns.collect();
        let mut totals: Vec<_> = columns.iter().map(Column::total).collect();
        let flat = model.flat(run).into_iter();
        let flat = Vec::from_iter(flat.map(|flat| FlatColumns::new(&flat, unit_of_rows)));
        flat.iter().for_each(|flat| flat.set_totals(&mut totals));
        Self {
            totals,
            columns,
            flat,
        }
    }

    /// Each column's sum in each lane.
    #[inline(always)]
    pub fn sum(&self, block: &Block, sums: &mut Vec<Lanes>) {
        sums.clear();
        for column in &self.columns {
            sums.push(column.sum(block));
        }
        for flat in &self.flat {
            flat.set_resampled(&block.weights, sums);
        }
    }
}

impl Column {
    /// `amounts` is scratch space, all zeros before and after.
    fn new(entries: &[(u16, f64)], amounts: &mut [f64]) -> Self {
        for &(unit, amount) in entries {
            amounts[usize::from(unit)] += amount;
        }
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
    fn sum(&self, block: &Block) -> Lanes {
        let at_once = usize::from(u8::MAX / block.heaviest);
        let mut sums = [0.0; LANES];
        // Small whole amounts gather here first, for as long as no lane can overflow.
        let (mut small, mut bound) = ([0_u16; LANES], 0);
        let mut rest = &self.units[..];
        for &(amount, count) in &self.groups {
            let (group, later) = rest.split_at(count);
            rest = later;
            let whole = amount as u8;
            for units in group.chunks(at_once) {
                let taken = block.sum(units);
                if f64::from(whole) != amount {
                    add(&mut sums, amount, &taken);
                    continue;
                }
                let most = usize::from(whole) * units.len() * usize::from(block.heaviest);
                if bound + most > usize::from(u16::MAX) {
                    add(&mut sums, 1.0, &small);
                    (small, bound) = ([0; LANES], 0);
                }
                bound += most;
                for lane in 0..LANES {
                    small[lane] += u16::from(whole) * u16::from(taken[lane]);
                }
            }
        }
        add(&mut sums, 1.0, &small);
        sums
    }
}

#[inline(always)]
fn add(sums: &mut Lanes, amount: f64, times: &[impl Into<f64> + Copy; LANES]) {
    for lane in 0..LANES {
        sums[lane] += amount * times[lane].into();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrow_sums_never_overflow() {
        let amounts = [1.0, 200.0, 255.0, 256.0, 0.5, -3.0];
        let entries = Vec::from_iter((0..2048).zip(amounts.into_iter().cycle()));
        let column = Column::new(&entries, &mut [0.0; 2048]);
        for heaviest in [1, 9, 255] {
            let lanes = std::array::from_fn(|lane| (4 * lane as u8 + 3).min(heaviest));
            let sums = column.sum(&Block::new(vec![Weights(lanes); 2048]));
            assert_eq!(sums, lanes.map(|weight| f64::from(weight) * column.total()));
        }
    }
}
