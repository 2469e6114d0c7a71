//! Data folders that earlier versions wrote, which every later one must open whole.
//! `fixtures/README.md` says how to add one.

use std::fs::{self, File};
use std::path::Path;

use diesel::{Connection, RunQueryDsl, SqliteConnection};
use goldboard_scoring::Tallies;
use serde_json::{Value, json};

use super::support::*;

const RECORD: &str = "record.json";
/// What must never change of a submission and of a board's row.
const OF_RUNS: [&str; 9] = [
    "id",
    "status",
    "name",
    "team",
    "receipt",
    "problems",
    "measures",
    "withdrawn",
    "standing",
];
const OF_ROWS: [&str; 5] = ["rank", "team", "value", "counted", "runs"];

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn only(list: &Value, keys: &[&str]) -> Value {
    let kept = |item: &Value| Value::from_iter(keys.iter().map(|&key| (key, item[key].clone())));
    items(list).iter().map(kept).collect()
}

/// Writes a site with the demo and with some of everything else, and a record of its answers.
fn write_fixture(to: &Path) {
    let (mut site, admin) = super::backup::eventful();
    site.restart(&["--demo", "--workers", "2"]);
    let demo = "/api/v1/competitions/demo";
    eventually("the demo's jobs", || {
        (admin.read(&format!("{demo}/jobs"))["total"] == 0).then_some(())
    });
    site.restart(&["--workers", "0"]);
    let waiting = site.team("late").upload(
        &format!("{C}/tracks/t/phases/q/submissions"),
        "file",
        run(GOOD),
        &[],
    );

    let mut answers = serde_json::Map::new();
    for competition in [C, demo] {
        let path = format!("{competition}/submissions?per_page=500");
        let mut runs = admin.read(&path)["items"].take();
        runs.as_array_mut()
            .unwrap()
            .retain(|run| run["status"] != "queued");
        for run in items(&runs) {
            answers.insert(
                format!("/api/v1/submissions/{}", run["id"]),
                only(&json!([run]), &OF_RUNS)[0].take(),
            );
            let [track, phase] = ["track", "phase"].map(|key| run[key].as_str().unwrap());
            let path = format!("{competition}/tracks/{track}/phases/{phase}/leaderboard");
            if phase != "q" && !answers.contains_key(&path) {
                answers.insert(
                    path.clone(),
                    json!({"rows": only(&admin.read(&path)["rows"], &OF_ROWS)}),
                );
            }
        }
    }
    let record =
        json!({"token": admin.token, "waiting": waiting.expect(201).json(), "answers": answers});
    site.kill();
    // The last process to close the database folds its log into it.
    site.admin(&["check"]);
    let names = fs::read_dir(site.data().join("files")).unwrap();
    let names = names.map(|file| format!("files/{}", file.unwrap().file_name().display()));
    let files = names.chain(["goldboard.sqlite3", "site"].map(String::from));
    let files = files.map(|name| {
        (
            format!("data/{name}"),
            fs::read(site.data().join(name)).unwrap(),
        )
    });
    fs::write(
        to,
        zip(files.chain([(RECORD.into(), record.to_string().into())])),
    )
    .unwrap();
}

/// A later version may add keys.
fn assert_holds(found: &Value, recorded: &Value, place: &str) {
    match recorded {
        Value::Object(keys) => {
            for (key, recorded) in keys {
                assert_holds(&found[key], recorded, &format!("{place} {key}"));
            }
        }
        Value::Array(recorded) => {
            assert_eq!(items(found).len(), recorded.len(), "{place}");
            for (found, recorded) in items(found).iter().zip(recorded) {
                assert_holds(found, recorded, place);
            }
        }
        _ => assert_eq!(found, recorded, "{place}"),
    }
}

/// From whichever column the database's version has them in.
fn stored_tallies(site: &Site) -> Vec<Tallies> {
    let path = site.data().join("goldboard.sqlite3");
    let mut database = SqliteConnection::establish(path.to_str().unwrap()).unwrap();
    let mut column = |name: &str| {
        let query = format!(
            "SELECT CAST({name} AS BLOB) FROM evaluations WHERE state = 'scored' ORDER BY submission_id, version_id"
        );
        diesel::dsl::sql::<diesel::sql_types::Binary>(&query).load::<Vec<u8>>(&mut database)
    };
    match column("tallies") {
        Ok(rows) => Vec::from_iter(rows.iter().map(|it| serde_json::from_slice(it).unwrap())),
        Err(_) => (column("packed_tallies").unwrap().iter())
            .map(|it| Tallies::unpacked(&zstd::decode_all(&it[..]).unwrap()).unwrap())
            .collect(),
    }
}

fn assert_opens_whole(fixture: &Path) {
    let mut site = Site::unstarted(Vec::new());
    zip::ZipArchive::new(File::open(fixture).unwrap())
        .unwrap()
        .extract(&site.folder)
        .unwrap();
    let record: Value =
        serde_json::from_slice(&fs::read(site.folder.path().join(RECORD)).unwrap()).unwrap();
    let tallies = stored_tallies(&site);
    site.admin(&["check"]);
    assert!(!tallies.is_empty() && tallies == stored_tallies(&site));
    site.restart(&[]);
    let mut admin = site.visitor();
    admin.token = record["token"].as_str().map(String::from);
    admin.try_sign_in("admin@example.org", PASSWORD).expect(303);

    for (path, recorded) in record["answers"].as_object().unwrap() {
        assert_holds(&admin.read(path), recorded, path);
        // A comparison reads the stored tallies.
        if let Some([first, .., last]) = recorded["rows"].as_array().map(Vec::as_slice) {
            let pair = format!("comparison?a={}&b={}", first["counted"], last["counted"]);
            admin.read(&path.replace("leaderboard", &pair));
        }
    }
    for path in [
        "teams",
        "gold-sets",
        "registrations",
        "announcements",
        "audit",
    ] {
        assert_ne!(admin.read(&format!("{C}/{path}"))["total"], 0, "{path}");
    }
    let bundle = site.save_bundle(&admin);
    ends_with(0, binary().arg("verify").arg(&bundle));
    assert_eq!(
        admin.settled(&record["waiting"])["measures"]["relations"]["value"],
        1.0
    );
}

#[test]
fn every_earlier_versions_site_opens_whole() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/operation/fixtures");
    let mut fixtures: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    fixtures.retain(|file| file.extension().is_some_and(|ending| ending == "zip"));
    assert!(!fixtures.is_empty());
    fixtures
        .iter()
        .for_each(|fixture| assert_opens_whole(fixture));
}

#[test]
fn a_bundle_that_an_earlier_judge_scored_verifies() {
    let bundle = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/it/operation/fixtures/bundles/doclens-0.1.0.zip");
    let said = ends_with(0, binary().arg("verify").arg(bundle));
    assert_says(&said, "claims:sentences|v:1");
    assert_says(&said, "the scores of all 1 runs and the ranking hold");
}

#[test]
#[ignore = "is slow; it writes the next fixture into target/tmp"]
fn this_version_writes_a_fixture() {
    let fixture = Path::new(env!("CARGO_TARGET_TMPDIR")).join(concat!(
        "site-",
        env!("CARGO_PKG_VERSION"),
        ".zip"
    ));
    write_fixture(&fixture);
    assert_opens_whole(&fixture);
}
