//! Runs that invite far more work than their size. At these sizes, quadratic work would not end.

use goldboard_scoring::{OutcomeKind, Outcomes, ReadOptions, Scoring};

use super::standoff::brat;
use super::{counts, error_of, problems_of, task};
use crate::fixture::{Folder, briefs, rejected};
use crate::heavy_files::*;

fn bc5cdr(run: Vec<u8>) -> Folder {
    task("preset = 'bc5cdr'", BC5CDR_GOLD, run)
}

fn standoff(settings: &str, run: Vec<u8>) -> Folder {
    brat(settings, BRAT_GOLD, &String::from_utf8(run).unwrap())
}

fn outcomes(folder: &Folder, measure: &str) -> Outcomes {
    let task = folder.task().unwrap();
    let outcomes = task.outcomes(&folder.run(), &ReadOptions::default(), measure);
    outcomes.unwrap().unwrap()
}

#[track_caller]
fn assert_names_too_much(scoring: Scoring) {
    let error = rejected(scoring);
    assert_eq!(error.code, "too-many-annotations");
    assert!(
        error.message.contains("10 MB plus 500 bytes each"),
        "{error}"
    );
}

#[test]
fn a_few_relations_may_cross_many_ids_but_hundreds_may_not() {
    let biored = |lines| task("preset = 'biored'", BIORED_GOLD, crossed_relations(lines));
    assert_eq!(counts(&biored(3).report(), "relations"), [0, 10_000, 1]);
    assert_names_too_much(biored(480).score());
}

#[test]
fn any_number_of_relations_may_have_two_ids_at_each_end() {
    let rows = (0..40_000).map(|at| format!("70001\tBind\tA{at},B{at}\tC1,C2\tNo\n"));
    let report = task("preset = 'biored'", BIORED_GOLD, String::from_iter(rows)).report();
    assert_eq!(counts(&report, "relations"), [0, 160_000, 1]);
}

#[test]
fn repeated_mentions_are_each_reported_and_count_as_the_rules_say() {
    let run = repeated_mentions(100_000);
    let report = bc5cdr(run.clone()).report();
    assert_eq!(counts(&report, "mentions"), [1, 0, 1]);
    assert!(report.problems.iter().any(|it| it.count == 99_999));
    let counted = task("preset = 'bc5cdr'\nduplicates = 'count'", BC5CDR_GOLD, run);
    assert_eq!(counts(&counted.report(), "mentions"), [1, 99_999, 1]);
}

#[test]
fn long_mentions_are_not_tried_at_every_shift() {
    let problems = problems_of(&bc5cdr(long_mentions(200, 5000)));
    assert!(
        problems.contains(&"warning text-mismatch x200 @3".into()),
        "{problems:?}"
    );
}

#[test]
fn a_shift_is_found_among_long_mentions() {
    let text = String::from_iter((0..400).map(|at| format!("w{at:03} ")));
    let rows = (0..200).map(|at| {
        let words = &text[at * 5..at * 5 + 899];
        format!("1\t{}\t{}\t{words}\tChemical\n", at * 5 + 7, at * 5 + 906)
    });
    let gold = format!("1|t|{text}\n1\t0\t4\tw000\tChemical\n");
    let problems = problems_of(&task("preset = 'bc5cdr'", gold, String::from_iter(rows)));
    assert!(
        problems.contains(&"warning shifted-offsets x200 @1".into()),
        "{problems:?}"
    );
}

#[test]
fn offsets_that_count_from_one_of_many_passages_are_recognised() {
    let problems = problems_of(&bc5cdr(passages_by_mentions(15_000, 1)));
    let is_found = |it: &String| it.starts_with("warning offsets-in-passage x15000");
    assert!(problems.iter().any(is_found), "{problems:?}");
}

#[test]
fn gaps_between_passages_are_filled_only_so_far() {
    let is_reported = |documents| {
        let report = bc5cdr(distant_passages(documents)).report();
        report
            .problems
            .iter()
            .any(|it| it.code == "conflicting-text")
    };
    assert!(!is_reported(1) && is_reported(6));
}

#[test]
fn relations_that_name_a_mention_of_too_many_ids_are_refused() {
    let error = error_of(&bc5cdr(ids_by_relations(30_000)));
    assert_eq!((&*error.code, error.count), ("too-many-ids", 30_000));
}

#[test]
fn brats_repeated_lines_count_once() {
    let report = standoff("", repeated_brat_lines(100_000)).report();
    assert_eq!(counts(&report, "mentions"), [1, 0, 1]);
    assert_eq!(counts(&report, "linked"), [1, 0, 0]);
    let report = standoff("", equivalences(10_000)).report();
    assert_eq!(counts(&report, "mentions"), [1, 0, 1]);
}

#[test]
fn a_huge_mention_cannot_be_named_over_and_over() {
    let events = "measures = ['events']";
    assert_names_too_much(standoff("", repeated_mention_by_codes(100_000)).score());
    assert_names_too_much(standoff("", fragments_by_relations(80_000)).score());
    assert_names_too_much(standoff(events, fragments_by_arguments(100_000)).score());
    let report = standoff(events, long_id_by_arguments(100_000)).report();
    assert_eq!(counts(&report, "events"), [2, 1, 0]);
}

#[test]
fn mentions_that_all_overlap_are_paired() {
    let (gold, run) = (crowded_gold(5000), overlapping_mentions(2500, 5000));
    let report = task("preset = 'bc5cdr'", gold, run).report();
    assert_eq!(counts(&report, "mentions_overlap"), [2500, 0, 2500]);
}

#[test]
fn sentences_and_documents_are_found_in_any_order() {
    let report = task(
        "preset = 'conll'",
        sentences(50_000),
        reversed_sentences(50_000),
    )
    .report();
    assert_eq!(counts(&report, "mentions"), [50_000, 0, 0]);
    assert_eq!(briefs(&report.problems), [""; 0]);

    let documents = (0..20_000).map(|at| {
        let word = format!("w{at}");
        format!("{at}|t|{word} is\n{at}\t0\t{}\t{word}\tX\n", word.len())
    });
    let folder = task(
        "preset = 'brat'",
        String::from_iter(documents),
        reversed_sentences(20_000),
    );
    assert_eq!(counts(&folder.report(), "mentions"), [20_000, 0, 0]);
}

#[test]
fn every_wrong_mention_is_listed() {
    let folder = bc5cdr(wrong_mentions(50_000));
    for measure in ["mentions", "concepts"] {
        let items = outcomes(&folder, measure).items;
        let spurious = items.iter().filter(|it| it.kind == OutcomeKind::Spurious);
        assert_eq!((spurious.count(), items.len()), (50_000, 50_002));
    }
}

#[test]
fn many_relations_are_not_each_marked_at_many_mentions() {
    let items = outcomes(&bc5cdr(mentions_by_relations(20_000)), "relations").items;
    let marks = Vec::from_iter(
        items
            .iter()
            .flat_map(|it| &it.predicted)
            .map(|it| it.marks.len()),
    );
    assert_eq!(marks.len(), 20_000);
    assert!(!marks.contains(&0) && marks.iter().sum::<usize>() < 200_000);
}
