//! Backups, `admin check` and the sweep.

use std::path::Path;
use std::process::Command;
use std::{fs, thread};

use diesel::connection::SimpleConnection;
use diesel::{Connection, SqliteConnection};
use serde_json::{Value, json};

use super::support::*;
use crate::server::gold::{VERSIONS, correct};
use crate::server::results::publish;
use crate::server::workshop::furnish;

fn with_file(site: &Site, command: &str, file: &Path) -> Command {
    site.command(&[command, file.to_str().unwrap()])
}

/// Restores a backup of `site` where `env` leads, and serves it.
fn moved(site: &Site, env: Vec<(&'static str, String)>) -> Site {
    let mut copy = Site::unstarted(env);
    let file = copy.folder.path().join("backup.zip");
    ends_with(0, &mut with_file(site, "backup", &file));
    ends_with(0, &mut with_file(&copy, "restore", &file));
    copy.admin(&["check"]);
    copy.restart(&[]);
    copy
}

/// A site with some of everything, and its administrator.
pub fn eventful() -> (Site, Person) {
    let site = Site::on(false, &[]);
    let admin = site.import(
        "overview = 'Ünï \"code\" \\ 🏆'",
        &format!("{FULL}\n[[tracks.phases]]\nslug = 'q'\ntask = 'test'\n{FULL}"),
    );
    let (a, b) = (site.team("a"), site.team("b"));
    for (team, run) in [
        (&a, run(POOR)),
        (&a, BROKEN.into()),
        (&a, run(GOOD)),
        (&b, run(BEST)),
    ] {
        team.score(run);
    }
    a.post("/api/v1/submissions/1/withdraw", json!({}))
        .expect(204);
    admin
        .upload(&format!("{P}/files"), "file", "Guidelines", &[])
        .expect(201);
    admin
        .post(
            &format!("{C}/announcements"),
            json!({"title": "null", "body": "{\"a\": 1}"}),
        )
        .expect(201);
    furnish(&admin, &a);
    b.put("/api/v1/me/mail", json!({"wants_reminders": false}))
        .expect(200);
    correct(&admin, &run(GOOD));
    publish(&admin, "full");
    wait_for_an_empty_queue(&admin);
    (site, admin.signed_in())
}

fn seen_by(admin: &Person) -> Vec<Value> {
    let of_competition = [
        "",
        "/submissions",
        "/teams",
        "/gold-sets",
        "/announcements",
        "/registrations",
        "/inbox",
    ]
    .map(|path| format!("{C}{path}"));
    let of_phase = ["", "/leaderboard", "/results"].map(|path| format!("{P}{path}"));
    let paths = of_competition
        .into_iter()
        .chain(of_phase)
        .chain(["/api/v1/users".into()]);
    let bundle = unzip(
        &admin
            .get(&format!("{P}/editions/1/bundle"))
            .expect(200)
            .bytes,
    );
    let papers = unzip(&admin.get(&format!("{C}/files/paper")).expect(200).bytes);
    let logo = admin.get("/c/c/images/logo.png").expect(200).bytes;
    paths
        .map(|path| admin.read(&path))
        .chain([json!(bundle), json!(papers), json!(logo)])
        .collect()
}

/// The copy shows what the original does, keeps its sessions, and goes on from there.
fn assert_goes_on(copy: &Site, admin: &Person, name: &str) {
    let (expected, admin) = (seen_by(admin), admin.at(&copy.url()));
    assert_eq!(seen_by(&admin), expected);
    admin.get("/account").expect(200);
    let team = copy.team(name);
    let sent = team.upload(
        &format!("{C}/tracks/t/phases/q/submissions"),
        "file",
        run(GOOD),
        &[],
    );
    assert_eq!(
        team.settled(&sent.expect(201).json())["measures"]["relations"]["value"],
        1.0
    );
    wait_for_an_empty_queue(&admin);
}

#[test]
fn a_restored_site_is_the_same_site() {
    let (site, admin) = eventful();
    assert_goes_on(&moved(&site, Vec::new()), &admin, "c");
}

#[test]
#[ignore = "needs PostgreSQL, and SeaweedFS's weed on the PATH"]
fn a_site_moves_to_postgres_and_a_bucket_and_back() {
    let ((site, admin), bucket) = (eventful(), Bucket::start());
    // Large enough to travel in parts.
    let large = padded(String::new(), 9 << 20);
    admin
        .upload(&format!("{P}/files"), "file", &large, &[])
        .expect(201);
    let env = || [Bucket::env(&bucket.address(), "a/b"), vec![new_database()]].concat();
    let there = moved(&site, env());
    assert_goes_on(&there, &admin, "c");

    // Two databases would sweep each other's files.
    let twin = Site::unstarted(env());
    let mut twin = with_file(&twin, "restore", &there.folder.path().join("backup.zip"));
    assert_says(
        &ends_with(2, &mut twin),
        "a site keeps its files there already",
    );

    admin
        .at(&there.url())
        .upload(VERSIONS, "gold", variant(1), &[])
        .expect(201);
    admin
        .at(&there.url())
        .delete(&format!("{VERSIONS}/3"))
        .expect(204);
    for set_aside in ["aside: 1.", "aside: 0."] {
        assert_says(&there.admin(&["sweep", "--hours", "0"]), set_aside);
    }
    wait_for_an_empty_queue(&admin.at(&there.url()));

    let back = moved(&there, Vec::new());
    assert_goes_on(&back, &admin.at(&there.url()), "d");
    assert!(stored(&back, large).exists());
}

#[test]
fn a_backup_taken_during_uploads_is_consistent() {
    let (site, admin) = Site::with_phase(FULL);
    let (team, uploads) = ([site.team("a")], Uploads::default());
    let copy = thread::scope(|scope| {
        scope.spawn(|| (0..40).for_each(|number| uploads.send(&team, number)));
        uploads.wait_for(5);
        moved(&site, Vec::new())
    });
    let admin = admin.at(&copy.url());
    let taken = admin.read(&format!("{C}/submissions"))["total"]
        .as_u64()
        .unwrap() as usize;
    assert!(taken >= 5);
    let so_far = Uploads::default();
    (0..taken).for_each(|number| so_far.note(&json!({"id": number + 1}), number));
    so_far.assert_scored_once(&admin);
}

#[test]
fn a_faulty_restore_changes_nothing() {
    let (site, admin) = Site::with_phase(FULL);
    site.team("a").score(run(BEST));
    let (file, target) = (
        site.folder.path().join("backup.zip"),
        Site::unstarted(Vec::new()),
    );
    assert_says(
        &ends_with(2, &mut with_file(&target, "backup", &file)),
        "holds no site",
    );
    ends_with(0, &mut with_file(&site, "backup", &file));
    assert_says(
        &ends_with(2, &mut with_file(&site, "backup", &file)),
        "exists already",
    );
    assert_says(
        &ends_with(2, &mut with_file(&site, "restore", &file)),
        "already",
    );
    assert_eq!(admin.board(), json!([[1, "a", f1(BEST)]]));

    let whole = fs::read(&file).unwrap();
    let changed = |name: &str, from: &str, to: &str| {
        let mut entries = unzip(&whole);
        entries.insert(name.into(), entries[name].replace(from, to));
        zip(entries)
    };
    for (backup, words) in [
        (
            changed("backup.json", "\"format\": 1", "\"format\": 2"),
            "from a newer Goldboard",
        ),
        (
            changed("backup.json", "\"schema\": \"", "\"schema\": \"9"),
            "from a newer Goldboard",
        ),
        (
            changed("backup.json", "\"teams\": 1", "\"teams\": 2"),
            "has 1 rows, and should have 2",
        ),
        (
            changed(&format!("files/{}", sha256(run(BEST))), "T1", "T2"),
            "is damaged",
        ),
        (
            whole[..whole.len() / 2].to_vec(),
            "not a complete Goldboard backup",
        ),
    ] {
        fs::write(&file, backup).unwrap();
        assert_says(
            &ends_with(2, &mut with_file(&target, "restore", &file)),
            words,
        );
    }
    fs::write(&file, whole).unwrap();
    ends_with(0, &mut with_file(&target, "restore", &file));
    assert_says(
        &ends_with(2, &mut with_file(&target, "restore", &file)),
        "already",
    );
}

#[test]
fn a_newer_database_is_refused_untouched() {
    let site = Site::unstarted(Vec::new());
    site.person("a");
    let file = site.data().join("goldboard.sqlite3");
    SqliteConnection::establish(file.to_str().unwrap())
        .unwrap()
        .batch_execute("INSERT INTO __diesel_schema_migrations (version) VALUES ('9999')")
        .unwrap();
    let before = fs::read(&file).unwrap();
    for command in [
        &["serve", "--listen", "127.0.0.1:0"][..],
        &["worker"],
        &["admin", "check"],
    ] {
        assert_says(
            &ends_with(2, &mut site.command(command)),
            "from a newer Goldboard (schema 9999)",
        );
    }
    assert!(fs::read(&file).unwrap() == before);
}

#[test]
fn check_names_missing_and_damaged_files() {
    let (site, _admin) = Site::with_phase(FULL);
    let team = site.team("a");
    team.score(run(BEST));
    team.score(run(POOR));
    assert_says(&site.admin(&["check"]), "6 of 6 stored files are intact");
    fs::remove_file(stored(&site, run(BEST))).unwrap();
    fs::write(stored(&site, run(POOR)), run(GOOD)).unwrap();
    let backup = with_file(&site, "backup", &site.folder.path().join("backup.zip"));
    for mut command in [site.command(&["admin", "check"]), backup] {
        let said = ends_with(1, &mut command);
        assert_says(&said, &format!("{} is missing", sha256(run(BEST))));
        assert_says(&said, &format!("{} is damaged", sha256(run(POOR))));
    }
}

#[test]
fn orphans_are_swept_in_two_steps_and_can_be_named_again_in_between() {
    let (site, admin) = Site::with_phase(FULL);
    let (team, files) = (site.team("a"), site.stored_files());
    for (number, orphan) in [(2, POOR), (3, BEST)] {
        admin.upload(VERSIONS, "gold", run(orphan), &[]).expect(201);
        admin.delete(&format!("{VERSIONS}/{number}")).expect(204);
    }
    let sweep = |hours, said| assert_says(&site.admin(&["sweep", "--hours", hours]), said);
    sweep("24", "aside: 0. Deleted: 0");
    sweep("0", "aside: 2. Deleted: 0");
    assert_eq!(site.stored_files(), files);

    team.score(run(BEST));
    // A job that read the file later would fetch a copy, which the sweep then deletes too.
    wait_for_an_empty_queue(&admin);
    // As if the sweep had moved it just after the upload.
    fs::remove_file(stored(&site, run(BEST))).unwrap();
    site.admin(&["check"]);
    sweep("0", "aside: 0. Deleted: 1");
    assert!(stored(&site, run(BEST)).exists());
    assert_eq!(fs::read_dir(site.data().join("swept")).unwrap().count(), 0);
}

#[test]
fn another_database_never_sweeps_a_sites_files() {
    let mut site = Site::on(false, &[]);
    site.import("", FULL);
    site.kill();
    for ending in ["", "-wal", "-shm"] {
        fs::remove_file(site.data().join(format!("goldboard.sqlite3{ending}"))).unwrap();
    }
    fs::write(site.data().join("goldboard.sqlite3"), "").unwrap();
    site.person("a");
    let said = ends_with(2, &mut site.command(&["admin", "sweep", "--hours", "0"]));
    assert_says(&said, "first used with another database");
    assert_eq!(site.stored_files(), 4);
}

#[test]
fn no_new_database_takes_over_a_restored_sites_files() {
    let (site, _) = Site::with_phase(FULL);
    let copy = Site::unstarted(Vec::new());
    let file = copy.folder.path().join("backup.zip");
    ends_with(0, &mut with_file(&site, "backup", &file));
    ends_with(0, &mut with_file(&copy, "restore", &file));
    // As if it had been restored to PostgreSQL, and DATABASE_URL were forgotten.
    let database = copy.data().join("goldboard.sqlite3");
    fs::remove_file(&database).unwrap();
    assert_says(
        &ends_with(2, &mut copy.command(&["worker"])),
        "set DATABASE_URL",
    );
    assert!(!database.exists());
}

#[test]
fn lower_limits_and_empty_variables_leave_a_site_working() {
    let mut site = Site::unstarted(vec![
        ("GOLDBOARD_SMTP_URL", String::new()),
        ("GOLDBOARD_PUBLIC_URL", String::new()),
    ]);
    site.restart(&[]);
    site.import("", FULL);
    site.restart(&["--max-file-size", "6kB"]);
    assert_eq!(site.team("a").score(run(BEST))["status"], "scored");
}
