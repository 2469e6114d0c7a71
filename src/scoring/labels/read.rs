//! Reads a file of labels, gold or run, and checks it against released material.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io;

use super::Classification;
use crate::scoring::collection::{Purpose, Visits, coverage};
use crate::scoring::formats::label_rows::{LabelRow, read_label_rows};
use crate::scoring::index::Documents;
use crate::scoring::input::Stop;
use crate::scoring::log::{Kind, Log};
use crate::scoring::{Problem, ReadOptions, Rules, Severity, Source};

static UNKNOWN_LABEL: Kind = Kind {
    severity: Severity::Warning,
    code: "unknown-label",
    message: "Ignored names that are not this task's labels in {rows}: {details}.",
    fix: "Spell each label as the task lists it.",
};

static NOT_A_PROBABILITY: Kind = Kind {
    severity: Severity::Warning,
    code: "not-a-probability",
    message: "Found {rows} with a value below 0 or above 1: {details}.",
    fix: "They are compared with the threshold as they stand. Turn logits and percentages into probabilities.",
};

static NOT_GOLD: Kind = Kind {
    severity: Severity::Error,
    code: "bad-value",
    message: "Found {rows} of gold with a value that is not 0 or 1: {details}.",
    fix: "Check that this is the gold, and not a run.",
};

static DUPLICATE: Kind = Kind {
    severity: Severity::Note,
    code: "duplicate-rows",
    message: "Found {rows} repeating an earlier document and its labels. Each label counts once.",
    fix: "Nothing to do. Leaving the repeats out gives the same scores.",
};

static CONFLICT: Kind = Kind {
    severity: Severity::Warning,
    code: "conflicting-rows",
    message: "Found {rows} giving an earlier document other labels. It gets those of all its rows.",
    fix: "Give each document one row.",
};

static REFUSED_DUPLICATE: Kind = Kind {
    severity: Severity::Error,
    code: "duplicate-rows",
    message: "Found {rows} repeating an earlier document, which the official scorer refuses.",
    fix: "Give each document one row.",
};

/// The sorted labels of each document that has a row.
pub(super) type Assigned = BTreeMap<u32, Vec<u32>>;

pub(super) struct Labelled {
    pub labels: Assigned,
    /// The documents that follow the released ones.
    pub others: Documents,
    pub problems: Vec<Problem>,
}

/// `others` only decides how documents are numbered, so it may be hidden.
pub(super) fn read(
    source: &Source,
    purpose: Purpose,
    task: &Classification,
    others: Documents,
    options: &ReadOptions,
) -> io::Result<Labelled> {
    let mut collector = Collector {
        task,
        purpose,
        visits: Visits::new(&task.collection, others),
        labels: Assigned::new(),
    };
    let log = read_label_rows(source, &task.labels, options, &mut |row, log| {
        collector.row(&row, log)
    })?;
    Ok(Labelled {
        problems: log.conclude(source.name(), || collector.verdict()),
        labels: collector.labels,
        others: collector.visits.others,
    })
}

struct Collector<'a> {
    task: &'a Classification,
    purpose: Purpose,
    visits: Visits<'a>,
    labels: Assigned,
}

impl Collector<'_> {
    fn row(&mut self, row: &LabelRow<'_>, log: &mut Log) -> Result<(), Stop> {
        let (task, line, values) = (self.task, row.line, &row.values);
        let Some(id) = task.collection.read_id(row.document, line, log) else {
            return Ok(());
        };
        let document = self.visits.visit(id, line, log)?;
        if let Some(name) = values.unknown.first() {
            log.add_named(&UNKNOWN_LABEL, line, name, || {
                task.labels.with_suggestion(name)
            });
        }
        let (kind, is_sound): (_, fn(f64) -> bool) = match self.purpose {
            Purpose::Run => (&NOT_A_PROBABILITY, |value| (0.0..=1.0).contains(&value)),
            Purpose::Gold => (&NOT_GOLD, |value| value == 0.0 || value == 1.0),
        };
        if let Some((_, value)) = values.labels.iter().find(|(_, value)| !is_sound(*value)) {
            log.add_with(kind, line, || format!("{value:?}"));
        }
        let positive = values
            .labels
            .iter()
            .filter(|(_, value)| *value > task.threshold);
        let mut labels: Vec<_> = positive.map(|&(label, _)| label).collect();
        labels.sort_unstable();
        labels.dedup();
        let earlier = match self.labels.entry(document) {
            Entry::Occupied(earlier) => earlier.into_mut(),
            Entry::Vacant(first) => {
                first.insert(labels);
                return Ok(());
            }
        };
        let is_repeat = !labels.is_empty() && labels.iter().all(|label| earlier.contains(label));
        let kind = match (row.is_wide, task.rules) {
            (true, Rules::Official) => Some(&REFUSED_DUPLICATE),
            (true, _) if *earlier == labels => Some(&DUPLICATE),
            (true, _) => Some(&CONFLICT),
            (false, _) => is_repeat.then_some(&DUPLICATE),
        };
        if let Some(kind) = kind.filter(|_| task.collection.checks(document)) {
            log.add(kind, line);
        }
        earlier.extend(labels);
        earlier.sort_unstable();
        earlier.dedup();
        Ok(())
    }

    /// What is wrong with the file as a whole.
    fn verdict(&self) -> Option<Problem> {
        let row = "a pmid and a value for each label";
        if let Some(refusal) = self.visits.refusal(self.purpose, row) {
            return Some(refusal);
        }
        if self.labels.values().all(Vec::is_empty) {
            let message = format!(
                "No row has one of the task's labels with a value above {}.",
                self.task.threshold
            );
            let fix = "Check the labels and their values.";
            return Some(Problem::new(
                self.purpose.severity(),
                "no-labels",
                message,
                fix,
            ));
        }
        let covered = &self.visits.covered;
        (self.purpose == Purpose::Run && covered.contains(&false))
            .then(|| coverage::low_coverage(covered))
    }
}
