//! Columns in which most units have a small count, summed with AVX2's byte products. The sums are
//! whole numbers, so they equal those of a processor without it.

use crate::stats::resampling::table::Weights;
use crate::stats::resampling::{LANES, Lanes};

/// The weights of two units, taking turns lane by lane.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct PairedWeights([[u8; 2]; LANES]);

/// The counts of one column, two units at a time.
pub(super) struct Dense {
    column: usize,
    counts: Vec<[u8; 2]>,
    largest: u8,
}

pub(super) fn paired(weights: &[Weights]) -> Vec<PairedWeights> {
    let pair = |units: &[Weights]| {
        // With an odd number of units, the last one's partner counts 0 in every column.
        let (Weights(first), Weights(second)) = (&units[0], &units[units.len() - 1]);
        let mut pair = [[0; 2]; LANES];
        for lane in 0..LANES {
            pair[lane] = [first[lane], second[lane]];
        }
        PairedWeights(pair)
    };
    weights.chunks(2).map(pair).collect()
}

impl Dense {
    /// Moves the small counts out of `amounts`, one for each unit, if that pays on this processor.
    pub fn take(column: usize, entries: usize, amounts: &mut [f64]) -> Option<Self> {
        let is_whole = |&amount: &f64| f64::from(amount as u32) == amount;
        if 3 * entries < amounts.len() || !is_supported() || !amounts.iter().all(is_whole) {
            return None;
        }
        let mut counts = vec![[0; 2]; amounts.len().div_ceil(2)];
        for (count, amount) in counts.as_flattened_mut().iter_mut().zip(amounts) {
            if *amount <= f64::from(i8::MAX) {
                *count = std::mem::take(amount) as u8;
            }
        }
        Some(Self {
            column,
            largest: counts.as_flattened().iter().copied().fold(1, u8::max),
            counts,
        })
    }

    pub fn total(&self) -> f64 {
        let counts = self.counts.as_flattened().iter();
        f64::from(counts.map(|&count| u32::from(count)).sum::<u32>())
    }
}

/// Adds each column's weighted sums to its place in `sums`. No weight is above `heaviest`.
#[inline(always)]
pub(super) fn add(columns: &[Dense], weights: &[PairedWeights], heaviest: u8, sums: &mut [Lanes]) {
    // Two columns share each load of the weights.
    for both in columns.chunks(2) {
        let (first, second) = (&both[0], &both[both.len() - 1]);
        let most = 2 * usize::from(heaviest) * usize::from(first.largest.max(second.largest));
        let at_once = usize::from(u16::MAX) / most;
        let counts = first
            .counts
            .chunks(at_once)
            .zip(second.counts.chunks(at_once));
        let mut totals = [[0_u32; LANES]; 2];
        for (weights, (first, second)) in weights.chunks(at_once).zip(counts) {
            let products = products(weights, first, second);
            for (total, product) in totals
                .as_flattened_mut()
                .iter_mut()
                .zip(products.as_flattened())
            {
                *total += u32::from(*product);
            }
        }
        for (dense, totals) in both.iter().zip(&totals) {
            for (sum, &total) in sums[dense.column].iter_mut().zip(totals) {
                *sum += f64::from(total);
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
fn is_supported() -> bool {
    pulp::x86::V3::is_available()
}

#[cfg(not(target_arch = "x86_64"))]
fn is_supported() -> bool {
    false
}

/// There must be too few units to overflow a lane.
#[inline(always)]
fn products(weights: &[PairedWeights], first: &[[u8; 2]], second: &[[u8; 2]]) -> [[u16; LANES]; 2] {
    let rows = weights.iter().zip(first.iter().zip(second));
    #[cfg(target_arch = "x86_64")]
    if let Some(pulp::x86::V3 { avx, avx2, .. }) = pulp::x86::V3::try_new() {
        let mut sums = [[avx._mm256_setzero_si256(); 4]; 2];
        for (PairedWeights(weights), (&first, &second)) in rows {
            let weights: [_; 4] = pulp::cast(*weights);
            for (sums, counts) in sums.iter_mut().zip([first, second]) {
                let counts = avx._mm256_set1_epi16(i16::from_le_bytes(counts));
                for (sum, weights) in sums.iter_mut().zip(weights) {
                    *sum = avx2._mm256_add_epi16(*sum, avx2._mm256_maddubs_epi16(weights, counts));
                }
            }
        }
        return pulp::cast(sums);
    }
    let _ = rows;
    unreachable!("no column is dense without AVX2")
}
