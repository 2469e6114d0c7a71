//! Runs are read by child processes, within limits, and in turns.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, thread};

use serde_json::{Value, json};

use super::heavy_files::{self as heavy, ANN_NAME, BC5CDR_GOLD, BIORED_GOLD, BRAT_GOLD};
use super::support::readers::{memory_of, reader_past, readers, signal};
use super::support::*;

/// Only a reader of large runs gets so far into a file.
const LARGE: u64 = 9 << 20;

/// A run that takes an unoptimised build seconds.
fn slow_run() -> String {
    padded(run(BEST), 60 << 20)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn assert_refused_for(submission: &Value, code: &str, limit: &str) {
    let problem = &submission["problems"][0];
    assert_eq!(
        (&submission["status"], &problem["code"]),
        (&json!("rejected"), &json!(code)),
        "{submission}"
    );
    assert_says(problem["message"].as_str().unwrap(), limit);
}

/// Besides `p`, it has a phase for each of these presets, named after it.
fn site_with_spans(flags: &[&str]) -> (Site, Person) {
    let site = Site::start(flags);
    let tasks = [
        ("bc5cdr", "gold.txt", BC5CDR_GOLD),
        ("biored", "gold.txt", BIORED_GOLD),
        ("brat", "gold", BRAT_GOLD),
    ];
    let phases =
        tasks.map(|(it, ..)| format!("[[tracks.phases]]\nslug = '{it}'\ntask = '{it}'\n{FULL}\n"));
    let folder = site.write_competition("", &format!("{FULL}\n{}", phases.concat()));
    for (preset, name, gold) in tasks {
        let task = folder.join(preset);
        let file = match preset {
            "brat" => task.join(name).join(ANN_NAME),
            _ => task.join(name),
        };
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, gold).unwrap();
        let settings = format!("preset = '{preset}'\n[files]\ngold = '{name}'\n");
        fs::write(task.join("task.toml"), settings).unwrap();
    }
    site.admin(&["import", folder.to_str().unwrap()]);
    let admin = site.person_with("admin", &["--admin"]);
    (site, admin)
}

fn phase(slug: &str) -> String {
    format!("{C}/tracks/t/phases/{slug}")
}

fn send(team: &Person, slug: &str, route: &str, run: &[u8]) -> Answer {
    let packed = match slug {
        "brat" => zip([(ANN_NAME, run)]),
        _ => gzip(run),
    };
    team.upload(&format!("{}/{route}", phase(slug)), "file", packed, &[])
}

#[test]
fn a_run_past_the_limit_on_memory_is_refused_and_costs_nothing() {
    let (site, _admin) = site_with_spans(&["--max-run-memory", "12MB"]);
    let (team, run) = (site.team("a"), heavy::wrong_mentions(600_000));
    let sent = send(&team, "bc5cdr", "submissions", &run)
        .expect(201)
        .json();
    assert_refused_for(&sent, "too-much-memory", "limit of 12 MB of memory");
    assert_eq!(team.read(&phase("bc5cdr"))["allowance"]["used"], 0);

    let checked = send(&team, "bc5cdr", "checks", &run).json();
    assert_eq!(checked["problems"][0]["code"], "too-much-memory");
    assert_eq!(team.score(self::run(BEST))["value"], f1(BEST));
}

#[test]
fn an_organizers_files_are_held_to_the_same_limit() {
    let (_site, admin) = site_with_spans(&["--max-run-memory", "12MB"]);
    let (path, gold) = (
        format!("{C}/gold-sets/bc5cdr/versions"),
        heavy::wrong_mentions(600_000),
    );
    let refusal = admin
        .upload(&path, "gold", gold, &[])
        .refused(413, "too-large");
    assert_says(&refusal, "limit of 12 MB of memory");
}

#[test]
fn a_run_past_the_limit_on_time_is_refused_and_costs_nothing() {
    let site = Site::start(&["--max-run-seconds", "8"]);
    let (_admin, team) = (site.import("", FULL), site.team("a"));
    let sent = thread::scope(|scope| {
        let sending = scope.spawn(|| team.submit(slow_run()).expect(201).json());
        signal(reader_past(&site, LARGE), "STOP");
        sending.join().unwrap()
    });
    assert_refused_for(&sent, "too-much-time", "limit of 8 s");
    assert_eq!(runs_used(&team), 0);
}

