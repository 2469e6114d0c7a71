//! Official results and their bundle.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::support::*;

fn finalise(admin: &Person, reason: &str) -> Answer {
    finalise_phase(admin, P, reason)
}

fn finalise_phase(admin: &Person, phase: &str, reason: &str) -> Answer {
    eventually("scoring", || {
        admin.read(&format!("{phase}/results"))["obstacle"]
            .is_null()
            .then_some(())
    });
    admin.post(
        &format!("{phase}/results/finalise"),
        json!({"reason": reason}),
    )
}

/// Closes the phase `p` and publishes its results.
pub fn publish(admin: &Person, disclosure: &str) {
    publish_phase(admin, P, disclosure);
}

pub fn publish_phase(admin: &Person, phase: &str, disclosure: &str) {
    admin.patch(phase, json!({"closes": PAST})).expect(200);
    finalise_phase(admin, phase, "As it stands").expect(201);
    admin
        .post(
            &format!("{phase}/results/publish"),
            json!({"disclosure": disclosure}),
        )
        .expect(204);
}

/// Teams a, b and c in a blind phase; a has two runs.
fn played(rest: &str) -> (Site, Person, Person) {
    let (site, admin) = Site::with_phase(rest);
    let a = site.team("a");
    for (team, sent) in [
        (a.clone(), POOR),
        (a.clone(), GOOD),
        (site.team("b"), BEST),
        (site.team("c"), POOR),
    ] {
        team.score(run(sent));
    }
    (site, admin, a)
}

#[test]
fn results_are_reviewed_in_private_and_must_be_current_to_publish() {
    let (_site, admin, a) = played(&format!("closes = {FUTURE}"));
    let publish = |disclosure| {
        admin.post(
            &format!("{P}/results/publish"),
            json!({"disclosure": disclosure}),
        )
    };
    admin
        .post(&format!("{P}/results/finalise"), json!({}))
        .refused(409, "not-final");
    admin.patch(P, json!({"closes": PAST})).expect(200);
    publish("total").refused(409, "nothing-to-review");

    finalise(&admin, "").expect(201);
    assert_eq!(
        admin.read(&format!("{P}/results"))["review"]["rows"][0]["team"],
        "b"
    );
    assert_eq!(
        (a.board(), a.read(P)["editions"].clone()),
        (json!([]), json!([]))
    );
    for path in ["sheet", "leaderboard?edition=1", "editions/1/bundle"] {
        a.get(&format!("{P}/{path}")).expect(404);
    }

    admin
        .put(
            "/api/v1/submissions/3/standing",
            json!({"standing": "disqualified", "reason": "Used the gold"}),
        )
        .expect(204);
    publish("total").refused(409, "results-outdated");
    assert_eq!(finalise(&admin, "").expect(201).json()["number"], 1);
    publish("blind").refused(422, "invalid");
    publish("total").expect(204);
    assert_eq!(
        a.board(),
        json!([[1, "a", rounded(f1(GOOD))], [2, "c", rounded(f1(POOR))]])
    );
}

#[test]
fn published_results_are_frozen_until_a_new_edition() {
    let (_site, admin, a) = played("");
    publish(&admin, "full");
    let (first, own_score) = (a.board(), a.settled(&json!({"id": 1}))["measures"].clone());

    super::gold::correct(&admin, &run(POOR));
    a.patch(&format!("{C}/team"), json!({"name": "renamed"}))
        .expect(200);
    admin
        .patch(P, json!({"closes": FUTURE, "counted_run": "last"}))
        .expect(200);
    a.submit(run(BEST)).refused(409, "phase-closed");
    assert_eq!(
        (a.board(), a.settled(&json!({"id": 1}))["measures"].clone()),
        (first, own_score)
    );

    admin
        .patch(P, json!({"closes": PAST, "counted_run": "best"}))
        .expect(200);
    finalise(&admin, "").refused(422, "invalid");
    publish(&admin, "full");
    assert_eq!(
        (&a.board()[0], &a.board()[1]),
        (&json!([1, "renamed", 1.0]), &json!([1, "c", 1.0]))
    );
    assert_eq!(a.read(&format!("{P}/leaderboard"))["edition"]["number"], 2);
    assert_eq!(
        a.read(&format!("{P}/leaderboard?edition=1"))["rows"][0]["team"],
        "b"
    );
}

