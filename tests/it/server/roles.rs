//! Every route, as every role, against the expectations in `roles.txt`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::json;

use super::support::*;
use super::teams::invite;

const ROLES: [&str; 7] = [
    "anonymous",
    "participant",
    "unapproved team mate",
    "rival",
    "outsider",
    "organizer",
    "administrator",
];

struct Fixture {
    site: Site,
    people: [Person; 7],
    /// What goes into a route's placeholders; the more specific pattern comes first.
    values: Vec<(&'static str, String)>,
    database: BTreeMap<&'static str, Vec<u8>>,
}

const DATABASE: [&str; 2] = ["goldboard.sqlite3", "goldboard.sqlite3-wal"];

impl Fixture {
    /// A competition that has one of everything. The phase `p` is published and `open` is open;
    /// whatever belongs to a team or a person is the participant's.
    fn new() -> Self {
        let mut site = Site::on(false, &[]);
        let organizer = site.person("organizer").signed_in();
        let open = "[[tracks.phases]]\nslug = 'open'\nkind = 'post-evaluation'\ndisclosure = 'full'\ntask = 'test'\ncounted_run = 'primary'\nfiles = ['practice/task.toml']";
        let folder = site.write_competition(
            "overall = 'mean-rank'\n[[fields]]\nkey = 'q'\nlabel = 'Q'",
            open,
        );
        site.admin(&[
            "import",
            folder.to_str().unwrap(),
            "--organizer",
            &organizer.email,
        ]);
        let outsider = site.person_with("outsider", &["--may-create"]).signed_in();
        outsider
            .post(
                "/api/v1/competitions",
                json!({"slug": "other", "title": "Other"}),
            )
            .expect(201);
        let admin = site.person_with("admin", &["--admin"]).signed_in();
        let (participant, rival) = (
            site.team("participant").signed_in(),
            site.team("rival").signed_in(),
        );

        admin
            .patch(C, json!({"registration": "approval"}))
            .expect(200);
        let mate = site.team_mate("mate", &participant).signed_in();
        super::workshop::furnish(&admin, &participant);
        let open = format!("{C}/tracks/t/phases/open");
        participant
            .upload(&format!("{open}/submissions"), "file", run(BEST), &[])
            .expect(201);
        participant
            .upload(
                &format!("{open}/batches"),
                "file",
                zip([("a.tsv", run(BEST)), ("b.tsv", run(GOOD))]),
                &[],
            )
            .expect(201);
        let scored = rival.score(run(POOR));
        let (published, doomed) = (&scored["id"], scored["receipt"]["sha256"].as_str().unwrap());
        super::results::publish(&admin, "total");
        admin
            .post(&format!("{C}/announcements"), json!({"title": "News"}))
            .expect(201);
        invite(&participant, "member@example.org", "member");
        let invitation = invite(&admin, "guest@example.org", "participant");
        let reset = admin
            .post(
                &format!(
                    "/api/v1/users/{}/reset-link",
                    site.person("forgetful").read("/api/v1/me")["id"]
                ),
                json!({}),
            )
            .json();

        let stored = site.data().join("files").join(doomed);
        fs::remove_file(&stored).unwrap();
        admin
            .upload(super::gold::VERSIONS, "gold", run(GOOD), &[])
            .expect(201);
        let job = eventually("a failed job", || {
            Some(admin.read(&format!("{C}/jobs"))["items"][0].clone())
                .filter(|job| job["state"] == "failed")
        });
        fs::write(&stored, run(POOR)).unwrap();

        let last = |link: &str| link.rsplit('/').next().unwrap().to_owned();
        let id = |person: &Person| person.read("/api/v1/me")["id"].to_string();
        let values = vec![
            (
                "/tokens/{id}",
                participant.read("/api/v1/me/tokens")["items"][0]["id"].to_string(),
            ),
            ("/jobs/{id}", job["id"].to_string()),
            ("/invitations/{id}", "2".into()),
            ("/users/{id}", id(&participant)),
            ("/organizers/{user}", id(&organizer)),
            ("/{user}", id(&participant)),
            ("/reset/{secret}", last(reset["link"].as_str().unwrap())),
            ("/{secret}", last(&invitation)),
            ("/static/{name}", "site.css".into()),
            ("/help/images/{name}", "leaderboard.png".into()),
            ("/images/{name}", "logo.png".into()),
            ("/pages/{slug}", "programme".into()),
            ("/files/{key}", "paper".into()),
            ("/results/{id}/{number}", format!("{published}/1")),
            (
                "/{seal}",
                admin.read(P)["editions"][0]["seal"]
                    .as_str()
                    .unwrap()
                    .into(),
            ),
            ("/{key}/files.zip", "paper/files.zip".into()),
            ("/{page}", "participants".into()),
            ("/{name}", "task.toml".into()),
            ("/editions/{number}", "1".into()),
            ("/{number}", "2".into()),
            ("/{id}", "1".into()),
            ("/{c}", "c".into()),
            ("/{t}", "t".into()),
            ("/{g}", "test".into()),
            ("/{key}", "q".into()),
            ("/{role}", "gold".into()),
        ];
        site.kill();
        let database = DATABASE
            .map(|name| (name, fs::read(site.data().join(name)).unwrap_or_default()))
            .into();
        let mut fixture = Self {
            people: [
                site.visitor(),
                participant,
                mate,
                rival,
                outsider,
                organizer,
                admin,
            ],
            site,
            values,
            database,
        };
        fixture.restore();
        fixture
    }

