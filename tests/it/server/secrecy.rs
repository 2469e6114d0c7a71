//! Two servers that differ only in hidden material give a participant of a blind phase the same
//! responses, apart from ids, times and the gold's commitment.

use regex_lite::Regex;
use serde_json::json;

use super::support::*;
use crate::judge::gauge::graders;
use crate::judge::mock::Mock;
use crate::samples::sample;

/// Everything that a participant and a visitor are told, by what they asked.
type Transcript = Vec<(String, String)>;

struct World {
    site: Site,
    admin: Person,
    team: Person,
    transcript: Transcript,
}

impl World {
    /// The `other` world has other gold, scores other documents, has a correction waiting, and
    /// never gets round to scoring.
    fn new(other: bool, smtp: Option<&Smtp>) -> Self {
        let mail = smtp.map(Smtp::flags);
        let workers = ["--workers", if other { "0" } else { "2" }];
        let site = Site::start(&[&workers[..], mail.as_ref().map_or(&[], |flags| flags)].concat());
        let folder = site.write_competition(
            "overall = 'mean-score'",
            &format!("closes = {FUTURE}\nruns = 6\nprivate_percent = 30\ncounted_run = 'primary'"),
        );
        if other {
            let documents: String = demo_text("test/abstracts.tsv")
                .lines()
                .take(12)
                .map(|line| format!("{}\n", &line[..9]))
                .collect();
            std::fs::write(folder.join("test/pmids.txt"), documents).unwrap();
            std::fs::write(folder.join("test/relations.tsv"), run(POOR)).unwrap();
        }
        site.admin(&["import", folder.to_str().unwrap()]);
        let admin = site.person_with("admin", &["--admin"]);
        if other {
            admin
                .upload(super::gold::VERSIONS, "gold", run(GOOD), &[])
                .expect(201);
        }
        site.team("rival").submit(run(GOOD)).expect(201);
        let team = site.team("a").signed_in();
        Self {
            site,
            admin,
            team,
            transcript: Vec::new(),
        }
    }

    /// A track for each preset. Each has a blind test, and a phase on its gold that is set to show everything.
    fn of_every_preset(other: bool, presets: &[String], judges: &str) -> Self {
        let mut site = Site::start(&[]);
        let (folder, mut file) = (
            site.folder.path().to_owned(),
            "slug = 'c'\noverall = 'mean-rank'\noverall_phase = 'post-evaluation'\n".to_owned(),
        );
        for (place, preset) in presets.iter().enumerate() {
            std::fs::create_dir(folder.join(preset)).unwrap();
            for (name, text) in sample(preset, first_id(place), other).files {
                std::fs::write(folder.join(preset).join(name), text).unwrap();
            }
            file += &format!(
                "[[tracks]]\nslug = '{preset}'\n[[tracks.phases]]\nslug = 'test'\ntask = '{preset}'\n\
             [[tracks.phases]]\nslug = 'after'\ntask = '{preset}'\nkind = 'post-evaluation'\ndisclosure = 'full'\n"
            );
        }
        std::fs::write(folder.join("competition.toml"), file).unwrap();
        std::fs::write(folder.join("judges.toml"), judges).unwrap();
        site.env.push((
            "GOLDBOARD_JUDGES",
            folder.join("judges.toml").display().to_string(),
        ));
        site.restart(&["--workers", if other { "0" } else { "2" }]);
        site.admin(&["import", folder.to_str().unwrap()]);
        let (admin, team) = (
            site.person_with("admin", &["--admin"]),
            site.team("a").signed_in(),
        );
        Self {
            site,
            admin,
            team,
            transcript: Vec::new(),
        }
    }

    fn send_every_preset(&mut self, presets: &[String]) {
        let team = self.team.clone();
        for (place, preset) in presets.iter().enumerate() {
            let (run, track) = (
                sample(preset, first_id(place), false).run,
                format!("{C}/tracks/{preset}/phases"),
            );
            // Half a run draws problems that list documents.
            let half: String = run
                .split_inclusive('\n')
                .take(run.lines().count() / 2)
                .collect();
            self.note(
                preset,
                team.upload(&format!("{track}/test/checks"), "file", half, &[]),
            );
            for phase in ["test", "after"] {
                let sent = team.upload(&format!("{track}/{phase}/submissions"), "file", &run, &[]);
                assert_ne!(
                    sent.json()["status"],
                    "rejected",
                    "{preset}: {}",
                    sent.text()
                );
                self.note(preset, sent);
            }
        }
    }

