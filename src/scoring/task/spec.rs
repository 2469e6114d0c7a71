//! A task before it is loaded: its settings, and which file plays which role.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::settings::bad_settings;
use super::{Settings, TaskError};
use crate::scoring::wording::{listed, quoted};
use crate::scoring::{Preset, Problem, Source};

/// What a file is to its task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FileRole {
    /// The right answers. Hidden.
    Gold,
    /// The list of scored documents. Hidden.
    Documents,
    /// The entities that relations refer to. Released.
    Entities,
    /// The documents' texts. Released.
    Texts,
}

impl FileRole {
    /// Every role, the hidden ones first.
    pub const ALL: &'static [FileRole] =
        &[Self::Gold, Self::Documents, Self::Entities, Self::Texts];

    /// Its key under `[files]` in a `task.toml`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Gold => "gold",
            Self::Documents => "documents",
            Self::Entities => "entities",
            Self::Texts => "texts",
        }
    }

    /// Whether participants must never see it.
    pub fn is_hidden(self) -> bool {
        matches!(self, Self::Gold | Self::Documents)
    }
}

impl FromStr for FileRole {
    type Err = TaskError;

    fn from_str(name: &str) -> Result<Self, TaskError> {
        Self::ALL
            .iter()
            .copied()
            .find(|role| role.as_str() == name)
            .ok_or_else(|| {
                bad_settings(
                    format!("A task has no file called {}.", quoted(name)),
                    "Choose gold, documents, entities or texts.",
                )
            })
    }
}

/// Settings and files, none of which has been opened.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TaskSpec {
    /// How runs are scored.
    pub settings: Settings,
    /// What they are checked and scored against.
    pub files: BTreeMap<FileRole, Source>,
}

impl TaskSpec {
    /// A task that has no `task.toml`.
    pub fn new(settings: Settings, files: BTreeMap<FileRole, Source>) -> Self {
        Self { settings, files }
    }

    /// A file that the preset never reads would be ignored without a word.
    pub(super) fn check_roles(&self, preset: &Preset) -> Result<(), TaskError> {
        let Some(role) = self.files.keys().find(|&&role| !preset.takes(role)) else {
            return Ok(());
        };
        let roles: Vec<_> = preset.files.iter().map(|file| file.role.as_str()).collect();
        Err(bad_settings(
            format!(
                "The {} preset takes no {} file.",
                preset.name,
                role.as_str()
            ),
            format!("Leave it out. Its files are: {}.", listed(&roles)),
        ))
    }

    pub(in crate::scoring) fn required(&self, role: FileRole) -> Result<&Source, TaskError> {
        self.files.get(&role).ok_or_else(|| {
            let role = role.as_str();
            let fix = format!("Add it: in a task.toml, that is {role} = \"FILE\" under [files].");
            Problem::error("missing-file", format!("The task has no {role} file."), fix).into()
        })
    }
}
