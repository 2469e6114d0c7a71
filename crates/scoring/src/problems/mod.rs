//! What is wrong with a file, as data.

pub mod catalogue;
mod code;
pub mod log;
mod task_error;
pub mod wording;

use std::fmt;

pub use code::Code;
use serde::{Deserialize, Serialize};
pub use task_error::TaskError;
pub(crate) use task_error::{bad_settings, unreadable_settings};

use crate::problems::wording::{excerpt, printable};

/// All the occurrences of one kind of trouble in a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// What it means for the file.
    pub severity: Severity,
    /// A stable name for the kind, such as `missing-column`.
    pub code: String,
    /// How often it occurs.
    pub count: u64,
    /// The file of the first occurrence. A file in an archive is `archive/path`.
    pub file: Option<String>,
    /// The line of the first occurrence, from 1.
    pub line: Option<u64>,
    /// The first few occurrences in `file`.
    pub examples: Vec<Example>,
    /// What was found.
    pub message: String,
    /// What to do about it.
    pub fix: String,
}

/// One line that shows a problem.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Example {
    /// Its number, from 1.
    pub line: u64,
    /// Its start, with control characters other than the tab spelled out.
    pub excerpt: String,
}

/// How much a problem matters, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The file is rejected.
    Error,
    /// The file is used, but it is probably not what was meant.
    Warning,
    /// The file is used as meant.
    Note,
}

/// The wording of one kind of problem. All of them are in [`catalogue`].
#[derive(Debug)]
pub struct ProblemKind {
    pub severity: Severity,
    pub code: Code,
    /// In a problem of rows, `{rows}` and the like stand for the count, and `{details}` for the
    /// first distinct details.
    pub message: &'static str,
    pub fix: &'static str,
}

impl ProblemKind {
    /// A problem of a whole file, with its placeholders filled in.
    pub(crate) fn about_file(&self, values: &[(&str, &str)]) -> Problem {
        // In one pass, since a value may quote a file that holds a placeholder.
        let fill = |text: &str| -> String {
            let pieces = text.split_inclusive('}').map(|piece| {
                let filled = values
                    .iter()
                    .find_map(|(mark, value)| Some(piece.strip_suffix(mark)?.to_owned() + value));
                filled.unwrap_or_else(|| piece.to_owned())
            });
            pieces.collect()
        };
        Problem::new(self.severity, self.code, fill(self.message), fill(self.fix))
    }
}

impl Severity {
    /// The name used in JSON and on the terminal.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

impl Problem {
    pub fn new(
        severity: Severity,
        code: Code,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            severity,
            code: code.as_str().to_owned(),
            count: 1,
            file: None,
            line: None,
            examples: Vec::new(),
            message: message.into(),
            fix: fix.into(),
        }
    }

    pub fn error(code: Code, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message, fix)
    }

    /// Names the file, unless a more exact one is already named.
    pub fn in_file(mut self, name: &str) -> Self {
        self.file.get_or_insert_with(|| printable(name));
        self
    }

    pub(crate) fn at(mut self, line: u64, text: &str) -> Self {
        self.line = Some(line);
        self.examples = vec![Example {
            line,
            excerpt: excerpt(text),
        }];
        self
    }

    pub(crate) fn times(mut self, count: usize) -> Self {
        self.count = count as u64;
        self
    }

    /// Whether it is an error of single rows that a task can list under `accept`.
    pub fn can_be_accepted(&self) -> bool {
        self.is_error() && self.fix.contains(&Self::acceptance(&self.code))
    }

    fn acceptance(code: &str) -> String {
        format!(" To keep the gold as it is, set accept = [\"{code}\"] in the task's settings.")
    }

    /// Whether a layout could mend it.
    pub fn is_unplaced(&self) -> bool {
        self.is_error()
            && [Code::AmbiguousColumn, Code::MissingColumn]
                .iter()
                .any(|code| code.as_str() == self.code)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}, line {line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        write!(f, "{} {}", self.message, self.fix)
    }
}
