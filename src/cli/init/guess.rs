//! Which preset a gold file is for.

use anyhow::{Result, bail};

use crate::scoring::{Severity, Summary};

const ANNOTATED: &[&str] = &["pubtator", "bioc"];
const ANY: &[&str] = &[""];

/// Many presets can read a plain table, so each has words of which one must be in its account of
/// how it read the gold. The first preset to fit is taken. A preset for one corpus (true) must
/// also have nothing to warn of.
const SIGNS: [(&str, &[&str], bool); 16] = [
    ("drugprot", ANY, true),
    ("chemprot", ANY, true),
    ("conll", &["conll", "tagged tokens"], false),
    ("bc5cdr", ANNOTATED, true),
    ("ncbi-disease", ANNOTATED, true),
    ("nlm-chem", ANNOTATED, true),
    ("biored", ANNOTATED, true),
    ("brat", &["pubtator", "bioc", "brat"], false),
    ("bsc-spans", &["start = ", "spans = "], false),
    ("posology", &["\"query\", answer = \"entities\""], false),
    ("meta-eval", &["system = "], true),
    ("retrieval", &["grade = "], false),
    (
        "classification",
        &["\"label\"", "\"class\"", "\"category\""],
        false,
    ),
    (
        "multilabel",
        &["\"label\"", "\"labels\"", "\"codes\"", "mesh"],
        false,
    ),
    ("short-answers", &["\"answer"], false),
    ("generation", &["\"summary\"", "\"reference"], false),
];
/// For the message, where no sign settles it.
const GENERAL: [&str; 6] = [
    "classification",
    "multilabel",
    "linking",
    "retrieval",
    "short-answers",
    "generation",
];

/// `read` loads the gold with a preset, and gives None if that fails.
pub(super) fn preset(read: impl Fn(&str) -> Option<Summary>) -> Result<&'static str> {
    let fits = |&(preset, signs, is_of_a_corpus): &(&str, &[&str], bool)| {
        read(preset).is_some_and(|summary| {
            let account = summary.read_as.unwrap_or_default().to_lowercase();
            let warns = (summary.problems.iter()).any(|it| it.severity == Severity::Warning);
            signs.iter().any(|sign| account.contains(sign)) && !(is_of_a_corpus && warns)
        })
    };
    if let Some((preset, ..)) = SIGNS.into_iter().find(fits) {
        return Ok(preset);
    }
    match Vec::from_iter(GENERAL.into_iter().filter(|it| read(it).is_some()))[..] {
        [] => bail!(
            "no preset reads this gold as it is. Name one with --preset to see why; goldboard presets lists them. Relations also need --entities"
        ),
        ref able => bail!(
            "the gold's columns do not say what kind of task this is. Name it with --preset. These can read it: {}",
            able.join(", ")
        ),
    }
}
