//! Reads a file of labels, gold or run.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::io;

use crate::engine::{Parsed, Purpose, Reading};
use crate::formats::label_rows::{LabelRow, read_label_rows};
use crate::index::Labels;
use crate::problems::catalogue::labels::{CONFLICT, NOT_A_PROBABILITY, NOT_GOLD, UNKNOWN_LABEL};
use crate::problems::catalogue::repeats::{REFUSED_DOCUMENT, REPEATED_LABELS};
use crate::problems::log::ProblemLog;
use crate::problems::{Code, Problem, ProblemKind};
use crate::rules::Rules;

pub(super) fn labels(
    mut reading: Reading<'_>,
    labels: &Labels,
    threshold: f64,
    rules: Rules,
) -> io::Result<Parsed<BTreeMap<u32, Vec<u32>>>> {
    let (file, options, purpose) = (reading.file, reading.options, reading.purpose);
    let mut lists = BTreeMap::new();
    let log = read_label_rows(file, labels, options, &mut |row, log| {
        let Some(document) = reading.visit_row(row.document, row.line, log)? else {
            return Ok(());
        };
        check_values(&row, labels, purpose, log);
        let positive = row
            .values
            .labels
            .iter()
            .filter(|(_, value)| *value > threshold);
        let positive = positive.map(|&(label, _)| label).collect();
        let repeat = add(lists.entry(document), positive, row.is_wide, rules);
        if let Some(kind) = repeat.filter(|_| reading.released.admits(document)) {
            log.add(kind, row.line);
        }
        Ok(())
    })?;
    Ok(reading.finish(lists, log, |lists, _| {
        lists.values().all(Vec::is_empty).then(|| {
            let message =
                format!("No row has one of the task's labels with a value above {threshold}.");
            Problem::new(
                purpose.severity(),
                Code::NoLabels,
                message,
                "Check the labels and their values.",
            )
        })
    }))
}

fn check_values(row: &LabelRow<'_>, labels: &Labels, purpose: Purpose, log: &mut ProblemLog) {
    if let Some(name) = row.values.unknown.first() {
        log.add_named(&UNKNOWN_LABEL, row.line, name, || {
            labels.with_suggestion(name)
        });
    }
    let (kind, is_sound): (_, fn(f64) -> bool) = match purpose {
        // Single precision can round a probability to just outside its range.
        Purpose::Run => (&NOT_A_PROBABILITY, |value| {
            (-1e-6..=1.0 + 1e-6).contains(&value)
        }),
        Purpose::Gold => (&NOT_GOLD, |value| value == 0.0 || value == 1.0),
    };
    if let Some((_, value)) = row
        .values
        .labels
        .iter()
        .find(|(_, value)| !is_sound(*value))
    {
        log.add_with(kind, row.line, || format!("{value:?}"));
    }
}

/// Gives a document the labels of one row. If it had a row before, that can be a problem.
fn add(
    document: Entry<'_, u32, Vec<u32>>,
    mut labels: BTreeSet<u32>,
    is_wide: bool,
    rules: Rules,
) -> Option<&'static ProblemKind> {
    let is_first = matches!(document, Entry::Vacant(_));
    let list = document.or_default();
    let problem = match (is_wide, rules) {
        _ if is_first => None,
        (true, Rules::Official) => Some(&REFUSED_DOCUMENT),
        (true, _) if list.iter().eq(&labels) => Some(&REPEATED_LABELS),
        (true, _) => Some(&CONFLICT),
        (false, _) => (!labels.is_empty() && labels.iter().all(|label| list.contains(label)))
            .then_some(&REPEATED_LABELS),
    };
    labels.extend(list.iter());
    *list = labels.into_iter().collect();
    problem
}
