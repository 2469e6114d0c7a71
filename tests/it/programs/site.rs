//! A task with its own program, from loading it to verifying its results.

use serde_json::json;

use super::*;
use crate::server::results::publish;

fn import(site: &Site, task: &Path, phase: &str, flags: &[&str]) -> String {
    let folder = site.write_competition("", phase);
    fs::remove_dir_all(folder.join("test")).unwrap();
    copy_folder(task, &folder.join("test"));
    ends_with(
        2,
        site.command(&["admin", "import"]).arg(folder).args(flags),
    )
}

#[test]
fn programs_are_off_until_the_operator_allows_them() {
    let site = Site::unstarted(Vec::new());
    assert_says(&import(&site, task(SCORER, TOTALS).path(), "", &[]), ALLOW);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_task_is_refused_if_its_trial_fails_or_varies_or_its_phase_needs_documents() {
    let site = Site::unstarted(Vec::new());
    let random = "import random\nopen('/app/output/scores.txt', 'w').write(f'accuracy: {random.random()}\\nerror: 0')";
    for (scorer, settings, phase, reason) in [
        (random, TOTALS.to_owned(), "", "and then"),
        (
            "import nothing_such",
            TOTALS.to_owned(),
            "",
            "ModuleNotFoundError",
        ),
        (
            SCORER,
            format!("sample = 'task.toml'\n{TOTALS}"),
            "",
            "ValueError",
        ),
        (
            SCORER,
            TOTALS.to_owned(),
            "private_percent = 50",
            "Keep no private part",
        ),
        (
            SCORER,
            format!("timeout = 4000\n{TOTALS}"),
            "",
            "limit of 3600 s",
        ),
    ] {
        assert_says(
            &import(&site, task(scorer, &settings).path(), phase, &[ALLOW]),
            reason,
        );
    }
    let (task, phase) = (task(SCORER, TOTALS), "files = ['test/kit.txt']");
    write(
        task.path(),
        &[
            ("kit.txt", "d no\r\nc yes\r\nb no\r\na yes"),
            ("reference/types.txt", "yes no"),
        ],
    );
    assert_says(&import(&site, task.path(), phase, &[ALLOW]), "kit.txt");
}

#[test]
#[ignore = "needs bubblewrap"]
fn totals_are_ranked_sealed_and_verified_and_the_log_is_for_organizers() {
    let task = task(SCORER, TOTALS);
    let (site, admin) = site_with(task.path(), &format!("{FULL}\nmeasure = 'error'"), &[]);
    let (a, b, admin) = (
        site.team("a").signed_in(),
        site.team("b"),
        admin.signed_in(),
    );
    let review = admin.get("/c/c/manage/gold/test/1").expect(200);
    assert_eq!(review.select("#trial dd"), ["1.000000", "0.000000"]);
    assert_says(&review.select("#trial pre")[0], "SECRET");

    let (good, poor, failed) = (a.score(THREE_RIGHT), b.score(ONE_RIGHT), a.score("z yes\n"));
    assert_eq!(admin.board(), json!([[1, "a", 0.25], [2, "b", 0.75]]));
    assert_eq!(
        (&failed["status"], runs_used(&a)),
        (&json!("failed"), json!(1))
    );
    assert_eq!(
        jobs(&admin)
            .iter()
            .filter(|it| it["state"] == "failed")
            .count(),
        1
    );
    for run in [&good, &failed] {
        let page = format!("/submissions/{}", run["id"]);
        for seen in [a.get(&page).expect(200).text(), run.to_string()] {
            assert!(
                ["SECRET", "undeclared", "exit status"]
                    .iter()
                    .all(|it| !seen.contains(it)),
                "{seen}"
            );
        }
        a.get(&format!("{page}/program.log")).expect(403);
        assert_says(&admin.get(&format!("{page}/program.log")).text(), "SECRET");
        assert_says(&admin.get(&page).text(), "program.log");
    }
    assert_says(
        &admin
            .get(&format!("/submissions/{}/program-report.html", good["id"]))
            .text(),
        "<p>SECRET",
    );
    assert_says(&a.get("/c/c/t/t/p").text(), "there are no intervals");
    a.get(&format!("{P}/comparison?a={}&b={}", good["id"], poor["id"]))
        .refused(409, "no-documents");
    for page in ["/c/c/data", "/c/c/t/t/p/submit"] {
        a.get(page).expect(200);
    }
    admin.get("/c/c/manage/t/t/p/analysis").expect(200);
    assert!(unzip(&admin.get(&format!("{P}/overview.zip")).expect(200).bytes).len() > 3);

    let files = zip([
        ("answers.txt", "z yes"),
        ("a.json", "[{}]"),
        ("b.json", "[{}]"),
    ]);
    let sent = a
        .upload("/c/c/t/t/p/submit", "file", files, &[])
        .expect(303);
    assert_eq!(sent.header("location"), "/submissions/4");
    assert_eq!(a.settled(&json!({"id": 4}))["status"], "failed");

    publish(&admin, "full");
    let bundle = site.save_bundle(&admin);
    assert_says(
        &ends_with(0, binary().arg("verify").arg(&bundle)),
        "not recomputed",
    );
    let recomputed = ends_with(0, binary().args(["verify", "--run-programs"]).arg(&bundle));
    assert_says(&recomputed, "the scores of all 2 runs");
}

#[test]
#[ignore = "needs bubblewrap"]
fn values_for_each_document_give_a_private_part_and_paired_tests() {
    let task = task(SCORER, PER_DOCUMENT);
    let lines = |wrong: usize| {
        String::from_iter(
            (0..40).map(|n| format!("d{n} {}\n", ["yes", "no"][(n + usize::from(n < wrong)) % 2])),
        )
    };
    write(task.path(), &[("reference/labels.txt", &lines(0))]);
    let (site, admin) = site_with(task.path(), &format!("{FULL}\nprivate_percent = 50"), &[]);
    let runs = [("a", 10), ("b", 30)].map(|(team, wrong)| site.team(team).score(lines(wrong)));
    let counts = [&runs[0], &admin.settled(&runs[0])]
        .map(|it| it["measures"]["accuracy"]["count"].as_u64().unwrap());
    assert!(counts[0] < 40 && counts[1] == 40, "{counts:?}");
    let compared = admin.read(&format!(
        "{P}/comparison?a={}&b={}",
        runs[0]["id"], runs[1]["id"]
    ));
    assert_eq!(compared["difference"], 0.5);
    assert!(compared["p_value"].as_f64().unwrap() < 0.01);
}

#[test]
#[ignore = "needs bubblewrap and an SMTP server"]
fn in_a_blind_phase_a_failure_changes_nothing_that_the_team_sees() {
    let task = task(SCORER, TOTALS);
    let smtp = Smtp::start();
    let (site, admin) = site_with(task.path(), "disclosure = 'blind'", &smtp.flags());
    let (team, chair) = (site.team("a"), site.person("chair"));
    let invitee = json!({"email": chair.email, "as": "organizer"});
    admin.post(&format!("{C}/invitations"), invitee).expect(201);
    let link = smtp.wait_for(1)[0].link();
    let accept = format!("/api/v1/invitations/{}", link.rsplit('/').next().unwrap());
    chair.post(&accept, json!({})).expect(201);
    let sent = [THREE_RIGHT, "z yes\n"].map(|run| team.submit(run).expect(201).json());
    assert_eq!(
        sent.each_ref().map(|it| admin.settled(it)["status"].take()),
        ["scored", "failed"]
    );
    let [scored, failed] = sent.each_ref().map(|it| {
        let mut seen = team.settled(it);
        ["id", "receipt"]
            .iter()
            .for_each(|key| drop(seen[key].take()));
        seen
    });
    assert_eq!((scored, runs_used(&team)), (failed, json!(2)));
    let mail = smtp.wait_for_one(&chair.email, "the scoring program failed");
    assert!(mail.link().ends_with("/submissions/2") && !mail.body.contains("SECRET"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_checker_refuses_a_run_at_once_and_sees_no_hidden_file() {
    let task = task(
        SCORER,
        &format!("check = 'python3 check.py {{run}}'\n{TOTALS}"),
    );
    let toml = fs::read_to_string(task.path().join("task.toml")).unwrap();
    let checker = "import os, sys\nassert os.listdir('/app/input') == ['res'] and os.listdir('.') == ['check.py']\n\
        lacking = set(open('/app/input_data/ids.txt').read().split()) - {line.split()[0] for line in open(sys.argv[1])}\n\
        sys.exit(f'Answer {sorted(lacking)} too.' if lacking else 0)";
    write(
        task.path(),
        &[
            (
                "task.toml",
                &toml.replace("[files]", "[files]\nchecker = 'checker'\ntexts = 'ids.txt'"),
            ),
            ("checker/check.py", checker),
            ("ids.txt", "a b c d"),
        ],
    );
    let (site, _admin) = site_with(task.path(), "disclosure = 'blind'", &[]);
    let team = site.team("a");
    let refused = team.score("a yes\nb no\nc no\n");
    assert_eq!(
        (&refused["status"], runs_used(&team)),
        (&json!("rejected"), json!(0))
    );
    assert_says(
        refused["problems"][0]["message"].as_str().unwrap(),
        "Answer ['d'] too.",
    );
    assert_eq!(team.score(ONE_RIGHT)["status"], "accepted");
}

#[test]
fn a_preset_validates_runs_for_a_program() {
    let task = task(
        SCORER,
        &format!("validator = {{ preset = 'classification' }}\n{TOTALS}"),
    );
    let run = task.path().join("run.csv");
    for (status, rows) in [(0, "1,yes\n2,no\n"), (1, "1,yes\n1,no\n")] {
        fs::write(&run, format!("id,label\n{rows}")).unwrap();
        ends_with(status, binary().arg("validate").arg(task.path()).arg(&run));
    }
}
