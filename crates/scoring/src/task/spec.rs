//! A task before it is loaded: its settings, and which file plays which role.

use std::collections::BTreeMap;

use super::preset::Preset;
use crate::engine::{FileRole, Loader};
use crate::input::{ReadOptions, Source};
use crate::problems::wording::listed;
use crate::problems::{TaskError, bad_settings};
use crate::task::Settings;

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

    /// Refuses a file that the preset never reads, since it would be ignored without a word.
    pub(super) fn loader(&self, options: ReadOptions) -> Result<Loader, TaskError> {
        let preset = Preset::named(&self.settings.preset)?;
        let Some(role) = self.files.keys().find(|&&role| !preset.takes(role)) else {
            let mut loader = Loader::new(self.files.clone(), options);
            loader.problems.extend(self.settings.warning(preset));
            return Ok(loader);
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

    pub(crate) fn required(&self, role: FileRole) -> Result<&Source, TaskError> {
        self.files.get(&role).ok_or_else(|| role.missing())
    }
}
