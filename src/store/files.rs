//! Files, stored under their SHA-256. One is on disk for good before any row names it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempDir};

use crate::domain::check::file_name_from;
use crate::scoring::Source;

/// No upload takes this long, so an older scratch file was left by a crash.
const SCRATCH_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct StoredFile {
    pub name: String,
    pub sha256: String,
    /// In bytes.
    pub size: u64,
}

pub struct Files {
    kept: PathBuf,
    scratch: PathBuf,
}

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
    temporary: NamedTempFile,
}

impl Files {
    /// Creates the data folder if need be, readable by its owner alone.
    pub fn open(data: &Path) -> io::Result<Self> {
        let files = Self {
            kept: data.join("files"),
            scratch: data.join("scratch"),
        };
        let mut folders = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        folders.recursive(true).create(&files.kept)?;
        folders.create(&files.scratch)?;
        sync_folder(data)?;
        files.sweep_scratch()?;
        Ok(files)
    }

    pub fn stage(&self, name: &str) -> io::Result<Staging> {
        let temporary = NamedTempFile::new_in(&self.scratch)?;
        Ok(Staging {
            name: file_name_from(name),
            temporary,
            hasher: Sha256::new(),
            size: 0,
        })
    }

    pub fn stage_from(&self, name: &str, mut contents: impl Read) -> io::Result<Staged> {
        let mut staging = self.stage(name)?;
        io::copy(&mut contents, &mut staging)?;
        Ok(staging.finish())
    }

    /// Makes a staged file permanent. Call [`Staged::sync`] first to do the slow part outside a transaction.
    pub fn keep(&self, staged: Staged) -> io::Result<StoredFile> {
        staged.sync()?;
        staged.temporary.persist(self.path(&staged.file.sha256))?;
        sync_folder(&self.kept)?;
        Ok(staged.file)
    }

    pub fn path(&self, sha256: &str) -> PathBuf {
        self.kept.join(sha256)
    }

    pub fn source(&self, file: &StoredFile) -> Source {
        Source::new(self.path(&file.sha256)).named(&file.name)
    }

    pub fn scratch_file(&self) -> io::Result<File> {
        tempfile::tempfile_in(&self.scratch)
    }

    pub fn scratch_folder(&self) -> io::Result<TempDir> {
        tempfile::tempdir_in(&self.scratch)
    }

    fn sweep_scratch(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.scratch)?.flatten() {
            let age = entry
                .metadata()
                .and_then(|meta| meta.modified())
                .ok()
                .and_then(|at| at.elapsed().ok());
            if age.is_some_and(|age| age > SCRATCH_LIFETIME) {
                // Another process may be sweeping too.
                let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
            }
        }
        Ok(())
    }
}

fn sync_folder(folder: &Path) -> io::Result<()> {
    // Windows cannot open a folder, and needs no such step.
    if cfg!(unix) {
        File::open(folder)?.sync_all()
    } else {
        Ok(())
    }
}

impl Staging {
    pub fn finish(self) -> Staged {
        let file = StoredFile {
            name: self.name,
            sha256: hex::encode(self.hasher.finalize()),
            size: self.size,
        };
        Staged {
            file,
            temporary: self.temporary,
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

    pub fn sync(&self) -> io::Result<()> {
        self.temporary.as_file().sync_all()
    }
}
