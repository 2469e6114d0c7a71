//! Logs, metrics and what a proxy in front needs.

use serde_json::{Value, json};

use super::support::*;

#[test]
fn the_log_ties_lines_to_requests_and_holds_no_secret() {
    let site = Site::start(&["--log-format", "json", "--log-level", "debug"]);
    let setup = site
        .greeting
        .split("/setup/")
        .nth(1)
        .unwrap()
        .lines()
        .next()
        .unwrap();
    site.visitor().get(&format!("/setup/{setup}")).expect(200);
    let (_admin, team) = (site.import("", FULL), site.team("a").signed_in());
    team.try_sign_in(&team.email, "a mistyped password");
    let sent = team.submit(run(BEST)).expect(201);
    team.settled(&sent.json());

    let log = site.log();
    let lines: Vec<Value> = log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let line = lines
        .iter()
        .find(|line| line["span"]["id"] == sent.header("x-request-id"))
        .unwrap();
    assert_eq!(
        json!([line["span"]["route"], line["status"], line["ms"].is_u64()]),
        json!([
            "POST /api/v1/competitions/{c}/tracks/{t}/phases/{p}/submissions",
            201,
            true
        ])
    );
    let session = team.cookies.lock().unwrap()["goldboard_session"].clone();
    for secret in [
        setup,
        &session,
        &team.csrf(),
        team.token.as_ref().unwrap(),
        PASSWORD,
        "mistyped",
        &team.email,
    ] {
        assert!(!log.contains(secret), "{secret}");
    }
}

#[test]
fn metrics_are_on_an_address_of_their_own() {
    let site = Site::start(&["--metrics-listen", "127.0.0.1:0", "--workers", "0"]);
    let url = site
        .greeting
        .split("Metrics are at ")
        .nth(1)
        .unwrap()
        .lines()
        .next()
        .unwrap();
    let admin = site.import("", FULL).signed_in();
    site.team("a").submit(run(BEST)).expect(201);
    admin.get("/metrics").expect(404);
    let report = site.visitor().at(url).get("").expect(200).text();
    for line in [
        r#"goldboard_jobs{queue="scoring",state="queued"} 1"#,
        r#"goldboard_request_seconds_count{route="POST /api/v1/competitions/{c}/teams",status="201"} 1"#,
        "goldboard_database_up 1",
    ] {
        assert_says(&report, line);
    }
}

#[test]
fn cookies_are_secure_behind_an_https_address_whatever_a_request_claims() {
    let cookie = |flags: &[&str], claim: &str| {
        let site = Site::start(flags);
        let visitor = site.visitor();
        let request = visitor
            .request(reqwest::Method::GET, "/signin")
            .header("x-forwarded-proto", claim);
        visitor.send(request).header("set-cookie").to_owned()
    };
    assert_says(
        &cookie(&["--public-url", "https://board.example.org"], "http"),
        "HttpOnly; SameSite=Lax; Secure",
    );
    assert_says(&cookie(&[], "https"), "HttpOnly; SameSite=Lax; Path");
}

#[test]
fn shells_get_completions() {
    for shell in ["bash", "zsh", "fish"] {
        assert_says(
            &ends_with(0, binary().args(["completions", shell])),
            "trusted-proxies",
        );
    }
}

#[test]
fn the_table_of_settings_has_every_flag_and_variable() {
    let (help, page) = (
        ends_with(0, binary().args(["serve", "--help"])),
        include_str!("../../../docs/operations.md"),
    );
    let names = regex_lite::Regex::new(r"--[a-z-]+|[A-Z]+_[A-Z_]+").unwrap();
    for name in names.find_iter(&help).map(|found| found.as_str()) {
        if name != "--help" && !name.starts_with("GOLDBOARD_MAX_") {
            assert!(page.contains(&format!("`{name}`")), "{name}");
        }
    }
}
