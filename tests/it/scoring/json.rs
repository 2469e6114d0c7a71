//! What only JSON can get wrong.

use super::fixture::{Folder, brief, briefs, counts, error_of, problems, report_of};

const ROW: &str = r#"{"pmid": 12488248, "type": "INHIBITOR", "arg1": "T1", "arg2": "T3"}"#;

#[test]
fn harmless_liberties_are_read() {
    for run in [
        format!("[{ROW},]"),
        format!("{ROW},\n{ROW},\n"),
        format!("{ROW}{ROW}"),
        format!("[{ROW}]\n[{ROW}]\n"),
        format!("```json\n[\n// first\n{ROW}\n]\n```\n"),
        ROW.replace("12488248", "12488248.0")
            .replace("\"type\"", "\"Relation Type\""),
        ROW.replace('{', r#"{"id": 1, "why": [{"text": "a } \" ["}], "#)
            .replace("INH", "\\u0049NH"),
        r#"["12488248", "INHIBITOR", "Arg1:T1", "Arg2:T3", 0.9]"#.to_owned(),
    ] {
        assert_eq!(counts(&report_of(&run)), [1, 0, 5], "{run}");
    }
}

#[test]
fn json_cut_off_anywhere_is_rejected_as_that() {
    for whole in [
        format!("[\n{ROW},\n{ROW}\n]"),
        ROW.to_owned(),
        format!("{{\"rows\": [{ROW}], \"n\": 1}}"),
    ] {
        let task = Folder::new().task().unwrap();
        let mut folder = Folder::new();
        for length in 1..whole.len() {
            folder = folder.with("run", &whole[..length]);
            let found = problems(task.score(&folder.run(), &Default::default()).unwrap());
            assert_eq!(found[0].code, "cut-off-json", "{}", &whole[..length]);
        }
    }
}

#[test]
fn every_broken_line_is_found_in_one_pass() {
    let lines = [
        ROW,
        &ROW[..30],
        &ROW[..18],
        &ROW.replace('"', "'"),
        &ROW.replace("\"T3\"", "null"),
        &ROW.replace("arg2", "other"),
        &ROW.replace("\"INHIBITOR\"", "[\"INHIBITOR\"]"),
        &ROW.replace('}', ", \"type\": \"AGONIST\"}"),
        ROW,
    ];
    let found = problems(Folder::new().with("run", lines.join("\r\n")).score());
    assert_eq!(
        briefs(&found),
        [
            "error bad-json x4 @2",
            "error missing-column x2 @5",
            "error ambiguous-column x1 @8",
            "note duplicate-rows x1 @9"
        ]
    );
}

#[test]
fn a_record_of_an_indented_array_is_found_by_its_first_line() {
    let error = error_of(format!("[\n  {ROW},\n  {{\n    \"pmid\": 1\n  }}\n]"));
    assert_eq!(brief(&error), "error missing-column x1 @3");
}

#[test]
fn a_second_list_of_rows_is_not_dropped() {
    assert_eq!(
        error_of(format!(r#"{{"run1": [{ROW}], "run2": [{ROW}]}}"#)).code,
        "bad-json"
    );
    assert_eq!(
        error_of(format!("{{\"rows\": [{ROW}]}}\n{{\"rows\": [{ROW}]}}")).code,
        "bad-json"
    );
}

#[test]
fn a_comment_cannot_hide_a_row_silently() {
    assert_eq!(
        brief(&error_of(format!("[\n{ROW},\n/* sure */ {ROW},\n{ROW}\n]"))),
        "error bad-json x1 @3"
    );
    assert_eq!(
        briefs(&report_of(format!("{ROW}\n# {ROW}\n")).problems),
        ["warning low-coverage x1", "note skipped-lines x1 @2"]
    );
}
