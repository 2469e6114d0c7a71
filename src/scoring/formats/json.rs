//! Rows as JSON: an array or JSON Lines of objects or lists, bare or under one key.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::delimited::{MISSING_COLUMN, SKIPPED};
use super::fields::{is_blank, is_comment, plain_text, trim};
use super::json_split::{Brackets, Piece, Splitter, cut_off};
use super::schema::{Unnamed, Values};
use super::{Row, RowSink, Schema, split_line};
use crate::scoring::input::{Peeked, Stop, decode_line};
use crate::scoring::log::{Kind, Line, Log};
use crate::scoring::wording::excerpt;
use crate::scoring::{Limits, Problem, Severity};

const SAMPLED_RECORDS: usize = 16;

static BAD_JSON: Kind = Kind {
    severity: Severity::Error,
    code: "bad-json",
    message: "Found {rows} of JSON that cannot be read: {details}.",
    fix: "Write an array of flat objects, or one object a line, with a JSON library. NaN and single quotes are not JSON.",
};

static AMBIGUOUS_KEY: Kind = Kind {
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
    let mut rest = &head[wrapped_list(head, schema).unwrap_or(0)..];
    let mut splitter = Splitter::new(&mut rest, Limits::default(), schema.columns.len() == 1);
    let mut reader = RecordReader::new(schema);
    let (mut fits, mut tried) = (false, 0);
    while !fits
        && tried < SAMPLED_RECORDS
        && let Ok(Piece::Record(line)) = splitter.next()
    {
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
    let wrapper_bytes = wrapped_list(text.head(), schema);
    let mut splitter = Splitter::new(text, limits, schema.columns.len() == 1);
    let mut reader = RecordReader::new(schema);
    splitter.take(wrapper_bytes.unwrap_or(0) as u64)?;
    loop {
        log.check_patience()?;
        match splitter.next()? {
            Piece::Record(line) => reader.read(line, sink, log)?,
            Piece::ListEnd if wrapper_bytes.is_some() => {
                return finish_wrapper(splitter, schema, limits).and_then(|()| sink.flush(log));
            }
            Piece::ListEnd => {}
            Piece::End => return sink.flush(log),
        }
    }
}

/// Where the rows start in a file like `{"team": "a", "predictions": [{...}, ...]}`.
fn wrapped_list(head: &[u8], schema: &'static Schema) -> Option<usize> {
    let start = start(head).filter(|&start| head[start] == b'{')?;
    let mut brackets = Brackets::default();
    for (position, &byte) in head.iter().enumerate().skip(start) {
        let holds_rows = || {
            let first = head[position + 1..].trim_ascii_start().first();
            (schema.columns.len() == 1 || matches!(first, Some(b'{' | b'[')))
                && is_plausible(&head[position..], schema)
        };
        if byte == b'[' && brackets.depth == 1 && !brackets.in_string && holds_rows() {
            return Some(position);
        }
        brackets.pass(byte);
        if brackets.depth == 0 {
            break;
        }
    }
    None
}

/// The object around the rows must close, and hold no second list of them.
fn finish_wrapper(
    mut splitter: Splitter<'_>,
    schema: &'static Schema,
    limits: Limits,
) -> Result<(), Stop> {
    let line = splitter.line();
    let rest = splitter.take(limits.line_bytes.saturating_add(1))?;
    let object = [b"{\"rows\": 0", rest.as_slice()].concat();
    let fits = rest.len() as u64 <= limits.line_bytes;
    match serde_json::from_str::<&RawValue>(&decode_line(&object)) {
        Ok(_) if fits && wrapped_list(&object[..object.len().min(1 << 16)], schema).is_none() => {
            Ok(())
        }
        Err(error) if fits && error.is_eof() => Err(cut_off(line, b"")),
        _ => {
            let message = format!(
                "More follows the list of {} than the end of the object around it.",
                schema.noun
            );
            Err(Problem {
                line: Some(line),
                ..Problem::error(BAD_JSON.code, message, BAD_JSON.fix)
            }
            .into())
        }
    }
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
fn reason(error: &serde_json::Error) -> String {
    let text = error.to_string();
    excerpt(text.split(" at line ").next().unwrap_or_default())
}

/// An object, or a list if it has no keys. Unlike a map, it keeps repeated keys.
struct Record<'a> {
    keys: Option<Vec<Key<'a>>>,
    values: Vec<&'a RawValue>,
}

#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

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
