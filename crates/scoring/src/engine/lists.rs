//! Each document's items, kept in one piece of memory.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::reading::Reading;
use crate::formats::{Cells, Fields, Schema, read_fields};
use crate::input::Stop;
use crate::problems::catalogue::repeats::{REPEATED_ITEM, SECOND_ANSWER};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::{counted, listed, quoted};
use crate::problems::{Code, Problem, ProblemKind};

/// All of them are held in memory.
const MAX_ROWS: u64 = 5_000_000;
const MAX_ITEMS: usize = 10_000_000;
const NO_ROW: Range<u32> = u32::MAX..u32::MAX;

#[derive(Debug)]
pub(crate) struct Lists<Item> {
    /// Where each document's items are, by the document's number.
    places: Vec<Range<u32>>,
    items: Vec<Item>,
}

/// What becomes of a row that gives a document another answer than an earlier row did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Conflicts {
    #[default]
    Refuse,
    /// Both count.
    Keep,
    /// It replaces the earlier one.
    Last,
}

impl<Item> Lists<Item> {
    /// None if the file has no row for the document.
    pub fn get(&self, document: u32) -> Option<&[Item]> {
        let place = self.places.get(document as usize)?;
        self.items.get(place.start as usize..place.end as usize)
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &[Item])> {
        (0..self.places.len() as u32).filter_map(|document| Some((document, self.get(document)?)))
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.iter().flat_map(|(_, items)| items)
    }

    pub fn each_mut(&mut self, mut change: impl FnMut(u32, &mut [Item])) {
        for (document, place) in (0..).zip(&self.places).filter(|(_, it)| **it != NO_ROW) {
            change(
                document,
                &mut self.items[place.start as usize..place.end as usize],
            );
        }
    }

    /// Keeps the items of each list for which `choose` gives true.
    pub fn retain(&mut self, mut choose: impl FnMut(u32, &[Item]) -> Vec<bool>) {
        for (document, place) in (0..).zip(&mut self.places).filter(|(_, it)| it.len() > 1) {
            let items = &mut self.items[place.start as usize..place.end as usize];
            let mut kept = 0;
            for (at, _) in choose(document, items)
                .iter()
                .enumerate()
                .filter(|it| *it.1)
            {
                items.swap(kept, at);
                kept += 1;
            }
            place.end = place.start + kept as u32;
        }
    }

    /// Gives a document these items, in place of any that it had.
    fn set(&mut self, document: u32, items: impl IntoIterator<Item = Item>) {
        let (at, start) = (document as usize, self.items.len() as u32);
        self.places.resize(self.places.len().max(at + 1), NO_ROW);
        self.items.extend(items);
        self.places[at] = start..self.items.len() as u32;
    }
}

impl<Item> From<BTreeMap<u32, Vec<Item>>> for Lists<Item> {
    fn from(lists: BTreeMap<u32, Vec<Item>>) -> Self {
        let mut all = Self {
            places: Vec::new(),
            items: Vec::new(),
        };
        lists
            .into_iter()
            .for_each(|(document, items)| all.set(document, items));
        all
    }
}

