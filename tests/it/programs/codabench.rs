//! Importing the bundles of Codabench and CodaLab.

use serde_json::json;

use super::*;

const VERSION_2: &str = "
version: 2
title: Yes or No
description: A test.
image: logo.png
registration_auto_approve: True
terms: terms.md
pages:
  - {title: Data, file: data.html}
tasks:
  - {index: 0, name: Labels, scoring_program: scorer.zip, reference_data: reference/}
solutions:
  - {index: 0, tasks: [0], path: solutions/wrong}
phases:
  - {index: 0, name: Open, start: 1-31-2020, max_submissions: 7, tasks: [0], starting_kit: kit}
fact_sheet: {model: {key: model, type: select, title: Model, selection: [small, large], is_required: 'true'}}
leaderboards:
  - submission_rule: Force_Best
    columns:
      - {key: accuracy, title: Share right, index: 1, sorting: desc}
      - {key: error, index: 0, sorting: asc, precision: 3}
      - {key: Duration, index: 2}
";

const VERSION_1: &str = "
title: Yes or No
html: {overview: data.html, terms: terms.md}
phases:
  2: {phasenumber: 2, label: Final, start_date: 2098-01-01, scoring_program: scorer.zip, reference_data: reference.zip}
  1: {phasenumber: 1, label: Open, start_date: 2020-01-31, scoring_program: scorer.zip, reference_data: reference.zip}
leaderboard:
  leaderboards: {Results: &RESULTS {label: Results}}
  columns:
    error: {leaderboard: *RESULTS, label: Error, rank: 1, sort: asc}
";

fn bundle(yaml: &str) -> Vec<u8> {
    zip([
        ("competition.yaml", yaml),
        ("terms.md", "Be kind."),
        ("data.html", "<div>\n    <p>Four labels.</p>\n</div>"),
        ("reference/labels.txt", GOLD),
        ("scorer/score.py", SCORER),
        (
            "scorer/metadata.yaml",
            "command: python3 score.py /app/input /app/output",
        ),
        ("solutions/wrong/answers.txt", "z yes\n"),
        ("solutions/right/answers.txt", ONE_RIGHT),
        ("kit/README.md", "Start here."),
        ("kit/labels.txt", &GOLD.replace('\n', "\r\n")),
    ])
}

const IMPORTED: &str = "/api/v1/competitions/yes-or-no";

fn board_after(site: &Site, runs: [(&str, Vec<u8>); 2]) -> Vec<[Value; 2]> {
    let phase = format!("{IMPORTED}/tracks/main/phases/open");
    for (name, run) in runs {
        let team = site.person(name);
        team.post(
            &format!("{IMPORTED}/teams"),
            json!({"name": name, "accept_terms": true}),
        )
        .expect(201);
        let sent = team.upload(&format!("{phase}/submissions"), "file", run, &[]);
        assert_eq!(team.settled(&sent.expect(201).json())["status"], "scored");
    }
    let board = site.visitor().read(&format!("{phase}/leaderboard"));
    let rows = board["rows"].as_array().unwrap().iter();
    rows.map(|row| ["team", "value"].map(|key| row[key].clone()))
        .collect()
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_codabench_bundle_goes_from_import_to_a_ranked_board() {
    let site = Site::start(&[ALLOW]);
    let file = site.folder.path().join("bundle.zip");
    fs::write(&file, bundle(VERSION_2)).unwrap();
    let said = ends_with(0, site.command(&["admin", "import", ALLOW]).arg(&file));
    for note in [
        "left out: image",
        "column Duration",
        "tried on solutions/right",
        "without labels.txt",
        "Docker image",
    ] {
        assert_says(&said, note);
    }
    let board = board_after(&site, [("a", ONE_RIGHT.into()), ("b", THREE_RIGHT.into())]);
    assert_eq!(
        board,
        [[json!("b"), json!(0.25)], [json!("a"), json!(0.75)]]
    );

    let (admin, phase) = (
        site.person_with("admin", &["--admin"]),
        format!("{IMPORTED}/tracks/main/phases/open"),
    );
    let (competition, settings) = (admin.read(IMPORTED), admin.read(&phase));
    assert_eq!(competition["terms"], "Be kind.");
    assert_eq!(
        competition["fields"][0]["options"],
        json!(["small", "large"])
    );
    assert_eq!(
        ["opens", "runs", "decimals", "counted_run"].map(|key| settings[key].clone()),
        [
            json!("2020-01-31T00:00:00Z"),
            json!(7),
            json!(3),
            json!("best")
        ]
    );
    let kit = admin.get(&format!("{phase}/files/kit.zip")).expect(200);
    assert_eq!(Vec::from_iter(unzip(&kit.bytes).into_keys()), ["README.md"]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_codalab_bundle_is_imported_in_the_browser() {
    let site = Site::start(&[ALLOW]);
    let admin = site.person_with("admin", &["--admin"]).signed_in();
    let answer = admin
        .upload("/import", "file", bundle(VERSION_1), &[])
        .expect(303);
    assert_says(
        &admin.get(answer.header("location")).text(),
        "The Docker image",
    );
    let open = admin.read(&format!("{IMPORTED}/tracks/main/phases/open"));
    assert_eq!(
        [&open["kind"], &open["closes"]],
        ["practice", "2098-01-01T00:00:00Z"]
    );
    assert_eq!(admin.read(&format!("{IMPORTED}/gold-sets"))["total"], 1);
}

#[test]
fn a_bundle_that_runs_participants_code_is_refused_with_that_reason() {
    let site = Site::unstarted(Vec::new());
    let file = site.folder.path().join("bundle.zip");
    fs::write(
        &file,
        bundle(&VERSION_2.replace("name: Labels,", "name: Labels, ingestion_program: scorer,")),
    )
    .unwrap();
    assert_says(
        &ends_with(2, site.command(&["admin", "import"]).arg(&file)),
        "participants’ code",
    );
}
