//! Draws units with replacement, the same ones for every run.

use rayon::prelude::*;

use crate::stats::resampling::random::{Random, Stream, take_below};
use crate::stats::resampling::table::{Block, Weights};
use crate::stats::resampling::{LANES, Lanes, Sample, vectorised};
use crate::tallies::{Formula, Interval};

/// Four draws among `MAX_UNITS` use 44 of a word's 64 bits.
const DRAWS_PER_WORD: usize = 4;

/// Each formula's value for each run in each resample.
pub(crate) struct Resampled {
    blocks: Vec<Vec<Lanes>>,
    formulas: usize,
    resamples: usize,
}

impl Sample {
    /// None if there are too few documents for resamples to differ.
    pub fn bootstrap(&self, formulas: &[Formula], resamples: usize) -> Option<Resampled> {
        let block = |block| {
            let weights = draw(self.units, block);
            let mut values = Vec::with_capacity(self.tables.len() * formulas.len());
            let mut sums = Vec::new();
            vectorised(
                #[inline(always)]
                || {
                    for table in &self.tables {
                        table.sum(&weights, &mut sums);
                        for formula in formulas {
                            values.push(formula.values(&sums));
                        }
                    }
                },
            );
            values
        };
        let blocks = (0..resamples.div_ceil(LANES)).into_par_iter();
        (self.units > 1).then(|| Resampled {
            blocks: blocks.map(block).collect(),
            formulas: formulas.len(),
            resamples,
        })
    }
}

impl Resampled {
    pub fn of(&self, run: usize, formula: usize) -> Vec<f64> {
        let blocks = self.blocks.iter();
        let lanes: Vec<_> = blocks.map(|it| it[run * self.formulas + formula]).collect();
        let mut values = lanes.into_flattened();
        values.truncate(self.resamples);
        values
    }
}

/// The middle 95% of the values that are defined, if most are.
pub(crate) fn interval(mut values: Vec<f64>) -> Option<Interval> {
    let resamples = values.len();
    values.retain(|value| !value.is_nan());
    if values.len() < 2 || 2 * values.len() < resamples {
        return None;
    }
    let tail = values.len() / 40;
    let (_, &mut low, above) = values.select_nth_unstable_by(tail, f64::total_cmp);
    let (_, &mut high, _) = above.select_nth_unstable_by(above.len() - tail - 1, f64::total_cmp);
    Some(Interval { low, high })
}

pub(crate) fn draw(units: usize, block: usize) -> Block {
    let mut random = Random::new(Stream::Bootstrap, block);
    let mut weights = vec![Weights([0; LANES]); units];
    for _ in 0..units {
        for first in (0..LANES).step_by(DRAWS_PER_WORD) {
            let mut bits = random.bits();
            for lane in first..first + DRAWS_PER_WORD {
                weights[take_below(&mut bits, units)].0[lane] += 1;
            }
        }
    }
    Block::new(weights)
}
