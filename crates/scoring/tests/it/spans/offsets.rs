//! Offsets that are counted another way are scored as given, and the warning names the way.

use goldboard_scoring::{Limits, ReadOptions, Released};

use super::{counts, problems_of, task};
use crate::fixture::{Folder, briefs};
use crate::pack::zip;

const TITLE: &str = "β-Velorin 𝛼 and gout.";
const ABSTRACT: &str = "Café rats had fièvre, then migraine and more gout.";
const WORDS: [&str; 4] = ["rats", "fièvre", "migraine", "more gout"];

/// Rows for [`WORDS`], with offsets made from the text before each and the word itself.
fn rows(offsets: impl Fn(&str, &str) -> (usize, usize)) -> String {
    let text = format!("{TITLE} {ABSTRACT}");
    let row = |word| {
        let (start, end) = offsets(&text[..text.find(word).unwrap()], word);
        format!("1\t{start}\t{end}\t{word}\tDisease\tD000001\n")
    };
    WORDS.map(row).concat()
}

fn counted(length: fn(&str) -> usize, [to_start, to_end]: [isize; 2]) -> String {
    rows(|before, word| {
        let start = length(before);
        let end = start + length(word);
        (
            start.strict_add_signed(to_start),
            end.strict_add_signed(to_end),
        )
    })
}

fn characters(text: &str) -> usize {
    text.chars().count()
}

fn ncbi(run: &str) -> Folder {
    let gold = format!(
        "1|t|{TITLE}\n1|a|{ABSTRACT}\n{}",
        counted(characters, [0, 0])
    );
    task("preset = 'ncbi-disease'", gold, run)
}

#[test]
fn each_way_of_miscounting_is_named() {
    let title = characters(TITLE) as isize + 1;
    let cases = [
        (
            counted(str::len, [0, 0]),
            "offsets-in-bytes",
            "Count characters",
        ),
        (
            counted(|text| text.encode_utf16().count(), [0, 0]),
            "offsets-in-utf16",
            "code points",
        ),
        (
            counted(characters, [0, -1]),
            "inclusive-ends",
            "Add 1 to each end",
        ),
        (
            counted(characters, [1, 0]),
            "offsets-from-one",
            "Subtract 1",
        ),
        (
            counted(characters, [-title, -title]),
            "offsets-in-passage",
            "title's length",
        ),
        (counted(characters, [3, 3]), "shifted-offsets", "3 too high"),
        (
            counted(characters, [-1, -1]),
            "shifted-offsets",
            "1 too low",
        ),
        (
            counted(characters, [2, 0]),
            "text-mismatch",
            "\"ts\" for \"rats\"",
        ),
        (
            counted(characters, [900, 900]),
            "offsets-outside-text",
            "past the end",
        ),
    ];
    for (run, code, words) in cases {
        let report = ncbi(&run).report();
        assert_eq!(briefs(&report.problems), [format!("warning {code} x4 @1")]);
        assert!(
            report.problems[0].to_string().contains(words),
            "{}",
            report.problems[0]
        );
        assert_eq!(counts(&report, "mentions"), [0, 4, 4], "{code}");
    }
}

#[test]
fn right_offsets_get_no_warning_whatever_the_case_of_the_text() {
    let folder = ncbi(&counted(characters, [0, 0]).replace("fièvre", "FIÈVRE"));
    assert_eq!(problems_of(&folder), [""; 0]);
    assert_eq!(counts(&folder.report(), "mentions"), [4, 0, 0]);
}

#[test]
fn one_slip_is_not_taken_for_a_pattern() {
    let run = counted(characters, [0, 0]) + "1\t24\t28\trats\tDisease\tD000001\n";
    assert_eq!(problems_of(&ncbi(&run)), ["warning text-mismatch x1 @5"]);
}

#[test]
fn line_breaks_that_were_converted_are_named() {
    let text = "One\r\ngout\r\nand fever";
    let gold = zip(&[("d.txt", text), ("d.ann", "T1\tD 5 9\tgout\n")]);
    let run = zip(&[("d.ann", "T1\tD 4 8\tgout\nT2\tD 13 18\tfever\n")]);
    let expected = ["warning offsets-without-returns x2 @1"];
    assert_eq!(problems_of(&task("preset = 'brat'", gold, run)), expected);
}

#[test]
fn with_no_texts_the_lengths_are_checked() {
    let table =
        |end| format!("filename\tlabel\tstart_span\tend_span\ttext\nd\tA\t10\t{end}\tfièvre\n");
    let problems = |end| problems_of(&task("preset = 'bsc-spans'", table(16), table(end)));
    assert_eq!(problems(16), [""; 0]);
    assert_eq!(problems(15), ["warning inclusive-ends x1 @2"]);
    assert_eq!(problems(17), ["warning offsets-in-bytes x1 @2"]);
    assert_eq!(problems(30), ["warning text-mismatch x1 @2"]);
}

#[test]
fn validation_checks_released_texts_without_the_gold() {
    let settings = "preset = 'ncbi-disease'\n[files]\ntexts = 'texts'";
    let folder = task(settings, "", counted(str::len, [0, 0]));
    let folder = folder.with("texts", format!("1|t|{TITLE}\n1|a|{ABSTRACT}\n"));
    std::fs::remove_file(folder.file("gold")).unwrap();
    let released = Released::load(&folder.spec(), &Limits::default()).unwrap();
    let validation = released
        .validate(&folder.run(), &ReadOptions::default())
        .unwrap();
    assert_eq!(
        briefs(&validation.problems),
        ["warning offsets-in-bytes x4 @1"]
    );
}