    /// Every GET route of each track's second phase and its run, and every file that can be downloaded.
    fn look_at_every_preset(&mut self, presets: &[String]) {
        let (team, routes) = (self.team.clone(), routes());
        let routes = routes
            .lines()
            .filter_map(|route| route.strip_prefix("GET "));
        let routes = Vec::from_iter(routes.filter(|it| {
            (it.contains("{p}") || it.contains("submissions/{id}")) && !it.contains("/manage")
        }));
        for (place, preset) in presets.iter().enumerate() {
            let (phase, id) = (
                format!("{C}/tracks/{preset}/phases/after"),
                (place * 2 + 2).to_string(),
            );
            let files = team.read(&phase)["files"].take();
            assert_ne!(files, json!([]), "{preset}");
            for file in files.as_array().unwrap() {
                let path = format!("{phase}/files/{}", file["name"].as_str().unwrap());
                self.note(&path, team.get(&path).expect(200));
            }
            for route in &routes {
                let values = [
                    ("{c}", "c"),
                    ("{t}", preset),
                    ("{p}", "after"),
                    ("{id}", &id),
                    ("{number}", "1"),
                    ("{name}", "gold"),
                ];
                let path = values
                    .iter()
                    .fold(route.to_string(), |path, (name, value)| {
                        path.replace(name, value)
                    });
                self.note(&path, team.get(&path));
            }
        }
        for page in [
            "/c/c",
            "/c/c/data",
            "/c/c/rules",
            "/c/c/team",
            "/c/c/overall",
            "/c/c/overall.csv",
            "/c/c/overall.json",
        ] {
            self.note(page, team.get(page).expect(200));
        }
        self.transcript
            .extend(super::archive::archive_of(&self.admin));
    }

    fn note(&mut self, asked: &str, answer: Answer) {
        let headers = answer.headers.iter().filter(|(name, _)| {
            !["date", "content-length", "set-cookie", "x-request-id"].contains(&name.as_str())
        });
        let mut headers: Vec<_> = headers.map(|header| format!("{header:?}")).collect();
        headers.sort();
        let body = match asked.contains("/kit.zip") && answer.status == 200 {
            true => format!("{:?}", unzip(&answer.bytes)),
            false => answer.text(),
        };
        self.transcript.push((
            asked.to_owned(),
            format!("{} {headers:?}\n{body}", answer.status),
        ));
    }

    fn play(&mut self) {
        let team = self.team.clone();
        // A row for every released document, scored or background, each with something to remark on.
        let probe: String = demo_text("test/abstracts.tsv")
            .lines()
            .map(|line| format!("{}\tINHIBITOR\tT1\tT999\n", &line[..9]).repeat(2))
            .collect();
        let unreleased = "1\tINHIBITOR\tT1\tT2\n".to_owned();
        for contents in [
            run(BEST),
            run(POOR),
            probe.clone(),
            probe[probe.len() / 2..].to_owned(),
            unreleased,
            BROKEN.to_owned(),
        ] {
            self.note(
                "check",
                team.upload(&format!("{P}/checks"), "file", &contents, &[]),
            );
            self.note(
                "check page",
                team.upload("/c/c/t/t/p/check", "file", &contents, &[]),
            );
            self.note("submit", team.submit(&contents));
        }
        self.note(
            "archive",
            team.upload(
                "/c/c/t/t/p/submit",
                "file",
                zip([("a.tsv", run(BEST)), ("b.tsv", probe)]),
                &[],
            ),
        );
        self.note(
            "confirm",
            team.post("/api/v1/batches/1/submissions", json!({})),
        );
        self.note("over quota", team.submit(run(GOOD)));
        self.note(
            "withdraw",
            team.post("/api/v1/submissions/3/withdraw", json!({})),
        );
        self.note(
            "primary",
            team.post("/api/v1/submissions/2/primary", json!({})),
        );
        self.note(
            "submit page",
            team.upload("/c/c/t/t/p/submit", "file", run(GOOD), &[]),
        );
        self.admin
            .post(&format!("{C}/announcements"), json!({"title": "News"}))
            .expect(201);
        super::workshop::furnish(&self.admin, &team);
    }

