//! More requests, or slower ones, than a server takes.

use std::sync::Barrier;
use std::thread;

use reqwest::Method;

use super::support::*;

#[test]
fn a_flood_of_sign_ins_is_refused_in_bounded_memory() {
    const CROWD: usize = 150;
    let (site, _admin) = Site::with_phase(FULL);
    let (visitor, team, start) = (site.visitor(), site.team("a"), Barrier::new(CROWD));
    let csrf = &visitor.csrf();
    let try_one = |number| {
        let email = format!("{number}@example.org");
        start.wait();
        visitor.form_as_is(
            "/signin",
            &[("email", &email), ("password", "a guess"), ("csrf", csrf)],
        )
    };
    let answers: Vec<_> = thread::scope(|scope| {
        let crowd: Vec<_> = (0..CROWD)
            .map(|number| scope.spawn(move || try_one(number)))
            .collect();
        assert_eq!(team.score(run(BEST))["status"], "scored");
        crowd.into_iter().map(|one| one.join().unwrap()).collect()
    });
    let refused: Vec<_> = answers
        .iter()
        .filter(|answer| answer.status != 422)
        .collect();
    assert!(!refused.is_empty());
    for answer in refused {
        assert_eq!((answer.status, answer.header("retry-after")), (429, "2"));
        assert_says(&answer.text(), "The limit is 64 password checks at once");
    }
    // All of them at once would take 2.8 GB.
    if cfg!(target_os = "linux") {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", site.processes[0].id())).unwrap();
        let peak = status
            .split("VmHWM:")
            .nth(1)
            .unwrap()
            .split_whitespace()
            .next()
            .unwrap();
        assert!(peak.parse::<u64>().unwrap() < 256_000, "{peak} kB");
    }
    team.signed_in();
}

#[test]
fn only_those_who_are_signed_in_can_send_a_long_form() {
    let (site, admin) = Site::with_phase(FULL);
    let long = "x".repeat(90_000);
    let refusal = site
        .visitor()
        .try_sign_in("a@example.org", &long)
        .expect(413);
    assert_says(&refusal.text(), "not signed in can be at most 65.5 kB");
    admin
        .patch(
            C,
            serde_json::json!({"overview": &long[..40_000], "terms": &long[..40_000]}),
        )
        .expect(200);
    assert_says(
        &admin
            .patch(C, long.repeat(50).into())
            .refused(413, "too-large"),
        "4.2 MB",
    );
}

#[test]
fn slow_clients_lose_their_connections_and_hold_nobody_up() {
    let (site, _admin) = Site::with_phase(FULL);
    let (slow, other) = (site.team("slow"), site.team("other"));
    let silent = Wire::to(&site);
    let half_a_head = Wire::to(&site).send("GET / HTTP/1.1\r\nHost:");
    let half_a_second_head = Wire::to(&site).send("GET /healthz HTTP/1.1\r\nHost: site\r\n\r\n");
    half_a_second_head.0.peek(&mut [0]).unwrap();
    let half_a_second_head = half_a_second_head.send("GET / HTTP/1.1\r\nHost:");
    let half_a_form = Wire::to(&site)
        .send("POST /signin HTTP/1.1\r\nHost: site\r\nContent-Length: 99\r\n\r\nemail=");
    let uploads = [(); 32].map(|()| Wire::half_an_upload(&site, &slow, &"\n".repeat(400)).0);
    wait_for_scratch_files(&site, 32);

    assert_says(
        &slow.submit(run(BEST)).refused(429, "busy"),
        "32 uploads from one account",
    );
    assert_eq!(other.score(run(BEST))["status"], "scored");
    for wire in uploads.into_iter().chain([half_a_form]) {
        let answer = wire.answer();
        assert_says(&answer, "HTTP/1.1 408");
        assert_says(&answer, "under 1000 bytes a second");
    }
    for wire in [silent, half_a_head, half_a_second_head] {
        wire.answer();
    }
    assert_eq!(slow.score(run(BEST))["status"], "scored");
}

#[test]
fn one_address_holds_only_so_many_connections() {
    let site = Site::start(&["--connections-per-address", "3"]);
    let held = [(); 3]
        .map(|()| Wire::to(&site).send("POST /signin HTTP/1.1\r\nHost: site\r\nExpect: 100-continue\r\nContent-Length: 99\r\n\r\n"));
    for wire in &held {
        wire.0.peek(&mut [0]).unwrap();
    }
    let list = || site.visitor().get("/api/v1/competitions");
    assert_says(
        &list().refused(429, "busy"),
        "3 connections from one network address",
    );
    drop(held);
    eventually("a free place", || (list().status == 200).then_some(()));
}

/// The status of a wrong password from a second address, after a first has used up its tries.
fn from_another_forwarded_address(flags: &[&str]) -> u16 {
    let site = Site::start(flags);
    let visitor = site.visitor();
    let csrf = &visitor.csrf();
    let guess = |from: &str| {
        let request = visitor
            .request(Method::POST, "/signin")
            .header("x-forwarded-for", from);
        visitor
            .send(request.body(format!("email=a@example.org&password=guess&csrf={csrf}")))
            .status
    };
    assert_eq!([(); 10].map(|()| guess("203.0.113.1")), [422; 10]);
    assert_eq!(guess("198.51.100.7, 203.0.113.1"), 429);
    guess("203.0.113.2")
}

#[test]
fn forwarded_addresses_count_only_from_a_trusted_proxy() {
    assert_eq!(from_another_forwarded_address(&[]), 429);
    assert_eq!(
        from_another_forwarded_address(&["--trusted-proxies", "127.0.0.1"]),
        422
    );
}

#[test]
fn a_file_that_is_announced_as_too_large_is_refused_unsent() {
    let (site, _admin) = Site::with_phase(FULL);
    let token = site.team("a").token.unwrap();
    let head = format!(
        "POST {P}/submissions HTTP/1.1\r\nHost: site\r\nAuthorization: Bearer {token}\r\nContent-Length: 9000000000\r\n\r\n"
    );
    let answer = Wire::to(&site).send(&head).answer();
    assert_says(&answer, "HTTP/1.1 413");
    assert_says(&answer, "limit of 4 GB");
}
