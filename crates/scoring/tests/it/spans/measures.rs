//! What each measure counts under exact rules.

use super::{GOLD, RUN, all_counts, counts, problems_of, table, task, with_texts};
use crate::pack::zip;

const SPANS: &str = "preset = 'bsc-spans'";

#[test]
fn a_span_that_runs_over_two_is_wrong_and_finds_neither() {
    let gold = table(&[("A", 0, 12), ("B", 14, 17)]);
    let report = task(SPANS, gold, table(&[("A", 0, 17)])).report();
    assert_eq!(counts(&report, "mentions"), [0, 1, 2]);
    assert_eq!(counts(&report, "mentions_overlap"), [1, 0, 1]);
}

#[test]
fn an_overlap_of_another_type_does_not_use_up_the_gold() {
    let run = table(&[("y", 0, 2), ("x", 0, 2)]);
    let report = task(SPANS, table(&[("x", 0, 1)]), run).report();
    assert_eq!(counts(&report, "mentions_overlap/x"), [1, 0, 0]);
    assert_eq!(counts(&report, "mentions_overlap/y"), [0, 1, 0]);
}

#[test]
fn a_spurious_mention_counts_against_its_own_type_only() {
    let gold = [("A", 0, 3), ("B", 5, 8)];
    let report = task(
        SPANS,
        table(&gold),
        table(&[gold[0], gold[1], ("B", 20, 25)]),
    )
    .report();
    for measure in ["mentions", "mentions_overlap"] {
        assert_eq!(counts(&report, &format!("{measure}/A")), [1, 0, 0]);
        assert_eq!(counts(&report, &format!("{measure}/B")), [1, 1, 0]);
    }
}

#[test]
fn overlap_pairs_off_as_many_as_can_be_even_against_an_exact_match() {
    let gold = table(&[("A", 0, 10), ("A", 8, 12)]);
    let report = task(SPANS, gold, table(&[("A", 0, 10), ("A", 0, 2)])).report();
    assert_eq!(counts(&report, "mentions_overlap"), [2, 0, 0]);
}

#[test]
fn spans_that_only_touch_do_not_overlap() {
    let run = table(&[("A", 0, 5), ("A", 9, 12), ("A", 7, 7)]);
    let folder = task(SPANS, table(&[("A", 5, 9)]), run);
    assert_eq!(counts(&folder.report(), "mentions_overlap"), [0, 3, 1]);
    assert_eq!(problems_of(&folder), ["warning empty-span x1 @4"]);
}

#[test]
fn a_discontinuous_mention_is_its_fragments_and_not_its_gap() {
    let ann = |text: &str| zip(&[("d.ann", text)]);
    let gold = ann("T1\tD 0 5;18 25\trenal failure\nT2\tD 30 35;40 45\taaaaa bbbbb\n");
    let run = ann("T1\tD 18 25;0 5\tfailure renal\nT2\tD 35 40\tccccc\n");
    let report = task("preset = 'brat'", gold, run).report();
    let expected = [("mentions", [1, 1, 1]), ("mentions_overlap", [1, 1, 1])];
    assert_eq!(all_counts(&report), expected);
}

#[test]
fn codes_are_a_set_and_are_scored_only_where_the_gold_has_them() {
    let rows = |codes: [&str; 3]| {
        let rows = codes
            .iter()
            .zip(0..)
            .map(|(code, at)| format!("d1\tA\t{at}\t9\t\t{code}\n"));
        "filename\tlabel\tstart_span\tend_span\ttext\tcode\n".to_owned() + &rows.collect::<String>()
    };
    let run = rows(["2222222+1111111", "3333333.0", "4444444"]);
    let gold = rows(["1111111+2222222", "3333333", "4444444+5555555"]);
    assert_eq!(
        counts(&task(SPANS, gold, &run).report(), "linked"),
        [2, 1, 1]
    );
    let report = task(SPANS, rows([""; 3]), &run).report();
    assert!(!report.measures.contains_key("linked"));
}

