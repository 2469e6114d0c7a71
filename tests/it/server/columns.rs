//! Boards, run pages, exports and the pack show each task's own figures, under its field's names.

use serde_json::{Value, json};

use super::presets::{folder, sample_task};
use super::results::publish;
use super::support::*;

const BOARD: &str = "/c/c/t/t/p";

/// The board's headings of scores.
fn headings(person: &Person, query: &str) -> Vec<String> {
    let page = person.get(&format!("{BOARD}{query}")).expect(200);
    let mut headings = page.select("thead th.number");
    assert_eq!(headings.pop().as_deref(), Some("Runs"));
    headings
}

fn played(settings: &str, gold: &str, run: &str, phase: &str) -> (Site, Person, Person) {
    let settings = format!("{settings}\n[files]\ngold = 'gold'");
    let task = folder(&[("task.toml", &settings), ("gold", gold)]);
    let (site, admin) = Site::with_task(task.path(), phase);
    let team = site.team("a").signed_in();
    assert_eq!(team.score(run)["status"], "scored");
    (site, admin, team)
}

fn pack(admin: &Person) -> std::collections::BTreeMap<String, String> {
    unzip(&admin.get(&format!("{P}/overview.zip")).expect(200).bytes)
}

#[test]
fn each_preset_has_the_columns_of_its_field() {
    let expected = [
        ("drugprot", "Micro F1|Precision|Recall|Macro F1"),
        ("classification", "Accuracy|Macro F1|Weighted F1"),
        (
            "multilabel",
            "Micro F1|Precision|Recall|Macro F1|Instances F1|Instance precision|Instance recall",
        ),
        ("linking", "Accuracy|Accuracy@5|MRR"),
        ("retrieval", "nDCG@10|MAP|P@10|Recall@100|MRR|R-precision"),
        (
            "short-answers",
            "Exact match|Accuracy@5|MRR|List F1|Token F1",
        ),
        ("generation", "ROUGE-1|ROUGE-2|ROUGE-L|ROUGE-Lsum|BLEU"),
        ("tuples", "Micro F1|Precision|Recall|Macro F1"),
        ("subtasks", "Mean|flag: Accuracy|text: ROUGE-1"),
    ];
    for (preset, columns) in expected {
        let task = sample_task(preset);
        let (site, _) = Site::with_task(task.path(), "disclosure = 'labels'");
        let team = site.team("a").signed_in();
        team.score(std::fs::read(task.path().join("run")).unwrap());
        assert_eq!(headings(&team, "").join("|"), columns, "{preset}");
    }
}

const CLASSES: &str = "preset = 'classification'\nlabels = ['yes', 'no']";
const GOLD: &str = "id,label\na,yes\nb,yes\nc,yes\nd,no\ne,no\n";
/// Of yes: TP 1, FP 0, FN 2. Of no: TP 2, FP 2, FN 0.
const RUN: &str = "id,label\na,yes\nb,no\nc,no\nd,no\ne,no\n";

#[test]
fn a_classification_shows_its_accuracy_once_and_its_classes_beside_it() {
    let (_site, admin, team) = played(CLASSES, GOLD, RUN, "disclosure = 'labels'");
    let page = team.get("/submissions/1").expect(200);
    assert_eq!(
        page.select(".scores > .figures dt"),
        ["Accuracy", "Macro F1", "Weighted F1"]
    );
    assert_eq!(
        page.select(".scores > .figures dd:not(.range)"),
        ["0.6000", "0.5833", "0.5667"]
    );
    assert!(!page.main().contains("Micro F1"));
    assert_eq!(headings(&team, "?types=1")[3..], ["yes", "no"]);
    team.get(BOARD).says("Ranked by Accuracy ·");
    let csv = team.get(&format!("{P}/leaderboard.csv")).text();
    assert!(
        csv.contains(",f1_yes,f1_no,") && csv.contains(",macro_f1_labels,"),
        "{csv}"
    );
    assert!(
        csv.contains(",0.5,0.6667,") && csv.contains(",0.5833,"),
        "{csv}"
    );
    let pack = pack(&admin);
    assert!(pack["tables/measures.csv"].starts_with("Team,Accuracy,Macro F1,Weighted F1\na,0.6,"));
    assert!(pack["tables/per-type.csv"].starts_with("Team,yes,no\na,0.5,"));

    let by_macro = json!({"measure": "labels", "rank_by": "macro-f1"});
    admin.patch(P, by_macro).expect(200);
    assert_eq!(headings(&team, ""), ["Macro F1", "Accuracy", "Weighted F1"]);
    publish(&admin, "labels");
    let lines = team.get(&format!("{BOARD}/sheet")).select("tbody th");
    assert_eq!(
        lines[..6].join("|"),
        "Macro F1|Macro precision|Macro recall|Accuracy|Weighted F1|yes"
    );
}

