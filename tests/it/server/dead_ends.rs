//! No answer is lost, and everything that can be made by mistake can be undone.

use serde_json::{Value, json};

use super::support::*;

const QUESTIONS: &str = "/c/c/manage/questions";
const CHOICE: &str =
    "[[fields]]\nkey = 'model'\nlabel = 'Model'\nkind = 'choice'\noptions = ['BRET', 'Other']";

fn team_names(admin: &Person) -> Vec<Value> {
    let teams = admin.read(&format!("{C}/teams"))["items"].take();
    teams
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["name"].clone())
        .collect()
}

#[test]
fn an_answer_outlives_its_options_wording_and_is_not_removed_unasked() {
    let site = Site::start(&[]);
    let (admin, team) = (
        site.import(CHOICE, "").signed_in(),
        site.team("a").signed_in(),
    );
    team.patch(&format!("{C}/team"), json!({"fields": {"model": "BRET"}}))
        .expect(200);
    admin
        .open_form(QUESTIONS, "/model")
        .with("options", "BERT\nOther")
        .send()
        .expect(303);
    team.open_form("/c/c/team", "/c/c/team")
        .with("affiliation", "Lab")
        .send()
        .expect(303);
    assert_eq!(team.read(&format!("{C}/team"))["fields"]["model"], "BRET");

    let removal = admin.open_form(QUESTIONS, "/model/delete");
    removal.send().expect(422).says("This question has answers");
    removal.with("sure", "true").send().expect(303);
}

#[test]
fn a_request_to_take_part_comes_with_its_answers() {
    let site = Site::start(&[]);
    let admin = site
        .import(&format!("registration = 'approval'\n{CHOICE}"), "")
        .signed_in();
    let ada = site.person("ada").signed_in();
    let request = json!({"affiliation": "Example Lab", "fields": {"model": "Other"}});
    assert_eq!(ada.get("/c/c/team").select("form select").len(), 1);
    ada.post(&format!("{C}/registrations"), request).expect(201);
    let people = admin
        .get("/c/c/manage/people")
        .says("Example Lab")
        .says("Model: Other");
    people
        .form_to(
            &admin,
            &format!("/registrations/{}", ada.read("/api/v1/me")["id"]),
        )
        .send()
        .expect(303);
    ada.open_form("/c/c/team", "/teams")
        .with("name", "a")
        .send()
        .expect(303);
    let team = ada.read(&format!("{C}/team"));
    assert_eq!(
        [&team["affiliation"], &team["fields"]["model"]],
        ["Example Lab", "Other"]
    );
}

#[test]
fn an_unused_gold_set_and_an_empty_team_can_be_removed() {
    let (site, admin) = Site::with_phase("");
    let admin = admin.signed_in();
    admin.patch(P, json!({"task": "tset"})).expect(200);
    admin.patch(P, json!({"task": "test"})).expect(200);
    admin
        .open_form("/c/c/manage/gold", "/tset/delete")
        .send()
        .expect(303);
    admin
        .delete(&format!("{C}/gold-sets/test"))
        .refused(409, "in-use");
    assert_eq!(admin.read(&format!("{C}/gold-sets"))["total"], 1);

    site.team("a");
    admin
        .post(&format!("{C}/memberless-teams"), json!({"name": "Typo"}))
        .expect(201);
    admin
        .open_form("/c/c/manage/teams/2", "/2/delete")
        .send()
        .expect(303);
    admin.delete(&format!("{C}/teams/1")).refused(409, "in-use");
    assert_eq!(team_names(&admin), ["a"]);
}

#[test]
fn deleting_a_teams_only_account_frees_its_name() {
    let (site, admin) = Site::with_phase("");
    for name in ["a", "b"] {
        let team = site.team(name);
        if name == "b" {
            team.score(BROKEN);
        }
        assert!(
            team.post("/api/v1/me/deletion", json!({"password": PASSWORD}))
                .status
                < 300
        );
        site.team(name);
    }
    assert_eq!(team_names(&admin).len(), 3);
}

#[test]
fn a_team_leaves_the_board_while_all_its_members_are_declined() {
    let (site, admin) = Site::with_phase("disclosure = 'total'");
    let team = site.team("a");
    team.score(run(BEST));
    let registration = format!("{C}/registrations/{}", team.read("/api/v1/me")["id"]);
    for (status, rows) in [("declined", 0), ("approved", 1)] {
        admin
            .put(&registration, json!({"status": status}))
            .expect(204);
        assert_eq!(site.visitor().board().as_array().unwrap().len(), rows);
    }
}

