//! BioC XML that is long enough to be parsed in blocks, on several cores.

use goldboard_scoring::{Limits, ReadOptions};

use super::{counts, error_of, problems_of, task};
use crate::fixture::{Folder, rejected};
use crate::pack::gzip;

const DOCUMENTS: usize = 8000;

/// Document N is on line N + 1. `change` may rewrite it.
fn collection(change: impl Fn(usize, String) -> String) -> String {
    let documents = (1..=DOCUMENTS).map(|id| {
        let document = format!(
            "<document><id>{id}</id><passage><offset>0</offset><text> Naïve &amp; gout</text>\
             <annotation id='1'><infon key='type'>Disease</infon><infon key='MESH'>D1</infon>\
             <location offset='9' length='4'/><text>gout</text></annotation></passage></document>"
        );
        change(id, document) + "\r\n"
    });
    format!(
        "<collection>\n{}</collection>\n",
        String::from_iter(documents)
    )
}

fn folder(run: impl AsRef<[u8]>) -> Folder {
    let gold = collection(|_, document| document);
    task("preset = 'bc5cdr'\nmeasures = ['mentions']", gold, run)
}

fn with_one_changed(at: usize, from: &str, to: &str) -> Folder {
    folder(collection(|id, document| match id == at {
        true => document.replace(from, to),
        false => document,
    }))
}

#[test]
fn problems_have_their_lines_wherever_they_stand() {
    for at in [1, 2, 700, 7000, DOCUMENTS] {
        let line = at as u64 + 1;
        let misspelled = with_one_changed(at, ">gout<", ">goat<");
        assert_eq!(
            problems_of(&misspelled),
            [format!("warning text-mismatch x1 @{line}")]
        );
        let error = error_of(&with_one_changed(at, "</passage>", "</pass>"));
        assert_eq!((&*error.code, error.line), ("bad-xml", Some(line)));
    }
}

#[test]
fn an_end_of_a_document_in_a_comment_ends_nothing() {
    let comment = format!("<!--{}--><passage>", "</document>".repeat(30_000));
    for at in [2, 6000] {
        let report = with_one_changed(at, "<passage>", &comment).report();
        assert_eq!(counts(&report, "mentions"), [DOCUMENTS as u64, 0, 0]);
    }
}

#[test]
fn documents_may_go_on_in_another_collection() {
    let next = "</document></collection><collection>";
    let report = with_one_changed(5000, "</document>", next).report();
    assert_eq!(counts(&report, "mentions"), [DOCUMENTS as u64, 0, 0]);
}

#[test]
fn a_late_document_is_held_to_the_limits() {
    let padded = format!("{}<passage>", " ".repeat(500_000));
    let folder = with_one_changed(7000, "<passage>", &padded);
    assert_eq!(
        counts(&folder.report(), "mentions"),
        [DOCUMENTS as u64, 0, 0]
    );
    let mut limits = Limits::default();
    limits.line_bytes = 400_000;
    let mut options = ReadOptions::default();
    options.limits = limits;
    let error = rejected(folder.score_with(&options));
    assert_eq!((&*error.code, error.line), ("line-too-long", Some(7001)));

    let deep = format!("{}{}<passage>", "<a>".repeat(31), "</a>".repeat(31));
    assert_eq!(
        error_of(&with_one_changed(7000, "<passage>", &deep)).code,
        "nested-too-deep"
    );
}

#[test]
fn a_file_that_ends_early_is_refused() {
    let whole = collection(|_, document| document);
    let cut = whole.rfind("<annotation").unwrap();
    assert_eq!(error_of(&folder(&whole[..cut])).code, "cut-off-xml");
    let packed = gzip(whole.as_bytes());
    let error = error_of(&folder(&packed[..packed.len() * 9 / 10]));
    assert_ne!(error.code, "cut-off-xml", "the archive is what is broken");
}
