//! Files as the field writes them: declared layouts, other tools' exports, and what is refused.

mod declared;
mod exports;
mod guesses;
mod properties;
mod real;
mod values;

use goldboard_scoring::{Problem, Report};

use crate::fixture::{Folder, rejected};

const SPANS: &str = "preset = 'bsc-spans'";
const CLASSES: &str = "preset = 'classification'\nlabels = ['yes', 'no']";
const CONLL: &str = "preset = 'conll'";
const MENTIONS: &str =
    "filename\tlabel\tstart_span\tend_span\nd1\tDrug\t0\t7\nd1\tHarm\t15\t19\nd2\tDrug\t0\t6\n";

/// `settings` may end in tables, and `files` are more lines for `[files]`.
fn task_with(settings: &str, files: &str, gold: &str, run: &str) -> Folder {
    let toml = format!("{settings}\n[files]\ngold = 'gold'\n{files}");
    Folder::new()
        .with("task.toml", toml)
        .with("gold", gold)
        .with("run", run)
}

fn task(settings: &str, gold: &str, run: &str) -> Folder {
    task_with(settings, "", gold, run)
}

/// A task whose gold and run are folders of these files.
fn standoff(settings: &str, gold: &[(&str, &str)], run: &[(&str, &str)]) -> Folder {
    let mut folder = task(settings, "", "");
    for (name, files) in [("gold", gold), ("run", run)] {
        std::fs::remove_file(folder.file(name)).unwrap();
        std::fs::create_dir(folder.file(name)).unwrap();
        folder = files.iter().fold(folder, |folder, (file, text)| {
            folder.with(&format!("{name}/{file}"), text)
        });
    }
    folder
}

/// TP, FP and FN.
#[track_caller]
fn counts(report: &Report, measure: &str) -> [u64; 3] {
    let micro = report.measures[measure].micro.unwrap();
    [micro.tp, micro.fp, micro.fn_]
}

#[track_caller]
fn value(folder: &Folder) -> f64 {
    let report = folder.report();
    report.measures[&report.primary].value
}

/// Expects an error of this code that has each of the `words`.
#[track_caller]
fn expect(problem: Problem, code: &str, words: &[&str]) {
    let said = problem.to_string();
    assert!(
        problem.code == code && words.iter().all(|word| said.contains(word)),
        "{}: {said}",
        problem.code
    );
}

#[track_caller]
fn refused(folder: &Folder, code: &str, words: &[&str]) {
    expect(rejected(folder.score()), code, words);
}
