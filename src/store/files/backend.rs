//! Where files lie for good: a folder, or a bucket that several machines share.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tempfile::NamedTempFile;

/// A key is an area, a slash and a name. A missing key gives [`ErrorKind::NotFound`].
pub(super) trait Backend: Send + Sync {
    /// Durable once it returns. Readers see the whole file or none.
    fn put(&self, key: &str, file: NamedTempFile) -> io::Result<()>;

    fn open(&self, key: &str) -> io::Result<Box<dyn Read>>;

    fn list(&self, area: &str) -> io::Result<Vec<Listed>>;

    /// The file's age starts again.
    fn rename(&self, from: &str, to: &str) -> io::Result<()>;

    fn delete(&self, key: &str) -> io::Result<()>;
}

pub struct Listed {
    pub name: String,
    pub size: u64,
    pub age: Duration,
}

pub(super) fn age_of(modified: SystemTime) -> Duration {
    modified.elapsed().unwrap_or_default()
}

/// For steps that another process may have taken first.
pub(super) fn unless_gone<T: Default>(outcome: io::Result<T>) -> io::Result<T> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(T::default()),
        other => other,
    }
}

#[derive(Clone)]
pub(super) struct Folder(pub PathBuf);

impl Folder {
    /// Creates an area if need be, readable by its owner alone.
    pub fn create(&self, area: &str) -> io::Result<PathBuf> {
        let path = self.0.join(area);
        if !path.is_dir() {
            let mut folders = fs::DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
            folders.recursive(true).create(&path)?;
            sync_folder(&self.0)?;
        }
        Ok(path)
    }

    /// Moves a file whose bytes are on disk already.
    pub fn move_in(
        &self,
        key: &str,
        move_to: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<()> {
        let area = self.create(key.rsplit_once('/').map_or("", |(area, _)| area))?;
        move_to(&self.0.join(key))?;
        sync_folder(&area)
    }
}

impl Backend for Folder {
    fn put(&self, key: &str, file: NamedTempFile) -> io::Result<()> {
        file.as_file().sync_all()?;
        self.move_in(key, |path| Ok(file.persist(path).map(drop)?))
    }

    fn open(&self, key: &str) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(File::open(self.0.join(key))?))
    }

    fn list(&self, area: &str) -> io::Result<Vec<Listed>> {
        let entries = unless_gone(fs::read_dir(self.0.join(area)).map(Some))?;
        let mut listed = Vec::new();
        for entry in entries.into_iter().flatten() {
            let entry = entry?;
            if let Some(metadata) = unless_gone(entry.metadata().map(Some))? {
                listed.push(Listed {
                    name: entry.file_name().to_string_lossy().into_owned(),
                    size: metadata.len(),
                    age: age_of(metadata.modified()?),
                });
            }
        }
        Ok(listed)
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        let from = self.0.join(from);
        touch(&from)?;
        self.move_in(to, |to| fs::rename(from, to))
    }

    fn delete(&self, key: &str) -> io::Result<()> {
        let path = self.0.join(key);
        match path.is_dir() {
            true => fs::remove_dir_all(path),
            false => fs::remove_file(path),
        }
    }
}

pub(super) fn touch(path: &Path) -> io::Result<()> {
    let file = File::options().append(true).open(path)?;
    file.set_modified(SystemTime::now())
}

pub fn sync_folder(folder: &Path) -> io::Result<()> {
    // Windows cannot open a folder, and needs no such step.
    if cfg!(unix) {
        File::open(folder)?.sync_all()
    } else {
        Ok(())
    }
}
