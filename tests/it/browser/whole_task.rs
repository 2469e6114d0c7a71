//! A whole shared task, run from the browser alone.

use super::driver::Browser;
use crate::server::support::{Site, binary, demo_path, demo_text, zip};

fn load_gold(organizer: &Browser, set: &str) {
    organizer.go(&format!("/c/cup/manage/gold/{set}"));
    for (label, name) in [
        ("Gold relations", "relations.tsv"),
        ("Entities", "entities.tsv"),
        ("Abstracts", "abstracts.tsv"),
        ("Scored documents", "pmids.txt"),
    ] {
        let file = demo_path(&format!("{set}/{name}"));
        if file.exists() {
            organizer.choose(label, &file);
        }
    }
    organizer
        .click("Check the files")
        .sees("Does this look right?");
}

fn submit(team: &Browser, phase: &str, run: &str) {
    team.go(&format!("/c/cup/t/main/{phase}/submit"))
        .choose("Your run", &demo_path(&format!("runs/{phase}/{run}.tsv")))
        .click("Submit run");
}

#[test]
#[ignore = "needs Chromium"]
fn registration_practice_a_blind_test_a_correction_and_verified_official_results() {
    let site = Site::start(&[]);
    let scratch = |name: &str, bytes: Vec<u8>| {
        let path = site.folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        path
    };
    let (organizer, ada, bob) = (
        Browser::open(&site, true),
        Browser::open(&site, true),
        Browser::open(&site, false),
    );

    // The organizer prepares a practice phase, and a blind test whose abstracts include a background set.
    organizer
        .set_up(&site)
        .click("New competition")
        .fill("Title", "Cup")
        .tick("By approval")
        .tick("Blind")
        .click("Create draft");
    load_gold(&organizer, "test");
    assert_eq!(organizer.texts(".figures dd")[..3], ["89", "18", "24"]);
    organizer
        .click("Use this version")
        .click("Settings and pages")
        .fill("Terms", "Label nothing by hand.")
        .click("Save settings");
    organizer
        .click("Tracks and phases")
        .click("Test")
        .fill("Time zone", "AoE")
        .set("Opens", "2098-01-01T00:00")
        .set("Deadline", "2099-01-01T23:59");
    organizer
        .fill("Runs per team (", "5")
        .click("Save phase")
        .click("Add a phase")
        .fill("Title", "Practice")
        .tick("Full")
        .click("Save phase");
    load_gold(&organizer, "practice");
    organizer.click("Use this version").click("Go live");

    // Registration, with terms and approval.
    for (team, name) in [(&ada, "ada"), (&bob, "bob")] {
        team.go("/c/cup/team")
            .click("Create an account")
            .sign_up(name)
            .tick("I accept")
            .click("Ask to take part")
            .sees("waiting for an organizer");
        organizer.go("/c/cup/manage/people").click("Approve");
        team.go("/c/cup/team")
            .fill("Team name", &format!("Team {name}"))
            .click("Create team");
    }
    ada.go("/c/cup")
        .sees("2 Jan 2099, 11:59 UTC")
        .sees("1 Jan 2099, 23:59 AoE")
        .sees("your time");
    ada.click("Data")
        .sees("The files appear when this phase opens");

    // Practice.
    ada.go("/c/cup/t/main/practice/submit")
        .choose("Your run", &demo_path("sample-run.tsv"))
        .click("Check my file");
    ada.sees("sample-run.tsv is valid")
        .sees("did you mean INHIBITOR")
        .sees("0 used")
        .click("Submit run")
        .sees("0.7526");
    submit(&bob, "practice", "ligand-lovers.3");
    assert_eq!(
        bob.sees("0.8629").click("Leaderboard").texts(".name"),
        ["Team bob", "Team ada"]
    );

    // The blind test: five runs each, Bob's one by one and Ada's in a zip.
    organizer
        .go("/c/cup/manage/t/main/test")
        .set("Opens", "2020-01-01T00:00")
        .click("Save phase");
    let committed = ada
        .go("/c/cup/t/main/test")
        .sees("Scores are withheld")
        .texts(".commitment");
    for run in [
        "ligand-lovers.1",
        "ligand-lovers.2",
        "ligand-lovers.3",
        "off-target.1",
        "off-target.2",
    ] {
        submit(&bob, "test", run);
        assert!(!bob.sees("Its score is withheld").texts("main")[0].contains("F1"));
    }
    bob.go("/c/cup/t/main/test/submit")
        .sees("used all its runs")
        .sees("5 used, 0 left");
    let runs = [
        "kinase-crew.1",
        "kinase-crew.2",
        "paper-tigers.1",
        "paper-tigers.2",
        "paper-tigers.3",
    ];
    let archive = scratch(
        "runs.zip",
        zip(runs.map(|run| {
            (
                format!("{run}.tsv"),
                demo_text(&format!("runs/test/{run}.tsv")),
            )
        })),
    );
    ada.go("/c/cup/t/main/test/submit")
        .choose("Your run", &archive)
        .click("Submit run")
        .sees("holds 5 runs")
        .click("Submit the chosen runs");
    ada.go("/c/cup/t/main/test/submit").sees("5 used, 0 left");

    // The gold turns out to agree with one of Bob's runs, which moves him up.
    let corrected = scratch(
        "corrected.tsv",
        demo_text("runs/test/ligand-lovers.3.tsv").into_bytes(),
    );
    organizer
        .go("/c/cup/manage/gold/test")
        .choose("Gold relations", &corrected)
        .click("Check the files")
        .sees("Gold items added: 22");
    assert_eq!(
        organizer
            .sees("Gold items removed: 14")
            .texts(".moves tbody tr")[0],
        "Team bob 2 0.8065 1 1.0000 Up 1"
    );
    organizer
        .fill("Reason", "Relabelled after review")
        .click("Apply correction")
        .sees("version 2 is in use");
    let commitments = ada
        .go("/c/cup/t/main/test")
        .sees("Relabelled after review")
        .texts(".commitment");
    assert_eq!((commitments.len(), &commitments[0]), (2, &committed[0]));

    // Finalise, review in private, publish.
    organizer
        .go("/c/cup/manage/t/main/test/results")
        .sees("It is too early to finalise");
    organizer
        .go("/c/cup/manage/t/main/test")
        .set("Deadline", "2021-01-01T23:59")
        .click("Save phase");
    assert_eq!(
        organizer
            .go("/c/cup/manage/t/main/test/results")
            .click("Finalise")
            .texts(".name"),
        ["Team bob", "Team ada"]
    );
    ada.go("/c/cup/t/main/test").sees("Scores are withheld");
    organizer
        .tick("Per type")
        .tick("I know")
        .click("Publish results")
        .sees("The results are published");
    assert_eq!(
        ada.go("/c/cup/t/main/test")
            .sees("Official results")
            .texts("td.value")[0],
        "1.0000"
    );
    let seal = ada.texts(".seal").remove(0);
    assert_eq!(
        ada.click("Your results sheet")
            .sees("Median of teams")
            .texts(".figures dd"),
        ["2 of 2", "0.6878", "5"]
    );

    let verified = binary()
        .arg("verify")
        .arg(organizer.download("Download the whole bundle"))
        .args(["--seal", &seal])
        .output()
        .unwrap();
    let said = String::from_utf8(verified.stdout).unwrap();
    assert!(
        verified.status.success() && said.contains("all 10 runs") && said.contains(&commitments[1]),
        "{said}"
    );
}
