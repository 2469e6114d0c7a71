//! Finds a task's hidden material in other files, however they were saved or packed.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::File;
use std::io;
use std::io::Read;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::answer_columns;
use super::hidden::Task;
use super::preset::Preset;
use super::program::content_digest;
use super::released::Released;
use super::settings::Settings;
use super::spec::TaskSpec;
use super::unpacked::{Hash, Unpacked};
use crate::engine::{AnyScorer, FileRole, Loader};
use crate::input::{Depth, Limits, ReadOptions, Source, Stop, decode_line, walk};
use crate::task::bundles::with_folders_packed;
use crate::task::passages::Passages;
use crate::task::scored_list::ScoredList;
use crate::task::subtasks::MARK;

/// Fewer right answers than this can be a lucky sample, unless they are the whole gold.
const MIN_ANSWERS: usize = 10;
/// A system's output is less precise than this, so it can be released as a baseline.
const GOLD_PRECISION: f64 = 0.98;
/// A corrected copy keeps this much, and two splits that reuse ids do not agree so well.
const COPY_PRECISION: f64 = 0.9;
/// In an archive with more files, only the largest are read as gold.
const MAX_FILES_READ: usize = 2000;

pub(super) type Answers = BTreeSet<(String, String)>;

/// Why a file cannot go to participants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    /// The path of a file that holds gold answers.
    Gold(String),
    /// The path of a file that shows which documents are scored.
    ScoredList(String),
    /// The same, and what in it sets them apart.
    SetApart(String, String),
    /// What could not be looked into.
    Closed(String),
}

