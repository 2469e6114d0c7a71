//! What the rest of Goldboard asks of a task's programs before they run.

use std::collections::BTreeMap;
use std::io;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::options::{Options, Pinned};
use super::{ELSEWHERE, PROGRAM, Program, files};
use crate::engine::FileRole;
use crate::input::{Limits, ReadOptions, Source, Stop, decode};
use crate::problems::{TaskError, bad_settings};
use crate::tallies::{MeasureInfo, MeasureTallies, Tallies};
use crate::task::subtasks::SUBTASKS;
use crate::task::{Settings, TaskSpec};

/// More than this is no list of requirements and no command.
const MAX_TEXT_BYTES: u64 = 1_000_000;

/// A program's folder, read through once.
pub struct ProgramFolder {
    pub sha256: String,
    /// The folders around it in its archive.
    pub(super) wrapper: String,
    /// The small files that say how to run it, by name.
    texts: BTreeMap<String, String>,
}

impl ProgramFolder {
    pub(super) fn read(
        source: &Source,
        commands: &[String],
        options: &ReadOptions,
    ) -> Result<Self, TaskError> {
        let read = || {
            let (digests, _) = files::digests(source, options)?;
            let is_meant = |folder: &str| {
                let folder = folder.trim_end_matches('/');
                let is_apart = |c: char| c.is_whitespace() || "/.\"'".contains(c);
                let parts = |it: &String| {
                    it.replace("/app/program", "")
                        .split(is_apart)
                        .any(|it| it == folder)
                };
                commands.iter().any(parts)
            };
            let (wrapper, mut texts) = (files::wrapper(digests.keys(), is_meant), BTreeMap::new());
            files::each_file(source, options, &mut |path, bytes| {
                let name = &path[wrapper.len()..];
                if name == "requirements.txt" || super::command::METADATA.contains(&name) {
                    texts.insert(
                        name.to_owned(),
                        decode(io::Read::take(bytes, MAX_TEXT_BYTES))?,
                    );
                }
                Ok(())
            })?;
            let lines = digests
                .iter()
                .map(|(path, it)| format!("{it}  {}\n", &path[wrapper.len()..]));
            let sha256 = hex::encode(Sha256::digest(String::from_iter(lines)));
            Ok(Self {
                sha256,
                wrapper,
                texts,
            })
        };
        Ok(Stop::split(read()).map_err(TaskError::reading(source))??)
    }

    pub fn requirements(&self) -> Option<&str> {
        self.text("requirements.txt")
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.texts.get(name).map(String::as_str)
    }
}

impl TaskSpec {
    /// None while the task has no program's folder.
    pub fn program_folder(&self, limits: &Limits) -> Result<Option<ProgramFolder>, TaskError> {
        let commands = Vec::from_iter(self.settings.programs().filter_map(|it| it.command));
        let read = |source| ProgramFolder::read(source, &commands, &ReadOptions::new(*limits));
        self.files.get(&FileRole::Program).map(read).transpose()
    }
}

impl Settings {
    /// Each `[program]` table: the task's own, or its subtasks'.
    fn programs(&self) -> impl Iterator<Item = Options> {
        let subtasks = self
            .option(SUBTASKS)
            .and_then(Value::as_object)
            .into_iter()
            .flatten();
        let tables = subtasks
            .filter_map(|(_, it)| it.get(PROGRAM))
            .chain(self.option(PROGRAM));
        tables.filter_map(|table| Options::read(Some(table)).ok())
    }

    fn program_tables(&mut self) -> Vec<&mut serde_json::Map<String, Value>> {
        let mut tables = Vec::new();
        for (key, value) in &mut self.options {
            match (key.as_str(), value) {
                (PROGRAM, table) => tables.extend(table.as_object_mut()),
                (SUBTASKS, Value::Object(all)) => {
                    tables.extend(
                        all.values_mut()
                            .filter_map(|it| it.get_mut(PROGRAM)?.as_object_mut()),
                    );
                }
                _ => {}
            }
        }
        tables
    }

