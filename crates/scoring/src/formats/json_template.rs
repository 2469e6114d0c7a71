//! Reads a record that is written like the one before it, without parsing it. Most files never
//! vary. It reports nothing: a record that it is not sure of goes to the parser. Without it,
//! a large run takes three times as long.

use std::ops::Range;

use crate::formats::blocks::count_lines;
use crate::formats::json_row::Record;
use crate::formats::schema::{Places, Values};
use crate::formats::vectors::{Lanes, first_marked};

#[derive(Default)]
pub(super) struct Template {
    /// The record that was learnt. Empty if there is none.
    text: Vec<u8>,
    holes: Vec<Hole>,
    /// The text after the last value.
    end: Literal,
}

/// The place of a string's content or of a number.
struct Hole {
    /// The text between it and the hole before.
    before: Literal,
    is_string: bool,
    column: Option<usize>,
}

/// A part of the learnt record that never changes.
#[derive(Default)]
struct Literal {
    place: Range<usize>,
    /// Its first bytes, and their bits. Most literals are no longer.
    start: u128,
    mask: u128,
}

impl Literal {
    fn new(text: &str, place: Range<usize>) -> Self {
        let (mut start, mut mask, length) = ([0; 16], [0; 16], place.len().min(16));
        start[..length].copy_from_slice(&text.as_bytes()[place.start..][..length]);
        mask[..length].fill(0xff);
        Self {
            place,
            start: u128::from_le_bytes(start),
            mask: u128::from_le_bytes(mask),
        }
    }
}

impl Template {
    /// `record` was parsed from `text`, and has the columns at `positions`.
    pub fn learn(&mut self, text: &str, record: &Record<'_>, positions: &[usize]) {
        self.text.clear();
        self.holes.clear();
        let mut end = 0;
        for (position, value) in record.values.iter().enumerate() {
            let written = value.get();
            let column = positions.iter().position(|&own| own == position);
            let is_string = written.starts_with('"');
            if is_string || number_length(written.as_bytes()) == Some(written.len()) {
                let start = written.as_ptr().addr() - text.as_ptr().addr();
                self.holes.push(Hole {
                    before: Literal::new(text, end..start + usize::from(is_string)),
                    is_string,
                    column,
                });
                end = start + written.len() - usize::from(is_string);
            } else if column.is_some() {
                return;
            }
        }
        self.end = Literal::new(text, end..text.len());
        self.text.extend_from_slice(text.as_bytes());
    }

    /// The columns' values, not yet trimmed.
    #[inline]
    pub fn read<'a>(&self, text: &'a str) -> Option<Values<'a>> {
        let mut places = Places::default();
        let length = self.find(text.as_bytes(), &mut places)?;
        (length == text.len()).then(|| places.map(|place| &text[place]))
    }

    /// The line ends in each such record. None unless its keys are the same in any encoding.
    pub fn line_ends(&self) -> Option<u64> {
        let mut literals = self.holes.iter().map(|it| &it.before).chain([&self.end]);
        literals
            .all(|it| self.text[it.place.clone()].is_ascii())
            .then(|| count_lines(&self.text))
    }

    /// What each such record starts with.
    pub fn opening(&self) -> &[u8] {
        let first = self.holes.first().map_or(&self.end, |it| &it.before);
        &self.text[first.place.clone()]
    }

    /// The length of the record that `bytes` start with.
    #[inline(always)]
    pub fn find(&self, bytes: &[u8], places: &mut Places) -> Option<usize> {
        if self.text.is_empty() {
            return None;
        }
        let mut at = 0;
        for hole in &self.holes {
            let start = self.after(&hole.before, bytes, at)?;
            let rest = &bytes[start..];
            at = start
                + match (hole.is_string, hole.column) {
                    (true, Some(_)) => string_length(rest, b'~')?,
                    (true, None) => string_length(rest, u8::MAX)?,
                    (false, _) => whole_number_length(rest).or_else(|| number_length(rest))?,
                };
            if let Some(column) = hole.column {
                places[column] = start..at;
            }
        }
        self.after(&self.end, bytes, at)
    }

    /// Where a literal ends, if it stands at `at`.
    #[inline(always)]
    fn after(&self, literal: &Literal, bytes: &[u8], at: usize) -> Option<usize> {
        let (rest, length) = (&bytes[at..], literal.place.end - literal.place.start);
        let is_there = match rest.first_chunk().filter(|_| length <= 16) {
            Some(start) => u128::from_le_bytes(*start) & literal.mask == literal.start,
            None => rest.starts_with(&self.text[literal.place.clone()]),
        };
        is_there.then_some(at + length)
    }
}

