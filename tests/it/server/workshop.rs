//! What surrounds the scoring: a competition's face, teams' questions and files, dates and citations.

use std::fs;

use serde_json::{Value, json};

use super::results::publish;
use super::support::*;

pub const PAPER: &str = "/api/v1/competitions/c/team/files/paper";
/// Nobody but its team and the organizers may ever see these.
pub const PRIVATE: [&str; 4] = [
    "our secret method",
    "only for your team",
    "not announced yet",
    "unpublished paper",
];

fn add_picture(admin: &Person, name: &str, texts: &[(&str, &str)]) -> Answer {
    admin.upload_named(
        &format!("{C}/images"),
        ("file", name),
        fs::read(picture()).unwrap(),
        texts,
    )
}

fn ask(team: &Person, question: &str) -> Value {
    team.post(
        &format!("{C}/team/questions"),
        json!({"question": question}),
    )
    .expect(201)
    .json()["id"]
        .take()
}

/// Gives `c` one of everything here, as `team`'s where it is a team's.
pub fn furnish(admin: &Person, team: &Person) {
    let mut fields = admin.read(C)["fields"].take();
    let paper = json!({"key": "paper", "label": "Paper", "kind": "file", "options": ["PDF, *.odt or .tar.gz"], "closes": FUTURE, "max_megabytes": 1});
    fields.as_array_mut().unwrap().push(paper);
    let page = json!({"slug": "programme", "title": "Programme", "text": "By $F_1$. ![A board](Plot%201.png) [Rules](/c/c/rules) [Sign up](/signup)"});
    admin
        .patch(
            C,
            json!({"fields": fields, "pages": [page], "contact": "chairs@example.org"}),
        )
        .expect(200);
    add_picture(admin, "logo.png", &[("logo", "true")]).expect(201);
    add_picture(admin, "Plot 1.png", &[]).expect(201);
    for (answer, public_question) in [
        (PRIVATE[1], None),
        ("Yes, *any*.", Some("May we use other data?")),
    ] {
        let id = ask(team, &format!("May {} use other data?", PRIVATE[0]));
        admin
            .put(
                &format!("{C}/inbox/{id}"),
                json!({"answer": answer, "public_question": public_question}),
            )
            .expect(204);
    }
    admin
        .post(
            &format!("{C}/announcements"),
            json!({"title": PRIVATE[2], "publish_at": FUTURE}),
        )
        .expect(201);
    team.upload_named(PAPER, ("file", "système.pdf"), PRIVATE[3], &[])
        .expect(201);
}

fn furnished() -> (Site, Person, Person) {
    let (site, admin) = Site::with_phase("");
    let team = site.team("a").signed_in();
    furnish(&admin, &team);
    (site, admin.signed_in(), team)
}

#[test]
fn pages_show_the_logo_images_and_formulas_under_the_same_policy() {
    let (site, admin, _) = furnished();
    let visitor = site.visitor();
    let page = visitor.get("/c/c/pages/programme").expect(200);
    assert_eq!(page.select(".tabs [aria-current]"), ["Programme"]);
    assert_eq!(page.select("main math msub"), ["F1"]);
    assert_eq!(page.attributes("main img", "alt"), ["A board"]);
    assert!(!page.header("content-security-policy").contains("unsafe"));
    for source in page.attributes(".logo, main img", "src") {
        let image = visitor.get(&source).expect(200);
        assert_eq!(
            [
                image.header("content-type"),
                image.header("x-content-type-options")
            ],
            ["image/png", "nosniff"]
        );
        assert_eq!(image.bytes, fs::read(picture()).unwrap());
    }

    // The settings' form leaves what it does not show.
    admin
        .open_form("/c/c/manage/settings", "/settings")
        .with("title", "New")
        .send()
        .expect(303);
    let page = visitor.get("/c/c/pages/programme").expect(200);
    assert_eq!(page.attributes(".logo, main img", "src").len(), 2);

    admin.delete(&format!("{C}/images/plot-1.png")).expect(204);
    admin.delete(&format!("{C}/images/logo.png")).expect(204);
    let page = visitor.get("/c/c/pages/programme").says("A board");
    assert!(page.select(".logo, main img").is_empty());

    add_picture(&admin, "logo.png", &[]).expect(201);
    admin.patch(C, json!({"draft": true})).expect(200);
    visitor.get("/c/c/images/logo.png").expect(404);
}