#[test]
fn the_command_line_prints_the_same_names_and_a_confusion_matrix() {
    let printed = |task: &std::path::Path| {
        let output = binary()
            .arg("score")
            .arg(task)
            .arg(task.join("run"))
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let settings = format!("{CLASSES}\n[files]\ngold = 'gold'");
    let text = printed(folder(&[("task.toml", &settings), ("gold", GOLD), ("run", RUN)]).path());
    assert!(text.starts_with("Accuracy  "), "{text}");
    let matrix =
        "gold \\ run  yes  no\n-------------------\nyes           1   2\nno            0   2\n";
    assert!(text.contains(matrix), "{text}");
    let text = printed(sample_task("generation").path());
    assert!(
        text.starts_with("ROUGE-1 (rouge1) ") && text.contains("\nBLEU"),
        "{text}"
    );
}

#[test]
fn a_positive_class_shows_its_own_precision_and_recall() {
    let settings = format!("{CLASSES}\npositive = 'yes'");
    let (_site, _, team) = played(&settings, GOLD, RUN, "disclosure = 'full'");
    assert_eq!(
        headings(&team, ""),
        ["F1", "Precision", "Recall", "Accuracy", "Weighted F1"]
    );
    assert_eq!(
        team.get(BOARD).select("td.number")[..4],
        ["0.5000", "1.0000", "0.3333", "0.6000"]
    );
    let csv = team.get(&format!("{P}/leaderboard.csv")).text();
    assert!(csv.contains(",precision,recall,f1,f1_yes,f1_no,"), "{csv}");
}

#[test]
fn a_confusion_matrix_shows_no_more_than_the_table_of_classes() {
    let (_site, admin, team) = played(CLASSES, GOLD, RUN, "disclosure = 'total'");
    let shown = || {
        let labels = team.read("/api/v1/submissions/1")["measures"]["labels"].take();
        let page = team.get("/submissions/1");
        let cells = page.select(".matrix tbody td").join(" ");
        json!([labels["confusion"], labels["confusion_shares"], cells])
    };
    assert_eq!(shown(), json!([null, null, ""]));
    let rounded = json!({"disclosure": "labels", "decimals": 2});
    admin.patch(P, rounded).expect(200);
    let shares = json!({"yes": {"yes": 0.33, "no": 0.67}, "no": {"no": 1.0}});
    assert_eq!(shown(), json!([null, shares, "0.33 0.67 0.00 1.00"]));
    publish(&admin, "full");
    let counts = json!({"yes": {"yes": 1, "no": 2}, "no": {"no": 2}});
    assert_eq!(shown(), json!([counts, null, "1 2 0 2"]));
    // The mean of teams must not carry the counts of one of them.
    let sheet = team.read(&format!("{P}/sheet"));
    assert_eq!(sheet["mean"]["labels"]["confusion"], Value::Null);
}

#[test]
fn pages_keep_to_the_most_frequent_of_thousands_of_codes() {
    let rows = |codes: usize| -> String {
        let rare = (0..codes).map(|code| format!("doc{},C{code}\n", code % 50));
        let common = (0..50).map(|document| format!("doc{document},COMMON\n"));
        ["id,code\n".to_owned()]
            .into_iter()
            .chain(rare)
            .chain(common)
            .collect()
    };
    let multilabel = "preset = 'multilabel'";
    let (site, admin, team) = played(multilabel, &rows(3000), &rows(2000), "disclosure = 'full'");
    site.team("b").score(rows(1000));
    publish(&admin, "full");

    let note = "Only the 100 most frequent of 3,001 are shown";
    let page = team.get("/submissions/1").says(note);
    let codes = page.select(".per-type tbody tr:not(.total) th");
    assert!(codes.len() == 100 && codes.contains(&"COMMON".to_owned()));
    let all = team.get("/submissions/1/scores.csv").expect(200).text();
    assert_eq!(all.matches(",labels,C").count(), 3001);
    assert_eq!(headings(&team, "?types=1").len(), 7 + 40);
    team.get(&format!("{BOARD}/sheet")).says(note);
    let compared = team.get(&format!("{BOARD}/compare?a=1&b=2"));
    assert_eq!(compared.select(".by-label tbody tr").len(), 100);
    let filter = team.get("/submissions/1/errors");
    assert_eq!(filter.select("[name=label] option").len(), 1 + 100);
    let review = admin.clone().signed_in().get("/c/c/manage/gold/test/1");
    assert_eq!(review.says(note).select("#labels tbody tr").len(), 100);

    let pack = pack(&admin);
    assert!(pack["tables/per-type-summary.md"].contains(note));
    assert_eq!(pack["tables/per-type-summary.csv"].lines().count(), 1 + 100);
    let drawing = &pack["figures/per-type.svg"];
    assert!(drawing.contains("40 most frequent of 3,001") && drawing.contains("COMMON"));
}

#[test]
fn the_golds_codes_are_named_only_with_the_gold() {
    let (gold, run) = ("id,code\na,K21\na,UNGUESSED\nb,I10\n", "id,code\na,K21\n");
    let (site, admin, team) = played("preset = 'multilabel'", gold, run, "disclosure = 'labels'");
    site.team("b").score("id,code\nb,I10\n");
    let places = [
        "/submissions/1".to_owned(),
        "/submissions/1/scores.csv".to_owned(),
        "/api/v1/submissions/1".to_owned(),
        format!("{BOARD}?types=1"),
        format!("{BOARD}/compare?a=1&b=2"),
        format!("{P}/leaderboard.csv"),
    ];
    let naming = || {
        places
            .iter()
            .filter(|it| team.get(it).expect(200).text().contains("UNGUESSED"))
            .count()
    };
    assert_eq!(naming(), 0);
    publish(&admin, "full");
    assert_eq!(naming(), places.len());
}
