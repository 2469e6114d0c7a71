//! A file's path, or data from memory, as a file that the engine can read.

use std::io::{self, Write};
use std::path::PathBuf;

use goldboard::scoring::Source;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use tempfile::NamedTempFile;

#[derive(FromPyObject)]
pub enum Input {
    Json(PyBackedBytes),
    Path(PathBuf),
}

/// Keeps its temporary file for as long as it lives.
pub struct OnDisk {
    pub source: Source,
    temporary: Option<NamedTempFile>,
    process: u32,
}

impl Input {
    /// Problems call data from memory by `name`.
    pub fn on_disk(&self, name: &str) -> io::Result<OnDisk> {
        let (source, temporary) = match self {
            Self::Path(path) => (Source::new(path), None),
            Self::Json(json) => {
                let mut file = NamedTempFile::new()?;
                file.write_all(json)?;
                (Source::new(file.path()).named(name), Some(file))
            }
        };
        Ok(OnDisk {
            source,
            temporary,
            process: std::process::id(),
        })
    }
}

impl Drop for OnDisk {
    fn drop(&mut self) {
        // After a fork, the file is still the parent's.
        if let Some(file) = &mut self.temporary {
            file.disable_cleanup(self.process != std::process::id());
        }
    }
}
