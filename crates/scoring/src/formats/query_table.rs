//! Queries and answers as a table, in which a quoted reply may span any number of lines.

use serde_json::Value;

use super::blocks::{Blocks, split_line};
use super::fields::{Separator, is_blank, split};
use super::queries::{ENTITIES, QUERY, position_of};
use super::table_rows::{Cells, Joining, Quotes, TableRows};
use crate::input::{Limits, Peeked, Stop, decode_line};
use crate::problems::log::ProblemLog;
use crate::problems::{Code, Problem};

/// How far down the header may stand.
const HEADER_LINES: usize = 20;
/// A name is repeated for each row, and only its start tells what it means.
const KEY_BYTES: usize = 256;
const SEPARATORS: [u8; 3] = [b'\t', b',', b';'];

struct Header {
    separator: u8,
    names: Vec<String>,
    /// The lines up to its end.
    lines: u64,
}

/// Appends a record's JSON, and gives its line.
pub(super) type NextRecord<'a> = dyn FnMut(&mut Vec<u8>) -> Result<Option<u64>, Stop> + 'a;

pub(super) fn is_plausible(head: &[u8]) -> bool {
    header(head).is_some()
}

pub(super) fn names(head: &[u8]) -> Vec<String> {
    header(head).map_or(Vec::new(), |header| header.names)
}

/// The first line that names a column of queries. Without one, rows may be a query and its JSON.
fn header(mut head: &[u8]) -> Option<Header> {
    for lines in 1..=HEADER_LINES as u64 {
        let line;
        (line, head) = split_line(head);
        let line = decode_line(line);
        for separator in SEPARATORS {
            let cells = split(&line, Separator::Byte(separator));
            let is_split = |other| cells.values.len() > 1 || !line.contains(char::from(other));
            if position_of(QUERY, cells.values.iter().copied()) != Ok(None)
                && SEPARATORS.into_iter().all(is_split)
            {
                return Some(Header {
                    separator,
                    names: cells.values.iter().map(|&name| name.to_owned()).collect(),
                    lines,
                });
            }
            let is_json = |cell: &str| {
                cell.trim_start_matches('"')
                    .trim_start_matches('[')
                    .trim_start()
                    .starts_with('{')
            };
            if matches!(cells.values[..], [query, answer] if !query.contains('{') && is_json(answer) && lines == 1)
            {
                return Some(Header {
                    separator,
                    names: vec![QUERY[0].to_owned(), ENTITIES[0].to_owned()],
                    lines: 0,
                });
            }
        }
    }
    None
}

/// Gives `read` the rows, each as a JSON object.
pub(super) fn read(
    text: &mut Peeked<'_>,
    limits: Limits,
    log: &mut ProblemLog,
    read: impl FnOnce(&mut NextRecord<'_>, &mut ProblemLog) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let Some(Header {
        separator,
        names,
        lines,
    }) = header(text.head())
    else {
        let head = decode_line(text.head());
        let Some((index, line)) = head.lines().enumerate().find(|(_, line)| !is_blank(line)) else {
            return Ok(());
        };
        let problem = Problem::error(
            Code::MissingColumn,
            "This is neither JSON nor a table with a column named query.",
            "Write a JSON list of objects with query and entities, or a table with those two names in its first row.",
        );
        return Err(problem.at(index as u64 + 1, line).into());
    };
    let mut blocks = Blocks::new(text, limits);
    blocks.skip_preamble(lines as usize, (lines as usize).checked_sub(1), log)?;
    let joining = Joining {
        separator: Separator::Byte(separator),
        max_lines: usize::MAX,
        max_bytes: limits.line_bytes,
        starts_row: &|_| false,
    };
    let (mut rows, mut cells) = (TableRows::new(&mut blocks, joining), Cells::new(separator));
    let keys = names
        .iter()
        .map(|name| &name[..name.floor_char_boundary(KEY_BYTES)]);
    let keys = Vec::from_iter(keys.map(|key| Value::from(key).to_string()));
    let mut next = |json: &mut Vec<u8>| {
        while let Some((row, quotes)) = rows.next()? {
            let text = decode_line(row.text)
                .replace("\r\n", "\n")
                .replace('\r', "\n");
            let (cells, is_filled) = (cells.of(&text)?, |cell: &String| !cell.trim().is_empty());
            let problem = match quotes {
                Quotes::Open => Problem::error(
                    Code::BadRow,
                    "A quoted cell never closes.",
                    "Check that the whole file was copied, and write tables with a CSV library.",
                ),
                Quotes::TooLong => limits.line_too_long(),
                Quotes::Closed if cells.iter().skip(names.len()).any(is_filled) => Problem::error(
                    Code::BadRow,
                    "A row has more cells than the header.",
                    "Put quotes around cells that hold the separator, as a CSV library does, or send JSON.",
                ),
                Quotes::Closed if !cells.iter().any(is_filled) || cells == names => continue,
                Quotes::Closed => {
                    write_object(&keys, cells, json);
                    return Ok(Some(row.number));
                }
            };
            return Err(problem
                .at(row.number, text.lines().next().unwrap_or_default())
                .into());
        }
        Ok(None)
    };
    read(&mut next, log)
}

/// Columns that share a name stay apart, so that they are reported like repeated keys.
fn write_object(keys: &[String], cells: Vec<String>, json: &mut Vec<u8>) {
    let entries = keys
        .iter()
        .zip(cells)
        .map(|(key, cell)| format!("{key}:{}", Value::from(cell)));
    json.extend(format!("{{{}}}", entries.collect::<Vec<_>>().join(",")).bytes());
}
