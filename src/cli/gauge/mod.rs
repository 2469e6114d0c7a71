//! `goldboard gauge`: OpeNLGauge on a file of records, with the original's flags.

mod distill;
mod meta_eval;
mod panel_args;
mod results;

use std::process::ExitCode;

use anyhow::ensure;
use panel_args::PanelArgs;

use super::terminal;
use crate::scoring::batch::Batch;
use crate::scoring::kinds::aspects::AspectEntry;
use crate::scoring::kinds::openlgauge::Aspect;

/// Score generated text on named aspects, and mark its errors
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub(super) struct Args {
    #[command(subcommand)]
    step: Option<Step>,

    #[command(flatten)]
    panel: PanelArgs,
}

#[derive(clap::Subcommand)]
enum Step {
    /// List the built-in aspects, or print one as an aspect file
    Aspects {
        /// Such as summarisation/fluency
        name: Option<String>,
    },
    Distill(distill::Args),
    MetaEval(Box<meta_eval::Args>),
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    match args.step {
        Some(Step::Aspects { name }) => aspects(name)?,
        Some(Step::Distill(args)) => distill::run(&args)?,
        Some(Step::MetaEval(args)) => meta_eval::run(*args)?,
        None => assess(&args.panel)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn assess(args: &PanelArgs) -> anyhow::Result<()> {
    let aspects = args.aspects()?;
    ensure!(!aspects.is_empty(), panel_args::NO_ASPECT);
    let batch = Batch::read(&args.data()?, &aspects, &args.limits())?;
    let (judged, _) = args.assess(&batch)?;
    terminal::print(&results::summary(&judged))
}

fn aspects(name: Option<String>) -> anyhow::Result<()> {
    if let Some(name) = name {
        let found = Aspect::resolve(&AspectEntry::Named(name))?;
        return found.iter().try_for_each(terminal::print_json);
    }
    let lines =
        Aspect::stock().map(|(name, it)| format!("{name}: {}\n", it.text("aspect_definition")));
    terminal::print(&lines.collect::<String>())
}
