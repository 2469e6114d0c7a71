//! Splits one line into fields.
//!
//! This is more forgiving than CSV, because corpus files have no quoting at all: a quote opens
//! a quoted field only if it also closes at the field's end. Otherwise it is text.

use std::borrow::Cow;

use crate::input::decode_line;

/// Later fields are left as one, so that a line of separators needs no memory.
const MAX_FIELDS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs.
    Blanks,
}

/// The likeliest first.
pub(super) const SEPARATORS: [Separator; 5] = [
    Separator::Byte(b'\t'),
    Separator::Byte(b','),
    Separator::Byte(b';'),
    Separator::Byte(b'|'),
    Separator::Blanks,
];

impl Separator {
    /// What such a table is called.
    pub fn format(self) -> &'static str {
        match self {
            Self::Byte(b'\t') => "TSV",
            Self::Byte(b',') => "CSV",
            Self::Byte(b';') => "CSV with semicolons",
            Self::Byte(_) => "Table with bars",
            Self::Blanks => "Table with spaces",
        }
    }

    /// Whether a line inside an open quote is rather the next row. Raw TSV can have a quote that
    /// never closes, but a line of a quoted CSV cell can have any commas.
    pub fn is_whole_raw_row(self, line: &[u8], width: usize) -> bool {
        self == Self::Byte(b'\t') && split(&decode_line(line), self).values.len() == width
    }
}

pub(super) struct Fields<'a> {
    pub values: Vec<&'a str>,
    /// Whether a field starts with a quote that is never closed.
    pub open_quote: bool,
    /// Whether a field starts with a quote that a CSV reader would take otherwise.
    pub breaks_csv: bool,
}

pub(super) fn split(line: &str, separator: Separator) -> Fields<'_> {
    let mut fields = Fields {
        values: Vec::with_capacity(8),
        open_quote: false,
        breaks_csv: false,
    };
    if let Separator::Byte(separator) = separator
        && memchr::memchr(b'"', line.as_bytes()).is_none()
    {
        let mut start = 0;
        for end in memchr::memchr_iter(separator, line.as_bytes()).take(MAX_FIELDS - 1) {
            fields.values.push(trim(&line[start..end]));
            start = end + 1;
        }
        fields.values.push(trim(&line[start..]));
        return fields;
    }
    let mut rest = line;
    loop {
        let is_padding =
            |c| c == ' ' || c == '\u{feff}' || (c == '\t' && separator == Separator::Blanks);
        let is_padded = rest.starts_with(is_padding);
        rest = rest.trim_start_matches(is_padding);
        let (value, after) = match rest
            .strip_prefix('"')
            .map(|inner| close_quote(inner, separator))
        {
            Some(Quote::Closed(value, after)) => {
                fields.breaks_csv |= is_padded;
                (value, after)
            }
            quote => {
                fields.breaks_csv |= quote.is_some();
                fields.open_quote |= matches!(quote, Some(Quote::Open));
                rest.split_at(find(rest, separator).unwrap_or(rest.len()))
            }
        };
        fields.values.push(trim(value));
        if after.is_empty() || fields.values.len() == MAX_FIELDS {
            return fields;
        }
        rest = &after[1..];
    }
}

/// The fields of a line, without the empty ones at its end.
pub(super) fn filled(line: &str, separator: Separator) -> Vec<&str> {
    let mut fields = split(line, separator).values;
    while fields.pop_if(|field| field.is_empty()).is_some() {}
    fields
}

enum Quote<'a> {
    /// The value, and the line from the next separator on.
    Closed(&'a str, &'a str),
    Open,
    Literal,
}

fn close_quote(inner: &str, separator: Separator) -> Quote<'_> {
    let mut from = 0;
    while let Some(found) = inner[from..].find('"') {
        let (value, after) = (&inner[..from + found], &inner[from + found + 1..]);
        if after.starts_with('"') {
            from += found + 2;
            continue;
        }
        let (padding, after) = after.split_at(find(after, separator).unwrap_or(after.len()));
        return if trim(padding).is_empty() {
            Quote::Closed(value, after)
        } else {
            Quote::Literal
        };
    }
    Quote::Open
}

fn find(text: &str, separator: Separator) -> Option<usize> {
    match separator {
        Separator::Byte(byte) => memchr::memchr(byte, text.as_bytes()),
        Separator::Blanks => memchr::memchr2(b' ', b'\t', text.as_bytes()),
    }
}

/// Takes off spaces of all kinds, stray byte-order marks, the end-of-file mark of DOS, the single
/// quotes of Python and SQL, and the apostrophe with which a spreadsheet keeps a number as text.
#[inline]
pub(super) fn trim(value: &str) -> &str {
    let is_plain = |byte: Option<&u8>| byte.is_none_or(|byte| (b'('..=b'~').contains(byte));
    if is_plain(value.as_bytes().first()) && is_plain(value.as_bytes().last()) {
        return value;
    }
    let value = value.trim_matches(|c: char| {
        c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
    });
    let Some(inner) = value.strip_prefix('\'') else {
        return value;
    };
    let is_number = !inner.is_empty() && inner.bytes().all(|byte| byte.is_ascii_digit());
    inner
        .strip_suffix('\'')
        .unwrap_or(if is_number { inner } else { value })
}

/// Decodes a line, with the full-width letters and digits of East Asian keyboards as ASCII.
pub(super) fn plain_text(line: &[u8]) -> Cow<'_, str> {
    let text = decode_line(line);
    if line.is_ascii() || memchr::memchr(0xef, text.as_bytes()).is_none() {
        return text;
    }
    let narrow = |c| match c {
        '！'..='～' => char::from((u32::from(c) - 0xfee0) as u8),
        _ => c,
    };
    Cow::Owned(text.chars().map(narrow).collect())
}

/// Nothing but spaces and separators, or the rule under a Markdown table's header.
pub(super) fn is_blank(line: &str) -> bool {
    !line.starts_with(|c: char| c.is_ascii_alphanumeric())
        && line
            .chars()
            .all(|c| c.is_whitespace() || ",;|\"-:=\u{feff}\u{200b}\u{1a}".contains(c))
}

/// A comment or a code fence. A spreadsheet's `#N/A` is neither.
pub(super) fn is_comment(line: &str) -> bool {
    const ERRORS: [&str; 8] = [
        "#N/A",
        "#REF!",
        "#VALUE!",
        "#DIV/0!",
        "#NAME?",
        "#NUM!",
        "#NULL!",
        "########\t",
    ];
    let line = line.trim_start_matches([' ', '\t', '\u{feff}']);
    ["#", "//", "```"].iter().any(|mark| line.starts_with(mark))
        && !ERRORS.iter().any(|error| line.starts_with(error))
}
