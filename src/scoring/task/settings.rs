//! Everything about a task that is not a file.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::TaskError;
use crate::scoring::index::same_label;
use crate::scoring::wording::{listed, quoted};
use crate::scoring::{Preset, Problem};

/// Raised only when the same files and settings could give other scores.
const SCORING_VERSION: u32 = 1;
const MOST_LABELS: usize = 1000;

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

/// A `task.toml` without its `[files]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// The kind of task, such as `drugprot`.
    pub preset: String,
    /// The arithmetic.
    #[serde(default)]
    pub rules: Rules,
    /// Replaces the preset's labels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub labels: Option<Vec<String>>,
}

impl Settings {
    /// A preset with its own labels, under exact rules.
    pub fn new(preset: impl Into<String>) -> Self {
        Self {
            preset: preset.into(),
            rules: Rules::default(),
            labels: None,
        }
    }

    /// Names everything but the files that a score depends on, as in
    /// `drugprot|rules:exact|settings:3f9a1c|v:1`.
    pub fn signature(&self) -> Result<String, TaskError> {
        let (preset, mut labels) = self.resolve()?;
        labels.sort();
        let digest = Sha256::digest(format!("labels={}", labels.join("\n")));
        Ok(format!(
            "{}|rules:{}|settings:{}|v:{SCORING_VERSION}",
            preset.name,
            self.rules,
            hex::encode(&digest[..3])
        ))
    }

    /// The preset, and the labels in force.
    pub(super) fn resolve(&self) -> Result<(&'static Preset, Vec<String>), TaskError> {
        let preset = Preset::named(&self.preset).ok_or_else(|| {
            let names: Vec<_> = Preset::all().iter().map(|preset| preset.name).collect();
            bad_settings(
                format!("There is no preset named {}.", quoted(&self.preset)),
                format!("Choose one of: {}.", listed(&names)),
            )
        })?;
        let Some(labels) = &self.labels else {
            return Ok((
                preset,
                preset
                    .labels
                    .iter()
                    .map(|&label| label.to_owned())
                    .collect(),
            ));
        };
        if labels.is_empty() || labels.len() > MOST_LABELS {
            let message = format!(
                "A task needs from 1 to {MOST_LABELS} labels, and this one lists {}.",
                labels.len()
            );
            return Err(bad_settings(
                message,
                "Leave the list out to use the preset's own labels.",
            ));
        }
        for (position, label) in labels.iter().enumerate() {
            if label.is_empty()
                || label.len() > 100
                || label.trim() != label
                || label.contains(char::is_control)
            {
                let fix = "Use from 1 to 100 visible characters, with no spaces around them.";
                return Err(bad_settings(
                    format!("{} cannot be a label.", quoted(label)),
                    fix,
                ));
            }
            if let Some(earlier) = labels[..position]
                .iter()
                .find(|earlier| same_label(earlier, label))
            {
                let message = format!(
                    "The labels {} and {} are read as the same.",
                    quoted(earlier),
                    quoted(label)
                );
                return Err(bad_settings(
                    message,
                    "Keep one of them. Case, hyphens and underscores do not tell labels apart.",
                ));
            }
        }
        Ok((preset, labels.clone()))
    }
}

pub(super) fn bad_settings(message: impl Into<String>, fix: impl Into<String>) -> TaskError {
    Problem::error("bad-settings", message, fix).into()
}
