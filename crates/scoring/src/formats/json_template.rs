//! Reads an object that is written like the one before it, without parsing it. Most files never
//! vary. It reports nothing: a record that it is not sure of goes to the parser. Without it,
//! a large run takes three times as long.

use std::ops::Range;

use crate::formats::json_row::Record;
use crate::formats::schema::Values;

#[derive(Default)]
pub(super) struct Template {
    /// The record that was learnt. Empty if there is none.
    text: Vec<u8>,
    holes: Vec<Hole>,
    /// Where the text after the last value starts.
    end: usize,
}

/// The place of a string's content or of a number.
struct Hole {
    /// The text between it and the hole before.
    before: Range<usize>,
    is_string: bool,
    column: Option<usize>,
}

impl Template {
    /// `record` was parsed from `text`, and has the columns at `positions`.
    pub fn learn(&mut self, text: &str, record: &Record<'_>, positions: &[usize]) {
        self.text.clear();
        self.holes.clear();
        self.end = 0;
        for (position, value) in record.values.iter().enumerate() {
            let written = value.get();
            let column = positions.iter().position(|&own| own == position);
            let is_string = written.starts_with('"');
            if is_string || number_length(written.as_bytes()) == Some(written.len()) {
                let start = written.as_ptr().addr() - text.as_ptr().addr();
                self.holes.push(Hole {
                    before: self.end..start + usize::from(is_string),
                    is_string,
                    column,
                });
                self.end = start + written.len() - usize::from(is_string);
            } else if column.is_some() {
                return;
            }
        }
        self.text.extend_from_slice(text.as_bytes());
    }

    /// The columns' values, not yet trimmed.
    #[inline]
    pub fn read<'a>(&self, text: &'a str) -> Option<Values<'a>> {
        if self.text.is_empty() {
            return None;
        }
        let mut values = Values::default();
        let mut rest = text.as_bytes();
        for hole in &self.holes {
            rest = rest.strip_prefix(&self.text[hole.before.clone()])?;
            // An escape or a control character then fails to match the closing quote.
            let ends = |byte: u8| byte == b'"' || byte == b'\\' || byte < b' ';
            let length = match (hole.is_string, hole.column) {
                (true, Some(_)) => rest.iter().position(|&byte| ends(byte) || byte > b'~')?,
                (true, None) => rest.iter().position(|&byte| ends(byte))?,
                (false, _) => number_length(rest)?,
            };
            if let Some(column) = hole.column {
                let start = text.len() - rest.len();
                values[column] = text.get(start..start + length)?;
            }
            rest = &rest[length..];
        }
        (*rest == self.text[self.end..]).then_some(values)
    }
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
