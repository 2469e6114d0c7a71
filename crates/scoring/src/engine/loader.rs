//! A task's own files, and the problems that are found while they are read.

use std::collections::{BTreeMap, HashSet};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::formats::{Row, Schema, read_rows};
use crate::input::{ReadOptions, Source};
use crate::layout::Layouts;
use crate::problems::log::ProblemLog;
use crate::problems::wording::{printable, quoted};
use crate::problems::{Code, Problem, TaskError, bad_settings};

/// What a file is to its task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FileRole {
    /// The right answers. Hidden.
    Gold,
    /// The list of scored documents. Hidden.
    Documents,
    /// The entities that relations refer to. Released.
    Entities,
    /// The documents' texts. Released.
    Texts,
    /// The list of valid codes. Released.
    Codes,
    /// The organizers' own scoring program. Hidden.
    Program,
    /// The exact packages of that program. Hidden.
    Lock,
    /// A run to try that program on. Hidden.
    Sample,
    /// A program that checks runs without the gold. Released.
    Checker,
}

impl FileRole {
    /// Every role, the hidden ones first.
    pub const ALL: &'static [FileRole] = &[
        Self::Gold,
        Self::Documents,
        Self::Program,
        Self::Lock,
        Self::Sample,
        Self::Entities,
        Self::Texts,
        Self::Codes,
        Self::Checker,
    ];

    /// Its key under `[files]` in a `task.toml`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Gold => "gold",
            Self::Documents => "documents",
            Self::Entities => "entities",
            Self::Texts => "texts",
            Self::Codes => "codes",
            Self::Program => "program",
            Self::Lock => "lock",
            Self::Sample => "sample",
            Self::Checker => "checker",
        }
    }

    /// Whether participants must never see it.
    pub fn is_hidden(self) -> bool {
        !matches!(
            self,
            Self::Entities | Self::Texts | Self::Codes | Self::Checker
        )
    }

    pub(crate) fn missing(self) -> TaskError {
        let role = self.as_str();
        let flag = match self {
            Self::Program | Self::Checker => String::new(),
            _ => format!(" pass --{role},"),
        };
        let fix =
            format!("Add it: choose it in the form,{flag} or name it under [files] in task.toml.");
        Problem::error(
            Code::MissingFile,
            format!("The task has no {role} file."),
            fix,
        )
        .into()
    }
}

impl FromStr for FileRole {
    type Err = TaskError;

    fn from_str(name: &str) -> Result<Self, TaskError> {
        let found = Self::ALL.iter().copied().find(|role| role.as_str() == name);
        found.ok_or_else(|| {
            bad_settings(
                format!("A task has no file called {}.", quoted(name)),
                "Choose gold, documents, entities, texts or codes, or one of a program's: program, lock, sample or checker.",
            )
        })
    }
}

/// Reads files one after the other, so that one attempt shows the problems of them all.
pub(crate) struct Loader {
    files: BTreeMap<FileRole, Source>,
    pub options: ReadOptions,
    pub problems: Vec<Problem>,
    /// The measures whose answers the released files turned out to hold.
    pub given_measures: Vec<String>,
    /// Released documents that the layout's filter leaves out of the task.
    pub filtered_out: HashSet<String>,
    /// Those of the gold and the runs, whose ids the released files share.
    pub layouts: Layouts,
}

impl Loader {
    pub fn new(files: BTreeMap<FileRole, Source>, options: ReadOptions) -> Self {
        Self {
            files,
            options,
            problems: Vec::new(),
            given_measures: Vec::new(),
            filtered_out: HashSet::new(),
            layouts: Layouts::default(),
        }
    }

    pub fn file(&self, role: FileRole) -> Option<Source> {
        self.files.get(&role).cloned()
    }

    pub fn required(&self, role: FileRole) -> Result<Source, TaskError> {
        self.file(role).ok_or_else(|| role.missing())
    }

    /// Adds problems of one file as a whole.
    pub fn report(&mut self, role: FileRole, problems: impl IntoIterator<Item = Problem>) {
        let name = self.files.get(&role).map_or(role.as_str(), Source::name);
        self.problems
            .extend(problems.into_iter().map(|problem| problem.in_file(name)));
    }

    pub fn has_errors(&self, role: FileRole) -> bool {
        let name = self.files.get(&role).map(|file| printable(file.name()));
        let is_in_file = |it: &Problem| {
            it.file
                .as_ref()
                .zip(name.as_ref())
                .is_some_and(|(file, name)| file.starts_with(name))
        };
        self.problems
            .iter()
            .any(|it| it.is_error() && is_in_file(it))
    }

    /// Reads one of the task's tables, which must have rows.
    pub fn read_table(
        &mut self,
        source: &Source,
        schema: Schema,
        take: impl FnMut(&Row<'_>, &mut ProblemLog),
    ) -> Result<(), TaskError> {
        let message = format!(
            "The file has no {}: it is empty or holds no rows.",
            schema.noun
        );
        let if_empty = Problem::error(
            Code::NoRows,
            message,
            "Check that it is the right file and was written in full.",
        );
        self.read_table_or(source, schema, if_empty, take)
    }

    pub(super) fn read_table_or(
        &mut self,
        source: &Source,
        schema: Schema,
        if_empty: Problem,
        mut take: impl FnMut(&Row<'_>, &mut ProblemLog),
    ) -> Result<(), TaskError> {
        let mut is_empty = true;
        let mut sink = |row: &Row<'_>, log: &mut ProblemLog| {
            is_empty = false;
            take(row, log);
        };
        let mut log = read_rows(source, schema, &self.options, &mut sink)
            .map_err(TaskError::reading(source))?;
        if is_empty && log.error_count() == 0 {
            log.abort(if_empty.in_file(source.name()));
        }
        self.problems.extend(log.into_problems());
        Ok(())
    }
}
