//! Files in, report out. Nothing here knows a database, a network or a clock.
//!
//! [`Released`] holds what participants were given and can validate a run. [`Task`] adds the
//! hidden files and can score one.
//!
//! ```
//! use goldboard::scoring::{Limits, ReadOptions, Scoring, Source, Task, TaskSpec};
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let scratch = tempfile::tempdir()?;
//! # let folder = scratch.path();
//! # std::fs::write(folder.join("task.toml"),
//! #     "preset = 'drugprot'\n[files]\ngold = 'gold.tsv'\nentities = 'entities.tsv'\n")?;
//! # std::fs::write(folder.join("entities.tsv"),
//! #     "7\tT1\tCHEMICAL\t0\t7\taspirin\n7\tT2\tGENE\t17\t22\tCOX-1\n")?;
//! # std::fs::write(folder.join("gold.tsv"), "7\tINHIBITOR\tArg1:T1\tArg2:T2\n")?;
//! # std::fs::copy(folder.join("gold.tsv"), folder.join("run.tsv"))?;
//! let task = Task::load(&TaskSpec::from_folder(folder)?, &Limits::default())?;
//! match task.score(&Source::new(folder.join("run.tsv")), &ReadOptions::default())? {
//!     Scoring::Scored(report) => assert_eq!(report.measures["relations"].value, 1.0),
//!     Scoring::Rejected(problems) => panic!("{problems:?}"),
//! }
//! # Ok(())
//! # }
//! ```

// The server and the commands use the rest of the crate, which can change in any release.
pub(crate) use goldboard_scoring::*;
pub use goldboard_scoring::{
    Counted, Example, FileRole, Interval, JudgeError, Judging, Limits, Measure, Measures, Part,
    Problem, Progress, RateIntervals, Rates, ReadOptions, Released, Report, Rules, Scoring,
    Settings, Severity, Share, Source, Task, TaskError, TaskSpec, Validation,
};
