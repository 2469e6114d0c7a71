//! One set of mentions gets one score in every format and layout, and a decoy never changes it.

use std::collections::BTreeSet;

use goldboard_scoring::Scoring;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

/// A document, a word and a type. Each word has four letters and a space.
type Mentions = BTreeSet<(usize, usize, usize)>;
const TYPES: [&str; 2] = ["Drug", "Harm"];
const TEXT: &str = "aaaa bbbb cccc dddd";
const DOCUMENTS: [usize; 3] = [101, 102, 103];

fn mentions() -> impl Strategy<Value = Mentions> {
    let words = prop::collection::btree_map((0..3_usize, 0..4_usize), 0..2_usize, 1..8);
    words.prop_map(|words| {
        words
            .into_iter()
            .map(|((document, word), label)| (DOCUMENTS[document], word, label))
            .collect()
    })
}

/// Each way of writing them, after the layout that it needs.
fn forms(mentions: &Mentions) -> Vec<(&'static str, String)> {
    let all = Vec::from_iter(
        mentions
            .iter()
            .map(|&(id, word, label)| (id, word * 5, word * 5 + 4, label)),
    );
    let rows = |header: &str, row: &dyn Fn(usize, usize, usize, usize) -> String| {
        header.to_owned()
            + &String::from_iter(
                all.iter()
                    .map(|&(id, start, end, label)| row(id, start, end, label) + "\n"),
            )
    };
    let items = |id: usize, item: &dyn Fn(usize, usize, &str) -> Value| {
        Value::from_iter(
            all.iter()
                .filter(|it| it.0 == id)
                .map(|&(_, start, end, label)| item(start, end, TYPES[label])),
        )
    };
    let named = |start, end, label: &str| json!({"start": start, "end": end, "label": label});
    let lines = |record: &dyn Fn(usize) -> Value| {
        String::from_iter(DOCUMENTS.map(|id| format!("{}\n", record(id))))
    };
    let tag = |id: usize, word: usize| {
        all.iter()
            .find(|it| (it.0, it.1) == (id, word * 5))
            .map_or("O".to_owned(), |it| format!("B-{}", TYPES[it.3]))
    };
    vec![
        ("", rows("filename\tlabel\tstart_span\tend_span\n", &|id, start, end, label| format!("{id}\t{}\t{start}\t{end}", TYPES[label]))),
        ("", rows("end,start,pred_type,note_id\n", &|id, start, end, label| format!("{end},{start},{},{id}", TYPES[label]))),
        ("", rows("", &|id, start, end, label| format!("{id}\t{start}\t{end}\t{}\t{}", &TEXT[start..end], TYPES[label]))),
        ("", rows("", &|id, start, end, label| json!({"doc_id": id, "type": TYPES[label], "start": start, "end": end}).to_string())),
        ("", lines(&|id| json!({"id": id, "text": TEXT, "entities": items(id, &|start, end, label| json!([start, end, label]))}))),
        ("", Value::from_iter(DOCUMENTS.map(|id| (id.to_string(), items(id, &named)))).to_string()),
        ("", lines(&|id| json!({"id": id, "passages": [{"offset": 0, "text": TEXT, "annotations": items(id, &|start, end, label| json!({"infons": {"type": label}, "locations": [{"offset": start, "length": end - start}]}))}]}))),
        ("", lines(&|id| json!({"tokens": Vec::from_iter(TEXT.split(' ')), "ner_tags": Vec::from_iter((0..4).map(|word| tag(id, word)))}))),
        ("id = 4, label = 1, start = 2, end = 3, ends = 'inclusive'", rows("", &|id, start, end, label| format!("{};{start};{};{id}", TYPES[label], end - 1))),
        ("id = 'key', spans = 'where', label = 'k', classes = ['Drug', 'Harm']", rows("where\tk\tkey\n", &|id, start, end, label| format!("{start}-{end}\t{label}\t{id}"))),
        ("records = 'notes', items = 'out.spans', id = 'meta.n'", json!({"notes": DOCUMENTS.map(|id| json!({"meta": {"n": id}, "out": {"spans": items(id, &named)}}))}).to_string()),
    ]
}

fn texts() -> String {
    String::from_iter(DOCUMENTS.map(|id| format!("{id}|t|{TEXT}\n\n")))
}

fn expected(gold: &Mentions, run: &Mentions) -> [u64; 3] {
    [
        gold.intersection(run).count(),
        run.difference(gold).count(),
        gold.difference(run).count(),
    ]
    .map(|count| count as u64)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_format_and_layout_gives_one_score(gold in mentions(), run in mentions(), turn in 0..11_usize) {
        let (golds, runs) = (forms(&gold), forms(&run));
        for (at, (run_layout, run_text)) in runs.iter().enumerate() {
            let (gold_layout, gold_text) = &golds[(at + turn) % golds.len()];
            let settings = format!("{SPANS}\nlayout.gold = {{ {gold_layout} }}\nlayout.run = {{ {run_layout} }}");
            let report = task_with(&settings, "texts = 'texts'", gold_text, run_text).with("texts", texts()).report();
            prop_assert_eq!(counts(&report, "mentions"), expected(&gold, &run), "{}\n{}", gold_text, run_text);
        }
    }

    #[test]
    fn a_decoy_column_gives_that_score_or_a_refusal(gold in mentions(), run in mentions()) {
        let gold_text = &forms(&gold)[0].1;
        // Under one name is the run's type, and under the other the opposite one.
        let names = [("label", "gold"), ("pred", "label"), ("prediction", "true_label"), ("model_type", "type"), ("bert", "label"), ("output", "class"), ("y_pred", "y")];
        // A name that means nothing is known by its values, which takes more than one type.
        let has_both_types = run.iter().any(|it| it.2 == 0) && run.iter().any(|it| it.2 == 1);
        for (real, decoy) in names.into_iter().filter(|(real, _)| has_both_types || *real != "bert") {
            for is_json in [false, true] {
                let row = |&(id, word, label): &(usize, usize, usize)| match is_json {
                    true => json!({"doc": id, decoy: TYPES[1 - label], "start": word * 5, "end": word * 5 + 4, real: TYPES[label]}).to_string() + "\n",
                    false => format!("{id},{},{},{},{}\n", TYPES[1 - label], word * 5, word * 5 + 4, TYPES[label]),
                };
                let header = if is_json { String::new() } else { format!("doc,{decoy},start,end,{real}\n") };
                let text = header + &String::from_iter(run.iter().map(row));
                match task_with(SPANS, "texts = 'texts'", gold_text, &text).with("texts", texts()).score() {
                    Scoring::Scored(report) => prop_assert_eq!(counts(&report, "mentions"), expected(&gold, &run), "{}", text),
                    Scoring::Rejected(problems) => prop_assert_eq!(&problems[0].code, "ambiguous-column", "{}", text),
                }
            }
        }
    }
}
