//! Tells what a file is from its first bytes.

use crate::problems::{Code, Problem};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Packaging {
    Gzip,
    Zip,
    Tar,
    #[cfg(feature = "parquet")]
    Parquet,
}

pub(super) fn packaging(head: &[u8]) -> Option<Packaging> {
    // A table's first cell can be the gene PAR1.
    #[cfg(feature = "parquet")]
    if head.starts_with(b"PAR1\x15") {
        return Some(Packaging::Parquet);
    }
    if head.starts_with(b"\x1f\x8b") {
        Some(Packaging::Gzip)
    } else if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") {
        Some(Packaging::Zip)
    } else if matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) && head[..257].contains(&0)
    {
        Some(Packaging::Tar)
    } else {
        None
    }
}

/// Something that is sent by mistake and holds no rows that we can read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Foreign {
    what: &'static str,
    fix: &'static str,
}

impl Foreign {
    /// Whether it is data in a form that is not read, and not a picture or a paper.
    pub fn may_hold_rows(&self) -> bool {
        ![CHOOSE, BINARY].contains(&self.fix)
    }
    /// What it is, if it is an archive of a kind that cannot be opened.
    pub fn closed_archive(&self) -> Option<&'static str> {
        (self.fix == REPACK).then_some(self.what)
    }

    pub const BIOC: Self = Self {
        what: "a BioC XML document",
        fix: EXPORT,
    };

    pub fn problem(self) -> Problem {
        Problem::error(
            Code::WrongFileType,
            format!("This is {}, which cannot be read as rows.", self.what),
            self.fix,
        )
    }
}

pub(super) const LFS_POINTER: &[u8] = b"version https://git-lfs";
pub(super) const LFS_FIX: &str = "Fetch the real file with `git lfs pull`.";
const CHOOSE: &str = "Check that this is the file you meant: a table (TSV, CSV or xlsx) or JSON.";
const BINARY: &str = "Check that this is the file you meant. If it is text in UTF-16 with no byte-order mark, save it as UTF-8.";
const REPACK: &str = "Pack it as zip, gzip or tar.gz, or leave it unpacked.";
const EXPORT: &str = "Save the rows as TSV, CSV, xlsx or JSON.";

const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (b"%PDF-", "a PDF document", CHOOSE),
    (b"\x89PNG", "a PNG image", CHOOSE),
    (b"\xff\xd8\xff", "a JPEG image", CHOOSE),
    (b"GIF87a", "a GIF image", CHOOSE),
    (b"GIF89a", "a GIF image", CHOOSE),
    (b"II*\0", "a TIFF image", CHOOSE),
    (b"MM\0*", "a TIFF image", CHOOSE),
    (b"RIFF", "a WebP image or a media file", CHOOSE),
    (b"\x7fELF", "a program", CHOOSE),
    (
        b"{\\rtf",
        "a rich text (RTF) document",
        "Save it as plain text.",
    ),
    (
        b"\xd0\xcf\x11\xe0",
        "an old Office file (xls or doc) or a workbook with a password",
        EXPORT,
    ),
    (b"PAR1\x15", "a Parquet file", EXPORT),
    (b"ARROW1", "an Arrow file", EXPORT),
    (b"SQLite format 3", "an SQLite database", EXPORT),
    (b"\x93NUMPY", "a NumPy array", EXPORT),
    (b"\x89HDF", "an HDF5 file", EXPORT),
    (b"\x80\x04\x95", "a Python pickle", EXPORT),
    (b"\x80\x05\x95", "a Python pickle", EXPORT),
    (b"7z\xbc\xaf", "a 7-Zip archive", REPACK),
    (b"Rar!\x1a", "a RAR archive", REPACK),
    (b"BZh", "a bzip2 file", REPACK),
    (b"\xfd7zXZ", "an xz file", REPACK),
    (b"\x28\xb5\x2f\xfd", "a Zstandard file", REPACK),
    (b"\xff\xfe\0\0", "UTF-32 text", "Save it as UTF-8."),
    (b"\0\0\xfe\xff", "UTF-32 text", "Save it as UTF-8."),
];

