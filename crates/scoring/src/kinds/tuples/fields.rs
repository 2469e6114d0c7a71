//! Finds a tuple's fields in a row, and spells each value in one way.

use serde::{Deserialize, Serialize};

use super::{Options, Tuple, Tuples};
use crate::engine::{Purpose, Reading};
use crate::formats::{Fields, Json};
use crate::input::{Stop, composed};
use crate::kinds::classes::ClassReader;
use crate::layout::{Layout, Selector};
use crate::problems::log::ProblemLog;
use crate::problems::wording::quoted;
use crate::problems::{Code, Problem, TaskError, bad_settings};

/// The key under which a vote among runs lists each tuple's fields.
pub(super) const VALUES: &str = "tuple";
const MAX_FIELDS: usize = 50;

#[derive(Debug, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "a field is a column's name, a position from 1, or { gold = ..., run = ... }"
)]
pub(super) enum Field {
    Apart { gold: Selector, run: Selector },
    Shared(Selector),
}

impl Field {
    fn place(&self, purpose: Purpose) -> &Selector {
        match (self, purpose) {
            (Self::Shared(it), _)
            | (Self::Apart { gold: it, .. }, Purpose::Gold)
            | (Self::Apart { run: it, .. }, Purpose::Run) => it,
        }
    }

    pub fn name_in_runs(&self) -> String {
        self.place(Purpose::Run).describe(str::to_owned)
    }

    fn is_unrolled(&self, options: &Options) -> bool {
        options
            .unroll
            .as_ref()
            .is_some_and(|it| *it == self.name_in_runs())
    }
}

pub(super) fn check(options: &Options) -> Result<(), TaskError> {
    let is_sound = |field: &Field| {
        [Purpose::Gold, Purpose::Run]
            .iter()
            .all(|&it| matches!(field.place(it), Selector::Name(_) | Selector::Position(1..)))
    };
    if options.fields.len() > MAX_FIELDS || !options.fields.iter().all(is_sound) {
        return Err(bad_settings(
            "The fields cannot be used.",
            format!("List up to {MAX_FIELDS}, each by its name or by its position from 1."),
        ));
    }
    match &options.unroll {
        Some(name) if !options.fields.iter().any(|it| it.is_unrolled(options)) => {
            Err(bad_settings(
                format!(
                    "unroll names {}, which is not among the fields.",
                    quoted(name)
                ),
                "Name one of them.",
            ))
        }
        _ => Ok(()),
    }
}

/// Whether a field's column is also the label's.
pub(super) fn is_label(name: &str, layout: &Layout) -> bool {
    layout
        .roles
        .get("label")
        .is_some_and(|it| it.describe(str::to_owned) == name)
}

pub(super) struct FieldReader<'a> {
    options: &'a Options,
    layout: &'a Layout,
    purpose: Purpose,
    labels: ClassReader<'a>,
    /// JSON leaves out what an item lacks, so a field is missing only if no item has it.
    is_seen: Vec<bool>,
    has_items: bool,
}

impl<'a> FieldReader<'a> {
    pub fn new(kind: &'a Tuples, reading: &Reading<'a>) -> Self {
        Self {
            options: &kind.options,
            layout: &reading.options.placement.layout,
            purpose: reading.purpose,
            labels: kind.classes.reader(reading.purpose, None),
            is_seen: vec![false; kind.options.fields.len()],
            has_items: false,
        }
    }

