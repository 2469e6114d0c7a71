//! What the kinds with codes or short answers share: their item, its cells and its order.

mod cell;
mod order;

use compact_str::CompactString;
use foldhash::HashSet;

pub(super) use cell::{CodeReader, number};
pub(super) use order::{Order, put_in_order};

use crate::engine::{Keyed, Lists, Reading};
use crate::problems::catalogue::repeats::REPEATED_ITEM;
use crate::problems::log::ProblemLog;

/// A code, a search result or an answer.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// Equal for all its spellings.
    pub key: CompactString,
    /// Each is NaN if the file gives none. A judgment keeps its grade as its score.
    pub rank: f32,
    pub score: f32,
    /// Most have none, and a run can have millions.
    detail: Option<Box<Detail>>,
}

#[derive(Clone, Debug, PartialEq)]
struct Detail {
    written: String,
    alternatives: Vec<CompactString>,
}

impl Entry {
    pub fn new(key: CompactString, written: &str) -> Self {
        let detail = (key != written).then(|| {
            Box::new(Detail {
                written: written.to_owned(),
                alternatives: Vec::new(),
            })
        });
        Self {
            detail,
            ..Self::plain(key)
        }
    }

    /// One that is written as its key.
    fn plain(key: CompactString) -> Self {
        Self {
            key,
            rank: f32::NAN,
            score: f32::NAN,
            detail: None,
        }
    }

    /// A gold item that any of `entries` finds.
    pub fn any_of(entries: Vec<Self>) -> Option<Self> {
        let written = Vec::from_iter(entries.iter().map(Self::written)).join(" | ");
        let mut keys = entries.into_iter().map(|it| it.key);
        let mut first = Self::new(keys.next()?, &written);
        first
            .detail
            .iter_mut()
            .for_each(|it| it.alternatives.extend(&mut keys));
        Some(first)
    }

    /// Gives it the numbers of its row, unless it has its own from a list or an object.
    pub fn take_numbers(&mut self, rank: f32, score: f32) {
        for (own, of_row) in [(&mut self.rank, rank), (&mut self.score, score)] {
            *own = if own.is_nan() { of_row } else { *own };
        }
    }

    pub fn written(&self) -> &str {
        self.detail.as_ref().map_or(&self.key, |it| &it.written)
    }

    pub fn alternatives(&self) -> &[CompactString] {
        self.detail.as_ref().map_or(&[], |it| &it.alternatives)
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && self.alternatives() == other.alternatives()
    }
}

impl Keyed for Entry {
    type Key = CompactString;

    fn key(&self) -> &CompactString {
        &self.key
    }

    fn accepted(&self) -> impl Iterator<Item = &CompactString> {
        [&self.key].into_iter().chain(self.alternatives())
    }
}

/// Keeps each entry of a list at its first place.
pub(super) fn drop_repeats(lists: &mut Lists<Entry>, reading: &Reading<'_>, log: &mut ProblemLog) {
    let mut repeats = Vec::new();
    lists.retain(|document, entries| {
        let mut seen = HashSet::with_capacity_and_hasher(entries.len(), Default::default());
        let is_first = Vec::from_iter(
            entries
                .iter()
                .map(|it| seen.insert((it.key.as_str(), it.alternatives()))),
        );
        repeats.extend(is_first.iter().filter(|it| !**it).map(|_| document));
        is_first
    });
    reading.log_lists(&REPEATED_ITEM, &repeats, log);
}
