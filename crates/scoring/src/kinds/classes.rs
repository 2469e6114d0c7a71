//! Reads the classes of a file, whether the task lists them or they come from its gold.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::engine::{Keyed, LabelOf, Purpose};
use crate::formats::numbers::{decimal, flag};
use crate::index::{Label, Labels, class_key};
use crate::input::Stop;
use crate::problems::catalogue::labels::{PROBABILITY_AS_CLASS, UNKNOWN_ANSWER, UNKNOWN_GOLD};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::{quoted, shortened, thousands};
use crate::problems::{Code, Problem};

/// Each is a row of a report's table.
const MAX_CLASSES: usize = 1000;
const MAX_SPELLINGS: usize = 10_000;
const NAME_CHARS: usize = 100;

#[derive(Debug)]
pub(crate) struct Class {
    /// Equal for all spellings of the class.
    pub key: String,
    pub name: String,
    /// False if the task lists its classes, and this is none of them.
    pub is_known: bool,
}

impl Class {
    pub fn label(&self) -> Option<LabelOf<'_>> {
        self.is_known.then_some(LabelOf {
            key: &self.key,
            name: &self.name,
        })
    }
}

impl PartialEq for Class {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Keyed for Arc<Class> {
    type Key = str;

    fn key(&self) -> &str {
        &self.key
    }
}

#[derive(Debug)]
pub(super) struct Classes {
    /// It is empty if any class will do.
    pub listed: Labels,
    /// Whether the classes are known to be yes and no, so that 1, true and yes are one class.
    pub are_flags: bool,
}

impl Classes {
    pub fn new(listed: Vec<String>) -> Self {
        Self {
            listed: Labels::new(listed, &[""; 0]),
            are_flags: false,
        }
    }

    pub fn is_open(&self) -> bool {
        self.listed.names().is_empty()
    }

    pub fn class(&self, written: &str) -> Class {
        // NumPy writes 1 as 1.000e+00, and a model with no names for its classes as LABEL_1.
        let number = decimal(written.strip_prefix("LABEL_").unwrap_or(written));
        let is_respelled = (written.contains("e+") || written.starts_with("LABEL_"))
            && self.listed.find(written).is_none();
        let number = number.filter(|_| is_respelled).map(|it| it.to_string());
        let written = number.as_deref().unwrap_or(written);
        if let Some(Label::Scored(place)) = self.listed.find(written) {
            let name = self.listed.names()[place as usize].clone();
            return Class {
                key: name.clone(),
                name,
                is_known: true,
            };
        }
        let as_flag = flag(written).filter(|_| self.are_flags && self.is_open());
        Class {
            key: as_flag.map_or_else(
                || class_key(written).replace(char::is_control, "-"),
                |it| u8::from(it).to_string(),
            ),
            name: shortened(written, NAME_CHARS),
            is_known: self.is_open(),
        }
    }

    /// For the classes under one `column` of several, if it is given.
    pub fn reader<'a>(&'a self, purpose: Purpose, column: Option<&'a str>) -> ClassReader<'a> {
        ClassReader {
            classes: self,
            purpose,
            column,
            spellings: HashMap::default(),
            keys: HashSet::default(),
        }
    }
}

pub(super) struct ClassReader<'a> {
    classes: &'a Classes,
    purpose: Purpose,
    column: Option<&'a str>,
    spellings: HashMap<String, Arc<Class>>,
    keys: HashSet<String>,
}

impl ClassReader<'_> {
    pub fn read(
        &mut self,
        written: &str,
        line: Line<'_>,
        log: &mut ProblemLog,
    ) -> Result<Arc<Class>, Stop> {
        if let Some(known) = self.spellings.get(written) {
            return Ok(known.clone());
        }
        let class = Arc::new(self.classes.class(written).under(self.column));
        if !class.is_known {
            let kind = match self.purpose {
                Purpose::Run => &UNKNOWN_ANSWER,
                Purpose::Gold => &UNKNOWN_GOLD,
            };
            log.add_named(kind, line, written, || {
                self.classes.listed.with_suggestion(written)
            });
        } else if self.classes.is_open() && decimal(written).is_some_and(|it| 0.0 < it && it < 1.0)
        {
            log.add_with(&PROBABILITY_AS_CLASS, line, || quoted(written));
        } else if self.spellings.len() < MAX_SPELLINGS {
            self.spellings.insert(written.to_owned(), class.clone());
        }
        if class.is_known
            && log.error_count() == 0
            && self.keys.insert(class.key.clone())
            && self.keys.len() > MAX_CLASSES
        {
            let message = format!(
                "The file has more than {} different labels, such as {}.",
                thousands(MAX_CLASSES as u64),
                quoted(written)
            );
            let fix = "Check that the right column is read. For a larger set of codes, a task uses the linking or the multilabel preset.";
            return Err(Problem::error(Code::TooManyLabels, message, fix).into());
        }
        Ok(class)
    }
}

impl Class {
    pub fn under(self, column: Option<&str>) -> Self {
        match column {
            Some(column) => Self {
                key: format!("{column}\t{}", self.key),
                name: format!("{column}: {}", self.name),
                ..self
            },
            None => self,
        }
    }
}
