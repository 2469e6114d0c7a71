//! A task that is made of others, which read their answers from the same gold and the same run.

mod corpus;
mod scorer;

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Preset, Settings};
use crate::engine::{
    AnyCorpus, AnyScheme, FileRole, Keys, Layers, Loader, MeasureChoice, Registration, check_mean,
};
use crate::formats::tables;
use crate::input::{Leaf, ReadOptions, Source};
use crate::judging::{JudgeError, Judging};
use crate::problems::wording::{listed, quoted};
use crate::problems::{Problem, TaskError, bad_settings, unreadable_settings};
use crate::tallies::MeasureInfo;

/// The preset's name, and its one key.
pub(super) const SUBTASKS: &str = "subtasks";
/// Stands between a subtask's name and one of its answers.
pub(super) const MARK: char = '\u{1f}';
/// Each reads the whole run.
const MAX_SUBTASKS: usize = 20;

pub(super) const KIND: Registration = Registration {
    name: SUBTASKS,
    schema: tables::DOCUMENTS,
    picks_measures: true,
    keys: || vec![SUBTASKS.to_owned()],
    metrics: Vec::new,
    check_types: |keys| tables_in(keys).map(drop),
    configure: |layers| Ok(Box::new(Subtasks::new(layers)?)),
};

/// Each subtask's name, and its scheme, corpus or scorer.
type Parts<T> = Vec<(String, T)>;

struct Subtasks {
    parts: Parts<Box<dyn AnyScheme>>,
    fingerprint: String,
    measures: MeasureChoice,
}

fn tables_in(keys: &Keys) -> Result<BTreeMap<String, Keys>, TaskError> {
    let tables = keys
        .get(SUBTASKS)
        .map_or(Ok(BTreeMap::new()), BTreeMap::deserialize);
    tables.map_err(|_| {
        bad_settings(
            "Each subtask is a table of its own.",
            "Start each with a line such as [subtasks.header].",
        )
    })
}

/// The description of a measure that is named `SUBTASK.MEASURE`.
pub(super) fn describe(settings: &Settings, measure: &str) -> Option<MeasureInfo> {
    let (name, measure) = measure.split_once('.')?;
    let own = Settings::deserialize(settings.option(SUBTASKS)?.get(name)?).ok()?;
    Some(own.describe(measure).of_subtask(name))
}

impl Subtasks {
    fn new(layers: &Layers) -> Result<Self, TaskError> {
        let tables = tables_in(&layers.task)?;
        if !(1..=MAX_SUBTASKS).contains(&tables.len()) {
            let message = format!(
                "A task can have from 1 to {MAX_SUBTASKS} subtasks, and this one has {}.",
                tables.len()
            );
            return Err(bad_settings(
                message,
                "Give each a table such as [subtasks.header], with its preset and its settings.",
            ));
        }
        let named = layers.measures.names();
        if let Some(unknown) = named.iter().find(|it| {
            it.split_once('.')
                .is_none_or(|(name, _)| !tables.contains_key(name))
        }) {
            let fix = format!(
                "Name it as SUBTASK.MEASURE. The subtasks are: {}.",
                listed(&Vec::from_iter(tables.keys()))
            );
            return Err(bad_settings(
                format!("There is no measure named {}.", quoted(unknown)),
                fix,
            ));
        }
        let (mut parts, mut signatures, mut reversed) = (Vec::new(), Vec::new(), Vec::new());
        for (name, table) in tables {
            let in_subtask =
                |error: TaskError| TaskError::from(about(&name, error.problems().remove(0)));
            let settings = settings_of(&name, table, layers).map_err(in_subtask)?;
            signatures.push((name.clone(), settings.signature().map_err(in_subtask)?));
            reversed.extend(
                own_measures(named, &name)
                    .filter(|it| settings.describe(it).lower_is_better)
                    .map(|it| format!("{name}.{it}")),
            );
            let mut own = settings.layers()?;
            // The subtasks' golds share a file, of which no part is released.
            (own.layouts.are_shared, own.gold_holds_texts) = (true, false);
            parts.push((
                name,
                (Preset::named(&settings.preset)?.kind().configure)(&own)?,
            ));
        }
        check_mean(&layers.measures.rank_by, |name| reversed.contains(name))?;
        Ok(Self {
            parts,
            fingerprint: json!([signatures, named, layers.measures.rank_by]).to_string(),
            measures: layers.measures.clone(),
        })
    }
}

fn own_measures<'a>(measures: &'a [String], subtask: &'a str) -> impl Iterator<Item = &'a str> {
    measures
        .iter()
        .filter_map(move |it| it.strip_prefix(subtask)?.strip_prefix('.'))
}

