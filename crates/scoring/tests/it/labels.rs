//! Several labels for each document, with figures that can be worked out on paper.

use goldboard_scoring::Report;

use super::fixture::{Folder, brief, briefs, problems, rejected};

pub const HEADER: &str = "PMID\tTreatment\tDiagnosis\tPrevention\tMechanism\tTransmission\tEpidemic Forecasting\tCase Report";

pub const GOLD: &str = "\
31000001\t1\t1\t0\t0\t0\t0\t0
31000002\t1\t0\t0\t0\t0\t0\t0
31000003\t0\t0\t1\t0\t0\t0\t0
31000004\t0\t0\t0\t0\t0\t0\t0
";

/// One of two labels (0.5 is not above 0.5), one of three predictions, nothing, rightly nothing.
pub const RUN: &str = "\
31000001\t0.9\t0.5\t0.1\t0\t0\t0\t1e-05
31000002\t0.51\t0.7\t0\t1\t0\t0\t0
31000003\t0.2\t0.2\t0.4\t0.2\t0.2\t0.2\t0.2
31000004\t0\t0\t0\t0\t0\t0\t0
";

const COUNTS: [u64; 3] = [2, 2, 2];

fn headed(rows: &str) -> String {
    format!("{HEADER}\n{rows}")
}

pub fn folder(settings: &str) -> Folder {
    Folder::new()
        .with(
            "task.toml",
            format!("preset = 'litcovid'\n{settings}\n[files]\ngold = 'gold'"),
        )
        .with("gold", headed(GOLD))
        .with("run", headed(RUN))
}

fn counts(report: &Report) -> [u64; 3] {
    let micro = report.measures["labels"].micro.unwrap();
    [micro.tp, micro.fp, micro.fn_]
}

#[test]
fn both_rule_sets_give_the_figures_worked_out_on_paper() {
    let harmonic = |a: f64, b: f64| 2.0 * a * b / (a + b);
    let (precision, recall) = ((1.0 + 1.0 / 3.0 + 1.0) / 4.0, 2.5 / 4.0);
    for (rules, macro_f1, instances, document_f1) in [
        (
            "exact",
            1.0 / 3.0,
            harmonic(precision, recall),
            (2.0 / 3.0 + 0.5 + 1.0) / 4.0,
        ),
        (
            "official",
            1.0 / 7.0,
            harmonic(0.5833, 0.625),
            (2.0 / 3.0 + 0.5) / 4.0,
        ),
    ] {
        let report = folder(&format!("rules = '{rules}'")).report();
        assert_eq!(
            (counts(&report), report.primary.as_str()),
            (COUNTS, "labels")
        );
        let value = |name: &str| report.measures[name].value;
        for (found, expected) in [
            (value("labels"), 0.5),
            (
                report.measures["labels"].macro_average.unwrap().f1,
                macro_f1,
            ),
            (value("weighted_f1"), 0.5),
            (value("instances"), instances),
            (value("instance_precision"), precision),
            (value("instance_recall"), recall),
            (value("document_f1"), document_f1),
        ] {
            assert!(
                (found - expected).abs() < 1e-12,
                "{rules}: {found}, {expected}"
            );
        }
    }
}

#[test]
fn the_threshold_and_the_labels_are_settings() {
    let lower = folder("threshold = 0.3").report();
    assert_eq!(counts(&lower), [4, 2, 0]);
    assert_ne!(lower.signature, folder("").report().signature);
    assert_eq!(
        counts(&folder("labels = ['Diagnosis']").report()),
        [0, 1, 1]
    );
    assert_eq!(folder("threshold = 1.0").task_error().code, "bad-settings");
}

#[test]
fn labels_may_be_listed() {
    let clean = folder("").report().measures;
    for run in [
        "pmid,label\n31000001,Treatment\n31000002,Treatment;Diagnosis;Mechanism\n31000003,\n",
        "31000001\tTreatment\n31000002\ttreatment\n31000002\tDiagnosis|Mechanism\n",
        "pmid,topic,score\n31000001,Treatment,0.9\n31000001,Diagnosis,0.1\n31000002,Treatment;Diagnosis;Mechanism,0.6\n",
        ",pmid,pred_labels\n0,31000001,['Treatment']\n1,31000002,\"['Treatment', 'Diagnosis', 'Mechanism']\"\n2,31000003,[]\n",
        "pmid,title,label,year\n31000001,\"One, on\ntwo lines\",Treatment,2020\n31000002,\"Open,Treatment;Diagnosis,2020\n31000002,B,Mechanism,2021\n",
        r#"[{"pmid": 31000001, "labels": ["Treatment"]}, {"pmid": 31000002, "labels": [1, 1, 0, 1, 0, 0, 0]}]"#,
        r#"{"pmid": 31000001, "labels": {"Treatment": 0.9, "CaseReport": 0.2}}
           {"pmid": 31000002, "labels": {"Treatment": true, "Diagnosis": 1, "Mechanism": "0.6"}}"#,
        r#"[[31000001, ["Treatment"]], [31000002, "Treatment;Diagnosis;Mechanism"], [31000003, []]]"#,
    ] {
        let report = folder("").with("run", run).report();
        assert_eq!(
            (&report.measures, report.problems),
            (&clean, vec![]),
            "{run}"
        );
    }
}