#[test]
fn a_teams_sheet_has_all_its_runs_with_the_mean_and_median_of_teams() {
    let (_site, admin, a) = played("");
    publish(&admin, "labels");
    let sheet = a.read(&format!("{P}/sheet"));
    let value = |measures: &Value| measures["relations"]["value"].as_f64().unwrap();
    assert_eq!(
        (
            &sheet["rank"],
            &sheet["ranked_teams"],
            &sheet["runs"][1]["counted"]
        ),
        (&json!(2), &json!(3), &json!(true))
    );
    let expected = [
        f1(POOR),
        f1(GOOD),
        (f1(BEST) + f1(GOOD) + f1(POOR)) / 3.0,
        f1(GOOD),
    ]
    .map(rounded);
    assert_eq!(
        [
            &sheet["runs"][0]["measures"],
            &sheet["runs"][1]["measures"],
            &sheet["mean"],
            &sheet["median"]
        ]
        .map(value),
        expected
    );
    assert_eq!(
        sheet["median"]["relations"]["labels"]
            .as_object()
            .unwrap()
            .len(),
        13
    );

    let page = a.clone().signed_in().get("/c/c/t/t/p/sheet");
    assert_eq!(
        page.select("tbody td")[..4],
        expected.map(|value| format!("{value:.4}"))
    );
    assert_eq!(
        a.get(&format!("{P}/sheet.csv")).text().lines().count(),
        1 + 4 * 15
    );
}

#[test]
fn a_post_evaluation_board_shows_the_official_runs_beside_its_own() {
    let post = format!("{C}/tracks/t/phases/post");
    let (site, admin, _) = played(
        "[[tracks.phases]]\nslug = 'post'\nkind = 'post-evaluation'\ntask = 'test'\ndisclosure = 'total'",
    );
    assert_eq!(
        site.visitor().read(&format!("{post}/leaderboard"))["references"],
        json!([])
    );
    publish(&admin, "total");
    let late = site.team("latecomer");
    late.settled(
        &late
            .upload(&format!("{post}/submissions"), "file", run(GOOD), &[])
            .json(),
    );
    assert_eq!(
        site.visitor().get("/c/c/t/t/post").select(".name"),
        ["latecomer", "b", "a", "c"]
    );
}

