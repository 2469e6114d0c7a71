//! brat's events, with their arguments.

use std::collections::BTreeMap;
use std::path::Path;

use goldboard_scoring::{FileRole, Limits, Source, Task, TaskSpec};
use proptest::collection::vec;
use proptest::prelude::*;

use super::standoff::{brat, errors};
use super::{counts, error_of, problems_of};
use crate::fixture::{Folder, scored};
use crate::properties::check;

pub const GOLD: &str = "\
T1\tTobacco 0 5
T2\tStatus 0 5
A2\tStatusVal T2 current
T3\tAmount 6 12
T4\tFrequency 13 20
E1\tTobacco:T1 Status:T2 Amount:T3 Frequency:T4
T5\tAlcohol 30 34
T6\tStatus 22 29
A6\tStatusVal T6 past
T7\tHistory 35 43
E2\tAlcohol:T5 Status:T6 History:T7
T8\tDrug 50 57
T9\tStatus 45 49
A9\tStatusVal T9 none
E3\tDrug:T8 Status:T9
";

/// A longer trigger, whose value stands elsewhere and whose amount is too short; a wrong value; and
/// a right argument under a trigger of the wrong type.
pub const RUN: &str = "\
E1\tTobacco:T1 Frequency:T4 Amount:T3 Status:T2
T1\tTobacco 0 7
T2\tStatus 13 20
M1\tValue T2 current
T3\tAmount 8 12
T4\tFrequency 13 20
T5\tAlcohol 30 34
T6\tStatus 22 29
A6\tStatusVal T6 current
T7\tHistory 35 43
E2\tAlcohol:T5 Status:T6 History:T7
T8\tAlcohol 50 57
T9\tStatus 45 49
A9\tStatusVal T9 none
E3\tAlcohol:T8 Status:T9
";

const IN_FILE_ORDER: &str = "overlap = 'greedy'\ntouching = false";

fn events(settings: &str, gold: &str, run: &str) -> Folder {
    brat(&format!("measures = ['events']\n{settings}"), gold, run)
}

#[track_caller]
fn scores(settings: &str, gold: &str, run: &str) -> [u64; 3] {
    counts(&events(settings, gold, run).report(), "events")
}

#[test]
fn arguments_count_only_under_triggers_that_match() {
    let folder = events("", GOLD, RUN);
    let report = folder.report();
    assert_eq!(counts(&report, "events"), [5, 4, 4]);
    assert_eq!(counts(&report, "events/Status"), [1, 2, 2]);
    assert_eq!(problems_of(&folder), [""; 0]);
    assert_eq!(
        errors(&folder, "events"),
        [
            "WrongBoundary: 0-5 → 6-12 / 0-7 → 8-12",
            "WrongFields: 30-34 → 22-29, StatusVal: past / 30-34 → 22-29, StatusVal: current [StatusVal]",
            "Missed: 50-57 → 45-49, StatusVal: none / nothing",
            "Spurious: nothing / 50-57 → 45-49, StatusVal: none",
            "WrongType: 50-57 / 50-57",
        ]
    );
    assert_eq!(
        scores("labels = ['Tobacco', 'Amount']", GOLD, RUN),
        [1, 1, 1]
    );
    // With no attribute that counts, each status goes by its offsets.
    assert_eq!(scores("attributes = ['Other']", GOLD, RUN), [5, 4, 4]);
    let report = events(
        "attributes = ['Other']",
        GOLD,
        &GOLD.replace("past", "none"),
    )
    .report();
    assert_eq!(counts(&report, "events"), [9, 0, 0]);
}

