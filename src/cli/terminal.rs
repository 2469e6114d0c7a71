//! Standard output, standard error and exit codes.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use serde::Serialize;

use super::render::{self, ERROR};
use crate::scoring::judging::{JudgeError, TooManyUnresolved};
use crate::scoring::{Measures, Problem, TaskError, printable};

const REJECTED: u8 = 1;
const FAILED: u8 = 2;

/// Writes a result. Colours are dropped unless a terminal shows them, and a reader that has
/// seen enough and left is no error.
pub(crate) fn print(text: &str) -> anyhow::Result<()> {
    let mut out = anstream::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub(crate) fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    print(&(serde_json::to_string_pretty(value)? + "\n"))
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub(crate) fn eprint(text: &str) {
    let _ = anstream::stderr().lock().write_all(text.as_bytes());
}

/// Writes problems to standard error, as a compiler would.
pub(crate) fn print_problems(problems: &[Problem]) {
    eprint(&render::problems(problems));
    if problems
        .iter()
        .any(|it| it.code == "several-files" && it.fix.contains("parts"))
    {
        eprint("To say that they are parts, add --parts.\n");
    }
}

/// Writes a table for each measure to standard output.
pub(crate) fn print_measures(measures: &Measures) -> anyhow::Result<()> {
    print(&render::measures(measures))
}

/// Says why a run was not scored.
pub(crate) fn reject(problems: &[Problem]) -> ExitCode {
    print_problems(problems);
    eprint(&format!(
        "{ERROR}rejected{ERROR:#}: {}\n",
        render::problem_counts(problems)
    ));
    ExitCode::from(REJECTED)
}

/// The status for a verdict that has already been printed.
pub(crate) fn verdict(is_valid: bool) -> ExitCode {
    if is_valid {
        ExitCode::SUCCESS
    } else {
        ExitCode::from(REJECTED)
    }
}

/// Scoring wraps a judge's error in one of input and output.
fn has_cause(error: &anyhow::Error, start: &str) -> bool {
    error
        .chain()
        .any(|cause| cause.to_string().starts_with(start))
}

/// Reports an error that ended a command.
pub(crate) fn fail(error: &anyhow::Error) -> ExitCode {
    let message = match error.downcast_ref::<TaskError>() {
        Some(broken) => {
            print_problems(&broken.problems());
            if error.chain().count() > 1 {
                error.to_string()
            } else {
                "the task cannot be used".to_owned()
            }
        }
        None if has_cause(error, TooManyUnresolved::START) => {
            format!(
                "{error:#} Mend the judge, or give --accept-unresolved to score the run as it is."
            )
        }
        None if has_cause(error, &JudgeError::Unavailable(String::new()).to_string()) => {
            format!(
                "{error:#}\nRun the command again later. It goes on from the answers in the cache."
            )
        }
        None => format!("{error:#}"),
    };
    let lines: Vec<_> = message.lines().map(printable).collect();
    eprint(&format!("{ERROR}error{ERROR:#}: {}\n", lines.join("\n")));
    ExitCode::from(FAILED)
}
