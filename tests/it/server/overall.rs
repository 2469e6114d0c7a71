//! The overall board follows from the tracks' boards, and tells nothing that they withhold.

use serde_json::{Value, json};

use super::presets::folder;
use super::results::publish_phase;
use super::support::*;

const OVERALL: &str = "/api/v1/competitions/c/overall";
const DOCUMENTS: usize = 30;

fn phase(track: &str) -> String {
    format!("{C}/tracks/{track}/phases/test")
}

/// Each track has ids of its own. The first `right` of them are labelled yes, as all are in the gold.
fn labels(track: &str, right: usize) -> String {
    let label = |id| if id < right { "yes" } else { "no" };
    (0..DOCUMENTS)
        .map(|id| format!("{track}{id},{}\n", label(id)))
        .collect()
}

/// Tracks `x` and `y`, ranked by accuracy. `y_rest` goes after the first keys of the phase of `y`.
fn site(top: &str, y_rest: &str, y_gold: &str) -> (Site, Person) {
    let file = format!(
        "slug = 'c'\n{top}\n\
         [[tracks]]\nslug = 'x'\n[[tracks.phases]]\nslug = 'test'\ntask = 'x'\ndisclosure = 'total'\n\
         [[tracks]]\nslug = 'y'\n[[tracks.phases]]\nslug = 'test'\ntask = 'y'\n{y_rest}\n"
    );
    let task = "preset = 'classification'\nlabels = ['yes', 'no']\n[files]\ngold = 'gold.csv'\n";
    let files = folder(&[
        ("competition.toml", &file),
        ("x/task.toml", task),
        ("x/gold.csv", &labels("x", DOCUMENTS)),
        ("y/task.toml", task),
        ("y/gold.csv", y_gold),
    ]);
    let site = Site::start(&[]);
    site.admin(&["import", files.path().to_str().unwrap()]);
    let admin = site.person_with("admin", &["--admin"]);
    (site, admin)
}

fn send(team: &Person, track: &str, right: usize) -> Value {
    let path = format!("{}/submissions", phase(track));
    let sent = team.upload(&path, "file", labels(track, right), &[]);
    team.settled(&sent.expect(201).json())
}

/// Accuracy in x and y: a has 0.8 and 0.4, b has 0.6 and 0.9, and c has 0.9 and no run.
fn play(site: &Site, admin: &Person) -> [Person; 3] {
    let teams = ["a", "b", "c"].map(|name| site.team(name));
    for (team, track, right) in [
        (0, "x", 24),
        (0, "y", 12),
        (1, "x", 18),
        (1, "y", 27),
        (2, "x", 27),
        (0, "x", 3),
    ] {
        send(&teams[team], track, right);
    }
    eventually("scoring", || {
        (admin.read(&format!("{C}/jobs"))["total"] == 0).then_some(())
    });
    teams
}

fn played(top: &str, y_rest: &str) -> (Site, Person, [Person; 3]) {
    let (site, admin) = site(top, y_rest, &labels("y", DOCUMENTS));
    let teams = play(&site, &admin);
    (site, admin, teams)
}

fn board(person: &Person) -> Value {
    let board = person.read(OVERALL);
    let rows = board["rows"].as_array().unwrap().iter();
    rows.map(|row| json!([row["rank"], row["team"], row["value"]]))
        .collect()
}

fn pack(admin: &Person, track: &str) -> std::collections::BTreeMap<String, String> {
    let path = format!("{}/overview.zip", phase(track));
    unzip(&admin.get(&path).expect(200).bytes)
}

