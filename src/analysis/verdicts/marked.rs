//! An output with its errors marked by severity.

use std::collections::BTreeSet;

use askama::Template;

use crate::scoring::judging::{Assessment, Fault, OutputVerdicts, Texts};

#[derive(Template)]
#[template(path = "judged/output.html")]
pub(super) struct OutputView<'a> {
    output: &'a OutputVerdicts,
}

/// A stretch of text that the same errors cover throughout.
#[derive(Debug, PartialEq)]
struct Piece {
    text: String,
    /// The gravest of theirs, or 0 if they have none. None if no error covers it.
    severity: Option<u8>,
    /// The numbers, from 1, of the errors that end here.
    ends: Vec<usize>,
}

impl<'a> OutputView<'a> {
    pub fn new(output: &'a OutputVerdicts) -> Self {
        Self { output }
    }

    /// Each heading, and its text.
    fn marked<'t>(outputs: &'t Texts, assessment: &Assessment) -> Vec<(&'t str, Vec<Piece>)> {
        let each = outputs.iter().enumerate();
        each.map(|(at, (heading, text))| (heading.as_str(), pieces(at, text, &assessment.errors)))
            .collect()
    }

    pub fn score(score: &Option<f64>) -> String {
        score.map_or("unresolved".to_owned(), |score| {
            format!("{score:.0} of 100")
        })
    }
}

fn pieces(output: usize, text: &str, errors: &[Fault]) -> Vec<Piece> {
    let chars: Vec<_> = text.chars().collect();
    let marks = (1..).zip(errors).flat_map(|(number, error)| {
        let spans = error
            .spans
            .iter()
            .filter(|it| it.output == output && it.end <= chars.len());
        spans.map(move |it| (it.start..it.end, number, error.severity.unwrap_or(0)))
    });
    let marks: Vec<_> = marks.collect();
    let edges = marks.iter().flat_map(|(span, ..)| [span.start, span.end]);
    let edges: BTreeSet<_> = edges.chain([0, chars.len()]).collect();
    let piece = |(&start, &end): (&usize, &usize)| {
        let over = marks.iter().filter(|(span, ..)| span.contains(&start));
        Piece {
            text: chars[start..end].iter().collect(),
            severity: over.clone().map(|&(.., severity)| severity).max(),
            ends: over.filter(|it| it.0.end == end).map(|it| it.1).collect(),
        }
    };
    edges.iter().zip(edges.iter().skip(1)).map(piece).collect()
}
