//! Every preset, from loading its gold to verifying its bundle.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::gold::VERSIONS;
use super::results::publish;
use super::support::*;
use crate::samples::sample;

pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn without_intervals(mut json: Value) -> Value {
    if let Some(object) = json.as_object_mut() {
        object.retain(|key, _| !key.starts_with("interval"));
        object
            .values_mut()
            .for_each(|value| *value = without_intervals(value.take()));
    }
    json
}

fn scored_offline(site: &Site, task: &Path, run: &Path) -> Value {
    let output = binary()
        .args(["score", "--json", "--no-cache"])
        .envs(site.env.iter().cloned())
        .args([task, run])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Uploads with `goldboard submit`, which also takes a folder.
fn send(site: &Site, team: &Person, run: &Path) -> Value {
    let mut command = binary();
    command
        .args(["submit", "--json", &format!("{}/c/c/t/t/p", site.url())])
        .arg(run);
    let output = command
        .env("GOLDBOARD_TOKEN", team.token.as_ref().unwrap())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Plays a blind phase with a better and a worse run, and expects the command line's scores.
pub fn play(task: &Path, runs: [PathBuf; 2]) {
    play_on_site(Site::start(&[]), task, runs);
}

pub fn play_on_site(site: Site, task: &Path, runs: [PathBuf; 2]) {
    let admin = site.import_task(task, "");
    let teams = ["a", "b"].map(|name| site.team(name).signed_in());
    let reports = runs.each_ref().map(|run| scored_offline(&site, task, run));
    let values = reports
        .each_ref()
        .map(|it| it["measures"][it["primary"].as_str().unwrap()]["value"].clone());
    assert!(
        values[0].as_f64() > values[1].as_f64() && values[1].as_f64() > Some(0.0),
        "{values:?}"
    );

    for (team, run) in teams.iter().zip(&runs) {
        let sent = send(&site, team, run);
        assert_eq!(
            (&sent["status"], &sent["measures"]),
            (&json!("accepted"), &json!({}))
        );
    }
    assert_eq!(
        teams[0].submit([0xff, 0, 1, 2]).expect(201).json()["status"],
        "rejected"
    );
    assert_eq!(teams[0].board(), json!([]));

    publish(&admin, "full");
    assert_eq!(
        teams[1].board(),
        json!([[1, "a", values[0]], [2, "b", values[1]]])
    );
    let shown = teams[0].settled(&json!({"id": 1}));
    assert_eq!(shown["signature"], reports[0]["signature"]);
    assert_eq!(
        without_intervals(shown["measures"].clone()),
        without_intervals(reports[0]["measures"].clone())
    );
    for page in ["/submissions/1/errors", "/c/c/t/t/p/compare"] {
        teams[0].get(page).expect(200);
    }
    let paired = teams[0].read(&format!("{P}/comparison?a=1&b=2"));
    assert_eq!([&paired["a"], &paired["b"]], values.each_ref(), "{paired}");
    assert!(paired["p_value"].is_f64(), "{paired}");
    let value = shown["value"].as_f64();
    let ends = ["low", "high"].map(|end| shown["interval"][end].as_f64());
    match paired["documents"].as_u64().unwrap() {
        1 => assert_eq!(ends, [None, None]),
        _ => assert!(ends[0] <= value && value <= ends[1], "{ends:?}"),
    }
    let pack = unzip(&admin.get(&format!("{P}/overview.zip")).expect(200).bytes);
    assert!(pack["tables/ranking.csv"].contains(&format!(",{},", value.unwrap())));
    let headline = format!("{:.4}", values[0].as_f64().unwrap());
    for page in ["/submissions/1", "/c/c/t/t/p?types=1", "/c/c/t/t/p/sheet"] {
        assert!(
            teams[0].get(page).expect(200).text().contains(&headline),
            "{page}"
        );
    }
    for table in ["leaderboard.csv", "sheet.csv"] {
        let text = teams[0].get(&format!("{P}/{table}")).expect(200).text();
        assert!(
            text.contains(&format!(",{}", values[0].as_f64().unwrap())),
            "{text}"
        );
    }

    let bundle = site.save_bundle(&admin);
    let verified = binary().arg("verify").arg(&bundle).output().unwrap();
    assert!(verified.status.success(), "{verified:?}");
}

#[test]
fn posology() {
    let runs = ["kinase-crew.2", "baseline.1"]
        .map(|name| demo_path(&format!("runs/posology/{name}.json")));
    play(&demo_path("posology"), runs);
}

#[test]
fn bc5cdr() {
    let runs = ["ligand-lovers.2.xml", "off-target.2.pubtator"]
        .map(|name| demo_path(&format!("runs/spans/{name}")));
    play(&demo_path("spans"), runs);
}

/// A preset's sample as a task folder, with its run as `run`.
pub fn sample_task(preset: &str) -> TempDir {
    let sample = sample(preset, 1000, false);
    let files = sample.files.iter().map(|(name, text)| (&**name, &**text));
    folder(&Vec::from_iter(files.chain([("run", &*sample.run)])))
}

/// Each test plays a preset's sample, with the gold itself as the better run.
macro_rules! play_samples {
    ($($test:ident: $preset:literal,)*) => {$(
        #[test]
        fn $test() {
            let task = sample_task($preset);
            play(task.path(), ["gold", "run"].map(|name| task.path().join(name)));
        }
    )*};
}

play_samples! {
    classification: "classification",
    multilabel: "multilabel",
    linking: "linking",
    retrieval: "retrieval",
    short_answers: "short-answers",
    generation: "generation",
    tuples: "tuples",
    subtasks: "subtasks",
}

/// The better run is the gold itself, and the worse one has `wrong` in place of `right`.
fn play_on(preset: &str, gold: &str, (right, wrong): (&str, &str), released: &[(&str, &str)]) {
    assert!(gold.contains(right));
    let named: String = released
        .iter()
        .map(|(role, _)| format!("{role} = '{role}'\n"))
        .collect();
    let settings = format!("preset = '{preset}'\n[files]\ngold = 'gold'\n{named}");
    let task = folder(
        &[
            &[("task.toml", settings.as_str()), ("gold", gold)],
            released,
        ]
        .concat(),
    );
    let runs = folder(&[("better", gold), ("worse", &gold.replace(right, wrong))]);
    play(
        task.path(),
        ["better", "worse"].map(|name| runs.path().join(name)),
    );
}

const ABSTRACT: &str = "1|t|Velorin and gout.\n1|a|Tarquinol causes rash.\n";

#[test]
fn ncbi_disease() {
    let gold = format!(
        "{ABSTRACT}1\t12\t16\tgout\tSpecificDisease\tD1\n1\t35\t39\trash\tSpecificDisease\tD2\n"
    );
    play_on(
        "ncbi-disease",
        &gold,
        ("35\t39\trash", "28\t34\tcauses"),
        &[],
    );
}

#[test]
fn nlm_chem() {
    let gold = format!(
        "{ABSTRACT}1\t0\t7\tVelorin\tChemical\tMESH:C1\n1\t18\t27\tTarquinol\tChemical\tMESH:C2\n"
    );
    play_on("nlm-chem", &gold, ("0\t7\tVelorin", "12\t16\tgout"), &[]);
}

#[test]
fn biored() {
    let gold = format!(
        "{ABSTRACT}1\t0\t7\tVelorin\tChemicalEntity\tC1\n1\t12\t16\tgout\tDiseaseOrPhenotypicFeature\tD1\n\
         1\t35\t39\trash\tDiseaseOrPhenotypicFeature\tD2\n\
         1\tNegative_Correlation\tC1\tD1\tNovel\n1\tAssociation\tC1\tD2\tNo\n"
    );
    play_on(
        "biored",
        &gold,
        ("Association", "Positive_Correlation"),
        &[],
    );
}

#[test]
fn bsc_spans() {
    let gold = "filename\tlabel\tstart_span\tend_span\ttext\tcode\nd1\tSINTOMA\t0\t6\tfiebre\t11\nd1\tSINTOMA\t9\t12\ttos\t22\n";
    play_on("bsc-spans", gold, ("SINTOMA\t9", "FARMACO\t9"), &[]);
}

#[test]
fn conll() {
    let gold = "Velorin B-CHEM\ntreats O\nacute B-DIS\ngout I-DIS\n\nRash B-DIS\n";
    play_on("conll", gold, ("acute B-DIS", "acute O"), &[]);
}

#[test]
fn brat() {
    let (text, first) = ("Velorin and gout.", "T1\tDrug 0 7\tVelorin\n");
    let both = format!("{first}T2\tDisease 12 16\tgout\n");
    let task = folder(&[
        ("task.toml", "preset = 'brat'\n[files]\ngold = 'gold'"),
        ("gold/a.txt", text),
        ("gold/a.ann", &both),
        ("gold/b.txt", text),
        ("gold/b.ann", first),
    ]);
    let runs = folder(&[
        ("better/a.ann", &both),
        ("better/b.ann", first),
        ("worse/a.ann", first),
        ("worse/b.ann", &both),
    ]);
    play(
        task.path(),
        ["better", "worse"].map(|name| runs.path().join(name)),
    );

    // In the browser, a zip of .ann files is one run, and not an archive of several.
    let (site, _) = Site::with_task(task.path(), "disclosure = 'total'");
    let team = site.team("a").signed_in();
    let sent = team.upload(
        "/c/c/t/t/p/submit",
        "file",
        zip([("a.ann", both.as_str()), ("b.ann", first)]),
        &[],
    );
    assert_eq!(sent.header("location"), "/submissions/1");
    assert_eq!(team.settled(&json!({"id": 1}))["value"], 1.0);
}

#[test]
fn chemprot() {
    let entities = "1\tT1\tCHEMICAL\t0\t7\tVelorin\n1\tT2\tGENE-Y\t12\t16\tABC1\n1\tT3\tGENE-N\t20\t26\tkinase\n";
    let gold = "1\tCPR:4\tArg1:T1\tArg2:T2\n1\tCPR:3\tArg1:T1\tArg2:T3\n";
    play_on(
        "chemprot",
        gold,
        ("CPR:3", "CPR:9"),
        &[("entities", entities)],
    );
}

#[test]
fn litcovid() {
    let gold = "PMID,Treatment,Diagnosis,Prevention,Mechanism,Transmission,Epidemic Forecasting,Case Report\n\
                11,1,0,0,1,0,0,0\n12,0,1,0,0,0,0,0\n";
    play_on("litcovid", gold, ("12,0,1", "12,1,0"), &[]);
}

#[test]
fn ranked_pairs() {
    let task = folder(&[
        (
            "task.toml",
            "preset = 'ranked-pairs'\n[files]\ngold = 'gold.tsv'",
        ),
        ("gold.tsv", "d1\tP1\tP2\nd2\tP3\tP4\n"),
        ("better.tsv", "d1\tP1\tP2\t1\t0.9\nd2\tP4\tP3\t1\t0.8\n"),
        (
            "worse.tsv",
            "d1\tP1\tP9\t1\t0.9\nd1\tP1\tP2\t2\t0.5\nd2\tP3\tP4\t1\t0.8\n",
        ),
    ]);
    play(
        task.path(),
        ["better.tsv", "worse.tsv"].map(|name| task.path().join(name)),
    );
}

fn dose(query: &str, value: u32) -> Value {
    json!({"query": query, "entities": [{"quantity_and_rate": {"value": value, "unit": "comprimé"}}]})
}

fn doses_task() -> TempDir {
    let gold = json!([dose("1 comprimé", 1), dose("deux comprimés", 2)]).to_string();
    folder(&[
        (
            "task.toml",
            "preset = 'posology'\n[files]\ngold = 'gold.json'",
        ),
        ("gold.json", &gold),
    ])
}

#[test]
fn participants_get_the_questions_without_the_answers_and_a_correction_renews_them() {
    let (site, admin) = Site::with_task(doses_task().path(), "disclosure = 'total'");
    let team = site.team("a");
    let released = || {
        let files = team.read(P)["files"].clone();
        assert_eq!(files.as_array().unwrap().len(), 1);
        team.get(&format!("{P}/files/{}", files[0]["name"].as_str().unwrap()))
            .expect(200)
            .text()
    };
    assert!(released().contains("deux comprimés") && !released().contains("quantity"));
    let sent = team.score(json!([dose("1 comprimé", 1), dose("deux comprimés", 3)]).to_string());
    assert_eq!(sent["value"], 0.5);
    assert_eq!(sent["measures"]["queries"].get("total"), None);

    let corrected = json!([
        dose("1 comprimé", 1),
        dose("deux comprimés", 2),
        dose("trois", 3),
        dose("quatre", 4)
    ]);
    super::gold::correct(&admin, &corrected.to_string());
    assert!(released().contains("quatre"));
    assert_eq!(team.board(), json!([[1, "a", 0.25]]));
}

#[test]
fn a_wrong_query_is_shown_beside_the_gold_under_full_disclosure_only() {
    let (site, admin) = Site::with_task(doses_task().path(), "disclosure = 'labels'");
    let team = site.team("a").signed_in();
    team.score(json!([dose("1 comprimé", 1), dose("deux comprimés", 3)]).to_string());
    let page = team.get("/submissions/1");
    assert!(
        page.select(".per-type tbody th")
            .contains(&"quantity_and_rate.value".to_owned())
    );
    assert!(page.select(".differences").is_empty());

    admin.patch(P, json!({"disclosure": "full"})).expect(200);
    let cells = team
        .get("/submissions/1")
        .select(".differences tbody :is(th, td)");
    assert_eq!(cells[1..], ["2", "3"]);
    assert!(cells[0].ends_with("quantity_and_rate.value"));
}

#[test]
fn a_phase_is_ranked_only_by_a_number_that_its_task_has() {
    let (site, admin) = Site::with_task(doses_task().path(), "disclosure = 'total'");
    let refusal = |settings| admin.patch(P, settings).refused(422, "invalid");
    assert!(
        refusal(json!({"measure": "relations"}))
            .contains("queries, queries_without_quotes, fields")
    );
    assert!(refusal(json!({"rank_by": "recall"})).contains("queries has no precision"));

    admin
        .patch(P, json!({"measure": "fields", "rank_by": "precision"}))
        .expect(200);
    let team = site.team("a");
    assert_eq!(
        team.score(json!([dose("1 comprimé", 1)]).to_string())["value"],
        1.0
    );
    assert_eq!(team.board(), json!([[1, "a", 1.0]]));

    let phase = json!({"slug": "q", "title": "Q", "task": "later", "measure": "relations"});
    admin
        .post(&format!("{C}/tracks/t/phases"), phase)
        .expect(201);
    let gold = json!([dose("1 comprimé", 1)]).to_string();
    let loaded = admin.upload(
        &VERSIONS.replace("/test/", "/later/"),
        "gold",
        gold,
        &[("preset", "posology")],
    );
    assert!(loaded.refused(409, "ranking-impossible").contains("“Q”"));
}

#[test]
fn any_setting_of_a_task_can_be_typed_into_the_form() {
    let (_site, admin) = Site::with_task(doses_task().path(), "");
    let gold = json!([dose("1 comprimé", 1)]).to_string();
    let load = |settings| admin.upload(VERSIONS, "gold", &gold, &[("more_settings", settings)]);
    assert!(
        load("\nignore_fields = [")
            .refused(422, "invalid")
            .contains("Line 2")
    );
    assert!(
        load("colour = 1")
            .refused(422, "invalid")
            .contains("colour")
    );
    assert!(
        load("preset = 'drugprot'")
            .refused(422, "invalid")
            .contains("its own field")
    );
    let loaded = load("ignore_fields = ['designation']").expect(201).json();
    assert_eq!(loaded["settings"]["ignore_fields"], json!(["designation"]));
}

#[test]
fn where_lower_is_better_the_lowest_score_leads() {
    let task = folder(&[
        (
            "task.toml",
            "preset = 'litcovid'\nlabels = ['A', 'B']\nmeasures = ['hamming_loss']\n[files]\ngold = 'gold'",
        ),
        ("gold", "pmid,labels\n11,A\n12,B\n"),
    ]);
    let (site, admin) = Site::with_task(task.path(), "disclosure = 'total'");
    let [a, b] = ["a", "b"].map(|name| site.team(name));
    a.score("pmid,labels\n11,B\n12,B\n");
    b.score("pmid,labels\n11,A;B\n12,B\n");
    b.score("pmid,labels\n11,B\n12,A\n");
    let board = json!([[1, "b", 0.25], [2, "a", 0.5]]);
    assert_eq!(a.board(), board);

    publish(&admin, "total");
    assert_eq!(a.board(), board);
    let pack = unzip(&admin.get(&format!("{P}/overview.zip")).expect(200).bytes);
    // That table is only there if some team's counted run is not its best.
    assert!(!pack.keys().any(|name| name.ends_with("best-per-team.csv")));
    let (_, teams) = pack
        .iter()
        .find(|(name, _)| name.ends_with("ranking.csv"))
        .unwrap();
    assert!(
        teams
            .lines()
            .nth(1)
            .unwrap()
            .split(',')
            .any(|cell| cell == "b"),
        "{teams}"
    );
}
