//! `goldboard doclens generate`, and the original's config file for it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, anyhow, bail};

use crate::cli::doclens::steps::{Done, Generation};
use crate::cli::judge_args::JudgeArgs;
use crate::judge::Entry;
use crate::scoring::read_text;

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
pub(super) struct Args {
    /// A flat YAML map of these options, which the command line overrides
    #[arg(long, alias = "config", value_name = "FILE")]
    config_file: Option<PathBuf>,

    /// The inputs
    #[arg(long, value_name = "FILE")]
    eval_file: Option<PathBuf>,

    /// A prompt file of the original's, in place of the built-in prompt
    #[arg(long, value_name = "FILE")]
    prompt_file: Option<PathBuf>,

    /// Where the result file goes [default: result]
    #[arg(long, value_name = "DIR")]
    result_dir: Option<PathBuf>,

    /// The start of its name. If that is acibench, mimic or meqsum, it chooses the built-in prompt
    #[arg(long, value_name = "NAME")]
    dataset_and_tag: Option<String>,

    /// The name of a chat judge, or else a model for OPENAI_API_KEY and OPENAI_API_BASE
    #[arg(long, value_name = "NAME")]
    model: Option<String>,

    /// How many of the prompt file's demonstrations to keep [default: 0]
    #[arg(long, value_name = "N")]
    shot: Option<usize>,

    /// OPENAI_API_BASE is an Azure resource
    #[arg(long)]
    azure: bool,

    /// The Azure deployment [default: the model]
    #[arg(long, value_name = "NAME")]
    deploy_name: Option<String>,

    /// The longest output [default: 2000]
    #[arg(long, value_name = "N")]
    max_new_tokens: Option<u32>,

    /// Take only this many examples, at random
    #[arg(long, value_name = "N")]
    quick_test: Option<usize>,

    /// Decides which those are [default: 42]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    #[command(flatten)]
    terms: JudgeArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<Done> {
    let mut config = args
        .config_file
        .as_deref()
        .map_or(Ok(Config::default()), Config::read)?;
    let eval_file: PathBuf = config
        .or("eval_file", args.eval_file)?
        .context("give --eval_file")?;
    let model: String = config.or("model", args.model)?.context("give --model")?;
    let stem = eval_file.file_stem().unwrap_or_default().to_string_lossy();
    let tag = config
        .or("dataset_and_tag", args.dataset_and_tag)?
        .unwrap_or(stem.into_owned());
    let prompt_file = config.or("prompt_file", args.prompt_file)?;
    let result_dir = config.or("result_dir", args.result_dir)?;
    let deployment = config.or("deploy_name", args.deploy_name)?;
    let generation = Generation {
        eval_file: &eval_file,
        prompt_file: prompt_file.as_deref(),
        result_dir: result_dir.as_deref().unwrap_or(Path::new("result")),
        dataset_and_tag: &tag,
        dataset: super::dataset_named(tag.split(['-', '_']).next().unwrap_or_default()),
        model: &model,
        shot: config.or("shot", args.shot)?.unwrap_or(0),
        azure: config
            .or("azure", args.azure.then_some(true))?
            .unwrap_or(false),
        max_new_tokens: config
            .or("max_new_tokens", args.max_new_tokens)?
            .unwrap_or(2000),
        quick_test: config
            .or("quick_test", args.quick_test)?
            .filter(|&count| count > 0),
        seed: config.or("seed", args.seed)?.unwrap_or(42),
    };
    if let Some((key, (line, _))) = config.0.first_key_value() {
        bail!("line {line} of the config file: there is no option {key} (see --help)");
    }
    let mut judges = args.terms.file.load()?;
    if !judges.list().iter().any(|judge| judge.name == model) {
        let entry = Entry::from_environment(&model, generation.azure, deployment.as_deref());
        let added = judges.add(&model, entry, Path::new("."));
        added.map_err(|message| {
            anyhow!("no judge has that name, and as an OpenAI model {message}")
        })?;
    }
    generation.run(&args.terms.judging(&judges, &[&model])?)
}

/// The line and value of each key that has not been taken. A null has no value.
#[derive(Default)]
struct Config(BTreeMap<String, (usize, Option<String>)>);

impl Config {
    fn read(path: &Path) -> anyhow::Result<Self> {
        let mut values = BTreeMap::new();
        for (number, line) in (1..).zip(read_text(path)?.lines().map(str::trim)) {
            if line.is_empty() || line.starts_with('#') || line == "---" {
                continue;
            }
            let entry = line
                .split_once(':')
                .and_then(|(key, value)| Some((key.trim(), scalar(value)?)));
            let (key, value) = entry.with_context(|| {
                format!(
                    "line {number} of {} is not one option and its value, as in shot: 2",
                    path.display()
                )
            })?;
            values.insert(key.to_owned(), (number, value));
        }
        Ok(Self(values))
    }

    /// The flag's value, or else the file's.
    fn or<T: FromStr>(&mut self, key: &str, flag: Option<T>) -> anyhow::Result<Option<T>> {
        let (None, Some((line, Some(value)))) = (&flag, self.0.remove(key)) else {
            return Ok(flag);
        };
        let parsed = value.parse().ok().map(Some);
        parsed.with_context(|| format!("line {line} of the config file: {key} cannot be {value}"))
    }
}

/// None for what is not a YAML scalar on one line.
fn scalar(text: &str) -> Option<Option<String>> {
    if let Some(quote) = text
        .trim_start()
        .chars()
        .next()
        .filter(|c| "\"'".contains(*c))
    {
        let (inside, rest) = text.trim_start()[1..].split_once(quote)?;
        let ends_there = rest.trim().is_empty() || rest.trim().starts_with('#');
        return ends_there.then(|| Some(inside.to_owned()));
    }
    let plain = text.split(" #").next()?.trim();
    match plain.to_lowercase().as_str() {
        "" | "~" | "null" | "none" => Some(None),
        "true" | "yes" => Some(Some("true".to_owned())),
        "false" | "no" => Some(Some("false".to_owned())),
        _ => (!plain.starts_with(['[', '{', '|', '>', '&', '*'])).then(|| Some(plain.to_owned())),
    }
}
