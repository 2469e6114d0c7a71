//! The static copy of a competition.

use std::collections::BTreeMap;
use std::fs;

use scraper::{Html, Selector};
use serde_json::json;

use super::results::publish;
use super::support::*;
use super::workshop::{PRIVATE, furnish};

pub type Files = BTreeMap<String, String>;

pub fn archive_of(admin: &Person) -> Files {
    unzip(&admin.get(&format!("{C}/archive.zip")).expect(200).bytes)
}

fn attributes(html: &str, css: &str, names: &[&str]) -> Vec<String> {
    let page = Html::parse_document(html);
    let selector = Selector::parse(css).unwrap();
    let values = page
        .select(&selector)
        .flat_map(|it| names.iter().filter_map(move |name| it.attr(name)));
    values.map(str::to_owned).collect()
}

/// Every link is to another site, or relative and to something that is there.
fn assert_stands_alone(files: &Files) {
    for (path, html) in files.iter().filter(|(path, _)| path.ends_with(".html")) {
        assert_eq!(
            attributes(html, "form, [data-live]", &["action", "id"]),
            [""; 0],
            "{path}"
        );
        for link in attributes(html, "*", &["href", "src"]) {
            if link.starts_with("https://") || link.starts_with("mailto:") {
                continue;
            }
            let url = reqwest::Url::parse(&format!("file:///copy/{path}"))
                .unwrap()
                .join(&link)
                .unwrap();
            let target = url
                .path()
                .strip_prefix("/copy/")
                .and_then(|it| files.get(it));
            let target = target.unwrap_or_else(|| panic!("{link} in {path} is dead"));
            assert!(
                url.fragment()
                    .is_none_or(|id| target.contains(&format!("id=\"{id}\""))),
                "{link} in {path}"
            );
        }
    }
}

#[test]
fn the_archive_has_what_a_visitor_gets_and_nothing_else() {
    let site = Site::start(&[]);
    let blind = "downloads = 'anyone'\n[[tracks.phases]]\nslug = 'blind'\ntask = 'practice'";
    let admin = site.import("aliases = true\noverall = 'mean-rank'", blind);
    let team = site.team("hidden-name");
    furnish(&admin, &team);
    team.score(run(GOOD));
    site.team("b").score(run(BEST));
    team.upload(
        &format!("{C}/tracks/t/phases/blind/submissions"),
        "file",
        demo_text("sample-run.tsv"),
        &[],
    )
    .expect(201);
    for name in ["guide é.html", "GUIDE É.html", "notes.txt"] {
        admin
            .upload_named(
                &format!("{P}/files"),
                ("file", name),
                "<script>alert(1)</script>",
                &[],
            )
            .expect(201);
    }
    publish(&admin, "total");
    super::gold::correct(&admin, &run(GOOD));
    publish(&admin, "total");

    let files = archive_of(&admin);
    assert_stands_alone(&files);
    let visitor = site.visitor();
    for (path, address) in [
        ("images/logo.png", "/c/c/images/logo.png"),
        ("t/t/p/c-t-p-leaderboard.csv", "/c/c/t/t/p/leaderboard.csv"),
        (
            "t/t/p/edition_1/c-t-p-leaderboard.csv",
            "/c/c/t/t/p/leaderboard.csv?edition=1",
        ),
        ("t/t/p/files/entities.tsv", "/c/c/t/t/p/files/entities.tsv"),
        ("t/t/p/files/notes.txt", "/c/c/t/t/p/files/notes.txt"),
        (
            "t/t/p/editions/1/c-t-p-edition-1.bib",
            "/c/c/t/t/p/editions/1/citation.bib",
        ),
    ] {
        assert_eq!(
            files.get(path),
            Some(&visitor.get(address).expect(200).text()),
            "{path} in {:?}",
            files.keys()
        );
    }
    for (path, words) in [
        ("index.html", "chairs@example.org"),
        ("pages/programme/index.html", "<math>"),
        ("data/index.html", "Its files were not public"),
        ("ask/index.html", "May we use other data?"),
        ("overall/index.html", "Scores are withheld"),
        ("t/t/blind/index.html", "Scores are withheld"),
        ("t/t/p/edition_1/index.html", &format!("{:.4}", f1(BEST))),
        ("t/t/p/index.html", "1.0000"),
        ("t/t/p/index.html", "Teams that share a letter"),
        ("t/t/p/edition_1/index.html", "Teams that share a letter"),
        ("results/1/1/index.html", &format!("{:.4}", f1(GOOD))),
    ] {
        assert!(files[path].contains(words), "{path}");
    }
    let scripts = files
        .iter()
        .filter(|(_, text)| text.contains("<script>alert"));
    assert_eq!(
        Vec::from_iter(scripts.map(|(path, _)| path.rsplit('.').next().unwrap())),
        ["txt"; 3]
    );
    let everything = format!("{files:?}");
    for secret in PRIVATE.iter().chain(&[
        "hidden-name",
        "admin@example.org",
        "csrf",
        "/manage",
        "blind/files",
        "bundle.zip",
    ]) {
        assert!(!everything.contains(secret), "{secret}");
    }

    admin.patch(C, json!({"aliases": false})).expect(200);
    admin
        .post(&format!("{P}/editions/2/release"), json!({}))
        .expect(204);
    let files = archive_of(&admin);
    assert_stands_alone(&files);
    let bundles = Vec::from_iter(
        files
            .keys()
            .filter(|it| it.contains("/editions/") && it.ends_with(".zip")),
    );
    assert!(
        matches!(bundles[..], [only] if only.starts_with("t/t/p/editions/2/")),
        "{bundles:?}"
    );

    let folder = site.folder.path().join("copy");
    site.admin(&["archive", "c", folder.to_str().unwrap()]);
    assert!(files.keys().all(|path| folder.join(path).is_file()));
    assert!(
        binary()
            .arg("verify")
            .arg(folder.join(bundles[0]))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(
        admin
            .read(&format!("{C}/audit"))
            .to_string()
            .contains("competition.archive")
    );
}

#[test]
fn a_draft_and_a_folder_in_use_are_refused() {
    let (site, admin) = Site::with_phase("");
    let folder = site.folder.path().join("copy");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("mine"), "").unwrap();
    let refusal = site
        .try_admin(&["archive", "c", folder.to_str().unwrap()])
        .stderr;
    assert!(String::from_utf8_lossy(&refusal).contains("not empty"));
    admin.patch(C, json!({"draft": true})).expect(200);
    admin.get(&format!("{C}/archive.zip")).refused(409, "draft");
}

#[test]
fn a_board_of_several_pages_is_copied_whole() {
    let (_site, admin) = Site::with_phase("disclosure = 'total'");
    for number in 0..101 {
        let team = admin
            .post(
                &format!("{C}/memberless-teams"),
                json!({"name": format!("Team {number:03}")}),
            )
            .json();
        let path = format!("{P}/teams/{}/submissions", team["id"]);
        admin
            .upload(
                &path,
                "file",
                run(POOR),
                &[("standing", "baseline"), ("reason", "Test")],
            )
            .expect(201);
    }
    eventually("the board", || {
        (admin.board().as_array().unwrap().len() == 101).then_some(())
    });
    let files = archive_of(&admin);
    assert_stands_alone(&files);
    let pages = [
        &files["t/t/p/index.html"],
        &files["t/t/p/page_2/index.html"],
    ];
    assert_eq!(
        pages.map(|page| page.matches("class=\"name\"").count()),
        [100, 1]
    );
}