#[test]
fn only_real_images_are_taken_and_each_is_served_as_what_it_is() {
    let (_site, admin) = Site::with_phase("");
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>"#;
    for (name, contents) in [
        ("a.svg", svg),
        ("a.png", "<script>alert(1)</script>"),
        ("a.png", ""),
    ] {
        let refusal = admin
            .upload_named(&format!("{C}/images"), ("file", name), contents, &[])
            .refused(422, "invalid");
        assert!(refusal.contains("not a PNG"), "{refusal}");
    }
    assert_eq!(
        add_picture(&admin, "page.html", &[]).expect(201).json()["name"],
        "page.png"
    );
}

#[test]
fn extra_pages_are_added_moved_and_deleted() {
    let (_site, admin, _) = furnished();
    let send = |ending: &str, title: &str| {
        admin
            .open_form("/c/c/manage/pages", ending)
            .with("title", title)
            .send()
            .expect(303)
    };
    let tabs = || admin.get("/c/c").select(".tabs a[href*=pages]");
    send("/manage/pages", "Venue");
    send("/programme", "Agenda");
    assert_eq!(tabs(), ["Agenda", "Venue"]);
    send("/venue/earlier", "");
    assert_eq!(tabs(), ["Venue", "Agenda"]);
    send("/venue/delete", "");
    assert_eq!(tabs(), ["Agenda"]);
}

#[test]
fn a_question_is_private_until_its_answer_is_published_and_never_names_its_team() {
    let (site, admin, team) = furnished();
    team.get("/c/c/ask").says(PRIVATE[0]).says(PRIVATE[1]);
    for other in [site.visitor(), site.team("rival").signed_in()] {
        let page = other
            .get("/c/c/ask")
            .says("May we use other data? Yes, any.")
            .says("chairs@example.org")
            .text();
        assert!(PRIVATE.iter().all(|it| !page.contains(it)));
        assert_eq!(
            other.read(&format!("{C}/answers"))["items"],
            json!([{"question": "May we use other data?", "answer": "Yes, *any*."}])
        );
    }

    team.open_form("/c/c/ask", "/ask")
        .with("question", "<b>When</b>?")
        .send()
        .expect(303);
    assert_eq!(
        admin.read(&format!("{C}/dashboard"))["waiting_for_an_answer"],
        1
    );
    let form = admin
        .get("/c/c/manage/inbox")
        .says("<b>When</b>?")
        .form_to(&admin, "/inbox/3");
    form.clone().with("answer", "Soon").send().expect(303);
    form.with("answer", "Later").send().expect(409);
    admin
        .put(&format!("{C}/inbox/2"), json!({"answer": "No."}))
        .expect(204);
    assert_eq!(site.visitor().read(&format!("{C}/answers"))["total"], 0);
}

#[test]
fn a_file_question_has_its_own_deadline_limit_and_download() {
    let (site, admin, team) = furnished();
    let send = |person: &Person, name: &str, size: usize| {
        person.upload_named(PAPER, ("file", name), "x".repeat(size), &[])
    };
    assert!(
        send(&team, "paper.docx", 9)
            .refused(422, "invalid")
            .contains("in .pdf or .odt or .tar.gz")
    );
    assert!(
        send(&team, "paper.pdf", 1_000_001)
            .refused(413, "too-large")
            .contains("1 MB")
    );
    assert_eq!(team.get(PAPER).text(), PRIVATE[3]);

    // The phase's deadline is not the file's.
    admin.patch(P, json!({"closes": PAST})).expect(200);
    let (b, _) = (site.team("b"), site.team("c"));
    b.get(PAPER).expect(404);
    send(&b, "draft.pdf", 1).expect(201);
    send(&b, "FINAL.PDF", 2).expect(201);
    let form = admin.open_form("/c/c/manage/questions", "/paper");
    form.with("closes", "2020-01-01T00:00")
        .with("time_zone", "AoE")
        .send()
        .expect(303);
    assert!(
        send(&b, "late.pdf", 3)
            .refused(409, "closed")
            .contains("1 Jan 2020, 12:00")
    );

    // Saving the team's other answers keeps its file.
    team.open_form("/c/c/team", "/c/c/team")
        .with("affiliation", "Lab")
        .send()
        .expect(303);
    let files = unzip(
        &admin
            .get("/c/c/manage/questions/paper/files.zip")
            .expect(200)
            .bytes,
    );
    assert_eq!(
        Vec::from_iter(files.keys()),
        ["1-a/système.pdf", "2-b/FINAL.PDF", "files.csv"]
    );
    assert_eq!(
        [&files["1-a/système.pdf"], &files["2-b/FINAL.PDF"]],
        [PRIVATE[3], "xx"]
    );
    assert_eq!(files["files.csv"].lines().count(), 4);
    assert_eq!(
        team.get("/c/c/team/files/paper").header("content-type"),
        "application/octet-stream"
    );

    // It outlives its team's last member.
    b.post(&format!("{C}/team/leave"), json!({})).expect(204);
    let files = unzip(&admin.get(&format!("{C}/files/paper")).bytes);
    assert!(files.values().any(|it| it == "xx"), "{files:?}");

    for _ in 0..2 {
        site.admin(&["sweep", "--hours", "0"]);
    }
    assert_eq!(team.get(PAPER).text(), PRIVATE[3]);
    team.get("/c/c/images/logo.png").expect(200);
}

