//! What is wrong with a file, as data.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::wording::{excerpt, printable};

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
    pub(crate) fn new(
        severity: Severity,
        code: &str,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            severity,
            code: code.to_owned(),
            count: 1,
            file: None,
            line: None,
            examples: Vec::new(),
            message: message.into(),
            fix: fix.into(),
        }
    }

    pub(crate) fn error(code: &str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message, fix)
    }

    /// Names the file, unless a more exact one is already named.
    pub(crate) fn in_file(mut self, name: &str) -> Self {
        self.file.get_or_insert_with(|| printable(name));
        self
    }

    pub(super) fn at(mut self, line: u64, text: &str) -> Self {
        self.line = Some(line);
        self.examples = vec![Example {
            line,
            excerpt: excerpt(text),
        }];
        self
    }

    pub(super) fn times(mut self, count: usize) -> Self {
        self.count = count as u64;
        self
    }

    pub(crate) fn is_error(&self) -> bool {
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
