//! What the server needs of attributes and events: outcomes, votes, corrections and secrecy.

use std::sync::Arc;

use goldboard_scoring::stats::Ensemble;
use goldboard_scoring::{
    Finding, Limits, OutcomeKind, ReadOptions, Released, Secrets, Severity, Source, Unpacked,
};
use tempfile::TempDir;

use super::{attributes, counts, events, task};
use crate::fixture::Folder;
use crate::pack::zip;

const MEASURES: [&str; 5] = [
    "events",
    "attributes",
    "attributes_overlap",
    "all_attributes",
    "all_attributes_overlap",
];

/// A task of one document, `d`, from the lines of its gold and its run.
pub fn brat(settings: &str, gold: &str, run: &str) -> Folder {
    let [gold, run] = [gold, run].map(|lines| zip(&[("d.ann", lines)]));
    task(&format!("preset = 'brat'\n{settings}"), gold, run)
}

/// A line for each outcome that is not right, with its differences.
pub fn errors(folder: &Folder, measure: &str) -> Vec<String> {
    let (task, options) = (folder.task().unwrap(), ReadOptions::default());
    let outcomes = task.outcomes(&folder.run(), &options, measure).unwrap();
    let wrong = (outcomes.unwrap().items.into_iter()).filter(|it| it.kind != OutcomeKind::Right);
    let lines = wrong.map(|outcome| {
        let [gold, predicted] = [outcome.gold, outcome.predicted]
            .map(|item| item.map_or("nothing".to_owned(), |item| item.text));
        let paths = outcome
            .differences
            .iter()
            .map(|it| format!(" [{}]", it.path));
        format!(
            "{:?}: {gold} / {predicted}{}",
            outcome.kind,
            String::from_iter(paths)
        )
    });
    lines.collect()
}

/// Each measure under each rule that changes its items, on both pairs of files.
fn cases() -> impl Iterator<Item = (&'static str, String, Folder)> {
    let files = [
        (events::GOLD, events::RUN),
        (attributes::GOLD, attributes::RUN),
    ];
    MEASURES.into_iter().flat_map(move |measure| {
        let rules = [
            String::new(),
            "match_type = false\nmatch_role = true".to_owned(),
            format!("multisets = ['{measure}']\noverlap = 'greedy'"),
        ];
        rules.into_iter().flat_map(move |rules| {
            let settings = format!("measures = ['{measure}']\n{rules}");
            files.map(|(gold, run)| (measure, settings.clone(), brat(&settings, gold, run)))
        })
    })
}

#[test]
fn outcomes_add_up_to_the_scores() {
    for (measure, settings, folder) in cases() {
        let (task, options) = (folder.task().unwrap(), ReadOptions::default());
        let outcomes = task.outcomes(&folder.run(), &options, measure).unwrap();
        let mut sums = [0; 3];
        for outcome in outcomes.unwrap().items {
            let is_right = outcome.kind == OutcomeKind::Right;
            sums[0] += u64::from(is_right);
            sums[1] += u64::from(!is_right && outcome.predicted.is_some());
            sums[2] += u64::from(!is_right && outcome.gold.is_some());
        }
        assert_eq!(sums, counts(&folder.report(), measure), "{settings}");
    }
}

#[test]
fn a_vote_of_one_run_scores_as_that_run() {
    for (measure, settings, folder) in cases() {
        let (task, options) = (folder.task().unwrap(), ReadOptions::default());
        let mut ensemble = Ensemble::default();
        ensemble.add_run(&task, &folder.run(), &options).unwrap();
        let voted = ensemble.thresholds(&task, &options).unwrap().remove(0);
        let own = folder.report().measures;
        assert_eq!(
            voted.measures.unwrap()[measure].micro,
            own[measure].micro,
            "{settings}"
        );
    }
}

#[test]
fn runs_vote_on_each_trigger_and_argument() {
    let folder = brat("measures = ['events']", events::GOLD, events::RUN);
    let folder = folder.with("other", zip(&[("d.ann", events::GOLD)]));
    let (task, options) = (folder.task().unwrap(), ReadOptions::default());
    let mut ensemble = Ensemble::default();
    for run in ["run", "other"] {
        let run = Source::new(folder.file(run));
        ensemble.add_run(&task, &run, &options).unwrap();
    }
    let both = ensemble.thresholds(&task, &options).unwrap().remove(1);
    // They share only the trigger of Alcohol and its History.
    let micro = both.measures.unwrap()["events"].micro.unwrap();
    assert_eq!([both.predictions, micro.tp, micro.fp], [2, 2, 0]);
}

