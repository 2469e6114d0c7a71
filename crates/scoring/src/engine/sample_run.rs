//! A whole run that is made from released material alone, for participants to start from.

use std::io::{self, Cursor, Write};

use indexmap::IndexMap;
use serde_json::Value;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::run_format::RunFormat;
use crate::formats::json_lines;
use crate::index::Documents;

/// How many of the released documents an example run answers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    /// Enough to show the format on a page.
    Few,
    Whole,
}

impl Extent {
    /// The most documents to answer, where a page shows `few`.
    pub fn most(self, few: usize) -> usize {
        match self {
            Self::Few => few,
            Self::Whole => usize::MAX,
        }
    }

    /// The ids to answer, where a page shows those that `few` gives.
    pub fn ids(self, documents: &Documents, few: fn(&Documents) -> Vec<String>) -> Vec<String> {
        match self == Self::Few || documents.is_empty() {
            true => few(documents),
            false => documents.names(),
        }
    }
}

/// Each word in the name of an example's format, with its files' extension. The first to fit counts.
const EXTENSIONS: [(&str, &str); 7] = [
    ("JSON Lines", "jsonl"),
    ("JSON", "json"),
    ("TSV", "tsv"),
    ("CSV", "csv"),
    ("XML", "xml"),
    ("PubTator", "pubtator"),
    ("CoNLL", "conll"),
];

impl RunFormat {
    /// The extension and the bytes of its first example. None if it has no example.
    pub(crate) fn into_file(self) -> io::Result<Option<(&'static str, Vec<u8>)>> {
        if self.archive.is_empty() {
            return Ok(self.examples.into_iter().next().map(|(format, text)| {
                let known = EXTENSIONS.iter().find(|(word, _)| format.contains(word));
                (known.map_or("txt", |it| it.1), text.into_bytes())
            }));
        }
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, text) in self.archive {
            zip.start_file(name, SimpleFileOptions::DEFAULT)?;
            zip.write_all(text.as_bytes())?;
        }
        Ok(Some(("zip", zip.finish()?.into_inner())))
    }

    fn as_json(&self) -> Option<Value> {
        self.examples
            .iter()
            .find_map(|(format, text)| match &**format {
                "JSON" => serde_json::from_str(text).ok(),
                "JSON Lines" => (text.lines())
                    .map(|line| serde_json::from_str::<Value>(line).ok())
                    .collect(),
                _ => None,
            })
    }
}

/// One run that answers every subtask, with its format's name. None unless each has one as JSON.
pub(super) fn merged_json(subtasks: &[(&str, RunFormat)]) -> Option<(String, String)> {
    let each = subtasks.iter().map(|(_, format)| format.as_json());
    let each = each.collect::<Option<Vec<_>>>()?;
    Some(match each.into_iter().reduce(merged)? {
        Value::Array(records) => ("JSON Lines".to_owned(), json_lines(&records)),
        whole => ("JSON".to_owned(), format!("{whole:#}\n")),
    })
}

/// Objects merge by key, and lists of records by each record's first value, which is its id.
fn merged(first: Value, second: Value) -> Value {
    match (first, second) {
        (Value::Object(mut object), Value::Object(more)) => {
            for (key, value) in more {
                let place = object.entry(key).or_insert(Value::Null);
                *place = merged(place.take(), value);
            }
            object.into()
        }
        (Value::Array(records), Value::Array(more)) => {
            let mut by_id = IndexMap::<String, Value>::new();
            for record in records.into_iter().chain(more) {
                let id = record.as_object().and_then(|it| it.values().next());
                let place = by_id.entry(id.unwrap_or(&record).to_string()).or_default();
                *place = merged(place.take(), record);
            }
            by_id.into_values().collect()
        }
        (Value::Null, value) | (value, _) => value,
    }
}