#[test]
fn a_scheduled_announcement_appears_at_its_time() {
    let (site, admin, _) = furnished();
    let news = format!("{C}/announcements");
    assert_eq!(site.visitor().read(&news)["total"], 0);
    assert!(!admin.get("/c/c").text().contains(PRIVATE[2]));
    admin
        .get("/c/c/manage/announcements")
        .says("not announced yet Scheduled");
    admin
        .post(&news, json!({"title": "Late", "publish_at": PAST}))
        .refused(422, "invalid");
    admin
        .post(&news, json!({"title": "Soon", "publish_at": in_seconds(1)}))
        .expect(201);
    eventually("the announcement", || {
        site.visitor()
            .get("/c/c")
            .main()
            .contains("Soon")
            .then_some(())
    });
}

#[test]
fn the_calendar_has_each_date_and_a_teams_own_extension() {
    let (site, admin, team) = furnished();
    admin
        .patch(C, json!({"title": "Cup, the; one"}))
        .expect(200);
    admin
        .patch(
            P,
            json!({"opens": PAST, "closes": "2098-03-01T23:59:00-12:00"}),
        )
        .expect(200);
    let grant = json!({"closes": "2098-04-01T00:00:00Z", "reason": "Flood"});
    admin
        .put(&format!("{P}/teams/{}/grant", team.team_id()), grant)
        .expect(204);
    for (person, deadline) in [
        (site.visitor(), "20980302T115900Z"),
        (team, "20980401T000000Z"),
    ] {
        let calendar = person.get("/c/c/calendar.ics").expect(200).text();
        let starts = Vec::from_iter(
            calendar
                .lines()
                .filter_map(|line| line.strip_prefix("DTSTART:")),
        );
        assert_eq!(starts, ["20200101T000000Z", deadline, "20990101T000000Z"]);
        assert!(calendar.contains(r"SUMMARY:Cup\, the\; one"), "{calendar}");
    }
}

#[test]
fn a_published_result_keeps_its_link_and_its_edition_can_be_cited() {
    let (site, admin) = Site::with_phase("");
    let (a, visitor) = (site.team("a").signed_in(), site.visitor());
    a.score(run(POOR));
    a.score(run(GOOD));
    site.team("b").score(run(BEST));
    let unpublished = visitor.get("/results/2/1").expect(404).main();
    assert_eq!(visitor.get("/results/99/1").expect(404).main(), unpublished);
    admin
        .patch(
            C,
            json!({"title": "R&D {100%} Cup", "authors": "One, Test and {Test and Trial Lab}"}),
        )
        .expect(200);
    for authors in [
        &"a and ".repeat(500_000),
        "{Lab and Test One",
        "Test One, Test Two, Test Three",
        r#"T\"est One"#,
    ] {
        admin
            .patch(C, json!({"authors": authors}))
            .refused(422, "invalid");
    }
    publish(&admin, "total");

    let board = visitor.get("/c/c/t/t/p");
    assert_eq!(
        board.attributes("a.result", "href"),
        ["/results/3/1", "/results/2/1"]
    );
    assert!(a.get("/c/c/t/t/p/sheet").text().contains("/results/2/1"));
    let entry = visitor
        .get("/c/c/t/t/p/editions/1/citation.bib")
        .expect(200)
        .text();
    for part in [
        "@misc{c-t-p-edition-1,",
        "author = {One, Test and {Test and Trial Lab}}",
        r"{{R\&D {\textbraceleft}100\%{\textbraceright} Cup: Official",
    ] {
        assert!(entry.contains(part), "{part} is not in {entry}");
    }
    board.says("@misc{c-t-p-edition-1,");
    // A run that did not count stays its team's own.
    visitor.get("/results/1/1").expect(404);

    super::gold::correct(&admin, &run(GOOD));
    publish(&admin, "total");
    admin.patch(C, json!({"slug": "renamed"})).expect(200);
    let cited = entry
        .split_once(&site.url())
        .unwrap()
        .1
        .split('}')
        .next()
        .unwrap();
    assert_eq!(
        visitor.get(cited).expect(303).header("location"),
        "/c/renamed/t/t/p?edition=1"
    );
    let first = visitor
        .get("/results/2/1")
        .says("Edition 2 has replaced these results");
    assert_eq!(first.select(".lead dd"), ["2 of 2"]);
    first.says(&format!("{:.4}", f1(GOOD)));
    assert_eq!(visitor.get("/results/2/2").select(".lead dd"), ["1 of 2"]);
}

