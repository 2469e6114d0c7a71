//! The browser does what the person saw and meant, once.

use std::fs;
use std::time::Duration;

use serde_json::json;

use super::driver::Browser;
use crate::operation::support::Relay;
use crate::server::support::*;
use crate::server::teams::invite;

const SUBMIT: &str = "/c/c/t/t/p/submit";

/// Without JavaScript, no page can keep a file chosen.
fn check_mend_replace_and_submit(open: fn(&Site) -> Browser, keeps_files: bool) {
    let (site, _) = Site::with_phase("runs = 2");
    let (team, browser) = (site.team("a"), open(&site));
    let file = site.folder.path().join("run.tsv");
    fs::write(&file, run(GOOD) + BROKEN).unwrap();
    browser
        .sign_in("a")
        .go(SUBMIT)
        .choose("Your run", &file)
        .click("Check my file")
        .sees("run.tsv would be rejected");
    fs::write(&file, run(GOOD)).unwrap();
    browser
        .choose("Your run", &file)
        .click("Check my file")
        .sees("run.tsv is valid");

    // It changes once more, while it is still chosen. A browser notices by the file's time.
    let longer = run(BEST) + &"\n".repeat(5000);
    fs::write(&file, &longer).unwrap();
    let later = std::time::SystemTime::now() + Duration::from_secs(5);
    fs::File::open(&file).unwrap().set_modified(later).unwrap();
    if keeps_files {
        browser.press("Submit run");
        browser.sees("run.tsv has changed since you chose it");
    }
    browser
        .choose("Your run", &file)
        .click("Submit run")
        .sees("safely stored");
    assert_eq!(team.get("/api/v1/submissions/1/file").text(), longer);

    team.score(run(GOOD));
    fs::write(&file, run(POOR)).unwrap();
    browser
        .go(SUBMIT)
        .select("Run to replace", "run.tsv (no. 1)")
        .choose("Your run", &file)
        .click("Check my file")
        .sees("is valid");
    if !keeps_files {
        browser.choose("Your run", &file);
    }
    browser
        .click("Submit run")
        .sees("This run replaces “run.tsv” (no. 1)");
    assert_eq!(
        [1, 2, 3].map(|id| team.settled(&json!({"id": id}))["withdrawn"].take()),
        [true, false, false]
    );
}

#[test]
#[ignore = "needs Chromium"]
fn check_mend_replace_and_submit_in_chromium() {
    check_mend_replace_and_submit(|site| Browser::open(site, true), true);
}

#[test]
#[ignore = "needs Chromium"]
fn check_mend_replace_and_submit_without_javascript() {
    check_mend_replace_and_submit(|site| Browser::open(site, false), false);
}

#[test]
#[ignore = "needs Firefox"]
fn check_mend_replace_and_submit_in_firefox() {
    check_mend_replace_and_submit(Browser::firefox, true);
}

#[test]
#[ignore = "needs Chromium"]
fn two_organizers_at_once_lose_nothing() {
    let (site, admin) = Site::with_phase("");
    site.person_with("bob", &["--admin"]);
    let (ada, bob) = (Browser::open(&site, true), Browser::open(&site, true));
    ada.sign_in("admin")
        .go("/c/c/manage/settings")
        .fill("Overview", "Ada’s overview");
    bob.sign_in("bob")
        .go("/c/c/manage/settings")
        .fill("Rules", "Bob’s rules")
        .click("Save settings");
    ada.click("Save settings")
        .sees("Rules is now “Bob’s rules”")
        .click("Save settings");
    let saved = admin.read(C);
    assert_eq!(
        [&saved["overview"], &saved["rules"]],
        ["Ada’s overview", "Bob’s rules"]
    );

    for (organizer, (name, _)) in [(&ada, BEST), (&bob, POOR)] {
        let file = demo_path(&format!("runs/test/{name}.tsv"));
        organizer
            .go("/c/c/manage/gold/test")
            .choose("Gold relations", &file)
            .click("Check the files")
            .sees("Apply this correction?");
    }
    ada.fill("Reason", "Read twice")
        .click("Apply correction")
        .sees("Version 3 is the draft now")
        .sees("Read twice");
}

#[test]
#[ignore = "needs Chromium"]
fn double_clicks_on_a_slow_site_do_each_thing_once() {
    let (site, admin) = Site::with_phase("");
    let team = site.team("a");
    let relay = Relay::to(site.url().trim_start_matches("http://"));
    let browser = Browser::open(&site, true).through(&relay.address);
    let twice = |words| {
        relay.delay_answers(Duration::from_millis(900));
        browser.double_click(words);
        relay.delay_answers(Duration::ZERO);
        &browser
    };
    browser
        .go("/signup")
        .fill("Your name", "Ada")
        .fill("E-mail", "ada@example.org")
        .fill("Password", PASSWORD);
    twice("Create account").go(&invite(&team, "ada@example.org", "member").replace("/api/v1", ""));
    twice("Accept as ada@example.org")
        .sees("Members")
        .back()
        .sees("Members");

    browser
        .go(SUBMIT)
        .choose("Your run", &demo_path("runs/test/kinase-crew.2.tsv"));
    twice("Submit run")
        .sees("safely stored")
        .reload()
        .sees("safely stored");
    assert_eq!(admin.read(&format!("{C}/submissions"))["total"], 1);

    browser
        .go("/account")
        .fill("Current password", PASSWORD)
        .fill("New password", "another long one");
    twice("Change password")
        .sees("You sign in as ada@example.org")
        .fill("Name of a new token", "Laptop");
    twice("Create token")
        .sees("Copy your new token now")
        .reload();
    assert_eq!(browser.texts("main")[0].matches("Laptop").count(), 1);
}

#[test]
#[ignore = "needs Chromium"]
fn a_long_team_name_leaves_the_scores_on_a_phones_screen() {
    let (site, _) = Site::with_phase("disclosure = 'total'");
    let team = site.team("a");
    team.patch(
        &format!("{C}/team"),
        json!({"name": "Universitätsklinikum".repeat(3)}),
    )
    .expect(200);
    team.score(run(BEST));
    let browser = Browser::open(&site, true);
    browser.resize(390).go("/c/c/t/t/p");
    let overhang =
        "return document.querySelector('td.value').getBoundingClientRect().right - innerWidth";
    assert!(browser.script(overhang, vec![]).as_f64().unwrap() <= 0.0);

    let file = site.folder.path().join("run.tsv");
    fs::write(&file, BROKEN).unwrap();
    browser
        .sign_in("a")
        .go(SUBMIT)
        .choose("Your run", &file)
        .click("Check my file");
    let overhang = "return document.documentElement.scrollWidth - innerWidth";
    assert!(browser.script(overhang, vec![]).as_f64().unwrap() <= 0.0);
}