#[test]
fn a_corrected_attribute_or_argument_is_listed() {
    let task = |gold: &str| brat("measures = ['events']", gold, "").task().unwrap();
    let old = task(events::GOLD);
    let changes = task(&events::GOLD.replace(" History:T7", "")).changes_from(&old);
    assert_eq!(
        changes.added,
        ["d event Alcohol 30-34, status: Status 22-29 StatusVal=past"]
    );
    let changes = task(&events::GOLD.replace("T6 past", "T6 none")).changes_from(&old);
    assert!(
        changes
            .added
            .contains(&"d Status 22-29 StatusVal=none".to_owned())
    );

    let settings = "measures = ['attributes']\nmultisets = ['attributes']";
    let once = "T1\tDrug 0 5\nE1\tDrug:T1\nA1\tAction E1 Stop\n";
    let twice = format!("{once}E2\tDrug:T1\nA2\tAction E2 Stop\n");
    let [old, new] = [once, &twice].map(|gold| brat(settings, gold, "").task().unwrap());
    assert_eq!(new.changes_from(&old).added, ["d Drug 0-5 Action=Stop (2)"]);
}

#[test]
fn attributes_events_and_bare_triggers_are_not_released() {
    let finding = |measure: &str, gold: &str, released: &str| {
        let folder = brat(&format!("measures = ['{measure}']"), gold, released);
        let (spec, limits) = (folder.spec(), Limits::default());
        let (released, task) = (
            Released::load(&spec, &limits).unwrap(),
            folder.task().unwrap(),
        );
        let secrets = Secrets::new(&spec, released, Some(Arc::new(task)), &[], &limits).unwrap();
        let unpacked = Unpacked::new(&folder.run(), 0, &limits, TempDir::new().unwrap());
        matches!(
            secrets.find_in(&unpacked.unwrap()).unwrap(),
            Some(Finding::Gold(_))
        )
    };
    // Twelve events, each with an argument that has an attribute, so that a sample is no answer.
    let lines = |kinds: &str, value: &str| -> String {
        let lines = (1..=12).flat_map(|n| {
            [
                format!("T{n}\tUse {n}0 {n}3\n"),
                format!("T{n}00\tStatus {n}5 {n}8\n"),
                format!("A{n}\tTime T{n}00 {value}\n"),
                format!("E{n}\tUse:T{n} Status:T{n}00\n"),
            ]
        });
        lines.filter(|line| kinds.contains(&line[..1])).collect()
    };
    let gold = lines("TAE", "past");
    let reordered = String::from_iter(gold.split_inclusive('\n').rev());
    for measure in MEASURES {
        assert!(finding(measure, &gold, &reordered), "{measure}");
        assert!(!finding(measure, &gold, &lines("TAE", "none")), "{measure}");
        let holds_triggers = measure == "events";
        assert_eq!(
            finding(measure, &gold, &lines("T", "")),
            holds_triggers,
            "{measure}"
        );
    }
    let arguments = String::from_iter(
        gold.split_inclusive('\n')
            .filter(|it| it.contains("\tStatus ")),
    );
    assert!(!finding("events", &gold, &arguments));
}

#[test]
fn texts_with_attributes_or_events_are_refused() {
    for (measure, given, is_refused) in [
        ("events", "E1\tDrug:T1\n", true),
        ("events", "A1\tAction T1 Stop\n", true),
        ("all_attributes", "A1\tAction T1 Stop\n", true),
        ("all_attributes", "E1\tDrug:T1\n", false),
    ] {
        let settings = format!("measures = ['{measure}']\n[files]\ntexts = 'texts'");
        let given = format!("T1\tDrug 0 3\tOne\n{given}");
        let gold = "T1\tDrug 0 3\tOne\nE1\tDrug:T1\nA1\tAction T1 Stop\n";
        let texts = zip(&[("d.txt", "One"), ("d.ann", &given)]);
        let task = brat(&settings, gold, "").with("texts", texts).task();
        let codes = task.err().map(|error| error.problems().remove(0).code);
        assert_eq!(
            codes.as_deref(),
            is_refused.then_some("gold-as-texts"),
            "{given}"
        );
    }
}

#[test]
fn the_example_run_answers_every_measure() {
    for preset in ["brat", "bsc-spans"] {
        let settings =
            format!("preset = '{preset}'\nmeasures = {MEASURES:?}\nattributes = ['Action']");
        let folder = task(&settings, "", "");
        let released = Released::load(&folder.spec(), &Limits::default()).unwrap();
        let (format, example) = released.run_format().examples.remove(0);
        assert_eq!(format, "brat: 1.ann");
        let folder = folder.with("run", zip(&[("1.ann", example)]));
        let validation = released.validate(&folder.run(), &ReadOptions::default());
        let problems = validation.unwrap().problems;
        assert!(
            problems
                .iter()
                .all(|it| it.severity == Severity::Note && it.code != "unanswered-measures"),
            "{problems:?}"
        );
    }
}
