//! The forward pass of DeBERTa-v3 (He et al., 2023) with a classification head.
//!
//! Sequences are laid end to end, so nothing is spent on padding. Each layer's projections of the
//! relative positions are made once, and the last layer is worked out for first tokens only.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, ensure};
use candle_core::{DType, Device, Result, Tensor};
use serde::Deserialize;

use crate::entailment::kernels;
use crate::entailment::kernels::{in_place, with_values};

/// The longest sequence that these models were trained on.
pub(super) const MAX_TOKENS: usize = 512;

#[derive(Deserialize)]
pub(super) struct Config {
    num_hidden_layers: usize,
    num_attention_heads: usize,
    layer_norm_eps: f32,
    position_buckets: usize,
    id2label: Option<BTreeMap<usize, String>>,
}

pub(super) struct Deberta {
    /// In the checkpoint's own precision, since it is half of the model and is only looked up.
    words: Tensor,
    word_norm: Norm,
    layers: Vec<Layer>,
    heads: usize,
    /// The row of the position table for each distance, from the most negative.
    buckets: Vec<usize>,
    pooler: Linear,
    classifier: Linear,
    entailment: usize,
}

struct Layer {
    /// Queries, keys and values side by side. Queries are scaled already.
    projection: Linear,
    /// By head, then row of the position table.
    position_queries: Tensor,
    position_keys: Tensor,
    merge: Linear,
    merge_norm: Norm,
    widen: Linear,
    narrow: Linear,
    narrow_norm: Norm,
}

struct Linear {
    /// Inputs by outputs.
    weight: Tensor,
    bias: Vec<f32>,
}

struct Norm {
    weight: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Config {
    /// Refuses the variants of the architecture that this pass would get wrong.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let json: serde_json::Value = serde_json::from_str(text)?;
        let kinds = json["pos_att_type"].to_string();
        let is = |key: &str, usual: i64| json[key].as_i64().unwrap_or(usual) == usual;
        let is_v3 = json["model_type"] == "deberta-v2"
            && json["relative_attention"] == true
            && json["share_att_key"] == true
            && json["position_biased_input"] == false
            && json["norm_rel_ebd"] == "layer_norm"
            && json["hidden_act"] == "gelu"
            && json["pooler_hidden_act"]
                .as_str()
                .is_none_or(|name| name == "gelu")
            && kinds.contains("c2p")
            && kinds.contains("p2c")
            && is("conv_kernel_size", 0)
            && is("type_vocab_size", 0)
            && is("max_relative_positions", -1)
            && is("max_position_embeddings", MAX_TOKENS as i64);
        ensure!(is_v3, "it is not a DeBERTa-v3 model");
        let config: Self = serde_json::from_value(json)?;
        let sizes = [
            config.num_hidden_layers,
            config.num_attention_heads,
            config.position_buckets / 4,
        ];
        ensure!(!sizes.contains(&0), "its configuration has a size of 0");
        Ok(config)
    }

    /// Fact checkers often leave their two classes unnamed, with support as the second.
    fn entailment_class(&self, classes: usize) -> Option<usize> {
        let names = || self.id2label.iter().flatten();
        let says_so = |name: &String| {
            ["entailment", "entailed", "supported"].contains(&&*name.to_lowercase())
        };
        let named = names()
            .find(|(_, name)| says_so(name))
            .map(|(&class, _)| class);
        let are_unnamed = classes == 2 && names().all(|(_, name)| name.starts_with("LABEL_"));
        named
            .or(are_unnamed.then_some(1))
            .filter(|&class| class < classes)
    }
}

struct Weights<'a> {
    tensors: HashMap<String, Tensor>,
    config: &'a Config,
}

