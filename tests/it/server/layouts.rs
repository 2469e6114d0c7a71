//! Layouts on a site, and what becomes of files that an earlier version read differently.

use std::fs;

use diesel::connection::SimpleConnection;
use diesel::{Connection, SqliteConnection};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::presets::folder;
use super::results::publish;
use super::support::*;

const TAGGED: &str = "Borvex B-ORG\nLabs I-ORG\n\nTarn B-LOC\n";

fn site_of(settings: &str, gold: &str) -> (Site, Person) {
    let task = folder(&[
        ("task.toml", &format!("{settings}\n[files]\ngold = 'gold'")),
        ("gold", gold),
    ]);
    let site = Site::on(false, &[]);
    let admin = site.import_task(task.path(), "disclosure = 'total'");
    (site, admin)
}

#[test]
fn pages_and_the_api_follow_the_layout_and_say_what_was_read() {
    let settings = "preset = 'classification'\nlabels = ['yes', 'no']\nlayout = { id = 'key', label = '<b>Mine' }";
    let (site, admin) = site_of(settings, "key,<b>Mine\na1,yes\na2,no\n");
    let read_as = "TSV: id = \"key\", label = \"<b>Mine\"";
    let team = site.team("a").signed_in();
    assert!(
        team.get("/c/c/data")
            .select("pre")
            .iter()
            .any(|it| it.contains("<b>Mine"))
    );

    let sent = team.score("key\t<b>Mine\na1\tyes\na2\tyes\n");
    assert_eq!(
        (&sent["value"], &sent["read_as"]),
        (&json!(0.5), &json!(read_as))
    );
    assert_eq!(team.get("/submissions/1").select("#read-as"), [read_as]);
    let review = admin.signed_in().get("/c/c/manage/gold/test/1");
    assert!(review.select("#read-as")[0].contains("CSV: id = \"key\""));
}

#[test]
fn an_organizer_picks_the_golds_columns_and_accepts_a_flawed_row() {
    let (_site, admin) = site_of("preset = 'bsc-spans'", "id,label,start,end\nd1,A,0,4\n");
    let (admin, gold) = (
        admin.signed_in(),
        "first,sort,last,note\n0,A,4,d1\n9,B,5,d1\n",
    );
    let load =
        |fields: &[(&str, &str)]| admin.upload("/c/c/manage/gold/test", "gold", gold, fields);
    let refused = load(&[]).expect(422);
    assert_eq!(
        refused.select("#columns th"),
        ["first", "sort", "last", "note"]
    );

    let mut fields = vec![
        ("column.id", "=note"),
        ("column.label", "2"),
        ("column.start", "=first"),
        ("column.end", "=last"),
        ("column.code", ""),
    ];
    assert_eq!(
        load(&fields).expect(422).select("#flaws code"),
        ["start-after-end"]
    );
    fields.push(("accept", "start-after-end"));
    load(&fields).expect(303);
    let review = admin.read(&format!("{}/2", super::gold::VERSIONS));
    assert_eq!(
        review["settings"]["layout"],
        json!({"id": "note", "label": 2, "start": "first", "end": "last"})
    );
    assert_eq!(review["summary"]["gold_items"], 2);
}

/// Stops the site, and changes its database into what an earlier version would have left.
fn as_earlier(site: &mut Site, changes: &str) {
    site.kill();
    let mut db =
        SqliteConnection::establish(site.data().join("goldboard.sqlite3").to_str().unwrap())
            .unwrap();
    db.batch_execute(&format!(
        "UPDATE gold_versions SET material = replace(material, '|v:2', '|v:1'); {changes}"
    ))
    .unwrap();
}

fn store(site: &Site, text: &str) -> String {
    let sha256 = hex::encode(Sha256::digest(text));
    fs::write(site.data().join("files").join(&sha256), text).unwrap();
    sha256
}

