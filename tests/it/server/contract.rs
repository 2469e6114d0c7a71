//! The commands and routes that programs rely on.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::support::*;

#[test]
fn a_run_goes_from_upload_to_the_board_with_no_administrator() {
    let site = Site::start(&[]);
    site.admin(&[
        "import",
        site.write_competition("", "disclosure = 'full'")
            .to_str()
            .unwrap(),
    ]);
    site.visitor().get("/healthz").expect(200);
    let (a, b) = (site.team("a"), site.team("b"));

    let scored = a.score(run(POOR));
    assert_eq!(scored["status"], "scored");
    assert_eq!(
        ["tp", "fp", "fn"].map(|key| scored["measures"]["relations"]["micro"][key]
            .as_u64()
            .unwrap()),
        POOR.1
    );
    assert_eq!(
        scored["receipt"]["sha256"],
        hex::encode(Sha256::digest(run(POOR)))
    );
    assert_eq!(
        a.get(&format!("/api/v1/submissions/{}/file", scored["id"]))
            .text(),
        run(POOR)
    );
    for (team, sent) in [(&a, BEST), (&a, GOOD), (&b, GOOD)] {
        team.score(run(sent));
    }
    assert_eq!(
        site.visitor().board(),
        json!([[1, "a", f1(BEST)], [2, "b", f1(GOOD)]])
    );

    let rejected = b.score(BROKEN);
    assert_eq!(
        (&rejected["status"], &rejected["measures"]),
        (&json!("rejected"), &json!({}))
    );
    assert_eq!(
        (
            &rejected["problems"][0]["severity"],
            &rejected["problems"][0]["line"]
        ),
        (&json!("error"), &json!(1))
    );
}

#[test]
fn an_acknowledged_run_survives_a_crash_and_a_separate_worker_scores_it() {
    let mut site = Site::start(&["--workers", "0"]);
    site.import("", "disclosure = 'total'");
    let team = site.team("a");
    let queued = team.submit(run(BEST)).expect(201).json();
    assert_eq!(queued["status"], "queued");

    site.restart(&["--workers", "0"]);
    site.spawn(&["worker"]);
    eventually("the score", || {
        (team.board() == json!([[1, "a", rounded(f1(BEST))]])).then_some(())
    });
}

#[test]
fn every_error_has_one_shape_and_says_what_to_do() {
    let site = Site::start(&["--max-file-size", "20kB"]);
    site.import("", "disclosure = 'total'");
    let team = site.team("a");
    let mut stranger = site.visitor();
    stranger.token = Some("wrong".into());
    let files = site.stored_files();

    stranger.get(C).refused(401, "unauthenticated");
    team.get("/api/v1/nothing").refused(404, "not-found");
    team.get("/api/v1/competitions/%00")
        .refused(404, "not-found");
    let wrong_method = team.delete("/api/v1/me");
    assert_eq!(wrong_method.header("allow"), "GET, HEAD, PUT");
    wrong_method.refused(405, "wrong-method");
    assert!(
        team.get("/api/v1/competitions?page=0")
            .refused(422, "invalid")
            .contains("from 1")
    );
    assert!(
        team.patch(&format!("{C}/team"), json!({"nmae": "x"}))
            .refused(422, "invalid")
            .contains("unknown field `nmae`")
    );
    assert!(
        team.post(&format!("{P}/submissions"), json!({}))
            .refused(422, "invalid")
            .contains("multipart")
    );
    assert!(
        team.upload(&format!("{P}/submissions"), "run", "x", &[])
            .refused(422, "invalid")
            .starts_with("file: ")
    );
    assert!(
        team.submit(run(BEST).repeat(10))
            .refused(413, "too-large")
            .contains("20 kB")
    );
    assert!(
        team.submit(vec![b'x'; 6_000_000])
            .refused(413, "too-large")
            .contains("20 kB")
    );
    assert_eq!(site.stored_files(), files);
}

#[test]
fn lists_come_in_pages() {
    let (site, _) = Site::with_phase("");
    let team = site.team("a");
    let ids: Vec<Value> = (0..3)
        .map(|_| team.score(run(BEST))["id"].clone())
        .collect();
    let page = team.read(&format!("{C}/team/submissions?per_page=2&page=2"));
    assert_eq!(
        (
            &page["total"],
            page["items"].as_array().unwrap().len(),
            &page["items"][0]["id"]
        ),
        (&json!(3), 1, &ids[0])
    );
}

