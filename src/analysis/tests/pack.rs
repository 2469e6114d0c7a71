use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use polars::prelude::{ParquetReader, SerReader};

use super::*;
use crate::analysis::*;
use crate::scoring::{FileRole, Settings, Summary};

const AWKWARD: &str =
    "[=1+1] \\end{table} R&D_50% #1 $x^2$ ~|<b>\"Łąka\" β-中文 🧬\u{202e}\u{ffff}\n*";

type Files = BTreeMap<String, Vec<u8>>;

/// Takes each run's team, mark and tallies. A team's last run counts.
fn packed(
    runs: &[(&str, RunMark, &Tallies)],
    gold: &Summary,
    ensemble: &[Threshold],
    about: &str,
) -> Files {
    let runs = runs
        .iter()
        .enumerate()
        .map(|(place, &(team, mark, tallies))| PackRun {
            id: place as i64,
            team: team.to_owned(),
            name: format!("run {place}"),
            mark,
            counted: runs[place + 1..]
                .iter()
                .all(|later| (later.0, later.1) != (team, mark)),
            rank: None,
            fields: vec![("Method".to_owned(), about.to_owned())],
            tallies,
        });
    let mut runs: Vec<_> = runs.collect();
    runs.sort_by_cached_key(|run| {
        (
            !run.counted,
            -(1e9 * run.tallies.measures()[0].value) as i64,
        )
    });
    let ranked = runs
        .iter_mut()
        .filter(|run| run.counted && run.mark == RunMark::Regular);
    (1..)
        .zip(ranked)
        .for_each(|(rank, run)| run.rank = Some(rank));
    let teams = runs
        .iter()
        .filter(|run| run.rank.is_some())
        .map(|run| PackTeam {
            name: run.team.clone(),
            fields: vec![(
                "Affiliation".to_owned(),
                format!("University of {}", run.team),
            )],
        });
    let entries = runs.iter().map(|run| Entry {
        id: run.id,
        tallies: run.tallies,
        ranked: run.rank.is_some(),
    });
    let target = &Target::default();
    let input = PackInput {
        title: &runs[0].team,
        signature: "drugprot|rules:exact",
        target,
        decimals: 4,
        teams: &teams.collect::<Vec<_>>(),
        runs: &runs,
        board: &analyse_board(&entries.collect::<Vec<_>>(), target, |_| true).unwrap(),
        gold,
        ensemble,
        overall: None,
        secret: "secret",
    };
    pack(&input).unwrap().into_iter().collect()
}

fn lines(files: &Files, path: &str) -> Vec<String> {
    let text = str::from_utf8(&files[path]).unwrap();
    text.lines().map(str::to_owned).collect()
}

/// In `GOLDBOARD_TEST_PACKS` if that is set, for looking at.
fn written(files: &Files, name: &str) -> (tempfile::TempDir, PathBuf) {
    let scratch = tempfile::tempdir().unwrap();
    let root = env::var_os("GOLDBOARD_TEST_PACKS").map_or(scratch.path().to_owned(), PathBuf::from);
    for (path, bytes) in files {
        let path = root.join(name).join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    (scratch, root.join(name))
}

fn output(folder: &Path, program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program)
        .args(arguments)
        .current_dir(folder)
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{text}");
    text
}

fn compile(folder: &Path) -> String {
    output(
        folder,
        "pdflatex",
        &["-halt-on-error", "-interaction=nonstopmode", "overview.tex"],
    )
}

