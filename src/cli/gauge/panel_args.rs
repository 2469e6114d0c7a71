//! The flags that say which models judge what, and how.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::results;
use crate::cli::judge_args::JudgeArgs;
use crate::cli::limits::LimitArgs;
use crate::cli::terminal;
use crate::judge::Entry;
use crate::scoring::batch::{Batch, Judged};
use crate::scoring::judging::Sampling;
use crate::scoring::kinds::aspects::AspectEntry;
use crate::scoring::kinds::openlgauge::{Aspect, Decoding, Method, Panel};
use crate::scoring::{JudgeKind, Limits, Source, printable, read_text};

pub(super) const NO_ASPECT: &str =
    "name an aspect with --aspect or --aspect-config; `goldboard gauge aspects` lists ours";

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct PanelArgs {
    /// The records: a JSON array, or JSON Lines, of {id, system, inputs, outputs}
    #[arg(long, value_name = "FILE", required = true)]
    data: Option<PathBuf>,

    /// A judge's name, or else the tag of a model in Ollama (see OLLAMA_HOST). Several make an ensemble
    #[arg(long, visible_alias = "judge", value_name = "NAME", required = true)]
    model: Vec<String>,

    /// The model that merges an ensemble's lists of errors [default: the last --model]
    #[arg(long, value_name = "NAME")]
    merge_model: Option<String>,

    /// A built-in aspect, such as summarisation/fluency, or all those of a kind of task. Repeatable
    #[arg(long, value_name = "NAME")]
    aspect: Vec<String>,

    /// An aspect file in JSON. Repeatable
    #[arg(long, value_name = "FILE")]
    aspect_config: Vec<PathBuf>,

    /// A Jinja template of the prompt [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,

    /// The model is a fine-tuned judge: give it the short prompt, and expect a score from 0 to 100
    #[arg(long)]
    single: bool,

    /// The inference settings of a fine-tuned judge, in JSON. Implies --single
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Ask again, with sampling, when a reply has no score
    #[arg(long)]
    retry: bool,

    /// Where the results go. An interrupted run goes on from the verdicts that are kept there
    #[arg(long, value_name = "DIR", default_value = "gauge-results")]
    pub output_dir: PathBuf,

    #[command(flatten)]
    judges: JudgeArgs,

    #[command(flatten)]
    limits: LimitArgs,
}

/// The original's inference configuration. Its other keys, such as `device`, are the server's.
#[derive(Default, Deserialize)]
struct Inference {
    max_seq_length: Option<NonZeroU32>,
    max_new_tokens: Option<NonZeroU32>,
    max_retries: Option<u8>,
    temperature: Option<f64>,
    top_p: Option<f64>,
    do_sample: Option<bool>,
    retry_config: Option<Box<Inference>>,
}

impl Inference {
    fn sampling(&self, usual: Sampling) -> Sampling {
        match self.do_sample {
            Some(false) => Sampling {
                temperature: 0.0,
                top_p: None,
                ..usual
            },
            _ => Sampling {
                temperature: self.temperature.unwrap_or(usual.temperature),
                top_p: self.top_p.or(usual.top_p),
                ..usual
            },
        }
    }

    fn decoding(&self, method: Method, retry: bool) -> Decoding {
        let usual = Decoding::new(method, retry);
        let again = self.retry_config.as_deref().filter(|_| retry);
        Decoding {
            most_tokens: self.max_new_tokens.map(u32::from).or(usual.most_tokens),
            first: self.sampling(usual.first),
            retries: again
                .and_then(|it| it.max_retries)
                .map_or(usual.retries, u32::from),
            again: again.map_or(usual.again, |it| it.sampling(usual.again)),
        }
    }
}

impl PanelArgs {
    pub fn data(&self) -> Result<Source> {
        Ok(Source::new(
            self.data.as_ref().context("name the records with --data")?,
        ))
    }

    pub fn limits(&self) -> Limits {
        self.limits.limits()
    }

    pub fn aspects(&self) -> Result<Vec<AspectEntry>> {
        let named = self
            .aspect
            .iter()
            .map(|name| Ok(AspectEntry::Named(name.clone())));
        let defined = self.aspect_config.iter().map(|path| {
            Aspect::entry(&read_text(path)?)
                .with_context(|| format!("cannot use {}", path.display()))
        });
        named.chain(defined).collect()
    }

    /// Writes the results, and gives them with the signature of the models.
    pub fn assess(&self, batch: &Batch) -> Result<(Vec<Judged>, String)> {
        terminal::print_problems(&batch.problems);
        let config: Inference = self
            .config
            .as_deref()
            .map(json_in)
            .transpose()?
            .unwrap_or_default();
        let method = match self.single || self.config.is_some() {
            true => Method::Single,
            false => Method::Ensemble,
        };
        let panel = Panel {
            judges: self.model.clone(),
            merger: self.merge_model.clone(),
            method,
            template: self.template.as_deref().map(read_text).transpose()?,
            has_system_message: method == Method::Ensemble && self.template.is_none(),
            decoding: config.decoding(method, self.retry),
        };
        let warning = (panel.check()).context("the models or the template cannot be used")?;
        terminal::print_problems(warning.as_slice());

        let mut judges = self.judges.file.load()?;
        let names = Vec::from_iter(
            self.model
                .iter()
                .chain(&self.merge_model)
                .map(String::as_str),
        );
        for name in &names {
            let known = judges.list().into_iter().find(|judge| judge.name == *name);
            let reads_prompts = known.as_ref().is_none_or(|it| it.kind == JudgeKind::Chat);
            let is_defined = |aspect: &Aspect| !aspect.text("aspect_definition").is_empty();
            ensure!(
                !reads_prompts || batch.aspects.iter().all(is_defined),
                NO_ASPECT
            );
            let beyond = batch.aspects.iter().find(|it| !it.is_about_support());
            if let Some(aspect) = beyond.filter(|_| !reads_prompts) {
                terminal::eprint(&format!(
                    "warning: {} only tells whether the inputs support a text, and that is reported as {}\n",
                    printable(name),
                    printable(aspect.name())
                ));
            }
            if known.is_none() {
                // The original's length is that of the prompt alone.
                let reply = panel.decoding.most_tokens.unwrap_or(0);
                let context = config.max_seq_length.map(|it| it.saturating_add(reply));
                let entry = Entry::in_ollama(name, context);
                judges
                    .add(name, entry, Path::new("."))
                    .map_err(anyhow::Error::msg)?;
            }
        }
        let kept = self.output_dir.join(results::VERDICTS);
        let judging = self.judges.judging_kept_in(&judges, &names, Some(kept))?;
        let (signature, judged) = (panel.signature(&judging)?, batch.assess(&panel, &judging)?);
        results::write(&self.output_dir, &judged, &signature)?;
        terminal::eprint(&format!(
            "note: made {} calls; the results are in {}\n",
            judging.calls(),
            self.output_dir.display()
        ));
        Ok((judged, signature))
    }
}

pub(super) fn json_in<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_text(path)?)
        .with_context(|| format!("cannot use {}", path.display()))
}
