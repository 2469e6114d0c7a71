//! Opens a file's archives, so that hidden material can be looked for in it.

use std::io::{self, Read};

use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::input::{Depth, Limits, ReadOptions, Source, Stop, walk};
use crate::problems::wording::printable;

/// Larger files are opened only if the gold is at least half their size.
const MAX_BYTES: u64 = 64_000_000;

pub(super) type Hash = [u8; 32];

/// A file with all its archives opened, and its contents as text.
pub struct Unpacked {
    pub(super) folder: TempDir,
    /// The largest first.
    pub(super) files: Vec<(Source, Hash)>,
    /// Those of empty and binary files too.
    pub(super) paths: Vec<String>,
    pub(super) name: String,
    pub(super) closed: Option<String>,
}

impl Unpacked {
    /// Opens every file of `source` that could be a copy of a gold of `gold_bytes`.
    pub fn new(
        source: &Source,
        gold_bytes: u64,
        limits: &Limits,
        folder: TempDir,
    ) -> io::Result<Self> {
        Self::open(source, gold_bytes, true, limits, folder)
    }

    /// The same without hidden and backup files, for an archive whose copy will lack those.
    pub fn visible(
        source: &Source,
        gold_bytes: u64,
        limits: &Limits,
        folder: TempDir,
    ) -> io::Result<Self> {
        Self::open(source, gold_bytes, false, limits, folder)
    }

    fn open(
        source: &Source,
        gold_bytes: u64,
        opens_everything: bool,
        limits: &Limits,
        folder: TempDir,
    ) -> io::Result<Self> {
        let mut options = ReadOptions::new(Limits {
            unpacked_bytes: limits.unpacked_bytes,
            ..limits.for_accepted_files()
        });
        options.opens_everything = opens_everything;
        let max_bytes = MAX_BYTES.max(gold_bytes.saturating_mul(2));
        let (mut files, mut paths, mut closed) = (Vec::new(), Vec::new(), None);
        let walked = walk(source, &options, Depth::Text, &mut |leaf| {
            let name = printable(&leaf.place.name);
            if let Some(repository) = repository_of(&name) {
                closed.get_or_insert(format!(
                    "{repository} is a repository, whose history could hold anything"
                ));
                return Ok(());
            }
            paths.push(name.clone());
            match leaf.content {
                Ok(text) => {
                    let mut bytes = Vec::new();
                    text.take(max_bytes + 1).read_to_end(&mut bytes)?;
                    if !bytes.is_empty() && bytes.len() as u64 <= max_bytes {
                        let path = folder.path().join(files.len().to_string());
                        std::fs::write(&path, &bytes).map_err(Stop::Failed)?;
                        files.push((
                            bytes.len(),
                            Source::new(path).named(name),
                            Sha256::digest(&bytes).into(),
                        ));
                    }
                }
                Err(foreign) => {
                    if let Some(what) = foreign.closed_archive() {
                        closed.get_or_insert(format!("{name} is {what}"));
                    }
                }
            }
            Ok(())
        });
        if let Err(problem) = Stop::split(walked)? {
            closed = Some(problem.message.trim_end_matches('.').to_owned());
        }
        files.sort_by_key(|(bytes, ..)| std::cmp::Reverse(*bytes));
        let files = files.into_iter().map(|(_, file, hash)| (file, hash));
        Ok(Self {
            folder,
            files: files.collect(),
            paths,
            name: source.name().to_owned(),
            closed,
        })
    }
}

fn repository_of(path: &str) -> Option<&str> {
    let mut folders = ["/.git/", "/.hg/", "/.svn/"].into_iter();
    folders.find_map(|folder| Some(&path[..path.find(folder)? + folder.len() - 1]))
}
