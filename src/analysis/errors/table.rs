//! Errors as rows of a table.

use serde::Serialize;

use super::OutcomeName;
use crate::analysis::spreadsheet::{defused, delimited};
use crate::scoring::{Item, Outcome, OutcomeKind, Outcomes};

const COLUMNS: [&str; 10] = [
    "document",
    "kind",
    "gold_label",
    "gold",
    "gold_spans",
    "predicted_label",
    "predicted",
    "predicted_spans",
    "differences",
    "reason",
];

/// What does not apply is empty.
#[derive(Debug, Serialize)]
pub(crate) struct ErrorRow<'a> {
    pub document: &'a str,
    pub kind: &'static str,
    pub gold_label: &'a str,
    pub gold: &'a str,
    pub gold_spans: String,
    pub predicted_label: &'a str,
    pub predicted: &'a str,
    pub predicted_spans: String,
    pub differences: String,
    pub reason: &'a str,
}

/// A header, and a row for each item that is not right.
pub(crate) fn errors_table(outcomes: &Outcomes, delimiter: u8) -> Vec<u8> {
    let errors = outcomes
        .items
        .iter()
        .filter(|it| it.kind != OutcomeKind::Right);
    csv(
        &[],
        errors.map(|it| (Vec::new(), ErrorRow::new(it))),
        delimiter,
    )
}

/// Each row has cells for the `first` columns.
pub(super) fn csv<'a>(
    first: &[&str],
    rows: impl Iterator<Item = (Vec<String>, ErrorRow<'a>)>,
    delimiter: u8,
) -> Vec<u8> {
    let header = first
        .iter()
        .chain(&COLUMNS)
        .map(ToString::to_string)
        .collect();
    let rows = rows.map(|(mut cells, row)| {
        cells.extend(row.cells().map(defused));
        cells
    });
    delimited([header].into_iter().chain(rows), delimiter)
}

impl<'a> ErrorRow<'a> {
    pub fn new(outcome: &'a Outcome) -> Self {
        let (gold_label, gold, gold_spans) = described(outcome.gold.as_ref());
        let (predicted_label, predicted, predicted_spans) = described(outcome.predicted.as_ref());
        let differences = outcome.differences.iter().map(|difference| {
            let values = [&difference.gold, &difference.predicted];
            let [gold, predicted] = values.map(|value| value.as_deref().unwrap_or("(none)"));
            format!("{}: {gold} -> {predicted}", difference.path)
        });
        Self {
            document: &outcome.document,
            kind: OutcomeName::of(outcome.kind).name,
            gold_label,
            gold,
            gold_spans,
            predicted_label,
            predicted,
            predicted_spans,
            differences: differences.collect::<Vec<_>>().join(" | "),
            reason: outcome.reason.as_deref().unwrap_or_default(),
        }
    }

    fn cells(&self) -> [&str; COLUMNS.len()] {
        [
            self.document,
            self.kind,
            self.gold_label,
            self.gold,
            &self.gold_spans,
            self.predicted_label,
            self.predicted,
            &self.predicted_spans,
            &self.differences,
            self.reason,
        ]
    }
}

/// Its label, text and spans. A spreadsheet would take `3-12` for a date, so that is `3..12`.
fn described(item: Option<&Item>) -> (&str, &str, String) {
    item.map_or_else(Default::default, |item| {
        let spans: Vec<_> = item
            .marks
            .iter()
            .map(|it| format!("{:?}", it.span))
            .collect();
        (item.label.as_str(), item.text.as_str(), spans.join(" "))
    })
}
