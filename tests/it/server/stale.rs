//! A change applies to what its sender saw, or not at all.

use reqwest::Method;
use serde_json::json;

use super::gold::VERSIONS;
use super::support::*;

const SETTINGS: &str = "/c/c/manage/settings";

fn organizers(top: &str, phase: &str) -> (Site, Person, Person) {
    let site = Site::start(&[]);
    let ada = site.import(top, phase).signed_in();
    let bob = site.person_with("bob", &["--admin"]).signed_in();
    (site, ada, bob)
}

#[test]
fn a_draft_that_was_replaced_can_be_neither_applied_nor_discarded() {
    let (_site, ada, bob) = organizers("", "");
    ada.upload(VERSIONS, "gold", run(BEST), &[]).expect(201);
    let apply = ada
        .open_form("/c/c/manage/gold/test/2", "/apply")
        .with("reason", "Checked by two readers");
    bob.get("/c/c/manage/gold/test")
        .says("Loading files here replaces it");
    assert_eq!(
        bob.upload(VERSIONS, "gold", run(POOR), &[]).json()["number"],
        3
    );

    apply
        .send()
        .expect(409)
        .says("Version 3 is the draft now")
        .says("Checked by two readers");
    ada.delete(&format!("{VERSIONS}/2")).refused(409, "stale");
    assert_eq!(ada.read(&format!("{VERSIONS}/3"))["state"], "draft");
    bob.delete(&format!("{VERSIONS}/3")).expect(204);
    assert_eq!(
        bob.upload(VERSIONS, "gold", run(POOR), &[]).json()["number"],
        4
    );
}

#[test]
fn publishing_is_refused_once_the_results_have_been_finalised_again() {
    let (site, ada, bob) = organizers("", "");
    let team = site.team("a");
    for sent in [GOOD, BEST] {
        ada.settled(&team.score(run(sent)));
    }
    ada.patch(P, json!({"closes": PAST})).expect(200);
    let finalise = || {
        bob.post(&format!("{P}/results/finalise"), json!({}))
            .expect(201)
    };
    finalise();
    let publish = ada
        .open_form("/c/c/manage/t/t/p/results", "/publish")
        .with("disclosure", "full")
        .with("sure", "true");
    bob.put(
        "/api/v1/submissions/2/standing",
        json!({"standing": "hidden", "reason": "Test data"}),
    )
    .expect(204);
    finalise();

    let again = publish
        .send()
        .expect(409)
        .says("Edition under review is now");
    assert_eq!(team.board(), json!([]));
    again.form_to(&ada, "/publish").send().expect(303);
    assert_eq!(team.board(), json!([[1, "a", f1(GOOD)]]));
}

#[test]
fn a_stale_settings_form_says_what_changed_and_undoes_none_of_it() {
    let (_site, ada, bob) = organizers("draft = true", "");
    let form = ada
        .open_form(SETTINGS, "/settings")
        .with("overview", "Ada’s overview");
    bob.open_form("/c/c/manage", "/go-live").send().expect(303);
    bob.open_form(SETTINGS, "/settings")
        .with("rules", "Bob’s rules")
        .send()
        .expect(303);

    let again = form
        .send()
        .expect(409)
        .says("Draft is now off")
        .says("Rules is now “Bob’s rules”");
    assert_eq!(ada.read(C)["overview"], "");
    again.form_to(&ada, "/settings").send().expect(303);
    let saved = ada.read(C);
    assert_eq!(
        json!([saved["draft"], saved["rules"], saved["overview"]]),
        json!([false, "Bob’s rules", "Ada’s overview"])
    );
}

#[test]
fn a_stale_phase_form_keeps_an_extension() {
    let (_site, ada, bob) = organizers("", &format!("closes = {PAST}"));
    let form = ada
        .open_form("/c/c/manage/t/t/p", "/t/t/p")
        .with("title", "Final");
    bob.patch(P, json!({"closes": FUTURE})).expect(200);
    form.send()
        .expect(409)
        .says("Closes is now")
        .form_to(&ada, "/t/t/p")
        .send()
        .expect(303);
    let saved = ada.read(P);
    assert_eq!(
        json!([saved["title"], saved["closes"]]),
        json!(["Final", FUTURE])
    );
}

#[test]
fn the_api_refuses_a_change_whose_if_match_is_stale() {
    let (site, ada, _) = organizers("", "");
    site.team("a").score(run(BEST));
    let (team, mark) = (
        format!("{C}/teams/1"),
        |reason| json!({"standing": "late", "reason": reason}),
    );
    for (read, method, end, [first, second]) in [
        (
            C,
            Method::PATCH,
            "",
            ["A", "B"].map(|it| json!({"rules": it})),
        ),
        (P, Method::PATCH, "", [1, 2].map(|it| json!({"runs": it}))),
        (
            &team,
            Method::PATCH,
            "",
            ["A", "B"].map(|it| json!({"name": it})),
        ),
        (&team, Method::PUT, "/standing", ["A", "B"].map(mark)),
        (
            "/api/v1/submissions/1",
            Method::PUT,
            "/standing",
            ["A", "B"].map(mark),
        ),
    ] {
        let tag = ada.get(read).header("etag").to_owned();
        let change = |body| {
            ada.send(
                ada.request(method.clone(), &format!("{read}{end}"))
                    .header("if-match", &tag)
                    .json(body),
            )
        };
        assert!(change(&first).status < 300, "{read}");
        let before = ada.read(read);
        assert!(change(&second).refused(412, "stale").contains("is now"));
        assert_eq!(ada.read(read)["revision"], before["revision"]);
    }
}

#[test]
fn nobody_accepts_terms_that_they_did_not_see() {
    let (site, ada, _) = organizers("terms = 'Be fair.'", "");
    let person = site.person("carl").signed_in();
    let form = person
        .open_form("/c/c/team", "/teams")
        .with("name", "Carl’s")
        .with("accept_terms", "true");
    ada.patch(C, json!({"terms": "Pay a fee."})).expect(200);
    let again = form.send().expect(409).says("Pay a fee.");
    assert_eq!(again.form_to(&person, "/teams").value("name"), "Carl’s");
}

#[test]
fn no_run_is_preselected_for_replacing_and_a_check_keeps_the_choice() {
    let (site, _) = Site::with_phase("runs = 2");
    let team = site.team("a").signed_in();
    team.score(run(BEST));
    team.score(run(GOOD));
    let (submit, chosen) = (
        "/c/c/t/t/p/submit",
        [("replaces", "1"), ("form", "/c/c/t/t/p/submit")],
    );
    assert_eq!(team.open_form(submit, "/submit").value("replaces"), "");
    let checked = team.upload("/c/c/t/t/p/check", "file", run(POOR), &chosen);
    assert_eq!(checked.form_to(&team, "/submit").value("replaces"), "1");
    team.follow(team.upload(submit, "file", run(POOR), &chosen))
        .says("(no. 1), which is withdrawn");
}

#[test]
fn a_text_that_a_form_only_trimmed_has_not_changed() {
    let (_site, ada, bob) = organizers("overview = \"Welcome.\\n\"", "");
    let stale = ada
        .open_form(SETTINGS, "/settings")
        .with("summary", "Ada’s");
    bob.open_form(SETTINGS, "/settings")
        .with("rules", "Bob’s")
        .send()
        .expect(303);
    let refusal = stale.send().expect(409).says("Rules is now").text();
    assert!(!refusal.contains("Overview is now"));
}
