//! The references, joined to their inputs.

use indexmap::IndexMap;

use super::options::DocLens;
use super::read::without_input;
use crate::engine::{Corpus, FileRole, GoldCounts, Loader, Scorer};
use crate::judging::ReferenceClaims;
use crate::kinds::doclens::data::{Example, Part};
use crate::kinds::doclens::text::collapsed;
use crate::kinds::doclens::text::units::Input;
use crate::problems::wording::{counted, listed};
use crate::problems::{Code, Problem, Severity};

#[derive(Debug)]
pub(crate) struct Gold {
    /// All of the gold file's. Once it is settled, each has an input.
    pub(super) examples: IndexMap<String, Example>,
    pub(super) has_references: bool,
}

pub(super) fn settle(
    Scorer {
        corpus,
        gold,
        scope,
        ..
    }: &mut Scorer<DocLens>,
    loader: &mut Loader,
) {
    loader.report(FileRole::Gold, join_inputs(corpus, &mut gold.examples));
    let unreferenced = Vec::from_iter(
        scope
            .scored()
            .iter()
            .filter(|id| gold.examples[*id].reference.is_empty()),
    );
    gold.has_references = unreferenced.len() < scope.scored().len();
    if !unreferenced.is_empty() {
        loader.report(
            FileRole::Gold,
            [lacking_references(
                &unreferenced,
                gold.has_references,
                &corpus.kind,
            )],
        );
    }
}

pub(super) fn counts(scorer: &Scorer<DocLens>) -> GoldCounts {
    let (parts, method) = (scorer.claims_for_review(), scorer.kind().method);
    let count = |name: &str| {
        parts
            .iter()
            .filter(|part| part.section == name)
            .map(|part| part.claims.len() as u64)
            .sum()
    };
    let mut counts = GoldCounts::of_labels(
        method
            .parts()
            .iter()
            .map(|&name| (name.to_owned(), count(name)))
            .collect(),
    );
    counts.by_label.retain(|_| method.sections);
    counts
}

pub(super) fn lines(scorer: &Scorer<DocLens>) -> Vec<(String, String)> {
    let mut lines = Vec::new();
    for example in scorer.scored_examples() {
        for (name, part) in scorer.kind().method.parts().iter().zip(&example.reference) {
            let line = |what, text: &str| {
                (
                    example.record.id.clone(),
                    format!("{name} {what}: {}", collapsed(text)),
                )
            };
            lines.push(line("reference", &part.text));
            lines.extend(
                scorer
                    .claims_at_hand(part)
                    .iter()
                    .map(|claim| line("claim", claim)),
            );
        }
    }
    lines
}

impl Scorer<DocLens> {
    pub(super) fn scored_examples(&self) -> impl Iterator<Item = &Example> {
        self.scope.scored().iter().map(|id| &self.gold.examples[id])
    }

    /// A reference that its input quotes is released with it, and so is left out.
    pub(super) fn references(&self) -> Vec<&str> {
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

    /// As they are supplied, or else as rules find them, which a chat judge may yet replace.
    pub(super) fn claims_at_hand(&self, part: &Part) -> Vec<String> {
        match &part.claims {
            _ if self.kind().method.compares_questions() => vec![part.text.clone()],
            Some(claims) => claims.clone(),
            None => self.kind().splitting().claims(&part.text),
        }
    }

    pub fn claims_for_review(&self) -> Vec<ReferenceClaims> {
        let names = self.kind().method.parts();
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
fn join_inputs(corpus: &Corpus<DocLens>, examples: &mut IndexMap<String, Example>) -> Vec<Problem> {
    let (mut lacking, mut differing) = (Vec::new(), Vec::new());
    for (id, example) in examples {
        if !corpus.documents.is_empty() {
            let given = corpus.find(id).map(|index| corpus.inputs[index].clone());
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
        Problem::new(Severity::Warning, Code::DifferentInputs, message, fix).times(differing.len())
    });
    let lacking = (!lacking.is_empty()).then(|| without_input(&lacking));
    lacking.into_iter().chain(differing).collect()
}

fn lacking_references(ids: &[&str], others_have: bool, kind: &DocLens) -> Problem {
    let ranks_by_claims = kind.rank_by.iter().any(|name| name.starts_with("claim"));
    if !others_have && !ranks_by_claims {
        return Problem::new(
            Severity::Note,
            Code::NoReferences,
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
    Problem::error(Code::MissingReference, message, fix).times(ids.len())
}
