//! The arithmetic of the two rule sets.

use goldboard_scoring::{Rules, Settings};

use super::fixture::{DOCUMENTS, Folder, GOLD, RUN, counts};

fn both(folder: impl Fn() -> Folder) -> [[u64; 3]; 2] {
    ["", "rules = 'official'"].map(|rules| counts(&folder().with_settings(rules).report()))
}

#[test]
fn rates_follow_from_the_counts() {
    let report = Folder::new().report();
    let measure = &report.measures[&report.primary];
    assert_eq!(
        (report.primary.as_str(), measure.value, measure.labels.len()),
        ("relations", 2.0 / 3.0, 13)
    );
    let inhibitor = measure.labels["INHIBITOR"];
    assert_eq!(
        (inhibitor.tp, inhibitor.fp, inhibitor.fn_, inhibitor.f1),
        (1, 1, 1, 0.5)
    );
    let unused = measure.labels["ANTAGONIST"];
    assert_eq!([unused.precision, unused.recall, unused.f1], [0.0; 3]);
}

#[test]
fn macro_averages_over_the_golds_labels_whatever_is_predicted() {
    // ACTIVATOR 0, INHIBITOR 0.5, and 1 for AGONIST, SUBSTRATE and PART-OF.
    for extra in ["", "9876543\tANTAGONIST\tT2\tT1\n"] {
        let report = Folder::new().with("run", format!("{RUN}{extra}")).report();
        let mean = report.measures[0].macro_average.unwrap();
        assert_eq!([mean.precision, mean.recall, mean.f1], [0.7; 3]);
    }
}

#[test]
fn equal_ratios_tie_exactly() {
    let four_of_six = Folder::new().report();
    let three_of_three: String = GOLD
        .lines()
        .take(3)
        .map(|line| format!("{line}\n"))
        .collect();
    let other = Folder::new().with("run", three_of_three).report();
    assert_eq!(
        four_of_six.measures[0].value.to_bits(),
        other.measures[0].value.to_bits()
    );
}

#[test]
fn official_rules_drop_impossible_pairs() {
    let run = format!("{RUN}12488248\tINHIBITOR\tT1\tT2\n12488248\tINHIBITOR\tT1\tT99\n");
    assert_eq!(
        both(|| Folder::new().with("run", &run)),
        [[4, 4, 2], [4, 2, 2]]
    );
}

#[test]
fn official_rules_count_the_gold_of_unlisted_documents() {
    let list = DOCUMENTS.replace("9876543\n", "");
    assert_eq!(
        both(|| Folder::new().with("documents", &list)),
        [[2, 2, 1], [2, 2, 4]]
    );
}

#[test]
fn official_rules_share_a_slot_between_neighbouring_documents() {
    // Sorted as strings: 12488248, 23000001, 30000004, 9876543. The middle two have one pair each,
    // so one slot runs from the first document's last pair to the last document's first.
    let misplaced = "12488248\tAGONIST\tT2\tT4\n";
    assert_eq!(
        both(|| Folder::new().with("run", misplaced)),
        [[0, 1, 6], [1, 0, 5]]
    );
    let twice = "12488248\tANTAGONIST\tT2\tT4\n23000001\tANTAGONIST\tT1\tT2\n";
    assert_eq!(
        both(|| Folder::new().with("run", twice)),
        [[0, 2, 6], [0, 1, 6]]
    );
    let not_last = "12488248\tAGONIST\tT2\tT3\n";
    assert_eq!(
        both(|| Folder::new().with("run", not_last)),
        [[0, 1, 6], [0, 1, 6]]
    );
}

#[test]
fn without_a_list_every_released_document_is_scored() {
    let settings = "preset = 'drugprot'\n[files]\ngold = 'gold'\nentities = 'entities'";
    assert_eq!(
        counts(&Folder::new().with("task.toml", settings).report()),
        [4, 3, 2]
    );
}

#[test]
fn a_scored_document_that_was_never_released_still_gives_false_positives() {
    let folder = || {
        let run = format!("{RUN}77777777\tAGONIST\tT1\tT2\n");
        Folder::new()
            .with("documents", format!("{DOCUMENTS}77777777\n"))
            .with("run", run)
    };
    assert_eq!(both(folder), [[4, 3, 2], [4, 2, 2]]);
}

#[test]
fn a_tasks_own_labels_replace_the_presets() {
    let report = Folder::new()
        .with_settings("labels = ['SUBSTRATE', 'Inhibitor']")
        .report();
    assert_eq!(counts(&report), [2, 1, 1]);
    assert_eq!(
        report.measures[0].labels.keys().collect::<Vec<_>>(),
        ["SUBSTRATE", "Inhibitor"]
    );
}

#[test]
fn the_signature_changes_with_whatever_changes_scores() {
    let signature = |rules, labels: &[&str]| {
        let mut settings = Settings::new("drugprot");
        settings.rules = rules;
        settings.labels =
            (!labels.is_empty()).then(|| labels.iter().map(|&label| label.into()).collect());
        settings.signature().unwrap()
    };
    // Published results carry this string: it changes only if scores do.
    assert_eq!(
        signature(Rules::Exact, &[]),
        "drugprot|rules:exact|settings:da794d|v:1"
    );
    assert_eq!(
        signature(Rules::Exact, &[]),
        Folder::new().report().signature
    );
    assert_eq!(
        signature(Rules::Official, &[]),
        "drugprot|rules:official|settings:da794d|v:1"
    );
    assert_ne!(
        signature(Rules::Exact, &["A", "B"]),
        signature(Rules::Exact, &["A"])
    );
    assert_eq!(
        signature(Rules::Exact, &["A", "B"]),
        signature(Rules::Exact, &["B", "A"])
    );
}