#[test]
fn a_stored_run_that_no_longer_reads_is_listed_and_published_results_stay() {
    let (mut site, admin) = site_of("preset = 'conll'", TAGGED);
    let team = site.team("a");
    team.score(TAGGED);
    publish(&admin, "total");
    let doubled = store(&site, &TAGGED.replace("B-ORG", "B-ORG|B-LOC"));
    as_earlier(
        &mut site,
        &format!("UPDATE submissions SET sha256 = '{doubled}'"),
    );

    site.restart(&[]);
    let admin = admin.signed_in();
    let listed = eventually("the list", || {
        admin.get("/c/c/manage").select("#unscorable").pop()
    });
    assert!(listed.contains("several tags in one cell"), "{listed}");
    assert_eq!(team.board(), json!([[1, "a", 1.0]]));
}

#[test]
fn a_stored_gold_that_no_longer_reads_keeps_its_board_and_can_be_replaced() {
    let (mut site, admin) = site_of("preset = 'conll'", TAGGED);
    let team = site.team("a");
    team.score(TAGGED);
    let nested = "1\tBorvex\tB-ORG\tB-DRUG\n2\tLabs\tI-ORG\tO\n\n1\tTarn\tB-LOC\tO\n";
    let [old, new] = [TAGGED, nested].map(|text| store(&site, text));
    as_earlier(
        &mut site,
        &format!("UPDATE gold_versions SET material = replace(material, '{old}', '{new}')"),
    );

    site.restart(&[]);
    let admin = admin.signed_in();
    assert!(
        admin
            .get("/c/c/manage")
            .text()
            .contains("could both be the tags")
    );
    assert_eq!(team.board(), json!([[1, "a", 1.0]]));
    admin
        .upload(
            "/c/c/manage/gold/test",
            "gold",
            nested,
            &[("column.tags", "3")],
        )
        .expect(303);
    eventually("the review", || {
        (admin.read(&format!("{}/2", super::gold::VERSIONS))["runs_to_rescore"] == 0).then_some(())
    });
    admin
        .post(
            &format!("{}/2/apply", super::gold::VERSIONS),
            json!({"reason": "The outer tags count"}),
        )
        .expect(204);
    assert_eq!(team.score(TAGGED)["value"], 1.0);
    let dashboard = admin.get("/c/c/manage").text();
    assert!(!dashboard.contains("could both be the tags"), "{dashboard}");
}

#[test]
fn verify_tells_an_earlier_versions_scores_from_altered_ones() {
    let (site, admin) = site_of("preset = 'conll'", TAGGED);
    site.team("a").score(TAGGED);
    publish(&admin, "total");
    let files = unzip(
        &admin
            .get(&format!("{P}/editions/1/bundle"))
            .expect(200)
            .bytes,
    );
    let sha256 = |text: &str| hex::encode(Sha256::digest(text));
    let name = |end: &str| {
        files
            .keys()
            .find(|name| name.ends_with(end))
            .unwrap()
            .clone()
    };
    // Seals the bundle again, with results that state this version and this many true positives.
    let verify = |version: &str, right: u32| {
        let mut files = files.clone();
        let mut results: Value =
            serde_json::from_str(&files[&name("results.json")].replace("|v:2", version)).unwrap();
        results["runs"][0]["scores"] = serde_json::from_str(
            &results["runs"][0]["scores"]
                .to_string()
                .replace("\"tp\":2", &format!("\"tp\":{right}")),
        )
        .unwrap();
        let manifest = files[&name("manifest.json")].replace(
            &sha256(&files[&name("results.json")]),
            &sha256(&results.to_string()),
        );
        files.extend([
            (name("seal.txt"), sha256(&manifest)),
            (name("manifest.json"), manifest),
            (name("results.json"), results.to_string()),
        ]);
        let bundle = site.folder.path().join("bundle.zip");
        fs::write(&bundle, zip(files)).unwrap();
        let output = binary().arg("verify").arg(&bundle).output().unwrap();
        let said = String::from_utf8(output.stdout).unwrap();
        (
            output.status.code().unwrap(),
            said.contains("scored by an earlier version"),
            said.contains("altered"),
        )
    };
    assert_eq!(verify("|v:1", 2), (0, true, false));
    assert_eq!(verify("|v:1", 1), (3, true, false));
    assert_eq!(verify("|v:2", 1), (1, false, true));
    assert_eq!(verify("|v:3", 2), (1, false, true));
}
