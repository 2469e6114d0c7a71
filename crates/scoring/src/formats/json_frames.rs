//! A whole table as one JSON object, the way data frames are saved. Each row is written out as
//! an ordinary record, so that memory does not grow with the file.

use std::cell::RefCell;
use std::fs::File;
use std::io::{BufWriter, Cursor, Read, Seek, Write};

use crate::formats::json::start;
use crate::formats::json_scan::{Bookmark, Scanner};
use crate::input::{Limits, Stop};
use crate::problems::log::Line;

const MAX_COLUMNS: usize = 1024;
/// A longer name is no column that is read, and would be repeated in every record.
const NAME_BYTES: usize = 200;
const DATA_KEYS: [&[u8]; 3] = [b"\"data\"", b"\"rows\"", b"\"values\""];
const NAMES_KEY: &[u8] = b"\"columns\"";

pub(super) type Take<'a> = dyn FnMut(Line<'_>) -> Result<(), Stop> + 'a;

pub(super) struct Frame {
    pub orient: Orient,
    start: usize,
}

/// In the words of pandas.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Orient {
    /// `{"pmid": {"0": 7, "1": 8}, ...}` or `{"pmid": [7, 8], ...}`
    Columns,
    /// `{"0": {"pmid": 7, ...}, ...}`
    Index,
    /// `{"columns": ["pmid", ...], "index": [0, 1], "data": [[7, ...], ...]}`
    Split,
}

/// A key as it is written, and where its value starts.
type Member = (Vec<u8>, Bookmark);

impl Frame {
    /// A record differs from a frame in having a single value, its document's id.
    pub fn of(head: &[u8]) -> Option<Self> {
        let start = start(head).filter(|&start| head[start] == b'{')?;
        let file = RefCell::new(Cursor::new(&head[start..]));
        let scanner = |place| Scanner::new(&file, place, Limits::default());
        let mut members = Vec::new();
        let is_whole = list_members(&mut scanner(Bookmark::default()), &mut members).is_ok();
        let opens = |(_, place): &Member| scanner(*place).peek().ok();
        let has_list = |keys: &[&[u8]]| {
            let mut lists = members.iter().filter(|member| opens(member) == Some(b'['));
            lists.any(|(key, _)| keys.contains(&key.as_slice()))
        };
        if has_list(&[NAMES_KEY]) && (!is_whole || has_list(&DATA_KEYS)) {
            let orient = Orient::Split;
            return Some(Self { orient, start });
        }
        let is_nested = |byte| matches!(byte, Some(b'{' | b'['));
        if !members.iter().map(opens).all(is_nested) {
            return None;
        }
        let (key, place) = members.first()?;
        let (mut first, mut inner_key) = (scanner(*place), Vec::new());
        if first.enter().ok()? && first.peek().ok()? == b'"' {
            first.copy(&mut inner_key).ok()?;
        }
        let is_number = |key: &[u8]| {
            key.iter()
                .all(|&byte| byte.is_ascii_digit() || byte == b'"')
        };
        let orient = match is_number(key) && !is_number(&inner_key) {
            true => Orient::Index,
            false if is_nested(first.peek().ok()) => return None,
            false => Orient::Columns,
        };
        Some(Self { orient, start })
    }

    /// A temporary file with a record for each row.
    pub fn as_lines(&self, file: impl Read + Seek, limits: Limits) -> Result<File, Stop> {
        let mut lines = BufWriter::new(tempfile::tempfile()?);
        let mut written = 0;
        self.read(file, limits, &mut |line| {
            // Each row repeats the names of the columns.
            written += line.text.len() as u64;
            if written > limits.unpacked_bytes {
                return Err(limits.unpacked_too_large().into());
            }
            Ok(lines
                .write_all(line.text)
                .and_then(|()| lines.write_all(b"\n"))?)
        })?;
        let mut lines = lines.into_inner().map_err(|error| error.into_error())?;
        lines.rewind()?;
        Ok(lines)
    }

    pub fn read(
        &self,
        file: impl Read + Seek,
        limits: Limits,
        take: &mut Take<'_>,
    ) -> Result<(), Stop> {
        let file = RefCell::new(file);
        let scanner = |place| Scanner::new(&file, place, limits);
        let mut whole = scanner(Bookmark::default());
        whole.skip_bytes(self.start)?;
        let mut members = Vec::new();
        match self.orient {
            Orient::Index => by_index(&mut whole, take)?,
            _ => list_members(&mut whole, &mut members)?,
        }
        if whole.try_peek()?.is_some_and(|next| next != b'`') {
            return Err(whole.flaw("More follows the object that holds the table."));
        }
        let one_of = |keys: &[&[u8]]| {
            let mut found = members
                .iter()
                .filter(|(key, _)| keys.contains(&key.as_slice()));
            match (found.next(), found.next()) {
                (Some((_, place)), None) => Ok(scanner(*place)),
                _ => Err(whole.flaw("The table needs one list of columns and one of data.")),
            }
        };
        match self.orient {
            Orient::Index => Ok(()),
            Orient::Split => by_split(one_of(&[NAMES_KEY])?, one_of(&DATA_KEYS)?, take),
            Orient::Columns => {
                let (names, columns): (Vec<_>, Vec<_>) = members
                    .into_iter()
                    .map(|(name, place)| (name, scanner(place)))
                    .unzip();
                by_columns(&names, columns, take)
            }
        }
    }
}

