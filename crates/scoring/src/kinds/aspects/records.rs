//! Records of `{id, system, inputs, outputs, score}`, of which each kind of file has some.

use std::hash::Hash;
use std::{fmt, io};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::engine::{FileRole, Loader, Reading, insert_once};
use crate::formats::numbers::decimal;
use crate::formats::{Column, Objects, Schema, holds, id_in, tables};
use crate::index::DocumentId;
use crate::input::{ReadOptions, Source};
use crate::judging::Texts;
use crate::kinds::aspects::list::same_aspect;
use crate::problems::catalogue::aspects::{BAD_ID, BAD_SCORE, BAD_TEXTS, CONFLICTING};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::{excerpt, quoted};
use crate::problems::{Code, ProblemKind, TaskError};

/// Sums of any number of these stay finite.
const LARGEST_SCORE: f64 = 1e100;

/// Each field's names. The later ones are UniEval's.
const IDS: &[&str] = &["id", "doc_id"];
const SYSTEMS: &[&str] = &["system", "system_id"];
pub(crate) const INPUTS: &[&str] = &["inputs", "input", "source"];
pub(crate) const OUTPUTS: &[&str] = &["outputs", "output", "system_output"];
pub(crate) const RATINGS: &[&str] = &["score", "scores"];
pub(crate) const SCORES: &[&str] = &["predict_scores", "score", "scores"];

pub(crate) const ID: Column = Column::new("id", "id", &["id", "docid"]);
pub(crate) const SYSTEM: Column = Column::new("system", "system", &["system", "systemid"]);
pub(crate) const INPUT: Column = Column::new("input", "inputs", INPUTS).list();
pub(crate) const OUTPUT: Column =
    Column::new("text", "outputs", &["outputs", "output", "systemoutput"]).list();

pub(crate) const DATA: Objects = Objects {
    schema: schema(
        "records",
        &[
            ID,
            SYSTEM,
            INPUT,
            OUTPUT,
            Column::new("score", "score", RATINGS)
                .or_with_word(&["rating", "ratings"])
                .list(),
        ],
    ),
    keys: "id, inputs and outputs",
    marker_keys: &[
        "id",
        "doc_id",
        "inputs",
        "outputs",
        "score",
        "system_output",
    ],
};

/// The last of the `columns` is the answer.
pub(crate) const fn schema(noun: &'static str, columns: &'static [Column]) -> Schema {
    Schema {
        required: 1,
        main: Some(columns.len() - 1),
        ..Schema::new(noun, columns)
    }
}

/// Which output a record is about.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key {
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub system: Option<String>,
}

/// The value of a record's `score`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Scores {
    ForAll(f64),
    /// A null is left out.
    ByAspect(IndexMap<String, f64>),
}

/// A record, and the place to report on it.
pub(crate) struct Record<'a> {
    pub key: Key,
    pub fields: Map<String, Value>,
    line: Line<'a>,
    log: &'a mut ProblemLog,
}

impl Record<'_> {
    /// Counts the record's document as answered, and says whether it belongs to the task.
    pub fn visit(&mut self, reading: &mut Reading<'_>) -> bool {
        reading.released.respell(&mut self.key.id);
        let document = reading.visit(DocumentId::name(&self.key.id), self.line, self.log);
        reading.released.admits(document)
    }

    /// Keeps the first answer under a key, and reports any later one.
    pub fn insert<K: Hash + Eq, V: PartialEq>(
        &mut self,
        answers: &mut IndexMap<K, V>,
        key: K,
        answer: V,
    ) {
        if let Some(repeat) = insert_once(answers, key, answer, &CONFLICTING) {
            self.report(repeat);
        }
    }
    pub fn report(&mut self, kind: &'static ProblemKind) {
        self.log.add_with(kind, self.line, || self.key.quoted());
    }

    pub fn report_on(&mut self, kind: &'static ProblemKind, detail: &str) {
        let detail = || format!("{} of {}", excerpt(detail), self.key.quoted());
        self.log.add_with(kind, self.line, detail);
    }

    /// A bare string gets `heading`. None if they are reported as broken.
    pub fn texts(&mut self, names: &[&str], heading: &str) -> Option<Texts> {
        let text = |(heading, value): (&String, &Value)| match value {
            Value::String(text) => Some((heading.clone(), text.clone())),
            Value::Number(number) => Some((heading.clone(), number.to_string())),
            Value::Null => Some((heading.clone(), String::new())),
            _ => None,
        };
        let texts = match first_of(&self.fields, names) {
            None => Some(Texts::new()),
            Some(Value::Object(texts)) => texts.iter().map(text).collect(),
            Some(only) => text((&heading.to_owned(), only)).map(|only| [only].into()),
        };
        if texts.is_none() {
            self.report_on(&BAD_TEXTS, names[0]);
        }
        texts
    }

    /// None if they are reported as broken.
    pub fn scores(&mut self, names: &[&str]) -> Option<Scores> {
        let scores = match first_of(&self.fields, names) {
            None => Some(Scores::ByAspect(IndexMap::new())),
            Some(Value::Object(scores)) => by_aspect(scores).map(Scores::ByAspect),
            Some(only) => number_in(only).map(Scores::ForAll),
        };
        if scores.is_none() {
            self.report(&BAD_SCORE);
        }
        scores
    }
}

