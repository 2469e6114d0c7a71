//! Loaded tasks, kept in memory. A version never changes, so no entry goes stale.

use std::sync::{Arc, Mutex};

use anyhow::anyhow;

use crate::domain::ids::VersionId;
use crate::scoring::{FileRole, Released, Task, TaskError, TaskSpec};
use crate::service::App;
use crate::service::gate::lock;
use crate::store::gold::Version;

const KEPT: usize = 12;

#[derive(Default)]
pub struct Tasks {
    released: Cache<Released>,
    whole: Cache<Task>,
}

impl App {
    /// For validation. The loader is not even told where the hidden files are.
    pub(in crate::service) fn released(&self, version: &Version) -> anyhow::Result<Arc<Released>> {
        let load = || {
            Released::load(
                &self.spec(version, |role| !role.is_hidden()),
                &self.config.limits,
            )
        };
        self.tasks.released.get(version.id, load)
    }

    pub(in crate::service) fn task(&self, version: &Version) -> anyhow::Result<Arc<Task>> {
        self.tasks.whole.get(version.id, || {
            Task::load(&self.spec(version, |_| true), &self.config.limits)
        })
    }

    fn spec(&self, version: &Version, wanted: fn(FileRole) -> bool) -> TaskSpec {
        let files = version
            .material
            .files
            .iter()
            .filter(|(role, _)| wanted(**role));
        let sources = files.map(|(role, file)| (*role, self.files.source(file)));
        TaskSpec::new(version.material.settings.clone(), sources.collect())
    }
}

type Slot<T> = Arc<Mutex<Option<Arc<T>>>>;

/// The most recently used entry is last.
struct Cache<T>(Mutex<Vec<(VersionId, Slot<T>)>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Cache<T> {
    /// Loads a version once however many ask for it, without holding up those who want another.
    fn get(
        &self,
        id: VersionId,
        load: impl FnOnce() -> Result<T, TaskError>,
    ) -> anyhow::Result<Arc<T>> {
        let slot = self.slot(id);
        let mut held = lock(&slot);
        if let Some(loaded) = &*held {
            return Ok(Arc::clone(loaded));
        }
        let loaded = load().map_err(|error| anyhow!("cannot load the stored task: {error}"))?;
        Ok(Arc::clone(held.insert(Arc::new(loaded))))
    }

    fn slot(&self, id: VersionId) -> Slot<T> {
        let mut entries = lock(&self.0);
        let known = entries.iter().position(|(key, _)| *key == id);
        let slot = known
            .map(|position| entries.remove(position).1)
            .unwrap_or_default();
        entries.push((id, Arc::clone(&slot)));
        if entries.len() > KEPT {
            entries.remove(0);
        }
        slot
    }
}
