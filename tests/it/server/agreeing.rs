//! Every page and download says the same about one fact.

use serde_json::json;

use super::gold::{VERSIONS, correct};
use super::results::publish;
use super::support::*;

const TWO_TRACKS: &str = "[[tracks]]\nslug = 'large'\n[[tracks.phases]]\nslug = 'p'\ntask = 'test'";

fn add_baseline(admin: &Person) {
    let team = admin
        .post(
            &format!("{C}/memberless-teams"),
            json!({"name": "Organizers"}),
        )
        .expect(201)
        .json();
    let fields = [
        ("standing", "baseline"),
        ("reason", "Ours"),
        ("name", "Simple"),
    ];
    let sent = admin.upload(
        &format!("{P}/teams/{}/submissions", team["id"]),
        "file",
        run(POOR),
        &fields,
    );
    admin.settled(&sent.expect(201).json());
}

#[test]
fn a_mark_on_a_team_reaches_its_runs_everywhere() {
    let (site, admin) = Site::with_phase("disclosure = 'total'");
    let (team, admin) = (site.team("a").signed_in(), admin.signed_in());
    let sent = team.score(run(BEST));
    admin
        .put(
            &format!("{C}/teams/1/standing"),
            json!({"standing": "disqualified", "reason": "Two accounts"}),
        )
        .expect(204);
    let shown = team.settled(&sent);
    assert_eq!(
        [&shown["standing"], &shown["own_standing"]],
        ["disqualified", "regular"]
    );
    team.get("/submissions/1")
        .says("marked the whole team")
        .says("Two accounts");
    admin.get("/c/c/manage/runs").says("Disqualified");
    assert!(unzip(&admin.get(&format!("{C}/runs.zip")).bytes)["runs.csv"].contains("disqualified"));
}

#[test]
fn after_a_correction_to_published_gold_a_run_says_which_version_its_score_is_on() {
    let (site, admin) = Site::with_phase("");
    let (team, admin) = (site.team("a").signed_in(), admin.signed_in());
    let sent = admin.settled(&team.score(run(GOOD)));
    publish(&admin, "full");
    correct(&admin, &run(GOOD));
    assert_eq!(admin.settled(&sent)["value"], 1.0);
    assert_eq!(team.settled(&sent)["value"], f1(GOOD));
    let published = format!("The published score is {:.4}", f1(GOOD));
    admin
        .get("/submissions/1")
        .says("These scores are on version 2")
        .says(&published);
    team.get("/submissions/1")
        .says("appear with the next edition");
    admin
        .get("/c/c/manage")
        .says("The published board of “P” is frozen");
    admin
        .get("/c/c/manage/runs")
        .says("here are on gold version 2");
    admin
        .get("/c/c/manage/t/t/p/analysis/audit")
        .says("This page is on gold version 1");
}

#[test]
fn a_blind_run_that_a_correction_makes_unscorable_is_listed_and_gives_its_slot_back() {
    let (site, admin) = Site::with_phase("runs = 1");
    let (team, admin) = (site.team("a").signed_in(), admin.signed_in());
    let sent = team.score(run(GOOD));
    let practice = [
        "task.toml",
        "relations.tsv",
        "entities.tsv",
        "abstracts.tsv",
    ];
    let mut files = Vec::from(practice.map(|name| (name, demo_text(&format!("practice/{name}")))));
    let ids = demo_text("practice/abstracts.tsv")
        .lines()
        .map(|it| format!("{}\n", &it[..9]))
        .collect();
    files[0].1 += "documents = 'pmids.txt'\n";
    files.push(("pmids.txt", ids));
    admin
        .upload(VERSIONS, "archive", zip(files), &[])
        .expect(201);
    let review = eventually("rescoring", || {
        Some(admin.read(&format!("{VERSIONS}/2"))).filter(|it| it["runs_to_rescore"] == 0)
    });
    assert!(
        review["unscorable"][0]["reason"]
            .as_str()
            .unwrap()
            .contains("another split")
    );
    admin
        .get("/c/c/manage/gold/test/2")
        .says("Runs that are not valid under this version");
    assert_eq!(team.settled(&sent)["status"], "accepted");

    admin
        .post(
            &format!("{VERSIONS}/2/apply"),
            json!({"reason": "Wrong split"}),
        )
        .expect(204);
    for person in [&team, &admin] {
        assert_eq!(person.settled(&sent)["status"], "unscorable");
        person
            .get("/submissions/1")
            .says("its slot is free again")
            .says("another split");
    }
    assert_eq!(team.read(P)["allowance"]["left"], 1);
    admin
        .get("/c/c/manage")
        .says("Runs that are no longer valid");
}

