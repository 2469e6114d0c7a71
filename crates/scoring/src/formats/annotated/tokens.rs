//! A sentence's tagged tokens, kept in one buffer.

use std::borrow::Cow;
use std::ops::Range;

use compact_str::CompactString;

use crate::problems::log::Line;

#[derive(Default)]
pub(crate) struct Tokens {
    /// Each one's word, and a space.
    words: String,
    /// Each one's line, and where its word ends.
    ends: Vec<(u64, usize)>,
    /// The places and texts of those that are not written as their words.
    respelled: Vec<(usize, String)>,
    /// Whether it came as a list of tags, so that every word is `_` and none was written.
    is_unwritten: bool,
    pub chunks: Vec<Chunk>,
}

pub(crate) struct Chunk {
    pub tokens: Range<usize>,
    pub label: CompactString,
}

impl Tokens {
    /// A token stays one word, even if it is blank or has a space in it.
    pub(super) fn push(&mut self, text: &str, line: u64) {
        let word = match text {
            "" => Cow::Borrowed("_"),
            _ if text.contains(char::is_whitespace) => {
                text.replace(char::is_whitespace, "_").into()
            }
            _ => return self.push_word(text, line),
        };
        self.respelled.push((self.len(), text.to_owned()));
        self.push_word(&word, line);
    }

    #[inline(always)]
    pub(super) fn push_word(&mut self, word: &str, line: u64) {
        self.words.push_str(word);
        self.ends.push((line, self.words.len()));
        self.words.push(' ');
    }

    /// Adds the tokens of a list of tags, to a sentence that has no others.
    pub(super) fn push_unwritten(&mut self, count: usize, line: u64) {
        self.words.extend(std::iter::repeat_n("_ ", count));
        self.ends
            .extend((0..count).map(|place| (line, 2 * place + 1)));
        self.is_unwritten = true;
    }

    pub(super) fn clear(&mut self) {
        self.is_unwritten = false;
        self.words.clear();
        self.ends.clear();
        self.respelled.clear();
        self.chunks.clear();
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether every word is the `_` that stands for no token.
    pub fn is_blank(&self) -> bool {
        self.is_unwritten || (self.words.as_bytes().chunks(2)).all(|word| word == b"_ ")
    }

    /// The words, with spaces between them.
    pub fn sentence(&self) -> &str {
        self.words.strip_suffix(' ').unwrap_or_default()
    }

    /// The bytes of a token's word in [`Self::sentence`].
    #[inline]
    pub fn bytes(&self, place: usize) -> Range<usize> {
        let start = place
            .checked_sub(1)
            .map_or(0, |before| self.ends[before].1 + 1);
        start..self.ends[place].1
    }

    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|place| &self.words[self.bytes(place)])
    }

    /// A token as it is written.
    pub fn text(&self, place: usize) -> &str {
        match self.respelled.binary_search_by_key(&place, |it| it.0) {
            // Comparing a literal "" is slow, since its address is not a real one.
            _ if self.is_unwritten => &self.words[..0],
            Ok(at) => &self.respelled[at].1,
            Err(_) => &self.words[self.bytes(place)],
        }
    }

    pub fn line(&self, place: usize) -> Line<'_> {
        Line {
            number: self.ends[place].0,
            text: self.text(place).as_bytes(),
        }
    }
}
