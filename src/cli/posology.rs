//! `goldboard posology`: the flags of the posology benchmark's `evaluate.py`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};

use super::limits::LimitArgs;
use super::run_args::with_progress;
use super::terminal;
use crate::scoring::{FileRole, QueryReport, ReadOptions, Scoring, Settings, Source, TaskSpec};

const PRESET: &str = "posology";

/// Score structured dosage instructions, and write a report on the wrong ones
#[derive(clap::Args)]
pub(super) struct Args {
    /// A JSON list of objects with query and entities
    #[arg(long, value_name = "FILE")]
    predictions: PathBuf,

    /// Where to write the wrong queries, with their gold and predicted fields
    #[arg(long = "output_file", alias = "output-file", value_name = "FILE")]
    output_file: Option<PathBuf>,

    /// The gold, in the same form [default: that of the task.toml in the current folder]
    #[arg(long, value_name = "FILE")]
    gold: Option<PathBuf>,

    /// The files in the predictions' archive are parts of one run
    #[arg(long)]
    parts: bool,

    #[command(flatten)]
    limits: LimitArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let spec = match &args.gold {
        Some(gold) => TaskSpec::new(
            Settings::new(PRESET),
            [(FileRole::Gold, Source::new(gold))].into(),
        ),
        None if Path::new("task.toml").exists() => TaskSpec::from_folder(Path::new(""))?,
        None => {
            bail!("there is no gold: give --gold FILE, or run this in a folder with a task.toml")
        }
    };
    ensure!(
        [PRESET, "json-extraction"].contains(&spec.settings.preset.as_str()),
        "the task in this folder has the preset {}: use goldboard score, or give --gold FILE",
        spec.settings.preset
    );
    if let Some(output) = args
        .output_file
        .as_ref()
        .and_then(|path| path.canonicalize().ok())
    {
        let mut inputs = spec
            .files
            .values()
            .map(Source::path)
            .chain([&*args.predictions, Path::new("task.toml")]);
        if let Some(input) =
            inputs.find(|input| input.canonicalize().is_ok_and(|input| input == output))
        {
            bail!(
                "--output_file would overwrite {}: choose another name",
                input.display()
            );
        }
    }
    let limits = args.limits.limits();
    let task = QueryReport::load(&spec, &limits)?;
    terminal::print_problems(&task.problems);

    let options = ReadOptions::new(limits).parts(args.parts);
    let (scoring, errors) = with_progress(&args.predictions, options, |run, options| {
        task.score(run, options, args.output_file.is_some())
    })?;
    let report = match scoring {
        Scoring::Scored(report) => report,
        Scoring::Rejected(problems) => return Ok(terminal::reject(&problems)),
    };
    terminal::print_problems(&report.problems);
    terminal::print_measures(&report.measures)?;
    terminal::print(&super::render::footer(&report))?;
    if let Some(path) = &args.output_file {
        fs::write(path, errors).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(ExitCode::SUCCESS)
}
