//! `task.toml`, and what can be wrong with an organizer's files.

use super::fixture::{COUNTS, DOCUMENTS, ENTITIES, FILES, Folder, GOLD, TEXTS, brief, counts};
use super::pack::utf16;

#[test]
fn entities_may_be_in_any_order_and_of_either_gene_type() {
    let mut rows: Vec<_> = ENTITIES.lines().collect();
    rows.sort_by_key(|row| row.split('\t').nth(1));
    let shuffled = rows
        .join("\n")
        .replacen("\tGENE\t", "\tGENE-Y\t", 2)
        .replacen("\tGENE\t", "\tGENE-N\t", 2);
    for rules in ["", "rules = 'official'"] {
        let report = Folder::new()
            .with_settings(rules)
            .with("entities", &shuffled)
            .report();
        assert_eq!((counts(&report), report.problems.len()), (COUNTS, 0));
    }
}

#[test]
fn quoted_prose_may_run_over_lines() {
    let texts = "pmid,title,abstract\n12488248,One,\"First.\n\nIL-2 rose; see \"\"Methods\"\"\nLast.\"\n40000005,Two,Short.\n";
    let run = "40000005\tAGONIST\tT1\tT2\n";
    let report = Folder::new().with("texts", texts).with("run", run).report();
    assert!(
        report
            .problems
            .iter()
            .any(|problem| problem.code == "unknown-entity")
    );
}

#[test]
fn a_text_needs_a_title_or_an_abstract_but_not_both() {
    for texts in [
        "12488248\t\tFirst.\n40000005\tSecond\n",
        r#"[{"pmid": 12488248, "abstract": "First."}]"#,
    ] {
        assert_eq!(counts(&Folder::new().with("texts", texts).report()), COUNTS);
    }
}

#[test]
fn a_list_of_documents_may_be_a_json_array() {
    let folder = Folder::new().with("documents", r#"[12488248, "9876543", 23000001]"#);
    assert_eq!(counts(&folder.report()), COUNTS);
}

#[test]
fn a_broken_file_breaks_the_task_and_names_the_line() {
    for (file, content, expected) in [
        (
            "gold",
            format!("{GOLD}9876543\tAGONIST\tT2\n"),
            "error missing-column x1 @7",
        ),
        (
            "entities",
            ENTITIES.replacen("12488248", "", 1),
            "error missing-column x1 @1",
        ),
        (
            "texts",
            format!("NaN\tTitle\t{}\n{TEXTS}", "Words. ".repeat(80)),
            "error bad-document-id x1 @1",
        ),
        ("gold", String::new(), "error no-rows x1"),
        (
            "gold",
            "11111111\tAGONIST\tT1\tT2\n".into(),
            "error wrong-split x1",
        ),
        (
            "gold",
            "9876543\tCPR:3\tT2\tT1\n".into(),
            "error no-relations x1",
        ),
        ("gold", ENTITIES.into(), "error bad-entity-id x11 @1"),
        (
            "entities",
            format!("{ENTITIES}9876543\tT9\tGENE\n"),
            "error missing-column x1 @12",
        ),
        (
            "entities",
            ENTITIES.replacen("kinase\n", "kinase\n9876543\tT9\n", 1),
            "error missing-column x1 @5",
        ),
        (
            "entities",
            format!("{ENTITIES}9876543\tT9\tGENE\t9\t3\tx\n"),
            "error bad-offsets x1 @12",
        ),
        (
            "entities",
            format!("{ENTITIES}9876543\tnine\tGENE\t1\t3\tx\n"),
            "error bad-entity-id x1 @12",
        ),
        (
            "entities",
            format!("{ENTITIES}9876543\tT1\tCHEMICAL\t1\t3\tx\n"),
            "error conflicting-entities x1",
        ),
        (
            "entities",
            ENTITIES.replacen('\n', "", 1),
            "error joined-rows x1 @1",
        ),
        (
            "entities",
            "pmid\tid\ttype\tstart\tend\n".into(),
            "error no-rows x1",
        ),
        (
            "documents",
            DOCUMENTS.replace('\n', ","),
            "error joined-rows x1 @1",
        ),
        (
            "documents",
            DOCUMENTS.replace('\n', " "),
            "error joined-rows x1 @1",
        ),
        (
            "documents",
            format!("{DOCUMENTS}3 in all\n"),
            "error bad-document-id x1 @4",
        ),
        (
            "documents",
            format!("{DOCUMENTS}3.00E+07\n"),
            "error rounded-document-id x1 @4",
        ),
        ("documents", "11111111\n".into(), "error wrong-split x1"),
        (
            "texts",
            format!("{TEXTS}50000006\n"),
            "error missing-column x1 @6",
        ),
        (
            "texts",
            "11111111\tOther\tAnother split.\n".into(),
            "error wrong-split x1",
        ),
    ] {
        let error = Folder::new().with(file, &content).task_error();
        assert_eq!(brief(&error), expected, "{content}");
        assert!(error.file.unwrap().ends_with(file));
    }
}

#[test]
fn broken_settings_say_what_is_wrong() {
    for (settings, says) in [
        ("preset = 'drugport'", "no preset named \"drugport\""),
        (
            "preset = 'drugprot'\nrule = 'exact'",
            "line 2: The drugprot preset has no setting rule.",
        ),
        (
            "preset = 'drugprot'\nrules = 'strict'",
            "expected `exact` or `official`",
        ),
        ("preset = 'drugprot'\nlabels = []", "from 1 to 1000 labels"),
        (
            "preset = 'drugprot'\nlabels = ['PART-OF', 'part_of']",
            "read as the same",
        ),
        (
            "preset = 'drugprot'\n[files]\nanswers = 'gold'",
            "unknown variant `answers`",
        ),
        (
            "preset = 'drugprot'\n[files]\ngold = 'gold'",
            "no entities file",
        ),
        (
            "preset = 'drugprot'\n[files]\nentities = 'entities'",
            "no gold file",
        ),
        ("preset = drugprot", "line 1"),
    ] {
        let said = Folder::new()
            .with("task.toml", settings)
            .task()
            .unwrap_err()
            .to_string();
        assert!(said.contains(says), "{said}");
    }
}

#[test]
fn settings_may_be_saved_on_windows() {
    let text = format!(
        "\u{feff}preset = 'drugprot'{}",
        FILES.replace("'gold'", r"'.\gold'")
    )
    .replace('\n', "\r\n");
    for bytes in [text.clone().into_bytes(), utf16(&text, u16::to_le_bytes)] {
        assert_eq!(
            counts(&Folder::new().with("task.toml", bytes).report()),
            COUNTS
        );
    }
}

#[test]
fn paths_stay_inside_the_folder() {
    let other = Folder::new();
    let naming = |path: &str| {
        format!(
            "preset = 'drugprot'{}",
            FILES.replace("'gold'", &format!("'{path}'"))
        )
    };
    for path in [
        "../gold",
        "a/../../gold",
        other.file("gold").to_str().unwrap(),
    ] {
        assert_eq!(
            Folder::new()
                .with("task.toml", naming(path))
                .task_error()
                .code,
            "path-outside-folder"
        );
    }
    #[cfg(unix)]
    for (target, path) in [
        (other.file("gold"), "link"),
        (other.path().to_owned(), "link/gold"),
    ] {
        let folder = Folder::new().with("task.toml", naming(path));
        std::os::unix::fs::symlink(target, folder.file("link")).unwrap();
        assert_eq!(folder.task_error().code, "path-outside-folder");
    }
}
