//! Errors by kind, by type and by field.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use askama::Template;
use serde::{Deserialize, Serialize};

use super::{OutcomeName, items};
use crate::analysis::charts::heat;
use crate::scoring::{Outcome, OutcomeKind, Outcomes, thousands};

/// The rarer types share a row of the matrix.
const MAX_MATRIX_LABELS: usize = 24;
const MAX_FIELDS: usize = 30;

#[derive(Clone, Template, Serialize, Deserialize)]
#[template(path = "analysis/summary.html")]
pub(crate) struct ErrorSummary {
    /// Those that occur, the commonest in the gold first.
    pub labels: Vec<String>,
    /// Those that occur.
    pub kinds: Vec<KindCount>,
    matrix: Option<Matrix>,
    /// For structured answers: how often each field is wrong, lacking and added.
    fields: Vec<(String, [u64; 3])>,
    label_noun: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct KindCount {
    kind: OutcomeKind,
    pub count: u64,
}

/// A row for each gold type and then for spurious items. A column for each predicted type, for
/// items of the right type with another fault if there are any, and for missed ones.
#[derive(Clone, Serialize, Deserialize)]
struct Matrix {
    columns: Vec<String>,
    rows: Vec<(String, Vec<Cell>)>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Cell {
    count: u64,
    is_right: bool,
    /// From 0 to 4.
    heat: usize,
}

impl KindCount {
    pub fn verdict(&self) -> OutcomeName {
        OutcomeName::of(self.kind)
    }
}

impl ErrorSummary {
    pub fn new(outcomes: &Outcomes) -> Self {
        let mut kinds = BTreeMap::new();
        for outcome in &outcomes.items {
            *kinds.entry(outcome.kind).or_insert(0) += 1;
        }
        let kinds = kinds
            .into_iter()
            .map(|(kind, count)| KindCount { kind, count });
        let labels = labels(&outcomes.items);
        let fields = fields(&outcomes.items);
        let has_matrix = labels.len() > 1 && fields.is_empty();
        Self {
            kinds: kinds.collect(),
            matrix: has_matrix.then(|| Matrix::new(&outcomes.items, &labels)),
            labels,
            fields,
            label_noun: outcomes.info.label_noun.clone(),
        }
    }

    /// For a page that has a confusion matrix already.
    pub fn drop_matrix(&mut self) {
        self.matrix = None;
    }

    fn count(&self, count: &u64) -> String {
        thousands(*count)
    }
}

fn labels(outcomes: &[Outcome]) -> Vec<String> {
    let mut in_gold = BTreeMap::new();
    for outcome in outcomes {
        for (place, item) in items(outcome).enumerate() {
            let is_gold = place == 0 && outcome.gold.is_some();
            *in_gold.entry(item.label.as_str()).or_insert(0) += u64::from(is_gold);
        }
    }
    in_gold.remove("");
    let mut labels: Vec<_> = in_gold.into_iter().collect();
    labels.sort_by_key(|&(_, count)| Reverse(count));
    labels.iter().map(|(label, _)| label.to_string()).collect()
}

fn fields(outcomes: &[Outcome]) -> Vec<(String, [u64; 3])> {
    let mut counts = BTreeMap::<_, [u64; 3]>::new();
    let mut count = |field: &str, in_gold: bool, in_run: bool| {
        let fault = usize::from(!in_run) + 2 * usize::from(in_run && !in_gold);
        counts.entry(field.to_owned()).or_default()[fault] += 1;
    };
    let has_fields = outcomes.iter().any(|it| !it.differences.is_empty());
    for outcome in outcomes
        .iter()
        .filter(|it| has_fields && it.kind != OutcomeKind::Right)
    {
        // An item is either one field, or a whole answer.
        match items(outcome).find(|item| !item.label.is_empty()) {
            Some(item) => count(
                &item.label,
                outcome.gold.is_some(),
                outcome.predicted.is_some(),
            ),
            None => outcome.differences.iter().for_each(|it| {
                count(
                    without_part(&it.path),
                    it.gold.is_some(),
                    it.predicted.is_some(),
                );
            }),
        }
    }
    let mut fields: Vec<_> = counts.into_iter().collect();
    fields.sort_by_key(|(_, counts)| Reverse(counts.iter().sum::<u64>()));
    fields.truncate(MAX_FIELDS);
    fields
}

/// A field's path without the number of the part that it is in.
fn without_part(path: &str) -> &str {
    path.split_once(": ").map_or(path, |(_, field)| field)
}

impl Matrix {
    fn new(outcomes: &[Outcome], labels: &[String]) -> Self {
        let named = &labels[..labels.len().min(MAX_MATRIX_LABELS)];
        let mut names = named.to_vec();
        names.extend((labels.len() > named.len()).then(|| "Other types".to_owned()));
        let place = |label: &String| {
            named
                .iter()
                .position(|it| it == label)
                .unwrap_or(names.len() - 1)
        };
        let (spurious, inexact, missed) = (names.len(), names.len(), names.len() + 1);
        let mut counts = vec![vec![0; missed + 1]; spurious + 1];
        for outcome in outcomes {
            let (row, column) = match (&outcome.gold, &outcome.predicted, outcome.kind) {
                (Some(gold), _, OutcomeKind::Right) => (place(&gold.label), place(&gold.label)),
                // A second prediction for a gold item, which has been counted.
                (None, _, OutcomeKind::Right) | (None, None, _) => continue,
                (Some(gold), Some(predicted), _) if gold.label == predicted.label => {
                    (place(&gold.label), inexact)
                }
                (Some(gold), Some(predicted), _) => {
                    match [gold, predicted].map(|it| place(&it.label)) {
                        [row, column] if row == column => (row, inexact),
                        [row, column] => (row, column),
                    }
                }
                (Some(gold), None, _) => (place(&gold.label), missed),
                (None, Some(predicted), _) => (spurious, place(&predicted.label)),
            };
            counts[row][column] += 1;
        }
        let mut columns = names.clone();
        if counts.iter().any(|row| row[inexact] > 0) {
            columns.push("Other fault".to_owned());
        } else {
            counts.iter_mut().for_each(|row| _ = row.remove(inexact));
        }
        columns.push("Missed".to_owned());
        let cells = |(row, counts): (usize, &Vec<u64>)| {
            let total: u64 = counts.iter().sum();
            let cell = |(column, &count): (usize, &u64)| Cell {
                count,
                is_right: row == column && row != spurious,
                heat: heat(count as f64 / total.max(1) as f64),
            };
            counts.iter().enumerate().map(cell).collect()
        };
        let titles = names.iter().cloned().chain(["Spurious".to_owned()]);
        let rows = titles.zip(counts.iter().enumerate().map(cells)).collect();
        Self { columns, rows }
    }
}
