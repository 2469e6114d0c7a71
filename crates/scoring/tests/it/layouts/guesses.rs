//! Where more than one reading fits, the file is refused.

use super::*;

const ANSWERS: &str = "id,label\na,yes\nb,no\n";
const TAGGED: &str = "Velorin B-Drug\ncauses O\nrenal B-Harm\nfailure I-Harm\n";

#[test]
fn a_copy_of_the_gold_beside_a_prediction_is_never_scored() {
    for name in [
        "pred",
        "y_pred",
        "yhat",
        "PredictedLabel",
        "model_output",
        "system label",
        "answer",
        "bert_prediction",
        "biobert",
    ] {
        let run = format!("id,label,{name}\na,yes,no\nb,no,no\n");
        refused(
            &task(CLASSES, ANSWERS, &run),
            "ambiguous-column",
            &["\"label\"", name],
        );
        let json = format!(
            r#"[{{"id": "a", "label": "yes", "{name}": "no"}}, {{"id": "b", "label": "no", "{name}": "no"}}]"#
        );
        refused(
            &task(CLASSES, ANSWERS, &json),
            "ambiguous-column",
            &["\"label\"", name],
        );
    }
    for run in ["a,yes,no\nb,no,no\n", "key,one,other\na,yes,no\nb,no,no\n"] {
        refused(
            &task(CLASSES, ANSWERS, run),
            "ambiguous-column",
            &["no names"],
        );
    }
    let declared = format!("{CLASSES}\nlayout = {{ label = 'class' }}");
    refused(
        &task(
            &declared,
            "id,class\na,yes\n",
            "id,class,prediction\na,yes,no\n",
        ),
        "ambiguous-column",
        &["prediction"],
    );
    let rated = "id,input,output,score\n1,a,x,1\n2,b,y,2\n";
    refused(
        &task(
            "preset = 'meta-eval'",
            rated,
            r#"{"id": 1, "score": 1, "predicted_score": 2}"#,
        ),
        "ambiguous-column",
        &["predicted_score"],
    );
    let lists = r#"{"id": "d1", "entities": [[0, 7, "Drug"]], "predictions": []}"#;
    refused(
        &task(SPANS, MENTIONS, lists),
        "ambiguous-column",
        &["\"entities\"", "\"predictions\""],
    );
}

#[test]
fn names_that_say_which_side_they_are_leave_one_reading() {
    for (gold, prediction) in [
        ("gold", "pred"),
        ("y_true", "y_pred"),
        ("true_label", "predicted_label"),
        ("gold_label", "label"),
    ] {
        let both = format!("id,{gold},{prediction}\na,yes,no\nb,no,no\n");
        assert_eq!(value(&task(CLASSES, ANSWERS, &both)), 0.5, "{both}");
    }
    assert_eq!(
        value(&task(
            CLASSES,
            "id,y_pred,y_true\na,no,yes\nb,yes,no\n",
            ANSWERS
        )),
        1.0
    );
}

#[test]
fn an_id_is_known_by_its_meaning_and_a_row_number_is_not_one() {
    assert_eq!(
        value(&task(
            CLASSES,
            ANSWERS,
            "tweet_id\tuser_id\tclass\na\t1\tyes\nb\t1\tno\n"
        )),
        1.0
    );
    let numbered = "id\tnote_id\tlabel\tstart\tend\n1\td2\tDrug\t0\t6\n";
    refused(
        &task(SPANS, MENTIONS, numbered),
        "ambiguous-column",
        &["\"id\"", "\"note_id\""],
    );
    expect(
        task(SPANS, numbered, "").task_error(),
        "ambiguous-column",
        &["layout"],
    );
}

