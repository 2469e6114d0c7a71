//! What a run costs, and when it is on time.

use std::io::{Read, Write};
use std::sync::Barrier;

use serde_json::{Value, json};

use super::support::*;

fn at_once(count: usize, send: impl Fn(usize) -> Answer + Sync) -> Vec<Answer> {
    let together = Barrier::new(count);
    std::thread::scope(|scope| {
        let (together, send) = (&together, &send);
        let start = |index| {
            scope.spawn(move || {
                together.wait();
                send(index)
            })
        };
        (0..count)
            .map(start)
            .collect::<Vec<_>>()
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

fn used(team: &Person) -> Value {
    team.read(P)["allowance"]["used"].clone()
}

/// Through two servers, so that only the database can keep the count.
fn twenty_uploads_against_a_quota_of_five(postgres: bool) {
    let mut site = Site::on(postgres, &[]);
    site.import("", "disclosure = 'total'\nruns = 5");
    let team = site.team("a");
    let doors = [team.clone(), team.at(&site.add_server(&[]))];
    let files = site.stored_files();

    let answers = at_once(20, |index| {
        doors[index % 2].submit(run(BEST) + &"\n".repeat(index))
    });
    let count = |status| {
        answers
            .iter()
            .filter(|answer| answer.status == status)
            .count()
    };
    assert_eq!((count(201), count(409)), (5, 15));
    assert_eq!(team.read(&format!("{C}/team/submissions"))["total"], 5);
    assert_eq!(site.stored_files(), files + 5);
}

#[test]
fn twenty_concurrent_uploads_fill_exactly_five_slots_on_sqlite() {
    twenty_uploads_against_a_quota_of_five(false);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn twenty_concurrent_uploads_fill_exactly_five_slots_on_postgres() {
    twenty_uploads_against_a_quota_of_five(true);
}

#[test]
fn a_double_click_makes_one_submission_even_of_the_last_slot() {
    let (site, _) = Site::with_phase("runs = 1");
    let team = site.team("a").signed_in();
    let answers = at_once(4, |_| {
        team.upload(
            "/c/c/t/t/p/submit",
            "file",
            run(BEST),
            &[("request_key", "same form")],
        )
    });
    assert!(
        answers
            .iter()
            .all(|answer| answer.header("location") == "/submissions/1")
    );
    assert_eq!(team.read(&format!("{C}/team/submissions"))["total"], 1);
}

#[test]
fn checks_and_rejected_runs_cost_nothing_and_the_day_has_its_own_limit() {
    let (site, _) = Site::with_phase("runs_per_day = 1");
    let team = site.team("a");
    let check = || team.upload(&format!("{P}/checks"), "file", BROKEN, &[]);
    for _ in 0..60 {
        assert_eq!(check().expect(201).json()["valid"], false);
    }
    assert!(
        check()
            .refused(429, "rate-limited")
            .contains("60 file checks")
    );
    assert_eq!(team.score(BROKEN)["status"], "rejected");
    assert_eq!(used(&team), 0);

    // A second run gets in only if midnight passes between the first two.
    let refusal = (0..3)
        .map(|_| team.submit(run(BEST)))
        .find(|answer| answer.status != 201)
        .unwrap();
    assert!(refusal.header("retry-after").parse::<u32>().unwrap() <= 86_401);
    refusal.refused(429, "daily-quota-used");
}

#[test]
fn a_failed_run_costs_nothing_and_organizers_can_retry_it() {
    let mut site = Site::start(&["--workers", "0"]);
    let admin = site.import("", "disclosure = 'total'\nruns = 1");
    let team = site.team("a");
    let sent = team.submit(run(BEST)).expect(201).json();
    let stored = site
        .data()
        .join("files")
        .join(sent["receipt"]["sha256"].as_str().unwrap());
    std::fs::remove_file(&stored).unwrap();
    site.restart(&[]);

    let failed = team.settled(&sent);
    assert_eq!(
        (&failed["status"], &failed["failure"], used(&team)),
        (&json!("failed"), &Value::Null, json!(0))
    );
    let job = admin.read(&format!("{C}/jobs"))["items"][0].clone();
    assert_eq!(
        (&job["state"], &job["attempts"]),
        (&json!("failed"), &json!(3))
    );
    admin.patch(P, json!({"closes": PAST})).expect(200);
    assert!(
        admin
            .post(&format!("{P}/results/finalise"), json!({}))
            .refused(409, "not-final")
            .contains("without a score: 1")
    );

    std::fs::write(&stored, run(BEST)).unwrap();
    admin
        .post(&format!("{C}/jobs/{}/retry", job["id"]), json!({}))
        .expect(204);
    assert_eq!(
        (team.settled(&sent)["status"].clone(), used(&team)),
        (json!("scored"), json!(1))
    );
}

#[test]
fn the_last_byte_decides_lateness() {
    let (site, admin) = Site::with_phase("");
    let team = site.team("a");
    let body = format!(
        "--x\r\nContent-Disposition: form-data; name=\"file\"; filename=\"r.tsv\"\r\n\r\n{}\r\n--x--\r\n",
        run(BEST)
    );
    let (start, end) = body.split_at(body.len() - 100);
    let files = site.stored_files();
    let mut connection =
        std::net::TcpStream::connect(site.url().trim_start_matches("http://")).unwrap();
    let head = format!(
        "POST {P}/submissions HTTP/1.1\r\nHost: x\r\nConnection: close\r\nAuthorization: Bearer {}\r\n\
         Content-Type: multipart/form-data; boundary=x\r\nContent-Length: {}\r\n\r\n",
        team.token.as_ref().unwrap(),
        body.len()
    );
    connection
        .write_all(format!("{head}{start}").as_bytes())
        .unwrap();
    eventually("the upload to begin", || {
        (site.stored_files() > files).then_some(())
    });

    // The deadline falls after the first byte and before the last.
    admin
        .patch(P, json!({"closes": jiff::Timestamp::now()}))
        .expect(200);
    eventually("the deadline", || {
        (team.read(P)["state"] == "closed").then_some(())
    });
    connection.write_all(end.as_bytes()).unwrap();
    let mut answer = String::new();
    connection.read_to_string(&mut answer).unwrap();
    assert!(
        answer.starts_with("HTTP/1.1 409") && answer.contains("phase-closed"),
        "{answer}"
    );
    assert_eq!(site.stored_files(), files);
}

#[test]
fn a_blind_run_can_be_replaced_and_its_score_is_then_never_shown() {
    let (site, admin) = Site::with_phase("runs = 1");
    let team = site.team("a");
    let first = team.score(run(BEST));
    let replace = |contents: &str| {
        team.upload(
            &format!("{P}/submissions"),
            "file",
            contents,
            &[("replaces", &first["id"].to_string())],
        )
    };

    assert_eq!(replace(BROKEN).expect(201).json()["status"], "rejected");
    assert_eq!(team.settled(&first)["withdrawn"], false);
    let second = replace(&run(GOOD)).expect(201).json();
    team.post(
        &format!("/api/v1/submissions/{}/withdraw", second["id"]),
        json!({}),
    )
    .expect(204);
    let third = team.score(run(POOR));

    super::results::publish(&admin, "full");
    assert_eq!(team.board(), json!([[1, "a", f1(POOR)]]));
    assert_eq!(
        [first, second].map(|run| team.settled(&run)["measures"].clone()),
        [json!({}), json!({})]
    );
    assert_eq!(
        team.read(&format!("{P}/sheet"))["runs"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    team.post(
        &format!("/api/v1/submissions/{}/withdraw", third["id"]),
        json!({}),
    )
    .refused(409, "phase-closed");
}

#[test]
fn a_run_whose_score_was_seen_keeps_its_slot() {
    let (site, _) = Site::with_phase("disclosure = 'total'\nruns = 1");
    let team = site.team("a");
    let id = team.score(run(BEST))["id"].to_string();
    team.upload(
        &format!("{P}/submissions"),
        "file",
        run(GOOD),
        &[("replaces", &id)],
    )
    .refused(409, "not-replaceable");
    team.post(&format!("/api/v1/submissions/{id}/withdraw"), json!({}))
        .expect(204);
    assert_eq!(team.board(), json!([]));
    team.submit(run(GOOD)).refused(409, "quota-used");
}

#[test]
fn a_grant_is_for_one_team_and_holds_up_the_results() {
    let (site, admin) = Site::with_phase(&format!("closes = {PAST}\nruns = 1"));
    let (a, b) = (site.team("a"), site.team("b"));
    let grant = |reason| {
        admin.put(
            &format!("{P}/teams/{}/grant", a.team_id()),
            json!({"closes": FUTURE, "extra_runs": 1, "reason": reason}),
        )
    };
    grant(" ").refused(422, "invalid");
    grant("Power cut").expect(204);

    assert_eq!(
        [(); 3].map(|()| a.submit(run(BEST)).status),
        [201, 201, 409]
    );
    b.submit(run(BEST)).refused(409, "phase-closed");
    assert!(
        admin
            .post(&format!("{P}/results/finalise"), json!({}))
            .refused(409, "not-final")
            .contains("2099")
    );
}

#[test]
fn an_archive_fills_slots_in_several_tracks_after_a_preview() {
    let other_track = "[[tracks]]\nslug = 'large'\n[[tracks.phases]]\nslug = 'p'\ntask = 'test'";
    let (site, _) = Site::with_phase(&format!("runs = 1\n{other_track}"));
    let team = site.team("a");
    let archive = zip([
        ("all/one.tsv", run(BEST)),
        ("all/two.tsv", run(GOOD)),
        ("all/Large/x.tsv", run(POOR)),
        ("all/bad.tsv", run(POOR) + BROKEN),
        ("all/odd.tsv", BROKEN.into()),
        ("all/crashed.tsv", "Out of memory".into()),
        ("README.md", "Hi".into()),
    ]);
    assert!(
        team.score(&archive)["problems"]
            .to_string()
            .contains("two.tsv")
    );

    let preview = team
        .upload(&format!("{P}/batches"), "file", &archive, &[])
        .expect(201)
        .json();
    let mut entries: Vec<_> = preview["entries"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} {} {}", it["path"], it["track"], it["valid"]))
        .collect();
    entries.sort();
    assert_eq!(
        entries.join(", ").replace('"', ""),
        "all/Large/x.tsv large true, all/bad.tsv t false, all/odd.tsv t false, \
         all/one.tsv t true, all/two.tsv t true"
    );

    assert!(
        preview["left_out"][0]["message"]
            .as_str()
            .unwrap()
            .contains("all/crashed.tsv")
    );

    let confirm = |body| {
        team.post(
            &format!("/api/v1/batches/{}/submissions", preview["id"]),
            body,
        )
    };
    confirm(json!({})).refused(409, "quota-used");
    assert_eq!(used(&team), 0);
    let chosen = json!({"entries": ["all/two.tsv", "all/Large/x.tsv"]});
    let submitted = confirm(chosen.clone()).expect(201).json();
    assert_eq!(confirm(chosen).expect(201).json(), submitted);
    assert_eq!(
        submitted["submissions"][1]["receipt"]["received_at"],
        preview["received_at"]
    );
    assert_eq!(
        (
            used(&team),
            team.read(&format!("{C}/tracks/large/phases/p"))["allowance"]["used"].clone()
        ),
        (json!(1), json!(1))
    );
}

#[test]
fn an_archive_can_be_one_run_in_parts() {
    let (site, _) = Site::with_phase("disclosure = 'full'");
    let team = site.team("a").signed_in();
    let whole = run(BEST);
    let (first, second) = whole.split_at(whole[..2000].rfind('\n').unwrap() + 1);
    let archive = zip([("1.tsv", first), ("2.tsv", second)]);

    let declared = team
        .upload(
            &format!("{P}/submissions"),
            "file",
            &archive,
            &[("parts", "true")],
        )
        .expect(201)
        .json();
    let preview = team
        .upload("/c/c/t/t/p/submit", "file", &archive, &[])
        .expect(303);
    assert_eq!(
        team.form(&format!("{}/parts", preview.header("location")), &[])
            .header("location"),
        "/submissions/2"
    );
    for sent in [declared, json!({"id": 2})] {
        assert_eq!(
            team.settled(&sent)["measures"]["relations"]["value"],
            f1(BEST)
        );
    }
}

#[test]
fn a_lone_run_filed_under_another_track_is_previewed_and_so_is_a_checked_archive() {
    let (site, _) = Site::with_phase(
        "[[tracks]]\nslug = 'large'\n[[tracks.phases]]\nslug = 'p'\ntask = 'test'",
    );
    let team = site.team("a").signed_in();
    let sent_to = |action: &str, names: &[&str]| {
        let archive = zip(names.iter().map(|name| (name, run(BEST))));
        team.upload(&format!("/c/c/t/t/p/{action}"), "file", archive, &[])
            .header("location")
            .to_owned()
    };
    assert_eq!(sent_to("submit", &["large/run.tsv"]), "/batches/1");
    assert_eq!(sent_to("check", &["a.tsv", "b.tsv"]), "/batches/2");
    assert_eq!(sent_to("submit", &["t/run.tsv"]), "/submissions/1");
}

#[test]
fn after_the_deadline_a_team_confirms_once_and_the_results_wait_for_that() {
    let (site, admin) = Site::with_phase("disclosure = 'total'");
    let team = site.team("a");
    for _ in 0..2 {
        team.upload(
            &format!("{P}/batches"),
            "file",
            zip([("a.tsv", run(POOR)), ("b.tsv", run(BEST))]),
            &[],
        )
        .expect(201);
    }
    admin
        .patch(P, json!({"closes": jiff::Timestamp::now()}))
        .expect(200);
    let obstacle = || admin.read(&format!("{P}/results"))["obstacle"].clone();
    eventually("the deadline", || {
        obstacle()
            .to_string()
            .contains("can confirm its runs")
            .then_some(())
    });

    let confirm = |batch: u32, entry: &str| {
        team.post(
            &format!("/api/v1/batches/{batch}/submissions"),
            json!({"entries": [entry]}),
        )
    };
    team.settled(&confirm(1, "a.tsv").expect(201).json()["submissions"][0]);
    confirm(1, "b.tsv").refused(409, "preview-expired");
    confirm(2, "b.tsv").refused(409, "preview-expired");
    assert_eq!(obstacle(), Value::Null);
}

#[test]
fn an_upload_from_a_session_that_has_ended_says_so_and_leads_back() {
    let (site, _) = Site::with_phase("");
    let visitor = site.visitor();
    let request = visitor
        .request(reqwest::Method::POST, "/c/c/t/t/p/submit")
        .header("referer", format!("{}/c/c/t/t/p/submit", site.url()));
    let page = visitor.get(visitor.send(request).expect(303).header("location"));
    assert!(page.text().contains("nothing was submitted"));
    assert_eq!(
        page.select("[name=next][value='/c/c/t/t/p/submit']").len(),
        1
    );
}
