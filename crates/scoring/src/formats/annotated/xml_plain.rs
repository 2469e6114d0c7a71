//! Reads BioC annotations and relations that are written the usual way, without the XML parser.
//! It reports nothing: any other element is left to the parser.

use super::bioc_document::{Element, Piece, Strings};

/// An element that has been read.
pub(super) struct Plain {
    pub element: Element,
    pub is_relation: bool,
    /// The bytes up to the end of its start tag, and of its end tag.
    pub start_tag: usize,
    pub length: usize,
}

/// The element at the start of `text`, after any blanks.
#[inline]
pub(super) fn read(text: &str, strings: &mut Strings) -> Option<Plain> {
    let mut cursor = Cursor { text, position: 0 };
    cursor.skip_blanks();
    let is_relation = cursor.skip(b"<annotation id=").is_none();
    if is_relation {
        cursor.skip(b"<relation id=")?;
    }
    let mut element = Element {
        id: cursor.value(strings)?,
        ..Element::default()
    };
    cursor.skip(b">")?;
    let start_tag = cursor.position;
    loop {
        cursor.skip_blanks();
        if cursor.skip(b"<infon key=").is_some() {
            let key = cursor.value(strings)?;
            cursor.skip(b">")?;
            let value = cursor.content(strings)?;
            cursor.skip(b"</infon>")?;
            strings.add_pair(&mut element.infons, [key, value]);
        } else if cursor.skip(b"<location offset=").is_some() {
            let offset = cursor.value(strings)?;
            cursor.skip(b" length=")?;
            let length = cursor.value(strings)?;
            cursor.skip_blanks();
            cursor.skip(b"/>")?;
            strings.add_pair(&mut element.locations, [offset, length]);
        } else if cursor.skip(b"<text>").is_some() {
            element.text = cursor.content(strings)?;
            cursor.skip(b"</text>")?;
        } else {
            match is_relation {
                true => cursor.skip(b"</relation>")?,
                false => cursor.skip(b"</annotation>")?,
            }
            return Some(Plain {
                element,
                is_relation,
                start_tag,
                length: cursor.position,
            });
        }
    }
}

struct Cursor<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    #[inline(always)]
    fn skip<const N: usize>(&mut self, expected: &[u8; N]) -> Option<()> {
        (self.rest().first_chunk() == Some(expected)).then(|| self.position += N)
    }

    #[inline(always)]
    fn skip_blanks(&mut self) {
        while let [b' ' | b'\n' | b'\t', ..] = self.rest() {
            self.position += 1;
        }
    }

    /// An attribute's value in its quotes, with nothing that the parser would replace.
    #[inline(always)]
    fn value(&mut self, strings: &mut Strings) -> Option<Piece> {
        let (&quote, rest) = self
            .rest()
            .split_first()
            .filter(|it| b"\"'".contains(it.0))?;
        let length =
            (rest.iter()).position(|&byte| byte == quote || byte < b' ' || byte == b'&')?;
        let start = self.position + 1;
        (rest[length] == quote).then(|| {
            self.position = start + length + 1;
            strings.add(&self.text[start..start + length])
        })
    }

    /// The text up to the next tag or reference.
    #[inline(always)]
    fn content(&mut self, strings: &mut Strings) -> Option<Piece> {
        let start = self.position;
        self.position += self
            .rest()
            .iter()
            .position(|&byte| byte == b'<' || byte == b'&')?;
        Some(strings.add(&self.text[start..self.position]))
    }
}
