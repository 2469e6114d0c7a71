//! Departures from the schema: warnings in a run, and mostly errors in the gold.

use goldboard_scoring::Severity;
use serde_json::{Value, json};

use super::*;

/// A change, its code, and what the message says after `record 2 at entities[1].`.
fn violations() -> Vec<(Value, &'static str, &'static str)> {
    let (wrong_type, bad_value) = ("wrong-field-type", "bad-field-value");
    let period = |start: &str| json!({"timing.bounds_period": {"start_date": start, "end_date": "2024/02/29"}});
    let clock = |time: &str| json!({"timing.when": null, "timing.time_of_day": ["08:00:00", time]});
    vec![
        (
            json!({"quantity_and_rate.value": "2"}),
            wrong_type,
            "quantity_and_rate.value (\"2\" is not a number)",
        ),
        (
            json!({"timing.frequency": 1.5}),
            wrong_type,
            "timing.frequency (1.5 is not a whole number)",
        ),
        (
            json!({"quantity_and_rate.code": 12}),
            wrong_type,
            "quantity_and_rate.code (12 is not a string)",
        ),
        (
            json!({"as_needed.as_needed": "oui"}),
            wrong_type,
            "as_needed.as_needed (\"oui\" is not true or false)",
        ),
        (
            json!({"timing.when": "EVE"}),
            wrong_type,
            "timing.when (\"EVE\" is not a list)",
        ),
        (
            json!({"timing": "le soir"}),
            wrong_type,
            "timing (\"le soir\" is not an object)",
        ),
        (
            json!({"timing.when": ["EVE", "SOIR"]}),
            bad_value,
            "timing.when (\"SOIR\" is not one of",
        ),
        (
            json!({"timing.day_of_week": ["lun"]}),
            bad_value,
            "timing.day_of_week (\"lun\" is not one of mon, tue",
        ),
        (
            json!({"timing.bounds_duration.unit": "days"}),
            bad_value,
            "timing.bounds_duration.unit",
        ),
        (
            period("2023/02/29"),
            bad_value,
            "timing.bounds_period.start_date",
        ),
        (
            period("2024-02-01"),
            bad_value,
            "timing.bounds_period.start_date (\"2024-02-01\" is not a date such as 2025/01/31)",
        ),
        (
            period("2024/2/1"),
            bad_value,
            "timing.bounds_period.start_date",
        ),
        (clock("24:00:00"), bad_value, "timing.time_of_day"),
        (clock("8:00:00"), bad_value, "timing.time_of_day"),
        (
            clock("08:00"),
            bad_value,
            "timing.time_of_day (\"08:00\" is not a time such as 08:30:00)",
        ),
        (
            json!({"timing.time_of_day": ["20:00:00"]}),
            "exclusive-fields",
            "timing.when with timing.time_of_day",
        ),
        (
            json!({"timing.number_repeats_allows": 1, "timing.number_repeats_allowed": 2}),
            "repeated-field",
            "timing.number_repeats_allows",
        ),
    ]
}

#[test]
fn a_violation_is_named_by_record_and_path() {
    let file = |second: Value| {
        records([
            ("first", json!([instruction()])),
            (QUERY, json!([instruction(), second])),
        ])
    };
    for (change, code, place) in violations() {
        let (clean, faulty) = (file(instruction()), file(changed(change)));
        let report = folder(&clean, &faulty).report();
        assert_eq!(
            (right(&report), codes(&report)),
            ([1, 1], vec![code]),
            "{place}"
        );
        let in_gold = folder(&faulty, &clean).task_error();
        for (problem, severity) in [
            (&report.problems[0], Severity::Warning),
            (&in_gold, Severity::Error),
        ] {
            assert_eq!(
                (problem.severity, problem.code.as_str(), problem.line),
                (severity, code, Some(2))
            );
            assert!(
                problem
                    .message
                    .contains(&format!("record 2 at entities[1].{place}")),
                "{problem}"
            );
        }
    }
}

#[test]
fn every_fhir_code_is_allowed() {
    let when = "MORN MORN.early MORN.late NOON AFT AFT.early AFT.late EVE EVE.early EVE.late NIGHT \
                HS PHS WAKE C CM CD CV AC ACM ACD ACV PC PCM PCD PCV IMD";
    let [when, days] =
        [when, "mon tue wed thu fri sat sun"].map(|codes| codes.split(' ').collect::<Vec<_>>());
    let part = changed(json!({"timing.when": when, "timing.day_of_week": days}));
    assert_eq!(codes(&report_against(part.clone(), part)), [""; 0]);
}

#[test]
fn an_unknown_key_is_not_compared() {
    let report = report_on(changed(json!({"timing.ofset": "1 heure"})));
    assert_eq!(
        (right(&report), codes(&report)),
        ([1, 1], vec!["unknown-field"])
    );
    assert!(
        report.problems[0]
            .message
            .contains("timing (\"ofset\": did you mean offset?)")
    );
}

#[test]
fn a_required_key_may_be_null_but_not_left_out() {
    let gold = changed(json!({"quantity_and_rate.value": null}));
    let report = report_against(
        gold.clone(),
        changed(json!({"quantity_and_rate": {"unit": "gélule"}})),
    );
    assert_eq!(
        (right(&report), codes(&report)),
        ([1, 1], vec!["missing-field"])
    );
    assert!(
        report.problems[0]
            .message
            .contains("entities[0].quantity_and_rate.value")
    );
    assert_eq!(codes(&report_against(gold.clone(), gold)), [""; 0]);
}

#[test]
fn neither_value_of_a_repeated_key_wins() {
    let gold = records([(QUERY, instruction())]);
    let with = |values: &str| right(&folder(&gold, gold.replace("\"period\":1", values)).report());
    assert_eq!(with("\"period\":1,\"period\":2"), [0, 0]);
    assert_eq!(with("\"period\":2,\"period\":1"), [0, 0]);
    assert_eq!(with("\"period\":1,\"period\":1.0"), [1, 1]);
}

#[test]
fn gold_without_a_readable_answer_is_refused() {
    for (answer, code) in [
        (json!(null), "missing-answer"),
        (json!("[{"), "unreadable-answer"),
    ] {
        assert_eq!(
            folder(records([(QUERY, answer)]), "").task_error().code,
            code
        );
    }
    assert_eq!(folder("[]", "").task_error().code, "no-rows");
}
