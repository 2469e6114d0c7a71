//! Bootstrap resamples and randomisation trials, which are both weighted sums over documents.
//!
//! Resamples are worked on in blocks, one to a lane, so that adding a document is a few vector
//! instructions. Each block has a seed of its own, so no result depends on the number of threads.

mod bootstrap;
mod dense;
mod flat;
mod random;
mod randomisation;
mod table;

use std::collections::BTreeSet;

pub(crate) use bootstrap::{Resampled, interval};
#[cfg(test)]
pub(crate) use random::take_below;
use random::{Random, Stream};
pub use random::{SEED, mix};
use rayon::prelude::*;
use table::Table;

use crate::tallies::{Formula, Model, Tallies};

/// For comparisons and boards.
pub const RESAMPLES: usize = 10_000;
/// More documents than this are dealt into as many bundles, which bounds the work.
const MAX_UNITS: usize = 2048;
const LANES: usize = 64;

type Lanes = [f64; LANES];

/// Some runs' columns over the same units. A unit is a document, or a bundle of them.
pub(crate) struct Sample {
    documents: usize,
    units: usize,
    tables: Vec<Table>,
    can_swap: bool,
}

impl Sample {
    /// All formulas must have been asked of `model` by now.
    pub fn new(model: &Model, wanted: impl Fn(&str) -> bool) -> Self {
        let runs = model.runs();
        let ids = all_documents(runs, wanted);
        let mut units: Vec<u16> = (0..ids.len()).map(|at| (at % MAX_UNITS) as u16).collect();
        if ids.len() > MAX_UNITS {
            Random::new(Stream::Bundles, 0).shuffle(&mut units);
        }
        let unit_of_rows = |run: &Tallies| -> Vec<Option<u16>> {
            let rows = run.documents().iter();
            if rows.clone().eq(ids.iter().copied()) {
                return units.iter().copied().map(Some).collect();
            }
            rows.map(|id| Some(units[ids.binary_search(&id).ok()?]))
                .collect()
        };
        let count = ids.len().min(MAX_UNITS);
        let tables = runs
            .par_iter()
            .map(|run| Table::new(model, run, &unit_of_rows(run), count));
        Self {
            documents: ids.len(),
            units: count,
            tables: tables.collect(),
            can_swap: model.can_swap(),
        }
    }

    pub fn documents(&self) -> usize {
        self.documents
    }

    /// The exact figure of one run.
    pub fn value(&self, run: usize, formula: &Formula) -> f64 {
        formula.value(&self.tables[run].totals)
    }
}

/// Sorted. Under some rules a run adds documents of its own, or lacks some.
fn all_documents<'a>(runs: &[&'a Tallies], wanted: impl Fn(&str) -> bool) -> Vec<&'a str> {
    let lists = runs.chunk_by(|a, b| a.documents() == b.documents());
    let ids: BTreeSet<_> = lists.flat_map(|same| same[0].documents().iter()).collect();
    ids.into_iter().filter(|id| wanted(id)).collect()
}

/// Runs `work` with the widest vector instructions at hand. Only what is inlined gets them.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// How many lanes of a block are among the first `count` resamples.
fn lanes_in(block: usize, count: usize) -> usize {
    (count - block * LANES).min(LANES)
}
