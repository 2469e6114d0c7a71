//! Text as a program gets it, and as it is compared with a program's gold, however it was saved.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use sha2::{Digest, Sha256};

use crate::formats::annotated::is_standoff;
use crate::input::{Peeked, Stop, to_utf8};

const TEXTS: [&str; 6] = [".txt", ".csv", ".tsv", ".json", ".jsonl", ".ann"];

/// Gives line feeds for Windows' line ends.
pub(super) struct UnixLines<R> {
    from: BufReader<R>,
    line: Cursor<Vec<u8>>,
}

impl<R: Read> UnixLines<R> {
    pub fn new(text: R) -> Self {
        Self {
            from: BufReader::new(text),
            line: Cursor::default(),
        }
    }
}

impl<R: Read> Read for UnixLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.fill_buf()?.is_empty() {
            self.line.set_position(0);
            let lines = self.line.get_mut();
            lines.clear();
            while lines.len() < buffer.len() && self.from.read_until(b'\n', lines)? > 0 {
                if lines.ends_with(b"\r\n") {
                    lines.remove(lines.len() - 2);
                }
            }
        }
        self.line.read(buffer)
    }
}

/// Hands on one of `all` files: text without a byte-order mark and with line feeds, and anything else as it is.
pub(super) fn cleaned<'a>(
    path: &str,
    mut all: impl Iterator<Item = &'a String>,
    bytes: &mut dyn Read,
    visit: &mut dyn FnMut(&mut dyn Read) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let is_text = TEXTS.iter().any(|end| path.ends_with(end)) || !path.contains('.');
    // The offsets of brat's files count every character of their texts.
    if !is_text || (path.ends_with(".txt") && all.any(|it| is_standoff(it))) {
        return visit(bytes);
    }
    let mut text = Peeked::new(to_utf8(bytes))?;
    match text.head().contains(&0) {
        true => visit(&mut text),
        false => visit(&mut UnixLines::new(text)),
    }
}

/// The same for two copies of a text that differ in white space, or in the order of lines that are
/// all different. None for one that is blank.
pub fn content_digest(bytes: impl Read) -> io::Result<Option<[u8; 32]>> {
    let mut text = Vec::new();
    to_utf8(bytes).read_to_end(&mut text)?;
    let lines = text
        .split(|it| b"\r\n".contains(it))
        .map(<[u8]>::trim_ascii);
    let mut lines = Vec::from_iter(lines.filter(|it| !it.is_empty()));
    if BTreeSet::from_iter(&lines).len() == lines.len() {
        lines.sort_unstable();
    }
    Ok((!lines.is_empty()).then(|| Sha256::digest(lines.join(&b'\n')).into()))
}
