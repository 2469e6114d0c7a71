//! Records that are JSON objects with any keys, such as examples of generated text.

use std::io;

use serde_json::{Map, Value};

use super::json::JsonRows;
use crate::formats::choose::{Reader, read_source};
use crate::formats::json::start;
use crate::formats::json_value::Json;
use crate::input::{Leaf, Limits, Peeked, ReadOptions, Source, Stop, decode_line};
use crate::problems::catalogue::json::{BAD_OBJECT, REPEATED_KEY};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::{excerpt, quoted};
use crate::problems::{Code, Problem};

/// What a kind of file holds.
#[derive(Clone, Copy, Debug)]
pub struct Objects {
    /// In the plural.
    pub noun: &'static str,
    /// The keys of a usual record, for messages.
    pub keys: &'static str,
    /// Keys that identify this kind of file.
    pub marker_keys: &'static [&'static str],
}

type Take<'a> = dyn FnMut(Map<String, Value>, Line<'_>, &mut ProblemLog) + 'a;

struct ObjectReader<'a, 'b> {
    objects: Objects,
    take: &'a mut Take<'b>,
}

impl Objects {
    /// Gives `take` each record of an array or of JSON Lines, bare or under one key.
    pub fn read(
        self,
        source: &Source,
        options: &ReadOptions,
        take: &mut Take<'_>,
    ) -> io::Result<ProblemLog> {
        let objects = self;
        read_source(source, options, &mut ObjectReader { objects, take })
    }

    /// The same, for a file that must have records.
    pub fn read_some(
        self,
        source: &Source,
        options: &ReadOptions,
        if_empty: (Code, &str),
        take: &mut Take<'_>,
    ) -> io::Result<ProblemLog> {
        let mut is_empty = true;
        let mut log = self.read(source, options, &mut |fields, line, log| {
            is_empty = false;
            take(fields, line, log);
        })?;
        if is_empty && log.error_count() == 0 {
            let fix = "Check that it is the right file and was written in full.";
            log.abort(Problem::error(if_empty.0, if_empty.1, fix).in_file(source.name()));
        }
        Ok(log)
    }

    pub(crate) fn is_plausible(self, leaf: &Leaf<'_>) -> bool {
        let head = leaf.content.as_ref().map(Peeked::head);
        head.is_ok_and(|head| start(head).is_some() && self.has_marker_key(head))
    }

    fn has_marker_key(self, head: &[u8]) -> bool {
        let has = |key| memchr::memmem::find(head, format!("\"{key}\"").as_bytes()).is_some();
        self.marker_keys.iter().any(has)
    }

    /// Whether the text from a `[` on is a list of records, and not a list within a record.
    fn is_list(self, list: &[u8]) -> bool {
        let first = list[1..].trim_ascii_start();
        let mut values = serde_json::Deserializer::from_slice(first).into_iter::<Json<'_>>();
        match values.next() {
            Some(Ok(Json::Object(entries))) => entries
                .iter()
                .any(|(key, _)| self.marker_keys.contains(&&**key)),
            Some(Err(_)) => first.starts_with(b"{") && self.has_marker_key(first),
            _ => false,
        }
    }
}

impl Reader for ObjectReader<'_, '_> {
    fn noun(&self) -> &'static str {
        self.objects.noun
    }

    fn shape(&self) -> String {
        format!(
            "a JSON array of objects with the keys {}",
            self.objects.keys
        )
    }

    fn is_plausible(&self, leaf: &Leaf<'_>) -> bool {
        self.objects.is_plausible(leaf)
    }

    fn read(
        &mut self,
        text: &mut Peeked<'_>,
        limits: Limits,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        if start(text.head()).is_none() && !text.head().trim_ascii().is_empty() {
            let fix = format!("Send {}, or one such object a line.", self.shape());
            return Err(Problem::error(Code::WrongFileType, "This is not JSON.", fix).into());
        }
        let objects = self.objects;
        let is_list = |list: &[u8]| objects.is_list(list);
        // A record about a table can have keys that are also those of a data frame.
        let has =
            |key| memchr::memmem::find(text.head(), format!("\"{key}\":").as_bytes()).is_some();
        let may_be_frame = !(has(&"columns") && objects.marker_keys.iter().any(has));
        let rows = JsonRows {
            bare_values: false,
            may_be_frame,
            is_list: &is_list,
        };
        rows.each(text, limits, &mut |line| {
            let text = decode_line(line.text);
            match (serde_json::from_str(&text), repeated_key(&text)) {
                (Ok(object), None) => (self.take)(object, line, log),
                (Ok(_), Some(key)) => log.add_with(&REPEATED_KEY, line, || key),
                (Err(error), _) => log.add_with(&BAD_OBJECT, line, || excerpt(&error.to_string())),
            }
            log.check_error_limit()
        })
    }
}

fn repeated_key(record: &str) -> Option<String> {
    let Ok(Json::Object(mut entries)) = serde_json::from_str(record) else {
        return None;
    };
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    let pair = entries.windows(2).find(|pair| pair[0].0 == pair[1].0)?;
    Some(quoted(&pair[0].0))
}

/// `96`, `96.0` and `"96"` are one id.
pub(crate) fn id_in(value: &Value) -> Option<String> {
    let id = match value {
        Value::String(id) => id.trim().to_owned(),
        Value::Number(number) => number.to_string(),
        _ => return None,
    };
    let whole = id
        .strip_suffix(".0")
        .filter(|whole| whole.parse::<i64>().is_ok());
    let id = whole.unwrap_or(&id);
    let is_fraction = value.is_number() && id.contains(['.', 'e']);
    (!id.is_empty() && id.len() <= 200 && !is_fraction && !id.contains(char::is_control))
        .then(|| id.to_owned())
}
