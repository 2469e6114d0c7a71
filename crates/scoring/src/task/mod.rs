//! A task as programs see it: its settings, its files, and the two views of them that read runs.

mod answer_columns;
mod archive;
mod bundles;
mod commands;
mod folder;
mod hidden;
mod passages;
mod preset;
mod program;
mod released;
mod report;
mod runs;
mod scored_list;
mod secrets;
mod settings;
mod spec;
mod starter;
mod subtasks;
mod summary;
#[cfg(test)]
pub(crate) mod tests;
mod unpacked;

pub(crate) use commands::load;
pub use commands::{DrugProtLibrary, QueryReport};
pub use hidden::Task;
pub use preset::{Preset, PresetFile};
pub use program::{Call, Ended, Pinned, Sandbox, content_digest};
pub use released::Released;
pub use report::{Report, Scoring, Validation};
pub use runs::{ListedRuns, extract_run, list_runs, unpacked_size};
pub use secrets::{Finding, Secrets};
pub use settings::Settings;
pub use spec::TaskSpec;
pub use summary::Summary;
pub use unpacked::Unpacked;