#[test]
fn values_may_be_spelled_as_spreadsheets_do() {
    let clean = folder("").report().measures;
    for run in [
        headed(RUN).replace('\t', ";").replace('.', ","),
        headed(RUN).replace("0.51", "51%").replace("0.5", "50 %"),
        headed(RUN)
            .replace("\t1\t", "\tTRUE\t")
            .replace("\t0\n", "\tFalse\n"),
        headed(RUN).replace(' ', "."),
        headed(RUN).replace("\t", "   "),
    ] {
        assert_eq!(
            folder("").with("run", &run).report().measures,
            clean,
            "{run}"
        );
    }
}

#[test]
fn ids_that_count_from_zero_are_no_index() {
    let renumbered = |rows| {
        headed(rows)
            .replace("3100000", "")
            .replace("\n4\t", "\n0\t")
    };
    let folder = folder("")
        .with("gold", renumbered(GOLD))
        .with("run", renumbered(RUN));
    assert_eq!(counts(&folder.report()), COUNTS);
}

#[test]
fn what_could_be_misread_is_rejected() {
    let run = headed(RUN);
    for (run, expected, says) in [
        (
            run.replace("Diagnosis", "Diagnosys"),
            "missing-column x1 @1",
            "Diagnosis",
        ),
        (run.replace("PMID", "paper"), "missing-column x1 @1", "pmid"),
        (
            run.replace("Mechanism", "Treatment"),
            "ambiguous-column x1 @1",
            "could both be",
        ),
        (
            run.replace("0.7", ""),
            "missing-column x1 @3",
            "no Diagnosis",
        ),
        (
            run.replace("0.7", "NaN"),
            "missing-column x1 @3",
            "no Diagnosis",
        ),
        (run.replace("0.7", "high"), "bad-value x1 @3", "high"),
        (
            run.replace('\t', ",").replace("0.", "0,"),
            "extra-column x3 @2",
            "more values",
        ),
        (
            run.replace("\n31000004", "31000004"),
            "extra-column x1 @4",
            "more values",
        ),
        (
            RUN.replace("\t1e-05", ""),
            "missing-column x1 @1",
            "no Case Report",
        ),
        (
            "pmid,label,prediction\n31000001,Treatment,Diagnosis\n".to_owned(),
            "ambiguous-column x1 @1",
            "prediction",
        ),
        (
            r#"{"pmid": 31000001, "labels": [0, 3]}"#.to_owned(),
            "bad-value x1 @1",
            "[0, 3]",
        ),
        (
            r#"{"pmid": 31000001, "Treatment": 1}"#.to_owned(),
            "missing-column x1 @1",
            "Diagnosis",
        ),
        (headed(""), "no-predictions x1", "no predictions"),
    ] {
        let error = rejected(folder("").with("run", &run).score());
        assert!(
            brief(&error) == format!("error {expected}") && error.message.contains(says),
            "{}: {error}\n{run}",
            brief(&error)
        );
    }
    assert_eq!(
        folder("").with("gold", headed(RUN)).task_error().code,
        "bad-value"
    );
}

#[test]
fn what_is_odd_is_scored_and_said() {
    let first_row = RUN.lines().next().unwrap();
    let run = headed(RUN);
    for (run, expected, problem) in [
        (RUN.to_owned(), COUNTS, "note no-header x4 @1"),
        (
            format!("{run}{first_row}"),
            COUNTS,
            "note duplicate-rows x1 @6",
        ),
        (
            format!("{run}31000001\t0\t1\t0\t0\t0\t0\t0"),
            [3, 2, 1],
            "warning conflicting-rows x1 @6",
        ),
        (
            "pmid,labels\n31000001,Treatment;Diagnosys".to_owned(),
            [1, 0, 3],
            "warning unknown-label x1 @2",
        ),
        (
            "pmid,labels\n31000001,".to_owned(),
            [0, 0, 4],
            "warning no-labels x1",
        ),
    ] {
        let report = folder("").with("run", &run).report();
        assert_eq!(
            (counts(&report), briefs(&report.problems)),
            (expected, vec![problem.to_owned()]),
            "{run}"
        );
    }
    let repeated = folder("rules = 'official'").with("run", format!("{run}{first_row}"));
    assert_eq!(
        brief(&rejected(repeated.score())),
        "error duplicate-rows x1 @6"
    );
}

#[test]
fn a_run_need_not_have_exactly_the_golds_documents() {
    let run = headed(&RUN.replace("31000001", "39999999"));
    let report = folder("rules = 'official'").with("run", &run).report();
    assert_eq!((counts(&report), report.problems), ([1, 2, 3], vec![]));

    let texts: String = (1..=4)
        .map(|id| format!("3100000{id}\tTitle\tText.\n"))
        .collect();
    let released = folder("")
        .with(
            "task.toml",
            "preset = 'litcovid'\n[files]\ngold = 'gold'\ntexts = 'texts'",
        )
        .with("texts", texts)
        .with("run", run);
    assert_eq!(
        briefs(&problems(released.score())),
        ["warning low-coverage x1", "warning unknown-document x1 @2"]
    );
    let revealing = released.with("texts", "pmid,title,label\n31000001,One,Treatment\n");
    assert_eq!(revealing.task_error().code, "gold-as-texts");
}
