//! `goldboard verify`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context as _;

use super::limits::LimitArgs;
use super::terminal;
use crate::scoring::printable;
use crate::service::results::verify::verify;

/// Recompute a sealed results bundle offline, and name whatever was altered
#[derive(clap::Args)]
pub(super) struct Args {
    /// The bundle's zip, or a folder it was unpacked into
    bundle: PathBuf,

    /// The seal from the published results, which the bundle must have
    #[arg(long, value_name = "SHA256")]
    seal: Option<String>,

    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    limits: LimitArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let found = verify(&args.bundle, args.seal.as_deref(), &args.limits.limits())
        .with_context(|| format!("cannot verify {}", args.bundle.display()))?;
    let sound = found.findings.is_empty();
    if args.json {
        terminal::print_json(&found)?;
        return Ok(terminal::verdict(sound));
    }
    let mut lines = vec![
        format!("results:    {}", found.title),
        format!("signature:  {}", found.signature),
        format!("commitment: {}", found.commitment),
        format!("seal:       {}", found.seal),
        String::new(),
    ];
    lines.extend(
        found
            .findings
            .iter()
            .map(|finding| format!("altered: {finding}")),
    );
    lines.extend(
        found
            .not_rescored
            .iter()
            .map(|run| format!("not rescored: {run} was released without its file")),
    );
    if sound {
        let rescored = found.runs_rescored;
        lines.push(match found.not_rescored.len() {
    0 => format!("verified: every file, the scores of all {rescored} runs and the ranking hold"),
    withheld => format!(
        "verified: the files that are there, the scores of {rescored} of {} runs and the ranking hold",
        rescored + withheld
    ),
});
        lines.extend(args.seal.is_none().then(|| {
            "Compare the seal with the one on the results page, or pass it as --seal.".to_owned()
        }));
    }
    terminal::print(
        &lines
            .iter()
            .map(|line| format!("{}\n", printable(line)))
            .collect::<String>(),
    )?;
    Ok(terminal::verdict(sound))
}
