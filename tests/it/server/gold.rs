//! Loading and correcting gold.

use serde_json::{Value, json};

use super::support::*;

pub const VERSIONS: &str = "/api/v1/competitions/c/gold-sets/test/versions";

fn rescored(admin: &Person, number: u32) -> Value {
    eventually("rescoring", || {
        Some(admin.read(&format!("{VERSIONS}/{number}")))
            .filter(|review| review["runs_to_rescore"] == 0)
    })
}

/// Makes `gold` the gold in use.
pub fn correct(admin: &Person, gold: &str) {
    let number = admin.upload(VERSIONS, "gold", gold, &[]).expect(201).json()["number"]
        .as_u64()
        .unwrap() as u32;
    rescored(admin, number);
    admin
        .post(
            &format!("{VERSIONS}/{number}/apply"),
            json!({"reason": "Relabelled"}),
        )
        .expect(204);
}

fn empty_competition() -> (Site, Person) {
    let site = Site::start(&[]);
    let admin = site.person_with("admin", &["--admin"]);
    admin
        .post("/api/v1/competitions", json!({"slug": "c", "title": "Cup"}))
        .expect(201);
    admin
        .post(
            &format!("{C}/tracks"),
            json!({"slug": "t", "title": "Track"}),
        )
        .expect(201);
    admin
        .post(
            &format!("{C}/tracks/t/phases"),
            json!({"slug": "p", "title": "Test", "task": "test"}),
        )
        .expect(201);
    (site, admin)
}

#[test]
fn a_zip_is_checked_and_summarised_before_it_goes_live() {
    let (site, admin) = empty_competition();
    let team = site.team("a");
    let files = |gold: String| {
        let others = ["abstracts.tsv", "entities.tsv", "pmids.txt"]
            .map(|name| (format!("set/{name}"), demo_text(&format!("test/{name}"))));
        zip(others
            .into_iter()
            .chain([("set/relations.tsv".to_owned(), gold)]))
    };
    let broken = admin
        .upload(
            VERSIONS,
            "archive",
            files(demo_text("test/relations.tsv") + BROKEN),
            &[],
        )
        .expect(422)
        .json();
    assert_eq!(broken["error"]["problems"][0]["line"], 90);

    let summary = admin
        .upload(
            VERSIONS,
            "archive",
            files(demo_text("test/relations.tsv")),
            &[],
        )
        .expect(201)
        .json()["summary"]
        .clone();
    assert_eq!(
        ["released_documents", "scored_documents", "gold_items"]
            .map(|key| summary[key].as_u64().unwrap()),
        [24, 18, 89]
    );
    team.submit(run(BEST)).refused(409, "phase-not-ready");
    admin
        .post(&format!("{VERSIONS}/1/apply"), json!({}))
        .expect(204);
    assert_eq!(
        admin.settled(&team.score(run(BEST)))["measures"]["relations"]["value"],
        f1(BEST)
    );
}

#[test]
fn a_blind_phase_validates_now_and_scores_when_its_gold_arrives() {
    let (site, admin) = empty_competition();
    admin
        .upload(VERSIONS, "entities", demo_text("test/entities.tsv"), &[])
        .expect(201);
    admin
        .post(&format!("{VERSIONS}/1/apply"), json!({}))
        .expect(204);
    let team = site.team("a");
    assert_eq!(
        (
            team.score(run(BEST))["status"].clone(),
            team.score(BROKEN)["status"].clone()
        ),
        (json!("accepted"), json!("rejected"))
    );
    assert_eq!(
        (team.read(P)["commitments"].clone(), admin.board()),
        (json!([]), json!([]))
    );

    admin
        .upload(
            VERSIONS,
            "archive",
            zip(["relations.tsv", "pmids.txt"]
                .map(|name| (name, demo_text(&format!("test/{name}"))))),
            &[],
        )
        .expect(201);
    admin
        .post(&format!("{VERSIONS}/2/apply"), json!({}))
        .expect(204);
    eventually("the score", || {
        (admin.board() == json!([[1, "a", f1(BEST)]])).then_some(())
    });
    assert_eq!(team.read(P)["commitments"][0]["version"], 2);
}

