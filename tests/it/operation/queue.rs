//! Jobs that fail, and teams that send more than their share.

use std::fs;

use diesel::connection::SimpleConnection;
use diesel::{Connection, SqliteConnection};
use serde_json::{Value, json};

use super::support::*;

fn failed_job(admin: &Person) -> Value {
    eventually("a failed job", || {
        jobs(admin).into_iter().find(|job| job["state"] == "failed")
    })
}

#[test]
fn a_job_that_keeps_failing_is_capped_shown_and_can_be_retried() {
    let mut site = Site::start(&["--workers", "0"]);
    let (admin, team) = (site.import("", FULL).signed_in(), site.team("a"));
    let sent = team.submit(run(BEST)).expect(201).json();
    fs::remove_file(stored(&site, run(BEST))).unwrap();
    site.spawn(&["worker"]);

    let job = failed_job(&admin);
    assert_eq!(job["attempts"], 3);
    assert_says(job["error"].as_str().unwrap(), "is missing");
    assert_says(&admin.get("/c/c/manage").text(), "is missing");
    assert_eq!(
        (team.settled(&sent)["status"].clone(), runs_used(&team)),
        (json!("failed"), json!(0))
    );
    assert_eq!(team.score(run(POOR))["status"], "scored");

    fs::write(stored(&site, run(BEST)), run(BEST)).unwrap();
    admin
        .post(&format!("{C}/jobs/{}/retry", job["id"]), json!({}))
        .expect(204);
    assert_eq!(
        team.settled(&sent)["measures"]["relations"]["value"],
        f1(BEST)
    );
}

#[test]
fn a_job_that_takes_its_workers_down_with_it_is_capped() {
    let mut site = Site::on(false, &["--workers", "0"]);
    let (admin, team) = (site.import("", FULL), site.team("a"));
    team.submit(run(BEST)).expect(201);
    // Opening a pipe that nobody writes to holds the worker until it is killed.
    let file = stored(&site, run(BEST));
    fs::remove_file(&file).unwrap();
    ends_with(0, std::process::Command::new("mkfifo").arg(&file));
    let mut db =
        SqliteConnection::establish(site.data().join("goldboard.sqlite3").to_str().unwrap())
            .unwrap();
    for attempt in 1..=3 {
        site.spawn(&["worker"]);
        eventually("a claim", || {
            (jobs(&admin)[0]["attempts"] == attempt).then_some(())
        });
        kill(site.processes.pop().unwrap());
        // In place of waiting for the lease to end.
        db.batch_execute("PRAGMA busy_timeout = 20000; UPDATE jobs SET due_at = 0")
            .unwrap();
    }
    site.spawn(&["worker"]);
    assert_says(
        failed_job(&admin)["error"].as_str().unwrap(),
        "stopped before finishing",
    );
}

#[test]
fn a_teams_first_run_does_not_wait_for_another_teams_backlog() {
    let mut site = Site::start(&["--workers", "0"]);
    let (admin, greedy, modest) = (site.import("", FULL), site.team("a"), site.team("b"));
    (0..20).for_each(|number| drop(greedy.submit(variant(number)).expect(201)));
    let last = modest.submit(run(BEST)).expect(201).json()["id"].clone();
    site.spawn(&["worker", "--workers", "1", "--log-format", "json"]);
    wait_for_an_empty_queue(&admin);

    let log = site.log();
    let lines = log
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let order: Vec<_> = lines
        .map(|line| line["span"]["submission"].clone())
        .filter(|id| !id.is_null())
        .collect();
    assert_eq!(order[..3], [json!(1), last, json!(2)]);
}
