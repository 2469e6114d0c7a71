//! Files of real tasks and of public bug reports.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use goldboard_scoring::{FileRole, Limits, Scoring, Source, Task, TaskSpec};

use super::*;
use crate::fixture::scored;

fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../../shared")
        .join(path)
}

/// The entry of a folder whose name starts so.
fn entry(folder: &Path, start: &str) -> Source {
    let mut entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    Source::new(
        entries
            .find(|it| it.file_name().to_string_lossy().starts_with(start))
            .unwrap()
            .path(),
    )
}

#[test]
#[ignore = "needs ../shared/cases"]
fn every_case_gives_the_result_in_its_table() {
    let table = fs::read_to_string(shared("cases/README.md")).unwrap();
    let rows = Vec::from_iter(table.lines().filter(|line| line.starts_with("| `")));
    assert!(rows.len() > 30);
    let mut wrong = Vec::new();
    for row in rows {
        let cells = Vec::from_iter(row.split('|').map(|cell| cell.trim().trim_matches('`')));
        let (folder, measure, right) = (shared("cases").join(cells[1]), cells[3], cells[4]);
        let task = TaskSpec::from_folder(&folder.join("task"))
            .and_then(|spec| Task::load(&spec, &Limits::default()));
        let scoring = task.map(|task| {
            task.score(&entry(&folder, "run"), &Default::default())
                .unwrap()
        });
        let result = match &scoring {
            Ok(Scoring::Scored(report)) if right.contains('/') => {
                counts(report, measure).map(|it| it.to_string()).join("/")
            }
            Ok(Scoring::Scored(report)) => format!("{:.1}", report.measures[measure].value),
            _ => "refused".to_owned(),
        };
        if !right.split(" or ").any(|it| it == result) {
            wrong.push(format!(
                "{}: {result}, not {right}: {:?}",
                cells[1],
                scoring.map(crate::fixture::problems)
            ));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

fn report(name: &str, settings: &str) -> Report {
    let folder = shared("corpora/tasks").join(name);
    let spec = TaskSpec::new(
        task(settings, "", "").spec().settings,
        BTreeMap::from([(FileRole::Gold, entry(&folder, "gold"))]),
    );
    scored(
        Task::load(&spec, &Limits::default())
            .unwrap()
            .score(&entry(&folder, "run"), &Default::default())
            .unwrap(),
    )
}

fn rates(report: &Report, measure: &str) -> String {
    let micro = report.measures[measure].micro.unwrap();
    format!("{:.4} {:.4} {:.4}", micro.precision, micro.recall, micro.f1)
}

#[test]
#[ignore = "needs ../shared/corpora"]
fn real_tasks_give_their_scorers_figures_from_unconverted_files() {
    let meddocan = report("meddocan", "preset = 'brat'");
    assert_eq!(rates(&meddocan, "mentions"), "0.3504 0.1383 0.1983");
    assert!(
        meddocan
            .problems
            .iter()
            .all(|it| !it.code.contains("offsets")),
        "{:?}",
        meddocan.problems
    );

    // Its scorer drops the two rows whose codes are not in its list.
    let livingner = report(
        "livingner",
        "preset = 'bsc-spans'\nlayout = { code = 'NCBITax', none = ['OTHER_CODE', '9606|2|'] }",
    );
    assert_eq!(rates(&livingner, "linked"), "0.9854 0.9712 0.9783");

    let bionne = report(
        "bionne",
        "preset = 'bsc-spans'\naccept = ['start-after-end']",
    );
    assert!(rates(&bionne, "mentions").ends_with(" 0.7365"));
    assert_eq!(
        format!(
            "{:.5}",
            serde_json::json!(bionne.measures["mentions"])["macro"]["f1"]
                .as_f64()
                .unwrap()
        ),
        "0.63689"
    );
}
