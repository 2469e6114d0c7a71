//! `goldboard gauge distill`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::panel_args::json_in;
use super::results::write_file;
use crate::cli::terminal;
use crate::scoring::batch::Judged;
use crate::scoring::batch::distill::{Example, Training, chats};
use crate::scoring::read_text;

const MERGED: &str = "train_ensemble";
const PER_ANNOTATOR: &str = "train_per_annotator";

/// Turn an ensemble's results into a training set, and the settings that train a small judge on it
#[derive(clap::Args)]
pub(super) struct Args {
    /// A folder of results from `goldboard gauge`, or a JSON array of training records. Repeatable
    #[arg(long, value_name = "PATH", required = true)]
    dataset: Vec<PathBuf>,

    /// A Jinja template of the prompt, which the trained judge must be given too [default: the built-in short one]
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,

    /// Training settings in JSON, with the original's keys [default: the original's values]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// The model to start from
    #[arg(
        long,
        value_name = "NAME",
        default_value = "unsloth/Meta-Llama-3.1-8B-Instruct"
    )]
    base_model: String,

    /// The name of the trained adapter's folder
    #[arg(long, value_name = "NAME", default_value = "adapter")]
    model_name: String,

    /// Where the training sets and train.yaml go
    #[arg(long, value_name = "DIR")]
    output_dir: PathBuf,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let training: Training = args
        .config
        .as_deref()
        .map(json_in)
        .transpose()?
        .unwrap_or_default();
    let template = args.template.as_deref().map(read_text).transpose()?;
    let (mut merged, mut per_annotator) = (Vec::new(), Vec::new());
    for path in &args.dataset {
        if !path.is_dir() {
            merged.extend(json_in::<Vec<Example>>(path)?);
            continue;
        }
        for judged in results_in(path)? {
            merged.extend(judged.merged_example());
            per_annotator.extend(judged.annotator_examples());
        }
    }
    ensure!(
        !merged.is_empty(),
        "there is no judgement with a score to train on"
    );
    let settings = training.for_trl(
        &args.base_model,
        &format!("{MERGED}.jsonl"),
        &args.model_name,
    )?;
    let mut files = vec![("train.yaml".to_owned(), settings)];
    for (name, examples) in [(MERGED, &merged), (PER_ANNOTATOR, &per_annotator)] {
        if !examples.is_empty() {
            files.push((
                format!("{name}.json"),
                serde_json::to_string_pretty(examples)? + "\n",
            ));
            files.push((
                format!("{name}.jsonl"),
                chats(examples, template.as_deref())?,
            ));
        }
    }
    let inputs = Vec::from_iter(args.dataset.iter().filter_map(|it| it.canonicalize().ok()));
    let is_input = |path: &Path| path.canonicalize().is_ok_and(|real| inputs.contains(&real));
    ensure!(
        !is_input(&args.output_dir)
            && !files
                .iter()
                .any(|(name, _)| is_input(&args.output_dir.join(name))),
        "{} holds an input: choose another folder to write to",
        args.output_dir.display()
    );
    for (name, text) in files {
        write_file(&args.output_dir.join(name), text)?;
    }
    terminal::print(&format!(
        "{} merged examples, {} per annotator. To train, in {}: trl sft --config train.yaml\n",
        merged.len(),
        per_annotator.len(),
        args.output_dir.display()
    ))
}

/// In the order of their names.
fn results_in(folder: &Path) -> Result<Vec<Judged>> {
    let paths = fs::read_dir(folder).and_then(|all| all.map(|it| Ok(it?.path())).collect());
    let mut paths: Vec<_> = paths.with_context(|| format!("cannot read {}", folder.display()))?;
    paths.retain(|path| path.extension().is_some_and(|end| end == "json"));
    paths.sort();
    let read = |path: &PathBuf| json_in(path).context("a file is no result of `goldboard gauge`");
    paths.iter().map(read).collect()
}
