//! Where a run goes wrong, item by item. All of it shows the gold.

mod audit;
mod disagreement;
mod documents;
mod marked;
mod summary;
mod table;

pub(crate) use audit::GoldAudit;
pub(crate) use disagreement::Disagreement;
pub(crate) use documents::{DocumentView, Filter};
pub(crate) use summary::ErrorSummary;
pub(crate) use table::{ErrorRow, errors_table};

use crate::scoring::{Item, Outcome, OutcomeKind};

/// What an outcome is called. Its sign tells it apart without colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct OutcomeName {
    /// For addresses, tables and style sheets.
    pub name: &'static str,
    pub sign: &'static str,
    pub title: &'static str,
}

impl OutcomeName {
    const fn new(name: &'static str, sign: &'static str, title: &'static str) -> Self {
        Self { name, sign, title }
    }

    pub fn of(kind: OutcomeKind) -> Self {
        match kind {
            OutcomeKind::Right => Self::new("right", "✓", "Right"),
            OutcomeKind::WrongType => Self::new("wrong-type", "≠", "Wrong type"),
            OutcomeKind::WrongBoundary => Self::new("wrong-boundary", "↔", "Wrong boundary"),
            OutcomeKind::WrongIdentifier => Self::new("wrong-identifier", "#", "Wrong identifier"),
            OutcomeKind::WrongFields => Self::new("wrong-fields", "≠", "Wrong fields"),
            OutcomeKind::WrongAnswer => Self::new("wrong-answer", "≠", "Other answer"),
            OutcomeKind::Missed => Self::new("missed", "−", "Missed"),
            OutcomeKind::Spurious => Self::new("spurious", "+", "Spurious"),
        }
    }
}

/// The gold one first.
fn items(outcome: &Outcome) -> impl Iterator<Item = &Item> {
    outcome.gold.iter().chain(&outcome.predicted)
}

/// What an item is known by in the outcomes of any run.
fn identity<'a>(outcome: &'a Outcome, item: &'a Item) -> (&'a str, &'a str) {
    (&outcome.document, &item.key)
}
