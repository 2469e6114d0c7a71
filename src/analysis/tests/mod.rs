//! Made-up runs, and those of the demo.

mod errors;
mod pack;
mod verdicts;

use std::path::Path;
use std::sync::Arc;

use crate::scoring::{
    Limits, MeasureTallies, ReadOptions, Report, Scoring, Source, Tallies, Tally, Task, TaskSpec,
};

fn names(names: &[&str]) -> Arc<[String]> {
    names.iter().map(ToString::to_string).collect()
}

fn documents(count: usize) -> Tallies {
    Tallies::new((0..count).map(|row| format!("{row:06}")).collect())
}

/// A cell for each document, whose labels take turns.
fn counted(cells: &[Tally]) -> Tallies {
    let rows = (0..).zip(cells).map(|(row, &cell)| (row, row % 2, cell));
    documents(cells.len()).with(
        "relations",
        MeasureTallies::counts(names(&["A", "B"]), rows),
    )
}

/// A task of the demo, and its runs by name.
fn demo(name: &str) -> (Task, Vec<(String, Source)>) {
    let demo = Path::new(env!("CARGO_MANIFEST_DIR")).join("gold/demo");
    let spec = TaskSpec::from_folder(&demo.join(name)).unwrap();
    let task = Task::load(&spec, &Limits::default()).unwrap();
    (task, runs_in(&demo.join("runs").join(name)))
}

fn runs_in(folder: &Path) -> Vec<(String, Source)> {
    let paths = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.collect();
    paths.sort();
    let stem = |path: &Path| path.file_stem().unwrap().to_string_lossy().into_owned();
    paths
        .iter()
        .map(|path| (stem(path), Source::new(path)))
        .collect()
}

fn report(task: &Task, run: &Source) -> Report {
    match task.score(run, &ReadOptions::default()).unwrap() {
        Scoring::Scored(report) => report,
        Scoring::Rejected(problems) => panic!("{problems:?}"),
    }
}
