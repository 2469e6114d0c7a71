//! What participants are told about the form of a run.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::formats::records::{describe_layout, laid_out};
use crate::formats::{Column, json_array, json_lines};
use crate::layout::Layout;

/// Tells participants how to write a run, from released material alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunFormat {
    /// Markdown.
    pub description: String,
    /// The name of a format, and a short valid run in it.
    pub examples: Vec<(String, String)>,
    /// The examples' items under the columns' usual names, to be written in a task's own layout.
    #[serde(skip)]
    pub(crate) items: Vec<Value>,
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
        }
    }

    pub(super) fn in_layout(mut self, columns: &[Column], layout: &Layout) -> Self {
        let items = std::mem::take(&mut self.items);
        if layout.is_declared() {
            self.description = describe_layout(&self.description, columns, layout);
            if !items.is_empty() {
                self.examples = laid_out(&items, columns, layout);
            }
        }
        self
    }
}
