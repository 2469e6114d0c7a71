//! Tasks that a model scores, with a stand-in that supports what a text holds word for word.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::presets::folder;
use super::results::publish;
use super::support::*;
use crate::judge::mock::{Mock, Reply, literal_reply};

const KEY: &str = "sk-not-a-real-key-9876543210";

fn gold() -> String {
    let example = |id, text| json!({"example_id": id, "input": text, "reference": text});
    json!([
        example("one", "The knee hurts. The hip is fine."),
        example("two", "There is a rash. It itches.")
    ])
    .to_string()
}

/// It has three of the gold's four claims, and nothing else.
fn outputs() -> String {
    json!([{"example_id": "one", "output": "The knee hurts. The hip is fine."}, {"example_id": "two", "output": "It itches."}])
        .to_string()
}

struct Judged {
    site: Site,
    admin: Person,
    team: Person,
    files: TempDir,
}

/// The phase `p` has DocLens gold, loaded as an organizer would. `q` is a DrugProt phase.
fn set_up(mock: &Mock, judge: &str, phase: &str) -> Judged {
    let judges = format!(
        "[remote]\n{}key_file = 'key'\nretries = 0\n{judge}",
        mock.as_judge()
    );
    let files = folder(&[("judges.toml", &judges), ("key", KEY)]);
    let site = Site::start(&[
        "--judges",
        files.path().join("judges.toml").to_str().unwrap(),
    ]);
    let admin = site.import(
        "",
        &format!("{phase}\n[[tracks.phases]]\nslug = 'q'\ntask = 'test'\ndisclosure = 'total'"),
    );
    admin.patch(P, json!({"task": "notes"})).expect(200);
    admin
        .upload(
            VERSIONS,
            "gold",
            gold(),
            &[("preset", "doclens"), ("judge", "remote")],
        )
        .expect(201);
    let team = site.team("a").signed_in();
    Judged {
        site,
        admin,
        team,
        files,
    }
}

/// A site whose first run has been judged.
pub fn site_with_verdicts() -> Site {
    let mock = Mock::literal();
    let it = set_up(&mock, "leaves_machine = true", "").put_to_use();
    it.team.score(outputs());
    it.site
}

const VERSIONS: &str = "/api/v1/competitions/c/gold-sets/notes/versions";

impl Judged {
    fn put_to_use(self) -> Self {
        self.admin
            .post(&format!("{VERSIONS}/1/judge"), json!({}))
            .expect(204);
        eventually("the claims", || {
            (self.admin.read(&format!("{VERSIONS}/1"))["judged"]["held"] == false).then_some(())
        });
        self.admin
            .post(&format!("{VERSIONS}/1/apply"), json!({}))
            .expect(204);
        self
    }

    fn job_in(&self, state: &str) -> Value {
        eventually(state, || {
            let jobs = self.admin.read(&format!("{C}/jobs"));
            jobs["items"]
                .as_array()
                .unwrap()
                .iter()
                .find(|job| job["state"] == state && !job["submission"].is_null())
                .cloned()
        })
    }

    fn retry(&self, job: &Value) {
        self.admin
            .post(&format!("{C}/jobs/{}/retry", job["id"]), json!({}))
            .expect(204);
    }
}

#[test]
fn nothing_leaves_the_machine_until_an_organizer_has_been_told() {
    let mock = Mock::literal();
    let it = set_up(&mock, "leaves_machine = true", "");
    let review = it.admin.read(&format!("{VERSIONS}/1"));
    assert_eq!(
        (
            &review["judged"]["held"],
            &review["judged"]["calls_to_complete"]
        ),
        (&json!(true), &json!(2))
    );
    assert_eq!(
        review["judged"]["judges"],
        json!([{"name": "remote", "model": "mock", "is_chat": true, "leaves_machine": true}])
    );
    it.admin
        .post(&format!("{VERSIONS}/1/apply"), json!({}))
        .refused(409, "held");
    let unknown = it.admin.upload(
        VERSIONS,
        "gold",
        gold(),
        &[("preset", "doclens"), ("judge", "other")],
    );
    assert!(unknown.refused(422, "invalid").contains("embedded, remote"));
    assert!(mock.requests().is_empty());

    let it = it.put_to_use();
    assert_eq!(mock.requests().len(), 2);
    let review = it.admin.read(&format!("{VERSIONS}/1"));
    assert_eq!(
        review["reference_claims"][1]["claims"],
        json!(["There is a rash", "It itches"])
    );
    assert!(
        it.admin
            .get(&format!("{VERSIONS}/1/files/gold"))
            .text()
            .contains("\"It itches\"")
    );
    assert!(
        it.admin.read(&format!("{C}/dashboard"))["warnings"]
            .to_string()
            .contains("on another machine")
    );
}

