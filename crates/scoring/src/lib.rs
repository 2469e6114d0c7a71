//! Files in, report out. Nothing here knows a database, a network, a model or a clock.
//!
//! ```text
//! bytes -> input (unpack, decode) -> formats (rows, records) -> engine (ids, coverage, scope)
//!       -> the task's kind (check, compare) -> metrics -> tallies -> report
//! ```
//!
//! [`Released`] holds what participants were given and can validate a run. [`Task`] adds the
//! hidden files and can score one. Programs should use `goldboard::scoring`, which has the part of
//! this crate that stays stable.

pub mod batch;
mod engine;
mod formats;
mod index;
mod input;
pub mod judging;
pub mod kinds;
mod layout;
mod metrics;
pub mod problems;
mod rules;
pub mod stats;
mod tallies;
mod task;
mod text;

pub use engine::{
    Difference, FileRole, Item, Mark, Outcome, OutcomeKind, Outcomes, Prediction, RunFormat,
};
pub use formats::records::Preview;
pub use input::{Limits, ReadOptions, Source, decode, decode_file, human_bytes, read_text};
pub use judging::{
    ExampleVerdicts, JudgeError, JudgeKind, Judgement, Judging, Progress, Recording,
    ReferenceClaims, SectionVerdicts, UNRESOLVED, Verdict, VerdictCache, Verdicts,
};
pub use kinds::doclens::sentences;
pub use kinds::relations::LibraryScores;
pub use metrics::implied_by;
pub use problems::wording::{printable, thousands};
pub use problems::{Code, Example, Problem, Severity, TaskError};
pub use rules::Rules;
pub use stats::{Comparison, Contrast};
pub use tallies::{
    Coefficient, Counted, Interval, Level, Measure, MeasureInfo, MeasureTallies, Measures, Pairs,
    Part, Point, RateIntervals, Rates, Record, Share, Statistic, Tallies, Tally, in_order,
    number_or_undefined,
};
pub use task::{
    Call, DrugProtLibrary, Ended, Finding, ListedRuns, Pinned, Preset, PresetFile, QueryReport,
    Released, Report, Sandbox, Scoring, Secrets, Settings, Summary, Task, TaskSpec, Unpacked,
    Validation, content_digest, extract_run, list_runs, unpacked_size,
};
