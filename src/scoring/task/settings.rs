//! Everything about a task that is not a file.

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::TaskError;
use super::switches::{Counting, Duplicates, Overlap, Threshold};
use crate::scoring::doclens::{Dataset, Split};
use crate::scoring::extraction::Field;
use crate::scoring::gauge::{AspectEntry, Method};
use crate::scoring::index::same_label;
use crate::scoring::wording::{listed, quoted};
use crate::scoring::{Level, Preset, Problem, Severity};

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
#[serde(deny_unknown_fields)]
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
    /// The types of relations, where mentions have types too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) relation_types: Option<Vec<String>>,
    /// Replaces the preset's measures. The first is the primary one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) measures: Option<Vec<String>>,
    /// Whether a mention's type must be the gold's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) match_type: Option<bool>,
    /// Whether its text must be, beside its offsets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) match_text: Option<bool>,
    /// How overlapping spans are matched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) overlap: Option<Overlap>,
    /// Each of these characters joins the ids of one mention.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) id_separators: Option<String>,
    /// Labels that say that there is no relation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) negative_labels: Option<Vec<String>>,
    /// The entity types that can stand at each end of a relation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) arguments: Option<[Vec<String>; 2]>,
    /// Whether the order of the two ends matters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) directed: Option<bool>,
    /// A repeated prediction.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) duplicates: Option<Duplicates>,
    /// Relations of entities that do not exist or cannot be joined.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) impossible_pairs: Option<Counting>,
    /// Predictions for documents that are not scored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) unknown_documents: Option<Counting>,
    /// Scored documents with no gold item.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) empty_documents: Option<Counting>,
    /// Scored documents with no prediction.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) unanswered_documents: Option<Counting>,
    /// For labels that come with probabilities.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) threshold: Option<Threshold>,
    /// The fields of an answer in JSON.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) schema: Option<Vec<Field>>,
    /// The paths of those fields that are neither checked nor compared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) ignore_fields: Option<Vec<String>>,
    /// The name of the judge of generated text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) judge: Option<String>,
    /// The name of the chat judge that extracts claims, or `sentences`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) claim_judge: Option<String>,
    /// The kind of generated text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) dataset: Option<Dataset>,
    /// Whether notes are compared section by section.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) sections: Option<bool>,
    /// The measures whose mean is the primary one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rank_by: Option<Vec<String>>,
    /// How official rules find the sentences of generated text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) split: Option<Split>,
    /// How many of a sentence's citations the judge is shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) max_citations: Option<NonZeroUsize>,
    /// The qualities that generated text is rated on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) aspects: Option<Vec<AspectEntry>>,
    /// Files of more aspects. Reading a `task.toml` moves their contents to `aspects`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) aspect_files: Option<Vec<String>>,
    /// The annotators of an ensemble, by name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) judges: Option<Vec<String>>,
    /// The chat judge that merges their lists of errors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) merge_judge: Option<String>,
    /// Whether they are prompted models, or one fine-tuned judge.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) method: Option<Method>,
    /// Whether a reply with no score is asked for again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) retry: Option<bool>,
    /// Their prompt, in Jinja.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) template: Option<String>,
    /// A file of that. Reading a `task.toml` moves its contents to `template`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) template_file: Option<String>,
    /// An output that got no score. If it counts, it counts as 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) unresolved: Option<Counting>,
    /// What a metric's scores are correlated over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) correlation: Option<Level>,
    /// The field that sorts rated items into subsets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) subset_by: Option<String>,
}

impl Settings {
    /// A preset with its own labels, under exact rules.
    pub fn new(preset: impl Into<String>) -> Self {
        Self {
            preset: preset.into(),
            rules: Rules::default(),
            labels: None,
            relation_types: None,
            measures: None,
            match_type: None,
            match_text: None,
            overlap: None,
            id_separators: None,
            negative_labels: None,
            arguments: None,
            directed: None,
            duplicates: None,
            impossible_pairs: None,
            unknown_documents: None,
            empty_documents: None,
            unanswered_documents: None,
            threshold: None,
            schema: None,
            ignore_fields: None,
            judge: None,
            claim_judge: None,
            dataset: None,
            sections: None,
            rank_by: None,
            split: None,
            max_citations: None,
            aspects: None,
            aspect_files: None,
            judges: None,
            merge_judge: None,
            method: None,
            retry: None,
            template: None,
            template_file: None,
            unresolved: None,
            correlation: None,
            subset_by: None,
        }
    }

    /// Names everything but the files that a score depends on, as in
    /// `drugprot|rules:exact|settings:3f9a1c|v:1`.
    pub fn signature(&self) -> Result<String, TaskError> {
        let preset = self.resolve()?;
        let digest = Sha256::digest(preset.kind.fingerprint(self)?);
        let rules = if preset.has_official_rules {
            self.rules
        } else {
            Rules::Exact
        };
        Ok(format!(
            "{}|rules:{rules}|settings:{}|v:{SCORING_VERSION}",
            preset.name,
            hex::encode(&digest[..3])
        ))
    }

    /// What is asked for and cannot be given.
    pub(super) fn warning(&self, preset: &Preset) -> Option<Problem> {
        (self.rules == Rules::Official && !preset.has_official_rules).then(|| {
            let message = format!(
                "The {} preset reproduces no original scorer, so exact rules are used.",
                preset.name
            );
            let fix = "Choose exact rules, and do not report these scores as official ones.";
            Problem::new(Severity::Warning, "no-official-rules", message, fix)
        })
    }

    /// The preset, if the other settings suit it.
    pub(super) fn resolve(&self) -> Result<&'static Preset, TaskError> {
        let preset = Preset::named(&self.preset).ok_or_else(|| {
            let names: Vec<_> = Preset::all().iter().map(|preset| preset.name).collect();
            bad_settings(
                format!("There is no preset named {}.", quoted(&self.preset)),
                format!("Choose one of: {}.", listed(&names)),
            )
        })?;
        let known = [&["preset", "rules"], preset.kind.settings()].concat();
        // A setting that was left out is not serialised.
        let given = serde_json::to_value(self).unwrap_or_default();
        let mut keys = given.as_object().into_iter().flat_map(|given| given.keys());
        if let Some(foreign) = keys.find(|key| !known.contains(&key.as_str())) {
            return Err(bad_settings(
                format!("The {} preset has no setting {foreign}.", preset.name),
                format!("Leave it out. Its settings are: {}.", listed(&known)),
            ));
        }
        preset.kind.fingerprint(self)?;
        Ok(preset)
    }

    pub(in crate::scoring) fn labels_or(&self, default: &[&str]) -> Result<Vec<String>, TaskError> {
        let Some(labels) = &self.labels else {
            return Ok(default.iter().map(|&label| label.to_owned()).collect());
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
        Ok(labels.clone())
    }
}

pub(in crate::scoring) fn bad_settings(
    message: impl Into<String>,
    fix: impl Into<String>,
) -> TaskError {
    Problem::error("bad-settings", message, fix).into()
}
