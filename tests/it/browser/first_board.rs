//! From an empty site to a ranked board, on the real DrugProt development set and real runs.

use std::path::Path;

use super::driver::Browser;
use crate::server::support::Site;

#[test]
#[ignore = "needs Chromium and ../shared/corpora"]
fn from_set_up_through_gold_and_uploads_to_the_ranked_board() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpora/drugprot");
    let development =
        |name: &str| corpus.join(format!("development/drugprot_development_{name}.tsv"));
    let mut site = Site::start(&[]);
    let organizer = Browser::open(&site, true);
    organizer
        .set_up(&site)
        .click("New competition")
        .fill("Title", "DrugProt")
        .tick("Full")
        .click("Create draft");

    // The wrong file in the wrong place is explained.
    for (gold, answer) in [
        ("abstracs", "There is a problem"),
        ("relations", "Does this look right?"),
    ] {
        organizer
            .choose("Gold relations", &development(gold))
            .choose("Entities", &development("entities"))
            .choose("Scored documents", &corpus.join("development/pmids.txt"))
            .choose("Abstracts", &development("abstracs"))
            .click("Check the files")
            .sees(answer);
    }
    assert_eq!(organizer.texts(".figures dd")[..3], ["3761", "750", "750"]);
    assert!(
        organizer
            .texts("#labels tr")
            .contains(&"INHIBITOR 1150".to_owned())
    );
    organizer
        .click("Use this version")
        .click("Go live")
        .sees("The competition is live");

    let (scripted, plain) = (Browser::open(&site, true), Browser::open(&site, false));
    let teams = [
        ("boe_baseline", &scripted, "365 231 3396"),
        ("boe_main_ents", &plain, "1104 3499 2657"),
        ("boe_extra_sents", &scripted, "983 5643 2778"),
        ("boe_main_ents_updated", &scripted, "1680 2108 2081"),
    ];
    for (name, browser, counts) in teams {
        browser
            .go("/c/drugprot/team")
            .click("Create an account")
            .sign_up(name)
            .fill("Team name", name)
            .click("Create team")
            .click("Submit a run");
        let file = corpus.join(format!("runs/{name}.tsv"));
        match name {
            "boe_baseline" => {
                browser.drop_file("dropped.tsv", &std::fs::read_to_string(file).unwrap())
            }
            _ => browser.choose("Your run", &file),
        };
        browser.click("Submit run").sees("negative-rows");
        assert!(browser.texts("tr.total")[0].ends_with(counts), "{name}");
        assert_eq!(browser.texts(".chart > svg .bar").len(), 13);
        browser.click("Sign out");
    }

    plain
        .sign_in("boe_baseline")
        .go("/c/drugprot/t/main/test/submit")
        .choose("Your run", &corpus.join("runs/wrong_split.tsv"));
    plain
        .click("Submit run")
        .sees("Rejected")
        .sees("another split")
        .click("Leaderboard");
    assert_eq!(
        plain.texts(".name"),
        [
            "boe_main_ents_updated",
            "boe_main_ents",
            "boe_extra_sents",
            "boe_baseline"
        ]
    );
    assert_eq!(
        plain.texts("td.value"),
        ["0.4451", "0.2640", "0.1893", "0.1675"]
    );
    assert_eq!(plain.click("Precision").texts(".name")[0], "boe_baseline");

    // A score that takes a while appears without a reload.
    site.restart(&["--workers", "0"]);
    let waiting = Browser::open(&site, true);
    waiting
        .sign_in("boe_baseline")
        .go("/c/drugprot/t/main/test/submit")
        .choose("Your run", &development("relations"));
    assert_eq!(waiting.click("Submit run").texts("#status"), ["Queued"]);
    site.spawn(&["worker"]);
    assert_eq!(waiting.texts(".figures dd")[0], "1.0000");
}

#[test]
#[ignore = "needs Chromium"]
fn an_organizer_picks_the_columns_of_a_gold_that_cannot_be_placed() {
    let gold = crate::server::presets::folder(&[(
        "gold.csv",
        "first,sort,last,note\n0,Drug,7,d1\n19,Harm,15,d1\n",
    )]);
    let site = Site::start(&[]);
    let organizer = Browser::open(&site, true);
    organizer
        .set_up(&site)
        .click("New competition")
        .fill("Title", "Notes")
        .click("Create draft")
        .click("BSC span tables");
    organizer
        .choose("Gold annotations", &gold.path().join("gold.csv"))
        .click("Check the files")
        .sees("Which column is which?");
    for (role, column) in [
        ("The document’s id", "note"),
        ("The label", "sort"),
        ("The start offset", "first"),
        ("The end offset", "last"),
    ] {
        organizer.select(role, column);
    }
    // The file and the columns stay chosen.
    organizer
        .click("Check the files")
        .sees("Keep the gold as it is?")
        .tick("Accept the rows with")
        .click("Check the files");
    organizer
        .sees("Does this look right?")
        .sees("label = \"sort\"");
}
