//! `goldboard score`.

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::details::DetailArgs;
use super::judge_args::{check_verdicts_file, write_verdicts};
use super::run_args::{HiddenFileArgs, RunArgs};
use super::{render, terminal};
use crate::analysis::{Heading, errors_table, run_page, with_intervals};
use crate::scoring::Scoring;

/// Check a run and score it against the gold
#[derive(clap::Args)]
#[command(override_usage = "goldboard score [OPTIONS] TASK_DIR RUN\n       \
                            goldboard score [OPTIONS] --gold FILE --entities FILE RUN")]
pub(super) struct Args {
    /// Give each score a 95% bootstrap interval
    #[arg(long)]
    intervals: bool,

    /// Write a judge's verdict on each claim, sentence or output: as a web page if the name ends in .html, else as JSON
    #[arg(long, value_name = "FILE")]
    verdicts: Option<PathBuf>,

    #[command(flatten)]
    details: DetailArgs,

    #[command(flatten)]
    hidden: HiddenFileArgs,

    #[command(flatten)]
    run: RunArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let details = &args.details;
    let spec = args.run.spec(Some(&args.hidden))?;
    check_verdicts_file(args.verdicts.as_deref(), &spec, args.run.path())?;
    let task = details.load(spec, &[args.run.path()], &args.run.limits())?;
    let mut verdicts = None;
    let (scoring, outcomes) = args.run.read(|run, options| match details.wants_files() {
        _ if args.verdicts.is_some() => {
            let scoring;
            (scoring, verdicts) = task.judge(run, options)?;
            Ok((scoring, None))
        }
        true => details.score_with_items(&task, run, options),
        false => Ok((task.score(run, options)?, None)),
    })?;
    let mut report = match scoring {
        Scoring::Scored(report) => report,
        Scoring::Rejected(problems) if args.run.json => {
            terminal::print_json(&json!({ "problems": problems }))?;
            return Ok(terminal::verdict(false));
        }
        Scoring::Rejected(problems) => return Ok(terminal::reject(&problems)),
    };
    details.check_measure(&report)?;
    if let Some((path, verdicts)) = args.verdicts.as_deref().zip(verdicts) {
        write_verdicts(path, &verdicts, args.run.path(), &report.signature)?;
    }
    if args.intervals {
        report.measures = with_intervals(report.tallies(), |_| true);
    }
    details.write(
        |delimiter| Some(errors_table(outcomes.as_ref()?, delimiter)),
        || {
            let path = args.run.path();
            let heading = Heading {
                title: &path
                    .file_name()
                    .unwrap_or(path.as_os_str())
                    .to_string_lossy(),
                signature: &report.signature,
            };
            let measures = with_intervals(report.tallies(), |_| true);
            run_page(&heading, &measures, outcomes.as_ref(), |id| task.text(id))
        },
    )?;
    if args.run.json {
        terminal::print_json(&report)?;
    } else {
        terminal::print_problems(&report.problems);
        terminal::print_measures(&report.measures)?;
        terminal::print(&render::footer(&report))?;
    }
    // The process ends here, and freeing a large gold piece by piece would only delay that.
    std::mem::forget(task.confined_by(None));
    Ok(ExitCode::SUCCESS)
}
