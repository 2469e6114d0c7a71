//! The paired randomisation test: swaps two runs' results on a random half of the units.
//!
//! Where results cannot be swapped, a trial is a paired bootstrap resample, and its difference is
//! measured from the observed one.

use std::array::from_fn;

use rayon::prelude::*;

use crate::stats::resampling::bootstrap::draw;
use crate::stats::resampling::random::{Random, Stream};
use crate::stats::resampling::table::{Block, Weights};
use crate::stats::resampling::{LANES, Lanes, Sample, lanes_in, vectorised};
use crate::tallies::Formula;

/// These trials estimate each test's spread, which puts all tests on one scale.
const PILOT_TRIALS: usize = 1024;
/// Differences this close, relative to the scores, are tied.
const TOLERANCE: f64 = 1e-12;

/// Both are two-sided.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PValues {
    pub alone: f64,
    /// For all the tests that were made with it.
    pub corrected: f64,
}

/// Each formula for each pair of runs is one test. All see the same swaps.
struct Tests<'a> {
    sample: &'a Sample,
    pairs: &'a [[usize; 2]],
    formulas: &'a [Formula],
    /// There are no more ways to swap than trials, so each is tried once.
    is_exhaustive: bool,
}

impl Sample {
    /// One result for each pair and, within it, each formula. The correction is Westfall and
    /// Young's step-down test of the largest standardised difference.
    pub fn randomise(
        &self,
        pairs: &[[usize; 2]],
        formulas: &[Formula],
        trials: usize,
    ) -> Vec<PValues> {
        let tests = Tests {
            sample: self,
            pairs,
            formulas,
            is_exhaustive: self.can_swap && self.units <= trials.ilog2() as usize,
        };
        // Random trials are joined by the one that was observed.
        let (trials, pilot, observed) = match tests.is_exhaustive {
            true => (1 << self.units, 1 << self.units, 0),
            false => (trials, PILOT_TRIALS, 1),
        };
        let thresholds = tests.thresholds();
        let scales = tests.scales(pilot);
        let mut weakest_first: Vec<_> = (0..thresholds.len()).collect();
        let strength = |test: usize| thresholds[test] * scales[test];
        weakest_first.sort_by(|&a, &b| strength(a).total_cmp(&strength(b)));

        let count = |block| {
            let differences = tests.differences(Stream::Swaps, block);
            let lanes = lanes_in(block, trials);
            let mut counts = vec![[0; 2]; differences.len()];
            let mut largest = [0.0; LANES];
            vectorised(
                #[inline(always)]
                || {
                    for &test in &weakest_first {
                        raise(&mut largest, &differences[test], scales[test]);
                        counts[test] = [
                            at_least(&differences[test][..lanes], thresholds[test]),
                            at_least(&largest[..lanes], strength(test)),
                        ];
                    }
                },
            );
            counts
        };
        let blocks = (0..trials.div_ceil(LANES)).into_par_iter();
        let counts = blocks.map(count).reduce_with(|mut sums, counts| {
            let pairs = sums
                .as_flattened_mut()
                .iter_mut()
                .zip(counts.as_flattened());
            pairs.for_each(|(sum, count)| *sum += count);
            sums
        });

        let share = |count: usize| (count + observed) as f64 / (trials + observed) as f64;
        let results = counts.into_iter().flatten();
        // A bootstrap of very few units overstates its certainty. No swap could give less than this.
        let least = match self.can_swap {
            true => 0.0,
            false => 0.5_f64.powi(self.units.max(1) as i32 - 1),
        };
        let mut results: Vec<_> = results
            .map(|[alone, corrected]| PValues {
                alone: share(alone).max(least),
                corrected: share(corrected).max(least),
            })
            .collect();
        let mut floor = 0.0_f64;
        for &test in weakest_first.iter().rev() {
            floor = floor.max(results[test].corrected);
            results[test].corrected = floor;
        }
        results
    }
}

