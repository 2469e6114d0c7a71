//! Pins everything that scoring says, for every preset under both rule sets.
//!
//! A snapshot that changes means that a score, a signature or a message has. Review it with
//! `cargo insta review`, and raise the kind's version if the same files now give other scores.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use goldboard_scoring::judging::scripted;
use goldboard_scoring::{
    FileRole, Judging, Limits, Preset, Problem, ReadOptions, Released, Rules, Scoring, Source,
    Task, TaskError, TaskSpec,
};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::samples::sample;

const FIRST_ID: usize = 1001;

#[test]
fn every_preset_reports_what_it_did() {
    for preset in Preset::all().iter().filter(|it| it.has_own_scorer()) {
        for rules in [Rules::Exact, Rules::Official] {
            let name = format!("{}-{rules}", preset.name);
            insta::assert_snapshot!(name, Case::new(preset.name, rules).transcript());
        }
    }
}

struct Case {
    folder: tempfile::TempDir,
    spec: TaskSpec,
    gold: String,
    run: String,
    out: String,
}

impl Case {
    fn new(preset: &str, rules: Rules) -> Self {
        let (folder, sample) = (
            tempfile::tempdir().unwrap(),
            sample(preset, FIRST_ID, false),
        );
        for (name, text) in &sample.files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let mut spec = TaskSpec::from_folder(folder.path()).unwrap();
        spec.settings.rules = rules;
        for (role, file) in &mut spec.files {
            *file = file.clone().named(role.as_str());
        }
        Self {
            folder,
            spec,
            gold: sample.files[1].1.clone(),
            run: sample.run,
            out: String::new(),
        }
    }

    fn transcript(mut self) -> String {
        let task = self.load("task", &self.spec.clone()).unwrap();
        self.line(
            "released",
            json!(Released::load(&self.spec, &limits()).unwrap().summary()),
        );
        let mut with_texts = self.spec.clone();
        let derived = self.spec.derive_released(self.folder.path(), &limits());
        for (role, file) in derived.unwrap() {
            self.line(file.name(), digest(&std::fs::read(file.path()).unwrap()));
            with_texts.files.insert(role, file);
        }
        let released = Released::load(&with_texts, &limits()).unwrap();
        self.line("format", json!(released.run_format()));
        self.line(
            "text",
            json!(task.text(task.scored_documents().next().unwrap()).unwrap()),
        );
        self.analyse(&task);
        for (name, text) in self.runs() {
            let run = self.file("run", &text);
            let problems = self.score(name, &task, &run);
            let validated = released.validate(&run, &options()).unwrap().problems;
            let kinds =
                |all: Vec<Problem>| Vec::from_iter(all.into_iter().map(|it| (it.code, it.count)));
            assert_eq!(kinds(validated), kinds(problems), "{name}");
        }
        for (name, spec) in self.other_tasks(&with_texts) {
            if let Ok(other) = self.load(name, &spec) {
                let changes = other.changes_from(&task);
                self.line("added", json!([changes.added.len(), changes.added.first()]));
                self.line(
                    "removed",
                    json!([changes.removed.len(), changes.removed.first()]),
                );
                self.line(
                    "documents",
                    json!([changes.documents_added, changes.documents_removed]),
                );
                self.score("its run", &other, &self.file("run", &self.run));
            }
        }
        self.out
    }

    /// The sample's run, and the ways in which runs go wrong.
    fn runs(&self) -> Vec<(&'static str, String)> {
        let run = &self.run;
        vec![
            ("whole run", run.clone()),
            ("the gold", self.gold.clone()),
            ("stopped early", first_quarter(run)),
            ("twice", run.repeat(2)),
            ("with other answers too", format!("{run}{}", self.gold)),
            ("an unknown document", run.replace("1003", "9003")),
            ("another split", run.replace("10", "70")),
            (
                "cut off",
                run[..run.floor_char_boundary(run.len() / 2 - 7)].to_owned(),
            ),
            ("empty", String::new()),
            ("prose", "Results will follow.\n".to_owned()),
        ]
    }

    fn other_tasks(&self, with_texts: &TaskSpec) -> Vec<(&'static str, TaskSpec)> {
        let changed = |base: &TaskSpec, role: FileRole, name: &str, text: Option<String>| {
            let mut spec = base.clone();
            match text {
                Some(text) => spec.files.insert(role, self.file(name, &text)),
                None => spec.files.remove(&role),
            };
            spec
        };
        let gold = |name, text| (name, changed(with_texts, FileRole::Gold, name, Some(text)));
        let list = |name, text: &str| {
            (
                name,
                changed(with_texts, FileRole::Documents, name, Some(text.to_owned())),
            )
        };
        let corrected = sample(&self.spec.settings.preset, FIRST_ID, true)
            .files
            .swap_remove(1)
            .1;
        vec![
            gold("corrected gold", corrected),
            gold("short gold", first_quarter(&self.gold)),
            gold("gold twice", self.gold.repeat(2)),
            gold("gold of another split", self.gold.replace("10", "70")),
            gold("empty gold", String::new()),
            list("list with an unknown id", "1001\n1002\n9003\n"),
            list("list of another split", "7001\n7002\n"),
            list("empty list", ""),
            (
                "no list",
                changed(with_texts, FileRole::Documents, "", None),
            ),
            ("no texts", changed(with_texts, FileRole::Texts, "", None)),
            (
                "gold as texts",
                changed(
                    with_texts,
                    FileRole::Texts,
                    "texts2",
                    Some(self.gold.clone()),
                ),
            ),
        ]
    }

