//! Where each original scorer departs from set arithmetic.

use super::measures::BIORED_GOLD;
use super::render::bioc_xml;
use super::{GOLD, RUN, counts, error_of, table, task, with_texts};
use crate::pack::zip;

/// A measure's counts under exact and under official rules.
#[track_caller]
fn both(preset: &str, gold: impl AsRef<[u8]>, run: impl AsRef<[u8]>, name: &str) -> [[u64; 3]; 2] {
    ["exact", "official"].map(|rules| {
        let settings = format!("preset = '{preset}'\nrules = '{rules}'");
        counts(&task(&settings, &gold, &run).report(), name)
    })
}

#[test]
fn bc5cdr_drops_predictions_where_the_gold_has_nothing_of_their_type() {
    let gold = with_texts(GOLD);
    assert_eq!(
        both("bc5cdr", &gold, RUN, "mentions"),
        [[3, 3, 4], [3, 2, 4]]
    );
    // The second document has a disease, but none with an id, and no relation.
    let run = format!("{RUN}70002\t33\t37\tgout\tDisease\tD000014\n70002\tCID\tC000002\tD000014\n");
    assert_eq!(
        both("bc5cdr", &gold, &run, "concepts"),
        [[4, 3, 2], [4, 1, 2]]
    );
    assert_eq!(
        both("bc5cdr", &gold, &run, "relations"),
        [[1, 2, 1], [1, 1, 1]]
    );
}

#[test]
fn bc5cdr_wants_the_chemical_first_and_reads_no_chebi_infon() {
    let gold = with_texts(GOLD);
    let turned = RUN.replace("C000001\tD000011", "D000011\tC000001");
    assert_eq!(
        both("bc5cdr", &gold, turned, "relations"),
        [[1, 1, 1], [0, 2, 2]]
    );
    let chebi = bioc_xml(RUN).replace("'MESH'>MESH:C000002", "'CHEBI'>17087");
    assert_eq!(
        both("bc5cdr", &gold, chebi, "concepts/Chemical"),
        [[1, 1, 2], [1, 0, 2]]
    );
}

/// A document of one passage, from each chemical's offset, length, text and further infons.
fn article(chemicals: &[(u32, u32, &str, &str)]) -> String {
    let annotations = chemicals.iter().map(|(offset, length, text, infons)| {
        format!(
            r#"{{"infons": {{"type": "Chemical"{infons}}}, "text": "{text}", "locations": [{{"offset": {offset}, "length": {length}}}]}}"#
        )
    });
    let annotations = annotations.collect::<Vec<_>>().join(",");
    format!(
        r#"{{"id": "1", "passages": [{{"offset": 0, "text": "aa bb cc", "annotations": [{annotations}]}}]}}"#
    )
}

#[test]
fn nlm_chem_counts_every_span_that_is_touched() {
    let gold = article(&[(0, 2, "aa", ""), (3, 2, "bb", ""), (6, 2, "cc", "")]);
    let run = article(&[(0, 5, "aa bb", "")]);
    assert_eq!(
        both("nlm-chem", &gold, &run, "mentions_overlap"),
        [[1, 0, 2], [2, 0, 1]]
    );
    let report = task("preset = 'nlm-chem'\nrules = 'official'", gold, run).report();
    let micro = report.measures["mentions_overlap"].micro.unwrap();
    assert_eq!((micro.precision, micro.f1), (1.0, 0.8));
}

#[test]
fn nlm_chem_compares_texts_keeps_parts_and_drops_misplaced_spans() {
    let part = r#", "CompositeRole": "IndividualMention""#;
    let dash = r#", "identifier": "-,MESH:D000001""#;
    let gold = article(&[(0, 5, "aa bb", dash), (0, 2, "aa", part), (6, 2, "cc", "")]);
    let run = article(&[
        (0, 5, "aa bb", dash),
        (6, 2, "CC", ""),
        (3, 0, "", ""),
        (7, 5, "c", ""),
    ]);
    assert_eq!(
        both("nlm-chem", &gold, &run, "mentions"),
        [[2, 2, 0], [1, 1, 2]]
    );
    assert_eq!(
        both("nlm-chem", &gold, &run, "concepts"),
        [[1, 0, 0], [2, 0, 0]]
    );
}

