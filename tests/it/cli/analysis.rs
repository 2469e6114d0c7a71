//! `goldboard compare`, and the intervals and files of `goldboard score`.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use scraper::{Html, Selector};
use serde_json::{Value, json};

use super::{command, goldboard};
use crate::fixture::{Folder, GOLD, RUN};

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.file(name)).unwrap()
}

fn count(page: &str, selector: &str) -> usize {
    let selector = Selector::parse(selector).unwrap();
    Html::parse_document(page).select(&selector).count()
}

#[test]
fn compare_gives_the_difference_its_test_and_the_items() {
    let folder = Folder::new().with("perfect", GOLD);
    let result = goldboard(folder.path(), "compare . perfect run --json").json();
    assert_eq!(result["difference"], 1.0 - 8.0 / 12.0);
    // The run errs in each of three documents, so only swapping none or all does as much.
    assert_eq!(result["p_value"], 2.0 / 8.0);
    assert_eq!(result["labels"]["INHIBITOR"]["difference"], 0.5);
    let kinds = result["only_a_right"].as_array().unwrap().iter();
    let kinds: Value = kinds.map(|error| error["kind"].clone()).collect();
    assert_eq!(kinds, json!(["wrong-type", "spurious", "missed"]));
    assert_eq!(result["only_b_right"], json!([]));

    let same = goldboard(
        folder.path(),
        "compare . run run --statistic macro-f1 --json",
    )
    .json();
    assert_eq!(
        [&same["a"], &same["difference"], &same["p_value"]],
        [0.7, 0.0, 1.0]
    );

    let output = goldboard(
        folder.path(),
        "compare . run perfect --errors e.csv --html r.html",
    );
    assert!(
        output.stdout.contains("0.6667  1.0000  -0.3333"),
        "{}",
        output.stdout
    );
    assert!(output.stdout.contains("A and B cannot be told apart"));
    assert!(
        output
            .stdout
            .contains("Only B is right about: 2 in the gold, 1 spurious")
    );
    assert_eq!(read(&folder, "e.csv").matches("\nB,").count(), 3);
    assert_eq!(count(&read(&folder, "r.html"), ".is-only-b-finds"), 2);
}

#[test]
fn compare_says_what_it_cannot_use() {
    let folder = Folder::new().with("broken", "12488248\tINHIBITOR\n");
    let rejected = goldboard(folder.path(), "compare . run broken --json");
    assert_eq!(
        (rejected.status, &rejected.json()["problems"][0]["file"]),
        (1, &json!("broken"))
    );
    for (arguments, message) in [
        ("compare . run run --measure f1", "choose one of: relations"),
        ("compare run run run", "give the task's folder first"),
        ("compare . run absent", "cannot read the run absent"),
        ("score . run --measure f1", "choose one of: relations"),
        ("score . run --errors ./run", "is an input"),
        ("score . run --html gold", "is an input"),
        (
            "score . run --html no/such/file",
            "cannot write no/such/file",
        ),
    ] {
        let output = goldboard(folder.path(), arguments);
        assert_eq!(output.status, 2, "{arguments}");
        assert!(output.stderr.contains(message), "{}", output.stderr);
    }
    assert_eq!([read(&folder, "run"), read(&folder, "gold")], [RUN, GOLD]);
}

#[test]
fn intervals_come_on_request_and_are_the_same_each_time() {
    let folder = Folder::new();
    let measure = |flags: &str| {
        let output = goldboard(folder.path(), &format!("score . run --json {flags}"));
        output.json()["measures"]["relations"].take()
    };
    let (plain, with) = (measure(""), measure("--intervals"));
    assert!(!plain.to_string().contains("interval"));
    assert_eq!(with["value"], plain["value"]);
    // One resample in 27 holds only the worst document, and one only the best.
    assert_eq!(with["interval"], json!({"low": 0.0, "high": 0.8}));
    assert_eq!(with["micro"]["intervals"]["f1"], with["interval"]);
    assert_eq!(with, measure("--intervals"));
    let table = goldboard(folder.path(), "score . run --intervals").stdout;
    assert!(table.contains("0.6667  0.0000 to 0.8000"), "{table}");
}

#[test]
fn errors_and_a_page_that_needs_nothing_else_are_written_even_from_a_pipe() {
    let folder = Folder::new();
    let mut child = command(
        folder.path(),
        "score . /dev/stdin --errors e.tsv --html r.html",
    );
    let mut child = child
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(RUN.as_bytes())
        .unwrap();
    assert!(child.wait().unwrap().success());
    let table = read(&folder, "e.tsv");
    let rows = table
        .lines()
        .map(|line| Vec::from_iter(line.split('\t').take(3)).join(" "));
    assert_eq!(
        rows.collect::<Vec<_>>(),
        [
            "document kind gold_label",
            "12488248 wrong-type INHIBITOR",
            "23000001 spurious ",
            "9876543 missed ACTIVATOR",
        ]
    );
    let page = read(&folder, "r.html");
    assert_eq!(
        [count(&page, ".document .text"), count(&page, ".matrix")],
        [3, 1]
    );
    assert_eq!(count(&page, "script, link, img, [src], [href]"), 0);
}
