//! A checkpoint's configuration and weights, checked against each other.

use std::collections::BTreeMap;

use anyhow::{Context, bail, ensure};
use half::{bf16, f16};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;

use crate::entailment::kernels::{Linear, Norm};

/// The longest sequence that these models were trained on.
pub(super) const MAX_TOKENS: usize = 512;

#[derive(Deserialize)]
pub(super) struct Config {
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub position_buckets: usize,
    layer_norm_eps: f32,
    id2label: Option<BTreeMap<usize, String>>,
}

pub(super) struct Weights<'a> {
    tensors: SafeTensors<'a>,
    pub config: &'a Config,
}

/// Rows in the checkpoint's own precision. The words are half of the model, and are only looked up.
pub(super) struct Table {
    bytes: Vec<u8>,
    precision: Dtype,
    row_bytes: usize,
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
            config.hidden_size / config.num_attention_heads.max(1),
            config.intermediate_size,
        ];
        ensure!(!sizes.contains(&0), "its configuration has a size of 0");
        Ok(config)
    }

    fn class_named(&self, names: &[&str], classes: usize) -> Option<usize> {
        let mut labels = self.id2label.iter().flatten();
        let found = labels.find(|(_, name)| names.contains(&&*name.to_lowercase()));
        found
            .map(|(&class, _)| class)
            .filter(|&class| class < classes)
    }

    /// Fact checkers often leave their two classes unnamed, with support as the second.
    pub fn entailment_class(&self, classes: usize) -> Option<usize> {
        let mut labels = self.id2label.iter().flatten();
        let are_unnamed = classes == 2 && labels.all(|(_, name)| name.starts_with("LABEL_"));
        self.class_named(&["entailment", "entailed", "supported"], classes)
            .or(are_unnamed.then_some(1))
    }
}

impl<'a> Weights<'a> {
    pub fn read(bytes: &'a [u8], config: &'a Config) -> anyhow::Result<Self> {
        let tensors = SafeTensors::deserialize(bytes)?;
        Ok(Self { tensors, config })
    }

    fn tensor(&self, name: &str) -> anyhow::Result<TensorView<'a>> {
        let tensor = self.tensors.tensor(name).ok();
        tensor.with_context(|| format!("it has no {name}"))
    }

    fn values(&self, name: &str, shape: &[usize]) -> anyhow::Result<Vec<f32>> {
        let tensor = self.tensor(name)?;
        ensure!(
            tensor.shape() == shape,
            "the size of {name} is not the configuration's"
        );
        floats(tensor.data(), tensor.dtype())
    }

    pub fn rows(&self, name: &str) -> anyhow::Result<usize> {
        let rows = self.tensor(name)?.shape().first().copied();
        rows.filter(|&rows| rows > 0)
            .with_context(|| format!("{name} is empty"))
    }

    /// A layer's weight, with a row for each output, and its bias.
    pub fn pair(
        &self,
        name: &str,
        inputs: usize,
        outputs: usize,
    ) -> anyhow::Result<(Vec<f32>, Vec<f32>)> {
        Ok((
            self.values(&format!("{name}.weight"), &[outputs, inputs])?,
            self.values(&format!("{name}.bias"), &[outputs])?,
        ))
    }

    pub fn linear(&self, name: &str, inputs: usize, outputs: usize) -> anyhow::Result<Linear> {
        let (weight, bias) = self.pair(name, inputs, outputs)?;
        Ok(Linear::new(&weight, bias))
    }

    pub fn norm(&self, name: &str) -> anyhow::Result<Norm> {
        let part = |part: &str| {
            self.values(
                &format!("{name}.LayerNorm.{part}"),
                &[self.config.hidden_size],
            )
        };
        Ok(Norm {
            weight: part("weight")?,
            bias: part("bias")?,
            epsilon: self.config.layer_norm_eps,
        })
    }

    pub fn table(&self, name: &str) -> anyhow::Result<Table> {
        let (tensor, rows) = (self.tensor(name)?, self.rows(name)?);
        ensure!(
            tensor.shape() == [rows, self.config.hidden_size],
            "the size of {name} is not the configuration's"
        );
        Ok(Table {
            bytes: tensor.data().to_vec(),
            precision: tensor.dtype(),
            row_bytes: tensor.data().len() / rows,
        })
    }
}

impl Table {
    pub fn look_up(&self, rows: impl Iterator<Item = usize>) -> anyhow::Result<Vec<f32>> {
        let mut bytes = Vec::new();
        for row in rows {
            let found = self.bytes.chunks(self.row_bytes).nth(row);
            bytes.extend_from_slice(found.context("a table of its embeddings is too short")?);
        }
        floats(&bytes, self.precision)
    }
}

fn floats(bytes: &[u8], precision: Dtype) -> anyhow::Result<Vec<f32>> {
    let halves = bytes.as_chunks().0.iter().copied();
    Ok(match precision {
        Dtype::F32 => bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(f32::from_le_bytes)
            .collect(),
        Dtype::F16 => halves
            .map(|half| f16::from_le_bytes(half).to_f32_const())
            .collect(),
        Dtype::BF16 => halves
            .map(|half| bf16::from_le_bytes(half).to_f32())
            .collect(),
        other => bail!("its weights are {other}, and only floating-point ones can be read"),
    })
}
