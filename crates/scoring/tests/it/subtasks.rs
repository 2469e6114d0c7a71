//! Several subtasks in one upload, and means of measures.

use goldboard_scoring::stats::with_intervals;
use goldboard_scoring::{Limits, ReadOptions, Released};

use super::fixture::{Folder, rejected};
use super::pack::zip;

const SUBTASKS: &str = "
[subtasks.a]
preset = 'classification'
layout = { label = 'first' }
[subtasks.b]
preset = 'classification'
positive = 'yes'
layout = { label = 'second' }";
const GOLD: &str = "id,first,second\n1,yes,yes\n2,no,yes\n3,no,no\n4,yes,no\n";
const RUN: &str = "id,first,second\n1,yes,yes\n2,no,no\n3,no,yes\n4,no,no\n";

fn with(settings: &str) -> Folder {
    Folder::of(&format!("{settings}{SUBTASKS}"), GOLD, RUN)
}

#[test]
fn the_mean_of_the_primary_measures_ranks_and_has_an_interval() {
    let report = with("").report();
    assert_eq!(report.primary, "mean");
    let values = ["mean", "a.accuracy", "b.positive_f1"].map(|it| report.measures[it].value);
    assert_eq!(values, [0.625, 0.75, 0.5]);
    let interval = with_intervals(report.tallies(), |_| true)["mean"]
        .interval
        .unwrap();
    assert!(interval.low < 0.625 && 0.625 < interval.high);
    assert_eq!(
        Vec::from_iter(report.measures.keys().cloned()),
        with("").task().unwrap().summary().measures
    );
}

#[test]
fn rank_by_can_name_any_measure_of_a_subtask() {
    let folder = with("rank_by = ['b.macro_f1']");
    assert_eq!(
        (folder.report().primary.as_str(), folder.value("b.macro_f1")),
        ("b.macro_f1", 0.5)
    );
    assert_ne!(folder.report().signature, with("").report().signature);
    for unknown in ["c.accuracy", "a.rouge1", "accuracy"] {
        assert_eq!(
            with(&format!("rank_by = ['{unknown}']")).task_error().code,
            "bad-settings"
        );
    }
}

#[test]
fn any_preset_can_rank_by_a_mean_of_measures_that_point_one_way() {
    let of = |settings| {
        Folder::of(
            settings,
            "PMID,labels\n1,Treatment\n2,Diagnosis\n",
            "PMID,labels\n1,Treatment\n",
        )
    };
    let folder = of("preset = 'litcovid'\nrank_by = ['accuracy', 'labels']");
    assert_eq!(folder.report().primary, "mean");
    assert_eq!(folder.value("mean"), (0.5 + 2.0 / 3.0) / 2.0);
    let error = of("preset = 'litcovid'\nrank_by = ['accuracy', 'hamming_loss']").task_error();
    assert!(error.message.contains("lower"), "{error}");
}

#[test]
fn a_problem_names_its_subtask_and_needs_no_gold() {
    let folder = with("").with("run", "id,first\n1,yes\n");
    let error = rejected(folder.score());
    assert!(error.message.starts_with("Subtask b: "), "{error}");
    let released = Released::load(&folder.spec(), &Limits::default()).unwrap();
    assert_eq!(
        released
            .validate(&folder.run(), &ReadOptions::default())
            .unwrap()
            .problems,
        [error]
    );
    let (_, example) = &released.run_format().examples[0];
    assert!(example.starts_with("id\tfirst\tsecond\n"), "{example}");
}

#[test]
fn each_subtask_can_have_a_file_of_its_own() {
    let settings = "[subtasks.a]\npreset = 'classification'\nlayout = { file = 'a.csv' }\n[subtasks.b]\npreset = 'multilabel'\nlayout = { file = 'b.csv' }";
    let (a, b) = (
        ("out/a.csv", "id,label\n1,yes\n"),
        ("out/b.csv", "id,codes\n2,I10\n"),
    );
    let folder = Folder::of(settings, "", "")
        .with("gold", zip(&[a, b]))
        .with("run", zip(&[a, ("b.csv", "id,codes\n2,E11\n")]));
    assert_eq!(folder.value("mean"), 0.5);
    let error = rejected(folder.with("run", zip(&[a])).score());
    assert!(error.message.contains("b.csv"), "{error}");
}
