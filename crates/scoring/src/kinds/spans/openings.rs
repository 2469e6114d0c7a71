//! Finds released documents by their first words, for tagged tokens that come out of turn.

use std::collections::BTreeSet;

use crate::formats::annotated::Text;

/// Documents that agree in so many bytes are told apart by trying each.
const OPENING_BYTES: usize = 64;

/// Documents, each after the first bytes that are not blank from its start on. Those of a short
/// one go on in the next, as a sentence may.
pub(super) struct Openings(BTreeSet<(Vec<u8>, usize)>);

/// The first bytes of these words, with nothing between them.
fn opening<'w>(words: impl Iterator<Item = &'w str>) -> Vec<u8> {
    let mut opening = Vec::new();
    for word in words {
        let room = OPENING_BYTES - opening.len();
        opening.extend(word.bytes().take(room));
        if opening.len() == OPENING_BYTES {
            break;
        }
    }
    opening
}

impl Openings {
    pub fn new(texts: &[Text]) -> Self {
        let mut next = Vec::new();
        let openings = texts.iter().enumerate().rev().map(|(document, text)| {
            let mut own = opening(text.as_str().split_whitespace());
            own.extend(next.iter().take(OPENING_BYTES - own.len()));
            next.clone_from(&own);
            (own, document)
        });
        Self(openings.collect())
    }

    /// The documents that may start with these words, in no order. Those that are found to be used
    /// are forgotten.
    pub fn starting_with<'w>(
        &mut self,
        words: impl Iterator<Item = &'w str>,
        is_used: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let first = opening(words);
        // No byte of UTF-8 is this high.
        let end = [&first[..], &[u8::MAX]].concat();
        let range = (first, 0)..(end, 0);
        let mut found = Vec::new();
        let used = self.0.extract_if(range, |&(_, document)| {
            found.extend((!is_used(document)).then_some(document));
            is_used(document)
        });
        used.for_each(drop);
        found
    }
}
