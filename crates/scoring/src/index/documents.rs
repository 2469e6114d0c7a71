//! Numbers documents in the order in which they first appear.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::index::{DocumentId, whole_number};

/// Each run starts from the gold's documents, so a copy shares them until it adds one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Documents(Arc<Numbered>);

#[derive(Clone, Debug, Default)]
struct Numbered {
    /// Each id's number, or the start and the length of its name in the upper and the lower bits.
    keys: Vec<u64>,
    /// A bit for each id. That few stay in the cache.
    is_name: Vec<u64>,
    names: String,
    /// Places in `keys`.
    table: HashTable<u32>,
    hasher: RandomState,
    /// The names that are whole numbers, each unless several are that number.
    by_value: OnceLock<HashMap<u64, Option<u32>>>,
}

/// Room for a name of 256 MB, which may be a whole query, among 64 GB of them.
const LENGTH_BITS: u32 = 28;

impl Numbered {
    #[inline(always)]
    fn is_name(&self, index: u32) -> bool {
        self.is_name[index as usize / 64] >> (index % 64) & 1 == 1
    }

    #[inline(always)]
    fn id(&self, index: u32) -> DocumentId<'_> {
        let key = self.keys[index as usize];
        match self.is_name(index) {
            true => DocumentId::Name(
                self.names[(key >> LENGTH_BITS) as usize..][..(key % (1 << LENGTH_BITS)) as usize]
                    .into(),
            ),
            false => DocumentId::Number(key),
        }
    }

    #[inline(always)]
    fn hash(&self, id: &DocumentId<'_>) -> u64 {
        match id {
            DocumentId::Number(number) => self.hasher.hash_one(number),
            DocumentId::Name(name) => self.hasher.hash_one(name),
        }
    }

    /// Growing in the order of the ids reads them in one sweep, where the table's own order would jump.
    fn reserve(&mut self, more: usize) {
        if self.table.capacity() - self.table.len() < more {
            self.table = HashTable::new();
            let mut table = HashTable::with_capacity(self.keys.len() + more.max(self.keys.len()));
            let hash = |&index: &u32| self.hash(&self.id(index));
            (0..self.keys.len() as u32)
                .for_each(|index| _ = table.insert_unique(hash(&index), index, hash));
            self.table = table;
        }
    }
}

impl Documents {
    /// Growing would hash every name again, and some are whole queries.
    pub fn reserve(&mut self, count: usize) {
        Arc::make_mut(&mut self.0).reserve(count);
    }

    /// The document's index, new if need be.
    pub fn insert(&mut self, id: DocumentId<'_>) -> u32 {
        let index = self.len();
        if index > 0 && self.id(index - 1) == id {
            return index - 1;
        } else if let Some(known) = self.find(&id) {
            return known;
        }
        let own = Arc::make_mut(&mut self.0);
        own.reserve(1);
        own.table
            .insert_unique(own.hash(&id), index, |_| unreachable!("room was reserved"));
        own.is_name.resize(index as usize / 64 + 1, 0);
        own.is_name[index as usize / 64] |=
            u64::from(matches!(id, DocumentId::Name(_))) << (index % 64);
        own.keys.push(match id {
            DocumentId::Number(number) => number,
            DocumentId::Name(name) => {
                own.names.push_str(&name);
                ((own.names.len() - name.len()) as u64) << LENGTH_BITS | name.len() as u64
            }
        });
        own.by_value.take();
        index
    }

    #[inline(always)]
    pub fn find(&self, id: &DocumentId<'_>) -> Option<u32> {
        let own = &*self.0;
        let is_it = |&index: &u32| match id {
            DocumentId::Number(number) => {
                own.keys[index as usize] == *number && !own.is_name(index)
            }
            DocumentId::Name(_) => own.id(index) == *id,
        };
        own.table.find(own.hash(id), is_it).copied()
    }

    /// Finds `007` by `7` or `7.0`, among ids that are kept as they are written.
    pub fn find_respelled(&self, id: &DocumentId<'_>) -> Option<u32> {
        let by_value = self.0.by_value.get_or_init(|| {
            let mut by_value = HashMap::default();
            let numbered = self.ids().zip(0..).filter_map(|(id, index)| match id {
                DocumentId::Name(name) => Some((whole_number(&name)?, index)),
                DocumentId::Number(_) => None,
            });
            for (value, index) in numbered {
                by_value
                    .entry(value)
                    .and_modify(|only| *only = None)
                    .or_insert(Some(index));
            }
            by_value
        });
        *by_value.get(&whole_number(&id.to_string())?)?
    }

    /// A run's id as these documents spell it.
    pub fn respell(&self, id: &mut String) {
        let written = DocumentId::name(id);
        if let Some(index) = self
            .find(&written)
            .is_none()
            .then(|| self.find_respelled(&written))
            .flatten()
        {
            *id = self.id(index).to_string();
        }
    }

    pub fn id(&self, index: u32) -> DocumentId<'_> {
        self.0.id(index)
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = DocumentId<'_>> {
        (0..self.len()).map(|index| self.id(index))
    }

    pub fn len(&self) -> u32 {
        self.0.keys.len() as u32
    }

    pub fn is_empty(&self) -> bool {
        self.0.keys.is_empty()
    }

    pub fn names(&self) -> Vec<String> {
        self.ids().map(|id| id.to_string()).collect()
    }

    /// An id for an example run of one record.
    pub fn first_id(&self) -> String {
        self.ids()
            .next()
            .map_or("1".to_owned(), |id| id.to_string())
    }

    /// A few ids for the example runs.
    pub fn example_ids(&self) -> Vec<String> {
        match self.is_empty() {
            true => vec!["10000001".to_owned(), "10000002".to_owned()],
            false => self.ids().take(3).map(|id| id.to_string()).collect(),
        }
    }
}

/// These take `self` as the released documents. The numbers of any `others` follow theirs.
impl Documents {
    /// Whether a document belongs to the task. With none released, any may.
    pub fn admits(&self, document: u32) -> bool {
        document < self.len() || self.is_empty()
    }

    pub fn find_among(&self, others: &Self, id: &DocumentId<'_>) -> Option<u32> {
        self.find(id)
            .or_else(|| Some(self.len() + others.find(id)?))
    }

    /// Adds the document to `others` if it is new.
    pub fn number_among(&self, others: &mut Self, id: DocumentId<'_>) -> u32 {
        self.find(&id)
            .unwrap_or_else(|| self.len() + others.insert(id))
    }

    pub fn id_among<'a>(&'a self, others: &'a Self, document: u32) -> DocumentId<'a> {
        match document.checked_sub(self.len()) {
            Some(index) => others.id(index),
            None => self.id(document),
        }
    }
}

impl<'a> Extend<DocumentId<'a>> for Documents {
    fn extend<I: IntoIterator<Item = DocumentId<'a>>>(&mut self, ids: I) {
        ids.into_iter().for_each(|id| _ = self.insert(id));
    }
}

/// Takes ids as they are written.
impl<S: Into<String>> FromIterator<S> for Documents {
    fn from_iter<I: IntoIterator<Item = S>>(ids: I) -> Self {
        let mut documents = Self::default();
        documents.extend(ids.into_iter().map(|id| DocumentId::Name(id.into().into())));
        documents
    }
}
