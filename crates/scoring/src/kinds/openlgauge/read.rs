//! Reads a task's inputs, and checks a run against them.

use std::collections::BTreeMap;
use std::io;

use indexmap::IndexMap;

use super::reply::Shown;
use crate::engine::{Loader, Parsed, Reading};
use crate::formats::Objects;
use crate::input::Source;
use crate::judging::Texts;
use crate::kinds::aspects::records::{
    ID, INPUT, INPUTS, OUTPUT, OUTPUTS, Record, SYSTEM, read_records, schema,
};
use crate::problems::catalogue::aspects::{
    CONFLICTING, NO_INPUT, NO_OUTPUT, OTHER_INPUT, STATES_SCORE, TOO_LONG,
};
use crate::problems::catalogue::repeats::REPEATED_RECORD;
use crate::problems::{Code, Problem, TaskError};

/// These bound the work that one input can cause.
const MAX_CHARACTERS: usize = 50_000;
const MAX_SYSTEMS: usize = 50;

pub(super) const RUN: Objects = Objects {
    schema: schema("outputs", &[ID, SYSTEM, INPUT, OUTPUT]),
    keys: "id and outputs",
    marker_keys: &["id", "doc_id", "inputs", "outputs", "output"],
};

/// By id, and then by system.
pub(super) type Outputs = IndexMap<String, BTreeMap<Option<String>, Texts>>;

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

pub(super) fn run(mut reading: Reading<'_>) -> io::Result<Parsed<Outputs>> {
    let (file, options, mut all) = (reading.file, reading.options, Outputs::new());
    let take = |mut record: Record<'_>| {
        let Some(outputs) = record
            .visit(&mut reading)
            .then(|| record.texts(OUTPUTS, "Output"))
            .flatten()
        else {
            return;
        };
        let of_id = all.entry(record.key.id.clone()).or_default();
        let length: usize = outputs
            .keys()
            .chain(outputs.values())
            .map(|text| text.chars().count())
            .sum();
        match of_id.get(&record.key.system) {
            Some(earlier) if *earlier == outputs => return record.report(&REPEATED_RECORD),
            Some(_) => return record.report(&CONFLICTING),
            None if length > MAX_CHARACTERS || of_id.len() == MAX_SYSTEMS => {
                return record.report(&TOO_LONG);
            }
            None if is_blank(&outputs) => record.report(&NO_OUTPUT),
            None if Shown::new(&[&outputs]).state_a_score() => record.report(&STATES_SCORE),
            None => {}
        }
        of_id.insert(record.key.system, outputs);
    };
    let log = read_records(file, (RUN, Code::NoPredictions), options, take)?;
    Ok(reading.finish(all, log, |all, _| {
        let is_blank = all.values().flat_map(BTreeMap::values).all(is_blank);
        is_blank.then(|| {
            Problem::error(
                Code::NoPredictions,
                "No record has an output.",
                "Put each generated text under outputs.",
            )
        })
    }))
}

fn is_blank(texts: &Texts) -> bool {
    texts.values().all(|text| text.trim().is_empty())
}
