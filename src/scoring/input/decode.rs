//! Text encodings: UTF-16 is told from a file's start, Windows-1252 line by line.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::Context;
use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::Peeked;

/// Drops a byte-order mark and converts UTF-16. Other bytes pass as they are.
pub(in crate::scoring) fn to_utf8(mut bytes: Peeked<'_>) -> io::Result<Peeked<'_>> {
    let (encoding, mark) =
        Encoding::for_bom(bytes.head()).unwrap_or_else(|| (unmarked(bytes.head()), 0));
    bytes.skip(mark);
    if encoding == UTF_8 {
        return Ok(bytes);
    }
    Peeked::new(Transcoded {
        source: BufReader::new(bytes),
        decoder: Some(encoding.new_decoder_without_bom_handling()),
        decoded: io::Cursor::default(),
    })
}

/// A whole small file, in any encoding that is read.
pub(crate) fn decode_file(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    to_utf8(Peeked::new(File::open(path)?)?)?.read_to_end(&mut bytes)?;
    Ok(decode_line(&bytes).into_owned())
}

/// [`decode_file`], with the path in the error.
pub(crate) fn read_text(path: &Path) -> anyhow::Result<String> {
    decode_file(path).with_context(|| format!("cannot read {}", path.display()))
}

/// UTF-8 if it is that, else Windows-1252. Going by the line copes with joined files.
pub(in crate::scoring) fn decode_line(line: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(line) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => WINDOWS_1252.decode_without_bom_handling(line).0,
    }
}

/// Latin text in UTF-16 has a zero in every other byte.
fn unmarked(head: &[u8]) -> &'static Encoding {
    let units = head[..head.len().min(512)].chunks_exact(2);
    let mostly = |zero: usize| {
        let latin = units
            .clone()
            .filter(|unit| unit[zero] == 0 && unit[1 - zero] != 0);
        latin.count() * 4 > units.len() * 3
    };
    if mostly(1) {
        UTF_16LE
    } else if mostly(0) {
        UTF_16BE
    } else {
        UTF_8
    }
}

struct Transcoded<'a> {
    source: BufReader<Peeked<'a>>,
    /// Gone once the source has ended.
    decoder: Option<Decoder>,
    decoded: io::Cursor<Vec<u8>>,
}

impl Read for Transcoded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoded.fill_buf()?.is_empty() {
            let Some(decoder) = &mut self.decoder else {
                break;
            };
            let input = self.source.fill_buf()?;
            let last = input.is_empty();
            let output = self.decoded.get_mut();
            output.resize(input.len() * 2 + 16, 0);
            let (_, read, written, _) = decoder.decode_to_utf8(input, output, last);
            output.truncate(written);
            self.decoded.set_position(0);
            self.source.consume(read);
            if last {
                self.decoder = None;
            }
        }
        self.decoded.read(buffer)
    }
}
