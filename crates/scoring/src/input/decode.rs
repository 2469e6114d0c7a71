//! The one place where bytes become text.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, ensure};
use encoding_rs::WINDOWS_1252;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::sniff::{LFS_FIX, LFS_POINTER};

/// Drops a byte-order mark, and converts the UTF-16 that one announces. Other bytes pass as they are.
pub(crate) fn to_utf8(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}

/// UTF-8 if it is that, else Windows-1252. Going by the line copes with joined files.
pub(crate) fn decode_line(line: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(line) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => WINDOWS_1252.decode_without_bom_handling(line).0,
    }
}

/// A whole small text, in any encoding that is read.
pub fn decode(bytes: impl Read) -> io::Result<String> {
    let mut text = Vec::new();
    to_utf8(bytes).read_to_end(&mut text)?;
    Ok(decode_line(&text).into_owned())
}

pub fn decode_file(path: &Path) -> io::Result<String> {
    decode(File::open(path)?)
}

/// [`decode_file`], with the path in the error. A Git LFS pointer is refused.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let text = decode_file(path).with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        !text.as_bytes().starts_with(LFS_POINTER),
        "{} is a Git LFS pointer. {LFS_FIX}",
        path.display()
    );
    Ok(text)
}

/// In Unicode's composed form (NFC), so that an accent is the same however it was typed.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    match text.is_ascii() {
        true => Cow::Borrowed(text),
        false => icu_normalizer::ComposingNormalizer::new_nfc().normalize(text),
    }
}
