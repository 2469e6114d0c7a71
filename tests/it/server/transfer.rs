//! Competition folders.

use serde_json::json;

use super::support::*;

#[test]
fn an_exported_competition_imports_as_the_same() {
    let top = "summary = 'S'\nregistration = 'open'\nteam_size = 4\naliases = true\noverview = \"Line \\\"one\\\"\\n\\nTwo é\"\n\
               [[fields]]\nkey = 'data'\nlabel = 'External data'\non = 'run'\nkind = 'choice'\noptions = ['none', 'some']";
    let phase = format!(
        "opens = {PAST}\ncloses = {FUTURE}\ntime_zone = 'Asia/Tokyo'\ndisclosure = 'full'\nprivate_percent = 40\nruns = 3\nruns_per_day = 2\n\
         rank_by = 'macro-f1'\ndecimals = 3\nties = 'earliest'\ncounted_run = 'last'\nfiles = ['practice/relations.tsv']\n\
         [[tracks]]\nslug = 'u'\n[[tracks.phases]]\nslug = 'q'\ntask = './test/'"
    );
    let (original, copy) = (Site::start(&[]), Site::start(&[]));
    let admin = original.import(top, &phase);
    let exported = admin.get(&format!("{C}/export")).expect(200).bytes;
    assert_eq!(admin.read(&format!("{C}/gold-sets"))["total"], 1);

    let importer = copy.person_with("admin", &["--may-create"]);
    assert_eq!(
        importer
            .upload("/api/v1/imports", "file", &exported, &[])
            .expect(201)
            .json()["draft"],
        true
    );
    importer.patch(C, json!({"draft": false})).expect(200);
    assert_eq!(
        unzip(&importer.get(&format!("{C}/export")).bytes),
        unzip(&exported)
    );
    let settings = importer.read(P);
    assert_eq!(
        ["time_zone", "closes", "ties"].map(|key| settings[key].as_str().unwrap()),
        ["Asia/Tokyo", FUTURE, "earliest"]
    );
    assert_eq!(settings["files"][2]["name"], "relations.tsv");
    // The same public part, too.
    assert_eq!(
        copy.team("a").score(run(BEST))["measures"],
        original.team("a").score(run(BEST))["measures"]
    );

    assert!(
        importer
            .upload("/api/v1/imports", "file", &exported, &[])
            .refused(422, "invalid")
            .contains("Another competition")
    );
    importer
        .upload("/api/v1/imports", "file", &exported, &[("slug", "again")])
        .expect(201);
}

#[test]
fn a_broken_folder_names_its_fault_and_imports_nothing() {
    let site = Site::start(&[]);
    let faults = [
        (
            "disclosure = 'open'",
            "track 1, phase 1, disclosure: unknown variant `open`",
        ),
        ("run = 5", "unknown field `run`"),
        (
            "opens = 2030-01-01T00:00:00Z\ncloses = 2029-01-01T00:00:00Z",
            "closes: Set the deadline after the opening time",
        ),
        ("measure = 'accuracy'", "Choose a measure from: relations"),
        (
            "files = ['../../secret']",
            "Give a path inside the competition folder",
        ),
        (
            "[[tracks.phases]]\nslug = 'p'\ntask = 'test'",
            "phase 2, slug: Another phase",
        ),
        (
            "[[tracks.phases]]\nslug = 'q'\ntask = 'absent'",
            "“absent” is not in the competition folder",
        ),
    ];
    for (rest, words) in faults {
        let output =
            site.try_admin(&["import", site.write_competition("", rest).to_str().unwrap()]);
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && said.contains(words),
            "{said}"
        );
    }
    assert_eq!(site.visitor().read("/api/v1/competitions")["total"], 0);
}
