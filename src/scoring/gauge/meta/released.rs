//! The items that participants were given, and the checks of a run against them.

use std::io;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value, json};

use super::Plan;
use super::gold::Gold;
use crate::scoring::formats::Objects;
use crate::scoring::gauge::aspect_list::AspectList;
use crate::scoring::gauge::records::{
    CONFLICTING, Key, RATINGS, REPEATED, Record, SCORES, Scores, UNKNOWN, first_of, read_records,
};
use crate::scoring::log::Kind;
use crate::scoring::task::{HiddenHalf, Loader, ReleasedHalf};
use crate::scoring::wording::{code_span, counted, listed};
use crate::scoring::{
    Prediction, Problem, ReadOptions, RunFormat, Severity, Source, TaskError, TaskSpec,
};

pub(super) const RUN: Objects = Objects {
    noun: "scores",
    keys: "id, system and score",
    telling: &["id", "doc_id", "score", "scores", "predict_scores"],
};

static NO_SCORE: Kind = Kind {
    severity: Severity::Error,
    code: "missing-score",
    message: "Found {records} lacking a score: {details}.",
    fix: "Under score, give a number for each aspect, or one number that stands for them all.",
};

static WHICH_SYSTEM: Kind = Kind {
    severity: Severity::Error,
    code: "missing-system",
    message: "Found {records} naming no system, for an id that several systems share: {details}.",
    fix: "Copy system from each of the task's records.",
};

static RATED: Kind = Kind {
    severity: Severity::Error,
    code: "gold-as-texts",
    message: "Found {records} with ratings in the texts, which participants can download: {details}.",
    fix: "Give the records without their score, or give no texts.",
};

pub(super) type Answers = IndexMap<Key, Scores>;

#[derive(Debug)]
pub(super) struct Items {
    pub plan: Plan,
    /// None unless the settings or the released records name them.
    pub aspects: Option<AspectList>,
    /// None if no texts are released, and no gold has been read.
    pub keys: Option<Keys>,
}

#[derive(Debug)]
pub(super) struct Keys {
    pub all: IndexSet<Key>,
    /// For each id, the place of its item, unless it has several.
    only: HashMap<String, Option<usize>>,
}

impl FromIterator<Key> for Keys {
    fn from_iter<I: IntoIterator<Item = Key>>(keys: I) -> Self {
        let (all, mut only) = (IndexSet::<Key>::from_iter(keys), HashMap::default());
        for (place, key) in all.iter().enumerate() {
            let entry = only.entry(key.id.clone());
            entry.and_modify(|it| *it = None).or_insert(Some(place));
        }
        Self { all, only }
    }
}

impl Keys {
    /// Where an id has one item, either side can leave its system out.
    fn find(&self, key: &Key) -> Result<&Key, &'static Kind> {
        if let Some(known) = self.all.get(key) {
            return Ok(known);
        }
        match self
            .only
            .get(&key.id)
            .map(|only| only.map(|it| &self.all[it]))
        {
            Some(Some(only)) if only.system.is_none() || key.system.is_none() => Ok(only),
            Some(None) if key.system.is_none() => Err(&WHICH_SYSTEM),
            _ => Err(&UNKNOWN),
        }
    }
}

