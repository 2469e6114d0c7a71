//! Queries and answers as a table. Unlike the rows of other tables, a quoted reply spans lines.

use std::io::Read;
use std::ops::Range;

use serde_json::Value;

use super::delimited::SKIPPED;
use super::fields::is_blank;
use super::queries::{ENTITIES, QUERY, position_of};
use super::{Blocks, split_line};
use crate::scoring::input::{Peeked, Stop, decode_line};
use crate::scoring::log::{Line, Log};
use crate::scoring::{Limits, Problem};

/// How far down the header may stand.
const HEADER_LINES: usize = 20;
const SEPARATORS: [char; 3] = ['\t', ',', ';'];

struct Header {
    separator: char,
    names: Vec<String>,
    /// The lines up to its end.
    lines: usize,
}

pub(super) fn is_plausible(head: &[u8]) -> bool {
    header(head).is_some()
}

/// The first line that names a column of queries. Without one, rows may be a query and its JSON.
fn header(head: &[u8]) -> Option<Header> {
    let mut rest = head;
    for lines in 1..=HEADER_LINES {
        let line;
        (line, rest) = split_line(rest);
        let line = decode_line(line);
        for separator in SEPARATORS {
            let mut row = Row::default();
            row.push_line(&line, separator);
            let has =
                |names| position_of(names, row.cells.iter().map(|cell| cell.trim())) != Ok(None);
            let is_split = |other| row.cells.len() > 1 || !line.contains(other);
            if has(QUERY) && SEPARATORS.into_iter().all(is_split) {
                let names = row
                    .cells
                    .iter()
                    .map(|name| name.trim().to_owned())
                    .collect();
                return Some(Header {
                    separator,
                    names,
                    lines,
                });
            }
            let is_json = |cell: &str| {
                cell.strip_prefix('[')
                    .unwrap_or(cell)
                    .trim_start()
                    .starts_with('{')
            };
            if matches!(&row.cells[..], [query, answer] if !query.contains('{') && is_json(answer) && lines == 1)
            {
                let names = vec![QUERY[0].to_owned(), ENTITIES[0].to_owned()];
                return Some(Header {
                    separator,
                    names,
                    lines: 0,
                });
            }
        }
    }
    None
}

pub(super) struct Table<'a> {
    header: Header,
    limits: Limits,
    blocks: Blocks<'a>,
    block: Vec<u8>,
    unread: Range<usize>,
    lines_read: u64,
}

impl<'a> Table<'a> {
    /// None if the file is blank.
    pub fn new(
        text: &'a mut Peeked<'_>,
        limits: Limits,
        log: &mut Log,
    ) -> Result<Option<Self>, Stop> {
        let Some(header) = header(text.head()) else {
            let head = decode_line(text.head());
            let Some((index, line)) = head.lines().enumerate().find(|(_, line)| !is_blank(line))
            else {
                return Ok(None);
            };
            let problem = Problem::error(
                "missing-column",
                "This is neither JSON nor a table with a column named query.",
                "Write a JSON list of objects with query and entities, or a table with those two names in its first row.",
            );
            return Err(problem.at(index as u64 + 1, line).into());
        };
        let preamble = header.lines as u64;
        let mut table = Self {
            header,
            limits,
            blocks: Blocks::new(text as &mut dyn Read, limits),
            block: Vec::new(),
            unread: 0..0,
            lines_read: 0,
        };
        for number in 1..=preamble {
            if let Some(line) = table
                .line()?
                .filter(|line| number < preamble && !is_blank(line))
            {
                log.add(
                    &SKIPPED,
                    Line {
                        number,
                        text: line.as_bytes(),
                    },
                );
            }
        }
        Ok(Some(table))
    }

    /// Appends the next row as a JSON object, and gives its line.
    pub fn next(&mut self, json: &mut Vec<u8>) -> Result<Option<u64>, Stop> {
        loop {
            let Some(first) = self.line()? else {
                return Ok(None);
            };
            let number = self.lines_read;
            let refuse = |problem: Problem| Err(problem.at(number, &first).into());
            let (mut row, mut bytes) = (Row::default(), first.len());
            row.push_line(&first, self.header.separator);
            while row.is_open {
                let Some(line) = self.line()? else {
                    let fix = "Check that the whole file was copied, and write tables with a CSV library.";
                    return refuse(Problem::error(
                        "bad-row",
                        "A quoted cell never closes.",
                        fix,
                    ));
                };
                bytes += line.len() + 1;
                if bytes as u64 > self.limits.line_bytes {
                    return refuse(self.limits.line_too_long());
                }
                row.push_line(&line, self.header.separator);
            }
            let names = &self.header.names;
            let is_filled = |cell: &String| !cell.trim().is_empty();
            if row.cells.iter().skip(names.len()).any(is_filled) {
                let fix = "Put quotes around cells that hold the separator, as a CSV library does, or send JSON.";
                return refuse(Problem::error(
                    "bad-row",
                    "A row has more cells than the header.",
                    fix,
                ));
            }
            if row.cells.iter().any(is_filled) && row.cells != *names {
                write_object(names, row.cells, json);
                return Ok(Some(number));
            }
        }
    }

    fn line(&mut self) -> Result<Option<String>, Stop> {
        if self.unread.is_empty() {
            if !self.blocks.next(&mut self.block)? {
                return Ok(None);
            }
            self.unread = 0..self.block.len();
        }
        let (line, rest) = split_line(&self.block[self.unread.clone()]);
        self.unread.start = self.unread.end - rest.len();
        self.lines_read += 1;
        Ok(Some(decode_line(line).into_owned()))
    }
}

/// Columns that share a name stay apart, so that they are reported like repeated keys.
fn write_object(names: &[String], cells: Vec<String>, json: &mut Vec<u8>) {
    let entries = names
        .iter()
        .zip(cells)
        .map(|(name, cell)| format!("{}:{}", Value::from(&**name), Value::from(cell)));
    json.extend(format!("{{{}}}", entries.collect::<Vec<_>>().join(",")).bytes());
}

#[derive(Default)]
struct Row {
    cells: Vec<String>,
    /// Whether the last cell's quote is still open.
    is_open: bool,
}

impl Row {
    fn push_line(&mut self, line: &str, separator: char) {
        let mut rest = line;
        loop {
            let mut cell = String::new();
            if self.is_open {
                cell = self.cells.pop().unwrap_or_default() + "\n";
            } else if let Some(inner) = rest.trim_start_matches(' ').strip_prefix('"') {
                (rest, self.is_open) = (inner, true);
            }
            let was_quoted = self.is_open;
            while self.is_open {
                let Some((text, after)) = rest.split_once('"') else {
                    return self.cells.push(cell + rest);
                };
                cell += text;
                (rest, self.is_open) = after
                    .strip_prefix('"')
                    .map_or((after, false), |after| (after, true));
                cell.extend(self.is_open.then_some('"'));
            }
            let (tail, after) = rest
                .split_once(separator)
                .map_or((rest, None), |(tail, after)| (tail, Some(after)));
            self.cells.push(match was_quoted {
                false => tail.to_owned(),
                true if tail.trim().is_empty() => cell,
                // A quote that closes before the cell's end is text.
                true => format!("\"{cell}\"{tail}"),
            });
            let Some(after) = after else { return };
            rest = after;
        }
    }
}
