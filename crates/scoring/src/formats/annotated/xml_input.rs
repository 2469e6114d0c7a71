//! Feeds an XML parser UTF-8 with LF line ends, counts the lines, and bounds what one record takes.

use std::borrow::Cow;
use std::io;
use std::io::{BufRead, Read};

use memchr::{memchr, memchr_iter};

use crate::input::{Limits, decode_line, refuse};

const CHUNK_BYTES: u64 = if cfg!(fuzzing) { 512 } else { 64 * 1024 };

pub(super) struct XmlInput<'a> {
    stream: &'a mut dyn Read,
    limits: Limits,
    /// Read but not decoded, because a character or a CRLF may go on in the next chunk.
    pending: Vec<u8>,
    decoded: Vec<u8>,
    position: usize,
    /// The line ends in `decoded[..counted]` and before are in `line`.
    counted: usize,
    line: u64,
    in_record: u64,
    /// Why the stream stopped, kept until what was put back has been read.
    failure: Option<io::Error>,
}

impl<'a> XmlInput<'a> {
    pub fn new(stream: &'a mut dyn Read, limits: Limits) -> Self {
        Self {
            stream,
            limits,
            pending: Vec::new(),
            decoded: Vec::new(),
            position: 0,
            counted: 0,
            line: 1,
            in_record: 0,
            failure: None,
        }
    }

    /// The line that the parser has reached.
    pub fn line(&mut self) -> u64 {
        let passed = &self.decoded[self.counted..self.position];
        self.line += memchr_iter(b'\n', passed).count() as u64;
        self.counted = self.position;
        self.line
    }

    pub fn start_record(&mut self) {
        self.in_record = 0;
    }

    /// Takes text past the parser, without counting its lines. Says whether there was any.
    pub fn append_to(&mut self, text: &mut Vec<u8>) -> bool {
        if self.position == self.decoded.len() {
            self.failure = self.refill().err();
        }
        let rest = &self.decoded[self.position..];
        text.extend_from_slice(rest);
        (self.position, self.counted) = (self.decoded.len(), self.decoded.len());
        !rest.is_empty()
    }

    /// Gives the parser text that was taken past it, and which starts on this line.
    pub fn put_back(&mut self, mut text: Vec<u8>, line: u64) {
        text.extend_from_slice(&self.decoded[self.position..]);
        (self.decoded, self.position, self.counted, self.line) = (text, 0, 0, line);
    }

    fn refill(&mut self) -> io::Result<()> {
        self.line();
        self.failure.take().map_or(Ok(()), Err)?;
        let read = self
            .stream
            .take(CHUNK_BYTES)
            .read_to_end(&mut self.pending)?;
        let is_last = (read as u64) < CHUNK_BYTES;
        let is_boundary = |byte: &u8| byte.is_ascii() && *byte != b'\r';
        let end = match self.pending.iter().rposition(is_boundary) {
            _ if is_last => self.pending.len(),
            Some(last) => last + 1,
            // Nothing but other scripts: cut before the last character that starts here.
            None => (self.pending.iter().rposition(|byte| byte & 0xc0 != 0x80))
                .filter(|&start| start > 0)
                .unwrap_or(self.pending.len()),
        };
        let chunk = &self.pending[..end];
        let mut text = match std::str::from_utf8(chunk) {
            Ok(text) => Cow::Borrowed(text),
            Err(_) => (chunk.split_inclusive(|&byte| byte == b'\n'))
                .map(decode_line)
                .collect::<String>()
                .into(),
        };
        if memchr(b'\r', chunk).is_some() {
            text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        self.decoded.clear();
        self.decoded.extend_from_slice(text.as_bytes());
        self.pending.drain(..end);
        (self.position, self.counted) = (0, 0);
        Ok(())
    }
}

impl BufRead for XmlInput<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.in_record > self.limits.line_bytes {
            let mut problem = self.limits.line_too_long();
            problem.line = Some(self.line());
            return Err(refuse(problem));
        }
        if self.position == self.decoded.len() {
            self.refill()?;
        }
        Ok(&self.decoded[self.position..])
    }

    #[inline]
    fn consume(&mut self, bytes: usize) {
        self.position += bytes;
        self.in_record += bytes as u64;
    }
}

impl Read for XmlInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}
