//! What holds for the files of labels and of ranked pairs alike.

use std::fs;

use goldboard_scoring::{Limits, ReadOptions, Released, Scoring, Severity};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::fixture::{Folder, problems, scored};
use super::forms::{FORMS, Table};
use super::properties::check;
use super::{labels, ranked_pairs};

struct Preset {
    folder: fn(&str) -> Folder,
    gold: Table<'static>,
    run: Table<'static>,
}

const PRESETS: [Preset; 2] = [
    Preset {
        folder: labels::folder,
        gold: Table {
            header: labels::HEADER,
            text: labels::GOLD,
        },
        run: Table {
            header: labels::HEADER,
            text: labels::RUN,
        },
    },
    Preset {
        folder: ranked_pairs::folder,
        gold: Table {
            header: "pmid\targ1\targ2",
            text: ranked_pairs::GOLD,
        },
        run: Table {
            header: "pmid\targ1\targ2\trank",
            text: ranked_pairs::RUN,
        },
    },
];

#[test]
fn every_form_of_every_file_gives_the_same_scores() {
    let mut failures = Vec::new();
    for Preset { folder, gold, run } in PRESETS {
        let clean = folder("").report().measures;
        for (file, table) in [("gold", gold), ("run", run)] {
            for (name, form) in FORMS {
                let folder = folder("").with(file, form(table));
                let scoring = folder
                    .task()
                    .map(|task| task.score(&folder.run(), &ReadOptions::default()).unwrap());
                // An eighth value with no name could be any of the eight.
                let is_ambiguous = *name == "a confidence" && table.header == labels::HEADER;
                let is_right = match &scoring {
                    Ok(Scoring::Scored(report)) => {
                        report.measures == clean
                            && report
                                .problems
                                .iter()
                                .all(|problem| problem.severity == Severity::Note)
                    }
                    _ => is_ambiguous,
                };
                if !is_right {
                    failures.push(format!(
                        "{}, {file}, {name}: {:?}",
                        &table.header[..4],
                        scoring.map(problems)
                    ));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn row_order_and_repeats_never_change_an_exact_score() {
    for Preset { folder, run, .. } in PRESETS {
        let clean = folder("").report().measures;
        let rows = Just(Vec::from_iter(run.text.lines())).prop_shuffle();
        check(
            60,
            (rows, prop::collection::vec(any::<Index>(), 0..4)),
            |(mut rows, repeats)| {
                for repeat in repeats {
                    rows.push(*repeat.get(&rows));
                }
                let run = format!("{}\n{}", run.header, rows.join("\n"));
                assert_eq!(scored(folder("").with("run", run).score()).measures, clean);
            },
        );
    }
}

#[test]
fn no_bytes_cause_a_panic_and_validation_says_what_scoring_says() {
    let pieces = [
        "\"", "\t", ",", "\n", " ", "{", "}", "[", "]", ":", "NaN", "é", "-", "1e999", "0",
        "labels", "\u{feff}", "#",
    ];
    for Preset { folder, run, .. } in PRESETS {
        let (folder, options) = (folder("rules = 'official'"), ReadOptions::default());
        let task = folder.task().unwrap();
        let released = Released::load(&folder.spec(), &Limits::default()).unwrap();
        let forms: Vec<_> = FORMS
            .iter()
            .map(|(_, form)| form(run))
            .filter(|bytes| !bytes.starts_with(b"PK"))
            .collect();
        let edits =
            prop::collection::vec((any::<Index>(), 0..9_usize, select(pieces.to_vec())), 1..5);
        check(600, (any::<Index>(), edits), |(form, edits)| {
            let mut bytes = form.get(&forms).clone();
            for (place, removed, piece) in edits {
                let start = place.index(bytes.len());
                bytes.splice(start..bytes.len().min(start + removed), piece.bytes());
            }
            fs::write(folder.file("run"), bytes).unwrap();
            let scoring = task.score(&folder.run(), &options).unwrap();
            if let Scoring::Scored(report) = &scoring {
                assert!(
                    report
                        .measures
                        .values()
                        .all(|measure| (0.0..=1.0).contains(&measure.value))
                );
            }
            assert_eq!(
                problems(scoring),
                released.validate(&folder.run(), &options).unwrap().problems
            );
        });
    }
}
