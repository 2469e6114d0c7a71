//! Items that are equal field by field.

use super::fixture::{Folder, rejected};

const GOLD: &str = "doc_id\trelation\thead\ttail\n7\tTREATS\tvelorin\t12\n7\tCAUSES\tvelorin\t30\n7\tCAUSES\tvelorin\t30\n";

fn with(settings: &str, run: &str) -> Folder {
    let settings = format!(
        "preset = 'tuples'\nfields = ['head', 'tail']\nlayout = {{ label = 'relation' }}\n{settings}"
    );
    Folder::of(&settings, GOLD, run)
}

#[test]
fn tuples_are_multisets_unless_repeats_are_merged() {
    let run = r#"{"7": [{"tail": 12, "head": "velorin", "relation": "treats"}, {"tail": "12.0", "head": "velorin", "relation": "TREATS"},
        {"tail": 30, "head": "velorin", "relation": "CAUSES"}, {"tail": 30, "head": "Velorin", "relation": "CAUSES"}]}"#;
    assert_eq!(with("", run).counts("tuples"), [2, 2, 1]);
    assert_eq!(
        with("", run).report().measures["tuples"].labels["TREATS"].precision,
        0.5
    );
    assert_eq!(with("ignore_case = true", run).counts("tuples"), [3, 1, 0]);
    assert_eq!(
        with("duplicates = 'merge'", run).counts("tuples"),
        [2, 1, 0]
    );
}

#[test]
fn a_task_says_what_two_labels_of_one_tuple_mean() {
    let run = "id,relation,head,tail\n7,TREATS,velorin,12\n7,CAUSES,velorin,12\n";
    assert_eq!(with("", run).counts("tuples"), [1, 1, 2]);
    assert_eq!(with("conflicts = 'last'", run).counts("tuples"), [0, 1, 2]);
    assert_eq!(
        rejected(with("conflicts = 'refuse'", run).score()).code,
        "conflicting-rows"
    );
}

#[test]
fn a_field_that_no_item_has_is_named() {
    let error = rejected(with("", "id,relation,head,object\n7,TREATS,velorin,12\n").score());
    assert!(error.message.contains("\"tail\""), "{error}");
    assert_eq!(
        Folder::of("preset = 'tuples'", GOLD, GOLD)
            .task_error()
            .code,
        "bad-settings"
    );
}

#[test]
fn any_white_space_between_a_values_words_is_one_space() {
    let record = |value: &str| serde_json::json!({"id": "d1", "drug": value}).to_string();
    for value in [
        "a b", "a  b", "a\tb", "a\u{b}b", "a\r\nb", "a\u{a0}b", " a b ",
    ] {
        let task = Folder::of(
            "preset = 'tuples'\nfields = ['drug']",
            &record("a b"),
            &record(value),
        );
        let report = task.report();
        assert_eq!(report.measures[&report.primary].value, 1.0, "{value:?}");
    }
}
