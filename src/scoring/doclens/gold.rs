//! The references, joined to their inputs.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::claims::sentences_as_claims;
use super::data::{Example, Part};
use super::released::{Inputs, without_input};
use super::text::collapsed;
use super::text::units::Input;
use crate::scoring::index::in_id_order;
use crate::scoring::task::{HiddenHalf, JudgedHalf, Loader, ReleasedHalf};
use crate::scoring::wording::{counted, listed};
use crate::scoring::{
    FileRole, JudgeError, Problem, ReadOptions, Severity, Source, Tallies, TaskError, TaskSpec,
};

/// The claims of one reference, or of one section of it, for an organizer to review.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ReferenceClaims {
    pub example: String,
    /// `full` if references are not divided.
    pub section: String,
    pub claims: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Gold {
    pub inputs: Arc<Inputs>,
    /// All of the gold file's, each with an input.
    pub examples: IndexMap<String, Example>,
    /// Sorted ids among `examples`.
    pub scored: Arc<[String]>,
    pub has_references: bool,
}

impl Gold {
    pub fn load(
        released: Arc<Inputs>,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Self, TaskError> {
        let source = spec.required(FileRole::Gold)?;
        let mut examples = loader.examples(source, released.plan.method)?;
        let mut scored: Vec<_> = match spec.files.get(&FileRole::Documents) {
            Some(list) => loader.listed_ids(list, |id| examples.contains_key(id))?,
            None => examples.keys().cloned().collect(),
        };
        scored.sort();
        scored.dedup();
        let mut problems = join_inputs(&released, &mut examples);
        let unreferenced: Vec<_> = scored
            .iter()
            .filter(|id| examples[*id].reference.is_empty())
            .collect();
        let has_references = unreferenced.len() < scored.len();
        if !unreferenced.is_empty() {
            problems.push(lacking_references(&unreferenced, has_references, &released));
        }
        let problems = problems
            .into_iter()
            .map(|problem| problem.in_file(source.name()));
        loader.problems.extend(problems);
        let inputs = match released.by_id {
            Some(_) => released,
            None => {
                let input =
                    |(id, example): (&String, &Example)| Some((id.clone(), example.input.clone()?));
                Arc::new(Inputs {
                    plan: released.plan.clone(),
                    by_id: Some(in_id_order(examples.iter().filter_map(input).collect())),
                })
            }
        };
        Ok(Self {
            inputs,
            examples,
            scored: scored.into(),
            has_references,
        })
    }

    pub fn scored_examples(&self) -> impl Iterator<Item = &Example> {
        self.scored.iter().map(|id| &self.examples[id])
    }

    /// As they are supplied, or else the sentences, which a chat judge may yet replace.
    pub fn claims_at_hand(&self, part: &Part) -> Vec<String> {
        match &part.claims {
            _ if self.inputs.plan.method.compares_questions() => vec![part.text.clone()],
            Some(claims) => claims.clone(),
            None => sentences_as_claims(&part.text),
        }
    }

    pub fn claims_for_review(&self) -> Vec<ReferenceClaims> {
        let names = self.inputs.plan.method.parts();
        let parts = self.scored_examples().flat_map(|example| {
            names
                .iter()
                .zip(&example.reference)
                .map(|(name, part)| ReferenceClaims {
                    example: example.record.id.clone(),
                    section: (*name).to_owned(),
                    claims: self.claims_at_hand(part),
                })
        });
        parts.filter(|part| !part.claims.is_empty()).collect()
    }
}

/// Released inputs replace the gold's own, since participants cite those.
fn join_inputs(released: &Inputs, examples: &mut IndexMap<String, Example>) -> Vec<Problem> {
    let (mut lacking, mut differing) = (Vec::new(), Vec::new());
    for (id, example) in examples {
        if let Some(inputs) = &released.by_id {
            let given = inputs.get(id).cloned();
            let units = |input: &Option<Input>| input.as_ref().map(|input| input.units.clone());
            if given.is_some() && example.input.is_some() && units(&given) != units(&example.input)
            {
                differing.push(id.clone());
            }
            example.input = given;
        }
        if example.input.is_none() {
            lacking.push(id.clone());
        }
    }
    let differing = (!differing.is_empty()).then(|| {
        let message = format!(
            "These inputs differ from the released ones: {}.",
            listed(&differing)
        );
        let fix = "Check that both files are of the same version. The released inputs are used.";
        Problem::new(Severity::Warning, "different-inputs", message, fix).times(differing.len())
    });
    let lacking = (!lacking.is_empty()).then(|| without_input(&lacking));
    lacking.into_iter().chain(differing).collect()
}

fn lacking_references(ids: &[&String], others_have: bool, released: &Inputs) -> Problem {
    let ranks_by_claims = released
        .plan
        .rank_by
        .iter()
        .any(|name| name.starts_with("claim"));
    if !others_have && !ranks_by_claims {
        return Problem::new(
            Severity::Note,
            "no-references",
            "No example has a reference, so only citations are scored.",
            "To score claims too, put each reference text under the key reference.",
        );
    }
    let message = format!(
        "Found {} with no reference: {}.",
        counted(ids.len() as u64, "scored example"),
        listed(ids)
    );
    let fix = "Give every scored example a reference. To score only citations, give none, and rank by no claim measure.";
    Problem::error("missing-reference", message, fix).times(ids.len())
}

impl HiddenHalf for Gold {
    fn tally(&self, _: &Source, _: &ReadOptions) -> io::Result<(Option<Tallies>, Vec<Problem>)> {
        Err(JudgeError::no_judge().into())
    }

