//! Uncertainty, comparisons, errors, and the organizers' analyses.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::results::publish;
use super::support::*;

/// Submissions 1 and 2 are a's (POOR, GOOD), 3 is b's (BEST) and 4 is c's (POOR).
fn played(settings: &str) -> (Site, Person, [Person; 3]) {
    let (site, admin) = Site::with_phase(settings);
    let teams = ["a", "b", "c"].map(|name| site.team(name));
    for (team, sent) in [(0, POOR), (0, GOOD), (1, BEST), (2, POOR)] {
        teams[team].score(run(sent));
    }
    eventually("an empty queue", || {
        (admin.read(&format!("{C}/jobs"))["total"] == 0).then_some(())
    });
    (site, admin, teams)
}

fn analysed(person: &Person) -> Vec<Value> {
    eventually("the board's analysis", || {
        let board = person.read(&format!("{P}/leaderboard"));
        (board["analysis"] == "ready").then(|| board["rows"].as_array().unwrap().clone())
    })
}

fn comparison(person: &Person, a: u32, b: u32) -> Answer {
    person.get(&format!("{P}/comparison?a={a}&b={b}"))
}

fn numbers(json: &Value) -> Vec<f64> {
    match json {
        Value::Object(object) => object.values().flat_map(numbers).collect(),
        other => other.as_f64().into_iter().collect(),
    }
}

/// A run's or the gold's relations on the scored documents.
fn relations(text: &str) -> BTreeSet<String> {
    let scored = demo_text("test/pmids.txt");
    let rows = text.lines().filter(|row| scored.contains(&row[..9]));
    rows.filter(|row| !row.contains("NO_RELATION") && !row.contains("INHIBTOR"))
        .map(str::to_owned)
        .collect()
}

#[test]
fn the_board_says_which_teams_cannot_be_told_apart_and_follows_changes() {
    let (site, admin, [a, ..]) = played("disclosure = 'total'");
    let firmness = |rows: &[Value]| {
        json!(
            rows.iter()
                .map(|row| json!([row["team"], row["ranks"], row["groups"]]))
                .collect::<Vec<_>>()
        )
    };
    let rows = analysed(&site.visitor());
    assert_eq!(
        firmness(&rows),
        json!([
            ["b", [1, 2], ["a"]],
            ["a", [1, 2], ["a"]],
            ["c", [3, 3], ["b"]]
        ])
    );
    for row in &rows {
        let [low, value, high] = [
            &row["interval"]["low"],
            &row["value"],
            &row["interval"]["high"],
        ]
        .map(|it| it.as_f64().unwrap());
        assert!(
            low < value && value < high && high - low < 0.4 && low == rounded(low),
            "{row}"
        );
    }
    assert_eq!(
        site.visitor().get("/c/c/t/t/p").select("td.groups"),
        ["a", "a", "b"]
    );

    a.post("/api/v1/submissions/2/withdraw", json!({}))
        .expect(204);
    let after = json!([
        ["b", [1, 1], ["a"]],
        ["a", [2, 3], ["b"]],
        ["c", [2, 3], ["b"]]
    ]);
    assert_eq!(firmness(&analysed(&a)), after);
    publish(&admin, "total");
    assert_eq!(firmness(&analysed(&a)), after);
}

