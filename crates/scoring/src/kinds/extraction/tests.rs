use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    FileRole, Limits, OutcomeKind, Prediction, ReadOptions, Released, Report, Scoring, Settings,
    Source, Task, TaskSpec,
};

struct Files(TempDir);

impl Files {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Source {
        fs::write(self.0.path().join(name), content).unwrap();
        Source::new(self.0.path().join(name))
    }

    fn records(&self, name: &str, answers: &[(&str, Value)]) -> Source {
        let records = answers
            .iter()
            .map(|(query, entities)| json!({"query": query, "entities": entities}));
        self.write(name, records.collect::<Value>().to_string())
    }

    fn spec(&self, gold: &[(&str, Value)]) -> TaskSpec {
        TaskSpec::new(
            Settings::new("posology"),
            [(FileRole::Gold, self.records("gold", gold))].into(),
        )
    }
}

fn load(spec: &TaskSpec) -> Task {
    Task::load(spec, &Limits::default()).unwrap()
}

fn report(task: &Task, run: &Source) -> Report {
    match task.score(run, &ReadOptions::default()).unwrap() {
        Scoring::Scored(report) => report,
        Scoring::Rejected(problems) => panic!("{problems:?}"),
    }
}

fn dose(name: &str, value: u32) -> Value {
    json!({"designation": name, "quantity_and_rate": {"value": value}, "timing": null})
}

