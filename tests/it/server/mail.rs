//! Mail, through a real SMTP server.

use serde_json::json;

use super::support::*;

#[test]
#[ignore = "needs aiosmtpd"]
fn invitations_receipts_announcements_results_and_resets_are_mailed() {
    let smtp = Smtp::start();
    let site = Site::start(&smtp.flags());
    let admin = site.import("", "");
    admin.patch(C, json!({"title": "Coupe “β”"})).expect(200);
    let (team, colleague) = (site.team("a"), site.person("colleague").signed_in());

    super::teams::invite(&team, &colleague.email, "member");
    let invitation = smtp.wait_for_one(&colleague.email, "Invitation to Coupe “β”");
    colleague.form(&invitation.link(), &[]).expect(303);

    let receipt = team.score(run(BEST))["receipt"].clone();
    let body = smtp.wait_for_one(&team.email, "run accepted").body;
    assert!(
        ["sha256", "received_at"]
            .iter()
            .all(|key| body.contains(receipt[key].as_str().unwrap())),
        "{body}"
    );

    admin
        .post(
            &format!("{C}/announcements"),
            json!({"title": "News\r\nBcc: x@example.org"}),
        )
        .refused(422, "invalid");
    admin
        .post(
            &format!("{C}/announcements"),
            json!({"title": "News", "body": "One\n.\nBcc: x@example.org"}),
        )
        .expect(201);
    assert!(
        smtp.wait_for_one(&colleague.email, "News")
            .body
            .starts_with("One\n.\nBcc: x@example.org")
    );

    super::results::publish(&admin, "total");
    assert!(
        smtp.wait_for_one(&colleague.email, "official results")
            .body
            .contains("rank 1, with 0.8508.")
    );

    let visitor = site.visitor();
    let [unknown, known] = ["nobody@example.org", &team.email]
        .map(|email| visitor.form("/forgot", &[("email", email)]).expect(303));
    assert_eq!(unknown.header("set-cookie"), known.header("set-cookie"));
    visitor
        .form(
            &smtp.wait_for_one(&team.email, "Reset").link(),
            &[("password", "a new password")],
        )
        .expect(303);
    visitor
        .try_sign_in(&team.email, "a new password")
        .expect(303);
    assert_eq!(smtp.wait_for(7).len(), 7);
}

#[test]
#[ignore = "needs aiosmtpd"]
fn mail_waits_for_a_server_that_is_down_and_holds_nothing_up() {
    let mut site = Site::start(&[
        "--smtp-url",
        &format!("smtp://127.0.0.1:{}", free_port()),
        "--mail-from",
        "board@example.org",
    ]);
    let admin = site.import("", "disclosure = 'total'");
    let team = site.team("a");
    assert_eq!(team.score(run(BEST))["status"], "scored");
    eventually("a failed attempt", || {
        admin
            .read(&format!("{C}/jobs"))
            .to_string()
            .contains("did not take the message")
            .then_some(())
    });

    let smtp = Smtp::start();
    site.restart(&smtp.flags());
    assert!(
        smtp.wait_for_one(&team.email, "run accepted")
            .body
            .contains("SHA-256")
    );
}

#[test]
fn without_smtp_links_are_passed_on_by_hand() {
    let (site, admin) = Site::with_phase("");
    let team = site.team("a").signed_in();
    let page = team.follow(team.form("/c/c/team/invitations", &[("email", "b@example.org")]));
    assert!(page.select(".secret")[0].starts_with(&format!("{}/invitations/", site.url())));
    assert!(
        site.visitor()
            .get("/forgot")
            .text()
            .contains("Ask one of its administrators")
    );
    assert_eq!(admin.read(&format!("{C}/jobs"))["total"], 0);
}

#[test]
#[ignore = "needs aiosmtpd"]
fn a_reminder_lists_what_the_team_has_sent_comes_once_and_can_be_turned_off() {
    let smtp = Smtp::start();
    let mut site = Site::start(&smtp.flags());
    let admin = site.import("", "");
    let [busy, idle, quiet] = ["busy", "idle", "quiet"].map(|name| site.team(name));
    quiet
        .put("/api/v1/me/mail", json!({"wants_reminders": false}))
        .expect(200);
    busy.upload(
        &format!("{P}/submissions"),
        "file",
        run(BEST),
        &[("name", "First try")],
    )
    .expect(201);
    admin
        .patch(P, json!({"closes": in_seconds(3600)}))
        .expect(200);
    let body = smtp.wait_for_one(&busy.email, "reminder").body;
    assert!(
        body.contains("- First try, on ")
            && body.contains("/account#mail")
            && !body.contains("0.85"),
        "{body}"
    );
    assert!(
        smtp.wait_for_one(&idle.email, "reminder")
            .body
            .contains("has submitted nothing yet")
    );

    site.restart(&smtp.flags());
    admin
        .post(
            &format!("{C}/announcements"),
            json!({"title": "Later", "publish_at": in_seconds(2)}),
        )
        .expect(201);
    smtp.wait_for_one(&quiet.email, "Later");
    let reminded = smtp
        .wait_for(6)
        .into_iter()
        .filter(|mail| mail.subject.contains("reminder"));
    assert_eq!(
        Vec::from_iter(reminded.map(|mail| mail.to)),
        [busy.email, idle.email]
    );
}

#[test]
fn a_message_that_is_refused_for_good_is_not_sent_again() {
    use std::io::{BufRead, BufReader, Write};

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("smtp://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().map_while(Result::ok) {
            let _ = write!(&stream, "220 Ready\r\n");
            for line in BufReader::new(&stream).lines().map_while(Result::ok) {
                let _ = write!(
                    &stream,
                    "{}\r\n",
                    if line.starts_with("RCPT") {
                        "550 No such user"
                    } else {
                        "250 OK"
                    }
                );
            }
        }
    });
    let site = Site::start(&["--smtp-url", &url, "--mail-from", "board@example.org"]);
    let admin = site.import("", "");
    site.team("a").score(run(BEST));
    let job = eventually("the refusal", || {
        Some(admin.read(&format!("{C}/jobs"))["items"][0].take())
            .filter(|job| job["state"] == "failed")
    });
    assert_eq!(job["attempts"], 1);
    assert!(
        job["error"].as_str().unwrap().contains("No such user"),
        "{job}"
    );
}
