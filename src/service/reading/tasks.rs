//! Loaded tasks, kept in memory. Stored files never change, so no entry goes stale.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::orders::FileAt;
use crate::scoring::{
    Code, FileRole, Limits, Released, Settings, Task, TaskError, TaskSpec, unpacked_size,
};
use crate::service::App;
use crate::service::lru::Loaded;
use crate::store::gold::Version;

/// Of the tasks' unpacked files, which are about as large as what is made from them.
const KEPT_BYTES: usize = 128_000_000;

/// A task's settings, and where its files are on this machine.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TaskFiles {
    settings: Settings,
    files: BTreeMap<FileRole, FileAt>,
}

impl TaskFiles {
    pub fn of(spec: &TaskSpec) -> Self {
        let files = spec.files.iter();
        Self {
            settings: spec.settings.clone(),
            files: files.map(|(role, file)| (*role, file.into())).collect(),
        }
    }

    pub fn spec(&self) -> TaskSpec {
        let files = self.files.iter().map(|(role, file)| (*role, file.source()));
        TaskSpec::new(self.settings.clone(), files.collect())
    }

    fn bytes(&self, limits: &Limits) -> usize {
        let size = |file: &FileAt| unpacked_size(&file.source(), limits, KEPT_BYTES as u64);
        self.files.values().map(size).sum::<u64>() as usize
    }
}

/// A task with its gold.
#[derive(Serialize, Deserialize)]
pub struct WholeTask {
    supplied: TaskFiles,
    /// Its released part, where the two can share an index.
    released: Option<TaskFiles>,
}

pub struct Tasks {
    /// Most corrections leave these as they are.
    released: Loaded<TaskFiles, Released>,
    whole: Loaded<TaskFiles, Task>,
}

impl Default for Tasks {
    fn default() -> Self {
        Self {
            released: Loaded::of_bytes(KEPT_BYTES),
            whole: Loaded::of_bytes(KEPT_BYTES),
        }
    }
}

impl Tasks {
    pub fn released(&self, files: &TaskFiles, limits: Limits) -> Result<Arc<Released>, TaskError> {
        let limits = &limits.for_accepted_files();
        let load = || Released::load(&files.spec(), limits);
        (self.released).get_or_load(files.clone(), load, |_| files.bytes(limits))
    }

    pub fn whole(&self, task: &WholeTask, limits: Limits) -> Result<Arc<Task>, TaskError> {
        let (files, limits) = (&task.supplied, limits.for_accepted_files());
        let load = || match &task.released {
            Some(released) => {
                let released = Released::clone(&*self.released(released, limits)?);
                Task::with_released(released, &files.spec(), &limits)
            }
            None => Task::load(&files.spec(), &limits),
        };
        (self.whole).get_or_load(files.clone(), load, |_| files.bytes(&limits))
    }
}

/// Whether files that an earlier Goldboard took are now refused, as opposed to out of reach.
pub(super) fn is_refusal(error: &TaskError) -> bool {
    let problems = error.problems();
    (problems.iter()).all(|it| it.code != Code::UnreadableFile.as_str())
}

impl App {
    pub(in crate::service) fn released(&self, version: &Version) -> Result<Arc<Released>> {
        let files = self.released_files(version)?;
        (self.tasks.released(&files, self.config.limits)).map_err(unloadable)
    }

    /// For what shows the gold itself. Runs are read by [`App::read_runs`].
    pub(in crate::service) fn task(&self, version: &Version) -> Result<Arc<Task>> {
        let task = self.whole_task(version)?;
        (self.tasks.whole(&task, self.config.limits)).map_err(unloadable)
    }

    /// The error inside says why files that an earlier Goldboard took are now refused.
    pub(in crate::service) fn readable_task(
        &self,
        version: &Version,
    ) -> Result<Result<Arc<Task>, TaskError>> {
        match (self.tasks).whole(&self.whole_task(version)?, self.config.limits) {
            Err(error) if !is_refusal(&error) => Err(unloadable(error)),
            loaded => Ok(loaded),
        }
    }

    /// For validation. The loader is not even told where the hidden files are.
    pub(super) fn released_files(&self, version: &Version) -> Result<TaskFiles> {
        Ok(TaskFiles::of(
            &self.spec(version, |role| !role.is_hidden())?,
        ))
    }

    pub(super) fn whole_task(&self, version: &Version) -> Result<WholeTask> {
        let can_share = version.material.derived.is_empty();
        Ok(WholeTask {
            supplied: TaskFiles::of(&self.supplied_spec(version)?),
            released: (can_share.then(|| self.released_files(version))).transpose()?,
        })
    }

    pub(in crate::service) fn supplied_spec(&self, version: &Version) -> Result<TaskSpec> {
        self.spec(version, |role| !version.material.derived.contains(&role))
    }

    fn spec(&self, version: &Version, wanted: impl Fn(FileRole) -> bool) -> Result<TaskSpec> {
        let files = version
            .material
            .files
            .iter()
            .filter(|(role, _)| wanted(**role));
        let sources = files.map(|(role, file)| Ok((*role, self.files.source(file)?)));
        Ok(TaskSpec::new(
            version.material.settings.clone(),
            sources.collect::<Result<_>>()?,
        ))
    }
}

fn unloadable(error: TaskError) -> anyhow::Error {
    anyhow::Error::new(error).context("cannot load the stored task")
}
