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
fn a_task_must_list_its_labels() {
    let error = folder("", "").task_error();
    assert_eq!(error.code, "bad-settings");
    assert!(error.message.contains("lists none"), "{error}");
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
