//! A workshop from the call for participation to the archive, with real mail and a real OpenID provider.

use std::collections::BTreeSet;
use std::fs::{self, File};

use serde_json::json;

use super::driver::Browser;
use crate::server::results::publish;
use crate::server::support::*;

const SHOWN_IMAGES: &str = "return [...document.querySelectorAll('.logo, main img')].filter((it) => it.naturalWidth > 0).length";

#[test]
#[ignore = "needs Chromium, aiosmtpd, Node and oidc-provider"]
fn a_workshop_goes_from_its_call_to_its_archive() {
    let smtp = Smtp::start();
    let (_provider, site) = Provider::with_site(&smtp.flags());
    let admin = site.import("", "downloads = 'anyone'");
    let chair = Browser::open(&site, true);
    chair.sign_in("admin").go("/c/c/manage/settings");
    chair
        .fill("Contact address", "chairs@example.org")
        .tick("Require an account that is linked to ORCID")
        .click("Save settings");
    chair
        .click("Images and extra pages")
        .choose("Image", &picture())
        .tick("Use it as the logo")
        .click("Upload image")
        .sees("The logo is set");
    chair
        .fill("Title", "Call")
        .fill("Text", "Ranked by $F_1$.\n\n![A board](leaderboard.png)")
        .click("Add page");
    chair
        .click("Forms")
        .fill("Question", "System description")
        .select("Answer", "A file, such as a paper")
        .fill("Options", ".pdf");
    chair
        .set("Deadline for the file", "2098-01-01T12:00")
        .click("Add question");
    chair
        .click("Announcements")
        .fill("Title", "Welcome")
        .set("When", "2098-01-01T12:00")
        .click("Post")
        .sees("is scheduled");

    let person = Browser::open(&site, true);
    person.go("/c/c").click("Call").sees("Ranked by");
    assert_eq!(person.script(SHOWN_IMAGES, vec![]), 2);
    let is_lowered = "const [f, one] = [...document.querySelector('msub').children].map((it) => it.getBoundingClientRect()); return one.bottom > f.bottom";
    assert_eq!(person.script(is_lowered, vec![]), true);
    person
        .click("Take part")
        .click("Create an account")
        .sign_up("ada")
        .sees("Verify your e-mail address");
    person
        .go(&smtp.wait_for_one("ada@example.org", "Verify").link())
        .sees("Your address is verified");
    person
        .click("Link to ORCID")
        .fill("Identifier", "0000-0003")
        .click("Authorize");
    person.fill("Team name", "Testers").click("Create team");
    person
        .click("Sign out")
        .click("Sign in")
        .click("Sign in with ORCID");

    let paper = site.folder.path().join("system.pdf");
    fs::write(&paper, "%PDF-1.4").unwrap();
    person
        .go("/c/c/team")
        .choose("Your file", &paper)
        .click("Send file")
        .sees("The organizers have system.pdf");
    person
        .click("Q&A")
        .fill("Your question", "May Testers use other data?")
        .click("Send question");
    chair
        .click("Inbox")
        .fill("Answer", "Yes.")
        .tick("Publish the answer")
        .fill("The question as", "Is other data allowed?")
        .click("Save answer");
    assert!(
        smtp.wait_for_one("ada@example.org", "have answered")
            .body
            .contains("Yes.")
    );
    person
        .click("Submit")
        .drop_file("first.tsv", &run(BEST))
        .click("Submit run");
    admin
        .patch(P, json!({"closes": in_seconds(3600)}))
        .expect(200);
    assert!(
        smtp.wait_for_one("ada@example.org", "reminder")
            .body
            .contains("- first")
    );

    publish(&admin, "labels");
    admin
        .post(&format!("{P}/editions/1/release"), json!({}))
        .expect(204);
    person
        .click("Leaderboard")
        .click("Testers")
        .sees("Permanent link")
        .sees("@misc");
    let zip = chair.click("Dashboard").download("Download the archive");
    let folder = tempfile::tempdir().unwrap();
    zip::ZipArchive::new(File::open(zip).unwrap())
        .unwrap()
        .extract(&folder)
        .unwrap();
    drop(site);

    let front = format!("file://{}/index.html", folder.path().display());
    let (mut seen, mut waiting) = (BTreeSet::from([front.clone()]), vec![front.clone()]);
    while let Some(page) = waiting.pop() {
        let links = person.visit(&page).script(
            "return [...document.querySelectorAll('[href], [src]')].map((it) => it.href ?? it.src)",
            vec![],
        );
        assert!(person.script(SHOWN_IMAGES, vec![]) != 0, "{page}");
        for link in links
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it.as_str().unwrap().split('#').next().unwrap())
        {
            let is_there = link
                .strip_prefix("file://")
                .is_some_and(|path| fs::metadata(path).is_ok_and(|it| it.is_file()));
            assert!(
                is_there || link == "mailto:chairs@example.org",
                "{link} in {page}"
            );
            if seen.insert(link.to_owned()) && link.ends_with(".html") {
                waiting.push(link.to_owned());
            }
        }
    }
    assert_eq!(
        seen.iter().filter(|it| it.ends_with(".zip")).count(),
        2,
        "the kit and the bundle: {seen:?}"
    );
    person
        .visit(&front)
        .click("Q&A")
        .sees("Is other data allowed?");
    person
        .click("Leaderboard")
        .click("Show scores per type")
        .sees("INHIBITOR")
        .click("Testers")
        .sees(&format!("{:.4}", f1(BEST)));
    assert_eq!(
        person.script("return getComputedStyle(document.body).display", vec![]),
        "flex"
    );
}