#[test]
fn a_comparison_shows_what_the_disclosure_level_allows() {
    let (site, admin, [a, b, _]) = played("");
    comparison(&a, 1, 2).expect(403);

    admin.patch(P, json!({"disclosure": "total"})).expect(200);
    let shown = comparison(&a, 2, 1).expect(200).json();
    assert_eq!(shown["difference"], rounded(f1(GOOD) - f1(POOR)));
    assert!(shown["p_value"].as_f64() < Some(0.01));
    assert_eq!(
        (
            &shown["labels"],
            shown.get("documents"),
            &shown["only_a_right"]
        ),
        (&json!({}), None, &Value::Null)
    );
    assert!(
        numbers(&shown["interval"])
            .iter()
            .all(|&end| end == rounded(end))
    );
    assert_eq!(comparison(&a, 1, 4).expect(200).json()["p_value"], 1.0);
    // A run that is not on the board is its team's own business.
    comparison(&b, 3, 1).expect(404);
    comparison(&site.visitor(), 3, 2).expect(200);

    admin.patch(P, json!({"disclosure": "labels"})).expect(200);
    assert_eq!(
        comparison(&a, 2, 1).json()["labels"]
            .as_object()
            .unwrap()
            .len(),
        13
    );

    admin.patch(P, json!({"disclosure": "full"})).expect(200);
    let [gold, good, poor] =
        [demo_text("test/relations.tsv"), run(GOOD), run(POOR)].map(|text| relations(&text));
    let only_good_finds = gold
        .iter()
        .filter(|it| good.contains(*it) && !poor.contains(*it))
        .count();
    let own = comparison(&a, 2, 1).json();
    let found = own["only_a_right"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| !it["gold"].is_null());
    assert_eq!(
        (found.count(), &own["documents"]),
        (only_good_finds, &json!(18))
    );
    // The items would show a rival's predictions.
    assert_eq!(comparison(&a, 2, 3).json()["only_a_right"], Value::Null);
    assert!(comparison(&admin, 2, 3).json()["only_a_right"].is_array());
    let a = a.signed_in();
    assert!(
        !a.get("/c/c/t/t/p/compare?a=2&b=1")
            .select(".document")
            .is_empty()
    );
    assert!(
        a.get("/c/c/t/t/p/compare")
            .expect(200)
            .select(".document")
            .is_empty()
    );
}

fn errors(person: &Person, id: u32) -> Vec<Value> {
    let listed = person.read(&format!("/api/v1/submissions/{id}/errors?per_page=500"));
    listed["items"].as_array().unwrap().clone()
}

fn false_positives_and_negatives(errors: &[Value]) -> [u64; 2] {
    ["predicted", "gold"].map(|side| errors.iter().filter(|it| !it[side].is_null()).count() as u64)
}

#[test]
fn errors_are_for_the_team_under_full_disclosure_and_are_logged_for_organizers() {
    let (_site, admin, [a, b, _]) = played("disclosure = 'labels'");
    let (a, b) = (a.signed_in(), b.signed_in());
    let paths = [
        "/api/v1/submissions/2/errors",
        "/submissions/2/errors",
        "/submissions/2/errors.csv",
        "/submissions/2/report.html",
    ];
    for path in paths {
        a.get(path).expect(403);
    }
    assert!(a.get("/submissions/2").select(".error-summary").is_empty());
    assert_eq!(
        false_positives_and_negatives(&errors(&admin, 2)),
        GOOD.1[1..]
    );
    assert_eq!(
        admin.read(&format!("{C}/audit"))["items"][0]["action"],
        "errors.view"
    );

    admin.patch(P, json!({"disclosure": "full"})).expect(200);
    for path in paths {
        a.get(path).expect(200);
        b.get(path).expect(404);
    }
    let listed = errors(&a, 2);
    assert_eq!(false_positives_and_negatives(&listed), GOOD.1[1..]);
    assert_eq!(a.get("/submissions/2").select(".error-summary").len(), 1);
    let document = listed[0]["document"].as_str().unwrap();
    let kind = listed[0]["kind"].as_str().unwrap();
    let page = a.get(&format!(
        "/submissions/2/errors?document={document}&kind={kind}"
    ));
    let expected = listed
        .iter()
        .filter(|it| it["document"] == document && it["kind"] == kind)
        .count();
    assert_eq!(
        (page.select(".document h3"), page.select(".note").len()),
        (vec![document.to_owned()], expected)
    );
    a.get("/submissions/2/errors?kind=odd").expect(422);
    a.get("/submissions/2/errors?measure=odd").expect(422);
    assert_eq!(
        a.get("/c/c/t/t/p/submit")
            .select(".progress circle title")
            .len(),
        2
    );
}

#[test]
fn no_analysis_touches_the_private_part() {
    let (_site, admin, [a, ..]) = played("disclosure = 'full'\nprivate_percent = 50");
    let documents = |errors: Vec<Value>| -> BTreeSet<String> {
        errors.iter().map(|it| it["document"].to_string()).collect()
    };
    // The organizer goes first, so that a cache could get it wrong.
    let (whole, _) = (documents(errors(&admin, 1)), comparison(&admin, 2, 1));
    let counts = &a.settled(&json!({"id": 1}))["measures"]["relations"]["micro"];
    assert_eq!(
        json!(false_positives_and_negatives(&errors(&a, 1))),
        json!([counts["fp"], counts["fn"]])
    );
    let public = documents(errors(&a, 1));
    assert!(public.len() < whole.len());

    let compared = comparison(&a, 2, 1).expect(200);
    assert_eq!(compared.json()["b"], counts["f1"]);
    let a = a.signed_in();
    for text in [
        compared.text(),
        a.get("/submissions/1/report.html").expect(200).text(),
    ] {
        assert!(
            whole
                .difference(&public)
                .all(|private| !text.contains(private.trim_matches('"')))
        );
    }
}

