//! The posology preset, and JSON extraction in general.

mod custom;
mod files;
mod measures;
mod properties;
mod replies;
mod schema;

use goldboard::scoring::{Measures, Report};
use serde_json::{Value, json};

use super::fixture::Folder;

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

#[track_caller]
fn report_against(gold: Value, predicted: Value) -> Report {
    folder(records([(QUERY, gold)]), records([(QUERY, predicted)])).report()
}

#[track_caller]
fn report_on(predicted: Value) -> Report {
    report_against(json!([instruction()]), predicted)
}

/// How many queries are right, with the quoting fields and without.
fn right(report: &Report) -> [u64; 2] {
    ["queries", "queries_without_quotes"].map(|name| report.measures[name].share.unwrap().right)
}

fn field_counts(measures: &Measures) -> [u64; 3] {
    let micro = measures["fields"].micro.unwrap();
    [micro.tp, micro.fp, micro.fn_]
}

fn codes(report: &Report) -> Vec<&str> {
    report
        .problems
        .iter()
        .map(|problem| problem.code.as_str())
        .collect()
}
