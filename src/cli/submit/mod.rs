//! `goldboard submit`.

mod client;
mod sending;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, bail};
use reqwest::Url;
use serde::Deserialize;

use self::client::Api;
use super::terminal;
use crate::analysis::figures;
use crate::domain::disclosure::Disclosed;
use crate::scoring::{Problem, printable};
use crate::service::runs::views::Status;

/// Upload a run to a Goldboard site, wait, and print the result
#[derive(clap::Args)]
pub(super) struct Args {
    /// The address of the phase's leaderboard or submit page
    #[arg(value_name = "PHASE_URL")]
    url: Url,

    /// The run's file, or a folder to send as a zip
    run: PathBuf,

    /// An API token from your account page
    #[arg(long, env = "GOLDBOARD_TOKEN", hide_env_values = true)]
    token: String,

    /// The run's name [default: the file's]
    #[arg(long)]
    name: Option<String>,

    /// The archive's files are parts of one run
    #[arg(long)]
    parts: bool,

    /// In a blind phase, a submission to withdraw if this run is valid
    #[arg(long, value_name = "ID")]
    replaces: Option<u64>,

    /// Seconds to keep trying while the site cannot be reached
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    retry_for: u64,

    /// Stop once the run is stored
    #[arg(long)]
    no_wait: bool,

    /// Print the submission as JSON
    #[arg(long)]
    json: bool,
}

/// What this command reads of the API's submission.
#[derive(Deserialize)]
struct Submission {
    id: u64,
    status: Status,
    progress: Option<String>,
    receipt: Receipt,
    problems: Vec<Problem>,
    measures: Disclosed,
    decimals: usize,
    signature: Option<String>,
}

#[derive(Deserialize)]
struct Receipt {
    sha256: String,
    received_at: String,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let site = args.url.origin().ascii_serialization();
    let ["c", competition, "t", track, phase, ..] = args
        .url
        .path_segments()
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()[..]
    else {
        bail!(
            "{} is not a phase's address, which looks like https://HOST/c/COMPETITION/t/TRACK/PHASE",
            args.url
        );
    };
    let api = Api::new(&site, &args.token, Duration::from_secs(args.retry_for))?;
    let phase = format!("/competitions/{competition}/tracks/{track}/phases/{phase}");
    let mut json = sending::send(&api, &phase, &args)?;
    let mut submission =
        Submission::deserialize(&json).context("the site's answer is not a submission")?;
    let page = format!("{site}/submissions/{}", submission.id);
    let mut pause = Duration::ZERO;
    while submission.status.is_pending() && !args.no_wait {
        // A server on which many wait already answers at once.
        std::thread::sleep(std::mem::replace(&mut pause, Duration::from_secs(1)));
        let polled = api.get(&format!("/submissions/{}?wait=20", submission.id));
        json = polled
            .with_context(|| format!("the run is stored, and its result will be at {page}"))?;
        let before = std::mem::replace(&mut submission, Submission::deserialize(&json)?);
        if let Some(progress) = submission
            .progress
            .as_ref()
            .filter(|_| submission.progress != before.progress)
        {
            terminal::eprint(&format!("{}\n", printable(progress)));
        }
    }

    if args.json {
        terminal::print_json(&json)?;
    } else {
        terminal::print_problems(&submission.problems);
        terminal::print(&describe(&submission, &page))?;
    }
    if submission.status == Status::Failed {
        bail!(
            "the run is stored, but scoring it failed; it has cost nothing, and the organizers can retry it"
        );
    }
    Ok(terminal::verdict(submission.status != Status::Rejected))
}

fn describe(submission: &Submission, page: &str) -> String {
    let (mut lines, decimals) = (Vec::new(), submission.decimals.min(17));
    for (name, measure) in &submission.measures {
        let rows = measure.lines();
        if rows.is_empty() {
            lines.extend([
                format!(
                    "{name}  {}",
                    figures::score(measure.main.value, decimals as u8)
                ),
                String::new(),
            ]);
            continue;
        }
        let width = rows
            .iter()
            .map(|(label, _)| label.chars().count())
            .chain([name.len()])
            .max()
            .unwrap_or(0);
        lines.push(format!("{name:<width$}  Precision     Recall         F1"));
        let numbers = |rates: crate::domain::disclosure::RatesView| {
            [rates.precision, rates.recall, rates.f1]
                .map(|it| format!("{it:>11.decimals$}"))
                .concat()
        };
        lines.extend(
            rows.into_iter()
                .map(|(label, rates)| format!("{label:<width$}{}", numbers(rates))),
        );
        lines.push(String::new());
    }
    let note = if submission.status == Status::Accepted {
        " (valid; the score is withheld for now)"
    } else {
        ""
    };
    lines.push(format!("status:    {}{note}", submission.status));
    lines.extend(
        submission
            .signature
            .iter()
            .map(|signature| format!("signature: {signature}")),
    );
    lines.push(format!("received:  {}", submission.receipt.received_at));
    lines.push(format!("sha256:    {}", submission.receipt.sha256));
    lines.push(format!("page:      {page}"));
    lines
        .iter()
        .map(|line| format!("{}\n", printable(line)))
        .collect()
}
