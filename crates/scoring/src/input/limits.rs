//! How much input is read before a file is refused.

use serde::{Deserialize, Serialize};

use crate::problems::wording::thousands;
use crate::problems::{Code, Problem};

/// Bounds on one input file. The defaults lie well above real use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// The size of the file as it was sent.
    pub file_bytes: u64,
    /// Everything that comes out of its compression and archives.
    pub unpacked_bytes: u64,
    /// How many times its own size it may unpack to, once that is over 100 MB. Real runs stay far
    /// below the default, and archive bombs do not.
    pub expansion: u64,
    /// One line of a table, or one record of a JSON file.
    pub line_bytes: u64,
    /// Files and folders in its archives.
    pub archive_entries: u64,
    /// Levels of archives within archives, and of brackets in JSON.
    pub nesting: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 4_000_000_000,
            unpacked_bytes: 8_000_000_000,
            expansion: 200,
            line_bytes: 4_000_000,
            archive_entries: 10_000,
            nesting: 32,
        }
    }
}

impl Limits {
    /// For files that were accepted once, under limits that may have been higher.
    pub fn for_accepted_files(self) -> Self {
        let usual = Self::default();
        Self {
            file_bytes: u64::MAX / 2,
            unpacked_bytes: u64::MAX / 2,
            expansion: u64::MAX,
            line_bytes: self.line_bytes.max(usual.line_bytes),
            archive_entries: u64::MAX,
            nesting: self.nesting.max(usual.nesting),
        }
    }

    pub(crate) fn file_too_large(&self) -> Problem {
        Problem::error(
            Code::FileTooLarge,
            format!(
                "The file is larger than the limit of {}.",
                human_bytes(self.file_bytes)
            ),
            "Compress it with gzip or zip, or have --max-file-size raised.",
        )
    }

    /// The problem if `read` bytes of a file may not unpack to so many.
    pub(crate) fn check_expansion(&self, read: u64, unpacked: u64) -> Option<Problem> {
        const ALWAYS_ALLOWED: u64 = 100_000_000;
        (unpacked > read.saturating_mul(self.expansion).max(ALWAYS_ALLOWED)).then(|| {
            Problem::error(
                Code::UnpackedTooLarge,
                format!(
                    "The file unpacks to more than the limit of {} times its size.",
                    self.expansion
                ),
                "Leave out padding and repeated rows, send it unpacked, or have --max-expansion raised.",
            )
        })
    }

    pub(crate) fn unpacked_too_large(&self) -> Problem {
        let limit = human_bytes(self.unpacked_bytes);
        Problem::error(
            Code::UnpackedTooLarge,
            format!("The file unpacks to more than the limit of {limit}."),
            "Leave out what is not needed, or have --max-unpacked-size raised.",
        )
    }

    pub(crate) fn line_too_long(&self) -> Problem {
        let limit = human_bytes(self.line_bytes);
        Problem::error(
            Code::LineTooLong,
            format!("A line or record is longer than the limit of {limit}."),
            "Put each row on a line of its own, or have --max-line-length raised.",
        )
    }

    /// The same limit, on one document's `.ann` or `.txt` file.
    pub(crate) fn document_too_long(&self) -> Problem {
        let limit = human_bytes(self.line_bytes);
        Problem::error(
            Code::LineTooLong,
            format!("One document's file is longer than the limit of {limit}."),
            "Leave out repeated and unneeded lines, or have --max-line-length raised.",
        )
    }

    pub(crate) fn too_many_entries(&self) -> Problem {
        let limit = thousands(self.archive_entries);
        Problem::error(
            Code::TooManyEntries,
            format!("The archive has more entries than the limit of {limit}."),
            "Pack only the files that are needed, or have --max-archive-entries raised.",
        )
    }

    pub(crate) fn nested_too_deep(&self, what: &str) -> Problem {
        Problem::error(
            Code::NestedTooDeep,
            format!(
                "{what} are nested deeper than the limit of {} levels.",
                self.nesting
            ),
            "Flatten the file, or have --max-nesting raised.",
        )
    }
}

/// A size in decimal units, as the limit flags take it: `4 GB`, `1.5 MB`, `12 bytes`.
pub fn human_bytes(bytes: u64) -> String {
    const UNITS: [(f64, &str); 4] = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    let size = bytes as f64;
    // The margin keeps 999,999 bytes from showing as "1000 kB".
    match UNITS
        .iter()
        .find(|(unit, _)| bytes >= 1000 && size >= unit * 0.99995)
    {
        Some((unit, name)) => format!("{} {name}", (size / unit * 10.0).round() / 10.0),
        None if bytes == 1 => "1 byte".to_owned(),
        None => format!("{bytes} bytes"),
    }
}

#[cfg(test)]
mod tests {
    use super::human_bytes;

    #[test]
    fn sizes_read_as_people_write_them() {
        let sizes = [0, 1, 999, 1000, 999_999, 1_540_000, 4_000_000_000].map(human_bytes);
        assert_eq!(
            sizes,
            [
                "0 bytes",
                "1 byte",
                "999 bytes",
                "1 kB",
                "1 MB",
                "1.5 MB",
                "4 GB"
            ]
        );
    }
}
