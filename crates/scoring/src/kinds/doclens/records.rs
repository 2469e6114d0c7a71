//! The records of data files and runs: their ids, and the types of their fields.

use std::io;

use serde_json::{Map, Value};

use crate::formats::{Column, Objects, Schema, id_in};
use crate::input::{ReadOptions, Source};
use crate::problems::Code;
use crate::problems::catalogue::doclens::{BAD_ID, WRONG_TYPE};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::{excerpt, quoted};

const ID: Column = Column::new("id", "example_id", &["exampleid", "id"]);
const INPUT: Column = Column::new("input", "input", &["input"]);

pub const DATA: Objects = Objects {
    schema: Schema {
        required: 1,
        ..Schema::new(
            "examples",
            &[ID, Column::new("text", "reference", &["reference"]), INPUT],
        )
    },
    keys: "example_id, input and reference",
    marker_keys: &["example_id", "input", "reference"],
};

pub(super) const RUN: Objects = Objects {
    schema: Schema {
        required: 1,
        ..Schema::new(
            "outputs",
            &[ID, Column::new("text", "output", &["output"]), INPUT],
        )
    },
    keys: "example_id and output",
    marker_keys: &["example_id", "input", "output"],
};

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub id: String,
    /// All of them, the id included.
    pub fields: Map<String, Value>,
}

impl Record {
    pub fn text(&self, key: &str) -> Option<&str> {
        self.fields.get(key)?.as_str()
    }

    /// The claims that are supplied for the text under `key`.
    pub fn claims(&self, key: &str) -> Option<Vec<String>> {
        let claims = self.fields.get(&claims_key(key))?.as_array()?.iter();
        claims
            .map(|claim| Some(claim.as_str()?.to_owned()))
            .collect()
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.fields.insert(key.to_owned(), value.into());
    }
}

pub fn claims_key(text_key: &str) -> String {
    format!("subclaims_{text_key}")
}

/// Gives `take` the records that have an id, and in which the fields that `is_read` have the right
/// types. A file with no records is an error.
pub fn read_records(
    source: &Source,
    objects: Objects,
    options: &ReadOptions,
    is_read: impl Fn(&str) -> bool,
    mut take: impl FnMut(Record, Line<'_>, &mut ProblemLog),
) -> io::Result<ProblemLog> {
    let code = if objects.schema.noun == RUN.schema.noun {
        Code::NoPredictions
    } else {
        Code::NoRows
    };
    let if_empty = format!(
        "The file has no {}: it holds no records.",
        objects.schema.noun
    );
    objects.read_some(
        source,
        options,
        (code, &if_empty),
        &mut |fields, line, log| {
            let Some(id) = fields
                .get("example_id")
                .or(fields.get("id"))
                .and_then(id_in)
            else {
                return log.add(&BAD_ID, line);
            };
            let mut read = fields.iter().filter(|(key, _)| is_read(key));
            match read.find(|(key, value)| !has_right_type(key, value)) {
                Some((key, _)) => log.add_with(&WRONG_TYPE, line, || {
                    format!("{} of {}", excerpt(key), quoted(&id))
                }),
                None => take(Record { id, fields }, line, log),
            }
        },
    )
}

/// Whether `key` is `stem`, or that of one of its sections.
pub fn is_of(stem: &str, key: &str) -> bool {
    key.strip_prefix(stem).is_some_and(|rest| {
        let section = rest.strip_prefix('_');
        rest.is_empty()
            || section.is_some_and(|name| super::text::sections::SECTIONS.contains(&name))
    })
}

fn has_right_type(key: &str, value: &Value) -> bool {
    let is_claims = key.starts_with("subclaims_");
    match value {
        Value::Null => true,
        Value::String(_) => !is_claims,
        Value::Array(claims) => is_claims && claims.iter().all(Value::is_string),
        _ => false,
    }
}

/// Whether a field gives the answer away.
pub(super) fn is_hidden(key: &str) -> bool {
    key.contains("reference")
}
