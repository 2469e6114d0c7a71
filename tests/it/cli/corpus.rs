//! The real DrugProt corpus and real runs, against figures from the official library.
//!
//! The corpus is not part of the project. These tests read it from `GOLDBOARD_CORPORA`, or else
//! from `../shared/corpora`, and run with `cargo test -- --ignored`.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Output, goldboard, json_counts};

/// Each run with its TP, FP and FN under official rules.
const RUNS: [(&str, [u64; 3]); 5] = [
    ("toy", [18, 5, 7]),
    ("boe_baseline", [365, 226, 3393]),
    ("boe_main_ents", [1102, 3495, 2656]),
    ("boe_extra_sents", [986, 5622, 2772]),
    ("boe_main_ents_updated", [1680, 2107, 2078]),
];

pub fn corpora() -> PathBuf {
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpora");
    let corpora = std::env::var_os("GOLDBOARD_CORPORA").map_or_else(default, PathBuf::from);
    assert!(corpora.is_dir(), "{} is missing", corpora.display());
    corpora
}

fn corpus() -> PathBuf {
    corpora().join("drugprot")
}

/// Gold, entities, documents and run.
fn files(run: &str) -> [String; 4] {
    match run {
        "toy" => [
            "gs_relations.tsv",
            "gs_entities.tsv",
            "pmids.txt",
            "pred_relations.tsv",
        ]
        .map(|name| format!("toy/{name}")),
        _ => [
            "development/drugprot_development_relations.tsv".to_owned(),
            "development/drugprot_development_entities.tsv".to_owned(),
            "development/pmids.txt".to_owned(),
            format!("runs/{run}.tsv"),
        ],
    }
}

fn score(run: &str, rules: &str) -> Output {
    let [gold, entities, documents, run] = files(run);
    goldboard(
        &corpus(),
        &format!(
            "score --json --rules {rules} --gold {gold} --entities {entities} --documents {documents} {run}"
        ),
    )
}

/// The library lists absent types in a random order.
fn with_sorted_lists(output: &str) -> Vec<String> {
    let sorted = |line: &str| {
        let (start, list) = line.split_once(": ").unwrap_or((line, ""));
        let mut names: Vec<_> = list.split(',').collect();
        names.sort_unstable();
        format!("{start} {} {names:?}", line.len())
    };
    output.split('\n').map(sorted).collect()
}

#[test]
#[ignore = "needs the DrugProt corpus"]
fn official_rules_give_the_librarys_output_and_counts() {
    for (name, counts) in RUNS {
        let [gold, entities, documents, run] = files(name);
        let output = goldboard(
            &corpus(),
            &format!("drugprot -g {gold} -e {entities} --pmids {documents} -p {run}"),
        );
        let expected =
            fs::read_to_string(corpus().join(format!("expected/official_{name}.txt"))).unwrap();
        assert_eq!(
            with_sorted_lists(&output.stdout),
            with_sorted_lists(&expected),
            "{name}"
        );
        assert_eq!(
            output.stderr.contains("exact set arithmetic differs"),
            name != "toy"
        );
        assert_eq!(
            json_counts(&score(name, "official").json()["measures"]["relations"]["micro"]),
            counts,
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs the DrugProt corpus"]
fn exact_rules_give_every_expected_figure() {
    assert_eq!(
        json_counts(&score("toy", "exact").json()["measures"]["relations"]["micro"]),
        [18, 5, 7]
    );
    let expected = fs::read_to_string(corpus().join("expected/exact_counts.tsv")).unwrap();
    for (name, _) in &RUNS[1..] {
        let report = score(name, "exact").json();
        let measure = &report["measures"]["relations"];
        let labels = measure["labels"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(label, counted)| (label.as_str(), counted));
        let lines = labels
            .chain([("micro", &measure["micro"])])
            .map(|(label, counted)| {
                let [tp, fp, fn_] = json_counts(counted);
                let [p, r, f1] =
                    ["precision", "recall", "f1"].map(|rate| counted[rate].as_f64().unwrap());
                format!("{name}\t{label}\t{tp}\t{fp}\t{fn_}\t{p:.6}\t{r:.6}\t{f1:.6}")
            });
        let wanted: Vec<_> = expected
            .lines()
            .filter(|line| line.starts_with(&format!("{name}\t")))
            .collect();
        assert_eq!(lines.collect::<Vec<_>>(), wanted);
    }
}

#[test]
#[ignore = "needs the DrugProt corpus"]
fn a_run_for_the_test_split_is_rejected() {
    let output = score("wrong_split", "exact");
    assert_eq!(
        (output.status, output.json()["problems"][0]["code"].as_str()),
        (1, Some("wrong-split"))
    );
}

#[test]
#[ignore = "needs the DrugProt corpus"]
fn the_training_gold_is_a_perfect_run_with_nothing_to_warn_of() {
    let [gold, entities] =
        ["relations", "entities"].map(|name| format!("training/drugprot_training_{name}.tsv"));
    let output = goldboard(
        &corpus(),
        &format!("score --json --gold {gold} --entities {entities} {gold}"),
    );
    assert_eq!(
        json_counts(&output.json()["measures"]["relations"]["micro"]),
        [17_274, 0, 0]
    );
    assert_eq!(output.json()["problems"], serde_json::json!([]));
}
