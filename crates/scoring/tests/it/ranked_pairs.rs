//! Ranked pairs, with figures that can be worked out on paper.

use goldboard_scoring::Report;

use super::fixture::{Folder, brief, briefs, rejected};

pub const GOLD: &str = "\
17000001\tP1\tP2
17000001\tP1\tP3
17000002\tQ1\tQ2
17000003\tR1\tR2
";

/// Hits at ranks 2 and 3, a hit at rank 1, and no answer for the third document.
pub const RUN: &str = "\
17000001\tP1\tP9\t1
17000001\tP2\tP1\t2
17000001\tP1\tP3\t3
17000002\tQ1\tQ2\t1
17000002\tQ0\tQ1\t2
";

pub fn folder(settings: &str) -> Folder {
    Folder::new()
        .with(
            "task.toml",
            format!("preset = 'ranked-pairs'\n{settings}\n[files]\ngold = 'gold'"),
        )
        .with("gold", GOLD)
        .with("run", RUN)
}

/// The run with something else for each of the ranks 1 to 3.
fn ranked_by(header: &str, values: [&str; 3]) -> String {
    let row = |line: &str| {
        let (start, rank) = line.rsplit_once('\t').unwrap();
        format!("{start}\t{}\n", values[rank.parse::<usize>().unwrap() - 1])
    };
    let names = if header.is_empty() {
        String::new()
    } else {
        format!("pmid\targ1\targ2\t{header}\n")
    };
    names + &RUN.lines().rev().map(row).collect::<String>()
}

#[track_caller]
fn check(report: &Report, expected: [f64; 5]) {
    let found: Vec<_> = report
        .measures
        .values()
        .map(|measure| measure.value)
        .collect();
    let is_close = found
        .iter()
        .zip(expected)
        .all(|(a, b)| (a - b).abs() < 1e-12);
    assert!(is_close, "{found:?}, {expected:?}");
}

#[test]
fn the_measures_are_those_worked_out_on_paper() {
    // After each rank the pool has precision 1/2, 2/4 and 3/5, and recall has risen by 1/4.
    let (first_area, first_average) = (2.0 / 3.0, (0.5 + 2.0 / 3.0) / 2.0);
    for rules in ["rules = 'exact'", "rules = 'official'"] {
        let report = folder(rules).report();
        assert!(
            report
                .measures
                .keys()
                .take(3)
                .eq(["auc_ipr", "average_precision", "pairs"])
        );
        check(
            &report,
            [
                0.45,
                0.4,
                6.0 / 9.0,
                (first_area + 1.0) / 3.0,
                (first_average + 1.0) / 3.0,
            ],
        );
    }
    check(
        &folder("unanswered_documents = 'ignore'").report(),
        [
            0.6,
            1.6 / 3.0,
            0.75,
            (first_area + 1.0) / 2.0,
            (first_average + 1.0) / 2.0,
        ],
    );
    assert_eq!(
        folder("directed = true").report().measures["pairs"]
            .micro
            .unwrap()
            .tp,
        2
    );
}

#[test]
fn ranks_and_confidences_give_the_same_order() {
    let clean = folder("").report().measures;
    for (header, values) in [
        ("", ["0", "1", "2"]),
        ("", ["1.0", "5.0", "9.0"]),
        ("", ["1", "0.5", "0.25"]),
        ("", ["0,9", "0,8", "1e-3"]),
        ("", ["3.7", "0.2", "-1.1"]),
        ("", ["1\t0.1", "2\t0.5", "3\t0.9"]),
        ("", ["0.9\t1", "0.9\t2", "0.9\t3"]),
        ("", ["1\t1", "1\t2", "1\t3"]),
        ("", ["1\tNaN", "2\t0.4", "3"]),
        ("score", ["30", "20", "10"]),
        ("rank", ["1.5", "2.5", "7"]),
        ("confidence\trank", ["0.1\t1", "0.2\t2", "0.3\t3"]),
    ] {
        let report = folder("").with("run", ranked_by(header, values)).report();
        assert_eq!(
            (&report.measures, report.problems),
            (&clean, vec![]),
            "{values:?}"
        );
    }
}

#[test]
fn numbers_that_could_sort_either_way_are_not_guessed_at_silently() {
    for values in [["1", "0", "0"], ["1.5", "1.5", "3"]] {
        let error = rejected(folder("").with("run", ranked_by("", values)).score());
        assert_eq!(error.code, "rank-or-confidence", "{values:?}");
    }
    let report = folder("")
        .with("run", ranked_by("", ["90", "80", "70"]))
        .report();
    assert_eq!(briefs(&report.problems), ["warning rank-or-confidence x1"]);
    for (values, expected) in [
        (["1", "", "3"], "error missing-column x2 @1"),
        (["1", "2", "third"], "error bad-value x1 @3"),
    ] {
        assert_eq!(
            brief(&rejected(
                folder("").with("run", ranked_by("", values)).score()
            )),
            expected
        );
    }
}

