//! Open sets of codes, and the linking of given mentions.

use super::fixture::{Folder, briefs, rejected};

fn multilabel(gold: &str, run: &str) -> Folder {
    Folder::of("preset = 'multilabel'", gold, run)
}

fn linking(run: &str) -> Folder {
    Folder::of(
        "preset = 'linking'",
        "id\tcode\nm1\tC01\nm2\tNIL\nm3\tC03+C04\nm4\tC05\n",
        run,
    )
}

#[test]
fn codes_count_the_same_however_they_are_listed() {
    let gold = "id\tcodes\nd1\tI10;428.0\nd2\tE11\nd3\t\n";
    for run in [
        "id,code\nd1,I10\nd2,E11\nd1,428\nd3,K21\n",
        "d1\ti10+428\nd2\tE11\nd3\tK21\n",
        "id,labels\nd1,\"I10, 428\"\nd2,E11\nd3,K21\n",
        "id,prediction\nd1,\"['I10', '428']\"\nd2,['E11']\nd3,['K21']\n",
        r#"{"d1": ["I10", 428], "d2": "E11", "d3": ["K21"]}"#,
        r#"{"documents": [{"id": "d1", "labels": ["I10", "428"]}, {"id": "d2", "labels": ["E11"]}, {"id": "d3", "labels": ["K21"]}]}"#,
    ] {
        assert_eq!(multilabel(gold, run).counts("labels"), [2, 2, 1], "{run}");
    }
}

#[test]
fn names_keep_their_commas_and_a_rounded_code_is_refused() {
    let gold = r#"{"d1": ["Neoplasms, Second Primary", "CD4+ T cells", "412890008"]}"#;
    let run = "id\tcodes\nd1\tneoplasms, second primary; CD4+ T cells; 412890008.0\n";
    assert_eq!(multilabel(gold, run).counts("labels"), [3, 0, 0]);
    assert_eq!(
        rejected(multilabel(gold, "id\tcodes\nd1\t4.13E+08\n").score()).code,
        "bad-identifier"
    );
}

#[test]
fn further_cells_are_not_dropped_and_pythons_sets_are_lists() {
    assert_eq!(
        multilabel("a\tI10\tE11\nb\tJ45\tK21\n", "a\tI10\n")
            .task_error()
            .code,
        "extra-column"
    );
    assert_eq!(
        multilabel("a\tJ45\nb\t\n", "id,codes\na,{np.str_('J45')}\nb,set()\n").counts("labels"),
        [1, 0, 0]
    );
}

#[test]
fn any_alternative_finds_its_group_and_only_the_gold_may_have_them() {
    let gold = r#"{"d1": [["I10", "I11"], ["E11", "I11"], ["K21"]]}"#;
    assert_eq!(
        multilabel(gold, r#"{"d1": ["I11", "I10", "Z00"]}"#).counts("labels"),
        [2, 1, 1]
    );
    assert_eq!(
        rejected(multilabel(gold, gold).score()).code,
        "several-answers"
    );
}

#[test]
fn a_released_list_drops_other_codes() {
    let folder = multilabel("d1\tI10\n", "d1\ti10;XX9;E11\n")
        .with_role("codes", "code,name\nI10,High pressure\nE11,Diabetes\n");
    assert_eq!(folder.counts("labels"), [1, 1, 0]);
    assert_eq!(
        briefs(&folder.report().problems),
        ["warning invalid-code x1 @1"]
    );
}

#[test]
fn a_table_names_only_the_codes_of_the_documents_that_it_is_over() {
    let report = multilabel("d1\tA1\nd2\tB2\n", "d1\tA1;B2;C3\n").report();
    let public = report.tallies().measures_where(|id| id == "d1");
    assert_eq!(Vec::from_iter(public["labels"].labels.keys()), ["A1"]);
    assert_eq!(public["labels"].micro.unwrap().fp, 2);
}

#[test]
fn nil_is_an_answer_and_only_the_first_candidate_is_accurate() {
    for run in [
        "id,code,rank\nm1,C01,2\nm1,C09,1\nm2,CUILESS,1\nm3,c04|c03,1\n",
        "id,code,score\nm1,C01,0.2\nm1,C09,0.7\nm2,-1,0.5\nm3,C03+C04,0.1\n",
        "m1\tC09\t1\nm1\tC01\t2\nm2\tNIL\t1\nm3\tC03+C04\t1\n",
        r#"{"m1": ["C09", "UMLS:C01"], "m2": "NIL", "m3": "C03+C04", "m4": []}"#,
        r#"[{"id": "m1", "candidates": [{"cui": "C01", "score": 0.2}, {"cui": "C09", "score": 0.7}]},
            {"id": "m2", "candidates": [{"cui": "NIL", "score": 1}]}, {"id": "m3", "candidates": [{"cui": "C03+C04", "score": 1}]}]"#,
    ] {
        let values = ["accuracy", "accuracy@5", "mrr"].map(|it| linking(run).value(it));
        assert_eq!(values, [0.5, 0.75, 0.625], "{run}");
    }
}

#[test]
fn hedging_gains_nothing() {
    for run in [
        "id,code\nm1,C09\nm1,C01\n",
        "id,code,rank\nm1,C09,1\nm1,C01,1\n",
    ] {
        assert_eq!(
            rejected(linking(run).score()).code,
            "conflicting-rows",
            "{run}"
        );
    }
    assert_eq!(linking("id,code\nm1,C01|C09\n").value("accuracy"), 0.0);
    assert_eq!(
        rejected(linking("id,code\nm1,C01\nm2,\n").score()).code,
        "missing-column"
    );
}

#[test]
fn two_gold_rows_of_a_mention_need_a_rule() {
    let with = |rule: &str| {
        Folder::of(
            &format!("preset = 'linking'\n{rule}"),
            "m1\tC01\nm1\tC02\n",
            "m1\tC01\n",
        )
    };
    assert!(with("").task_error().fix.contains("conflicts"));
    assert_eq!(with("conflicts = 'keep'").value("accuracy"), 1.0);
    assert_eq!(with("rules = 'official'").value("accuracy"), 0.0);
}

#[test]
fn released_mentions_have_the_ids_of_the_layout_and_no_codes() {
    let gold = "doc\tspans\ttext\tcui\n7\t0-4\tgout\tC01\n7\t9-13\trash\tC02\n";
    let folder = |texts| {
        Folder::of(
            "preset = 'linking'\nlayout = { id = ['doc', 'spans'] }",
            gold,
            "doc\tspans\tcode\n7\t0-4\tC01\n",
        )
        .with_role("texts", texts)
    };
    let report = folder("doc\tspans\ttext\n7\t0-4\tgout\n7\t9-13\trash\n").report();
    assert_eq!(briefs(&report.problems), ["warning low-coverage x1"]);
    assert_eq!(folder(gold).task_error().code, "gold-as-texts");
}

#[test]
fn a_multi_hot_vector_is_not_the_codes_0_and_1() {
    let gold = r#"{"d1": [0, 1], "d2": [1]}"#;
    assert_eq!(multilabel(gold, gold).counts("labels"), [3, 0, 0]);
    for run in [r#"{"d1": [1, 0, 0]}"#, r#"{"d1": [1, 1], "d2": [0, 1]}"#] {
        assert_eq!(
            rejected(multilabel(gold, run).score()).code,
            "bad-identifier"
        );
    }
}
