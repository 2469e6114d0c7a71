//! ChemProt, and relation tasks that a task.toml defines.

use goldboard_scoring::{Limits, ReadOptions, Released};

use super::fixture::{COUNTS, FILES, Folder, GOLD, RUN, briefs, counts, problems, rejected};

const GOLD_ONLY: &str = "[files]\ngold = 'gold'";

fn grouped(rows: &str) -> String {
    let groups = [
        ("INHIBITOR", "CPR:4"),
        ("ACTIVATOR", "CPR:3"),
        ("AGONIST", "CPR:5"),
        ("SUBSTRATE", "CPR:9"),
        ("PART-OF", "CPR:6"),
    ];
    (groups.iter()).fold(rows.to_owned(), |rows, (label, group)| {
        rows.replace(label, group)
    })
}

/// The fixture in ChemProt's groups, without its background prediction.
fn chemprot(rules: &str, files: &str, more_rows: &str) -> Folder {
    let run = RUN.replace("30000004\tINHIBITOR\tArg1:T1\tArg2:T2\n", "");
    Folder::new()
        .with(
            "task.toml",
            format!("preset = 'chemprot'\nrules = '{rules}'\n{files}"),
        )
        .with("gold", grouped(GOLD))
        .with("run", grouped(&run) + more_rows)
}

#[test]
fn chemprots_official_rules_depart_from_exact_ones_in_three_ways() {
    for (row, exact, official) in [
        ("", COUNTS, COUNTS),
        ("12488248\tCPR:4\tArg1:T1\tArg2:T3", COUNTS, [4, 3, 2]),
        ("12488248\tCPR:4\tArg1:T4\tArg2:T1", [5, 2, 1], [4, 3, 2]),
        ("55555555\tCPR:4\tArg1:T1\tArg2:T2", COUNTS, [4, 3, 2]),
        ("30000004\tCPR:4\tArg1:T1\tArg2:T2", COUNTS, [4, 3, 2]),
        ("12488248\tCPR:4\tArg1:T1\tArg2:T99", [4, 3, 2], [4, 3, 2]),
        ("12488248\tCPR:2\tArg1:T1\tArg2:T4", COUNTS, COUNTS),
        (" 12488248 \tcpr:4\targ1:t1\tARG2:T4 ", [5, 2, 1], [5, 2, 1]),
    ] {
        for (rules, expected) in [("exact", exact), ("official", official)] {
            let folder = chemprot(rules, FILES, row);
            let report = folder.report();
            assert_eq!(counts(&report), expected, "{rules}: {row}");
            let released = Released::load(&folder.spec(), &Limits::default()).unwrap();
            let validation = released.validate(&folder.run(), &ReadOptions::default());
            assert_eq!(validation.unwrap().problems, report.problems);
        }
    }
    let repeat = chemprot("official", FILES, "12488248\tCPR:4\tT1\tT3").report();
    assert_eq!(briefs(&repeat.problems), ["warning duplicate-rows x1 @7"]);
}

#[test]
fn chemprots_relations_file_is_read_as_its_gold_standard() {
    let six: String = (grouped(GOLD).replace("\tArg1", "\tY \tFINE\tArg1"))
        + "12488248\tCPR:4\tY \tFINER\tArg1:T1\tArg2:T3\n12488248\tCPR:10\tN \tNOT\tArg1:T2\tArg2:T4\n";
    for rules in ["exact", "official"] {
        assert_eq!(
            counts(&chemprot(rules, FILES, "").with("gold", &six).report()),
            COUNTS
        );
    }
}

#[test]
fn with_nothing_released_the_golds_documents_are_scored_and_a_run_learns_nothing_of_them() {
    let [exact, official] =
        ["exact", "official"].map(|rules| chemprot(rules, GOLD_ONLY, "").report());
    assert_eq!([counts(&exact), counts(&official)], [[4, 1, 2], COUNTS]);
    assert_eq!([exact.problems, official.problems], [[], []]);
    let said = |document: &str| {
        let run = format!("{document}\tCPR:4\tT1\tT3\n").repeat(2);
        briefs(&problems(
            chemprot("exact", GOLD_ONLY, "").with("run", run).score(),
        ))
    };
    assert_eq!(
        [said("12488248"), said("55555555")],
        [["note duplicate-rows x1 @2"]; 2]
    );
    let empty = chemprot("exact", GOLD_ONLY, "").with("run", "");
    assert_eq!(rejected(empty.score()).code, "no-predictions");
}

