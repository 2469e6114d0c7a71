//! The inputs that participants were given, and the checks of a run against them.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::json;

use super::Texts;
use super::assessment::one_line;
use super::judged::Scored;
use super::kind::Plan;
use super::records::{CONFLICTING, INPUTS, OUTPUTS, REPEATED, Record, UNKNOWN, read_records};
use super::reply::Shown;
use crate::scoring::UNRESOLVED;
use crate::scoring::formats::Objects;
use crate::scoring::log::Kind;
use crate::scoring::task::{HiddenHalf, Loader, ReleasedHalf};
use crate::scoring::wording::{code_span, counted, listed};
use crate::scoring::{
    Prediction, Problem, ReadOptions, RunFormat, Severity, Source, TaskError, TaskSpec,
};

/// These bound the work that one input can cause.
const MOST_CHARACTERS: usize = 50_000;
const MOST_SYSTEMS: usize = 50;

pub(super) const RUN: Objects = Objects {
    noun: "outputs",
    keys: "id and outputs",
    telling: &["id", "doc_id", "inputs", "outputs", "output"],
};

static TOO_LONG: Kind = Kind {
    severity: Severity::Error,
    code: "output-too-long",
    message: "Found {records} with too much to judge: {details}.",
    fix: "A record's outputs can have 50,000 characters, and an id can have 50 systems.",
};

static NO_OUTPUT: Kind = Kind {
    severity: Severity::Warning,
    code: "empty-output",
    message: "Found {records} whose output is empty or absent: {details}.",
    fix: "Put the generated text under outputs. An empty one scores 0.",
};

static STATES_SCORE: Kind = Kind {
    severity: Severity::Warning,
    code: "score-in-output",
    message: "Found {records} whose output states an overall score: {details}.",
    fix: "Leave that out. It is never taken for the judge's, and an output that leaves the judge's own in doubt scores 0.",
};

static NO_INPUT: Kind = Kind {
    severity: Severity::Error,
    code: "missing-input",
    message: "Found {records} with no inputs: {details}.",
    fix: "Give each the texts that outputs are made from, as in \"inputs\": {\"Article\": \"…\"}.",
};

static OTHER_INPUT: Kind = Kind {
    severity: Severity::Error,
    code: "duplicate-example",
    message: "Found {records} with the id of an earlier one, and other inputs: {details}.",
    fix: "Give each input an id of its own.",
};

/// By id, and then by system.
pub(super) type Outputs = IndexMap<String, BTreeMap<Option<String>, Texts>>;

#[derive(Debug)]
pub(super) struct Inputs {
    pub plan: Plan,
    /// None if no texts are released, and no gold has been read.
    pub by_id: Option<IndexMap<String, Texts>>,
}

impl Loader {
    pub(super) fn inputs(&mut self, source: &Source) -> Result<IndexMap<String, Texts>, TaskError> {
        let mut by_id = IndexMap::new();
        self.gauge_records(source, |mut record| {
            let Some(inputs) = record.texts(INPUTS, "Input") else {
                return;
            };
            match by_id.get(&record.key.id) {
                _ if inputs.is_empty() => record.report(&NO_INPUT),
                Some(earlier) if *earlier != inputs => record.report(&OTHER_INPUT),
                _ => drop(by_id.insert(record.key.id, inputs)),
            }
        })?;
        Ok(by_id)
    }
}

impl Inputs {
    pub fn load(
        plan: Plan,
        texts: Option<&Source>,
        loader: &mut Loader,
    ) -> Result<Self, TaskError> {
        let by_id = texts.map(|texts| loader.inputs(texts)).transpose()?;
        Ok(Self { plan, by_id })
    }

