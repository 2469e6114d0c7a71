//! Checks a record's answer against the schema, and brings it into one spelling.

use std::borrow::Cow;
use std::ops::Range;

use super::field::{Order, Type};
use super::schema::{Holds, Key, Schema};
use crate::formats::Json;
use crate::formats::queries::Record;
use crate::kinds::extraction::align::MAX_PARTS;
use crate::kinds::extraction::answer::{Answer, push_field};
use crate::kinds::extraction::reply::Unreadable;
use crate::kinds::extraction::values::Misfit;
use crate::kinds::extraction::{reply, values};
use crate::problems::ProblemKind;
use crate::problems::catalogue::queries::{
    AnswerProblems, MISSING_FIELD, REPAIRED, SEVERAL_ANSWERS, UNKNOWN_FIELD,
};
use crate::problems::log::ProblemLog;
use crate::problems::wording::{quoted, shortened};

/// How often an answer may be wrapped in a string or under `entities`.
const MAX_WRAPPINGS: usize = 4;
const SHOWN_CHARS: usize = 40;

/// What a run says to one query.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reply {
    Missing,
    Unreadable(Unreadable),
    Answer(Answer),
}

impl Reply {
    pub fn answer(&self) -> Option<&Answer> {
        match self {
            Self::Answer(answer) => Some(answer),
            _ => None,
        }
    }
}

pub(super) fn read(
    record: &Record<'_>,
    schema: &Schema,
    kinds: &'static AnswerProblems,
    log: &mut ProblemLog,
) -> Reply {
    let number = record.number;
    let Some(entities) = record.entities.filter(|value| **value != Json::Null) else {
        log.add_with(&kinds.missing, record.place(), || {
            format!("record {number}")
        });
        return Reply::Missing;
    };
    let mut checker = Checker {
        schema,
        kinds,
        record,
        log,
        position: 0,
        values: String::with_capacity(256),
        filled: Vec::with_capacity(16),
    };
    match checker.answer(entities, 0) {
        Ok(answer) => Reply::Answer(answer),
        Err(why) => {
            log.add_with(&kinds.unreadable, record.place(), || {
                format!("record {number} ({why})")
            });
            Reply::Unreadable(why)
        }
    }
}

struct Checker<'a> {
    schema: &'a Schema,
    kinds: &'static AnswerProblems,
    record: &'a Record<'a>,
    log: &'a mut ProblemLog,
    /// That of the part being read.
    position: u32,
    /// The JSON of that part's values, end to end.
    values: String,
    /// Each value's field, and its place in `values`.
    filled: Vec<(u16, Range<usize>)>,
}