#[test]
fn rows_that_are_marked_false_never_count() {
    let (pairs, run) = ("preset = 'ranked-pairs'", "11\tP1\tP2\t1\n11\tP1\tP3\t2\n");
    let marked = "pmid\targ1\targ2\tlabel\n11\tP1\tP2\t1\n11\tP1\tP3\t0\n";
    expect(
        task(pairs, marked, run).task_error(),
        "ambiguous-column",
        &["\"label\"", "where"],
    );
    expect(
        task(pairs, "11\tP1\tP2\t1\n11\tP1\tP3\t0\n", run).task_error(),
        "negative-pairs",
        &[],
    );
    let chosen = task(
        &format!("{pairs}\nlayout = {{ where = {{ label = true }} }}"),
        marked,
        run,
    );
    assert_eq!(counts(&chosen.report(), "pairs"), [1, 1, 0]);

    let run = "pmid,type,arg1,arg2,is_relation\n12488248,INHIBITOR,T1,T3,True\n12488248,AGONIST,T1,T3,False\n";
    refused(
        &Folder::new().with("run", run),
        "ambiguous-column",
        &["is_relation"],
    );
    let melted = task(
        "preset = 'litcovid'\nlabels = ['A', 'B']",
        "id,labels\n1,A\n",
        "id,label,value\n1,A,1\n1,B,0\n",
    );
    assert_eq!(counts(&melted.report(), "labels"), [1, 0, 0]);
}

#[test]
fn a_column_of_codes_is_read_or_refused() {
    let coded = |name: &str| format!("filename\tlabel\toff0\toff1\t{name}\nd1\tA\t0\t4\t9606\n");
    assert_eq!(
        counts(
            &task(SPANS, &coded("NCBITax"), &coded("icd10_code")).report(),
            "linked"
        ),
        [1, 0, 0]
    );
    refused(
        &task(SPANS, &coded("code"), &coded("organism")),
        "ambiguous-column",
        &["\"organism\" looks like codes"],
    );
}

#[test]
fn values_that_would_give_a_wrong_score_are_errors() {
    refused(
        &task(
            "preset = 'litcovid'\nlabels = ['A', 'B']",
            "id,labels\n1,A\n",
            "id,A,B\n1,0.3,-2.5\n",
        ),
        "not-a-probability",
        &[],
    );
    let pairs = |run| task("preset = 'ranked-pairs'", "11\tP1\tP2\n", run);
    refused(
        &pairs("11\tP1\t1\t0.9\n11\tP2\t2\t0.8\n"),
        "misplaced-columns",
        &[],
    );
    refused(
        &pairs("11 Q0 NCT001 1 9.5 mine\n"),
        "wrong-file-type",
        &["TREC"],
    );
}

#[test]
fn several_tag_columns_need_a_layout_unless_they_are_conllevals() {
    let nested = "1\tBorvex\tB-ORG\tB-DRUG\n2\tLabs\tI-ORG\tO\n3\tTarn\tB-LOC\tO\n";
    for gold in [
        nested,
        "Borvex B-ORG B-DRUG\nLabs I-ORG O\n",
        "word\touter\tinner\nBorvex\tB-ORG\tB-DRUG\n",
    ] {
        expect(
            task(CONLL, gold, "").task_error(),
            "ambiguous-column",
            &["could both be the tags", "layout = { tags ="],
        );
    }
    let outer = task(&format!("{CONLL}\nlayout = {{ tags = 3 }}"), nested, nested);
    assert_eq!(counts(&outer.report(), "mentions"), [2, 0, 0]);

    let conlleval = "Velorin B-Drug O\ncauses O O\nrenal B-Harm B-Harm\nfailure I-Harm I-Harm\n";
    for gold in [TAGGED, conlleval] {
        assert_eq!(
            counts(&task(CONLL, gold, conlleval).report(), "mentions"),
            [1, 0, 1]
        );
    }
    refused(
        &task(
            &format!("{CONLL}\nlayout = {{ tags = 2 }}"),
            TAGGED,
            conlleval,
        ),
        "ambiguous-column",
        &["column 2 and column 3"],
    );
}

#[test]
fn a_cell_holds_one_tag_and_a_number_is_none() {
    refused(
        &task(CONLL, TAGGED, &TAGGED.replace("B-Drug", "B-Drug|B-Org")),
        "bad-tag",
        &["several tags"],
    );
    refused(
        &task(CONLL, TAGGED, "Velorin 1\ncauses 0\nrenal 3\nfailure 4\n"),
        "bad-tag",
        &["class number", "classes"],
    );
}

