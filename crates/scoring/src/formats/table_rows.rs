//! The rows of a table in which a quoted cell may go on over several lines.

use std::io;
use std::ops::Range;

use super::blocks::{Blocks, split_line};
use super::fields::{Separator, plain_text, split};
use super::repetition::Repetition;
use crate::input::{Limits, Stop};
use crate::problems::log::Line;

/// When a quote that is still open at the end of its line goes on in the next.
pub(super) struct Joining<'a> {
    pub separator: Separator,
    pub max_lines: usize,
    pub max_bytes: u64,
    /// Whether a line inside the quote is rather the next row.
    pub starts_row: &'a dyn Fn(&[u8]) -> bool,
}

impl<'a> Joining<'a> {
    /// For a table in which any cell may hold a whole text.
    pub fn of_cells(
        separator: Separator,
        limits: Limits,
        starts_row: &'a dyn Fn(&[u8]) -> bool,
    ) -> Self {
        Self {
            separator,
            max_lines: 2000,
            max_bytes: limits.line_bytes,
            starts_row,
        }
    }
}

pub(super) struct TableRows<'a, 'b> {
    blocks: &'a mut Blocks<'b>,
    joining: Joining<'a>,
    bytes: Vec<u8>,
    /// Where the next row starts in `bytes`.
    start: usize,
    lines_read: u64,
    repetition: Repetition,
}

/// Whether a row's quotes are all closed.
#[derive(PartialEq)]
pub(super) enum Quotes {
    Closed,
    /// One opens and never closes, so it was taken for text and the row is one line.
    Open,
    /// The same, because the row would be too long.
    TooLong,
}

impl<'a, 'b> TableRows<'a, 'b> {
    pub fn new(blocks: &'a mut Blocks<'b>, joining: Joining<'a>) -> Self {
        Self {
            lines_read: blocks.lines_skipped(),
            blocks,
            joining,
            bytes: Vec::new(),
            start: 0,
            repetition: Repetition::default(),
        }
    }

    pub fn next(&mut self) -> Result<Option<(Line<'_>, Quotes)>, Stop> {
        let Some((first_end, first_next)) = self.line_at(0)? else {
            return Ok(None);
        };
        let (mut end, mut next, mut lines) = (first_end, first_next, 1);
        let mut quotes = match self.joining.max_lines > 1 && self.is_open("", 0..end) {
            true => Quotes::Open,
            false => Quotes::Closed,
        };
        while quotes == Quotes::Open && lines < self.joining.max_lines {
            let Some((line_end, after)) = self.line_at(next)? else {
                break;
            };
            if (self.joining.starts_row)(self.slice(next..line_end)) {
                break;
            } else if line_end as u64 > self.joining.max_bytes {
                quotes = Quotes::TooLong;
            } else if !self.is_open("\"", next..line_end) {
                quotes = Quotes::Closed;
            }
            (end, next, lines) = (line_end, after, lines + 1);
        }
        // Two rows that each start a cell with a stray quote must not pass for one.
        let separator = self.joining.separator;
        if quotes == Quotes::Closed
            && lines > 1
            && separator != Separator::Byte(b'\t')
            && split(&plain_text(self.slice(0..end)), separator).breaks_csv
        {
            quotes = Quotes::Open;
        }
        if quotes != Quotes::Closed {
            // One search is always let through, since a lone stray quote can reach far.
            self.repetition.check_quotes()?;
            self.repetition.repeat(next - first_next);
            (end, next, lines) = (first_end, first_next, 1);
        }
        self.repetition.read(next);
        let (number, start) = (self.lines_read + 1, self.start);
        (self.lines_read, self.start) = (self.lines_read + lines as u64, start + next);
        Ok(Some((
            Line {
                number,
                text: &self.bytes[start..start + end],
            },
            quotes,
        )))
    }

    /// Where the line at `offset` ends and the next starts. All three count from the row's start.
    fn line_at(&mut self, offset: usize) -> Result<Option<(usize, usize)>, Stop> {
        if self.start + offset == self.bytes.len() {
            let mut block = Vec::new();
            if !self.blocks.next(&mut block)? {
                return Ok(None);
            }
            self.bytes.splice(..std::mem::take(&mut self.start), []);
            self.bytes.append(&mut block);
        }
        let unread = &self.bytes[self.start + offset..];
        let (line, rest) = split_line(unread);
        Ok(Some((
            offset + line.len(),
            offset + unread.len() - rest.len(),
        )))
    }

    fn slice(&self, range: Range<usize>) -> &[u8] {
        &self.bytes[self.start..][range]
    }

    /// Whether a quote is open after a line. `before` is the quote that was open at its start.
    fn is_open(&self, before: &str, line: Range<usize>) -> bool {
        match memchr::memchr(b'"', self.slice(line.clone())) {
            Some(_) => {
                split(
                    &(before.to_owned() + &plain_text(self.slice(line))),
                    self.joining.separator,
                )
                .open_quote
            }
            None => !before.is_empty(),
        }
    }
}

/// Takes rows apart into whole cells, with their quoting undone.
pub(super) struct Cells {
    separator: u8,
    reader: csv::Reader<io::Cursor<Vec<u8>>>,
}

impl Cells {
    pub fn new(separator: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder
            .delimiter(separator)
            .has_headers(false)
            .flexible(true);
        Self {
            separator,
            reader: builder.from_reader(io::Cursor::default()),
        }
    }

    pub fn of(&mut self, row: &str) -> io::Result<Vec<String>> {
        if !row.contains(['"', '\n', '\u{feff}']) {
            return Ok(row
                .split(char::from(self.separator))
                .map(str::to_owned)
                .collect());
        }
        let fields = split(row, Separator::Byte(self.separator));
        if fields.breaks_csv {
            // A CSV reader would drop the quotes of `"Doliprane" 500 mg`, which are part of the text.
            let is_quoted = |value: &str| {
                row[..value.as_ptr().addr() - row.as_ptr().addr()]
                    .trim_end_matches(' ')
                    .ends_with('"')
            };
            let cell = |value: &&str| {
                if is_quoted(value) {
                    value.replace("\"\"", "\"")
                } else {
                    (*value).to_owned()
                }
            };
            return Ok(fields.values.iter().map(cell).collect());
        }
        *self.reader.get_mut() = io::Cursor::new(row.into());
        self.reader
            .seek_raw(io::SeekFrom::Start(0), csv::Position::new())?;
        let mut record = csv::StringRecord::new();
        self.reader.read_record(&mut record)?;
        Ok(record.iter().map(str::to_owned).collect())
    }
}
