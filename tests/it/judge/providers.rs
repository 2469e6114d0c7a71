//! What particular providers do, and that a judge's failure is never a score.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use serde_json::json;

use super::chat::many_sentences;
use super::mock::{Mock, Reply, Request, literal_reply};
use super::{Desk, counts};

const SCORE: &str = "score . run.json";

fn refusal(status: u16, kind: &str, message: &str) -> Reply {
    Reply::new(
        status,
        "",
        &json!({"error": {"code": status, "type": kind, "message": message}}),
    )
}

#[test]
fn requests_go_one_at_a_time_once_they_have_filled_llama_cpps_context() {
    let active = AtomicUsize::new(0);
    let mock = Mock::new(move |request| {
        active.fetch_add(1, Ordering::SeqCst);
        thread::sleep(Duration::from_millis(5));
        match active.fetch_sub(1, Ordering::SeqCst) > 1 || request.number == 0 {
            true => refusal(500, "server_error", "Context size has been exceeded."),
            false => Reply::completion(&literal_reply(request), "stop"),
        }
    });
    let desk = Desk::with_task(&mock.as_judge());
    many_sentences(&desk, 20);
    assert_eq!(counts(&desk.score()["unresolved"]), [0, 20]);

    let full = Mock::new(|_| refusal(500, "server_error", "Context size has been exceeded."));
    let error = Desk::with_task(&(full.as_judge() + "retries = 0")).fail(SCORE);
    assert!(error.contains("the judge is not available"), "{error}");
}

#[test]
fn every_word_for_a_finished_reply_is_understood() {
    for reason in ["eos", "eos_token", "stop_sequence"] {
        let mock = Mock::new(move |request| Reply::completion(&literal_reply(request), reason));
        assert_eq!(
            counts(&Desk::with_task(&mock.as_judge()).score()["citation_recall"]),
            [1, 1]
        );
    }
}

#[test]
fn gpt_oss_is_not_told_not_to_think() {
    let mock = Mock::new(|request| {
        let body = match &*request.path {
            "/api/show" => json!({"details": {"family": "gptoss"}}),
            _ if request.body["think"] == false => {
                json!({"message": {"content": ""}, "done_reason": "stop"})
            }
            _ => {
                json!({"message": {"content": literal_reply(request).to_string()}, "done_reason": "stop"})
            }
        };
        Reply::new(200, "", &body)
    });
    let desk = Desk::with_task(&format!(
        "kind = 'ollama'\nmodel = 'renamed'\nurl = '{}'",
        mock.url
    ));
    assert_eq!(counts(&desk.score()["citation_recall"]), [1, 1]);
}

#[test]
fn a_fifth_may_stay_unresolved_and_no_more() {
    let message =
        "Could not finish the message because max_tokens or model output limit was reached.";
    let mock = Mock::new(
        move |request| match request.last_message().contains("Fact 0") {
            true => refusal(400, "invalid_request_error", message),
            false => Reply::completion(&literal_reply(request), "stop"),
        },
    );
    let desk = Desk::with_task(&mock.as_judge());
    many_sentences(&desk, 5);
    assert_eq!(counts(&desk.score()["unresolved"]), [1, 5]);
    many_sentences(&desk, 4);
    let error = desk.fail(SCORE);
    assert!(
        error.contains(
            "no verdict in 1 of 4 judgements, so there is no score. The judge's reply was cut off."
        ),
        "{error}"
    );
    assert!(error.contains("--accept-unresolved"), "{error}");
}

#[test]
fn no_failure_outlives_its_run() {
    let failures: [fn(&Request) -> Reply; 4] = [
        |_| Reply::completion("", "stop"),
        |_| Reply::completion("I think so.", "stop"),
        |request| Reply::completion(&literal_reply(request), "length"),
        |_| Reply::error(400, "context_length_exceeded", ""),
    ];
    for failure in failures {
        let is_mended = Arc::new(AtomicBool::new(false));
        let seen = is_mended.clone();
        let mock = Mock::new(move |request| match seen.load(Ordering::SeqCst) {
            true => Reply::completion(&literal_reply(request), "stop"),
            false => failure(request),
        });
        let desk = Desk::with_task(&mock.as_judge());
        let steps = "doclens judge-citations --eval_file gold.json --result_file run.json --judge test --rules exact";
        for command in [SCORE, steps, "judges --check test"] {
            assert!(
                desk.fail(command).contains("the judge gave no verdict"),
                "{command}"
            );
        }
        assert!(!desk.path("run.citations.score").exists());
        is_mended.store(true, Ordering::SeqCst);
        let before = mock.requests().len();
        for _ in 0..2 {
            assert_eq!(counts(&desk.score()["citation_recall"]), [1, 1]);
        }
        assert_eq!(mock.requests().len(), before + 1);
        assert!(
            desk.run("judges --check test")
                .stderr
                .contains("judges \"The patient has a cough.\" wrongly")
        );
    }
}