#[test]
fn pages_give_csv_with_a_byte_order_mark_and_the_api_without() {
    let (site, admin) = Site::with_phase("disclosure = 'full'");
    let (admin, team) = (admin.signed_in(), site.team("é").signed_in());
    team.score(run(GOOD));
    for (page, api) in [
        ("/c/c/t/t/p/leaderboard.csv", format!("{P}/leaderboard.csv")),
        ("/c/c/manage/contacts.csv", format!("{C}/contacts.csv")),
        (
            "/submissions/1/errors.csv",
            "/api/v1/submissions/1/errors.csv".to_owned(),
        ),
    ] {
        let plain = admin.get(&api).expect(200).text();
        assert_eq!(
            admin.get(page).text().strip_prefix('\u{feff}'),
            Some(plain.as_str()),
            "{page}"
        );
    }
    assert!(unzip(&admin.get("/c/c/manage/runs.zip").bytes)["runs.csv"].starts_with('\u{feff}'));
}

#[test]
fn an_export_carries_the_face_and_the_published_answers_and_nothing_private() {
    let (_site, admin, _) = furnished();
    let (exported, copy) = (
        admin.get(&format!("{C}/export")).expect(200).bytes,
        Site::start(&[]),
    );
    let texts = format!("{:?}", unzip(&exported));
    assert_eq!(
        PRIVATE.map(|it| texts.contains(it)),
        [false, false, true, false]
    );
    let importer = copy.person_with("admin", &["--admin"]);
    importer
        .upload("/api/v1/imports", "file", &exported, &[])
        .expect(201);
    importer.patch(C, json!({"draft": false})).expect(200);
    assert_eq!(
        unzip(&importer.get(&format!("{C}/export")).bytes),
        unzip(&exported)
    );
    for page in ["/c/c/pages/programme", "/c/c/ask"] {
        let [original, copied] = [&admin, &importer].map(|it| it.get(page).expect(200));
        assert_eq!(
            original.select("#published, .prose"),
            copied.select("#published, .prose")
        );
        assert_eq!(
            original.attributes("img", "src"),
            copied.attributes("img", "src")
        );
    }
}

#[test]
fn images_whose_names_differ_in_another_script_stay_apart() {
    let (_site, admin) = Site::with_phase("");
    let names = ["图1.png", "表1.png"]
        .map(|name| add_picture(&admin, name, &[]).expect(201).json()["name"].take());
    assert_ne!(names[0], names[1]);
    admin
        .patch(C, json!({"rules": "![a](图1.png) ![b](img/表1.png)"}))
        .expect(200);
    let sources = admin.get("/c/c/rules").attributes("main img", "src");
    assert_eq!(sources.len(), 2);
    assert!(
        sources
            .iter()
            .zip(names)
            .all(|(source, name)| source.contains(name.as_str().unwrap()))
    );
}

#[test]
fn a_new_question_does_not_inherit_a_removed_ones_answers() {
    let (_site, admin, team) = furnished();
    let forms = "/c/c/manage/questions";
    admin
        .open_form(forms, "/paper/delete")
        .with("sure", "on")
        .send()
        .expect(303);
    admin
        .open_form(forms, "/questions")
        .with("label", "Paper")
        .send()
        .expect(303);
    assert_eq!(
        team.get("/c/c/team")
            .attributes("[name^='fields.']", "value"),
        [""]
    );
}
