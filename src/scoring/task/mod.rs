//! A task: its settings, its files, and the two views of them that read runs.

mod archive;
mod error;
mod files;
mod folder;
mod hidden;
mod released;
mod run_format;
mod settings;
mod spec;
mod summary;

pub use error::TaskError;
pub use hidden::Task;
pub use released::Released;
pub(crate) use run_format::RunFormat;
pub use settings::{Rules, Settings};
pub use spec::{FileRole, TaskSpec};
pub(crate) use summary::{GoldChanges, Summary};
