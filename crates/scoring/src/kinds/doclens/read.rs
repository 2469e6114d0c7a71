//! Reads the inputs that participants get, and checks a run against them.

use std::io;

use indexmap::IndexMap;

use super::method::Method;
use super::records::is_hidden;
use crate::engine::{FileRole, Loader, Parsed, Reading, insert_once};
use crate::index::DocumentId;
use crate::kinds::doclens::data::parts_of;
use crate::kinds::doclens::records::{RUN, Record, is_of, read_records};
use crate::kinds::doclens::text::citations::cited;
use crate::kinds::doclens::text::sections::has_header;
use crate::kinds::doclens::text::units::Input;
use crate::problems::catalogue::doclens::{
    CONFLICTING, NO_OUTPUT, NO_SECTIONS, OWN_CLAIMS, TOO_LONG, UNKNOWN_CITATION,
};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::{counted, listed, quoted};
use crate::problems::{Code, Problem, Severity, TaskError};

/// Far above any note. These bound the work that one output can cause.
const MAX_CHARACTERS: usize = 100_000;
const MAX_CITATIONS: usize = 2_000;
const MAX_SENTENCES: usize = 2_000;

/// For each example that a run answers, a text for each of the method's parts.
pub(super) type Outputs = IndexMap<String, Vec<String>>;

pub(super) fn inputs(
    method: Method,
    loader: &mut Loader,
) -> Result<IndexMap<String, Input>, TaskError> {
    let Some(texts) = loader.file(FileRole::Texts) else {
        return Ok(IndexMap::new());
    };
    let examples = loader.examples(&texts, method)?;
    let mut report = |problem: Problem| loader.report(FileRole::Texts, [problem]);
    let mut keys = examples
        .values()
        .flat_map(|example| example.record.fields.keys());
    if keys.any(|key| is_hidden(key)) {
        report(Problem::error(
            Code::GoldAsTexts,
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
            Code::UnnumberedTexts,
            "Some inputs have no markers, so participants cannot tell which numbers to cite.",
            "Number their parts [0], [1] and so on, or give only the gold: numbered inputs are then made from it.",
        ));
    }
    Ok(by_id)
}

pub(super) fn run(
    method: Method,
    inputs: &[Input],
    mut reading: Reading<'_>,
) -> io::Result<Parsed<Outputs>> {
    let (file, options, mut outputs) = (reading.file, reading.options, Outputs::new());
    let take = |mut record: Record, line: Line<'_>, log: &mut ProblemLog| {
        reading.released.respell(&mut record.id);
        let document = reading.find(DocumentId::name(&record.id), line, log);
        if reading.released.admits(document)
            && let Some(parts) = check(&record, method, inputs.get(document as usize), line, log)
        {
            reading.cover(document);
            if let Some(repeat) = insert_once(&mut outputs, record.id.clone(), parts, &CONFLICTING)
            {
                log.add_with(repeat, line, || quoted(&record.id));
            }
        }
    };
    let log = read_records(file, RUN, options, |key| is_of("output", key), take)?;
    Ok(reading.finish(outputs, log, |outputs, log| {
        let is_blank = outputs
            .values()
            .flatten()
            .all(|text| text.trim().is_empty());
        if is_blank {
            return Some(Problem::error(
                Code::NoPredictions,
                "No record has an output.",
                "Put each generated text under the key output.",
            ));
        }
        let mut texts = outputs.values().flatten();
        if texts.all(|text| cited(text, method.rules).is_empty()) {
            let problem = Problem::new(
                Severity::Warning,
                Code::NoCitations,
                "No output has a citation, so citation recall and citation precision are 0.",
                "In each sentence, cite the numbered parts of the input that it rests on, as in [0][3].",
            );
            log.push(problem.in_file(file.name()));
        }
        None
    }))
}

/// The parts of a record's output, unless it has none or they are too long.
fn check(
    record: &Record,
    method: Method,
    input: Option<&Input>,
    line: Line<'_>,
    log: &mut ProblemLog,
) -> Option<Vec<String>> {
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
    let citations = (whole.chars().count() <= MAX_CHARACTERS).then(|| cited(&whole, method.rules));
    let Some(citations) = citations.filter(|citations| {
        citations.len() <= MAX_CITATIONS && method.cut(&whole).len() <= MAX_SENTENCES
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

pub(super) fn without_input(ids: &[String]) -> Problem {
    let message = format!(
        "Found {} with no input: {}.",
        counted(ids.len() as u64, "example"),
        listed(ids)
    );
    let fix = "Give each the text that outputs are made from, under the key input.";
    Problem::error(Code::MissingInput, message, fix).times(ids.len())
}
