//! Failures around the server. Each gets a clear answer, costs no run, and passes with no restart.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use super::support::*;

fn assert_unavailable(team: &Person, run: &str, reason: &str) {
    let answer = team.submit(run);
    assert_eq!(answer.header("retry-after"), "5", "{}", answer.text());
    assert_says(&answer.refused(503, "unavailable"), reason);
}

fn wait_for_readiness(site: &Site, status: u16) {
    eventually("readiness to change", || {
        (site.visitor().get("/readyz").status == status).then_some(())
    });
    site.visitor().get("/healthz").expect(200);
}

struct SmallDisk(PathBuf);

impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(&self.0).status();
    }
}

#[test]
#[ignore = "needs root, to mount a small disk"]
fn a_full_disk_refuses_uploads_cleanly_until_there_is_room() {
    let mut site = Site::unstarted(Vec::new());
    let disk = SmallDisk(site.data());
    fs::create_dir(&disk.0).unwrap();
    ends_with(
        0,
        Command::new("mount")
            .args(["-t", "tmpfs", "-o", "size=24m", "tmpfs"])
            .arg(&disk.0),
    );
    site.restart(&["--workers", "0"]);
    let (admin, team, uploads) = (site.import("", FULL), [site.team("a")], Uploads::default());
    uploads.send(&team, 0);

    let filler = disk.0.join("filler");
    fs::write(&filler, vec![0; 24 << 20]).unwrap_err();
    site.spawn(&["worker"]);
    wait_for_readiness(&site, 503);
    assert_eq!(
        site.visitor().get("/readyz").text(),
        "not ready: the server’s disk is full\n"
    );
    assert_unavailable(&team[0], &run(BEST), "disk is full");
    assert_unavailable(&team[0], &padded(run(BEST), 20 << 20), "disk is full");
    // Room for the file, and none for its row.
    let filled = fs::File::options().write(true).open(&filler).unwrap();
    filled
        .set_len(filled.metadata().unwrap().len() - 8192)
        .unwrap();
    assert_unavailable(&team[0], &run(BEST), "disk is full");
    assert_eq!(
        (runs_used(&team[0]), team[0].board()),
        (json!(1), json!([]))
    );
    wait_for_scratch_files(&site, 0);

    filled.set_len(0).unwrap();
    wait_for_readiness(&site, 200);
    uploads.send(&team, 1);
    uploads.assert_scored_once(&admin);
    site.admin(&["check"]);
}

#[test]
#[ignore = "needs PostgreSQL's pg_ctl on the PATH"]
fn a_database_crash_is_waited_out() {
    let postgres = Postgres::new();
    let mut site = Site::unstarted(vec![postgres.env()]);
    site.restart(&[]);
    let (admin, team, uploads) = (site.import("", FULL), [site.team("a")], Uploads::default());
    std::thread::scope(|scope| {
        scope.spawn(|| (0..30).for_each(|number| uploads.send(&team, number)));
        uploads.wait_for(10);
        postgres.stop();
        assert_unavailable(&team[0], &run(BEST), "database is not available");
        wait_for_readiness(&site, 503);
        postgres.start();
    });
    wait_for_readiness(&site, 200);
    uploads.assert_scored_once(&admin);
    assert_eq!(runs_used(&team[0]), 30);
    assert!(!site.log().contains(Postgres::PASSWORD));
}

#[test]
#[ignore = "needs PostgreSQL, and SeaweedFS's weed on the PATH"]
fn an_unreachable_bucket_is_waited_out() {
    let bucket = Bucket::start();
    let relay = Relay::to(&bucket.address());
    let (workers_relay, database) = (Relay::to(&bucket.address()), new_database());
    let [mut site, mut worker] = [&relay, &workers_relay].map(|relay| {
        Site::unstarted([Bucket::env(&relay.address, "site"), vec![database.clone()]].concat())
    });
    site.restart(&["--workers", "0"]);
    worker.spawn(&["worker"]);
    let (admin, team, uploads) = (site.import("", FULL), [site.team("a")], Uploads::default());

    workers_relay.set_down(true);
    uploads.send(&team, 0);
    // More attempts than a job that is at fault itself would get.
    let job = eventually("a fourth attempt", || {
        jobs(&admin).pop().filter(|job| job["attempts"] == 4)
    });
    assert_eq!(
        job["error"],
        "Waiting, since the file storage is not available."
    );
    relay.set_down(true);
    assert_unavailable(&team[0], &run(BEST), "file storage is not available");
    wait_for_readiness(&site, 503);
    assert_eq!(runs_used(&team[0]), 1);
    wait_for_scratch_files(&site, 0);

    relay.set_down(false);
    workers_relay.set_down(false);
    wait_for_readiness(&site, 200);
    uploads.send(&team, 1);
    uploads.assert_scored_once(&admin);
}

#[test]
fn a_dropped_connection_leaves_nothing_behind() {
    let (site, _admin) = Site::with_phase(FULL);
    let (team, files) = (site.team("a"), site.stored_files());
    let unfinished = Wire::half_an_upload(&site, &team, &run(BEST));
    wait_for_scratch_files(&site, 1);
    drop(unfinished);
    wait_for_scratch_files(&site, 0);
    assert_eq!((runs_used(&team), site.stored_files()), (json!(0), files));
}
