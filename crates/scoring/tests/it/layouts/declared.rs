//! Layouts that a task declares.

use goldboard_scoring::{Limits, Preset, Released, Settings};

use super::*;
use crate::samples::sample;

#[test]
fn columns_are_named_for_both_sides_or_for_one() {
    let settings =
        format!("{CLASSES}\n[layout]\nid = 'key'\nlabel = 'Verdict'\n[layout.run]\nlabel = 'Mine'");
    let folder = task(
        &settings,
        "key,label,Verdict\na,no,yes\nb,no,no\n",
        "Mine,key,Verdict\nyes,a,yes\nyes,b,no\n",
    );
    assert_eq!(value(&folder), 0.5);
    assert_eq!(
        folder.report().read_as.unwrap(),
        "CSV: id = \"key\", label = \"Mine\""
    );
    assert_eq!(
        folder.task().unwrap().summary().read_as.unwrap(),
        "CSV: id = \"key\", label = \"Verdict\""
    );
    assert_eq!(value(&folder.with("run", "id,label\na,yes\nb,no\n")), 1.0);
}

#[test]
fn a_layout_is_signed_only_where_it_is_given() {
    let signature = |layout: &str| {
        task(&format!("{CLASSES}\n{layout}"), "", "")
            .spec()
            .settings
            .signature()
            .unwrap()
    };
    assert_eq!(signature(""), signature("layout = {}"));
    assert_ne!(signature(""), signature("layout = { id = 1 }"));
    assert_ne!(
        signature("layout = { id = 2 }"),
        signature("layout = { id = 1 }")
    );
    assert_eq!(
        signature("layout = { id = 'a', label = 'b' }"),
        signature("layout = { label = 'b', id = 'a' }")
    );
}

#[test]
fn a_broken_layout_is_refused_with_its_cause() {
    for (layout, word) in [
        ("{ colour = 'a' }", "colour"),
        ("{ label = 0 }", "position from 1"),
        ("{ ends = 'inclusive' }", "no offsets"),
        ("{ label = 'Verdikt' }", "It has: id, Verdict"),
        ("{ where = { splt = 'test' } }", "splt"),
    ] {
        let problems = task(
            &format!("{CLASSES}\nlayout = {layout}"),
            "id,Verdict\na,yes\n",
            "",
        )
        .task()
        .unwrap_err()
        .problems();
        assert!(
            problems
                .iter()
                .any(|it| it.code == "bad-settings" && it.to_string().contains(word)),
            "{problems:?}"
        );
    }
}

#[test]
fn json_keyed_by_id_needs_no_id() {
    let gold = r#"{"a1": "yes", "a2": "no"}"#;
    assert_eq!(
        value(&task(
            CLASSES,
            gold,
            r#"{"a1": {"Prediction": "yes"}, "a2": {"Prediction": "yes"}}"#
        )),
        0.5
    );
    assert_eq!(
        value(&task(
            CLASSES,
            gold,
            r#"{"predictions": {"a1": "yes", "a2": "no"}}"#
        )),
        1.0
    );
    let keyed = task(
        "preset = 'litcovid'\nlabels = ['A', 'B']",
        r#"{"11": ["A", "B"], "12": []}"#,
        r#"{"11": {"A": 0.9, "B": 0.1}, "12": {"A": 0, "B": 1}}"#,
    );
    assert_eq!(counts(&keyed.report(), "labels"), [1, 1, 1]);
    let spans = task(
        SPANS,
        MENTIONS,
        r#"{"d1": [{"id": 5, "start": 0, "end": 7, "label": "Drug"}], "d2": []}"#,
    );
    assert_eq!(counts(&spans.report(), "mentions"), [1, 0, 2]);
}

#[test]
fn records_lie_under_a_key_and_a_filter_chooses_among_them() {
    let settings = format!(
        "{CLASSES}\n[layout]\nrecords = 'data.questions'\nlabel = 'exact_answer'\nwhere = {{ type = 'yesno' }}"
    );
    let gold = r#"{"data": {"questions": [{"id": "q1", "type": "yesno", "exact_answer": "yes"}, {"id": "q2", "type": "list", "exact_answer": [["x"]]}, {"id": "q3", "type": "yesno", "exact_answer": "no"}]}}"#;
    let run = r#"{"data": {"questions": [{"id": "q1", "exact_answer": "yes"}, {"id": "q2", "exact_answer": ["x", "y"]}, {"id": "q3", "exact_answer": "yes"}]}}"#;
    let texts = r#"{"questions": [{"id": "q1", "type": "yesno", "body": "Is it?"}, {"id": "q2", "type": "list", "body": "Which?"}, {"id": "q3", "type": "yesno", "body": "Was it?"}]}"#;
    let folder = task_with(&settings, "texts = 'texts'", gold, run).with("texts", texts);
    assert_eq!((value(&folder), folder.report().problems), (0.5, vec![]));
}

