//! The models that judge generated text: an entailment model that runs in this process, and chat
//! models behind Ollama or an OpenAI-compatible endpoint.
//!
//! ```no_run
//! use goldboard::judge::Judges;
//! use goldboard::scoring::{Limits, ReadOptions, Source, Task, TaskSpec};
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let judging = Judges::default().judging().budget(Some(10_000));
//! let spec = TaskSpec::from_folder("task".as_ref())?;
//! let task = Task::load(&spec, &Limits::default())?.judged_by(&judging)?;
//! let scoring = task.score(&Source::new("run.json"), &ReadOptions::default())?;
//! # Ok(())
//! # }
//! ```

pub use goldboard_judge::Judges;
pub(crate) use goldboard_judge::{Entry, FileCache, JudgeInfo, http, tls};
