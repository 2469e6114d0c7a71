//! Verdicts with the scores that the original's aggregator gives them, and what exact rules change.

use serde_json::{Value, json};

use crate::judging::scripted::{chatting, entailing, judging};
use crate::judging::{Answer, JudgeKind, Question};
use crate::kinds::doclens::tests::{Fixture, answer, each_claim, share, shares, units};

fn pooling_borrowing_and_bad_citations(settings: &str) -> [(u64, u64); 4] {
    let gold = json!([
        {"example_id": "a", "input": units(4), "reference": "A.", "subclaims_reference": ["+1", "+2", "+3", "-"]},
        {"example_id": "b", "input": units(1), "reference": "B.", "subclaims_reference": ["-"]},
        {"example_id": "c", "input": units(1), "reference": "C.", "subclaims_reference": ["+1", "+2"]},
    ]);
    let run = json!([
        {"example_id": "a", "output": "Dry cough [0][2]. No rash is seen. No fever [1][3]. Flu is likely [9]."},
        {"example_id": "b", "output": "Swollen ankle [0]. Rest advised."},
        {"example_id": "c", "output": ""},
    ]);
    let judging = chatting(|request, _| {
        let request: Value = serde_json::from_str(request).unwrap();
        let cited = |supported, by| json!({"supported": supported, "provenance": [by]}).to_string();
        match (request["sentence"].as_str(), request["text"].as_str()) {
            (Some("Dry cough." | "Swollen ankle."), _) => cited(true, 0),
            (Some("No rash is seen."), _) => cited(false, 1),
            (Some("No fever."), _) => cited(true, 1),
            (Some(other), _) => panic!("{other} needs no call"),
            _ if request["claims"].is_object() => {
                each_claim(&request, |claim| claim.starts_with('+'))
            }
            (_, Some(text)) if text.starts_with("Dry") => {
                json!({"claims": ["+1", "+2", "+3", "-"]}).to_string()
            }
            _ => json!({"claims": ["-1", "-2"]}).to_string(),
        }
    });
    shares(&Fixture::new(settings, &gold).score(&run, &judging))
}

#[test]
fn counts_are_pooled_and_borrowed_citations_count_again() {
    let scores = pooling_borrowing_and_bad_citations("rules = 'official'\nsplit = 'sent'");
    assert_eq!(scores, [(3, 7), (3, 6), (3, 6), (3, 8)]);
}

#[test]
fn exact_rules_count_a_borrowed_citation_once_and_an_empty_output_as_a_sentence() {
    assert_eq!(
        pooling_borrowing_and_bad_citations(""),
        [(3, 7), (3, 6), (3, 7), (3, 6)]
    );
}

#[test]
fn sections_are_scored_apart_and_citations_by_necessity() {
    let gold = json!([{
        "example_id": 1, "input": units(6), "reference": "Sore.\nEXAM\nRed.\nPLAN\nRest.",
        "subclaims_reference_subjective": ["Yes 1", "Yes 2", "No"],
        "subclaims_reference_objective_exam": ["Yes"],
        "subclaims_reference_objective_results": [],
        "subclaims_reference_assessment_and_plan": ["Yes 1", "Yes 2"],
    }]);
    // Punkt finds one sentence in the first section, where there are two claims.
    let run = answer("Yes sore\nYes joint [0][1][2].\nEXAM\nYes either [3][4]. Wrong [5].");
    let judging = entailing(|premise, claim| match premise.starts_with('u') {
        true if claim.contains("joint") => premise.contains("u0") && premise.contains("u1"),
        true => claim.contains("either"),
        false => claim.starts_with("Yes"),
    });
    let report =
        Fixture::new("rules = 'official'\ndataset = 'acibench'", &gold).score(&run, &judging);
    assert_eq!(shares(&report), [(3, 6), (3, 4), (2, 3), (4, 6)]);
    for (measure, by_section) in [
        ("claim_recall", [2.0 / 3.0, 1.0, 0.0, 0.0]),
        ("claim_precision", [1.0, 0.5, 0.0, 0.0]),
        ("citation_recall", [1.0, 0.5, 0.0, 0.0]),
        ("citation_precision", [2.0 / 3.0, 2.0 / 3.0, 0.0, 0.0]),
    ] {
        let values: Vec<_> = report.measures[measure]
            .parts
            .values()
            .map(|part| part.value)
            .collect();
        assert_eq!(values, by_section, "{measure}");
    }
    assert_eq!(report.primary, "claim_f1");
    assert_eq!(report.measures["claim_f1"].value, 0.6);
}

