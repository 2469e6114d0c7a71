//! The two tutorials, followed as they are written.

use std::path::Path;
use std::process::Command;

use super::driver::Browser;
use crate::cli::output_of;
use crate::server::support::Site;

const ADDRESS: &str = "http://127.0.0.1:8080";

/// Runs a page's `sh` blocks in one shell, and looks in their output for each of its `text` blocks.
/// The test has started the site, so the block that would is left out.
fn follow(page: &str, site: &Site, token: &str) -> String {
    let blocks = |language: &'static str| {
        let fenced = page.split("```").skip(1).step_by(2);
        fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
    };
    let script = String::from_iter(blocks("sh").filter(|it| !it.starts_with("goldboard serve")));
    let script = script
        .replace(ADDRESS, &site.url())
        .replace("PASTE_YOUR_TOKEN", token);
    let binaries = Path::new(env!("CARGO_BIN_EXE_goldboard")).parent().unwrap();
    let mut shell = Command::new("sh");
    shell
        .args(["-ec", &script])
        .current_dir(site.folder.path())
        .env_clear()
        .env(
            "PATH",
            format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()),
        )
        .env("GOLDBOARD_DATA", site.data())
        .envs(site.env.clone());
    let output = output_of(&mut shell);
    assert_eq!(output.status, 0, "{}", output.stderr);
    for shown in blocks("text") {
        assert!(
            output.stdout.contains(shown),
            "{shown}\nis not in\n{}",
            output.stdout
        );
    }
    output.stdout
}

#[test]
#[ignore = "needs Chromium"]
fn the_organizers_tutorial_leads_to_published_results() {
    let site = Site::start(&["--public-url", ADDRESS]);
    follow(
        include_str!("../../../docs/tutorial-organizer.md"),
        &site,
        "",
    );
    let browser = Browser::open(&site, true);
    let link = site.greeting.lines().find(|line| line.contains("/setup/"));
    browser
        .resize(1180)
        .go(&link.unwrap().replace(ADDRESS, ""))
        .sign_up("organizer")
        .go("/")
        .click("Manage")
        .photograph("organizer-dashboard")
        .click("Sign out")
        .go("/c/side-effects")
        .click("Take part")
        .click("Create an account")
        .sign_up("participant")
        .fill("Team name", "Rash Decisions")
        .click("Create team")
        .click("Submit a run")
        .choose("Your run", &site.folder.path().join("baseline.csv"))
        .click("Submit run")
        .sees("0.4000")
        .click("Leaderboard")
        .photograph("organizer-board")
        .click("Sign out");
    browser
        .sign_in("organizer")
        .click("Manage")
        .click("Tracks and phases")
        .click("Test")
        .set("Deadline", "2021-01-01T23:59")
        .click("Save phase")
        .click("Dashboard")
        .click("Official results")
        .click("Finalise")
        .tick("I know")
        .click("Publish results")
        .sees("The results are published")
        .go("/c/side-effects/t/main/test")
        .sees("Official results")
        .photograph("organizer-results");
    assert_eq!(browser.texts("td.value")[0], "0.4000");
}

#[test]
#[ignore = "needs Chromium and Python"]
fn the_participants_tutorial_leads_to_a_scored_run() {
    let site = Site::start(&["--demo", "--public-url", ADDRESS]);
    let browser = Browser::open(&site, true);
    browser
        .resize(1180)
        .go("/c/demo")
        .click("Take part")
        .click("Create an account")
        .sign_up("participant")
        .fill("Team name", "Key Words")
        .click("Create team")
        .go("/account")
        .fill("Name of a new token", "Laptop")
        .click("Create token");
    let token = browser.texts(".secret").remove(0);
    browser
        .go("/c/demo/t/triage/practice/submit")
        .photograph("participant-submit");
    let printed = follow(
        include_str!("../../../docs/tutorial-participant.md"),
        &site,
        &token,
    );
    let page = printed.lines().find_map(|line| line.strip_prefix("page:"));
    browser
        .go(page.unwrap().trim())
        .sees("Keywords")
        .photograph("participant-run");
}
