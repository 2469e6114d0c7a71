//! Made-up runs, whose true scores are known.

mod board;
mod correlations;
mod shapes;
mod significance;
mod voting;

use std::path::Path;
use std::sync::Arc;

use crate::stats::resampling::{mix, take_below};
use crate::tallies::MeasureTallies;
use crate::{Limits, ReadOptions, Report, Scoring, Source, Tallies, Tally, Task, TaskSpec};

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> u64 {
        self.0 = mix(self.0.wrapping_add(0x5851_f42d_4c95_7f2d));
        take_below(&mut self.0.clone(), bound) as u64
    }

    /// How many of `tries` succeed, each with a chance of `percent`.
    fn successes(&mut self, tries: u64, percent: u64) -> u64 {
        (0..tries).filter(|_| self.below(100) < percent).count() as u64
    }

    /// Each document's number of gold items.
    fn gold(&mut self, documents: usize) -> Vec<u64> {
        (0..documents).map(|_| self.below(7)).collect()
    }

    /// A run that finds `recall` percent of the gold, and adds one spurious item per document on
    /// average. Its luck holds for a whole document, so items are not independent.
    fn cells(&mut self, gold: &[u64], recall: u64) -> Vec<Tally> {
        let cell = |&gold: &u64| {
            let luck = 40 * self.below(2);
            let found = self.successes(gold, recall + luck - 20);
            Tally::from([gold, found, found + self.below(3), found])
        };
        gold.iter().map(cell).collect()
    }

    fn run(&mut self, gold: &[u64], recall: u64) -> Tallies {
        counted(&self.cells(gold, recall))
    }
}

/// That of [`Dice::cells`], over endless documents.
fn true_f1(recall: u64) -> f64 {
    let found = 3.0 * recall as f64 / 100.0;
    2.0 * found / (3.0 + found + 1.0)
}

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

#[track_caller]
fn assert_close(found: f64, expected: f64, margin: f64) {
    assert!(
        (found - expected).abs() <= margin,
        "{found} is not {expected}"
    );
}

/// A task of the demo, and its runs by name.
fn demo(name: &str) -> (Task, Vec<(String, Source)>) {
    let demo = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../gold/demo");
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
