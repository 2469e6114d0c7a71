//! `goldboard init`.

use std::fs;

use super::goldboard;
use crate::fixture::Folder;
use crate::samples::sample;

fn preset_in(folder: &Folder) -> String {
    let text = fs::read_to_string(folder.file("cup/task/task.toml")).unwrap();
    text.parse::<toml::Table>().unwrap()["preset"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn the_preset_is_told_from_the_gold_and_the_folders_work() {
    let presets = "drugprot chemprot classification multilabel short-answers generation conll \
        bc5cdr biored ncbi-disease bsc-spans posology";
    for preset in presets.split(' ') {
        let sample = sample(preset, 10_000, false);
        let folder = Folder::new().with("run", sample.run);
        let folder = (sample.files.iter()).fold(folder, |it, (name, text)| it.with(name, text));
        let has_entities = sample.files.iter().any(|(name, _)| name == "entities");
        let flags = if has_entities {
            "--entities entities"
        } else {
            ""
        };
        let output = goldboard(folder.path(), &format!("init gold cup {flags}"));
        assert_eq!(output.status, 0, "{preset}: {}", output.stderr);
        assert_eq!(preset_in(&folder), preset);
        let report = goldboard(folder.path(), "score cup/task gold --json").json();
        assert_eq!(
            report["measures"][report["primary"].as_str().unwrap()]["value"],
            1.0
        );
        let imported = goldboard(folder.path(), "admin import cup --data data");
        assert_eq!(imported.status, 0, "{preset}: {}", imported.stderr);
    }
}

#[test]
fn a_gold_that_several_presets_read_needs_one_named() {
    let folder = Folder::new().with("gold", "1\tC1\n2\tC2\n");
    let output = goldboard(folder.path(), "init gold cup");
    assert!(
        output
            .stderr
            .contains("classification, multilabel, linking"),
        "{}",
        output.stderr
    );
    assert!(output.status == 2 && !folder.file("cup").exists());

    let flags = "--preset classification --positive C1 --labels C1,C2";
    assert_eq!(
        goldboard(folder.path(), &format!("init gold cup {flags}")).status,
        0
    );
    assert_eq!(
        goldboard(folder.path(), "score cup/task gold --json").json(),
        goldboard(
            folder.path(),
            &format!("score --gold gold gold {flags} --json")
        )
        .json()
    );
}

#[test]
fn nothing_is_overwritten() {
    let folder = Folder::new().with("gold", "id,label\n1,a\n");
    let before = fs::read(folder.file("task.toml")).unwrap();
    assert!(
        goldboard(folder.path(), "init gold .")
            .stderr
            .contains("is in use")
    );
    assert_eq!(fs::read(folder.file("task.toml")).unwrap(), before);
}

#[test]
fn a_table_that_only_looks_like_a_classification_is_not_taken_for_one() {
    for (gold, guess) in [
        (",text,label\n0,Rash,1\n1,Fine,0\n", None),
        ("id,label\n1,3.5\n2,0.25\n", None),
        ("id,label\n1,A|B\n2,B\n", Some("multilabel")),
        ("1 0 D1 1\n1 0 D2 0\n", Some("retrieval")),
    ] {
        let folder = Folder::new().with("gold", gold);
        let is_written = goldboard(folder.path(), "init gold cup").status == 0;
        assert_eq!(
            is_written.then(|| preset_in(&folder)).as_deref(),
            guess,
            "{gold}"
        );
    }
}

#[test]
fn the_classes_are_listed_and_a_fault_in_the_texts_is_named() {
    let folder = Folder::new().with("gold", "id,text,label\n1,Rash,b\n2,Fine,a\n");
    assert!(
        goldboard(folder.path(), "init gold cup --texts gold")
            .stderr
            .contains("gold-as-texts")
    );
    goldboard(folder.path(), "init gold cup");
    let task = fs::read_to_string(folder.file("cup/task/task.toml")).unwrap();
    assert!(task.contains("\nlabels = [\"a\", \"b\"]\n"), "{task}");
}