    pub fn read(
        &mut self,
        row: &Fields<'_>,
        tuples: &mut Vec<Tuple>,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let voted = row.own.at(VALUES).filter(|it| matches!(it, Json::List(_)));
        let (mut keys, mut is_blank) = (vec![String::new()], true);
        self.has_items = true;
        for (at, field) in self.options.fields.iter().enumerate() {
            let place = field.place(self.purpose);
            let value = voted.map_or_else(|| row.find(place), |it| it.nth(at));
            self.is_seen[at] |= value.is_some();
            log.describe_role("fields", || {
                Vec::from_iter(
                    self.options
                        .fields
                        .iter()
                        .map(|it| it.place(self.purpose).describe(quoted)),
                )
                .join(" and ")
            });
            let value = value.filter(|it| {
                !it.word()
                    .is_some_and(|word| self.layout.none.iter().any(|none| *none == word))
            });
            is_blank &= value.is_none_or(Json::is_empty);
            // The label is compared as labels are, whatever its case.
            let value = value
                .filter(|_| self.layout.roles.get("label") != Some(place))
                .unwrap_or(&Json::Null);
            match value
                .list(false)
                .filter(|it| field.is_unrolled(self.options) && !it.is_empty())
            {
                Some(values) => {
                    row.repeat(keys[0].len().saturating_mul(values.len()))?;
                    keys = values
                        .iter()
                        .map(|it| format!("{}\t{}", keys[0], self.spell(it)))
                        .collect()
                }
                None => {
                    let cell = format!("\t{}", self.spell(value));
                    row.repeat(cell.len().saturating_mul(keys.len() - 1))?;
                    keys.iter_mut().for_each(|key| key.push_str(&cell));
                }
            }
        }
        if is_blank {
            return Ok(());
        }
        let written = match voted {
            Some(_) => row
                .own
                .at("label")
                .and_then(Json::word)
                .filter(|it| !it.is_empty()),
            None if self.layout.roles.contains_key("label") => row.required(1, log),
            None => None,
        };
        let label = written
            .map(|it| self.labels.read(&it, row.line, log))
            .transpose()?;
        let start = label.as_ref().map_or("", |it| &it.key);
        row.repeat(start.len().saturating_mul(keys.len() - 1))?;
        tuples.extend(keys.iter().map(|key| Tuple {
            key: format!("{start}{key}").into(),
            label: label.clone(),
        }));
        Ok(())
    }

    /// A table and JSON spell numbers and truth values differently.
    fn spell(&self, value: &Json<'_>) -> String {
        let text = match value {
            Json::List(values) => format!(
                "[{}]",
                Vec::from_iter(values.iter().map(|it| self.spell(it))).join(", ")
            ),
            Json::Object(members) => {
                let mut members = Vec::from_iter(
                    members
                        .iter()
                        .map(|(key, it)| format!("{key}: {}", self.spell(it))),
                );
                members.sort();
                format!("{{{}}}", members.join(", "))
            }
            _ => value.word().unwrap_or_default().into_owned(),
        };
        let text = match is_single_spaced(&text) {
            true => text,
            false => Vec::from_iter(composed(&text).split_whitespace()).join(" "),
        };
        match text
            .strip_suffix(".0")
            .filter(|whole| whole.parse::<i64>().is_ok())
        {
            Some(whole) => whole.to_owned(),
            None if self.options.ignore_case
                || ["True", "TRUE", "False", "FALSE"].contains(&&*text) =>
            {
                text.to_lowercase()
            }
            None => text,
        }
    }

    pub fn lacking_field(&self) -> Option<Problem> {
        let at = self
            .is_seen
            .iter()
            .position(|it| !it)
            .filter(|_| self.has_items)?;
        let message = format!(
            "No item has the field {}.",
            self.options.fields[at].place(self.purpose).describe(quoted)
        );
        let fix = match self.purpose {
            Purpose::Run => "Name the columns or keys as the task does.",
            Purpose::Gold => {
                "Spell it under fields as the file does. If each record lists its items, name that list with items in the layout."
            }
        };
        Some(Problem::error(Code::MissingColumn, message, fix))
    }
}

/// Whether it is ASCII with single spaces between its words. A record's long value is spelled again
/// for each of its items, and splitting it every time would take most of the work.
fn is_single_spaced(text: &str) -> bool {
    let bytes = text.as_bytes();
    text.is_ascii()
        && text.trim().len() == text.len()
        && memchr::memchr3(b'\t', b'\n', b'\r', bytes).is_none()
        && memchr::memchr2(0x0b, 0x0c, bytes).is_none()
        && memchr::memmem::find(bytes, b"  ").is_none()
}
