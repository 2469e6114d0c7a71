//! Steps through JSON that is too large to hold, from any place in a file.

use std::cell::RefCell;
use std::io;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};

use crate::formats::json_split::{Brackets, LineCount, cut_off};
use crate::input::{Limits, Stop};
use crate::problems::{Code, Problem};

/// Where a value starts.
#[derive(Clone, Copy, Default)]
pub(super) struct Bookmark {
    offset: u64,
    lines: LineCount,
}

/// One of several readers of a file.
struct Shared<'a, R> {
    file: &'a RefCell<R>,
    offset: u64,
}

impl<R: Read + Seek> Read for Shared<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.borrow_mut();
        file.seek(SeekFrom::Start(self.offset))?;
        let read = file.read(buffer)?;
        self.offset += read as u64;
        Ok(read)
    }
}

/// It passes over commas and colons. The values that it hands out are parsed strictly.
pub(super) struct Scanner<'a, R> {
    stream: BufReader<Shared<'a, R>>,
    bookmark: Bookmark,
    limits: Limits,
}

impl<'a, R: Read + Seek> Scanner<'a, R> {
    pub fn new(file: &'a RefCell<R>, bookmark: Bookmark, limits: Limits) -> Self {
        let offset = bookmark.offset;
        Self {
            stream: BufReader::with_capacity(16 * 1024, Shared { file, offset }),
            bookmark,
            limits,
        }
    }

    pub fn bookmark(&self) -> Bookmark {
        self.bookmark
    }

    pub fn line(&self) -> u64 {
        self.bookmark.lines.line()
    }

    /// The next byte that matters, if any.
    pub fn try_peek(&mut self) -> Result<Option<u8>, Stop> {
        loop {
            let bytes = self.stream.fill_buf()?;
            let is_filler = |byte: &&u8| byte.is_ascii_whitespace() || b",:\x1a".contains(byte);
            let count = bytes.iter().take_while(is_filler).count();
            let next = bytes.get(count).copied();
            self.advance(count);
            if next.is_some() || count == 0 {
                return Ok(next);
            }
        }
    }

    pub fn peek(&mut self) -> Result<u8, Stop> {
        self.try_peek()?.ok_or_else(|| cut_off(self.line(), b""))
    }

    /// Takes the bracket that opens a list or an object, and says whether it is an object.
    pub fn enter(&mut self) -> Result<bool, Stop> {
        let bracket = self.peek()?;
        if !matches!(bracket, b'{' | b'[') {
            return Err(self.flaw("A single value stands where a list or an object belongs."));
        }
        self.advance(1);
        Ok(bracket == b'{')
    }

    /// Takes the closing bracket, if it comes next.
    pub fn leave(&mut self) -> Result<bool, Stop> {
        let closes = matches!(self.peek()?, b'}' | b']');
        self.advance(closes.into());
        Ok(closes)
    }

    /// Adds a key or a value to `out`, which may grow to the length of a line.
    pub fn copy(&mut self, out: &mut Vec<u8>) -> Result<(), Stop> {
        self.pass(Some(out))
    }

    pub fn skip(&mut self) -> Result<(), Stop> {
        self.pass(None)
    }

    /// Passes over whatever stands before the JSON.
    pub fn skip_bytes(&mut self, mut count: usize) -> Result<(), Stop> {
        while count > 0 {
            let step = self.stream.fill_buf()?.len().min(count);
            self.advance(step);
            count = if step == 0 { 0 } else { count - step };
        }
        Ok(())
    }

    pub fn flaw(&self, message: &str) -> Stop {
        let fix =
            r#"Write the table again with a library, such as pandas' to_json(orient="records")."#;
        self.located(Problem::error(Code::BadJson, message, fix))
    }

    fn located(&self, problem: Problem) -> Stop {
        let line = Some(self.line());
        Problem { line, ..problem }.into()
    }

    fn pass(&mut self, mut out: Option<&mut Vec<u8>>) -> Result<(), Stop> {
        let is_bare = match self.peek()? {
            b'}' | b']' => return Err(self.flaw("A key has no value.")),
            first => !matches!(first, b'{' | b'[' | b'"'),
        };
        let (mut brackets, mut complete) = (Brackets::default(), false);
        while !complete {
            let bytes = self.stream.fill_buf()?;
            if bytes.is_empty() {
                return Err(cut_off(self.bookmark.lines.line(), b""));
            }
            let end = match is_bare {
                true => bytes
                    .iter()
                    .position(|byte| byte.is_ascii_whitespace() || b",:}]".contains(byte)),
                false => bytes.iter().position(|&byte| {
                    brackets.pass(byte);
                    (brackets.depth == 0 && !brackets.in_string)
                        || brackets.depth >= self.limits.nesting
                }),
            };
            complete = end.is_some();
            let taken = end.map_or(bytes.len(), |end| end + usize::from(!is_bare));
            if let Some(out) = &mut out {
                out.extend_from_slice(&bytes[..taken]);
                if out.len() as u64 > self.limits.line_bytes {
                    return Err(self.located(self.limits.line_too_long()));
                }
            }
            self.advance(taken);
        }
        match brackets.depth {
            0 => Ok(()),
            _ => Err(self.located(self.limits.nested_too_deep("JSON brackets"))),
        }
    }

    fn advance(&mut self, count: usize) {
        self.bookmark.lines.pass_all(&self.stream.buffer()[..count]);
        self.bookmark.offset += count as u64;
        self.stream.consume(count);
    }
}
