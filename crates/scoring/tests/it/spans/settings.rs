//! Tasks that a `task.toml` defines, and what validation may know of them.

use std::collections::BTreeSet;

use goldboard_scoring::{Limits, ReadOptions, Released};

use super::{GOLD, RUN, all_counts, counts, table, task, with_texts};
use crate::fixture::{Folder, problems};

fn bc5cdr(settings: &str, run: &str) -> Folder {
    task(
        &format!("preset = 'bc5cdr'\n{settings}"),
        with_texts(GOLD),
        run,
    )
}

/// The example of the manual is a test.
#[test]
fn the_worked_example_scores_as_the_manual_says() {
    let manual = include_str!("../../../../../docs/annotated-text.md");
    let example = manual.split_once("## A task of your own").unwrap().1;
    let blocks: Vec<_> = example.split("```").skip(1).step_by(2).collect();
    let [toml, gold, run] = [0, 1, 2].map(|at| blocks[at].split_once('\n').unwrap().1);
    let folder = Folder::new()
        .with("task.toml", toml)
        .with("gold.txt", gold)
        .with("run", run);
    let rows = all_counts(&folder.report())
        .into_iter()
        .map(|(name, [tp, fp, fn_])| format!("| `{name}` | {tp} | {fp} | {fn_} |"))
        .collect::<Vec<_>>();
    assert_eq!(rows.len(), 3);
    assert!(example.contains(&rows.join("\n")), "{rows:#?}");
}

#[test]
fn each_switch_changes_its_own_rule_and_the_signature() {
    let extra = "70001\t0\t7\tVelorin\tChemical\tC000001\n70001\t46\t51\trenal\tDisease\n\
                 70001\tCID\tD000013\tD000011\n99999\t0\t1\tx\tDisease\n";
    let run = RUN.replace("70002\t0\t6\tZanate\tChemical\tMESH:C000002\n", extra);
    let run = run.replace("\trenal and hepatic", "\tRenal and hepatic");
    let cases = [
        ("", "mentions", [2, 4, 5]),
        ("labels = ['Disease']", "mentions", [1, 4, 2]),
        ("match_type = false", "mentions", [3, 3, 4]),
        ("match_text = true", "mentions", [1, 5, 6]),
        ("duplicates = 'count'", "mentions", [2, 5, 5]),
        ("unknown_documents = 'count'", "mentions", [2, 5, 5]),
        ("empty_documents = 'ignore'", "mentions", [2, 3, 5]),
        ("unanswered_documents = 'ignore'", "mentions", [2, 4, 3]),
        (
            "measures = ['mentions_overlap']",
            "mentions_overlap",
            [3, 3, 4],
        ),
        ("overlap = 'any'", "mentions_overlap", [3, 2, 4]),
        ("measures = ['linked']", "linked", [1, 4, 5]),
        ("id_separators = ''", "concepts", [2, 3, 3]),
        ("negative_labels = []", "relations", [1, 2, 1]),
        ("impossible_pairs = 'ignore'", "relations", [1, 1, 1]),
    ];
    let mut signatures = BTreeSet::new();
    for (setting, measure, expected) in cases {
        let report = bc5cdr(setting, &run).report();
        assert_eq!(counts(&report, measure), expected, "{setting}");
        assert!(signatures.insert(report.signature), "{setting}");
    }
    let spelled_out = bc5cdr(
        "labels = ['CID', 'Disease', 'Chemical']\ndirected = false",
        &run,
    );
    assert!(signatures.contains(&spelled_out.report().signature));
}

#[test]
fn a_directed_relation_is_turned_only_if_its_types_say_so() {
    let turned = RUN.replace("C000001\tD000011", "D000011\tC000001");
    let relations = |settings| counts(&bc5cdr(settings, &turned).report(), "relations");
    assert_eq!(relations("directed = true"), [1, 1, 1]);
    let either = "directed = true\narguments = [['Chemical', 'Disease'], ['Chemical', 'Disease']]";
    assert_eq!(relations(either), [0, 2, 2]);
}

#[test]
fn unusable_settings_say_what_to_choose() {
    let cases = [
        ("measures = ['mention']", "mentions_overlap"),
        ("measures = []", "needs a measure"),
        ("measures = ['pairs', 'pairs']", "twice"),
        ("overlap = 'some'", "one-to-one"),
        ("arguments = [['Drug'], ['Disease']]", "Chemical, Disease"),
        ("relation_types = ['a', 'A']", "read as the same"),
        ("id_separators = 'and'", "cannot separate ids"),
        ("threshold = 0.5", "no setting threshold"),
    ];
    for (setting, words) in cases {
        let error = bc5cdr(setting, RUN).task_error();
        assert!(
            error.code == "bad-settings" && error.to_string().contains(words),
            "{error}"
        );
    }
}

#[test]
fn answers_are_never_taken_for_the_released_texts() {
    let with_texts_file =
        |texts: &str| bc5cdr("[files]\ntexts = 'texts'", RUN).with("texts", with_texts(texts));
    assert_eq!(with_texts_file(GOLD).task_error().code, "gold-as-texts");
    let mentions_given = with_texts_file(&GOLD.replace("70001\tCID", "#"));
    assert_eq!(counts(&mentions_given.report(), "relations"), [1, 1, 1]);
}

#[test]
fn gold_that_no_run_could_score_on_is_refused() {
    assert_eq!(
        task("preset = 'bc5cdr'", with_texts(""), RUN)
            .task_error()
            .code,
        "no-rows"
    );
    let settings = "preset = 'nlm-chem'\nlabels = ['Gene']";
    assert_eq!(
        task(settings, with_texts(GOLD), RUN).task_error().code,
        "empty-measure"
    );
    let other_split = bc5cdr("[files]\ndocuments = 'documents'", RUN);
    assert_eq!(other_split.task_error().code, "wrong-split");
}

#[test]
fn problems_never_depend_on_hidden_material() {
    let run = table(&[("A", 0, 3), ("a", 0, 3), ("B", 1, 1)]) + "d2\tC\t0\t3\nd2\tC\t0\t3\n";
    let golds = [
        table(&[("A", 0, 3)]),
        table(&[("b", 7, 9)]).replace("d1", "d2"),
        table(&[("Z", 0, 1)]).replace("d1", "d3"),
    ];
    for gold in golds {
        let folder = task("preset = 'bsc-spans'", gold, &run);
        let released = Released::load(&folder.spec(), &Limits::default()).unwrap();
        let validation = released
            .validate(&folder.run(), &ReadOptions::default())
            .unwrap();
        let codes: Vec<_> = validation
            .problems
            .iter()
            .map(|it| (&*it.code, it.count))
            .collect();
        assert_eq!(codes, [("empty-span", 1), ("duplicate-rows", 2)]);
        assert_eq!(problems(folder.score()), validation.problems);
    }
}
