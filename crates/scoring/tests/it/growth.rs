//! Small files that could ask for far more work than their size. Each is read, or refused with the
//! limit stated.

use std::fmt::Display;

use super::fixture::{ENTITIES, Folder, RUN, briefs, error_of, rejected, report_of};

const CODES: &str = "id,codes\nd1,7\n";
const NESTED_CODES: &str = r#"{"id": "d1", "labels": [{"code": "7"}]}"#;
const NESTED: &str = "preset = 'multilabel'\nlayout = { items = 'labels', code = 'code' }";

fn each<T: Display>(count: usize, piece: impl Fn(usize) -> T) -> String {
    (0..count).map(|at| piece(at).to_string()).collect()
}

#[track_caller]
fn assert_too_repetitive(folder: Folder, code: &str) {
    let error = rejected(folder.score());
    assert!(
        error.code == code && error.message.contains("limit of 100 times"),
        "{error}"
    );
}

#[test]
fn a_long_list_of_numbers_in_one_cell_is_read() {
    let run = format!("id,codes\nd1,[{}]\n", each(100_000, |at| format!("{at} ")));
    let folder = Folder::of("preset = 'multilabel'", CODES, &run);
    assert_eq!(folder.counts("labels"), [1, 99_999, 0]);
}

#[test]
fn quotes_that_open_on_every_line_are_refused() {
    let rows = each(5000, |at| format!("d{at},7,a\",\"b\n"));
    let run = format!("id,codes,note,other\n{rows}");
    assert_too_repetitive(Folder::of("preset = 'multilabel'", CODES, &run), "bad-row");
}

#[test]
fn one_stray_quote_may_have_long_lines_after_it() {
    let rows = each(1500, |at| format!("e{at},7,{}\n", "x".repeat(1000)));
    let run = format!("id,codes,note\nd1,7,\"oh\n{rows}");
    let folder = Folder::of("preset = 'multilabel'", CODES, &run);
    assert_eq!(folder.counts("labels"), [1, 0, 0]);
}

#[test]
fn items_cannot_share_more_than_the_limit() {
    let items = format!("[{}{{}}]", "{},".repeat(5000));
    let keys = each(5000, |at| format!("\"k{at}\": 0, "));
    let codes = each(5000, |at| format!("\"c{at}\", "));
    for run in [
        format!(r#"{{"id": "d1", "code": "7", {keys}"labels": {items}}}"#),
        format!(r#"{{"id": "d1", "code": [{codes}"7"], "labels": {items}}}"#),
        format!(
            r#"{{"id": "d1{}", "code": "7", "labels": {items}}}"#,
            " ".repeat(50_000)
        ),
    ] {
        assert_too_repetitive(Folder::of(NESTED, NESTED_CODES, &run), "too-many-rows");
    }
}

#[test]
fn items_may_stand_beside_a_long_text() {
    let items = each(20_000, |at| format!(r#"{{"code": "c{at}"}}, "#));
    let text = "word ".repeat(200_000);
    let run = format!(r#"{{"id": "d1", "text": "{text}", "labels": [{items}{{"code": "7"}}]}}"#);
    let folder = Folder::of(NESTED, NESTED_CODES, &run);
    assert_eq!(folder.counts("labels"), [1, 20_000, 0]);
}

#[test]
fn short_rows_cannot_stand_under_a_huge_header() {
    let names = each(200, |at| format!(",{}{at}", "c".repeat(200)));
    let run = format!("id,codes{names}\n{}", "d1,7\n".repeat(5000));
    let folder = Folder::of("preset = 'multilabel'", CODES, &run);
    assert_too_repetitive(folder, "too-many-rows");
}

#[test]
fn tuples_cannot_multiply_a_long_field() {
    let settings = "preset = 'tuples'\nfields = ['a', 'b', 'c']\nunroll = 'b'\nlayout = { items = 'items', label = 'kind' }";
    let record =
        |around: &str, items: &str| format!(r#"{{"id": "d1", {around}"items": [{items}]}}"#);
    let gold = record("", r#"{"kind": "k", "a": 1, "b": 2, "c": 3}"#);
    let (long, list) = ("x".repeat(20_000), format!("[{}0]", "0,".repeat(10_000)));
    for run in [
        record(
            "",
            &format!(r#"{{"kind": "k", "a": "{long}", "b": {list}, "c": 3}}"#),
        ),
        record(
            "",
            &format!(r#"{{"kind": "k", "a": 1, "b": {list}, "c": "{long}"}}"#),
        ),
        record(
            "",
            &format!(r#"{{"kind": "{long}", "a": 1, "b": {list}, "c": 3}}"#),
        ),
        record(
            &format!(r#""kind": "k", "a": "{long}", "c": 3, "#),
            &[r#"{"b": 2}"#; 5000].join(","),
        ),
    ] {
        assert_too_repetitive(Folder::of(settings, &gold, &run), "too-many-rows");
    }
}

#[test]
fn outputs_cannot_multiply_their_records_text() {
    let settings = "preset = 'meta-eval'\nlayout.run = { items = 'scores' }";
    let gold = r#"[{"id": 1, "score": 1}, {"id": 2, "score": 2}, {"id": 3, "score": 3}]"#;
    let (note, items) = ("x".repeat(20_000), [r#"{"score": 1}"#; 2000].join(","));
    let run = format!(r#"{{"id": 1, "note": "{note}", "scores": [{items}]}}"#);
    assert_too_repetitive(Folder::of(settings, gold, &run), "too-many-rows");
}

#[test]
fn an_aspects_name_has_a_limit() {
    let gold = r#"[{"id": 1, "score": 1}, {"id": 2, "score": 2}, {"id": 3, "score": 3}]"#;
    let run = format!(
        r#"{{"id": 1, "score": {{"overall{}": 1}}}}"#,
        "_".repeat(1000)
    );
    let error = rejected(Folder::of("preset = 'meta-eval'", gold, &run).score());
    assert!(
        error.code == "bad-score" && error.fix.contains("1,000 bytes"),
        "{error}"
    );
}

#[test]
fn a_long_name_is_not_copied_for_each_broken_row() {
    let header = format!("pmid\ttype{}\targ1\targ2\n", "_".repeat(100_000));
    let error = error_of(header + RUN + &"12488248\t\tT1\tT3\n".repeat(3));
    assert!(
        error.code == "missing-column" && error.message.len() < 500,
        "{error}"
    );
}

#[test]
fn records_are_found_after_thousands_of_other_lists() {
    let row = r#"{"pmid": 12488248, "type": "INHIBITOR", "arg1": "T1", "arg2": "T3"}"#;
    let lists = each(2000, |at| format!("\"k{at}\": [[]], "));
    let report = report_of(format!(r#"{{"team": "a", {lists}"rows": [{row}]}}"#));
    assert_eq!(super::fixture::counts(&report), [1, 0, 5]);
}

#[test]
fn a_document_may_have_thousands_of_entities_in_any_order() {
    let genes = each(5000, |at| {
        format!("9876543\tT{}\tGENE\t0\t4\tQRP\n", 9000 - at)
    });
    let run =
        "9876543\tAGONIST\tT2\tT4001\n9876543\tAGONIST\tT2\tT4000\n9876543\tAGONIST\tT1\tT9000\n";
    let folder = Folder::new()
        .with("entities", ENTITIES.to_owned() + &genes)
        .with("run", RUN.to_owned() + run);
    assert_eq!(
        briefs(&folder.report().problems),
        [
            "warning unknown-entity x1 @9",
            "warning impossible-pair x1 @10"
        ]
    );
}
