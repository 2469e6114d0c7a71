//! Broken, doubtful and oversized files get a problem that names the place.

use goldboard_scoring::{Limits, ReadOptions};

use super::render::{bioc_documents, bioc_json, bioc_xml, lines, span_table};
use super::{
    COUNTS, RUN, TEXTS, all_counts, bc5cdr, counts, error_of, problems_of, table, task, with_texts,
};
use crate::fixture::{brief, rejected};
use crate::pack::zip;

#[test]
fn broken_files_are_rejected_with_the_place() {
    let xml = bioc_xml(RUN);
    let ann = |text: &str| zip(&[("70001.ann", text)]);
    let cases: Vec<(Vec<u8>, &str)> = vec![
        ("".into(), "no-predictions x1"),
        (TEXTS.into(), "no-predictions x1"),
        (span_table("").into(), "no-predictions x1"),
        (bioc_json("").into(), "no-predictions x1"),
        (RUN.replace("7000", "8000").into(), "wrong-split x1"),
        (
            RUN.replace("\t21\t29", "\t29\t21").into(),
            "start-after-end x1 @2",
        ),
        (
            span_table(RUN).replace("\t21\t29", "\t29\t21").into(),
            "start-after-end x1 @3",
        ),
        (
            ann("T1\tDisease 0 2\tVe\nT2\tDisease 29 21\tx\n"),
            "start-after-end x1 @2",
        ),
        (
            RUN.replace("\t21\t29", "\t-1\t29").into(),
            "bad-offsets x1 @2",
        ),
        (
            RUN.replace("\t21\t29", "\t21.5\t29").into(),
            "bad-offsets x1 @2",
        ),
        (
            RUN.replace("\t21\t", "\t").replace("\tD000013", "").into(),
            "missing-column x2 @2",
        ),
        (
            (with_texts(RUN).trim_end().to_owned() + &with_texts(RUN)).into(),
            "joined-rows x1 @16",
        ),
        (
            (RUN.trim_end().to_owned() + RUN).into(),
            "joined-rows x1 @8",
        ),
        (
            span_table(RUN).replace("MESH:D000011", "1.23E+08").into(),
            "rounded-identifier x1 @3",
        ),
        (
            ann("T1\tDisease 0 2\tVe\nT2\tDisease\tx\n"),
            "missing-column x1 @2",
        ),
        (
            ann("T1\tDisease 0 2\tVe\nT1\tDisease 0 3\tVel\nN1\tReference T1 D1\n"),
            "conflicting-entities x1 @3",
        ),
        (
            xml[..xml.find("</document>").unwrap()].into(),
            "cut-off-xml x1 @17",
        ),
        (
            xml[..xml.find("length=").unwrap()].into(),
            "cut-off-xml x1 @8",
        ),
        (xml.replace("&amp;", "&").into(), "bad-xml x1 @11"),
        (xml.replacen("</annotation>", "", 1).into(), "bad-xml x1 @9"),
        (
            xml.replace("length='8'", "length='-8'").into(),
            "bad-offsets x1 @9",
        ),
        (
            xml.replace("<id>70002</id>", "").into(),
            "incomplete-bioc x1 @18",
        ),
        (
            xml.replacen("key='type'", "key='kind'", 1).into(),
            "incomplete-bioc x1 @8",
        ),
        (bioc_json(RUN)[..900].into(), "cut-off-json x1 @4"),
        (
            lines(&bioc_documents(RUN))
                .replace("\"id\":\"70002\"", "\"id\":[]")
                .into(),
            "bad-json x1 @2",
        ),
        (zip(&[("run.txt", "Nothing yet.")]), "no-usable-file x1"),
        (
            "<html><body>Sign in</body></html>".into(),
            "wrong-file-type x1",
        ),
    ];
    let wrong = cases.iter().filter_map(|(run, expected)| {
        let error = error_of(&bc5cdr(run));
        (brief(&error) != format!("error {expected}")).then(|| format!("{expected}: {error}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn doubtful_rows_are_scored_with_a_word_about_them() {
    let with = |rows: &str| bc5cdr(format!("{RUN}{rows}"));
    let cases = [
        (
            "70001\t0\t7\tVelorin\tChemical\tC000001\n",
            "note duplicate-rows x1 @9",
        ),
        (
            "70001\tNO_RELATION\tC000002\tD000011\n",
            "note negative-rows x1 @9",
        ),
        (
            "70001\t78\t85\tvelorin\tChemicl\tC000001\n",
            "warning unknown-label x1 @9",
        ),
        (
            "99999\t0\t1\tx\tDisease\tD1\n",
            "warning unknown-document x1 @9",
        ),
        ("70002|t|Another title.\n", "warning different-text x1 @7"),
    ];
    for (rows, problem) in cases {
        assert_eq!(problems_of(&with(rows)), [problem]);
        assert_eq!(all_counts(&with(rows).report()), COUNTS);
    }
    assert!(
        with(cases[2].0).report().problems[0]
            .message
            .contains("did you mean Chemical?")
    );

    let two_diseases = with("70001\tCID\tD000013\tD000011\n");
    assert_eq!(
        problems_of(&two_diseases),
        ["warning impossible-pair x1 @9"]
    );
    assert_eq!(counts(&two_diseases.report(), "relations"), [1, 2, 1]);

    let stopped = bc5cdr(RUN.split_once("70002").unwrap().0);
    assert_eq!(problems_of(&stopped), ["warning low-coverage x1"]);
}

#[test]
fn no_dtd_is_opened_and_no_entity_expanded() {
    let folder = bc5cdr("").with("secret.dtd", "<!ENTITY kind 'Disease'>");
    let dtd = folder.file("secret.dtd").display().to_string();
    let xml = bioc_xml(RUN).replace("BioC.dtd", &dtd);
    let folder = folder.with("run", &xml);
    assert_eq!(all_counts(&folder.report()), COUNTS);
    let folder = folder.with("run", xml.replace(">Disease<", ">&kind;<"));
    assert!(
        error_of(&folder)
            .message
            .contains("an unknown entity, \"kind\"")
    );

    let levels =
        (1..30).map(|at| format!("<!ENTITY e{at} '{}'>", format!("&e{};", at - 1).repeat(10)));
    let laughs = format!("[<!ENTITY e0 'ha'>{}]", levels.collect::<String>());
    for declared in [laughs, format!("[<!ENTITY e29 SYSTEM '{dtd}'>]")] {
        let xml = bioc_xml(RUN).replace("SYSTEM 'BioC.dtd'", &declared);
        let error = error_of(&bc5cdr(xml.replace("invented", "&e29;")));
        assert_eq!(brief(&error), "error xml-entities x1 @2");
    }
}

#[test]
fn nesting_and_length_are_limited_in_every_format() {
    let deep = |open: &str| open.repeat(1_000_000);
    let nested = [
        format!("{{\"documents\": [{{\"id\": 1, \"passages\": {}", deep("[")),
        format!("{{\"id\": 1, \"passages\": [{}", deep("{\"sentences\": [")),
        format!("{{\"tags\": [], \"tokens\": {}", deep("[")),
        format!("<collection><document>{}", deep("<a>")),
    ];
    for run in nested {
        let error = error_of(&bc5cdr(&run));
        assert_eq!(error.code, "nested-too-deep", "{}", &run[..50]);
        assert!(error.message.contains("32 levels"));
    }

    let mut limits = Limits::default();
    limits.line_bytes = 2000;
    let long = "x".repeat(200_000);
    let runs: [Vec<u8>; 6] = [
        format!("70001|t|{long}\n").into(),
        bioc_xml(RUN).replace("rats", &long).into(),
        bioc_xml(RUN)
            .replace("<source>", &format!("<!--{long}--><source>"))
            .into(),
        bioc_json(RUN).replace("rats", &long).into(),
        zip(&[("70001.ann", "T1\tDisease 0 1\tV\n".repeat(500))]),
        "x O\n".repeat(5000).into(),
    ];
    for run in runs {
        let error = rejected(bc5cdr(run).score_with(&ReadOptions::new(limits)));
        assert_eq!(error.code, "line-too-long");
    }
}

#[test]
fn bioc_is_named_as_such_to_a_task_of_tables() {
    let error = crate::fixture::error_of(bioc_xml(RUN));
    assert!(
        error.message.starts_with("This is a BioC XML document"),
        "{error}"
    );
}

#[test]
fn a_table_that_can_match_nothing_is_warned_of() {
    let gold = table(&[("X", 0, 3)]);
    let problems = |run: String| problems_of(&task("preset = 'bsc-spans'", &gold, run));
    assert_eq!(
        problems(gold.replace("d1", "txt/d1")),
        ["warning path-as-id x1"]
    );
    assert_eq!(
        problems(gold.replace('X', "B-X")),
        ["warning tag-as-label x1"]
    );
}

#[test]
fn brat_gold_names_a_text_that_has_no_annotations() {
    let files = [
        ("a.ann", "T1\tX 0 3\tOne\n"),
        ("a.txt", "One"),
        ("notes.txt", "Secret"),
    ];
    let task = task("preset = 'brat'", zip(&files), "").task().unwrap();
    assert_eq!(brief(&task.problems()[0]), "warning unannotated-texts x1");
}

#[test]
fn a_brat_relations_roles_decide_its_direction() {
    let ann = |ends| {
        zip(&[(
            "a.ann",
            format!("T1\tX 0 1\ta\nT2\tX 2 3\tb\nR1\tR {ends}\n"),
        )])
    };
    for (gold, run, expected) in [
        ("Cause:T1 Effect:T2", "Effect:T2 Cause:T1", [1, 0, 0]),
        ("Cause:T1 Effect:T2", "Effect:T1 Cause:T2", [0, 1, 1]),
        ("Subject:T1 Object:T2", "Arg2:T2 Arg1:T1", [1, 0, 0]),
    ] {
        let report = task("preset = 'brat'", ann(gold), ann(run)).report();
        assert_eq!(counts(&report, "relations"), expected, "{run}");
    }
}

#[test]
fn any_word_for_novelty_can_follow_two_numeric_ids() {
    let rows = |novelty| with_texts(&format!("70001\tBind\t12\t34\t{novelty}\n"));
    let report = task("preset = 'biored'", rows("Novel"), rows("True")).report();
    assert_eq!(counts(&report, "relations_novelty"), [1, 0, 0]);
}
