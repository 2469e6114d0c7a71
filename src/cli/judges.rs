//! `goldboard judges`.

use std::process::ExitCode;

use anyhow::bail;

use super::judge_args::JudgesFile;
use super::terminal;
use crate::scoring::judging::{Answer, Chat, JudgeKind, Question, Role};
use crate::scoring::printable;

/// List the judges of generated text, or try one
#[derive(clap::Args)]
pub(super) struct Args {
    /// Put one question to this judge, fetching its model if need be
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
    let question = match judge.is_chat() {
        true => Question::Chat(Chat {
            messages: vec![Role::User.says("Reply with the one word: ready")],
            ..Chat::default()
        }),
        false => Question::Entails {
            premise: "The patient has had a dry cough for two weeks.".into(),
            claim: "The patient has a cough.".to_owned(),
        },
    };
    if let [Answer::Declined(reason)] = &judge.ask("Checking", &[question])?[..] {
        bail!("the judge gave no answer. {reason}");
    }
    terminal::print(&format!(
        "{} answers\n",
        printable(&judge.identity().signature())
    ))?;
    Ok(ExitCode::SUCCESS)
}
