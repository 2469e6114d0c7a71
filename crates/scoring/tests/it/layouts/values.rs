//! One value has one meaning, however it is written.

use std::io::Write;

use super::*;

#[test]
fn the_forms_of_an_accent_are_equal() {
    let row = |id: &str, label: &str| format!("filename\tlabel\tstart\tend\n{id}\t{label}\t0\t7\n");
    assert_eq!(
        value(&task(
            SPANS,
            &row("clínico", "FÁRMACO"),
            &row("cli\u{301}nico", "FA\u{301}RMACO")
        )),
        1.0
    );
    assert_eq!(
        value(&task(
            "preset = 'classification'\nlabels = ['sí']",
            "id,label\né,sí\n",
            "id,label\ne\u{301},si\u{301}\n"
        )),
        1.0
    );
}

#[test]
fn a_zips_old_names_are_in_code_page_437() {
    let mention = "T1\tDrug 0 7\tVelorin\n";
    let folder = standoff(
        "preset = 'brat'",
        &[("clínico1.ann", mention), ("clínico1.txt", "Velorin")],
        &[],
    );
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("cl#nico1.ann", zip::write::SimpleFileOptions::default())
        .unwrap();
    zip.write_all(mention.as_bytes()).unwrap();
    let mut bytes = zip.finish().unwrap().into_inner();
    for at in Vec::from_iter(memchr::memmem::find_iter(&bytes, b"cl#nico")) {
        bytes[at + 2] = 0xa1;
    }
    std::fs::remove_dir(folder.file("run")).unwrap();
    assert_eq!(value(&folder.with("run", bytes)), 1.0);
}

#[test]
fn a_list_in_a_cell_is_a_list() {
    let coded = |cell: &str| format!("filename\tlabel\tstart\tend\tcode\nd1\tA\t0\t4\t{cell}\n");
    for run in [
        coded("['22', '11']"),
        coded("[11, 22]"),
        r#"{"filename": "d1", "label": "A", "start": 0, "end": 4, "code": [11, 22]}"#.to_owned(),
    ] {
        assert_eq!(
            counts(&task(SPANS, &coded("11+22"), &run).report(), "linked"),
            [1, 0, 0],
            "{run}"
        );
    }
    for cell in [
        "Neoplasms, Glandular;Adult",
        "Adult, Neoplasms, Glandular",
        "['Neoplasms, Glandular', 'Adult']",
    ] {
        let folder = task(
            "preset = 'litcovid'\nlabels = ['Neoplasms, Glandular', 'Adult']",
            "id\tlabels\na\tNeoplasms, Glandular\n",
            &format!("id\tlabels\na\t{cell}\n"),
        );
        assert_eq!(counts(&folder.report(), "labels"), [1, 1, 0], "{cell}");
    }
}

#[test]
fn a_vocabularys_prefix_is_optional_but_not_interchangeable() {
    let file = |id: &str| format!("71|t|Rash.\n71|a|No.\n71\t0\t4\tRash\tSpecificDisease\t{id}\n");
    let right = |gold, run| {
        counts(
            &task("preset = 'ncbi-disease'", &file(gold), &file(run)).report(),
            "concepts",
        )[0]
    };
    assert_eq!(
        [
            right("OMIM:100200", "100200"),
            right("100200", "omim:100200"),
            right("OMIM:100200", "CHEBI:100200")
        ],
        [1, 1, 0]
    );
}

#[test]
fn ids_that_differ_only_in_zeros_are_not_merged() {
    expect(
        task(CLASSES, "id,label\n01,yes\n1,yes\n", "").task_error(),
        "bad-document-id",
        &["\"1\" and \"01\""],
    );
    let rated = "id,input,output,score\n007,a,x,1\n008,b,y,2\n009,c,z,0\n";
    let folder = task_with(
        "preset = 'meta-eval'",
        "documents = 'documents'",
        rated,
        "id,score\n7,1\n8,2\n9,3\n",
    )
    .with("documents", "7\n8\n");
    assert_eq!(value(&folder), 1.0);
}

#[test]
fn a_byte_order_mark_counts_where_the_offsets_say_so() {
    for (offsets, text) in [("1 8", "\u{feff}Velorin."), ("0 7", "Velorin.")] {
        let mention = format!("T1\tDrug {offsets}\tVelorin\n");
        let folder = standoff(
            "preset = 'brat'",
            &[("d1.ann", &mention), ("d1.txt", "\u{feff}Velorin.")],
            &[("d1.ann", &mention)],
        );
        let task = folder.task().unwrap();
        assert_eq!(
            (
                task.problems(),
                folder.report().problems,
                task.text("d1").unwrap().unwrap()
            ),
            (&[][..], vec![], text.to_owned())
        );
    }
}