    /// Every GET route, with every plausible id and sort order.
    fn look_everywhere(&mut self) {
        let routes = routes();
        for person in [self.team.clone(), self.site.visitor()] {
            for route in routes
                .lines()
                .filter_map(|route| route.strip_prefix("GET "))
            {
                let fixed = [
                    ("{c}", "c"),
                    ("{t}", "t"),
                    ("{p}", "p"),
                    ("{g}", "test"),
                    ("{secret}", "0"),
                    ("{slug}", "programme"),
                    ("{key}", "paper"),
                    ("{role}", "gold"),
                    ("{number}", "1"),
                ];
                let route = fixed.iter().fold(route.to_owned(), |route, (name, value)| {
                    route.replace(name, value)
                });
                let mut paths: Vec<_> = (1..=11)
                    .map(|id| route.replace("{id}", &id.to_string()))
                    .collect();
                paths.dedup();
                if route.ends_with("{name}") {
                    paths = [
                        "entities.tsv",
                        "abstracts.tsv",
                        "relations.tsv",
                        "pmids.txt",
                        "logo.png",
                    ]
                    .map(|name| route.replace("{name}", name))
                    .into();
                }
                for path in paths.iter().flat_map(|path| {
                    [
                        path.clone(),
                        format!("{path}?sort=value&types=1&edition=1&a=2&b=4"),
                    ]
                }) {
                    self.note(&path, person.get(&path));
                }
            }
        }
        self.transcript
            .extend(super::archive::archive_of(&self.admin));
    }

