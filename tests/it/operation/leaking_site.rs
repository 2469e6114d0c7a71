//! A site of version 0.1.0 with every setting that gave hidden material away there.

use std::path::Path;

use serde_json::{Value, json};

use crate::server::support::*;

fn upgraded(env: Vec<(&'static str, String)>) {
    let mut site = Site::unstarted(env);
    let backup = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/it/operation/fixtures/backups/leaking-0.1.0.zip");
    let restored = site
        .command(&["restore", backup.to_str().unwrap()])
        .output()
        .unwrap();
    assert!(restored.status.success(), "{restored:?}");
    site.restart(&[]);
    let [organizer, team] = ["organizer", "a"].map(|name| site.known_person(name));
    let files = |phase: &str| -> Vec<Value> {
        let files = team.read(&format!("{C}/tracks/{phase}"))["files"].take();
        files
            .as_array()
            .unwrap()
            .iter()
            .map(|file| file["name"].clone())
            .collect()
    };

    // Those who took part go on getting mail, though they never verified an address.
    for person in [&organizer, &team] {
        assert_eq!(person.read("/api/v1/me")["is_verified"], true);
    }
    crate::server::workshop::furnish(&organizer, &team);

    let run = team.read("/api/v1/submissions/1");
    assert_eq!(
        (&run["status"], &run["measures"]),
        (&json!("accepted"), &json!({}))
    );
    assert_eq!(organizer.read("/api/v1/submissions/1")["value"], f1(BEST));
    assert_eq!(
        files("t/phases/p"),
        ["entities.zip", "abstracts.tsv", "guidelines.txt"]
    );
    let entities = unzip(&team.get(&format!("{P}/files/entities.zip")).bytes);
    assert_eq!(Vec::from_iter(entities.keys()), ["entities.tsv"]);
    assert_eq!(files("revealed/phases/p"), ["texts.tsv"]);
    let inputs = team.read(&format!("{C}/tracks/notes/phases/p/files/inputs.json"));
    let ids = inputs
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["example_id"].clone());
    assert_eq!(Vec::from_iter(ids), ["1", "2", "3", "4"]);
    let given = format!("{C}/tracks/given/phases/p");
    eventually("rescoring", || {
        let rows = team.read(&format!("{given}/leaderboard"))["rows"].take();
        (rows[0]["measures"].as_object()?.keys().eq(["relations"])).then_some(())
    });
    assert_eq!(team.read(&given)["allowance"]["left_today"], Value::Null);
    let bundle = format!("{C}/tracks/past/phases/p/editions/1/bundle");
    let has_run =
        || unzip(&site.visitor().get(&bundle).expect(200).bytes).contains_key("runs/3/run.txt");
    assert!(!has_run());
    team.patch("/api/v1/submissions/3", json!({"fields": {"share": "yes"}}))
        .expect(200);
    assert!(has_run());

    let told = || organizer.read(&format!("{C}/dashboard"))["upgrade_changes"].to_string();
    let at_first = told();
    for change in [
        "“T · After” uses the same gold as “T · P”",
        "relations.tsv holds gold answers",
        "entities.zip of the gold set “test” without the files that the task does not read: relations.tsv~",
        "entities.tsv shows which documents are scored",
        "inputs.json of the gold set “notes” is now sorted",
        "hold the answers of mentions",
        "the deleted question “share”",
        "“Given · P” still takes any number of runs",
    ] {
        assert!(at_first.contains(change), "{change} is not in {at_first}");
    }
    site.restart(&[]);
    assert_eq!(told(), at_first);
    site.admin(&["check"]);
}

#[test]
fn it_opens_stops_leaking_and_tells_its_organizers() {
    upgraded(Vec::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn so_it_does_on_postgres() {
    upgraded(vec![new_database()]);
}
