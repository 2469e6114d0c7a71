//! Archives with more than one run, and files that are no run at all.

use goldboard_scoring::{ReadOptions, Source};

use super::fixture::{
    COUNTS, ENTITIES, Folder, RUN, TEXTS, brief, briefs, counts, error_of, rejected, report_of,
    scored,
};
use super::pack::{gzip, tar, xlsx, zip};

fn halves() -> (&'static str, &'static str) {
    RUN.split_at(RUN.find("30000004").unwrap())
}

#[test]
fn several_runs_are_rejected_by_name_unless_they_are_parts() {
    let (first, second) = halves();
    let files = [("runs/a.tsv", first), ("runs/b.tsv", second)];
    for (packed, names) in [
        (zip(&files), "runs/a.tsv, runs/b.tsv"),
        (gzip(tar(&files)), "runs/a.tsv, runs/b.tsv"),
        (xlsx(&[first, second]), "Sheet1, Sheet2"),
    ] {
        let folder = Folder::new().with("run", packed);
        let error = rejected(folder.score());
        assert_eq!(brief(&error), "error several-files x2");
        assert!(error.message.contains(names), "{error}");
        assert_eq!(
            counts(&scored(
                folder.score_with(&ReadOptions::default().parts(true))
            )),
            COUNTS
        );
    }
}

#[test]
fn a_part_that_cannot_be_read_is_never_dropped_silently() {
    let folder = Folder::new().with(
        "run",
        zip(&[("part-0", RUN), ("part-1", "Killed\n"), ("part-2", "")]),
    );
    let report = scored(folder.score_with(&ReadOptions::default().parts(true)));
    assert_eq!(briefs(&report.problems), ["warning ignored-files x1"]);
    assert!(report.problems[0].message.contains("part-1"));
}

#[test]
fn other_files_beside_the_run_are_noted() {
    let report = report_of(zip(&[
        ("entities.tsv", ENTITIES),
        ("paper.pdf", "%PDF-1.7"),
        ("run.tsv", RUN),
    ]));
    assert_eq!(
        (counts(&report), briefs(&report.problems)),
        (COUNTS, vec!["note ignored-files x2".to_owned()])
    );
    assert_eq!(
        error_of(zip(&[("a.pdf", "%PDF-1.7"), ("b.txt", "Hello")])).code,
        "no-usable-file"
    );
}

#[test]
fn a_file_that_may_be_the_real_run_is_not_ignored_quietly() {
    let broken = "12488248\tINHIBITOR\tArg1:T1\n";
    for files in [
        [("example.tsv", RUN), ("ours", "Killed")],
        [("sample_submission.tsv", RUN), ("run.tsv", "")],
        [("a.tsv", RUN), ("predictions.txt", "Killed")],
        [("a.tsv", RUN), ("b.tsv", broken)],
        [("b.json", "[{\"paper\": 1}]"), ("a.tsv", RUN)],
        [("a.tsv", RUN), ("b", "ARROW1")],
    ] {
        let problems = report_of(zip(&files)).problems;
        assert_eq!(briefs(&problems), ["warning ignored-files x1"], "{files:?}");
        assert!(
            files
                .iter()
                .all(|(name, _)| problems[0].message.contains(name))
        );
    }
    let clutter = [
        ("run.tsv", RUN),
        ("predict.py", "print()"),
        ("config.json", "{}"),
        ("abstracts.tsv", TEXTS),
    ];
    assert_eq!(
        briefs(&report_of(zip(&clutter)).problems),
        ["note ignored-files x3"]
    );
}

#[test]
fn a_problem_in_an_archive_names_the_file_inside() {
    let error = error_of(zip(&[(
        "team/run.tsv",
        "12488248\tINHIBITOR\tArg1:T1\n".repeat(3),
    )]));
    assert_eq!(brief(&error), "error missing-column x3 @1");
    assert_eq!(error.file.as_deref(), Some("run/team/run.tsv"));
}

