//! Finds a task's hidden material in other files, however they were saved or packed.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::bundles::with_folders_packed;
use crate::scoring::input::{Depth, Stop, decode_line, walk};
use crate::scoring::wording::printable;
use crate::scoring::{FileRole, Limits, ReadOptions, Released, Source, Task, TaskSpec};

/// Fewer right answers than this can be a lucky sample, unless they are the whole gold.
const MIN_ANSWERS: usize = 10;
/// A system's output is less precise than this, so it can be released as a baseline.
const GOLD_PRECISION: f64 = 0.98;
/// A corrected copy keeps this much, and two splits that reuse ids do not agree so well.
const COPY_PRECISION: f64 = 0.9;
/// Larger files are opened only if the gold is at least half their size.
const MAX_BYTES: u64 = 64_000_000;
/// In an archive with more files, only the largest are read as gold.
const MAX_FILES_READ: usize = 2000;

type Answers = BTreeSet<(String, String)>;
type Hash = [u8; 32];

/// Why a file cannot go to participants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Finding {
    /// The path of a file that holds gold answers.
    Gold(String),
    /// The path of a file that shows which documents are scored.
    ScoredList(String),
    /// What could not be looked into.
    Closed(String),
}

/// A file with all its archives opened, and its contents as text.
pub(crate) struct Unpacked {
    folder: TempDir,
    /// The largest first.
    files: Vec<(Source, Hash)>,
    closed: Option<String>,
}

/// The hidden material of one task.
pub(crate) struct Secrets {
    /// Its released files, and no hidden ones.
    spec: TaskSpec,
    released: Released,
    task: Option<Arc<Task>>,
    answers: Answers,
    hidden: Vec<(FileRole, Hash)>,
    earlier_gold: Vec<Hash>,
    unpacked_bytes: u64,
    limits: Limits,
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
        let (mut files, mut closed) = (Vec::new(), None);
        let walked = walk(source, &options, Depth::Text, &mut |leaf| {
            let name = printable(&leaf.place.name);
            if let Some(repository) = repository_of(&name) {
                closed.get_or_insert(format!(
                    "{repository} is a repository, whose history could hold anything"
                ));
                return Ok(());
            }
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
            closed,
        })
    }
}

fn repository_of(path: &str) -> Option<&str> {
    let mut folders = ["/.git/", "/.hg/", "/.svn/"].into_iter();
    folders.find_map(|folder| Some(&path[..path.find(folder)? + folder.len() - 1]))
}

/// The hash and size of a file's text, unless it is an archive of several.
fn text_hash(source: &Source, limits: &Limits) -> io::Result<(Option<Hash>, u64)> {
    let (mut hashes, mut size) = (Vec::new(), 0);
    let walked = walk(
        source,
        &ReadOptions::new(*limits),
        Depth::Text,
        &mut |leaf| {
            if let Ok(mut text) = leaf.content {
                let mut bytes = Vec::new();
                size += text.read_to_end(&mut bytes)? as u64;
                hashes.push(Hash::from(Sha256::digest(bytes)));
            }
            Ok(())
        },
    );
    Stop::split(walked)?.map_err(|problem| io::Error::other(problem.to_string()))?;
    Ok((hashes.pop().filter(|_| hashes.is_empty()), size))
}

impl Secrets {
    /// `task` is None while the gold is still to come. `earlier_gold` are the files that it corrects.
    pub fn new(
        spec: &TaskSpec,
        released: Released,
        task: Option<Arc<Task>>,
        earlier_gold: &[Source],
        limits: &Limits,
    ) -> io::Result<Self> {
        let limits = limits.for_accepted_files();
        let (mut hidden, mut unpacked_bytes) = (Vec::new(), 0);
        for (role, source) in spec.files.iter().filter(|(role, _)| role.is_hidden()) {
            let (hash, bytes) = text_hash(source, &limits)?;
            hidden.extend(hash.map(|hash| (*role, hash)));
            unpacked_bytes += bytes;
        }
        let answers = task
            .as_ref()
            .map(|task| task.half.answers())
            .unwrap_or_default();
        // A gold with no answers, such as a list of inputs, may be released as it is.
        hidden.retain(|(role, _)| *role != FileRole::Gold || !answers.is_empty());
        let earlier = earlier_gold
            .iter()
            .filter_map(|it| text_hash(it, &limits).map(|it| it.0).transpose());
        let mut spec = spec.clone();
        spec.files.retain(|role, _| !role.is_hidden());
        Ok(Self {
            earlier_gold: earlier.collect::<io::Result<_>>()?,
            spec,
            released,
            task,
            answers,
            hidden,
            unpacked_bytes,
            limits,
        })
    }

    /// The size of the hidden files' text, for [`Unpacked::new`].
    pub fn unpacked_bytes(&self) -> u64 {
        self.unpacked_bytes
    }

