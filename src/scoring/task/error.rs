//! Why a task cannot be used.

use std::{fmt, io};

use crate::scoring::Problem;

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
    pub(in crate::scoring) fn check(mut problems: Vec<Problem>) -> Result<Vec<Problem>, Self> {
        problems.sort_by_key(|problem| problem.severity);
        if problems.iter().any(Problem::is_error) {
            Err(Self { problems })
        } else {
            Ok(problems)
        }
    }

    pub(in crate::scoring) fn unreadable(name: &str, error: &io::Error) -> Self {
        let fix = "Check that the file is there and may be read.";
        Problem::error(
            "unreadable-file",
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