#[test]
fn a_bundle_verifies_without_the_judge_and_holds_no_key() {
    let mock = Mock::literal();
    let it = set_up(&mock, "", "").put_to_use();
    let sent = it.team.score(outputs());
    assert_eq!(
        (&sent["status"], sent.get("progress")),
        (&json!("accepted"), None)
    );
    it.team.get("/submissions/1/verdicts").expect(403);
    publish(&it.admin, "full");
    let measures = it.team.settled(&sent)["measures"].clone();
    assert_eq!(
        ["claim_recall", "claim_precision"].map(|name| measures[name]["value"].clone()),
        [0.75, 1.0]
    );
    assert_eq!(it.team.board(), json!([[1, "a", 6.0 / 7.0]]));
    assert!(
        it.team
            .get("/submissions/1/verdicts")
            .expect(200)
            .text()
            .contains("There is a rash")
    );
    assert_eq!(
        mock.requests()[0].headers["authorization"],
        format!("Bearer {KEY}")
    );

    let calls = mock.requests().len();
    let mut bundle = unzip(
        &it.admin
            .get(&format!("{P}/editions/1/bundle"))
            .expect(200)
            .bytes,
    );
    let export = unzip(&it.admin.get(&format!("{C}/export")).expect(200).bytes);
    assert!(
        bundle
            .values()
            .chain(export.values())
            .all(|text| !text.contains(KEY) && !text.contains(&mock.url))
    );
    let verify = |bundle: &std::collections::BTreeMap<String, String>| {
        let path = it.files.path().join("bundle.zip");
        fs::write(&path, zip(bundle)).unwrap();
        binary().arg("verify").arg(path).output().unwrap()
    };
    assert!(verify(&bundle).status.success(), "{:?}", verify(&bundle));
    assert_eq!(mock.requests().len(), calls);
    bundle
        .entry("verdicts.json".into())
        .and_modify(|text| *text = text.replace(":false", ":true"));
    let forged = verify(&bundle);
    let said = String::from_utf8([forged.stdout, forged.stderr].concat()).unwrap();
    assert!(
        said.contains("verdicts.json was altered") && said.contains("does not get the scores"),
        "{said}"
    );
}

#[test]
fn a_bundle_without_a_run_lacks_the_verdicts_that_quote_it() {
    let mock = Mock::literal();
    let it = set_up(&mock, "", "").put_to_use();
    let consent = json!([{"key": "share", "label": "Share?", "kind": "consent"}]);
    it.admin.patch(C, json!({ "fields": consent })).expect(200);
    it.team
        .patch(&format!("{C}/team"), json!({"fields": {"share": "yes"}}))
        .expect(200);
    it.team.submit(outputs()).expect(201);
    it.site
        .team("b")
        .submit(outputs().replace("It itches", "Zebras itch"))
        .expect(201);
    publish(&it.admin, "total");
    it.admin
        .post(
            &format!("{P}/editions/1/release"),
            json!({"without_unshared_runs": true}),
        )
        .expect(204);
    let bundle = |query: &str| it.admin.get(&format!("{P}/editions/1/bundle{query}")).bytes;
    assert!(unzip(&bundle("?whole=true"))["verdicts.json"].contains("Zebras"));
    assert!(
        unzip(&bundle(""))
            .values()
            .all(|file| !file.contains("Zebras"))
    );
    let (status, said) = super::results::verify(&it.site, &bundle(""), &[]);
    assert!(status == 0 && said.contains("1 of 2 runs"), "{said}");
}

#[test]
fn a_run_over_budget_pauses_for_an_organizer_and_a_repeat_is_free() {
    let mock = Mock::literal();
    let it = set_up(&mock, "", "disclosure = 'total'\njudge_budget = 1").put_to_use();
    let sent = it.team.submit(outputs()).expect(201).json();
    let job = it.job_in("paused");
    assert!(job["error"].as_str().unwrap().contains("the budget is 1"));
    assert_eq!(it.team.read("/api/v1/submissions/1")["status"], "queued");
    assert!(
        it.admin.read(&format!("{C}/dashboard"))["warnings"]
            .to_string()
            .contains("most will pause")
    );

    it.admin.patch(P, json!({"judge_budget": 100})).expect(200);
    it.retry(&job);
    assert_eq!(it.team.settled(&sent)["value"], rounded(6.0 / 7.0));
    let calls = mock.requests().len();
    it.admin.patch(P, json!({"judge_budget": 0})).expect(200);
    assert_eq!(it.team.score(outputs())["status"], "scored");
    assert_eq!(mock.requests().len(), calls);
}