    fn judged(&self) -> Option<&dyn JudgedHalf> {
        Some(self)
    }

    fn measures(&self) -> Vec<String> {
        let names = self.inputs.plan.measures(self.has_references);
        names.into_iter().map(str::to_owned).collect()
    }

    fn released(&self) -> &dyn ReleasedHalf {
        &*self.inputs
    }

    fn scored_documents(&self) -> &[String] {
        &self.scored
    }

    fn gold_counts(&self) -> (u64, Vec<(String, u64)>) {
        let parts = self.claims_for_review();
        let count = |name: &str| -> u64 {
            let in_section = parts.iter().filter(|part| part.section == name);
            in_section.map(|part| part.claims.len() as u64).sum()
        };
        let method = self.inputs.plan.method;
        let mut sections: Vec<_> = method
            .parts()
            .iter()
            .map(|&name| (name.to_owned(), count(name)))
            .collect();
        let total = sections.iter().map(|(_, claims)| claims).sum();
        sections.retain(|_| method.sections);
        (total, sections)
    }

    fn gold_lines(&self) -> BTreeSet<String> {
        let names = self.inputs.plan.method.parts();
        let mut lines = BTreeSet::new();
        for example in self.scored_examples() {
            for (name, part) in names.iter().zip(&example.reference) {
                let line = |what, text: &str| {
                    format!("{} {name} {what}: {}", example.record.id, collapsed(text))
                };
                lines.insert(line("reference", &part.text));
                lines.extend(
                    self.claims_at_hand(part)
                        .iter()
                        .map(|claim| line("claim", claim)),
                );
            }
        }
        lines
    }

    /// A reference that its input quotes is released with it.
    fn passages(&self) -> Vec<&str> {
        let each = self.scored_examples().flat_map(|example| {
            let texts = example.reference.iter().map(|part| part.text.as_str());
            texts.filter(|text| {
                example
                    .input
                    .as_ref()
                    .is_none_or(|it| !it.text.contains(text))
            })
        });
        each.collect()
    }

    fn derived_texts(&self) -> Option<(&'static str, Vec<u8>)> {
        let inputs = self.inputs.by_id.as_ref()?.iter();
        let records = inputs.map(|(id, input)| json!({"example_id": id, "input": input.text}));
        Some((
            "inputs.json",
            format!("{:#}\n", records.collect::<Value>()).into_bytes(),
        ))
    }
}
