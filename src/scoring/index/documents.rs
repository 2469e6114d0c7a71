//! Numbers documents in the order in which they first appear.

use foldhash::HashMap;

use super::DocumentId;

#[derive(Clone, Debug, Default)]
pub(in crate::scoring) struct Documents {
    ids: Vec<DocumentId<'static>>,
    by_number: HashMap<u64, u32>,
    by_name: HashMap<Box<str>, u32>,
}

impl Documents {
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

    pub fn id(&self, index: u32) -> &DocumentId<'static> {
        &self.ids[index as usize]
    }

    pub fn ids(&self) -> &[DocumentId<'static>] {
        &self.ids
    }

    pub fn len(&self) -> u32 {
        self.ids.len() as u32
    }
}
