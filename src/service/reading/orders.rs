//! What a reader process is told, and what it answers.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::reader::Desk;
use super::tasks::{TaskFiles, WholeTask};
use crate::programs::Setup;
use crate::scoring::{Limits, Source};

/// One kind of work on untrusted files. Each is listed in `reader::ERRANDS`.
pub trait Errand: Serialize + DeserializeOwned {
    const NEEDS: Needs;
    /// Whether it validates or scores, and so runs the task's programs.
    const RUNS_PROGRAMS: bool = false;
    type Output: Serialize + DeserializeOwned;

    /// This runs in the reader process, which has no database, and can be ended at any moment.
    fn run(self, desk: &Desk) -> anyhow::Result<Self::Output>;
}

/// How much of the task an errand is given.
#[derive(PartialEq)]
pub enum Needs {
    Nothing,
    Released,
    Gold,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    /// The name of its type, which is the same in both processes.
    pub errand: String,
    pub details: serde_json::Value,
    pub limits: Limits,
    /// Runs that unpack to more are handed back unread.
    pub most_bytes: Option<u64>,
    pub released: Option<TaskFiles>,
    pub whole: Option<WholeTask>,
    pub runs: Vec<RunFile>,
    pub programs: Option<Setup>,
}

/// Why a reader that is still alive has no output.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Failure {
    Large,
    OutOfMemory,
    DiskFull,
    /// An earlier Goldboard took the task's files, and this one refuses them.
    TaskRefused(String),
    Other(String),
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        let kind = error.chain().find_map(|it| it.downcast_ref());
        match kind.map(io::Error::kind) {
            Some(ErrorKind::OutOfMemory) => Self::OutOfMemory,
            Some(ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => Self::DiskFull,
            _ => Self::Other(format!("{error:#}")),
        }
    }
}

/// A [`Source`] that can be sent. Its path need not be UTF-8.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FileAt {
    path: OsString,
    name: String,
}

impl FileAt {
    pub fn source(&self) -> Source {
        Source::new(&self.path).named(&self.name)
    }

    pub fn path(&self) -> &Path {
        self.path.as_ref()
    }
}

impl From<&NamedTempFile> for FileAt {
    fn from(file: &NamedTempFile) -> Self {
        Self::from(&Source::new(file.path()))
    }
}

impl From<&Source> for FileAt {
    fn from(source: &Source) -> Self {
        Self {
            path: source.path().into(),
            name: source.name().to_owned(),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RunFile {
    pub(super) file: FileAt,
    /// The files of an archive are parts of one run.
    pub(super) parts: bool,
}

impl RunFile {
    pub fn new(source: &Source, parts: bool) -> Self {
        Self {
            file: source.into(),
            parts,
        }
    }
}
