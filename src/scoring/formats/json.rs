//! Rows as JSON: an array or JSON Lines of objects or lists, bare or under one key.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::delimited::{MISSING_COLUMN, SKIPPED};
use super::fields::{is_blank, is_comment, plain_text, trim};
use super::json_records::{Records, wrapped_list};
use super::json_split::{Piece, Splitter};
use super::json_value::Key;
use super::schema::{Unnamed, Values};
use super::{Row, RowSink, Schema, split_line};
use crate::scoring::input::{Peeked, Stop, decode_line};
use crate::scoring::log::{Kind, Line, Log};
use crate::scoring::wording::excerpt;
use crate::scoring::{Limits, Severity};

const SAMPLED_RECORDS: usize = 16;

static BAD_JSON: Kind = Kind {
    severity: Severity::Error,
    code: "bad-json",
    message: "Found {rows} of JSON that cannot be read: {details}.",
    fix: "Write an array of flat objects, or one object a line, with a JSON library. NaN and single quotes are not JSON.",
};

pub(super) static AMBIGUOUS_KEY: Kind = Kind {
    severity: Severity::Error,
    code: "ambiguous-column",
    message: "Found {rows} in which {details}.",
    fix: "Keep one of the two keys, or give the one to read its proper name.",
};

/// Where the JSON starts, if this is JSON. A title such as `[draft] run 2` is not.
pub(super) fn start(head: &[u8]) -> Option<usize> {
    let mut rest = head;
    loop {
        let (line, after) = split_line(rest);
        let text = decode_line(line);
        if after.is_empty() || !(is_blank(&text) || is_comment(&text)) {
            break;
        }
        rest = after;
    }
    let rest = rest.trim_ascii_start();
    let (first, after) = rest.split_first()?;
    let is_json = match (first, after.trim_ascii_start().first()) {
        (b'{', _) => true,
        (b'[', next) => next.is_none_or(|next| next.is_ascii_digit() || b"{[]\"'(/".contains(next)),
        _ => false,
    };
    is_json.then_some(head.len() - rest.len())
}

/// Whether one of the first records is a row of the schema.
pub(super) fn is_plausible(head: &[u8], schema: &'static Schema) -> bool {
    let mut rest = &head[wrapped_list(head, &|list| holds_rows(list, schema)).unwrap_or(0)..];
    let mut splitter = Splitter::new(&mut rest, Limits::default(), schema.columns.len() == 1);
    let mut reader = RecordReader::new(schema);
    let (mut fits, mut tried) = (false, 0);
    while !fits
        && tried < SAMPLED_RECORDS
        && let Ok(Piece::Record) = splitter.next()
    {
        let line = splitter.record();
        tried += 1;
        let mut check = |row: &Row<'_>, _: &mut Log| fits = (schema.fits)(&row.values);
        if reader.read(line, &mut check, &mut Log::default()).is_err() {
            break;
        }
    }
    fits
}

pub(super) fn read(
    text: &mut Peeked<'_>,
    schema: &'static Schema,
    limits: Limits,
    sink: &mut dyn RowSink,
    log: &mut Log,
) -> Result<(), Stop> {
    let bare_values = schema.columns.len() == 1;
    let is_list = |list: &[u8]| holds_rows(list, schema);
    let mut records = Records::new(text, limits, bare_values, &is_list)?;
    let mut reader = RecordReader::new(schema);
    while let Some(line) = records.next()? {
        reader.read(line, sink, log)?;
        log.check_patience()?;
    }
    sink.flush(log)
}

fn holds_rows(list: &[u8], schema: &'static Schema) -> bool {
    let first = list[1..].trim_ascii_start().first();
    (schema.columns.len() == 1 || matches!(first, Some(b'{' | b'['))) && is_plausible(list, schema)
}

struct RecordReader {
    schema: &'static Schema,
    /// The last object's keys and where the columns were among them. Most files never vary.
    keys: Vec<String>,
    positions: Vec<usize>,
}

impl RecordReader {
    fn new(schema: &'static Schema) -> Self {
        Self {
            schema,
            keys: Vec::new(),
            positions: Vec::new(),
        }
    }

