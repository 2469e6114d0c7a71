//! `goldboard verify`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context as _;

use super::limits::LimitArgs;
use super::program_args::{LocalProgramArgs, ProgramArgs};
use super::terminal;
use crate::scoring::printable;
use crate::service::results::verify::verify;

/// The exit status for sealed files whose scores only an earlier version gives.
const NOT_REPRODUCED: u8 = 3;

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

    /// Run the organizers' own program, if the bundle has one, to recompute its scores
    #[arg(long)]
    run_programs: bool,

    #[command(flatten)]
    programs: ProgramArgs,

    #[command(flatten)]
    limits: LimitArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    // A bundle is somebody else's, so its program never runs outside the sandbox.
    let programs = LocalProgramArgs::confined(args.programs);
    let sandbox = |spec: &_| {
        args.run_programs
            .then(|| programs.sandbox(spec))
            .transpose()
    };
    let found = verify(
        &args.bundle,
        args.seal.as_deref(),
        &args.limits.limits(),
        &sandbox,
    )
    .with_context(|| format!("cannot verify {}", args.bundle.display()))?;
    let sound = found.findings.is_empty() && found.not_reproduced.is_empty();
    let status = match sound || !found.findings.is_empty() {
        true => terminal::verdict(sound),
        false => ExitCode::from(NOT_REPRODUCED),
    };
    if args.json {
        terminal::print_json(&found)?;
        return Ok(status);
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
            .earlier_signature
            .iter()
            .map(|signature| format!("scored by an earlier version: {signature}")),
    );
    lines.extend(
        found
            .not_reproduced
            .iter()
            .map(|difference| format!("in this version: {difference}")),
    );
    if !sound && found.findings.is_empty() {
        lines.push("intact: every file is as it was sealed. To recompute the scores, use the Goldboard that made them.".to_owned());
    }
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
    lines.extend(
        found
            .not_recomputed
            .iter()
            .map(|reason| format!("not recomputed: {reason}")),
    );
    if sound {
        let rescored = found.runs_rescored;
        lines.push(match found.not_rescored.len() {
            _ if found.not_recomputed.is_some() => "verified: every file and the ranking hold. The scores are taken as they were sealed".to_owned(),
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
    Ok(status)
}