#[test]
fn a_team_is_told_the_limit_that_its_scoring_passed_and_a_higher_one_mends_it() {
    let mut site = Site::start(&["--workers", "0"]);
    let (admin, team) = (site.import("", FULL), site.team("a"));
    let sent = team.submit(slow_run()).expect(201).json();
    site.restart(&["--max-run-seconds", "8"]);
    signal(reader_past(&site, LARGE), "STOP");
    let failed = team.settled(&sent);
    assert_eq!(
        (&failed["status"], runs_used(&team)),
        (&json!("failed"), json!(0))
    );
    assert_says(failed["failure"].as_str().unwrap(), "limit of 8 s");
    let page = team
        .clone()
        .signed_in()
        .get(&format!("/submissions/{}", sent["id"]));
    assert_says(&page.select(".callout.bad")[0], "limit of 8 s");

    site.restart(&[]);
    let job = jobs(&admin)
        .into_iter()
        .find(|job| job["state"] == "failed")
        .unwrap();
    assert_eq!(job["attempts"], 1);
    admin
        .post(&format!("{C}/jobs/{}/retry", job["id"]), json!({}))
        .expect(204);
    eventually("the score", || {
        (team.settled(&sent)["value"] == f1(BEST)).then_some(())
    });
}

#[test]
fn work_stops_when_its_sender_hangs_up_and_holds_up_nobody_meanwhile() {
    let site = Site::start(&["--max-run-seconds", "1000"]);
    let (admin, team) = (site.import("", FULL), site.team("a"));
    let (wire, rest) = Wire::half_an_upload(&site, &team, &slow_run());
    let wire = wire.send(&rest);
    let reader = reader_past(&site, LARGE);
    signal(reader, "STOP");
    assert_eq!(site.team("b").score(run(GOOD))["value"], f1(GOOD));
    assert!(memory_of(reader).is_some());

    drop(wire);
    eventually("the reader's end", || {
        memory_of(reader).is_none().then_some(())
    });
    wait_for_scratch_files(&site, 0);
    assert_eq!(admin.read(&format!("{C}/submissions"))["total"], 1);
}

#[test]
fn killing_a_reader_in_the_middle_of_a_run_loses_nothing_and_counts_nothing_twice() {
    let mut site = Site::start(&["--workers", "0"]);
    let (admin, team) = (site.import("", FULL), site.team("a"));
    let kill_one = |site: &Site| {
        let reader = reader_past(site, LARGE);
        signal(reader, "KILL");
        eventually("the reader's end", || {
            memory_of(reader).is_none().then_some(())
        });
    };
    let sent = thread::scope(|scope| {
        let sending = scope.spawn(|| team.submit(slow_run()).expect(201).json());
        kill_one(&site);
        sending.join().unwrap()
    });
    assert_eq!(sent["status"], "queued");

    // The second time it is the job, and not its reader, that starts again.
    site.restart(&[]);
    kill_one(&site);
    kill_one(&site);
    eventually("the score", || {
        (team.settled(&sent)["status"] == "scored").then_some(())
    });
    assert_eq!(
        (admin.board(), runs_used(&team)),
        (json!([[1, "a", f1(BEST)]]), json!(1))
    );
    assert_eq!(admin.read(&format!("{C}/submissions"))["total"], 1);
}

#[test]
fn readers_know_no_secrets_and_end_with_their_server() {
    let (mut site, _admin) = Site::with_phase(FULL);
    site.team("a").score(run(BEST));
    let readers = readers(&site);
    assert!(!readers.is_empty());
    for reader in &readers {
        let variables = fs::read(format!("/proc/{reader}/environ")).unwrap();
        assert!(!String::from_utf8_lossy(&variables).contains(PASSWORD));
    }
    site.kill();
    let are_gone = || readers.iter().all(|&it| memory_of(it).is_none());
    eventually("the readers' end", || are_gone().then_some(()));
}

#[test]
fn a_small_file_that_unpacks_to_a_large_run_is_scored_among_the_large() {
    let mut site = Site::start(&["--workers", "0"]);
    let (admin, team) = (site.import("", FULL), site.team("a"));
    let blank = (" ".repeat(1023) + "\n").repeat(9 << 10);
    let sent = team
        .submit(gzip((run(BEST) + &blank).as_bytes()))
        .expect(201)
        .json();
    site.restart(&[]);
    assert_eq!(team.settled(&sent)["value"], f1(BEST));
    wait_for_an_empty_queue(&admin);
    assert_says(&site.log(), "queue=large-runs");
}