impl Reading<'_> {
    /// Reads a file whose first column is the document. `parse` adds a row's items, or logs why it
    /// has none. [`Self::finish`] comes next.
    pub fn lists<Item: Clone + PartialEq>(
        &mut self,
        (schema, cells): (Schema, Cells),
        conflicts: Conflicts,
        mut parse: impl FnMut(&Fields<'_>, &mut Vec<Item>, &mut ProblemLog) -> Result<(), Stop>,
    ) -> io::Result<(Lists<Item>, ProblemLog)> {
        let (mut lists, mut row) = (Lists::from(BTreeMap::new()), Vec::new());
        // Items of documents whose rows do not stand together.
        let (mut strays, mut latest) = (Vec::new(), None);
        let mut last = (String::new(), None);
        let (known, is_in_order) = (
            [self.released.clone(), self.others.clone()],
            Cell::new(true),
        );
        let foresee = |ids: &[&str]| {
            known
                .iter()
                .filter(|_| !is_in_order.get())
                .for_each(|it| it.foresee(ids))
        };
        let log = read_fields(
            self.file,
            (schema, cells),
            self.options,
            &foresee,
            &mut |fields, log| {
                let Some(written) = fields.required(0, log) else {
                    return Ok(());
                };
                // A query's thousand results all spell its id the same way.
                let document = match last.1.filter(|_| last.0 == *written) {
                    Some(document) => {
                        self.count_rows(1, []);
                        document
                    }
                    None => {
                        let Some(id) = self.read_id(&written, fields.line, log) else {
                            return Ok(());
                        };
                        let document = self.visit(id, fields.line, log);
                        is_in_order.set(self.is_in_order);
                        last.0.replace_range(.., &written);
                        last.1 = Some(document).filter(|&it| self.released.admits(it));
                        document
                    }
                };
                row.clear();
                if !fields.is_bare {
                    parse(fields, &mut row, log)?;
                }
                match (lists.get(document).filter(|it| !it.is_empty()), conflicts) {
                    (Some(_), _) if row.is_empty() => {}
                    (Some(_), Conflicts::Keep) if latest == Some(document) => {
                        lists.items.append(&mut row);
                        lists.places[document as usize].end = lists.items.len() as u32;
                    }
                    (Some(_), Conflicts::Keep) => {
                        strays.extend(row.drain(..).map(|item| (document, item)));
                        latest = None;
                    }
                    (Some(earlier), _) if earlier == row => log.add(&REPEATED_ITEM, fields.line),
                    (Some(_), Conflicts::Refuse) => {
                        log.add_with(&SECOND_ANSWER, fields.line, || quoted(&written))
                    }
                    (None, _) | (_, Conflicts::Last) => {
                        lists.set(document, row.drain(..));
                        latest = Some(document);
                    }
                }
                match (lists.items.len() + strays.len()).max(self.rows() as usize) > MAX_ITEMS {
                    true => Err(too_long(MAX_ITEMS as u64, "item")),
                    false => Ok(()),
                }
            },
        )?;
        strays.sort_by_key(|(document, _)| *document);
        for later in strays.chunk_by(|a, b| a.0 == b.0) {
            let earlier = lists.get(later[0].0).unwrap_or_default().to_vec();
            lists.set(
                later[0].0,
                earlier
                    .into_iter()
                    .chain(later.iter().map(|it| it.1.clone())),
            );
        }
        Ok((lists, log))
    }

    /// Logs what only whole lists show. `found` has a document for each row that is concerned.
    pub fn log_lists(&self, kind: &ProblemKind, found: &[u32], log: &mut ProblemLog) {
        if !found.is_empty() {
            let ids = found
                .chunk_by(PartialEq::eq)
                .take(5)
                .map(|it| quoted(&self.id(it[0]).to_string()));
            let problem = kind.about_file(&[
                ("{rows}", &counted(found.len() as u64, "row")),
                ("{details}", &listed(&Vec::from_iter(ids))),
            ]);
            log.push(problem.times(found.len()).in_file(self.file.name()));
        }
    }

    /// The number of a row's document, for a reader that keeps every row. None if it has no id.
    pub fn visit_row(
        &mut self,
        field: &str,
        line: Line<'_>,
        log: &mut ProblemLog,
    ) -> Result<Option<u32>, Stop> {
        if self.rows() == MAX_ROWS {
            return Err(too_long(MAX_ROWS, "row"));
        }
        Ok(self
            .read_id(field, line, log)
            .map(|id| self.visit(id, line, log)))
    }
}

fn too_long(limit: u64, noun: &str) -> Stop {
    let message = format!(
        "The file is longer than the limit of {}.",
        counted(limit, noun)
    );
    let fix = "Leave out the least likely predictions, and documents outside the task.";
    Problem::error(Code::TooManyRows, message, fix).into()
}
