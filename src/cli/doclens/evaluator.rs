//! Which judge the original's flags stand for.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::anyhow;

use super::steps::EvalModel;
use crate::judge::{Entry, Judges};
use crate::scoring::judging::DEFAULT_JUDGE;

/// The models that the original has built in.
const GPT: &str = "gpt-4-1106-preview";
const MISTRAL: &str = "mistral:7b-instruct-v0.2-fp16";

#[derive(clap::Args)]
#[command(about = None, long_about = None, rename_all = "snake_case")]
pub(super) struct Evaluator {
    /// The judge, by name [default: embedded, or the one that --azure or --eval_model stands for]
    #[arg(long, value_name = "NAME")]
    judge: Option<String>,

    /// Use the judge named GPT, or else the original's deployment at OPENAI_API_BASE
    #[arg(long)]
    azure: bool,

    /// The longest reply of a model that the judges file does not describe [default: 2000]
    #[arg(long, value_name = "N")]
    max_new_tokens: Option<NonZeroU32>,

    /// Where the original keeps Mistral. It has no effect, since the model's server does that
    #[arg(long, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
}

impl Evaluator {
    /// The judge's name. It is added to `judges` if they lack it.
    pub fn choose(
        &self,
        judges: &mut Judges,
        eval_model: Option<EvalModel>,
        has_prompt: bool,
    ) -> anyhow::Result<String> {
        let (name, usual) = match (&self.judge, eval_model) {
            (Some(name), _) => return Ok(name.clone()),
            _ if self.azure => ("GPT", Entry::from_environment(GPT, true, None)),
            (_, Some(EvalModel::Mistral)) if has_prompt => {
                ("Mistral", Entry::in_ollama(MISTRAL, None))
            }
            _ => return Ok(DEFAULT_JUDGE.to_owned()),
        };
        if !judges.list().iter().any(|judge| judge.name == name) {
            let added = judges.add(name, usual.max_tokens(self.max_new_tokens), Path::new("."));
            added.map_err(|message| {
                anyhow!("{message}. Set OPENAI_API_BASE and OPENAI_API_KEY, or describe [{name}] in the file that GOLDBOARD_JUDGES names")
            })?;
        }
        Ok(name.to_owned())
    }
}
