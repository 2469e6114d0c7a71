//! `goldboard docs`.

use std::process::ExitCode;

use anyhow::Context as _;

use super::terminal;
use crate::manual;

/// Print a page of the manual, or what a problem's code means
#[derive(clap::Args)]
pub(super) struct Args {
    /// A page, such as python, or a code, such as unknown-label [default: the list of pages]
    #[arg(value_name = "PAGE_OR_CODE")]
    name: Option<String>,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let name = args.name.as_deref().unwrap_or(manual::INDEX);
    // The pages link to each other by names such as `layouts.md#roles`.
    let text = match name.split_once(".md") {
        Some((page, _)) => manual::page(page),
        None => manual::page(name).or_else(|| manual::explanation(name)),
    };
    let text = text.with_context(|| {
        format!("there is no page or problem code named {name}; goldboard docs lists the pages")
    })?;
    terminal::print(&format!("{}\n", text.trim_end()))?;
    Ok(ExitCode::SUCCESS)
}
