//! Scores that people give, which organizers upload.

use serde_json::json;

use super::*;
use crate::server::results::publish;

pub fn site_scored_elsewhere() -> (Site, Person) {
    let task = tempfile::tempdir().unwrap();
    let toml = "preset = 'scored-elsewhere'\nmeasures = ['errors', 'fluency']\nlower_is_better = ['errors']\n[files]\ngold = 'guide.txt'\n";
    write(
        task.path(),
        &[("task.toml", toml), ("guide.txt", "Count the errors.")],
    );
    Site::with_task(task.path(), FULL)
}

#[test]
fn a_table_of_scores_is_previewed_ranked_corrected_and_sealed() {
    let (site, admin) = site_scored_elsewhere();
    let (a, b, admin) = (site.team("a"), site.team("b"), admin.signed_in());
    assert_eq!(
        [a.score("One text"), b.score("Another")].map(|mut it| it["status"].take()),
        ["accepted"; 2]
    );
    assert_eq!(
        admin.get(&format!("{P}/scores.csv")).text(),
        "submission,team,run,errors,fluency\n1,a,upload.tsv,,\n2,b,upload.tsv,,\n"
    );

    let table = |rows: &str| json!({"table": format!("submission,fluency,errors\n{rows}")});
    for (rows, reason) in [
        ("1,2,\n", "Line 2"),
        ("1,2,3\n1,2,3\n", "only once"),
        ("9,2,3\n", "no valid run"),
        ("1,NaN,3\n", "a number"),
        ("1,3,5,1\n", "no more cells"),
    ] {
        assert_says(
            &admin
                .post(&format!("{P}/scores"), table(rows))
                .refused(422, "invalid"),
            reason,
        );
    }
    let page = "/c/c/manage/t/t/p/scores";
    let excel = "\u{feff}Submission;team;errors;fluency\r\n1;a;3;4,5\r\n2;b;;\r\n";
    let preview = admin
        .upload(&format!("{page}/preview"), "file", excel, &[])
        .expect(200);
    assert_eq!(preview.select("td.number"), ["3", "4.5"]);
    assert_says(&preview.select(".callout.warn")[0], "no. 2");
    assert_eq!(admin.board(), json!([]));

    for (rows, board) in [
        ("1,4.5,3\n2,1,7\n", json!([[1, "a", 3.0], [2, "b", 7.0]])),
        ("2,1,-2\n", json!([[1, "b", -2.0], [2, "a", 3.0]])),
    ] {
        admin.post(&format!("{P}/scores"), table(rows)).expect(201);
        wait_for_an_empty_queue(&admin);
        assert_eq!(admin.board(), board);
    }
    assert_says(
        &admin.read(&format!("{C}/audit")).to_string(),
        "no. 2 gets [-2.0, 1.0]",
    );

    publish(&admin, "full");
    let bundle = site.save_bundle(&admin);
    assert_says(
        &ends_with(0, binary().arg("verify").arg(&bundle)),
        "not recomputed: the organizers gave",
    );
}