#[test]
fn a_document_whose_items_are_all_filtered_out_is_still_scored() {
    let gold = "id\tlabel\tstart\tend\tpolarity\nd1\tA\t0\t4\tpresent\nd1\tA\t5\t9\tabsent\nd2\tA\t0\t4\tabsent\n";
    let run = "id\tlabel\tstart\tend\nd1\tA\t0\t4\nd2\tA\t0\t4\n";
    let folder = task(
        &format!("{SPANS}\nlayout = {{ where = {{ polarity = 'present' }} }}"),
        gold,
        run,
    );
    assert_eq!(counts(&folder.report(), "mentions"), [1, 1, 0]);
}

#[test]
fn items_are_positional_lists_with_inclusive_ends() {
    let settings = format!(
        "{SPANS}\n[layout.run]\nid = 'note'\nitems = 'found'\nlabel = 1\nstart = 2\nend = 3\nends = 'inclusive'"
    );
    let run = r#"{"note": "d1", "found": [["Drug", 0, 6], ["Harm", 15, 19]]}"#;
    assert_eq!(
        counts(&task(&settings, MENTIONS, run).report(), "mentions"),
        [1, 1, 2]
    );
}

#[test]
fn spans_stand_in_one_cell_with_a_constant_label_and_placeholders() {
    let settings = format!(
        "{SPANS}\nlayout = {{ id = 'Observation', spans = 'Spans', code = 'Term', label = {{ constant = 'Finding' }}, none = ['NA'] }}"
    );
    let gold = "Observation\tTerm\tSpans\no1\tHP:1\t7-13,20-26\no2\tNA\tNA\n";
    let report = task(
        &settings,
        gold,
        "Observation\tTerm\tSpans\no1\tHP:1\t7-13,20-26\no1\tHP:1\t7-26\no2\tHP:2\t0-3\n",
    )
    .report();
    assert_eq!(
        [counts(&report, "mentions"), counts(&report, "linked")],
        [[1, 2, 0]; 2]
    );
    assert_eq!(
        Vec::from_iter(report.measures["mentions"].labels.keys()),
        ["Finding"]
    );
}