#[test]
fn the_tables_hold_the_figures_worked_out_by_hand() {
    use RunMark::*;
    // Ten gold items and ten predictions in each document.
    let [poor, fair, good, best] =
        [2, 4, 6, 9].map(|found| counted(&[Tally::from([10, found, 10, found]); 8]));
    let runs = [
        ("=Ants", Regular, &best),
        ("=Ants", Regular, &good),
        ("B|ees", Regular, &fair),
        ("Cats", Regular, &poor),
        ("Cats", Late, &best),
        ("Hosts", Baseline, &poor),
    ];
    let files = packed(&runs, &Summary::default(), &[], "");
    let ranking = lines(&files, "tables/ranking.md");
    assert_eq!(
        ranking[4..],
        [
            "|  | Cats | run 4 | late | 0.9000 | 0.9000 | 0.9000 | 0.9000–0.9000 |  |  |",
            "| 1 | =Ants | run 1 |  | **0.6000** | **0.6000** | **0.6000** | 0.6000–0.6000 | 1 | a |",
            "| 2 | B\\|ees | run 2 |  | 0.4000 | 0.4000 | 0.4000 | 0.4000–0.4000 | 2 | b |",
            "| 3 | Cats | run 3 |  | 0.2000 | 0.2000 | 0.2000 | 0.2000–0.2000 | 3 | c |",
            "|  | Hosts | run 5 | baseline | 0.2000 | 0.2000 | 0.2000 | 0.2000–0.2000 |  |  |",
            "|  | Mean |  |  | 0.4000 | 0.4000 | 0.4000 |  |  |  |",
            "|  | Median |  |  | 0.4000 | 0.4000 | 0.4000 |  |  |  |",
            "|  | Standard deviation |  |  | 0.2000 | 0.2000 | 0.2000 |  |  |  |",
        ]
    );
    assert_eq!(
        lines(&files, "tables/best-per-team.csv")[1],
        "'=Ants,run 0,0.9,0.9,0.9,0.9,0.9,"
    );
    assert!(lines(&files, "tables/all-runs.md")[10].starts_with("| Mean |  |  | 0.5250 |"));
    assert_eq!(
        lines(&files, "tables/per-type-summary.md")[4],
        "| A | 40 | 0.4000 | 0.4000 | 0.4000 | 0.4000 | 0.2000 | 0.6000 | =Ants |"
    );
    assert_eq!(
        lines(&files, "tables/per-type.csv")[..2],
        ["Team,A,B", "Cats (late),0.9,0.9"]
    );
    assert!(!files.contains_key("tables/methods.csv"));
}

