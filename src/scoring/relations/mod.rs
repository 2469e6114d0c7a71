//! Relation tasks. A file of relations, gold or run, is checked against released material.
//!
//! Each row passes two stages. `screen` needs no other row and runs on any core: it checks the
//! syntax and drops what cannot count. `collect` sees what is left, in order.

#[cfg(test)]
mod analysis_tests;
mod collect;
mod corpus;
mod distinct;
mod entities;
mod explain;
mod gold;
mod kinds;
mod plain;
mod presets;
mod run_format;
mod scheme;
mod screen;
#[cfg(test)]
mod tests;

use std::io;

use collect::Collector;
use corpus::Corpus;
use distinct::Distinct;
pub(super) use gold::Gold;
pub(super) use presets::PRESETS;
use screen::Screen;

use super::collection::Purpose;
use super::formats::{read_rows, tables};
use super::index::{Documents, EntityId};
use super::{Problem, ReadOptions, Source};

/// A label on a pair of entities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Relation {
    /// An index into the released documents, or past their end into the others.
    pub document: u32,
    pub label: u32,
    /// In ascending order, unless the task's relations are directed.
    pub entities: [EntityId; 2],
}

struct Relations {
    pub items: Distinct,
    /// The extra copies, where they count.
    pub repeats: Vec<Relation>,
    /// The documents that follow the released ones.
    pub others: Documents,
    pub problems: Vec<Problem>,
}

/// Rows of the `unreleased` documents are kept too, but leave no trace in the problems: that
/// list is hidden.
fn read(
    source: &Source,
    purpose: Purpose,
    released: &Corpus,
    unreleased: &Documents,
    options: &ReadOptions,
) -> io::Result<Relations> {
    let mut collector = Collector::new(Screen::new(released, unreleased, purpose), purpose);
    let log = read_rows(source, &tables::RELATIONS, options, &mut collector)?;
    Ok(collector.finish(log, source.name()))
}
