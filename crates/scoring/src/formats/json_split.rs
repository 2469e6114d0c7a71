//! Cuts a JSON array or JSON Lines into records without holding more than one in memory.

use std::io::{BufRead, BufReader, Read};

use memchr::{memchr_iter, memchr3};

use crate::formats::json_nested::nested_object;
use crate::input::{Limits, Peeked, Stop, decode_line};
use crate::problems::log::{EXCERPT_BYTES, Line};
use crate::problems::{Code, Problem};

/// White space is passed this many bytes at a time: a first one and a round number of others.
const CHUNK: usize = 65;

pub(super) struct Splitter<'a> {
    stream: BufReader<&'a mut dyn Read>,
    limits: Limits,
    /// Whether a bare value is a record, as in a list of ids. If not, `[1, "a"]` is one record.
    bare_values: bool,
    in_list: bool,
    lines: LineCount,
    record: Vec<u8>,
    record_line: u64,
}

pub(super) enum Piece {
    /// [`Splitter::record`] has it.
    Record,
    ListEnd,
    End,
}

#[derive(Clone, Copy, Default)]
pub(super) struct LineCount {
    ended: u64,
    after_return: bool,
}

impl LineCount {
    #[inline]
    pub fn pass(&mut self, byte: u8) {
        self.ended += u64::from(byte == b'\r' || (byte == b'\n' && !self.after_return));
        self.after_return = byte == b'\r';
    }

    #[inline]
    pub fn pass_all(&mut self, bytes: &[u8]) {
        let (chunks, rest) = bytes.as_chunks::<CHUNK>();
        // Without branches, so that a chunk takes a few vector instructions.
        for chunk in chunks {
            self.pass(chunk[0]);
            let ends = chunk.iter().zip(&chunk[1..]).map(|(&before, &byte)| {
                u8::from((byte == b'\r') | ((byte == b'\n') & (before != b'\r')))
            });
            self.ended += u64::from(ends.fold(0, u8::wrapping_add));
            self.after_return = chunk[CHUNK - 1] == b'\r';
        }
        rest.iter().for_each(|&byte| self.pass(byte));
    }

    pub fn line(&self) -> u64 {
        self.ended + 1
    }
}

/// Follows strings and brackets through one value.
#[derive(Default)]
pub(super) struct Brackets {
    pub depth: u32,
    pub in_string: bool,
    escaped: bool,
}

impl Brackets {
    #[inline]
    pub fn pass(&mut self, byte: u8) {
        if self.in_string {
            self.in_string = self.escaped || byte != b'"';
            self.escaped = !self.escaped && byte == b'\\';
            return;
        }
        match byte {
            b'"' => self.in_string = true,
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }
}

impl<'a> Splitter<'a> {
    pub fn new(stream: &'a mut dyn Read, limits: Limits, bare_values: bool) -> Self {
        Self::with_buffer(Peeked::HEAD_BYTES as usize, stream, limits, bare_values)
    }

    pub fn with_buffer(
        bytes: usize,
        stream: &'a mut dyn Read,
        limits: Limits,
        bare_values: bool,
    ) -> Self {
        Self {
            stream: BufReader::with_capacity(bytes, stream),
            limits,
            bare_values,
            in_list: false,
            lines: LineCount::default(),
            record: Vec::new(),
            record_line: 0,
        }
    }