#[test]
fn biorex_counts_other_documents_and_skips_unanswered_ones() {
    let gold =
        format!("{BIORED_GOLD}\n2|t|x\n2\t0\t1\tx\tChemicalEntity\tC1\n2\tBind\tC1\tC2\tNo\n");
    let run = "1\tBind\t101\t102\tNo\n9\tBind\t101\t102\tNo\n9\t0\t1\tx\tCellLine\tX\n";
    assert_eq!(
        both("biored", &gold, run, "relations"),
        [[1, 0, 4], [1, 1, 3]]
    );
    assert_eq!(
        both("biored", &gold, run, "mentions"),
        [[0, 0, 5], [0, 0, 5]]
    );
}

#[test]
fn biorex_compares_entity_types_and_skips_three_pairs_of_them() {
    let retyped = "1\t0\t4\tKRX1\tChemicalEntity\t101\n1\tAssociation\t101\tD000001\tNovel\n";
    assert_eq!(
        both("biored", BIORED_GOLD, retyped, "relations"),
        [[1, 0, 3], [0, 1, 4]]
    );
    let with_variant = "1\tAssociation\tc|SUB|G|12+1|A\t101\tNovel\n";
    assert_eq!(
        both("biored", BIORED_GOLD, with_variant, "relations"),
        [[0, 1, 4], [0, 0, 4]]
    );
}

const HEADER: &str = "filename\tlabel\tstart_span\tend_span\ttext\n";
const DISTEMIST: &str = "filename\tlabel\toff0\toff1\tspan\n";
const ROWS: &str = "d1\tA\t0\t3\tabc\nd1\tA\t5\t8\t\"d\"\n";

#[test]
fn the_golds_header_decides_whether_texts_must_match() {
    let run = format!(
        "{HEADER}d1\tA\t0\t3\tabd\nd1\tA\t0\t3\tabc\nd1\tA\t5\t8\t\"\"\"d\"\"\"\nd1\tB\t9\t10\te\n"
    );
    let [medprocner, distemist] = [HEADER, DISTEMIST].map(|header| format!("{header}{ROWS}"));
    assert_eq!(
        both("bsc-spans", medprocner, &run, "mentions"),
        [[2, 1, 0], [1, 2, 1]]
    );
    assert_eq!(
        both("bsc-spans", distemist, &run, "mentions"),
        [[2, 1, 0], [2, 0, 0]]
    );
}

#[test]
fn a_reversed_span_is_right_only_to_the_later_bsc_scorers() {
    let run = format!("{HEADER}d1\tA\t3\t0\tabc\n");
    let [medprocner, distemist] = [HEADER, DISTEMIST].map(|header| format!("{header}{ROWS}"));
    let official = |gold| task("preset = 'bsc-spans'\nrules = 'official'", gold, &run).report();
    assert_eq!(counts(&official(&medprocner), "mentions"), [1, 0, 1]);
    assert_eq!(counts(&official(&distemist), "mentions"), [0, 1, 2]);
    assert_eq!(
        official(&medprocner).problems,
        official(&distemist).problems
    );
    let exact = task("preset = 'bsc-spans'", &medprocner, &run);
    assert_eq!(error_of(&exact).code, "start-after-end");
}

#[test]
fn symptemist_matches_greedily_and_counts_touching_spans() {
    let gold = table(&[("A", 0, 10), ("A", 12, 15)]);
    let run = [("A", 8, 13), ("A", 0, 2)];
    assert_eq!(
        both("bsc-spans", &gold, table(&run), "mentions_overlap"),
        [[2, 0, 0], [1, 1, 1]]
    );
    let turned = table(&[run[1], run[0]]);
    assert_eq!(
        both("bsc-spans", &gold, turned, "mentions_overlap"),
        [[2, 0, 0]; 2]
    );
    let touching = table(&[("A", 15, 17)]);
    assert_eq!(
        both("bsc-spans", &gold, touching, "mentions_overlap"),
        [[0, 1, 2], [1, 0, 1]]
    );
}

#[test]
fn brat_drops_predictions_in_documents_with_no_gold() {
    let line = "T1\tA 0 1\tx\n";
    let gold = zip(&[("a.ann", line), ("b.ann", "")]);
    let run = zip(&[("a.ann", line), ("b.ann", line), ("c.ann", line)]);
    assert_eq!(both("brat", gold, run, "mentions"), [[1, 1, 0], [1, 0, 0]]);
}