/// A subtask's own settings, over the rules and the layout of the whole task.
fn settings_of(name: &str, mut table: Keys, whole: &Layers) -> Result<Settings, TaskError> {
    if name.is_empty()
        || name.len() > 40
        || !name
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || "_-".contains(it))
    {
        return Err(bad_settings(
            "That name cannot be used.",
            "Use up to 40 letters, digits, hyphens and underscores.",
        ));
    }
    table.entry("rules").or_insert(json!(whole.rules));
    let is_program = table.get("preset").is_some_and(|it| it == "program");
    for (key, shared) in whole.layout_keys.iter().filter(|_| !is_program) {
        inherit(table.entry(key).or_insert(Value::Null), shared);
    }
    let mut settings = Settings::deserialize(Value::Object(table))
        .map_err(|error| unreadable_settings(&error.to_string()))?;
    let preset = Preset::named(&settings.preset)?;
    if preset.ranks_itself() || [SUBTASKS, super::program::ELSEWHERE].contains(&preset.name) {
        return Err(bad_settings(
            format!("The {} preset cannot be a subtask.", preset.name),
            "Give it a track of its own.",
        ));
    }
    // The whole task may name measures that the subtask would not have by itself.
    let wanted = Vec::from_iter(own_measures(whole.measures.names(), name).map(str::to_owned));
    let own = settings.scheme()?.usual_measures();
    let lacking = Vec::from_iter(wanted.into_iter().filter(|it| !own.contains(it)));
    if !lacking.is_empty() {
        settings.measures = Some([own, lacking].concat());
    }
    Ok(settings)
}

fn inherit(own: &mut Value, shared: &Value) {
    match (own, shared) {
        (Value::Object(own), Value::Object(shared)) => shared
            .iter()
            .for_each(|(key, it)| inherit(own.entry(key).or_insert(Value::Null), it)),
        (own @ Value::Null, _) => *own = shared.clone(),
        _ => {}
    }
}

fn about(subtask: &str, problem: Problem) -> Problem {
    Problem {
        message: format!("Subtask {}: {}", crate::printable(subtask), problem.message),
        ..problem
    }
}

/// A problem that all subtasks have is told once, and any other under its subtask's name.
fn joined(found: Vec<(&str, Vec<Problem>)>) -> Vec<Problem> {
    let mut all = Vec::new();
    for (name, problems) in &found {
        for problem in problems {
            match found.iter().all(|(_, theirs)| theirs.contains(problem)) {
                true if all.contains(problem) => {}
                true => all.push(problem.clone()),
                false => all.push(about(name, problem.clone())),
            }
        }
    }
    all.sort_by_key(|it| it.severity);
    all
}

/// Loads something for each subtask, and tells the problems of each apart.
fn load_each<Part, Loaded>(
    parts: &Parts<Part>,
    loader: &mut Loader,
    load: impl Fn(&Part, &mut Loader) -> Result<Loaded, TaskError>,
) -> Result<Parts<Loaded>, TaskError> {
    let (mut loaded, mut found, earlier) =
        (Vec::new(), Vec::new(), std::mem::take(&mut loader.problems));
    for (name, part) in parts {
        let part = load(part, loader).map_err(|error| about(name, error.problems().remove(0)))?;
        loaded.push((name.clone(), part));
        found.push((name.as_str(), std::mem::take(&mut loader.problems)));
    }
    loader.problems = [earlier, joined(found)].concat();
    Ok(loaded)
}

/// One line for how all the subtasks read a file.
fn read_as<'a>(parts: impl Iterator<Item = (&'a str, Option<&'a str>)>) -> Option<String> {
    let lines = Vec::from_iter(parts.filter_map(|(name, it)| Some(format!("{name}: {}", it?))));
    (!lines.is_empty()).then(|| lines.join("; "))
}

impl AnyScheme for Subtasks {
    fn version(&self) -> u32 {
        1
    }

    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }

    fn usual_measures(&self) -> Vec<String> {
        self.measures.names().to_vec()
    }

    fn judge_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn judges_signature(&self, _: &Judging) -> Result<String, JudgeError> {
        Ok(String::new())
    }

    fn reads_folders(&self) -> bool {
        self.parts.iter().any(|(_, it)| it.reads_folders())
    }

    /// A file that any subtask takes for hidden is hidden.
    fn role_of(
        &self,
        member: &Source,
        by_name: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>> {
        let roles = self
            .parts
            .iter()
            .map(|(_, it)| it.role_of(member, by_name, options));
        Ok(roles
            .collect::<io::Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .min())
    }

    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        self.parts.iter().any(|(_, it)| it.looks_like_run(leaf))
    }

    fn load(&self, loader: &mut Loader) -> Result<Arc<dyn AnyCorpus>, TaskError> {
        let parts = load_each(&self.parts, loader, |scheme, loader| scheme.load(loader))?;
        Ok(Arc::new(corpus::Corpora::new(parts, &self.measures)))
    }
}
