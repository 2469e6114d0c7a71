//! The pipeline that every kind of task shares.
//!
//! A [`Kind`] says what an item is, reads items from files, and compares two sets of them. The
//! engine numbers the documents, checks what a file covers, decides which documents are scored,
//! and tallies the task's metrics. [`ItemKind`] is the short way to write a kind.

mod aligned;
mod code_list;
mod corpus;
mod coverage;
mod documents;
mod erased;
mod items;
mod kind;
mod listing;
mod lists;
mod loader;
mod measures;
mod options;
mod outcome;
mod pairing;
mod reading;
mod record_texts;
mod run_format;
mod sample_run;
mod scope;
mod scorer;
mod text_table;

pub(crate) use crate::layout::Purpose;
pub(crate) use aligned::{Aligned, LabelOf};
pub(crate) use code_list::CodeList;
pub(crate) use corpus::Corpus;
pub(crate) use coverage::{Coverage, name_missing};
pub(crate) use documents::{DocumentRules, IdPolicy, Spellings};
pub use erased::RunWriter;
pub(crate) use erased::{AnyCorpus, AnyJudged, AnyScheme, AnyScorer, Registration, Scheme};
pub(crate) use items::{Inputs, ItemKind, ItemRules, Items, WriteVotes};
pub(crate) use kind::{
    ClaimExtraction, Comparer, Derivation, Explain, GoldCounts, JudgedComparer, Kind, Secret,
    WriteRun,
};
pub(crate) use listing::Listing;
pub(crate) use lists::{Conflicts, Lists};
pub use loader::FileRole;
pub(crate) use loader::Loader;
pub(crate) use measures::{MeasureChoice, check_mean};
pub(crate) use options::{
    Configuration, Counting, Duplicates, Keys, Layers, NoTraits, check_labels,
};
pub use outcome::{Difference, Item, Mark, Outcome, OutcomeKind, Outcomes, Prediction};
pub(crate) use pairing::{Keyed, Matching};
pub(crate) use reading::{FIRST_IDS, Parsed, Reading, insert_once};
pub use run_format::RunFormat;
pub(crate) use sample_run::Extent;
pub(crate) use scope::Scope;
pub(crate) use scorer::{Scorer, Tallied};
pub(crate) use text_table::{TextTable, role_by_content};
