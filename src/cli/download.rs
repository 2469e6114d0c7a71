//! `goldboard download`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::remote::PhaseArgs;
use super::terminal;
use crate::scoring::printable;

/// Download a phase's starting kit: its task folder, a sample run and a README
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    phase: PhaseArgs,

    /// A new or empty folder to unpack it in
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    for path in args.phase.phase()?.download(&args.folder)? {
        terminal::print(&format!("{}\n", printable(&path.to_string_lossy())))?;
    }
    Ok(ExitCode::SUCCESS)
}
