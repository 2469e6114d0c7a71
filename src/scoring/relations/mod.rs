//! Relation tasks. A file of relations, gold or run, is checked against released material.
//!
//! Each row passes two stages. `screen` needs no other row and runs on any core: it checks the
//! syntax and drops what cannot count. `collect` sees what is left, in order.

mod collect;
mod corpus;
mod coverage;
mod files;
mod gold;
mod kinds;
mod plain;
mod presets;
mod run_format;
mod screen;
#[cfg(test)]
mod tests;

use std::io;

use collect::Collector;
use corpus::Corpus;
pub(super) use gold::Gold;
use kinds::Purpose;
pub(super) use presets::PRESETS;
use screen::Screen;

use super::formats::{read_rows, tables};
use super::index::{Documents, EntityId};
use super::{Problem, ReadOptions, Source};

/// A label on an unordered pair of entities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Relation {
    /// An index into the released documents, or past their end into the unreleased ones.
    pub document: u32,
    pub label: u32,
    /// In ascending order.
    pub entities: [EntityId; 2],
}

struct Relations {
    /// Each once, in no order.
    pub items: foldhash::HashSet<Relation>,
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
    let mut collector = Collector::new(
        Screen {
            released,
            unreleased,
        },
        purpose,
    );
    let log = read_rows(source, &tables::RELATIONS, options, &mut collector)?;
    Ok(collector.finish(log, source.name()))
}