#[test]
fn brat_takes_codes_from_references_or_notes_and_relations_between_mentions() {
    let mentions = "T1\tDrug 0 4\taaaa\nT2\tHarm 5 9\tbbbb\n";
    let gold = format!("{mentions}#1\tAnnotatorNotes T2\t8041/3\nR1\tCauses Arg1:T1 Arg2:T2\n");
    let run = "R7\tcauses Arg2:T8 Arg1:T9\nR8\tCauses Arg1:T8 Arg2:T9\nR9\tCauses Arg1:T9 Arg2:T5\n\
               T9\tDrug 0 4\taaaa\nT8\tHarm 5 9\tbbbb\nN1\tReference T8 8041/3\tbbbb\n\
               #1\tAnnotatorNotes T8\tnot sure\nE1\tHarm:T8\nA1\tNegated E1\n";
    let folder = task(
        "preset = 'brat'",
        zip(&[("a b.ann", gold)]),
        zip(&[("x/a b.ann", run)]),
    );
    assert_eq!(counts(&folder.report(), "linked"), [1, 0, 0]);
    assert_eq!(counts(&folder.report(), "relations"), [1, 2, 0]);
    let expected = [
        "warning unknown-entity x1 @3",
        "note unscored-annotations x3 @7",
    ];
    assert_eq!(problems_of(&folder), expected);
}

#[test]
fn the_four_kinds_of_ncbi_disease_are_one_type_unless_they_are_listed() {
    let gold = "1|t|abc def\n1\t0\t3\tabc\tModifier\t D000001+OMIM:215600\n1\t4\t7\tdef\tDiseaseClass\tD000002\n";
    let run = "1\t0\t3\tabc\tDisease\tomim:215600\n1\t4\t7\tdef\tModifier\tMESH:D000002\n";
    let report = task("preset = 'ncbi-disease'", gold, run).report();
    assert_eq!(counts(&report, "mentions/Disease"), [2, 0, 0]);
    assert_eq!(counts(&report, "concepts"), [2, 0, 1]);
    let listed = "preset = 'ncbi-disease'\nlabels = ['Modifier', 'DiseaseClass']";
    assert_eq!(
        counts(&task(listed, gold, run).report(), "mentions"),
        [0, 1, 2]
    );
}

pub const BIORED_GOLD: &str = "\
1|t|KRX1 c.12G>A gout velorin
1\t0\t4\tKRX1\tGeneOrGeneProduct\t101,102
1\t5\t12\tc.12G>A\tSequenceVariant\tc|SUB|G|12+1|A
1\t13\t17\tgout\tDiseaseOrPhenotypicFeature\tD000001
1\t18\t25\tvelorin\tChemicalEntity\t-
1\tAssociation\t101\tD000001\tNovel
1\tAssociation\t102\tD000001\tNo
1\tPositive_Correlation\tc|SUB|G|12+1|A\tD000001\tNovel
1\tBind\t101\t102\tNo
";

#[test]
fn biored_scores_unordered_pairs_at_four_levels() {
    let run = "1\tAssociation\tD000001\t101,102\tNovel\n\
               1\tNegative_Correlation\tD000001\tc|SUB|G|12+1|A\tNovel\n\
               1\tBind\t102\t101\n\
               1\t0\t4\tKRX1\tGene\t102\n";
    let folder = task("preset = 'biored'", BIORED_GOLD, run);
    let expected = [
        ("relations", [3, 1, 1]),
        ("pairs", [4, 0, 0]),
        ("pairs_novelty", [2, 2, 2]),
        ("relations_novelty", [1, 3, 3]),
        ("mentions", [1, 0, 3]),
        ("concepts", [1, 0, 3]),
    ];
    assert_eq!(all_counts(&folder.report()), expected);
    assert_eq!(problems_of(&folder), ["warning no-novelty x1 @3"]);
}

#[test]
fn only_listed_documents_are_scored() {
    let settings = "preset = 'bc5cdr'\n[files]\ndocuments = 'documents'";
    let folder = task(settings, with_texts(GOLD), RUN).with("documents", "70002\n70003\n");
    assert_eq!(counts(&folder.report(), "mentions"), [1, 1, 1]);
}
