//! Why judging stopped. No error is the fault of the run.

use std::io;

use serde::{Deserialize, Serialize};

use crate::problems::TaskError;
use crate::problems::wording::thousands;

/// Judging stopped before its end. What was judged until then is in the cache.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JudgeError {
    /// The judge is down, overloaded or too slow. A later try may succeed.
    #[error("the judge is not available: {0}")]
    Unavailable(String),
    /// The operator must act, as on an unknown model, a refused key or an unpaid bill.
    #[error("the judge cannot be used: {0}")]
    Unusable(String),
    /// The next step was not started, since it would pass the budget.
    #[error(
        "judging needs at least {} calls, and the budget is {}",
        thousands(*.needed),
        thousands(*.budget)
    )]
    OverBudget {
        /// The calls made so far, and those of the next step.
        needed: u64,
        /// The most that may be made.
        budget: u64,
    },
    /// Scores would measure the judge's failure, and not the run.
    #[error(transparent)]
    Unresolved(#[from] TooManyUnresolved),
    /// The caller asked to stop.
    #[error("judging was cancelled")]
    Cancelled,
    /// The run or the cache cannot be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// More than a fifth of the judgements have no verdict.
#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{} {} of {} judgements, so there is no score. {reason}", Self::START, thousands(*.unresolved), thousands(*.total))]
pub struct TooManyUnresolved {
    pub(crate) unresolved: u64,
    pub(crate) total: u64,
    /// The most frequent one, as a sentence.
    pub(crate) reason: String,
}

impl TooManyUnresolved {
    /// By which a stored message is recognised.
    pub const START: &str = "the judge gave no verdict in";
}

impl JudgeError {
    pub(crate) fn no_judge() -> Self {
        Self::Unusable("this task needs one, and was given none".to_owned())
    }

    /// Whether to try again later, with nothing changed.
    pub fn is_retriable(&self) -> bool {
        matches!(self, Self::Unavailable(_) | Self::Cancelled | Self::Io(_))
    }
}

/// [`io::Error::downcast`] gives it back.
impl From<JudgeError> for io::Error {
    fn from(error: JudgeError) -> Self {
        match error {
            JudgeError::Io(error) => error,
            error => Self::other(error),
        }
    }
}

impl From<TaskError> for JudgeError {
    fn from(error: TaskError) -> Self {
        Self::Unusable(error.to_string())
    }
}
