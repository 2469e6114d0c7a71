//! Past a limit, a file is rejected with the limit stated. Up to it, it is read.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use goldboard_scoring::{Limits, ReadOptions, Scoring, Task};

use super::fixture::{COUNTS, Folder, RUN, brief, counts, error_of, rejected, report_of, scored};
use super::pack::{gzip, tar, xlsx, zip};

fn score(run: impl AsRef<[u8]>, set: impl Fn(&mut Limits)) -> Scoring {
    let mut limits = Limits::default();
    set(&mut limits);
    Folder::new()
        .with("run", run)
        .score_with(&ReadOptions::new(limits))
}

#[track_caller]
fn assert_refused(scoring: Scoring, code: &str, limit: &str) {
    let error = rejected(scoring);
    assert!(
        error.code == code && error.message.contains(limit),
        "{error}"
    );
}

#[test]
fn size() {
    assert!(Limits::default().file_bytes >= 2 << 30);
    assert_eq!(
        counts(&scored(
            score(RUN, |limits| limits.file_bytes = RUN.len() as u64)
        )),
        COUNTS
    );
    assert_refused(
        score(RUN, |limits| limits.file_bytes = 100),
        "file-too-large",
        "100 bytes",
    );
}

#[test]
fn unpacked_size() {
    let big = RUN.repeat(1000);
    for packed in [
        gzip(&big),
        zip(&[("run", &big)]),
        gzip(tar(&[("README", big.as_str()), ("run", RUN)])),
        xlsx(&[&big[..50_000]]),
    ] {
        assert_refused(
            score(packed, |limits| limits.unpacked_bytes = 100_000),
            "unpacked-too-large",
            "100 kB",
        );
    }
    assert_eq!(
        counts(&scored(score(gzip(&big), |limits| limits.unpacked_bytes =
            big.len() as u64))),
        COUNTS
    );
}

#[test]
fn line_length() {
    let longest = RUN.lines().map(str::len).max().unwrap() as u64;
    assert_eq!(
        counts(&scored(score(RUN, |limits| limits.line_bytes = longest))),
        COUNTS
    );
    let long = format!("{}{}\n", RUN.repeat(2000), "x".repeat(5000));
    assert_eq!(
        brief(&rejected(score(long, |limits| limits.line_bytes = 1000))),
        "error line-too-long x1 @14001"
    );
    assert_refused(
        score("x".repeat(4_000_001), |_| {}),
        "line-too-long",
        "4 MB",
    );
    let record = format!("[{{\"pmid\": \"{}\"}}]", "1".repeat(2000));
    assert_refused(
        score(record, |limits| limits.line_bytes = 1000),
        "line-too-long",
        "1 kB",
    );
}

#[test]
fn a_json_array_on_one_line_may_be_longer_than_a_line() {
    let row = r#"{"pmid": 12488248, "type": "INHIBITOR", "arg1": "T1", "arg2": "T3"}"#;
    let report = scored(score(format!("[{}]", [row; 100].join(",")), |limits| {
        limits.line_bytes = 100
    }));
    assert_eq!(counts(&report), [1, 0, 5]);
}

#[test]
fn entries() {
    let files = [("README", ""), ("LICENSE", ""), ("run", RUN)];
    for packed in [zip(&files), tar(&files)] {
        assert_eq!(
            counts(&scored(score(&packed, |limits| limits.archive_entries = 3))),
            COUNTS
        );
        assert_refused(
            score(&packed, |limits| limits.archive_entries = 2),
            "too-many-entries",
            "limit of 2",
        );
    }
}

#[test]
fn nesting() {
    let wrapped = |layers| (0..layers).fold(RUN.as_bytes().to_vec(), |bytes, _| gzip(bytes));
    assert_eq!(counts(&report_of(wrapped(32))), COUNTS);
    assert_refused(score(wrapped(33), |_| {}), "nested-too-deep", "32 levels");
    assert_refused(
        score("[".repeat(100_000), |_| {}),
        "nested-too-deep",
        "32 levels",
    );
    assert_refused(
        score("{\"a\":".repeat(100_000), |_| {}),
        "nested-too-deep",
        "32 levels",
    );
}

