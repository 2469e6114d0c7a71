//! Overlap with the right code, the rules of real scorers, and the mean over documents.

use goldboard_scoring::stats::Ensemble;
use goldboard_scoring::{ReadOptions, Severity};

use super::standoff::errors;
use super::{all_counts, counts, table, task};
use crate::fixture::Folder;

/// A table of one type of mention in one document, from offsets and codes.
fn coded(mentions: &[(u32, u32, &str)]) -> String {
    let rows = mentions.iter();
    let rows = rows.map(|(start, end, code)| format!("d1\tX\t{start}\t{end}\t{code}\n"));
    "filename\tlabel\tstart_span\tend_span\tcode\n".to_owned() + &String::from_iter(rows)
}

fn spans(settings: &str, gold: &str, run: &str) -> Folder {
    task(&format!("preset = 'bsc-spans'\n{settings}"), gold, run)
}

fn example(settings: &str, gold: &str, run: &str) -> Folder {
    let folder = Folder::new().with("task.toml", settings);
    folder.with("gold.tsv", gold).with("run", run)
}

#[test]
fn overlap_with_the_right_codes_pairs_as_many_as_can_be() {
    let gold = coded(&[
        (0, 10, "A"),
        (8, 14, "A"),
        (20, 25, "B+C"),
        (30, 35, "D"),
        (40, 45, "E"),
    ]);
    // The first could take either gold span, and the last two only touch or have no code.
    let run = coded(&[
        (5, 9, "A"),
        (0, 2, "A"),
        (24, 28, "C+B"),
        (30, 34, "B"),
        (45, 50, "E"),
        (40, 45, ""),
    ]);
    let folder = spans("measures = ['linked_overlap']", &gold, &run);
    assert_eq!(counts(&folder.report(), "linked_overlap"), [3, 2, 2]);
    assert_eq!(
        errors(&folder, "linked_overlap"),
        [
            "WrongIdentifier: 30-35, D / 30-34, B",
            "Missed: 40-45, E / nothing",
            "Spurious: nothing / 45-50, E"
        ]
    );
    let cases = [
        ("touching = true", [4, 1, 1]),
        ("overlap = 'greedy'", [3, 2, 2]),
        ("overlap = 'greedy'\ntouching = false", [2, 3, 3]),
        ("overlap = 'each-pair'", [4, 2, 2]),
        ("misplaced_codes = 'ignore'", [3, 1, 2]),
    ];
    let mut signatures = std::collections::BTreeSet::from([folder.report().signature]);
    for (setting, expected) in cases {
        let report = spans(
            &format!("measures = ['linked_overlap']\n{setting}"),
            &gold,
            &run,
        )
        .report();
        assert_eq!(counts(&report, "linked_overlap"), expected, "{setting}");
        assert!(signatures.insert(report.signature), "{setting}");
    }
    let usual = "measures = ['linked_overlap']\ntouching = false\nmultisets = []\nmisplaced_codes = 'count'";
    assert_eq!(
        spans(usual, &gold, &run).report().signature,
        folder.report().signature
    );
}

#[test]
fn exact_first_keeps_equal_spans_and_then_takes_the_least_overlap() {
    let right = |overlap: &str, gold: &[_], run: &[_]| {
        let settings =
            format!("measures = ['linked_overlap']\noverlap = '{overlap}'\ntouching = false");
        counts(
            &spans(&settings, &coded(gold), &coded(run)).report(),
            "linked_overlap",
        )[0]
    };
    let (gold, run) = ([(0, 10, "A"), (8, 20, "A")], [(0, 10, "A"), (0, 3, "A")]);
    assert_eq!(
        [
            right("one-to-one", &gold, &run),
            right("exact-first", &gold, &run)
        ],
        [2, 1]
    );
    let run = [(0, 7, "A"), (9, 12, "A")];
    assert_eq!(
        [
            right("greedy", &gold, &run),
            right("exact-first", &gold, &run)
        ],
        [2, 1]
    );
}

