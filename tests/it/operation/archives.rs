//! Archives that point outside themselves, on each route that unpacks one.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::support::*;
use crate::server::gold::VERSIONS;

/// A zip of `files`, in which the one whose name ends with `linked` is a link to `target`.
fn with_link(files: &[(String, String)], linked: &str, target: &std::path::Path) -> Vec<u8> {
    let (mut zip, options) = (
        zip::ZipWriter::new(Cursor::new(Vec::new())),
        SimpleFileOptions::default(),
    );
    for (name, text) in files {
        if name.ends_with(linked) {
            zip.add_symlink(name, target.to_str().unwrap(), options)
                .unwrap();
        } else {
            zip.start_file(name, options).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn no_archive_writes_or_reads_outside_itself() {
    let (site, admin) = Site::with_phase(FULL);
    let team = site.team("a");
    let exported = Vec::from_iter(unzip(&admin.get(&format!("{C}/export")).bytes));
    let gold = [("relations.tsv".to_owned(), run(POOR))];
    let (outside, written) = (
        site.folder.path().join("outside"),
        site.folder.path().join("written"),
    );
    std::fs::write(&outside, run(BEST)).unwrap();
    let files = site.stored_files();

    let import =
        |archive: Vec<u8>| admin.upload("/api/v1/imports", "file", archive, &[("slug", "copy")]);
    let load = |archive: Vec<u8>| admin.upload(VERSIONS, "archive", archive, &[]);
    for path in [
        "../../../written",
        "a/../../../../written",
        "..\\..\\..\\written",
    ] {
        let with_escape =
            |files: &[(String, String)]| zip([files, &[(path.into(), run(BEST))]].concat());
        assert_says(
            &import(with_escape(&exported)).expect(422).text(),
            "leads outside",
        );
        load(with_escape(&gold)).expect(422);
    }
    assert_says(
        &import(with_link(&exported, "relations.tsv", &outside))
            .expect(422)
            .text(),
        "link",
    );
    load(with_link(&gold, "relations.tsv", &outside)).expect(422);
    assert_eq!(site.stored_files(), files);

    let linked = with_link(&gold, "relations.tsv", &outside);
    assert_eq!(team.score(&linked)["status"], "rejected");
    team.upload(&format!("{P}/batches"), "file", linked, &[])
        .expect(422);
    for path in ["../../../written", written.to_str().unwrap()] {
        let archive = zip([(path, run(BEST))]);
        assert!(team.submit(&archive).status < 500);
        assert!(
            team.upload(&format!("{P}/batches"), "file", &archive, &[])
                .status
                < 500
        );
        assert!(import(archive).status < 500);
    }
    assert!(!written.exists());
}

#[test]
fn an_import_that_unpacks_to_too_much_is_refused() {
    let site = Site::start(&[
        "--max-unpacked-size",
        "100kB",
        "--max-archive-entries",
        "20",
    ]);
    let admin = site.person_with("admin", &["--admin"]);
    let import = |archive| {
        admin
            .upload("/api/v1/imports", "file", archive, &[])
            .expect(422)
            .text()
    };
    assert_says(
        &import(zip([("a", [0; 60_000]), ("b", [0; 60_000])])),
        "more than 100 kB",
    );
    assert_says(
        &import(zip((0..21).map(|name| (name.to_string(), "")))),
        "more than 20 entries",
    );
    assert_eq!(site.stored_files(), 0);
}
