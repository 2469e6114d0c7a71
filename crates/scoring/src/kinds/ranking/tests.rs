//! What the server and error analysis get from a task of ranked pairs.

use crate::task::tests::Scratch;
use crate::{FileRole, Prediction, Settings};

const FILES: [(FileRole, &str); 3] = [
    (FileRole::Gold, "101\tP1\tP2\n101\tP1\tP3\n202\tP4\tP4\n"),
    (FileRole::Documents, "101\n202\n"),
    (
        FileRole::Texts,
        "101\tOne\tFirst.\n202\tTwo\tSecond.\n303\tThree\tThird.\n",
    ),
];
const RUN: &str = "101\tP2\tP1\t2\n101\tP9\tP1\t1\n303\tP1\tP2\t1\n404\tP1\tP2\t1\n";

#[test]
fn outcomes_follow_the_ranking() {
    let scratch = Scratch::new();
    let task = scratch.task(Settings::new("ranked-pairs"), &FILES);
    assert_eq!(
        scratch.said(&task, RUN, "pairs"),
        [
            "101 Spurious P1 – P9",
            "101 Right P1 – P2",
            "101 Missed P1 – P3",
            "202 Missed P4 – P4"
        ]
    );
}

#[test]
fn an_ensemble_ranks_by_votes() {
    let scratch = Scratch::new();
    let task = scratch.task(Settings::new("ranked-pairs"), &FILES);
    let rows = "101\tP1\tP2\t1\n101\tP1\tP9\t2\n303\tP1\tP2\t1\n";
    assert_eq!(
        scratch.rewritten(&task, RUN),
        format!("pmid\targ1\targ2\trank\n{rows}")
    );
    let votes = [("A\tB", 1), ("A\tC", 3)].map(|(key, votes)| {
        let (document, key) = ("101".to_owned(), key.to_owned());
        (Prediction { document, key }, votes)
    });
    let mut written = Vec::new();
    task.run_writer().unwrap()(&votes, &mut written).unwrap();
    assert!(written.ends_with(b"101\tA\tC\t1\n101\tA\tB\t2\n"));
}

#[test]
fn the_examples_are_valid_and_an_archive_is_sorted_out() {
    Scratch::new().check_preset("ranked-pairs", &FILES);
}
