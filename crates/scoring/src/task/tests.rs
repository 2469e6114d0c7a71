//! What only the server uses: summaries, tallies, archives of task files and of runs.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};

use tempfile::TempDir;

use super::summary::GoldChanges;
use super::*;
use crate::engine::{FileRole, Item, Outcome, OutcomeKind};
use crate::input::{Limits, ReadOptions, Source};
use crate::problems::{Problem, TaskError};
use crate::rules::Rules;
use crate::tallies::{Measures, Tallies};

const ENTITIES: &str = "\
101\tT1\tCHEMICAL\t0\t1\ta\n101\tT2\tGENE\t2\t3\tb\n101\tT3\tGENE\t4\t5\tc
202\tT1\tGENE\t0\t1\td\n202\tT2\tCHEMICAL\t2\t3\te
303\tT1\tCHEMICAL\t0\t1\tf\n303\tT2\tGENE\t2\t3\tg\n";
const GOLD: &str = "101\tINHIBITOR\tT1\tT2\n101\tINHIBITOR\tT1\tT3\n202\tAGONIST\tT2\tT1\n";
const TEXTS: &str = "101\tOne\tFirst.\n202\tTwo\tSecond.\n303\tThree\tThird.\n";
const DOCUMENTS: &str = "202\n101\n";

pub(crate) struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> Source {
        let path = self.0.path().join(name);
        fs::write(&path, content).unwrap();
        Source::new(path).named(name)
    }

    fn zip(&self, files: &[(&str, &str)]) -> Source {
        let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, text) in files {
            writer
                .start_file(*name, zip::write::SimpleFileOptions::default())
                .unwrap();
            writer.write_all(text.as_bytes()).unwrap();
        }
        self.file("upload.zip", writer.finish().unwrap().into_inner())
    }

    fn spec_with(&self, gold: &str, documents: &str) -> TaskSpec {
        let files = [
            (FileRole::Gold, gold),
            (FileRole::Documents, documents),
            (FileRole::Entities, ENTITIES),
        ];
        TaskSpec::new(
            Settings::new("drugprot"),
            files
                .map(|(role, text)| (role, self.file(role.as_str(), text)))
                .into(),
        )
    }

    pub fn spec(&self) -> TaskSpec {
        self.spec_with(GOLD, DOCUMENTS)
    }

    pub fn task(&self, settings: Settings, files: &[(FileRole, &str)]) -> Task {
        let files = files
            .iter()
            .map(|&(role, text)| (role, self.file(role.as_str(), text)));
        load(&TaskSpec::new(settings, files.collect()))
    }

    /// A run's outcomes, which must add up to each label's counts.
    #[track_caller]
    pub fn outcomes(&self, task: &Task, run: &str, measure: &str) -> Vec<Outcome> {
        let (run, options) = (self.file("run", run), ReadOptions::default());
        let Scoring::Scored(report) = task.score(&run, &options).unwrap() else {
            panic!("the run is rejected");
        };
        let items = task
            .outcomes(&run, &options, measure)
            .unwrap()
            .unwrap()
            .items;
        let measure = &report.measures[measure];
        let labels = measure
            .labels
            .iter()
            .map(|(label, counts)| (Some(label), *counts));
        for (label, counts) in labels.chain([(None, measure.micro.unwrap())]) {
            let count = |side: fn(&Outcome) -> &Option<Item>, right: bool| {
                let items = items
                    .iter()
                    .filter(|it| (it.kind == OutcomeKind::Right) == right);
                let items = items.flat_map(side);
                items
                    .filter(|item| label.is_none_or(|label| *label == item.label))
                    .count() as u64
            };
            assert_eq!(
                [
                    count(|it| &it.gold, true),
                    count(|it| &it.predicted, false),
                    count(|it| &it.gold, false)
                ],
                [counts.tp, counts.fp, counts.fn_],
                "{label:?}"
            );
        }
        items
    }

    /// The document, kind and text of each outcome.
    pub fn said(&self, task: &Task, run: &str, measure: &str) -> Vec<String> {
        let outcomes = self.outcomes(task, run, measure).into_iter();
        let said = |outcome: Outcome| {
            let item = outcome.gold.or(outcome.predicted).unwrap();
            format!("{} {:?} {}", outcome.document, outcome.kind, item.text)
        };
        outcomes.map(said).collect()
    }

    /// The files, zipped, must find their roles again. The examples shown to participants must
    /// score without a problem, with those files and with the gold alone.
    pub fn check_preset(&self, preset: &str, files: &[(FileRole, &str)]) {
        let name = |role: FileRole| {
            if role == FileRole::Gold {
                "a"
            } else {
                role.as_str()
            }
        };
        let members: Vec<_> = files
            .iter()
            .map(|&(role, text)| (name(role), text))
            .collect();
        let (archive, out) = (self.zip(&members), self.0.path().join("out"));
        let spec =
            TaskSpec::from_archive(Settings::new(preset), &archive, &out, &Limits::default())
                .unwrap();
        assert_eq!(
            names(&spec),
            Vec::from_iter(members.iter().map(|(name, _)| *name))
        );
        let mut gold_alone = spec.clone();
        gold_alone.files.retain(|role, _| *role == FileRole::Gold);
        for spec in [spec, gold_alone] {
            let (task, released) = (
                load(&spec),
                Released::load(&spec, &Limits::default()).unwrap(),
            );
            for (name, text) in released.run_format().examples {
                let scoring = task.score(&self.file("run", text), &ReadOptions::default());
                let Scoring::Scored(report) = scoring.unwrap() else {
                    panic!("the {name} example is rejected");
                };
                assert_eq!(report.problems, [], "{name}");
                assert!(report.measures.keys().eq(&task.summary().measures));
            }
        }
    }

    /// A run's predictions, written out again.
    pub fn rewritten(&self, task: &Task, run: &str) -> String {
        let (mut votes, mut written) = (Vec::new(), Vec::new());
        let mut vote = |prediction| votes.push((prediction, 1));
        task.predictions(
            None,
            &self.file("run", run),
            &ReadOptions::default(),
            &mut vote,
        )
        .unwrap();
        votes.sort();
        task.run_writer().unwrap()(&votes, &mut written).unwrap();
        String::from_utf8(written).unwrap()
    }

    fn unpack(&self, archive: &Source) -> Result<TaskSpec, TaskError> {
        TaskSpec::from_archive(
            Settings::new("drugprot"),
            archive,
            &self.0.path().join("out"),
            &Limits::default(),
        )
    }
}