    fn read(&mut self, line: Line<'_>, sink: &mut dyn RowSink, log: &mut Log) -> Result<(), Stop> {
        let text = decode_line(line.text);
        if is_comment(&text) {
            log.add(&SKIPPED, line);
            return Ok(());
        }
        let parsed = match text.as_bytes().first() {
            Some(b'{' | b'[') => serde_json::from_str(&text),
            _ => serde_json::from_str(&text).map(|value| Record {
                keys: None,
                values: vec![value],
            }),
        };
        let texts = match parsed
            .map_err(|error| Flaw::Unreadable(reason(&error)))
            .and_then(|record| self.columns(&record))
        {
            Ok(texts) => texts,
            Err(flaw) => {
                flaw.log(line, log);
                return Ok(());
            }
        };
        let mut values = Values::default();
        values
            .iter_mut()
            .zip(&texts)
            .for_each(|(value, text)| *value = trim(text));
        match self.schema.first_gap(&values) {
            Some(gap) => Flaw::Unnamed(Unnamed::Missing(gap)).log(line, log),
            None if self.schema.is_header(&values) => {}
            None => sink.row(&Row { line, values }, log)?,
        }
        Ok(())
    }

    fn columns<'a>(&mut self, record: &Record<'a>) -> Result<Vec<Cow<'a, str>>, Flaw> {
        let text_at = |position: usize| {
            record
                .values
                .get(position)
                .map_or(Ok(Cow::Borrowed("")), |value| text_of(value))
        };
        let Some(keys) = &record.keys else {
            return (0..self.schema.columns.len()).map(text_at).collect();
        };
        if self.positions.is_empty() || !keys.iter().map(|key| &key.0).eq(&self.keys) {
            let keys: Vec<_> = keys.iter().map(|key| key.0.to_string()).collect();
            self.positions = self.schema.positions(&keys).map_err(Flaw::Unnamed)?;
            self.keys = keys;
        }
        self.positions.iter().copied().map(text_at).collect()
    }
}

enum Flaw {
    Unreadable(String),
    Unnamed(Unnamed),
}

impl Flaw {
    fn log(self, line: Line<'_>, log: &mut Log) {
        match self {
            Self::Unreadable(why) => log.add_with(&BAD_JSON, line, || why),
            Self::Unnamed(Unnamed::Missing(column)) => {
                log.add_with(&MISSING_COLUMN, line, || format!("no {column}"))
            }
            Self::Unnamed(Unnamed::Ambiguous(why)) => log.add_with(&AMBIGUOUS_KEY, line, || why),
        }
    }
}

/// Numbers keep their spelling, so that no id passes through a float.
fn text_of(value: &RawValue) -> Result<Cow<'_, str>, Flaw> {
    let written = value.get();
    match written.as_bytes() {
        b"null" => Ok(Cow::Borrowed("")),
        [b'{' | b'[', ..] => Err(Flaw::Unreadable(
            "a list or an object where a single value belongs".to_owned(),
        )),
        [b'"', inner @ .., b'"'] if inner.iter().all(|&byte| byte.is_ascii() && byte != b'\\') => {
            Ok(Cow::Borrowed(&written[1..=inner.len()]))
        }
        [b'"', ..] => serde_json::from_str::<String>(written)
            .map(|text| Cow::Owned(plain_text(text.as_bytes()).into_owned()))
            .map_err(|error| Flaw::Unreadable(reason(&error))),
        _ => Ok(Cow::Borrowed(written)),
    }
}

/// The parser's reason without its position, which is relative to the record.
pub(super) fn reason(error: &serde_json::Error) -> String {
    let text = error.to_string();
    excerpt(text.split(" at line ").next().unwrap_or_default())
}

/// An object, or a list if it has no keys. Unlike a map, it keeps repeated keys.
struct Record<'a> {
    keys: Option<Vec<Key<'a>>>,
    values: Vec<&'a RawValue>,
}

impl<'de> Deserialize<'de> for Record<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RecordVisitor)
    }
}

struct RecordVisitor;

impl<'de> Visitor<'de> for RecordVisitor {
    type Value = Record<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut keys, mut values) = (Vec::with_capacity(8), Vec::with_capacity(8));
        while let Some((key, value)) = map.next_entry()? {
            keys.push(key);
            values.push(value);
        }
        Ok(Record {
            keys: Some(keys),
            values,
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let values =
            std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>()?;
        Ok(Record { keys: None, values })
    }
}
