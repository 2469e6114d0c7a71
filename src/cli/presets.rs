//! `goldboard presets`: the kinds of task that are built in.

use std::process::ExitCode;

use super::terminal;
use crate::scoring::Preset;

/// List the presets, or print a task.toml to start from
#[derive(clap::Args)]
pub(super) struct Args {
    /// The preset whose task.toml to print
    name: Option<String>,
}

/// For the end of `--help`.
pub(super) fn help() -> String {
    let names = Vec::from_iter(Preset::all().iter().map(|preset| preset.name));
    format!(
        "Presets: {}. goldboard presets describes them.",
        names.join(", ")
    )
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let width = Preset::all()
        .iter()
        .map(|preset| preset.name.len())
        .max()
        .unwrap_or(0);
    let line = |preset: &Preset| format!("{:width$}  {}\n", preset.name, preset.summary);
    terminal::print(&match args.name {
        Some(name) => Preset::named(&name)?.starter(),
        None => Preset::all().iter().map(line).collect(),
    })?;
    Ok(ExitCode::SUCCESS)
}
