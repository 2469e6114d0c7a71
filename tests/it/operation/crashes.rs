//! `kill -9` in the middle of things, and SIGTERM.

use std::process::Command;
use std::thread;
use std::time::Duration;

use reqwest::Method;
use serde_json::json;

use super::support::*;
use crate::server::gold::VERSIONS;

const NO_WORKERS: &[&str] = &["--workers", "0"];

fn pause(dice: &mut Dice, most_micros: usize) {
    thread::sleep(Duration::from_micros(dice.below(most_micros) as u64));
}

#[test]
fn killing_the_server_during_uploads_loses_and_doubles_nothing() {
    const EACH: usize = 15;
    let (mut site, admin) = Site::with_phase(&format!("{FULL}\nruns = {EACH}"));
    let teams = ["a", "b", "c"].map(|name| site.team(name));
    let (uploads, mut dice) = (&Uploads::default(), Dice(1));
    thread::scope(|scope| {
        for (first, team) in (0..).step_by(EACH).zip(&teams) {
            let team = std::slice::from_ref(team);
            scope
                .spawn(move || (first..first + EACH).for_each(|number| uploads.send(team, number)));
        }
        for round in 0..6 {
            uploads.wait_for(round * 6 + dice.below(6));
            pause(&mut dice, 20_000);
            site.restart(&[]);
        }
    });
    uploads.assert_scored_once(&admin);
    assert_eq!(teams.each_ref().map(runs_used), [EACH; 3]);
    site.admin(&["check"]);
}

#[test]
fn an_upload_cut_off_by_a_crash_costs_nothing_and_is_swept() {
    let (mut site, _admin) = Site::with_phase(FULL);
    let (team, files) = (site.team("a"), site.stored_files());
    let _unfinished = Wire::half_an_upload(&site, &team, &run(BEST));
    wait_for_scratch_files(&site, 1);
    site.restart(&[]);
    assert_eq!(
        (runs_used(&team), site.stored_files()),
        (json!(0), files + 1)
    );
    site.admin(&["sweep", "--hours", "0"]);
    assert_eq!(site.stored_files(), files);
}

/// Waits until a worker of its own has a job in hand, and kills it.
fn kill_a_busy_worker(site: &mut Site, admin: &Person, dice: &mut Dice) {
    let running = || {
        jobs(admin)
            .iter()
            .filter(|job| job["state"] == "running")
            .count()
    };
    let before = running();
    site.spawn(&["worker", "--workers", "1"]);
    eventually("a claim", || {
        (running() > before || jobs(admin).is_empty()).then_some(())
    });
    pause(dice, 30_000);
    kill(site.processes.pop().unwrap());
}

#[test]
fn killing_workers_during_scoring_and_rescoring_leaves_no_job_stuck_and_no_board_mixed() {
    let (mut site, admin) = Site::with_phase(FULL);
    site.restart(NO_WORKERS);
    let (teams, uploads, mut dice) = (
        [site.team("a"), site.team("b")],
        Uploads::default(),
        Dice(2),
    );
    // Team a sends only the poor run, which then becomes the gold.
    for number in (0..60).filter(|number| number % 3 != 1) {
        uploads.send(&teams[number % 3 / 2..][..1], number);
    }
    for _ in 0..3 {
        kill_a_busy_worker(&mut site, &admin, &mut dice);
    }
    site.spawn(&["worker"]);
    uploads.assert_scored_once(&admin);
    kill(site.processes.pop().unwrap());

    let before = json!([[1, "b", f1(BEST)], [2, "a", f1(POOR)]]);
    admin.upload(VERSIONS, "gold", run(POOR), &[]).expect(201);
    admin
        .post(
            &format!("{VERSIONS}/2/apply"),
            json!({"reason": "Relabelled"}),
        )
        .expect(204);
    assert_eq!(admin.board(), before);
    for _ in 0..3 {
        kill_a_busy_worker(&mut site, &admin, &mut dice);
    }
    site.restart(&[]);
    let after = eventually("the switch", || {
        Some(admin.board()).filter(|board| *board != before)
    });
    assert_eq!(after[0], json!([1, "a", 1.0]));
    wait_for_an_empty_queue(&admin);
    assert_eq!(admin.board(), after);
    let audit = admin.get(&format!("{C}/audit")).text();
    assert_eq!(audit.matches("version 2 is in use").count(), 1);
    assert_eq!(teams.each_ref().map(runs_used), [20; 2]);
}

#[test]
fn killing_the_server_while_it_finalises_leaves_a_whole_edition_or_none() {
    let (mut site, admin) = Site::with_phase(FULL);
    let (team, mut dice) = (site.team("a"), Dice(3));
    (0..5).for_each(|number| drop(team.score(variant(number))));
    admin.patch(P, json!({"closes": PAST})).expect(200);
    let finalise = || {
        admin
            .request(Method::POST, &format!("{P}/results/finalise"))
            .json(&json!({}))
            .send()
    };
    let start = std::time::Instant::now();
    assert_eq!(finalise().unwrap().status(), 201);
    let takes = start.elapsed().as_micros() as usize;

    let (mut sealed, mut entries) = (true, 1);
    for _ in 0..8 {
        if sealed {
            admin
                .post(&format!("{P}/results/discard"), json!({}))
                .expect(204);
        }
        let acknowledged = thread::scope(|scope| {
            let answer = scope.spawn(finalise);
            pause(&mut dice, takes * 3 / 2);
            site.kill();
            answer.join().unwrap().is_ok()
        });
        site.restart(&[]);
        sealed = admin.read(&format!("{P}/results"))["editions"] != json!([]);
        assert!(sealed || !acknowledged);
        entries += usize::from(sealed);
        assert_eq!(
            admin
                .get(&format!("{C}/audit"))
                .text()
                .matches("results.finalise")
                .count(),
            entries
        );
        if sealed {
            let bundle = site.save_bundle(&admin);
            ends_with(0, binary().arg("verify").arg(&bundle));
        }
    }
    site.admin(&["check"]);
}

#[test]
fn sigterm_lets_uploads_and_jobs_under_way_finish() {
    let (mut site, admin) = Site::with_phase(FULL);
    let team = site.team("a");
    (0..10).for_each(|number| drop(team.submit(variant(number)).expect(201)));
    let (upload, rest) = Wire::half_an_upload(&site, &team, &run(BEST));
    wait_for_scratch_files(&site, 1);
    ends_with(
        0,
        Command::new("sh").args(["-c", &format!("kill -TERM {}", site.processes[0].id())]),
    );
    eventually("the door to close", || {
        std::net::TcpStream::connect(address(&site.url())).err()
    });
    assert_says(&upload.send(&rest).answer(), "HTTP/1.1 201");
    assert!(site.processes.remove(0).wait().unwrap().success());

    site.restart(NO_WORKERS);
    assert_eq!(runs_used(&team), 11);
    assert!(jobs(&admin).iter().all(|job| job["attempts"] == 0));
}
