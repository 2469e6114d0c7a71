//! The items that only one of two runs gets right.

use std::io;

use foldhash::HashSet;

use super::documents::PAGE_DOCUMENTS;
use super::table::csv;
use super::{DocumentView, ErrorRow, OutcomeName, identity};
use crate::scoring::{Outcome, OutcomeKind, Outcomes};

const FINDS: [OutcomeName; 2] = [
    OutcomeName::new("only-a-finds", "A", "Only A gets this right"),
    OutcomeName::new("only-b-finds", "B", "Only B gets this right"),
];
const AVOIDS: [OutcomeName; 2] = [
    OutcomeName::new("only-a-avoids", "A", "A rightly leaves out what B predicts"),
    OutcomeName::new("only-b-avoids", "B", "B rightly leaves out what A predicts"),
];

pub(crate) struct Disagreement<'a> {
    /// For A and for B, the errors of the other run that it does not make.
    pub only: [Vec<&'a Outcome>; 2],
}

impl<'a> Disagreement<'a> {
    pub fn new(a: &'a Outcomes, b: &'a Outcomes) -> Self {
        Self {
            only: [not_made(a, b), not_made(b, a)],
        }
    }

    /// How many gold items only A finds, and how many only B finds.
    pub fn found(&self) -> [usize; 2] {
        self.count(|error| error.gold.is_some())
    }

    /// How many spurious items only A avoids, and how many only B avoids.
    pub fn avoided(&self) -> [usize; 2] {
        self.count(|error| error.gold.is_none())
    }

    /// `page` is from 1.
    pub fn view(
        &self,
        page: usize,
        text: impl Fn(&str) -> io::Result<Option<String>>,
    ) -> io::Result<DocumentView<'a>> {
        self.view_of(page, PAGE_DOCUMENTS, text)
    }

    pub(in crate::analysis) fn view_of(
        &self,
        page: usize,
        page_documents: usize,
        text: impl Fn(&str) -> io::Result<Option<String>>,
    ) -> io::Result<DocumentView<'a>> {
        let mut notes = Vec::new();
        for (side, errors) in self.only.iter().enumerate() {
            let verdict = |error: &Outcome| if error.gold.is_some() { FINDS } else { AVOIDS }[side];
            notes.extend(errors.iter().map(|&error| (verdict(error), error)));
        }
        notes.sort_by_key(|(_, error)| &error.document);
        DocumentView::of_notes(notes, page, page_documents, text)
    }

    /// Each row is the error of the run that is not right.
    pub fn table(&self, delimiter: u8) -> Vec<u8> {
        let sides = ["A", "B"].into_iter().zip(&self.only);
        let rows = sides.flat_map(|(side, errors)| {
            errors
                .iter()
                .map(move |error| (vec![side.to_owned()], ErrorRow::new(error)))
        });
        csv(&["right_run"], rows, delimiter)
    }

    fn count(&self, counts: fn(&Outcome) -> bool) -> [usize; 2] {
        let count = |errors: &Vec<&Outcome>| errors.iter().filter(|error| counts(error)).count();
        self.only.each_ref().map(count)
    }
}

/// The gold items that `run` finds and `other` does not, and the spurious ones of `other` alone.
fn not_made<'a>(run: &Outcomes, other: &'a Outcomes) -> Vec<&'a Outcome> {
    let (mut found, mut predicted) = (HashSet::default(), HashSet::default());
    for outcome in &run.items {
        let gold = outcome
            .gold
            .iter()
            .filter(|_| outcome.kind == OutcomeKind::Right);
        found.extend(gold.map(|item| identity(outcome, item)));
        predicted.extend(outcome.predicted.iter().map(|item| identity(outcome, item)));
    }
    let errors = other
        .items
        .iter()
        .filter(|it| it.kind != OutcomeKind::Right);
    let is_not_made = |error: &&Outcome| match (&error.gold, &error.predicted) {
        (Some(gold), _) => found.contains(&identity(error, gold)),
        (None, Some(spurious)) => !predicted.contains(&identity(error, spurious)),
        (None, None) => false,
    };
    errors.filter(is_not_made).collect()
}