    pub fn next(&mut self) -> Result<Piece, Stop> {
        self.record.clear();
        loop {
            let last_line = self.line();
            let next = self.skip_while(is_between_records)?;
            self.record_line = self.line();
            if next == Some(b'{') && (self.take_flat(b'}') || self.take_nested_object()) {
                return Ok(Piece::Record);
            }
            if next == Some(b'[') && self.in_list && self.take_flat(b']') {
                return Ok(Piece::Record);
            }
            match next {
                None if self.in_list => return Err(cut_off(last_line, b"")),
                None => return Ok(Piece::End),

                Some(b']') if self.in_list => {
                    self.stream.consume(1);
                    self.in_list = false;
                    return Ok(Piece::ListEnd);
                }
                Some(b'[') if !self.in_list => {
                    self.stream.consume(1);
                    let first = self.skip_while(|byte| byte.is_ascii_whitespace())?;
                    self.in_list =
                        self.bare_values || matches!(first, None | Some(b'{' | b'[' | b']' | b'/'));
                    if !self.in_list {
                        self.record.push(b'[');
                        return self.finish_record();
                    }
                }

                Some(_) => return self.finish_record(),
            }
        }
    }

    /// What has been read beyond the last record. No record in so few bytes is too long.
    pub fn ahead(&self) -> &[u8] {
        let bytes = self.stream.buffer();
        &bytes[..self.limits.line_bytes.min(bytes.len() as u64) as usize]
    }

    /// Passes whole records of those bytes, which have so many line ends.
    pub fn pass(&mut self, (bytes, line_ends): (usize, u64)) {
        self.stream.consume(bytes);
        self.lines.ended += line_ends;
    }

    pub fn record(&self) -> Line<'_> {
        Line {
            number: self.record_line,
            text: self.record.trim_ascii_end(),
        }
    }

    /// Takes up to `most` bytes as they are.
    pub fn take(&mut self, most: u64) -> Result<Vec<u8>, Stop> {
        let mut bytes = Vec::new();
        self.stream.by_ref().take(most).read_to_end(&mut bytes)?;
        self.lines.pass_all(&bytes);
        Ok(bytes)
    }

    pub fn line(&self) -> u64 {
        self.lines.line()
    }

    /// Returns the first byte that is not skipped, without taking it.
    fn skip_while(&mut self, skipped: impl Fn(u8) -> bool) -> Result<Option<u8>, Stop> {
        loop {
            let bytes = self.stream.fill_buf()?;
            let mut count = 0;
            loop {
                let some = bytes[count..].iter().take(CHUNK);
                let some = some.take_while(|&&byte| skipped(byte)).count();
                count += some;
                if some < CHUNK {
                    break;
                }
                count += blank_chunks(&bytes[count..]);
            }
            self.lines.pass_all(&bytes[..count]);
            let (next, ended) = (bytes.get(count).copied(), bytes.is_empty());
            self.stream.consume(count);
            if next.is_some() || ended {
                return Ok(next);
            }
        }
    }

    /// The usual record, found without following it byte by byte: an object or a list with no
    /// escape and no bracket inside, up to its `closer`.
    fn take_flat(&mut self, closer: u8) -> bool {
        let bytes = self.stream.buffer();
        let Some(end) = memchr3(closer, b'{', b'[', &bytes[1..]) else {
            return false;
        };
        let object = &bytes[..end + 2];
        let is_plain = memchr3(b'\\', b'\n', b'\r', object).is_none();
        let has_paired_quotes = |line: &[u8]| memchr_iter(b'"', line).count().is_multiple_of(2);
        let is_flat = object.ends_with(&[closer])
            && match is_plain {
                true => has_paired_quotes(object),
                false => {
                    let mut lines = object.split(|byte| matches!(byte, b'\n' | b'\r'));
                    !object.contains(&b'\\') && lines.all(has_paired_quotes)
                }
            }
            && object.len() as u64 <= self.limits.line_bytes
            && self.limits.nesting > u32::from(self.in_list);
        if is_flat {
            self.record.extend_from_slice(object);
            self.lines.pass_all(if is_plain { b"}" } else { object });
            self.stream.consume(end + 2);
        }
        is_flat
    }

