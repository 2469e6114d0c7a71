//! Writing and unpacking the zips that the server hands out.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::scoring::{Limits, human_bytes};
use crate::service::{App, Contents, Download, Result};

/// A zip that is built on disk, since runs can be large.
pub struct Archive<'a> {
    app: &'a App,
    zip: ZipWriter<BufWriter<File>>,
}

impl<'a> Archive<'a> {
    pub fn new(app: &'a App) -> Result<Self> {
        Ok(Self::in_file(app, app.files.scratch_file()?))
    }

    pub fn in_file(app: &'a App, file: File) -> Self {
        let zip = ZipWriter::new(BufWriter::new(file));
        Self { app, zip }
    }

    pub fn add_text(&mut self, name: &str, text: &[u8]) -> Result<()> {
        self.start(name, text.len() as u64)?;
        Ok(self.zip.write_all(text)?)
    }

    pub fn add_stored(&mut self, name: &str, sha256: &str) -> Result<()> {
        self.add_file(name, &self.app.files.path(sha256)?)
    }

    pub fn add_file(&mut self, name: &str, path: &Path) -> Result<()> {
        let mut file = File::open(path)?;
        self.start(name, file.metadata()?.len())?;
        io::copy(&mut file, &mut self.zip)?;
        Ok(())
    }

    fn start(&mut self, name: &str, size: u64) -> Result<()> {
        Ok(self
            .zip
            .start_file(name, options(size))
            .context("cannot write a zip")?)
    }

    pub fn close(self) -> Result<File> {
        let written = self.zip.finish().context("cannot write a zip")?;
        Ok(written.into_inner().map_err(io::Error::from)?)
    }

    pub fn finish(self, name: String) -> Result<Download> {
        let mut file = self.close()?;
        file.rewind()?;
        Ok(Download {
            name,
            contents: Contents::File(file),
        })
    }
}

/// Writes a folder's files into `out` as a zip, and rewinds it. Equal folders give equal bytes.
pub fn zip_folder(folder: &Path, out: File) -> io::Result<File> {
    let mut zip = ZipWriter::new(BufWriter::new(out));
    let mut waiting = vec![(folder.to_owned(), String::new())];
    while let Some((folder, prefix)) = waiting.pop() {
        let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
            let kind = entry.file_type()?;
            if kind.is_dir() {
                waiting.push((entry.path(), name + "/"));
            } else if kind.is_file() {
                zip.start_file(name, options(entry.metadata()?.len()))?;
                io::copy(&mut File::open(entry.path())?, &mut zip)?;
            } else {
                let reason = format!("{name} is a link or a device; put a copy in its place");
                return Err(io::Error::other(reason));
            }
        }
    }
    let mut out = zip.finish()?.into_inner()?;
    out.rewind()?;
    Ok(out)
}

fn options(size: u64) -> SimpleFileOptions {
    SimpleFileOptions::default()
        .compression_level(Some(1))
        .large_file(size > u64::from(u32::MAX / 2))
}

/// Unpacks a zip into plain files under `into`, and returns a line for each entry that is damaged.
pub fn unpack(zip: &Path, into: &Path, limits: &Limits) -> anyhow::Result<Vec<String>> {
    let file = File::open(zip).with_context(|| format!("cannot open {}", zip.display()))?;
    let mut zip =
        ZipArchive::new(io::BufReader::new(file)).context("this is not a complete zip file")?;
    if zip.len() as u64 > limits.archive_entries {
        bail!("the zip has more than {} entries", limits.archive_entries);
    }
    let (mut room, mut damaged) = (limits.unpacked_bytes, Vec::new());
    if zip.has_duplicate_names() {
        damaged.push("the zip has two entries with one name".to_owned());
    }
    for index in 0..zip.len() {
        let mut entry = zip
            .by_index(index)
            .context("the zip has an entry that cannot be opened")?;
        let name = entry
            .enclosed_name()
            .context("the zip has an entry whose path leads outside it")?;
        if entry.is_dir() {
            continue;
        }
        if entry.is_symlink() {
            bail!("{} is a link; put a copy in its place", name.display());
        }
        let target = into.join(&name);
        let created = target
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| File::create(&target));
        let mut file = created.with_context(|| format!("cannot unpack {}", name.display()))?;
        let copied = io::copy(&mut entry.by_ref().take(room.saturating_add(1)), &mut file);
        damaged.extend(
            copied
                .err()
                .map(|error| format!("{} is damaged: {error}", name.display())),
        );
        let too_large = || {
            format!(
                "the zip unpacks to more than {}",
                human_bytes(limits.unpacked_bytes)
            )
        };
        room = room
            .checked_sub(file.metadata()?.len())
            .with_context(too_large)?;
    }
    Ok(damaged)
}

/// What file managers leave behind.
pub fn is_clutter(path: &str) -> bool {
    path.split('/')
        .any(|part| ["__MACOSX", ".DS_Store", "Thumbs.db"].contains(&part))
}

/// `folder` if it has the file `name`, or else its one wrapper folder that does.
pub fn folder_holding(folder: &Path, name: &str) -> io::Result<Option<PathBuf>> {
    if folder.join(name).is_file() {
        return Ok(Some(folder.to_owned()));
    }
    let mut inner = fs::read_dir(folder)?
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.join(name).is_file());
    Ok(inner.next().filter(|_| inner.next().is_none()))
}
