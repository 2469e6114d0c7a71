//! The items that participants were given, and the checks of a run against them.

use std::io;

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::options::MetaEval;
use crate::engine::{FileRole, Loader, Parsed, Reading, name_missing};
use crate::formats::{Column, Objects};
use crate::index::Documents;
use crate::kinds::aspects::AspectList;
use crate::kinds::aspects::records::{
    ID, INPUT, Key, OUTPUT, RATINGS, Record, SCORES, SYSTEM, Scores, first_of, read_records, schema,
};
use crate::problems::catalogue::aspects::{
    MISSING_ITEMS, NO_SCORE, RATED, UNKNOWN_RECORD, WHICH_SYSTEM,
};
use crate::problems::{Code, Problem, ProblemKind, Severity, TaskError};

pub(super) const RUN: Objects = Objects {
    schema: schema(
        "scores",
        &[
            ID,
            SYSTEM,
            INPUT,
            OUTPUT,
            Column::new("score", "score", &["predictscores", "score", "scores"]).list(),
        ],
    ),
    keys: "id, system and score",
    marker_keys: &["id", "doc_id", "score", "scores", "predict_scores"],
};

pub(super) type RunScores = IndexMap<Key, Scores>;

/// The outputs that a run must score. Each is known by an id and a system.
#[derive(Debug)]
pub(crate) struct Items {
    /// None unless the settings or the released records name them.
    pub(super) aspects: Option<AspectList>,
    pub(super) keys: IndexSet<Key>,
    /// For each id, the place of its item, unless it has several.
    only: HashMap<String, Option<usize>>,
}

impl Items {
    pub(super) fn new(
        aspects: Option<AspectList>,
        keys: impl IntoIterator<Item = Key>,
    ) -> (Documents, Self) {
        let (keys, mut only) = (IndexSet::<Key>::from_iter(keys), HashMap::default());
        for (place, key) in keys.iter().enumerate() {
            only.entry(key.id.clone())
                .and_modify(|it| *it = None)
                .or_insert(Some(place));
        }
        (
            keys.iter().map(|key| &key.id).collect(),
            Self {
                aspects,
                keys,
                only,
            },
        )
    }

    /// Where an id has one item, either side can leave its system out.
    fn find(&self, key: &Key) -> Result<&Key, &'static ProblemKind> {
        if let Some(known) = self.keys.get(key) {
            return Ok(known);
        }
        match self
            .only
            .get(&key.id)
            .map(|only| only.map(|it| &self.keys[it]))
        {
            Some(Some(only)) if only.system.is_none() || key.system.is_none() => Ok(only),
            Some(None) if key.system.is_none() => Err(&WHICH_SYSTEM),
            _ => Err(&UNKNOWN_RECORD),
        }
    }
    pub(super) fn load(
        plan: &MetaEval,
        loader: &mut Loader,
    ) -> Result<(Documents, Self), TaskError> {
        let file = loader.file(FileRole::Texts);
        let texts = file.as_ref();
        let (mut keys, mut named) = (Vec::new(), IndexSet::new());
        let take = |mut record: Record<'_>| {
            if first_of(&record.fields, RATINGS).is_some() {
                record.report(&RATED);
            }
            let aspects = record.fields.get("aspects").and_then(Value::as_array);
            let aspects = aspects.into_iter().flatten().filter_map(Value::as_str);
            named.extend(aspects.map(str::to_owned));
            keys.push(record.key);
        };
        texts.map(|it| loader.gauge_records(it, take)).transpose()?;
        let aspects = match &plan.aspects {
            None if !named.is_empty() => {
                Some(AspectList::new(Vec::from_iter(named), &plan.rank_by)?)
            }
            set => set.clone(),
        };
        if let Some(texts) = texts.filter(|_| aspects.is_none()) {
            let message = "Nothing that is released names the aspects, so a run that lacks one is accepted, with an undefined correlation.";
            let fix = "List them under aspects in the task's settings.";
            let problem = Problem::new(Severity::Warning, Code::UnnamedAspects, message, fix);
            loader.problems.push(problem.in_file(texts.name()));
        }
        Ok(Self::new(aspects, keys))
    }

    pub(super) fn read_run(&self, mut reading: Reading<'_>) -> io::Result<Parsed<RunScores>> {
        let (file, options, mut answers) = (reading.file, reading.options, RunScores::new());
        let take = |mut record: Record<'_>| {
            reading.released.respell(&mut record.key.id);
            let key = match self.find(&record.key) {
                _ if self.keys.is_empty() => record.key.clone(),
                Ok(key) => key.clone(),
                Err(kind) => {
                    reading.count_rows(1, []);
                    return record.report(kind);
                }
            };
            record.visit(&mut reading);
            let Some(scores) = record.scores(SCORES) else {
                return;
            };
            match self.lacking(&scores, answers.first().map(|(_, it)| it)) {
                Some(aspect) => record.report_on(&NO_SCORE, aspect),
                None => record.insert(&mut answers, key, scores),
            }
        };
        let log = read_records(file, (RUN, Code::NoPredictions), options, take)?;
        // Every system of an id needs a score, which is more than covering the id.
        Ok(reading.finish(answers, log, |answers, _| {
            let missing = Vec::from_iter(
                self.keys
                    .iter()
                    .filter(|key| !answers.contains_key(*key))
                    .map(Key::to_string),
            );
            let count = missing.len();
            (count > 0).then(|| name_missing(&MISSING_ITEMS, missing, self.keys.len()).times(count))
        }))
    }

    /// Where the aspects are not known, every record must have those of the run's `first`.
    fn lacking<'a>(&'a self, scores: &'a Scores, first: Option<&'a Scores>) -> Option<&'a str> {
        let lacks = |scores: &Scores, aspect: &str| scores.of(aspect).is_none();
        let lacking = match (&self.aspects, first) {
            _ if scores.is_empty() => return Some("score"),
            (Some(aspects), _) => aspects.names.iter().find(|it| lacks(scores, it)),
            (None, Some(first)) => (first.aspects().find(|it| lacks(scores, it)))
                .or_else(|| scores.aspects().find(|it| lacks(first, it))),
            (None, None) => None,
        };
        lacking.map(String::as_str)
    }
}
