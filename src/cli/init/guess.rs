//! Which preset a gold file is for.

use anyhow::{Result, bail};

use crate::scoring::{Severity, Summary};

const ANNOTATED: &[&str] = &["pubtator", "bioc"];
const ANY: &[&str] = &[""];

/// Many presets can read a plain table, so each has words of which one must be in its account of
/// how it read the gold. The first preset to fit is taken. Where the words alone say too
/// little (true), it must also have nothing to warn of.
const SIGNS: [(&str, &[&str], bool); 17] = [
    ("drugprot", ANY, true),
    ("chemprot", ANY, true),
    ("conll", &["conll", "tagged tokens"], false),
    ("bc5cdr", ANNOTATED, true),
    ("ncbi-disease", ANNOTATED, true),
    ("nlm-chem", ANNOTATED, true),
    ("biored", ANNOTATED, true),
    ("brat", ANNOTATED, true),
    ("brat", &["brat"], false),
    ("bsc-spans", &["start = ", "spans = "], false),
    ("posology", &["\"query\", answer = \"entities\""], false),
    ("meta-eval", &["system = "], true),
    ("retrieval", &["grade = \"", "grade = column 4"], false),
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
const GENERAL: [&str; 9] = [
    "classification",
    "multilabel",
    "linking",
    "retrieval",
    "short-answers",
    "generation",
    "bsc-spans",
    "bc5cdr",
    "biored",
];

/// `read` loads the gold with a preset, and gives None if that fails.
pub(super) fn preset(read: impl Fn(&str) -> Option<Summary>) -> Result<&'static str> {
    let fits = |&(preset, signs, must_be_clean): &(&str, &[&str], bool)| {
        read(preset).is_some_and(|summary| {
            let is_plausible = is_plausible(preset, &summary);
            let account = summary.read_as.unwrap_or_default().to_lowercase();
            let warns = (summary.problems.iter()).any(|it| it.severity == Severity::Warning);
            is_plausible
                && signs.iter().any(|sign| account.contains(sign))
                && !(must_be_clean && warns)
        })
    };
    if let Some((preset, ..)) = SIGNS.into_iter().find(fits) {
        return Ok(preset);
    }
    let able = Vec::from_iter(GENERAL.into_iter().filter(|it| read(it).is_some()));
    let hint = match able.is_empty() {
        true => String::new(),
        false => format!(" As it is, it can be read by: {}.", able.join(", ")),
    };
    bail!(
        "the gold does not show what kind of task it is for.{hint}\n\
        Name the kind with --preset, and Goldboard will say what else it needs. goldboard presets lists them. Relations also need --entities."
    )
}

/// Decimals are ratings, and a class with a separator in it is a list of labels.
fn is_plausible(preset: &str, summary: &Summary) -> bool {
    let mut labels = summary.labels.iter().map(|(label, _)| label);
    let is_decimal = |label: &String| label.contains('.') && label.parse::<f64>().is_ok();
    match preset {
        "classification" => !labels.any(|it| it.contains([';', '|']) || is_decimal(it)),
        "multilabel" => summary.labels.is_empty() || !labels.all(|it| it.parse::<f64>().is_ok()),
        _ => true,
    }
}
