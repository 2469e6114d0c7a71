//! What counts as the same answer, and how fields are counted.

use serde_json::{Value, json};

use super::*;

#[test]
fn six_worked_examples_score_two_and_three_of_six() {
    let gold = json!([instruction()]);
    let text = gold.to_string();
    let examples = [
        (
            json!([changed(
                json!({"quantity_and_rate.value": 2.0, "timing.day_of_week": [], "as_needed": null})
            )]),
            [1, 1],
        ),
        (
            json!(format!("Voici le résultat :\n```json\n{gold:#}\n```")),
            [1, 1],
        ),
        (
            json!([changed(json!({"timing.bounds_duration_text": "5 jours"}))]),
            [0, 1],
        ),
        (json!([changed(json!({"timing.when": ["NIGHT"]}))]), [0, 0]),
        (json!([instruction(), instruction()]), [0, 0]),
        (json!(text[..text.find("gélules").unwrap()]), [0, 0]),
    ];
    for (predicted, expected) in &examples {
        assert_eq!(
            right(&report_on(predicted.clone())),
            *expected,
            "{predicted}"
        );
    }
    let run = records(examples.map(|(predicted, _)| (QUERY, predicted)));
    let report = folder(records(vec![(QUERY, gold); 6]), run).report();
    assert_eq!(report.primary, "queries");
    assert!(
        report
            .measures
            .keys()
            .eq(["queries", "queries_without_quotes", "fields"])
    );
    assert_eq!(report.measures["queries"].value, 2.0 / 6.0);
    assert_eq!(report.measures["queries_without_quotes"].value, 3.0 / 6.0);
    // Two wrong values, 11 fields too many and 11 too few.
    assert_eq!(field_counts(&report.measures), [53, 13, 13]);
    let when = report.measures["fields"].labels["timing.when"];
    assert_eq!([when.tp, when.fp, when.fn_], [4, 2, 2]);
}

#[test]
fn other_spellings_of_a_value_are_the_same() {
    let pairs = [
        json!([{}, {"timing.offset": " ", "timing.time_of_day": [null, ""], "max_dose_per_period": {"dose": null}}]),
        json!([{}, {"as_needed": {"as_needed": false, "as_needed_for": ""}}]),
        json!([{}, {"timing.frequency": 1.0, "timing.period_unit": "Day", "timing.when": [" EVE "]}]),
        json!([{}, {"designation": " 2\u{a0}\n GE\u{301}LULES "}]),
        json!([{"quantity_and_rate.unit": "\u{b5}g"}, {"quantity_and_rate.unit": "\u{3bc}G"}]),
        json!([{"timing.when": ["MORN", "EVE"]}, {"timing.when": ["EVE", "MORN"]}]),
        json!([{"timing.frequency_texts": ["a", "B"]}, {"timing.frequency_texts": ["b", "A"]}]),
        json!([{"timing.number_repeats_allows": 3}, {"timing.number_repeats_allowed": 3}]),
    ];
    for pair in pairs {
        let report = report_against(changed(pair[0].clone()), changed(pair[1].clone()));
        assert_eq!((right(&report), codes(&report)), ([1, 1], vec![]), "{pair}");
    }
}

#[test]
fn these_differ() {
    let pairs = [
        json!([{}, {"timing.sequence": 0}]),
        json!([{}, {"quantity_and_rate.value": "2"}]),
        json!([{}, {"quantity_and_rate.unit": "gelule"}]),
        json!([{}, {"timing.when": ["eve"]}]),
        json!([{}, {"timing.when": "EVE"}]),
        json!([{}, {"timing.when": ["EVE", "EVE"]}]),
        json!([{}, {"timing.period_unit": "days"}]),
        json!([{}, {"as_needed": {"as_needed": true}}]),
        json!([{}, {"as_needed": {"as_needed": false, "as_needed_for": "toux"}}]),
        json!([{}, {"as_needed": true}]),
        json!([{"timing.bounds_duration.value": 7}, {"timing.bounds_duration": {"value": 1, "unit": "week"}}]),
    ];
    for pair in pairs {
        let report = report_against(changed(pair[0].clone()), changed(pair[1].clone()));
        assert_eq!(right(&report), [0, 0], "{pair}");
    }
}

#[test]
fn an_empty_answer_is_right_only_if_it_is_given() {
    let answers = [
        json!([]),
        json!([{}]),
        json!("Rien : []"),
        json!(null),
        json!(""),
        json!([instruction()]),
    ];
    let scores = answers.map(|answer| right(&report_against(json!([]), answer))[0]);
    assert_eq!(scores, [1, 1, 1, 0, 0, 0]);
}

#[test]
fn an_instruction_of_quotes_alone_still_counts_as_one() {
    assert_eq!(
        right(&report_on(json!([instruction(), {"designation": "soir"}]))),
        [0, 0]
    );
}

#[test]
fn quotes_do_not_decide_which_instructions_meet_when_they_are_left_out() {
    let part = |name: &str, value: u32| {
        changed(
            json!({"designation": name, "timing.frequency_texts": [name], "quantity_and_rate.value": value}),
        )
    };
    let report = report_against(
        json!([part("a", 1), part("b", 2)]),
        json!([part("a", 2), part("b", 1)]),
    );
    assert_eq!(right(&report), [0, 1]);
}

#[test]
fn the_best_pairing_beats_the_greedy_one() {
    let part = |[a, b, c, d, e]: [u32; 5]| json!({"timing": {"frequency": a, "frequency_max": b, "period": c, "sequence": d, "number_repeats_allows": e}});
    // The first two agree in 3 fields, which would leave 0 for the others. Crossed, each pair has 2.
    let gold = json!([part([1, 1, 1, 1, 1]), part([2, 2, 3, 2, 2])]);
    let run = json!([part([2, 2, 1, 1, 1]), part([1, 1, 4, 4, 4])]);
    assert_eq!(field_counts(&report_against(gold, run).measures), [4, 6, 6]);
}

#[test]
fn hundreds_of_instructions_are_still_paired_at_their_best() {
    let parts = |count: u32, when: &str| -> Value {
        let part = |rank| {
            changed(
                json!({"timing.sequence": rank, "timing.when": [when], "quantity_and_rate.value": rank % 7}),
            )
        };
        (0..count).map(part).collect()
    };
    let report = report_against(parts(400, "EVE"), parts(500, "HS"));
    assert_eq!(
        field_counts(&report.measures),
        [400 * 11, 400 + 100 * 12, 400]
    );

    let report = report_on(parts(1001, "EVE"));
    assert_eq!(field_counts(&report.measures), [0, 0, 11]);
    assert!(report.problems[0].message.contains("more than 1,000 items"));
}
