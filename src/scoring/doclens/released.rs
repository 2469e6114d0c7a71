//! The inputs that participants were given, and the checks of a run against them.

use std::io;
use std::sync::Arc;

use indexmap::IndexMap;

use super::data::parts_of;
use super::gold::Gold;
use super::kind::{Plan, is_hidden};
use super::records::{RUN, Record, is_of, read_records};
use super::text::citations::cited;
use super::text::sections::has_header;
use super::text::units::Input;
use crate::scoring::log::{Kind, Line, Log};
use crate::scoring::task::{HiddenHalf, Loader, ReleasedHalf};
use crate::scoring::wording::{counted, listed, quoted};
use crate::scoring::{
    Prediction, Problem, ReadOptions, RunFormat, Severity, Source, TaskError, TaskSpec,
};

/// Far above any note. These bound the work that one output can cause.
const MOST_CHARACTERS: usize = 100_000;
const MOST_CITATIONS: usize = 2_000;
const MOST_SENTENCES: usize = 2_000;

static TOO_LONG: Kind = Kind {
    severity: Severity::Error,
    code: "output-too-long",
    message: "Found {records} whose output is too long to judge: {details}.",
    fix: "An output can have up to 100,000 characters, 2,000 sentences and 2,000 citations.",
};

static CONFLICTING: Kind = Kind {
    severity: Severity::Error,
    code: "duplicate-example",
    message: "Found {records} giving a second, different output for an example: {details}.",
    fix: "Keep one output for each example.",
};

static REPEATED: Kind = Kind {
    severity: Severity::Note,
    code: "duplicate-rows",
    message: "Found {records} repeating an earlier one. Each counts once.",
    fix: "Nothing to do, unless another id was meant.",
};

static UNKNOWN_EXAMPLE: Kind = Kind {
    severity: Severity::Warning,
    code: "unknown-document",
    message: "Ignored {records} whose id is not among the inputs: {details}.",
    fix: "Check that the run was made from this task's inputs.",
};

static NO_OUTPUT: Kind = Kind {
    severity: Severity::Warning,
    code: "empty-output",
    message: "Found {records} whose output is empty or absent: {details}.",
    fix: "Put the generated text under the key output. An empty one earns nothing.",
};

static NO_SECTIONS: Kind = Kind {
    severity: Severity::Warning,
    code: "no-sections",
    message: "Found {records} whose output has no section header, so that all of it is taken for the first section: {details}.",
    fix: "Start the sections with HISTORY OF PRESENT ILLNESS, PHYSICAL EXAM, RESULTS and ASSESSMENT AND PLAN, each alone on its line and without Markdown.",
};

static UNKNOWN_CITATION: Kind = Kind {
    severity: Severity::Warning,
    code: "unknown-citation",
    message: "Found {records} citing a number that the input lacks: {details}.",
    fix: "Cite the input's own markers, which start at [0]. Such a sentence counts as unsupported.",
};

static OWN_CLAIMS: Kind = Kind {
    severity: Severity::Note,
    code: "ignored-fields",
    message: "Ignored the references or claims in {records}.",
    fix: "Nothing to do. References come from the task, and claims are extracted from the output.",
};

/// For each example that a run answers, a text for each of the method's parts.
pub(super) type Outputs = IndexMap<String, Vec<String>>;

#[derive(Debug)]
pub(super) struct Inputs {
    pub plan: Plan,
    /// None if no texts are released, and no gold has been read.
    pub by_id: Option<IndexMap<String, Input>>,
}

impl Inputs {
    pub fn load(
        plan: Plan,
        texts: Option<&Source>,
        loader: &mut Loader,
    ) -> Result<Self, TaskError> {
        let Some(texts) = texts else {
            return Ok(Self { plan, by_id: None });
        };
        let examples = loader.examples(texts, plan.method)?;
        let mut report = |problem: Problem| loader.problems.push(problem.in_file(texts.name()));
        let mut keys = examples
            .values()
            .flat_map(|example| example.record.fields.keys());
        if keys.any(|key| is_hidden(key)) {
            report(Problem::error(
                "gold-as-texts",
                "This file holds references, but is given as the texts, which participants can download.",
                "Give a file of inputs alone, or none.",
            ));
        }
        let mut by_id = IndexMap::new();
        let mut lacking = Vec::new();
        for (id, example) in examples {
            match example.input {
                Some(input) => drop(by_id.insert(id, input)),
                None => lacking.push(id),
            }
        }
        if !lacking.is_empty() {
            report(without_input(&lacking));
        }
        if by_id.values().any(|input| input.was_numbered) {
            report(Problem::new(
                Severity::Warning,
                "unnumbered-texts",
                "Some inputs have no markers, so participants cannot tell which numbers to cite.",
                "Number their parts [0], [1] and so on, or give only the gold: numbered inputs are then made from it.",
            ));
        }
        Ok(Self {
            plan,
            by_id: Some(by_id),
        })
    }

