//! What boards and submission pages show, and to whom.

use serde_json::{Value, json};

use super::support::*;

const BOARD: &str = "/c/c/t/t/p";

#[test]
fn each_disclosure_level_shows_the_same_on_pages_in_the_api_and_in_exports() {
    let (site, admin) = Site::with_phase("disclosure = 'total'");
    let team = site.team("a").signed_in();
    let sent = team.score(run(BEST));
    // Whether there is an overall score, a per-type one, and a count or an unrounded number.
    for (level, expected) in [
        ("blind", [false; 3]),
        ("total", [true, false, false]),
        ("labels", [true, true, false]),
        ("full", [true; 3]),
    ] {
        admin.patch(P, json!({"disclosure": level})).expect(200);
        for path in [
            format!("/api/v1/submissions/{}", sent["id"]),
            format!("{P}/leaderboard"),
            format!("{BOARD}/leaderboard.json"),
            format!("{BOARD}/leaderboard.csv"),
        ] {
            let text = team.get(&path).expect(200).text();
            assert_eq!(
                ["0.8508", "INHIBITOR", "0.85082"].map(|needle| text.contains(needle)),
                expected,
                "{level} {path}"
            );
            assert_eq!(
                text.contains("\"tp\""),
                expected[2] && !path.ends_with("csv"),
                "{level} {path}"
            );
        }
        let page = team.get("/submissions/1");
        assert_eq!(
            [".figures", ".chart", "abbr"].map(|css| !page.select(css).is_empty()),
            expected,
            "{level}"
        );
        assert_eq!(
            team.get(&format!("{BOARD}?types=1"))
                .text()
                .contains("INHIBITOR"),
            expected[1],
            "{level}"
        );
    }
}

#[test]
fn ties_share_a_rank_and_every_column_sorts() {
    let (site, admin) = Site::with_phase("disclosure = 'labels'");
    for (name, sent) in [("c", GOOD), ("b", POOR), ("d", BEST), ("a", GOOD)] {
        site.team(name).score(run(sent));
    }
    let visitor = site.visitor();
    let order = |query: &str| {
        visitor
            .get(&format!("{BOARD}?{query}"))
            .select(".name")
            .concat()
    };
    assert_eq!(visitor.get(BOARD).select("td.rank"), ["1", "2", "2", "4"]);
    assert_eq!(order(""), "dcab");
    assert_eq!(order("sort=team"), "abcd");
    assert_eq!(order("sort=time&order=asc"), "cbda");
    assert_eq!(order("sort=all.recall&order=asc"), "bcad");
    assert_eq!(order("sort=nonsense"), "dcab");
    let by_type = visitor.get(&format!("{BOARD}?types=1&sort=type.INHIBITOR"));
    let column = by_type
        .select("thead th")
        .iter()
        .position(|title| title == "INHIBITOR")
        .unwrap()
        + 1;
    let cells = by_type.select(&format!("tbody tr > :nth-child({column})"));
    assert!(
        cells.is_sorted_by(|a, b| a >= b) && cells[0] != cells[3],
        "{cells:?}"
    );

    admin
        .patch(
            P,
            json!({"ties": "earliest", "rank_by": "recall", "decimals": 2}),
        )
        .expect(200);
    assert_eq!(
        visitor.board(),
        json!([
            [1, "d", 0.87],
            [2, "c", 0.84],
            [3, "a", 0.84],
            [4, "b", 0.39]
        ])
    );
}

#[test]
fn a_team_can_name_its_primary_run() {
    let (site, _) = Site::with_phase("disclosure = 'full'\ncounted_run = 'primary'");
    let team = site.team("a");
    let ids = [GOOD, BEST, POOR].map(|sent| team.score(run(sent))["id"].clone());
    assert_eq!(team.board()[0][2], f1(POOR));
    for (id, sent) in [(&ids[1], BEST), (&ids[0], GOOD)] {
        team.post(&format!("/api/v1/submissions/{id}/primary"), json!({}))
            .expect(204);
        assert_eq!(team.board()[0][2], f1(sent));
    }
}