#[test]
fn it_is_off_until_an_organizer_chooses_its_rules() {
    let (site, admin, _) = played("", "disclosure = 'total'");
    let (visitor, admin) = (site.visitor(), admin.signed_in());
    visitor.get(OVERALL).expect(404);
    assert!(!visitor.get("/c/c").text().contains("/c/c/overall"));
    assert!(!pack(&admin, "x").contains_key("tables/overall.csv"));

    let form = admin.open_form("/c/c/manage/settings", "/settings");
    form.with("overall", "mean-score").send().expect(303);
    assert!(visitor.get("/c/c").text().contains("/c/c/overall"));
    assert_eq!(
        board(&visitor),
        json!([[1, "b", 0.75], [2, "a", 0.6], [3, "c", 0.45]])
    );
    let page = visitor.get("/c/c/overall").says("counts 0 there");
    assert_eq!(
        page.select("tbody tr:last-child td"),
        ["3", "0.4500", "0.9000 rank 1", "– counts as 0.0000"]
    );
    assert_eq!(
        visitor.get("/c/c/overall.csv").text(),
        "\u{feff}rank,team,affiliation,value,value_x,rank_x,counted_x,value_y,rank_y,counted_y\n\
         1,b,,0.75,0.6,3,0.6,0.9,1,0.9\n2,a,,0.6,0.8,2,0.8,0.4,2,0.4\n3,c,,0.45,0.9,1,0.9,,,0\n"
    );
    assert!(
        pack(&admin, "x")["tables/overall.md"]
            .contains("| 1 | b | 0.7500 | 0.6000 | 3 | 0.9000 | 1 |")
    );

    admin.patch(C, json!({"overall": "mean-rank"})).expect(200);
    assert_eq!(
        board(&visitor),
        json!([[1, "a", 2.0], [1, "b", 2.0], [1, "c", 2.0]])
    );
    admin
        .patch(C, json!({"overall_missing": "unranked"}))
        .expect(200);
    assert_eq!(board(&visitor)[2], json!([null, "c", null]));
    visitor.get("/c/c/rules").says("gets no overall rank");

    let form = admin.open_form("/c/c/manage/phases", "/tracks/y");
    form.with("skip_overall", "on").send().expect(303);
    assert_eq!(
        board(&visitor),
        json!([[1, "c", 1.0], [2, "a", 2.0], [3, "b", 3.0]])
    );
    assert!(!pack(&admin, "y").contains_key("tables/overall.csv"));

    let export = admin.get(&format!("{C}/export")).expect(200).bytes;
    admin
        .upload("/import", "file", export, &[("slug", "copy")])
        .expect(303);
    let copy = admin.read("/api/v1/competitions/copy/overall");
    assert_eq!(
        (&copy["rules"], copy["tracks"].as_array().unwrap().len()),
        (&json!({"by": "mean-rank", "missing": "unranked"}), 1)
    );

    admin
        .patch(C, json!({"overall_phase": "practice"}))
        .expect(200);
    visitor.get("/c/c/overall").says("No track counts yet");
}

#[test]
fn only_runs_that_have_a_rank_count() {
    let (_site, admin, [a, b, _]) = played("overall = 'mean-score'", "disclosure = 'total'");
    let mark = |run: Value, standing: &str| {
        let path = format!("/api/v1/submissions/{}/standing", run["id"]);
        let marked = admin.put(&path, json!({"standing": standing, "reason": "Checked"}));
        assert!(marked.status < 300, "{}", marked.text());
    };
    let before = board(&a);
    for standing in ["baseline", "late", "hidden", "disqualified"] {
        let run = send(&a, "y", DOCUMENTS);
        assert_eq!(board(&a)[0], json!([1, "a", 0.9]));
        mark(run, standing);
        assert_eq!(board(&a), before, "{standing}");
    }
    b.post("/api/v1/submissions/4/withdraw", json!({}));
    assert_eq!(board(&a)[2], json!([3, "b", 0.3]));
}

