//! What the field's own tools write.

use super::*;

const TEXT: &str = "Velorin causes rash.";
const PUBTATOR: &str = "71|t|Velorin causes rash.\n71|a|\n71\t0\t7\tVelorin\tChemical\tC000001\n71\t15\t19\trash\tDisease\tD000002\n71\tAssociation\tC000001\tD000002\tNovel\n";

#[test]
fn annotation_tools() {
    let gold = format!(
        "{{\"id\": 1, \"text\": \"Nothing.\", \"label\": []}}\n{{\"id\": 2, \"text\": \"{TEXT}\", \"label\": [[0, 7, \"Drug\"], [15, 19, \"Harm\"]]}}"
    );
    let span = r#""start": 0, "end": 7"#;
    let tokens = r#""tokens": [{"text": "Velorin", "start": 0, "end": 7, "id": 0}]"#;
    for run in [
        format!(
            r#"{{"id": 2, "text": "{TEXT}", "entities": [{{"id": 9, "label": "Drug", "start_offset": 0, "end_offset": 7}}], "relations": [], "Comments": []}}"#
        ),
        format!(
            "{{\"text\": \"Nothing.\", \"answer\": \"accept\"}}\n{{\"text\": \"{TEXT}\", {tokens}, \"spans\": [{{{span}, \"label\": \"Drug\"}}], \"answer\": \"accept\", \"_view_id\": \"ner\"}}"
        ),
        format!(
            r#"{{"text": "{TEXT}", "ents": [{{{span}, "label": "Drug"}}], "sents": [{{{span}}}], {tokens}}}"#
        ),
        format!(r#"[["{TEXT}", {{"entities": [[0, 7, "Drug"]]}}]]"#),
        format!(
            r#"[{{"id": 55, "annotations": [{{"id": 3, "result": [{{"value": {{{span}, "text": "Velorin", "labels": ["Drug"]}}, "type": "labels"}}]}}], "drafts": [], "predictions": [], "data": {{"text": "{TEXT}", "doc_id": 2}}}}]"#
        ),
        format!(
            r#"[{{"text": "{TEXT}", "id": 2, "label": [{{{span}, "text": "Velorin", "labels": ["Drug"]}}], "annotator": 1, "annotation_id": 4}}]"#
        ),
    ] {
        let scoring = task(SPANS, &gold, &run).score();
        let goldboard_scoring::Scoring::Scored(report) = &scoring else {
            panic!("{run}: {scoring:?}")
        };
        assert_eq!(counts(report, "mentions"), [1, 0, 1], "{run}");
    }
}

#[test]
fn tagged_tokens() {
    let gold = "Velorin B-Drug\ncan O\nstart O\n\nrenal B-Side effect\nfailure I-Side effect\n";
    let conllu =
        |n: u32, word: &str, misc: &str| format!("{n}\t{word}\t_\t_\t_\t_\t0\t_\t_\t{misc}\n");
    for run in [
        r#"[["B-Drug", "O", "O"], ["O", "B-Side effect"]]"#.to_owned(),
        "{\"id\": \"b\", \"tokens\": [\"renal\", \"failure\"], \"pred_tags\": [\"O\", \"B-Side effect\"]}\n{\"id\": \"a\", \"tokens\": [\"Velorin\", \"can\", \"start\"], \"pred_tags\": [\"B-Drug\", \"O\", \"O\"], \"pos_tags\": [1, 2, 3]}".to_owned(),
        "tag,token,sentence_id\nB-Drug,Velorin,1\nO,can,1\nO,start,1\nO,renal,2\nB-Side effect,failure,2\n".to_owned(),
        "Velorin NE I-NC B-Drug\ncan V I-VC O\nstart V I-VC O\n\nrenal A I-NC O\nfailure N I-NC B-Side effect\n".to_owned(),
        [
            "# sent_id = 1\n".to_owned(),
            conllu(1, "Velorin", "NER=B-Drug"),
            conllu(2, "can", "_").replacen('2', "2-3", 1),
            conllu(2, "can", "NER=O"),
            conllu(3, "start", "SpaceAfter=No"),
            "\n".to_owned(),
            conllu(1, "renal", "_"),
            conllu(2, "failure", "SpaceAfter=No|NER=B-Side effect"),
        ]
        .concat(),
    ] {
        let scoring = task(CONLL, gold, &run).score();
        let goldboard_scoring::Scoring::Scored(report) = &scoring else {
            panic!("{run}: {scoring:?}")
        };
        assert_eq!(counts(report, "mentions"), [1, 1, 1], "{run}");
    }
}

#[test]
fn relations_in_bioc_and_full_text() {
    let xml = |relation: &str| {
        format!(
            "<collection><document><id>71</id><relation id=\"R1\"><infon key=\"type\">Association</infon>{relation}</relation></document></collection>"
        )
    };
    for run in [
        xml(r#"<infon key="role1">Chemical|MESH:C000001</infon><infon key="role2">Disease|MESH:D000002</infon><node refid="0" role="0,1"/>"#),
        xml(r#"<node refid="C000001" role="Chemical"/><node refid="D000002" role="Disease"/>"#),
        r#"{"PubTator3": [{"id": "71", "passages": [], "relations": [{"infons": {"type": "Association", "role1": {"identifier": "MESH:C000001"}, "role2": {"identifier": "MESH:D000002"}}, "nodes": []}]}]}"#.to_owned(),
        PUBTATOR.replace("|t|", "|front|").replace("|a|", "|abstract_title_1|"),
    ] {
        assert_eq!(counts(&task("preset = 'biored'", PUBTATOR, &run).report(), "relations"), [1, 0, 0], "{run}");
    }
}

#[test]
fn what_a_task_does_not_score_rejects_no_run() {
    let gold = "71|t|Rash.\n71|a|No.\n71\t0\t4\tRash\tSpecificDisease\tD000002\n";
    let run = r#"<collection><document><id>71</id><annotation><infon key="type">SpecificDisease</infon><location offset="0" length="4"/></annotation><relation><node refid="1"/><node refid="2"/><node refid="3"/></relation></document></collection>"#;
    assert_eq!(
        counts(
            &task("preset = 'ncbi-disease'", gold, run).report(),
            "mentions"
        ),
        [1, 0, 0]
    );
}

#[test]
fn standoff_in_two_files() {
    let (a1, a2) = (
        "T1\tDrug 0 7\tVelorin\n",
        "T2\tHarm 15 19\trash\nR1\tCauses Arg1:T1 Arg2:T2\nN1\tOnto Annotation:T1 Referent:OBT:001\n",
    );
    let whole = [("d1.a2", a2), ("d1.a1", a1), ("d1.txt", TEXT)];
    let report = standoff("preset = 'brat'", &whole, &whole).report();
    assert_eq!(
        [counts(&report, "relations"), counts(&report, "linked")],
        [[1, 0, 0]; 2]
    );

    let only_a2 = standoff("preset = 'brat'", &whole, &whole[..1]);
    refused(&only_a2, "unknown-entity", &[".a1"]);
    std::fs::create_dir(only_a2.file("given")).unwrap();
    let given = only_a2
        .with("given/d1.a1", a1)
        .with("given/d1.txt", TEXT)
        .with(
            "task.toml",
            "preset = 'brat'\nmeasures = ['relations']\n[files]\ngold = 'gold'\ntexts = 'given'",
        );
    assert_eq!(counts(&given.report(), "relations"), [1, 0, 0]);
}

#[test]
fn brats_line_breaks_and_remarks() {
    let gold = [
        (
            "d1.ann",
            "T1\tHarm 0 5;6 13\trenal failure\nN1\tReference T1 D02\n#1\tAnnotatorNotes T2\tnot sure, ask\nT2\tHarm 14 18\trash\n",
        ),
        ("d1.txt", "renal\nfailure rash"),
    ];
    let run = [
        (
            "d1.ann",
            "T1\tHarm 0 13\trenal failure\n#1\tAnnotatorNotes T1\tD02\n",
        ),
        ("d2.ann", ""),
        ("annotation.conf", "[entities]\nHarm\n"),
    ];
    let report = standoff("preset = 'brat'", &gold, &run).report();
    assert_eq!(
        [counts(&report, "mentions"), counts(&report, "linked")],
        [[1, 0, 1], [1, 0, 0]]
    );
    assert!(
        report
            .problems
            .iter()
            .any(|it| it.message.starts_with("Read 2 files")),
        "{:?}",
        report.problems
    );
}

#[test]
fn ratings_from_python_and_unieval() {
    let record = |chat: u32, system: &str, key: &str, score: &str| {
        format!(
            "{{\"source\": \"chat {chat}\", \"system_id\": \"{system}\", \"system_output\": \"hi\", \"{key}\": {{\"coherence\": {score}}}}}\n"
        )
    };
    let file = |key, scores: [&str; 4]| {
        String::from_iter(
            [(1, "A"), (1, "B"), (2, "A"), (2, "B")]
                .into_iter()
                .zip(scores)
                .map(|((chat, system), score)| record(chat, system, key, score)),
        )
    };
    let run = String::from_iter(
        file("predict_scores", ["1", "2", "3", "0"])
            .split_inclusive('\n')
            .rev(),
    );
    assert_eq!(
        value(&task(
            "preset = 'meta-eval'",
            &file("scores", ["1", "2", "3", "NaN"]),
            &run
        )),
        1.0
    );
}
