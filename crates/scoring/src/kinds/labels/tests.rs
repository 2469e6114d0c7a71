//! What the server and error analysis get from a task of labels.

use crate::task::tests::Scratch;
use crate::{FileRole, Settings};

const GOLD: &str = "pmid,labels\n101,Treatment;Case Report\n202,Diagnosis\n";
const TEXTS: &str = "101\tOne\tFirst.\n202\tTwo\tSecond.\n303\tThree\tThird.\n";
const FILES: [(FileRole, &str); 3] = [
    (FileRole::Gold, GOLD),
    (FileRole::Documents, "101\n202\n"),
    (FileRole::Texts, TEXTS),
];
const RUN: &str = "pmid,labels\n101,Treatment;Mechanism\n202,\n303,Case Report\n404,Mechanism\n";

#[test]
fn outcomes_name_each_label_of_each_scored_document() {
    let scratch = Scratch::new();
    let task = scratch.task(Settings::new("litcovid"), &FILES);
    assert_eq!(
        scratch.said(&task, RUN, "labels"),
        [
            "101 Right Treatment",
            "101 Missed Case Report",
            "101 Spurious Mechanism",
            "202 Missed Diagnosis"
        ]
    );
    assert_eq!(task.text("202").unwrap().unwrap(), "Two Second.");
    assert_eq!(task.summary().gold_items, Some(3));
}

#[test]
fn predictions_are_written_in_the_official_format() {
    let scratch = Scratch::new();
    let task = scratch.task(Settings::new("litcovid"), &FILES);
    assert_eq!(
        scratch.rewritten(&task, RUN),
        "PMID,Treatment,Diagnosis,Prevention,Mechanism,Transmission,Epidemic Forecasting,Case Report\n\
         101,1,0,0,1,0,0,0\n202,0,0,0,0,0,0,0\n303,0,0,0,0,0,0,1\n"
    );
}

#[test]
fn the_examples_are_valid_and_an_archive_is_sorted_out() {
    Scratch::new().check_preset("litcovid", &FILES);
}
