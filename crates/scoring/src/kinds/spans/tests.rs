//! What only the server uses: released texts, outcomes, ensembles, examples and archives.

use std::fs;
use std::io::{Cursor, Write};

use tempfile::TempDir;

use crate::task::list_runs;
use crate::{
    FileRole, Limits, OutcomeKind, ReadOptions, Released, Report, Scoring, Settings, Severity,
    Source, Task, TaskSpec,
};

const GOLD: &str = "\
2002|t|Zanate <is> \"safe\" & 𝛼.
2002\t0\t6\tZanate\tChemical\tC000002

1001|t|Velorin causes dry migraine.
1001|a|Naïve rats had gout and fever.
1001\t0\t7\tVelorin\tChemical\tC000001
1001\t15\t27\tdry migraine\tDisease\tD000011
1001\t44\t48\tgout\tDisease\tD000012
1001\t53\t58\tfever\tDisease\tD000013
1001\tCID\tC000001\tD000011
1001\tCID\tC000001\tD000012
";

const RUN: &str = "\
1001\t0\t7\tVelorin\tChemical\tC000001
1001\t19\t27\tmigraine\tDisease\tD000011
1001\t35\t39\trats\tDisease\tD000098
1001\t44\t48\tgout\tDisease\tD000099
1001\t53\t58\tfever\tChemical\tD000013
1001\tCID\tD000011\tC000001
1001\tCID\tC000001\tD000099
";

const BRAT: [(&str, &str); 2] = [
    (
        "a.ann",
        "T1\tDrug 0 3\tOne\nT2\tHarm 5 8;13 17\ttwo four\nN1\tReference T1 X:1\nR1\tCauses Arg1:T1 Arg2:T2\n",
    ),
    ("a.txt", "One\r\ntwo and four"),
];
const CONLL: &str = "Ann B-PER\nLee I-PER\nleft O\n\n{ O\n# O\nRome B-LOC\n";

struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn file(&self, name: &str, content: impl AsRef<[u8]>) -> Source {
        let path = self.0.path().join(name);
        fs::write(&path, content).unwrap();
        Source::new(path).named(name)
    }

    fn spec(&self, settings: &str, gold: impl AsRef<[u8]>) -> TaskSpec {
        let gold = self.file("gold", gold);
        TaskSpec::new(
            toml::from_str(settings).unwrap(),
            [(FileRole::Gold, gold)].into(),
        )
    }

    /// With the texts that the server would release.
    fn released_spec(&self, settings: &str, gold: impl AsRef<[u8]>) -> TaskSpec {
        let mut spec = self.spec(settings, gold);
        let derived = spec.derive_released(self.0.path(), &Limits::default());
        spec.files.extend(derived.unwrap());
        spec
    }

    fn task(&self, settings: &str, gold: impl AsRef<[u8]>) -> Task {
        load(&self.released_spec(settings, gold))
    }

    #[track_caller]
    fn report(&self, task: &Task, run: impl AsRef<[u8]>) -> Report {
        match task
            .score(&self.file("run", run), &ReadOptions::default())
            .unwrap()
        {
            Scoring::Scored(report) => report,
            Scoring::Rejected(problems) => panic!("{problems:#?}"),
        }
    }

    /// Writes what these runs claim, each claim with its votes.
    fn ensemble(&self, task: &Task, runs: &[&[u8]]) -> (&'static str, Vec<u8>) {
        let mut votes = std::collections::BTreeMap::new();
        for run in runs {
            let mut vote = |prediction| *votes.entry(prediction).or_insert(0) += 1;
            (task.predictions(
                None,
                &self.file("run", run),
                &ReadOptions::default(),
                &mut vote,
            ))
            .unwrap();
        }
        let mut bytes = Vec::new();
        (
            task.run_writer().unwrap()(&Vec::from_iter(votes), &mut bytes).unwrap(),
            bytes,
        )
    }
}

fn load(spec: &TaskSpec) -> Task {
    Task::load(spec, &Limits::default()).unwrap()
}

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        (writer.start_file(*name, zip::write::SimpleFileOptions::default())).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// A gold in each format that holds texts, with its preset.
fn golds(scratch: &Scratch) -> Vec<(&'static str, Vec<u8>)> {
    let rewritten = |settings| {
        let task = scratch.task(settings, GOLD);
        scratch.ensemble(&task, &[GOLD.as_bytes()]).1
    };
    vec![
        ("preset = 'bc5cdr'", GOLD.into()),
        ("preset = 'nlm-chem'", rewritten("preset = 'nlm-chem'")),
        (
            "preset = 'ncbi-disease'\nmeasures = ['concepts']",
            rewritten("preset = 'ncbi-disease'\nmeasures = ['concepts']"),
        ),
        ("preset = 'brat'", zip(&BRAT)),
        ("preset = 'conll'", CONLL.into()),
    ]
}

