//! The forward pass of DeBERTa-v3 (He et al., 2023) with a classification head.
//!
//! Sequences are laid end to end, so nothing is spent on padding. Each layer's projections of the
//! relative positions are made once, and the last layer is worked out for first tokens only.

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::Context;
use rayon::prelude::*;
use rten_gemm::GemmExecutor;

use crate::entailment::kernels::{Linear, Norm, attention_weights, block, multiply, softmax};
use crate::entailment::weights::{Config, MAX_TOKENS, Table, Weights};

pub(super) struct Deberta {
    words: Table,
    word_norm: Norm,
    layers: Vec<Layer>,
    heads: usize,
    /// How many values a token's state has.
    width: usize,
    /// The row of the position table for each distance, from the most negative.
    buckets: Vec<usize>,
    pooler: Linear,
    classifier: Linear,
    entailment: usize,
}

struct Layer {
    /// Queries, keys and values side by side. Queries are scaled already.
    projection: Linear,
    /// The queries and keys of the position table, with a column for each position.
    positions: Vec<f32>,
    merge: Linear,
    merge_norm: Norm,
    widen: Linear,
    narrow: Linear,
    narrow_norm: Norm,
}

impl Layer {
    fn load(weights: &Weights<'_>, number: usize, positions: &[f32]) -> anyhow::Result<Self> {
        let name = |part: &str| format!("deberta.encoder.layer.{number}.{part}");
        let config = weights.config;
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let [query, key, value] = ["query", "key", "value"]
            .map(|part| weights.pair(&name(&format!("attention.self.{part}_proj")), width, width));
        let (mut query, key, value) = (query?, key?, value?);
        // Three terms make up each score, and each has one query.
        let scale = (3.0 * (width / config.num_attention_heads) as f32)
            .sqrt()
            .recip();
        query
            .0
            .iter_mut()
            .chain(&mut query.1)
            .for_each(|value| *value *= scale);
        let projection = Linear::new(
            &[query.0, key.0, value.0].concat(),
            [query.1, key.1, value.1].concat(),
        );
        let mut projected = Vec::new();
        projection.apply(positions, &mut projected);
        let by_position = |column: usize| projected[column..].iter().step_by(3 * width).copied();
        Ok(Self {
            positions: (0..2 * width).flat_map(by_position).collect(),
            projection,
            merge: weights.linear(&name("attention.output.dense"), width, width)?,
            merge_norm: weights.norm(&name("attention.output"))?,
            widen: weights.linear(&name("intermediate.dense"), width, wide)?,
            narrow: weights.linear(&name("output.dense"), wide, width)?,
            narrow_norm: weights.norm(&name("output"))?,
        })
    }
}

impl Deberta {
    pub fn load(config: &Config, file: &Path) -> anyhow::Result<Self> {
        let bytes = fs::read(file)?;
        let weights = Weights::read(&bytes, config)?;
        let width = config.hidden_size;
        let mut positions = weights
            .table("deberta.encoder.rel_embeddings.weight")?
            .look_up(0..2 * config.position_buckets)?;
        weights.norm("deberta.encoder")?.apply(&mut positions);
        let classes = weights.rows("classifier.bias")?;
        let layers = (0..config.num_hidden_layers).into_par_iter();
        Ok(Self {
            words: weights.table("deberta.embeddings.word_embeddings.weight")?,
            word_norm: weights.norm("deberta.embeddings")?,
            layers: layers
                .map(|number| Layer::load(&weights, number, &positions))
                .collect::<anyhow::Result<_>>()?,
            heads: config.num_attention_heads,
            width,
            buckets: buckets(config.position_buckets),
            pooler: weights.linear("pooler.dense", width, width)?,
            classifier: weights.linear("classifier", width, classes)?,
            entailment: config
                .entailment_class(classes)
                .context("none of its classes is named entailment")?,
        })
    }

