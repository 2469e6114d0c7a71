//! Numbers documents in the order in which they first appear.

use std::sync::OnceLock;

use foldhash::HashMap;

use crate::index::{DocumentId, whole_number};

#[derive(Clone, Debug, Default)]
pub(crate) struct Documents {
    ids: Vec<DocumentId<'static>>,
    by_number: HashMap<u64, u32>,
    by_name: HashMap<Box<str>, u32>,
    /// The names that are whole numbers, each unless several are that number.
    by_value: OnceLock<HashMap<u64, Option<u32>>>,
}

impl Documents {
    /// Growing would hash every name again, and some are whole queries.
    pub fn reserve_names(&mut self, count: usize) {
        self.ids.reserve(count);
        self.by_name.reserve(count);
    }

    /// The document's index, new if need be.
    pub fn insert(&mut self, id: DocumentId<'_>) -> u32 {
        if self.ids.last() == Some(&id) {
            return self.len() - 1;
        }
        if let Some(index) = self.find(&id) {
            return index;
        }
        let index = self.len();
        match &id {
            DocumentId::Number(number) => self.by_number.insert(*number, index),
            DocumentId::Name(name) => self.by_name.insert(name.as_ref().into(), index),
        };
        self.by_value.take();
        self.ids.push(id.into_owned());
        index
    }

    #[inline(always)]
    pub fn find(&self, id: &DocumentId<'_>) -> Option<u32> {
        match id {
            DocumentId::Number(number) => self.by_number.get(number).copied(),
            DocumentId::Name(name) => self.by_name.get(name.as_ref()).copied(),
        }
    }

    /// Finds `007` by `7` or `7.0`, among ids that are kept as they are written.
    pub fn find_respelled(&self, id: &DocumentId<'_>) -> Option<u32> {
        let by_value = self.by_value.get_or_init(|| {
            let mut by_value = HashMap::default();
            for (value, &index) in self
                .by_name
                .iter()
                .filter_map(|(name, index)| Some((whole_number(name)?, index)))
            {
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

    pub fn id(&self, index: u32) -> &DocumentId<'static> {
        &self.ids[index as usize]
    }

    pub fn ids(&self) -> &[DocumentId<'static>] {
        &self.ids
    }

    pub fn len(&self) -> u32 {
        self.ids.len() as u32
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    pub fn names(&self) -> Vec<String> {
        self.ids.iter().map(ToString::to_string).collect()
    }

    /// An id for an example run of one record.
    pub fn first_id(&self) -> String {
        self.ids.first().map_or("1".to_owned(), ToString::to_string)
    }

    /// A few ids for the example runs.
    pub fn example_ids(&self) -> Vec<String> {
        match self.is_empty() {
            true => vec!["10000001".to_owned(), "10000002".to_owned()],
            false => self.ids.iter().take(3).map(ToString::to_string).collect(),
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

    pub fn id_among<'a>(&'a self, others: &'a Self, document: u32) -> &'a DocumentId<'static> {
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
