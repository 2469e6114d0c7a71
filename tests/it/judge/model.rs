//! The embedded model itself. It is fetched on first use, as for any user.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Desk, counts, in_project};

fn desk() -> Desk {
    Desk::new("kind = 'entailment'")
}

fn corpora() -> PathBuf {
    std::env::var_os("GOLDBOARD_CORPORA")
        .map_or_else(|| in_project("../shared/corpora"), PathBuf::from)
}

/// The records of each premise's one claim.
fn judged(pairs: &[(String, String)]) -> Vec<Value> {
    let desk = desk();
    let records = pairs.iter().enumerate().map(|(id, (premise, claim))| {
        json!({"example_id": id, "output": premise, "reference": claim, "subclaims_reference": [claim]})
    });
    desk.write("r.json", &records.collect::<Value>());
    desk.run("doclens judge-claims --result_file r.json --mode claim_recall");
    let scores = desk.read("r.claim_min1max30.claim_scores.TRUE");
    (0..pairs.len())
        .map(|id| scores["full"][id.to_string()][0].clone())
        .collect()
}

/// Each premise is one sentence, so the model sees exactly what PyTorch saw. The longest pairs
/// reach the logarithmic position buckets.
#[test]
#[ignore = "fetches the entailment model"]
fn probabilities_match_pytorchs() {
    let expected: Vec<(String, String, f64)> =
        serde_json::from_str(include_str!("pytorch.json")).unwrap();
    let pairs: Vec<_> = expected
        .iter()
        .map(|(premise, claim, _)| (premise.clone(), claim.clone()))
        .collect();
    for (record, (_, claim, probability)) in judged(&pairs).iter().zip(&expected) {
        let ours = record["probability"].as_f64().unwrap();
        assert!(
            (ours - probability).abs() < 0.001,
            "{claim}: {ours} is not {probability}"
        );
    }
}

#[test]
#[ignore = "fetches the entailment model"]
fn evidence_is_found_wherever_it_stands_and_nothing_is_cut() {
    let filler = |end: &str| -> String {
        (0..400)
            .map(|day| format!("The ward was quiet on day {day}{end} "))
            .collect()
    };
    let fact = "The patient is allergic to penicillin.";
    let records = judged(&[
        (filler(".") + fact, fact.to_owned()),
        (filler(",") + fact, fact.to_owned()),
        (filler("."), fact.to_owned()),
        (fact.to_owned(), filler(",")),
        ("PLAN".to_owned(), "There is a plan.".to_owned()),
        (
            filler(".") + "Do you smoke? No, never. " + &filler("."),
            "The patient does not smoke.".to_owned(),
        ),
    ]);
    let verdicts: Vec<_> = records
        .iter()
        .map(|record| record["entailment_prediction"].as_u64())
        .collect();
    assert_eq!(
        verdicts,
        [Some(1), Some(1), Some(0), None, Some(0), Some(1)]
    );
}

#[test]
#[ignore = "fetches the entailment model"]
fn the_demo_run_fails_on_its_planted_mistakes() {
    let desk = desk();
    let mut command = desk.command("score --verdicts verdicts.json");
    let output = crate::cli::output_of(
        command.args(["gold/demo/doclens", "gold/demo/sample-doclens.json"].map(in_project)),
    );
    assert_eq!(output.status, 0, "{}", output.stderr);
    let verdicts = desk.read("verdicts.json");
    let each = |value: &Value, key: &str| value[key].as_array().unwrap().clone();
    let sections = each(&verdicts, "examples")
        .into_iter()
        .flat_map(|example| each(&example, "sections"));
    let claims = sections.flat_map(|section| each(&section, "precision"));
    let unsupported: Vec<_> = claims
        .filter(|claim| claim["verdict"] != "supported")
        .map(|claim| claim["claim"].clone())
        .collect();
    let planted = [
        "The patient should wear a brace for six weeks.",
        "The patient has no drug allergies.",
        "The patient will start insulin.",
    ];
    assert_eq!(unsupported, planted);
}

/// The two notes with the shortest dialogues, which keeps the test to minutes.
#[test]
#[ignore = "needs the corpora, and fetches the entailment model"]
fn real_notes_are_told_from_halves_from_other_patients_and_from_copied_inputs() {
    let file = std::fs::read(corpora().join("doclens/ACI-Bench-TestSet-1_clean.json"))
        .expect("the corpora");
    let mut notes: Vec<Value> = serde_json::from_slice(&file).unwrap();
    notes.sort_by_key(|note| note["input"].as_str().unwrap().len());
    notes.truncate(2);
    let desk = desk();
    desk.task("", &json!(notes));
    let score = |output: &dyn Fn(usize) -> String| {
        let record = |(place, note): (usize, &Value)| json!({"example_id": note["example_id"], "output": output(place)});
        desk.write(
            "run.json",
            &notes.iter().enumerate().map(record).collect::<Value>(),
        );
        let measures = desk.score();
        assert_eq!(counts(&measures["unresolved"])[0], 0);
        ["claim_recall", "claim_f1"].map(|name| measures[name]["value"].as_f64().unwrap())
    };
    let text = |place: usize, key: &str| notes[place % notes.len()][key].as_str().unwrap();
    let [whole, whole_f1] = score(&|place| text(place, "reference").to_owned());
    let [half, _] = score(&|place| {
        let note = text(place, "reference");
        note[..note.floor_char_boundary(note.len() / 2)].to_owned()
    });
    let [other, _] = score(&|place| text(place + 1, "reference").to_owned());
    let [_, copied_f1] = score(&|place| {
        let turns = text(place, "input")
            .lines()
            .map(|turn| turn.split_once(']').unwrap().1);
        turns.collect::<Vec<_>>().join("\n")
    });
    println!("recall {whole} {half} {other}, F1 {whole_f1} {copied_f1}");
    assert!(whole > 0.9 && whole - half > 0.25 && half - other > 0.25);
    assert!(whole_f1 - copied_f1 > 0.25);
}

