//! The lines of annotated text, and a quick way through those that are written the usual way.

use std::borrow::Cow;
use std::io::Read;

use crate::formats::{Blocks, split_line};
use crate::input::{Limits, Stop, decode_line};
use crate::problems::log::Line;

/// What is left of a block of lines.
pub(super) struct Lines<'a> {
    rest: &'a [u8],
    /// The same as text. Empty unless the whole block is UTF-8.
    text: &'a str,
    /// That of the latest line.
    number: u64,
}

impl<'a> Lines<'a> {
    /// A line as it stands and decoded, less the marks that joined files leave behind.
    #[inline]
    pub fn next(&mut self) -> Option<(Line<'a>, Cow<'a, str>)> {
        if self.rest.is_empty() {
            return None;
        }
        let (text, rest) = split_line(self.rest);
        let decoded = match self.text.get(..text.len()) {
            Some(decoded) => without_marks(decoded).into(),
            None => without_marks(&decode_line(text)).to_owned().into(),
        };
        Some((self.pass(text.len(), self.rest.len() - rest.len()), decoded))
    }

    /// The next line, and those after it.
    #[inline(always)]
    pub fn start(&self) -> &'a [u8] {
        self.rest
    }

    /// Starts on the next line's fields, which end at any byte below `lowest`.
    #[inline(always)]
    pub fn fields(&self, separator: u8, lowest: u8) -> Fields<'a> {
        Fields {
            text: self.text,
            position: 0,
            separator,
            lowest,
            length: None,
            is_ascii: true,
        }
    }

    /// Moves past the line, if all its fields have been taken.
    #[inline(always)]
    pub fn accept(&mut self, fields: &Fields<'_>) -> Option<Line<'a>> {
        Some(self.pass(fields.length?, fields.position))
    }

    #[inline(always)]
    fn pass(&mut self, length: usize, with_end: usize) -> Line<'a> {
        let text = &self.rest[..length];
        self.rest = &self.rest[with_end..];
        self.text = self.text.get(with_end..).unwrap_or_default();
        self.number += 1;
        Line {
            number: self.number,
            text,
        }
    }
}

/// Reads the fields of one line, eight bytes at a time.
pub(super) struct Fields<'a> {
    text: &'a str,
    position: usize,
    separator: u8,
    lowest: u8,
    /// The line's, once its end is reached.
    length: Option<usize>,
    /// Whether the fields so far are.
    pub is_ascii: bool,
}

impl<'a> Fields<'a> {
    /// None at the line's end, at any other blank or control, and in a block's last bytes.
    #[inline(always)]
    pub fn next(&mut self) -> Option<&'a str> {
        const ONES: u64 = u64::MAX / 255;
        const HIGH_BITS: u64 = ONES << 7;
        if self.length.is_some() {
            return None;
        }
        let (bytes, start) = (self.text.as_bytes(), self.position);
        let mut end = start;
        loop {
            let word = u64::from_le_bytes(*bytes.get(end..)?.first_chunk()?);
            // The lowest bit that is set marks the first byte that is too low.
            let low = word.wrapping_sub(ONES * u64::from(self.lowest)) & !word & HIGH_BITS;
            self.is_ascii &= word & HIGH_BITS & low.wrapping_sub(1) & !low == 0;
            end += low.trailing_zeros() as usize / 8;
            if low != 0 {
                break;
            }
        }
        (self.position, self.length) = match bytes[end..] {
            [b'\n', ..] => (end + 1, Some(end)),
            [b'\r', b'\n', ..] => (end + 2, Some(end)),
            [byte, ..] if byte == self.separator => (end + 1, None),
            _ => return None,
        };
        self.text.get(start..end)
    }

    #[inline(always)]
    pub fn has_ended(&self) -> bool {
        self.length.is_some()
    }
}

/// Calls `take` until it has used up all the lines. It must take at least one each time.
#[inline]
pub(super) fn read_lines(
    text: &mut dyn Read,
    limits: Limits,
    mut take: impl FnMut(&mut Lines<'_>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let (mut blocks, mut block, mut number) = (Blocks::new(text, limits), Vec::new(), 0);
    while blocks.next(&mut block)? {
        let mut lines = Lines {
            rest: &block,
            text: std::str::from_utf8(&block).unwrap_or_default(),
            number,
        };
        while !lines.rest.is_empty() {
            take(&mut lines)?;
        }
        number = lines.number;
    }
    Ok(())
}

/// The first lines that are not blank, from which a format is told.
pub(super) fn lines_of(mut head: &[u8], most: usize) -> Vec<String> {
    let mut lines = Vec::new();
    while !head.is_empty() && lines.len() < most {
        let line;
        (line, head) = split_line(head);
        if !line.trim_ascii().is_empty() {
            lines.push(without_marks(&decode_line(line)).to_owned());
        }
    }
    lines
}

fn without_marks(line: &str) -> &str {
    line.trim_start_matches('\u{feff}')
        .trim_end_matches('\u{1a}')
}
