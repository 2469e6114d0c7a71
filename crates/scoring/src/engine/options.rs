//! A task's settings laid over its preset's, and the values that several kinds' options share.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::measures::MeasureChoice;
use crate::index::same_label;
use crate::layout::Layouts;
use crate::problems::wording::quoted;
use crate::problems::{TaskError, bad_settings, unreadable_settings};
use crate::rules::Rules;

const MAX_LABELS: usize = 1000;

/// Keys of a `task.toml`.
pub(crate) type Keys = serde_json::Map<String, serde_json::Value>;

/// Settings before they have types.
pub(crate) struct Layers {
    pub rules: Rules,
    /// The preset's keys under these rules.
    pub preset: Keys,
    pub traits: Keys,
    pub task: Keys,
    /// The preset's measures, and those that the task lists in their place.
    pub measures: MeasureChoice,
    pub layouts: Layouts,
    /// The keys that those were read from.
    pub layout_keys: Keys,
    pub gold_holds_texts: bool,
}

/// Settings as a kind gets them.
pub(crate) struct Configuration<Options, Traits = NoTraits> {
    pub rules: Rules,
    /// The task's own values, and the preset's for the keys that it leaves out.
    pub options: Options,
    /// The preset's values alone.
    pub defaults: Options,
    pub traits: Traits,
    pub measures: MeasureChoice,
    /// Whether the layout says where the gold's ids are.
    pub places_ids: bool,
    given: Vec<String>,
}

/// The traits of a kind whose presets differ only in their options.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NoTraits {}

impl<Options: DeserializeOwned, Traits: DeserializeOwned> Configuration<Options, Traits> {
    pub(super) fn new(layers: &Layers) -> Result<Self, TaskError> {
        if let Some(labels) = layers.task.get("labels") {
            check_labels(&typed::<Vec<String>>(labels)?)?;
        }
        let mut merged = layers.preset.clone();
        merged.extend(layers.task.clone());
        Ok(Self {
            rules: layers.rules,
            options: typed(merged)?,
            defaults: typed(&layers.preset)?,
            traits: typed(&layers.traits)?,
            measures: layers.measures.clone(),
            places_ids: layers.layouts.gold.roles.contains_key("id"),
            given: layers.task.keys().cloned().collect(),
        })
    }
}

impl<Options, Traits> Configuration<Options, Traits> {
    /// Whether the task sets this key itself.
    pub fn is_given(&self, key: &str) -> bool {
        self.given.iter().any(|given| given == key)
    }
}

pub(super) fn typed<'de, T: Deserialize<'de>>(
    keys: impl Deserializer<'de>,
) -> Result<T, TaskError> {
    T::deserialize(keys).map_err(|error| unreadable_settings(&error.to_string()))
}

/// Checks a list of labels, or of other names that files will spell.
pub(crate) fn check_labels(labels: &[String]) -> Result<(), TaskError> {
    if labels.is_empty() || labels.len() > MAX_LABELS {
        let message = format!(
            "A task needs from 1 to {MAX_LABELS} labels, and this one lists {}.",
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
    Ok(())
}

/// What a repeated prediction is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Duplicates {
    /// The same item again.
    #[default]
    Merge,
    /// A false positive.
    Count,
}

/// Whether some kind of document or prediction takes part in the scores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Counting {
    #[default]
    Count,
    Ignore,
}

impl Counting {
    pub fn counts(self) -> bool {
        self == Self::Count
    }
}