#[test]
fn each_switch_changes_one_thing_and_the_signature() {
    let run = "12488248\tINHIBITOR\tT1\tT3\n12488248\tINHIBITOR\tT1\tT3\n12488248\tINHIBITOR\tT4\tT1\n\
               12488248\tAGONIST\tT1\tT2\n23000001\tAGONIST\tT1\tT2\n30000004\tAGONIST\tT1\tT2\n\
               55555555\tAGONIST\tT1\tT2\n";
    let report = |settings| {
        Folder::new()
            .with_settings(settings)
            .with("run", run)
            .report()
    };
    let mut signatures = std::collections::BTreeSet::new();
    for (settings, expected) in [
        ("", [2, 2, 4]),
        ("directed = true", [1, 3, 5]),
        ("duplicates = 'count'", [2, 3, 4]),
        ("impossible_pairs = 'ignore'", [2, 1, 4]),
        ("unknown_documents = 'count'", [2, 4, 4]),
        ("empty_documents = 'ignore'", [2, 1, 4]),
        ("unanswered_documents = 'ignore'", [2, 2, 1]),
    ] {
        let report = report(settings);
        assert_eq!(counts(&report), expected, "{settings}");
        assert!(signatures.insert(report.signature), "{settings}");
    }
    let unchanged = report("directed = false\nduplicates = 'merge'").signature;
    assert_eq!(unchanged, "drugprot|rules:exact|settings:da794d|v:1");
}

/// The worked example of the manual, taken from the page itself.
#[test]
fn the_documented_task_scores_as_documented() {
    let page = include_str!("../../../../docs/relation-tasks.md");
    let block = |name: &str| {
        let after = page.split_once(&format!("`{name}`:\n\n```")).expect(name).1;
        after
            .split_once('\n')
            .unwrap()
            .1
            .split_once("```")
            .unwrap()
            .0
    };
    let names = ["task.toml", "entities.tsv", "gold.tsv"];
    let folder = (names.iter()).fold(Folder::new(), |folder, name| folder.with(name, block(name)));
    let report = folder.with("run", block("run.tsv")).report();
    assert_eq!(counts(&report), [2, 2, 1]);
    assert_eq!(
        briefs(&report.problems),
        ["warning impossible-pair x1 @4", "note negative-rows x1 @5"]
    );
    assert!(page.contains(&report.signature), "{}", report.signature);
}

#[test]
fn entities_of_one_type_can_be_joined_in_either_order_but_not_to_themselves() {
    let settings = format!(
        "preset = 'relations'\nlabels = ['BINDS']\narguments = [['gene'], ['gene']]\n{FILES}"
    );
    let report = Folder::new()
        .with("task.toml", settings)
        .with("gold", "12488248\tBINDS\tT3\tT4\n")
        .with("run", "12488248\tBINDS\tT4\tT3\n9876543\tBINDS\tT1\tT1\n")
        .report();
    assert_eq!(counts(&report), [1, 1, 0]);
    assert_eq!(briefs(&report.problems), ["warning impossible-pair x1 @2"]);
    assert!(report.problems[0].message.contains("an entity and itself"));
}

#[test]
fn settings_that_cannot_work_are_refused() {
    for (settings, says) in [
        ("preset = 'relations'", "no relation types"),
        (
            "preset = 'drugprot'\narguments = [[], ['GENE']]",
            "entity types",
        ),
        (
            "preset = 'drugprot'\narguments = [['GENE']]",
            "cannot be read",
        ),
        (
            "preset = 'drugprot'\nrules = 'official'\ndirected = true",
            "undirected",
        ),
        ("preset = 'drugprot'\nduplicates = 'twice'", "merge"),
        (
            "preset = 'drugprot'\nthreshold = 0.5",
            "no setting threshold",
        ),
    ] {
        let folder = Folder::new().with("task.toml", format!("{settings}\n{FILES}"));
        let error = folder.task_error();
        assert!(
            error.code == "bad-settings" && error.message.contains(says),
            "{error}"
        );
    }
}