#[test]
fn derived_texts_hold_every_text_and_no_annotation() {
    let scratch = Scratch::new();
    let mut names = Vec::new();
    for (settings, gold) in golds(&scratch) {
        let direct = load(&scratch.spec(settings, &gold));
        let spec = scratch.released_spec(settings, &gold);
        let (task, texts) = (load(&spec), &spec.files[&FileRole::Texts]);
        names.push(texts.name().to_owned());
        assert_eq!(task.summary(), direct.summary(), "{settings}");
        for document in direct.scored_documents() {
            assert!(task.text(document).unwrap().is_some());
            assert_eq!(task.text(document).unwrap(), direct.text(document).unwrap());
        }
        let found = match task.score(texts, &ReadOptions::default()).unwrap() {
            Scoring::Scored(report) => report.measures.values().map(|measure| measure.value).sum(),
            Scoring::Rejected(_) => 0.0,
        };
        assert_eq!(found, 0.0, "{settings}");
        assert_eq!(
            scratch.report(&task, &gold).problems,
            scratch.report(&direct, &gold).problems
        );
    }
    assert_eq!(
        names,
        [
            "texts.pubtator.txt",
            "texts.bioc.xml",
            "texts.bioc.json",
            "texts.zip",
            "tokens.conll"
        ]
    );
}

#[test]
fn derived_texts_do_not_show_the_order_of_the_gold() {
    let scratch = Scratch::new();
    let spec = scratch.released_spec("preset = 'bc5cdr'", GOLD);
    assert_eq!(
        fs::read_to_string(spec.files[&FileRole::Texts].path()).unwrap(),
        "1001|t|Velorin causes dry migraine.\n1001|a|Naïve rats had gout and fever.\n\n2002|t|Zanate <is> \"safe\" & 𝛼.\n\n"
    );
}

#[test]
fn outcomes_pair_each_miss_with_what_was_meant() {
    let scratch = Scratch::new();
    let settings = "preset = 'bc5cdr'\nmeasures = ['mentions', 'linked', 'concepts', 'relations']";
    let task = scratch.task(settings, GOLD);
    let outcomes = |measure| {
        let found = task.outcomes(&scratch.file("run", RUN), &ReadOptions::default(), measure);
        found.unwrap().unwrap().items
    };
    let lines = |measure| -> Vec<_> {
        let line = |outcome: crate::Outcome| {
            let [gold, predicted] = [outcome.gold, outcome.predicted]
                .map(|item| item.map(|item| item.text).unwrap_or_default());
            format!("{:?}: {gold} / {predicted}", outcome.kind)
        };
        outcomes(measure).into_iter().map(line).collect()
    };
    let mentions = [
        "Right: Velorin (0-7) / Velorin (0-7)",
        "WrongBoundary: dry migraine (15-27) / migraine (19-27)",
        "Spurious:  / rats (35-39)",
        "Right: gout (44-48) / gout (44-48)",
        "WrongType: fever (53-58) / fever (53-58)",
        "Missed: Zanate (0-6) / ",
    ];
    assert_eq!(lines("mentions"), mentions);
    assert_eq!(
        lines("linked")[3],
        "WrongIdentifier: gout (44-48, D000012) / gout (44-48, D000099)"
    );
    assert_eq!(
        lines("concepts")[3],
        "WrongIdentifier: gout (D000012) / gout (D000099)"
    );
    assert_eq!(
        lines("concepts")[4],
        "WrongType: fever (D000013) / fever (D000013)"
    );

    let right = outcomes("relations").remove(0);
    let (gold, predicted) = (right.gold.unwrap(), right.predicted.unwrap());
    assert_eq!(
        (right.kind, &gold.key, &*gold.label),
        (OutcomeKind::Right, &predicted.key, "CID")
    );
    let text: Vec<_> = task.text("1001").unwrap().unwrap().chars().collect();
    let marked = gold.marks.iter().map(|mark| {
        let words = &text[mark.span.start as usize..mark.span.end as usize];
        format!("{} {}", mark.entity_type, String::from_iter(words))
    });
    assert_eq!(
        marked.collect::<Vec<_>>(),
        ["Chemical Velorin", "Disease dry migraine"]
    );
}

