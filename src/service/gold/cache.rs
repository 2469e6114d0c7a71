//! Loaded tasks, kept in memory. A version never changes, so no entry goes stale.

use std::sync::Arc;

use anyhow::Result;

use crate::domain::ids::VersionId;
use crate::scoring::{Code, FileRole, Released, Settings, Task, TaskError, TaskSpec};
use crate::service::App;
use crate::service::lru::Loaded;
use crate::store::files::StoredFile;
use crate::store::gold::{Material, Version};

const KEPT: usize = 12;

pub struct Tasks {
    /// By the settings and the released files, which most corrections leave as they are.
    released: Loaded<(Settings, Vec<(FileRole, StoredFile)>), Released>,
    whole: Loaded<VersionId, Task>,
}

impl Default for Tasks {
    fn default() -> Self {
        Self {
            released: Loaded::new(KEPT),
            whole: Loaded::new(KEPT),
        }
    }
}

impl App {
    /// For validation. The loader is not even told where the hidden files are.
    pub(in crate::service) fn released(&self, version: &Version) -> Result<Arc<Released>> {
        let Material {
            settings, files, ..
        } = &version.material;
        let files = files.iter().filter(|(role, _)| !role.is_hidden());
        let files = files.map(|(role, file)| (*role, file.clone())).collect();
        self.tasks
            .released
            .get_or_load((settings.clone(), files), || {
                let spec = self.spec(version, |role| !role.is_hidden())?;
                Released::load(&spec, &self.config.limits.for_accepted_files()).map_err(unloadable)
            })
    }

    pub(in crate::service) fn task(&self, version: &Version) -> Result<Arc<Task>> {
        self.tasks.whole.get_or_load(version.id, || {
            let (spec, limits) = (
                self.supplied_spec(version)?,
                &self.config.limits.for_accepted_files(),
            );
            let task = match version.material.derived.is_empty() {
                true => {
                    Task::with_released(Released::clone(&*self.released(version)?), &spec, limits)
                }
                false => Task::load(&spec, limits),
            };
            task.map_err(unloadable)
        })
    }

    /// The error inside says why files that an earlier Goldboard took are now refused.
    pub(in crate::service) fn readable_task(
        &self,
        version: &Version,
    ) -> Result<Result<Arc<Task>, TaskError>> {
        match self.task(version) {
            Ok(task) => Ok(Ok(task)),
            Err(error) => match error.downcast_ref::<TaskError>() {
                Some(refusal)
                    if refusal
                        .problems()
                        .iter()
                        .all(|it| it.code != Code::UnreadableFile.as_str()) =>
                {
                    Ok(Err(refusal.clone()))
                }
                _ => Err(error),
            },
        }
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
