//! Readers that look ahead, count and keep.

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::rc::Rc;

use super::limits::Limits;
use super::source::ReadOptions;
use crate::input::{Stop, refuse};
use crate::problems::Problem;

/// A stream whose first bytes can be looked at before it is read.
pub(crate) struct Peeked<'a> {
    head: io::Cursor<Vec<u8>>,
    rest: Box<dyn Read + 'a>,
    /// Whether a UTF-8 byte-order mark was taken off. Offsets into a plain text may count it.
    pub had_mark: bool,
}

impl<'a> Peeked<'a> {
    pub const HEAD_BYTES: u64 = 64 * 1024;

    pub fn new(mut stream: impl Read + 'a) -> io::Result<Self> {
        let mut head = Vec::with_capacity(Self::HEAD_BYTES as usize);
        stream
            .by_ref()
            .take(Self::HEAD_BYTES)
            .read_to_end(&mut head)?;
        Ok(Self {
            head: io::Cursor::new(head),
            rest: Box::new(stream),
            had_mark: false,
        })
    }

    pub fn head(&self) -> &[u8] {
        &self.head.get_ref()[self.head.position() as usize..]
    }
}

impl Read for Peeked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.head().is_empty() {
            self.rest.read(buffer)
        } else {
            self.head.read(buffer)
        }
    }
}

/// Bytes that several readers may draw on, and the problem when they run out.
pub(super) struct Allowance {
    left: Cell<u64>,
    exceeded: Problem,
    pace: Option<Pace>,
}

/// Holds what is unpacked to a multiple of what has been read so far, so that a large bomb is
/// stopped as soon as a small one.
struct Pace {
    read: Rc<Cell<u64>>,
    unpacked: Cell<u64>,
    limits: Limits,
}

impl Allowance {
    pub fn new(bytes: u64, exceeded: Problem) -> Self {
        Self {
            left: Cell::new(bytes),
            exceeded,
            pace: None,
        }
    }

    /// For all that comes out of a source, of which `read` counts the bytes.
    pub fn for_unpacking(limits: Limits, read: Option<Rc<Cell<u64>>>) -> Self {
        let unpacked = Cell::new(0);
        Self {
            pace: read.map(|read| Pace {
                read,
                unpacked,
                limits,
            }),
            ..Self::new(limits.unpacked_bytes, limits.unpacked_too_large())
        }
    }

    pub fn spend(&self, bytes: u64) -> io::Result<()> {
        self.covers(bytes)?;
        self.reset(self.left.get() - bytes);
        let Some(Pace {
            read,
            unpacked,
            limits,
        }) = &self.pace
        else {
            return Ok(());
        };
        unpacked.set(unpacked.get() + bytes);
        limits
            .check_expansion(read.get(), unpacked.get())
            .map_or(Ok(()), |problem| Err(refuse(problem)))
    }

    pub fn reset(&self, bytes: u64) {
        self.left.set(bytes);
    }

    pub fn covers(&self, bytes: u64) -> io::Result<()> {
        if bytes > self.left.get() {
            Err(refuse(self.exceeded.clone()))
        } else {
            Ok(())
        }
    }

    pub fn meter<R>(&self, stream: R) -> Metered<'_, R> {
        Metered {
            stream,
            allowance: self,
        }
    }
}

pub(super) struct Metered<'a, R> {
    stream: R,
    allowance: &'a Allowance,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.stream.read(buffer)?;
        self.allowance.spend(read as u64)?;
        Ok(read)
    }
}

impl<R: Seek> Seek for Metered<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.stream.seek(to)
    }
}

/// A file that reports how much of it has been read.
#[derive(Clone, Copy)]
pub(super) struct Watched<'a> {
    pub file: &'a File,
    pub read: &'a Cell<u64>,
    pub options: &'a ReadOptions,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.file.read(buffer)?;
        self.read.set(self.read.get() + read as u64);
        self.options.report_progress(self.read.get());
        Ok(read)
    }
}

impl Seek for Watched<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

pub(super) trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

/// Keeps the rest of a stream in a file that has no name and goes when it is dropped.
pub(crate) fn spool(stream: &mut dyn Read) -> Result<File, Stop> {
    let mut file = tempfile::tempfile().map_err(Stop::Failed)?;
    Peeked::new(stream)?.copy_to(&mut file)?;
    file.rewind().map_err(Stop::Failed)?;
    Ok(file)
}

impl Peeked<'_> {
    /// Unlike [`io::copy`], never blames the input for a failed write.
    pub fn copy_to(self, out: &mut dyn Write) -> Result<(), Stop> {
        let mut stream = BufReader::with_capacity(Self::HEAD_BYTES as usize, self);
        loop {
            let bytes = stream.fill_buf()?;
            if bytes.is_empty() {
                return Ok(());
            }
            out.write_all(bytes).map_err(Stop::Failed)?;
            let written = bytes.len();
            stream.consume(written);
        }
    }
}
