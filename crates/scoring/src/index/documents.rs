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
    is_name: Vec<bool>,
    names: String,
    by_number: HashMap<u64, u32>,
    /// Places in `keys`.
    by_name: HashTable<u32>,
    hasher: RandomState,
    /// The names that are whole numbers, each unless several are that number.
    by_value: OnceLock<HashMap<u64, Option<u32>>>,
}

/// Room for a name of 256 MB, which may be a whole query, among 64 GB of them.
const LENGTH_BITS: u32 = 28;

impl Numbered {
    #[inline(always)]
    fn name(&self, key: u64) -> &str {
        &self.names[(key >> LENGTH_BITS) as usize..][..(key % (1 << LENGTH_BITS)) as usize]
    }

    #[inline(always)]
    fn id(&self, index: u32) -> DocumentId<'_> {
        let key = self.keys[index as usize];
        match self.is_name[index as usize] {
            true => DocumentId::Name(self.name(key).into()),
            false => DocumentId::Number(key),
        }
    }

    /// Growing in the order of the ids reads them in one sweep, where the table's own order would jump.
    fn reserve_names(&mut self, more: usize) {
        let count = self.by_name.len();
        if self.by_name.capacity() - count < more {
            self.by_name = HashTable::new();
            let mut table = HashTable::with_capacity(count + more.max(count));
            let hash = |&index: &u32| self.hasher.hash_one(self.name(self.keys[index as usize]));
            for (index, _) in (0..).zip(&self.is_name).filter(|it| *it.1) {
                table.insert_unique(hash(&index), index, hash);
            }
            self.by_name = table;
        }
    }
}

impl Documents {
    /// Growing would hash every name again, and some are whole queries.
    pub fn reserve_names(&mut self, count: usize) {
        Arc::make_mut(&mut self.0).reserve_names(count);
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
        let key = match &id {
            DocumentId::Number(number) => {
                own.by_number.insert(*number, index);
                *number
            }
            DocumentId::Name(name) => {
                own.reserve_names(1);
                own.by_name
                    .insert_unique(own.hasher.hash_one(&**name), index, |_| {
                        unreachable!("room was reserved")
                    });
                own.names.push_str(name);
                ((own.names.len() - name.len()) as u64) << LENGTH_BITS | name.len() as u64
            }
        };
        own.keys.push(key);
        own.is_name.push(matches!(id, DocumentId::Name(_)));
        own.by_value.take();
        index
    }

    #[inline(always)]
    pub fn find(&self, id: &DocumentId<'_>) -> Option<u32> {
        let own = &*self.0;
        let found = match id {
            DocumentId::Number(number) => own.by_number.get(number),
            DocumentId::Name(name) => own.by_name.find(own.hasher.hash_one(&**name), |&index| {
                own.name(own.keys[index as usize]) == name
            }),
        };
        found.copied()
    }

    /// Brings what [`Self::find`] will read for these names into the cache. One look-up waits for
    /// memory three times in a row, but in steps over many names the waits overlap.
    pub fn foresee(&self, names: &[&str]) {
        let own = &*self.0;
        let hashes = Vec::from_iter(names.iter().map(|name| own.hasher.hash_one(name)));
        let places = Vec::from_iter(
            hashes
                .iter()
                .filter_map(|&hash| own.by_name.iter_hash(hash).next()),
        );
        let indexes = Vec::from_iter(places.into_iter().copied());
        let keys = Vec::from_iter(indexes.iter().map(|&index| own.keys[index as usize]));
        let firsts = keys
            .iter()
            .filter_map(|key| own.names.as_bytes().get((key >> LENGTH_BITS) as usize));
        std::hint::black_box(firsts.fold(0, |all, byte| all ^ byte));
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

    /// The one id of an example run with one record.
    pub fn first_id(&self) -> Vec<String> {
        vec![
            self.ids()
                .next()
                .map_or("1".to_owned(), |id| id.to_string()),
        ]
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
