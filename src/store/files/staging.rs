//! Files on their way in, hashed as they are written.

use std::io::{self, Write};
use std::path::Path;

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::StoredFile;
use crate::domain::check::file_name_from;
use crate::scoring::Source;

/// A file that is being written.
pub struct Staging {
    name: String,
    temporary: NamedTempFile,
    hasher: Sha256,
    size: u64,
}

/// A complete file, which vanishes unless it is kept.
pub struct Staged {
    pub file: StoredFile,
    pub(super) temporary: NamedTempFile,
    /// The slow part of keeping it is done.
    pub(super) secured: bool,
}

impl Staging {
    pub(super) fn new(name: &str, scratch: &Path) -> io::Result<Self> {
        Ok(Self {
            name: file_name_from(name),
            temporary: NamedTempFile::new_in(scratch)?,
            hasher: Sha256::new(),
            size: 0,
        })
    }

    pub fn finish(self) -> Staged {
        let file = StoredFile {
            name: self.name,
            sha256: hex::encode(self.hasher.finalize()),
            size: self.size,
        };
        Staged {
            file,
            temporary: self.temporary,
            secured: false,
        }
    }
}

impl Write for Staging {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.temporary.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        self.size += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.temporary.flush()
    }
}

impl Staged {
    pub fn source(&self) -> Source {
        Source::new(self.temporary.path()).named(&self.file.name)
    }
}
