//! The layers that the model is built from, on matrices with a row for each token.

use std::ops::Range;

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

/// Sizes are checked when a model is loaded.
const SIZES: &str = "the sizes fit";

pub(super) struct Linear {
    /// Laid out once for the processor's widest instructions, where a product would do it each time.
    weight: PackedBMatrix<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

pub(super) struct Norm {
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
    pub epsilon: f32,
}

/// Some rows and columns of a matrix that is `width` wide.
pub(super) fn block(
    values: &[f32],
    width: usize,
    rows: Range<usize>,
    columns: Range<usize>,
) -> Matrix<'_> {
    let values = &values[rows.start * width + columns.start..];
    Matrix::from_slice_with_strides([rows.len(), columns.len()], values, [width, 1]).expect(SIZES)
}

/// Writes the product over `output`.
pub(super) fn multiply(
    gemm: &GemmExecutor,
    left: Matrix<'_>,
    right: Matrix<'_>,
    output: &mut Vec<f32>,
) {
    let (left, right) = (GemmInputA::Unpacked(left), GemmInputB::Unpacked(right));
    output.resize(left.rows() * right.cols(), 0.0);
    gemm.gemm(output, left, right, GemmOptions::default())
        .expect(SIZES);
}

impl Linear {
    /// `weight` has a row for each output.
    pub fn new(weight: &[f32], bias: Vec<f32>) -> Self {
        let inputs = weight.len() / bias.len();
        let weight = block(weight, inputs, 0..bias.len(), 0..inputs);
        Self {
            weight: GemmExecutor::<f32>::new().prepack_b(weight.transposed()),
            bias,
            inputs,
        }
    }

    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    pub fn apply(&self, input: &[f32], output: &mut Vec<f32>) {
        output.resize(input.len() / self.inputs * self.outputs(), 0.0);
        self.product(input, output, 0.0);
    }

    pub fn apply_with_gelu(&self, input: &[f32], output: &mut Vec<f32>) {
        self.apply(input, output);
        Gelu {}.map_mut(output);
    }

    pub fn add_onto(&self, input: &[f32], residual: &mut [f32]) {
        self.product(input, residual, 1.0);
    }

    /// `kept` is how much of what `output` holds stays in it.
    fn product(&self, input: &[f32], output: &mut [f32], kept: f32) {
        let input = block(
            input,
            self.inputs,
            0..input.len() / self.inputs,
            0..self.inputs,
        );
        let options = GemmOptions {
            beta: kept,
            bias: Some(BiasVector::Row(&self.bias)),
            ..GemmOptions::default()
        };
        let (input, weight) = (
            GemmInputA::Unpacked(input),
            GemmInputB::Packed(&self.weight),
        );
        GemmExecutor::<f32>::new()
            .gemm(output, input, weight, options)
            .expect(SIZES);
    }
}

impl Norm {
    pub fn apply(&self, states: &mut [f32]) {
        for row in states.chunks_mut(self.bias.len()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.weight),
                element_bias: Some(&self.bias),
                ..NormalizeOptions::default()
            };
            Normalize::new_mut(row, options).dispatch();
        }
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
        let columns = columns[query..query + tokens].iter().rev();
        for ((score, &column), from) in row.iter_mut().zip(columns).zip(from.chunks(width)) {
            *score += to[column] + from[column];
        }
        softmax(row);
    }
}

pub(super) fn softmax(row: &mut [f32]) {
    Softmax::new_mut(row).dispatch();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_linear_layer_adds_its_bias_and_keeps_a_residual() {
        let linear = Linear::new(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], vec![0.5, -0.5]);
        let input = [1.0, 0.0, 0.0, 1.0, 1.0, 1.0];
        let mut output = vec![f32::NAN];
        linear.apply(&input, &mut output);
        assert_eq!(output, [1.5, 3.5, 6.5, 14.5]);
        linear.add_onto(&input, &mut output);
        assert_eq!(output, [3.0, 7.0, 13.0, 29.0]);
    }

    #[test]
    fn a_norm_centres_and_scales_each_row() {
        let norm = Norm {
            weight: vec![2.0, 1.0],
            bias: vec![0.0, 10.0],
            epsilon: 0.0,
        };
        let mut states = [1.0, 5.0, 8.0, 0.0];
        norm.apply(&mut states);
        assert_eq!(states, [-2.0, 11.0, 2.0, 9.0]);
    }
}