    fn restore(&mut self) {
        self.site.kill();
        let _ = fs::remove_file(self.site.data().join("goldboard.sqlite3-shm"));
        for (name, bytes) in &self.database {
            fs::write(self.site.data().join(name), bytes).unwrap();
        }
        self.site.restart(&["--workers", "0"]);
    }

    fn path(&self, pattern: &str) -> String {
        let phase = if ["/sheet", "/editions/"]
            .iter()
            .any(|part| pattern.contains(part))
        {
            "p"
        } else {
            "open"
        };
        self.values
            .iter()
            .fold(pattern.replace("{p}", phase), |path, (place, value)| {
                path.replace(
                    place,
                    &format!("{}{value}", &place[..place.find('{').unwrap()]),
                )
            })
    }

    /// Whether the role got through, whatever the route then made of the request.
    fn lets_in(&mut self, role: usize, method: &str, path: &str, body: &str) -> bool {
        let person = self.people[role].clone();
        let cookies = person.cookies.lock().unwrap().clone();
        let (file, fields) = body.strip_prefix('@').map_or((None, body), |rest| {
            rest.split_once(' ')
                .map_or((Some(rest), ""), |(file, rest)| (Some(file), rest))
        });
        let fields: Vec<_> = fields
            .split('&')
            .filter_map(|pair| pair.split_once('='))
            .collect();
        let answer = match file {
            Some(field) => person.upload(path, field, run(GOOD), &fields),
            None if method == "GET" || path.starts_with("/api/") => person.send(
                person
                    .request(method.parse().unwrap(), path)
                    .body(body.to_owned()),
            ),
            None => person.form(path, &fields),
        };
        assert!(
            answer.status < 500 && answer.status != 405,
            "{method} {path} as {}: {}",
            ROLES[role],
            answer.text()
        );
        // Only a form that ends in a redirect is remembered, and so done once. A check does nothing.
        assert!(
            method == "GET"
                || path.starts_with("/api/")
                || path.ends_with("/check")
                || answer.status >= 300,
            "POST {path} must lead on to another page"
        );
        let sent_to_sign_in = answer.header("location").starts_with("/signin")
            && !answer.header("set-cookie").contains("notice");
        let let_in = ![401, 403, 404].contains(&answer.status) && !sent_to_sign_in;
        if let_in && method != "GET" && answer.status < 400 {
            self.restore();
        }
        *person.cookies.lock().unwrap() = cookies;
        let_in
    }
}

#[test]
fn every_route_lets_in_exactly_the_stated_roles() {
    let lines = include_str!("roles.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let expectations: Vec<Vec<&str>> = lines
        .map(|line| line.splitn(4, ' ').chain([""]).collect())
        .collect();
    let mut fixture = Fixture::new();

    let stated: BTreeSet<_> = expectations
        .iter()
        .map(|line| format!("{} {}", line[1], line[2]))
        .collect();
    let routes: BTreeSet<_> = routes().lines().map(str::to_owned).collect();
    assert_eq!(
        routes.symmetric_difference(&stated).collect::<Vec<_>>(),
        [""; 0],
        "roles.txt must list exactly the routes"
    );

    let mut wrong = Vec::new();
    for line in &expectations {
        let (expected, method, path, body) = (line[0], line[1], fixture.path(line[2]), line[3]);
        let mark = |(role, letter)| {
            if fixture.lets_in(role, method, &path, body) {
                letter
            } else {
                '-'
            }
        };
        let found: String = "npurxoa".chars().enumerate().map(mark).collect();
        if found != expected {
            wrong.push(format!(
                "{method} {}: expected {expected}, found {found}",
                line[2]
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
