//! Files in, report out. Nothing here knows a database, a network or a clock.
//!
//! ```text
//! bytes -> input (unpack, decode) -> formats (rows, records)
//!       -> the task's kind (check, match) -> tallies -> report
//! ```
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

mod annotations;
mod collection;
mod comparison;
pub(crate) mod doclens;
mod extraction;
mod formats;
pub(crate) mod gauge;
mod index;
mod input;
pub(crate) mod judging;
mod labels;
mod limits;
mod log;
mod measures;
mod outcome;
mod preset;
mod problem;
mod ranked;
mod relations;
mod report;
mod source;
mod tallies;
mod task;
#[cfg(test)]
mod tests;
mod wording;

pub use judging::{JudgeError, Judging, Progress};
pub use limits::Limits;
pub use problem::{Example, Problem, Severity};
pub use report::{
    Counted, Interval, Measure, Measures, Part, RateIntervals, Rates, Report, Scoring, Share,
    Validation,
};
pub use source::{ReadOptions, Source};
pub use task::{FileRole, Released, Rules, Settings, Task, TaskError, TaskSpec};

pub(crate) use {
    comparison::{Comparison, Contrast},
    doclens::{
        ExampleVerdicts, Judgement, ReferenceClaims, SectionVerdicts, Verdict, Verdicts, sentences,
    },
    formats::{extract_run, list_runs},
    input::{decode_file, read_text},
    judging::{JudgeKind, Recording, UNRESOLVED, VerdictCache},
    limits::human_bytes,
    measures::{LibraryScores, MeasureInfo, describe_measure},
    outcome::{Difference, Item, Mark, Outcome, OutcomeKind, Outcomes, Prediction},
    preset::{Preset, PresetFile},
    report::{Statistic, in_order, number_or_undefined},
    tallies::{
        Coefficient, Flat, Formula, Level, Model, Over, Pairs, Point, Rate, Record, Tallies, Tally,
    },
    task::{Finding, RunFormat, Secrets, Summary, Unpacked},
    wording::{printable, thousands},
};
#[cfg(test)]
pub(crate) use {tallies::Curve, task::GoldChanges};
