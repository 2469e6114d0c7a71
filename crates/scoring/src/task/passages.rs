//! Finds answers that are prose, such as reference summaries, in a file of any format.

use std::collections::{BTreeSet, HashSet};
use std::io;

use aho_corasick::AhoCorasick;

/// A shorter text can be a stock phrase.
const MIN_LETTERS: usize = 20;

pub(super) struct Passages(AhoCorasick);

impl Passages {
    /// None if no text is long enough to tell.
    pub fn new(texts: &[&str]) -> io::Result<Option<Self>> {
        let texts = texts.iter().map(|text| letters(text));
        let texts = BTreeSet::from_iter(texts.filter(|it| it.len() >= MIN_LETTERS));
        let search = (!texts.is_empty()).then(|| AhoCorasick::new(texts));
        Ok(search.transpose().map_err(io::Error::other)?.map(Self))
    }

    /// A system's output can match a few, so it takes half of them.
    pub fn are_in(&self, text: &str) -> bool {
        let text = letters(text);
        let found: HashSet<_> = self
            .0
            .find_overlapping_iter(&text)
            .map(|it| it.pattern())
            .collect();
        found.len() * 2 >= self.0.patterns_len()
    }
}

/// What stays of a text however it is quoted, wrapped or escaped.
fn letters(text: &str) -> String {
    let (mut letters, mut rest) = (String::new(), text.chars());
    while let Some(next) = rest.next() {
        let meant = match next {
            '\\' => rest.next().filter(|&it| it == 'u').and_then(|_| {
                let digits = String::from_iter(rest.by_ref().take(4));
                char::from_u32(u32::from_str_radix(&digits, 16).ok()?)
            }),
            other => Some(other),
        };
        letters.extend(meant.filter(|it| it.is_alphanumeric()));
    }
    letters
}
