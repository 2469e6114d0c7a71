//! Properties of scoring, on inputs drawn from a fixed seed.

use std::collections::BTreeSet;
use std::fs;
use std::io::{Cursor, Read};

use goldboard_scoring::{ReadOptions, Scoring, Severity};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::fixture::{COUNTS, DOCUMENTS, Folder, GOLD, RUN, counts, problems, scored};
use super::forms::{FORMS, RELATION_HEADER, Table};
use super::pack::{xlsx, zip};

pub fn check<S: Strategy>(cases: u32, inputs: S, property: impl Fn(S::Value)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&inputs, |input| {
        property(input);
        Ok(())
    });
    if let Err(failure) = result {
        panic!("{failure}");
    }
}

/// Scores bytes against the fixture's task, loaded once.
fn scorer() -> impl Fn(&[u8]) -> Scoring {
    let folder = Folder::new();
    let task = folder.task().unwrap();
    move |run| {
        fs::write(folder.file("run"), run).unwrap();
        task.score(&folder.run(), &ReadOptions::default()).unwrap()
    }
}

fn rows() -> impl Strategy<Value = Vec<String>> {
    let document = select(&["12488248", "9876543", "23000001", "30000004", "55555555"][..]);
    let label = select(
        &[
            "INHIBITOR",
            "AGONIST",
            "SUBSTRATE",
            "PART-OF",
            "NO_RELATION",
            "OOPS",
        ][..],
    );
    let row = (document, label, 1..6, 1..6)
        .prop_map(|(id, label, a, b)| format!("{id}\t{label}\tArg1:T{a}\tArg2:T{b}\n"));
    prop::collection::vec(row, 0..40).prop_map(|mut rows| {
        rows.push("9876543\tAGONIST\tArg1:T2\tArg2:T1\n".to_owned());
        rows
    })
}

/// Exact rules, written a second time as plainly as possible.
fn by_definition(run: &str) -> [u64; 3] {
    let items = |text: &str| -> BTreeSet<Vec<String>> {
        let rows = text.lines().map(|line| {
            line.split('\t')
                .map(|field| field.rsplit(':').next().unwrap().to_owned())
                .collect::<Vec<_>>()
        });
        let scored = rows.filter(|row| {
            DOCUMENTS.lines().any(|id| id == row[0]) && row[1] != "NO_RELATION" && row[1] != "OOPS"
        });
        scored
            .map(|mut row| {
                row[2..].sort();
                row
            })
            .collect()
    };
    let (gold, run) = (items(GOLD), items(run));
    [
        (&gold & &run).len(),
        (&run - &gold).len(),
        (&gold - &run).len(),
    ]
    .map(|count| count as u64)
}

#[test]
fn order_duplicates_and_packaging_never_change_an_exact_score() {
    let score = scorer();
    let rearranged = rows().prop_flat_map(|rows| {
        let repeats = prop::collection::vec(select(rows.clone()), 0..20);
        let all =
            (Just(rows.clone()), repeats).prop_map(|(rows, repeats)| [rows, repeats].concat());
        (Just(rows), all.prop_shuffle())
    });
    check(
        300,
        (rearranged, any::<Index>()),
        |((rows, shuffled), form)| {
            let plain = scored(score(rows.concat().as_bytes()));
            assert_eq!(counts(&plain), by_definition(&rows.concat()));
            let (name, form) = form.get(FORMS);
            let packed = form(Table {
                header: RELATION_HEADER,
                text: &shuffled.concat(),
            });
            assert_eq!(scored(score(&packed)).measures, plain.measures, "{name}");
        },
    );
}

