//! Organizers' own programs. Those that run one need bubblewrap and `/usr/bin/python3`.

mod codabench;
mod command_line;
pub mod elsewhere;
mod sandbox;
mod site;

use std::fs;
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

pub use crate::operation::support::*;

pub const ALLOW: &str = "--allow-programs";
pub const GOLD: &str = "a yes\nb no\nc yes\nd no\n";
pub const THREE_RIGHT: &str = "a yes\nb no\nc yes\nd yes\n";
pub const ONE_RIGHT: &str = "a yes\nb yes\nc no\nd yes\n";

/// Like real ones, it prints the gold and writes more than is declared.
pub const SCORER: &str = r#"
import json, sys
read = lambda path: dict(line.split() for line in open(path))
gold, run = read(sys.argv[1] + "/ref/labels.txt"), read(sys.argv[1] + "/res/answers.txt")
print("SECRET", gold)
right = {id: run[id] == label for id, label in gold.items()}
accuracy = sum(right.values()) / len(right)
scores = {"accuracy": accuracy, "error": 1 - accuracy, "undeclared": 0.123456, "undefined": float("nan")}
json.dump(scores, open(sys.argv[2] + "/scores.json", "w"))
open(sys.argv[2] + "/detailed_results.html", "w").write(f"<p>SECRET {gold}")
with open(sys.argv[2] + "/documents.jsonl", "w") as out:
    for id, label in gold.items():
        print(json.dumps({"id": id, "measure": "accuracy", "label": label, "value": int(right[id])}), file=out)
        counts = {"tp": int(right[id] and label == "yes"), "fp": int(not right[id] and label == "no"), "fn": int(not right[id] and label == "yes")}
        print(json.dumps({"id": id, "measure": "f1", **counts}), file=out)
"#;

pub const TOTALS: &str =
    "measures = [{ key = 'accuracy' }, { key = 'error', lower_is_better = true }]";
pub const PER_DOCUMENT: &str = "measures = [{ key = 'accuracy', per_document = 'values' }, { key = 'f1', per_document = 'counts' }]";

pub fn write(folder: &Path, files: &[(&str, &str)]) {
    for (name, text) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

/// `settings` go under `[program]`.
pub fn task(scorer: &str, settings: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let toml = format!(
        "preset = 'program'\n[files]\ngold = 'reference'\n[program]\nfolder = 'scorer'\nrun_name = 'answers.txt'\n{settings}\n"
    );
    write(
        folder.path(),
        &[
            ("task.toml", &toml),
            ("reference/labels.txt", GOLD),
            ("scorer/score.py", scorer),
            (
                "scorer/metadata",
                "command: python $program/score.py $input $output\ndescription: one: two\n",
            ),
        ],
    );
    folder
}

/// The exit status of `goldboard score --json`, and its JSON or else its error.
pub fn score(task: &Path, run: impl AsRef<[u8]>, flags: &[&str]) -> (i32, Value) {
    let scratch = tempfile::tempdir().unwrap();
    let file = scratch.path().join("my run");
    fs::write(&file, run).unwrap();
    let mut command = binary();
    command
        .env("XDG_CACHE_HOME", task.join("cache"))
        .env("A_SECRET", "hunter2");
    let output = command
        .args(["score", "--json"])
        .args(flags)
        .arg(task)
        .arg(file)
        .output()
        .unwrap();
    let said = serde_json::from_slice(&output.stdout);
    (
        output.status.code().unwrap(),
        said.unwrap_or_else(|_| String::from_utf8_lossy(&output.stderr).into()),
    )
}

#[track_caller]
pub fn value(scored: &(i32, Value), measure: &str) -> f64 {
    assert_eq!(scored.0, 0, "{}", scored.1);
    scored.1["measures"][measure]["value"].as_f64().unwrap()
}

/// A site that allows programs, with the task in its phase `p`.
pub fn site_with(task: &Path, phase: &str, flags: &[&str]) -> (Site, Person) {
    let mut site = Site::start(&[]);
    site.env
        .push(("GOLDBOARD_ALLOW_PROGRAMS", "true".to_owned()));
    site.restart(flags);
    let admin = site.import_task(task, phase);
    (site, admin)
}
