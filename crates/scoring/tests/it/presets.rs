//! What holds for every preset.

use std::fs;
use std::path::Path;

use goldboard_scoring::{Code, Limits, Preset, Task, TaskSpec};

use crate::fixture::Folder;
use crate::samples::sample;

fn sample_with(preset: &str, settings: &str) -> Folder {
    let sample = sample(preset, 1001, false);
    let folder = Folder::new().with("run", &sample.run);
    sample
        .files
        .iter()
        .fold(folder, |folder, (name, text)| match name.as_str() {
            "task.toml" => folder.with(name, format!("{settings}\n{text}")),
            _ => folder.with(name, text),
        })
}

#[test]
fn every_preset_takes_measures_and_refuses_those_it_lacks() {
    for Preset { name, .. } in Preset::all().iter().filter(|it| it.has_own_scorer()) {
        let usual = sample_with(name, "").task().unwrap();
        let measures = usual.summary().measures;
        let chosen = measures.iter().rfind(|it| *it != "unresolved").unwrap();
        let task = sample_with(name, &format!("measures = ['{chosen}']"))
            .task()
            .unwrap();
        assert_eq!(&task.summary().measures[0], chosen, "{name}");
        if *chosen != measures[0] {
            assert_ne!(task.signature(), usual.signature(), "{name}");
        }
        let error = sample_with(name, "measures = ['elegance']").task_error();
        assert!(
            error.code == "bad-settings" && error.message.contains("elegance"),
            "{name}: {error}"
        );
    }
}

#[test]
fn every_presets_starter_is_a_task_once_its_files_are_there() {
    for preset in Preset::all().iter().filter(|it| it.has_own_scorer()) {
        let sample = sample_with(preset.name, "");
        let mut spec = sample.spec();
        let starter = preset.starter().replacen(
            "\n# Settings:",
            &format!("\n{}\n# Settings:", own_settings(&spec)),
            1,
        );
        let started = Folder::new().with("task.toml", starter).spec();
        assert_eq!(started.settings, spec.settings, "{}", preset.name);
        spec.files
            .retain(|role, _| started.files.contains_key(role));
        Task::load(&spec, &Limits::default()).unwrap();
    }
}

fn own_settings(spec: &TaskSpec) -> String {
    let mut table: toml::Table = spec
        .settings
        .to_task_toml(&Default::default())
        .parse()
        .unwrap();
    table.retain(|key, _| !["preset", "rules", "files"].contains(&key));
    String::from_iter(
        table
            .iter()
            .map(|(key, value)| format!("{key} = {value}\n")),
    )
}

#[test]
fn an_aspect_keeps_its_meaning_when_a_metric_has_its_name() {
    let ratings = |name: &str| {
        String::from_iter(
            (0..4).map(|id| format!("{{\"id\": {id}, \"inputs\": {{\"A\": \"a{id}\"}}, \"outputs\": {{\"B\": \"b\"}}, \"score\": {{\"{name}\": {id}}}}}\n")),
        )
    };
    for name in ["accuracy", "hamming_loss"] {
        let folder = Folder::new()
            .with("task.toml", "preset = 'meta-eval'\n[files]\ngold = 'gold'")
            .with("gold", ratings(name))
            .with("run", ratings(name));
        let measure = &folder.report().measures[name];
        assert!(measure.coefficient.is_some() && !measure.info(name).lower_is_better);
        assert_eq!(measure.value, 1.0);
    }
}

#[test]
fn the_docs_explain_every_problem_code() {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/problems.md");
    let page = fs::read_to_string(page).unwrap();
    let mut explained = Vec::from_iter(page.lines().filter_map(|it| it.strip_prefix("### ")));
    let mut codes = Vec::from_iter(Code::ALL.iter().map(|code| code.as_str()));
    explained.sort_unstable();
    codes.sort_unstable();
    assert_eq!(explained, codes);
}
