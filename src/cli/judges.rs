//! `goldboard judges`.

use std::process::ExitCode;

use anyhow::bail;

use super::judge_args::JudgesFile;
use super::terminal;
use crate::scoring::judging::{ClaimVerdict, JudgeKind};
use crate::scoring::kinds::doclens::claims::Examiner;
use crate::scoring::kinds::doclens::{Dataset, Method};
use crate::scoring::{Rules, printable};

const TEXT: &str = "The patient has had a dry cough for two weeks.";
/// With whether the text supports each.
const CLAIMS: [(&str, bool); 2] = [
    ("The patient has a cough.", true),
    ("The patient takes lisinopril.", false),
];

/// List the judges of generated text, or try one
#[derive(clap::Args)]
pub(super) struct Args {
    /// Have this judge decide two claims, fetching its model if need be
    #[arg(long, value_name = "NAME")]
    check: Option<String>,

    #[command(flatten)]
    file: JudgesFile,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let judges = args.file.load()?;
    let Some(name) = args.check else {
        for judge in judges.list_confirmed() {
            let kind = match judge.kind {
                JudgeKind::Entailment => "entailment",
                JudgeKind::Chat => "chat",
            };
            let place = if judge.leaves_machine {
                "another"
            } else {
                "this"
            };
            let line = format!(
                "{}: {} ({kind}, on {place} machine)",
                judge.name, judge.model
            );
            terminal::print(&(printable(&line) + "\n"))?;
        }
        return Ok(ExitCode::SUCCESS);
    };
    let judging = judges.judging();
    let judge = judging.judge(&name)?;
    let examiner = Examiner {
        judge: &judge,
        method: Method::new(Rules::Exact, Dataset::General),
        prompt: None,
    };
    let claims = CLAIMS.map(|(claim, _)| claim.to_owned());
    let verdicts = examiner.judge_claims(&[(TEXT, &claims)])?.concat();
    for (ClaimVerdict { claim, judgement }, (_, is_supported)) in verdicts.iter().zip(CLAIMS) {
        if let Some(reason) = judgement.failure() {
            let reply: String = judgement.reply.chars().take(200).collect();
            let quoted = if reply.trim().is_empty() {
                String::new()
            } else {
                format!(" It said: {}", printable(&reply))
            };
            bail!("the judge gave no verdict. {reason}{quoted}");
        }
        if judgement.is_supported() != is_supported {
            terminal::eprint(&format!(
                "warning: it judges \"{claim}\" wrongly against \"{TEXT}\"\n"
            ));
        }
    }
    terminal::print(&format!(
        "{} answers\n",
        printable(&judge.identity().signature())
    ))?;
    Ok(ExitCode::SUCCESS)
}
