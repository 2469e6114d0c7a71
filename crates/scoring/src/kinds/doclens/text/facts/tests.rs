use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::facts;

fn assert_split(cases: &[(&str, &str)]) {
    for (sentence, expected) in cases {
        assert_eq!(facts(sentence).join(" | "), *expected);
    }
}

#[test]
fn each_item_of_a_list_keeps_the_words_that_govern_it() {
    assert_split(&[
        ("Asthma, gout, and eczema.", "Asthma. | Gout. | Eczema."),
        (
            "She denies fever, chills or weight loss.",
            "She denies fever. | She denies chills. | She denies weight loss.",
        ),
        (
            "No family history of stroke or epilepsy.",
            "No family history of stroke. | No family history of epilepsy.",
        ),
        (
            "Skin: No rash or ulcers.",
            "Skin: No rash. | Skin: No ulcers.",
        ),
        (
            "He does not smoke or drink.",
            "He does not smoke. | He does not drink.",
        ),
        (
            "No renal or hepatic failure.",
            "No renal failure. | No hepatic failure.",
        ),
        (
            "He takes aspirin 81 mg and metformin 500 mg.",
            "He takes aspirin 81 mg. | He takes metformin 500 mg.",
        ),
        (
            "The scan shows a cyst and a stone.",
            "The scan shows a cyst. | The scan shows a stone.",
        ),
    ]);
}

#[test]
fn each_clause_gets_a_subject() {
    assert_split(&[
        (
            "He has a cough but denies fever.",
            "He has a cough. | He denies fever.",
        ),
        (
            "The wound is dry, and she feels well.",
            "The wound is dry. | She feels well.",
        ),
        (
            "Ms. Oak is a 40-year-old woman with asthma who presents with a rash.",
            "Ms. Oak is a 40-year-old woman. | She has asthma. | She presents with a rash.",
        ),
        ("Fever; no rash.", "Fever. | No rash."),
        (
            "Tonsillectomy without any bleeding.",
            "Tonsillectomy. | No bleeding.",
        ),
        (
            "She has a rash, which itches.",
            "She has a rash. | She has a rash, which itches.",
        ),
    ]);
}

#[test]
fn a_sentence_in_doubt_stays_whole() {
    for sentence in [
        "Take aspirin or ibuprofen.",
        "She has pain in the neck and shoulder.",
        "He has colon and thyroid cancer.",
        "Lisinopril, 10 mg, daily.",
        "Fracture, left wrist.",
        "Normal tone and strength.",
        "Rash, improved.",
        "Denies fever; chills; nausea.",
        "Her mother and father have diabetes.",
        "If she has fever and chills, she should call.",
        "She slept between 6 and 8 hours.",
        "Oak and her nurse flew home on a late flight.",
        "The company has cut jobs and prices.",
    ] {
        assert_eq!(facts(sentence), [sentence]);
    }
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_words_give_facts_that_lose_no_number(
        words in prop::collection::vec(prop::sample::select(
            "she is a 5-year-old girl with who has no and or but , ; pain, 10 mg; left: as well without any because treated to of \
             history denies visual ( ) \" also etc which rash,".split(' ').collect::<Vec<_>>()), 0..14),
    ) {
        let sentence = words.join(" ");
        let found = facts(&sentence);
        prop_assert!(!found.is_empty() && found.len() <= 2 * words.len() + 1);
        prop_assert_eq!(found.concat().contains("10"), sentence.contains("10"));
    }
}