impl Scores {
    pub fn of(&self, aspect: &str) -> Option<f64> {
        match self {
            Self::ForAll(score) => Some(*score),
            Self::ByAspect(scores) => {
                let alike = || scores.iter().find(|(name, _)| same_aspect(name, aspect));
                scores.get(aspect).or_else(|| Some(alike()?.1)).copied()
            }
        }
    }

    pub fn aspects(&self) -> impl Iterator<Item = &String> {
        let named = match self {
            Self::ForAll(_) => None,
            Self::ByAspect(scores) => Some(scores.keys()),
        };
        named.into_iter().flatten()
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::ByAspect(scores) if scores.is_empty())
    }
}

impl Key {
    pub(crate) fn quoted(&self) -> String {
        match &self.system {
            Some(system) => format!("{} by {}", quoted(&self.id), quoted(system)),
            None => quoted(&self.id),
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.system {
            Some(system) => write!(f, "{} ({system})", self.id),
            None => f.write_str(&self.id),
        }
    }
}

/// Gives `take` the records that have an id. A file with none is an error, of the code `if_empty`.
pub(crate) fn read_records(
    source: &Source,
    (objects, if_empty): (Objects, Code),
    options: &ReadOptions,
    mut take: impl FnMut(Record<'_>),
) -> io::Result<ProblemLog> {
    objects.read_some(
        source,
        options,
        (if_empty, "The file holds no records."),
        &mut |fields, line, log| {
            let system = first_of(&fields, SYSTEMS).filter(|system| *system != "");
            let system = system.map_or(Some(None), |system| id_in(system).map(Some));
            // UniEval's Topical-Chat files know a dialogue only by its text.
            let by_source = || {
                Some(hex::encode(
                    &Sha256::digest(fields.get("source")?.as_str()?.trim())[..6],
                ))
                .filter(|_| fields.contains_key("system_output"))
            };
            match first_of(&fields, IDS)
                .map_or_else(by_source, id_in)
                .zip(system)
            {
                Some((id, system)) => take(Record {
                    key: Key { id, system },
                    fields,
                    line,
                    log,
                }),
                None => log.add(&BAD_ID, line),
            }
        },
    )
}

impl Loader {
    /// Reads a task's own file. Nothing else is checked unless all of it can be read.
    pub(crate) fn gauge_records(
        &mut self,
        source: &Source,
        take: impl FnMut(Record<'_>),
    ) -> Result<(), TaskError> {
        let log = read_records(source, (DATA, Code::NoRows), &self.options, take)
            .map_err(|error| TaskError::unreadable(source.name(), &error))?;
        self.problems.extend(log.into_problems());
        TaskError::check(self.problems.clone()).map(drop)
    }
}

/// Of a member of an archive. Only a file that was read to its end, and has no ratings, can be
/// released.
pub(crate) fn role_of(
    member: &Source,
    by_name: Option<FileRole>,
    options: &ReadOptions,
    gold_has_ratings: bool,
) -> io::Result<Option<FileRole>> {
    let (mut has_texts, mut has_ratings) = (false, false);
    let log = DATA.read(member, options, &mut |fields, _, _| {
        has_texts |= first_of(&fields, INPUTS).is_some();
        has_texts |= gold_has_ratings && first_of(&fields, OUTPUTS).is_some();
        has_ratings |= first_of(&fields, RATINGS).is_some();
    })?;
    let is_named_texts = by_name == Some(FileRole::Texts);
    let may_be_texts = !has_ratings && log.error_count() == 0;
    Ok(match has_texts {
        true if may_be_texts && (is_named_texts || gold_has_ratings) => Some(FileRole::Texts),
        true => Some(FileRole::Gold),
        false if has_ratings && gold_has_ratings => Some(FileRole::Gold),
        false if by_name == Some(FileRole::Documents) => {
            holds(member, tables::DOCUMENTS, options)?.then_some(FileRole::Documents)
        }
        false => None,
    })
}

pub(crate) fn first_of<'a>(fields: &'a Map<String, Value>, names: &[&str]) -> Option<&'a Value> {
    let mut given = names.iter().filter_map(|&name| fields.get(name));
    given.find(|value| !value.is_null())
}

fn by_aspect(scores: &Map<String, Value>) -> Option<IndexMap<String, f64>> {
    /// Bounds the search for an aspect that is named twice.
    const MAX_KEYS: usize = 100;
    /// A run's first record has its names looked up in every other.
    const MAX_NAME_BYTES: usize = 1000;
    let mut found = IndexMap::<String, f64>::new();
    for (aspect, score) in scores.iter().filter(|(_, score)| !score.is_null()) {
        if found.len() == MAX_KEYS
            || aspect.len() > MAX_NAME_BYTES
            || found.keys().any(|other| same_aspect(other, aspect))
        {
            return None;
        }
        found.insert(aspect.clone(), number_in(score)?);
    }
    Some(found)
}

fn number_in(value: &Value) -> Option<f64> {
    let number = match value {
        Value::String(text) => decimal(text.trim())?,
        Value::Bool(truth) => f64::from(*truth),
        _ => value.as_f64()?,
    };
    (number.abs() <= LARGEST_SCORE).then_some(number)
}
