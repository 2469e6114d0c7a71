//! Teams' consent to share their runs in a public bundle.

use serde_json::json;

use super::results::{publish, verify};
use super::support::*;

const RELEASE: &str = "/api/v1/competitions/c/tracks/t/phases/p/editions/1/release";
const BUNDLE: &str = "/api/v1/competitions/c/tracks/t/phases/p/editions/1/bundle";

/// The team `a` has run 1 and says no, and `b` has run 2 and says yes.
fn published(on: &str) -> (Site, Person, impl Fn(&str) -> Answer + use<>) {
    let site = Site::start(&[]);
    let admin = site.import(
        &format!("[[fields]]\nkey = 'share'\nlabel = 'Share?'\non = '{on}'\nkind = 'consent'"),
        "",
    );
    let of_team = on == "team";
    let answer = move |team: &Person, run: u32, answer: &str| {
        let path = if of_team {
            format!("{C}/team")
        } else {
            format!("/api/v1/submissions/{run}")
        };
        team.patch(&path, json!({"fields": {"share": answer}}))
    };
    let [a, b] = ["a", "b"].map(|name| site.team(name));
    a.score(run(BEST));
    b.score(run(GOOD));
    answer(&a, 1, "no").expect(200);
    answer(&b, 2, "yes").expect(200);
    publish(&admin, "total");
    (site, admin, move |word: &str| answer(&a, 1, word))
}

#[test]
fn a_no_outlives_its_question_until_the_team_changes_it() {
    let reworded =
        json!([{"key": "share", "label": "Used other data?", "on": "run", "kind": "yes-no"}]);
    for (on, fields) in [("team", json!([])), ("run", json!([])), ("run", reworded)] {
        let (_site, admin, a_answers) = published(on);
        admin.patch(C, json!({ "fields": fields })).expect(200);
        let refusal = admin.post(RELEASE, json!({})).refused(409, "no-consent");
        assert!(
            refusal.contains("no. 1 of a.") && !refusal.contains("of b"),
            "{refusal}"
        );
        a_answers("yes").expect(200);
        admin.post(RELEASE, json!({})).expect(204);
    }
}

#[test]
fn organizers_cannot_consent_for_a_team_even_once_it_has_no_members() {
    let (_site, admin, _) = published("team");
    let team = format!("{C}/teams/1");
    admin
        .delete(&format!(
            "{team}/members/{}",
            admin.read(&team)["members"][0]["id"]
        ))
        .expect(204);
    let refusal = admin
        .patch(&team, json!({"fields": {"share": "yes"}}))
        .refused(422, "invalid");
    assert!(refusal.contains("only the team"));
    admin
        .patch(&team, json!({"name": "A", "fields": {"share": "no"}}))
        .expect(200);
}

#[test]
fn a_bundle_can_go_without_the_runs_that_lack_consent() {
    let (site, admin, a_answers) = published("run");
    admin
        .post(RELEASE, json!({"without_unshared_runs": true}))
        .expect(204);
    let runs_in = |person: &Person, query: &str| {
        let files = unzip(&person.get(&format!("{BUNDLE}{query}")).expect(200).bytes);
        Vec::from_iter(files.into_keys().filter(|name| name.starts_with("runs/")))
    };
    let visitor = site.visitor();
    for (person, query) in [(&visitor, ""), (&visitor, "?whole=true"), (&admin, "")] {
        assert_eq!(runs_in(person, query), ["runs/2/upload.tsv"]);
    }
    assert_eq!(runs_in(&admin, "?whole=true").len(), 2);

    let bundle = visitor.get(BUNDLE).bytes;
    assert!(unzip(&bundle)["manifest.json"].contains("runs/1/upload.tsv"));
    let seal = admin.read(P)["editions"][0]["seal"].take();
    let (status, said) = verify(&site, &bundle, &["--seal", seal.as_str().unwrap()]);
    assert!(
        status == 0
            && said.contains("not rescored: submission 1 (a,")
            && said.contains("1 of 2 runs"),
        "{said}"
    );
    let mut files = unzip(&bundle);
    files.remove("runs/2/upload.tsv");
    assert_eq!(verify(&site, &zip(&files), &[]).0, 1);

    a_answers("yes").expect(200);
    assert_eq!(runs_in(&visitor, "").len(), 2);
    a_answers("no").expect(200);
    assert_eq!(runs_in(&visitor, "").len(), 1);
}

#[test]
fn organizers_answer_for_the_runs_of_their_own_team() {
    let site = Site::start(&[]);
    let admin = site.import(
        "[[fields]]\nkey = 'share'\nlabel = 'Share?'\non = 'run'\nkind = 'consent'",
        "",
    );
    admin
        .post(&format!("{C}/memberless-teams"), json!({"name": "Ours"}))
        .expect(201);
    for standing in ["baseline", "regular"] {
        let fields = [("standing", standing), ("reason", "By mail")];
        admin
            .upload(
                &format!("{P}/teams/1/submissions"),
                "file",
                run(POOR),
                &fields,
            )
            .expect(201);
    }
    publish(&admin, "total");
    assert!(
        admin
            .post(RELEASE, json!({}))
            .refused(409, "no-consent")
            .contains("share: no. 2 of Ours.")
    );
    admin
        .patch("/api/v1/submissions/2", json!({"fields": {"share": "yes"}}))
        .expect(200);
    admin.post(RELEASE, json!({})).expect(204);
}