    /// Moves the paths that stand under `[program]` to the task's other files.
    pub(in crate::task) fn take_program_paths(
        &mut self,
        files: &mut BTreeMap<FileRole, String>,
    ) -> Result<(), TaskError> {
        for table in self.program_tables() {
            for (key, role) in [("folder", FileRole::Program), ("sample", FileRole::Sample)] {
                let Some(Value::String(path)) = table.shift_remove(key) else {
                    continue;
                };
                if files
                    .insert(role, path.clone())
                    .is_some_and(|other| other != path)
                {
                    let message = format!("The task names more than one {key} for its programs.");
                    return Err(bad_settings(message, "Give all its programs the same one."));
                }
            }
        }
        Ok(())
    }

    /// Whether scoring runs a program of the organizers'.
    pub fn runs_program(&self) -> bool {
        self.programs().next().is_some()
    }

    /// Whether validation does too.
    pub fn runs_checker(&self) -> bool {
        self.programs().any(|it| it.check.is_some())
    }

    /// Whether organizers give the scores themselves.
    pub fn is_scored_elsewhere(&self) -> bool {
        self.preset == ELSEWHERE
    }

    /// Whether some measure is known only as a whole, and not for each document.
    pub fn has_totals(&self) -> bool {
        let mut measures = self.programs().flat_map(|it| it.measures);
        self.is_scored_elsewhere() || measures.any(|it| it.per_document.is_none())
    }

    /// The named environment of each of its programs, if it has one.
    pub fn environments(&self) -> Vec<Option<String>> {
        self.programs().map(|it| it.environment).collect()
    }

    /// The longest time that one of its programs may take, in seconds.
    pub fn program_timeout(&self) -> Option<u32> {
        self.programs().filter_map(|it| it.timeout).max()
    }

    pub(in crate::task) fn public_gold_files(&self) -> Vec<String> {
        self.programs().flat_map(|it| it.public).collect()
    }

    /// `pinned` is asked for each program, with the name of its environment.
    pub fn pin(&mut self, pinned: impl Fn(Option<&str>) -> Pinned) {
        for table in self.program_tables() {
            let pinned = pinned(table.get("environment").and_then(Value::as_str));
            table.insert("pinned".to_owned(), json!(pinned));
        }
    }

    /// The part of a signature that names the program and its lock.
    pub(in crate::task) fn pins_signature(&self) -> String {
        let pinned = Vec::from_iter(self.programs().filter_map(|it| it.pinned));
        let program = pinned
            .first()
            .map(|it| format!("|program:{:.12}", it.program));
        let lock = pinned
            .iter()
            .find_map(|it| Some(format!("|lock:{:.12}", it.lock.as_ref()?)));
        program.into_iter().chain(lock).collect()
    }

    pub(in crate::task) fn describe_declared(&self, measure: &str) -> Option<MeasureInfo> {
        let is_declared = [PROGRAM, ELSEWHERE].contains(&self.preset.as_str());
        let layers = is_declared.then(|| self.layers().ok())??;
        let program = Program::new(&layers, self.is_scored_elsewhere()).ok()?;
        let declared = program
            .options
            .measures
            .iter()
            .find(|it| it.key == measure)?;
        Some(declared.info(program.help()))
    }

    /// Those that `mean` may be made of. Without a list of them, that is any.
    pub fn ranking_measures(&self, all: &[String]) -> Vec<String> {
        let listed = self
            .layers()
            .map(|it| it.measures.rank_by)
            .unwrap_or_default();
        if listed.is_empty() {
            all.to_vec()
        } else {
            listed
        }
    }

    /// The measures that organizers give scores for.
    pub fn declared_measures(&self) -> Vec<String> {
        let layers = self.layers().ok().filter(|_| self.is_scored_elsewhere());
        layers.map_or(Vec::new(), |it| it.measures.names().to_vec())
    }

    /// For a task that is scored elsewhere. None if a measure has no value.
    pub fn tallies_from(&self, values: &BTreeMap<String, f64>) -> Option<Tallies> {
        let program = Program::new(&self.layers().ok()?, true).ok()?;
        let mut tallies = Tallies::new(Default::default());
        for measure in &program.options.measures {
            let total = MeasureTallies::total(*values.get(&measure.key)?);
            tallies = tallies.with(&measure.key, total.about(measure.info(program.help())));
        }
        Some(program.arranged(tallies))
    }
}