fn load(spec: &TaskSpec) -> Task {
    Task::load(spec, &Limits::default()).unwrap()
}

fn names(spec: &TaskSpec) -> Vec<&str> {
    spec.files.values().map(Source::name).collect()
}

#[test]
fn a_summary_counts_what_is_scored_and_the_released_one_knows_none_of_it() {
    let scratch = Scratch::new();
    let spec = scratch.spec_with(
        &format!("{GOLD}303\tAGONIST\tT1\tT2\n101\tAGONST\tT1\tT2\n"),
        "101\n202\n404\n",
    );
    let summary = load(&spec).summary();
    assert_eq!(
        [
            summary.released_documents,
            summary.scored_documents,
            summary.gold_items
        ],
        [Some(3); 3]
    );
    assert_eq!(
        summary.labels[4..6],
        [("INHIBITOR".to_owned(), 2), ("AGONIST".to_owned(), 1)]
    );
    let codes: Vec<_> = summary
        .problems
        .iter()
        .map(|problem| problem.code.as_str())
        .collect();
    assert_eq!(
        codes,
        ["unreleased-documents", "unknown-label", "unscored-gold"]
    );
    let released = Released::load(&spec, &Limits::default()).unwrap();
    assert_eq!(
        released.summary(),
        Summary {
            released_documents: Some(3),
            measures: vec!["relations".to_owned()],
            ..Summary::default()
        }
    );
}

#[test]
fn a_correction_is_listed_item_by_item() {
    let scratch = Scratch::new();
    let old = load(&scratch.spec());
    let new = load(&scratch.spec_with(
        "101\tinhibitor\tT2\tT1\n101\tINHIBITOR\tT1\tT3\n303\tPART-OF\tT2\tT1\n",
        "101\n303\n",
    ));
    let expected = GoldChanges {
        added: vec!["303 PART-OF Arg1:T1 Arg2:T2".into()],
        removed: vec!["202 AGONIST Arg1:T2 Arg2:T1".into()],
        documents_added: vec!["303".into()],
        documents_removed: vec!["202".into()],
    };
    assert_eq!(new.changes_from(&old), expected);
    assert_eq!(old.scored_documents().collect::<Vec<_>>(), ["101", "202"]);
}

#[test]
fn stored_tallies_give_the_scores_of_any_subset() {
    let scratch = Scratch::new();
    let run = scratch.file("run", "101\tINHIBITOR\tT1\tT2\n202\tINHIBITOR\tT1\tT2\n");
    let score = |spec| match load(&spec).score(&run, &ReadOptions::default()).unwrap() {
        Scoring::Scored(report) => report,
        Scoring::Rejected(problems) => panic!("{problems:?}"),
    };
    let report = score(scratch.spec());
    let tallies: Tallies =
        serde_json::from_str(&serde_json::to_string(report.tallies()).unwrap()).unwrap();
    assert_eq!(tallies.measures(), report.measures);
    assert_eq!(
        tallies.measures_where(|id| id == "101"),
        score(scratch.spec_with(GOLD, "101")).measures
    );
    assert_eq!(tallies.measures_where(|_| false)[0].value, 0.0);
    let stored = serde_json::to_string(&(&report.measures, &report.problems)).unwrap();
    assert_eq!(
        serde_json::from_str::<(Measures, Vec<Problem>)>(&stored).unwrap(),
        (report.measures, report.problems)
    );
}

