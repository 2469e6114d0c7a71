//! Ordinary settings and files that would give hidden gold away.

use std::fs;

use serde_json::{Value, json};

use super::gold::VERSIONS;
use super::presets::folder;
use super::results::{publish, publish_phase};
use super::support::*;
use crate::judge::mock::{Mock, Reply};

const AFTER: &str = "/api/v1/competitions/c/tracks/t/phases/after";

fn after(task: &str, settings: &str) -> String {
    format!(
        "[[tracks.phases]]\nslug = 'after'\nkind = 'post-evaluation'\ntask = '{task}'\n{settings}"
    )
}

fn send_after(team: &Person, admin: &Person) -> impl Fn() -> Value + use<> {
    let sent = team
        .upload(&format!("{AFTER}/submissions"), "file", run(BEST), &[])
        .expect(201)
        .json();
    assert_eq!(admin.settled(&sent)["status"], "scored");
    let team = team.clone();
    move || team.settled(&sent)
}

/// The same rows as another editor saves them.
fn resaved(text: &str) -> String {
    text.lines()
        .rev()
        .map(|line| format!("{line}\r\n"))
        .collect()
}

fn warnings(admin: &Person) -> String {
    admin.read(&format!("{C}/dashboard"))["warnings"].to_string()
}

fn file_names(person: &Person) -> Vec<String> {
    let files = person.read(P)["files"].take();
    let files = files.as_array().unwrap().iter();
    files
        .map(|file| file["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_phase_on_an_unpublished_tests_gold_shows_its_scores_only_on_publication() {
    let (site, admin) = Site::with_phase(&format!(
        "closes = {FUTURE}\n{}",
        after("test", "disclosure = 'full'")
    ));
    let team = site.team("a").signed_in();
    let shown = send_after(&team, &admin);
    assert_eq!(
        (&shown()["status"], &shown()["measures"]),
        (&json!("accepted"), &json!({}))
    );
    assert_eq!(
        team.read(&format!("{AFTER}/leaderboard"))["rows"],
        json!([])
    );
    team.get("/submissions/1/errors").expect(403);
    for page in [
        "/submissions/1",
        "/c/c/t/t/after",
        "/c/c/t/t/after/submit",
        "/c/c/rules",
    ] {
        let until = "same gold as “P”. Its scores appear when those results are published, some time after 1 Jan 2099";
        assert!(team.get(page).text().contains(until), "{page}");
    }
    assert!(warnings(&admin).contains("“After” uses the same gold as “P”"));

    publish(&admin, "total");
    assert_eq!(shown()["value"], f1(BEST));
    assert!(!warnings(&admin).contains("same gold"));
}

#[test]
fn a_resaved_and_corrected_copy_is_the_same_gold_and_another_split_is_not() {
    let site = Site::start(&[]);
    let other = "[[tracks.phases]]\nslug = 'dev'\nkind = 'practice'\ntask = 'practice'\ndisclosure = 'full'";
    let root = site.write_competition(
        "",
        &format!("{}\n{other}", after("copy", "disclosure = 'total'")),
    );
    copy_folder(&root.join("test"), &root.join("copy"));
    let gold = demo_text("test/relations.tsv");
    fs::write(
        root.join("copy/relations.tsv"),
        resaved(&gold.replacen("INHIBITOR", "AGONIST", 2)),
    )
    .unwrap();
    site.admin(&["import", root.to_str().unwrap()]);
    let (admin, team) = (site.person_with("admin", &["--admin"]), site.team("a"));
    assert_eq!(send_after(&team, &admin)()["status"], "accepted");
    assert_eq!(
        team.read(&format!("{C}/tracks/t/phases/dev/leaderboard"))["disclosure"],
        "full"
    );
}

#[test]
fn two_halves_of_one_gold_file_do_not_withhold_each_other() {
    let site = Site::start(&[]);
    let root = site.write_competition("", &after("half", "disclosure = 'full'"));
    copy_folder(&root.join("test"), &root.join("half"));
    let ids = demo_text("test/pmids.txt");
    let (first, second) = ids.split_at(ids.lines().count() / 2 * 10);
    fs::write(root.join("test/pmids.txt"), first).unwrap();
    fs::write(root.join("half/pmids.txt"), second).unwrap();
    site.admin(&["import", root.to_str().unwrap()]);
    let admin = site.person_with("admin", &["--admin"]);
    assert_eq!(
        site.visitor().read(&format!("{AFTER}/leaderboard"))["disclosure"],
        "full"
    );
    // Its bundle would hold the whole file.
    publish_phase(&admin, AFTER, "full");
    admin
        .post(&format!("{AFTER}/editions/1/release"), json!({}))
        .refused(409, "gold-still-hidden");
}

#[test]
fn a_phase_shows_as_much_as_the_test_does_and_none_of_its_private_part() {
    let (site, admin) = Site::with_phase(&format!(
        "disclosure = 'total'\ndecimals = 2\n{}",
        after("test", "disclosure = 'full'")
    ));
    let team = site.team("a");
    let shown = send_after(&team, &admin);
    assert_eq!(shown()["value"], 0.85);
    assert_eq!(shown()["measures"]["relations"].get("labels"), None);
    assert_eq!(team.read(AFTER)["allowance"]["left_today"], 4);
    admin.patch(P, json!({"private_percent": 30})).expect(200);
    assert_eq!(shown()["measures"], json!({}));
}

#[test]
fn of_two_tests_on_one_gold_the_first_to_be_published_waits_for_the_second() {
    let (site, admin) = Site::with_phase("[[tracks.phases]]\nslug = 'after'\ntask = 'test'");
    let team = site.team("a");
    team.score(run(BEST));
    publish(&admin, "full");
    assert_eq!(team.board(), json!([]));
    assert!(
        team.get(&format!("{P}/sheet"))
            .refused(403, "forbidden")
            .contains("“After”")
    );
    publish_phase(&admin, AFTER, "total");
    assert_eq!(team.board(), json!([[1, "a", f1(BEST)]]));
}

#[test]
fn participants_get_only_the_files_of_an_archive_that_were_read() {
    let (site, admin) = Site::with_phase("");
    let (entities, gold) = (
        demo_text("test/entities.tsv"),
        demo_text("test/relations.tsv"),
    );
    let packed = zip([
        ("data/entities.tsv", entities.as_str()),
        ("data/relations.tsv~", &gold),
        ("data/.git/objects/ab", &gold),
        ("data/notes.txt", "Our doubts"),
    ]);
    let review = admin
        .upload(VERSIONS, "entities", packed, &[])
        .expect(201)
        .json();
    assert_eq!(
        review["files"][2]["released_without"],
        json!(["data/notes.txt", "data/.git", "data/relations.tsv~"])
    );
    admin
        .post(
            &format!("{VERSIONS}/2/apply"),
            json!({"reason": "Repacked"}),
        )
        .expect(204);
    let team = site.team("a");
    let download = team
        .get(&format!("{P}/files/{}", file_names(&team)[0]))
        .expect(200);
    assert_eq!(
        unzip(&download.bytes),
        [("data/entities.tsv".to_owned(), entities)].into()
    );
    team.score(run(BEST));
    publish(&admin, "total");
    let bundle = unzip(&admin.get(&format!("{P}/editions/1/bundle")).bytes);
    assert!(bundle.values().all(|file| !file.contains("relations.tsv~")));
}

#[test]
fn an_attachment_that_holds_hidden_material_is_refused_by_the_form_and_the_api() {
    let (site, admin) = Site::with_phase("");
    let admin = admin.signed_in();
    let (gold, list) = (demo_text("test/relations.tsv"), demo_text("test/pmids.txt"));
    let on_scored_documents: String = run(GOOD)
        .lines()
        .filter(|row| list.contains(&row[..9]))
        .map(|row| format!("{row}\n"))
        .collect();
    let stored = site.stored_files();
    for (file, cause) in [
        (
            gold.clone().into_bytes(),
            "holds gold answers, which are hidden material of “P”",
        ),
        (
            list.clone().into_bytes(),
            "shows which documents are scored",
        ),
        (
            resaved(&list).into_bytes(),
            "shows which documents are scored",
        ),
        (
            on_scored_documents.into_bytes(),
            "shows which documents are scored",
        ),
        (
            zip([("a.zip", zip([("old/.relations.tsv.swp", &gold)]))]),
            "a.zip/old/.relations.tsv.swp holds gold",
        ),
        (
            (demo_text("practice/relations.tsv") + &gold).into_bytes(),
            "holds gold answers",
        ),
        (
            gold.split_inclusive('\n')
                .take(20)
                .collect::<String>()
                .into_bytes(),
            "holds gold answers",
        ),
        (
            zip([("code/.git/HEAD", "ref"), ("code/main.py", "pass")]),
            "code/.git is a repository",
        ),
        (b"7z\xbc\xaf\x27\x1c".to_vec(), "is a 7-Zip archive"),
    ] {
        let refusal = admin
            .upload(&format!("{P}/files"), "file", &file, &[])
            .refused(422, "invalid");
        assert!(refusal.contains(cause), "{refusal}");
        let page = admin
            .upload("/c/c/manage/t/t/p/files", "file", &file, &[])
            .expect(422);
        assert!(page.select("#refusal")[0].contains(cause));
    }
    assert_eq!(site.stored_files(), stored);
    for harmless in [
        demo_text("practice/relations.tsv"),
        run(BEST),
        demo_text("test/abstracts.tsv"),
    ] {
        admin
            .upload(&format!("{P}/files"), "file", harmless, &[])
            .expect(201);
    }
}

#[test]
fn gold_can_be_attached_while_it_is_disclosed_in_full_and_is_withheld_once_it_is_not() {
    let (site, admin) = Site::with_phase("disclosure = 'full'");
    let team = site.team("a");
    admin
        .upload(
            &format!("{P}/files"),
            "file",
            demo_text("test/relations.tsv"),
            &[],
        )
        .expect(201);
    team.get(&format!("{P}/files/upload.tsv")).expect(200);
    admin.patch(P, json!({"disclosure": "blind"})).expect(200);
    team.get(&format!("{P}/files/upload.tsv")).expect(404);
    assert_eq!(file_names(&team), ["entities.tsv", "abstracts.tsv"]);
    assert!(
        warnings(&admin).contains("“P” withholds a file from participants: upload.tsv holds gold")
    );
}

#[test]
fn an_import_that_would_release_the_gold_is_refused() {
    let site = Site::start(&[]);
    for attached in ["test/relations.tsv", "data.zip"] {
        let root = site.write_competition("", &format!("files = ['{attached}']"));
        fs::write(
            root.join("data.zip"),
            zip([("all/test.tsv", resaved(&demo_text("test/relations.tsv")))]),
        )
        .unwrap();
        let output = site.try_admin(&["import", root.to_str().unwrap()]);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && said.contains("holds gold answers"),
            "{said}"
        );
    }
    site.visitor().get(C).expect(404);
}

#[test]
fn a_correction_to_gold_that_participants_have_already_is_refused() {
    let (_site, admin) = Site::with_phase("");
    admin
        .upload(&format!("{P}/files"), "file", run(POOR), &[])
        .expect(201);
    let refusal = admin
        .upload(VERSIONS, "gold", run(POOR), &[])
        .refused(422, "invalid");
    assert!(
        refusal.contains("Stop releasing a file first: upload.tsv holds gold"),
        "{refusal}"
    );
    let texts = zip([
        ("abstracts.tsv", demo_text("test/abstracts.tsv")),
        ("list", demo_text("test/pmids.txt")),
    ]);
    let refusal = admin
        .upload(VERSIONS, "texts", texts, &[])
        .refused(422, "invalid");
    assert!(
        refusal.contains("list shows which documents are scored"),
        "{refusal}"
    );
    assert_eq!(
        admin.read(&format!("{C}/gold-sets"))["items"][0]["versions"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn released_files_that_give_the_scored_list_away_are_refused() {
    let (_site, admin) = Site::with_phase("");
    let (list, entities) = (demo_text("test/pmids.txt"), demo_text("test/entities.tsv"));
    let scored_only: String = entities
        .split_inclusive('\n')
        .filter(|row| list.contains(&row[..9]))
        .collect();
    let error = admin
        .upload(VERSIONS, "entities", scored_only, &[])
        .expect(422)
        .json();
    assert_eq!(error["error"]["problems"][0]["code"], "test-set-revealed");
}

#[test]
fn a_measure_whose_answers_are_released_is_left_off_the_boards() {
    let gold = demo_text("spans/gold.pubtator");
    let mentions: String = gold
        .split_inclusive('\n')
        .filter(|row| !row.contains("\tCID\t"))
        .collect();
    let settings = "preset = 'bc5cdr'\n[files]\ngold = 'gold'\ntexts = 'texts'";
    let task = folder(&[
        ("task.toml", settings),
        ("gold", &gold),
        ("texts", &mentions),
    ]);
    let (site, admin) = Site::with_task(task.path(), "disclosure = 'total'");
    let team = site.team("a");
    team.score(&gold);
    let row = team.read(&format!("{P}/leaderboard"))["rows"][0].take();
    assert_eq!(
        Vec::from_iter(row["measures"].as_object().unwrap().keys()),
        ["relations"]
    );
    admin
        .patch(P, json!({"measure": "mentions"}))
        .refused(422, "invalid");
}

#[test]
fn an_empty_gold_set_field_always_starts_a_new_set() {
    let (_site, admin) = Site::with_phase("");
    let admin = admin.signed_in();
    let mut sets = Vec::new();
    for track in ["u", "v"] {
        admin
            .post(
                &format!("{C}/tracks"),
                json!({"slug": track, "title": track}),
            )
            .expect(201);
        let fields = "title=Test&task=&kind=test&time_zone=UTC&disclosure=blind&rank_by=value&ties=shared&counted_run=best&downloads=registered";
        let fields = Vec::from_iter(fields.split('&').filter_map(|pair| pair.split_once('=')));
        admin
            .form(&format!("/c/c/manage/tracks/{track}/new-phase"), &fields)
            .expect(303);
        let phase = admin.read(&format!("{C}/tracks/{track}/phases/test"));
        assert_eq!(phase["files"], json!([]));
        sets.push(phase["task"].clone());
    }
    assert_eq!(sets, ["u-test", "v-test"]);
    let added = admin.post(
        &format!("{C}/tracks/t/phases"),
        json!({"slug": "test", "title": "Test"}),
    );
    assert_eq!(added.expect(201).json()["task"], "t-test");
}

#[test]
fn a_phase_that_shows_totals_takes_five_runs_a_day_unless_it_says_otherwise() {
    let (site, admin) = Site::with_phase("disclosure = 'total'");
    let (team, admin) = (site.team("a"), admin.signed_in());
    for _ in 0..5 {
        team.submit(run(GOOD)).expect(201);
    }
    team.submit(run(GOOD)).refused(429, "daily-quota-used");
    assert!(team.get("/c/c/rules").text().contains("5 a day"));
    assert!(
        admin
            .get("/c/c/manage/t/t/p")
            .text()
            .contains("Keep a private part")
    );
    let left_today = |changes| {
        admin.patch(P, changes).expect(200);
        team.read(P)["allowance"]["left_today"].take()
    };
    assert_eq!(left_today(json!({"disclosure": "labels"})), 0);
    assert_eq!(left_today(json!({"runs": 50})), Value::Null);
    assert_eq!(left_today(json!({"runs": null, "runs_per_day": 7})), 2);
    assert_eq!(
        left_today(json!({"runs_per_day": "unlimited"})),
        Value::Null
    );
    team.submit(run(GOOD)).expect(201);
    assert!(
        unzip(&admin.get(&format!("{C}/export")).bytes)["c/competition.toml"]
            .contains("runs_per_day = \"unlimited\"")
    );
    assert!(
        admin
            .patch(P, json!({"runs_per_day": "many"}))
            .refused(422, "invalid")
            .contains("“unlimited”")
    );
}

#[test]
fn a_model_that_ollama_relays_gets_no_text_unless_it_is_marked_as_leaving() {
    let mock = Mock::new(|request| match &*request.path {
        "/api/show" => Reply::new(200, "", &json!({"remote_host": "https://models.example"})),
        _ => Reply::new(
            200,
            "",
            &json!({"message": {"content": crate::judge::mock::literal_reply(request).to_string()}, "done_reason": "stop"}),
        ),
    });
    let ollama = format!("kind = 'ollama'\nmodel = 'mine'\nurl = '{}'\n", mock.url);
    let judges = format!(
        "[relayed]\n{ollama}[marked]\n{ollama}leaves_machine = true\n[compatible]\n{}",
        mock.as_judge()
    );
    let files = folder(&[("judges.toml", &judges)]);
    let path = files.path().join("judges.toml");
    let judges = |arguments: &[&str]| {
        let mut command = binary();
        command
            .arg("judges")
            .args(arguments)
            .env("GOLDBOARD_JUDGES", &path)
            .env("OLLAMA_HOST", &mock.url);
        let output = command.output().unwrap();
        (
            output.status.success(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    };
    assert!(
        judges(&[])
            .1
            .contains("relayed: mine (chat, on another machine)")
    );
    for name in ["relayed", "compatible"] {
        let (answered, said) = judges(&["--check", name]);
        assert!(
            !answered && said.contains("on to https://models.example"),
            "{said}"
        );
    }

    let site = Site::start(&["--judges", path.to_str().unwrap()]);
    let admin = site.import("", "");
    let load = |judge| {
        let settings = [("preset", "doclens"), ("judge", judge)];
        admin.upload(
            &format!("{C}/gold-sets/notes/versions"),
            "gold",
            demo_text("doclens/notes.json"),
            &settings,
        )
    };
    assert!(
        load("relayed")
            .refused(422, "invalid")
            .contains("leaves_machine = true")
    );
    assert_eq!(load("marked").expect(201).json()["judged"]["held"], true);
    assert!(
        mock.requests()
            .iter()
            .all(|request| request.path == "/api/show")
    );
    assert!(judges(&["--check", "marked"]).0);
}

#[test]
fn an_unapproved_team_mate_sees_nothing_that_is_made_from_the_files() {
    let site = Site::start(&[]);
    let admin = site.import("", "disclosure = 'full'");
    let team = site.team("a");
    team.score(run(GOOD));
    team.score(run(BEST));
    admin
        .patch(C, json!({"registration": "approval"}))
        .expect(200);
    let mate = site.team_mate("mate", &team).signed_in();
    mate.get(&format!("{P}/files/abstracts.tsv")).expect(403);
    let items =
        |person: &Person| person.read(&format!("{P}/comparison?a=2&b=2"))["only_a_right"].take();
    let pages = ["", "/errors", "/errors.csv", "/report.html", "/file"]
        .map(|end| format!("/submissions/1{end}"));
    for page in &pages {
        assert!(
            mate.get(page).expect(403).text().contains("approval"),
            "{page}"
        );
    }
    assert_eq!(mate.read(&format!("{C}/team/submissions"))["total"], 0);
    assert_eq!((items(&mate), items(&team)), (Value::Null, json!([])));

    let registration = format!("{C}/registrations/{}", mate.read("/api/v1/me")["id"]);
    admin
        .put(&registration, json!({"status": "approved"}))
        .expect(204);
    for page in &pages {
        mate.get(page).expect(200);
    }
}

/// Attaches each file to the phase of a site on `task`, and expects the finding, or none.
fn assert_screened(task: &std::path::Path, files: Vec<(Vec<u8>, Option<&str>)>) {
    let (_site, admin) = Site::with_task(task, "");
    for (number, (file, finding)) in files.into_iter().enumerate() {
        let answer = admin.upload(&format!("{P}/files"), "file", file, &[]);
        let is_as_expected =
            finding.map_or(answer.status == 201, |words| answer.text().contains(words));
        assert!(is_as_expected, "file {number}: {}", answer.text());
    }
}

const GOLD: Option<&str> = Some("holds gold answers");
const LIST: Option<&str> = Some("shows which documents are scored");

#[test]
fn a_broken_row_does_not_hide_the_gold_around_it() {
    for (task, name) in [("test", "relations.tsv"), ("spans", "gold.pubtator")] {
        let gold = demo_text(&format!("{task}/{name}"));
        let files = [
            format!("{gold}Total\t89\n"),
            format!("<<<<<<< HEAD\n{gold}=======\n"),
            format!("# Notes\n\nThe answers are:\n\n{gold}"),
            gold[..gold.len() - 12].to_owned(),
        ];
        assert_screened(&demo_path(task), files.map(|it| (it.into(), GOLD)).into());
    }
}

#[test]
fn the_scored_list_is_found_however_a_file_sets_it_apart() {
    let (list, abstracts) = (demo_text("test/pmids.txt"), demo_text("test/abstracts.tsv"));
    let all = Vec::from_iter(abstracts.lines().map(|it| &it[..9]));
    // The demo's background is too small to rule out chance.
    let more = Vec::from_iter((0..60).map(|it| format!("8000000{it:02}")));
    let (scored, mut background): (Vec<_>, Vec<_>) =
        all.iter().copied().partition(|id| list.contains(id));
    background.extend(more.iter().map(String::as_str));
    let task = tempfile::tempdir().unwrap();
    copy_folder(&demo_path("test"), task.path());
    let rows =
        |ids: &[&str], rest: &str| String::from_iter(ids.iter().map(|id| format!("{id}{rest}\n")));
    let (added, entities) = (
        &background[background.len() - 60..],
        demo_text("test/entities.tsv"),
    );
    let like_scored = added
        .iter()
        .zip(scored.iter().cycle())
        .flat_map(|(id, model)| {
            let rows = entities
                .lines()
                .filter_map(move |row| row.strip_prefix(model));
            rows.map(move |rest| format!("{id}{rest}\n"))
        });
    let entities = String::from_iter(like_scored) + &entities;
    fs::write(
        task.path().join("abstracts.tsv"),
        abstracts.clone()
            + &String::from_iter(
                added
                    .iter()
                    .map(|id| format!("{id}\tTitle {id}\tText {id}\n")),
            ),
    )
    .unwrap();
    fs::write(task.path().join("entities.tsv"), entities).unwrap();

    let filed = |ids: &[&str], folder: &str| {
        Vec::from_iter(ids.iter().map(|id| (format!("{folder}/{id}.txt"), "")))
    };
    let everything = [&scored[..], &background].concat();
    assert_screened(
        task.path(),
        vec![
            (json!({"test": scored}).to_string().into(), LIST),
            (
                (rows(&scored, ",test") + &rows(&background, ",background")).into(),
                LIST,
            ),
            (
                (rows(&["70000001", "70000002", "70000003"], "") + &list).into(),
                LIST,
            ),
            (rows(&background, "").into(), LIST),
            (
                zip([filed(&scored, "test"), filed(&background, "rest")].concat()),
                LIST,
            ),
            (rows(&everything, ",test").into(), None),
            (zip(filed(&everything, "texts")), None),
        ],
    );
}

#[test]
fn tagged_sentences_are_found_at_any_place_in_a_file() {
    let sentences = |numbers: std::ops::Range<usize>| {
        String::from_iter(numbers.map(|it| format!("Case{it} B-X\nends O\n\n")))
    };
    let task = folder(&[
        ("task.toml", "preset = 'conll'\n[files]\ngold = 'gold'"),
        ("gold", &sentences(100..200)),
    ]);
    assert_screened(
        task.path(),
        vec![
            (
                (sentences(0..50).replace("B-X", "B-Y") + &sentences(100..200)).into(),
                GOLD,
            ),
            (
                (sentences(0..100).replace("B-X", "B-Y") + &sentences(100..112)).into(),
                None,
            ),
        ],
    );
}

#[test]
fn reference_texts_are_found_in_any_format_and_another_splits_numbering_is_no_list() {
    let reference = |id| format!("The patient’s visit number {id} was for a \"sore\" knee.");
    let examples = |ids: std::ops::Range<usize>, text: &dyn Fn(usize) -> String| {
        Value::from_iter(ids.map(
            |id| json!({"example_id": id, "input": format!("Visit {id}."), "reference": text(id)}),
        ))
        .to_string()
    };
    let task = folder(&[
        (
            "task.toml",
            "preset = 'doclens'\n[files]\ngold = 'gold.json'\ndocuments = 'list'",
        ),
        ("gold.json", &examples(0..60, &reference)),
        (
            "list",
            &String::from_iter((0..20).map(|id| format!("{id}\n"))),
        ),
    ]);
    let as_run =
        Value::from_iter((0..60).map(|id| json!({"example_id": id, "output": reference(id)})));
    let as_table =
        (0..60).map(|id| format!("row{id},\"{}\"\n", reference(id).replace('"', "\"\"")));
    assert_screened(
        task.path(),
        vec![
            (as_run.to_string().replace('’', "\\u2019").into(), GOLD),
            (String::from_iter(as_table).into(), GOLD),
            (
                examples(0..15, &|id| format!("A cough for {id} days.")).into(),
                None,
            ),
        ],
    );
}

#[test]
fn a_phase_that_has_not_opened_discloses_nothing() {
    let (_site, admin) = Site::with_phase(&format!(
        "kind = 'practice'\ndisclosure = 'total'\n{}",
        after("test", &format!("disclosure = 'full'\nopens = {FUTURE}"))
    ));
    let attach = || {
        admin.upload(
            &format!("{P}/files"),
            "file",
            demo_text("test/relations.tsv"),
            &[],
        )
    };
    attach().refused(422, "invalid");
    admin.patch(AFTER, json!({"opens": PAST})).expect(200);
    attach().expect(201);
}

#[test]
fn a_test_whose_gold_is_still_to_come_holds_back_a_phase_on_its_other_files() {
    let site = Site::start(&[]);
    let root = site.write_competition("", &after("copy", "disclosure = 'total'"));
    copy_folder(&root.join("test"), &root.join("copy"));
    let without_gold = demo_text("test/task.toml").replace("gold ", "# gold ");
    fs::write(root.join("test/task.toml"), without_gold).unwrap();
    site.admin(&["import", root.to_str().unwrap()]);
    let (admin, team) = (site.person_with("admin", &["--admin"]), site.team("a"));
    assert_eq!(send_after(&team, &admin)()["status"], "accepted");
}

#[test]
fn a_published_track_of_mentions_stays_visible_once_a_later_one_is_given_them() {
    let gold = demo_text("spans/gold.pubtator");
    let settings = "preset = 'bc5cdr'\nmeasures = ['mentions']\n[files]\ngold = 'gold'";
    let (site, admin) = Site::with_task(
        folder(&[("task.toml", settings), ("gold", &gold)]).path(),
        "",
    );
    let team = site.team("a");
    assert_eq!(admin.settled(&team.score(&gold))["value"], 1.0);
    admin
        .post(
            &format!("{C}/tracks/t/phases"),
            json!({"slug": "re", "title": "Relations"}),
        )
        .expect(201);
    let mentions: String = gold
        .split_inclusive('\n')
        .filter(|row| !row.contains("\tCID\t"))
        .collect();
    let task = zip([
        (
            "task.toml",
            "preset = 'bc5cdr'\n[files]\ngold = 'gold'\ntexts = 'texts'",
        ),
        ("gold", &gold),
        ("texts", &mentions),
    ]);
    let load = || admin.upload(&format!("{C}/gold-sets/re/versions"), "archive", &task, &[]);
    assert!(
        load()
            .refused(422, "invalid")
            .contains("once their results are published")
    );
    publish(&admin, "total");
    assert_eq!(team.board(), json!([[1, "a", 1.0]]));
    load().expect(201);
    assert_eq!(team.board(), json!([[1, "a", 1.0]]));
}

#[test]
fn a_column_from_which_the_answers_follow_is_found_under_any_name() {
    let table = |header: &str, cell: &dyn Fn(usize) -> String| {
        let rows = (0..40).map(|id| format!("d{id},{}\n", cell(id)));
        (format!("id,{header}\n") + &String::from_iter(rows)).into_bytes()
    };
    let gold = table("label", &|id| (id % 2).to_string());
    let task = crate::fixture::Folder::of("preset = 'classification'", "", "").with("gold", gold);
    let leak = Some("holds gold answers");
    assert_screened(
        task.path(),
        vec![
            (
                table("text,section", &|id| format!("Note {id},{}", id % 2)),
                leak,
            ),
            (
                table("text,label_text", &|id| {
                    format!("Note {id},{}", ["no", "yes"][id % 2])
                }),
                leak,
            ),
            (
                table("text,ward", &|id| format!("Note {id},{}", id % 5)),
                None,
            ),
        ],
    );
}
