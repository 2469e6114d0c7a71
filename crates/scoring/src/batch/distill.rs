//! From an ensemble's judgements to the data and settings that train a small judge.

use std::fmt::Write;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Judged;
use crate::judging::{Fault, Texts, evaluation};
use crate::kinds::openlgauge::panel::gravest;
use crate::kinds::openlgauge::template::Template;
use crate::kinds::openlgauge::{Aspect, template};

/// A record of the original's training data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Example {
    #[serde(default)]
    dataset: Value,
    #[serde(default)]
    input_id: Value,
    #[serde(default)]
    system: Value,
    inputs: Texts,
    outputs: Texts,
    /// Its name and definition, and the task's.
    #[serde(flatten)]
    aspect: Map<String, Value>,
    evaluation: String,
}

/// The original's training configuration.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Training {
    max_seq_length: u32,
    per_device_batch_size: u32,
    gradient_accumulation_steps: u32,
    warmup_steps: u32,
    num_train_epochs: f64,
    learning_rate: f64,
    weight_decay: f64,
    lr_scheduler_type: String,
    seed: u64,
    dataset_num_proc: Option<u32>,
    packing: bool,
    logging_steps: u32,
    optimizer: String,
    lora_config: Lora,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Lora {
    rank: u32,
    alpha: u32,
    dropout: f64,
    bias: String,
    target_modules: Vec<String>,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            max_seq_length: 4096,
            per_device_batch_size: 4,
            gradient_accumulation_steps: 4,
            warmup_steps: 115,
            num_train_epochs: 1.0,
            learning_rate: 2e-4,
            weight_decay: 0.01,
            lr_scheduler_type: "linear".to_owned(),
            seed: 3407,
            dataset_num_proc: None,
            packing: false,
            logging_steps: 10,
            optimizer: "adamw_8bit".to_owned(),
            lora_config: Lora::default(),
        }
    }
}

impl Default for Lora {
    fn default() -> Self {
        let modules = ["q", "k", "v", "o", "gate", "up", "down"];
        Self {
            rank: 16,
            alpha: 32,
            dropout: 0.0,
            bias: "none".to_owned(),
            target_modules: modules.map(|name| format!("{name}_proj")).into(),
        }
    }
}

impl Judged {
    /// The ensemble's verdict, unless it has none.
    pub fn merged_example(&self) -> Option<Example> {
        let it = &self.assessment;
        let score = it.score.filter(|_| it.resolved > 0)?;
        Some(self.example(&it.errors, score, &it.explanation))
    }

    /// The verdict of each annotator that resolved.
    pub fn annotator_examples(&self) -> impl Iterator<Item = Example> {
        let each = self.assessment.annotators.iter();
        each.filter_map(|it| Some(self.example(&it.errors, it.score?, &it.explanation)))
    }

    fn example(&self, errors: &[Fault], score: f64, explanation: &str) -> Example {
        const KEYS: [&str; 5] = [
            "aspect_name",
            "aspect_definition",
            "task_type",
            "task_name",
            "extra_task_info",
        ];
        let aspect = KEYS.map(|key| (key.to_owned(), self.aspect_config.text(key).into()));
        Example {
            dataset: json!(self.dataset),
            input_id: json!(self.key.id),
            system: json!(self.key.system),
            inputs: self.inputs.clone(),
            outputs: self.outputs.clone(),
            aspect: aspect.into_iter().collect(),
            evaluation: evaluation(
                &gravest(errors.to_vec()),
                5.0 * (score / 5.0).round(),
                explanation,
            ),
        }
    }
}

/// JSON Lines of `messages`. The prompt is the one that a single judge is later given.
pub fn chats(examples: &[Example], source: Option<&str>) -> Result<String> {
    let template = Template::new(source.unwrap_or(template::SINGLE))?;
    let mut lines = String::new();
    for (number, example) in (1..).zip(examples) {
        let prompt = Aspect::new(example.aspect.clone())
            .and_then(|aspect| template.render(&aspect, &example.inputs, &example.outputs))
            .with_context(|| format!("training example {number} gives no prompt"))?;
        let messages = json!({"messages": [
            {"role": "user", "content": prompt},
            {"role": "assistant", "content": example.evaluation},
        ]});
        writeln!(lines, "{messages}")?;
    }
    Ok(lines)
}

impl Training {
    /// For `trl sft --config`. Paths are relative to the folder that it is run in.
    pub fn for_trl(&self, base_model: &str, data_file: &str, adapter: &str) -> Result<String> {
        let lora = &self.lora_config;
        anyhow::ensure!(
            lora.bias == "none",
            "TRL's command trains no bias: set lora_config.bias to \"none\""
        );
        let settings = json!({
            "model_name_or_path": base_model,
            "datasets": [{"path": "json", "data_files": data_file}],
            "output_dir": adapter,
            "dtype": "bfloat16",
            "use_peft": true,
            "lora_r": lora.rank,
            "lora_alpha": lora.alpha,
            "lora_dropout": lora.dropout,
            "lora_target_modules": lora.target_modules,
            "max_length": self.max_seq_length,
            "packing": self.packing,
            "num_train_epochs": self.num_train_epochs,
            "per_device_train_batch_size": self.per_device_batch_size,
            "gradient_accumulation_steps": self.gradient_accumulation_steps,
            "learning_rate": self.learning_rate,
            "lr_scheduler_type": self.lr_scheduler_type,
            "warmup_steps": self.warmup_steps,
            "weight_decay": self.weight_decay,
            "optim": self.optimizer,
            "seed": self.seed,
            "dataset_num_proc": self.dataset_num_proc,
            "logging_steps": self.logging_steps,
            "report_to": "none",
        });
        let mut yaml = "# In this folder: trl sft --config train.yaml\n".to_owned();
        for (key, value) in settings.as_object().into_iter().flatten() {
            match value {
                Value::Null => {}
                // YAML 1.1 takes JSON's 1e-5 for a string.
                Value::Number(number) if number.is_f64() => {
                    writeln!(yaml, "{key}: {}", number.as_f64().unwrap_or_default())?;
                }
                _ => writeln!(yaml, "{key}: {value}")?,
            }
        }
        Ok(yaml)
    }
}
