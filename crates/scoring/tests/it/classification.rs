//! One label for each document, with figures that can be worked out on paper.

use goldboard_scoring::{Prediction, Report};

use super::fixture::{Folder, brief, briefs, rejected};

const LABELS: &str = "labels = ['Include', 'Exclude', 'Unsure']";
const GOLD: &str = "id,label\n11,Include\n12,Include\n13,Exclude\n14,Exclude\n15,Unsure\n";
/// Right, wrong, right, right, and one left out.
const RUN: &str = "id,label\n11,Include\n12,Exclude\n13,Exclude\n14,exclude\n";

fn folder(labels: &str, files: &str) -> Folder {
    let settings = format!("preset = 'classification'\n{labels}\n[files]\ngold = 'gold'\n{files}");
    Folder::new()
        .with("task.toml", settings)
        .with("gold", GOLD)
        .with("run", RUN)
}

fn with_run(run: impl AsRef<[u8]>) -> Folder {
    folder(LABELS, "").with("run", run)
}

/// The accuracy, and the labels' TP, FP and FN.
fn figures(report: &Report) -> (f64, [u64; 3]) {
    let micro = report.measures["labels"].micro.unwrap();
    let counts = [micro.tp, micro.fp, micro.fn_];
    (report.measures["accuracy"].value, counts)
}

#[test]
fn tables_and_json_give_the_figures_worked_out_on_paper() {
    let json = r#"[{"id": 11, "label": "Include"}, {"id": "12", "label": "Exclude"},
        {"label": "Exclude", "id": 13}, {"id": 14, "label": "Exclude"}]"#;
    let no_header = "11\tInclude\n12\tExclude\n13\tExclude\n14\tExclude\n";
    for run in [RUN, json, no_header] {
        let report = with_run(run).report();
        assert_eq!(report.primary, "accuracy");
        assert_eq!(figures(&report), (0.6, [3, 1, 2]), "{run}");
        // The labels' F1 are 2/3, 4/5 and 0, with 2, 2 and 1 gold documents.
        let weighted = (2.0 * 2.0 / 3.0 + 2.0 * 0.8) / 5.0;
        assert!((report.measures["weighted_f1"].value - weighted).abs() < 1e-12);
    }
}

#[test]
fn with_no_list_the_labels_are_those_of_the_files() {
    let report = folder("", "")
        .with("run", format!("{RUN}15,Other\n"))
        .report();
    assert_eq!(figures(&report), (0.6, [3, 2, 2]));
    let labels = &report.measures["labels"];
    assert_eq!(
        Vec::from_iter(labels.labels.keys()),
        ["Exclude", "Include", "Other", "Unsure"]
    );
    let matrix = serde_json::json!({"Exclude": {"Exclude": 2}, "Include": {"Exclude": 1, "Include": 1}, "Unsure": {"Other": 1}});
    assert_eq!(serde_json::json!(labels.confusion), matrix);
    let sum = 2.0 / 3.0 + 0.8;
    assert_eq!(labels.macro_average.unwrap().f1, sum / 3.0);
    let official = folder("rules = 'official'\nmeasures = ['macro_f1']", "")
        .with("run", format!("{RUN}15,Other\n"));
    assert_eq!(official.value("macro_f1"), sum / 4.0);
}

#[test]
fn scores_over_some_documents_name_no_label_of_the_others() {
    let report = folder("", "").report();
    let public = report.tallies().measures_where(|id| id != "15");
    assert!(!serde_json::to_string(&public).unwrap().contains("Unsure"));
}

#[test]
fn a_positive_class_ranks_by_its_f1_however_yes_is_written() {
    let gold = "id,label\n0,1\n1,1\n2,0\n3,0\n";
    for run in [
        "0,1\n1,0\n2,1\n3,1\n",
        "id,prediction\n0,True\n1,False\n2,yes\n3,1.0\n",
    ] {
        let folder = Folder::of("preset = 'classification'\npositive = 1", gold, run);
        assert_eq!(folder.report().primary, "positive_f1");
        assert_eq!(folder.counts("positive_f1"), [1, 2, 1], "{run}");
        assert_eq!(folder.value("accuracy"), 0.25);
    }
    let with =
        |settings, run| Folder::of(&format!("preset = 'classification'\n{settings}"), gold, run);
    assert_eq!(
        with("positive = 'ADE'", gold).task_error().code,
        "no-labels"
    );
    assert_eq!(
        with("measures = ['positive_f1']", gold).task_error().code,
        "bad-settings"
    );
    assert_eq!(
        rejected(with("positive = 1", "id,label\n0,0.93\n").score()).code,
        "bad-label"
    );
}

