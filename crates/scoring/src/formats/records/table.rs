//! The rows of a table as records: objects under a header, and lists without one.

use std::borrow::Cow;

use super::TakeRecord;
use super::place::Record;
use crate::formats::fields::{SEPARATORS, Separator, filled, is_blank, is_comment, trim};
use crate::formats::names::key;
use crate::formats::survey::{Sampled, likeliest_separator, sample};
use crate::formats::table_rows::{Cells, Joining, Quotes, TableRows};
use crate::formats::{Blocks, Json, Schema};
use crate::index::whole_number;
use crate::input::{Limits, Peeked, Stop, decode_line};
use crate::layout::Layout;
use crate::problems::catalogue::tables::{EXTRA_CELL, SKIPPED};
use crate::problems::log::ProblemLog;

/// How far down the header may stand.
const HEADER_LINES: usize = 20;

pub(super) struct Table {
    separator: Separator,
    /// Empty if there is no header.
    pub names: Vec<String>,
    /// How many lines come before the rows.
    preamble: usize,
    width: usize,
}

impl Table {
    pub fn of(head: &[u8], schema: Schema, layout: &Layout) -> Self {
        let lines = sample(head);
        let declared = Vec::from_iter(layout.names().map(key));
        let meaningful = |names: &[&str]| {
            let usual = schema.candidates(names).into_iter().flatten().count();
            usual
                + names
                    .iter()
                    .filter(|name| declared.contains(&key(name)))
                    .count()
        };
        let usual = likeliest_separator(&lines);
        let mut widths = Vec::from_iter(lines.iter().map(|line| filled(&line.text, usual).len()));
        widths.sort_unstable();
        let width = widths.get(widths.len() / 2).copied().unwrap_or(0);
        for (at, line) in lines.iter().enumerate().take(HEADER_LINES) {
            let names = |separator| filled(line.text.trim_start_matches('#'), separator);
            let could_be_header = |&separator: &Separator| {
                let names = names(separator);
                names.len() > 1
                    && !names.iter().any(|name| whole_number(name).is_some())
                    && (separator != Separator::Blanks
                        || (usual == separator && names.len() == width))
            };
            let scored = SEPARATORS
                .into_iter()
                .filter(could_be_header)
                .map(|it| (meaningful(&names(it)), it));
            let is_first_row =
                !is_comment(&line.text) && filled(&line.text, usual).len() >= width.max(2);
            let has_digit = |line: &Sampled<'_>| {
                filled(&line.text, usual)
                    .first()
                    .is_some_and(|cell| cell.contains(char::is_numeric))
            };
            let separator = match scored.rev().max_by_key(|&(score, _)| score) {
                Some((score, separator)) if score > 1 || (score > 0 && is_first_row) => separator,
                _ if !is_first_row => continue,
                Some(_)
                    if !line.text.contains(char::is_numeric)
                        && lines
                            .get(at + 1)
                            .is_some_and(|next| has_digit(next) || !layout.has_positions()) =>
                {
                    usual
                }
                _ => {
                    return Self {
                        separator: usual,
                        names: Vec::new(),
                        preamble: 0,
                        width,
                    };
                }
            };
            let mut names = Vec::from_iter(names(separator).into_iter().map(str::to_owned));
            // R names every column but that of its row numbers.
            let mut rows = lines[at + 1..]
                .iter()
                .map(|row| filled(&row.text, separator));
            if at + 1 < lines.len()
                && rows.all(|row| row.len() == names.len() + 1 && whole_number(row[0]).is_some())
            {
                names.insert(0, String::new());
            }
            return Self {
                separator,
                width: names.len(),
                names,
                preamble: line.index + 1,
            };
        }
        Self {
            separator: usual,
            names: Vec::new(),
            preamble: 0,
            width,
        }
    }

    pub fn has_header(&self) -> bool {
        !self.names.is_empty()
    }

    pub fn format(&self) -> String {
        self.separator.format().to_owned()
    }

    pub fn each(
        &self,
        text: &mut Peeked<'_>,
        limits: Limits,
        log: &mut ProblemLog,
        take: &mut TakeRecord<'_>,
    ) -> Result<(), Stop> {
        let mut blocks = Blocks::new(text, limits);
        blocks.skip_preamble(self.preamble, self.preamble.checked_sub(1), log)?;
        let starts_row = |line: &[u8]| self.separator.is_whole_raw_row(line, self.width);
        let joining = Joining::of_cells(self.separator, limits, &starts_row);
        let mut cells_of = match self.separator {
            Separator::Byte(byte) => Some(Cells::new(byte)),
            Separator::Blanks => None,
        };
        let mut rows = TableRows::new(&mut blocks, joining);
        while let Some((line, quotes)) = rows.next()? {
            let mut text = decode_line(line.text);
            if text.contains('\r') {
                text = text.replace("\r\n", "\n").replace('\r', "\n").into();
            }
            let mut cells = match &mut cells_of {
                _ if quotes == Quotes::TooLong => {
                    return Err(limits.line_too_long().at(line.number, &text).into());
                }
                _ if is_blank(&text) => continue,
                Some(cells) => cells.of(&text)?,
                None => {
                    Vec::from_iter(filled(&text, self.separator).into_iter().map(str::to_owned))
                }
            };
            while cells.len() > self.width && cells.pop_if(|cell| trim(cell).is_empty()).is_some() {
            }
            if is_comment(&text) || cells == self.names {
                log.add(&SKIPPED, line);
            } else if self.has_header() && cells.len() > self.width {
                log.add(&EXTRA_CELL, line);
            } else {
                let cells = cells.iter().map(|cell| Json::Text(Cow::Borrowed(cell)));
                let names = self.names.iter().map(|name| Cow::Borrowed(name.as_str()));
                let value = match self.has_header() {
                    true => Json::Object(
                        names
                            .zip(cells.chain(std::iter::repeat(Json::Null)))
                            .collect(),
                    ),
                    false => Json::List(cells.collect()),
                };
                take(
                    Record {
                        line,
                        key: None,
                        value,
                    },
                    log,
                )?;
            }
        }
        Ok(())
    }
}

/// The head of a long file ends inside a line.
pub(super) fn whole_lines(head: &[u8]) -> &[u8] {
    let last =
        memchr::memrchr2(b'\n', b'\r', head).filter(|_| head.len() as u64 == Peeked::HEAD_BYTES);
    &head[..last.unwrap_or(head.len())]
}
