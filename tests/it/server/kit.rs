//! The starting kit, `goldboard download` and `submit --check`.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::support::*;
use crate::cli::{Output, command, output_of};
use crate::fixture::Folder;
use crate::samples::sample;

const FULL: &str = "kind = 'practice'\ndisclosure = 'full'";

fn as_person(person: &Person, folder: &Path, arguments: &str) -> Output {
    let token = person.token.as_deref().unwrap_or_default();
    output_of(command(folder, arguments).env("GOLDBOARD_TOKEN", token))
}

fn names_in_kit(person: &Person) -> Vec<String> {
    let kit = person.get(&format!("{P}/kit.zip")).expect(200);
    unzip(&kit.bytes).into_keys().collect()
}

fn has_gold(person: &Person) -> bool {
    names_in_kit(person)
        .iter()
        .any(|name| name.starts_with("task/gold/"))
}

#[test]
fn under_full_disclosure_each_presets_kit_gives_the_sites_figures_and_signature() {
    let (site, mut file) = (Site::start(&[]), "slug = 'c'\n".to_owned());
    let (folder, mut runs) = (site.folder.path(), Vec::new());
    for (place, preset) in super::secrecy::presets().into_iter().enumerate() {
        if ["doclens", "openlgauge"].contains(&preset.as_str()) {
            continue;
        }
        let sample = sample(&preset, 10_000 + place * 100, false);
        fs::create_dir(folder.join(&preset)).unwrap();
        for (name, text) in sample.files {
            // The sample's list leaves answers unscored, and such a gold stays out of a kit.
            let text = text.replace("documents = 'documents'\n", "");
            fs::write(folder.join(&preset).join(name), text).unwrap();
        }
        file += &format!(
            "[[tracks]]\nslug = '{preset}'\n[[tracks.phases]]\nslug = 'p'\ntask = '{preset}'\n{FULL}\n"
        );
        runs.push((preset, sample.run));
    }
    fs::write(folder.join("competition.toml"), file).unwrap();
    site.admin(&["import", folder.to_str().unwrap()]);
    let team = site.team("a");
    for (preset, run) in runs {
        let (phase, kit) = (
            format!("{}/c/c/t/{preset}/p", site.url()),
            format!("kit-{preset}"),
        );
        let listed = as_person(&team, folder, &format!("download {phase} {kit}")).stdout;
        let sample_run = listed
            .lines()
            .find(|it| it.contains("sample-run."))
            .expect(&preset);
        fs::write(folder.join("run"), run).unwrap();
        for run in [sample_run, "run"] {
            let here = as_person(&team, folder, &format!("score {kit}/task {run} --json")).json();
            let there = as_person(&team, folder, &format!("submit {phase} {run} --json")).json();
            assert_eq!(here["signature"], there["signature"], "{preset}");
            let values = |report: &serde_json::Value| {
                let measures = report["measures"].as_object().expect(&preset).iter();
                Vec::from_iter(measures.map(|(name, it)| (name.clone(), it["value"].clone())))
            };
            assert!(!values(&here).is_empty());
            assert_eq!(values(&here), values(&there), "{preset} {run}");
        }
    }
}

#[test]
fn a_blind_phases_kit_validates_and_holds_nothing_hidden() {
    let (site, admin) = Site::with_phase("");
    admin
        .upload(&format!("{P}/files"), "file", "Read me", &[])
        .expect(201);
    let (team, folder) = (site.team("a"), site.folder.path());
    let names = names_in_kit(&team);
    let kinds = names
        .iter()
        .map(|name| name.rsplit_once('/').map_or(&**name, |it| it.0));
    assert_eq!(
        Vec::from_iter(kinds),
        [
            "README.md",
            "data",
            "sample-run.tsv",
            "task/entities",
            "task",
            "task/texts"
        ]
    );
    assert_eq!(names_in_kit(&admin), names);

    let phase = format!("{}/c/c/t/t/p", site.url());
    let download = format!("download {phase}/submit kit");
    assert_eq!(as_person(&site.visitor(), folder, &download).status, 2);
    assert!(!folder.join("kit").exists());
    assert_eq!(as_person(&team, folder, &download).status, 0);
    assert!(
        as_person(&team, folder, &download)
            .stderr
            .contains("is in use")
    );

    fs::write(folder.join("broken.tsv"), BROKEN).unwrap();
    for (run, status) in [("kit/sample-run.tsv", 0), ("broken.tsv", 1)] {
        let here = as_person(&team, folder, &format!("validate kit/task {run} --json"));
        let there = as_person(
            &team,
            folder,
            &format!("submit --check {phase} {run} --json"),
        );
        assert_eq!([here.status, there.status], [status; 2]);
        assert_eq!(here.stdout.replace("kit/sample", "sample"), there.stdout);
    }
    assert_eq!(team.read(P)["allowance"]["used"], 0);
    assert_eq!(admin.read(&format!("{C}/submissions"))["total"], 0);
}

#[test]
fn the_gold_leaves_the_kit_as_soon_as_the_phase_shows_less() {
    let (site, admin) = Site::with_task(&demo_path("practice"), FULL);
    let team = site.team("a");
    for (change, expected) in [
        (json!({}), true),
        (json!({"disclosure": "labels"}), false),
        (json!({"disclosure": "full"}), true),
        (json!({"private_percent": 30}), false),
        (json!({"private_percent": 0}), true),
    ] {
        admin.patch(P, change.clone()).expect(200);
        assert_eq!(has_gold(&team), expected, "{change}");
    }
    let test = json!({"slug": "test", "title": "Test", "task": "test"});
    admin
        .post(&format!("{C}/tracks/t/phases"), test)
        .expect(201);
    assert!(!has_gold(&team));
}

#[test]
fn whoever_may_download_but_not_take_part_gets_no_gold() {
    let (site, admin) = Site::with_task(
        &demo_path("practice"),
        &format!("{FULL}\ndownloads = 'anyone'"),
    );
    assert!(has_gold(&site.visitor()));
    admin
        .patch(C, json!({"registration": "approval"}))
        .expect(200);
    assert!(!has_gold(&site.visitor()));
    assert!(has_gold(&admin));
}

#[test]
fn a_gold_file_with_answers_that_the_phase_does_not_score_stays_out() {
    let gold = "id,label,split\n1,a,dev\n2,b,dev\n3,a,test\n";
    let task =
        |settings: &str| Folder::of(&format!("preset = 'classification'\n{settings}"), gold, "");
    for (task, expected) in [
        (task(""), true),
        (task("").with_role("documents", "1\n2\n3\n"), true),
        (task("").with_role("documents", "1\n2\n"), false),
        (
            task("").with_role("texts", "id,text\n1,One\n2,Two\n"),
            false,
        ),
        (task("layout.gold.where = { split = 'dev' }"), false),
    ] {
        let (site, _) = Site::with_task(task.path(), FULL);
        assert_eq!(has_gold(&site.team("a")), expected, "{:?}", task.spec());
    }
}

#[test]
fn a_kit_that_was_swept_away_is_packed_again() {
    let (site, admin) = Site::with_phase("");
    let first = admin.get(&format!("{P}/kit.zip")).expect(200).bytes;
    for file in fs::read_dir(site.data().join("scratch")).unwrap() {
        fs::remove_file(file.unwrap().path()).unwrap();
    }
    assert_eq!(admin.get(&format!("{P}/kit.zip")).expect(200).bytes, first);
}