#[test]
fn a_judge_that_is_down_costs_the_team_nothing() {
    let down = Arc::new(AtomicBool::new(false));
    let is_down = Arc::clone(&down);
    let mock = Mock::new(move |request| match is_down.load(Ordering::SeqCst) {
        true => Reply::error(503, "overloaded", ""),
        false => Reply::completion(&literal_reply(request), "stop"),
    });
    let it = set_up(&mock, "", "disclosure = 'total'\nruns = 1").put_to_use();
    down.store(true, Ordering::SeqCst);
    let sent = it.team.score(outputs());
    assert_eq!(
        (&sent["status"], &it.team.read(P)["allowance"]["left"]),
        (&json!("failed"), &json!(1))
    );

    down.store(false, Ordering::SeqCst);
    it.retry(&it.job_in("failed"));
    assert_eq!(it.team.settled(&sent)["status"], "scored");
}

#[test]
fn a_slow_judge_shows_its_progress_holds_up_no_other_run_and_survives_a_crash() {
    let slow = Arc::new(AtomicBool::new(false));
    let is_slow = Arc::clone(&slow);
    let mock = Mock::new(move |request| {
        eventually("the judge's release", || {
            (!is_slow.load(Ordering::SeqCst)).then_some(())
        });
        Reply::completion(&literal_reply(request), "stop")
    });
    let mut it = set_up(&mock, "", "disclosure = 'total'").put_to_use();
    slow.store(true, Ordering::SeqCst);
    let sent = [(); 3].map(|()| it.team.submit(outputs()).expect(201).json());
    let progress = eventually("progress", || {
        it.team
            .read("/api/v1/submissions/1")
            .get("progress")
            .cloned()
    });
    // The first output is its reference, whose claims are known already.
    assert_eq!(progress, "Extracting claims: 50%");
    let fast = it.team.upload(
        &format!("{C}/tracks/t/phases/q/submissions"),
        "file",
        run(BEST),
        &[],
    );
    assert_eq!(it.team.settled(&fast.json())["status"], "scored");

    // The operator's slip: the same name now stands for another model.
    let judges = it.files.path().join("judges.toml");
    let (original, flags) = (
        fs::read_to_string(&judges).unwrap(),
        ["--judges", judges.to_str().unwrap()],
    );
    fs::write(&judges, original.replace("'mock'", "'other'")).unwrap();
    it.site.restart(&flags);
    slow.store(false, Ordering::SeqCst);
    let job = it.job_in("paused");
    assert!(
        job["error"]
            .as_str()
            .unwrap()
            .contains("Offer the same model again")
    );

    fs::write(&judges, original).unwrap();
    it.site.restart(&flags);
    it.retry(&job);
    let resumed = sent
        .iter()
        .find(|sent| sent["id"] == job["submission"])
        .unwrap();
    assert_eq!(it.team.settled(resumed)["value"], rounded(6.0 / 7.0));
}

#[test]
fn a_run_that_the_judge_fails_on_waits_until_an_organizer_retries_or_accepts_it() {
    let is_broken = Arc::new(AtomicBool::new(false));
    let seen = Arc::clone(&is_broken);
    let mock = Mock::new(move |request| {
        match seen.load(Ordering::SeqCst) && request.last_message().contains("\"claims\"") {
            true => Reply::completion("", "stop"),
            false => Reply::completion(&literal_reply(request), "stop"),
        }
    });
    let it = set_up(&mock, "", "").put_to_use();
    is_broken.store(true, Ordering::SeqCst);
    let teams = [it.team.clone(), it.site.team("b")];
    for team in &teams {
        team.submit(outputs()).expect(201);
    }
    let jobs = eventually("two paused jobs", || {
        let jobs = it.admin.read(&format!("{C}/jobs"))["items"].take();
        let paused = jobs
            .as_array()?
            .iter()
            .filter(|job| job["can_be_accepted"] == true);
        <[Value; 2]>::try_from(Vec::from_iter(paused.cloned())).ok()
    });
    assert!(
        jobs[0]["error"]
            .as_str()
            .unwrap()
            .contains("The judge's reply was empty.")
    );
    let admin = it.admin.clone().signed_in();
    assert!(
        admin
            .get("/c/c/manage")
            .select("td button")
            .contains(&"Accept".to_owned())
    );
    let job_of = |run: u64| jobs.iter().find(|job| job["submission"] == run).unwrap();

    admin
        .form(&format!("/c/c/manage/jobs/{}/accept", job_of(1)["id"]), &[])
        .expect(303);
    let accepted = it.admin.settled(&json!({"id": 1}));
    assert_eq!(accepted["value"], 0.0);
    is_broken.store(false, Ordering::SeqCst);
    it.retry(job_of(2));
    assert_eq!(
        it.admin.settled(&json!({"id": 2}))["measures"]["unresolved"]["value"],
        0.0
    );

    // The two runs asked the same questions, and got different answers.
    publish(&it.admin, "total");
    let bundle = it.admin.get(&format!("{P}/editions/1/bundle")).bytes;
    let (status, said) = super::results::verify(&it.site, &bundle, &[]);
    assert_eq!(status, 0, "{said}");
}
