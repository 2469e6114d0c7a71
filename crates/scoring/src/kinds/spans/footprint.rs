//! Bounds what a file takes in memory, and what its lines make of each other.

use crate::human_bytes;
use crate::problems::{Code, Problem};

/// Unlike rows of relations, annotations are matched in memory.
const MAX_HELD_BYTES: u64 = 2_000_000_000;
/// About what a record takes beside its strings, until it has been matched.
pub(super) const RECORD_BYTES: usize = 200;
/// What the lines that name mentions and ids may stand for: so much in all, and more for each.
const NAMED_BYTES: u64 = 10_000_000;
const NAMED_BYTES_EACH: u64 = 500;

/// A short line can name a huge mention, or a hundred ids at each end of a relation. Checks and
/// matching go through whatever is named each time, so that counts each time.
#[derive(Default)]
pub(super) struct Footprint {
    held: u64,
    named: u64,
    namers: u64,
    names_too_much: bool,
}

impl Footprint {
    pub fn hold(&mut self, bytes: usize) {
        self.held += bytes as u64;
    }

    /// Counts so many relations, attributes or arguments, which stand for `bytes` together.
    pub fn name(&mut self, namers: usize, bytes: usize) {
        self.namers += namers as u64;
        self.named += bytes as u64;
        self.names_too_much |= self.named > NAMED_BYTES + NAMED_BYTES_EACH * self.namers;
        self.hold(bytes);
    }

    pub fn is_too_large(&self) -> bool {
        self.names_too_much || self.held > MAX_HELD_BYTES
    }

    /// Why a file that is too large is refused.
    pub fn refusal(&self) -> Problem {
        let (message, fix) = match self.names_too_much {
            true => (
                format!(
                    "Written out with every pair of ids and every mention that they name, the file's lines take more than the limit of {} plus {} each.",
                    human_bytes(NAMED_BYTES),
                    human_bytes(NAMED_BYTES_EACH)
                ),
                "Write a relation for each pair of concepts that you predict, and give a mention only its own ids and fragments, once.",
            ),
            false => (
                format!(
                    "The file's texts and annotations take more than the limit of {} in memory.",
                    human_bytes(MAX_HELD_BYTES)
                ),
                "Leave out the texts, and the documents that the task did not release.",
            ),
        };
        Problem::error(Code::TooManyAnnotations, message, fix)
    }
}
