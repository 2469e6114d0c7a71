//! The released texts of a task of annotated text.

use std::sync::LazyLock;

use foldhash::HashMap;
use sha2::{Digest, Sha256};

use super::records::Collection;
use super::scheme::Spans;
use crate::engine::{CodeList, Corpus};
use crate::formats::annotated::{Format, Text};
use crate::index::{DocumentId, Documents};

/// Each released document's text, by number.
#[derive(Debug, Default)]
pub(crate) struct Inputs {
    pub(super) texts: Vec<Text>,
    pub(super) format: Option<Format>,
    /// The `.a1` files that were released with the texts, which a run's `.a2` files refer to.
    pub(super) standoff: HashMap<u32, String>,
}

/// The same with their ids, for readers. Both are empty if no texts are released.
#[derive(Clone, Copy)]
pub(super) struct Texts<'a> {
    pub documents: &'a Documents,
    pub texts: &'a [Text],
    pub format: Option<Format>,
    pub standoff: Option<&'a HashMap<u32, String>>,
    pub codes: Option<&'a CodeList>,
}

/// Makes ids for records that have only a text. They do not depend on the order of a file, except
/// among equal texts.
#[derive(Default)]
pub(super) struct TextIds(HashMap<String, u32>);

impl TextIds {
    pub const PREFIX: &str = "text-";

    pub fn next(&mut self, text: &str) -> String {
        let id = Self::PREFIX.to_owned() + &hex::encode(&Sha256::digest(text.trim_end())[..6]);
        match *self
            .0
            .entry(id.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1)
        {
            1 => id,
            count => format!("{id}-{count}"),
        }
    }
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
                .map(|&document| collection.documents.id(document)),
        );
        let texts = order
            .iter()
            .map(|&document| std::mem::take(&mut collection.contents[document as usize].text));
        (
            documents,
            Self {
                texts: texts.collect(),
                format,
                standoff: HashMap::default(),
            },
        )
    }
}

impl<'a> Texts<'a> {
    pub fn of_task(
        Corpus {
            documents,
            inputs,
            codes,
            ..
        }: &'a Corpus<Spans>,
    ) -> Self {
        Self {
            documents,
            codes: codes.as_deref(),
            texts: &inputs.texts,
            format: inputs.format,
            standoff: Some(&inputs.standoff),
        }
    }

    pub fn none() -> Self {
        static NO_DOCUMENTS: LazyLock<Documents> = LazyLock::new(Documents::default);
        Self {
            documents: &NO_DOCUMENTS,
            texts: &[],
            format: None,
            standoff: None,
            codes: None,
        }
    }

    pub fn of(self, id: &DocumentId<'_>) -> Option<&'a Text> {
        Some(&self.texts[self.documents.find(id)? as usize])
    }
}
