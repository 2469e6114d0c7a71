//! OpeNLGauge and meta-evaluation, through the server.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::presets::{folder, play, play_on_site};
use super::results::publish;
use super::support::*;
use crate::judge::gauge::graders;
use crate::judge::mock::Mock;
use crate::judge::ollama::Ollama;

const AGREEMENT: &str = "/api/v1/competitions/c/tracks/t/agreement";
const BOARD: &str = "/c/c/t/t/p";

/// Every command of the site knows the judges.
fn site_with(judges: &str) -> Site {
    let mut site = Site::start(&[]);
    let path = site.folder.path().join("judges.toml");
    fs::write(&path, judges).unwrap();
    site.env
        .push(("GOLDBOARD_JUDGES", path.display().to_string()));
    site.restart(&[]);
    site
}

fn two_models(mock: &Mock) -> String {
    let table = |name| format!("[{name}]\n{}", mock.as_judge().replace("mock", name));
    table("m0") + &table("m1")
}

fn task(settings: &str, inputs: usize) -> TempDir {
    let gold =
        (0..inputs).map(|id| json!({"id": id, "inputs": {"Report": format!("Report {id}.")}}));
    let task = format!("preset = 'openlgauge'\n{settings}\n[files]\ngold = 'gold'");
    folder(&[
        ("task.toml", &task),
        ("gold", &gold.collect::<Value>().to_string()),
    ])
}

const ENSEMBLE: &str = "judges = ['m0', 'm1']\naspects = ['simplification']";

fn outputs(texts: &[&str]) -> String {
    let record =
        |(id, text)| json!({"id": id, "outputs": {"Text": text}, "score": {"fluency": id}});
    texts
        .iter()
        .enumerate()
        .map(record)
        .collect::<Value>()
        .to_string()
}

#[test]
fn meta_eval() {
    let runs = ["ligand-lovers.1", "paper-tigers.1"];
    play(
        &demo_path("ratings"),
        runs.map(|name| demo_path(&format!("runs/ratings/{name}.json"))),
    );
}

#[test]
fn openlgauge() {
    let mock = graders();
    let runs = folder(&[
        (
            "better",
            &outputs(&[
                "grades 54",
                "grades 44",
                "grades 50",
                "grades 55",
                "grades 45",
            ]),
        ),
        (
            "worse",
            &outputs(&[
                "grades 12",
                "grades 33",
                "grades 00",
                "grades 21",
                "grades 22",
            ]),
        ),
    ]);
    let runs = ["better", "worse"].map(|name| runs.path().join(name));
    play_on_site(
        site_with(&two_models(&mock)),
        task(ENSEMBLE, 5).path(),
        runs,
    );
}

#[test]
fn an_undefined_score_is_said_to_be_so_everywhere_and_ranks_below_a_negative_one() {
    let gold = flat(&[1.0, 2.0, 3.0, 4.0]).to_string();
    let task = folder(&[
        ("task.toml", "preset = 'meta-eval'\n[files]\ngold = 'gold'"),
        ("gold", &gold),
    ]);
    let (site, admin) = Site::with_task(task.path(), "disclosure = 'labels'");
    let [a, b] = ["a", "b"].map(|name| site.team(name).signed_in());
    let constant = flat(&[7.0; 4]).to_string();
    let scored = a.score(&constant);
    assert_eq!(
        json!([
            scored["status"],
            scored["measures"]["factual consistency"]["value"]
        ]),
        json!(["scored", null])
    );
    b.score(flat(&[4.0, 3.0, 1.0, 2.0]).to_string());
    b.score(&constant);
    let expected = json!([[1, "b", -0.8], [null, "a", null]]);
    assert_eq!(a.board(), expected);
    assert_eq!(a.get(BOARD).select("td.value"), ["-0.8000", "undefined"]);

    publish(&admin, "full");
    assert_eq!(a.board(), expected);
    let pages = [
        "/submissions/1",
        "/c/c/t/t/p/sheet",
        "/c/c/t/t/p/compare?a=1&b=2",
    ]
    .map(str::to_owned);
    let tables = ["leaderboard.csv", "sheet.csv"].map(|name| format!("{P}/{name}"));
    for path in pages.iter().chain(&tables) {
        let text = a.get(path).expect(200).text();
        assert!(
            text.contains("undefined") && !text.contains("NaN"),
            "{path}: {text}"
        );
    }
    let pack = admin.get(&format!("{P}/overview.zip")).expect(200).bytes;
    let pack = unzip(&pack);
    assert!(pack["tables/ranking.md"].contains("undefined"));
    assert!(
        pack.iter()
            .all(|(name, text)| name.ends_with("parquet") || !text.contains("NaN"))
    );
    let bundle = site.save_bundle(&admin);
    let verified = binary().arg("verify").arg(&bundle).output().unwrap();
    assert!(verified.status.success(), "{verified:?}");
}

