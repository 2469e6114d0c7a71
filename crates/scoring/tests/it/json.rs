//! What only JSON can get wrong.

use goldboard_scoring::{Limits, ReadOptions};

use super::fixture::{Folder, brief, briefs, counts, error_of, problems, report_of, scored};

const ROW: &str = r#"{"pmid": 12488248, "type": "INHIBITOR", "arg1": "T1", "arg2": "T3"}"#;

const COLUMNS: &str = r#"{"pmid": {"0": 12488248, "1": 9876543}, "type": {"0": "INHIBITOR", "1": "AGONIST"}, "arg1": {"0": "T1", "1": "T2"}, "arg2": {"0": "T3", "1": "T1"}}"#;
const SPLIT: &str = r#"{"columns": ["pmid", "type", "arg1", "arg2"], "index": [0], "data": [[12488248, "INHIBITOR", "T1", "T3"]]}"#;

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
        r#"[[12488248, "INHIBITOR", "T1", "T3", NaN]]"#.to_owned(),
        ROW.replace('}', r#", "score": -Infinity, "why": "NaN"}"#),
        r#"{"0": {"7": 12488248}, "1": {"7": "INHIBITOR"}, "2": {"7": "T1"}, "3": {"7": "T3"}}"#
            .to_owned(),
        r#"{"columns": [0, 1, 2, 3], "data": [[12488248, "INHIBITOR", "T1", "T3"]]}"#.to_owned(),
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
        COLUMNS.to_owned(),
        SPLIT.to_owned(),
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

#[test]
fn two_rows_in_one_list_are_rejected() {
    let run = r#"[[12488248, "INHIBITOR", "T1", "T3", 12488248, "INHIBITOR", "T1", "T4"]]"#;
    assert_eq!(brief(&error_of(run)), "error joined-rows x1 @1");
    let list = Folder::new().with("documents", "[[12488248, 9876543, 23000001]]");
    assert_eq!(list.task_error().code, "joined-rows");
}

#[test]
fn nan_is_a_missing_value_where_one_is_needed() {
    let error = error_of(ROW.replace("12488248", "NaN"));
    assert!(error.message.contains("no pmid"), "{error}");
}

#[test]
fn a_frame_whose_rows_do_not_line_up_is_rejected() {
    assert_eq!(counts(&report_of(COLUMNS)), [2, 0, 4]);
    for run in [
        COLUMNS.replace(r#", "1": "T1""#, ""),
        COLUMNS.replace(r#", "1": 9876543"#, ""),
        COLUMNS.replace(r#""0": "T3", "1": "T1""#, r#""1": "T1", "0": "T3""#),
        SPLIT.replace(r#", "T3""#, ""),
        SPLIT.replace(r#""T3""#, r#""T3", 0.9"#),
        SPLIT.repeat(2),
    ] {
        assert_eq!(error_of(&run).code, "bad-json", "{run}");
    }
}

#[test]
fn a_frame_may_be_longer_than_a_line() {
    const ROWS: usize = 20_000;
    let mut limits = Limits::default();
    limits.line_bytes = 1000;
    let repeated = |value: &str| vec![value; ROWS].join(",");
    let cells = ["12488248", "\"INHIBITOR\"", "\"T1\"", "\"T3\""];
    let [pmid, label, a, b] = cells.map(repeated);
    let rows = repeated(&format!("[{}]", cells.join(",")));
    for run in [
        format!(r#"{{"pmid":[{pmid}],"type":[{label}],"arg1":[{a}],"arg2":[{b}]}}"#),
        format!(r#"{{"columns":["pmid","type","arg1","arg2"],"index":[{pmid}],"data":[{rows}]}}"#),
    ] {
        let report = scored(
            Folder::new()
                .with("run", run)
                .score_with(&ReadOptions::new(limits)),
        );
        assert_eq!(counts(&report), [1, 0, 5]);
        assert_eq!(brief(&report.problems[1]), "note duplicate-rows x19999 @1");
    }
}

#[test]
fn lines_are_counted_through_long_white_space() {
    for end in ["\n", "\r\n", "\r", " \t\r\n"] {
        let gap = end.repeat(70_001);
        let indented = ROW.replace(", ", &format!(",{end}"));
        let error = error_of(format!("[{indented},{gap}{{\"pmid\": 1}}]"));
        assert_eq!(brief(&error), "error missing-column x1 @70005", "{end:?}");
    }
}

#[test]
fn lists_that_are_all_alike_have_the_counts_and_the_lines_of_the_table() {
    let table = format!("{}12488248\tOOPS\tT1\tT2\n", super::fixture::RUN.repeat(50));
    let rows = table
        .lines()
        .map(|row| serde_json::json!(Vec::from_iter(row.split('\t'))).to_string());
    let [of_table, of_lists] = [
        table.clone(),
        format!("[{}]", Vec::from_iter(rows).join(",\n")),
    ]
    .map(|run| {
        let report = super::fixture::report_of(run);
        let problems = report
            .problems
            .iter()
            .map(|it| (it.code.clone(), it.line, it.count));
        (super::fixture::counts(&report), Vec::from_iter(problems))
    });
    assert_eq!(of_lists, of_table);
}
