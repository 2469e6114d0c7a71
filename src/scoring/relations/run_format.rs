//! Tells participants how to write a run, from released material alone.

use serde_json::json;

use super::Corpus;
use crate::scoring::RunFormat;
use crate::scoring::index::Side;
use crate::scoring::wording::code_span;

pub(super) fn describe(corpus: &Corpus) -> RunFormat {
    let [first, second] = corpus
        .kind
        .arguments
        .each_ref()
        .map(|argument| argument.noun);
    let labels: Vec<_> = corpus
        .labels
        .names()
        .iter()
        .map(|label| code_span(label))
        .collect();
    let description = format!(
        "A run has one row for each relation that you predict, with four columns: the document's id \
             (`pmid`), the relation type (`type`), the {first}'s id (`arg1`) and the {second}'s id (`arg2`). \
             Entity ids are those of the released entities file.\n\n\
             The relation types are {}.\n\n\
             Send TSV, CSV, xlsx, JSON or JSON Lines, as it is or packed with gzip, zip or tar. A header row \
             and a fifth column with a confidence are allowed. The order of rows does not matter, and a \
             repeated row counts once.\n",
        labels.join(", "),
    );

    let rows = example_rows(corpus);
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
fn example_rows(corpus: &Corpus) -> Vec<[String; 4]> {
    let first_pair = |document| {
        let [a, b] =
            [Side::First, Side::Second].map(|side| corpus.entities.on_side(document, side).next());
        Some((corpus.documents.id(document), a?, b?))
    };
    let pairs = (0..corpus.documents.len()).filter_map(first_pair).take(3);
    let rows = pairs.zip(corpus.labels.names().iter().cycle());
    rows.map(|((id, a, b), label)| [id.to_string(), label.clone(), a.to_string(), b.to_string()])
        .collect()
}
