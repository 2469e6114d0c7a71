//! Records that are joined by their ids, and not by the text of their queries.

use std::fs;

use goldboard_scoring::stats::Ensemble;
use goldboard_scoring::{FileRole, Limits, ReadOptions, Released, Task};

use super::*;
use crate::fixture::rejected;

/// Two of the queries have the same text.
const GOLD: &str = r#"{"id": "q2", "query": "the same", "entities": [{"drug": "B"}]}
{"id": "007", "query": "the same", "entities": [{"drug": "A"}]}
{"id": "q3", "query": "nothing", "entities": []}
"#;
const RUN: &str = r#"[{"id": 7, "entities": [{"drug": "A"}]}, {"id": "q2", "entities": [{"drug": "C"}]}, {"id": "q3", "entities": []}]"#;

fn task(settings: &str, gold: &str, run: &str) -> Folder {
    let (settings, files) = settings.split_once("[files]").unwrap_or((settings, ""));
    let schema = "schema = [{ path = 'drug', type = 'text' }]";
    let toml = format!(
        "preset = 'json-extraction'\n{schema}\n{settings}\n[files]\ngold = 'gold'\n{files}"
    );
    folder(gold, run).with("task.toml", toml)
}

fn by_id(run: &str) -> Folder {
    task("join = 'id'", GOLD, run)
}

fn right(report: &Report) -> u64 {
    report.measures["queries"].share.unwrap().right
}

#[test]
fn a_run_needs_only_ids_in_any_order_and_form() {
    let runs = [
        RUN,
        r#"{"q3": [], "007": [{"drug": "A"}], "q2": "[{\"drug\": \"C\"}]"}"#,
        "note_id\tprediction\nq3\t[]\n007\t[{\"drug\": \"A\"}]\nq2\t[{\"drug\": \"C\"}]\n",
    ];
    for run in runs {
        let report = by_id(run).report();
        assert_eq!((right(&report), codes(&report)), (2, vec![]), "{run}");
        assert_eq!(field_counts(&report.measures), [1, 1, 1]);
    }
    let by_text = task("", GOLD, GOLD).report();
    assert_ne!(by_text.signature, by_id(GOLD).report().signature);
}

#[test]
fn a_layout_that_names_the_id_joins_records_by_it() {
    let renamed = |file: &str| {
        file.replace("\"id\"", "\"case\"")
            .replace("entities", "orders")
    };
    let layout = "layout = { id = 'case', answer = 'orders' }";
    let folder = task(
        &format!("join = 'id'\n{layout}"),
        &renamed(GOLD),
        &renamed(RUN),
    );
    assert_eq!(right(&folder.report()), 2);
    assert_eq!(
        right(&task(layout, &renamed(GOLD), &renamed(RUN)).report()),
        2
    );
}

#[test]
fn wrong_ids_are_named() {
    let with = |line: &str| by_id(&format!("{GOLD}{line}")).report();
    assert_eq!(
        codes(&with(r#"{"id": "q9", "entities": []}"#)),
        ["unknown-query"]
    );
    let repeated = with(r#"{"id": "q2", "entities": []}"#);
    assert_eq!(
        (right(&repeated), codes(&repeated)),
        (3, vec!["repeated-query"])
    );
    assert_eq!(
        codes(&by_id(&GOLD.replace("nothing", "other")).report()),
        ["different-text"]
    );
    let error = |run: &str| rejected(by_id(run).score());
    assert!(
        error(r#"{"query": "nothing", "entities": []}"#)
            .message
            .contains("no id")
    );
    assert_eq!(error(r#"{"id": "x", "entities": []}"#).code, "wrong-split");
    let twice = task("join = 'id'", &GOLD.replace("q3", "q2"), "");
    assert_eq!(twice.task_error().code, "duplicate-example");
}

#[test]
fn released_queries_have_ids_and_no_answers() {
    let (folder, limits, options) = (by_id(RUN), Limits::default(), ReadOptions::default());
    let mut spec = folder.spec();
    spec.files
        .extend(spec.derive_released(folder.path(), &limits).unwrap());
    let queries: Value =
        serde_json::from_slice(&fs::read(spec.files[&FileRole::Texts].path()).unwrap()).unwrap();
    assert_eq!(
        queries,
        json!([{"id": "007", "query": "the same"}, {"id": "q2", "query": "the same"}, {"id": "q3", "query": "nothing"}])
    );
    let released = Released::load(&spec, &limits).unwrap();
    assert_eq!(
        released.validate(&folder.run(), &options).unwrap().problems,
        []
    );
    for (_, example) in released.run_format().examples {
        assert_eq!(
            codes(&by_id(&example).report()),
            ["low-coverage"],
            "{example}"
        );
    }

    let loaded = Task::load(&spec, &limits).unwrap();
    let mut ensemble = Ensemble::default();
    ensemble.add_run(&loaded, &folder.run(), &options).unwrap();
    let voted = ensemble.thresholds(&loaded, &options).unwrap().remove(0);
    assert_eq!(voted.measures.unwrap(), folder.report().measures);

    let leaky = task("join = 'id'\n[files]\ntexts = 'gold'", GOLD, "");
    assert_eq!(leaky.task_error().code, "gold-as-texts");
}
