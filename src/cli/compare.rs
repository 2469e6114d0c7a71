//! `goldboard compare`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::bail;
use serde::Serialize;
use serde_json::json;

use super::details::DetailArgs;
use super::limits::LimitArgs;
use super::run_args::with_progress;
use super::task_args::{HiddenFileArgs, TaskArgs};
use super::{presets, render, terminal};
use crate::analysis::{
    Comparison, Disagreement, ErrorRow, Heading, Target, compare, comparison_page,
};
use crate::scoring::{ReadOptions, Scoring, Statistic, printable, thousands};

/// Of each run's items, in a terminal.
const LISTED_ITEMS: usize = 5;

/// Test whether two runs differ by more than chance
#[derive(clap::Args)]
#[command(after_help = presets::help())]
pub(super) struct Args {
    /// A folder with a task.toml
    task_dir: PathBuf,

    /// The first run. Differences are A minus B
    run_a: PathBuf,

    /// The second run
    run_b: PathBuf,

    /// Which figure of the measure to compare
    #[arg(long, value_enum, default_value = "value")]
    statistic: Figure,

    #[command(flatten)]
    details: DetailArgs,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    /// The files in each run's archive are parts of one run
    #[arg(long)]
    parts: bool,

    #[command(flatten)]
    limits: LimitArgs,

    #[command(flatten)]
    hidden: HiddenFileArgs,

    #[command(flatten)]
    task: TaskArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Figure {
    Value,
    Precision,
    Recall,
    MacroF1,
}

#[derive(Serialize)]
pub(super) struct Printed<'a> {
    signature: &'a str,
    #[serde(flatten)]
    comparison: &'a Comparison,
    /// The errors of B that A does not make, if the measure has items.
    only_a_right: Option<Vec<ErrorRow<'a>>>,
    only_b_right: Option<Vec<ErrorRow<'a>>>,
}

impl<'a> Printed<'a> {
    pub fn new(
        signature: &'a str,
        comparison: &'a Comparison,
        items: Option<&'a Disagreement>,
    ) -> Self {
        let rows = |side: usize| {
            Some(
                items?.only[side]
                    .iter()
                    .map(|it| ErrorRow::new(it))
                    .collect(),
            )
        };
        Self {
            signature,
            comparison,
            only_a_right: rows(0),
            only_b_right: rows(1),
        }
    }
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.task_dir.is_file() {
        let name = args.task_dir.display();
        bail!("{name} is a file: give the task's folder first, then the two runs");
    }
    let (details, limits) = (&args.details, args.limits.limits());
    let paths = [&args.run_a, &args.run_b].map(PathBuf::as_path);
    let spec = args.task.spec(Some(&args.task_dir), &args.hidden)?;
    let task = details.load(spec, &paths, &limits)?;
    let [a, b] = paths.map(|path| {
        let options = ReadOptions::new(limits).parts(args.parts);
        with_progress(path, options, |run, options| {
            details.score_with_items(&task, run, options)
        })
    });
    let (a, b, outcomes) = match (a?, b?) {
        ((Scoring::Scored(a), of_a), (Scoring::Scored(b), of_b)) => (a, b, of_a.zip(of_b)),
        ((a, _), (b, _)) => return reject([a, b], args.json),
    };
    terminal::print_problems(&[&a.problems[..], &b.problems].concat());

    let target = Target {
        measure: details.measure.clone(),
        statistic: args.statistic.into(),
    };
    let comparison = compare(a.tallies(), b.tallies(), &target, |_| true)?;
    let disagreement = outcomes.as_ref().map(|(a, b)| Disagreement::new(a, b));
    let names = match paths.map(Path::file_name) {
        [Some(a), Some(b)] if a != b => [a, b].map(|name| name.display().to_string()),
        _ => paths.map(|path| path.display().to_string()),
    };
    let names = names.each_ref().map(String::as_str);
    let heading = Heading {
        title: "Two runs compared",
        signature: &a.signature,
    };
    details.write(
        |delimiter| Some(disagreement.as_ref()?.table(delimiter)),
        || {
            comparison_page(&heading, &comparison, names, disagreement.as_ref(), |id| {
                task.text(id)
            })
        },
    )?;
    if args.json {
        terminal::print_json(&Printed::new(
            &a.signature,
            &comparison,
            disagreement.as_ref(),
        ))?;
    } else {
        let items = disagreement.as_ref().map(items).unwrap_or_default();
        let scores = render::comparison(&comparison, names);
        terminal::print(&format!("{scores}{items}\nsignature: {}\n", a.signature))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn reject(runs: [Scoring; 2], as_json: bool) -> anyhow::Result<ExitCode> {
    let problems = runs.map(|run| match run {
        Scoring::Rejected(problems) => problems,
        Scoring::Scored(_) => Vec::new(),
    });
    if as_json {
        terminal::print_json(&json!({ "problems": problems.concat() }))?;
        return Ok(terminal::verdict(false));
    }
    Ok(terminal::reject(&problems.concat()))
}

fn items(disagreement: &Disagreement) -> String {
    let mut text = String::new();
    for (side, [name, other]) in [["A", "B"], ["B", "A"]].into_iter().enumerate() {
        let counts = [disagreement.found()[side], disagreement.avoided()[side]];
        let [found, avoided] = counts.map(|count| thousands(count as u64));
        text += &format!("\nOnly {name} is right about: {found} in the gold, {avoided} spurious\n");
        let errors = &disagreement.only[side];
        for error in errors.iter().take(LISTED_ITEMS) {
            let row = ErrorRow::new(error);
            let item = match (&error.gold, row.differences.is_empty()) {
                (_, false) => row.differences,
                (Some(_), _) => format!("{} {}", row.gold_label, row.gold),
                (None, _) => format!("{} {}", row.predicted_label, row.predicted),
            };
            let line = format!("{}  {} in {other}: {}", row.document, row.kind, item.trim());
            text += &format!("  {}\n", printable(&line));
        }
        if errors.len() > LISTED_ITEMS {
            text += "  and more, which --errors FILE or --html FILE will list\n";
        }
    }
    text
}

impl From<Figure> for Statistic {
    fn from(figure: Figure) -> Self {
        match figure {
            Figure::Value => Self::Value,
            Figure::Precision => Self::Precision,
            Figure::Recall => Self::Recall,
            Figure::MacroF1 => Self::MacroF1,
        }
    }
}
