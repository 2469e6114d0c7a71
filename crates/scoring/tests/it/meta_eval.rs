//! The meta-eval preset. Expected figures are SciPy's, or are worked out on paper.

use std::path::Path;

use goldboard_scoring::{Limits, Measure, ReadOptions, Released};
use serde_json::{Value, json};

use super::fixture::{Folder, briefs, problems, rejected};

const METRIC: [f64; 6] = [5.0, 4.2, 4.2, 3.0, 1.4, 2.0];
const HUMAN: [f64; 6] = [1.0, 1.0, 2.0 / 3.0, 0.0, 0.0, 1.0 / 3.0];

pub fn folder(settings: &str, gold: Value, run: Value) -> Folder {
    let task = format!("preset = 'meta-eval'\n{settings}\n[files]\ngold = 'gold'\n");
    Folder::new()
        .with("task.toml", task)
        .with("gold", gold.to_string())
        .with("run", run.to_string())
}

pub fn flat(scores: &[f64]) -> Value {
    let record = |(id, score)| json!({"id": id, "score": {"factual consistency": score}});
    scores.iter().enumerate().map(record).collect()
}

/// Three systems for each input.
fn grid(scores: &[f64]) -> Value {
    let record = |(at, score): (usize, _)| json!({"id": at / 3, "system": format!("s{}", at % 3), "score": {"q": score}});
    scores.iter().enumerate().map(record).collect()
}

#[track_caller]
fn assert_coefficients(measure: &Measure, subset: &str, expected: [f64; 3]) {
    for (name, expected) in ["pearson", "spearman", "kendall"].iter().zip(expected) {
        let found = measure.parts[&format!("{subset}{name}")].value;
        assert!((found - expected).abs() < 5e-7, "{subset}{name}: {found}");
    }
    assert_eq!(measure.value, measure.parts["spearman"].value);
}

#[test]
fn tied_scores_get_mean_ranks_and_tau_b() {
    let report = folder("", flat(&HUMAN), flat(&METRIC)).report();
    assert_eq!(report.primary, "factual consistency");
    assert_coefficients(&report.measures[0], "", [0.855852, 0.850841, 0.741249]);
}

#[test]
#[ignore = "needs ../shared/corpora"]
fn unieval_has_its_published_correlations_on_qags_and_the_halves_are_never_pooled() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpora/qags");
    let halves = [
        ("cnndm", [0.681681, 0.662255, 0.531636]),
        ("xsum", [0.461376, 0.487920, 0.399218]),
    ];
    let mut both = Vec::new();
    for (half, expected) in halves {
        let bytes = std::fs::read(corpus.join(format!("qags_{half}.json"))).unwrap();
        let records: Vec<Value> = serde_json::from_slice(&bytes).unwrap();
        let report = folder("", json!(records), json!(records)).report();
        assert_coefficients(&report.measures["consistency"], "", expected);
        both.extend(records.into_iter().map(|mut record| {
            record["id"] = json!(format!("{half}-{}", record["doc_id"]));
            record
        }));
    }
    let report = folder("subset_by = 'id'", json!(both), json!(both)).report();
    for (half, expected) in halves {
        assert_coefficients(&report.measures[0], &format!("{half}/"), expected);
    }
    assert!((report.measures[0].value - 0.5750875).abs() < 1e-6);
}

#[test]
fn groups_with_a_constant_side_are_skipped_and_systems_are_compared_by_their_means() {
    let gold = grid(&[1., 2., 3., 1., 2., 3., 2., 2., 2., 1., 2., 3.]);
    let run = grid(&[1., 2., 3., 1., 3., 2., 9., 0., 5., 7., 7., 7.]);
    let measure = |level: &str| {
        let folder = folder(
            &format!("correlation = '{level}'"),
            gold.clone(),
            run.clone(),
        );
        folder.report().measures[0].clone()
    };
    assert_coefficients(&measure("grouped"), "", [0.75, 0.75, 2.0 / 3.0]);
    // The systems' sums are 18, 12 and 17, against 5, 8 and 11.
    assert_coefficients(&measure("system"), "", [-0.155543, -0.5, -1.0 / 3.0]);
}