#[test]
fn each_aspect_has_a_column_and_errors_are_marked_where_disclosure_allows() {
    let mock = graders();
    let site = site_with(&two_models(&mock));
    let admin = site.import_task(task(ENSEMBLE, 2).path(), "disclosure = 'total'");
    let team = site.team("a").signed_in();
    team.score(outputs(&["grades 54", "grades 22"]));
    let board = team.get(BOARD);
    let headings = board.select(".board th.number a");
    assert_eq!(
        headings[..4],
        [
            "Meaning preservation",
            "Simplicity",
            "Fluency",
            "Unresolved"
        ]
    );
    assert_eq!(
        board.select(".board td.number small"),
        ["25.0000–87.5000"; 2]
    );
    let hidden = team.get("/submissions/1/verdicts").text();
    assert!(!hidden.contains("Merged."), "{hidden}");
    admin.patch(P, json!({"disclosure": "full"})).expect(200);
    let page = team.get("/submissions/1/verdicts").expect(200);
    assert_eq!(page.select(".marked mark.severity-5"), ["grades"; 6]);
}

#[test]
fn participants_see_the_meta_evaluation_that_an_organizer_attaches() {
    let mock = graders();
    let site = site_with(&two_models(&mock));
    let admin = site.import_task(task(ENSEMBLE, 2).path(), "");
    let desk = folder(&[(
        "rated.json",
        &outputs(&["grades 11", "grades 33", "grades 22", "grades 55"]),
    )]);
    let measured = |models: &str| {
        let flags = format!(
            "gauge meta-eval --json --data rated.json --aspect simplification/fluency {models}"
        );
        let mut command = binary();
        command
            .args(flags.split(' '))
            .current_dir(&desk)
            .envs(site.env.iter().cloned());
        command.output().unwrap().stdout
    };
    admin
        .upload(AGREEMENT, "file", "{}", &[])
        .refused(422, "invalid");
    let team = site.team("a").signed_in();
    for (models, warnings) in [("--model m0", 1), ("--model m1 --model m0", 0)] {
        admin
            .upload(AGREEMENT, "file", measured(models), &[])
            .expect(201);
        let page = team.get(BOARD);
        assert!(page.select("#agreement td")[0].starts_with("0.800"));
        assert_eq!(page.select("#agreement .callout").len(), warnings);
    }
    let attached = team.read(C)["tracks"][0]["agreement"].take();
    assert_eq!(attached["aspects"][0]["spearman"]["value"], 0.8);
    assert!(
        admin
            .read(&format!("{C}/audit"))
            .to_string()
            .contains("agreement.attach")
    );

    let organizer = admin.signed_in();
    organizer
        .form("/c/c/manage/tracks/t", &[("title", "New"), ("slug", "t")])
        .expect(303);
    let export = organizer.get(&format!("{C}/export")).expect(200).bytes;
    let copy = organizer.upload("/api/v1/imports", "file", export, &[("slug", "d")]);
    assert_eq!(copy.expect(201).json()["tracks"][0]["agreement"], attached);
    organizer.delete(AGREEMENT).expect(204);
    assert_eq!(team.get(BOARD).select("#agreement").len(), 0);
}

#[test]
fn the_demo_gains_an_openlgauge_track_once_there_is_a_chat_judge() {
    let mock = graders();
    let mut site = site_with(&two_models(&mock));
    let judges = site.env.pop().unwrap();
    let phase = "/api/v1/competitions/demo/tracks/summaries/phases/practice";
    site.restart(&["--demo"]);
    site.visitor().get(phase).expect(404);
    let metrics = site.visitor().get("/c/demo/t/metrics/practice");
    assert_eq!(metrics.select("td.value").len(), 7);
    site.env.push(judges);
    site.restart(&["--demo"]);
    let judge = site.visitor().read(phase)["judge"].take();
    assert!(judge.as_str().unwrap().contains("+m1@"), "{judge}");
    assert_eq!(mock.requests().len(), 0);
}

/// A model this small cannot follow the built-in prompt, so the task's own asks it to repeat a line.
/// Without the earlier turns, whether it does so depends on the processor's rounding.
#[test]
#[ignore = "needs Ollama and a small chat model"]
fn two_models_in_a_real_ollama_take_a_run_from_upload_to_board() {
    let ollama = Ollama::start();
    ollama.create("other");
    let table = |name| {
        let address = &ollama.address;
        format!(
            "[{name}]\nkind = 'ollama'\nmodel = '{name}'\nurl = 'http://{address}'\ncontext = 1024\nmax_tokens = 60\n"
        )
    };
    let site = site_with(&(table("small") + &table("other")));
    let turn = |role| format!("<|im_end|>\n<|im_start|>{role}\n");
    let turns = ["Colour: Red", "Total size: Large", "Overall mood: Calm"]
        .map(|line| format!("Repeat: {line}{}{line}{}", turn("assistant"), turn("user")));
    let template = turns.concat() + "Repeat: Overall score: {{ outputs.Text }}";
    let settings = format!(
        "judges = ['small', 'other']\naspects = ['simplification/fluency']\ntemplate = '''{template}'''"
    );
    site.import_task(task(&settings, 2).path(), "disclosure = 'full'");
    let team = site.team("a");
    let scored = team.score(outputs(&["Good", "Poor"]));
    let verdicts = team.read("/api/v1/submissions/1/verdicts");
    assert_eq!(team.board(), json!([[1, "a", 50.0]]), "{verdicts}");
    assert_eq!(
        verdicts["examples"][0]["outputs"][0]["aspects"][0]["resolved"],
        2
    );
    assert!(scored["signature"].as_str().unwrap().contains("+small@"));
}

fn flat(scores: &[f64]) -> Value {
    let record = |(id, score)| json!({"id": id, "score": {"factual consistency": score}});
    scores.iter().enumerate().map(record).collect()
}
