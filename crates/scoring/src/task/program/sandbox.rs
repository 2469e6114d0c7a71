//! What scoring asks of whoever runs programs, without knowing how they are confined.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;

use super::options::Pinned;

pub trait Sandbox: Send + Sync {
    /// An empty folder that only this user can open.
    fn scratch(&self) -> io::Result<TempDir>;

    /// An error is the machine's fault, and never the program's or the run's.
    fn run(&self, call: &Call) -> io::Result<Ended>;
}

/// One start of a program.
pub struct Call<'a> {
    /// It becomes `/app`, and has `program`, `input` and `input_data`.
    pub folder: &'a Path,
    pub words: Vec<String>,
    pub timeout: Duration,
    pub environment: Option<&'a str>,
    /// None for a checker, which gets nothing that is hidden.
    pub pinned: Option<&'a Pinned>,
}

#[derive(Debug, Default)]
pub struct Ended {
    /// Such as "it ended with exit status 1".
    pub failure: Option<String>,
    /// Its standard output.
    pub printed: String,
    /// That and its standard error, cut in the middle if they are long.
    pub log: String,
    /// The plain files in its output folder, by their paths there.
    pub files: BTreeMap<String, Vec<u8>>,
}
