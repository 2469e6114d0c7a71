//! What participants are told about the form of a run.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::formats::{json_array, json_lines};

/// Tells participants how to write a run, from released material alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunFormat {
    /// Markdown.
    pub description: String,
    /// The name of a format, and a short valid run in it.
    pub examples: Vec<(String, String)>,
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
        }
    }
}
