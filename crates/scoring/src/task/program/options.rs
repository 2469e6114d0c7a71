//! The `[program]` table of a `task.toml`.

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::engine::Keys;
use crate::problems::wording::quoted;
use crate::problems::{TaskError, bad_settings, unreadable_settings};
use crate::tallies::{MICRO_F1, MeasureInfo};

const MAX_MEASURES: usize = 100;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Options {
    pub command: Option<String>,
    pub run_name: Option<String>,
    pub gold_name: Option<String>,
    /// In seconds.
    pub timeout: Option<u32>,
    pub measures: Vec<Declared>,
    pub environment: Option<String>,
    /// The settings of a preset that validates runs.
    pub validator: Option<Keys>,
    /// A command that does, in the checker's folder.
    pub check: Option<String>,
    /// Files among the gold that are no secret.
    pub public: Vec<String>,
    pub pinned: Option<Pinned>,
}

/// A figure that is taken from the program. Any other is dropped.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Declared {
    pub key: String,
    pub title: Option<String>,
    pub lower_is_better: bool,
    /// Its first group is the figure, in `file` or else in what the program prints.
    pub pattern: Option<String>,
    pub file: Option<String>,
    pub per_document: Option<PerDocument>,
    pub computed: Option<Computation>,
    /// The measures that it is computed from.
    pub of: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum PerDocument {
    Counts,
    Values,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Computation {
    Sum,
    Avg,
    Min,
    Max,
}

/// What Goldboard adds when it loads the task, so that the settings name all that a score depends on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pinned {
    /// SHA-256 over the names and contents of the program's files.
    pub program: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lock: Option<String>,
    /// The revision of its named environment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment: Option<String>,
}

impl Options {
    pub const USUAL_TIMEOUT: u32 = 600;

    pub fn read(table: Option<&serde_json::Value>) -> Result<Self, TaskError> {
        let read = table.map_or(Ok(Self::default()), Self::deserialize);
        read.map_err(|error| unreadable_settings(&error.to_string()))
    }

    pub fn check(&self) -> Result<(), TaskError> {
        if !(1..=MAX_MEASURES).contains(&self.measures.len()) {
            return Err(bad_settings(
                format!("The task must declare from 1 to {MAX_MEASURES} measures."),
                "List them as in measures = [{ key = \"f1\" }] under [program], or as in measures = [\"fluency\"] for scores from elsewhere.",
            ));
        }
        for (place, measure) in self.measures.iter().enumerate() {
            measure.check(&self.measures[..place]).map_err(|fix| {
                let message = format!("The measure {} cannot be used.", quoted(&measure.key));
                bad_settings(message, fix)
            })?;
        }
        let is_plain = |name: &&String| super::files::inside(name).is_some();
        let names = self.run_name.iter().chain(&self.gold_name);
        if let Some(name) = names.into_iter().find(|name| !is_plain(name)) {
            let message = format!("{} cannot be a file's name.", quoted(name));
            return Err(bad_settings(
                message,
                "Give a name such as prediction.json.",
            ));
        }
        match self.timeout {
            Some(0) => Err(bad_settings(
                "The timeout cannot be 0.",
                "Give it in seconds.",
            )),
            _ => Ok(()),
        }
    }
}

impl Declared {
    fn check(&self, earlier: &[Self]) -> Result<(), String> {
        let is_earlier = |key: &String| earlier.iter().any(|it| it.key == *key);
        let key = &self.key;
        if key.is_empty() || key.len() > 100 || key.trim() != key || key.contains(char::is_control)
        {
            return Err("Give it a key of 1 to 100 visible characters.".to_owned());
        } else if is_earlier(key) {
            return Err("Declare it once.".to_owned());
        } else if self.file.is_some() && self.pattern.is_none() {
            return Err("Give a pattern that finds it in that file.".to_owned());
        } else if self.computed.is_some() == self.of.is_empty()
            || (self.computed.is_some() && self.per_document.is_some())
        {
            return Err(
                "A computed measure has both computed and of, and no per_document.".to_owned(),
            );
        }
        match self.pattern.as_deref().map(Regex::new) {
            Some(Err(error)) => Err(format!("Mend its pattern: {error}.")),
            Some(Ok(pattern)) if pattern.captures_len() < 2 => {
                Err("Put the number's part of its pattern in round brackets.".to_owned())
            }
            _ => Ok(()),
        }
    }

    pub fn info(&self, help: &str) -> MeasureInfo {
        MeasureInfo {
            title: self.title.clone().unwrap_or_else(|| self.key.clone()),
            value_title: match self.per_document {
                Some(PerDocument::Counts) => MICRO_F1.to_owned(),
                _ => "Score".to_owned(),
            },
            help: help.to_owned(),
            label_noun: "label".to_owned(),
            lower_is_better: self.lower_is_better,
            is_total: self.per_document.is_none(),
            ..MeasureInfo::default()
        }
    }
}
