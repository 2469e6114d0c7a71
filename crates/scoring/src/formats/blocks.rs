//! Cuts text into blocks of whole lines. LF, CRLF and CR all end a line.

use std::io::Read;

use memchr::{memchr2, memrchr2};

use super::fields::{is_blank, plain_text};
use crate::input::{Limits, Stop, decode_line};
use crate::problems::catalogue::tables::SKIPPED;
use crate::problems::log::{EXCERPT_BYTES, Line, ProblemLog};

/// Small enough to stay in a core's cache between reading and checking. The fuzzer's short
/// inputs need smaller blocks to be cut at all.
const BLOCK_BYTES: usize = if cfg!(fuzzing) { 512 } else { 256 * 1024 };

pub(crate) struct Blocks<'a> {
    stream: &'a mut dyn Read,
    limits: Limits,
    /// Read, but not handed out yet.
    pending: Vec<u8>,
    ended: bool,
    lines_skipped: u64,
    lines_read: u64,
}

impl<'a> Blocks<'a> {
    pub(super) fn new(stream: &'a mut dyn Read, limits: Limits) -> Self {
        Self {
            stream,
            limits,
            pending: Vec::new(),
            ended: false,
            lines_skipped: 0,
            lines_read: 0,
        }
    }

    /// Puts the next lines in `block`, and says whether there were any.
    pub fn next(&mut self, block: &mut Vec<u8>) -> Result<bool, Stop> {
        let mut filled = self.pending.len();
        // Only growth is zeroed: a block that is used again is simply overwritten.
        block.resize(block.len().max(filled), 0);
        block[..filled].copy_from_slice(&self.pending);
        let end = loop {
            block.resize(filled + BLOCK_BYTES, 0);
            while filled < block.len() && !self.ended {
                let read = self.stream.read(&mut block[filled..])?;
                self.ended = read == 0;
                filled += read;
            }
            self.check_line_lengths(&block[..filled])?;
            if self.ended {
                break filled;
            }
            // A final CR may be half of a CRLF.
            let searched = &block[..filled - usize::from(block[filled - 1] == b'\r')];
            if let Some(last) = memrchr2(b'\n', b'\r', searched) {
                break last + 1;
            }
        };
        self.pending.clear();
        self.pending.extend_from_slice(&block[end..filled]);
        block.truncate(end);
        self.lines_read += count_lines(block);
        Ok(end > 0)
    }

    pub fn each_line(
        &mut self,
        mut take: impl FnMut(Line<'_>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (mut block, mut number) = (Vec::new(), self.lines_skipped);
        while self.next(&mut block)? {
            let mut rest = block.as_slice();
            while !rest.is_empty() {
                let text;
                (text, rest) = split_line(rest);
                number += 1;
                take(Line { number, text })?;
            }
        }
        Ok(())
    }

    /// The first block, which is handed out again.
    pub(super) fn peek(&mut self) -> Result<Vec<u8>, Stop> {
        let mut block = Vec::new();
        self.next(&mut block)?;
        self.pending = [&block[..], &self.pending].concat();
        self.lines_read = 0;
        Ok(block)
    }

    /// Passes over the first `lines`, and notes those that are neither blank nor the `header`.
    pub(super) fn skip_preamble(
        &mut self,
        lines: usize,
        header: Option<usize>,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        if self.pending.is_empty() {
            self.peek()?;
        }
        let mut rest = self.pending.as_slice();
        for index in 0..lines {
            let text;
            (text, rest) = split_line(rest);
            if header != Some(index) && !is_blank(&plain_text(text)) {
                log.add(
                    &SKIPPED,
                    Line {
                        number: index as u64 + 1,
                        text,
                    },
                );
            }
        }
        self.pending = rest.to_vec();
        (self.lines_skipped, self.lines_read) = (lines as u64, lines as u64);
        Ok(())
    }

    /// The lines before the first block.
    pub fn lines_skipped(&self) -> u64 {
        self.lines_skipped
    }

    /// Strides a limit at a time, so that ordinary blocks cost nothing.
    fn check_line_lengths(&self, bytes: &[u8]) -> Result<(), Stop> {
        let limit = usize::try_from(self.limits.line_bytes).unwrap_or(usize::MAX);
        let mut start = 0;
        while let Some(stretch) = bytes[start..].get(..limit.saturating_add(1)) {
            let Some(last) = memrchr2(b'\n', b'\r', stretch) else {
                let line = self.lines_read + count_lines(&bytes[..start]) + 1;
                let text = decode_line(&stretch[..stretch.len().min(EXCERPT_BYTES)]);
                return Err(self.limits.line_too_long().at(line, &text).into());
            };
            start += last + 1;
        }
        Ok(())
    }
}

/// The first line without its end, and what follows it.
#[inline]
pub(crate) fn split_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    let Some(end) = memchr2(b'\n', b'\r', bytes) else {
        return (bytes, &[]);
    };
    let line_end = if bytes[end..].starts_with(b"\r\n") {
        2
    } else {
        1
    };
    (&bytes[..end], &bytes[end + line_end..])
}

/// The number of line ends.
pub(super) fn count_lines(bytes: &[u8]) -> u64 {
    let feeds = memchr::memchr_iter(b'\n', bytes).count();
    let lone_returns =
        memchr::memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    (feeds + lone_returns.count()) as u64
}
