//! Tasks with a schema of their own.

use serde_json::{Value, json};

use super::*;

/// The example in the manual.
fn manual_task() -> &'static str {
    let page = include_str!("../../../../../docs/json-extraction.md");
    page.split("```toml\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap()
}

fn with_settings(folder: Folder, settings: &str) -> Folder {
    folder.with("task.toml", format!("{settings}\n[files]\ngold = 'gold'\n"))
}

#[test]
fn an_organizers_schema_decides_what_is_the_same() {
    let gold = json!({"drug": "Velorin", "evidence": "rash", "onset": "2025-01-31",
        "reaction": {"terms": ["rash", "fever"], "severity": "mild"}, "steps": ["stop", "treat"],
        "tests": [{"name": "CRP", "value": 12}, {"name": "ALT", "value": 40}]});
    let cases = [
        (json!({"drug": "VELORIN", "comment": {"any": 1}}), [1, 1]),
        (
            json!({"reaction": {"severity": "mild", "terms": ["Fever", "rash"]}}),
            [1, 1],
        ),
        (
            json!({"tests": [{"value": 40.0, "name": "ALT", "unit": null}, {"name": "CRP", "value": 12}]}),
            [1, 1],
        ),
        (json!({"evidence": "a rash"}), [0, 1]),
        (json!({"steps": ["treat", "stop"]}), [0, 0]),
        (
            json!({"tests": [{"name": "CRP", "value": 40}, {"name": "ALT", "value": 12}]}),
            [0, 0],
        ),
    ];
    for (change, expected) in cases {
        let mut predicted = gold.clone();
        predicted
            .as_object_mut()
            .unwrap()
            .extend(change.as_object().unwrap().clone());
        let report = folder("", records([("text", predicted)]))
            .with("gold.json", records([("text", gold.clone())]))
            .with("task.toml", manual_task())
            .report();
        assert_eq!(
            (right(&report), codes(&report)),
            (expected, vec![]),
            "{change}"
        );
    }
}

#[test]
fn ignored_fields_leave_every_measure_and_change_the_signature() {
    let run =
        changed(json!({"timing.bounds_duration": "cinq jours", "quantity_and_rate.unit": "cp"}));
    let files = || {
        folder(
            records([(QUERY, instruction())]),
            records([(QUERY, run.clone())]),
        )
    };
    let settings =
        "preset = 'posology'\nignore_fields = ['timing.bounds_duration', 'quantity_and_rate.unit']";
    let report = with_settings(files(), settings).report();
    assert_eq!((right(&report), codes(&report)), ([1, 1], vec![]));
    assert_eq!(field_counts(&report.measures), [8, 0, 0]);
    assert!(
        report.measures["fields"]
            .labels
            .contains_key("timing.bounds_duration_text")
    );
    assert!(
        !report.measures["fields"]
            .labels
            .contains_key("timing.bounds_duration.value")
    );
    assert_ne!(report.signature, files().report().signature);
}

#[test]
fn with_no_quoting_field_there_is_one_accuracy() {
    let file = records([("text", Value::from(r#"{"entities": 2}"#))]);
    let settings = "preset = 'json-extraction'\nschema = [{path = 'entities', type = 'integer'}]";
    let report = with_settings(folder(&file, &file), settings).report();
    assert!(report.measures.keys().eq(["queries", "fields"]));
    assert_eq!(field_counts(&report.measures), [1, 0, 0]);
}

#[test]
fn a_faulty_schema_is_refused_with_its_reason() {
    let cases = [
        ("", "needs a schema"),
        ("schema = []", "no field to compare"),
        (
            "schema = [{path = 'a', type = 'text'}]\nignore_fields = ['a']",
            "no field to compare",
        ),
        (
            "schema = [{path = 'ab', type = 'text'}]\nignore_fields = ['a']",
            "which the schema lacks",
        ),
        ("schema = [{path = 'a', type = 'float'}]", "unknown variant"),
        (
            "schema = [{path = 'a', type = 'text', requird = true}]",
            "unknown field",
        ),
        ("schema = [{path = 'a..b', type = 'text'}]", "unusable path"),
        (
            "schema = [{path = 'a', type = 'text'}, {path = 'a', type = 'code'}]",
            "twice",
        ),
        (
            "schema = [{path = 'a.b', type = 'text'}, {path = 'a', type = 'code'}]",
            "both a value and fields",
        ),
        ("schema = [{path = 'a', type = 'object'}]", "no fields"),
        (
            "schema = [{path = 'a', type = 'object', list = 'ordered'}, {path = 'a.b', type = 'text'}]",
            "takes no list",
        ),
        (
            "schema = [{path = 'a', type = 'text', values = ['x']}]",
            "no code",
        ),
        (
            "schema = [{path = 'a', type = 'code', values = ['x ']}]",
            "no answer could match",
        ),
        (
            "schema = [{path = 'a', type = 'text', false_is_empty = true}]",
            "no single boolean",
        ),
        (
            "schema = [{path = 'a', type = 'date', format = 'YYYY'}]",
            "format",
        ),
        (
            "schema = [{path = 'a', type = 'time', format = '%'}]",
            "format",
        ),
        (
            "schema = [{path = 'a', type = 'text', excludes = ['b']}]",
            "excludes",
        ),
        (
            "schema = [{path = 'a', type = 'text', aliases = ['b']}, {path = 'b', type = 'text'}]",
            "alias",
        ),
        ("labels = ['a']", "no setting labels"),
    ];
    for (settings, reason) in cases {
        let problem = with_settings(
            folder("", ""),
            &format!("preset = 'json-extraction'\n{settings}"),
        )
        .task_error();
        assert!(
            problem.code == "bad-settings" && problem.message.contains(reason),
            "{settings}: {problem}"
        );
    }
}