#[test]
fn no_file_names_a_scored_document_and_the_figures_are_xml() {
    for name in ["test", "posology"] {
        let (task, runs) = demo(name);
        let reports = [0, 1].map(|at| report(&task, &runs[at].1));
        let runs = [(AWKWARD, &reports[0]), ("Bees", &reports[1])];
        let runs = runs.map(|(team, report)| (team, RunMark::Regular, report.tallies()));
        let mut files = packed(&runs, &task.summary(), &[], "Rules");
        let parquet = std::io::Cursor::new(files.remove("per-document.parquet").unwrap());
        let frame = ParquetReader::new(parquet).finish().unwrap();
        let numbers = frame.column("document").unwrap().as_materialized_series();
        assert!(numbers.max::<usize>().unwrap() <= Some(task.scored_documents().count()));
        let cells = frame
            .columns()
            .iter()
            .filter_map(|column| column.str().ok());
        let mut all: String = cells.flat_map(|column| column.iter().flatten()).collect();
        for (path, bytes) in &files {
            all += str::from_utf8(bytes).unwrap();
            let mut reader = quick_xml::Reader::from_reader(&bytes[..]);
            while path.ends_with(".svg")
                && reader.read_event().unwrap() != quick_xml::events::Event::Eof
            {}
        }
        assert!(
            task.scored_documents().all(|id| !all.contains(id)),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs pdflatex"]
fn the_latex_compiles_whatever_the_names_hold() {
    let characters: Vec<_> = ('\0'..'\u{500}').chain('\u{2000}'..'\u{20b0}').collect();
    let mut names: Vec<_> = characters.chunks(32).map(String::from_iter).collect();
    names.extend([AWKWARD.to_owned(), "W".repeat(5000), "* [a]".to_owned()]);
    let labels: Arc<[String]> = (0..40).map(|label| format!("{AWKWARD}{label}")).collect();
    let cells = (0..40).map(|label| (label % 3, label, Tally::from([2, 1, 1, 1])));
    let run = documents(3).with("relations", MeasureTallies::counts(labels, cells));
    let runs: Vec<_> = names
        .iter()
        .map(|name| (name.as_str(), RunMark::Regular, &run))
        .collect();
    let files = packed(&runs, &Summary::default(), &[], &AWKWARD.repeat(3));
    let (_scratch, folder) = written(&files, "awkward");
    assert!(compile(&folder).contains("Output written on overview.pdf"));
}

#[test]
#[ignore = "needs pdflatex"]
fn the_tables_of_30_teams_and_107_runs_fit_their_pages() {
    let summary = demo("test").0.summary();
    let labels: Arc<[String]> = summary
        .labels
        .iter()
        .map(|(label, _)| label.clone())
        .collect();

    let tallies = (0..107).map(|run| {
        let cells = (0..390_u32).map(|at| {
            let (gold, luck) = (u64::from(at % 7), mix(u64::from(at) << 8 | run));
            let found = gold.saturating_sub(luck % (2 + run % 30 / 6));
            (at, Tally::from([gold, found, found + luck / 64 % 3, found]))
        });
        let cells = cells.map(|(at, cell)| (at / 3, at % 13, cell));
        documents(130).with("relations", MeasureTallies::counts(labels.clone(), cells))
    });
    let tallies: Vec<_> = tallies.collect();
    let teams: Vec<_> = (1..=30)
        .map(|team| format!("Imaginary Laboratory {team}"))
        .collect();
    let runs = teams.iter().cycle().zip(&tallies);
    let mut runs: Vec<_> = runs
        .map(|(team, run)| (team.as_str(), RunMark::Regular, run))
        .collect();
    (runs[25].1, runs[3].1) = (RunMark::Baseline, RunMark::Late);
    let about = "An ensemble of five fine-tuned encoders, with thresholds chosen for each type on the development set and a filter for impossible pairs.";
    let (_scratch, folder) = written(&packed(&runs, &summary, &[], about), "large");
    compile(&folder);
    let log = compile(&folder);
    assert!(!log.contains("Overfull"), "{log}");
}

#[test]
#[ignore = "needs ../shared/corpora, pdflatex, and pyarrow in python3"]
fn the_pack_of_the_real_drugprot_runs_compiles_and_its_parquet_sums_to_their_counts() {
    let default = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpora");
    let corpus = env::var_os("GOLDBOARD_CORPORA")
        .map_or(default, PathBuf::from)
        .join("drugprot");
    let file =
        |name| Source::new(corpus.join(format!("development/drugprot_development_{name}.tsv")));
    let files = [
        (FileRole::Gold, file("relations")),
        (FileRole::Entities, file("entities")),
    ];
    let spec = TaskSpec::new(Settings::new("drugprot"), files.into());
    let (task, options) = (
        Task::load(&spec, &Limits::default()).unwrap(),
        ReadOptions::default(),
    );
    let mut runs = runs_in(&corpus.join("runs"));
    runs.retain(|(name, _)| name.starts_with("boe_"));
    let mut ensemble = Ensemble::default();
    runs.iter()
        .for_each(|(_, run)| ensemble.add_run(&task, run, &options).unwrap());
    let reports: Vec<_> = runs
        .iter()
        .map(|(name, run)| (name, report(&task, run)))
        .collect();
    let runs = reports
        .iter()
        .map(|(name, it)| (name.as_str(), RunMark::Regular, it.tallies()));
    let thresholds = ensemble.thresholds(&task, &options).unwrap();
    let files = packed(
        &runs.collect::<Vec<_>>(),
        &task.summary(),
        &thresholds,
        "A real run.",
    );

    let (_scratch, folder) = written(&files, "drugprot");
    assert!(!compile(&folder).contains("Overfull"));
    let script = "import pyarrow.parquet as p; t = p.read_table('per-document.parquet'); \
        t = t.group_by('team').aggregate([(c, 'sum') for c in ('gold_matched', 'predicted', 'gold')]); \
        [print(*row.values()) for row in t.sort_by('team').to_pylist()]";
    assert_eq!(
        output(&folder, "python3", &["-c", script]),
        "boe_baseline 365 596 3761\nboe_extra_sents 983 6626 3761\n\
         boe_main_ents 1104 4603 3761\nboe_main_ents_updated 1680 3788 3761\n"
    );
}
