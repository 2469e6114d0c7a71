//! Real ChemProt and ranked-pairs files, against figures from the official scorers.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use super::corpus::corpora;
use super::{goldboard, json_counts};

/// The measures of a run, in a task that has these files of the corpora under their roles.
fn score(preset: &str, rules: &str, files: &[(&str, String)], run: &str) -> Value {
    let folder = TempDir::new().unwrap();
    let mut settings = format!("preset = '{preset}'\n[files]\n");
    for (role, path) in files {
        fs::copy(corpora().join(path), folder.path().join(role)).unwrap();
        settings += &format!("{role} = '{role}'\n");
    }
    fs::write(folder.path().join("task.toml"), settings).unwrap();
    fs::write(folder.path().join("run"), run).unwrap();
    let output = goldboard(
        folder.path(),
        &format!("score . run --json --rules {rules}"),
    );
    assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
    output.json()["measures"].take()
}

#[test]
#[ignore = "needs the real corpora"]
fn chemprots_sample_gives_the_official_counts() {
    let path = |name: &str| format!("chemprot/sample/chemprot_sample_{name}.tsv");
    let run = fs::read_to_string(corpora().join(path("predictions"))).unwrap();
    for gold in ["gold_standard", "relations"] {
        let files = [
            ("gold", path(gold)),
            ("entities", path("entities")),
            ("texts", path("abstracts")),
        ];
        for files in [&files[..], &files[..1]] {
            let counts = |rules, run: &str| {
                json_counts(&score("chemprot", rules, files, run)["relations"]["micro"])
            };
            assert_eq!(counts("official", &run), [121, 21, 118]);
            assert_eq!(counts("official", &run.repeat(2)), [121, 163, 118]);
            assert_eq!(counts("exact", &run.repeat(2)), [121, 21, 118]);
        }
    }
}

#[test]
#[ignore = "needs the real corpora"]
fn the_ranked_pairs_give_bc_evaluates_figures() {
    let run = fs::read_to_string(corpora().join("ranked-pairs/pairs_pred_ranked.tsv")).unwrap();
    let files = [("gold", "ranked-pairs/pairs_gold.tsv".to_owned())];
    for rules in ["official", "exact"] {
        let measures = score("ranked-pairs", rules, &files, &run);
        assert_eq!(json_counts(&measures["pairs"]["micro"]), [90, 533, 33]);
        let value = |name: &str| format!("{:.5}", measures[name]["value"].as_f64().unwrap());
        assert_eq!(
            ["auc_ipr", "mean_auc_ipr", "average_precision"].map(value),
            ["0.13017", "0.30734", "0.12585"]
        );
    }
}
