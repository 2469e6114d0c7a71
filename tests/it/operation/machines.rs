//! Servers and workers that share nothing but PostgreSQL and a bucket.

use std::thread;

use serde_json::json;

use super::support::*;

#[test]
#[ignore = "needs PostgreSQL, and SeaweedFS's weed on the PATH"]
fn two_servers_and_two_workers_act_as_one_site_and_outlive_one_of_each() {
    const QUOTA: usize = 20;
    let bucket = Bucket::start();
    let env = [Bucket::env(&bucket.address(), ""), vec![new_database()]].concat();
    let [mut first, mut second, mut doomed, mut worker] =
        [(); 4].map(|()| Site::unstarted(env.clone()));
    // On a new database, all at once.
    thread::scope(|scope| {
        for server in [&mut first, &mut second] {
            scope.spawn(|| server.restart(&["--workers", "0"]));
        }
        for worker in [&mut doomed, &mut worker] {
            scope.spawn(|| worker.spawn(&["worker"]));
        }
    });
    let admin = first
        .import("", &format!("{FULL}\nruns = {QUOTA}"))
        .at(&second.url());
    let at_both = |name| {
        let team = first.team(name);
        [team.at(&first.url()), team.at(&second.url())]
    };
    let [a, b, c] = ["a", "b", "c"].map(at_both);

    // A session starts at one server and ends at the other.
    a[0].clone().signed_in();
    a[1].get("/account").expect(200);
    let session = a[0].cookies.lock().unwrap().clone();
    a[1].form("/signout", &[]).expect(303);
    *a[0].cookies.lock().unwrap() = session;
    a[0].get("/account").expect(303);

    let guesses = b
        .iter()
        .cycle()
        .take(11)
        .map(|at| at.try_sign_in(&at.email, "a guess").status);
    assert_eq!(guesses.skip(9).collect::<Vec<_>>(), [422, 429]);

    // Each server has the board and the settings in memory when the other changes them.
    let uploads = &Uploads::default();
    for (number, kind) in [POOR, GOOD, BEST].into_iter().enumerate() {
        uploads.send(&a, number);
        wait_for_an_empty_queue(&admin);
        assert_eq!(
            a.each_ref().map(Person::board),
            [(); 2].map(|()| json!([[1, "a", f1(kind)]]))
        );
    }
    a[0].patch(&format!("{C}/team"), json!({"name": "renamed"}))
        .expect(200);
    assert_eq!(a[1].board()[0][1], "renamed");
    admin.patch(P, json!({"disclosure": "blind"})).expect(200);
    assert_eq!(a[0].board(), json!([]));
    admin.patch(P, json!({"disclosure": "full"})).expect(200);

    // Eight uploads race for a team's last run.
    (3..QUOTA - 1).for_each(|number| uploads.send(&a, number));
    let mut raced: Vec<_> = thread::scope(|scope| {
        let racers: Vec<_> = a
            .iter()
            .cycle()
            .take(8)
            .map(|at| scope.spawn(|| at.submit(variant(99))))
            .collect();
        racers
            .into_iter()
            .map(|racer| racer.join().unwrap())
            .collect()
    });
    raced.retain(|answer| answer.status != 409);
    assert_eq!(raced.len(), 1);
    uploads.note(&raced.remove(0).expect(201).json(), 99);

    thread::scope(|scope| {
        for (start, team) in [(100, &b), (200, &c)] {
            scope.spawn(move || {
                (start..start + QUOTA).for_each(|number| uploads.send(team, number))
            });
        }
        uploads.wait_for(QUOTA + 12);
        doomed.kill();
        first.kill();
    });
    uploads.assert_scored_once(&admin);
    assert_eq!([&a, &b, &c].map(|team| runs_used(&team[1])), [QUOTA; 3]);
    assert!(worker.log().contains("done") && doomed.log().contains("done"));
    second.admin(&["check"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_worker_without_the_sites_files_refuses_to_start() {
    let site = Site::on(true, &[]);
    site.import("", FULL);
    let elsewhere = Site::unstarted(site.env.clone());
    assert_says(
        &ends_with(2, &mut elsewhere.command(&["worker"])),
        "check --data and --bucket",
    );
}