#[test]
fn a_line_of_a_sheet_is_its_row() {
    let error = error_of(xlsx(&[&format!(
        "\n\n{RUN}\n12488248\tINHIBITOR\t\tArg2:T3"
    )]));
    assert_eq!(
        (brief(&error).as_str(), error.file.as_deref()),
        ("error missing-column x1 @11", Some("run/Sheet1"))
    );
}

#[test]
fn the_wrong_kind_of_file_is_called_what_it_is() {
    let word = zip(&[("word/document.xml", "<w/>")]);
    let cases: [(&[u8], &str); 9] = [
        (b"%PDF-1.7\n", "a PDF"),
        (b"\x89PNG\r\n\x1a\n", "a PNG image"),
        (b"\xff\xd8\xff\xe0", "a JPEG image"),
        (b"\n<!DOCTYPE html><title>404</title>", "an HTML page"),
        (
            b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
            "a Git LFS pointer",
        ),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "xls"),
        (b"7z\xbc\xaf\x27\x1c", "7-Zip"),
        (&[0; 300], "binary data"),
        (&word, "a Word document"),
    ];
    for (bytes, what) in cases {
        for packed in [bytes.to_vec(), gzip(bytes), zip(&[("run.tsv", bytes)])] {
            let error = error_of(&packed);
            assert!(
                error.code == "wrong-file-type" && error.message.contains(what),
                "{error}"
            );
        }
        assert!(
            Folder::new()
                .with("gold", bytes)
                .task_error()
                .message
                .contains(what)
        );
    }
}

#[test]
fn an_archive_cut_off_anywhere_is_rejected() {
    let task = Folder::new().task().unwrap();
    let mut folder = Folder::new();
    let plain_tar = tar(&[("run", RUN)]);
    // Past the member's last block, a tar holds only padding.
    for (whole, step) in [
        (gzip(RUN), 1),
        (zip(&[("run", RUN)]), 1),
        (gzip(&plain_tar), 1),
        (xlsx(&[RUN]), 97),
        (plain_tar[..1024].to_vec(), 7),
    ] {
        let from = if whole.starts_with(b"run") { 263 } else { 4 };
        for length in (from..whole.len()).step_by(step) {
            folder = folder.with("run", &whole[..length]);
            let error = rejected(task.score(&folder.run(), &ReadOptions::default()).unwrap());
            assert_eq!(
                error.code,
                "damaged-archive",
                "{length} of {}: {error}",
                whole.len()
            );
        }
    }
}

#[test]
fn a_failed_checksum_is_rejected() {
    let mut packed = gzip(tar(&[("run", RUN)]));
    let checksum = packed.len() - 8;
    packed[checksum] ^= 1;
    assert_eq!(error_of(packed).code, "damaged-archive");
}

#[test]
fn nothing_is_no_predictions() {
    for text in [
        "",
        "\n\n",
        "\u{feff}",
        "pmid\ttype\targ1\targ2\n",
        "# to do\n",
        "[]",
    ] {
        for packed in [text.into(), gzip(text), zip(&[("run.tsv", text)])] {
            assert_eq!(error_of(packed).code, "no-predictions", "{text:?}");
        }
    }
    assert_eq!(error_of(xlsx(&[""])).code, "no-predictions");
    assert_eq!(
        error_of(zip(&[("README.md", "Hello")])).code,
        "no-predictions"
    );
}

#[test]
fn a_file_that_is_not_there_is_the_machines_fault() {
    let folder = Folder::new();
    let scoring = folder
        .task()
        .unwrap()
        .score(&Source::new(folder.file("absent")), &ReadOptions::default());
    assert_eq!(scoring.unwrap_err().kind(), std::io::ErrorKind::NotFound);
}

#[test]
fn utf16_with_no_mark_is_refused_with_the_cause() {
    let unmarked = &super::pack::utf16(super::fixture::RUN, u16::to_le_bytes)[2..];
    let problem = super::fixture::error_of(unmarked);
    assert_eq!(problem.code, "wrong-file-type");
    assert!(problem.fix.contains("UTF-16 with no byte-order mark"));
}