    fn load(&mut self, name: &str, spec: &TaskSpec) -> Result<Task, TaskError> {
        writeln!(self.out, "\n# {name}").unwrap();
        let task =
            Task::load(spec, &limits()).inspect_err(|error| self.problems(&error.problems()))?;
        let task = task.judged_by(&judge(&spec.settings.preset)).unwrap();
        let mut summary = task.summary();
        self.problems(&std::mem::take(&mut summary.problems));
        self.line(task.signature(), json!(summary));
        Ok(task)
    }

    /// Every report is pinned by its hash. The first is also written out.
    fn score(&mut self, name: &str, task: &Task, run: &Source) -> Vec<Problem> {
        writeln!(self.out, "## {name}").unwrap();
        let problems = match task.score(run, &options()).unwrap() {
            Scoring::Scored(report) => {
                if name == "whole run" {
                    for (name, measure) in &report.measures {
                        self.line(name, json!(measure));
                    }
                }
                let packed = report.tallies().clone().packed().unwrap();
                let stored = goldboard_scoring::Tallies::unpacked(&packed).unwrap();
                assert_eq!(json!(stored), json!(report.tallies()));
                let whole = json!([report.measures, report.tallies()]).to_string();
                let value = report.measures[&report.primary].value;
                self.line(&report.primary, json!([value, digest(whole.as_bytes())]));
                report.problems
            }
            Scoring::Rejected(problems) => problems,
        };
        self.problems(&problems);
        problems
    }

    /// The outcomes under each measure, and what the run votes for.
    fn analyse(&mut self, task: &Task) {
        let run = self.file("run", &self.run);
        for measure in task.summary().measures {
            let outcomes = task.outcomes(&run, &options(), &measure).unwrap();
            let shown = outcomes.map(|it| {
                json!([
                    it.items.len(),
                    it.items.first(),
                    digest(json!(it.items).to_string().as_bytes())
                ])
            });
            self.line(&format!("outcomes of {measure}"), json!(shown));
        }
        let mut votes = BTreeMap::new();
        task.predictions(None, &run, &options(), &mut |it| _ = votes.insert(it, 1))
            .unwrap();
        let votes = Vec::from_iter(votes);
        self.line(
            "votes",
            json!([votes.len(), digest(format!("{votes:?}").as_bytes())]),
        );
        if let Some(write) = task.run_writer() {
            let mut voted = Vec::new();
            let extension = write(&votes, &mut voted).unwrap();
            self.line("voted run", json!([extension, digest(&voted)]));
        }
    }

    fn problems(&mut self, problems: &[Problem]) {
        for it in problems {
            let lines = Vec::from_iter(it.examples.iter().map(|example| example.line));
            let (severity, code, count) = (it.severity.as_str(), &it.code, it.count);
            writeln!(self.out, "{severity} {code} x{count} {lines:?} {it}").unwrap();
        }
    }

    fn line(&mut self, name: &str, value: serde_json::Value) {
        writeln!(self.out, "{name}: {value}").unwrap();
    }

    fn file(&self, name: &str, text: &str) -> Source {
        let path = self
            .folder
            .path()
            .join(Path::new(name).with_extension("made"));
        std::fs::write(&path, text).unwrap();
        Source::new(path).named(name)
    }
}

fn judge(preset: &str) -> Judging {
    match preset {
        "openlgauge" => scripted::chatting(|prompt, _| {
            let score = if prompt.contains("gout") {
                "Good"
            } else {
                "Poor"
            };
            format!("No Error\n\nOverall score: {score}\nExplanation of the score: As it reads.")
        }),
        _ => {
            scripted::entailing(|premise, claim| premise.contains("gout") == claim.contains("gout"))
        }
    }
}

fn first_quarter(text: &str) -> String {
    text.split_inclusive('\n')
        .take(text.lines().count() / 4)
        .collect()
}

fn digest(bytes: &[u8]) -> serde_json::Value {
    hex::encode(&Sha256::digest(bytes)[..8]).into()
}

fn limits() -> Limits {
    Limits::default()
}

fn options() -> ReadOptions {
    ReadOptions::default()
}
