//! Agreement with each field's own library, on seeded random files.

#[path = "../../../../benches/presets/inputs.rs"]
mod inputs;

use std::process::Command;

use inputs::Random;
use serde_json::{Map, Value, json};

use super::fixture::Folder;

const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../benches/presets/peer.py");

#[track_caller]
fn agree(settings: &str, [gold, run]: &[String; 2], [kind, option]: [&str; 2]) {
    let folder = Folder::of(settings, gold, run);
    let output = Command::new("python3")
        .args([PEER, kind, "gold", "run", option])
        .current_dir(folder.path())
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let theirs: Map<String, Value> = serde_json::from_slice(&output.stdout).unwrap();
    assert!(theirs.values().any(|it| it.as_f64() > Some(0.0)));
    let measures = json!(folder.report().measures);
    for (path, theirs) in theirs {
        let ours = measures
            .pointer(&format!("/{path}"))
            .and_then(Value::as_f64)
            .expect(&path);
        assert!(
            (ours - theirs.as_f64().unwrap()).abs() < 1e-11,
            "{settings}: {path} is {ours}, and not {theirs}"
        );
    }
}

/// Every third line is left out.
fn incomplete([gold, run]: [String; 2]) -> [String; 2] {
    let kept = run
        .split_inclusive('\n')
        .enumerate()
        .filter(|(at, _)| at % 3 != 2);
    [gold, kept.map(|(_, line)| line).collect()]
}

/// Stems with every suffix that the stemmer knows, and whatever a tokenizer could trip on.
fn vocabulary(random: &mut Random, size: usize) -> Vec<String> {
    let odd = "\n . , - \n ... 2.5 1,000 3-4 .5 5. x-ray don't (mg/dL) &amp; &quot;A&lt; <skipped> re-\n fièvre İ K 头痛 боль \u{1f} a_b \u{a0} The dying skies news ties died e.g.,";
    let suffixes = " s sses ies ied eed ed ing ated bled izing lled tted y ly ational tional enci ancy izer bly ally ently ely ously ization ation ator alism iveness fulness ousness ality ivity bility fully logy icate ative alize icity ical ful ness al ance ence er ic able ible ant ement ment ent sion tion ion ou ism ate ity ous ive ize e ll ationally";
    let suffixes = Vec::from_iter(suffixes.split(' '));
    let mut words = Vec::from_iter(odd.split(' ').map(str::to_owned));
    while words.len() < size {
        let stem = String::from_iter(
            (0..1 + random.below(6)).map(|_| char::from(b"aeiouybdlnrstwxz"[random.below(16)])),
        );
        words.extend((0..4).map(|_| format!("{stem}{}", suffixes[random.below(suffixes.len())])));
    }
    words
}

#[test]
#[ignore = "needs a python3 with pandas and scikit-learn"]
fn classes_and_codes_agree_with_scikit_learn() {
    let random = &mut Random(1);
    for (ids, classes) in [(30, 2), (60, 20), (3000, 7)] {
        let settings = "preset = 'classification'\nrules = 'official'\npositive = 'class-0'";
        agree(
            settings,
            &inputs::classes(random, ids, classes),
            ["classification", "class-0"],
        );
    }
    for codes in [6, 900] {
        let mut list = |id: usize| {
            json!({"id": format!("d{id}"), "codes": Vec::from_iter((0..random.below(6)).map(|_| format!("D{}", random.skewed(codes))))}).to_string() + "\n"
        };
        let files = incomplete([0; 2].map(|_| (0..400).map(&mut list).collect()));
        let settings = "preset = 'multilabel'\nrules = 'official'\nmeasures = ['labels', 'macro_f1', 'weighted_f1', 'document_f1', 'accuracy']";
        agree(settings, &files, ["multilabel", ""]);
    }
}

#[test]
#[ignore = "needs a python3 with pytrec_eval"]
fn rankings_agree_with_trec_eval() {
    let random = &mut Random(2);
    for (results, levels, grade) in [
        (4, 3, "1"),
        (30, 5, "2"),
        (300, 40, "1"),
        (150, 100_000, "3"),
    ] {
        let settings = format!(
            "preset = 'retrieval'\nrules = 'official'\nmin_grade = {grade}\nmeasures = ['ndcg@10', 'ndcg', 'map', 'p@10', 'recall@100', 'mrr', 'rprec', 'accuracy@5']"
        );
        agree(
            &settings,
            &inputs::searches(random, 60, results, levels),
            ["retrieval", grade],
        );
    }
}

#[test]
#[ignore = "needs a python3 with rouge-score and sacreBLEU"]
fn texts_agree_with_rouge_score_and_sacrebleu() {
    let random = &mut Random(3);
    // Short texts from many words try the stemmer, and long ones from few words the subsequences.
    for (words, count, length, tokenize) in [
        (60, 60, 150, "13a"),
        (400, 3, 9, "13a"),
        (1500, 300, 60, "char"),
        (45, 600, 12, "none"),
    ] {
        let words = vocabulary(random, words);
        let files = incomplete(inputs::texts(random, &words, count, |random| {
            (4 + random.below(length), 1 + random.below(3))
        }));
        for (stem, option) in [(false, "no"), (true, "yes")] {
            agree(
                &format!("preset = 'generation'\nrules = 'official'\nstem = {stem}"),
                &files,
                ["rouge", option],
            );
        }
        agree(
            &format!("preset = 'generation'\ntokenize = '{tokenize}'"),
            &files,
            ["bleu", tokenize],
        );
    }
}

#[test]
#[ignore = "needs a python3 with rouge-score"]
fn words_share_a_stem_where_they_do_in_nltk() {
    let words = vocabulary(&mut Random(4), 40_000);
    let lines = |key: &str, text: fn(&[String]) -> Value| {
        String::from_iter(
            words[40..]
                .chunks_exact(4)
                .enumerate()
                .map(|(id, it)| json!({"id": format!("t{id}"), key: text(it)}).to_string() + "\n"),
        )
    };
    let files = [
        lines("references", |it| json!([it[..2].join(" ")])),
        lines("text", |it| json!(it[2..].join(" "))),
    ];
    agree(
        "preset = 'generation'\nrules = 'official'\nstem = true",
        &files,
        ["rouge", "yes"],
    );
}
