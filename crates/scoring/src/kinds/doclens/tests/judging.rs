//! Caches, budgets, recordings, and judges that fail.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::judging::scripted::{chatting, entailing, judging};
use crate::judging::{Answer, MemoryCache};
use crate::kinds::doclens::tests::{Fixture, answer, each_claim, share, shares};
use crate::{JudgeError, JudgeKind, Judging, ReadOptions, Recording, Verdict};

const REFERENCE: &str = "One. Two. Three.";

/// It takes five calls for the claims, and then two for the citations.
fn run() -> Value {
    answer("One [0]. Four [1].")
}

fn literal() -> Judging {
    entailing(|premise, claim| premise.contains(claim))
}

#[test]
fn an_interrupted_run_resumes_and_a_rescore_is_free() {
    let (fixture, cache) = (
        Fixture::one("", REFERENCE),
        Arc::new(MemoryCache::default()),
    );
    let asked = AtomicU32::new(0);
    let failing = judging(JudgeKind::Entailment, move |_| {
        match asked.fetch_add(1, Ordering::Relaxed) {
            ..3 => Ok(Answer::Entailment {
                probability: 1.0,
                evidence: Vec::new(),
            }),
            _ => Err(JudgeError::Unavailable("down".into())),
        }
    });
    let error = fixture
        .try_judge(&run(), &failing.cache(cache.clone()))
        .unwrap_err();
    assert!(error.is_retriable());
    for calls in [4, 0] {
        let judging = literal().cache(cache.clone()).budget(Some(calls));
        assert_eq!(
            shares(&fixture.score(&run(), &judging)),
            [(3, 3), (1, 2), (0, 2), (0, 2)]
        );
        assert_eq!(judging.calls(), calls);
    }
    let changed = literal().cache(cache);
    fixture.score(&answer("One [0]. Five [1]."), &changed);
    assert_eq!(
        changed.calls(),
        5,
        "only what concerns the first sentence alone is cached"
    );
}

#[test]
fn a_step_that_would_pass_the_budget_is_not_started() {
    let judging = literal().budget(Some(6));
    let error = Fixture::one("", REFERENCE)
        .try_judge(&run(), &judging)
        .unwrap_err();
    assert!(
        matches!(
            error,
            JudgeError::OverBudget {
                needed: 7,
                budget: 6
            }
        ),
        "{error}"
    );
    assert!(!error.is_retriable());
    assert_eq!(judging.calls(), 5);
}

#[test]
fn progress_is_reported_and_can_cancel() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let (noted, watched) = (seen.clone(), seen.clone());
    let judging = literal()
        .progress(move |progress| noted.lock().unwrap().push((progress.done, progress.total)))
        .cancel_when(move || watched.lock().unwrap().len() == 3);
    let error = Fixture::one("", REFERENCE)
        .try_judge(&run(), &judging)
        .unwrap_err();
    assert!(matches!(error, JudgeError::Cancelled));
    assert_eq!(*seen.lock().unwrap(), [(0, 5), (1, 5), (2, 5)]);
}

#[test]
fn a_recording_gives_the_same_report_and_no_other() {
    let (fixture, live) = (Fixture::one("", REFERENCE), literal());
    let (report, verdicts) = fixture.try_judge(&run(), &live).unwrap();
    let sealed = serde_json::to_string(&live.recording()).unwrap();
    let replay = Judging::replaying(&serde_json::from_str::<Recording>(&sealed).unwrap());
    let (again, same) = fixture.try_judge(&run(), &replay).unwrap();
    assert_eq!(json!(again), json!(report));
    assert_eq!(same, serde_json::from_value(json!(verdicts)).unwrap());
    assert!(
        report
            .signature
            .ends_with("|judge:scripted@e3b0c4|claims:facts|v:1"),
        "{}",
        report.signature
    );
    let error = fixture.try_judge(&answer("Six."), &replay).unwrap_err();
    assert!(matches!(error, JudgeError::Unusable(_)));
}

