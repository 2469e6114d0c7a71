//! `goldboard submit`.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, bail};
use serde::Deserialize;

use super::remote::{PhaseArgs, Upload};
use super::{terminal, validate};
use crate::analysis::figures;
use crate::domain::disclosure::Disclosed;
use crate::scoring::{Problem, printable};
use crate::service::runs::views::Status;

/// Upload a run to a Goldboard site, wait, and print the result
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    phase: PhaseArgs,

    #[command(flatten)]
    upload: Upload,

    /// Only have the site check the run, which uses no quota
    #[arg(long)]
    check: bool,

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
    let phase = args.phase.phase()?;
    if args.check {
        let checked = Deserialize::deserialize(phase.check(&args.upload)?);
        return validate::print(
            &checked.context("the site's answer is not a check")?,
            args.json,
        );
    }
    let mut json = phase.submit(&args.upload)?;
    let mut submission =
        Submission::deserialize(&json).context("the site's answer is not a submission")?;
    let page = phase.page_of(submission.id);
    let mut pause = Duration::ZERO;
    while submission.status.is_pending() && !args.no_wait {
        // A server on which many wait already answers at once.
        std::thread::sleep(std::mem::replace(&mut pause, Duration::from_secs(1)));
        let polled = phase.submission(submission.id, 20);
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