#[test]
fn outcomes_add_up_to_the_scores_of_every_preset() {
    let scratch = Scratch::new();
    let all = "['mentions', 'mentions_overlap', 'concepts', 'linked', 'relations', 'pairs', 'pairs_novelty', 'relations_novelty']";
    let run = format!("{RUN}{RUN}1001\t15\t18\tdry\tDisease\n3003\tCID\tC000001\tD000011\tNo\n");
    for preset in span_presets() {
        for rules in [
            "rules = 'exact'",
            "rules = 'official'",
            "duplicates = 'count'\nmatch_type = false",
        ] {
            let settings = format!(
                "preset = '{}'\n{rules}\nmeasures = {all}\nrelation_types = ['CID']",
                preset.name
            );
            let task = scratch.task(&settings, GOLD);
            for (name, measure) in scratch.report(&task, &run).measures {
                let outcomes =
                    task.outcomes(&scratch.file("run", &run), &ReadOptions::default(), &name);
                let mut counts = [0; 3];
                for outcome in outcomes.unwrap().unwrap().items {
                    let is_right = outcome.kind == OutcomeKind::Right;
                    counts[0] += u64::from(is_right && outcome.gold.is_some());
                    counts[1] += u64::from(!is_right && outcome.predicted.is_some());
                    counts[2] += u64::from(!is_right && outcome.gold.is_some());
                }
                let micro = measure.micro.unwrap();
                assert_eq!(
                    counts,
                    [micro.tp, micro.fp, micro.fn_],
                    "{name} of {settings}"
                );
            }
        }
    }
}

#[test]
fn predictions_are_written_as_a_run_with_the_same_score() {
    let scratch = Scratch::new();
    let mut cases = golds(&scratch);
    let novel = GOLD
        .replace("CID", "Bind")
        .replace("1\tD000011\n", "1\tD000011\tNovel\n");
    cases.extend([
        ("preset = 'bsc-spans'\nmeasures = ['linked']", GOLD.into()),
        (
            "preset = 'biored'\nrules = 'official'",
            novel.clone().into(),
        ),
        (
            "preset = 'biored'\nmeasures = ['pairs_novelty']",
            novel.into(),
        ),
        ("preset = 'brat'\nmeasures = ['relations']", zip(&BRAT)),
        ("preset = 'bsc-spans'\nmatch_type = false", zip(&BRAT)),
    ]);
    let extensions = cases.iter().map(|(settings, gold)| {
        let task = scratch.task(settings, gold);
        let (extension, run) = scratch.ensemble(&task, &[gold]);
        let report = scratch.report(&task, run);
        assert_eq!(report.measures[0].value, 1.0, "{settings}");
        extension
    });
    assert_eq!(
        extensions.collect::<Vec<_>>(),
        [
            "pubtator", "xml", "json", "zip", "conll", "tsv", "pubtator", "pubtator", "zip", "json"
        ]
    );
}

#[test]
fn of_chunks_that_overlap_the_one_with_most_votes_is_written() {
    let scratch = Scratch::new();
    let task = scratch.task("preset = 'conll'\nlabels = ['PER', 'LOC']", CONLL);
    let short = CONLL.replace("Ann B-PER", "Ann O");
    let (_, run) = scratch.ensemble(
        &task,
        &[CONLL.as_bytes(), short.as_bytes(), short.as_bytes()],
    );
    assert!(run.starts_with(b"Ann\tO\nLee\tB-PER\nleft\tO\n\n"));
}

#[test]
fn every_example_run_is_valid() {
    let scratch = Scratch::new();
    for preset in span_presets() {
        let gold = if preset.name == "conll" { CONLL } else { GOLD };
        let settings = format!("preset = '{}'", preset.name);
        for spec in [
            scratch.spec(&settings, gold),
            scratch.released_spec(&settings, gold),
        ] {
            let released = Released::load(&spec, &Limits::default()).unwrap();
            let examples = released.run_format().examples;
            assert!(!examples.is_empty());
            for (format, example) in examples {
                let run = scratch.file(format.strip_prefix("brat: ").unwrap_or("run"), &example);
                let mut problems = released
                    .validate(&run, &ReadOptions::default())
                    .unwrap()
                    .problems;
                problems.retain(|it| it.severity != Severity::Note && it.code != "low-coverage");
                assert_eq!(problems, [], "{}: {example}", preset.name);
            }
        }
    }
}

