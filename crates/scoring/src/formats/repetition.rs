//! Bounds what a file can have read more than once, such as a record's values for each of its items.

use std::cell::Cell;

use super::Json;
use crate::input::Stop;
use crate::problems::{Code, Problem};

const TIMES: u64 = 100;
/// Small, since each file of an archive has it anew.
const FREE_BYTES: u64 = 1_000_000;

#[derive(Default)]
pub(crate) struct Repetition {
    read: Cell<u64>,
    repeated: Cell<u64>,
}

impl Repetition {
    /// Counts bytes that are met for the first time.
    pub fn read(&self, bytes: usize) {
        self.read.update(|read| read + bytes as u64);
    }

    pub fn repeat(&self, bytes: usize) {
        self.repeated.update(|sum| sum.saturating_add(bytes as u64));
    }

    /// For a table in which lines are looked through for a closing quote.
    pub fn check_quotes(&self) -> Result<(), Stop> {
        self.check(
            Code::BadRow,
            "Quotes open on line after line and never close",
            "Write the table with a CSV library.",
        )
    }

    pub fn check_items(&self) -> Result<(), Stop> {
        self.check(
            Code::TooManyRows,
            "Many items share the same long values or keys",
            "Shorten or leave out what they share, or give each item a row of its own.",
        )
    }

    #[inline]
    fn check(&self, code: Code, cause: &str, fix: &str) -> Result<(), Stop> {
        if self.repeated.get() <= FREE_BYTES + TIMES * self.read.get() {
            return Ok(());
        }
        let message = format!(
            "{cause}, so the file would be read more than the limit of {TIMES} times over."
        );
        Err(Problem::error(code, message, fix).into())
    }
}

impl Json<'_> {
    /// About as many bytes as it has when it is written out.
    pub(super) fn size(&self) -> usize {
        2 + match self {
            Self::Text(text) => text.len(),
            Self::List(values) => values.iter().map(Self::size).sum(),
            Self::Object(all) => all.iter().map(|(key, it)| key.len() + it.size()).sum(),
            _ => 0,
        }
    }

    /// What a search by a path of keys costs, in bytes. Keys are only compared, and so count less.
    pub(super) fn size_of_keys(&self) -> usize {
        let members = self.members().iter();
        members
            .map(|(key, value)| 4 + key.len() / 4 + value.size_of_keys())
            .sum()
    }
}
