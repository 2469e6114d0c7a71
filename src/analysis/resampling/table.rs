//! One run's columns, laid out for weighted sums.

use super::flat::FlatColumns;
use super::{LANES, Lanes};
use crate::scoring::{Model, Tallies};

/// How often each lane of a block takes one unit.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Weights(pub [u8; LANES]);

pub(super) struct Table {
    pub totals: Vec<f64>,
    columns: Vec<Column>,
    flat: Vec<FlatColumns>,
}

/// Counts take few distinct values, so the weights of the units that share one are added as small
/// integers and multiplied once.
struct Column {
    /// An amount, and how many of the following units have it.
    groups: Vec<(f64, usize)>,
    units: Vec<u16>,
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
    pub fn sum(&self, weights: &[Weights], sums: &mut Vec<Lanes>) {
        sums.clear();
        for column in &self.columns {
            sums.push(column.sum(weights));
        }
        for flat in &self.flat {
            flat.set_resampled(weights, sums);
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
