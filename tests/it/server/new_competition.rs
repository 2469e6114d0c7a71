//! From the question of what participants predict to a gold that is loaded, with forms alone.

use serde_json::{Value, json};

use super::support::*;

const LOADER: &str = "/c/c/manage/gold/test";

/// The organizer of a new competition, and the page that they are led to.
fn started(preset: &str) -> (Site, Person, Answer) {
    let site = Site::start(&[]);
    let admin = site.person_with("admin", &["--admin"]).signed_in();
    let page = admin.get("/new").says("What will participants predict?");
    assert!(
        page.attributes("[name=preset]", "value")
            .contains(&preset.to_owned())
    );
    let form = page.form_to(&admin, "/new").with("title", "C");
    let loader = admin.follow(form.with("preset", preset).send());
    assert_eq!(loader.form_to(&admin, LOADER).value("preset"), preset);
    (site, admin, loader)
}

fn loaded(admin: &Person) -> Value {
    admin.read(&format!("{C}/gold-sets/test/versions/1"))
}

#[test]
fn a_classification_takes_a_positive_class_and_needs_no_list_of_labels() {
    let (_site, admin, loader) = started("classification");
    loader.says("Positive class");
    let gold = "id,label\na,yes\nb,no\n";
    let load = |labels, positive, more_settings| {
        let fields = [
            ("preset", "classification"),
            ("labels", labels),
            ("positive", positive),
            ("more_settings", more_settings),
        ];
        admin.upload(LOADER, "gold", gold, &fields)
    };
    load("yes\nno", "maybe", "").says("is not among the labels");
    load("", "yes", "positive = 'no'").says("not in both");
    load("", "yes", "").expect(303);
    assert_eq!(loaded(&admin)["summary"]["measures"][0], "positive_f1");

    let apply = format!("{C}/gold-sets/test/versions/1/apply");
    assert!(admin.post(&apply, json!({})).status < 300);
    let form = admin.open_form(LOADER, LOADER);
    assert_eq!(
        [form.value("positive"), form.value("more_settings")],
        ["yes", ""]
    );
}

#[test]
fn tuples_take_their_fields() {
    let (_site, admin, _) = started("tuples");
    let fields = [
        ("preset", "tuples"),
        ("fields", "drug\r\neffect"),
        ("more_settings", ""),
    ];
    admin
        .upload(LOADER, "gold", "id,drug,effect\na,Velorin,rash\n", &fields)
        .expect(303);
    assert_eq!(
        loaded(&admin)["settings"]["fields"],
        json!(["drug", "effect"])
    );
}

#[test]
fn the_forms_example_of_subtasks_loads() {
    let (_site, admin, loader) = started("subtasks");
    let text = loader.text();
    let example = text.split("<pre>").nth(1).unwrap().split("</pre>").next();
    let example = example.unwrap().replace("&#34;", "\"");
    let fields = [("preset", "subtasks"), ("more_settings", &example)];
    let gold = "id,header,text\na,PLAN,Rest for a week.\nb,EXAM,The chest is clear.\n";
    admin.upload(LOADER, "gold", gold, &fields).expect(303);
    assert_eq!(loaded(&admin)["summary"]["measures"][0], "mean");
}

#[test]
fn a_list_of_valid_codes_is_released() {
    let (site, admin, loader) = started("linking");
    assert_eq!(loader.select("input[type=file][name=codes]").len(), 1);
    let file = |text: &'static str| reqwest::blocking::multipart::Part::text(text);
    let form = reqwest::blocking::multipart::Form::new()
        .text("csrf", admin.csrf())
        .text("preset", "linking")
        .part("gold", file("id,code\na,C1\nb,NIL\n").file_name("gold.csv"))
        .part("codes", file("C1\nC2\nC3\n").file_name("codes.txt"));
    let request = admin.request(reqwest::Method::POST, LOADER);
    admin.send(request.multipart(form)).expect(303);
    let apply = format!("{C}/gold-sets/test/versions/1/apply");
    assert!(admin.post(&apply, json!({})).status < 300);
    admin.patch(C, json!({"draft": false})).expect(200);
    let files = format!("{C}/tracks/main/phases/test/files");
    let team = site.team("a");
    assert_eq!(
        team.get(&format!("{files}/codes.txt")).text(),
        "C1\nC2\nC3\n"
    );
    team.get(&format!("{files}/gold.csv")).expect(404);
}