#[test]
fn events_with_one_trigger_are_paired_for_the_most_right_arguments() {
    let mentions = "T1\tUse 0 5\nT2\tType 6 9\nT3\tType 10 14\n";
    let gold = format!("{mentions}E1\tUse:T1 Type:T2\nE2\tUse:T1 Type:T3\n");
    let run = format!("{mentions}E1\tUse:T1 Type:T3\nE2\tUse:T1 Type:T2\n");
    assert_eq!(scores("", &gold, &run), [4, 0, 0]);
    assert_eq!(scores(IN_FILE_ORDER, &gold, &run), [2, 2, 2]);
    let merged = format!("{mentions}E1\tUse:T1 Type:T2 Type2:T3\n");
    assert_eq!(scores("", &gold, &merged), [2, 1, 2]);
}

#[test]
fn a_repeated_event_or_argument_counts_as_the_task_says() {
    let gold = "T1\tUse 0 5\nT2\tType 6 9\nE1\tUse:T1 Type:T2\n";
    let run = format!("{gold}E2\tUse:T1 Type:T2 Type2:T2\n");
    assert_eq!(scores("", gold, &run), [2, 0, 0]);
    assert_eq!(scores("duplicates = 'count'", gold, &run), [2, 2, 0]);
    assert_eq!(scores("multisets = ['events']", gold, &run), [2, 3, 0]);
}

#[test]
fn roles_count_where_the_task_says_and_their_numbers_never_do() {
    let mentions = "T1\tBind 0 5\nT2\tGene 6 9\nT3\tGene 10 14\n";
    let gold = format!("{mentions}E1\tBind:T1 Theme:T2 Theme2:T3\n");
    let run = format!("{mentions}E1\tBind:T1 Cause:T2 theme:T3\n");
    assert_eq!(scores("", &gold, &run), [3, 0, 0]);
    assert_eq!(scores("match_role = true", &gold, &run), [2, 1, 1]);
    assert_eq!(
        errors(&events("match_role = true", &gold, &run), "events"),
        ["WrongFields: 0-5 → 6-9 / 0-5 → 6-9 [role]"]
    );
}

#[test]
fn an_event_as_an_argument_stands_for_its_trigger_even_in_a_cycle() {
    let gold = "T1\tCause 0 5\nT2\tBind 6 9\nT3\tGene 10 14\nE1\tCause:T1 Theme:E2\nE2\tBind:T2 Theme:T3\n";
    let run = gold.replace("Theme:T3", "Theme:E1") + "M1\tNegation E2\n";
    assert_eq!(scores("", gold, &run), [3, 1, 1]);
    assert_eq!(
        problems_of(&events("", gold, &run)),
        ["note unscored-annotations x1 @6"]
    );
}

#[test]
fn broken_events_and_attributes_are_refused_only_where_they_are_scored() {
    let start = "T1\tUse 0 5\nT2\tType 6 9\n";
    let cases = [
        ("E1\tUse:T7", "unknown-entity", "\"T7\""),
        ("E1\tUse:T1 Type:T7", "unknown-entity", "\"T7\""),
        ("E1\tUse:T1 Theme:E7", "unknown-entity", "\"E7\""),
        ("A1\tTime T7 past", "unknown-entity", "\"T7\""),
        ("E1\tUse T1", "missing-column", "as an event"),
        ("E1\tUse:E1", "missing-column", "as an event"),
        ("A1\tTime", "missing-column", "as an attribute"),
        (
            "A1\tTime T2 past\tA2\tTime T1",
            "missing-column",
            "as an attribute",
        ),
        (
            "A1\tTime T2 past\nA2\ttime T2 none",
            "repeated-field",
            "second value",
        ),
        (
            "T1\tUse 1 5\nE1\tUse:T1",
            "conflicting-entities",
            "several mentions",
        ),
        (
            "E1\tUse:T1\nE1\tUse:T1 Type:T2\nE2\tUse:T1 Theme:E1",
            "conflicting-entities",
            "several events",
        ),
    ];
    for (lines, code, words) in cases {
        let run = format!("{start}{lines}\n");
        let error = error_of(&events("", GOLD, &run));
        assert!(
            error.code == code && error.message.contains(words),
            "{lines}: {error}"
        );
        brat("", GOLD, &run).report();
    }
    let mistyped = events("", GOLD, "T1\tTobacco 0 5\nE1\tDrug:T1\n");
    assert_eq!(problems_of(&mistyped), ["warning wrong-type x1 @2"]);
    assert_eq!(
        problems_of(&events("", GOLD, start)),
        ["warning unanswered-measures x1"]
    );
    let any = events("overlap = 'any'", GOLD, RUN).task_error();
    assert!(any.message.contains("each trigger with one other"), "{any}");
}