#[test]
fn published_results_stay_visible_and_a_sheet_says_what_ranks_and_why_not() {
    let (site, admin) = Site::with_phase("rank_by = 'recall'");
    let (a, b, admin) = (
        site.team("a").signed_in(),
        site.team("b").signed_in(),
        admin.signed_in(),
    );
    admin.settled(&a.score(run(BEST)));
    admin.settled(&b.score(run(GOOD)));
    admin
        .put(
            "/api/v1/submissions/2/standing",
            json!({"standing": "late", "reason": "Mailed"}),
        )
        .expect(204);
    publish(&admin, "total");
    admin
        .patch(P, json!({"disclosure": "blind"}))
        .refused(422, "invalid");
    assert!(
        a.get("/c/c/t/t/p/sheet")
            .main()
            .to_lowercase()
            .contains("recall")
    );
    assert_eq!(a.read(&format!("{P}/sheet"))["value"], rounded(77.0 / 89.0));
    b.get("/c/c/t/t/p/sheet")
        .says("Late runs are listed without a rank");
    for page in ["/c/c/manage/t/t/p", "/c/c/manage/teams/1", "/submissions/1"] {
        admin
            .get(page)
            .says("is frozen, since its results are published");
    }
}

#[test]
fn an_ensemble_is_scored_by_the_figure_that_ranks_the_phase() {
    let (site, admin) = Site::with_phase("rank_by = 'precision'");
    for (name, sent) in [("a", BEST), ("b", GOOD), ("c", POOR)] {
        admin.settled(&site.team(name).score(run(sent)));
    }
    let ensemble = admin.read(&format!("{P}/ensemble"));
    let thresholds = ensemble["thresholds"].as_array().unwrap();
    assert_eq!(thresholds.len(), 3);
    for threshold in thresholds {
        assert_eq!(
            threshold["value"],
            threshold["measures"]["relations"]["micro"]["precision"]
        );
    }
}

#[test]
fn a_review_counts_each_measures_gold() {
    let (_site, admin) = Site::with_task(&demo_path("spans"), "");
    let figures = admin
        .signed_in()
        .get("/c/c/manage/gold/test/1")
        .select(".figures div");
    let gold = demo_text("spans/gold.pubtator");
    let relations = gold.matches("\tCID\t").count();
    let mentions = gold.matches("\tChemical\t").count() + gold.matches("\tDisease\t").count();
    for count in [relations, mentions] {
        assert!(
            figures
                .iter()
                .any(|it| it.starts_with("Gold") && it.ends_with(&count.to_string())),
            "{count} {figures:?}"
        );
    }
}

#[test]
fn the_organizers_baseline_is_in_a_corrections_preview_and_has_no_alias() {
    let site = Site::start(&[]);
    let admin = site.import("aliases = true", "disclosure = 'total'");
    site.team("a").score(run(GOOD));
    add_baseline(&admin);
    let board = site.visitor().board();
    assert_eq!([&board[0][1], &board[1][1]], ["Anonymous 1", "Organizers"]);
    admin.upload(VERSIONS, "gold", run(BEST), &[]).expect(201);
    let review = eventually("rescoring", || {
        Some(admin.read(&format!("{VERSIONS}/2"))).filter(|it| it["runs_to_rescore"] == 0)
    });
    assert_eq!(
        review["moves"][0]["teams"][1]["team"],
        "Organizers · Simple"
    );
}

#[test]
fn organizers_and_teams_see_one_interval() {
    let (site, admin) = Site::with_phase("disclosure = 'total'");
    let (team, admin) = (site.team("a").signed_in(), admin.signed_in());
    for sent in [BEST, GOOD, POOR] {
        let sent = team.score(run(sent));
        let interval = &admin.settled(&sent)["interval"];
        for person in [&team, &admin] {
            let page = person.get(&format!("/submissions/{}", sent["id"]));
            page.says(&format!("{:.4}", interval["low"].as_f64().unwrap()))
                .says(&format!("{:.4}", interval["high"].as_f64().unwrap()));
        }
    }
}

#[test]
fn an_archive_of_several_runs_is_checked_and_previewed_as_what_it_is() {
    let (site, admin) = Site::with_phase(&format!("runs = 1\n{TWO_TRACKS}"));
    let team = site.team("a").signed_in();
    let by_track = zip([("t/run.tsv", run(BEST)), ("large/run.tsv", run(GOOD))]);
    let preview = team.follow(team.upload("/c/c/t/t/p/submit", "file", by_track, &[]));
    assert!(!preview.main().contains("ignored"), "{}", preview.main());

    let three = zip([
        ("a.tsv", run(BEST)),
        ("b.tsv", run(GOOD)),
        ("c.tsv", run(POOR)),
    ]);
    let checked = admin
        .signed_in()
        .upload("/c/c/t/t/p/check", "file", &three, &[]);
    assert_eq!(
        checked.select(".callout h2"),
        ["a.tsv is valid", "b.tsv is valid", "c.tsv is valid"]
    );

    team.follow(team.upload("/c/c/t/t/p/submit", "file", &three, &[]))
        .says("1 slot left");
    let refused = team.form("/batches/2", &[("entries", "a.tsv"), ("entries", "c.tsv")]);
    assert_eq!(
        refused
            .expect(409)
            .attributes("[name=entries][checked]", "value"),
        ["a.tsv", "c.tsv"]
    );
}