#[test]
fn a_correction_shows_what_would_move_and_switches_every_board_at_once() {
    let (mut site, admin) = Site::with_phase(
        "disclosure = 'full'\n[[tracks.phases]]\nslug = 'twin'\ntask = 'test'\ndisclosure = 'full'",
    );
    let (a, b) = (site.team("a"), site.team("b"));
    let twin = format!("{C}/tracks/t/phases/twin");
    let sent = a.score(run(BEST));
    b.score(run(POOR));
    b.settled(
        &b.upload(&format!("{twin}/submissions"), "file", run(POOR), &[])
            .json(),
    );
    let before = a.board();

    admin.upload(VERSIONS, "gold", run(POOR), &[]).expect(201);
    let review = rescored(&admin, 2);
    let [tp, fp, fn_] = POOR.1;
    assert_eq!(
        (
            &review["changes"][0]["count"],
            &review["changes"][1]["count"]
        ),
        (&json!(fp), &json!(fn_)),
        "{tp} stay"
    );
    assert_eq!(
        review["moves"][0]["teams"][0],
        json!({"team": "b", "standing": "regular", "before": {"rank": 2, "value": f1(POOR)}, "after": {"rank": 1, "value": 1.0}})
    );
    assert_eq!(a.board(), before);

    // One more run arrives, and waits, while the correction is applied.
    site.restart(&["--workers", "0"]);
    a.submit(run(BEST)).expect(201);
    admin
        .post(&format!("{VERSIONS}/2/apply"), json!({}))
        .refused(422, "invalid");
    admin
        .post(
            &format!("{VERSIONS}/2/apply"),
            json!({"reason": "Relabelled"}),
        )
        .expect(204);
    assert_eq!(
        (
            a.board(),
            a.read(P)["commitments"].as_array().unwrap().len()
        ),
        (before.clone(), 1)
    );

    site.restart(&[]);
    let after = eventually("the switch", || {
        Some(a.board()).filter(|board| *board != before)
    });
    assert_eq!(
        (&after[0], &after[1][1]),
        (&json!([1, "b", 1.0]), &json!("a"))
    );
    assert_eq!(
        b.read(&format!("{twin}/leaderboard"))["rows"][0]["value"],
        1.0
    );
    let commitments = a.read(P)["commitments"].clone();
    assert!(
        commitments[0]["sha256"] != commitments[1]["sha256"]
            && commitments[1]["reason"] == "Relabelled"
    );
    assert_eq!(a.settled(&sent)["receipt"], sent["receipt"]);
    assert_eq!(
        (
            admin.read(&format!("{C}/submissions"))["total"].clone(),
            a.read(P)["allowance"]["used"].clone()
        ),
        (json!(4), json!(2))
    );
}

#[test]
fn a_discarded_draft_leaves_no_trace_on_the_board() {
    let (site, admin) = Site::with_phase("disclosure = 'full'");
    let team = site.team("a");
    team.score(run(BEST));
    admin.upload(VERSIONS, "gold", run(POOR), &[]).expect(201);
    admin.delete(&format!("{VERSIONS}/2")).expect(204);
    admin
        .delete(&format!("{VERSIONS}/1"))
        .refused(409, "not-a-draft");
    eventually("an empty queue", || {
        (admin.read(&format!("{C}/jobs"))["total"] == 0).then_some(())
    });
    assert_eq!(team.board(), json!([[1, "a", f1(BEST)]]));
}

#[test]
fn an_upgraded_scorer_rescores_before_it_shows_anything() {
    use diesel::Connection;
    use diesel::connection::SimpleConnection;
    let mut site = Site::on(false, &[]);
    let admin = site.import("", "disclosure = 'full'");
    let team = site.team("a");
    let signature = team.score(run(BEST))["signature"].clone();
    site.kill();
    let mut db = diesel::SqliteConnection::establish(
        site.data().join("goldboard.sqlite3").to_str().unwrap(),
    )
    .unwrap();
    db.batch_execute("UPDATE gold_versions SET material = replace(material, '|v:', '|v:0.')")
        .unwrap();

    site.restart(&[]);
    eventually("the new signature", || {
        (team.read(&format!("{P}/leaderboard"))["signature"] == signature).then_some(())
    });
    assert_eq!(
        admin.read(&format!("{C}/gold-sets"))["items"][0]["versions"][1]["state"],
        "active"
    );
    assert_eq!(team.board(), json!([[1, "a", f1(BEST)]]));
}

#[test]
fn every_access_to_hidden_files_is_audited() {
    let (_site, admin) = Site::with_phase("");
    super::results::publish(&admin, "total");
    let accesses = [
        (format!("{VERSIONS}/1"), "gold.view"),
        (format!("{VERSIONS}/1/files/gold"), "gold.download"),
        (format!("{VERSIONS}/1/files/documents"), "gold.download"),
        (format!("{C}/export"), "competition.export"),
        (format!("{P}/editions/1/bundle"), "bundle.download"),
    ];
    for (path, action) in accesses {
        let before = admin.read(&format!("{C}/audit"))["total"].as_u64().unwrap();
        admin.get(&path).expect(200);
        let log = admin.read(&format!("{C}/audit"));
        assert_eq!(
            (
                &log["total"],
                &log["items"][0]["action"],
                &log["items"][0]["actor"]
            ),
            (&json!(before + 1), &json!(action), &json!(admin.email))
        );
    }
}
