//! What error analysis and ensembles get from a relation task.

use std::collections::BTreeMap;

use crate::task::tests::Scratch;
use crate::{FileRole, OutcomeKind, ReadOptions, Rules, Settings, Task};

const ENTITIES: &str = "\
101\tT1\tCHEMICAL\t1\t8\tVélorin\n101\tT2\tGENE-Y\t18\t22\tKRX1\n101\tT3\tGENE\t27\t31\tQRP2
202\tT1\tGENE\t0\t4\tMLV9\n202\tT2\tCHEMICAL\t9\t15\tzanate
303\tT1\tCHEMICAL\t0\t1\tf\n303\tT2\tGENE\t2\t3\tg\n";
const TITLE: &str = "\"Vélorin blocks\" ";
const TEXTS: &str = "101\t\"Vélorin blocks\" \tKRX1 and QRP2.\n202\tMLV9\tand zanate\n303\tf\tg\n";
const GOLD: &str = "101\tINHIBITOR\tT1\tT2\n101\tINHIBITOR\tT1\tT3\n202\tAGONIST\tT2\tT1\n";
const RUN: &str = "\
101\tAGONIST\tT3\tT1\n101\tINHIBITOR\tT2\tT1\n101\tINHIBITOR\tT2\tT3\n101\tINHIBITOR\tT2\tT1
303\tPART-OF\tT2\tT1\n404\tPART-OF\tT1\tT2\n";

fn task(scratch: &Scratch, settings: Settings, changes: &[(FileRole, &str)]) -> Task {
    let files = [
        (FileRole::Gold, GOLD),
        (FileRole::Documents, "101\n202\n"),
        (FileRole::Entities, ENTITIES),
        (FileRole::Texts, TEXTS),
    ];
    let files = files.iter().chain(changes).copied();
    let files: BTreeMap<_, _> = files.collect();
    scratch.task(
        settings,
        &Vec::from_iter(files.into_iter().filter(|(_, text)| !text.is_empty())),
    )
}

#[test]
fn outcomes_read_as_sentences_and_mark_the_text() {
    let scratch = Scratch::new();
    let task = task(&scratch, Settings::new("drugprot"), &[]);
    let outcomes = scratch.outcomes(&task, RUN, "relations");
    assert_eq!(
        scratch.said(&task, RUN, "relations"),
        [
            "101 Right Vélorin (T1) → KRX1 (T2)",
            "101 WrongType Vélorin (T1) → QRP2 (T3)",
            "101 Spurious KRX1 (T2) → QRP2 (T3)",
            "202 Missed zanate (T2) → MLV9 (T1)",
        ]
    );
    let text: Vec<char> = task.text("101").unwrap().unwrap().chars().collect();
    let marked = outcomes[0].gold.as_ref().unwrap().marks.iter().map(|mark| {
        let words = String::from_iter(&text[mark.span.start as usize..mark.span.end as usize]);
        format!("{words} {}", mark.entity_type)
    });
    assert_eq!(Vec::from_iter(marked), ["Vélorin CHEMICAL", "KRX1 GENE-Y"]);
}

#[test]
fn outcomes_add_up_to_the_counts_under_any_rules() {
    let scratch = Scratch::new();
    for preset in ["drugprot", "chemprot"] {
        for rules in [Rules::Exact, Rules::Official] {
            let labels = ["INHIBITOR", "AGONIST", "PART-OF"].map(str::to_owned);
            let settings = Settings {
                rules,
                labels: Some(labels.into()),
                ..Settings::new(preset)
            };
            let task = task(&scratch, settings, &[]);
            let outcomes = scratch.outcomes(&task, RUN, "relations");
            let has_repeat = outcomes.iter().any(|outcome| {
                outcome.kind == OutcomeKind::Spurious
                    && outcome
                        .reason
                        .as_ref()
                        .is_some_and(|why| why.contains("more than once"))
            });
            assert_eq!(has_repeat, (preset, rules) == ("chemprot", Rules::Official));
        }
    }
}

