//! Registration, teams and invitations.

use serde_json::{Value, json};

use super::support::*;

/// The API path of a new invitation.
pub fn invite(sender: &Person, email: &str, role: &str) -> String {
    let sent = sender
        .post(
            &format!("{C}/invitations"),
            json!({"email": email, "as": role}),
        )
        .expect(201)
        .json();
    format!(
        "/api/v1/invitations/{}",
        sent["link"].as_str().unwrap().rsplit('/').next().unwrap()
    )
}

fn create_team(person: &Person, name: &str) -> Answer {
    person.post(&format!("{C}/teams"), json!({"name": name}))
}

fn decide(admin: &Person, person: &Person, status: &str) {
    admin
        .put(
            &format!("{C}/registrations/{}", person.read("/api/v1/me")["id"]),
            json!({"status": status}),
        )
        .expect(204);
}

#[test]
fn approval_and_terms_come_before_files_teams_and_runs() {
    let site = Site::start(&[]);
    let admin = site.import("registration = 'approval'\nterms = 'Be fair.'", "");
    let ada = site.person("ada");
    let file = format!("{P}/files/entities.tsv");

    ada.post(&format!("{C}/registrations"), json!({}))
        .refused(422, "invalid");
    assert_eq!(
        ada.post(&format!("{C}/registrations"), json!({"accept_terms": true}))
            .expect(201)
            .json()["registration"],
        "pending"
    );
    ada.get(&file).refused(403, "forbidden");
    create_team(&ada, "a").refused(403, "forbidden");

    admin
        .patch(C, json!({"terms": "Be fair and kind."}))
        .expect(200);
    let recorded = admin.read(&format!("{C}/registrations"))["items"][0].clone();
    assert!(recorded["accepted_terms"] == "Be fair." && recorded["terms_accepted_at"].is_string());

    decide(&admin, &ada, "approved");
    assert_eq!(
        ada.get(&file).expect(200).text(),
        demo_text("test/entities.tsv")
    );
    create_team(&ada, "a").expect(201);
    ada.submit(run(BEST)).expect(201);
    decide(&admin, &ada, "declined");
    ada.submit(run(BEST)).expect(403);
}