#[test]
fn errors_too_many_for_a_page_are_still_given_as_csv() {
    let (site, _admin) = site_with_spans(&[]);
    let team = site.team("a").signed_in();
    let sent = send(
        &team,
        "bc5cdr",
        "submissions",
        &heavy::wrong_mentions(170_000),
    );
    let sent = sent.expect(201).json();
    eventually("the score", || {
        (team.settled(&sent)["status"] == "scored").then_some(())
    });
    let errors = format!("/submissions/{}/errors", sent["id"]);
    let listed = team.get(&format!("/api/v1{errors}?measure=mentions"));
    assert_says(
        &listed.refused(413, "too-large"),
        "170,002 items take more than the limit of 64 MB",
    );
    let page = team.get(&format!("{errors}?measure=mentions")).expect(200);
    assert_says(&page.select(".callout")[0], "downloaded as CSV");
    let table = team
        .get(&format!("{errors}.csv?measure=mentions"))
        .expect(200);
    assert_eq!(table.text().lines().count(), 1 + 170_002);
}

#[test]
#[ignore = "is slow, and needs util-linux's prlimit"]
fn every_heavy_file_at_once_gets_an_answer_from_a_server_with_2_gb() {
    const CAP: u64 = 2_000_000_000;
    // An unoptimised build would take minutes over the largest.
    let (site, _admin) = site_with_spans(&["--max-run-seconds", "5", "--memory-budget", "1.5GB"]);
    let server = site.processes[0].id();
    let mut capping = std::process::Command::new("prlimit");
    ends_with(
        0,
        capping
            .arg(format!("--pid={server}"))
            .arg(format!("--data={CAP}")),
    );
    let labels = (0..750 * 990).map(|n| format!("{}\t0\t7\t\tType{}\n", 70001 + n / 990, n % 990));
    let files = [
        ("biored", "submissions", heavy::crossed_relations(480)),
        ("biored", "submissions", heavy::crossed_relations(481)),
        ("biored", "submissions", heavy::crossed_relations(482)),
        ("bc5cdr", "submissions", heavy::repeated_mentions(4_500_000)),
        ("bc5cdr", "checks", heavy::long_mentions(200, 200_000)),
        ("bc5cdr", "checks", heavy::long_mentions(201, 200_000)),
        ("brat", "submissions", heavy::repeated_brat_lines(100_000)),
        (
            "bc5cdr",
            "submissions",
            heavy::passages_by_mentions(15_000, 10),
        ),
        ("bc5cdr", "submissions", heavy::ids_by_relations(30_000)),
        ("brat", "submissions", heavy::fragments_by_relations(80_000)),
        ("bc5cdr", "submissions", heavy::wrong_mentions(1_000_000)),
        ("bc5cdr", "submissions", labels.collect::<String>().into()),
    ];
    let teams = Vec::from_iter((0..files.len()).map(|n| site.team(&format!("heavy{n}"))));
    let (honest, piecer, done) = (
        site.team("honest"),
        site.team("piecer"),
        AtomicBool::new(false),
    );

    let most_memory = thread::scope(|scope| {
        let watching = scope.spawn(|| {
            let mut most = 0;
            while !done.load(Ordering::Relaxed) {
                let all = readers(&site).into_iter().chain([server]);
                most = most.max(all.filter_map(memory_of).sum());
                thread::sleep(std::time::Duration::from_millis(20));
            }
            most
        });
        let sending = files.iter().zip(&teams).map(|((slug, route, run), team)| {
            scope.spawn(move || {
                let answer = send(team, slug, route, run).expect(201).json();
                if *route == "checks" {
                    return assert!(answer["valid"].is_boolean());
                }
                let is_final = |it: &Value| it["status"] != "queued" && it["status"] != "running";
                let settled =
                    eventually("an answer", || Some(team.settled(&answer)).filter(is_final));
                if settled["status"] == "failed" {
                    assert_says(settled["failure"].as_str().unwrap(), "the limit of");
                }
                for measure in settled["measures"].as_object().unwrap().keys().take(3) {
                    let listed = team.get(&format!(
                        "/api/v1/submissions/{}/errors?measure={measure}",
                        answer["id"]
                    ));
                    assert!([200, 413].contains(&listed.status), "{}", listed.text());
                }
            })
        });
        let sending = Vec::from_iter(sending);
        let meanwhile = scope.spawn(|| {
            super::storage::one_piece_named(&piecer, 1000).refused(413, "too-large");
            reader_past(&site, 0);
            assert_eq!(honest.score(run(BEST))["value"], f1(BEST));
        });
        let outcome = meanwhile.join();
        let was_meanwhile = sending.iter().any(|it| !it.is_finished());
        let answered = Vec::from_iter(sending.into_iter().map(|it| it.join().is_ok()));
        done.store(true, Ordering::Relaxed);
        assert!(outcome.is_ok() && was_meanwhile && !answered.contains(&false));
        watching.join().unwrap()
    });
    assert!(most_memory < CAP, "{most_memory}");
    site.visitor().get("/readyz").expect(200);
}
