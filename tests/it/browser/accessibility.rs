//! axe-core, over every kind of page.

use std::collections::BTreeSet;

use serde_json::json;

use super::driver::Browser;
use crate::programs::elsewhere::site_scored_elsewhere;
use crate::server::judged::site_with_verdicts;
use crate::server::support::*;
use crate::server::workshop::furnish;

/// Routes that answer with something other than a page.
const NO_PAGES: [&str; 21] = [
    "/{seal}",
    ".ics",
    ".bib",
    "/files/{key}",
    "/oidc",
    "/oidc/link",
    "/oidc/callback",
    ".csv",
    ".json",
    ".zip",
    "/file",
    "/program.log",
    "/program-report.html",
    "/{name}",
    "/{role}",
    "/bundle",
    "/silver",
    "/progress",
    "/healthz",
    "/readyz",
    "/metrics",
];

const RUN_AXE: &str = "return axe.run({resultTypes: ['violations']}).then(({violations}) => \
    violations.map((it) => `${it.id}: ${it.nodes[0].html} ${it.nodes[0].failureSummary}`))";

#[test]
#[ignore = "needs Chromium, axe-core and aiosmtpd"]
fn axe_finds_no_violation_on_any_kind_of_page() {
    let axe = std::env::var("GOLDBOARD_TEST_AXE")
        .expect("GOLDBOARD_TEST_AXE must be the path of axe.min.js");
    let axe = std::fs::read_to_string(axe).unwrap();
    let (mut seen, mut violations) = (BTreeSet::new(), Vec::new());
    let mut check = |browser: &Browser, pattern: &str, page: &str| {
        let found = browser
            .go(page)
            .script(&format!("{axe}\n{RUN_AXE}"), vec![]);
        violations.extend(
            found
                .as_array()
                .unwrap()
                .iter()
                .map(|it| format!("{page}: {it}")),
        );
        seen.insert(pattern.to_owned());
    };

    let empty = Site::start(&[]);
    let link = empty.greeting.lines().find(|line| line.contains("/setup/"));
    check(
        &Browser::open(&empty, true),
        "/setup/{secret}",
        link.unwrap(),
    );

    let judged = site_with_verdicts();
    check(
        Browser::open(&judged, true).sign_in("admin"),
        "/submissions/{id}/verdicts",
        "/submissions/1/verdicts",
    );

    let (rated, _) = site_scored_elsewhere();
    rated.team("a").score("One text");
    check(
        Browser::open(&rated, true).sign_in("admin"),
        "/c/{c}/manage/t/{t}/{p}/scores",
        "/c/c/manage/t/t/p/scores",
    );

    let smtp = Smtp::start();
    let workshop = Site::start(&smtp.flags());
    furnish(&workshop.import("", ""), &workshop.team("a"));
    let browser = Browser::open(&workshop, true);
    check(browser.go("/signup").sign_up("new"), "", "/account");
    check(
        browser.sign_in("a"),
        "/verify/{secret}",
        &smtp.wait_for_one("new@example.org", "Verify").link(),
    );
    for page in ["/c/c/team", "/c/c/ask", "/c/c/pages/programme"] {
        check(&browser, "", page);
    }
    for page in ["inbox", "pages", "questions", "announcements"] {
        check(browser.sign_in("admin"), "", &format!("/c/c/manage/{page}"));
    }
    drop(browser);

    let site = Site::start(&["--demo"]);
    let (browser, admin) = (
        Browser::open(&site, true),
        site.person_with("admin", &["--admin"]),
    );
    let (email, password) = demo_sign_in(&site, "Participant");
    let (team, demo) = (site.visitor(), "/api/v1/competitions/demo");
    team.try_sign_in(&email, &password).expect(303);
    let runs = zip(["1", "2"].map(|it| {
        (
            format!("{it}.tsv"),
            demo_text(&format!("runs/practice/off-target.{it}.tsv")),
        )
    }));
    team.upload("/c/demo/t/main/practice/submit", "file", runs, &[])
        .expect(303);
    let path_in = |answer: Answer| {
        answer.expect(201).json()["link"]
            .as_str()
            .unwrap()
            .replace(&site.url(), "")
    };
    let invitation = path_in(admin.post(
        &format!("{demo}/invitations"),
        json!({"email": "e@example.org", "as": "organizer"}),
    ));
    let reset = path_in(admin.post("/api/v1/users/1/reset-link", json!({})));

    check(&browser, "", "/nowhere");
    for (person, credentials, starts) in [
        (
            site.visitor(),
            None,
            vec!["/", "/forgot", &reset, &invitation],
        ),
        (team, Some((email, password)), vec!["/", "/batches/1"]),
        (
            admin.clone().signed_in(),
            Some((admin.email, PASSWORD.into())),
            vec!["/"],
        ),
    ] {
        if let Some((email, password)) = credentials {
            browser.sign_in_with(&email, &password);
        }
        for (pattern, page) in every_kind_of_page(&person, &starts) {
            check(&browser, &pattern, &page);
        }
    }

    assert!(violations.is_empty(), "{}", violations.join("\n"));
    let routes = routes();
    let pages = routes.lines().filter_map(|line| line.strip_prefix("GET "));
    let pages = pages
        .filter(|it| !it.starts_with("/api/") && !NO_PAGES.iter().any(|end| it.ends_with(end)));
    assert_eq!(
        Vec::from_iter(pages.filter(|it| !seen.contains(*it))),
        [""; 0]
    );
}
