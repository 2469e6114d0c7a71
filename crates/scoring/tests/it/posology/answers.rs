//! A query and its answer, which the tests of the command use too.

use serde_json::{Value, json};

use crate::fixture::Folder;

pub const QUERY: &str = "2 gélules le soir pendant 5 jours";

/// The right answer to [`QUERY`]. It fills 11 fields.
pub fn instruction() -> Value {
    json!({
        "designation": "2 gélules",
        "quantity_and_rate": {"value": 2, "unit": "gélule"},
        "timing": {
            "frequency": 1, "period": 1, "period_unit": "day", "when": ["EVE"],
            "frequency_texts": ["le soir"],
            "bounds_duration": {"value": 5, "unit": "day"},
            "bounds_duration_text": "pendant 5 jours"
        }
    })
}

/// [`instruction`] with values put at dotted paths.
pub fn changed(changes: Value) -> Value {
    let mut part = instruction();
    for (path, value) in changes.as_object().unwrap() {
        *path
            .split('.')
            .fold(&mut part, |object, key| &mut object[key]) = value.clone();
    }
    part
}

pub fn records<Q: AsRef<str>>(answers: impl IntoIterator<Item = (Q, Value)>) -> String {
    let record = |(query, entities): (Q, Value)| {
        json!({"query": query.as_ref(), "entities": entities}).to_string()
    };
    let lines: Vec<_> = answers.into_iter().map(record).collect();
    format!("[{}]", lines.join(",\n"))
}

pub fn folder(gold: impl AsRef<[u8]>, run: impl AsRef<[u8]>) -> Folder {
    Folder::new()
        .with("task.toml", "preset = 'posology'\n[files]\ngold = 'gold'\n")
        .with("gold", gold)
        .with("run", run)
}