    /// The outputs of a run unless it is rejected, and its problems.
    pub fn read_run(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<Outputs>, Vec<Problem>)> {
        let mut all = Outputs::new();
        let take = |mut record: Record<'_>| {
            if (self.by_id.as_ref()).is_some_and(|known| !known.contains_key(&record.key.id)) {
                return record.report(&UNKNOWN);
            }
            let Some(outputs) = record.texts(OUTPUTS, "Output") else {
                return;
            };
            let of_id = all.entry(record.key.id.clone()).or_default();
            let length: usize = (outputs.keys().chain(outputs.values()))
                .map(|text| text.chars().count())
                .sum();
            match of_id.get(&record.key.system) {
                Some(earlier) if *earlier == outputs => return record.report(&REPEATED),
                Some(_) => return record.report(&CONFLICTING),
                None if length > MOST_CHARACTERS || of_id.len() == MOST_SYSTEMS => {
                    return record.report(&TOO_LONG);
                }
                None if is_blank(&outputs) => record.report(&NO_OUTPUT),
                None if Shown::new(&[&outputs]).state_a_score() => record.report(&STATES_SCORE),
                None => {}
            }
            of_id.insert(record.key.system, outputs);
        };
        let mut log = read_records(run, (RUN, "no-predictions"), options, take)?;
        if log.error_count() == 0
            && let Some(problem) = self.check_coverage(&all)
        {
            log.push(problem.in_file(run.name()));
        }
        Ok(((log.error_count() == 0).then_some(all), log.into_problems()))
    }

    fn check_coverage(&self, outputs: &Outputs) -> Option<Problem> {
        if outputs.is_empty() {
            return Some(Problem::error(
                "wrong-split",
                "No id of the run is among the task's.",
                "It is probably a run on another split. Make it from this task's inputs.",
            ));
        }
        if outputs.values().flat_map(BTreeMap::values).all(is_blank) {
            let fix = "Put each generated text under outputs.";
            return Some(Problem::error(
                "no-predictions",
                "No record has an output.",
                fix,
            ));
        }
        let inputs = self.by_id.as_ref()?;
        let missing = Vec::from_iter(inputs.keys().filter(|id| !outputs.contains_key(*id)));
        (!missing.is_empty()).then(|| {
            let all = counted(inputs.len() as u64, "input");
            let message = format!(
                "The run has no output for {} of {all}: {}.",
                missing.len(),
                listed(&missing)
            );
            let fix = "Add them. A scored input that is left out counts as 0.";
            Problem::new(Severity::Warning, "low-coverage", message, fix).times(missing.len())
        })
    }
}

fn is_blank(texts: &Texts) -> bool {
    texts.values().all(|text| text.trim().is_empty())
}

impl ReleasedHalf for Inputs {
    fn validate(&self, run: &Source, options: &ReadOptions) -> io::Result<Vec<Problem>> {
        Ok(self.read_run(run, options)?.1)
    }

    fn document_count(&self) -> Option<u64> {
        self.by_id.as_ref().map(|inputs| inputs.len() as u64)
    }

    fn document_ids(&self) -> Vec<String> {
        self.by_id
            .iter()
            .flat_map(|it| it.keys().cloned())
            .collect()
    }

    fn measures(&self) -> Vec<String> {
        [self.plan.list.measures(), vec![UNRESOLVED.to_owned()]].concat()
    }

    fn run_format(&self) -> RunFormat {
        let mut description = "A JSON array, or JSON Lines, with one object for each input: its \
            `id`, and your text under a heading in `outputs`. The inputs are the task's, whatever \
            the run says. Models score each text from 0 to 100 on:\n"
            .to_owned();
        for aspect in &self.plan.aspects {
            let definition = one_line(aspect.text("aspect_definition"));
            description += &format!("\n- {}: {definition}", code_span(aspect.name()));
        }
        let first = self.by_id.as_ref().and_then(|inputs| inputs.keys().next());
        let record =
            json!({"id": first.map_or("1", String::as_str), "outputs": {"Output": "Your text."}});
        RunFormat {
            description,
            examples: vec![
                ("JSON".to_owned(), format!("[\n  {record}\n]\n")),
                ("JSON Lines".to_owned(), format!("{record}\n")),
            ],
        }
    }

    fn predictions(
        &self,
        run: &Source,
        options: &ReadOptions,
        sink: &mut dyn FnMut(Prediction),
    ) -> io::Result<()> {
        for (id, systems) in self.read_run(run, options)?.0.unwrap_or_default() {
            let texts = systems.values().flat_map(Texts::values);
            Prediction::of_texts(&id, texts)
                .into_iter()
                .for_each(&mut *sink);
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
        Ok(Arc::new(Scored::load(self, spec, loader)?))
    }
}
