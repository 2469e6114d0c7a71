//! A task: its settings, its files, and the two views of them that read runs.

mod archive;
mod bundles;
mod error;
mod folder;
mod hidden;
mod judged;
mod kind;
mod listed;
mod passages;
mod released;
mod scored_list;
mod secrets;
mod settings;
mod spec;
mod summary;
pub(super) mod switches;

pub use error::TaskError;
pub use hidden::Task;
pub(super) use judged::JudgedHalf;
pub(super) use kind::{HiddenHalf, Loader, ReleasedHalf, TaskKind};
pub use released::Released;
pub(crate) use released::RunFormat;
pub(crate) use secrets::{Finding, Secrets, Unpacked};
pub(super) use settings::bad_settings;
pub use settings::{Rules, Settings};
pub use spec::{FileRole, TaskSpec};
#[cfg(test)]
pub(crate) use summary::GoldChanges;
pub(crate) use summary::Summary;
