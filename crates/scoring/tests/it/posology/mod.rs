//! The posology preset, and JSON extraction in general.

mod answers;
mod custom;
mod files;
mod ids;
mod measures;
mod properties;
mod replies;
mod schema;

use answers::{QUERY, changed, folder, instruction, records};
use goldboard_scoring::{Measures, Report};
use serde_json::{Value, json};

use super::fixture::Folder;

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
