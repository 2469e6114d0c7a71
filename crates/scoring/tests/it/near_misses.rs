//! Files that are easy to misread as slightly different ones.

use goldboard_scoring::ReadOptions;

use super::fixture::*;
use super::pack::zip;

#[test]
fn no_id_of_a_list_of_documents_is_lost() {
    let lists = [
        ("12488248\t\t9876543\n23000001\n", "error joined-rows x1 @1"),
        (
            "PMID:12488248\tPMID:9876543\nPMID:23000001\n",
            "error joined-rows x1 @1",
        ),
        (
            "PMIDs: 12488248\n9876543\n23000001\n",
            "error bad-document-id x1 @1",
        ),
    ];
    for (list, expected) in lists {
        assert_eq!(
            brief(&Folder::new().with("documents", list).task_error()),
            expected,
            "{list}"
        );
    }
}

#[test]
fn a_list_of_documents_may_have_a_shuffled_index_or_further_columns() {
    let lists = [
        ",0\n17,12488248\n3,9876543\n540,23000001\n",
        "\"x\"\n\"2\" 12488248\n\"5\" 9876543\n\"9\" 23000001\n",
        "12488248\tJ Test\t2003\n9876543\tJ Test\t1998\n23000001\tJ Test\t2012\n",
    ];
    for list in lists {
        assert_eq!(
            counts(&Folder::new().with("documents", list).report()),
            COUNTS,
            "{list}"
        );
    }
}

#[test]
fn marks_extra_columns_and_repeated_headers_change_nothing() {
    let numbered = |rows: &[&str]| format!("0\t1\t2\t3\n{}\n", rows.join("\n"));
    let rows: Vec<_> = RUN.lines().collect();
    let runs = [
        RUN.replace("12488248", "'12488248"),
        RUN.replace('\n', "\t0.93\tE2\tP450\n"),
        numbered(&rows[..3]) + &numbered(&rows[3..]),
    ];
    for run in runs {
        assert_eq!(counts(&report_of(&run)), COUNTS, "{run}");
    }
    assert_eq!(error_of("0\t1\t2\t3\n").code, "no-predictions");
}

#[test]
fn no_part_is_dropped_in_silence() {
    let (first, second) = RUN.split_at(RUN.find("30000004").unwrap());
    let parts = ReadOptions::default().parts(true);
    let archive = zip(&[
        ("a.tsv", first),
        ("license_b.tsv", second),
        ("LICENSE.txt", second),
    ]);
    assert_eq!(
        counts(&scored(
            Folder::new().with("run", archive).score_with(&parts)
        )),
        COUNTS
    );

    let mut workbook = rust_xlsxwriter::Workbook::new();
    for (hidden, rows) in [(false, first), (true, second)] {
        let sheet = workbook.add_worksheet().set_hidden(hidden);
        for (row, line) in (0..).zip(rows.lines()) {
            sheet.write_row(row, 0, line.split('\t')).unwrap();
        }
    }
    let report = scored(
        Folder::new()
            .with("run", workbook.save_to_buffer().unwrap())
            .score_with(&parts),
    );
    let ignored = report
        .problems
        .iter()
        .find(|problem| problem.code == "ignored-files")
        .unwrap();
    assert!(
        brief(ignored).starts_with("warning")
            && ignored.message.contains("Sheet2 (a hidden sheet)")
    );
}
