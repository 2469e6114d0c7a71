//! The `task.toml` files in `examples/tasks`, on their tasks' real files or on invented ones.

use std::fs;
use std::path::{Path, PathBuf};

use goldboard_scoring::{Limits, ReadOptions, Report, Source, Task, TaskSpec};

use super::fixture::{Folder, scored};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn example(name: &str) -> TaskSpec {
    TaskSpec::from_folder(&root().join("examples/tasks").join(name)).unwrap()
}

fn score(spec: &TaskSpec, run: &Source) -> Report {
    scored(
        Task::load(spec, &Limits::default())
            .unwrap()
            .score(run, &ReadOptions::default())
            .unwrap(),
    )
}

/// `change` edits the example's text. Each figure is a path in the report's measures, as it is rounded.
#[track_caller]
fn check_real(name: &str, [corpus, run]: [&str; 2], change: [&str; 2], figures: &[(&str, &str)]) {
    let text = fs::read_to_string(root().join(format!("examples/tasks/{name}/task.toml"))).unwrap();
    assert!(text.contains(change[0]));
    let mut spec = Folder::new()
        .with("task.toml", text.replacen(change[0], change[1], 1))
        .spec();
    let folder = root().join("../shared/corpora/tasks").join(corpus);
    spec.files
        .values_mut()
        .for_each(|it| *it = Source::new(folder.join(it.path().file_name().unwrap())));
    let measures = serde_json::json!(score(&spec, &Source::new(folder.join(run))).measures);
    for (path, expected) in figures {
        let path = if path.contains('/') {
            format!("/{path}")
        } else {
            format!("/{path}/value")
        };
        let found = measures
            .pointer(&path)
            .and_then(|it| it.as_f64())
            .expect(&path);
        assert_eq!(
            format!("{found:.0$}", expected.len() - 2),
            *expected,
            "{name} {path}"
        );
    }
}

const AS_IT_IS: [&str; 2] = ["", ""];

