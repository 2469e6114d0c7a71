//! How far scores can be trusted: intervals, tests, ranges of ranks, ensembles and copies.
//!
//! Everything here is exact and shows hidden material: disclosure is for the caller. The methods
//! are stated in `docs/methods.md`.

mod board;
mod compare;
mod comparison;
mod ensemble;
pub mod figures;
mod fingerprint;
mod intervals;
mod resampling;
mod target;
#[cfg(test)]
mod tests;

pub use board::{BoardAnalysis, BoardLine, Entry, analyse_board};
pub use compare::{LEVEL, compare};
pub use comparison::{Comparison, Contrast};
pub use ensemble::{Ensemble, Threshold};
pub use fingerprint::{Fingerprint, SimilarRuns, similar_runs};
pub use intervals::with_intervals;
pub use resampling::{RESAMPLES, SEED, mix};
pub use target::{AnalysisError, Target, figure_title};
