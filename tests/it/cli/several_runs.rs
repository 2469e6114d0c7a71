//! `score` with several runs.

use super::goldboard;
use crate::fixture::Folder;

const CODES: &str = "preset = 'multilabel'";

fn folder(settings: &str) -> Folder {
    Folder::of(settings, "1\ta\n2\tb\n", "1\ta\n2\ta\n")
        .with("=best", "1\ta\n2\tb\n")
        .with("same", "2\ta\n1\ta\n")
        .with("worst", "1\tb\n2\ta\n")
        .with("broken", "")
}

fn first_words(table: &str) -> Vec<String> {
    let rows = table.lines().skip(2).take_while(|line| !line.is_empty());
    rows.map(|row| Vec::from_iter(row.split_whitespace().take(3)).join(" "))
        .collect()
}

#[test]
fn runs_are_ranked_with_shared_ranks_and_the_rejected_last() {
    let output = goldboard(folder(CODES).path(), "score . broken worst run =best same");
    assert_eq!(
        first_words(&output.stdout),
        [
            "1 =best 1.0000",
            "2 run 0.5000",
            "2 same 0.5000",
            "4 worst 0.0000",
            "- broken (rejected)"
        ]
    );
    assert!(output.stderr.contains("--> broken"));
    assert_eq!(output.status, 1);
}

#[test]
fn where_lower_is_better_the_lowest_is_first() {
    let folder = folder("preset = 'litcovid'\nlabels = ['a', 'b']\nmeasures = ['hamming_loss']");
    let output = goldboard(folder.path(), "score . worst =best");
    assert_eq!(
        first_words(&output.stdout),
        ["1 =best 0.0000", "2 worst 1.0000"]
    );
}

#[test]
fn json_is_each_runs_own_in_the_order_given() {
    let folder = folder(CODES);
    let alone = |run| goldboard(folder.path(), &format!("score . {run} --json")).json();
    let flags = "score --preset multilabel --gold gold worst broken run --json";
    assert_eq!(
        goldboard(folder.path(), flags).json(),
        serde_json::json!(["worst", "broken", "run"].map(alone))
    );
}

#[test]
fn csv_has_exact_figures_and_no_formula() {
    let csv = goldboard(folder(CODES).path(), "score . run =best --csv").stdout;
    let starts = csv
        .lines()
        .map(|row| Vec::from_iter(row.split(',').take(4)).join(","));
    assert_eq!(
        Vec::from_iter(starts),
        [
            "rank,run,status,Micro F1",
            "1,'=best,scored,1",
            "2,run,scored,0.5"
        ]
    );
}

#[test]
fn files_of_details_are_for_one_run() {
    let output = goldboard(folder(CODES).path(), "score . run same --errors errors.csv");
    assert_eq!(output.status, 2);
    assert!(output.stderr.contains("are for one run"));
}
