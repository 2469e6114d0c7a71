//! Generated texts against references.

use super::fixture::{Folder, briefs, rejected};

fn with(settings: &str, gold: &str, run: &str) -> Folder {
    Folder::of(&format!("preset = 'generation'\n{settings}"), gold, run)
}

#[test]
fn a_text_is_read_whole_from_any_format() {
    let gold = r#"{"id": 1, "reference": "'Mild', \"dry\" cough.\nNo fever, no rash'"}"#;
    for run in [
        "id,text\n1,\"'Mild', \"\"dry\"\" cough.\nNo fever, no rash'\"\n",
        "id\tprediction\r\n1\t\"'Mild', \"\"dry\"\" cough.\r\nNo fever, no rash'\"\r\n",
        r#"{"1": "'Mild', \"dry\" cough.\nNo fever, no rash'"}"#,
    ] {
        let report = with("", gold, run).report();
        assert!(
            report.measures.values().all(|it| it.value == 1.0),
            "{run}: {report:?}"
        );
    }
}

#[test]
fn the_best_reference_counts_and_a_missing_text_is_zero() {
    let gold = "id,reference\n1,dry cough\n1,coughing fits\n2,rash\n3,fever\n4,gout\n";
    let run = "id,text\n1,coughs fit\n2,\n";
    assert_eq!(with("", gold, run).value("rouge1"), 0.0);
    let report = with("stem = true", gold, run).report();
    assert_eq!(report.measures["rouge1"].value, 0.25);
    assert_eq!(briefs(&report.problems), ["warning empty-output x1 @3"]);
}

#[test]
fn other_scripts_vanish_only_under_official_rules() {
    let text = "id,text\n1,головная боль\n";
    assert_eq!(with("", text, text).value("rouge2"), 1.0);
    assert_eq!(with("rules = 'official'", text, text).value("rouge2"), 0.0);
}

#[test]
fn a_run_whose_text_is_in_doubt_is_refused() {
    for (run, code) in [
        (
            "id,text,summary\n1,A long note.,Short.\n".to_owned(),
            "ambiguous-column",
        ),
        (
            "1,Cough, and a rash.\n2,Cough, and gout.\n".to_owned(),
            "ambiguous-column",
        ),
        (
            "id,text,result\n1,A long note.,A cough.\n".to_owned(),
            "ambiguous-column",
        ),
        (
            "id,text\n1,Cough.\n1,Rash.\n".to_owned(),
            "conflicting-rows",
        ),
        (
            r#"{"1": ["Cough.", "Rash."]}"#.to_owned(),
            "several-answers",
        ),
        (
            format!("id,text\n1,{}\n", "cough ".repeat(20_000)),
            "output-too-long",
        ),
    ] {
        assert_eq!(
            rejected(with("", "id,text\n1,Cough.\n", &run).score()).code,
            code,
            "{run:.60}"
        );
    }
}

#[test]
fn a_reference_beside_the_generated_text_is_not_scored_in_its_place() {
    let run = "id,summary,generated_summary\nd1,the cat,a dog\n";
    let task = Folder::of("preset = 'generation'", "id,summary\nd1,the cat\n", run);
    assert_eq!(
        super::fixture::rejected(task.score()).code,
        "ambiguous-column"
    );
}
