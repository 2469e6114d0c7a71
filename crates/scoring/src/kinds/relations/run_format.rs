//! Tells participants how to write a run, from released material alone.

use std::io;
use std::io::Write;

use serde_json::json;

use super::scheme::Relations;
use crate::engine::{Corpus, Duplicates, Extent, Prediction, RunFormat};
use crate::index::Documents;
use crate::problems::wording::code_span;

pub(super) fn describe(corpus: &Corpus<Relations>, extent: Extent) -> RunFormat {
    let kind = &corpus.kind;
    // A noun from a task's settings could hold Markdown.
    let [first, second] = kind.arguments.each_ref().map(|argument| {
        let is_plain = |c: char| c.is_alphanumeric() || c == ' ';
        match argument.noun.chars().all(is_plain) {
            true => argument.noun.clone(),
            false => code_span(&argument.noun),
        }
    });
    let labels: Vec<_> = kind
        .labels
        .names()
        .iter()
        .map(|label| code_span(label))
        .collect();
    let order = match kind.rules.is_directed() {
        true => "The order of the two matters.",
        false => "The order of the two does not matter.",
    };
    let repeats = match kind.rules.duplicates {
        Duplicates::Merge => "a repeated row counts once",
        Duplicates::Count => "each repeat of a row is a false positive",
    };
    let description = format!(
        "A run has one row for each relation that you predict, with four columns: the document's id \
         (`pmid`), the relation type (`type`), the {first}'s id (`arg1`) and the {second}'s id (`arg2`). \
         Entity ids are those of the released entities file. {order}\n\n\
         The relation types are {}.\n\n\
         Send TSV, CSV, xlsx, JSON or JSON Lines, as it is or packed with gzip, zip or tar. A header row \
         and a fifth column with a confidence are allowed. The order of rows does not matter, and \
         {repeats}.\n",
        labels.join(", "),
    );

    let rows = example_rows(corpus, extent);
    let tsv = rows
        .iter()
        .map(|[pmid, label, a, b]| format!("{pmid}\t{label}\tArg1:{a}\tArg2:{b}\n"));
    // A whole run can have millions of rows, and only a layout would be made from these.
    let layout = &corpus.layouts.run;
    let objects = (rows.iter())
        .filter(|_| extent == Extent::Few || layout.is_declared())
        .map(|[pmid, label, a, b]| json!({"pmid": pmid, "type": label, "arg1": a, "arg2": b}));
    RunFormat::of_table(description, ("TSV", tsv.collect()), objects)
}

/// The first pairs of the first documents, with labels taken in turn.
fn example_rows(corpus: &Corpus<Relations>, extent: Extent) -> Vec<[String; 4]> {
    let documents = &corpus.documents;
    let first_pair = |document| {
        let [a, b] = corpus.inputs.entities.first_pair(document)?;
        Some([
            documents.id(document).to_string(),
            a.to_string(),
            b.to_string(),
        ])
    };
    let pairs: Vec<_> = match corpus.inputs.entities_file {
        Some(_) => (0..documents.len())
            .filter_map(first_pair)
            .take(extent.most(3))
            .collect(),
        None => (extent.ids(documents, Documents::example_ids).into_iter())
            .map(|id| [id, "T1".to_owned(), "T2".to_owned()])
            .collect(),
    };
    let rows = pairs
        .into_iter()
        .zip(corpus.kind.labels.names().iter().cycle());
    rows.map(|([id, a, b], label)| [id, label.clone(), a, b])
        .collect()
}

/// A pair can have several types, so no prediction excludes another.
pub(super) fn write_run(
    _: &Corpus<Relations>,
    votes: &[(Prediction, u32)],
    out: &mut dyn Write,
) -> io::Result<&'static str> {
    for (Prediction { document, key }, _) in votes {
        writeln!(out, "{document}\t{key}")?;
    }
    Ok("tsv")
}