    /// Any other well-formed object that lies whole in the buffer.
    fn take_nested_object(&mut self) -> bool {
        let bytes = self.stream.buffer();
        let levels = self.limits.nesting.saturating_sub(self.in_list.into());
        let found = nested_object(bytes, levels);
        let Some((length, lines)) =
            found.filter(|(length, _)| *length as u64 <= self.limits.line_bytes)
        else {
            return false;
        };
        self.record.extend_from_slice(&bytes[..length]);
        self.lines.ended += lines;
        self.lines.pass(b'}');
        self.stream.consume(length);
        true
    }

    fn finish_record(&mut self) -> Result<Piece, Stop> {
        let number = self.line();
        self.record_line = number;
        let mut brackets = Brackets {
            depth: self.record.len() as u32,
            ..Brackets::default()
        };
        let mut previous = 0;
        let (mut complete, mut in_comment) = (false, false);
        while !complete {
            let bytes = self.stream.fill_buf()?;
            if bytes.is_empty() {
                if brackets.depth > 0 || brackets.in_string {
                    return Err(cut_off(number, &self.record));
                }
                break;
            }
            let mut taken = 0;
            for &byte in bytes {
                let ends_line = matches!(byte, b'\n' | b'\r');
                in_comment |=
                    previous == 0 && self.record.is_empty() && matches!(byte, b'#' | b'/' | b'`');
                if in_comment && !ends_line {
                    (previous, taken) = (b'#', taken + 1);
                    self.lines.pass(byte);
                    continue;
                }
                let is_bare = brackets.depth == 0 && !brackets.in_string && previous != 0;
                // A broken line of JSON Lines must not swallow the lines after it.
                let starts_next = !self.in_list
                    && brackets.depth == 1
                    && byte == b'{'
                    && matches!(previous, b'\n' | b'\r');
                complete = starts_next
                    || (ends_line && brackets.in_string)
                    || (is_bare && (ends_line || (self.in_list && matches!(byte, b',' | b']'))));
                if complete {
                    break;
                }
                let was_inside = brackets.depth > 0;
                brackets.pass(byte);
                self.lines.pass(byte);
                (previous, taken) = (byte.max(1), taken + 1);
                complete = was_inside && brackets.depth == 0;
                if complete || brackets.depth + u32::from(self.in_list) > self.limits.nesting {
                    break;
                }
            }
            self.record.extend_from_slice(&bytes[..taken]);
            self.stream.consume(taken);
            if brackets.depth + u32::from(self.in_list) > self.limits.nesting {
                return Err(located(
                    self.limits.nested_too_deep("JSON brackets"),
                    number,
                    &self.record,
                ));
            }
            if self.record.len() as u64 > self.limits.line_bytes {
                return Err(located(self.limits.line_too_long(), number, &self.record));
            }
        }
        Ok(Piece::Record)
    }
}

/// The length of the whole chunks of white space at the start.
fn blank_chunks(bytes: &[u8]) -> usize {
    let is_blank = |byte| (byte == b' ') | (byte == b'\n') | (byte == b'\r') | (byte == b'\t');
    let all_blank = |chunk: &&[u8; 64]| chunk.iter().fold(true, |all, &byte| all & is_blank(byte));
    bytes.as_chunks().0.iter().take_while(all_blank).count() * 64
}

/// Commas are taken wherever they stand, as are the marks that joined files leave behind.
fn is_between_records(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b',' | 0x1a | 0xef | 0xbb | 0xbf)
}

pub(super) fn cut_off(line: u64, record: &[u8]) -> Stop {
    let problem = Problem::error(
        Code::CutOffJson,
        "The JSON is cut off: the file ends before its last bracket closes.",
        "Write it again, and check that the program finished and the whole file was copied.",
    );
    located(problem, line, record)
}

fn located(problem: Problem, line: u64, record: &[u8]) -> Stop {
    match record {
        [] => Problem {
            line: Some(line),
            ..problem
        }
        .into(),
        _ => problem
            .at(
                line,
                &decode_line(&record[..record.len().min(EXCERPT_BYTES)]),
            )
            .into(),
    }
}