    /// The outputs of a run unless it is rejected, and its problems.
    pub fn read_run(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<Outputs>, Vec<Problem>)> {
        let mut outputs = Outputs::new();
        let mut known = 0;
        let take = |record: Record, line: Line<'_>, log: &mut Log| {
            let input = self.by_id.as_ref().map(|inputs| inputs.get(&record.id));
            if input == Some(None) {
                return log.add_with(&UNKNOWN_EXAMPLE, line, || quoted(&record.id));
            }
            known += 1;
            let Some(parts) = self.check(&record, input.flatten(), line, log) else {
                return;
            };
            match outputs.get(&record.id) {
                Some(earlier) if *earlier == parts => log.add(&REPEATED, line),
                Some(_) => log.add_with(&CONFLICTING, line, || quoted(&record.id)),
                None => drop(outputs.insert(record.id, parts)),
            }
        };
        let mut log = read_records(run, RUN, options, |key| is_of("output", key), take)?;
        if log.error_count() == 0
            && let Some(problem) = self.check_coverage(&outputs, known)
        {
            log.push(problem.in_file(run.name()));
        }
        Ok((
            (log.error_count() == 0).then_some(outputs),
            log.into_problems(),
        ))
    }

    fn check(
        &self,
        record: &Record,
        input: Option<&Input>,
        line: Line<'_>,
        log: &mut Log,
    ) -> Option<Vec<String>> {
        let method = self.plan.method;
        let id = || quoted(&record.id);
        if record
            .fields
            .keys()
            .any(|key| is_hidden(key) || key.starts_with("subclaims_"))
        {
            log.add(&OWN_CLAIMS, line);
        }
        let parts = parts_of(record, "output", method);
        let whole = parts.as_deref().unwrap_or_default().join("\n");
        if whole.trim().is_empty() {
            log.add_with(&NO_OUTPUT, line, id);
        } else if method.sections
            && record
                .text("output")
                .is_some_and(|it| it.trim() == whole.trim())
            && !has_header(&whole, method.rules)
        {
            log.add_with(&NO_SECTIONS, line, id);
        }
        let citations =
            (whole.chars().count() <= MOST_CHARACTERS).then(|| cited(&whole, method.rules));
        let Some(citations) = citations.filter(|citations| {
            citations.len() <= MOST_CITATIONS && method.cut(&whole).len() <= MOST_SENTENCES
        }) else {
            log.add_with(&TOO_LONG, line, id);
            return None;
        };
        if let Some(input) = input
            && let Some(number) = citations
                .iter()
                .find(|&&number| number as usize >= input.units.len())
        {
            log.add_with(&UNKNOWN_CITATION, line, || {
                format!("[{number}] in {}", id())
            });
        }
        parts
    }

    fn check_coverage(&self, outputs: &Outputs, known: usize) -> Option<Problem> {
        if known == 0 {
            return Some(Problem::error(
                "wrong-split",
                "No example of the run is among the task's inputs.",
                "It is probably a run on another split. Make it from this task's inputs.",
            ));
        }
        if outputs
            .values()
            .flatten()
            .all(|text| text.trim().is_empty())
        {
            return Some(Problem::error(
                "no-predictions",
                "No record has an output.",
                "Put each generated text under the key output.",
            ));
        }
        let inputs = self.by_id.as_ref()?;
        let missing: Vec<_> = inputs
            .keys()
            .filter(|id| !outputs.contains_key(*id))
            .collect();
        (!missing.is_empty()).then(|| {
            let message = format!(
                "The run has no output for {} of {}: {}.",
                missing.len(),
                counted(inputs.len() as u64, "input"),
                listed(&missing)
            );
            let fix = match self.plan.method.is_exact() {
                true => "Add them. A scored example that is left out counts against the run.",
                false => "Add them. Under official rules only the others are scored, so this run is not comparable with a whole one.",
            };
            Problem::new(Severity::Warning, "low-coverage", message, fix).times(missing.len())
        })
    }
}

pub(super) fn without_input(ids: &[String]) -> Problem {
    let message = format!(
        "Found {} with no input: {}.",
        counted(ids.len() as u64, "example"),
        listed(ids)
    );
    let fix = "Give each the text that outputs are made from, under the key input.";
    Problem::error("missing-input", message, fix).times(ids.len())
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
        self.plan
            .measures(true)
            .into_iter()
            .map(str::to_owned)
            .collect()
    }

    fn run_format(&self) -> RunFormat {
        let mut description = "A JSON array, or JSON Lines, with one object for each input: its \
            `example_id`, and your text as `output`. In each sentence, cite the numbered parts of \
            the input that it rests on, as in `[0][3]`. Other keys are ignored."
            .to_owned();
        let method = self.plan.method;
        if method.sections {
            description += "\n\nEach section is compared with the same section of the reference. \
                Start them with `HISTORY OF PRESENT ILLNESS`, `PHYSICAL EXAM`, `RESULTS` and \
                `ASSESSMENT AND PLAN`, each alone on its line.";
            if !method.is_exact() {
                description += " Do not mark them up with Markdown.";
            }
        }
        let first = self.by_id.as_ref().and_then(|inputs| inputs.keys().next());
        let output = match method.compares_questions() {
            true => "What can I take for a dry cough? [0]",
            false => "The patient has a dry cough [0]. She has no fever [0].",
        };
        let record =
            serde_json::json!({"example_id": first.map_or("1", String::as_str), "output": output});
        RunFormat {
            description,
            examples: vec![
                ("JSON".to_owned(), format!("[\n  {record}\n]\n")),
                ("JSON Lines".to_owned(), format!("{record}\n")),
            ],
        }
    }

    fn text(&self, document: &str) -> io::Result<Option<String>> {
        let input = self.by_id.as_ref().and_then(|inputs| inputs.get(document));
        Ok(input.map(|input| input.text.clone()))
    }

    fn predictions(
        &self,
        run: &Source,
        options: &ReadOptions,
        sink: &mut dyn FnMut(Prediction),
    ) -> io::Result<()> {
        let outputs = self.read_run(run, options)?.0.unwrap_or_default();
        let each = outputs
            .iter()
            .filter_map(|(id, parts)| Prediction::of_texts(id, parts));
        each.for_each(sink);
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
