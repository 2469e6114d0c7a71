//! Getting in, staying safe, and leaving.

use serde_json::json;

use super::support::*;

fn path_of(link: &str) -> String {
    format!("/{}", link.trim().splitn(4, '/').nth(3).unwrap())
}

#[test]
fn the_set_up_link_makes_one_administrator() {
    let mut site = Site::start(&[]);
    let link = path_of(
        site.greeting
            .lines()
            .find(|line| line.contains("/setup/"))
            .unwrap(),
    );
    let account = |email| [("name", "First"), ("email", email), ("password", PASSWORD)];
    let (first, second) = (site.visitor(), site.visitor());

    second
        .form("/setup/0000", &account("b@example.org"))
        .expect(404);
    first.form(&link, &account("a@example.org")).expect(303);
    first.get("/admin").expect(200);
    second.form(&link, &account("b@example.org")).expect(404);
    site.restart(&[]);
    assert!(!site.greeting.contains("/setup/"));
}

#[test]
fn a_refused_form_lists_every_fault_and_keeps_what_was_typed() {
    let page = Site::start(&[])
        .visitor()
        .form(
            "/signup",
            &[
                ("name", "<b>Ada</b>"),
                ("email", "ada"),
                ("password", "short"),
            ],
        )
        .expect(422);
    assert_eq!(page.select("#refusal li"), page.select(".field-error"));
    assert_eq!(page.select(".field-error").len(), 2);
    assert_eq!(page.select("input[value='<b>Ada</b>']").len(), 1);
    assert!(page.select("title")[0].starts_with("Error: ") && !page.text().contains("short"));
}

#[test]
fn sessions_live_on_the_server_and_forms_need_their_token() {
    let site = Site::start(&[]);
    let visitor = site.visitor();
    let headers = visitor.get("/signin");
    assert!(
        headers
            .header("content-security-policy")
            .starts_with("default-src 'none'")
    );
    assert!(
        headers
            .header("set-cookie")
            .contains("HttpOnly; SameSite=Lax")
    );
    let before = visitor.cookies.lock().unwrap().clone();

    let account = [
        ("name", "Ada"),
        ("email", " Ada@Example.org"),
        ("password", PASSWORD),
        ("next", "//example.org"),
    ];
    assert_eq!(
        visitor
            .form("/signup", &account)
            .expect(303)
            .header("location"),
        "/"
    );
    let signed_in = visitor.cookies.lock().unwrap().clone();
    assert_ne!(signed_in["goldboard_session"], before["goldboard_session"]);
    visitor.get("/api/v1/me").refused(401, "unauthenticated");
    visitor
        .form_as_is("/account", &[("name", "Forged")])
        .expect(403);
    assert_eq!(visitor.get("/account").select(".who"), ["Ada"]);

    visitor.form("/signout", &[]).expect(303);
    *visitor.cookies.lock().unwrap() = signed_in;
    assert_eq!(
        visitor.get("/account").expect(303).header("location"),
        "/signin?next=%2Faccount"
    );
    visitor.try_sign_in("ada@example.org", PASSWORD).expect(303);
}

#[test]
fn guessing_passwords_is_throttled_across_restarts() {
    let mut site = Site::start(&[]);
    let (ada, other) = (site.person("ada"), site.person("other"));
    for _ in 0..10 {
        ada.try_sign_in(&ada.email, "a guess").expect(422);
    }
    site.restart(&[]);
    let refused = ada.try_sign_in(&ada.email, PASSWORD).expect(429);
    assert!(refused.header("retry-after").parse::<u32>().unwrap() <= 901);
    other.signed_in();
}

