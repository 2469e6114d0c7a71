//! Task files and runs, whole and broken.

use serde_json::{Value, json};

use crate::judging::scripted::{chatting, entailing};
use crate::kinds::doclens::tests::{Fixture, answer, share};
use crate::{FileRole, Limits, Problem, ReadOptions, Released};

fn codes(problems: &[Problem]) -> Vec<&str> {
    problems
        .iter()
        .map(|problem| problem.code.as_str())
        .collect()
}

#[test]
fn claims_are_extracted_once_and_become_the_gold() {
    let gold = json!([
        {"example_id": 1, "input": "It hurts. No fever.", "reference": "Pain.", "ward": 3},
        {"example_id": 2, "input": "[0] a", "reference": "Ill.", "subclaims_reference": ["Mine "]},
    ]);
    let judging = chatting(|_, _| json!({"claims": ["There is pain."]}).to_string());
    let task = Fixture::new("", &gold)
        .load()
        .unwrap()
        .judged_by(&judging)
        .unwrap();
    assert_eq!(
        (task.extraction_calls(), task.estimated_calls()),
        (1, Some(8))
    );
    let completed: Value =
        serde_json::from_slice(&task.completed_gold().unwrap().unwrap()).unwrap();
    let mut expected = gold;
    expected[0]["input"] = json!("[0] It hurts. [1] No fever.");
    expected[0]["subclaims_reference"] = json!(["There is pain."]);
    assert_eq!(completed, expected);

    let unasked = chatting(|_, _| panic!("the claims are there"));
    let task = Fixture::new("", &completed)
        .load()
        .unwrap()
        .judged_by(&unasked)
        .unwrap();
    assert_eq!(task.completed_gold().unwrap(), None);
    let claims: Vec<_> = task
        .reference_claims()
        .into_iter()
        .flat_map(|part| part.claims)
        .collect();
    assert_eq!(claims, ["There is pain.", "Mine "]);
}

#[test]
fn participants_get_numbered_inputs_and_nothing_else() {
    let gold =
        json!([{"example_id": 1, "input": "It hurts.", "reference": "Pain.", "diagnosis": "gout"}]);
    let fixture = Fixture::new("", &gold);
    let derived = fixture
        .spec()
        .unwrap()
        .derive_released(fixture.0.path(), &Limits::default())
        .unwrap();
    let texts: Value =
        serde_json::from_slice(&std::fs::read(derived[0].1.path()).unwrap()).unwrap();
    assert_eq!(
        texts,
        json!([{"example_id": "1", "input": "[0] It hurts."}])
    );

    let mut spec = fixture.spec().unwrap();
    spec.files
        .insert(FileRole::Texts, spec.files[&FileRole::Gold].clone());
    let error = Released::load(&spec, &Limits::default()).unwrap_err();
    assert_eq!(error.problems()[0].code, "gold-as-texts");
}

#[test]
fn citations_are_scored_without_references() {
    let fixture = Fixture::new("", &json!([{"example_id": 1, "input": "[0] One."}]));
    let report = fixture.score(
        &answer("One [0]. Two [0]."),
        &entailing(|premise, claim| premise == claim),
    );
    assert!(
        report
            .measures
            .keys()
            .eq(["citation_recall", "citation_precision", "unresolved"])
    );
    assert_eq!(share(&report, "citation_recall"), (1, 2));
}

#[test]
fn a_list_chooses_the_scored_examples() {
    let example = |id| json!({"example_id": id, "input": "[0] a", "reference": "One."});
    let fixture = Fixture::new("", &json!([example("D2N1"), example("D2N2")]));
    let mut spec = fixture.spec().unwrap();
    let mut load = |list| {
        spec.files
            .insert(FileRole::Documents, fixture.write("ids.txt", list));
        crate::Task::load(&spec, &Limits::default())
    };
    assert!(load("D2N2\n").unwrap().scored_documents().eq(["D2N2"]));
    assert_eq!(
        codes(&load("D2N3\n").unwrap_err().problems()),
        ["unknown-document"]
    );
}

