//! A layout's `where`: which records count.

use std::collections::HashSet;
use std::io;

use indexmap::IndexMap;
use serde_json::Value;

use super::Shape;
use super::place::{Item, Placer};
use crate::formats::Json;
use crate::formats::fields::trim;
use crate::formats::numbers::{decimal, flag};
use crate::formats::tables::DOCUMENTS;
use crate::index::DocumentId;
use crate::input::{Depth, ReadOptions, Source, Stop, walk};
use crate::layout::{Layout, Placement, Purpose};
use crate::problems::log::{Line, ProblemLog};

/// Past this many documents, a filter is known to choose among documents or it never will be.
const MAX_TRACKED: usize = 2_000_000;

/// A filter can choose documents, as `split = "test"` does, or items, as `negated = false` does.
/// A document whose items are all left out is still one of the file's.
pub(super) struct Filter<'a> {
    placement: &'a Placement,
    /// For each id: its first line, and whether a record of it has failed and one has passed.
    seen: IndexMap<String, (u64, [bool; 2])>,
    chooses_items: bool,
    /// Whether any record has failed, and whether any has passed.
    outcomes: [bool; 2],
}

impl<'a> Filter<'a> {
    pub fn new(placement: &'a Placement) -> Self {
        let is_flag = |wanted: &Value| wanted.is_boolean() || *wanted == 0 || *wanted == 1;
        Self {
            placement,
            seen: IndexMap::new(),
            outcomes: [false; 2],
            chooses_items: placement.layout.filter.values().any(is_flag),
        }
    }

    /// Whether an item counts. None if its document is not named by it either.
    pub fn passes(
        &mut self,
        own: &Json<'_>,
        record: &Json<'_>,
        is_nested: bool,
        id: &str,
        line: Line<'_>,
    ) -> Option<bool> {
        let Placement {
            layout,
            purpose,
            filtered_out,
            ..
        } = self.placement;
        if layout.filter.is_empty() {
            return Some(true);
        }
        let (mut counts, mut fails_alone) = (true, true);
        for (key, wanted) in &layout.filter {
            let in_item = own.at(key).filter(|_| is_nested);
            let passes = match in_item.or(record.at(key)) {
                Some(value) => matches(value, wanted),
                None => {
                    *own == Json::Null
                        || (*purpose == Some(Purpose::Run) && !filtered_out.contains(&spelling(id)))
                }
            };
            counts &= passes;
            fails_alone &= passes || in_item.is_some();
        }
        self.outcomes[usize::from(counts)] = true;
        if !is_nested && self.seen.len() < MAX_TRACKED {
            let (_, outcomes) = self
                .seen
                .entry(id.to_owned())
                .or_insert((line.number, [false; 2]));
            outcomes[usize::from(counts)] = true;
            self.chooses_items |= *outcomes == [true; 2];
        }
        fails_alone.then_some(counts)
    }

    /// What was asked for, if every record failed it.
    pub fn never_met(&self) -> Option<String> {
        let wanted = self
            .placement
            .layout
            .filter
            .iter()
            .map(|(key, value)| format!("{key} = {value}"));
        (self.outcomes == [true, false]).then(|| Vec::from_iter(wanted).join(" and "))
    }

    /// The documents that have lost all their items, each with its first line.
    pub fn emptied(self) -> impl Iterator<Item = (String, u64)> {
        let emptied = self
            .seen
            .into_iter()
            .filter(move |(id, (_, [_, passed]))| self.chooses_items && !passed && !id.is_empty());
        emptied.map(|(id, (line, _))| (id, line))
    }
}

fn spelling(id: &str) -> String {
    DocumentId::parse(id).map_or(id.to_owned(), |id| id.to_string())
}

fn matches(value: &Json<'_>, wanted: &Value) -> bool {
    let text = value.text().unwrap_or_default();
    let text = trim(&text);
    match wanted {
        Value::Array(any) => any.iter().any(|wanted| matches(value, wanted)),
        Value::String(wanted) => text.to_lowercase() == wanted.to_lowercase(),
        Value::Bool(wanted) => flag(text) == Some(*wanted),
        _ => decimal(text).or(flag(text).map(f64::from)) == wanted.as_f64(),
    }
}

/// The documents of a released file that have one of the filter's keys, with another value.
pub(crate) fn filtered_out(
    source: &Source,
    layout: &Layout,
    options: &ReadOptions,
) -> io::Result<HashSet<String>> {
    let mut ids = HashSet::new();
    let id = layout
        .roles
        .iter()
        .filter(|(role, _)| *role == "id")
        .map(|(role, it)| (role.clone(), it.clone()));
    let placement = Placement {
        layout: Layout {
            roles: id.collect(),
            ..Layout::default()
        },
        ..Placement::default()
    };
    let mut take = |item: Item<'_>, _: &mut ProblemLog| {
        let fails = layout.filter.iter().any(|(key, wanted)| {
            item.record
                .at(key)
                .is_some_and(|value| !matches(value, wanted))
        });
        ids.extend(
            item.values[0]
                .as_ref()
                .and_then(Json::text)
                .filter(|_| fails)
                .map(|id| spelling(trim(&id))),
        );
        Ok(())
    };
    let walked = walk(source, options, Depth::Text, &mut |leaf| {
        let Ok(mut text) = leaf.content else {
            return Ok(());
        };
        let mut placer = Placer::new(DOCUMENTS, &placement, String::new());
        let shape = Shape::of(text.head(), DOCUMENTS, &placement.layout);
        shape.each(
            &mut text,
            options.limits,
            &mut ProblemLog::default(),
            &mut |record, log| placer.record(&record, log, &mut take),
        )
    });
    // The file's own reader says what is wrong with it.
    Stop::split(walked).map(|_| ids)
}
