//! One person, one team: verified addresses, OpenID identities and likely duplicates.

use serde_json::json;

use super::support::*;

fn sign_up(site: &Site, name: &str, email: &str) -> Person {
    let person = site.visitor();
    person
        .form(
            "/signup",
            &[("name", name), ("email", email), ("password", PASSWORD)],
        )
        .expect(303);
    person
}

fn join(person: &Person, team: &str) -> Answer {
    person.form("/c/c/teams", &[("name", team)])
}

fn link_start(person: &Person) -> String {
    person
        .get("/account")
        .attributes("#identity a", "href")
        .remove(0)
}

#[test]
fn organizers_see_likely_duplicates_and_nobody_is_blocked() {
    let (site, admin) = Site::with_phase("");
    for (name, email) in [
        ("One", "name@example.org"),
        ("Two", "name+2@example.org"),
        ("Three", "other@example.org"),
    ] {
        join(&sign_up(&site, name, email), name).expect(303);
    }
    assert_eq!(
        admin.read(&format!("{C}/duplicates"))["items"][0]["reason"],
        "mailbox"
    );
    assert_eq!(
        admin
            .signed_in()
            .get("/c/c/manage/people")
            .select("#duplicates li"),
        [
            "Their addresses lead to the same mailbox: One, name@example.org (One); Two, name+2@example.org (Two)"
        ]
    );
}

#[test]
#[ignore = "needs aiosmtpd"]
fn an_address_is_verified_before_joining_or_getting_a_competitions_mail() {
    let (mut site, admin) = Site::with_phase("");
    let early = sign_up(&site, "Early", "early@example.org");
    join(&early, "Early").expect(303);
    let smtp = Smtp::start();
    site.restart(&smtp.flags());

    let (new, member) = (
        sign_up(&site, "New", "new@bücher.example"),
        site.team("member"),
    );
    new.get("/c/c/team").says("Verify your e-mail address");
    join(&new, "New").expect(403);
    new.form("/c/c/register", &[]).expect(403);
    let invitation = super::teams::invite(&member, "elsewhere@example.org", "member");
    new.form(&invitation.replace("/api/v1", ""), &[])
        .expect(403);

    // A scanner that opens the link verifies nothing.
    let link = smtp
        .wait_for_one("new@xn--bcher-kva.example", "Verify")
        .link();
    site.visitor().get(&link).says("Verify this address");
    join(&new, "New").expect(403);
    new.follow(new.get(&link)).says("Your address is verified");
    join(&new, "New").expect(303);

    // Someone who joined before the site had mail keeps their place.
    early
        .upload("/c/c/t/t/p/submit", "file", run(GOOD), &[])
        .expect(303);
    admin
        .post(&format!("{C}/announcements"), json!({"title": "First"}))
        .expect(201);
    smtp.wait_for_one(&member.email, "First");
    early.form("/account/verification", &[]).expect(303);
    site.visitor()
        .form(
            &smtp.wait_for_one("early@example.org", "Verify").link(),
            &[],
        )
        .expect(303);
    admin
        .post(&format!("{C}/announcements"), json!({"title": "Second"}))
        .expect(201);
    smtp.wait_for_one("early@example.org", "Second");
    assert_eq!(
        smtp.wait_for(1)
            .iter()
            .filter(|mail| mail.to == "early@example.org")
            .count(),
        2
    );
}

#[test]
#[ignore = "needs Node and oidc-provider"]
fn only_a_signed_in_person_links_an_identity_and_then_signs_in_with_it() {
    let (provider, site) = Provider::with_site(&[]);
    let (owner, other) = (
        site.person("owner").signed_in(),
        site.person("other").signed_in(),
    );
    let sign_in = |name: &str| {
        let browser = site.visitor();
        (
            browser.get(&provider.way_back(&browser, "/signin/oidc?next=/help", name)),
            browser,
        )
    };
    // The provider vouches for owner@example.org, which counts for nothing.
    let (answer, browser) = sign_in("owner");
    answer.expect(409).says("No account here is linked");
    browser.get("/account").expect(303);
    sign_in("").0.expect(409).says("did not sign you in");

    owner.get("/signin/oidc/link").expect(403);
    other.get(&link_start(&owner)).expect(403);
    let back = provider.way_back(&owner, &link_start(&owner), "0000-0001");
    other.get(&back).expect(409).says("in another browser");
    owner.follow(owner.get(&back)).says("linked to 0000-0001");
    owner.get(&back).expect(409);
    other
        .get(&provider.way_back(&other, &link_start(&other), "0000-0001"))
        .expect(409)
        .says("linked to another account");

    let (answer, browser) = sign_in("0000-0001");
    assert_eq!(answer.expect(303).header("location"), "/help");
    browser.get("/account").says("owner@example.org");
    owner.form("/account/identity/unlink", &[]).expect(303);
    sign_in("0000-0001").0.expect(409);

    drop(provider);
    site.visitor()
        .get("/signin/oidc")
        .expect(409)
        .says("Signing in at ORCID failed");
}

#[test]
#[ignore = "needs Node and oidc-provider"]
fn a_competition_can_require_an_identity_which_then_joins_once() {
    let (provider, site) = Provider::with_site(&[]);
    let admin = site.import("", "");
    let early = site.team("early");
    admin
        .patch(C, json!({"requires_identity": true}))
        .expect(200);
    early.submit(run(GOOD)).expect(201);

    let [first, second] = ["first", "second"].map(|name| site.person(name).signed_in());
    let link = |person: &Person| {
        person
            .get(&provider.way_back(person, &link_start(person), "0000-0002"))
            .expect(303)
    };
    join(&first, "First")
        .expect(403)
        .says("Link your account to ORCID");
    link(&first);
    join(&first, "First").expect(303);
    admin
        .signed_in()
        .get("/c/c/manage/people")
        .says("ORCID: 0000-0002");

    let (mut copy, backup) = (
        Site::unstarted(Vec::new()),
        site.folder.path().join("backup.zip"),
    );
    for (site, command) in [(&site, "backup"), (&copy, "restore")] {
        assert!(
            site.command(&[command, backup.to_str().unwrap()])
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    copy.restart(&[
        "--oidc-issuer",
        &provider.issuer,
        "--oidc-client-id",
        "goldboard",
    ]);
    first
        .at(&copy.url())
        .get("/account")
        .says("linked to 0000-0002");

    first.delete("/api/v1/me/identity").expect(204);
    link(&second);
    join(&second, "Second")
        .expect(403)
        .says("with another account");
}