#[test]
fn offsets_count_within_a_named_passage() {
    let settings = "preset = 'brat'\nlayout = { items = 'entities', start = 'start_idx', end = 'end_idx', passage = 'location', ends = 'inclusive' }";
    let entity = |place: &str| {
        format!(r#"{{"start_idx": 0, "end_idx": 3, "location": "{place}", "label": "A"}}"#)
    };
    let gold = format!(
        r#"{{"71": {{"metadata": {{"title": "Gout", "abstract": "Rash too."}}, "entities": [{}]}}}}"#,
        entity("abstract")
    );
    let run = |place: &str| format!(r#"{{"71": {{"entities": [{}]}}}}"#, entity(place));
    assert_eq!(
        counts(
            &task(settings, &gold, &run("abstract")).report(),
            "mentions"
        ),
        [1, 0, 0]
    );
    assert_eq!(
        counts(&task(settings, &gold, &run("title")).report(), "mentions"),
        [0, 1, 1]
    );
    assert_eq!(
        counts(
            &task(
                settings,
                &gold,
                "71|t|Gout\n71|a|Rash too.\n71\t5\t9\tRash\tA\n"
            )
            .report(),
            "mentions"
        ),
        [1, 0, 0]
    );
    refused(
        &task(settings, &gold, &run("body")),
        "bad-offsets",
        &["\"body\""],
    );
}

#[test]
fn several_columns_make_one_id_and_numbers_name_classes() {
    let settings =
        format!("{CLASSES}\nlayout = {{ id = ['note', 'spans'], classes = ['no', 'yes'] }}");
    let gold = "note\tspans\tlabel\nn1\t1-4,6-9\t1\nn1\t5-8\t0\n";
    assert_eq!(
        value(&task(
            &settings,
            gold,
            "note\tspans\tlabel\nn1\t5-8\t1.0\nn1\t1-4,6-9\tyes\n"
        )),
        0.5
    );
    let tags = format!("{CONLL}\nlayout = {{ classes = ['O', 'B-Drug', 'I-Drug'] }}");
    let folder = task(
        &tags,
        "Take O\nzanate B-Drug\nforte I-Drug\n",
        r#"{"tokens": ["Take", "zanate", "forte"], "ner_tags": [0, 1, 2]}"#,
    );
    assert_eq!(value(&folder), 1.0);
}

#[test]
fn a_table_with_no_header_is_read_by_position() {
    let folder = task(
        &format!("{CLASSES}\nlayout = {{ id = 2, label = 3 }}"),
        "u\tt1\tyes\nu\tt2\tno\n",
        "user\ttweet\tclass\nu\tt1\tyes\nu\tt2\tyes\n",
    );
    assert_eq!(value(&folder), 0.5);
}

#[test]
fn a_flawed_gold_row_can_be_accepted() {
    let gold = format!("{MENTIONS}d2\tHarm\t20\t12\nd2\tHarm\t\t30\n");
    expect(
        task(SPANS, &gold, "").task_error(),
        "start-after-end",
        &["accept = [\"start-after-end\"]"],
    );
    let folder = task(
        &format!("{SPANS}\naccept = ['start-after-end', 'missing-column']"),
        &gold,
        MENTIONS,
    );
    assert_eq!(counts(&folder.report(), "mentions"), [3, 0, 1]);
    assert_eq!(folder.task().unwrap().problems().len(), 2);
    refused(
        &folder.with("run", &gold),
        "missing-column",
        &["no start_span"],
    );
}

#[test]
fn text_presets_take_tables() {
    let gold = "id,input,output,fluency,coherence\n1,a,x,1,3\n2,b,y,2,2\n3,c,z,3,1\n";
    let report = task(
        "preset = 'meta-eval'",
        gold,
        "id\tscore\n1\t0,1\n2\t0,2\n3.0\t0,3\n",
    )
    .report();
    assert_eq!(
        [
            report.measures["fluency"].value,
            report.measures["coherence"].value
        ],
        [1.0, -1.0]
    );

    let settings = "preset = 'doclens'\n[layout]\nid = 'TestID'\ninput = 'dialogue'\ntext = 'note'";
    let folder = task(
        settings,
        "TestID,dialogue,note\n007,\"I cough,\nbadly.\",A cough.\n",
        "TestID,note\n7,A cough [0].\n",
    );
    let task = folder.task().unwrap();
    assert_eq!(task.reference_claims()[0].claims, ["A cough."]);
    let mut said = Vec::new();
    task.predictions(None, &folder.run(), &Default::default(), &mut |it| {
        said.push((it.document, it.key))
    })
    .unwrap();
    assert_eq!(said, [("007".to_owned(), "A cough [0].".to_owned())]);
}

#[test]
fn every_presets_examples_follow_its_layout_and_are_valid() {
    for preset in Preset::all().iter().filter(|it| it.has_own_scorer()) {
        let roles = preset.roles();
        let named = roles.iter().filter(|role| {
            let of_relations = roles.contains(&"spans") && role.starts_with("arg");
            !of_relations && !["spans", "passage", "tokens", "tags"].contains(role)
        });
        let names = String::from_iter(named.map(|role| format!("{role} = 'my {role}'\n")));
        for shape in ["", "records = 'all'\nitems = 'each'"]
            .into_iter()
            .take(if roles.contains(&"label") { 2 } else { 1 })
        {
            let mut folder = Folder::new();
            for (name, text) in sample(preset.name, 1001, false).files {
                folder = folder.with(
                    &name,
                    if name == "task.toml" {
                        format!("{text}\n[layout.run]\n{names}{shape}")
                    } else {
                        text
                    },
                );
            }
            let mut spec = folder.spec();
            spec.files.extend(
                spec.derive_released(folder.path(), &Limits::default())
                    .unwrap(),
            );
            let released = Released::load(&spec, &Limits::default()).unwrap();
            let format = released.run_format();
            assert!(
                format.description.contains(&format!("`my {}`", roles[0])),
                "{}",
                format.description
            );
            for (_, example) in format.examples.iter().filter(|_| preset.name != "conll") {
                folder = folder.with("run", example);
                let validation = released
                    .validate(&folder.run(), &Default::default())
                    .unwrap();
                let errors = validation
                    .problems
                    .iter()
                    .filter(|it| it.is_error() && it.code != "missing-item");
                assert_eq!(
                    Vec::from_iter(errors),
                    Vec::<&Problem>::new(),
                    "{}: {example}",
                    preset.name
                );
                assert!(
                    validation
                        .read_as
                        .unwrap()
                        .contains(&format!("\"my {}\"", roles[0])),
                    "{example}"
                );
            }
        }
    }
}

#[test]
fn a_column_that_is_named_as_the_gold_is_not_asked_of_runs() {
    let mut settings = Settings::new("classification");
    settings.place("id", "key".into());
    settings.place("label", "gold_class".into());
    assert_eq!(
        settings.option("layout").unwrap().to_string(),
        r#"{"id":"key","gold":{"label":"gold_class"}}"#
    );
}
