//! `goldboard posology`, and the general commands on a posology task.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::goldboard;
use crate::fixture::Folder;
use crate::posology_answers::{QUERY, changed, folder, instruction, records};

fn six_queries() -> Folder {
    let second = changed(json!({"quantity_and_rate.value": 1, "timing.sequence": 2}));
    let one = || json!([instruction()]);
    let gold = [
        (QUERY, one()),
        ("mismatch", json!([second, instruction()])),
        ("quotes", one()),
        ("count", one()),
        ("cut \u{1b}[2J", one()),
        ("absent", one()),
    ];
    let run = [
        ("cut \u{1b}[2J", json!("[{\"designation\": \"2 g")),
        ("count", json!([{"designation": "soir"}, instruction()])),
        ("quotes", changed(json!({"designation": "gélules"}))),
        (
            "mismatch",
            json!([
                changed(json!({"timing.when": ["NIGHT"], "timing.offset": "1 heure"})),
                second
            ]),
        ),
        (QUERY, one()),
    ];
    folder(records(gold), records(run))
}

const REPORT: &str = r#"Wrong queries: 5 of 6

Query 2: mismatch
  Reason: field mismatch.
  instruction 2: timing.when
    gold:      ["EVE"]
    predicted: ["NIGHT"]
  instruction 2: timing.offset
    gold:      (none)
    predicted: "1 heure"

Query 3: quotes
  Reason: field mismatch, only in fields that quote the query.
  designation
    gold:      "2 gélules"
    predicted: "gélules"

Query 4: count
  Reason: wrong instruction count. The gold has 1 instruction, and the answer has 2.
  extra instruction 1
    gold:      (none)
    predicted: {"designation":"soir"}

Query 5: cut \u{1b}[2J
  Reason: unparsable. The answer cannot be read: it is cut off.

Query 6: absent
  Reason: missing. The run has no answer to this query.

Errors by field, in the answers that could be read
        2  designation
        1  timing.when
        1  timing.offset
"#;

#[test]
fn prints_the_scores_and_writes_the_error_report() {
    let folder = six_queries();
    let output = goldboard(
        folder.path(),
        "posology --predictions run --output_file errors.txt",
    );
    assert_eq!(output.status, 0, "{}", output.stderr);
    assert_eq!(
        fs::read_to_string(folder.file("errors.txt")).unwrap(),
        REPORT
    );
    assert!(
        output.stdout.contains("0.1667") && output.stdout.contains("0.3333"),
        "{}",
        output.stdout
    );
    assert!(output.stderr.contains("warning[unreadable-answer]"));
    assert_eq!(
        output.stdout,
        goldboard(folder.path(), "score . run").stdout
    );

    fs::remove_file(folder.file("task.toml")).unwrap();
    for command in [
        "posology --gold gold --predictions run",
        "score --preset posology --gold gold run",
    ] {
        assert_eq!(goldboard(folder.path(), command).stdout, output.stdout);
    }
}

#[test]
fn says_what_stands_in_its_way() {
    let (folder, drugprot) = (six_queries().with("empty", "[]"), Folder::new());
    let cases = [
        (
            folder.path(),
            "--predictions empty --output_file errors.txt",
            1,
            "no-predictions",
        ),
        (
            folder.path(),
            "--predictions run --output_file ./gold",
            2,
            "would overwrite",
        ),
        (
            folder.path(),
            "--predictions run --output_file run",
            2,
            "would overwrite",
        ),
        (
            folder.path(),
            "--predictions run --output_file no/errors.txt",
            2,
            "cannot write",
        ),
        (
            drugprot.path(),
            "--predictions run",
            2,
            "has the preset drugprot",
        ),
        (
            Path::new(env!("CARGO_MANIFEST_DIR")),
            "--predictions run",
            2,
            "give --gold",
        ),
    ];
    for (place, arguments, status, words) in cases {
        let output = goldboard(place, &format!("posology {arguments}"));
        assert!(
            output.status == status && output.stderr.contains(words),
            "{arguments}: {}",
            output.stderr
        );
    }
    assert!(!folder.file("errors.txt").exists());
}

#[test]
fn validation_needs_no_gold() {
    let folder = six_queries();
    fs::remove_file(folder.file("gold")).unwrap();
    let verdict = goldboard(folder.path(), "validate . run --json").json();
    assert_eq!(verdict["valid"], true);
    assert!(
        verdict["problems"]
            .to_string()
            .contains("unreadable-answer")
    );
}

#[test]
fn the_demo_is_clean_and_its_runs_differ() {
    let demo = Path::new(env!("CARGO_MANIFEST_DIR")).join("gold/demo");
    let output = goldboard(&demo, "score posology posology/gold.json --json");
    let report = output.json();
    assert_eq!(
        (output.stderr.as_str(), &report["problems"]),
        ("", &json!([]))
    );
    assert_eq!(report["measures"]["queries"]["right"], 48);
    let mut scores = std::collections::BTreeSet::new();
    for run in fs::read_dir(demo.join("runs/posology")).unwrap() {
        let command = format!(
            "score posology runs/posology/{} --json",
            run.unwrap().file_name().display()
        );
        scores.insert(
            goldboard(&demo, &command).json()["measures"]["queries"]["right"]
                .as_u64()
                .unwrap(),
        );
    }
    assert!(scores.len() >= 6, "{scores:?}");
}