#[test]
fn passwords_and_tokens_are_stored_hashed_and_tokens_can_be_revoked() {
    let site = Site::on(false, &[]);
    let ada = site.person("ada");
    let mut script = site.visitor();
    script.token = Some(
        ada.post("/api/v1/me/tokens", json!({"name": "laptop"}))
            .expect(201)
            .json()["token"]
            .as_str()
            .unwrap()
            .into(),
    );
    assert_eq!(script.read("/api/v1/me")["email"], "ada@example.org");

    let files = std::fs::read_dir(site.data())
        .unwrap()
        .filter_map(|file| std::fs::read(file.unwrap().path()).ok());
    let stored = String::from_utf8_lossy(&files.collect::<Vec<_>>().concat()).into_owned();
    assert!(
        stored.contains("$argon2id$")
            && !stored.contains(PASSWORD)
            && !stored.contains(script.token.as_ref().unwrap())
    );

    ada.delete(&format!(
        "/api/v1/me/tokens/{}",
        ada.read("/api/v1/me/tokens")["items"][1]["id"]
    ))
    .expect(204);
    script.get("/api/v1/me").refused(401, "unauthenticated");
}

#[test]
fn changing_the_password_ends_other_sessions() {
    let site = Site::start(&[]);
    let (here, elsewhere) = (site.person("ada").signed_in(), site.visitor());
    elsewhere.try_sign_in(&here.email, PASSWORD).expect(303);
    here.form(
        "/account/password",
        &[("password", "wrong"), ("new_password", "a new password")],
    )
    .expect(422);
    here.form(
        "/account/password",
        &[("password", PASSWORD), ("new_password", "a new password")],
    )
    .expect(303);

    here.get("/account").expect(200);
    elsewhere.get("/account").expect(303);
    elsewhere
        .try_sign_in(&here.email, "a new password")
        .expect(303);
}

#[test]
fn an_administrators_reset_link_works_once_and_is_audited() {
    let site = Site::start(&[]);
    let (admin, ada, holder) = (
        site.person_with("admin", &["--admin"]),
        site.person("ada"),
        site.visitor(),
    );
    let issued = admin
        .post(
            &format!("/api/v1/users/{}/reset-link", ada.read("/api/v1/me")["id"]),
            json!({}),
        )
        .expect(201);
    let link = path_of(issued.json()["link"].as_str().unwrap());

    holder
        .form(&link, &[("password", "a new password")])
        .expect(303);
    holder
        .form(&link, &[("password", "yet another one")])
        .expect(404);
    ada.get("/api/v1/me").expect(401);
    holder.try_sign_in(&ada.email, "a new password").expect(303);
    let log = admin.read("/api/v1/audit")["items"].clone();
    assert_eq!(
        (&log[1]["action"], &log[1]["actor"]),
        (&json!("password.reset-issued"), &json!(admin.email))
    );
}

#[test]
fn administrators_decide_who_may_create_competitions() {
    let site = Site::start(&[]);
    let (admin, ada) = (site.person_with("admin", &["--admin"]), site.person("ada"));
    let roles = |person: &Person, is_admin| {
        admin.put(
            &format!("/api/v1/users/{}/roles", person.read("/api/v1/me")["id"]),
            json!({"is_admin": is_admin, "may_create": true}),
        )
    };
    let new = json!({"slug": "c", "title": "Cup", "draft": true});
    ada.post("/api/v1/competitions", new.clone())
        .refused(403, "forbidden");
    roles(&ada, false).expect(200);
    assert_eq!(
        ada.post("/api/v1/competitions", new).expect(201).json()["you"]["organizer"],
        true
    );
    roles(&admin, false).refused(409, "last-administrator");
    ada.post("/api/v1/me/deletion", json!({"password": PASSWORD}))
        .refused(409, "last-organizer");

    site.person("outsider").get(C).refused(404, "not-found");
    assert_eq!(site.visitor().read("/api/v1/competitions")["total"], 0);
}

#[test]
fn a_deleted_account_leaves_its_teams_results_behind() {
    let (site, admin) = Site::with_phase("disclosure = 'total'");
    let team = site.team("a");
    team.score(run(BEST));
    super::results::publish(&admin, "total");

    team.post("/api/v1/me/deletion", json!({"password": PASSWORD}))
        .expect(204);
    team.get("/api/v1/me").expect(401);
    team.try_sign_in(&team.email, PASSWORD).expect(422);
    assert_eq!(site.visitor().board(), json!([[1, "a", rounded(f1(BEST))]]));
    assert!(
        !admin
            .get(&format!("{C}/contacts.csv"))
            .text()
            .contains(&team.email)
    );
}
