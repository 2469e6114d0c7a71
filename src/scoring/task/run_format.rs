//! Tells participants how to write a run, from released material alone.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Released;
use crate::scoring::index::Side;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunFormat {
    /// Markdown.
    pub description: String,
    /// The name of a format, and a short valid run in it.
    pub examples: Vec<(String, String)>,
}

impl Released {
    #[allow(dead_code)]
    pub(crate) fn run_format(&self) -> RunFormat {
        let [first, second] = self
            .preset
            .arguments
            .each_ref()
            .map(|argument| argument.noun);
        let noun = self.preset.label_noun;
        let labels: Vec<_> = self
            .labels
            .names()
            .iter()
            .map(|label| code_span(label))
            .collect();
        let description = format!(
            "A run has one row for each relation that you predict, with four columns: the document's id \
             (`pmid`), the {noun} (`type`), the {first}'s id (`arg1`) and the {second}'s id (`arg2`). \
             Entity ids are those of the released entities file.\n\n\
             The {noun}s are {}.\n\n\
             Send TSV, CSV, xlsx, JSON or JSON Lines, as it is or packed with gzip, zip or tar. A header row \
             and a fifth column with a confidence are allowed. The order of rows does not matter, and a \
             repeated row counts once.\n",
            labels.join(", "),
        );

        let rows = self.example_rows();
        let tsv = rows
            .iter()
            .map(|[pmid, label, a, b]| format!("{pmid}\t{label}\tArg1:{a}\tArg2:{b}\n"));
        let objects: Vec<_> = rows
            .iter()
            .map(|[pmid, label, a, b]| {
                json!({"pmid": pmid, "type": label, "arg1": a, "arg2": b}).to_string()
            })
            .collect();
        let examples = vec![
            ("TSV".to_owned(), tsv.collect()),
            (
                "JSON".to_owned(),
                format!("[\n  {}\n]\n", objects.join(",\n  ")),
            ),
            ("JSON Lines".to_owned(), objects.join("\n") + "\n"),
        ];
        RunFormat {
            description,
            examples,
        }
    }

    /// The first pairs of the first documents, with labels taken in turn.
    fn example_rows(&self) -> Vec<[String; 4]> {
        let first_pair = |document| {
            let [a, b] = [Side::First, Side::Second]
                .map(|side| self.entities.on_side(document, side).next());
            Some((self.documents.id(document), a?, b?))
        };
        let pairs = (0..self.documents.len()).filter_map(first_pair).take(3);
        let rows = pairs.zip(self.labels.names().iter().cycle());
        rows.map(|((id, a, b), label)| {
            [id.to_string(), label.clone(), a.to_string(), b.to_string()]
        })
        .collect()
    }
}

/// A label is the organizer's text, and may itself hold backticks.
fn code_span(text: &str) -> String {
    match text.matches('`').count() {
        0 => format!("`{text}`"),
        ticks => format!("{0} {text} {0}", "`".repeat(ticks + 1)),
    }
}
