//! What participants are told about the form of a run.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::sample_run::{Extent, merged_json};
use crate::formats::records::{describe_layout, laid_out};
use crate::formats::{Column, json_array, json_lines};
use crate::layout::Layout;
use crate::problems::wording::code_span;

/// Lets objects be laid out as they are.
const NO_COLUMN: Column = Column::new("id", "", &[]);

/// Tells participants how to write a run, from released material alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunFormat {
    /// Markdown.
    pub description: String,
    /// The name of a format, and a short valid run in it.
    pub examples: Vec<(String, String)>,
    /// The examples' items under the columns' usual names, to be written in a task's own layout.
    #[serde(skip)]
    pub(crate) items: Vec<Value>,
    /// Each file's name and text, where a whole run is an archive.
    #[serde(skip)]
    pub(crate) archive: Vec<(String, String)>,
}

impl RunFormat {
    /// For rows that come as a named kind of table, and as JSON objects.
    pub(crate) fn of_table(
        description: String,
        (name, table): (&str, String),
        objects: impl IntoIterator<Item = Value>,
    ) -> Self {
        let mut format = Self::of_records(description, objects);
        format.examples.insert(0, (name.to_owned(), table));
        format
    }

    /// The same, with a table made of the objects, which all have the same keys.
    pub(crate) fn of_objects(description: &str, objects: impl IntoIterator<Item = Value>) -> Self {
        let objects = Vec::from_iter(objects);
        let table = laid_out(&objects, &[NO_COLUMN], &Layout::default())
            .swap_remove(0)
            .1;
        let description = format!(
            "{description}\n\nSend TSV, CSV, xlsx, JSON, JSON Lines or Parquet, as it is or packed with gzip, zip or tar.\n"
        );
        Self::of_table(description, ("TSV", table), objects)
    }

    pub(crate) fn of_records(
        description: String,
        objects: impl IntoIterator<Item = Value>,
    ) -> Self {
        let objects = Vec::from_iter(objects);
        let examples = vec![
            ("JSON".to_owned(), json_array(&objects)),
            ("JSON Lines".to_owned(), json_lines(&objects)),
        ];
        Self {
            description,
            examples,
            items: objects,
            ..Self::default()
        }
    }

    /// Where each subtask's example is a table with the same ids, they make one table.
    pub(crate) fn of_subtasks(subtasks: Vec<(&str, Self)>, extent: Extent) -> Self {
        let sections = subtasks
            .iter()
            .map(|(name, it)| format!("### Subtask {}\n\n{}", code_span(name), it.description));
        let description = format!(
            "One run answers all of these subtasks.\n\n{}",
            Vec::from_iter(sections).join("\n")
        );
        let records = subtasks.iter().map(|(_, format)| {
            let (_, lines) = format
                .examples
                .iter()
                .find(|(name, _)| name == "JSON Lines")?;
            lines
                .lines()
                .map(|line| serde_json::from_str::<Map<String, Value>>(line).ok())
                .collect::<Option<Vec<_>>>()
        });
        let joined = records.reduce(|joined, own| {
            let (mut joined, own) = joined.zip(own).filter(|(a, b)| a.len() == b.len())?;
            let agree = |(a, b): (&Map<_, _>, &Map<_, _>)| {
                a.values().next() == b.values().next()
                    && b.keys().skip(1).all(|key| !a.contains_key(key))
            };
            joined.iter().zip(&own).all(agree).then_some(())?;
            joined.iter_mut().zip(own).for_each(|(a, b)| a.extend(b));
            Some(joined)
        });
        let examples = match joined.flatten() {
            Some(records) => laid_out(
                &Vec::from_iter(records.into_iter().map(Value::from)),
                &[NO_COLUMN],
                &Layout::default(),
            ),
            None if extent == Extent::Whole => Vec::from_iter(merged_json(&subtasks)),
            None => {
                let firsts = subtasks
                    .iter()
                    .filter_map(|(name, it)| Some((name, it.examples.first()?)));
                firsts
                    .map(|(name, (format, text))| (format!("{format}, for {name}"), text.clone()))
                    .collect()
            }
        };
        Self {
            description,
            examples,
            archive: match subtasks.iter().all(|(_, it)| !it.archive.is_empty()) {
                true => subtasks
                    .into_iter()
                    .flat_map(|(_, it)| it.archive)
                    .collect(),
                false => Vec::new(),
            },
            items: Vec::new(),
        }
    }

    pub(super) fn in_layout(mut self, columns: &[Column], layout: &Layout, extent: Extent) -> Self {
        let items = std::mem::take(&mut self.items);
        if layout.is_declared() || layout.file.is_some() {
            self.description = describe_layout(&self.description, columns, layout);
            if !items.is_empty() {
                self.examples = laid_out(&items, columns, layout);
                self.archive.clear();
            }
        }
        if let Some(name) = layout.file.as_ref().filter(|_| extent == Extent::Whole)
            && self.archive.is_empty()
        {
            let first = self.examples.first();
            self.archive = Vec::from_iter(first.map(|(_, text)| (name.clone(), text.clone())));
        }
        self
    }
}
