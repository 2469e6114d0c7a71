//! What teams and accounts can keep on a site.

use std::fs;

use diesel::connection::SimpleConnection;
use diesel::{Connection, SqliteConnection};
use serde_json::{Value, json};

use super::support::*;

fn stored_bytes(site: &Site) -> u64 {
    let files = fs::read_dir(site.data().join("files")).unwrap();
    files.map(|it| it.unwrap().metadata().unwrap().len()).sum()
}

fn sweep_out(site: &Site) {
    site.admin(&["sweep", "--hours", "0"]);
    site.admin(&["sweep", "--hours", "0"]);
    site.admin(&["check"]);
}

fn file_of(team: &Person, submission: &Value) -> Answer {
    team.get(&format!("/api/v1/submissions/{}/file", submission["id"]))
}

pub fn one_piece_named(team: &Person, times: usize) -> Answer {
    let piece = BROKEN.repeat(500_000 / BROKEN.len());
    team.upload(&format!("{P}/pieces"), "file", &piece, &[])
        .expect(201);
    let form = reqwest::blocking::multipart::Form::new()
        .text("pieces", vec![sha256(&piece); times].join(","))
        .text("sha256", sha256(piece.repeat(times.min(4))));
    let request = team.request(reqwest::Method::POST, &format!("{P}/submissions"));
    team.send(request.multipart(form))
}

#[test]
fn a_piece_cannot_be_named_over_and_over() {
    let (site, _admin) = Site::with_phase(FULL);
    let team = site.team("a");
    assert_says(
        &one_piece_named(&team, 1000).refused(413, "too-large"),
        "4 times",
    );
    one_piece_named(&team, 4).expect(201);
}

#[test]
fn a_preview_keeps_only_its_archive() {
    let (site, admin) = Site::with_phase(FULL);
    let (team, before) = (site.team("a"), stored_bytes(&site));
    let runs = [
        ("a.tsv", run(GOOD)),
        ("b.tsv", run(BEST) + &"\n".repeat(2_000_000)),
    ];
    let archive = zip(runs.clone());
    let preview = team.upload(&format!("{P}/batches"), "file", &archive, &[]);
    let confirm = format!(
        "/api/v1/batches/{}/submissions",
        preview.expect(201).json()["id"]
    );
    assert_eq!(stored_bytes(&site) - before, archive.len() as u64);
    let kept = admin.read(&format!("{C}/storage"))["teams"][0].take();
    assert_eq!(kept["preview_bytes"], archive.len());

    let sent = team
        .post(&confirm, json!({"entries": ["b.tsv"]}))
        .expect(201)
        .json();
    assert_eq!(file_of(&team, &sent["submissions"][0]).text(), runs[1].1);
    assert_eq!(team.settled(&sent["submissions"][0])["value"], f1(BEST));
}

#[test]
fn a_full_team_is_refused_until_an_organizer_frees_its_spare_files() {
    let site = Site::start(&["--max-team-storage", "250kB"]);
    let (admin, team) = (site.import("", "disclosure = 'blind'"), site.team("a"));
    let [first, second, third] = [BEST, GOOD, POOR].map(|it| padded(run(it), 100_000));
    let [withdrawn, kept] = [&first, &second].map(|it| team.submit(it).expect(201).json());
    let withdraw = format!("/api/v1/submissions/{}/withdraw", withdrawn["id"]);
    team.post(&withdraw, json!({})).expect(204);
    assert_says(
        &team.submit(&third).refused(413, "storage-full"),
        "limit of 250 kB",
    );
    assert_eq!(runs_used(&team), 1);
    site.team("b").submit(&third).expect(201);

    let seen = admin.read(&format!("{C}/storage"))["teams"][0].take();
    assert_eq!(
        [&seen["bytes"], &seen["spare_bytes"]],
        [first.len() + second.len(), first.len()]
    );
    let free = |seen: &Value| {
        let path = format!("{C}/teams/{}/free-storage", team.team_id());
        let request = admin.request(reqwest::Method::POST, &path);
        admin.send(request.header("if-match", seen["revision"].as_str().unwrap()))
    };
    team.submit(BROKEN).expect(201);
    free(&seen).refused(412, "stale");
    free(&admin.read(&format!("{C}/storage"))["teams"][0]).expect(204);
    team.submit(&third).expect(201);

    wait_for_an_empty_queue(&admin);
    sweep_out(&site);
    assert!(!stored(&site, &first).exists());
    file_of(&team, &withdrawn).refused(410, "file-deleted");
    let receipt = team.settled(&withdrawn)["receipt"].take();
    assert_eq!(
        (&receipt["sha256"], &receipt["kept"]),
        (&json!(sha256(&first)), &json!(false))
    );
    assert_eq!(file_of(&team, &kept).text(), second);

    // Nothing goes looking for the file afterwards.
    let admin = admin.signed_in();
    admin
        .get(&format!("/submissions/{}", withdrawn["id"]))
        .expect(200);
    assert_eq!(
        unzip(&admin.get(&format!("{C}/runs.zip")).expect(200).bytes).len(),
        4
    );
    crate::server::gold::correct(&admin, &run(GOOD));
    wait_for_an_empty_queue(&admin);
}

#[test]
fn an_account_has_a_limit_of_its_own() {
    let site = Site::start(&["--max-account-storage", "150kB"]);
    let (_admin, first) = (site.import("", FULL), site.team("a"));
    let [best, good] = [BEST, GOOD].map(|it| padded(run(it), 100_000));
    first.submit(&best).expect(201);
    assert_says(
        &first.submit(&good).refused(413, "storage-full"),
        "Your account keeps",
    );
    site.team_mate("b", &first).submit(&good).expect(201);
}

#[test]
fn rejected_files_have_a_share_and_expire_while_their_receipts_stay() {
    let site = Site::on(false, &["--max-team-storage", "2MB"]);
    let (_admin, team) = (site.import("", FULL), site.team("a"));
    let files = [2500, 2501].map(|times| BROKEN.repeat(times));
    let [within, beyond] = files
        .each_ref()
        .map(|it| team.submit(it).expect(201).json());
    assert_eq!(
        [&within, &beyond].map(|it| &it["receipt"]["kept"]),
        [true, false]
    );
    assert_eq!(
        files.each_ref().map(|it| stored(&site, it).exists()),
        [true, false]
    );
    let valid = team.score(run(BEST));

    let database = site.data().join("goldboard.sqlite3");
    let mut database = SqliteConnection::establish(database.to_str().unwrap()).unwrap();
    let mut let_pass = |days: u64| {
        let earlier = format!("file_expires_at = file_expires_at - {}", days * 86_400_000);
        let update = format!("PRAGMA busy_timeout = 10000; UPDATE submissions SET {earlier}");
        database.batch_execute(&update).unwrap();
        sweep_out(&site);
    };
    let_pass(13);
    assert_eq!(file_of(&team, &within).text(), files[0]);
    let_pass(1);
    assert!(!stored(&site, &files[0]).exists());
    file_of(&team, &within).refused(410, "file-deleted");
    assert_eq!(team.settled(&within)["problems"], within["problems"]);
    assert_eq!(file_of(&team, &valid).text(), run(BEST));
}