#[test]
fn several_columns_pool_their_positives() {
    let settings = "preset = 'classification'\npositive = 'yes'\ncolumns = ['Rule A', 'Rule B']";
    let gold =
        r#"{"7": {"Rule A": "yes", "Rule B": "no"}, "8": {"Rule A": "yes", "Rule B": "yes"}}"#;
    let folder = Folder::of(settings, gold, "id,Rule B,Rule A\n7,No,Yes\n8,yes,no\n");
    assert_eq!(folder.counts("positive_f1"), [2, 0, 1]);
    assert_eq!(
        folder.report().measures["positive_f1"].labels["Rule A"].recall,
        0.5
    );
    assert_eq!(folder.value("accuracy"), 0.5);
    let error = rejected(folder.with("run", "id,Rule A\n7,yes\n").score());
    assert!(error.message.contains("Rule B"), "{error}");
}

#[test]
fn a_file_of_lines_must_have_them_all() {
    let with = |run| {
        Folder::of(
            "preset = 'classification'\nlayout = { lines = 3 }",
            "a\nb\nb\n",
            run,
        )
    };
    assert_eq!(with("a\r\nb\r\na\r\n\r\n").value("accuracy"), 2.0 / 3.0);
    assert_eq!(with(r#"["a", "b", "b"]"#).value("accuracy"), 1.0);
    for run in ["a\nb\n", "label\na\nb\nb\n"] {
        assert_eq!(rejected(with(run).score()).code, "wrong-length");
    }
}

#[test]
fn a_repeat_is_harmless_and_a_second_label_is_an_error() {
    let report = with_run(format!("{RUN}11,include\n")).report();
    assert_eq!(figures(&report), (0.6, [3, 1, 2]));
    assert_eq!(briefs(&report.problems), ["note duplicate-rows x1 @6"]);

    let in_run = |row: &str| rejected(with_run(format!("{GOLD}{row}")).score());
    let gold = folder(LABELS, "").with("gold", format!("{GOLD}12,Unsure\n"));
    for error in [in_run("12,Unsure"), in_run("12,Other"), gold.task_error()] {
        assert_eq!(brief(&error), "error conflicting-rows x1 @7");
        assert!(error.message.contains("\"12\""), "{error}");
    }
}

#[test]
fn an_unknown_label_is_wrong_in_a_run_and_an_error_in_the_gold() {
    let slip = GOLD.replace("Unsure", "Unsuer");
    let report = with_run(&slip).report();
    assert_eq!(figures(&report), (0.8, [4, 1, 1]));
    assert_eq!(briefs(&report.problems), ["warning unknown-label x1 @6"]);

    let error = folder(LABELS, "").with("gold", slip).task_error();
    assert_eq!(brief(&error), "error unknown-label x1 @6");
    for problem in [&report.problems[0], &error] {
        assert!(problem.message.contains("did you mean Unsure?"));
    }
}

#[test]
fn a_scored_document_with_no_gold_row_is_never_right() {
    for row in ["", "16,Include\n"] {
        let report = folder(LABELS, "documents = 'documents'")
            .with("documents", "11\n12\n16\n")
            .with("run", format!("{RUN}{row}"))
            .report();
        assert_eq!(figures(&report), (0.5, [1, 1, 1]), "{row}");
    }
}

#[test]
fn answers_are_not_taken_for_texts() {
    let with_texts = |labels, gold, texts| {
        folder(labels, "texts = 'texts'")
            .with("gold", gold)
            .with("texts", texts)
    };
    let texts = "id,text\n11,One.\n12,Two.\n13,Three.\n14,Four.\n15,Five.\n";
    with_texts(LABELS, GOLD, texts).task().unwrap();
    for (labels, gold) in [
        (LABELS, GOLD),
        (LABELS, "11\tInclude\n12\tExclude\n"),
        (LABELS, "id,prediction\n11,Include\n12,Exclude\n"),
        (LABELS, "{\"id\": \"a\", \"label\": \"Include\"}\n"),
        ("labels = ['0', '1']", "id,label\n11,0\n12,1\n"),
        (
            "labels = ['0', '1']",
            "id,text,label\n11,One.,0\n12,Two.,1\n",
        ),
        ("labels = ['1', '2', '3']", "11\t3\n12\t1\n"),
        ("labels = ['yes', 'no']", "11\tyes\n12\tno\n"),
        (
            "labels = ['a, b', 'c; d']",
            "id\tlabel\n11\ta, b\n12\tc; d\n",
        ),
    ] {
        folder(labels, "").with("gold", gold).task().unwrap();
        let error = with_texts(labels, gold, gold).task().err();
        let code = error.map(|error| error.problems().remove(0).code);
        assert_eq!(code.as_deref(), Some("gold-as-texts"), "{gold}");
    }
}

#[test]
fn a_vote_gives_each_document_one_of_the_labels() {
    let votes = [
        ("11", "Exclude", 2),
        ("11", "Include", 1),
        ("12", "Exclude", 1),
        ("12", "Include", 1),
        ("12", "other", 2),
    ]
    .map(|(document, key, votes)| {
        let (document, key) = (document.to_owned(), key.to_owned());
        (Prediction { document, key }, votes)
    });
    let (task, mut voted) = (folder(LABELS, "").task().unwrap(), Vec::new());
    task.run_writer().unwrap()(&votes, &mut voted).unwrap();
    assert_eq!(voted, b"id,label\n11,Exclude\n12,Include\n");
}

#[test]
fn a_header_is_no_document_and_a_number_is_its_class() {
    let gold = "id,label\n0,1\n1,0\n2,0\n";
    for other in [
        "idx,label\n0,1\n1,0\n2,0\n",
        "index\tprediction\n0\tLABEL_1\n1\tLABEL_0\n2\tLABEL_0\n",
        "key,sentiment\n0,1.000e+00\n1,0.000e+00\n2,0.000e+00\n",
        r#"{"label": {"0": 1, "1": 0, "2": 0}}"#,
    ] {
        for (gold, run) in [(gold, other), (other, gold)] {
            let texts = "{\"idx\": 0, \"label\": -1}\n{\"idx\": 1, \"label\": -1}\n{\"idx\": 2, \"label\": -1}\n";
            let task = || Folder::of("preset = 'classification'", gold, run);
            assert_eq!(task().counts("labels"), [3, 0, 0], "{other}");
            assert_eq!(
                task().with_role("texts", texts).value("accuracy"),
                1.0,
                "{other}"
            );
        }
    }
    let keyed = r#"{"a1": "yes", "a2": "no"}"#;
    let leaky = Folder::of("preset = 'classification'", keyed, keyed).with_role("texts", keyed);
    assert_eq!(leaky.task_error().code, "gold-as-texts");
}

#[test]
fn a_json_list_of_answers_can_start_with_a_negative_number_or_a_flag() {
    for (gold, run) in [("[-1, 1]", "[-1,\n-1]"), ("[true, false]", "[true,\ntrue]")] {
        let task = Folder::of("preset = 'classification'\nlayout.lines = 2", gold, run);
        assert_eq!(task.value("accuracy"), 0.5, "{run}");
    }
}

#[test]
fn json_rows_with_two_answers_and_no_names_are_refused() {
    let with = |run| Folder::of("preset = 'classification'", "d1\ta\n", run);
    assert_eq!(with(r#"[["d1", "a", 0.9]]"#).value("accuracy"), 1.0);
    assert_eq!(
        super::fixture::rejected(with(r#"[["d1", "a", "b"]]"#).score()).code,
        "ambiguous-column"
    );
}
