//! The pipeline that every kind of task shares.
//!
//! A [`Kind`] says what an item is, reads items from files, and compares two sets of them. The
//! engine numbers the documents, checks what a file covers, decides which documents are scored,
//! and tallies the task's metrics. [`ItemKind`] is the short way to write a kind.

mod corpus;
mod coverage;
mod documents;
mod erased;
mod items;
mod kind;
mod loader;
mod measures;
mod options;
mod outcome;
mod reading;
mod run_format;
mod scope;
mod scorer;
mod text_table;

pub(crate) use crate::layout::Purpose;
pub(crate) use corpus::Corpus;
pub(crate) use coverage::{Coverage, name_missing};
pub(crate) use documents::{DocumentRules, IdPolicy, Spellings};
pub use erased::RunWriter;
pub(crate) use erased::{AnyCorpus, AnyScheme, AnyScorer, Registration, Scheme};
pub(crate) use items::{ItemKind, ItemRules, Items, Lists};
pub(crate) use kind::{
    ClaimExtraction, Comparer, Derivation, Explain, GoldCounts, JudgedComparer, Kind, Secret,
    WriteRun,
};
pub use loader::FileRole;
pub(crate) use loader::Loader;
pub(crate) use measures::MeasureChoice;
pub(crate) use options::{
    Configuration, Counting, Duplicates, Keys, Layers, NoTraits, check_labels,
};
pub use outcome::{Difference, Item, Mark, Outcome, OutcomeKind, Outcomes, Prediction};
pub(crate) use reading::{FIRST_IDS, Parsed, Reading, insert_once};
pub use run_format::RunFormat;
pub(crate) use scope::Scope;
pub(crate) use scorer::Scorer;
pub(crate) use text_table::{TextTable, role_by_content};
