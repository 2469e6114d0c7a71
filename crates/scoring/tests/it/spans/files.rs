//! Every format, saved in every ordinary way, gives the same scores.

use std::fs;

use goldboard_scoring::{Limits, ReadOptions, Scoring, Severity, Source};
use serde_json::json;

use super::render::{
    bioc_documents, bioc_json, bioc_xml, brat, brat_zip, lines, span_objects, span_table,
};
use super::{COUNTS, GOLD, RUN, all_counts, bc5cdr, counts, error_of, task, with_texts};
use crate::fixture::{Folder, scored};
use crate::pack::{gzip, tar, utf16, xlsx, zip};

type Render = fn(&str) -> String;

/// The formats that hold texts, mentions and relations in one file.
const WHOLE: [(&str, Render); 6] = [
    ("PubTator", with_texts),
    ("BioC XML", bioc_xml),
    ("BioC JSON", bioc_json),
    ("BioC JSON Lines", |rows| lines(&bioc_documents(rows))),
    ("a list of BioC documents", |rows| {
        json!(bioc_documents(rows)).to_string()
    }),
    ("a list of BioC collections", |rows| {
        format!("[{}]", bioc_json(rows))
    }),
];

fn ways_to_save(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let latin = encoding_rs::WINDOWS_1252.encode(text).0;
    let wrapped = [
        ("out/README.md", "x"),
        ("__MACOSX/._a", "x"),
        ("out/.DS_Store", "x"),
        ("out/a.txt", text),
    ];
    vec![
        ("as it is", text.into()),
        ("a byte-order mark", format!("\u{feff}{text}").into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("no final newline", text.trim_end().into()),
        (
            "blank lines",
            format!("\n{}", text.replace('\n', "\n\n")).into(),
        ),
        (
            "UTF-16",
            utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
        ),
        ("Windows-1252", latin.into_owned()),
        ("gzip", gzip(text)),
        ("zip", zip(&wrapped)),
        ("tar.gz", gzip(tar(&wrapped))),
    ]
}

#[track_caller]
fn assert_clean(folder: &Folder, expected: &[(&str, [u64; 3])], case: &str) {
    let Scoring::Scored(report) = folder.score() else {
        panic!("{case}: {:?}", error_of(folder));
    };
    let found = all_counts(&report);
    assert!(
        expected.iter().all(|each| found.contains(each)),
        "{case}: {found:?}"
    );
    let doubts = report
        .problems
        .iter()
        .filter(|problem| problem.severity != Severity::Note);
    let doubts: Vec<_> = doubts
        .filter(|problem| problem.code != "unanswered-measures")
        .collect();
    assert!(doubts.is_empty(), "{case}: {doubts:?}");
}

#[test]
fn gold_and_run_may_be_in_any_two_formats() {
    for (gold_format, gold) in WHOLE {
        for (run_format, run) in WHOLE {
            let folder = task("preset = 'bc5cdr'", gold(GOLD), run(RUN));
            assert_clean(&folder, &COUNTS, &format!("{run_format} on {gold_format}"));
        }
        let folder = task("preset = 'bc5cdr'", gold(GOLD), brat_zip(RUN));
        assert_clean(&folder, &COUNTS, &format!("brat on {gold_format}"));
    }
}

#[test]
fn every_way_of_saving_a_run_or_the_gold_gives_the_same_scores() {
    for (format, render) in WHOLE {
        for (way, run) in ways_to_save(&render(RUN)) {
            assert_clean(&bc5cdr(run), &COUNTS, &format!("a run in {format}, {way}"));
        }
        for (way, gold) in ways_to_save(&render(GOLD)) {
            let folder = task("preset = 'bc5cdr'", gold, RUN);
            assert_clean(&folder, &COUNTS, &format!("gold in {format}, {way}"));
        }
    }
}

#[test]
fn tables_of_mentions_come_in_every_form() {
    let table = span_table(RUN);
    let quoted = |separator: &str| -> String {
        let line =
            |line: &str| format!("\"{}\"\n", line.replace('\t', &format!("\"{separator}\"")));
        table.lines().map(line).collect()
    };
    let reversed = table
        .lines()
        .map(|line| line.rsplit('\t').collect::<Vec<_>>().join("\t") + "\n");
    let indexed = table.lines().zip(-1..).map(|(line, at)| match at {
        -1 => format!("\t{line}\n"),
        _ => format!("{at}\t{line}\n"),
    });
    let marked = table
        .lines()
        .skip(1)
        .zip(1..)
        .map(|(line, at)| line.replacen('\t', &format!("\tT{at}\t"), 1) + "\n");
    let marked: String = marked.collect();
    let objects = span_objects(RUN);
    let mut forms = ways_to_save(&table);
    forms.extend([
        ("no header", table.split_once('\n').unwrap().1.into()),
        ("commas", table.replace('\t', ",").into()),
        ("quotes and semicolons", quoted(";").into()),
        ("another order", reversed.collect::<String>().into()),
        ("an index", indexed.collect::<String>().into()),
        ("a title", format!("Our best run\n# seed 7\n{table}").into()),
        ("file names", table.replace("70001\t", "70001.txt\t").into()),
        ("floats", table.replace("\t46\t71", "\t46.0\t71.0").into()),
        ("lower case", table.replace("Disease", "disease").into()),
        (
            "DisTEMIST",
            format!("filename\tmark\tlabel\toff0\toff1\tspan\tcode\n{}", marked).into(),
        ),
        (
            "a line break in a text",
            table
                .replace(
                    "renal and hepatic failure",
                    "\"renal and\nhepatic failure\"",
                )
                .into(),
        ),
        ("DisTEMIST with no header", marked.into()),
        ("xlsx", xlsx(&[&table])),
        ("JSON", json!(objects).to_string().into()),
        ("JSON Lines", lines(&objects).into()),
    ]);
    for (way, run) in forms {
        assert_clean(&bc5cdr(run), &COUNTS[1..], way);
    }
}

#[test]
fn pubtator_rows_are_read_however_they_are_written() {
    let backwards = with_texts(RUN);
    let backwards: String = backwards
        .lines()
        .rev()
        .map(|line| format!("{line}\n"))
        .collect();
    let forms = [
        ("no texts", RUN.to_owned()),
        ("a confidence", RUN.replace('\n', "\t1.25\n")),
        ("trailing tabs", with_texts(RUN).replace('\n', "\t\t\n")),
        ("spaces around fields", RUN.replace('\t', " \t ")),
        ("runs of spaces", RUN.replace('\t', "    ")),
        ("single spaces", with_texts(RUN).replace('\t', " ")),
        ("commas", with_texts(RUN).replace('\t', ",")),
        (
            "a title and a comment",
            format!("Team 7\n# run 2\n{}", with_texts(RUN)),
        ),
        (
            "other spellings",
            RUN.replace("70001", "PMID:70001")
                .replace("CID", "cid")
                .replace("MESH:D", "MeSH:d"),
        ),
        (
            "the disease first",
            RUN.replace("C000001\tD000011", "D000011\tMESH:C000001"),
        ),
        ("any order", backwards),
        (
            "full-width forms",
            RUN.replace('7', "７").replace('D', "Ｄ"),
        ),
        ("everything twice", with_texts(RUN).repeat(2)),
        ("xlsx", String::new()),
    ];
    for (way, run) in forms {
        let run = if way == "xlsx" {
            xlsx(&[&with_texts(RUN)])
        } else {
            run.into()
        };
        assert_clean(&bc5cdr(run), &COUNTS, way);
    }
}

#[test]
fn a_long_table_keeps_the_codes_after_texts_with_line_breaks() {
    let rows = |text: &str| {
        let rows = (0..3000).map(|at| format!("d\tA\t{at}\t{}\t{text}\tC{at}\n", at + 191));
        span_table("") + &rows.collect::<String>()
    };
    let broken = format!("\"{}end\"", "aaaaaaaaaaaaaaaaaa\n".repeat(10));
    let report = task("preset = 'bsc-spans'", rows(""), rows(&broken)).report();
    assert_eq!(counts(&report, "linked"), [3000, 0, 0]);
}

#[test]
fn a_pubtator_row_needs_no_id() {
    let report =
        bc5cdr("70001\t0\t7\tVelorin\tChemical\n70001\t78\t85\tvelorin\tChemical\t\n").report();
    assert_eq!(counts(&report, "mentions"), [2, 0, 5]);
    assert_eq!(counts(&report, "concepts"), [0, 0, 6]);
}

#[test]
fn relations_alone_come_as_rows_or_json() {
    let rows = "70001\tCID\tC000001\tD000011\n70001\tCID\tC000001\tD000013\n";
    let object = |id| json!({"pmid": 70001, "type": "CID", "chemical": "C000001", "disease": id});
    let headed = format!("pmid,type,entity1,entity2\n{}", rows.replace('\t', ","));
    for run in [
        rows.to_owned(),
        headed,
        lines(&["D000011", "D000013"].map(object)),
    ] {
        assert_eq!(
            counts(&bc5cdr(&run).report(), "relations"),
            [1, 1, 1],
            "{run}"
        );
    }
}

#[test]
fn brat_comes_as_a_folder_or_packed() {
    let folder = task("preset = 'brat'", "", brat_zip(RUN));
    let write = |name: &str, rows| {
        fs::remove_file(folder.file(name)).unwrap();
        fs::create_dir_all(folder.file(name).join("inner")).unwrap();
        fs::write(
            folder.file(name).join("annotation.conf"),
            "[entities]\nDisease\n",
        )
        .unwrap();
        for (file, text) in brat(rows) {
            let text = if file.ends_with(".ann") {
                text.replace('\n', "\r\n")
            } else {
                text
            };
            fs::write(folder.file(name).join("inner").join(file), text).unwrap();
        }
    };
    let expected = [
        COUNTS[1],
        COUNTS[2],
        ("linked", [2, 4, 4]),
        ("relations", [0, 2, 2]),
    ];
    write("gold", GOLD);
    assert_clean(&folder, &expected, "a zip");
    write("run", RUN);
    assert_clean(&folder, &expected, "a folder");

    let single = Source::new(folder.file("run/inner/70002.ann"));
    let report = scored(
        folder
            .task()
            .unwrap()
            .score(&single, &ReadOptions::default())
            .unwrap(),
    );
    assert_eq!(counts(&report, "mentions"), [1, 0, 6]);
}

#[cfg(unix)]
#[test]
fn a_link_cannot_lead_out_of_a_folder() {
    let folder = task("preset = 'brat'", "", "");
    fs::remove_file(folder.file("gold")).unwrap();
    fs::create_dir(folder.file("gold")).unwrap();
    std::os::unix::fs::symlink(folder.file("texts"), folder.file("gold/1.txt")).unwrap();
    assert_eq!(folder.task_error().code, "path-outside-folder");
}

#[test]
fn a_file_for_each_document_is_one_run_and_two_runs_are_not() {
    let documents = bioc_documents(RUN);
    let names = ["70001_v1.json", "70002_v1.json", "70003_v1.json"];
    let files: Vec<_> = names
        .into_iter()
        .zip(documents.iter().map(|it| it.to_string()))
        .collect();
    assert_clean(&bc5cdr(zip(&files)), &COUNTS, "a file each");

    let two = bc5cdr(zip(&[("a.txt", with_texts(RUN)), ("b.xml", bioc_xml(RUN))]));
    assert!(error_of(&two).message.ends_with("a.txt, b.xml."));
    let parts = scored(two.score_with(&ReadOptions::default().parts(true)));
    assert_eq!(all_counts(&parts), COUNTS);

    let line = "T1\tChemical 0 7\tVelorin\n";
    let folders = bc5cdr(zip(&[("a/70001.ann", line), ("b/70001.ann", line)]));
    assert_eq!(error_of(&folders).code, "several-files");
}

#[test]
fn notes_beside_the_gold_are_not_a_document() {
    let gold = zip(&[
        ("gold.txt", with_texts(GOLD)),
        ("notes.txt", "Checked twice.".to_owned()),
    ]);
    let folder = task(
        "preset = 'bc5cdr'",
        gold,
        RUN.to_owned() + "notes\t0\t7\tChecked\tDisease\n",
    );
    assert_eq!(all_counts(&folder.report()), COUNTS);
}

#[test]
fn xml_on_one_line_or_in_another_encoding_is_read() {
    let padding = format!("<!--{}-->", "é".repeat(700)).repeat(100);
    let xml = bioc_xml(RUN)
        .replace('\n', "")
        .replace("<document>", &format!("{padding}<document>"));
    let mut limits = Limits::default();
    limits.line_bytes = 2000;
    let report = scored(bc5cdr(xml).score_with(&ReadOptions::new(limits)));
    assert_eq!(
        (all_counts(&report), report.problems.len()),
        (COUNTS.into(), 0)
    );

    let declared = |name| bioc_xml(RUN).replace("UTF-8", name);
    let latin = encoding_rs::WINDOWS_1252
        .encode(&declared("ISO-8859-1"))
        .0
        .into_owned();
    assert_clean(&bc5cdr(latin), &COUNTS, "Latin-1");
    assert_clean(
        &bc5cdr(utf16(&declared("UTF-16"), u16::to_be_bytes)),
        &COUNTS,
        "UTF-16",
    );
}
