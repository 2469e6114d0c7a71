//! `goldboard gauge meta-eval`.

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::panel_args::PanelArgs;
use super::results::{SUMMARY, write_file};
use crate::analysis::{scatter_plot, with_intervals};
use crate::cli::terminal;
use crate::scoring::batch::{Agreement, Protocol, RatedBatch};
use crate::scoring::{Level, printable};

/// Run a judge over rated records, and report how well it agrees with the people who rated them
#[derive(clap::Args)]
pub(super) struct Args {
    /// Correlate all items, the items of each input, or the systems' means
    #[arg(long, default_value = "flat", value_parser = PossibleValuesParser::new(["flat", "grouped", "system"])
        .try_map(|name| serde_json::from_value::<Level>(name.into())))]
    correlation: Level,

    /// Correlate within each value of this field, and average. With "id", the part before the last hyphen
    #[arg(long, value_name = "FIELD")]
    subset_by: Option<String>,

    /// The key under score that the aspect is held against [default: the aspect's name]
    #[arg(long, value_name = "NAME")]
    rating: Option<String>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    panel: PanelArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let protocol = Protocol {
        level: args.correlation,
        subset_by: args.subset_by,
        rating: args.rating,
    };
    let flags = &args.panel;
    let rated = RatedBatch::read(&flags.data()?, &flags.aspects()?, protocol, &flags.limits())?;
    let (judged, judge) = flags.assess(&rated.batch)?;
    let tallies = rated.tallies(&judged);
    let measures = with_intervals(&tallies, |_| true);
    let agreement = Agreement {
        judge,
        data: judged
            .first()
            .context("no record is rated")?
            .dataset
            .clone(),
        correlation: args.correlation,
        judgements: judged.len() as u64,
        unresolved: judged
            .iter()
            .filter(|it| it.assessment.score.is_none())
            .count() as u64,
        primary: measures.keys().next().cloned().unwrap_or_default(),
        measures,
    };
    let folder = flags.output_dir.join(SUMMARY);
    write_file(
        &folder.join("scatter.svg"),
        scatter_plot(&tallies, &agreement.measures)? + "\n",
    )?;
    write_file(
        &folder.join("agreement.json"),
        serde_json::to_string_pretty(&agreement)? + "\n",
    )?;
    if agreement.unresolved > 0 {
        terminal::eprint(&format!(
            "warning: {} of {} judgements have no score, and are left out\n",
            agreement.unresolved, agreement.judgements
        ));
    }
    if args.json {
        return terminal::print_json(&agreement);
    }
    terminal::print_measures(&agreement.measures)?;
    terminal::print(&format!("\njudge: {}\n", printable(&agreement.judge)))
}