impl Checker<'_> {
    fn answer(&mut self, value: &Json<'_>, wrappings: usize) -> Result<Answer, Unreadable> {
        let root = &self.schema.root;
        let is_field = |name: &str| root.iter().any(|key| key.is_called(name));
        let items = match value {
            _ if wrappings > MAX_WRAPPINGS => return Err(Unreadable::NoJson),
            Json::Text(text) => {
                let is_key = |name: &str| name == "entities" || is_field(name);
                let found = reply::recover(text, &is_key)?;
                if found.is_followed_in(text, &is_key) {
                    self.log.add(&SEVERAL_ANSWERS, self.record.place());
                }
                if found.is_repaired {
                    self.log.add(&REPAIRED, self.record.place());
                }
                return self.answer(&found.value, wrappings + 1);
            }
            Json::List(items) => &items[..],
            Json::Object(entries) => {
                let mut inner = entries
                    .iter()
                    .filter(|(name, _)| name == "entities" && !is_field(name));
                match (inner.next(), inner.next()) {
                    (None, _) => std::slice::from_ref(value),
                    (Some((_, inner)), None) => return self.answer(inner, wrappings + 1),
                    _ => return Err(Unreadable::TwoAnswers),
                }
            }
            _ => return Err(Unreadable::NoJson),
        };
        if items.len() > MAX_PARTS {
            return Err(Unreadable::TooManyParts);
        }
        let parts = (0..).zip(items).filter_map(|(position, item)| {
            self.position = position;
            Some((self.part(item)?, position))
        });
        Ok(Answer::new(parts.collect()))
    }

    /// None if it is the same as nothing.
    fn part(&mut self, item: &Json<'_>) -> Option<String> {
        self.values.clear();
        self.filled.clear();
        let schema = self.schema;
        if item.is_empty() || !self.object("", &schema.root, item) {
            return None;
        }
        let (values, mut filled) = (
            std::mem::take(&mut self.values),
            std::mem::take(&mut self.filled),
        );
        let value = |range: &Range<usize>| &values[range.clone()];
        filled.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| value(&a.1).cmp(value(&b.1))));
        filled.dedup_by(|a, b| a.0 == b.0 && value(&a.1) == value(&b.1));
        let mut text = String::with_capacity(values.len() + 2 * filled.len());
        for given in filled.chunk_by(|a, b| a.0 == b.0) {
            let id = given[0].0;
            if let [(_, only)] = given {
                push_field(&mut text, id, value(only));
            } else {
                // Taking the first or the last would let the order of keys decide a score.
                let all: Vec<_> = given.iter().map(|(_, range)| value(range)).collect();
                push_field(
                    &mut text,
                    id,
                    &format!("{{\"repeated\":[{}]}}", all.join(",")),
                );
                self.warn(
                    &self.kinds.repeated_key,
                    &schema.field(id).path,
                    String::new,
                );
            }
        }
        for &[id, other] in &schema.exclusions {
            if [id, other]
                .iter()
                .all(|id| filled.iter().any(|(filled, _)| filled == id))
            {
                let what = || format!(" with {}", schema.field(other).path);
                self.warn(&self.kinds.exclusive, &schema.field(id).path, what);
            }
        }
        (self.values, self.filled) = (values, filled);
        Some(text)
    }

    /// Reads a value that is not empty, and says whether it is more than nothing after all.
    fn object(&mut self, path: &str, keys: &[Key], value: &Json<'_>) -> bool {
        let Json::Object(entries) = value else {
            self.warn(&self.kinds.wrong_type, path, || is_not(value, "an object"));
            let misplaced = Json::Object(vec![(Cow::Borrowed("misplaced"), value.clone())]);
            self.fill(self.schema.stand_in(path), |out| {
                values::write(&misplaced, false, out)
            });
            return true;
        };
        let first = self.filled.len();
        let (mut has_content, mut idle_flags) = (false, Vec::new());
        for (name, value) in entries.iter().filter(|(_, value)| !value.is_empty()) {
            let key = keys.iter().find(|key| key.name == *name);
            let Some(key) = key.or_else(|| keys.iter().find(|key| key.is_called(name))) else {
                self.warn(&UNKNOWN_FIELD, path, || unknown(name, keys));
                has_content = true;
                continue;
            };
            has_content |= match &key.holds {
                Holds::Ignored => true,
                Holds::Object(inner) => self.object(&key.path, inner, value),
                &Holds::Field(id)
                    if *value == Json::Boolean(false) && self.schema.field(id).false_is_empty =>
                {
                    idle_flags.push(id);
                    false
                }
                &Holds::Field(id) => {
                    self.field(id, value);
                    true
                }
            };
        }
        if self.filled.len() > first {
            for id in idle_flags {
                self.fill(id, |out| out.push_str("false"));
            }
        }
        for key in keys.iter().filter(|key| key.required && has_content) {
            if !entries.iter().any(|(name, _)| key.is_called(name)) {
                self.warn(&MISSING_FIELD, &key.path, String::new);
            }
        }
        has_content
    }

    /// A value that does not suit its field is kept, and so differs from any gold.
    fn field(&mut self, id: u16, value: &Json<'_>) {
        let field = self.schema.field(id);
        let fold_case = field.value_type == Type::Text;
        let items = match (field.list, value) {
            (Some(order), Json::List(items)) => {
                self.fill(id, |out| {
                    values::write_list(items, fold_case, order == Order::Unordered, out)
                });
                &items[..]
            }
            (list, _) => {
                self.fill(id, |out| values::write(value, fold_case, out));
                if list.is_some() {
                    return self.warn(&self.kinds.wrong_type, &field.path, || {
                        is_not(value, "a list")
                    });
                }
                std::slice::from_ref(value)
            }
        };
        for item in items {
            let kind = match values::misfit(field, item).filter(|_| !item.is_empty()) {
                Some(Misfit::Type) => &self.kinds.wrong_type,
                Some(Misfit::Value) => &self.kinds.bad_value,
                None => continue,
            };
            self.warn(kind, &field.path, || is_not(item, &values::expected(field)));
        }
    }

    fn fill(&mut self, id: u16, write: impl FnOnce(&mut String)) {
        let start = self.values.len();
        write(&mut self.values);
        self.filled.push((id, start..self.values.len()));
    }

    fn warn(&mut self, kind: &'static ProblemKind, path: &str, what: impl FnOnce() -> String) {
        let (number, position) = (self.record.number, self.position);
        let dot = if path.is_empty() { "" } else { "." };
        self.log.add_with(kind, self.record.place(), || {
            format!(
                "record {number} at entities[{position}]{dot}{path}{}",
                what()
            )
        });
    }
}

fn is_not(value: &Json<'_>, expected: &str) -> String {
    let mut written = String::new();
    values::write(value, false, &mut written);
    format!(" ({} is not {expected})", shortened(&written, SHOWN_CHARS))
}

fn unknown(name: &str, keys: &[Key]) -> String {
    let written = shortened(name, 100).to_lowercase();
    let distances = keys.iter().map(|key| {
        (
            strsim::osa_distance(&written, &key.name.to_lowercase()),
            &key.name,
        )
    });
    match distances
        .min()
        .filter(|(distance, near)| *distance <= near.len().div_ceil(4))
    {
        Some((_, near)) => format!(" ({}: did you mean {near}?)", quoted(name)),
        None => format!(" ({})", quoted(name)),
    }
}
