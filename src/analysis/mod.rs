//! Where runs go wrong, and the views and tables that show statistics and verdicts.
//!
//! Everything here is exact and shows hidden material: disclosure is for the caller. The methods
//! are stated in `docs/methods.md`.

pub mod bench;
pub(crate) mod charts;
mod errors;
mod pack;
mod pages;
mod scatter;
mod spreadsheet;
#[cfg(test)]
mod tests;
mod verdicts;

pub(crate) use errors::{
    Disagreement, DocumentView, ErrorRow, ErrorSummary, Filter, GoldAudit, errors_table,
};
pub(crate) use pack::{
    PackInput, PackOverall, PackOverallRow, PackRun, PackTeam, PackTrack, RunMark, pack,
};
pub(crate) use pages::{ComparisonView, Heading, compared_figure, comparison_page, run_page};
pub(crate) use scatter::scatter_plot;
pub(crate) use spreadsheet::{BYTE_ORDER_MARK, defused};
pub(crate) use verdicts::{VerdictsView, verdicts_page};

pub(crate) use crate::scoring::stats::*;
