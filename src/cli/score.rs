//! `goldboard score`.

use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use super::run_args::{HiddenFileArgs, RunArgs};
use super::terminal;
use crate::scoring::{Rules, Scoring, Task};

/// Check a run and score it against the gold
#[derive(clap::Args)]
#[command(override_usage = "goldboard score [OPTIONS] TASK_DIR RUN\n       \
                            goldboard score [OPTIONS] --gold FILE --entities FILE RUN")]
pub(super) struct Args {
    /// Plain set arithmetic, or that of the task's original scorer [default: the task's, else exact]
    #[arg(long, value_parser = PossibleValuesParser::new(["exact", "official"]).try_map(|name| name.parse::<Rules>()))]
    rules: Option<Rules>,

    #[command(flatten)]
    hidden: HiddenFileArgs,

    #[command(flatten)]
    run: RunArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut spec = args.run.spec(Some(&args.hidden))?;
    spec.settings.rules = args.rules.unwrap_or(spec.settings.rules);
    let task = Task::load(&spec, &args.run.limits())?;
    terminal::print_problems(task.problems());

    match args.run.read(|run, options| task.score(run, options))? {
        Scoring::Scored(report) if args.run.json => terminal::print_json(&report)?,
        Scoring::Scored(report) => {
            terminal::print_problems(&report.problems);
            terminal::print_measures(&report.measures)?;
            terminal::print(&format!("\nsignature: {}\n", report.signature))?;
        }
        Scoring::Rejected(problems) if args.run.json => {
            terminal::print_json(&json!({ "problems": problems }))?;
            return Ok(terminal::verdict(false));
        }
        Scoring::Rejected(problems) => return Ok(terminal::reject(&problems)),
    }
    Ok(ExitCode::SUCCESS)
}