#[test]
fn a_text_keeps_every_character_however_it_was_saved() {
    let scratch = Scratch::new();
    let quoted = format!("\"{}\"", TITLE.trim_end().replace('"', "\"\""));
    let json = serde_json::json!({"pmid": 101, "title": TITLE, "abstract": "A"}).to_string();
    for (texts, expected) in [
        (format!("101\t{TITLE}\tA\n"), "\"Vélorin blocks\"  A"),
        (json, "\"Vélorin blocks\"  A"),
        (format!("101\t{quoted}\tA\n"), "\"Vélorin blocks\" A"),
        (
            format!("abstract,pmid,title\nA,101,{quoted}\n"),
            "\"Vélorin blocks\" A",
        ),
        (
            "101,A,\"B, and\nmore\"\n202,C,D\n".to_owned(),
            "A B, and\nmore",
        ),
        ("pmid\ttext\n101\tA B\n".to_owned(), "A B"),
    ] {
        let task = task(
            &scratch,
            Settings::new("drugprot"),
            &[(FileRole::Texts, &texts)],
        );
        assert_eq!(
            task.text("101").unwrap().as_deref(),
            Some(expected),
            "{texts}"
        );
    }
    let task = task(&scratch, Settings::new("drugprot"), &[]);
    assert_eq!(task.text("303").unwrap().as_deref(), Some("f g"));
    assert_eq!(task.text("404").unwrap(), None);
}

#[test]
fn predictions_are_the_valid_ones_of_all_released_documents_and_can_be_written_again() {
    let scratch = Scratch::new();
    let task = task(&scratch, Settings::new("drugprot"), &[]);
    let written = scratch.rewritten(&task, RUN);
    assert_eq!(
        written,
        "101\tAGONIST\tArg1:T1\tArg2:T3\n101\tINHIBITOR\tArg1:T1\tArg2:T2\n303\tPART-OF\tArg1:T1\tArg2:T2\n"
    );
    let broken = scratch.file("run", format!("{RUN}101\tAGONIST\n"));
    let options = ReadOptions::default();
    task.predictions(None, &broken, &options, &mut |it| panic!("{it:?}"))
        .unwrap();
    assert_eq!(task.outcomes(&broken, &options, "relations").unwrap(), None);
}

#[test]
fn an_organizer_is_warned_when_the_background_set_hides_nothing() {
    let scratch = Scratch::new();
    let warned = |changes: &[(FileRole, &str)]| {
        let task = task(&scratch, Settings::new("drugprot"), changes);
        let problems = task.problems().iter();
        Vec::from_iter(problems.map(|it| format!("{} {}", it.code, it.file.as_ref().unwrap())))
    };
    let scored_only = |text: &'static str| text.split_once("303").unwrap().0;
    let [entities, texts] = [(FileRole::Entities, ENTITIES), (FileRole::Texts, TEXTS)]
        .map(|(role, text)| (role, scored_only(text)));
    assert_eq!(warned(&[entities]), ["test-set-revealed entities"]);
    assert_eq!(warned(&[texts]), ["test-set-revealed texts"]);
    let (no_list, one_gold) = (
        (FileRole::Documents, ""),
        (FileRole::Gold, "202\tAGONIST\tT2\tT1\n"),
    );
    assert_eq!(warned(&[no_list, one_gold]), ["mostly-without-gold gold"]);
    for harmless in [&[][..], &[entities, texts], &[no_list], &[one_gold]] {
        assert!(warned(harmless).is_empty(), "{harmless:?}");
    }
}

#[test]
fn chemprots_examples_are_valid_and_an_archive_is_sorted_out() {
    let files = [
        (FileRole::Gold, "101\tCPR:4\tT1\tT2\n"),
        (FileRole::Entities, ENTITIES),
        (FileRole::Texts, TEXTS),
    ];
    Scratch::new().check_preset("chemprot", &files);
}