#[test]
fn ties_go_by_identifier_or_under_official_rules_by_row() {
    let first = |rules: &str, run: &str| {
        let report = folder(&format!("rules = '{rules}'"))
            .with("run", run)
            .report();
        (
            report.measures["average_precision"].value,
            briefs(&report.problems),
        )
    };
    for (end, problem) in [
        ("\t0.5\n", "note tied-pairs x1"),
        ("\n", "warning unranked x1"),
    ] {
        let [hit, miss] = ["Q2", "Q3"].map(|b| format!("17000002\tQ1\t{b}{end}"));
        let said = vec![problem.to_owned()];
        assert_eq!(
            first("exact", &format!("{miss}{hit}")),
            (0.25, said.clone())
        );
        assert_eq!(
            first("official", &format!("{miss}{hit}")),
            (0.125, said.clone())
        );
        assert_eq!(first("official", &format!("{hit}{miss}")), (0.25, said));
    }
}

#[test]
fn official_rules_refuse_repeats_and_confidences_out_of_range() {
    let clean = folder("").report().measures;
    for (run, code) in [
        (format!("17000002\tq2\tq1\t3\n{RUN}"), "duplicate-rows"),
        (ranked_by("", ["0.9", "0.3", "0"]), "bad-confidence"),
        (
            ranked_by("confidence", ["3", "0.3", "0.1"]),
            "bad-confidence",
        ),
    ] {
        assert_eq!(folder("").with("run", &run).report().measures, clean);
        assert_eq!(
            rejected(folder("rules = 'official'").with("run", run).score()).code,
            code
        );
    }
}

#[test]
fn predictions_in_a_scored_document_without_gold_count_under_exact_rules_alone() {
    let false_positives = |rules: &str| {
        let settings = format!(
            "preset = 'ranked-pairs'\nrules = '{rules}'\n[files]\ngold = 'gold'\ndocuments = 'documents'"
        );
        let report = folder("")
            .with("task.toml", settings)
            .with("documents", "17000001\n17000002\n17000004\n")
            .with(
                "run",
                format!("{RUN}17000004\tA\tB\t1\n17000005\tA\tB\t1\n"),
            )
            .report();
        assert_eq!(report.problems, []);
        report.measures["pairs"].micro.unwrap().fp
    };
    assert_eq!(["exact", "official"].map(false_positives), [3, 2]);
}

#[test]
fn a_header_alone_is_no_predictions() {
    let folder = folder("").with("run", "pmid,arg1,arg2,confidence\n");
    assert_eq!(rejected(folder.score()).code, "no-predictions");
}

#[test]
fn documents_may_be_dois_and_identifiers_numbers() {
    let clean = folder("").report().measures;
    let changed = |text: &str| {
        text.replace("1700000", "10.1016/j.test.")
            .replace(['P', 'Q', 'R'], "71")
    };
    let run = format!(
        "doi\tprotein1\tprotein2\trank\n{}",
        changed(RUN).replace("712\t", "712.0\t")
    );
    assert_eq!(
        folder("")
            .with("gold", changed(GOLD))
            .with("run", run)
            .report()
            .measures,
        clean
    );
}

#[test]
fn a_rank_in_place_of_an_identifier_is_refused() {
    for run in [
        "17000001\tP1\t1\t0.9\n17000001\tP2\t2\t0.8\n",
        "17000001\tP1\t\t1\n17000001\tP2\t\t2\n",
    ] {
        assert_eq!(
            rejected(folder("").with("run", run).score()).code,
            "misplaced-columns"
        );
    }
}

#[test]
fn gold_with_false_pairs_is_refused() {
    let rows = "17000001\tP1\tP2\t1\n17000001\tP1\tP3\t0\n";
    let problems = |gold: String| briefs(folder("").with("gold", gold).task().unwrap().problems());
    for (header, code) in [
        ("", "negative-pairs"),
        ("pmid\targ1\targ2\tlabel\n", "ambiguous-column"),
    ] {
        assert_eq!(
            folder("")
                .with("gold", format!("{header}{rows}"))
                .task_error()
                .code,
            code
        );
        assert!(problems(format!("{header}{}", rows.replace("\t0", "\t1"))).is_empty());
    }
}
