//! Seeded properties: order changes no score, and no input causes a panic.

use goldboard_scoring::Scoring;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRng};
use serde_json::{Value, json};

use super::*;

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(2025),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// So few values that pairings often tie.
fn answer() -> impl Strategy<Value = Value> {
    let number = || select(vec![json!(null), json!(1), json!(2)]);
    let when = proptest::collection::vec(select(vec!["MORN", "EVE"]), 0..3);
    let part = (select(vec!["a", "b"]), number(), number(), number(), when).prop_map(
        |(name, value, frequency, period, when)| {
            json!({"designation": name, "quantity_and_rate": {"value": value},
               "timing": {"frequency": frequency, "period": period, "when": when}})
        },
    );
    proptest::collection::vec(part, 0..5).prop_map(Value::from)
}

fn file(answers: impl Iterator<Item = Value>) -> Value {
    let record = |(number, answer)| json!({"query": format!("query {number}"), "entities": answer});
    answers.enumerate().map(record).collect()
}

/// Reorders every list and every object.
fn shuffled(value: &Value, random: &mut TestRng) -> Value {
    fn shuffle<T>(mut items: Vec<T>, random: &mut TestRng) -> Vec<T> {
        items.sort_by_cached_key(|_| random.next_u32());
        items
    }
    match value {
        Value::Array(items) => {
            let items = items.iter().map(|item| shuffled(item, random)).collect();
            shuffle::<Value>(items, random).into()
        }
        Value::Object(entries) => {
            let entries = entries
                .iter()
                .map(|(key, value)| (key.clone(), shuffled(value, random)))
                .collect();
            shuffle::<(String, Value)>(entries, random)
                .into_iter()
                .collect()
        }
        other => other.clone(),
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let keys = select(vec![
        "entities",
        "timing",
        "when",
        "time_of_day",
        "as_needed",
        "bounds_period",
        "start_date",
        "period",
        "designation",
        "",
        "\t",
    ]);
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        any::<String>().prop_map(Value::from),
        "[0-9:/ \t\n-]{0,12}".prop_map(Value::from),
    ];
    scalar.prop_recursive(5, 60, 4, move |inner| {
        prop_oneof![
            proptest::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            proptest::collection::vec((keys.clone(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

fn scraps() -> impl Strategy<Value = String> {
    let scraps = "[|]|{|}|[{|{'|{\"|\"|'|,|:|;|\\|\\x|//|```|\n|\r|\t| |é|\u{a0}|<think>|</think>|True|1e999|timing|query|entities";
    proptest::collection::vec(select(scraps.split('|').collect::<Vec<_>>()), 0..30)
        .prop_map(|scraps| scraps.concat())
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_order_of_records_instructions_and_keys_changes_no_score(
        answers in proptest::collection::vec((answer(), answer()), 1..6),
        mut random in Just(()).prop_perturb(|(), random| random),
    ) {
        let gold = file(answers.iter().map(|(gold, _)| gold.clone()));
        let run = file(answers.into_iter().map(|(_, run)| run));
        let measures = |gold: &Value, run: &Value| folder(gold.to_string(), run.to_string()).report().measures;
        let (other_gold, other_run) = (shuffled(&gold, &mut random), shuffled(&run, &mut random));
        prop_assert_eq!(measures(&gold, &run), measures(&other_gold, &other_run));
        prop_assert_eq!(measures(&gold, &other_gold)["queries"].value, 1.0);
    }

    #[test]
    fn no_answer_rejects_a_run(
        answers in proptest::collection::vec(prop_oneof![any_json(), scraps().prop_map(Value::from)], 20),
    ) {
        let gold = file(std::iter::repeat_n(instruction(), 20));
        let report = folder(gold.to_string(), file(answers.into_iter()).to_string()).report();
        let [found, _, missed] = field_counts(&report.measures);
        prop_assert_eq!(found + missed, 20 * 11);
    }

    #[test]
    fn a_damaged_file_is_scored_or_rejected_with_a_reason(
        is_table in any::<bool>(),
        at in any::<prop::sample::Index>(),
        removed in 0..40_usize,
        inserted in prop_oneof![scraps().prop_map(String::into_bytes), any::<Vec<u8>>()],
    ) {
        let clean = records([(QUERY, instruction())]);
        let table = format!("query,entities\n{QUERY},\"{}\"\n", instruction().to_string().replace('"', "\"\""));
        let mut bytes = if is_table { table } else { clean.clone() }.into_bytes();
        let start = at.index(bytes.len());
        bytes.splice(start..bytes.len().min(start + removed), inserted);
        match folder(&clean, &bytes).score() {
            Scoring::Scored(report) => prop_assert_eq!(report.measures["queries"].share.unwrap().total, 1),
            Scoring::Rejected(problems) => prop_assert_eq!(problems[0].severity.as_str(), "error"),
        }
        if let Err(error) = folder(&bytes, &clean).task() {
            prop_assert!(!error.to_string().is_empty());
        }
    }
}