#[test]
fn an_unreadable_reply_is_retried_and_then_unresolved() {
    let judge = || {
        chatting(|request, attempt| {
            let request: Value = serde_json::from_str(request).unwrap();
            match request["text"].as_str() {
                Some(REFERENCE) => r#"{"1": {"supported": true}}"#.to_owned(),
                Some(_) if attempt == 2 => each_claim(&request, |_| true),
                _ => "Supported, I think.".to_owned(),
            }
        })
    };
    let (exact, judging) = (
        Fixture::one("claim_judge = 'sentences'", REFERENCE),
        judge().accept_unresolved(true),
    );
    let refusal = exact.try_judge(&run(), &judge()).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "the judge gave no verdict in 4 of 7 judgements, so there is no score. The judge's reply could not be read."
    );
    let (report, verdicts) = exact.try_judge(&run(), &judging).unwrap();
    assert_eq!(judging.calls(), 12);
    assert_eq!(shares(&report), [(3, 3), (0, 2), (0, 2), (0, 2)]);
    assert_eq!(share(&report, "unresolved"), (4, 7));
    let sentence = &verdicts.examples[0].sections[0].sentences[0].judgement;
    assert_eq!(
        (sentence.verdict, &*sentence.reply),
        (Verdict::Unresolved, "Supported, I think.")
    );

    let official = Fixture::one("claim_judge = 'sentences'\nrules = 'official'", REFERENCE);
    let report = official.score(&run(), &judge().accept_unresolved(true));
    assert_eq!(shares(&report), [(3, 3), (0, 0), (0, 0), (0, 0)]);
    assert_eq!(share(&report, "unresolved"), (4, 7));
}

#[test]
fn an_output_whose_claims_cannot_be_extracted_is_not_free() {
    let judging = chatting(|request, _| {
        let request: Value = serde_json::from_str(request).unwrap();
        match (request["claims"].is_object(), request["text"] == REFERENCE) {
            (true, _) => each_claim(&request, |_| true),
            (_, true) => json!({"claims": ["One."]}).to_string(),
            _ => json!({"claims": []}).to_string(),
        }
    });
    let report =
        Fixture::one("", REFERENCE).score(&answer("One. Four."), &judging.accept_unresolved(true));
    assert_eq!(share(&report, "claim_precision"), (0, 2));
    assert_eq!(share(&report, "unresolved"), (2, 5));
}

#[test]
fn a_run_supplies_neither_input_nor_reference_nor_claims() {
    let run = json!([{
        "example_id": 1, "output": "Nine [0].",
        "input": "[0] Nine.", "reference": "Nine.", "subclaims_output": ["One."],
    }]);
    let report = Fixture::one("", REFERENCE).score(&run, &literal());
    assert_eq!(shares(&report), [(0, 3), (0, 1), (0, 1), (0, 1)]);
    assert_eq!(report.problems[0].code, "ignored-fields");
}

#[test]
fn an_output_with_no_headers_is_warned_of() {
    let fixture = Fixture::one("sections = true", "PLAN\nRest.");
    let codes = |output| {
        let problems = fixture.score(&answer(output), &literal()).problems;
        Vec::from_iter(problems.into_iter().map(|problem| problem.code))
    };
    assert_eq!(codes("Rest [0]."), ["no-sections"]);
    assert!(codes("**Plan**\nRest [0].").is_empty());
    assert_eq!(codes("**Plan**\nRest."), ["no-citations"]);
}

#[test]
fn with_no_sections_the_macro_average_is_the_micro_average() {
    let report = Fixture::one("", "Rest.").score(&answer("Rest."), &literal());
    assert_eq!(report.measures["claim_f1"].macro_average.unwrap().f1, 1.0);
}

#[test]
fn a_task_with_no_judge_says_so() {
    let fixture = Fixture::one("", REFERENCE);
    let run = fixture.write("run.json", &run().to_string());
    let error = fixture
        .load()
        .unwrap()
        .score(&run, &ReadOptions::default())
        .unwrap_err();
    assert!(matches!(error.downcast(), Ok(JudgeError::Unusable(_))));
}

#[test]
fn a_sentence_is_split_into_facts_unless_the_task_wants_sentences() {
    let run = answer("Gout [0].");
    for (settings, recall, method) in [
        ("", (1, 3), "facts"),
        ("claim_judge = 'sentences'", (0, 1), "sentences"),
    ] {
        let report = Fixture::one(settings, "Asthma, gout, and eczema.").score(&run, &literal());
        assert_eq!(share(&report, "claim_recall"), recall);
        assert!(report.signature.contains(&format!("|claims:{method}|")));
    }
}