    /// The probability of entailment for each sequence, which has at most [`MAX_TOKENS`].
    pub fn entailment(&self, sequences: &[Vec<u32>]) -> anyhow::Result<Vec<f32>> {
        if sequences.is_empty() {
            return Ok(Vec::new());
        }
        let mut spans: Vec<Range<usize>> = Vec::new();
        for sequence in sequences {
            let start = spans.last().map_or(0, |span| span.end);
            spans.push(start..start + sequence.len());
        }
        let mut states = self
            .words
            .look_up(sequences.iter().flatten().map(|&id| id as usize))?;
        self.word_norm.apply(&mut states);
        let (mut projected, mut context, mut wide) = (Vec::new(), Vec::new(), Vec::new());
        for (number, layer) in self.layers.iter().enumerate() {
            let is_last = number + 1 == self.layers.len();
            layer.projection.apply(&states, &mut projected);
            context.clear();
            for span in &spans {
                let rows = if is_last { 1 } else { span.len() };
                self.attend(layer, &projected, span, rows, &mut context);
            }
            if is_last {
                let first = |span: &Range<usize>| &states[span.start * self.width..][..self.width];
                states = spans.iter().flat_map(first).copied().collect();
            }
            layer.merge.add_onto(&context, &mut states);
            layer.merge_norm.apply(&mut states);
            layer.widen.apply_with_gelu(&states, &mut wide);
            layer.narrow.add_onto(&wide, &mut states);
            layer.narrow_norm.apply(&mut states);
        }
        let (mut pooled, mut logits) = (Vec::new(), Vec::new());
        self.pooler.apply_with_gelu(&states, &mut pooled);
        self.classifier.apply(&pooled, &mut logits);
        let each = logits.chunks_mut(self.classifier.outputs());
        let probability = |classes: &mut [f32]| {
            softmax(classes);
            classes[self.entailment]
        };
        Ok(each.map(probability).collect())
    }

    /// Appends the context of the first `rows` tokens of one sequence.
    fn attend(
        &self,
        layer: &Layer,
        projected: &[f32],
        span: &Range<usize>,
        rows: usize,
        context: &mut Vec<f32>,
    ) {
        let (tokens, size) = (span.len(), self.width / self.heads);
        // Only the positions that these tokens can have to each other.
        let buckets = &self.buckets[MAX_TOKENS - tokens..MAX_TOKENS - 1 + rows];
        let used = buckets[0]..buckets[buckets.len() - 1] + 1;
        let columns: Vec<_> = buckets.iter().map(|bucket| bucket - used.start).collect();
        let table_width = layer.positions.len() / (2 * self.width);
        let start = context.len();
        context.resize(start + rows * self.width, 0.0);
        let gemm = GemmExecutor::new();
        let [mut to, mut from, mut scores, mut mixed] = [const { Vec::new() }; 4];
        for head in 0..self.heads {
            let [of_queries, of_keys, of_values] = [0, 1, 2].map(|part| {
                let first = part * self.width + head * size;
                first..first + size
            });
            let own = |rows: usize, part: &Range<usize>| {
                block(
                    projected,
                    3 * self.width,
                    span.start..span.start + rows,
                    part.clone(),
                )
            };
            let positions =
                |part: Range<usize>| block(&layer.positions, table_width, part, used.clone());
            let (queries, keys) = (own(rows, &of_queries), own(tokens, &of_keys));
            multiply(&gemm, queries, positions(of_keys), &mut to);
            multiply(&gemm, keys, positions(of_queries), &mut from);
            multiply(&gemm, queries, keys.transposed(), &mut scores);
            attention_weights(&mut scores, &to, &from, &columns, used.len());
            let weights = block(&scores, tokens, 0..rows, 0..tokens);
            multiply(&gemm, weights, own(tokens, &of_values), &mut mixed);
            for (row, mixed) in context[start..]
                .chunks_mut(self.width)
                .zip(mixed.chunks(size))
            {
                row[head * size..][..size].copy_from_slice(mixed);
            }
        }
    }
}

/// Near distances have a bucket each, and far ones share them on a logarithmic scale.
fn buckets(count: usize) -> Vec<usize> {
    let (near, farthest) = ((count / 2) as f32, (MAX_TOKENS - 1) as f32);
    let bucket = |distance: f32| {
        let far =
            ((distance.abs() / near).ln() / (farthest / near).ln() * (near - 1.0)).ceil() + near;
        let bucket = if distance.abs() <= near {
            distance
        } else {
            far.copysign(distance)
        };
        ((bucket + count as f32) as usize).min(2 * count - 1)
    };
    (0..2 * MAX_TOKENS - 1)
        .map(|place| bucket(place as f32 - farthest))
        .collect()
}
