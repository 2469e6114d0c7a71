//! Layouts: where a task's gold and runs keep each part of an item, as the task declares it.

use std::collections::{BTreeMap, HashSet};
use std::num::NonZero;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::problems::wording::{listed, quoted};
use crate::problems::{Code, Severity, TaskError, bad_settings};

/// The keys of `task.toml` that every preset has for reading its files.
pub(crate) const KEYS: [&str; 2] = ["layout", "accept"];

/// The errors in single rows that a task can list under `accept`.
pub(crate) const ACCEPTABLE: [Code; 9] = [
    Code::StartAfterEnd,
    Code::BadOffsets,
    Code::MissingColumn,
    Code::BadDocumentId,
    Code::BadEntityId,
    Code::BadJson,
    Code::BadTag,
    Code::JoinedRows,
    Code::ConflictingRows,
];
const MAX_POSITION: usize = 255;

/// Whose file is being read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Purpose {
    #[default]
    Run,
    Gold,
}

/// How one side's files are laid out. What it leaves out goes by the preset's usual names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Layout {
    /// The name of the file to read, where an archive has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// How many records a file has, where they have no ids and are numbered from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<NonZero<u64>>,
    /// The key that holds the records.
    pub records: Option<String>,
    /// The key, in a record, that holds its list of items.
    pub items: Option<String>,
    /// The value, or the list of values, that a record must have under each key to count.
    #[serde(rename = "where")]
    pub filter: BTreeMap<String, Value>,
    pub ends: Ends,
    /// Values that name a document with no item.
    pub none: Vec<String>,
    /// The label or tag that each number from 0 stands for.
    pub classes: Vec<String>,
    #[serde(flatten)]
    pub roles: BTreeMap<String, Selector>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Ends {
    #[default]
    Exclusive,
    Inclusive,
}

/// Where a role's value is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "a role is a column's name, a position from 1, or { constant = \"VALUE\" }"
)]
pub(crate) enum Selector {
    /// From 1.
    Position(usize),
    /// A column's name, or a path of keys with dots between them.
    Name(String),
    /// The parts of an id.
    Several(Vec<Selector>),
    Constant {
        constant: String,
    },
}

/// What a task's settings say about reading its gold and runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Layouts {
    pub gold: Layout,
    pub run: Layout,
    /// The codes of errors that the organizer has accepted, sorted.
    pub accepted: Vec<String>,
    /// Whether the files also hold other subtasks' answers, so that unread columns are no surprise.
    #[serde(skip)]
    pub are_shared: bool,
}

/// How one file is to be read, and afterwards how it was.
#[derive(Debug, Default)]
pub(crate) struct Placement {
    /// None for a task's other files.
    pub purpose: Option<Purpose>,
    pub layout: Layout,
    pub accepted: Vec<String>,
    /// Documents that the released file shows to be outside the layout's filter.
    pub filtered_out: Arc<HashSet<String>>,
    pub takes_doubtful_files: bool,
    /// Whether runs call their labels otherwise than the gold does, so that those are no copy of it.
    pub has_own_name_for_labels: bool,
    pub read_as: OnceLock<String>,
}

impl Purpose {
    /// That of a file with nothing in it that counts.
    pub fn severity(self) -> Severity {
        match self {
            Self::Run => Severity::Warning,
            Self::Gold => Severity::Error,
        }
    }
}

impl Layouts {
    /// Reads the two [`KEYS`]. `roles` are those of the task's kind.
    pub fn new(settings: &Map<String, Value>, roles: &[&str]) -> Result<Self, TaskError> {
        let unreadable = |error: serde_json::Error| {
            let fix = format!(
                "A layout can give: {}, records, items, where, ends, none, classes, file and lines.",
                roles.join(", ")
            );
            bad_settings(format!("The layout cannot be read: {error}."), fix)
        };
        let table = |value: Option<&Value>| {
            value
                .map_or(Ok(Map::new()), Map::deserialize)
                .map_err(unreadable)
        };
        let mut shared = table(settings.get("layout"))?;
        let [gold, run] = ["gold", "run"].map(|side| shared.remove(side));
        let side = |own: Option<Value>| {
            let mut keys = shared.clone();
            keys.extend(table(own.as_ref())?);
            let layout = Layout::deserialize(Value::Object(keys)).map_err(unreadable)?;
            layout.check(roles).map(|()| layout)
        };
        Ok(Self {
            gold: side(gold)?,
            run: side(run)?,
            accepted: accepted(settings.get("accept"))?,
            are_shared: false,
        })
    }

    /// Empty if nothing is declared, so that such a task's signature does not mention layouts.
    pub fn fingerprint(&self) -> String {
        match [&self.gold, &self.run] == [&Layout::default(); 2] && self.accepted.is_empty() {
            true => String::new(),
            false => format!("\tlayout={}", serde_json::json!(self)),
        }
    }
}