impl Items {
    pub fn load(
        plan: Plan,
        texts: Option<&Source>,
        loader: &mut Loader,
    ) -> Result<Self, TaskError> {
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
            let problem = Problem::new(Severity::Warning, "unnamed-aspects", message, fix);
            loader.problems.push(problem.in_file(texts.name()));
        }
        Ok(Self {
            plan,
            aspects,
            keys: texts.map(|_| keys.into_iter().collect()),
        })
    }

    /// The scores of a run unless it is rejected, and its problems.
    pub fn read_run(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<Answers>, Vec<Problem>)> {
        let mut answers = Answers::new();
        let take = |mut record: Record<'_>| {
            let key = match self.keys.as_ref().map(|keys| keys.find(&record.key)) {
                Some(Err(kind)) => return record.report(kind),
                Some(Ok(key)) => key.clone(),
                None => record.key.clone(),
            };
            let Some(scores) = record.scores(SCORES) else {
                return;
            };
            if let Some(aspect) = self.lacking(&scores, answers.first().map(|(_, it)| it)) {
                return record.report_on(&NO_SCORE, aspect);
            }
            match answers.get(&key) {
                Some(earlier) if *earlier == scores => record.report(&REPEATED),
                Some(_) => record.report(&CONFLICTING),
                None => drop(answers.insert(key, scores)),
            }
        };
        let mut log = read_records(run, (RUN, "no-predictions"), options, take)?;
        if log.error_count() == 0
            && let Some(problem) = self.check_coverage(&answers)
        {
            log.push(problem.in_file(run.name()));
        }
        let answers = (log.error_count() == 0).then_some(answers);
        Ok((answers, log.into_problems()))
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

    fn check_coverage(&self, answers: &Answers) -> Option<Problem> {
        if answers.is_empty() {
            return Some(Problem::error(
                "wrong-split",
                "No record of the run is among the task's.",
                "It is probably a run on another split. Make it from this task's records.",
            ));
        }
        let keys = &self.keys.as_ref()?.all;
        let missing = keys.iter().filter(|key| !answers.contains_key(*key));
        let missing: Vec<_> = missing.map(Key::to_string).collect();
        (!missing.is_empty()).then(|| {
            let message = format!(
                "The run has no score for {} of {}: {}.",
                missing.len(),
                counted(keys.len() as u64, "item"),
                listed(&missing)
            );
            let fix = "Score every item. Correlations over different items cannot be compared.";
            Problem::error("missing-item", message, fix).times(missing.len())
        })
    }
}

impl ReleasedHalf for Items {
    fn validate(&self, run: &Source, options: &ReadOptions) -> io::Result<Vec<Problem>> {
        Ok(self.read_run(run, options)?.1)
    }

    fn document_count(&self) -> Option<u64> {
        self.keys.as_ref().map(|keys| keys.only.len() as u64)
    }

    fn measures(&self) -> Vec<String> {
        self.aspects.iter().flat_map(AspectList::measures).collect()
    }

    fn run_format(&self) -> RunFormat {
        let names = self.aspects.as_ref().map_or(&[][..], |it| &it.names);
        let mut description = "A JSON array, or JSON Lines, with one object for each record of \
            the data: its `id`, its `system` if it has one, and your metric's `score`. That is a \
            number for each aspect, or one number for them all. Any scale will do, as long as \
            higher is better. A run that leaves a record out is rejected."
            .to_owned();
        if !names.is_empty() {
            let spans: Vec<_> = names.iter().map(|name| code_span(name)).collect();
            description += &format!("\n\nThe aspects: {}.", spans.join(", "));
        }
        let first = self.keys.as_ref().and_then(|keys| keys.all.first());
        let mut record = first.map_or(json!({"id": "1"}), |key| json!(key));
        let scores: Map<_, _> = names.iter().map(|it| (it.clone(), json!(0.8))).collect();
        record["score"] = match scores.is_empty() {
            true => json!(0.8),
            false => scores.into(),
        };
        RunFormat {
            description,
            examples: vec![("One line of JSON Lines".to_owned(), format!("{record}\n"))],
        }
    }

    fn predictions(
        &self,
        run: &Source,
        options: &ReadOptions,
        sink: &mut dyn FnMut(Prediction),
    ) -> io::Result<()> {
        for (key, scores) in self.read_run(run, options)?.0.unwrap_or_default() {
            let each = match &self.aspects {
                Some(aspects) => {
                    json!(Vec::from_iter(aspects.names.iter().map(|it| scores.of(it))))
                }
                None => json!(scores),
            };
            sink(Prediction {
                document: key.to_string(),
                key: each.to_string(),
            });
        }
        Ok(())
    }

    fn can_vote(&self) -> bool {
        false
    }

    fn with_gold(
        self: Arc<Self>,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn HiddenHalf>, TaskError> {
        Ok(Arc::new(Gold::load(self, spec, loader)?))
    }
}