#[test]
fn a_correction_of_the_gold_is_listed() {
    let scratch = Scratch::new();
    let old = scratch.task("preset = 'bc5cdr'", GOLD);
    let new = scratch.task("preset = 'bc5cdr'", GOLD.replace("D000013", "D000014"));
    let changes = new.changes_from(&old);
    assert_eq!(changes.added, ["1001 Disease 53-58 D000014"]);
    assert_eq!(changes.removed, ["1001 Disease 53-58 D000013"]);
    assert_eq!(new.summary().labels, [("CID".to_owned(), 2)]);
}

#[test]
fn an_organizers_archive_is_sorted_into_roles() {
    let scratch = Scratch::new();
    let roles = |preset: &str, files: &[(&str, &str)]| {
        let (archive, folder) = (
            scratch.file("task.zip", zip(files)),
            scratch.0.path().join("out"),
        );
        let spec =
            TaskSpec::from_archive(Settings::new(preset), &archive, &folder, &Limits::default());
        let spec = spec.unwrap();
        let is_sound = Task::load(&spec, &Limits::default()).is_ok();
        let names = spec
            .files
            .iter()
            .map(|(role, file)| format!("{} {}", role.as_str(), file.name()));
        (names.collect::<Vec<_>>().join(", "), is_sound)
    };
    let texts: String = GOLD
        .lines()
        .filter(|line| line.contains('|'))
        .map(|line| format!("{line}\n"))
        .collect();
    let files = [("a.txt", &*texts), ("b.txt", GOLD), ("c.txt", "1001\n")];
    assert_eq!(
        roles("bc5cdr", &files),
        ("gold b.txt, documents c.txt, texts a.txt".into(), true)
    );
    let broken = GOLD.replace('\t', "~");
    assert_eq!(
        roles("bc5cdr", &[("gold.txt", &broken)]),
        ("gold gold.txt".into(), false)
    );
    assert_eq!(roles("brat", &BRAT), ("gold annotations.tar".into(), true));

    let table = "filename\tlabel\tstart_span\tend_span\ttext\na\tDrug\t0\t3\tOne\n";
    let files = [
        ("x/gold.tsv", table),
        ("x/txt/a.txt", "One"),
        ("x/txt/b.txt", "Two"),
    ];
    assert_eq!(
        roles("bsc-spans", &files),
        ("gold x/gold.tsv, texts x/txt.tar".into(), true)
    );
    let toml = "preset = 'brat'\n[files]\ngold = 'ann'";
    let files = [
        ("x/task.toml", toml),
        ("x/ann/a.ann", BRAT[0].1),
        ("x/ann/a.txt", BRAT[1].1),
    ];
    assert_eq!(roles("drugprot", &files), ("gold x/ann.tar".into(), true));
}

#[test]
fn an_archive_of_brat_files_is_not_an_archive_of_runs() {
    let scratch = Scratch::new();
    let runs = |files| {
        list_runs(&scratch.file("runs.zip", zip(files)), &Limits::default())
            .unwrap()
            .unwrap()
            .paths
    };
    assert_eq!(runs(&BRAT), [""; 0]);
    let files = [("a.txt", RUN), ("b.conll", CONLL), ("1001.txt", GOLD)];
    assert_eq!(runs(&files), ["a.txt", "b.conll"]);
}

#[test]
fn votes_and_fingerprints_follow_the_measure_that_is_asked_for() {
    use crate::stats::{Ensemble, Fingerprint};
    let (scratch, options) = (Scratch::new(), ReadOptions::default());
    let task = scratch.task("preset = 'bc5cdr'", GOLD);
    let run = scratch.file("mentions", RUN.split("1001\tCID").next().unwrap());
    let mut ensemble = Ensemble::under("mentions");
    ensemble.add_run(&task, &run, &options).unwrap();
    let voted = ensemble.thresholds(&task, &options).unwrap().remove(0);
    assert_eq!(
        voted.measures.unwrap()["mentions"],
        scratch.report(&task, RUN).measures["mentions"]
    );
    let print = |measure| Fingerprint::of(&task, measure, &run, &options).unwrap();
    assert_eq!(print(None), Fingerprint::default());
    assert_ne!(print(Some("mentions")), Fingerprint::default());
}

fn span_presets() -> Vec<&'static crate::Preset> {
    let presets = Vec::from_iter(
        crate::Preset::all()
            .iter()
            .filter(|it| it.has_setting("overlap")),
    );
    assert_eq!(presets.len(), 7);
    presets
}
