//! Ranked results for each query.

use super::fixture::{Folder, briefs, rejected};

const QRELS: &str = "1 0 300001 2\n1 0 300002 1\n1 0 300003 0\n2 0 300004 1\n";

fn with(settings: &str, run: &str) -> Folder {
    Folder::of(&format!("preset = 'retrieval'\n{settings}"), QRELS, run)
}

#[test]
fn every_form_of_a_run_gives_the_same_order() {
    for run in [
        "1 Q0 300001 1 0.1 mine\n1 Q0 300003 2 0.9 mine\n1 Q0 300002 3 0.1 mine\n",
        "1\t300003\t1\n1\t300002\t2\n1\t300001\t3\n",
        "1\t300001\t0.1\n1\t300002\t0.2\n1\t300003\t7\n",
        "1\t300003\n1\t300002\n1\t300001\n",
        "qid,docid,rank\n1,300001,3\n1,300002,2\n1,300003,1\n",
        r#"{"1": {"300001": 0.1, "300002": 0.2, "300003": 3}}"#,
        r#"{"1": [300003, 300002, 300001]}"#,
        r#"{"questions": [{"id": "1", "documents": ["300003", "300002", "300001"]}]}"#,
        r#"{"qid": 1, "hits": [{"docid": "300001", "score": 1}, {"docid": "300002", "score": 2}, {"docid": "300003", "score": 3}]}"#,
    ] {
        let ndcg = (1.0 / 3.0_f64.log2() + 1.0) / (2.0 + 1.0 / 3.0_f64.log2());
        assert!(
            (with("", run).value("ndcg@10") - ndcg / 2.0).abs() < 1e-12,
            "{run}"
        );
        assert_eq!(with("", run).value("mrr"), 0.25, "{run}");
    }
}

#[test]
fn every_form_of_the_judgments_gives_the_same_grades() {
    for gold in [
        "1\t300001\t2\n1\t300002\t1\n2\t300004\t1\n",
        "1 4.5 300001 2\n1 4.5 300002 1\n2 1 300004 1\n",
        "query-id\tcorpus-id\tscore\n1\t300001\t2\n1\t300002\t1\n2\t300004\t1\n",
        r#"{"1": {"300001": 2, "300002": 1}, "2": {"300004": 1}}"#,
    ] {
        assert_eq!(
            with("measures = ['ndcg@1']", "1\t300002\n")
                .with("gold", gold)
                .value("ndcg@1"),
            0.25,
            "{gold}"
        );
    }
}

#[test]
fn the_lowest_grade_and_the_rules_decide_what_counts() {
    let run = "1\t300002\n1\t300001\n";
    assert_eq!(with("", run).value("map"), 0.5);
    assert_eq!(with("min_grade = 2", run).value("map"), 0.25);
    assert_eq!(with("rules = 'official'", run).value("map"), 1.0);
    assert_eq!(with("min_grade = 3", run).task_error().code, "no-rows");
}

#[test]
fn doubtful_orders_are_named() {
    let unsorted = "1\t300001\t2\n1\t300002\t3\n1\t300003\t1\n";
    assert_eq!(
        rejected(with("", unsorted).score()).code,
        "rank-or-confidence"
    );
    let distances = "1 Q0 300001 1 0.1 a\n1 Q0 300002 2 0.4 a\n1 Q0 300001 3 0.5 a\n";
    assert_eq!(
        briefs(&with("", distances).report().problems),
        ["warning rank-or-confidence x1", "note duplicate-rows x1"]
    );
    let twice = with("", distances).with("gold", format!("{QRELS}1 0 300001 0\n"));
    assert_eq!(twice.task_error().code, "conflicting-rows");
}

#[test]
fn scores_and_grades_under_other_names_are_read_or_refused() {
    let run = |name| format!("query_id,doc_id,{name}\n1,300003,2.31\n1,300001,7.52\n");
    assert_eq!(with("", &run("bm25_score")).value("mrr"), 0.5);
    assert_eq!(
        rejected(with("", &run("bm25")).score()).code,
        "ambiguous-column"
    );
    let gold = |name| {
        with("", "1\td2\n").with("gold", format!("query_id,doc_id,{name}\n1,d1,2\n1,d2,0\n"))
    };
    assert_eq!(gold("relevance_score").value("mrr"), 0.0);
    assert_eq!(gold("stars").task_error().code, "ambiguous-column");
}

#[test]
fn snippets_are_not_the_list_of_documents() {
    let run = r#"{"questions": [{"id": "1", "documents": ["300001", "300002"], "snippets": [{"document": "9", "score": 0.9}]}]}"#;
    for layout in [
        "",
        "layout.run = { records = 'questions', code = 'documents' }",
    ] {
        assert_eq!(with(layout, run).value("map"), 0.5, "{layout}");
    }
}

#[test]
fn one_query_with_scores_by_document_is_no_wrapper_around_several() {
    let (gold, run) = (
        r#"{"gout": {"d1": 1, "d2": 0}}"#,
        r#"{"gout": {"d1": 0.3, "d2": 0.9}}"#,
    );
    assert_eq!(with("", run).with("gold", gold).value("mrr"), 0.5);
    let wrapped = r#"{"results": {"1": ["300002"], "2": ["300004"]}}"#;
    assert_eq!(with("", wrapped).value("mrr"), 1.0);
}
