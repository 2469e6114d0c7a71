//! `goldboard submit`.

use std::fs::File;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, anyhow, bail};
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::Url;
use reqwest::blocking::multipart::{Form, Part};
use reqwest::blocking::{Client, RequestBuilder};
use serde::Deserialize;
use serde_json::Value;

use super::terminal;
use crate::domain::disclosure::Disclosed;
use crate::scoring::{Problem, printable};
use crate::service::runs::views::Status;

/// Upload a run to a Goldboard site, wait, and print the result
#[derive(clap::Args)]
pub(super) struct Args {
    /// The address of the phase's leaderboard or submit page
    #[arg(value_name = "PHASE_URL")]
    url: Url,

    /// The run's file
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
    // An error means that a provider is installed already.
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds far sooner than aws-lc"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = Client::builder()
        .timeout(None)
        .connect_timeout(Duration::from_secs(30))
        .build()?;
    let call = |request: RequestBuilder| answer(request.bearer_auth(args.token.trim()));

    let (form, bar) = form(&args)?;
    let sent = call(
        client
            .post(format!(
                "{site}/api/v1/competitions/{competition}/tracks/{track}/phases/{phase}/submissions"
            ))
            .multipart(form),
    );
    bar.finish_and_clear();
    let mut json = sent?;
    let mut submission =
        Submission::deserialize(&json).context("the site's answer is not a submission")?;
    let page = format!("{site}/submissions/{}", submission.id);
    while submission.status.is_pending() && !args.no_wait {
        let polled = call(client.get(format!(
            "{site}/api/v1/submissions/{}?wait=20",
            submission.id
        )));
        json = polled
            .with_context(|| format!("the run is stored, and its result will be at {page}"))?;
        submission = Submission::deserialize(&json)?;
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

fn form(args: &Args) -> anyhow::Result<(Form, ProgressBar)> {
    let file =
        File::open(&args.run).with_context(|| format!("cannot open {}", args.run.display()))?;
    let metadata = file.metadata()?;
    anyhow::ensure!(
        metadata.is_file(),
        "{} is not a file; zip a folder to send it",
        args.run.display()
    );
    let bar = ProgressBar::new(metadata.len());
    bar.set_style(ProgressStyle::with_template(
        "Uploading {wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left",
    )?);
    let file_name = args
        .run
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    let form = Form::new()
        .text("name", args.name.clone().unwrap_or_default())
        .text("parts", args.parts.to_string())
        .text(
            "replaces",
            args.replaces.map(|id| id.to_string()).unwrap_or_default(),
        )
        .part(
            "file",
            Part::reader_with_length(bar.wrap_read(file), metadata.len()).file_name(file_name),
        );
    Ok((form, bar))
}

fn answer(request: RequestBuilder) -> anyhow::Result<Value> {
    let response = request.send().context("cannot reach the site")?;
    let status = response.status();
    let json: Value = response
        .json()
        .map_err(|_| anyhow!("the site answered {status}, and not as Goldboard does"))?;
    match json["error"]["message"].as_str() {
        Some(message) => bail!("the site refused: {message}"),
        None => Ok(json),
    }
}

fn describe(submission: &Submission, page: &str) -> String {
    let (mut lines, decimals) = (Vec::new(), submission.decimals.min(17));
    for (name, measure) in &submission.measures {
        let rows = measure.lines();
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