fn list_members<R: Read + Seek>(
    object: &mut Scanner<'_, R>,
    members: &mut Vec<Member>,
) -> Result<(), Stop> {
    object.enter()?;
    while !object.leave()? {
        let key = name(object, members.len())?;
        object.peek()?;
        members.push((key, object.bookmark()));
        object.skip()?;
    }
    Ok(())
}

/// The name of the column after `earlier` ones, as a JSON string.
fn name<R: Read + Seek>(scanner: &mut Scanner<'_, R>, earlier: usize) -> Result<Vec<u8>, Stop> {
    if earlier == MAX_COLUMNS {
        return Err(scanner.flaw(&format!("The table has more than {MAX_COLUMNS} columns.")));
    }
    let mut name = Vec::new();
    scanner.copy(&mut name)?;
    Ok(match name.first() {
        Some(b'"') if name.len() <= NAME_BYTES => name,
        Some(b'0'..=b'9') if name.len() <= NAME_BYTES => [b"\"", &name[..], b"\""].concat(),
        _ => b"\"\"".to_vec(),
    })
}

fn by_index<R: Read + Seek>(object: &mut Scanner<'_, R>, take: &mut Take<'_>) -> Result<(), Stop> {
    let mut text = Vec::new();
    object.enter()?;
    while !object.leave()? {
        let number = object.line();
        text.clear();
        object.skip()?;
        object.copy(&mut text)?;
        take(Line {
            number,
            text: &text,
        })?;
    }
    Ok(())
}

fn by_split<R: Read + Seek>(
    mut columns: Scanner<'_, R>,
    mut data: Scanner<'_, R>,
    take: &mut Take<'_>,
) -> Result<(), Stop> {
    let mut names = Vec::new();
    columns.enter()?;
    while !columns.leave()? {
        names.push(name(&mut columns, names.len())?);
    }
    let mut record = Writer::new(&names);
    data.enter()?;
    while !data.leave()? {
        let number = data.line();
        if data.peek()? == b'{' {
            record.text.clear();
            data.copy(&mut record.text)?;
            take(Line {
                number,
                text: &record.text,
            })?;
            continue;
        }
        data.enter()?;
        let mut cells = 0;
        while cells < names.len() && data.peek()? != b']' {
            data.copy(record.cell(cells))?;
            cells += 1;
        }
        if cells == 0 || cells < names.len() || !data.leave()? {
            return Err(data.flaw("A row does not have one value for each of the columns."));
        }
        take(record.finish(number))?;
    }
    Ok(())
}

fn by_columns<R: Read + Seek>(
    names: &[Vec<u8>],
    mut columns: Vec<Scanner<'_, R>>,
    take: &mut Take<'_>,
) -> Result<(), Stop> {
    let keyed: Vec<_> = columns
        .iter_mut()
        .map(Scanner::enter)
        .collect::<Result<_, _>>()?;
    let mut record = Writer::new(names);
    let (mut first_key, mut key) = (Vec::new(), Vec::new());
    while let Some(first) = columns.first_mut() {
        let ended = matches!(first.peek()?, b'}' | b']');
        let number = first.line();
        for (position, column) in columns.iter_mut().enumerate() {
            key.clear();
            let ends = column.leave()?;
            if keyed[position] && !ends {
                column.copy(&mut key)?;
            }
            if position == 0 {
                first_key.clone_from(&key);
            }
            if ends != ended || key != first_key {
                return Err(column.flaw("The columns do not list the same rows in the same order."));
            }
            if !ends {
                column.copy(record.cell(position))?;
            }
        }
        if ended {
            break;
        }
        take(record.finish(number))?;
    }
    Ok(())
}

/// Writes rows as objects, or as lists where the columns only have numbers.
struct Writer<'a> {
    names: Option<&'a [Vec<u8>]>,
    text: Vec<u8>,
}

impl<'a> Writer<'a> {
    fn new(names: &'a [Vec<u8>]) -> Self {
        let mut numbered = names.iter().enumerate();
        let is_named = numbered.any(|(number, name)| name != format!("\"{number}\"").as_bytes());
        Self {
            names: is_named.then_some(names),
            text: Vec::new(),
        }
    }

    /// Where the value of the next cell goes.
    fn cell(&mut self, position: usize) -> &mut Vec<u8> {
        if position == 0 {
            self.text.clear();
            self.text
                .push(if self.names.is_some() { b'{' } else { b'[' });
        } else {
            self.text.push(b',');
        }
        if let Some(names) = self.names {
            self.text.extend_from_slice(&names[position]);
            self.text.push(b':');
        }
        &mut self.text
    }

    fn finish(&mut self, number: u64) -> Line<'_> {
        self.text
            .push(if self.names.is_some() { b'}' } else { b']' });
        Line {
            number,
            text: &self.text,
        }
    }
}
