//! A file's first records as a table.

use std::io;

use indexmap::IndexSet;
use serde::Serialize;

use super::{Shape, json};
use crate::formats::fields::trim;
use crate::formats::numbers::is_missing;
use crate::formats::{Json, Schema};
use crate::input::{Depth, ReadOptions, Source, Stop, walk};
use crate::layout::{Layout, Purpose};
use crate::problems::wording::shortened;

pub(super) const MAX_COLUMNS: usize = 64;
const SHOWN_ROWS: usize = 5;
const SHOWN_CHARACTERS: usize = 40;

/// The first rows of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Preview {
    /// The columns' names. Empty if the file has no header.
    pub names: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The keys under which the rows were found, as a layout would give them.
    pub records: Option<String>,
    pub items: Option<String>,
    /// The roles that a column can be chosen for.
    pub roles: Vec<&'static str>,
}

impl Preview {
    pub(super) fn add(&mut self, names: &mut IndexSet<String>, values: &[&Json<'_>]) {
        let mut row = Vec::new();
        let cell = |value: &Json<'_>| {
            trim(
                &value
                    .text()
                    .unwrap_or_else(|| value.to_value().to_string().into()),
            )
            .to_owned()
        };
        for value in values {
            if let Json::List(cells) = value {
                row.extend(cells.iter().take(MAX_COLUMNS).map(cell));
            }
            for (name, value) in value.members().iter().take(MAX_COLUMNS) {
                let at = names.insert_full(name.to_string()).0.min(MAX_COLUMNS);
                row.resize(row.len().max(at + 1), String::new());
                row[at] = cell(value);
            }
        }
        self.rows.push(row);
    }

    pub(super) fn column(&self, at: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows
            .iter()
            .filter_map(move |row| row.get(at))
            .map(String::as_str)
            .filter(|cell| !is_missing(cell))
    }
}

/// None unless the source is one table, or one file of JSON.
pub(crate) fn preview(
    source: &Source,
    schema: Schema,
    options: &ReadOptions,
) -> io::Result<Option<Preview>> {
    let mut found = Vec::new();
    let walked = walk(source, options, Depth::Text, &mut |leaf| {
        found.push(
            leaf.content
                .ok()
                .filter(|_| found.is_empty())
                .map(|text| of_head(text.head(), schema)),
        );
        Ok(())
    });
    let only = Stop::split(walked)?.ok().and(found.pop()).flatten();
    Ok(only.filter(|it| it.rows.iter().any(|row| row.len() > 1) || it.names.len() == 1))
}

fn of_head(head: &[u8], schema: Schema) -> Preview {
    let schema = Schema {
        purpose: Purpose::Gold,
        ..schema
    };
    let is_list = |value: &Json<'_>| matches!(value, Json::List(items) if items.first().is_some_and(|first| !first.members().is_empty()));
    let first_list = |value: &Json<'_>| {
        value
            .members()
            .iter()
            .find(|(_, value)| is_list(value))
            .map(|(name, _)| name.to_string())
    };
    let mut shape = Shape::of(head, schema, &Layout::default());
    let (mut preview, mut names) = (Preview::default(), IndexSet::new());
    if let Shape::Json(top @ (json::Top::Keyed | json::Top::Ambiguous(_))) = &mut shape {
        preview.records = json::first_value(head)
            .as_ref()
            .and_then(first_list)
            .filter(|name| !name.contains(char::is_numeric));
        *top = preview
            .records
            .clone()
            .map_or(json::Top::Keyed, |path| json::Top::Under {
                path,
                keyed: false,
            });
    }
    shape.each_in_head(head, &mut |record| {
        if preview.rows.is_empty() {
            preview.items = first_list(&record.value);
        }
        let flat = Json::Object(
            record
                .value
                .members()
                .iter()
                .filter(|(name, _)| preview.items.as_deref() != Some(name))
                .cloned()
                .collect(),
        );
        match (
            preview
                .items
                .as_ref()
                .and_then(|path| record.value.at(path)),
            &record.value,
        ) {
            (Some(Json::List(items)), _) => items
                .iter()
                .take(SHOWN_ROWS)
                .for_each(|item| preview.add(&mut names, &[item, &flat])),
            (_, list @ Json::List(items)) if record.key.is_some() && is_list(list) => items
                .iter()
                .take(SHOWN_ROWS)
                .for_each(|item| preview.add(&mut names, &[item])),
            (_, value) => preview.add(&mut names, &[value]),
        }
    });
    preview.rows.truncate(SHOWN_ROWS);
    preview.names = names.into_iter().take(MAX_COLUMNS).collect();
    let width = preview
        .rows
        .iter()
        .map(Vec::len)
        .fold(preview.names.len(), usize::max)
        .min(MAX_COLUMNS);
    for row in &mut preview.rows {
        row.resize(width, String::new());
        row.iter_mut()
            .for_each(|cell| *cell = shortened(cell, SHOWN_CHARACTERS));
    }
    preview
}