/// Goes by the bytes as they came.
pub(super) fn by_signature(head: &[u8]) -> Option<Foreign> {
    let found = SIGNATURES
        .iter()
        .find(|(signature, ..)| head.starts_with(signature));
    found.map(|&(_, what, fix)| Foreign { what, fix })
}

/// Some tasks read it, so it is not foreign to all.
pub(crate) fn is_bioc_xml(head: &[u8]) -> bool {
    let has = |text: &str| memchr::memmem::find(head, text.as_bytes()).is_some();
    head.trim_ascii_start().starts_with(b"<")
        && (has("<collection") || has("<!DOCTYPE collection") || has("<passage>"))
}

/// Goes by the decoded text.
pub(super) fn by_text(head: &[u8]) -> Option<Foreign> {
    if is_bioc_xml(head) {
        return None;
    }
    let head = &head[..head.len().min(1024)];
    let start = head.trim_ascii_start().to_ascii_lowercase();
    let has = |text: &str| memchr::memmem::find(&start, text.as_bytes()).is_some();
    let controls = head
        .iter()
        .filter(|&&byte| byte < 0x20 && !b"\t\n\r\x0c\x1a\x1b".contains(&byte))
        .count();
    let (what, fix) = if start.starts_with(LFS_POINTER) {
        ("a Git LFS pointer", LFS_FIX)
    } else if start.starts_with(b"<")
        && (has("<html") || has("<!doctype html") || has("<body") || has("<head"))
    {
        (
            "an HTML page",
            "A download probably saved an error or sign-in page. Fetch the file itself.",
        )
    } else if start.starts_with(b"<") && has("<svg") {
        ("an SVG image", CHOOSE)
    } else if start.starts_with(b"<?xml") {
        ("an XML document", EXPORT)
    } else if controls * 20 > head.len() {
        ("binary data", BINARY)
    } else {
        return None;
    };
    Some(Foreign { what, fix })
}

/// Office documents are zips, told by one of their members.
pub(super) fn by_member(has: impl Fn(&str) -> bool) -> Option<Foreign> {
    const MEMBERS: [(&str, &str, &str); 5] = [
        ("word/document.xml", "a Word document", CHOOSE),
        ("ppt/presentation.xml", "a PowerPoint presentation", CHOOSE),
        ("xl/workbook.bin", "a binary Excel workbook (xlsb)", EXPORT),
        ("META-INF/manifest.xml", "an OpenDocument file", EXPORT),
        ("Index/Document.iwa", "a Numbers or Pages document", EXPORT),
    ];
    MEMBERS
        .iter()
        .find(|(member, ..)| has(member))
        .map(|&(_, what, fix)| Foreign { what, fix })
}

/// The start of a path up to its first hidden or backup name, such as `.git` or `gold.tsv~`.
/// Those can hold anything, unlike a file manager's records.
pub(super) fn concealed_part(path: &str) -> Option<&str> {
    let mut end = 0;
    for part in path.split('/') {
        end += part.len();
        let is_harmless = ["..", ".DS_Store"].contains(&part) || part.starts_with("._");
        if !is_harmless && (part.starts_with('.') || part.ends_with('~')) {
            return Some(&path[..end]);
        }
        end += 1;
    }
    None
}

/// What systems, editors and good manners add to an archive.
pub(super) fn is_junk(path: &str) -> bool {
    let path = path.to_lowercase();
    let name = path.rsplit('/').next().unwrap_or_default();
    path.split('/')
        .any(|part| part == "__macosx" || (part.starts_with('.') && part != ".."))
        || ["thumbs.db", "desktop.ini", "_success"].contains(&name)
        || name.starts_with("~$")
        || ["readme", "read_me", "license", "licence"]
            .iter()
            .any(|word| {
                // A run may be called license_b.tsv.
                let is_prose = [".md", ".pdf", ".rst"]
                    .iter()
                    .any(|end| name.ends_with(end));
                name.split('.').next() == Some(word) || (name.starts_with(word) && is_prose)
            })
        || name.ends_with('~')
}
