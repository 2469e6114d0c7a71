//! The flags that describe a task in place of a `task.toml`, or override one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::setting_args::SettingArgs;
use crate::scoring::{FileRole, Settings, Source, TaskSpec};

pub(super) const TASK_FLAGS: &str = "The task (these override a task folder)";

/// Flatten it last: a setting gets a flag only if the command has no other of that name.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct TaskArgs {
    /// The kind of task, from the list below [default: drugprot]
    #[arg(long, value_name = "NAME", help_heading = TASK_FLAGS)]
    pub preset: Option<String>,

    /// Labels to use in place of the preset's, separated by commas
    #[arg(long, value_delimiter = ',', help_heading = TASK_FLAGS)]
    labels: Option<Vec<String>>,

    /// The released entities
    #[arg(long, value_name = "FILE", help_heading = TASK_FLAGS)]
    entities: Option<PathBuf>,

    /// The released texts
    #[arg(long, value_name = "FILE", help_heading = TASK_FLAGS)]
    texts: Option<PathBuf>,

    /// The released list of valid codes
    #[arg(long, value_name = "FILE", help_heading = TASK_FLAGS)]
    codes: Option<PathBuf>,

    #[command(flatten)]
    settings: SettingArgs,
}

#[derive(Default, clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct HiddenFileArgs {
    /// The gold
    #[arg(long, value_name = "FILE", help_heading = TASK_FLAGS)]
    pub gold: Option<PathBuf>,

    /// The list of scored documents [default: all released ones]
    #[arg(long, alias = "pmids", value_name = "FILE", help_heading = TASK_FLAGS)]
    pub documents: Option<PathBuf>,
}

impl HiddenFileArgs {
    pub fn has_gold(&self) -> bool {
        self.gold.is_some()
    }
}

/// Takes the folder, or the `task.toml` in it.
pub(super) fn read_folder(path: &Path) -> Result<TaskSpec> {
    Ok(TaskSpec::from_folder(match path.parent() {
        Some(folder) if path.ends_with("task.toml") => folder,
        _ if path.is_file() => bail!(
            "{} is a file: give the task's folder first, then the run",
            path.display()
        ),
        _ => path,
    })?)
}

impl TaskArgs {
    pub fn spec(&self, folder: Option<&Path>, hidden: &HiddenFileArgs) -> Result<TaskSpec> {
        let spec = match folder {
            Some(folder) => read_folder(folder)?,
            None if self.entities.is_some() || self.preset.is_some() => {
                TaskSpec::new(Settings::new("drugprot"), BTreeMap::new())
            }
            None if self.texts.is_some() || hidden.has_gold() => bail!(
                "say what kind of task this is with --preset (goldboard presets lists them), or give DrugProt's --entities"
            ),
            None => bail!(
                "give a task folder and a run, or a run and the task's files as flags (see --help)"
            ),
        };
        self.applied_to(spec, hidden)
    }

    pub fn applied_to(&self, mut spec: TaskSpec, hidden: &HiddenFileArgs) -> Result<TaskSpec> {
        if let Some(preset) = &self.preset {
            spec.settings.preset.clone_from(preset);
        }
        if let Some(labels) = &self.labels {
            spec.settings.labels =
                Some(labels.iter().map(|label| label.trim().to_owned()).collect());
        }
        spec.settings = self.settings.applied_to(spec.settings)?;
        spec.files.extend(self.files(hidden));
        Ok(spec)
    }

    pub fn files(&self, hidden: &HiddenFileArgs) -> BTreeMap<FileRole, Source> {
        let flags = [
            (FileRole::Gold, &hidden.gold),
            (FileRole::Documents, &hidden.documents),
            (FileRole::Entities, &self.entities),
            (FileRole::Texts, &self.texts),
            (FileRole::Codes, &self.codes),
        ];
        let given = flags.into_iter();
        given
            .filter_map(|(role, path)| Some((role, Source::new(path.as_ref()?))))
            .collect()
    }
}