impl Weights<'_> {
    fn raw(&self, name: &str) -> anyhow::Result<&Tensor> {
        self.tensors
            .get(name)
            .with_context(|| format!("it has no {name}"))
    }

    fn pair(&self, name: &str) -> anyhow::Result<(Tensor, Tensor)> {
        let [weight, bias] = ["weight", "bias"].map(|part| self.raw(&format!("{name}.{part}")));
        let (weight, bias) = (weight?, bias?);
        ensure!(
            weight.dim(0)? == bias.dims1()?,
            "the sizes of {name} differ"
        );
        Ok((weight.to_dtype(DType::F32)?, bias.to_dtype(DType::F32)?))
    }

    fn linear(&self, name: &str) -> anyhow::Result<Linear> {
        let (weight, bias) = self.pair(name)?;
        Ok(Linear::new(&weight, &bias)?)
    }

    fn norm(&self, name: &str) -> anyhow::Result<Norm> {
        let (weight, bias) = self.pair(&format!("{name}.LayerNorm"))?;
        Ok(Norm {
            weight: weight.to_vec1()?,
            bias: bias.to_vec1()?,
            epsilon: self.config.layer_norm_eps,
        })
    }

    fn layer(&self, number: usize, positions: &Tensor) -> anyhow::Result<Layer> {
        let name = |part: &str| format!("deberta.encoder.layer.{number}.{part}");
        let heads = self.config.num_attention_heads;
        let [query, key, value] = ["query", "key", "value"]
            .map(|part| self.pair(&name(&format!("attention.self.{part}_proj"))));
        let (query, key, value) = (query?, key?, value?);
        // Three terms make up each score, and each has one query.
        let scale = (3.0 * (query.1.dims1()? / heads) as f64).sqrt().recip();
        let query = ((query.0 * scale)?, (query.1 * scale)?);
        let projected = |(weight, bias): &(Tensor, Tensor)| {
            by_head(&Linear::new(weight, bias)?.apply(positions)?, heads)?.contiguous()
        };
        Ok(Layer {
            position_queries: projected(&query)?,
            position_keys: projected(&key)?,
            projection: Linear::new(
                &Tensor::cat(&[query.0, key.0, value.0], 0)?,
                &Tensor::cat(&[query.1, key.1, value.1], 0)?,
            )?,
            merge: self.linear(&name("attention.output.dense"))?,
            merge_norm: self.norm(&name("attention.output"))?,
            widen: self.linear(&name("intermediate.dense"))?,
            narrow: self.linear(&name("output.dense"))?,
            narrow_norm: self.norm(&name("output"))?,
        })
    }
}

impl Deberta {
    pub fn load(config: &Config, file: &Path) -> anyhow::Result<Self> {
        use rayon::prelude::*;

        let tensors = candle_core::safetensors::load(file, &Device::Cpu)?;
        let weights = Weights { tensors, config };
        let positions = weights.raw("deberta.encoder.rel_embeddings.weight")?;
        let positions = positions
            .narrow(0, 0, 2 * config.position_buckets)?
            .to_dtype(DType::F32)?;
        let positions = weights
            .norm("deberta.encoder")?
            .apply(positions.force_contiguous()?)?;
        let classifier = weights.linear("classifier")?;
        let layers = (0..config.num_hidden_layers).into_par_iter();
        Ok(Self {
            words: weights
                .raw("deberta.embeddings.word_embeddings.weight")?
                .clone(),
            word_norm: weights.norm("deberta.embeddings")?,
            layers: layers
                .map(|number| weights.layer(number, &positions))
                .collect::<anyhow::Result<_>>()?,
            heads: config.num_attention_heads,
            buckets: buckets(config.position_buckets),
            pooler: weights.linear("pooler.dense")?,
            entailment: config
                .entailment_class(classifier.bias.len())
                .context("none of its classes is named entailment")?,
            classifier,
        })
    }

