//! The released texts of a task of annotated text.

use std::sync::LazyLock;

use super::records::Collection;
use crate::formats::annotated::{Format, Text};
use crate::index::{DocumentId, Documents};

/// Each released document's text, by number.
#[derive(Debug, Default)]
pub(crate) struct Inputs {
    pub(super) texts: Vec<Text>,
    pub(super) format: Option<Format>,
}

/// The same with their ids, for readers. Both are empty if no texts are released.
#[derive(Clone, Copy)]
pub(super) struct Texts<'a> {
    pub documents: &'a Documents,
    pub texts: &'a [Text],
    pub format: Option<Format>,
}

impl Inputs {
    /// Takes the texts of these documents out of a file.
    pub(super) fn take(
        collection: &mut Collection,
        order: Vec<u32>,
        format: Option<Format>,
    ) -> (Documents, Self) {
        let mut documents = Documents::default();
        documents.extend(
            order
                .iter()
                .map(|&document| collection.documents.id(document).clone()),
        );
        let texts = order
            .iter()
            .map(|&document| std::mem::take(&mut collection.contents[document as usize].text));
        (
            documents,
            Self {
                texts: texts.collect(),
                format,
            },
        )
    }
}

impl<'a> Texts<'a> {
    pub fn new(documents: &'a Documents, inputs: &'a Inputs) -> Self {
        Self {
            documents,
            texts: &inputs.texts,
            format: inputs.format,
        }
    }

    pub fn none() -> Self {
        static NO_DOCUMENTS: LazyLock<Documents> = LazyLock::new(Documents::default);
        Self {
            documents: &NO_DOCUMENTS,
            texts: &[],
            format: None,
        }
    }

    pub fn of(self, id: &DocumentId<'_>) -> Option<&'a Text> {
        Some(&self.texts[self.documents.find(id)? as usize])
    }
}