impl Tests<'_> {
    /// The least difference that counts as being as large as the observed one.
    fn thresholds(&self) -> Vec<f64> {
        let threshold = |pair: [usize; 2], formula| {
            let [a, b] = pair.map(|run| self.sample.value(run, formula));
            // An undefined difference becomes 0, which every trial reaches.
            ((a - b).abs() - TOLERANCE * a.abs().max(b.abs())).max(0.0)
        };
        let of_pair = |&pair| self.formulas.iter().map(move |it| threshold(pair, it));
        self.pairs.iter().flat_map(of_pair).collect()
    }

    /// One over the root mean square of each test's differences, or 0 if swaps change nothing.
    fn scales(&self, trials: usize) -> Vec<f64> {
        let squares = |block| -> Vec<f64> {
            let lanes = lanes_in(block, trials);
            let sum = |values: &Lanes| values[..lanes].iter().map(|it| it * it).sum();
            let differences = self.differences(Stream::PilotSwaps, block);
            differences.iter().map(sum).collect()
        };
        let blocks = (0..trials.div_ceil(LANES)).into_par_iter();
        let blocks: Vec<_> = blocks.map(squares).collect();
        let scale = |test: usize| {
            let sum: f64 = blocks.iter().map(|squares| squares[test]).sum();
            let spread = (sum / trials as f64).sqrt();
            if spread > TOLERANCE {
                1.0 / spread
            } else {
                0.0
            }
        };
        (0..blocks[0].len()).map(scale).collect()
    }

    /// Each test's absolute difference in the trials of one block.
    fn differences(&self, stream: Stream, block: usize) -> Vec<Lanes> {
        let mut differences = match self.sample.can_swap {
            true => self.after_swaps(stream, block),
            false => self.in_resamples(block),
        };
        if differences.as_flattened().iter().any(|it| it.is_nan()) {
            // A trial that is undefined counts against there being a difference.
            for (lanes, threshold) in differences.iter_mut().zip(self.thresholds()) {
                *lanes = lanes.map(|it| if it.is_nan() { threshold } else { it });
            }
        }
        differences
    }

    fn in_resamples(&self, block: usize) -> Vec<Lanes> {
        let Sample { units, tables, .. } = self.sample;
        let (weights, mut sums) = (draw(*units, block), Vec::new());
        let mut departures = vec![Vec::<Lanes>::new(); tables.len()];
        vectorised(
            #[inline(always)]
            || {
                for &run in self.pairs.as_flattened() {
                    if departures[run].is_empty() {
                        tables[run].sum(&weights, &mut sums);
                        let departure = |formula: &Formula| {
                            let observed = self.sample.value(run, formula);
                            formula.values(&sums).map(|value| value - observed)
                        };
                        departures[run] = self.formulas.iter().map(departure).collect();
                    }
                }
            },
        );
        let of_pair = |&[a, b]: &[usize; 2]| departures[a].iter().zip(&departures[b]);
        let both = self.pairs.iter().flat_map(of_pair);
        both.map(|(a, b)| from_fn(|lane| (a[lane] - b[lane]).abs()))
            .collect()
    }

    fn after_swaps(&self, stream: Stream, block: usize) -> Vec<Lanes> {
        let swaps = self.swaps(stream, block);
        let tables = &self.sample.tables;
        let mut swapped = vec![Vec::new(); tables.len()];
        let width = tables.first().map_or(0, |table| table.totals.len());
        let (mut first, mut second) = (vec![[0.0; LANES]; width], vec![[0.0; LANES]; width]);
        let mut differences = vec![[0.0; LANES]; self.pairs.len() * self.formulas.len()];
        let mut places = differences.iter_mut();
        vectorised(
            #[inline(always)]
            || {
                for &[a, b] in self.pairs {
                    for run in [a, b] {
                        if swapped[run].is_empty() {
                            tables[run].sum(&swaps, &mut swapped[run]);
                        }
                    }
                    for column in 0..width {
                        let totals = [tables[a].totals[column], tables[b].totals[column]];
                        let given = [&swapped[a][column], &swapped[b][column]];
                        exchange(totals, given, &mut first[column], &mut second[column]);
                    }
                    for (formula, place) in self.formulas.iter().zip(&mut places) {
                        let (a, b) = (formula.values(&first), formula.values(&second));
                        for lane in 0..LANES {
                            place[lane] = (a[lane] - b[lane]).abs();
                        }
                    }
                }
            },
        );
        differences
    }

    fn swaps(&self, stream: Stream, block: usize) -> Block {
        let mut random = Random::new(stream, block);
        let of_unit = |unit: usize| {
            if self.is_exhaustive {
                return Weights(from_fn(|lane| ((block * LANES + lane) >> unit) as u8 & 1));
            }
            let bytes = random.bits().to_le_bytes().map(one_bit_a_byte);
            Weights(pulp::cast(bytes))
        };
        Block::new((0..self.sample.units).map(of_unit).collect())
    }
}

/// Two runs' sums after each has handed the other the sums `given`.
#[inline(always)]
fn exchange(totals: [f64; 2], given: [&Lanes; 2], first: &mut Lanes, second: &mut Lanes) {
    for lane in 0..LANES {
        // Exactly 0 for identical runs, which adding one and taking the other away need not be.
        let gain = given[1][lane] - given[0][lane];
        first[lane] = totals[0] + gain;
        second[lane] = totals[1] - gain;
    }
}

#[inline(always)]
fn raise(largest: &mut Lanes, differences: &Lanes, scale: f64) {
    for lane in 0..LANES {
        let (held, standardised) = (largest[lane], differences[lane] * scale);
        largest[lane] = if standardised > held {
            standardised
        } else {
            held
        };
    }
}

#[inline(always)]
fn at_least(values: &[f64], threshold: f64) -> usize {
    values.iter().filter(|&&value| value >= threshold).count()
}

/// The lowest bit first.
fn one_bit_a_byte(bits: u8) -> [u8; 8] {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let own_bits = (u64::from(bits) * ONES) & 0x8040_2010_0804_0201;
    (((own_bits + 0x7f * ONES) >> 7) & ONES).to_le_bytes()
}