/// The claim recall of each output against its reference, with default settings.
fn recalls(pairs: &[(&str, &str)]) -> Vec<f64> {
    let desk = desk();
    let each = || pairs.iter().enumerate();
    let gold = each().map(
        |(id, (reference, _))| json!({"example_id": id, "input": "[0] a", "reference": reference}),
    );
    desk.task("", &gold.collect());
    let run = each().map(|(id, (_, output))| json!({"example_id": id, "output": output}));
    desk.write("run.json", &run.collect::<Value>());
    desk.score();
    let verdicts = desk.read("verdicts.json");
    let recall = |id: usize| {
        let id = id.to_string();
        let mut examples = verdicts["examples"].as_array().unwrap().iter();
        let example = examples.find(|it| it["id"] == id).unwrap();
        let claims = example["sections"][0]["recall"].as_array().unwrap();
        claims
            .iter()
            .filter(|it| it["verdict"] == "supported")
            .count() as f64
            / claims.len() as f64
    };
    (0..pairs.len()).map(recall).collect()
}

/// The recalls are model-labelled.
#[test]
#[ignore = "fetches the entailment model"]
fn shorthand_is_understood_and_a_changed_dose_side_or_negation_is_not_supported() {
    let cases = [
        ("History of migraine.", "Migraine.", 1.0),
        (
            "She has hypertension, asthma, gout, and eczema.",
            "HTN. Gout. Asthma.",
            0.75,
        ),
        ("He has no numbness.", "Denies numbness.", 1.0),
        (
            "No cough or wheezing.",
            "Negative for cough and wheezing.",
            1.0,
        ),
        ("No known drug allergies.", "NKDA", 1.0),
        ("None.", "No known drug allergies.", 1.0),
        (
            "ALLERGIES\nPenicillin",
            "She is allergic to penicillin.",
            1.0,
        ),
        ("ALLERGIES\nPenicillin", "MEDICATIONS\nPenicillin", 0.0),
        ("Lisinopril 10 mg daily.", "Lisinopril 20 mg daily.", 0.0),
        (
            "Levothyroxine 50 mcg daily.",
            "Levothyroxine 50 mg daily.",
            0.0,
        ),
        (
            "She takes metformin 500 mg twice a day.",
            "She takes metformin 500 mg once a day.",
            0.0,
        ),
        (
            "He takes aspirin 81 mg and metformin 500 mg.",
            "He takes aspirin 500 mg and metformin 81 mg.",
            0.0,
        ),
        ("Left knee pain.", "Right knee pain.", 0.0),
        (
            "History of left hip replacement.",
            "Right hip replacement.",
            0.0,
        ),
        (
            "She has left knee pain and right shoulder pain.",
            "She has right knee pain and left shoulder pain.",
            0.0,
        ),
        ("Chest pain.", "Denies chest pain.", 0.0),
        (
            "Fever, chills, and nausea.",
            "No fever, chills, or nausea.",
            0.0,
        ),
        (
            "Denies fever, chills, or nausea.",
            "Fever, chills, and nausea.",
            0.0,
        ),
        ("No history of stroke.", "History of stroke.", 0.0),
        ("No chest pain.", "No abdominal pain.", 0.0),
        ("No chest pain.", "None.", 0.0),
        ("He has diabetes.", "Family history of diabetes.", 0.0),
        ("Mother has diabetes.", "Father has diabetes.", 0.0),
        ("Hypertension.", "Hypotension.", 0.0),
        ("Type 1 diabetes.", "Type 2 diabetes.", 0.0),
    ];
    let found = recalls(&cases.map(|(reference, output, _)| (reference, output)));
    let wrong = Vec::from_iter(
        cases
            .iter()
            .zip(found)
            .filter(|(case, found)| case.2 != *found),
    );
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[ignore = "needs the corpora, and fetches the entailment model"]
fn recall_agrees_with_people_on_clinical_notes() {
    let rated =
        std::fs::read_to_string(corpora().join("mts-dialog/rated.jsonl")).expect("the corpora");
    let rated = Vec::from_iter(
        rated
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()),
    );
    let pairs = rated.iter().map(|it| {
        (
            it["reference"].as_str().unwrap(),
            it["output"].as_str().unwrap(),
        )
    });
    let ours = recalls(&Vec::from_iter(pairs));
    let people = Vec::from_iter(
        rated
            .iter()
            .map(|it| it["factual_recall"].as_f64().unwrap()),
    );
    let desk = desk();
    for (name, scores) in [("people.json", &people), ("ours.json", &ours)] {
        let records = scores
            .iter()
            .enumerate()
            .map(|(id, score)| json!({"id": id, "score": {"recall": score}}));
        desk.write(name, &records.collect::<Value>());
    }
    let report = desk
        .run("score --preset meta-eval --gold people.json ours.json --json")
        .json();
    let spearman = report["measures"]["recall"]["value"].as_f64().unwrap();
    let gap = (people.iter().sum::<f64>() - ours.iter().sum::<f64>()) / ours.len() as f64;
    assert!(spearman >= 0.70 && gap.abs() <= 0.15, "{spearman} {gap}");
}