/// The bytes before a quote. An escape, a control character or a byte above `highest` ends them
/// too, and then fails to match the closing quote.
#[inline(always)]
fn string_length(bytes: &[u8], highest: u8) -> Option<usize> {
    let ends = |lanes: Lanes| {
        let is = |byte| lanes.simd_eq(Lanes::splat(byte));
        let in_range = lanes.max(Lanes::splat(b' ')).min(Lanes::splat(highest));
        is(b'"') | is(b'\\') | !lanes.simd_eq(in_range)
    };
    let mut at = 0;
    while let Some(some) = bytes[at..].first_chunk::<32>() {
        let length = first_marked(some, ends);
        at += length;
        if length < some.len() {
            return Some(at);
        }
    }
    let ends = |byte: &u8| b"\"\\".contains(byte) || !(b' '..=highest).contains(byte);
    Some(at + bytes[at..].iter().position(ends)?)
}

/// The same as [`number_length`] for the usual id, and sooner. None for any other number.
#[inline(always)]
fn whole_number_length(bytes: &[u8]) -> Option<usize> {
    let is_other = |it: Lanes| !it.simd_eq(it.max(Lanes::splat(b'0')).min(Lanes::splat(b'9')));
    let length = first_marked::<16>(bytes.first_chunk()?, is_other);
    (length > 0 && bytes[0] != b'0' && matches!(bytes.get(length)?, b',' | b'}' | b']'))
        .then_some(length)
}

/// The length of the JSON number at the start.
#[inline]
fn number_length(bytes: &[u8]) -> Option<usize> {
    let after_digits = |from: usize| {
        let digits = bytes.get(from..)?.iter().take_while(|b| b.is_ascii_digit());
        Some(from + digits.count()).filter(|&end| end > from)
    };
    let start = usize::from(bytes.first() == Some(&b'-'));
    let mut end = after_digits(start).filter(|&end| end == start + 1 || bytes[start] != b'0')?;
    if bytes.get(end) == Some(&b'.') {
        end = after_digits(end + 1)?;
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let sign = usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        end = after_digits(end + 1 + sign)?;
    }
    Some(end)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const MODEL: &str = r#"{"pmid": 12, "note": "é", "on": [true], "type": "A", "score": -0.5e+3}"#;
    const POSITIONS: [usize; 3] = [0, 3, 4];

    fn template() -> Template {
        let mut template = Template::default();
        template.learn(MODEL, &Record::parse(MODEL).unwrap(), &POSITIONS);
        template
    }

    #[test]
    fn other_values_in_the_same_places_are_read() {
        let text = r#"{"pmid": 0, "note": "", "on": [true], "type": "B C", "score": 1.25}"#;
        assert_eq!(template().read(text).unwrap()[..3], ["0", "B C", "1.25"]);
    }

    proptest! {
        #![proptest_config(Config { cases: 5000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_parser_agrees_with_whatever_is_read(
            edits in prop::collection::vec((any::<Index>(), select(Vec::from_iter("01-+.eE\"\\,} \tné".chars())), any::<bool>()), 1..3),
        ) {
            let mut chars: Vec<_> = MODEL.chars().collect();
            for (place, new, replaces) in edits {
                let at = place.index(chars.len());
                chars.splice(at..at + usize::from(replaces), [new]);
            }
            let text = String::from_iter(chars);
            if let Some(values) = template().read(&text) {
                let record = Record::parse(&text).unwrap();
                prop_assert_eq!(&POSITIONS.map(|at| record.text_at(at).unwrap())[..], &values[..3]);
            }
        }
    }
}