    /// The probability of entailment for each sequence, which has at most [`MAX_TOKENS`].
    pub fn entailment(&self, sequences: &[Vec<u32>]) -> Result<Vec<f32>> {
        if sequences.is_empty() {
            return Ok(Vec::new());
        }
        let mut spans: Vec<Range<usize>> = Vec::new();
        for sequence in sequences {
            let start = spans.last().map_or(0, |span| span.end);
            spans.push(start..start + sequence.len());
        }
        let ids = Tensor::new(sequences.concat(), &Device::Cpu)?;
        let mut states = self
            .word_norm
            .apply(self.words.index_select(&ids, 0)?.to_dtype(DType::F32)?)?;
        for (number, layer) in self.layers.iter().enumerate() {
            let is_last = number + 1 == self.layers.len();
            let projected = by_head(&layer.projection.apply(&states)?, 3 * self.heads)?;
            let attend = |span: &Range<usize>| {
                let own = projected.narrow(1, span.start, span.len())?;
                self.attend(layer, &own, if is_last { 1 } else { span.len() })
            };
            let context = Tensor::cat(&spans.iter().map(attend).collect::<Result<Vec<_>>>()?, 0)?;
            if is_last {
                let firsts = spans.iter().map(|span| span.start as u32);
                states = states.index_select(&Tensor::from_iter(firsts, &Device::Cpu)?, 0)?;
            }
            states = layer
                .merge_norm
                .apply(layer.merge.apply_onto(&context, &states)?)?;
            let wide = layer.widen.apply_with_gelu(&states)?;
            states = layer
                .narrow_norm
                .apply(layer.narrow.apply_onto(&wide, &states)?)?;
        }
        let logits = self
            .classifier
            .apply(&self.pooler.apply_with_gelu(&states)?)?;
        let probabilities = candle_nn::ops::softmax_last_dim(&logits)?;
        probabilities
            .narrow(1, self.entailment, 1)?
            .flatten_all()?
            .to_vec1()
    }

    /// The context of the first `rows` tokens of one sequence.
    fn attend(&self, layer: &Layer, projected: &Tensor, rows: usize) -> Result<Tensor> {
        let [queries, keys, values] =
            [0, 1, 2].map(|part| projected.narrow(0, part * self.heads, self.heads));
        let (queries, keys) = (queries?.narrow(1, 0, rows)?, keys?);
        let tokens = keys.dim(1)?;
        // Only the positions that these tokens can have to each other.
        let used = &self.buckets[MAX_TOKENS - tokens..MAX_TOKENS - 1 + rows];
        let (first, width) = (used[0], used[used.len() - 1] - used[0] + 1);
        let columns: Vec<_> = used.iter().map(|bucket| bucket - first).collect();
        let to_position = queries.matmul(&layer.position_keys.narrow(1, first, width)?.t()?)?;
        let from_position = keys.matmul(&layer.position_queries.narrow(1, first, width)?.t()?)?;
        let scores = queries.matmul(&keys.t()?)?;
        with_values(&to_position, |to_position| {
            with_values(&from_position, |from_position| {
                in_place(&scores, |scores| {
                    let terms = to_position
                        .chunks(rows * width)
                        .zip(from_position.chunks(tokens * width));
                    for (scores, (to, from)) in scores.chunks_mut(rows * tokens).zip(terms) {
                        kernels::attention_weights(scores, to, from, &columns, width);
                    }
                })
            })
        })?;
        scores
            .matmul(&values?)?
            .transpose(0, 1)?
            .reshape((rows, ()))
    }
}

impl Linear {
    fn new(weight: &Tensor, bias: &Tensor) -> Result<Self> {
        Ok(Self {
            weight: weight.t()?,
            bias: bias.to_vec1()?,
        })
    }

    fn apply(&self, input: &Tensor) -> Result<Tensor> {
        self.then(input, |_| {})
    }

    fn apply_with_gelu(&self, input: &Tensor) -> Result<Tensor> {
        self.then(input, kernels::gelu)
    }

    fn apply_onto(&self, input: &Tensor, residual: &Tensor) -> Result<Tensor> {
        self.apply(input)? + residual
    }

    /// Each row is finished while it is in the processor's cache.
    fn then(&self, input: &Tensor, finish: fn(&mut [f32])) -> Result<Tensor> {
        let output = input.matmul(&self.weight)?;
        in_place(&output, |values| {
            for row in values.chunks_mut(self.bias.len()) {
                kernels::add(row, &self.bias);
                finish(row);
            }
        })?;
        Ok(output)
    }
}

impl Norm {
    fn apply(&self, input: Tensor) -> Result<Tensor> {
        if input.dim(1)? != self.bias.len() {
            candle_core::bail!("the sizes of its layers differ");
        }
        in_place(&input, |values| {
            for row in values.chunks_mut(self.bias.len()) {
                kernels::normalise(row, &self.weight, &self.bias, self.epsilon);
            }
        })?;
        Ok(input)
    }
}

/// A view by head, then token, of a matrix with a row for each token.
fn by_head(states: &Tensor, heads: usize) -> Result<Tensor> {
    states.reshape((states.dim(0)?, heads, ()))?.transpose(0, 1)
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