#[test]
fn tweets_are_scored_from_their_own_columns_with_every_pair_counted() {
    let rows = |rows: &[(u64, &str, &str, &str)]| {
        let rows = rows.iter().map(|(id, start, end, span)| {
            format!(
                "{id}\t77\t2020-01-01\ttook#velorin forte today\t{start}\t{end}\t{span}\t{span}\n"
            )
        });
        "tweet_id\tuser_id\tcreated_at\ttext\tstart\tend\tspan\tdrug\n".to_owned()
            + &String::from_iter(rows)
    };
    let gold = rows(&[
        (11, "5", "18", "velorin forte"),
        (12, "-", "-", "-"),
        (13, "5", "12", "velorin"),
    ]);
    let run = rows(&[
        (11, "5", "12", "velorin"),
        (11, "0", "5", "took#"),
        (12, "19", "24", "today"),
        (13, "-", "-", "-"),
    ]);
    let settings = include_str!("../../../../../examples/tasks/medications-in-tweets/task.toml");
    let report = example(settings, &gold, &run).report();
    assert_eq!(
        all_counts(&report),
        [("mentions_overlap", [2, 1, 1]), ("mentions", [0, 3, 2])]
    );
    assert_eq!(report.problems, []);
    let shifted = example(settings, &gold, &rows(&[(11, "6", "13", "velorin")])).report();
    assert_eq!(shifted.problems[0].severity, Severity::Warning);
}

#[test]
fn phenotypes_are_multisets_in_which_a_wrong_place_is_only_a_miss() {
    const TEXT: &str = "EARS: Small and low-set, with small lobes. No pits.";
    let gold = [
        "o1\tHP:1\tNA\t6-11",
        "o1\tHP:1\tNA\t30-41",
        "o1\tHP:2\tNA\t0-4,16-23",
        "o1\tHP:3\tX\t46-50",
        "o2\tNA\tNA\tNA",
        "o3\tHP:3\tX\t46-50",
    ];
    let run = [
        "o1\tHP:1\t6-11",
        "o1\tHP:1\t43-45",
        "o1\tHP:2\t16-23",
        "o2\tNA\tNA",
        "o3\tHP:3\t46-50",
    ];
    let [gold, run] = [("Polarity\t", &gold[..]), ("", &run)].map(|(polarity, rows)| {
        let rows = rows
            .iter()
            .map(|row| row.replacen('\t', &format!("\t{TEXT}\t"), 1) + "\n");
        format!(
            "ObservationID\tText\tHPO Term\t{polarity}Spans\n{}",
            String::from_iter(rows)
        )
    });
    let folder = example(
        include_str!("../../../../../examples/tasks/hpo-phenotypes/task.toml"),
        &gold,
        &run,
    );
    let report = folder.report();
    assert_eq!(
        all_counts(&report),
        [
            ("concepts", [3, 1, 0]),
            ("linked", [1, 1, 2]),
            ("linked_overlap", [2, 1, 1])
        ]
    );
    assert_eq!(report.problems, []);

    let (task, options) = (folder.task().unwrap(), ReadOptions::default());
    for measure in report.measures.keys() {
        let mut ensemble = Ensemble::under(measure);
        ensemble.add_run(&task, &folder.run(), &options).unwrap();
        let voted = ensemble.thresholds(&task, &options).unwrap().remove(0);
        assert_eq!(voted.measures.unwrap()[measure], report.measures[measure]);
    }

    let terms = run
        .lines()
        .map(|row| row.rsplit_once('\t').unwrap().0.to_owned() + "\n");
    let report = folder.with("run", String::from_iter(terms)).report();
    assert_eq!(counts(&report, "concepts"), [3, 1, 0]);
    assert!(
        report.problems[0]
            .message
            .contains("nothing for: linked, linked_overlap")
    );
}

#[test]
fn multisets_name_the_tasks_own_measures() {
    for setting in [
        "multisets = ['concepts']",
        "measures = ['pairs']\nmultisets = ['pairs']",
    ] {
        let error = spans(setting, &table(&[("A", 0, 1)]), "").task_error();
        assert!(
            error.message.starts_with("multisets cannot name"),
            "{error}"
        );
    }
}

#[test]
fn each_scored_document_weighs_the_same_in_the_mean() {
    let gold = table(&[("S", 0, 5), ("S", 6, 9), ("S", 10, 20)]) + "d2\tS\t0\t5\n";
    let run = table(&[("S", 0, 5)]) + "d2\tS\t0\t5\nd3\tS\t0\t5\nd9\tS\t0\t5\n";
    let mean = |setting: &str| {
        let settings = format!("measures = ['document_f1']\n{setting}\n[files]\ndocuments = 'ids'");
        let folder = spans(&settings, &gold, &run).with("ids", "d1\nd2\nd3\nd4\n");
        folder.report().measures["document_f1"].value
    };
    // Half for d1, all for d2, nothing for d3, and all for d4, which is rightly left empty.
    assert_eq!(mean(""), 2.5 / 4.0);
    assert_eq!(mean("empty_documents = 'ignore'"), 1.5 / 2.0);
    assert_eq!(mean("unknown_documents = 'count'"), 2.5 / 5.0);
}
