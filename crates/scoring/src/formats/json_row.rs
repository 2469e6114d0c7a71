//! One JSON record, with its values as they are written.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::formats::fields::plain_text;
use crate::formats::json::reason;
use crate::formats::json_split::Brackets;
use crate::formats::json_value::Key;

/// An object, or a list if it has no keys. Unlike a map, it keeps repeated keys.
pub(super) struct Record<'a> {
    pub keys: Option<Vec<Key<'a>>>,
    pub values: Vec<&'a RawValue>,
}

impl<'a> Record<'a> {
    /// A bare value is a list of one. The error is the parser's reason.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let parsed = match text.as_bytes().first() {
            Some(b'{' | b'[') => serde_json::from_str(text),
            _ => serde_json::from_str(text).map(|value| Record {
                keys: None,
                values: vec![value],
            }),
        };
        parsed.map_err(|error| reason(&error))
    }

    /// Empty where there is no value.
    pub fn text_at(&self, position: usize) -> Result<Cow<'a, str>, String> {
        let value = self.values.get(position);
        value.map_or(Ok(Cow::Borrowed("")), |value| text_of(value))
    }
}

/// Python writes `NaN` and `Infinity`, which JSON lacks. They are missing values.
pub(super) fn without_nan(text: Cow<'_, str>) -> Cow<'_, str> {
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text;
    }
    let (mut json, mut rest) = (String::with_capacity(text.len()), &*text);
    let mut brackets = Brackets::default();
    while let Some(next) = rest.chars().next() {
        let mut words = ["NaN", "Infinity", "-Infinity"].iter();
        match words.find_map(|word| rest.strip_prefix(word)) {
            Some(after) if !brackets.in_string => {
                json.push_str("null");
                rest = after;
            }
            _ => {
                brackets.pass(rest.as_bytes()[0]);
                json.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
    }
    Cow::Owned(json)
}

/// A reply that was cut off inside an emoji ends in half of a pair of escapes, which is no character.
pub(super) fn with_whole_characters(text: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut json, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find('\\') {
        json += &rest[..start];
        rest = &rest[start..];
        let (length, instead) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (12, None),
            (Some(0xD800..0xE000), _) => (6, Some("\u{fffd}")),
            _ => (rest.ceil_char_boundary(2), None),
        };
        json += instead.unwrap_or(&rest[..length]);
        rest = &rest[length..];
    }
    json + rest
}

/// Numbers keep their spelling, so that no id passes through a float.
pub(super) fn text_of(value: &RawValue) -> Result<Cow<'_, str>, String> {
    let written = value.get();
    match written.as_bytes() {
        b"null" => Ok(Cow::Borrowed("")),
        [b'{' | b'[', ..] => Err("a list or an object where a single value belongs".to_owned()),
        [b'"', inner @ .., b'"'] if inner.iter().all(|&byte| byte.is_ascii() && byte != b'\\') => {
            Ok(Cow::Borrowed(&written[1..=inner.len()]))
        }
        [b'"', ..] => serde_json::from_str::<String>(written)
            .map(|text| Cow::Owned(plain_text(text.as_bytes()).into_owned()))
            .map_err(|error| reason(&error)),
        _ => Ok(Cow::Borrowed(written)),
    }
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
