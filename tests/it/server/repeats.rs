//! A form that is sent twice does its work once, and ends on its success page.

use std::path::Path;

use serde_json::json;

use super::support::*;
use super::teams::invite;

/// Sends a form twice at once and then again, and gives the page that it leads to.
#[track_caller]
fn thrice(person: &Person, send: impl Fn() -> Answer + Sync) -> Answer {
    let [first, second] = std::thread::scope(|scope| {
        [(); 2]
            .map(|()| scope.spawn(&send))
            .map(|it| it.join().unwrap())
    });
    let third = send();
    for answer in [first, second] {
        assert_eq!(
            answer.expect(303).header("location"),
            third.header("location")
        );
    }
    person.follow(third)
}

#[test]
fn a_password_is_changed_once_and_its_owner_stays_signed_in() {
    let site = Site::start(&[]);
    let ada = site.person("ada").signed_in();
    let form = ada
        .open_form("/account", "/password")
        .with("password", PASSWORD)
        .with("new_password", "another long one");
    thrice(&ada, || form.send()).says("You sign in as ada@example.org");
    site.visitor()
        .try_sign_in(&ada.email, "another long one")
        .expect(303);
}

#[test]
fn an_account_is_created_once() {
    let site = Site::start(&[]);
    let ada = site.visitor();
    let form = ada
        .open_form("/signup", "/signup")
        .with("name", "Ada")
        .with("email", "ada@example.org")
        .with("password", PASSWORD);
    thrice(&ada, || form.send());
    ada.get("/account").says("You sign in as ada@example.org");
}

#[test]
fn an_invitation_is_accepted_once_and_going_back_to_it_leads_to_the_team() {
    let (site, _) = Site::with_phase("");
    let (team, bob) = (site.team("a"), site.person("bob").signed_in());
    let page = invite(&team, &bob.email, "member").replace("/api/v1", "");
    let form = bob.open_form(&page, &page);
    thrice(&bob, || form.send());
    assert_eq!(bob.get(&page).expect(303).header("location"), "/c/c/team");
    site.person("carl").signed_in().get(&page).expect(404);
}

#[test]
fn announcements_invitations_and_tokens_are_made_once() {
    let (_site, admin) = Site::with_phase("");
    let admin = admin.signed_in();
    for (page, action, (field, value), list, count, secrets) in [
        (
            "/c/c/manage/announcements",
            "/announcements",
            ("title", "News"),
            format!("{C}/announcements"),
            1,
            0,
        ),
        (
            "/c/c/manage/people",
            "/invitations",
            ("email", "e@example.org"),
            format!("{C}/invitations"),
            1,
            1,
        ),
        (
            "/account",
            "/tokens",
            ("name", "Laptop"),
            "/api/v1/me/tokens".into(),
            2,
            1,
        ),
    ] {
        let form = admin.open_form(page, action).with(field, value);
        assert_eq!(
            thrice(&admin, || form.send()).select(".secret").len(),
            secrets
        );
        assert_eq!(admin.read(&list)["total"], count, "{list}");
    }
    // A new page is a new intention.
    admin
        .open_form("/account", "/tokens")
        .with("name", "Laptop")
        .send()
        .expect(303);
    assert_eq!(admin.read("/api/v1/me/tokens")["total"], 3);
}

#[test]
fn a_remembered_reply_keeps_no_token_in_the_database() {
    let site = Site::on(false, &[]);
    let ada = site.person("ada").signed_in();
    let sent = ada
        .open_form("/account", "/tokens")
        .with("name", "Laptop")
        .send();
    let token = ada.follow(sent).select(".secret").remove(0);
    for name in ["goldboard.sqlite3", "goldboard.sqlite3-wal"] {
        let stored = std::fs::read(site.data().join(name)).unwrap();
        let stored = String::from_utf8_lossy(&stored);
        assert!(!stored.contains(&token) && !stored.contains(&hex::encode(&token)));
    }
}

#[test]
fn inviting_someone_again_takes_no_second_place_in_the_team() {
    let site = Site::start(&[]);
    site.import("team_size = 3", "");
    let team = site.team("a");
    for email in [
        "bob@example.org",
        "Bob@example.org",
        "bob@example.org",
        "carl@example.org",
    ] {
        invite(&team, email, "member");
    }
    let own = team.post(
        &format!("{C}/invitations"),
        json!({"email": team.email, "as": "member"}),
    );
    assert!(own.refused(422, "invalid").contains("in your team already"));
}

#[test]
fn the_address_of_a_form_opens_as_its_page() {
    let (site, _) = Site::with_phase("");
    let team = site.team("a").signed_in();
    for address in [
        "/account/tokens",
        "/account/password",
        "/c/c/team/invitations",
        "/c/c/t/t/p/check",
    ] {
        team.get(address).expect(200);
    }
}

/// `roles.rs` checks the other half: that every form's handler ends in a redirect.
#[test]
fn no_template_has_a_form_without_the_guard_against_repeats() {
    fn check(folder: &Path, forms: &mut usize) {
        for path in std::fs::read_dir(folder)
            .unwrap()
            .map(|it| it.unwrap().path())
        {
            if path.is_dir() {
                check(&path, forms);
                continue;
            }
            let text = std::fs::read_to_string(&path).unwrap();
            // Only `token()` may give a form what it needs to be accepted.
            assert!(
                !text.contains("csrf") && !text.contains("request_key"),
                "{path:?}"
            );
            for form in text.split("<form").skip(1) {
                let (form, tag) = (
                    form.split("</form>").next().unwrap(),
                    form.split('>').next().unwrap(),
                );
                let is_read_only = !tag.contains(" {{") && !tag.contains("method=");
                let has_guard = form.contains(".token()") || form.contains("{{ controls(");
                assert!(is_read_only || has_guard, "{path:?}: <form{tag}>");
                *forms += 1;
            }
        }
    }
    let mut forms = 0;
    check(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("templates"),
        &mut forms,
    );
    assert!(forms > 30, "{forms}");
}