#[test]
fn outputs_with_ids_of_their_own_are_grouped_by_their_inputs() {
    let mut gold = flat(&[1., 2., 3., 4., 5., 6.]);
    for at in 0..6 {
        gold[at]["inputs"] = json!({"Prompt": format!("prompt {}", at % 2)});
    }
    let run = flat(&[7., 1., 8., 3., 9., 2.]);
    let report = folder("correlation = 'grouped'", gold, run.clone()).report();
    assert_eq!(report.measures[0].value, 0.75);
    let ungrouped = folder("correlation = 'grouped'", flat(&HUMAN), run);
    assert_eq!(ungrouped.task_error().code, "no-groups");
}

#[test]
fn a_constant_run_is_scored_and_its_correlation_is_null() {
    let report = folder("", flat(&HUMAN), flat(&[0.1; 6])).report();
    let measure = json!(report.measures[0]);
    assert_eq!(
        [&measure["value"], &measure["parts"]["pearson"]["value"]],
        [&Value::Null; 2]
    );
}

#[test]
fn a_run_may_come_in_any_order_with_one_number_or_strings() {
    let record = |(id, score): (usize, &f64)| match id % 2 {
        0 => json!({"id": id.to_string(), "system": "mine", "score": score}),
        _ => json!({"id": id, "score": {"Factual_Consistency": score.to_string(), "other": 1}}),
    };
    let run = METRIC.iter().enumerate().rev().map(record).collect();
    let [plain, untidy] = [flat(&METRIC), run].map(|run| folder("", flat(&HUMAN), run).report());
    assert_eq!(plain.measures, untidy.measures);
}

#[test]
fn each_fault_of_a_run_is_named() {
    let scores = [1., 2., 3., 3., 2., 1.];
    let faults = [
        ("id", json!(7), "missing-item"),
        ("id", json!([1]), "bad-example-id"),
        ("system", Value::Null, "missing-system"),
        ("system", json!("s1"), "duplicate-example"),
        ("score", json!({"other": 1}), "missing-score"),
        ("score", json!({"q": null}), "missing-score"),
        ("score", json!("NaN"), "bad-score"),
        ("score", json!(1e300), "bad-score"),
        ("score", json!({"q": 1, "Q": 2}), "bad-score"),
    ];
    for (key, value, code) in faults {
        let mut run = grid(&scores);
        run[0][key] = value;
        assert_eq!(rejected(folder("", grid(&scores), run).score()).code, code);
    }
}

#[test]
fn several_aspects_can_rank_by_their_mean() {
    let records = |b: [u8; 3]| {
        (0..3)
            .map(|id| json!({"id": id, "score": {"a": id, "b": b[id]}}))
            .collect()
    };
    let report = folder(
        "rank_by = ['a', 'b']",
        records([1, 2, 3]),
        records([1, 3, 2]),
    )
    .report();
    let values = report
        .measures
        .iter()
        .map(|(name, it)| (name.as_str(), it.value));
    assert_eq!(
        Vec::from_iter(values),
        [("mean", 0.75), ("a", 1.0), ("b", 0.5)]
    );
}

#[test]
fn validation_asks_for_every_released_item_whether_it_is_rated_or_not() {
    let task = "preset = 'meta-eval'\naspects = ['factual consistency']\n\
                [files]\ngold = 'gold'\ntexts = 'texts'\n";
    let texts: Value = (0..7).map(|id| json!({"id": id})).collect();
    let folder = folder("", flat(&HUMAN), flat(&METRIC))
        .with("task.toml", task)
        .with("texts", texts.to_string());
    let released = Released::load(&folder.spec(), &Limits::default()).unwrap();
    let found = released.validate(&folder.run(), &ReadOptions::default());
    assert_eq!(briefs(&problems(folder.score())), ["error missing-item x1"]);
    assert_eq!(found.unwrap().problems, problems(folder.score()));
    let leaking = folder.with("texts", flat(&HUMAN).to_string());
    assert_eq!(leaking.task_error().code, "gold-as-texts");
}