    /// The first thing in `unpacked` that gives this task's hidden material away, or that could.
    pub fn find_in(&self, unpacked: &Unpacked) -> io::Result<Option<Finding>> {
        for (file, hash) in &unpacked.files {
            let name = file.name().to_owned();
            match self.hidden.iter().find(|(_, hidden)| hidden == hash) {
                Some((FileRole::Gold, _)) => return Ok(Some(Finding::Gold(name))),
                Some(_) => return Ok(Some(Finding::ScoredList(name))),
                None if self.earlier_gold.contains(hash) && self.is_about_this_task(file) => {
                    return Ok(Some(Finding::Gold(name)));
                }
                None => {}
            }
        }
        let files = Vec::from_iter(unpacked.files.iter().map(|(file, _)| file.clone()));
        let files = with_folders_packed(&self.spec.settings, &files, unpacked.folder.path());
        let mut files = files.map_err(io::Error::other)?;
        files.sort_by_cached_key(|file| {
            std::cmp::Reverse(file.path().metadata().map_or(0, |it| it.len()))
        });
        let mut list = None;
        for file in files.iter().take(MAX_FILES_READ) {
            let name = || file.name().to_owned();
            let alone = self.read_alone(file);
            let copy = alone.clone().or_else(|| self.read_with_released(file));
            if copy.is_some_and(|it| agrees(&it.half.answers(), &self.answers, GOLD_PRECISION)) {
                return Ok(Some(Finding::Gold(name())));
            }
            let documents = alone
                .iter()
                .flat_map(|it| it.scored_documents().map(str::to_owned));
            if list.is_none()
                && (self.is_scored_list(documents) || self.is_scored_list(first_fields(file)?))
            {
                list = Some(Finding::ScoredList(name()));
            }
        }
        Ok(list.or_else(|| unpacked.closed.clone().map(Finding::Closed)))
    }

    /// Whether scores on `other` tell of scores on this task. `holds_gold` says whether its gold
    /// file is known to hold this task's gold.
    pub fn is_copied_by(&self, other: &Task, holds_gold: bool) -> bool {
        let Some(task) = &self.task else {
            return false;
        };
        let scored: HashSet<_> = task.scored_documents().collect();
        other.scored_documents().any(|id| scored.contains(id))
            && (holds_gold
                || agrees(&other.half.answers(), &self.answers, COPY_PRECISION)
                || (self.answers.is_empty() && other.half.gold_lines() == task.half.gold_lines()))
    }

    fn read_alone(&self, file: &Source) -> Option<Task> {
        let files = BTreeMap::from([(FileRole::Gold, file.clone())]);
        let spec = TaskSpec::new(self.spec.settings.clone(), files);
        self.task
            .as_ref()
            .and_then(|_| Task::load(&spec, &self.limits).ok())
    }

    fn read_with_released(&self, file: &Source) -> Option<Task> {
        let mut spec = self.spec.clone();
        spec.files.insert(FileRole::Gold, file.clone());
        let load = || Task::with_released(self.released.clone(), &spec, &self.limits).ok();
        (self.task.is_some() && !self.spec.files.is_empty()).then(load)?
    }

    /// An earlier gold can be a placeholder on other documents, which is no secret.
    fn is_about_this_task(&self, file: &Source) -> bool {
        let task = self
            .read_alone(file)
            .or_else(|| self.read_with_released(file));
        task.is_some_and(|it| !it.half.answers().is_disjoint(&self.answers))
    }

    /// Whether `ids` name most scored documents, and so few others that it cannot be chance.
    fn is_scored_list(&self, ids: impl Iterator<Item = String>) -> bool {
        let (Some(task), Some(released)) = (&self.task, self.released.half.document_count()) else {
            return false;
        };
        let scored = task.half.scored_documents();
        let (mut named, mut others) = (HashSet::new(), HashSet::new());
        for id in ids {
            match scored.binary_search(&id) {
                Ok(position) => named.insert(position),
                Err(_) => others.insert(id),
            };
            // One other may be a header.
            if others.len() > 1 {
                return false;
            }
        }
        // That of drawing this many released documents, and getting only scored ones.
        let draws = (0..named.len())
            .map(|drawn| (scored.len() - drawn) as f64 / (released as f64 - drawn as f64));
        let chance: f64 = draws.product();
        let is_whole =
            named.len() == scored.len() && released > (scored.len() + others.len()) as u64;
        is_whole || (named.len() * 2 >= scored.len() && chance < 1e-3)
    }
}

/// Whether at least `precision` of what `candidate` says about the gold's documents is in the gold.
fn agrees(candidate: &Answers, gold: &Answers, precision: f64) -> bool {
    let documents: HashSet<_> = gold.iter().map(|(document, _)| document).collect();
    let said = candidate
        .iter()
        .filter(|(document, _)| documents.contains(document));
    let right = candidate.intersection(gold).count();
    right >= MIN_ANSWERS.min(gold.len()).max(1) && right as f64 >= precision * said.count() as f64
}

/// The first field of each line, which is a document's id in a list and in most tables.
fn first_fields(file: &Source) -> io::Result<impl Iterator<Item = String>> {
    let lines = BufReader::new(File::open(file.path())?).split(b'\n');
    Ok(lines.map_while(Result::ok).filter_map(|line| {
        let line = decode_line(&line);
        let field = line
            .split(['\t', ',', ';', '|'])
            .next()?
            .trim()
            .trim_matches('"');
        (!field.is_empty()).then(|| field.to_owned())
    }))
}
