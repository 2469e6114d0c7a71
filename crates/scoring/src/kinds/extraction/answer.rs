//! An answer in one spelling: equal answers are equal strings.

use serde_json::{Map, Value};

use crate::kinds::extraction::schema::Schema;

/// Ids are written as characters from here on, clear of the two separators.
const FIRST_ID: u32 = 0x20;

/// The parts of an answer, sorted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Answer {
    /// A line for each part. In it, by id, each filled field's id, its JSON and a tab.
    text: Box<str>,
    /// Where each part stood as it was written. Empty if there is only one.
    positions: Box<[u32]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Part<'a> {
    pub text: &'a str,
    /// From 0, as it was written.
    pub position: u32,
}

impl PartialEq for Answer {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

/// Adds a field to the text of a part. Fields must come in the order of their ids.
pub(super) fn push_field(part: &mut String, id: u16, value: &str) {
    part.extend(char::from_u32(FIRST_ID + u32::from(id)));
    part.push_str(value);
    part.push('\t');
}

impl Answer {
    /// Takes each part's text and position.
    pub fn new(mut parts: Vec<(String, u32)>) -> Self {
        parts.sort_unstable();
        let mut text = String::with_capacity(parts.iter().map(|(part, _)| part.len() + 1).sum());
        for (part, _) in &parts {
            text.push_str(part);
            text.push('\n');
        }
        let positions = match parts[..] {
            [(_, 0)] => Box::default(),
            _ => parts.iter().map(|&(_, position)| position).collect(),
        };
        Self {
            text: text.into(),
            positions,
        }
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        let texts = self.text.split_terminator('\n').enumerate();
        texts.map(|(index, text)| Part {
            text,
            position: self.positions.get(index).copied().unwrap_or(0),
        })
    }

    /// The same parts, less the fields that quote the query.
    pub(super) fn without_quotes(&self, schema: &Schema) -> Self {
        let parts = self.parts().map(|part| {
            let mut text = String::with_capacity(part.text.len());
            for (id, value) in part.fields().filter(|&(id, _)| !schema.field(id).quotes) {
                push_field(&mut text, id, value);
            }
            (text, part.position)
        });
        Self::new(parts.collect())
    }

    /// The same for equal answers.
    pub(super) fn to_json(&self, schema: &Schema) -> Value {
        self.parts().map(|part| part.to_json(schema)).collect()
    }
}

impl<'a> Part<'a> {
    /// The id and JSON of each filled field, by id.
    pub fn fields(self) -> impl Iterator<Item = (u16, &'a str)> {
        let mut rest = self.text;
        std::iter::from_fn(move || {
            let end = memchr::memchr(b'\t', rest.as_bytes())?;
            let mut field = rest[..end].chars();
            rest = &rest[end + 1..];
            Some(((u32::from(field.next()?) - FIRST_ID) as u16, field.as_str()))
        })
    }

    pub fn to_json(self, schema: &Schema) -> Value {
        let mut part = Value::Object(Map::new());
        for (id, value) in self.fields() {
            let keys = schema.field(id).path.split('.');
            let place = keys.fold(&mut part, |object, key| &mut object[key]);
            *place = serde_json::from_str(value).unwrap_or_else(|_| value.into());
        }
        part
    }
}