#[test]
fn a_workbook_cannot_fill_memory_with_one_cell() {
    let runs = "<r><t>aaaaaaaa</t></r>".repeat(50_000);
    for cell in [
        format!("<v>{}</v>", "1".repeat(1_100_000)),
        format!("<is>{runs}</is>"),
    ] {
        let sheet =
            format!("<worksheet><sheetData><row><c>{cell}</c></row></sheetData></worksheet>");
        let error = error_of(zip(&[
            ("xl/workbook.xml", "<workbook/>"),
            ("xl/worksheets/sheet1.xml", &sheet),
        ]));
        assert_eq!(error.code, "workbook-too-large");
    }
}

#[test]
fn a_workbook_cannot_have_one_part_read_over_and_over() {
    let workbook = |sheets: usize| {
        let sheets: String = (0..sheets)
            .map(|n| format!("<sheet name='{n}' r:id='a'/>"))
            .collect();
        let empty_rows: String = (1..3000).map(|n| format!("<row r='{n}'/>")).collect();
        let link = |kind, target| {
            let kind = format!(
                "http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"
            );
            format!(
                "<Relationships><Relationship Id='a' Type='{kind}' Target='{target}'/></Relationships>"
            )
        };
        zip(&[
            ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
            (
                "xl/_rels/workbook.xml.rels",
                link("worksheet", "worksheets/sheet1.xml"),
            ),
            (
                "xl/workbook.xml",
                format!("<workbook><sheets>{sheets}</sheets></workbook>"),
            ),
            (
                "xl/worksheets/sheet1.xml",
                format!("<worksheet><sheetData>{empty_rows}</sheetData></worksheet>"),
            ),
        ])
    };
    assert_eq!(error_of(workbook(1)).code, "no-predictions");
    assert_refused(
        score(workbook(500), |_| {}),
        "damaged-archive",
        "repeat one another",
    );
}

#[test]
fn a_tar_header_cannot_fill_memory() {
    let name = "n".repeat(2_000_000);
    assert_eq!(error_of(gzip(tar(&[(&name, RUN)]))).code, "damaged-archive");
}

#[test]
fn many_distinct_strangers_make_one_short_problem_each() {
    let strangers: String = (0..3000)
        .map(|n| format!("doc{n}\tTYPE{n}\tT1\tT2\n"))
        .collect();
    let report = report_of(format!("{RUN}{strangers}"));
    assert_eq!((counts(&report), report.problems.len()), (COUNTS, 2));
    for problem in report.problems {
        assert!(
            problem.count == 3000 && problem.examples.len() == 5 && problem.message.len() < 200,
            "{problem}"
        );
    }
}

#[test]
fn invented_entities_are_capped() {
    let invented: String = (10..1_000_100)
        .map(|n| format!("9876543\tAGONIST\tT2\tT{n}\n"))
        .collect();
    assert_refused(
        score(invented, |_| {}),
        "too-many-unknown-entities",
        "1,000,011",
    );
}

#[test]
fn task_files_have_the_same_limits() {
    let mut limits = Limits::default();
    limits.file_bytes = 100;
    let error = Task::load(&Folder::new().spec(), &limits).unwrap_err();
    assert_eq!(error.problems()[0].code, "file-too-large");
}

#[test]
fn an_archive_bomb_is_stopped_long_before_the_unpacked_size() {
    // A README is passed over, which keeps the test quick.
    let bomb = |megabytes: usize| {
        let mut header = tar::Header::new_ustar();
        header.set_path("README").unwrap();
        header.set_size(megabytes as u64 * (1 << 20));
        header.set_cksum();
        let mut padding = GzEncoder::new(Vec::new(), Compression::default());
        padding.write_all(&vec![0; 1 << 20]).unwrap();
        let padding = padding.finish().unwrap().repeat(megabytes);
        [gzip(header.as_bytes()), padding, gzip(tar(&[("run", RUN)]))].concat()
    };
    let error = error_of(bomb(4000));
    assert!(
        error.code == "unpacked-too-large" && error.message.contains("200 times"),
        "{error}"
    );
    assert_eq!(counts(&scored(score(bomb(2), |_| {}))), COUNTS);
    assert_eq!(
        counts(&scored(score(bomb(101), |limits| limits.expansion = 2000))),
        COUNTS
    );
}