#[test]
fn the_private_part_shows_only_in_the_published_results() {
    let site = Site::start(&[]);
    let admin = site.import(
        "[split_seeds]\ntest = 'fixed'",
        "disclosure = 'full'\nprivate_percent = 50",
    );
    let team = site.team("a");
    let counts = |submission: Value| {
        ["tp", "fp", "fn"].map(|key| {
            submission["measures"]["relations"]["micro"][key]
                .as_u64()
                .unwrap()
        })
    };
    let sent = team.score(run(BEST));

    // The split as docs/competition-file.md defines it, applied here with plain sets.
    let scored = demo_text("test/pmids.txt");
    let public = |text: String| -> std::collections::HashSet<String> {
        let is_public = |document: &str| {
            let digest = <sha2::Sha256 as sha2::Digest>::digest(format!("fixed\n{document}"));
            scored.contains(document)
                && u32::from_be_bytes(digest[..4].try_into().unwrap()) % 100 >= 50
        };
        text.lines()
            .filter(|line| is_public(&line[..9]))
            .map(str::to_owned)
            .collect()
    };
    let (gold, predicted) = (public(demo_text("test/relations.tsv")), public(run(BEST)));
    let expected = [
        gold.intersection(&predicted).count(),
        predicted.difference(&gold).count(),
        gold.difference(&predicted).count(),
    ];
    assert_eq!(counts(sent.clone()), expected.map(|count| count as u64));
    assert!((1..BEST.1[0] as usize).contains(&expected[0]));
    assert_eq!(team.board()[0][2], sent["measures"]["relations"]["value"]);
    assert_eq!(counts(admin.settled(&sent)), BEST.1);
    admin
        .patch(P, json!({"private_percent": 10}))
        .refused(422, "invalid");

    super::results::publish(&admin, "full");
    assert_eq!(counts(team.settled(&sent)), BEST.1);
}

#[test]
fn marks_need_a_reason_and_take_runs_out_of_the_ranking() {
    let (site, admin) = Site::with_phase("disclosure = 'full'");
    let (a, b) = (site.team("a"), site.team("b"));
    let best = a.score(run(BEST));
    a.score(run(POOR));
    b.score(run(GOOD));
    let mark = |path: String, standing, reason| {
        admin.put(
            &format!("{path}/standing"),
            json!({"standing": standing, "reason": reason}),
        )
    };

    mark(format!("/api/v1/submissions/{}", best["id"]), "hidden", "").refused(422, "invalid");
    mark(
        format!("/api/v1/submissions/{}", best["id"]),
        "hidden",
        "Trained on the test set",
    )
    .expect(204);
    assert_eq!(
        a.settled(&best)["standing_reason"],
        "Trained on the test set"
    );
    assert_eq!(a.board(), json!([[1, "b", f1(GOOD)], [2, "a", f1(POOR)]]));

    mark(
        format!("{C}/teams/{}", b.team_id()),
        "disqualified",
        "Two accounts",
    )
    .expect(204);
    assert!(
        b.submit(run(BEST))
            .refused(403, "forbidden")
            .contains("Two accounts")
    );
    admin.patch(P, json!({"closes": PAST})).expect(200);
    let late = admin.upload(
        &format!("{P}/teams/{}/submissions", a.team_id()),
        "file",
        run(GOOD),
        &[("standing", "late"), ("reason", "By hand")],
    );
    admin.settled(&late.expect(201).json());
    assert_eq!(
        a.board(),
        json!([[null, "a", f1(GOOD)], [1, "a", f1(POOR)]])
    );
    assert_eq!(a.read(P)["allowance"]["used"], 2);

    let log = admin.read(&format!("{C}/audit")).to_string();
    assert!(
        ["Trained on the test set", "Two accounts", "By hand"]
            .iter()
            .all(|reason| log.contains(reason))
    );
}

#[test]
fn aliases_hide_whatever_would_name_a_team_until_they_are_lifted() {
    let site = Site::start(&[]);
    let admin = site.import("aliases = true", "disclosure = 'total'");
    let (team, rival) = (site.team("secretive"), site.team("rival").signed_in());
    team.patch(
        &format!("{C}/team"),
        json!({"affiliation": "secretive lab"}),
    )
    .expect(200);
    team.settled(
        &team
            .upload(
                &format!("{P}/submissions"),
                "file",
                run(BEST),
                &[("name", "secretive run")],
            )
            .json(),
    );
    super::results::publish(&admin, "total");

    for path in [
        BOARD.to_owned(),
        format!("{BOARD}/leaderboard.csv"),
        format!("{P}/leaderboard"),
    ] {
        let text = rival.get(&path).expect(200).text();
        assert!(
            text.contains("Anonymous 1") && !text.contains("secretive"),
            "{path}"
        );
    }
    assert_eq!(team.board()[0][1], "secretive");
    admin
        .post(&format!("{P}/editions/1/release"), json!({}))
        .refused(409, "names-hidden");
    admin.patch(C, json!({"aliases": false})).expect(200);
    assert_eq!(rival.board()[0][1], "secretive");
}

