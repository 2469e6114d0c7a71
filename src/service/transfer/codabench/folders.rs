//! The files of a bundle, and those of the competition folder that is made from it.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::FILE_NAME;
use crate::scoring::{content_digest, decode_file};
use crate::service::transfer::archive::{self, is_clutter, zip_folder};
use crate::service::{Context, Error, Result};

pub struct Folders<'a> {
    pub cx: &'a Context,
    pub from: PathBuf,
    pub to: &'a Path,
    pub notes: Vec<String>,
    /// The digest of each file of any task's gold.
    gold: HashSet<[u8; 32]>,
}

/// Each plain file under a folder, or the file itself.
pub fn files_in(path: &Path) -> io::Result<Vec<PathBuf>> {
    let kind = fs::symlink_metadata(path)?.file_type();
    if !kind.is_dir() {
        return Ok(Vec::from_iter(kind.is_file().then(|| path.to_owned())));
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        if !is_clutter(&entry.file_name().to_string_lossy()) {
            files.extend(files_in(&entry.path())?);
        }
    }
    files.sort();
    Ok(files)
}

pub fn is_zip(path: &Path) -> bool {
    path.is_file()
        && path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("zip"))
}

fn digest(path: &Path) -> io::Result<Option<[u8; 32]>> {
    content_digest(File::open(path)?)
}

impl<'a> Folders<'a> {
    pub fn new(cx: &'a Context, from: &Path, to: &'a Path) -> io::Result<Self> {
        Ok(Self {
            cx,
            from: from.canonicalize()?,
            to,
            notes: Vec::new(),
            gold: HashSet::new(),
        })
    }

    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// A bundle often names a zip where it holds the folder, or the other way round.
    pub fn find(&self, named: &str) -> Option<PathBuf> {
        let named = named.trim_end_matches('/');
        let names = [
            named,
            named.trim_end_matches(".zip"),
            &format!("{named}.zip"),
        ];
        let mut found = names
            .iter()
            .filter_map(|name| self.from.join(name).canonicalize().ok());
        found.find(|path| path.starts_with(&self.from) && *path != self.from)
    }

    fn require(&self, named: &str) -> Result<PathBuf> {
        let lacking = || {
            Error::invalid(
                FILE_NAME,
                format!("“{named}” is not in the bundle. Add it as a folder or a zip"),
            )
        };
        self.find(named).ok_or_else(lacking)
    }

    /// Makes a plain folder of a folder, a zip or a file.
    pub fn copy(&self, path: &Path, into: &Path) -> Result<()> {
        fs::create_dir_all(into)?;
        if is_zip(path) {
            let unpacked = archive::unpack(path, into, &self.cx.app.config.limits);
            let damage = unpacked
                .unwrap_or_else(|error| vec![error.to_string()])
                .pop();
            let name = path.file_name().unwrap_or_default().display();
            return damage.map_or(Ok(()), |it| {
                Err(Error::invalid(
                    "file",
                    format!("{name} cannot be read: {it}"),
                ))
            });
        }
        let top = if path.is_dir() {
            path
        } else {
            path.parent().unwrap_or(path)
        };
        for file in files_in(path)? {
            let target = into.join(file.strip_prefix(top).unwrap_or(&file));
            fs::create_dir_all(target.parent().unwrap_or(into))?;
            fs::copy(file, target)?;
        }
        Ok(())
    }

    pub fn copy_named(&self, named: &str, into: &Path) -> Result<()> {
        self.copy(&self.require(named)?, into)
    }

    pub fn copy_gold(&mut self, named: &str, into: &Path) -> Result<()> {
        self.copy_named(named, into)?;
        for file in files_in(into)? {
            self.gold.extend(digest(&file)?);
        }
        Ok(())
    }

    fn holds_gold(&self, file: &Path) -> Result<bool> {
        let mut files = vec![file.to_owned()];
        let scratch;
        if is_zip(file) {
            scratch = self.cx.app.files.scratch_folder()?;
            self.copy(file, scratch.path())?;
            files.extend(files_in(scratch.path())?);
        }
        let digests = files
            .iter()
            .map(|file| digest(file))
            .collect::<io::Result<Vec<_>>>()?;
        Ok(digests.iter().flatten().any(|it| self.gold.contains(it)))
    }

    /// Zips a starting kit or public data without its copies of the gold. Gives the zip's path, if anything is left.
    pub fn release(&mut self, named: &str, phase: &str) -> Result<Option<String>> {
        let Some(source) = self.find(named) else {
            self.note(format!(
                "“{named}” is not in the bundle, so participants do not get it."
            ));
            return Ok(None);
        };
        let scratch = self.cx.app.files.scratch_folder()?;
        self.copy(&source, scratch.path())?;
        for file in files_in(scratch.path())? {
            if self.holds_gold(&file)? {
                let name = file.strip_prefix(scratch.path()).unwrap_or(&file).display();
                self.note(format!("Participants get “{named}” without {name}, which holds a task’s reference data."));
                fs::remove_file(file)?;
            }
        }
        if files_in(scratch.path())?.is_empty() {
            return Ok(None);
        }
        let folder = format!("_released/{phase}");
        let path = format!(
            "{folder}/{}.zip",
            source.file_stem().unwrap_or_default().display()
        );
        fs::create_dir_all(self.to.join(folder))?;
        zip_folder(scratch.path(), File::create(self.to.join(&path))?)?;
        Ok(Some(path))
    }

    /// As Markdown, which can hold HTML.
    pub fn page(&mut self, named: &str) -> Result<String> {
        let Some(path) = self.find(named).filter(|it| it.is_file()) else {
            self.note(format!("The page “{named}” is not in the bundle."));
            return Ok(String::new());
        };
        let text = decode_file(&path)?.replace('\r', "");
        if text.contains("<img") || text.contains("![") {
            self.note(format!("The images of the page “{named}” are not shown until you upload them under “Images and extra pages”."));
        }
        // In Markdown, an indented line would be code.
        Ok(match named.ends_with(".html") || named.ends_with(".htm") {
            true => Vec::from_iter(text.lines().map(str::trim_start)).join("\n"),
            false => text,
        })
    }
}
