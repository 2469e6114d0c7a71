//! Why a use case did not happen.

use std::time::Duration;

use crate::domain::check::FieldError;
use crate::scoring::{Preview, Problem, TaskError};

pub const STALE: &str = "This has changed since you last saw it, so nothing was done.";

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Sign in first, or send a valid API token.")]
    Unauthenticated,
    #[error("{0}")]
    Forbidden(String),
    /// Also the answer for something that exists but that the caller may not know of.
    #[error("There is no such {0}.")]
    NotFound(&'static str),
    #[error("{}", describe(.0))]
    Invalid(Vec<FieldError>),
    /// The request is fine, but not as things stand. `code` is for programs.
    #[error("{message}")]
    Refused { code: &'static str, message: String },
    /// The change was made from a state that no longer holds. Each entry says what holds now.
    #[error("{STALE} {}.", .0.iter().map(|it| &*it.message).collect::<Vec<_>>().join(". "))]
    Stale(Vec<FieldError>),
    #[error("{message}")]
    Limited {
        code: &'static str,
        message: String,
        retry_after: Duration,
    },
    #[error("{0}")]
    TooLarge(String),
    /// Files that an organizer or a team sent cannot be used.
    #[error("{message}")]
    BadFiles {
        message: String,
        problems: Vec<Problem>,
        /// The first rows of a gold whose columns an organizer can choose.
        preview: Option<Box<Preview>>,
    },
    #[error(transparent)]
    Internal(#[from] anyhow::Error),
}

fn describe(errors: &[FieldError]) -> String {
    let described = errors
        .iter()
        .map(|error| format!("{}: {}", error.field, error.message));
    described.collect::<Vec<_>>().join("; ")
}

impl Error {
    pub fn invalid(field: &str, message: impl Into<String>) -> Self {
        Self::Invalid(vec![FieldError {
            field: field.to_owned(),
            message: message.into(),
        }])
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::Forbidden(message.into())
    }

    pub fn refused(code: &'static str, message: impl Into<String>) -> Self {
        Self::Refused {
            code,
            message: message.into(),
        }
    }
}

impl From<Vec<FieldError>> for Error {
    fn from(errors: Vec<FieldError>) -> Self {
        Self::Invalid(errors)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Internal(error.into())
    }
}

impl From<TaskError> for Error {
    fn from(error: TaskError) -> Self {
        Self::BadFiles {
            message: "The task’s files cannot be used.".into(),
            problems: error.problems(),
            preview: None,
        }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::BadFiles {
            message: "The archive cannot be read.".into(),
            problems: vec![problem],
            preview: None,
        }
    }
}