#[test]
fn what_people_type_stays_text() {
    let site = Site::start(&[]);
    let admin = site
        .import(
            "overview = '**Bold** <script>alert(1)</script> <img src=x onerror=alert(1)>'",
            "disclosure = 'total'",
        )
        .signed_in();
    let (team, hostile) = (
        site.team("a").signed_in(),
        "=HYPERLINK(\"x\")<script>alert(1)</script>",
    );
    team.patch(
        &format!("{C}/team"),
        json!({"name": hostile, "affiliation": hostile}),
    )
    .expect(200);
    let contents = format!(
        "{}900000021\t<script>alert(1)</script>\tT1\tT2\n",
        run(BEST)
    );
    team.settled(
        &team
            .upload(
                &format!("{P}/submissions"),
                "file",
                contents,
                &[("name", hostile)],
            )
            .json(),
    );

    for path in [
        "/c/c",
        BOARD,
        "/submissions/1",
        "/c/c/manage/people",
        "/c/c/manage/teams/1",
        "/c/c/manage/runs",
    ] {
        assert!(
            admin
                .get(path)
                .expect(200)
                .select("main script, main img")
                .is_empty(),
            "{path}"
        );
    }
    assert_eq!(team.get("/c/c").select(".prose strong"), ["Bold"]);
    assert_eq!(team.get(BOARD).select(".name"), [hostile]);
    let csv = team.get(&format!("{BOARD}/leaderboard.csv")).bytes;
    let row = csv::Reader::from_reader(&csv[..])
        .records()
        .next()
        .unwrap()
        .unwrap();
    assert_eq!(
        [&row[1], &row[2], &row[3]],
        [format!("'{hostile}").as_str(); 3]
    );
}

#[test]
fn viewing_as_a_team_shows_exactly_its_pages_and_changes_nothing() {
    let (site, admin) = Site::with_phase("runs = 5");
    let (admin, team) = (admin.signed_in(), site.team("a").signed_in());
    admin.settled(&team.score(run(BEST)));
    assert!(admin.get(BOARD).text().contains("0.8508"));

    admin
        .form(
            "/c/c/manage/view-as",
            &[("team", &team.team_id().to_string())],
        )
        .expect(303);
    for path in [
        "/c/c",
        "/c/c/data",
        "/c/c/rules",
        "/c/c/team",
        BOARD,
        "/c/c/t/t/p/submit",
        "/submissions/1",
    ] {
        assert_eq!(
            admin.get(path).select(".banner, main"),
            team.get(path).select(".banner, main"),
            "{path}"
        );
    }
    admin.form("/submissions/1/withdraw", &[]).expect(403);
    admin
        .upload("/c/c/t/t/p/submit", "file", run(GOOD), &[])
        .expect(403);

    // The cookie gives a participant nothing.
    let rival = site.team("rival").signed_in();
    let cookie = admin.cookies.lock().unwrap()["goldboard_view_as"].clone();
    rival
        .cookies
        .lock()
        .unwrap()
        .insert("goldboard_view_as".into(), cookie);
    rival.get("/submissions/1").expect(404);
}

#[test]
fn a_deadline_typed_in_a_zone_is_shown_in_utc_and_anywhere_on_earth() {
    let (site, admin) = Site::with_phase("");
    let typed = "title=Test&slug=p&kind=test&task=test&time_zone=Europe/Madrid&closes=2099-07-01T18:00&disclosure=blind\
                 &rank_by=value&ties=shared&counted_run=best&downloads=anyone";
    let fields: Vec<_> = typed
        .split('&')
        .map(|pair| pair.split_once('=').unwrap())
        .collect();
    admin
        .signed_in()
        .form("/c/c/manage/t/t/p", &fields)
        .expect(303);
    assert_eq!(
        site.visitor()
            .get("/c/c")
            .select(".deadline :is(time, small)"),
        [
            "1 Jul 2099, 16:00 UTC",
            "1 Jul 2099, 04:00 AoE",
            "1 Jul 2099, 18:00 Europe/Madrid"
        ]
    );
}