fn accepted(setting: Option<&Value>) -> Result<Vec<String>, TaskError> {
    let names = ACCEPTABLE.map(Code::as_str);
    let codes = setting
        .map_or(Ok(Vec::new()), Vec::<String>::deserialize)
        .ok();
    let mut codes = codes
        .filter(|codes| codes.iter().all(|code| names.contains(&code.as_str())))
        .ok_or_else(|| {
            bad_settings(
                "accept must be a list of the errors that single rows can have.",
                format!("Choose among: {}.", listed(&names)),
            )
        })?;
    codes.sort();
    codes.dedup();
    Ok(codes)
}

impl Layout {
    fn check(&self, known: &[&str]) -> Result<(), TaskError> {
        for (role, selector) in &self.roles {
            if !known.contains(&role.as_str()) {
                let fix = format!("This preset's roles are: {}.", known.join(", "));
                return Err(bad_settings(
                    format!("The layout names {}, which is no role.", quoted(role)),
                    fix,
                ));
            }
            let is_sound = |part: &Selector| match part {
                Selector::Position(position) => (1..=MAX_POSITION).contains(position),
                Selector::Name(name) => !name.is_empty(),
                Selector::Constant { .. } => role == "label",
                Selector::Several(_) => false,
            };
            let parts = selector.parts();
            if !parts.iter().all(is_sound) || parts.is_empty() || (parts.len() > 1 && role != "id")
            {
                let fix = format!(
                    "Give a name, or a position from 1 to {MAX_POSITION}. Only an id can be a list of them, and only a label a constant."
                );
                return Err(bad_settings(
                    format!("The layout's {role} cannot be used."),
                    fix,
                ));
            }
        }
        match self.ends == Ends::Inclusive && !known.contains(&"end") {
            true => Err(bad_settings(
                "This preset has no offsets, so its layout cannot give ends.",
                "Leave that key out.",
            )),
            false => Ok(()),
        }
    }

    /// Whether it says anything about what is inside a file.
    pub fn is_declared(&self) -> bool {
        *self
            != Self {
                file: self.file.clone(),
                ..Self::default()
            }
    }

    /// Whether a path in an archive is that of the file to read.
    pub fn is_for(&self, path: &str) -> bool {
        self.file.as_ref().is_none_or(|file| {
            let (path, file) = (
                format!("/{path}").to_lowercase(),
                format!("/{file}").to_lowercase(),
            );
            path.ends_with(&file)
                || path
                    .strip_suffix(".gz")
                    .is_some_and(|path| path.ends_with(&file))
        })
    }

    /// Whether it only gives names. A run in the preset's usual form then means the same.
    pub fn only_renames(&self) -> bool {
        let renamed = Self {
            file: self.file.clone(),
            records: self.records.clone(),
            items: self.items.clone(),
            roles: self.roles.clone(),
            ..Self::default()
        };
        *self == renamed
            && !self.roles.contains_key("passage")
            && self
                .roles
                .values()
                .all(|it| matches!(it, Selector::Name(_)))
    }

    pub fn has_positions(&self) -> bool {
        self.selectors()
            .any(|it| matches!(it, Selector::Position(_)))
    }

    /// Every column or key that it names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let of_roles = self.selectors().filter_map(|selector| match selector {
            Selector::Name(name) => Some(name),
            _ => None,
        });
        of_roles.chain(self.filter.keys()).map(String::as_str)
    }

    /// The name of a class, if `written` is its number.
    pub fn class<'a>(&'a self, written: &str) -> Option<&'a str> {
        // Hugging Face's models write LABEL_1 where they were given no names.
        let written = written.strip_prefix("LABEL_").unwrap_or(written);
        let number: usize = written.strip_suffix(".0").unwrap_or(written).parse().ok()?;
        self.classes.get(number).map(String::as_str)
    }

    fn selectors(&self) -> impl Iterator<Item = &Selector> {
        self.roles.values().flat_map(Selector::parts)
    }
}

impl Selector {
    pub fn parts(&self) -> &[Selector] {
        match self {
            Self::Several(parts) => parts,
            only => std::slice::from_ref(only),
        }
    }

    /// As messages give it, with `spell` for names and values.
    pub fn describe(&self, spell: fn(&str) -> String) -> String {
        match self {
            Self::Position(position) => format!("column {position}"),
            Self::Name(name) => spell(name),
            Self::Several(parts) => {
                Vec::from_iter(parts.iter().map(|it| it.describe(spell))).join(" and ")
            }
            Self::Constant { constant } => format!("always {}", spell(constant)),
        }
    }
}
