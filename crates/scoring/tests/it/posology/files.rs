//! Whole files: their packaging, and how their records meet the task's queries.

use goldboard_scoring::{Limits, ReadOptions, Released};
use serde_json::{Value, json};

use super::*;
use crate::fixture::{brief, briefs, rejected, scored};
use crate::pack::{gzip, tar, utf16, xlsx, zip};

const OTHER: &str = "1 goutte dans l’œil, \"à jeun\"; le soir";

fn answers() -> [(&'static str, Value); 2] {
    [
        (QUERY, json!([instruction()])),
        (
            OTHER,
            json!([changed(json!({"designation": "1 goutte, l’œil"}))]),
        ),
    ]
}

fn table(separator: u8) -> String {
    let mut writer = csv::WriterBuilder::new()
        .delimiter(separator)
        .from_writer(Vec::new());
    writer.write_record(["", "Response", "Query"]).unwrap();
    for (query, answer) in answers() {
        writer
            .write_record(["7", &format!("Voici :\n\n{answer:#}"), query])
            .unwrap();
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

#[test]
fn any_packaging_gives_the_same_scores() {
    let clean = records(answers());
    let pretty = format!("{:#}\n", serde_json::from_str::<Value>(&clean).unwrap());
    let lines = clean[1..clean.len() - 1].replace(",\n", "\n\n");
    let rows = answers()
        .map(|(query, answer)| format!("{query}\t{answer}\n"))
        .concat();
    let escaped: String = clean
        .encode_utf16()
        .map(|unit| match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
            _ => format!("\\u{unit:04x}"),
        })
        .collect();
    let windows = |text: &str| encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
    let forms: Vec<(&str, Vec<u8>)> = vec![
        ("mark", format!("\u{feff}{pretty}").into()),
        ("CRLF", pretty.replace('\n', "\r\n").into()),
        ("CR", lines.replace('\n', "\r").into()),
        ("lines", lines.clone().into()),
        ("escapes", escaped.into()),
        (
            "NFD",
            clean
                .replace('é', "e\u{301}")
                .replace('à', "a\u{300}")
                .into(),
        ),
        (
            "UTF-16LE",
            utf16(&format!("\u{feff}{pretty}"), u16::to_le_bytes),
        ),
        ("UTF-16BE", utf16(&clean, u16::to_be_bytes)),
        ("Windows-1252", windows(&pretty)),
        (
            "wrapped",
            format!("{{\"team\": \"a\", \"predictions\": {clean}}}").into(),
        ),
        (
            "other keys",
            clean
                .replace("\"query\"", "\"id\":1,\"Text\"")
                .replace("\"entities\"", "\"output\"")
                .into(),
        ),
        ("gzip", gzip(&clean)),
        (
            "zip",
            zip(&[
                ("a/README.md", "Ours"),
                ("__MACOSX/a/._run", "x"),
                ("a/.DS_Store", "x"),
                ("a/run.txt", &lines),
            ]),
        ),
        ("tar.gz", gzip(tar(&[("a/run.json", &pretty)]))),
        ("CSV", table(b',').into()),
        (
            "CSV from a spreadsheet",
            windows(&format!("Mon essai;;\n{}", table(b';')).replace('\n', "\r\n")),
        ),
        ("TSV", table(b'\t').into()),
        ("no header", rows.clone().into()),
        ("xlsx", xlsx(&[&format!("query\tentities\n{rows}")])),
    ];
    for (name, bytes) in forms {
        for report in [
            folder(&clean, &bytes).report(),
            folder(&bytes, &clean).report(),
        ] {
            assert_eq!(
                (right(&report), field_counts(&report.measures)),
                ([2, 2], [22, 0, 0]),
                "{name}"
            );
            assert!(
                codes(&report).iter().all(|&code| code == "skipped-lines"),
                "{name}: {:?}",
                report.problems
            );
        }
    }
}

#[test]
fn a_file_that_is_no_run_is_rejected_as_what_it_is() {
    let clean = records(answers());
    let cases: Vec<(Vec<u8>, &str)> = vec![
        (b"%PDF-1.7".into(), "wrong-file-type"),
        (b"<html><body>404".into(), "wrong-file-type"),
        (
            b"version https://git-lfs.github.com/spec/v1".into(),
            "wrong-file-type",
        ),
        (gzip(&clean)[..60].into(), "damaged-archive"),
        (clean[..clean.len() - 9].into(), "cut-off-json"),
        (
            clean.replace("\"value\":2", "\"value\":two").into(),
            "bad-json",
        ),
        (b"".into(), "no-predictions"),
        (b"[]".into(), "no-predictions"),
        (b"query,entities\n".into(), "no-predictions"),
        (
            json!([{"query": QUERY}]).to_string().into(),
            "no-predictions",
        ),
        (json!([instruction()]).to_string().into(), "missing-query"),
        (
            json!([{"query": QUERY, "output": [], "reply": []}])
                .to_string()
                .into(),
            "ambiguous-column",
        ),
        (
            b"12488248\tINHIBITOR\tArg1:T1\tArg2:T3\n".into(),
            "missing-column",
        ),
        (b"query,entities\n1 cp, le soir,[]\n".into(), "bad-row"),
        (b"query,entities\n1 cp,\"[{\n".into(), "bad-row"),
        (
            records([("another split", json!([]))]).into(),
            "wrong-split",
        ),
        (
            zip(&[("a.json", &clean), ("b.json", &clean)]),
            "several-files",
        ),
        (
            format!("[{{\"query\": \"a\", \"entities\": {}", "[".repeat(99)).into(),
            "nested-too-deep",
        ),
        (
            records([(QUERY, json!("a".repeat(4_000_001)))]).into(),
            "line-too-long",
        ),
        (
            format!("query,entities\na,\"{}", "123456789\n".repeat(400_001)).into(),
            "line-too-long",
        ),
    ];
    for (run, code) in cases {
        assert_eq!(rejected(folder(&clean, run).score()).code, code);
    }
}

#[test]
fn a_run_may_come_in_parts() {
    let [first, second] = answers().map(|answer| records([answer]));
    let folder = folder(
        records(answers()),
        zip(&[("1.json", first), ("2.json", second)]),
    );
    assert_eq!(
        right(&scored(
            folder.score_with(&ReadOptions::default().parts(true))
        )),
        [2, 2]
    );
}

#[test]
fn queries_meet_whatever_their_spacing_and_quotation_marks() {
    let [first, (_, second)] = answers();
    let run = records([
        (" 1\u{a0}goutte  dans l'œil, «à jeun»;\nle soir", second),
        first,
    ]);
    let report = folder(records(answers()), run).report();
    assert_eq!((right(&report), codes(&report)), ([2, 2], vec![]));
}

#[test]
fn missing_unknown_and_surplus_records_are_reported() {
    let [first, _] = answers();
    let run = records([
        first.clone(),
        first,
        (QUERY, json!([])),
        ("3 cp", json!([])),
    ]);
    let report = folder(records(answers()), run).report();
    assert_eq!(report.measures["queries"].value, 0.5);
    assert_eq!(field_counts(&report.measures), [11, 0, 11]);
    assert_eq!(
        briefs(&report.problems),
        [
            "warning low-coverage x1",
            "warning repeated-query x1 @3",
            "warning unknown-query x1 @4",
            "note duplicate-rows x1 @2"
        ]
    );
}

#[test]
fn lines_are_counted_through_nested_records() {
    let record = format!(
        "{:#}\n",
        json!({"query": QUERY, "entities": [changed(json!({"designation": "\\\"}\\"}))]})
    );
    let run = record.repeat(300) + "{\"query\": \"3 cp\", \"entities\": []}";
    for end in ["\n", "\r\n", "\r"] {
        let report = folder(&record, run.replace('\n', end)).report();
        let lines = record.lines().count();
        assert_eq!(
            briefs(&report.problems),
            [
                format!("warning unknown-query x1 @{}", 300 * lines + 1),
                format!("note duplicate-rows x299 @{}", lines + 1)
            ]
        );
    }
}

#[test]
fn repeated_texts_are_paired_in_order() {
    let [a, b, c] = [1, 2, 3].map(|rank| (QUERY, changed(json!({"timing.sequence": rank}))));
    let gold = records([a.clone(), b.clone(), c.clone()]);
    assert_eq!(right(&folder(&gold, &gold).report()), [3, 3]);
    assert_eq!(right(&folder(&gold, records([b, a, c])).report()), [1, 1]);
}

fn with_texts(folder: Folder, texts: impl AsRef<[u8]>) -> Folder {
    let task = "preset = 'posology'\n[files]\ngold = 'gold'\ntexts = 'texts'\n";
    folder.with("task.toml", task).with("texts", texts)
}

#[test]
fn problems_do_not_tell_scored_queries_from_background_ones() {
    let run = records([
        (QUERY, json!("[{")),
        (OTHER, changed(json!({"timing.when": ["SOIR"]}))),
        ("3 cp", json!([])),
    ]);
    let [a, b] = answers().map(|scored| {
        with_texts(
            folder(records([scored]), &run),
            json!([QUERY, OTHER, "1 cp"]).to_string(),
        )
    });
    let (of_a, of_b) = (a.report(), b.report());
    assert_eq!(
        [field_counts(&of_a.measures), field_counts(&of_b.measures)],
        [[0, 0, 11], [9, 2, 2]]
    );
    assert_eq!(of_a.measures["queries"].share.unwrap().total, 1);
    assert_eq!(of_a.problems.len(), 4);
    assert_eq!(of_a.problems, of_b.problems);

    std::fs::remove_file(a.file("gold")).unwrap();
    let released = Released::load(&a.spec(), &Limits::default()).unwrap();
    assert_eq!(
        released
            .validate(&a.run(), &ReadOptions::default())
            .unwrap()
            .problems,
        of_a.problems
    );
}

#[test]
fn released_queries_must_hold_the_golds_and_no_answers() {
    let gold = records(answers());
    let error = |texts: String| brief(&with_texts(folder(&gold, ""), texts).task_error());
    assert_eq!(
        error(json!([QUERY]).to_string()),
        "error unreleased-queries x1 @2"
    );
    assert_eq!(error(gold.clone()), "error gold-as-texts x2 @1");
    assert_eq!(
        error(gold.replace("\"entities\"", "\"truth\"")),
        "error gold-as-texts x2 @1"
    );
}

#[test]
fn a_copy_of_the_gold_is_not_scored_in_place_of_a_prediction() {
    let gold = records([(QUERY, json!([instruction()]))]);
    let beside = |key: &str| {
        folder(
            &gold,
            json!([{"query": QUERY, "entities": [instruction()], key: []}]).to_string(),
        )
    };
    for key in ["prediction", "pred_entities", "y_pred"] {
        assert_eq!(rejected(beside(key).score()).code, "ambiguous-column");
    }
    assert_eq!(codes(&beside("response").report()), ["ignored-fields"]);
    assert!(beside("prediction_time").report().problems.is_empty());
}

#[test]
fn a_data_frame_is_read_in_any_orientation() {
    let answer = json!([instruction()]);
    let gold = records([(QUERY, answer.clone())]);
    for run in [
        json!({"query": {"0": QUERY}, "entities": {"0": answer}}),
        json!({"query": [QUERY], "entities": [answer]}),
        json!({"0": {"query": QUERY, "entities": answer}}),
        json!({"columns": ["query", "entities"], "index": [0], "data": [[QUERY, answer]]}),
    ] {
        assert_eq!(
            right(&folder(&gold, format!("{run:#}")).report()),
            [1, 1],
            "{run}"
        );
    }
}
