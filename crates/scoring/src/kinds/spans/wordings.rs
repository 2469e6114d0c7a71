//! A mention's text and ids. A corpus repeats them, so mentions share them.

use std::hash::BuildHasher;
use std::sync::Arc;

use compact_str::CompactString;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::few::Few;
use super::identifiers::Id;

/// So many fit in a core's cache, and hold a corpus's common words.
const REMEMBERED: usize = 28_000;

#[derive(Clone, Debug, Default)]
pub(super) struct Wording {
    pub text: CompactString,
    /// Sorted.
    pub ids: Few<Id>,
}

/// A text, a cell of ids and their database, as a file has them.
pub(super) type Written<'a> = (&'a str, &'a str, Option<&'static str>);

/// The latest wordings, which need not be read again.
#[derive(Default)]
pub(super) struct Wordings {
    /// With no text and no ids, as a chunk of tokens has.
    pub blank: Arc<Wording>,
    known: HashTable<Known>,
    hasher: RandomState,
}

struct Known {
    wording: Arc<Wording>,
    cell: CompactString,
    namespace: Option<&'static str>,
}

impl Known {
    #[inline]
    fn written(&self) -> Written<'_> {
        (&self.wording.text, &self.cell, self.namespace)
    }
}

impl Wordings {
    #[inline]
    pub fn find(&self, written: Written<'_>) -> Option<Arc<Wording>> {
        let hash = self.hasher.hash_one(written);
        let known = self.known.find(hash, |it| it.written() == written)?;
        Some(known.wording.clone())
    }

    pub fn remember(&mut self, written: Written<'_>, wording: Arc<Wording>) {
        if self.known.len() == REMEMBERED {
            self.known.clear();
        }
        let known = Known {
            wording,
            cell: written.1.into(),
            namespace: written.2,
        };
        let hash = |known: &Known| self.hasher.hash_one(known.written());
        self.known.insert_unique(hash(&known), known, hash);
    }
}
