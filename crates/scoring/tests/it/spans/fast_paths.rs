//! What is written the usual way is read by a shortcut. A harmless change takes it the long way,
//! which must give the same.

use goldboard_scoring::{ReadOptions, Scoring};
use proptest::collection::vec;
use proptest::sample::select;

use super::{GOLD, all_counts, bc5cdr, task, with_texts};
use crate::fixture::{Folder, briefs};
use crate::properties::check;

fn result(folder: &Folder) -> String {
    let task = folder.task().unwrap();
    let options = ReadOptions::default();
    match task.score(&folder.run(), &options).unwrap() {
        Scoring::Rejected(problems) => format!("{:?}", briefs(&problems)),
        Scoring::Scored(report) => {
            let outcomes = task.outcomes(&folder.run(), &options, "mentions").unwrap();
            format!(
                "{:?}",
                (briefs(&report.problems), all_counts(&report), outcomes)
            )
        }
    }
}

#[test]
fn pubtators_rows_are_read_alike() {
    let row = (
        select(
            &[
                "0\t7",
                "15\t29",
                "07\t9",
                "1,000\t1e3",
                "9\t2",
                "\t3",
                "0\t99999999999",
            ][..],
        ),
        select(
            &[
                "Velorin",
                "",
                " Velorin",
                "\"Velorin\"",
                "a\"b",
                "Ｖelorin",
                "'x'",
                "a|t|b",
            ][..],
        ),
        select(&["Chemical", "Disease", "disease ", "", "X"][..]),
        select(
            &[
                "",
                "\t",
                "\tC000001",
                "\tD1|D2",
                "\tD1|t|x",
                "\t'D1'",
                "\tD1\tx",
                "\tD1\r",
            ][..],
        ),
    );
    check(300, vec(row, 1..4), |rows| {
        let [usual, other] = ["", " "].map(|blank| {
            let rows = (rows.iter()).map(|(span, text, label, ids)| {
                format!("70001{blank}\t{span}\t{text}\t{label}{ids}\n")
            });
            result(&bc5cdr(format!(
                "70002|t|Zanate is safe.\n{}{GOLD}",
                String::from_iter(rows)
            )))
        });
        assert_eq!(usual, other);
    });
}

#[test]
fn tagged_tokens_are_read_alike() {
    let token = (
        select(
            &[
                "a",
                "longer-than-eight",
                "é",
                "a\u{a0}b",
                "\"",
                "\"\"\"\"",
                "#",
                "-X-",
                "-",
                "\u{feff}a",
            ][..],
        ),
        select(&["O", "O", "B-X", "I-X", "I-x", "E-X", "S-Y", "B-X|B-Y", "o"][..]),
        select(&["\n", "\n", "\r\n", "\n\n"][..]),
    );
    check(
        300,
        (vec(token, 1..12), select(&["\t", " "][..])),
        |(tokens, separator)| {
            let [usual, other] = ["", " "].map(|blank| {
                let lines = (tokens.iter())
                    .map(|(token, tag, end)| format!("{token}{separator}{tag}{blank}{end}"));
                let plain = format!("word{separator}B-X{blank}\n").repeat(20);
                format!("{plain}{}{plain}", String::from_iter(lines))
            });
            let gold = other.replace("|B-Y", "");
            let [usual, other] =
                [usual, other].map(|run| result(&task("preset = 'conll'", &gold, run)));
            assert_eq!(usual, other);
        },
    );
}

#[test]
fn biocs_annotations_are_read_alike() {
    let parts = [
        "<infon key='type'>Chemical</infon>",
        "<infon key=\"type\"> Disease </infon>\n",
        "<infon key='MESH'>C000001</infon>",
        "<infon key='ME&#83;H'>D1</infon>",
        "<location offset='0' length='7'/>",
        "\n<location offset=\"8\" length='6' />",
        "<location offset='x' length=''/>",
        "<text>Velorin</text>",
        "<text>Vel&amp;<i>é</i></text>",
        "<text>a\nb</text>",
        "</relation>",
    ];
    check(
        300,
        vec(vec(select(parts.to_vec()), 0..4), 1..4),
        |annotations| {
            let [usual, other] = [" ", "  "].map(|blank| {
                let each = annotations.iter().map(|own| {
                    format!(
                        "<annotation{blank}id='1'>{}{}{}</annotation>\n",
                        parts[0],
                        parts[4],
                        own.concat()
                    )
                });
                let run = format!(
                    "<collection><document><id>70002</id></document><document><id>70001</id>\
                 <passage><offset>0</offset>{}</passage></document></collection>",
                    String::from_iter(each)
                );
                result(&task("preset = 'bc5cdr'", with_texts(GOLD), run))
            });
            assert_eq!(usual, other);
        },
    );
}