#[test]
fn every_example_is_a_task_and_is_in_the_table_of_tasks() {
    let table = fs::read_to_string(root().join("docs/tasks.md")).unwrap();
    for folder in fs::read_dir(root().join("examples/tasks")).unwrap() {
        let name = folder.unwrap().file_name().into_string().unwrap();
        example(&name).settings.signature().unwrap();
        assert!(
            table.contains(&format!("examples/tasks/{name}/task.toml")),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs ../shared/corpora"]
fn classes_and_texts_have_their_official_figures() {
    let chat = ["mediqa-chat", "run.csv"];
    check_real(
        "mediqa-chat",
        chat,
        AS_IT_IS,
        &[
            ("header.accuracy", "0.790000"),
            ("header.weighted_f1", "0.770062"),
            ("header.labels/macro/f1", "0.535279"),
            ("text.rouge1", "0.498398"),
            ("text.rouge2", "0.226322"),
            ("text.rougeL", "0.423279"),
            ("text.rougeLsum", "0.423279"),
            ("text.bleu", "0.179938"),
        ],
    );
    check_real(
        "mediqa-chat",
        chat,
        ["\"generation\"", "\"generation\"\nstem = true"],
        &[
            ("text.rouge1", "0.508778"),
            ("text.rouge2", "0.232149"),
            ("text.rougeL", "0.429509"),
        ],
    );
    check_real(
        "insomnia",
        ["insomnia", "run-1.json"],
        AS_IT_IS,
        &[("positive_f1", "0.9730"), ("accuracy", "0.9524")],
    );
    check_real(
        "insomnia-rules",
        ["insomnia", "run-2a.json"],
        AS_IT_IS,
        &[
            ("positive_f1", "0.7925"),
            ("positive_f1/micro/precision", "0.8077"),
            ("positive_f1/micro/recall", "0.7778"),
        ],
    );
    check_real(
        "bioasq-answers",
        ["bioasq-answers", "run.json"],
        AS_IT_IS,
        &[
            ("yesno.accuracy", "0.600000"),
            ("yesno.macro_f1", "0.583333"),
            ("factoid.exact_match", "0.250000"),
            ("factoid.accuracy@5", "0.750000"),
            ("factoid.mrr@5", "0.458333"),
            ("list.list_f1", "0.412698"),
        ],
    );
}

#[test]
#[ignore = "needs ../shared/corpora"]
fn codes_and_rankings_have_their_official_figures() {
    let check = |name, run, change, figures: &[_]| check_real(name, [name, run], change, figures);
    check(
        "medprocner-indexing",
        "run.tsv",
        AS_IT_IS,
        &[
            ("labels", "0.9113"),
            ("labels/micro/precision", "0.9912"),
            ("labels/micro/recall", "0.8433"),
        ],
    );
    check("codiesp", "run.tsv", AS_IT_IS, &[("map", "0.444")]);
    check(
        "bionne-l",
        "run.tsv",
        AS_IT_IS,
        &[
            ("accuracy", "0.363333"),
            ("accuracy@5", "0.766667"),
            ("mrr", "0.495917"),
        ],
    );
    check(
        "bionne-r",
        "run.tsv",
        AS_IT_IS,
        &[("macro_f1", "0.6370"), ("tuples", "0.6774")],
    );
    check(
        "trec-clinical-trials",
        "run.txt",
        AS_IT_IS,
        &[
            ("ndcg@10", "0.7396"),
            ("map", "0.3120"),
            ("rprec", "0.4078"),
            ("mrr", "0.8500"),
            ("p@10", "0.6200"),
        ],
    );
    check(
        "trec-clinical-trials",
        "run.txt",
        [
            "\"map\"]\nmin_grade = 2",
            "\"map\", \"ndcg@5\", \"recall@100\"]",
        ],
        &[
            ("ndcg@5", "0.7879"),
            ("map", "0.2960"),
            ("p@10", "0.8000"),
            ("recall@100", "0.3689"),
        ],
    );
}

#[test]
#[ignore = "needs ../shared/corpora"]
fn a_list_of_valid_codes_gives_livingners_figures() {
    let folder = root().join("../shared/corpora/tasks/livingner");
    let gold = fs::read_to_string(folder.join("gold.tsv")).unwrap();
    let run = fs::read_to_string(folder.join("run.tsv")).unwrap();
    let cells = [&gold, &run]
        .into_iter()
        .flat_map(|it| it.split(['\t', '\n', '\r']));
    let is_valid = |cell: &&str| cell.starts_with(char::is_numeric) && !cell.ends_with('|');
    let codes = String::from_iter(cells.filter(is_valid).map(|it| format!("{it}\n")));
    let settings = fs::read_to_string(root().join("examples/tasks/livingner/task.toml")).unwrap();
    let task = Folder::of("", "", &run)
        .with("task.toml", settings)
        .with("gold.tsv", &gold)
        .with("valid-codes.tsv", codes);
    let micro = task.report().measures["linked"].micro.unwrap();
    assert_eq!(
        [micro.precision, micro.recall, micro.f1].map(|it| format!("{it:.4}")),
        ["0.9854", "0.9712", "0.9783"]
    );
}

#[test]
fn invented_files_in_each_tasks_format_have_the_figures_worked_out_on_paper() {
    let brain = |label| {
        format!(
            r#"{{"301": {{"entities": [{{"start_idx": 0, "end_idx": 3, "location": "title", "text_span": "Gout", "label": "{label}"}}],
        "binary_tag_based_relations": [{{"subject_label": "drug", "object_label": "DDF"}}],
        "ternary_tag_based_relations": [{{"subject_label": "drug", "predicate": "treats", "object_label": "DDF"}}],
        "ternary_mention_based_relations": [{{"subject_text_span": "Velorin", "subject_label": "drug", "predicate": "treats", "object_text_span": "Gout", "object_label": "DDF"}}]}}}}"#
        )
    };
    let observed = |values| {
        format!(
            r#"{{"id": "5", "observations": [{{"id": "1", "value_type": "MULTI_SELECT", "value": {values}}}, {{"id": "2", "value_type": "NUMERIC", "value": 37}}]}}"#
        )
    };
    for (name, gold, run, value) in [
        (
            "mesinesp",
            r#"{"articles": [{"id": "b-1", "title": "Gota", "decsCodes": ["D1", "D2", "D3"]}]}"#,
            r#"{"documents": [{"id": "b-1", "labels": ["D1"]}]}"#,
            0.5,
        ),
        (
            "elcardiocc",
            r#"{"patient_id": 4, "annotations": [["I10", "I11"], ["E11"]]}"#,
            r#"{"patient_id": 4, "annotations": ["I10", "I11", "K21"]}"#,
            0.5,
        ),
        ("gutbrainie", &brain("DDF"), &brain("drug"), 0.75),
        (
            "mediqa-synur",
            &observed(r#"["dry", "warm", "pale"]"#),
            &observed(r#"["warm", "red", "moist"]"#),
            0.5,
        ),
        (
            "bioasq-documents",
            r#"{"questions": [{"id": "a1", "body": "Why?", "documents": ["http://x/1"]}, {"id": "a2", "documents": ["http://x/3"]}]}"#,
            r#"{"questions": [{"id": "a1", "documents": ["http://x/2", "http://x/1"], "snippets": []}]}"#,
            0.5,
        ),
        (
            "medhopqa",
            "QIDX,Question,Short Answer\n1,Which?,Gout|Podagra\n2,Where?,Knee\n",
            "QIDX,Short Answer,Long Answer\n1,podagra,It is that.\n2,Toe,It is there.\n",
            0.5,
        ),
        (
            "smm4h-tweets",
            "tweet_id\tlabel\n91\tADE\n92\tADE\n93\tNoADE\n",
            "tweet_id\tlabel\n91\tADE\n92\tNoADE\n93\tADE\n",
            0.5,
        ),
        (
            "probsum",
            &"gout; chest pain, mild\n".repeat(237),
            &"[1] Gout, mild # fever\n".repeat(237),
            0.5,
        ),
    ] {
        let (mut spec, folder) = (example(name), Folder::of("", gold, run));
        spec.files
            .values_mut()
            .for_each(|it| *it = Source::new(folder.file("gold")));
        let report = score(&spec, &folder.run());
        assert_eq!(report.measures[&report.primary].value, value, "{name}");
    }
}
