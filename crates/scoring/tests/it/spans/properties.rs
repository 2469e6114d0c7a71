//! Properties of the readers and of matching, on inputs drawn from a fixed seed.

use std::collections::BTreeSet;
use std::fs;

use goldboard_scoring::{ReadOptions, Scoring};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::render::{bioc_json, bioc_xml, brat, lines, span_objects, span_table};
use super::{GOLD, RUN, conll, counts, task, with_texts};
use crate::fixture::Folder;
use crate::pack::zip;
use crate::properties::check;

/// Bytes that mean something to one of the readers.
const PIECES: [&[u8]; 30] = [
    b"",
    b"\t",
    b"\n",
    b"\r",
    b" ",
    b"|",
    b"|t|",
    b";",
    b",",
    b"\"",
    b"'",
    b"<",
    b">",
    b"&",
    b"&#x0;",
    b"</passage>",
    b"{",
    b"[",
    b"]",
    b"null",
    b"-",
    b"0",
    b"4294967295",
    b"99999999999999999999",
    b"B-",
    b"T1",
    b"\xff",
    b"\xc3",
    b"\xf0\x9d\x9b\xbc",
    b"\0",
];

/// Damages a file in a few places. As a run it is scored or rejected with a reason, under both
/// rule sets, and as the gold it loads or is refused.
fn survives(preset: &str, gold: &str, file: &str, pack: fn(Vec<u8>) -> Vec<u8>) {
    let folders = ["exact", "official"]
        .map(|rules| task(&format!("preset = '{preset}'\nrules = '{rules}'"), gold, ""));
    let tasks = folders.each_ref().map(|folder| folder.task().unwrap());
    let edits = vec((any::<Index>(), 0..12_usize, select(&PIECES[..])), 1..6);
    check(250, (edits, 0..2_usize), |(edits, rules)| {
        let mut bytes = file.as_bytes().to_vec();
        for (at, length, piece) in edits {
            let start = at.index(bytes.len() + 1);
            bytes.splice(
                start..bytes.len().min(start + length),
                piece.iter().copied(),
            );
        }
        let (folder, bytes): (&Folder, _) = (&folders[rules], pack(bytes));
        fs::write(folder.file("run"), &bytes).unwrap();
        match tasks[rules]
            .score(&folder.run(), &ReadOptions::default())
            .unwrap()
        {
            Scoring::Scored(report) => {
                assert!(
                    report
                        .measures
                        .values()
                        .all(|it| (0.0..=1.0).contains(&it.value))
                );
            }
            Scoring::Rejected(problems) => assert!(!problems[0].fix.is_empty()),
        }
        fs::write(folder.file("gold"), &bytes).unwrap();
        if let Err(error) = folder.task() {
            assert!(!error.to_string().is_empty());
        }
    });
}

#[test]
fn damaged_pubtator_never_panics() {
    survives("bc5cdr", &with_texts(GOLD), &with_texts(RUN), |bytes| bytes);
}

#[test]
fn damaged_bioc_xml_never_panics() {
    survives("nlm-chem", &with_texts(GOLD), &bioc_xml(RUN), |bytes| bytes);
}

#[test]
fn damaged_bioc_json_never_panics() {
    let run = bioc_json(RUN).replace("  ", "").replace("CID", "Bind");
    survives("biored", &with_texts(GOLD), &run, |bytes| bytes);
}

#[test]
fn damaged_brat_never_panics() {
    let run = brat(RUN).remove(0).1
        + "T9\tDisease 46 51;64 71\trenal failure\n#1\tAnnotatorNotes T9\tD1\n";
    survives("brat", &with_texts(GOLD), &run, |bytes| {
        zip(&[("70001.ann", bytes)])
    });
}

#[test]
fn damaged_conll_never_panics() {
    survives("conll", &conll::gold(), &conll::run(), |bytes| bytes);
    let sentence = r#"{"tokens": ["Ann", "Lee", "Bo"], "tags": ["B-PER", "I-PER", "O"]}"#;
    survives("conll", &conll::gold(), sentence, |bytes| bytes);
}

#[test]
fn damaged_tables_never_panic() {
    survives("bsc-spans", &span_table(GOLD), &span_table(RUN), |bytes| {
        bytes
    });
    survives(
        "bsc-spans",
        &span_table(GOLD),
        &lines(&span_objects(RUN)),
        |bytes| bytes,
    );
}

/// A type, and the characters that it covers as the bits of a number.
type Mention = (u8, u16);

fn annotations(mentions: impl Iterator<Item = Mention>) -> Vec<u8> {
    let line = |(number, (label, bits)): (usize, Mention)| {
        let covered = (0..16).filter(|bit| bits >> bit & 1 == 1);
        let fragments: Vec<_> = covered.map(|bit| format!("{bit} {}", bit + 1)).collect();
        format!("T{number}\tL{label} {}\t\n", fragments.join(";"))
    };
    zip(&[("d.ann", mentions.enumerate().map(line).collect::<String>())])
}

/// Tries every way of pairing.
fn most_pairs(gold: &[Mention], free: &BTreeSet<Mention>) -> u64 {
    let Some((first, rest)) = gold.split_first() else {
        return 0;
    };
    let partners = free
        .iter()
        .filter(|other| other.0 == first.0 && other.1 & first.1 != 0);
    let paired =
        partners.map(|partner| 1 + most_pairs(rest, &(free - &BTreeSet::from([*partner]))));
    paired.fold(most_pairs(rest, free), u64::max)
}

#[test]
fn overlap_is_a_maximum_matching_in_any_order_of_rows() {
    let fragment =
        || (1..4_u16, 0..10_u16).prop_map(|(length, start)| ((1 << length) - 1) << start);
    let mention = || {
        (0..2_u8, fragment(), fragment(), any::<bool>())
            .prop_map(|(label, a, b, is_split)| (label, if is_split { a | b } else { a }))
    };
    let run =
        btree_set(mention(), 1..9).prop_flat_map(|set| Just(Vec::from_iter(set)).prop_shuffle());
    check(
        300,
        (btree_set(mention(), 1..8), run),
        |(gold, run): (BTreeSet<Mention>, Vec<Mention>)| {
            let gold = Vec::from_iter(gold);
            let most = most_pairs(&gold, &run.iter().copied().collect());
            let files = [&gold, &run].map(|mentions| annotations(mentions.iter().copied()));
            let report = task("preset = 'brat'", &files[0], &files[1]).report();
            let expected = [most, run.len() as u64 - most, gold.len() as u64 - most];
            assert_eq!(counts(&report, "mentions_overlap"), expected);
        },
    );
}
