//! Columns that are correlations over all items, and so are worked out anew for each resample.

use std::cmp::Reverse;

use crate::stats::resampling::random::mix;
use crate::stats::resampling::table::Weights;
use crate::stats::resampling::{LANES, Lanes};
use crate::tallies::{Coefficient, Flat, Pairs};

/// Past this many items only some documents are resampled, which bounds the work.
const MAX_ITEMS: usize = 2048;
/// Fewer would give a poor estimate of the spread, however many items each has.
const MIN_DOCUMENTS: usize = 256;

pub(super) struct FlatColumns {
    pairs: Pairs,
    columns: Vec<Column>,
    /// The spread of all documents, over that of those in `pairs`.
    shrink: f64,
}

struct Column {
    place: usize,
    coefficient: Coefficient,
    exact: f64,
    /// Over `pairs`.
    centre: f64,
}

impl FlatColumns {
    pub fn new(flat: &Flat, unit_of_rows: &[Option<u16>]) -> Self {
        let unit = |row: u32| unit_of_rows.get(row as usize)?.map(u32::from);
        let mut rows: Vec<_> = flat.rows().filter(|&row| unit(row).is_some()).collect();
        let items = rows.len();
        rows.dedup();
        let all = flat.pairs(unit);
        let kept = (rows.len() * MAX_ITEMS / items.max(1)).max(MIN_DOCUMENTS);
        let some = (kept < rows.len()).then(|| {
            // The choice depends on the gold alone, so all runs keep the same documents.
            let lot = |row: u32| Reverse(mix(row.into()));
            let first_left_out = lot(*rows.select_nth_unstable_by_key(kept, |&row| lot(row)).1);
            flat.pairs(|row| unit(row).filter(|_| lot(row) < first_left_out))
        });
        let column = |&(place, coefficient): &(usize, Coefficient)| {
            let exact = all.value(coefficient);
            Column {
                place,
                coefficient,
                exact,
                centre: some.as_ref().map_or(exact, |it| it.value(coefficient)),
            }
        };
        Self {
            columns: flat.columns.iter().map(column).collect(),
            shrink: (kept as f64 / rows.len() as f64).sqrt().min(1.0),
            pairs: some.unwrap_or(all),
        }
    }

    pub fn set_totals(&self, totals: &mut [f64]) {
        for column in &self.columns {
            totals[column.place] = column.exact;
        }
    }

    #[inline(always)]
    pub fn set_resampled(&self, weights: &[Weights], sums: &mut [Lanes]) {
        for column in &self.columns {
            let mut values = self.pairs.values(
                column.coefficient,
                #[inline(always)]
                |unit| {
                    let (Weights(weights), mut lanes) = (&weights[unit as usize], [0.0; LANES]);
                    for lane in 0..LANES {
                        lanes[lane] = f64::from(weights[lane]);
                    }
                    lanes
                },
            );
            if self.shrink < 1.0 {
                let moved = |value| column.exact + self.shrink * (value - column.centre);
                values = values.map(|value: f64| moved(value).clamp(-1.0, 1.0));
            }
            sums[column.place] = values;
        }
    }
}
