//! Why a task cannot be used.

use std::{fmt, io};

use super::Problem;
use super::wording::printable;
use crate::input::Source;
use crate::problems::Code;

/// A task's settings or files are broken. It can quote hidden files, so it is for organizers.
#[derive(Clone, Debug, PartialEq)]
pub struct TaskError {
    problems: Vec<Problem>,
}

impl TaskError {
    /// What is wrong, with at least one error.
    pub fn problems(&self) -> Vec<Problem> {
        self.problems.clone()
    }

    /// Passes problems on unless one of them is an error.
    pub fn check(mut problems: Vec<Problem>) -> Result<Vec<Problem>, Self> {
        problems.sort_by_key(|problem| problem.severity);
        if problems.iter().any(Problem::is_error) {
            Err(Self { problems })
        } else {
            Ok(problems)
        }
    }

    /// For `map_err`, where the machine cannot read one of a task's files.
    pub(crate) fn reading(file: &Source) -> impl Fn(io::Error) -> Self {
        |error| Self::unreadable(file.name(), &error)
    }

    pub(crate) fn unreadable(name: &str, error: &io::Error) -> Self {
        let fix = "Check that the file is there and may be read.";
        Problem::error(
            Code::UnreadableFile,
            format!("The file cannot be read: {error}."),
            fix,
        )
        .in_file(name)
        .into()
    }
}

impl From<Problem> for TaskError {
    fn from(problem: Problem) -> Self {
        Self {
            problems: vec![problem],
        }
    }
}

impl fmt::Display for TaskError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors: Vec<_> = self
            .problems
            .iter()
            .filter(|problem| problem.is_error())
            .map(Problem::to_string)
            .collect();
        f.write_str(&errors.join("\n"))
    }
}

impl std::error::Error for TaskError {}

pub(crate) fn bad_settings(message: impl Into<String>, fix: impl Into<String>) -> TaskError {
    Problem::error(Code::BadSettings, message, fix).into()
}

/// For settings that are not TOML, or have a value of the wrong type.
pub(crate) fn unreadable_settings(cause: &str) -> TaskError {
    bad_settings(
        format!(
            "The settings cannot be read: {}.",
            printable(cause.trim_end())
        ),
        "A task.toml has preset, optionally rules and the settings of that preset, and paths in quotes under [files].",
    )
}
