//! Goes through the files of a zip or tar archive. Nothing is written under a member's name.

use std::cell::Cell;
use std::io;
use std::io::{Read, SeekFrom};
use std::rc::Rc;

use memchr::memmem::rfind;
use zip::ZipArchive;
use zip::result::ZipError;

use super::limits::Limits;
use super::source::{ReadOptions, Source};
use crate::input::sniff::{concealed_part, is_junk};
use crate::input::source::Member;
use crate::input::streams::{Allowance, ReadSeek};
use crate::input::{Stop, composed, damaged, decode_line};
use crate::problems::wording::quoted;
use crate::problems::{Code, Problem};

pub(super) type Zip<'a> = ZipArchive<&'a mut dyn ReadSeek>;
pub(super) type VisitMember<'a> = dyn FnMut(&str, &mut dyn Read) -> Result<(), Stop> + 'a;

/// The tar crate holds a member's extended header in memory, whatever its size.
const TAR_HEADER_BYTES: u64 = 1 << 20;

/// What is left of the limits, over all the archives of one source.
pub(super) struct Budget<'a> {
    source: &'a Source,
    options: &'a ReadOptions,
    pub unpacked: Allowance,
    entries: Cell<u64>,
    /// How much of the source has been read, unless it is a folder.
    read: Option<Rc<Cell<u64>>>,
}

impl<'a> Budget<'a> {
    pub fn new(source: &'a Source, options: &'a ReadOptions, read: Option<Rc<Cell<u64>>>) -> Self {
        let limits = &options.limits;
        Self {
            source,
            options,
            unpacked: Allowance::for_unpacking(*limits, read.clone()),
            entries: Cell::new(limits.archive_entries),
            read,
        }
    }

    pub fn limits(&self) -> &'a Limits {
        &self.options.limits
    }

    /// For the text of a workbook's cells, which can repeat what was unpacked once.
    pub fn second_allowance(&self) -> Allowance {
        Allowance::for_unpacking(*self.limits(), self.read.clone())
    }

    /// Whether a member is left unread.
    pub fn passes_over(&self, path: &str) -> bool {
        let is_passed_over = is_junk(path) && !self.options.opens_everything;
        if is_passed_over {
            self.options
                .report_member(self.source, || match concealed_part(path) {
                    Some(part) => Member::Concealed(part.to_owned()),
                    None => Member::Unread(path.to_owned()),
                });
        }
        is_passed_over
    }

    pub fn spend_entries(&self, entries: u64) -> Result<(), Stop> {
        let left = self.entries.get().checked_sub(entries);
        self.entries
            .set(left.ok_or_else(|| self.limits().too_many_entries())?);
        Ok(())
    }
}

pub(super) fn open_zip<'a>(
    file: &'a mut dyn ReadSeek,
    budget: &Budget<'_>,
) -> Result<Zip<'a>, Stop> {
    // Checked first because opening loads the whole directory.
    let declared =
        declared_entries(file)?.ok_or_else(|| damaged(&"the zip's directory is missing"))?;
    budget.spend_entries(declared)?;
    let zip = ZipArchive::new(file)?;
    budget.spend_entries((zip.len() as u64).saturating_sub(declared))?;
    if zip.has_duplicate_names() {
        return Err(damaged(&"two of its files have the same name").into());
    }
    let size = zip.decompressed_size().unwrap_or(0);
    budget
        .unpacked
        .covers(u64::try_from(size).unwrap_or(u64::MAX))?;
    Ok(zip)
}

/// The count in the record that ends every complete zip.
fn declared_entries(file: &mut dyn ReadSeek) -> io::Result<Option<u64>> {
    const END_RECORD_REACH: u64 = 66 * 1024;
    let size = file.seek(SeekFrom::End(0))?;
    file.seek(SeekFrom::Start(size.saturating_sub(END_RECORD_REACH)))?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail)?;
    let field = |signature: &[u8], offset: usize| tail.get(rfind(&tail, signature)? + offset..);
    let short = field(b"PK\x05\x06", 10)
        .and_then(<[u8]>::first_chunk)
        .map(|bytes| u16::from_le_bytes(*bytes));
    let long = field(b"PK\x06\x06", 32)
        .and_then(<[u8]>::first_chunk)
        .map(|bytes| u64::from_le_bytes(*bytes));
    Ok(if short == Some(u16::MAX) && long.is_some() {
        long
    } else {
        short.map(u64::from)
    })
}

pub(super) fn each_zip_member(
    zip: &mut Zip<'_>,
    budget: &Budget<'_>,
    visit: &mut VisitMember<'_>,
) -> Result<(), Stop> {
    for index in 0..zip.len() {
        let entry = zip.by_index_data(index)?;
        let path = // macOS and Linux write UTF-8 without setting the flag that says so.
        match std::str::from_utf8(entry.name_raw()) {
            Ok(_) => member_path(entry.name_raw()),
            Err(_) => member_path(entry.name()?.as_bytes()),
        };
        if !entry.is_file() || budget.passes_over(&path) {
            continue;
        }
        if entry.encrypted() {
            let message = format!("{} is protected by a password.", quoted(&path));
            return Err(Problem::error(
                Code::UnsupportedArchive,
                message,
                "Pack it again without one.",
            )
            .into());
        }
        visit(&path, &mut budget.unpacked.meter(zip.by_index(index)?))?;
    }
    Ok(())
}

pub(super) fn each_tar_member(
    stream: &mut dyn Read,
    budget: &Budget<'_>,
    visit: &mut VisitMember<'_>,
) -> Result<(), Stop> {
    let header = Allowance::new(TAR_HEADER_BYTES, damaged(&"a tar header is far too long"));
    let mut archive = tar::Archive::new(header.meter(&mut *stream));
    for entry in archive.entries()? {
        let mut entry = entry?;
        header.reset(u64::MAX);
        budget.spend_entries(1)?;
        budget.unpacked.covers(entry.size())?;
        let kind = entry.header().entry_type();
        if kind.is_gnu_sparse() {
            let message = "The archive holds a sparse file.";
            return Err(Problem::error(
                Code::UnsupportedArchive,
                message,
                "Pack it again without --sparse.",
            )
            .into());
        }
        let path = member_path(&entry.path_bytes());
        if (kind.is_file() || kind.is_contiguous()) && !budget.passes_over(&path) {
            visit(&path, &mut entry)?;
        }
        io::copy(&mut entry, &mut io::sink())?;
        header.reset(TAR_HEADER_BYTES);
    }
    // A gzip checksum comes after the last member.
    io::copy(stream, &mut io::sink())?;
    Ok(())
}

fn member_path(raw: &[u8]) -> String {
    const PATH_BYTES: usize = 1024;
    let path = decode_line(&raw[raw.len().saturating_sub(PATH_BYTES)..]);
    let parts: Vec<_> = path
        .split(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "."))
        .collect();
    composed(&parts.join("/")).into_owned()
}

impl From<ZipError> for Stop {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::Io(error) => error.into(),
            ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
                Problem::error(
                    Code::UnsupportedArchive,
                    format!("The zip uses a feature that cannot be read ({error})."),
                    "Pack it again as an ordinary zip, with Deflate compression.",
                )
                .into()
            }
            error => damaged(&error).into(),
        }
    }
}