#[test]
fn the_examples_shown_to_participants_are_valid_runs() {
    let scratch = Scratch::new();
    let released = Released::load(&scratch.spec(), &Limits::default()).unwrap();
    let format = released.run_format();
    assert!(format.description.contains("`SUBSTRATE_PRODUCT-OF`") && format.examples.len() == 3);
    for (name, text) in format.examples {
        let validation = released
            .validate(&scratch.file("run", text), &ReadOptions::default())
            .unwrap();
        assert_eq!(validation.problems, [], "{name}");
    }
}

#[test]
fn a_written_task_file_reads_back() {
    let scratch = Scratch::new();
    let settings = Settings {
        rules: Rules::Official,
        labels: Some(vec!["A \"B\"".into()]),
        ..Settings::new("drugprot")
    };
    scratch.file(
        "task.toml",
        settings.to_task_toml(&BTreeMap::from([(FileRole::Entities, "e.tsv".into())])),
    );
    let spec = TaskSpec::from_folder(scratch.0.path()).unwrap();
    assert_eq!((spec.settings, spec.files.len()), (settings, 1));
}

#[test]
fn an_archives_files_are_told_apart_by_content() {
    let scratch = Scratch::new();
    let files = [
        ("dev/a.tsv", GOLD),
        ("dev/b.txt", DOCUMENTS),
        ("dev/c.tsv", ENTITIES),
        ("dev/abstracs.tsv", TEXTS),
        ("dev/sample_predictions.tsv", GOLD),
        ("dev/README", GOLD),
        ("dev/relation guidelines.pdf", "%PDF-1.7"),
    ];
    let spec = scratch.unpack(&scratch.zip(&files)).unwrap();
    assert_eq!(
        names(&spec),
        ["dev/a.tsv", "dev/b.txt", "dev/c.tsv", "dev/abstracs.tsv"]
    );
    assert_eq!(load(&spec).summary().gold_items, Some(3));
}

#[test]
fn broken_gold_in_an_archive_is_still_the_gold_and_never_the_texts() {
    let scratch = Scratch::new();
    let broken = "101\tINHIBITOR\tT1\n";
    let spec = scratch
        .unpack(&scratch.zip(&[("entities", ENTITIES), ("relations", broken)]))
        .unwrap();
    assert_eq!(
        Task::load(&spec, &Limits::default())
            .unwrap_err()
            .problems()[0]
            .code,
        "missing-column"
    );
    let spec = scratch
        .unpack(&scratch.zip(&[("entities", ENTITIES), ("x", broken)]))
        .unwrap();
    assert_eq!(names(&spec), ["entities"]);
}

#[test]
fn a_task_file_in_an_archive_decides() {
    let scratch = Scratch::new();
    let settings =
        "preset = 'drugprot'\nrules = 'official'\n[files]\ngold = './v2/gold'\nentities = 'e'";
    let files = [
        ("t/task.toml", settings),
        ("t/v1/gold", GOLD),
        ("t/v2/gold", GOLD),
        ("t/e", ENTITIES),
    ];
    let spec = scratch.unpack(&scratch.zip(&files)).unwrap();
    assert_eq!(
        (spec.settings.rules, names(&spec)),
        (Rules::Official, vec!["t/v2/gold", "t/e"])
    );

    let said = |archive| scratch.unpack(&archive).unwrap_err().to_string();
    assert!(said(scratch.zip(&files[..3])).contains("names \"e\" as the entities file"));
    assert!(
        said(scratch.zip(&files[1..])).contains("could be the gold file: t/v1/gold, t/v2/gold")
    );
    assert!(said(scratch.file("gold", GOLD)).contains("not a zip"));
}

#[test]
fn the_runs_of_an_archive_can_be_listed_and_taken_out() {
    let (scratch, limits) = (Scratch::new(), Limits::default());
    let second = "202,AGONIST,T1,T2\r\n";
    let archive = scratch.zip(&[
        ("x/1.tsv", GOLD),
        ("x/README", GOLD),
        ("x/notes", "Hello"),
        ("x/2.csv", second),
    ]);
    assert_eq!(
        list_runs(&archive, &limits).unwrap().unwrap().paths,
        ["x/1.tsv", "x/2.csv"]
    );
    assert_eq!(
        list_runs(&scratch.file("run", GOLD), &limits)
            .unwrap()
            .map(|it| it.paths),
        Ok(vec![])
    );
    let mut bytes = Vec::new();
    extract_run(&archive, "x/2.csv", &mut bytes, &limits)
        .unwrap()
        .unwrap();
    assert_eq!(bytes, second.as_bytes());
    assert_eq!(
        extract_run(&archive, "x/3", &mut bytes, &limits)
            .unwrap()
            .unwrap_err()
            .code,
        "no-usable-file"
    );
}

#[test]
fn loaded_tasks_can_be_shared_between_threads() {
    let scratch = Scratch::new();
    let (task, run) = (
        std::sync::Arc::new(load(&scratch.spec())),
        scratch.file("run", GOLD),
    );
    let scoring = std::thread::spawn(move || task.score(&run, &ReadOptions::default()))
        .join()
        .unwrap();
    assert!(matches!(scoring, Ok(Scoring::Scored(report)) if report.measures[0].value == 1.0));
}