/// Overwrites, inserts, removes or cuts off, with bytes that mean something to a reader.
fn damaged(mut bytes: Vec<u8>, edits: &[(Index, u8, u8)]) -> Vec<u8> {
    const MEANINGFUL: &[u8] = b"\t\n\r\",; |#{}[]:\\.eE0179T\0\xff\xef";
    for &(place, edit, byte) in edits {
        let Some(at) = (!bytes.is_empty()).then(|| place.index(bytes.len())) else {
            break;
        };
        let meaningful = MEANINGFUL[usize::from(byte) % MEANINGFUL.len()];
        match edit % 16 {
            0 => bytes.truncate(at),
            1..=3 => drop(bytes.remove(at)),
            4..=7 => bytes.insert(at, meaningful),
            8..=11 => bytes[at] = meaningful,
            _ => bytes[at] = byte,
        }
    }
    bytes
}

fn edits() -> impl Strategy<Value = Vec<(Index, u8, u8)>> {
    prop::collection::vec(any::<(Index, u8, u8)>(), 1..8)
}

#[test]
fn no_run_causes_a_panic_and_every_rejection_has_a_reason() {
    let score = scorer();
    let saved: Vec<_> = FORMS
        .iter()
        .map(|(_, form)| {
            form(Table {
                header: RELATION_HEADER,
                text: RUN,
            })
        })
        .collect();
    let near_misses = (select(saved), edits()).prop_map(|(bytes, edits)| damaged(bytes, &edits));
    check(
        3000,
        prop_oneof![9 => near_misses, 1 => prop::collection::vec(any::<u8>(), 0..600)],
        |bytes| {
            let scoring = score(&bytes);
            let is_rejected = matches!(scoring, Scoring::Rejected(_));
            let found = problems(scoring);
            assert_eq!(
                found
                    .iter()
                    .any(|problem| problem.severity == Severity::Error),
                is_rejected
            );
            for problem in found {
                assert!(
                    problem.count > 0 && !problem.fix.is_empty() && problem.file.is_some(),
                    "{problem:?}"
                );
                let texts = problem
                    .examples
                    .iter()
                    .map(|example| &example.excerpt)
                    .chain([&problem.message]);
                assert!(
                    texts
                        .flat_map(|text| text.chars())
                        .all(|c| c == '\t' || !c.is_control()),
                    "{problem:?}"
                );
            }
        },
    );
}

#[test]
fn no_task_file_causes_a_panic() {
    let file = select(&["task.toml", "gold", "documents", "entities", "texts"][..]);
    check(
        500,
        (file, edits(), select(&["", "rules = 'official'"][..])),
        |(file, edits, rules)| {
            let folder = Folder::new().with_settings(rules);
            let bytes = damaged(fs::read(folder.file(file)).unwrap(), &edits);
            let folder = folder.with(file, bytes);
            match folder.task() {
                Ok(_) => assert!(
                    problems(folder.score())
                        .iter()
                        .all(|problem| problem.count > 0)
                ),
                Err(error) => assert_eq!(error.problems()[0].severity, Severity::Error),
            }
        },
    );
}

/// Damage to the zip itself rarely gets past its checksums, so this damages the XML inside.
#[test]
fn no_workbook_causes_a_panic() {
    let score = scorer();
    let mut archive = zip::ZipArchive::new(Cursor::new(xlsx(&[RUN]))).unwrap();
    let names = [
        "xl/worksheets/sheet1.xml",
        "xl/sharedStrings.xml",
        "xl/workbook.xml",
        "xl/styles.xml",
        "xl/_rels/workbook.xml.rels",
        "_rels/.rels",
    ];
    let parts = names.map(|name| {
        let mut bytes = Vec::new();
        archive
            .by_name(name)
            .unwrap()
            .read_to_end(&mut bytes)
            .unwrap();
        (name, bytes)
    });
    assert_eq!(counts(&scored(score(&zip(&parts)))), COUNTS);
    check(
        300,
        (prop_oneof![Just(0), 0..parts.len()], edits()),
        |(part, edits)| {
            let mut parts = parts.clone();
            parts[part].1 = damaged(parts[part].1.clone(), &edits);
            assert!(
                problems(score(&zip(&parts)))
                    .iter()
                    .all(|problem| problem.count > 0)
            );
        },
    );
}