#[test]
fn a_name_must_be_visible_and_a_title_may_be_in_any_script() {
    let (site, admin) = Site::with_phase("");
    site.team("a");
    let bob = site.person("bob");
    for name in ["\u{200b}", "a\u{200b}"] {
        bob.post(&format!("{C}/teams"), json!({"name": name}))
            .refused(422, "invalid");
    }
    let admin = admin.signed_in();
    for slug in ["competition", "competition-2"] {
        admin
            .open_form("/new", "/new")
            .with("title", "中文命名实体识别")
            .send()
            .expect(303);
        assert_eq!(
            admin.read(&format!("/api/v1/competitions/{slug}"))["title"],
            "中文命名实体识别"
        );
    }
}

#[test]
fn a_competition_with_an_empty_phase_is_exported_and_imported() {
    let (_site, admin) = Site::with_phase("");
    admin
        .post(
            &format!("{C}/tracks/t/phases"),
            json!({"slug": "later", "title": "Later"}),
        )
        .expect(201);
    let export = admin.get(&format!("{C}/export")).expect(200).bytes;
    let other = Site::start(&[]);
    let admin = other.person_with("admin", &["--admin"]);
    admin
        .upload("/api/v1/imports", "file", export, &[])
        .expect(201);
    assert_eq!(
        admin.read(&format!("{C}/tracks/t/phases/later"))["task"],
        "later"
    );
}

#[test]
fn an_ensemble_is_offered_only_where_it_works_and_its_refusal_has_a_way_back() {
    let (site, admin) = Site::with_task(&demo_path("ratings"), "");
    site.team("a")
        .score(demo_text("runs/ratings/kinase-crew.1.json"));
    let admin = admin.signed_in();
    assert!(
        !admin
            .get("/c/c/manage/t/t/p/analysis")
            .says("Compare two runs")
            .main()
            .contains("Let runs vote")
    );
    let refusal = admin.get("/c/c/manage/t/t/p/analysis/ensemble");
    assert_eq!(refusal.select("#refusal").len(), 1);
    refusal.says("Compare two runs");
}

#[test]
fn links_lead_to_the_phase_that_is_meant() {
    let site = Site::start(&[]);
    let rest = "kind = 'practice'\n[[tracks.phases]]\nslug = 'final'\ntask = 'practice'\n\
        [[tracks]]\nslug = 'spans'\n[[tracks.phases]]\nslug = 'p'\ntask = 'spans'";
    let root = site.write_competition("", rest);
    copy_folder(&demo_path("spans"), &root.join("spans"));
    site.admin(&["import", root.to_str().unwrap()]);
    let team = site.team("a").signed_in();
    assert_eq!(
        team.get("/c/c/rules")
            .attributes("nav a[href$='/submit']", "href"),
        ["/c/c/t/t/p/submit"]
    );
    let link = team
        .get("/c/c/t/spans/p/submit")
        .attributes("a[href*='#format']", "href")
        .remove(0);
    let (page, anchor) = link.split_once('#').unwrap();
    assert!(
        team.get(page)
            .select(&format!("section:has(> [id='{anchor}'])"))[0]
            .contains("PubTator")
    );
}

#[test]
fn a_run_names_its_sender_and_audit_entries_name_its_phase() {
    let site = Site::start(&[]);
    let admin = site.import(
        "[[fields]]\nkey = 'affiliation'\nlabel = 'Affiliation'",
        "title = 'Final'",
    );
    let team = site.team("a").signed_in();
    let mate = site.team_mate("mate", &team);
    mate.score(run(BEST));
    assert_eq!(
        team.read("/api/v1/submissions/1")["sent_by"],
        mate.read("/api/v1/me")["name"]
    );
    admin.get("/api/v1/submissions/1/file").expect(200);
    assert!(
        admin
            .read(&format!("{C}/audit"))
            .to_string()
            .contains("Submission 1 of a in Final")
    );

    let contacts = admin.get(&format!("{C}/contacts.csv")).text();
    let headings = contacts.lines().next().unwrap().split(',');
    assert_eq!(
        Vec::from_iter(headings.filter(|it| it.contains("affiliation"))),
        ["affiliation", "answer_affiliation"]
    );
}
