//! Tells which of a task's queries a record answers.

use indexmap::IndexSet;

use crate::formats::queries::Record;
use crate::index::{DocumentId, Documents};
use crate::kinds::extraction::values::query_key;

/// An id keeps this much of a long query.
const ID_CHARS: usize = 60;

/// Queries in the order of their file. The same text may be asked several times.
#[derive(Debug, Default)]
pub(crate) struct QueryList {
    /// A repeat's key ends in its number, after a kind of space that no other key holds.
    keys: IndexSet<Box<str>, foldhash::fast::RandomState>,
    texts: Vec<Box<str>>,
    /// For the first query with a text, how many have it.
    copies: Vec<u32>,
    /// Whether the keys are ids, which never repeat, and not texts.
    has_ids: bool,
}

/// A query as it was written, and what it is paired by.
pub(super) struct Query {
    text: Box<str>,
    key: Box<str>,
    has_id: bool,
}

impl Query {
    pub fn of(record: &Record<'_>) -> Self {
        Self {
            key: record
                .id
                .map_or_else(|| query_key(record.query).into(), Into::into),
            text: record.query.into(),
            has_id: record.id.is_some(),
        }
    }

    /// Its id, or else its text.
    pub fn name(&self) -> &str {
        if self.has_id { &self.key } else { &self.text }
    }
}

impl QueryList {
    pub(super) fn push(&mut self, query: Query) {
        self.has_ids = query.has_id;
        let (first, is_new) = self.keys.insert_full(query.key);
        if !is_new {
            self.copies[first] += 1;
            self.keys
                .insert(self.key_of_copy(first, self.copies[first]).into());
        }
        self.texts.push(query.text);
        self.copies.push(1);
    }

    pub(super) fn repeats_id(&self, query: &Query) -> bool {
        query.has_id && self.keys.contains(&query.key)
    }

    pub fn texts(&self) -> &[Box<str>] {
        &self.texts
    }

    pub fn documents(&self) -> Documents {
        (0..self.texts.len()).map(|index| self.id(index)).collect()
    }

    /// The queries' places in an order that does not show the gold's. Repeats keep theirs.
    pub fn sorted(&self) -> Vec<usize> {
        let mut places = Vec::from_iter(0..self.texts.len());
        match self.has_ids {
            true => places.sort_by_key(|&index| &self.keys[index]),
            false => places.sort_by_cached_key(|&index| query_key(&self.texts[index])),
        }
        places
    }

    /// The query with a record's id, or the first with its text. `documents` are this list's.
    pub fn find(&self, record: &Record<'_>, documents: &Documents) -> Option<usize> {
        let Some(id) = record.id.map(DocumentId::name) else {
            return self.keys.get_index_of(&*query_key(record.query));
        };
        let found = documents
            .find(&id)
            .or_else(|| documents.find_respelled(&id));
        found.map(|index| index as usize)
    }

    /// Whether a record that was found by its id gives another text than the query's.
    pub fn contradicts(&self, index: usize, record: &Record<'_>) -> bool {
        let texts = [&*self.texts[index], record.query];
        self.has_ids
            && texts.iter().all(|text| !text.trim().is_empty())
            && query_key(texts[0]) != query_key(texts[1])
    }

    /// A query's id, or else its text.
    pub fn name(&self, index: usize) -> &str {
        if self.has_ids {
            &self.keys[index]
        } else {
            &self.texts[index]
        }
    }

    /// A query as participants get it.
    pub fn record(&self, index: usize) -> serde_json::Value {
        let (id, query) = (&self.keys[index], &self.texts[index]);
        match self.has_ids {
            true => serde_json::json!({ "id": id, "query": query }),
            false => serde_json::json!({ "query": query }),
        }
    }

    /// Its name in tallies. Without an id it follows from the text, so that it survives a correction
    /// that adds or moves queries, and with it the query's side of a public and private split.
    pub fn id(&self, index: usize) -> String {
        let key = &self.keys[index];
        let Some((end, _)) = key.char_indices().nth(ID_CHARS).filter(|_| !self.has_ids) else {
            return key.to_string();
        };
        let fnv = key.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
        format!("{}… #{fnv:016x}", &key[..end])
    }

    fn key_of_copy(&self, first: usize, copy: u32) -> String {
        format!("{}\u{a0}({copy})", self.keys[first])
    }
}

/// Hands out the queries that share a text, in order.
pub(super) struct Turns<'a> {
    list: &'a QueryList,
    taken: Vec<u32>,
}

impl<'a> Turns<'a> {
    pub fn new(list: &'a QueryList) -> Self {
        Self {
            list,
            taken: vec![0; list.texts.len()],
        }
    }

    /// The next query with the text of `first`, if one is left.
    pub fn next(&mut self, first: usize) -> Option<usize> {
        if self.taken[first] == self.list.copies[first] {
            return None;
        }
        self.taken[first] += 1;
        match self.taken[first] {
            1 => Some(first),
            copy => self
                .list
                .keys
                .get_index_of(&*self.list.key_of_copy(first, copy)),
        }
    }
}