#[test]
fn the_openapi_document_covers_every_operation_and_matches_what_is_sent() {
    let (site, _) = Site::with_phase("disclosure = 'total'");
    let document = site.visitor().read("/api/v1/openapi.json");
    for route in routes()
        .lines()
        .filter(|route| route.contains("/api/") && !route.ends_with("openapi.json"))
    {
        let (method, path) = route.split_once(" /api/v1").unwrap();
        assert!(
            document["paths"][path][method.to_lowercase()]["summary"].is_string(),
            "{route}"
        );
    }
    for reference in document.to_string().split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(
            document.pointer(pointer).is_some(),
            "{pointer} is not defined"
        );
    }
    let keys = |object: &Value| {
        object
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<BTreeSet<_>>()
    };
    let problem = &site.team("a").score(BROKEN)["problems"][0];
    assert_eq!(
        keys(problem),
        keys(&document["components"]["schemas"]["Problem"]["properties"])
    );
}

#[test]
fn the_submit_command_prints_the_result_and_exits_by_it() {
    let (site, _) = Site::with_phase("disclosure = 'total'\nruns = 1");
    let team = site.team("a");
    let submit = |contents: &str| {
        let file = site.folder.path().join("run.tsv");
        std::fs::write(&file, contents).unwrap();
        let mut command = binary();
        command
            .args(["submit", &format!("{}/c/c/t/t/p/submit", site.url())])
            .arg(file);
        let output = command
            .env("GOLDBOARD_TOKEN", team.token.as_ref().unwrap())
            .output()
            .unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    };
    for (contents, status, words) in [
        (BROKEN, 1, "run.tsv:1"),
        (&run(BEST), 0, "0.8370     0.8652     0.8508"),
        (&run(BEST), 2, "used all its runs"),
    ] {
        let outcome = submit(contents);
        assert!(
            outcome.0 == status && outcome.1.contains(words),
            "{outcome:?}"
        );
    }
}

#[test]
fn the_demo_has_an_open_and_a_published_phase_and_new_sign_ins_at_each_start() {
    let mut site = Site::start(&["--demo"]);
    let sign_in = |site: &Site| demo_sign_in(site, "Participant");
    let (email, old) = sign_in(&site);
    site.restart(&["--demo"]);
    let visitor = site.visitor();
    visitor.try_sign_in(&email, &old).expect(422);
    visitor.try_sign_in(&email, &sign_in(&site).1).expect(303);

    assert_eq!(
        visitor.get("/c/demo").select(".timeline .badge"),
        [
            "Open",
            "Results published",
            "Open",
            "Open",
            "Open",
            "Open",
            "Open",
            "Open"
        ]
    );
    let overall = visitor.get("/c/demo/overall").expect(200);
    assert_eq!(
        overall.select("thead th.number"),
        [
            "Mean score",
            "Relations Micro F1",
            "Mentions Micro F1",
            "Classification Accuracy",
            "Linking Accuracy",
            "Posology Accuracy"
        ]
    );
    assert_eq!(overall.select("tbody tr").len(), 6);
    for (track, sample) in [
        ("triage", "sample-triage.csv"),
        ("linking", "sample-linking.tsv"),
    ] {
        let phase = format!("/c/demo/t/{track}/practice");
        let sample = visitor.get(&format!("{phase}/files/{sample}")).expect(200);
        let sent = visitor.upload(&format!("{phase}/submit"), "file", sample.bytes, &[]);
        let page = sent.expect(303).header("location").to_owned();
        let lead = eventually("the score", || visitor.get(&page).select(".lead dt").pop());
        assert_eq!(lead, "Accuracy");
    }
    assert_eq!(
        visitor.get("/c/demo/t/main/test").select("td.value")[0],
        format!("{:.4}", f1(BEST))
    );
    let sample = visitor
        .get("/c/demo/t/main/practice/files/sample-run.tsv")
        .expect(200)
        .bytes;
    let page = visitor
        .upload("/c/demo/t/main/practice/submit", "file", sample, &[])
        .expect(303);
    let totals = eventually("the score", || {
        visitor
            .get(page.header("location"))
            .select(".total")
            .first()
            .cloned()
    });
    assert_eq!(
        totals,
        "Micro average 0.7766 0.7300 0.7526 0.6667–0.8261 73 21 27"
    );
}
