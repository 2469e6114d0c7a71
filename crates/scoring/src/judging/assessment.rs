//! What the judges made of an output.

use std::fmt::Write;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// From a heading to a text, in the order in which they are shown.
pub type Texts = IndexMap<String, String>;

/// One output, on each aspect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutputVerdicts {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub system: Option<String>,
    pub outputs: Texts,
    pub aspects: Vec<Assessment>,
}

/// One output on one aspect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    pub aspect: String,
    /// From 0 to 100: the mean of the annotators that resolved, if any did.
    pub score: Option<f64>,
    /// How many did.
    pub resolved: usize,
    pub explanation: String,
    /// The gravest first.
    pub errors: Vec<Fault>,
    /// Whether a model was to merge the annotators' lists, and its reply could not be used.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub merge_failed: bool,
    pub annotators: Vec<Annotation>,
}

/// What one model said.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    pub model: String,
    /// From 0 to 100. None if it is unresolved.
    pub score: Option<f64>,
    /// The model's words, or ours on why it is unresolved.
    pub explanation: String,
    pub errors: Vec<Fault>,
    /// Its score counts, and its errors are left out of the merged list.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_outlier: bool,
    pub reply: String,
}

/// An error in an output.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    /// As the model wrote it.
    pub location: String,
    pub explanation: String,
    /// From 1 to 5.
    pub severity: Option<u8>,
    /// Whether the output has the location.
    pub found: bool,
    /// Several where the location joins parts of the text.
    pub spans: Vec<Span>,
}

/// A stretch of one of a record's outputs, in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// Its place among them, from 0.
    pub output: usize,
    pub start: usize,
    pub end: usize,
}

/// Errors in the layout of a reply.
pub(crate) fn written(errors: &[Fault]) -> String {
    let mut text = String::new();
    for (number, error) in (1..).zip(errors) {
        let [location, explanation] = [&error.location, &error.explanation].map(|it| one_line(it));
        let _ = writeln!(
            text,
            "Error {number}:\nLocation: {location}\nExplanation: {explanation}"
        );
        text.extend(error.severity.map(|it| format!("Severity: {it}\n")));
        text.push('\n');
    }
    match errors {
        [] => "No Error".to_owned(),
        _ => text.trim_end().to_owned(),
    }
}

/// A whole reply, as a single judge would give it.
pub(crate) fn evaluation(errors: &[Fault], score: f64, explanation: &str) -> String {
    let text = format!("{}\n\nOverall score: {score}", written(errors));
    match one_line(explanation) {
        explanation if explanation.is_empty() => text,
        explanation => format!("{text}\nExplanation of the score: {explanation}"),
    }
}

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
