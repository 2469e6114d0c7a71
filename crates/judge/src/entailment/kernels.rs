//! The work between matrix products, done in place.
//!
//! The loops count by hand and call nothing. The compiler vectorises them all the same, and an
//! unoptimised build, which the tests use, runs them several times faster than iterators.

use std::cell::Cell;

use candle_core::{CpuStorage, Error, InplaceOp1, Layout, Result, Storage, Tensor};

/// How many partial sums are kept, so that they fit a vector register.
const LANES: usize = 8;

struct Edit<F>(Cell<Option<F>>);

impl<F: FnOnce(&mut [f32])> InplaceOp1 for Edit<F> {
    fn name(&self) -> &'static str {
        "edit"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
        let (CpuStorage::F32(values), Some((start, end)), Some(edit)) =
            (storage, layout.contiguous_offsets(), self.0.take())
        else {
            return Err(Error::RequiresContiguous { op: "edit" });
        };
        edit(&mut values[start..end]);
        Ok(())
    }
}

/// Changes a contiguous tensor, and with it every view of it.
pub(super) fn in_place(tensor: &Tensor, edit: impl FnOnce(&mut [f32])) -> Result<()> {
    tensor.inplace_op1(&Edit(Cell::new(Some(edit))))
}

pub(super) fn with_values<T>(tensor: &Tensor, read: impl FnOnce(&[f32]) -> Result<T>) -> Result<T> {
    let (storage, layout) = tensor.storage_and_layout();
    match (&*storage, layout.contiguous_offsets()) {
        (Storage::Cpu(values), Some((start, end))) => read(&values.as_slice()?[start..end]),
        _ => Err(Error::RequiresContiguous { op: "read" }),
    }
}

pub(super) fn add(row: &mut [f32], other: &[f32]) {
    let (mut i, length) = (0, row.len());
    let other = &other[..length];
    while i < length {
        row[i] += other[i];
        i += 1;
    }
}

pub(super) fn normalise(row: &mut [f32], weight: &[f32], bias: &[f32], epsilon: f32) {
    let length = row.len();
    let (weight, bias) = (&weight[..length], &bias[..length]);
    let mean = sum::<false>(row, 0.0) / length as f32;
    let scale = (sum::<true>(row, mean) / length as f32 + epsilon)
        .sqrt()
        .recip();
    let mut i = 0;
    while i < length {
        row[i] = (row[i] - mean) * scale * weight[i] + bias[i];
        i += 1;
    }
}

/// With erf by formula 7.1.28 of Abramowitz and Stegun, which is within 3e-7.
pub(super) fn gelu(row: &mut [f32]) {
    let (mut i, length) = (0, row.len());
    while i < length {
        let x = row[i];
        let size = if x < 0.0 { -x } else { x };
        let z = size * std::f32::consts::FRAC_1_SQRT_2;
        let mut power = 0.000_276_567_2 + z * 0.000_043_063_8;
        power = 0.009_270_527 + z * (0.000_152_014_3 + z * power);
        power = 1.0 + z * (0.070_523_08 + z * (0.042_282_01 + z * power));
        power *= power;
        power *= power;
        power *= power;
        row[i] = 0.5 * (x + size - size / (power * power));
        i += 1;
    }
}

/// Turns one head's scores of content against content into attention weights. `to` has a row of
/// `width` positions for each query and `from` one for each key; `columns` has the position of each
/// distance, from that of the first query to the last key.
pub(super) fn attention_weights(
    scores: &mut [f32],
    to: &[f32],
    from: &[f32],
    columns: &[usize],
    width: usize,
) {
    let tokens = from.len() / width;
    for (query, (row, to)) in scores.chunks_mut(tokens).zip(to.chunks(width)).enumerate() {
        let (mut key, mut largest) = (0, f32::MIN);
        while key < tokens {
            let column = columns[query + tokens - 1 - key];
            let score = row[key] + to[column] + from[key * width + column];
            largest = if score > largest { score } else { largest };
            row[key] = score;
            key += 1;
        }
        softmax(row, largest);
    }
}

fn softmax(row: &mut [f32], largest: f32) {
    /// Added to a small number, it leaves the nearest whole number in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    /// Weights below 2 to this power make no difference, and much smaller ones slow the processor.
    const LEAST: f32 = -64.0;
    let (mut i, length) = (0, row.len());
    while i < length {
        let power = (row[i] - largest) * std::f32::consts::LOG2_E;
        let power = if power < LEAST { LEAST } else { power };
        let rounded = power + ROUNDER;
        let x = (power - (rounded - ROUNDER)) * std::f32::consts::LN_2;
        let tail = 1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0 + x * (1.0 / 720.0)));
        let two_to_the_whole = f32::from_bits((rounded.to_bits() << 23).wrapping_add(127 << 23));
        row[i] = (1.0 + x * (1.0 + x * (0.5 + x * tail))) * two_to_the_whole;
        i += 1;
    }
    let scale = sum::<false>(row, 0.0).recip();
    i = 0;
    while i < length {
        row[i] *= scale;
        i += 1;
    }
}

/// Of the values' distances from `centre`, or of their squares.
fn sum<const SQUARED: bool>(row: &[f32], centre: f32) -> f32 {
    let mut sums = [0.0; LANES];
    for block in row.chunks(LANES) {
        let (mut lane, length) = (0, block.len());
        while lane < length {
            let distance = block[lane] - centre;
            sums[lane] += if SQUARED {
                distance * distance
            } else {
                distance
            };
            lane += 1;
        }
    }
    sums.iter().sum()
}

#[cfg(test)]
mod tests {
    use candle_core::Device;

    use super::*;

    fn assert_close(ours: &[f32], candles: Result<Tensor>, within: f32) {
        for (ours, candles) in ours.iter().zip(candles.unwrap().to_vec1::<f32>().unwrap()) {
            assert!((ours - candles).abs() < within, "{ours} is not {candles}");
        }
    }

    #[test]
    fn gelu_and_softmax_agree_with_candles() {
        let mut values: Vec<f32> = (-900..=900).map(|step| step as f32 / 100.0).collect();
        values.extend([-1e4, -200.0]);
        let tensor = Tensor::new(&values[..], &Device::Cpu).unwrap();
        let mut ours = values.clone();
        gelu(&mut ours);
        assert_close(&ours, tensor.gelu_erf(), 4e-6);
        softmax(&mut values, 9.0);
        assert_close(&values, candle_nn::ops::softmax_last_dim(&tensor), 1e-7);
    }
}
