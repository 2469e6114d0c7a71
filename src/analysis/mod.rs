//! How far scores can be trusted, where runs go wrong, and the tables of an overview paper.
//!
//! Everything here is exact and shows hidden material: disclosure is for the caller. The methods
//! are stated in `docs/methods.md`.

pub mod bench;
mod board;
pub(crate) mod charts;
mod compare;
mod ensemble;
mod errors;
pub(crate) mod figures;
mod fingerprint;
mod intervals;
mod pack;
mod pages;
mod resampling;
mod scatter;
mod spreadsheet;
mod target;
#[cfg(test)]
mod tests;

pub(crate) use crate::scoring::{Comparison, Contrast};
pub(crate) use board::{BoardAnalysis, BoardLine, Entry, analyse_board};
pub(crate) use compare::compare;
pub(crate) use ensemble::{Ensemble, Threshold};
pub(crate) use errors::{
    Disagreement, DocumentView, ErrorRow, ErrorSummary, Filter, GoldAudit, errors_table,
};
pub(crate) use fingerprint::{Fingerprint, SimilarRuns, similar_runs};
pub(crate) use intervals::with_intervals;
pub(crate) use pack::{PackInput, PackRun, PackTeam, RunMark, pack};
pub(crate) use pages::{ComparisonView, Heading, comparison_page, run_page};
pub(crate) use scatter::scatter_plot;
pub(crate) use spreadsheet::defused;
pub(crate) use target::{AnalysisError, Target};
