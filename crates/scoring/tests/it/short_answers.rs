//! Short answers, with synonyms and lists.

use super::fixture::{Folder, briefs};

const GOLD: &str = r#"{"id": "q1", "answer": [["velorin", "VLR-12"]]}
{"id": "q2", "answer": "[18F]zanate"}
{"id": "q3", "answer": [["rash"], ["nausea", "sickness"], ["night cough"]]}
{"id": "q4", "answer": "marsh kinase"}
"#;

fn with(settings: &str, run: &str) -> Folder {
    Folder::of(&format!("preset = 'short-answers'\n{settings}"), GOLD, run)
}

#[test]
fn synonyms_are_right_and_each_is_used_up_once() {
    let json = r#"{"q1": ["zanate", "vlr-12"], "q2": " [18F]Zanate ", "q3": [["Sickness"], ["nausea"], ["rash"]], "q4": "The kinase"}"#;
    let table = "id,answer\nq1,\"['zanate', 'vlr-12']\"\nq2,[18F]zanate\nq3,sickness\nq3,nausea\nq3,rash\nq4,the kinase\n";
    for run in [json, table] {
        let values = ["exact_match", "accuracy@5", "mrr", "list_f1", "token_f1"]
            .map(|it| with("", run).value(it));
        let expected = [
            0.5,
            0.75,
            0.625,
            (2.0 / 3.0 + 1.0 + 2.0 / 3.0) / 4.0,
            (2.0 + 2.0 / 3.0) / 4.0,
        ];
        assert!(
            values
                .iter()
                .zip(expected)
                .all(|(a, b)| (a - b).abs() < 1e-12),
            "{run}: {values:?}"
        );
    }
}

#[test]
fn scores_order_answers_and_squads_objects_are_their_texts() {
    let gold = r#"{"id": "q1", "answers": {"text": ["gout", "podagra"], "answer_start": [4, 9]}}"#;
    for run in [
        "id,answer,score\nq1,rash,0.1\nq1,gout,0.9\n",
        r#"{"q1": [{"text": "podagra", "probability": 0.9}, {"text": "rash", "probability": 0.1}]}"#,
    ] {
        assert_eq!(
            with("", run).with("gold", gold).value("exact_match"),
            1.0,
            "{run}"
        );
    }
}

#[test]
fn a_runs_own_synonyms_gain_nothing() {
    let report = with("", r#"{"q1": [["zanate", "velorin"]]}"#).report();
    assert_eq!(report.measures["accuracy@5"].value, 0.0);
    assert_eq!(briefs(&report.problems), ["warning several-answers x1 @1"]);
}

#[test]
fn a_task_chooses_what_is_set_aside() {
    let run = "id,answer\nq1,Velorin\nq4,The marsh kinase.\n";
    let values = ["none", "case", "squad"]
        .map(|it| with(&format!("normalize = '{it}'"), run).value("exact_match"));
    assert_eq!(values, [0.0, 0.25, 0.5]);
}
