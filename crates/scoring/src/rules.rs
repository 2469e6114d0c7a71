//! The choice between plain arithmetic and that of a task's original scorer.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::problems::wording::quoted;
use crate::problems::{TaskError, bad_settings};

/// Which arithmetic turns matches into counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rules {
    /// Plain set arithmetic.
    #[default]
    Exact,
    /// That of the task's original scorer, quirks included, so that published figures reproduce.
    Official,
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Exact => "exact",
            Self::Official => "official",
        })
    }
}

impl FromStr for Rules {
    type Err = TaskError;

    fn from_str(name: &str) -> Result<Self, TaskError> {
        let found = [Self::Exact, Self::Official]
            .into_iter()
            .find(|rules| rules.to_string() == name);
        found.ok_or_else(|| {
            bad_settings(
                format!("There are no rules named {}.", quoted(name)),
                "Choose exact or official.",
            )
        })
    }
}