#[test]
fn messages_use_the_files_own_words() {
    refused(
        &task(SPANS, MENTIONS, "Doc\tType\tBegin\tEnd\nd1\tDrug\t\t7\n"),
        "missing-column",
        &["no Begin"],
    );
    let unknown = task(
        "preset = 'classification'\nlabels = ['relevant', 'other']",
        "id,label\na,other\n",
        "id,label\na,irrelevant\n",
    );
    assert!(
        !unknown.report().problems[0]
            .message
            .contains("did you mean")
    );
}

#[test]
fn a_column_that_is_named_after_a_model_is_not_passed_over() {
    let topics = "preset = 'litcovid'\nlabels = ['A', 'B']";
    let declared = format!("{CLASSES}\nlayout = {{ id = 'id' }}");
    let classes = "id,label\n1,yes\n2,no\n";
    let tagged = "a B-X\nb O\nc B-Y\n";
    let coded = "filename,label,start,end,code\nd1,A,0,7,D000001\n";
    let rated = "id,fluency\n1,2\n2,3\n3,1\n";
    for (settings, gold, run) in [
        (CLASSES, classes, "id,label,bert\n1,yes,No.\n2,no,No.\n"),
        (CLASSES, classes, "id,label,bert\n1,yes,0.0\n2,no,0.0\n"),
        (
            CLASSES,
            classes,
            r#"[{"id": 1, "label": "yes", "bert": {"prediction": "yes"}}]"#,
        ),
        (
            CLASSES,
            classes,
            r#"{"d1": {"label": "yes", "bert_pred": "no"}, "d2": {"label": "no", "bert_pred": "no"}}"#,
        ),
        (CLASSES, classes, "id,bert,gpt\n1,yes,no\n2,no,no\n"),
        (&declared, classes, "id,label,bert\n1,yes,no\n2,no,no\n"),
        (
            topics,
            "pmid,labels\n11,A;B\n",
            "pmid,labels,bert\n11,A;B,A\n",
        ),
        (
            topics,
            "pmid,labels\n11,A\n",
            "pmid,label,bert\n11,A,0.9\n11,B,0.1\n",
        ),
        (
            CONLL,
            tagged,
            r#"{"tokens": ["a", "b", "c"], "ner_tags": ["B-X", "O", "B-Y"], "bert": ["B-X", "O", "O"]}"#,
        ),
        (
            SPANS,
            coded,
            "filename,label,start,end,code,bert\nd1,A,0,7,D000001,D000002\n",
        ),
        (
            SPANS,
            coded,
            "filename,label,start,end,code,bert\nd1,A,0,7,D000001,Y\nd1,A,8,9,D000001,N\n",
        ),
        (
            SPANS,
            coded,
            r#"{"id": "d1", "entities": [{"start": 0, "end": 7, "label": "A", "bert": "D000001"}]}"#,
        ),
        (
            SPANS,
            coded,
            r#"{"id": "d1", "entities": [{"start": 0, "end": 7, "label": "A", "bert": false}]}"#,
        ),
        (
            "preset = 'meta-eval'",
            rated,
            "id,fluency,bertscore\n1,2,0.1\n2,3,0.2\n3,1,0.3\n",
        ),
        (
            "preset = 'meta-eval'",
            rated,
            r#"{"id": 1, "score": 2, "bertscore": 0.1}"#,
        ),
    ] {
        println!("{run}");
        refused(&task(settings, gold, run), "ambiguous-column", &["bert"]);
    }
}

#[test]
fn a_filter_that_nothing_passes_is_named() {
    let settings = format!("{CLASSES}\nlayout = {{ where = {{ split = 'tset' }} }}");
    let error = task(&settings, "id,label,split\n1,yes,test\n", "").task_error();
    expect(error, "bad-settings", &["none has split = \"tset\""]);
}
