//! Real corpora and real runs, against the figures of their own scorers.
//!
//! The corpora are not part of the project. These tests read them from `GOLDBOARD_CORPORA`, or
//! else from `../shared/corpora`.

use std::path::{Path, PathBuf};

use goldboard_scoring::{
    FileRole, Limits, ReadOptions, Report, Rules, Settings, Source, Task, TaskSpec,
};

use super::{all_counts, counts};
use crate::fixture::{briefs, scored};

#[track_caller]
fn score(mut settings: Settings, rules: Rules, gold: &str, run: &str) -> Report {
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpora");
    let corpora = std::env::var_os("GOLDBOARD_CORPORA").map_or_else(default, PathBuf::from);
    let [gold, run] = [gold, run].map(|path| Source::new(corpora.join(path)));
    settings.rules = rules;
    let spec = TaskSpec::new(settings, [(FileRole::Gold, gold)].into());
    let task = Task::load(&spec, &Limits::default()).unwrap();
    scored(task.score(&run, &ReadOptions::default()).unwrap())
}

#[track_caller]
fn official(preset: &str, gold: &str, run: &str) -> Report {
    score(Settings::new(preset), Rules::Official, gold, run)
}

#[test]
#[ignore = "needs the corpora"]
fn bc5cdr_gives_its_scorers_figures_in_either_format() {
    let check = |[gold, run]: [&str; 2], pubtator, expected: &[(&str, [u64; 3])]| {
        let formats = [pubtator, "BioC.xml"];
        for [gold_format, run_format] in formats.into_iter().flat_map(|a| formats.map(|b| [a, b])) {
            let gold = format!("bc5cdr/{gold}.{gold_format}");
            let run = format!("bc5cdr/{run}.{run_format}");
            let report = official("bc5cdr", &gold, &run);
            for (measure, expected) in expected {
                assert_eq!(counts(&report, measure), *expected, "{run} on {gold}");
            }
        }
    };
    let diseases = |mentions, concepts| {
        [
            ("mentions/Disease", mentions),
            ("concepts/Disease", concepts),
        ]
    };
    let (test, sample) = ("test/CDR_TestSet", "sample/CDR_sample.gold");
    check(
        [test, "test/TestSet.DNorm"],
        "PubTator.txt",
        &diseases([3491, 786, 933], [1595, 374, 393]),
    );
    check(
        [sample, "sample/CDR_sample.test.DNER"],
        "PubTator",
        &diseases([303, 105, 121], [149, 57, 65]),
    );
    check(
        [sample, "sample/CDR_sample.test.CID"],
        "PubTator",
        &[("relations/CID", [90, 533, 33])],
    );
}

#[test]
#[ignore = "needs the corpora"]
fn the_bc5cdr_gold_is_the_same_in_both_formats() {
    let [gold, run] =
        ["PubTator.txt", "BioC.xml"].map(|format| format!("bc5cdr/test/CDR_TestSet.{format}"));
    let report = score(Settings::new("bc5cdr"), Rules::Exact, &gold, &run);
    let found = all_counts(&report);
    assert_eq!(
        found[..3],
        [
            ("relations", [1066, 0, 0]),
            ("mentions", [9809, 0, 0]),
            ("mentions_overlap", [9809, 0, 0])
        ]
    );
    assert_eq!(report.measures["concepts"].value, 1.0);
}

#[test]
#[ignore = "needs the corpora"]
fn nlm_chem_gives_its_scorers_figures() {
    let mut settings = Settings::new("nlm-chem");
    settings.labels = Some(vec!["Disease".to_owned()]);
    let [gold, run] =
        ["CDR_TestSet", "TestSet.DNorm"].map(|name| format!("bc5cdr/test/{name}.BioC.xml"));
    let report = score(settings, Rules::Official, &gold, &run);
    assert_eq!(counts(&report, "mentions"), [3506, 771, 1024]);
    assert_eq!(
        counts(&report, "mentions_overlap"),
        [4058, 4277 - 3950, 4530 - 4058]
    );
    assert_eq!(
        format!("{:.4}", report.measures["mentions_overlap"].value),
        "0.9095"
    );
}

#[test]
#[ignore = "needs the corpora"]
fn ncbi_disease_has_the_same_mentions_as_pubtator_and_as_brat() {
    let [pubtator, brat] = ["ncbi-disease/NCBItestset_corpus.txt", "ncbi-disease/brat"];
    for preset in ["ncbi-disease", "brat"] {
        for (gold, run) in [(pubtator, brat), (brat, pubtator)] {
            let report = official(preset, gold, run);
            assert_eq!(counts(&report, "mentions"), [960, 0, 0]);
            assert!(report.measures.values().all(|measure| measure.value == 1.0));
            assert_eq!(briefs(&report.problems), [""; 0]);
        }
    }
}

#[test]
#[ignore = "needs the corpora"]
fn the_untidy_ncbi_training_set_loads() {
    let training = "ncbi-disease/NCBItrainset_corpus.txt";
    let report = official("ncbi-disease", training, training);
    assert_eq!(counts(&report, "mentions"), [5134, 0, 0]);
    let problems: Vec<_> = report
        .problems
        .iter()
        .map(|it| (&*it.code, it.count))
        .collect();
    // One document stands twice. One mention's text has spaces after it, which are trimmed.
    assert_eq!(problems, [("duplicate-rows", 11)]);
}

#[test]
#[ignore = "needs the corpora"]
fn multicardioner_gives_its_scorers_figures() {
    let cases = [
        ("all_correct", "1.0000/1.0000/1.0000"),
        ("all_correct+files_not_in_gs", "1.0000/1.0000/1.0000"),
        ("all_correct+repeated", "1.0000/1.0000/1.0000"),
        ("all_incorrect", "0.0000/0.0000/0.0000"),
        ("some_correct", "1.0000/0.5577/0.7160"),
        ("some_correct+incorrect_text", "1.0000/0.5577/0.7160"),
        ("some_correct+incorrect_span", "0.8056/0.5577/0.6591"),
    ];
    for (run, expected) in cases {
        let report = official(
            "bsc-spans",
            "multicardioner/gold.tsv",
            &format!("multicardioner/runs/{run}.tsv"),
        );
        let micro = report.measures["mentions"].micro.unwrap();
        let found = format!("{:.4}/{:.4}/{:.4}", micro.precision, micro.recall, micro.f1);
        assert_eq!(found, expected, "{run}");
    }
}

#[test]
#[ignore = "needs the corpora"]
fn conll_gives_conllevals_figures() {
    let file = "conll/cdr_sample.bio.txt";
    for rules in [Rules::Exact, Rules::Official] {
        let report = score(Settings::new("conll"), rules, file, file);
        assert_eq!(counts(&report, "mentions"), [758, 113, 176]);
    }
    // Its tokens are also found in the abstracts that they were cut from.
    let report = official("bc5cdr", "bc5cdr/sample/CDR_sample.gold.PubTator", file);
    assert_eq!(counts(&report, "mentions/Disease"), [303, 105, 121]);
}