#[test]
fn a_broken_task_says_what_is_wrong() {
    let good = json!({"example_id": 1, "input": "[0] a", "reference": "b"});
    let with = |key: &str, value: Value| {
        let mut changed = good.clone();
        changed["example_id"] = json!(2);
        changed[key] = value;
        json!([good, changed])
    };
    for (settings, gold, code) in [
        ("", with("input", json!("[1] a")), "bad-markers"),
        ("", with("input", Value::Null), "missing-input"),
        ("", with("reference", Value::Null), "missing-reference"),
        ("", with("subclaims_reference", json!("b")), "wrong-type"),
        ("", with("example_id", json!(1.5)), "bad-example-id"),
        (
            "",
            json!([good, {"example_id": "1", "input": "[0] c"}]),
            "duplicate-example",
        ),
        ("", json!([]), "no-rows"),
        (
            "rank_by = ['claim_f1']",
            json!([{"id": 1, "input": "a"}]),
            "missing-reference",
        ),
        ("rank_by = ['rouge']", json!([good]), "bad-settings"),
        ("max_citations = 0", json!([good]), "bad-settings"),
        (
            "sections = true",
            with("reference_subjective", json!("a shoulder")),
            "foreign-section",
        ),
        (
            "sections = true",
            with("subclaims_reference", json!(["b"])),
            "unused-claims",
        ),
    ] {
        let loaded = Fixture::new(settings, &gold).load();
        let problems =
            loaded.map_or_else(|error| error.problems(), |task| task.problems().to_vec());
        assert_eq!(codes(&problems), [code], "{gold}");
    }
}

#[test]
fn validation_needs_no_judge_and_no_gold() {
    let fixture = Fixture::one("judge = 'nowhere'", "Hidden.");
    let mut spec = fixture.spec().unwrap();
    spec.files = [(
        FileRole::Texts,
        fixture.write("texts.json", r#"{"example_id": 1, "input": "[0] a"}"#),
    )]
    .into();
    let released = Released::load(&spec, &Limits::default()).unwrap();
    let good = r#"{"example_id": 1, "output": "A [0]."}"#;
    let examples = released
        .run_format()
        .examples
        .into_iter()
        .map(|(_, run)| (run, &[][..]));
    let runs = [
        (
            format!("\u{feff}{{\"team\": \"x\", \"predictions\": [{good}]}}"),
            &[][..],
        ),
        (
            r#"{"id": 1.0, "notes": [{"a": 1}], "output": "A [0]."}"#.to_owned(),
            &[],
        ),
        (format!("{good}\r\n{good}"), &["duplicate-rows"]),
        (
            format!("{good}\n{}", good.replace('A', "B")),
            &["duplicate-example"],
        ),
        (
            format!("{good}\n{}", good.replace('1', "2")),
            &["unknown-document"],
        ),
        (good.replace('1', "2"), &["wrong-split", "unknown-document"]),
        (good.replace("[0]", "[1]"), &["unknown-citation"]),
        (
            good.replace("output", "summary"),
            &["no-predictions", "empty-output"],
        ),
        (good.replace("\"A [0].\"", "[\"A\"]"), &["wrong-type"]),
        (good.replace('}', ", \"output\": \"B\"}"), &["repeated-key"]),
        (
            good.replace("[0]", &"[0]".repeat(2001)),
            &["output-too-long"],
        ),
        (
            good.replace('A', &"a".repeat(100_000)),
            &["output-too-long"],
        ),
        (
            good.replace("\"A [0].\"", "NaN"),
            &["no-predictions", "empty-output"],
        ),
        (String::new(), &["no-predictions"]),
    ];
    for (run, expected) in runs.into_iter().chain(examples) {
        let source = fixture.write("run.json", &run);
        let problems = released
            .validate(&source, &ReadOptions::default())
            .unwrap()
            .problems;
        assert_eq!(codes(&problems), expected, "{run:.100}");
    }
}
