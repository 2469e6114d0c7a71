//! Files, stored under their SHA-256. One is stored for good before any row names it.

mod backend;
mod bucket;
mod pieces;
mod staging;
mod sweep;

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempDir};

pub use self::backend::sync_folder;
use self::backend::{Backend, Folder, touch, unless_gone};
use self::bucket::Bucket;
pub use self::staging::{Staged, Staging};
pub use self::sweep::Swept;
use crate::scoring::Source;

/// The areas of the backend.
const KEPT: &str = "files";
const SWEPT: &str = "swept";
/// The areas that are always in the data folder.
const CACHE: &str = "cache";
const SCRATCH: &str = "scratch";
/// Names the database that the files belong to.
const OWNER: &str = "site";
const COPY_BYTES: usize = 256 << 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct StoredFile {
    pub name: String,
    pub sha256: String,
    /// In bytes.
    pub size: u64,
}

pub struct Files {
    local: Folder,
    /// With a bucket, the data folder only holds copies.
    bucket: Option<Bucket>,
    scratch: PathBuf,
}

impl Files {
    /// Creates the data folder if need be, readable by its owner alone.
    pub fn open(data: &Path, bucket: Option<&str>) -> anyhow::Result<Self> {
        let local = Folder(data.to_owned());
        let scratch = local
            .create(SCRATCH)
            .with_context(|| format!("cannot use {} as the data folder", data.display()))?;
        let bucket = bucket.filter(|url| !url.is_empty()).map(Bucket::connect);
        Ok(Self {
            bucket: bucket.transpose().context("cannot use the bucket")?,
            local,
            scratch,
        })
    }

    fn backend(&self) -> &dyn Backend {
        match &self.bucket {
            Some(bucket) => bucket,
            None => &self.local,
        }
    }

    pub fn stage(&self, name: &str) -> io::Result<Staging> {
        Staging::new(name, &self.scratch)
    }

    pub fn stage_from(&self, name: &str, contents: impl Read) -> io::Result<Staged> {
        let mut staging = self.stage(name)?;
        io::copy(
            &mut BufReader::with_capacity(COPY_BYTES, contents),
            &mut staging,
        )?;
        Ok(staging.finish())
    }

    /// The slow part of [`Self::keep`], to be done outside a transaction.
    pub fn secure(&self, staged: &mut Staged) -> io::Result<()> {
        if !staged.secured {
            staged.temporary.as_file().sync_all()?;
            if let Some(bucket) = &self.bucket {
                bucket.upload(&key(KEPT, &staged.file.sha256), staged.temporary.reopen()?)?;
            }
            staged.secured = true;
        }
        Ok(())
    }

    /// Makes a staged file permanent.
    pub fn keep(&self, mut staged: Staged) -> io::Result<StoredFile> {
        self.secure(&mut staged)?;
        let area = if self.bucket.is_some() { CACHE } else { KEPT };
        let persist = |path: &Path| Ok(staged.temporary.persist(path).map(drop)?);
        self.local
            .move_in(&key(area, &staged.file.sha256), persist)?;
        Ok(staged.file)
    }

    /// A stored file's bytes, never from a copy.
    pub fn read(&self, sha256: &str) -> io::Result<Box<dyn Read>> {
        // A sweep can move a file that was named just after it looked, and a later one moves it back.
        for area in [KEPT, SWEPT, KEPT] {
            if let Some(file) = unless_gone(self.backend().open(&key(area, sha256)).map(Some))? {
                return Ok(file);
            }
        }
        let message = format!("the stored file {sha256} is missing");
        Err(io::Error::new(ErrorKind::NotFound, message))
    }

    /// Where a stored file is on this machine. It is fetched first if need be.
    pub fn path(&self, sha256: &str) -> io::Result<PathBuf> {
        let [kept, copy] = [KEPT, CACHE].map(|area| self.local.0.join(area).join(sha256));
        if self.bucket.is_none() && kept.is_file() {
            return Ok(kept);
        }
        if touch(&copy).is_err() {
            let fetched = self.stage_from(sha256, self.read(sha256)?)?;
            if fetched.file.sha256 != sha256 {
                let message = format!("the stored file {sha256} is damaged");
                return Err(io::Error::new(ErrorKind::InvalidData, message));
            }
            self.local.put(&key(CACHE, sha256), fetched.temporary)?;
        }
        Ok(copy)
    }

    pub fn source(&self, file: &StoredFile) -> io::Result<Source> {
        Ok(Source::new(self.path(&file.sha256)?).named(&file.name))
    }

    pub fn scratch_file(&self) -> io::Result<File> {
        tempfile::tempfile_in(&self.scratch)
    }

    /// One that another process can write to, by its path.
    pub fn shared_scratch_file(&self) -> io::Result<NamedTempFile> {
        NamedTempFile::new_in(&self.scratch)
    }

    pub fn scratch_folder(&self) -> io::Result<TempDir> {
        tempfile::tempdir_in(&self.scratch)
    }

    pub fn have_owner(&self) -> io::Result<bool> {
        unless_gone(self.backend().open(OWNER).map(|_| true))
    }

    /// Whether these files are those of the site with this identity. Files that are nobody's yet
    /// become its.
    pub fn belong_to(&self, identity: &str) -> io::Result<bool> {
        if let Some(owner) = unless_gone(self.backend().open(OWNER).map(Some))? {
            return Ok(io::read_to_string(owner)?.trim() == identity);
        }
        let mut owner = NamedTempFile::new_in(&self.scratch)?;
        writeln!(owner, "{identity}")?;
        self.backend().put(OWNER, owner).map(|()| true)
    }

    /// Fails if an upload could not be stored now.
    pub fn check_ready(&self) -> io::Result<()> {
        self.scratch_file()?.write_all(&[0; 64 << 10])?;
        self.backend().open(OWNER).map(drop)
    }
}

fn key(area: &str, name: &str) -> String {
    format!("{area}/{name}")
}
