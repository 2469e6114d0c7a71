//! `goldboard score`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use serde_json::json;

use super::details::{DetailArgs, chosen_measure};
use super::judge_args::{check_verdicts_file, write_verdicts};
use super::run_args::RunArgs;
use super::runs_table::RunsTable;
use super::task_args::HiddenFileArgs;
use super::{presets, render, terminal};
use crate::analysis::{Heading, errors_table, run_page, with_intervals};
use crate::scoring::{Scoring, Task};

/// Check a run and score it against the gold, or rank several runs
#[derive(clap::Args)]
#[command(override_usage = "goldboard score [OPTIONS] TASK_DIR RUN...\n       \
                            goldboard score [OPTIONS] --preset NAME --gold FILE RUN...")]
#[command(after_help = presets::help())]
pub(super) struct Args {
    /// Give each score a 95% bootstrap interval
    #[arg(long)]
    intervals: bool,

    /// Print the ranked table of the runs as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,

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
    let (spec, runs) = args.run.split(&args.hidden)?;
    let is_table = runs.len() > 1 || args.csv;
    ensure!(
        !is_table || !(args.details.wants_files() || args.verdicts.is_some()),
        "--errors, --html and --verdicts are for one run, without --csv"
    );
    check_verdicts_file(args.verdicts.as_deref(), &spec, runs[0])?;
    let task = args.details.load(spec, &runs, &args.run.limits())?;
    let status = match is_table {
        true => score_several(&args, &task, &runs),
        false => score_one(&args, &task, runs[0]),
    };
    // The process ends here, and freeing a large gold piece by piece would only delay that.
    std::mem::forget(task.confined_by(None));
    status
}

fn score_several(args: &Args, task: &Task, paths: &[&Path]) -> anyhow::Result<ExitCode> {
    let (mut rows, mut listed) = (Vec::new(), Vec::new());
    for path in paths {
        let (measures, json, problems) = match args
            .run
            .read(path, |run, options| task.score(run, options))?
        {
            Scoring::Scored(mut report) => {
                chosen_measure(&report, args.details.measure.as_deref())?;
                if args.intervals {
                    report.measures = with_intervals(report.tallies(), |_| true);
                }
                let json = json!(report);
                (Some(report.measures), json, report.problems)
            }
            Scoring::Rejected(problems) => (None, json!({ "problems": problems }), problems),
        };
        match args.run.json {
            true => listed.push(json),
            false => terminal::print_problems(&problems),
        }
        rows.push((path.display().to_string(), measures));
    }
    let all_are_valid = rows.iter().all(|(_, measures)| measures.is_some());
    let table = RunsTable::new(rows, args.details.measure.as_deref());
    match (args.run.json, args.csv) {
        (true, _) => terminal::print_json(&listed)?,
        (_, true) => terminal::print(&table.csv(task.signature())?)?,
        _ => terminal::print(&table.text(task.signature()))?,
    }
    Ok(terminal::verdict(all_are_valid))
}

fn score_one(args: &Args, task: &Task, path: &Path) -> anyhow::Result<ExitCode> {
    let (details, mut verdicts) = (&args.details, None);
    let (scoring, outcomes) = args
        .run
        .read(path, |run, options| match details.wants_files() {
            _ if args.verdicts.is_some() => {
                let scoring;
                (scoring, verdicts) = task.judge(run, options)?;
                Ok((scoring, None))
            }
            true => details.score_with_items(task, run, options),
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
    chosen_measure(&report, details.measure.as_deref())?;
    if let Some((file, verdicts)) = args.verdicts.as_deref().zip(verdicts) {
        write_verdicts(file, &verdicts, path, &report.signature)?;
    }
    if args.intervals {
        report.measures = with_intervals(report.tallies(), |_| true);
    }
    details.write(
        |delimiter| Some(errors_table(outcomes.as_ref()?, delimiter)),
        || {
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
    Ok(ExitCode::SUCCESS)
}
