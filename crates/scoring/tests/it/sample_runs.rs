//! The run that a starting kit has, and the run that predicts nothing.

use std::fs;
use std::path::Path;

use goldboard_scoring::{
    Limits, Preset, ReadOptions, Released, Scoring, Severity, Source, TaskSpec,
};

use super::fixture::Folder;
use super::samples::sample;

fn presets() -> impl Iterator<Item = (&'static str, Folder)> {
    let own = Preset::all().iter().filter(|it| it.has_own_scorer());
    own.map(|preset| {
        let files = sample(preset.name, 10_000, false).files.into_iter();
        let folder = files.fold(Folder::new(), |folder, (name, text)| {
            folder.with(&name, text)
        });
        (preset.name, folder)
    })
}

/// As a site has them: with the texts that it makes from the gold.
fn released(mut spec: TaskSpec, scratch: &Path) -> Released {
    let limits = Limits::default();
    let derived = spec.derive_released(scratch, &limits).unwrap();
    spec.files.extend(derived);
    spec.files.retain(|role, _| !role.is_hidden());
    Released::load(&spec, &limits).unwrap()
}

#[track_caller]
fn sample_run_is_whole(name: &str, spec: TaskSpec) {
    let scratch = tempfile::tempdir().unwrap();
    let (released, run) = (
        released(spec, scratch.path()),
        scratch.path().join("sample"),
    );
    let extension = released.write_sample_run(&run, &Limits::default()).unwrap();
    let validation = released.validate(&Source::new(&run), &ReadOptions::default());
    let problems = validation.unwrap().problems;
    let grave = problems.iter().filter(|it| it.severity != Severity::Note);
    assert_eq!(
        Vec::from_iter(grave.map(|it| &it.message)),
        [""; 0],
        "{name}"
    );
    assert!(extension.is_some(), "{name}");
}

#[test]
fn every_presets_sample_run_is_valid_with_no_warning() {
    for (name, folder) in presets() {
        sample_run_is_whole(name, folder.spec());
    }
}

#[test]
fn so_is_that_of_each_demo_task() {
    let demo = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../gold/demo");
    for folder in fs::read_dir(demo).unwrap().map(|it| it.unwrap().path()) {
        if folder.join("task.toml").exists() {
            let spec = TaskSpec::from_folder(&folder).unwrap();
            sample_run_is_whole(&folder.to_string_lossy(), spec);
        }
    }
}

#[test]
fn a_run_that_is_known_to_predict_nothing_scores_zero_unless_every_answer_is_required() {
    let mut refusing = Vec::new();
    for (name, folder) in presets().filter(|it| !["doclens", "openlgauge"].contains(&it.0)) {
        let folder = folder.with("run", "[]");
        assert!(matches!(folder.score(), Scoring::Rejected(_)), "{name}");
        match folder.score_with(&ReadOptions::default().may_be_empty(true)) {
            Scoring::Scored(report) => {
                assert_eq!(report.measures[&report.primary].value, 0.0, "{name}");
            }
            Scoring::Rejected(_) => refusing.push(name),
        }
    }
    assert_eq!(refusing, ["meta-eval"]);
}