/// The hidden material of one task.
pub struct Secrets {
    /// Its released files, and no hidden ones.
    spec: TaskSpec,
    released: Released,
    task: Option<Arc<Task>>,
    answers: Answers,
    /// The same under each document's text, where the gold holds the texts and so needs no ids.
    answers_by_text: Answers,
    passages: Vec<Passages>,
    list: Option<ScoredList>,
    hidden: Vec<(FileRole, Hash)>,
    /// Of a program's gold, nothing else is known.
    contents: Vec<Hash>,
    earlier_gold: Vec<Hash>,
    unpacked_bytes: u64,
    limits: Limits,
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

/// Of each text in a file, but for those at the `public` paths.
fn content_digests(source: &Source, public: &[String], limits: &Limits) -> io::Result<Vec<Hash>> {
    let (options, mut digests) = (ReadOptions::new(*limits), Vec::new());
    let walked = walk(source, &options, Depth::Text, &mut |leaf| {
        let is_public = public.iter().any(|path| path == leaf.place.path_in(source));
        if let (Ok(text), false) = (leaf.content, is_public) {
            digests.extend(content_digest(text)?);
        }
        Ok(())
    });
    Stop::split(walked)?.map_err(|problem| io::Error::other(problem.to_string()))?;
    Ok(digests)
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
        // Organizers are free to hand out their program and its sample.
        let is_secret = |role: &FileRole| [FileRole::Gold, FileRole::Documents].contains(role);
        for (role, source) in spec.files.iter().filter(|(role, _)| is_secret(role)) {
            let (hash, bytes) = text_hash(source, &limits)?;
            hidden.extend(hash.map(|hash| (*role, hash)));
            unpacked_bytes += bytes;
        }
        let answers = task
            .as_ref()
            .map(|task| task.scorer.answers())
            .unwrap_or_default();
        // A gold with no answers, such as a list of inputs, may be released as it is.
        hidden.retain(|(role, _)| *role != FileRole::Gold || !answers.is_empty() || task.is_none());
        let passed_on = spec
            .files
            .get(&FileRole::Gold)
            .filter(|_| spec.settings.runs_program());
        let public = spec.settings.public_gold_files();
        let contents = passed_on.map(|gold| content_digests(gold, &public, &limits));
        let contents = contents.transpose()?.unwrap_or_default();
        let earlier = earlier_gold
            .iter()
            .filter_map(|it| text_hash(it, &limits).map(|it| it.0).transpose());
        let mut spec = spec.clone();
        spec.files.retain(|role, _| !role.is_hidden());
        let half = task.as_ref().map(|task| &*task.scorer);
        let holds_texts = Preset::named(&spec.settings.preset).is_ok_and(|it| it.gold_holds_texts);
        Ok(Self {
            answers_by_text: half
                .filter(|_| holds_texts)
                .map(by_text)
                .transpose()?
                .unwrap_or_default(),
            passages: half
                .into_iter()
                .flat_map(AnyScorer::passages)
                .filter_map(|it| Passages::new(&it).transpose())
                .collect::<io::Result<_>>()?,
            list: task
                .as_deref()
                .filter(|it| it.reads_gold())
                .and_then(ScoredList::of),
            contents,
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
            if !self.contents.is_empty()
                && content_digest(File::open(file.path())?)?
                    .is_some_and(|it| self.contents.contains(&it))
            {
                return Ok(Some(Finding::Gold(name)));
            }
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
        let list = self.list.as_ref();
        let sign = list.and_then(|it| it.sign_among(&unpacked.paths));
        let mut listing = sign.map(|sign| Finding::SetApart(unpacked.name.clone(), sign));
        for file in files.iter().take(MAX_FILES_READ) {
            let bytes = std::fs::read(file.path())?;
            let (text, alone) = (decode_line(&bytes), self.read_alone(file));
            if self.passages.iter().any(|it| it.are_in(&text))
                || self.holds_answers(file, alone.as_deref())?
                || self.has_column_of_answers(file)
            {
                return Ok(Some(Finding::Gold(file.name().to_owned())));
            }
            let documents = alone.iter().flat_map(|it| it.scored().iter());
            if let (None, Some(list)) = (&listing, list) {
                let name = file.name().to_owned();
                listing = match list.is_listed_by(documents) {
                    true => Some(Finding::ScoredList(name)),
                    false => list
                        .sign_in(&text)
                        .map(|sign| Finding::SetApart(name, sign)),
                };
            }
        }
        Ok(listing.or_else(|| unpacked.closed.clone().map(Finding::Closed)))
    }

    /// Whether scores on `other` tell of scores on this task. `holds_gold` says whether its gold
    /// file is known to hold this task's gold.
    pub fn is_copied_by(&self, other: &Task, holds_gold: bool) -> bool {
        let Some(task) = &self.task else {
            return false;
        };
        if !task.reads_gold() || !other.reads_gold() {
            return holds_gold;
        }
        let scored: HashSet<_> = task.scored_documents().collect();
        other.scored_documents().any(|id| scored.contains(id))
            && !self.releases_answers_of(task, other)
            && (holds_gold
                || agrees(&other.scorer.answers(), &self.answers, COPY_PRECISION)
                || (self.answers.is_empty()
                    && other.scorer.gold_lines() == task.scorer.gold_lines()))
    }

    /// As where mentions were one track's answers, and are the next one's input.
    fn releases_answers_of(&self, task: &Task, other: &Task) -> bool {
        let (own, theirs) = (task.scorer.measures(), other.scorer.measures());
        if theirs.iter().any(|it| own.contains(it)) {
            return false;
        }
        let mut spec = self.spec.clone();
        spec.settings.measures = Some([own, theirs.clone()].concat());
        Released::load(&spec, &self.limits).is_ok_and(|released| {
            theirs
                .iter()
                .all(|it| released.given_measures().contains(it))
        })
    }

    /// Whether `file` has the gold's answers, read as a gold or as a run.
    fn holds_answers(&self, file: &Source, alone: Option<&dyn AnyScorer>) -> io::Result<bool> {
        let is_gold = |answers: &Answers| agrees(answers, &self.answers, GOLD_PRECISION);
        if let Some(alone) = alone {
            if is_gold(&alone.answers()) {
                return Ok(true);
            }
            // Splits share the odd sentence, so it takes a fifth of the gold.
            if !self.answers_by_text.is_empty() {
                let (said, gold) = (by_text(alone)?, &self.answers_by_text);
                if said.intersection(gold).count() * 5 >= gold.len()
                    && agrees(&said, gold, GOLD_PRECISION)
                {
                    return Ok(true);
                }
            }
        }
        if self
            .read_with_released(file)
            .is_some_and(|it| is_gold(&it.answers()))
        {
            return Ok(true);
        }
        let options = ReadOptions::new(self.limits);
        let has_layout = self.spec.settings.option("layout").is_some();
        for options in [
            Some(options.clone()),
            has_layout.then(|| options.without_layout()),
        ]
        .into_iter()
        .flatten()
        {
            let mut predicted = Answers::new();
            if let Some(task) = self.task.as_ref().filter(|it| it.reads_gold()) {
                task.predictions(None, file, &options, &mut |it| {
                    _ = predicted.insert((it.document, it.key.replace('\t', " ")))
                })?;
            }
            // A run in the preset's usual form gives the gold away as well as one in the task's layout.
            if is_gold(&predicted)
                || (options.ignores_layout
                    && self
                        .read_as_gold(&self.released, self.spec.clone(), file, options)
                        .is_some_and(|it| is_gold(&it.answers())))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn has_column_of_answers(&self, file: &Source) -> bool {
        let readings = answer_columns::readings(&self.spec.settings, file, &self.limits);
        let columns = readings
            .into_iter()
            .filter_map(|it| self.read_with(it, file));
        columns.map(|it| it.answers()).any(|column| {
            agrees(&column, &self.answers, GOLD_PRECISION)
                || answer_columns::determines(&column, &self.answers)
        })
    }

    fn read_alone(&self, file: &Source) -> Option<Arc<dyn AnyScorer>> {
        self.read_with(self.spec.settings.clone(), file)
    }

    fn read_with(&self, settings: Settings, file: &Source) -> Option<Arc<dyn AnyScorer>> {
        let spec = TaskSpec::new(settings, BTreeMap::new());
        self.read_as_gold(
            &Released::load(&spec, &self.limits).ok()?,
            spec,
            file,
            ReadOptions::new(self.limits),
        )
    }

    fn read_with_released(&self, file: &Source) -> Option<Arc<dyn AnyScorer>> {
        let read = || {
            self.read_as_gold(
                &self.released,
                self.spec.clone(),
                file,
                ReadOptions::new(self.limits),
            )
        };
        (!self.spec.files.is_empty()).then(read)?
    }

    /// Keeps whatever can be read, since a broken row does not hide the others.
    fn read_as_gold(
        &self,
        released: &Released,
        mut spec: TaskSpec,
        file: &Source,
        options: ReadOptions,
    ) -> Option<Arc<dyn AnyScorer>> {
        self.task.as_ref().filter(|it| it.reads_gold())?;
        spec.files.insert(FileRole::Gold, file.clone());
        let mut loader = Loader::new(spec.files, options.taking_doubtful_files());
        released.corpus.clone().with_gold(&mut loader).ok()
    }

    /// An earlier gold can be a placeholder on other documents, which is no secret.
    fn is_about_this_task(&self, file: &Source) -> bool {
        let readings = self
            .read_alone(file)
            .into_iter()
            .chain(self.read_with_released(file));
        readings
            .map(|it| it.answers())
            .any(|it| !it.is_disjoint(&self.answers))
    }
}

/// The answers under the hash of each document's text, in place of its id.
fn by_text(gold: &dyn AnyScorer) -> io::Result<Answers> {
    let mut answers = Answers::new();
    for (about, answer) in gold.answers() {
        let (id, measure) = about.split_once(' ').unwrap_or((&about, ""));
        if let Some(text) = gold.text(id)? {
            answers.insert((
                format!("{} {measure}", hex::encode(Sha256::digest(text))),
                answer,
            ));
        }
    }
    Ok(answers)
}

/// Whether at least `precision` of what `candidate` says about the gold's documents is in the gold.
/// One subtask's answers are enough.
fn agrees(candidate: &Answers, gold: &Answers, precision: f64) -> bool {
    let subtasks = BTreeSet::from_iter(
        gold.iter()
            .filter_map(|(_, answer)| Some(answer.split_once(MARK)?.0)),
    );
    let of = |answers: &Answers, subtask: &str| {
        let own = answers
            .iter()
            .filter(|(_, answer)| answer.split_once(MARK).is_some_and(|it| it.0 == subtask));
        Answers::from_iter(own.cloned())
    };
    agrees_as_a_whole(candidate, gold, precision)
        || subtasks
            .into_iter()
            .any(|it| agrees_as_a_whole(&of(candidate, it), &of(gold, it), precision))
}

fn agrees_as_a_whole(candidate: &Answers, gold: &Answers, precision: f64) -> bool {
    let documents: HashSet<_> = gold.iter().map(|(document, _)| document).collect();
    let said = candidate
        .iter()
        .filter(|(document, _)| documents.contains(document));
    let right = candidate.intersection(gold).count();
    right >= MIN_ANSWERS.min(gold.len()).max(1) && right as f64 >= precision * said.count() as f64
}