#[test]
fn released_files_appear_when_their_phase_opens() {
    let (site, admin) = Site::with_phase(&format!("opens = {FUTURE}\ndownloads = 'anyone'"));
    let (visitor, team) = (site.visitor(), site.team("a"));
    admin
        .upload(&format!("{P}/files"), "file", "guidelines", &[])
        .expect(201);
    let before = team.read(P);
    assert_eq!(
        (
            &before["files"],
            &before["commitments"],
            &before["run_format"]
        ),
        (&json!([]), &json!([]), &Value::Null)
    );
    team.get(&format!("{P}/files/upload.tsv")).expect(403);
    team.upload(&format!("{P}/checks"), "file", run(BEST), &[])
        .expect(403);
    team.submit(run(BEST)).refused(409, "phase-not-open");

    admin.patch(P, json!({"opens": PAST})).expect(200);
    let after = visitor.read(P);
    let names: Vec<_> = after["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| file["name"].as_str().unwrap())
        .collect();
    assert_eq!(names, ["entities.tsv", "abstracts.tsv", "upload.tsv"]);
    assert_eq!(
        visitor.get(&format!("{P}/files/upload.tsv")).text(),
        "guidelines"
    );
    for hidden in ["relations.tsv", "pmids.txt", "gold", "..%2Fgold"] {
        team.get(&format!("{P}/files/{hidden}")).expect(404);
    }
    let example = after["run_format"]["examples"][0][1].as_str().unwrap();
    assert_eq!(
        team.upload(&format!("{P}/checks"), "file", example, &[])
            .json()["valid"],
        true
    );
}

#[test]
fn an_invitation_binds_to_whoever_accepts_it_once_and_signs_nobody_in() {
    let site = Site::start(&[]);
    let admin = site.import("registration = 'invitation'", "");
    let (ada, bob, visitor) = (site.person("ada"), site.person("bob"), site.visitor());
    create_team(&ada, "a").refused(403, "forbidden");

    let link = invite(&admin, &bob.email, "participant");
    let page = link.trim_start_matches("/api/v1");
    visitor.get(page).expect(200);
    assert!(
        visitor
            .form(page, &[])
            .expect(303)
            .header("location")
            .starts_with("/signin")
    );
    visitor.get("/account").expect(303);

    ada.post(&link, json!({})).expect(201);
    bob.post(&link, json!({})).refused(404, "not-found");
    create_team(&ada, "a").expect(201);
    create_team(&bob, "b").refused(403, "forbidden");
}

#[test]
fn a_team_has_a_cap_and_a_person_has_one_team() {
    let site = Site::start(&[]);
    let admin = site.import("team_size = 3", "runs = 1");
    let (a, b, carl, dora) = (
        site.team("a"),
        site.team("b"),
        site.person("carl"),
        site.person("dora"),
    );
    create_team(&a, "second").refused(409, "already-in-team");
    create_team(&carl, " A ").refused(422, "invalid");

    let links = [
        invite(&a, &carl.email, "member"),
        invite(&a, &dora.email, "member"),
    ];
    a.post(
        &format!("{C}/invitations"),
        json!({"email": "e@example.org", "as": "member"}),
    )
    .refused(409, "team-full");
    b.post(&links[0], json!({})).refused(409, "already-in-team");
    carl.post(&links[0], json!({})).expect(201);
    admin.patch(C, json!({"team_size": 2})).expect(200);
    dora.post(&links[1], json!({})).refused(409, "team-full");

    // The quota is the team's, and nobody leaves it for a fresh one.
    a.submit(run(BEST)).expect(201);
    carl.submit(run(GOOD)).refused(409, "quota-used");
    carl.post(&format!("{C}/team/leave"), json!({}))
        .refused(409, "team-has-runs");
    b.post(&format!("{C}/team/leave"), json!({})).expect(204);
    assert_eq!(admin.read(&format!("{C}/teams"))["total"], 1);
}

#[test]
fn a_co_organizer_comes_by_invitation_and_cannot_keep_a_way_back() {
    let (site, admin) = Site::with_phase("");
    let ada = site.person("ada");
    ada.post(
        &format!("{C}/invitations"),
        json!({"email": ada.email, "as": "organizer"}),
    )
    .expect(403);
    ada.post(&invite(&admin, &ada.email, "organizer"), json!({}))
        .expect(201);
    ada.get(&format!("{C}/dashboard")).expect(200);

    let spare = invite(&ada, &ada.email, "organizer");
    admin
        .delete(&format!("{C}/organizers/{}", ada.read("/api/v1/me")["id"]))
        .expect(204);
    ada.post(&spare, json!({})).expect(404);
    ada.get(&format!("{C}/dashboard")).expect(403);
}

#[test]
fn a_phase_with_open_registration_admits_newcomers_to_itself_only() {
    let site = Site::start(&[]);
    site.import(
        "registration = 'invitation'",
        "open_registration = true\n[[tracks.phases]]\nslug = 'inner'\ntask = 'practice'",
    );
    let guest = site.team("guest");
    guest.submit(run(BEST)).expect(201);
    guest
        .upload(
            &format!("{C}/tracks/t/phases/inner/submissions"),
            "file",
            run(BEST),
            &[],
        )
        .expect(403);
}

#[test]
fn answers_can_be_given_after_the_deadline_and_reach_the_downloads() {
    let site = Site::start(&[]);
    let fields = "[[fields]]\nkey = 'country'\nlabel = 'Country'\n[[fields]]\nkey = 'share'\nlabel = 'Share?'\non = 'run'\nkind = 'yes-no'\nrequired = true";
    let admin = site.import(fields, "");
    let team = site.team("a");
    let sent = team.score(run(BEST));
    assert_eq!(sent["missing_fields"], json!(["Share?"]));
    admin.patch(P, json!({"closes": PAST})).expect(200);

    let submission = format!("/api/v1/submissions/{}", sent["id"]);
    team.patch(&submission, json!({"fields": {"share": "perhaps"}}))
        .refused(422, "invalid");
    assert_eq!(
        team.patch(
            &submission,
            json!({"name": "BERT", "fields": {"share": "yes"}})
        )
        .expect(200)
        .json()["missing_fields"],
        json!([])
    );
    team.patch(
        &format!("{C}/team"),
        json!({"affiliation": "Lab", "fields": {"country": "Peru"}}),
    )
    .expect(200);

    assert!(
        admin
            .get(&format!("{C}/contacts.csv"))
            .text()
            .ends_with("a,a@example.org,approved,,a,Anonymous 1,Lab,Peru\n")
    );
    let files = unzip(&admin.get(&format!("{C}/runs.zip")).bytes);
    assert!(files["runs.csv"].contains(",BERT,") && files["runs.csv"].ends_with(",yes,\n"));
    assert_eq!(files["t/p/team-1/1-upload.tsv"], run(BEST));
}

#[test]
fn a_team_left_after_a_rejected_upload_frees_its_name_and_aliases_are_reserved() {
    let (site, _) = Site::with_phase("");
    let a = site.team("a");
    a.score(BROKEN);
    a.post(&format!("{C}/team/leave"), json!({})).expect(204);
    create_team(&a, "anonymous  1").refused(422, "invalid");
    create_team(&a, "a").expect(201);
}