#[test]
fn outcomes_add_up_to_the_scores() {
    use OutcomeKind::{Missed, Right, Spurious, WrongFields};
    let files = Files::new();
    let long = "b  est une très longue phrase ".repeat(9);
    let task = load(&files.spec(&[
        ("a", dose("x", 1)),
        (&long, dose("x", 1)),
        ("c", dose("x", 1)),
        ("d", dose("x", 1)),
    ]));
    let run = files.records(
        "run",
        &[
            ("a", dose("x", 1)),
            (&long, dose("y", 1)),
            ("c", json!([dose("z", 3), dose("x", 2)])),
        ],
    );
    let outcomes = |measure| {
        task.outcomes(&run, &ReadOptions::default(), measure)
            .unwrap()
    };
    let kinds = |measure| {
        outcomes(measure)
            .unwrap()
            .items
            .iter()
            .map(|item| item.kind)
            .collect::<Vec<_>>()
    };
    assert_eq!(kinds("queries"), [Right, WrongFields, WrongFields, Missed]);
    assert_eq!(
        kinds("queries_without_quotes"),
        [Right, Right, WrongFields, Missed]
    );
    assert_eq!(
        kinds("fields"),
        [
            Right,
            Right,
            WrongFields,
            Right,
            Right,
            WrongFields,
            Spurious,
            Spurious,
            Missed,
            Missed
        ]
    );
    let micro = report(&task, &run).measures["fields"].micro.unwrap();
    assert_eq!([micro.tp, micro.fp, micro.fn_], [4, 4, 4]);
    assert_eq!(outcomes("relations"), None);

    let items = outcomes("queries").unwrap().items;
    assert!(
        items
            .iter()
            .map(|item| item.document.as_str())
            .eq(task.scored_documents())
    );
    assert_eq!(task.text(&items[1].document).unwrap(), Some(long));
    assert_eq!(
        json!(items[2].differences),
        json!([
            {"path": "instruction 1: quantity_and_rate.value", "gold": "1", "predicted": "2"},
            {"path": "extra instruction 1", "gold": null, "predicted": r#"{"designation":"z","quantity_and_rate":{"value":3}}"#},
        ])
    );
}

#[test]
fn the_answer_with_the_most_votes_is_written() {
    let files = Files::new();
    let task = load(&files.spec(&[
        ("a", dose("x", 1)),
        ("a", dose("x", 2)),
        ("b", dose("y", 3)),
    ]));
    let runs = [
        [("a", json!("?")), ("a", dose("x", 2)), ("b", dose("y", 1))],
        [("a", json!("?")), ("a", dose("x", 1)), ("b", dose("Y", 3))],
        [
            ("a", json!("?")),
            ("a", json!(dose("X", 2).to_string())),
            ("b", dose("y", 3)),
        ],
    ];
    let mut votes = std::collections::BTreeMap::<Prediction, u32>::new();
    for run in runs {
        let mut vote = |prediction| *votes.entry(prediction).or_default() += 1;
        task.predictions(
            None,
            &files.records("run", &run),
            &ReadOptions::default(),
            &mut vote,
        )
        .unwrap();
    }
    assert_eq!(votes.len(), 4);
    let mut written = Vec::new();
    task.run_writer().unwrap()(&Vec::from_iter(votes), &mut written).unwrap();
    let report = report(&task, &files.write("ensemble", written));
    assert_eq!(report.measures["queries"].share.unwrap().right, 2);
}

#[test]
fn released_queries_are_made_from_the_gold_and_hold_nothing_else() {
    let files = Files::new();
    let mut spec = files.spec(&[
        ("1 gélule", dose("secret", 1)),
        ("b", json!([])),
        ("1 gélule", json!([])),
    ]);
    let before = load(&spec);
    let derived = spec
        .derive_released(files.0.path(), &Limits::default())
        .unwrap();
    let written: Value = serde_json::from_slice(&fs::read(derived[0].1.path()).unwrap()).unwrap();
    assert_eq!(
        written,
        json!([{"query": "1 gélule"}, {"query": "1 gélule"}, {"query": "b"}])
    );
    spec.files.extend(derived);
    assert_eq!(load(&spec).summary(), before.summary());
    assert_eq!(before.summary().gold_items, Some(3));

    let released = Released::load(&spec, &Limits::default()).unwrap();
    let format = released.run_format();
    assert!(
        format
            .description
            .contains("| `timing.when` | a list in any order, each item one of `MORN`")
    );
    for (name, example) in format.examples {
        let problems = released
            .validate(&files.write("run", example), &ReadOptions::default())
            .unwrap()
            .problems;
        assert!(
            problems
                .iter()
                .map(|problem| &problem.code)
                .eq(["low-coverage"]),
            "{name}: {problems:?}"
        );
    }
}

#[test]
fn a_correction_shows_only_what_changed() {
    let files = Files::new();
    let old = load(&files.spec(&[("a", dose("x", 1)), ("b", dose("x", 1))]));
    let new = load(&files.spec(&[("c", json!([])), ("b", dose("X", 1)), ("a", json!([]))]));
    let changes = new.changes_from(&old);
    assert_eq!(changes.added, ["a []", "c []"]);
    assert_eq!(
        changes.removed,
        [r#"a [{"designation":"x","quantity_and_rate":{"value":1}}]"#]
    );
    assert_eq!(changes.documents_added, ["c"]);
}

#[test]
fn a_file_with_one_answer_in_an_archive_is_never_released() {
    let files = Files::new();
    let mut archive = tar::Builder::new(Vec::new());
    for (name, text) in [
        (
            "texts.json",
            r#"[{"query": "a"}, {"query": "b", "truth": [1]}]"#,
        ),
        ("b.json", r#"["a", "b"]"#),
    ] {
        archive
            .append_path_with_name(files.write(name, text).path(), name)
            .unwrap();
    }
    let archive = files.write("archive", archive.into_inner().unwrap());
    let spec = TaskSpec::from_archive(
        Settings::new("posology"),
        &archive,
        files.0.path(),
        &Limits::default(),
    )
    .unwrap();
    let roles: Vec<_> = spec
        .files
        .iter()
        .map(|(role, file)| (*role, file.name()))
        .collect();
    assert_eq!(
        roles,
        [(FileRole::Gold, "texts.json"), (FileRole::Texts, "b.json")]
    );
}

#[test]
fn a_schema_survives_storage_and_export() {
    let files = Files::new();
    files.write(
        "task.toml",
        format!(
            "preset = 'json-extraction'\nschema = {}",
            include_str!("../../../presets/posology.toml")
                .parse::<toml::Table>()
                .unwrap()["schema"]
        ),
    );
    let settings = TaskSpec::from_folder(files.0.path()).unwrap().settings;
    assert_eq!(
        serde_json::from_value::<Settings>(json!(settings)).unwrap(),
        settings
    );
    files.write(
        "task.toml",
        settings.to_task_toml(&[(FileRole::Gold, "gold".to_owned())].into()),
    );
    assert_eq!(
        TaskSpec::from_folder(files.0.path()).unwrap().settings,
        settings
    );
}

#[test]
fn the_manual_lists_every_field() {
    let files = Files::new();
    let page = include_str!("../../../../../docs/posology.md");
    let labels = load(&files.spec(&[("a", json!([]))])).summary().labels;
    assert_eq!(labels.len(), 26);
    for (path, _) in labels {
        assert!(page.contains(&format!("| `{path}` |")), "{path}");
    }
}