    fn told(&self) -> Transcript {
        let competition = self.admin.read(C).to_string();
        let commitments = Regex::new(r#""sha256":"(\w+)""#).unwrap();
        let commitments = commitments
            .captures_iter(&competition)
            .map(|found| found[1].to_owned());
        let commitment = Regex::new(&Vec::from_iter(commitments).join("|")).unwrap();
        let times =
            Regex::new(r"\d{4}-\d\d-\d\dT[\d:.]+Z|\d+ [A-Z][a-z]{2} \d{4}, [\d:]+|in \d+ days|DTSTAMP:\w+|@\w+\.goldboard")
                .unwrap();
        let nonces = Regex::new(r#"name="(csrf|request_key)" value="\w+""#).unwrap();
        let plain = |text: &str| {
            let text = commitment
                .replace_all(text, "COMMITMENT")
                .replace(&self.site.url(), "SITE");
            nonces
                .replace_all(&times.replace_all(&text, "TIME"), "NONCE")
                .into_owned()
        };
        self.transcript
            .iter()
            .map(|(asked, answer)| (asked.clone(), plain(answer)))
            .collect()
    }
}

fn first_id(place: usize) -> usize {
    10_000 + place * 100
}

fn judges(literal: &Mock, graders: &Mock) -> String {
    format!(
        "[literal]\n{}[m0]\n{}",
        literal.as_judge(),
        graders.as_judge().replace("mock", "m0")
    )
}

#[test]
fn no_preset_tells_anything_of_hidden_material() {
    let (presets, literal, graders) = (presets(), Mock::literal(), graders());
    let mut worlds = [false, true]
        .map(|other| World::of_every_preset(other, &presets, &judges(&literal, &graders)));
    worlds
        .iter_mut()
        .for_each(|world| world.send_every_preset(&presets));
    eventually("scoring in the first world", || {
        (worlds[0].admin.read(&format!("{C}/jobs"))["total"] == 0).then_some(())
    });
    worlds
        .iter_mut()
        .for_each(|world| world.look_at_every_preset(&presets));
    let [first, second] = [worlds[0].told(), worlds[1].told()];
    assert_eq!(first.len(), second.len());
    for (one, other) in first.iter().zip(&second) {
        assert_eq!(one, other);
    }
    // There was a score to withhold each time.
    for (place, preset) in presets.iter().enumerate() {
        let run = worlds[0]
            .admin
            .read(&format!("/api/v1/submissions/{}", place * 2 + 2));
        assert_eq!(run["status"], "scored", "{preset}");
    }
}

#[test]
fn no_presets_gold_can_be_attached_however_it_is_saved() {
    let (presets, literal, graders) = (presets(), Mock::literal(), graders());
    let world = World::of_every_preset(false, &presets, &judges(&literal, &graders));
    let attach = |file: Vec<u8>| {
        world.admin.upload(
            &format!("{C}/tracks/drugprot/phases/test/files"),
            "file",
            file,
            &[],
        )
    };
    for (place, preset) in presets.iter().enumerate() {
        let files = sample(preset, first_id(place), false).files;
        // OpeNLGauge's gold is only the inputs. Its secret is the list of those that are scored.
        let (_, hidden) = &files[if preset == "openlgauge" { 2 } else { 1 }];
        let resaved = format!("\u{feff}{}\r\n", hidden.replace('\n', "\r\n"));
        let refusal =
            attach(zip([("data/train.zip", zip([("notes", resaved)]))])).refused(422, "invalid");
        let whose = format!("hidden material of “{}", &preset[..1].to_uppercase());
        assert!(
            refusal.contains("data/train.zip/notes") && refusal.contains(&whose),
            "{preset}: {refusal}"
        );
    }
    let runs = presets
        .iter()
        .enumerate()
        .map(|(place, preset)| (preset, sample(preset, first_id(place), false).run));
    attach(zip(runs)).expect(201);
}

fn compare(mail: Option<[Smtp; 2]>) {
    let mut worlds =
        [0, 1].map(|index| World::new(index == 1, mail.as_ref().map(|servers| &servers[index])));
    for world in &mut worlds {
        world.play();
    }
    eventually("scoring in the first world", || {
        (worlds[0].admin.read(&format!("{C}/jobs"))["total"] == 0).then_some(())
    });
    for (index, world) in worlds.iter_mut().enumerate() {
        world.look_everywhere();
        if let Some(servers) = &mail {
            // Ten receipts, the announcement to two people, and two answers.
            let emails = servers[index]
                .wait_for(14)
                .into_iter()
                .map(|email| ("mail".to_owned(), format!("{email:?}")));
            world.transcript.extend(emails);
        }
    }

    let [mut first, mut second] = [worlds[0].told(), worlds[1].told()];
    assert_eq!(first.len(), second.len());
    for told in [&mut first, &mut second] {
        // Emails arrive in any order.
        let emails = told
            .iter()
            .position(|(asked, _)| asked == "mail")
            .unwrap_or(told.len());
        told[emails..].sort();
    }
    for (one, other) in first.iter().zip(&second) {
        assert_eq!(one, other);
    }
    assert!(
        first
            .iter()
            .filter(|(_, answer)| answer.starts_with("200"))
            .count()
            > 60
    );

    // The worlds do differ, and the comparison can tell: it fails as soon as scores show.
    for world in &mut worlds {
        world
            .admin
            .patch(P, json!({"disclosure": "total"}))
            .expect(200);
        world.transcript.clear();
        world.note("board", world.team.get(&format!("{P}/leaderboard")));
    }
    assert_ne!(worlds[0].told(), worlds[1].told());
}

#[test]
fn pages_the_api_and_exports_tell_nothing_of_hidden_material() {
    compare(None);
}

#[test]
#[ignore = "needs aiosmtpd"]
fn nor_does_mail() {
    compare(Some([Smtp::start(), Smtp::start()]));
}

/// Every preset that the site offers.
pub(super) fn presets() -> Vec<String> {
    let (_site, admin) = Site::with_phase("");
    let phase = json!({"slug": "new", "title": "New", "task": "new"});
    admin
        .post(&format!("{C}/tracks/t/phases"), phase)
        .expect(201);
    let page = admin
        .signed_in()
        .get("/c/c/manage/gold/new")
        .expect(200)
        .text();
    let links = page.split("href=\"?preset=").skip(1);
    // These two need a sandbox or people, and have tests of their own.
    let links =
        links.filter(|it| !it.starts_with("program\"") && !it.starts_with("scored-elsewhere\""));
    let presets: Vec<_> = links
        .map(|rest| rest.split('"').next().unwrap().to_owned())
        .collect();
    assert!(presets.len() >= 25, "{presets:?}");
    presets
}