pub fn verify(site: &Site, bundle: &[u8], flags: &[&str]) -> (i32, String) {
    let path = site.folder.path().join("bundle.zip");
    std::fs::write(&path, bundle).unwrap();
    let output = binary()
        .arg("verify")
        .arg(path)
        .args(flags)
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

/// What a careful forger would do after changing a file.
fn reseal(files: &mut BTreeMap<String, String>) {
    let mut manifest: Value = serde_json::from_str(&files["manifest.json"]).unwrap();
    for (name, sha256) in manifest["files"].as_object_mut().unwrap() {
        *sha256 = hex::encode(Sha256::digest(&files[name])).into();
    }
    files.insert(
        "seal.txt".into(),
        hex::encode(Sha256::digest(manifest.to_string())),
    );
    files.insert("manifest.json".into(), manifest.to_string());
}

#[test]
fn verify_recomputes_a_bundle_and_names_whatever_was_altered() {
    let (site, admin, a) = played("");
    publish(&admin, "total");
    let path = format!("{P}/editions/1/bundle");
    a.get(&path).refused(403, "forbidden");
    admin
        .post(&format!("{P}/editions/1/release"), json!({}))
        .expect(204);
    let bundle = site.visitor().get(&path).expect(200).bytes;
    let phase = a.read(P);
    let (seal, commitment) = (
        phase["editions"][0]["seal"].as_str().unwrap(),
        phase["commitments"][0]["sha256"].as_str().unwrap(),
    );

    let (status, said) = verify(&site, &bundle, &["--seal", seal]);
    assert!(
        status == 0 && said.contains("all 4 runs") && said.contains(commitment),
        "{said}"
    );

    let best = f1(BEST).to_string();
    let forgeries = [
        (
            "runs/3/upload.tsv",
            "INHIBITOR",
            "AGONIST",
            false,
            "runs/3/upload.tsv was altered",
        ),
        (
            "runs/3/upload.tsv",
            "INHIBITOR",
            "AGONIST",
            true,
            "submission 3 (b, upload.tsv) is not the file that its receipt names",
        ),
        (
            "task/gold/relations.tsv",
            "INHIBITOR",
            "AGONIST",
            true,
            "do not give the commitment",
        ),
        ("salt.txt", "\n", "0\n", true, "do not give the commitment"),
        (
            "task/task.toml",
            "exact",
            "official",
            true,
            "the task is scored here as drugprot|rules:official",
        ),
        (
            "results.json",
            best.as_str(),
            "0.99",
            true,
            "submission 3 (b, upload.tsv) does not get the scores",
        ),
        (
            "results.json",
            "\"rank\": 2",
            "\"rank\": 1",
            true,
            "the ranking does not follow from the runs, from line 2",
        ),
        (
            "results.json",
            "\"team_name\": \"b\"",
            "\"team_name\": \"z\"",
            false,
            "results.json was altered",
        ),
        (
            "results.json",
            "\"team_name\": \"b\"",
            "\"team_name\": \"z\"",
            true,
            "seal is not the published one",
        ),
        (
            "receipts.json",
            "\"received_at\": \"2",
            "\"received_at\": \"1",
            true,
            "has another time than its receipt",
        ),
        (
            "manifest.json",
            "\"edition\": 1",
            "\"edition\": 2",
            false,
            "manifest.json does not match seal.txt",
        ),
    ];
    for (name, from, to, resealed, finding) in forgeries {
        let mut files = unzip(&bundle);
        assert!(files[name].contains(from), "{name} has no {from}");
        files.insert(name.into(), files[name].replacen(from, to, 1));
        if resealed {
            reseal(&mut files);
        }
        let (status, said) = verify(&site, &zip(files), &["--seal", seal]);
        assert!(status == 1 && said.contains(finding), "{name}: {said}");
    }

    let mut files = unzip(&bundle);
    let moved = files.remove("runs/1/upload.tsv").unwrap();
    files.insert("runs/9/upload.tsv".into(), moved);
    let said = verify(&site, &zip(files), &[]).1;
    assert!(
        said.contains("runs/1/upload.tsv is missing")
            && said.contains("runs/9/upload.tsv was added"),
        "{said}"
    );
    assert_eq!(verify(&site, &bundle[..bundle.len() / 2], &[]).0, 2);
    assert_eq!(verify(&site, &zip([("../escape", "x")]), &[]).0, 2);
}

#[test]
fn a_correction_that_waits_for_review_holds_up_the_results() {
    let (_site, admin) = Site::with_phase(&format!("closes = {PAST}"));
    admin
        .upload(super::gold::VERSIONS, "gold", run(POOR), &[])
        .expect(201);
    assert!(
        admin
            .post(&format!("{P}/results/finalise"), json!({}))
            .refused(409, "not-final")
            .contains("version 2 is waiting")
    );
}

#[test]
fn a_bundle_is_not_released_over_another_tests_gold_or_without_consent() {
    let site = Site::start(&[]);
    let consent = "[[fields]]\nkey = 'share'\nlabel = 'Share?'\non = 'run'\nkind = 'consent'";
    let admin = site.import(
        consent,
        "[[tracks]]\nslug = 'u'\n[[tracks.phases]]\nslug = 'q'\ntask = 'test'",
    );
    let team = site.team("a");
    team.score(run(BEST));
    publish(&admin, "total");
    let release = || admin.post(&format!("{P}/editions/1/release"), json!({}));

    assert_eq!(
        admin.read(&format!("{P}/results"))["shares_gold_with"],
        json!(["“U · Q”"])
    );
    release().refused(409, "gold-still-hidden");
    admin
        .patch(
            &format!("{C}/tracks/u/phases/q"),
            json!({"kind": "post-evaluation"}),
        )
        .expect(200);
    for answer in ["no", "yes"] {
        assert!(release().refused(409, "no-consent").contains("no. 1 of a"));
        team.patch(
            "/api/v1/submissions/1",
            json!({"fields": {"share": answer}}),
        )
        .expect(200);
    }
    release().expect(204);
}

#[test]
fn published_numbers_keep_their_decimals() {
    let (_site, admin, a) = played("");
    publish(&admin, "total");
    admin.patch(P, json!({"decimals": 2})).expect(200);
    assert_eq!(
        [
            &a.board()[1][2],
            &a.settled(&json!({"id": 2}))["measures"]["relations"]["value"]
        ],
        [rounded(f1(GOOD)); 2]
    );
}