#[test]
fn many_lines_about_one_id_are_read_or_refused_and_never_multiply() {
    let many =
        |count: usize, line: &dyn Fn(usize) -> String| String::from_iter((1..=count).map(line));
    let gold = "T1\tUse 0 5\nT2\tType 6 9\nA1\tTime T2 past\nE1\tUse:T1 Type:T2\n";
    let run = [
        "T1\tUse 0 5\nT2\tType 6 9\n".to_owned(),
        many(30_000, &|n| format!("A{n}\tTime T2 past\n")),
        many(10_000, &|n| {
            format!("T{n}0\tUse 0 {n}\nE{n}\tUse:T{n}0 Type:T2\n")
        }),
    ];
    assert_eq!(scores("", gold, &run.concat()), [2, 19_998, 0]);
    let more = run.concat() + "E0\tUse:T1\n";
    assert_eq!(
        error_of(&events("", gold, &more)).code,
        "too-many-annotations"
    );
}

/// A trigger's offsets, and the starts of its arguments.
type Event = (u32, u32, Vec<u32>);

fn best_by_trying_all(gold: &[Event], predicted: &[Event]) -> usize {
    let Some(((start, length, arguments), rest)) = gold.split_first() else {
        return 0;
    };
    let paired = predicted
        .iter()
        .enumerate()
        .filter_map(|(at, (from, size, claimed))| {
            let mut others = predicted.to_vec();
            others.remove(at);
            let right = 1 + arguments.iter().filter(|it| claimed.contains(it)).count();
            (*start < from + size && *from < start + length)
                .then(|| right + best_by_trying_all(rest, &others))
        });
    paired
        .chain([best_by_trying_all(rest, predicted)])
        .max()
        .unwrap()
}

#[test]
fn no_pairing_of_triggers_gets_more_right() {
    let arguments = proptest::sample::subsequence(vec![20, 21, 22], 0..=3);
    let side = || vec((0..8_u32, 1..4_u32, arguments.clone()), 1..5);
    let lines = |events: &[Event]| -> String {
        let shared = (20..23).map(|at| format!("T{at}\tType {at} {}\n", at + 1));
        let own = events
            .iter()
            .zip(1..)
            .map(|((start, length, arguments), n)| {
                let arguments =
                    String::from_iter(arguments.iter().map(|at| format!(" Type:T{at}")));
                format!(
                    "T{n}\tUse {start} {}\nE{n}\tUse:T{n}{arguments}\n",
                    start + length
                )
            });
        shared.chain(own).collect()
    };
    check(150, (side(), side()).boxed(), |(gold, run)| {
        let [right, ..] = scores("multisets = ['events']", &lines(&gold), &lines(&run));
        assert_eq!(right as usize, best_by_trying_all(&gold, &run));
    });
}

#[test]
#[ignore = "needs ../shared/corpora"]
fn the_sample_of_social_determinants_gives_its_scorers_figure() {
    let folder =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpora/tasks/sdoh-events");
    let [gold, run] = ["gold", "run"].map(|name| Source::new(folder.join(name)));
    let settings = events("", "", "").spec().settings;
    let spec = TaskSpec::new(settings, BTreeMap::from([(FileRole::Gold, gold)]));
    let task = Task::load(&spec, &Limits::default()).unwrap();
    let report = scored(task.score(&run, &Default::default()).unwrap());
    assert_eq!(counts(&report, "events"), [5, 4, 5]);
    assert_eq!(
        format!("{:.6}", report.measures["events"].value),
        "0.526316"
    );
}