#[test]
fn a_quoted_text_with_line_breaks_is_one_cell() {
    let long = "Day one, fine\n\nDay two, worse\nfever, rash\nstopped, \"\"at last\"\"\n".repeat(5);
    let plain = String::from_iter((3..300).map(|id| format!("{id},fine,no\n")));
    let answers = String::from_iter((3..300).map(|id| format!("{id},no\n")));
    let wrapped = format!("1,\"a, b\nc, d, e\",yes\n2,\"{long}\",yes\n");
    let run = format!("id,label\n1,yes\n2,yes\n{answers}");
    for (rows, run) in [
        (format!("{wrapped}{plain}"), run.as_str()),
        (format!("{plain}{wrapped}"), run.as_str()),
        (wrapped, "id,label\n1,yes\n2,yes\n"),
    ] {
        let table = format!("tweet_id,text,label\n{rows}");
        assert_eq!(value(&task(CLASSES, &table, run)), 1.0);
        assert_eq!(value(&task(CLASSES, run, &table)), 1.0);
    }
}

#[test]
fn stray_quotes_do_not_join_two_rows() {
    let run = "id,label,text\n1,yes,\"Never again\n2,no,\"Fine so far\n";
    assert_eq!(value(&task(CLASSES, "1,yes\n2,no\n", run)), 1.0);
}

#[test]
fn a_class_number_is_read_as_frames_and_models_write_it() {
    let numbered = "preset = 'classification'\nlabels = ['0', '1']";
    for run in ["id,label\na,1.0\nb,0.0\n", "id,label\na,True\nb,False\n"] {
        assert_eq!(value(&task(numbered, "id,label\na,1\nb,0\n", run)), 1.0);
    }
    let named = format!("{CLASSES}\nlayout = {{ classes = ['no', 'yes'] }}");
    assert_eq!(
        value(&task(
            &named,
            "id,label\na,yes\nb,no\n",
            "id,label\na,LABEL_1\nb,LABEL_0\n"
        )),
        1.0
    );
}

#[test]
fn the_parts_of_an_id_are_numbers_as_a_whole_id_is() {
    let settings = format!("{CLASSES}\nlayout = {{ id = ['a', 'b'] }}");
    assert_eq!(
        value(&task(
            &settings,
            "a,b,label\n1,2,yes\n",
            "a,b,label\n01,2.0,yes\n"
        )),
        1.0
    );
}

#[test]
fn flat_json_has_a_key_for_each_aspect_as_a_table_has_a_column() {
    let table = "id,fluency\n1,2\n2,3\n3,1\n";
    let json = r#"[{"id": 1, "fluency": 2}, {"id": 2, "fluency": 3}, {"id": 3, "fluency": 1}]"#;
    for (gold, run) in [(table, json), (json, table)] {
        assert_eq!(value(&task("preset = 'meta-eval'", gold, run)), 1.0);
    }
}

#[test]
fn bigbios_entities_keep_their_codes() {
    let run = r#"{"id": "d1", "entities": [{"id": "e1", "type": "A", "offsets": [[0, 7]], "text": ["Velorin"], "normalized": [{"db_name": "ICD10CM", "db_id": "G43.9"}]}]}"#;
    let gold = "filename,label,start,end,code\nd1,A,0,7,ICD10CM:G43.9\n";
    assert_eq!(
        counts(&task(SPANS, gold, run).report(), "linked"),
        [1, 0, 0]
    );
}

#[test]
fn lists_of_class_numbers_need_no_tokens() {
    let settings = format!("{CONLL}\nlayout = {{ classes = ['O', 'B-X'] }}");
    let gold = "a B-X\nb O\n\n".repeat(20);
    let run = format!("[{}]", ["[1, 0]"; 20].join(", "));
    assert_eq!(value(&task(&settings, &gold, &run)), 1.0);
}

#[test]
fn released_records_under_a_key_say_which_of_a_runs_count() {
    let settings = format!(
        "{CLASSES}\nlayout = {{ records = 'questions', label = 'exact_answer', where = {{ type = 'yesno' }} }}"
    );
    let questions = |first: &str, second: &str| {
        format!(r#"{{"questions": [{{"id": "5c1a", {first}}}, {{"id": "5c1b", {second}}}]}}"#)
    };
    let gold = questions(
        r#""type": "yesno", "exact_answer": "yes""#,
        r#""type": "list", "exact_answer": [["x"]]"#,
    );
    let texts = questions(
        r#""type": "yesno", "body": "Is it?""#,
        r#""type": "list", "body": "Which?""#,
    );
    let run = questions(r#""exact_answer": "yes""#, r#""exact_answer": [["x"]]"#);
    assert_eq!(
        value(&task_with(&settings, "texts = 'texts'", &gold, &run).with("texts", texts)),
        1.0
    );
}