#[test]
fn anonymous_teams_stay_so_and_published_results_stay_frozen() {
    let top = "overall = 'mean-score'\naliases = true";
    let (site, admin, [a, ..]) = played(top, "disclosure = 'total'");
    let names = |person: &Person| -> Value {
        let rows = board(person);
        (rows.as_array().unwrap().iter().map(|row| row[1].clone())).collect()
    };
    assert_eq!(names(&a), json!(["Anonymous 2", "a", "Anonymous 3"]));
    assert_eq!(names(&site.visitor())[1], "Anonymous 1");
    assert_eq!(names(&admin), json!(["b", "a", "c"]));
    assert!(pack(&admin, "x")["tables/overall.csv"].contains("\n1,Anonymous 2,0.75,"));

    publish_phase(&admin, &phase("x"), "total");
    assert_eq!(a.read(OVERALL)["official"], false);
    publish_phase(&admin, &phase("y"), "total");
    let official = a.read(OVERALL);
    assert_eq!(official["official"], true);
    let hide = json!({"standing": "hidden", "reason": "Too late"});
    let marked = admin.put("/api/v1/submissions/4/standing", hide);
    assert!(marked.status < 300, "{}", marked.text());
    assert_eq!(a.read(OVERALL), official);
}

/// What a team and a visitor can get of the overall board, and what the pack of `x` says of it.
fn told(site: &Site, admin: &Person, team: &Person) -> Vec<String> {
    let mut told = Vec::new();
    for person in [team, &site.visitor()] {
        told.push(person.get("/c/c/overall").expect(200).main());
        for path in [OVERALL, "/c/c/overall.csv", "/c/c/overall.json"] {
            told.push(person.get(path).expect(200).text());
        }
    }
    told.extend(pack(admin, "x").remove("tables/overall.csv"));
    told
}

/// Two servers whose gold of `y` differs in the label of one document give the same answers, until
/// `change` makes the phase show the difference.
fn assert_hides(y_rest: &str, document: usize, change: impl Fn(&Person)) {
    let gold = labels("y", DOCUMENTS);
    let other = gold.replace(&format!("y{document},yes"), &format!("y{document},no"));
    let worlds = [gold, other].map(|gold| {
        let top = "overall = 'mean-score'\nsplit_seeds = { y = 'seed' }";
        let (site, admin) = site(top, y_rest, &gold);
        let [team, ..] = play(&site, &admin);
        (site, admin, team)
    });
    let answers = || (worlds.each_ref()).map(|(site, admin, team)| told(site, admin, team));
    let [first, second] = answers();
    assert_eq!(first, second);
    worlds.iter().for_each(|(_, admin, _)| change(admin));
    let [first, second] = answers();
    assert_ne!(first, second);
}

#[test]
fn a_blind_track_withholds_the_whole_board() {
    assert_hides("disclosure = 'blind'", 0, |admin| {
        assert_ne!(board(admin), json!([]));
        assert!(pack(admin, "x")["README.md"].contains("The overall board is left out"));
        publish_phase(admin, &phase("y"), "total");
    });
}

#[test]
fn a_private_part_counts_only_once_it_is_published() {
    let is_private = |id: &usize| {
        let hash = <sha2::Sha256 as sha2::Digest>::digest(format!("seed\ny{id}"));
        u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]) % 100 < 50
    };
    let private = (0..DOCUMENTS).find(is_private).unwrap();
    assert_hides(
        "disclosure = 'total'\nprivate_percent = 50",
        private,
        |admin| {
            publish_phase(admin, &phase("y"), "total");
        },
    );
}

#[test]
fn digits_that_a_track_rounds_away_stay_hidden() {
    // One document more or less moves 0.4 to 0.4333, and 0.9 to 0.9333.
    assert_hides("disclosure = 'total'\ndecimals = 1", 29, |admin| {
        admin.patch(&phase("y"), json!({"decimals": 2})).expect(200);
    });
}

#[test]
fn a_test_on_the_same_gold_holds_the_board_back() {
    let later = "disclosure = 'full'\n[[tracks]]\nslug = 'z'\nskip_overall = true\n\
                 [[tracks.phases]]\nslug = 'test'\ntask = 'y'";
    assert_hides(later, 0, |admin| publish_phase(admin, &phase("z"), "total"));
}