#[test]
fn organizers_get_an_ensemble_an_audit_of_the_gold_and_a_flag_on_copies() {
    let (_site, admin, _) = played("");
    let gold = relations(&demo_text("test/relations.tsv"));
    let mut votes = BTreeMap::<String, usize>::new();
    for row in [BEST, GOOD, POOR]
        .iter()
        .flat_map(|&it| relations(&run(it)))
    {
        *votes.entry(row).or_default() += 1;
    }
    let majority: BTreeSet<_> = votes
        .iter()
        .filter(|(_, votes)| **votes >= 2)
        .map(|(row, _)| row.clone())
        .collect();

    let ensemble = admin.read(&format!("{P}/ensemble"));
    assert_eq!(ensemble["runs"], json!([3, 2, 4]));
    let counts = &ensemble["thresholds"][1]["measures"]["relations"]["micro"];
    let lacking = majority.difference(&gold).count();
    assert_eq!(
        json!([counts["tp"], counts["fp"]]),
        json!([majority.len() - lacking, lacking])
    );
    let silver = admin.get(&format!("{P}/silver")).expect(200).text();
    assert_eq!(relations(&silver), majority);
    assert!(
        silver.lines().count() > majority.len(),
        "it covers the background documents too"
    );
    admin
        .get(&format!("{P}/silver?votes=4"))
        .refused(422, "invalid");
    admin
        .get(&format!("{P}/ensemble?runs=1,99"))
        .refused(422, "invalid");

    let audit = admin.read(&format!("{P}/gold-audit"));
    assert_eq!(audit["lacking"].as_array().unwrap().len(), lacking);
    assert_eq!(
        admin.read(&format!("{C}/audit"))["items"][0]["action"],
        "gold.audit"
    );

    let copies = admin.read(&format!("{P}/similar-runs"));
    let pair = &copies["pairs"][0];
    assert_eq!(copies["pairs"].as_array().unwrap().len(), 1);
    assert_eq!(
        json!([
            pair["runs"][0]["id"],
            pair["runs"][1]["id"],
            pair["identical"]
        ]),
        json!([1, 4, true])
    );
    let admin = admin.signed_in();
    assert_eq!(
        admin.get("/submissions/4").select(".callout .badge"),
        ["Identical"]
    );
    assert!(
        admin
            .get("/submissions/3")
            .select(".callout .badge")
            .is_empty()
    );
    for page in [
        "",
        "/audit",
        "/audit?list=unfound",
        "/ensemble?runs=1&runs=2,3",
    ] {
        admin
            .get(&format!("/c/c/manage/t/t/p/analysis{page}"))
            .expect(200);
    }
}

#[test]
fn the_overview_pack_has_every_run_and_names_no_document_and_no_anonymous_team() {
    let (_site, admin, [a, ..]) = played("");
    a.patch(&format!("{C}/team"), json!({"name": "R&D_team"}))
        .expect(200);
    let pack = || {
        let bytes = admin
            .get(&format!("{P}/overview.zip?runs=2,3,4"))
            .expect(200)
            .bytes;
        let mut zip = zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap();
        let mut all = Vec::new();
        for index in 0..zip.len() {
            std::io::copy(&mut zip.by_index(index).unwrap(), &mut all).unwrap();
        }
        String::from_utf8_lossy(&all).into_owned()
    };
    let text = pack();
    assert!(text.contains("R\\&D\\_team") && text.contains(&format!("{:.4}", f1(BEST))));
    assert!(
        demo_text("test/pmids.txt")
            .lines()
            .all(|document| !text.contains(document))
    );

    admin.patch(C, json!({"aliases": true})).expect(200);
    let text = pack();
    assert!(!text.contains("D_team") && text.contains("Anonymous 1"));
}