#[test]
fn a_chat_judge_also_passes_questions_that_are_the_same() {
    let example = |id| json!({"example_id": id, "input": units(3), "reference": format!("r{id}")});
    let gold: Value = (1..=4).map(example).collect();
    let outputs = (1..).zip(["o1 [0][1]", "o2 [0][2]", "o3 [1]", "o4"]);
    let run: Value = outputs
        .map(|(id, output)| json!({"example_id": id, "output": output}))
        .collect();
    let fixture = Fixture::new("rules = 'official'\ndataset = 'meqsum'", &gold);
    let covers = |first: &str| ["o1", "r3", "r4"].contains(&first);

    let chat = judging(JudgeKind::Chat, move |question| {
        let Question::Chat(chat) = question else {
            panic!()
        };
        let request: Value = serde_json::from_str(&chat.messages[1].content).unwrap();
        let reply = match (request["sentence"].as_str(), request["first"].as_str()) {
            (Some("o1"), _) => json!({"supported": true, "provenance": [0, 1]}),
            (Some("o2"), _) => json!({"supported": true, "provenance": [2]}),
            (_, Some(first)) if chat.messages[0].content.contains("same information") => {
                json!({"supported": first == "o2"})
            }
            (_, first) => json!({"supported": first.is_some_and(covers)}),
        };
        Ok(Answer::Reply(reply.to_string()))
    });
    assert_eq!(
        shares(&fixture.score(&run, &chat)),
        [(2, 4), (3, 4), (2, 4), (3, 5)]
    );

    let entailment = entailing(move |premise, claim| match premise.starts_with('u') {
        true => claim == "o1" || claim == "o2" && premise.contains("u2"),
        false => covers(premise),
    });
    assert_eq!(
        shares(&fixture.score(&run, &entailment)),
        [(1, 4), (2, 4), (2, 4), (3, 5)]
    );
}

#[test]
fn exact_rules_close_the_ways_out_of_the_denominators() {
    let agreeable = entailing(|_, _| true);
    let twelve: String = (0..12).map(|number| format!("[{number}]")).collect();
    // Citation recall and precision, under official and then under exact rules.
    for (output, official, exact) in [
        ("No fracture. [0]", [(0, 1), (0, 0)], [(1, 1), (1, 1)]),
        ("No fracture.", [(0, 0), (0, 0)], [(0, 1), (0, 0)]),
        ("A. [0] B. [1] Call us.", [(2, 2), (2, 2)], [(2, 3), (2, 2)]),
        ("A. [0] B. [1-3]", [(2, 3), (2, 2)], [(2, 2), (4, 4)]),
        ("A. [0] A. [0] B. [12]", [(2, 3), (2, 3)], [(1, 2), (1, 2)]),
        (
            &format!("A. [0] B. {twelve}"),
            [(2, 2), (11, 11)],
            [(2, 2), (11, 13)],
        ),
    ] {
        for (settings, expected) in [("rules = 'official'", official), ("", exact)] {
            let report = Fixture::one(settings, "A.").score(&answer(output), &agreeable);
            assert_eq!(shares(&report)[2..], expected, "{output} {settings}");
        }
    }
}

#[test]
fn an_omitted_example_counts_against_the_run_under_exact_rules() {
    let example = |id| json!({"example_id": id, "input": units(1), "reference": "One. Two."});
    let gold = json!([example(1), example(2)]);
    for (settings, recall, cited) in [
        ("rules = 'official'\nsplit = 'sent'", (2, 2), (1, 1)),
        ("", (2, 4), (1, 2)),
    ] {
        let report =
            Fixture::new(settings, &gold).score(&answer("One [0]."), &entailing(|_, _| true));
        assert_eq!(share(&report, "claim_recall"), recall);
        assert_eq!(share(&report, "citation_recall"), cited);
        assert_eq!(report.problems[0].code, "low-coverage");
    }
}

#[test]
fn the_board_can_rank_by_a_measure_or_a_mean() {
    let judging = entailing(|premise, claim| premise.contains(claim));
    let primary = |settings| {
        let report = Fixture::one(settings, "One. Two.").score(&answer("One [0]."), &judging);
        (report.primary.clone(), report.measures[0].value)
    };
    assert_eq!(primary(""), ("claim_f1".into(), 2.0 / 3.0));
    assert_eq!(
        primary("rank_by = ['claim_recall']"),
        ("claim_recall".into(), 0.5)
    );
    assert_eq!(
        primary("rank_by = ['claim_recall', 'citation_recall']"),
        ("mean".into(), 0.25)
    );
}
