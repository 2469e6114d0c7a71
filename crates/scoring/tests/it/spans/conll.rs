//! Tagged tokens.

use serde_json::json;

use super::render::lines;
use super::{GOLD, counts, error_of, problems_of, task, with_texts};
use crate::fixture::{Folder, brief};
use crate::pack::{gzip, utf16, xlsx};

const TOKENS: [&str; 2] = ["Ann Lee Bo left New York", "# \" , Rome fell"];
const GOLD_TAGS: [&str; 2] = [
    "B-PER I-PER B-PER O B-ARGM-LOC I-ARGM-LOC",
    "O O O B-ARGM-LOC O",
];
/// One chunk over two, one right, and one of the wrong type.
const RUN_TAGS: [&str; 2] = ["B-PER I-PER I-PER O B-ARGM-LOC I-ARGM-LOC", "O O O B-PER O"];
const COUNTS: [u64; 3] = [1, 2, 3];

/// A file with these columns, each given sentence by sentence.
pub fn file(columns: &[[&str; 2]]) -> String {
    let sentence = |at: usize| {
        let words = |column: &[&'_ str; 2]| column[at].split(' ').map(str::to_owned).collect();
        let columns: Vec<Vec<String>> = columns.iter().map(words).collect();
        let line = |token| {
            columns
                .iter()
                .map(|column: &Vec<String>| &*column[token as usize])
                .collect::<Vec<&str>>()
                .join(" ")
                + "\n"
        };
        (0..columns[0].len() as u32).map(line).collect::<String>() + "\n"
    };
    sentence(0) + &sentence(1)
}

pub fn gold() -> String {
    file(&[TOKENS, GOLD_TAGS])
}

pub fn run() -> String {
    file(&[TOKENS, RUN_TAGS])
}

fn conll(gold: impl AsRef<[u8]>, run: impl AsRef<[u8]>) -> Folder {
    task("preset = 'conll'", gold, run)
}

#[test]
fn a_type_may_have_hyphens() {
    let report = conll(gold(), run()).report();
    assert_eq!(counts(&report, "mentions/ARGM-LOC"), [1, 0, 1]);
    assert_eq!(counts(&report, "mentions/PER"), [0, 2, 2]);
    assert_eq!(report.measures.len(), 1);
}

#[test]
fn every_scheme_gives_the_same_chunks() {
    let schemes = [
        [
            "I-PER I-PER B-PER O I-ARGM-LOC I-ARGM-LOC",
            "O O O I-ARGM-LOC O",
        ],
        [
            "B-PER E-PER S-PER O B-ARGM-LOC E-ARGM-LOC",
            "O O O S-ARGM-LOC O",
        ],
        [
            "B-PER L-PER U-PER O B-ARGM-LOC L-ARGM-LOC",
            "O O O U-ARGM-LOC O",
        ],
        [
            "I-PER E-PER I-PER o b_argm-loc I-ARGM-LOC",
            "O O O I-ARGM-LOC O",
        ],
    ];
    for tags in schemes {
        let report = conll(gold(), file(&[TOKENS, tags])).report();
        assert_eq!(counts(&report, "mentions"), [4, 0, 0], "{tags:?}");
    }
}

#[test]
fn a_change_of_type_or_a_new_sentence_starts_a_chunk() {
    let gold = "a B-X\nb B-Y\n\nc B-Y\n";
    let report = conll(gold, "a I-X\nb I-Y\n\nc I-Y\n").report();
    assert_eq!(counts(&report, "mentions"), [3, 0, 0]);
}

#[test]
fn a_file_for_conlleval_is_both_gold_and_run() {
    let parts = ["NN NN NN VB NN NN", "X X X NN VB"];
    for both in [
        file(&[TOKENS, GOLD_TAGS, RUN_TAGS]),
        file(&[TOKENS, parts, GOLD_TAGS, RUN_TAGS]),
    ] {
        assert_eq!(counts(&conll(&both, &both).report(), "mentions"), COUNTS);
    }
    let phrases = ["B-NP I-NP I-NP B-VP B-NP I-NP", "O O O B-NP B-VP"];
    let conll_2003 =
        "-DOCSTART- -X- -X- O\n\n".to_owned() + &file(&[TOKENS, parts, phrases, GOLD_TAGS]);
    assert_eq!(
        counts(&conll(conll_2003, run()).report(), "mentions"),
        COUNTS
    );
}

#[test]
fn tagged_tokens_come_in_every_form() {
    let forms = |text: String, tags: [&str; 2]| -> Vec<Vec<u8>> {
        let list = |text: &str| json!(text.split(' ').collect::<Vec<_>>());
        let objects = [0, 1].map(|at| json!({"tokens": list(TOKENS[at]), "tags": list(tags[at])}));
        let csv = text
            .replace("\" ", "\"\"\"\" ")
            .replace(", ", "\",\" ")
            .replace(' ', ",");
        vec![
            text.replace(' ', "\t").into(),
            text.replace(' ', "   ").replace('\n', " \r\n").into(),
            text.replace("\n\n", "\n\n\n").trim_end().into(),
            text.replace("\n\n", "\n-X- O\n").into(),
            format!("\u{feff}token tag\n# sentence = 1\n{text}").into(),
            csv.replace("\n\n", "\n,\n").into(),
            file(&[["1 2 3 4 5 6", "1 2 3 4 5"], TOKENS, tags]).into(),
            utf16(&text, u16::to_le_bytes),
            gzip(&text),
            format!("Tags of our best model\n{text}").into(),
            file(&[TOKENS, tags, ["1 .5 1 1 1 1", "1 1 1 .9 1"]]).into(),
            xlsx(&[&text.replace(' ', "\t")]),
            json!(objects).to_string().into(),
            lines(&objects).into(),
        ]
    };
    let runs = forms(run(), RUN_TAGS)
        .into_iter()
        .map(|run| conll(gold(), run));
    let golds = forms(gold(), GOLD_TAGS)
        .into_iter()
        .map(|gold| conll(gold, run()));
    for (form, folder) in runs.chain(golds).enumerate() {
        let report = folder.report();
        assert_eq!(counts(&report, "mentions"), COUNTS, "form {form}");
        assert!(
            report.problems.iter().all(|it| it.code == "skipped-lines"),
            "form {form}: {:?}",
            report.problems
        );
    }
}

#[test]
fn tags_are_never_scored_against_other_tokens() {
    let second = run().split_once("\n\n").unwrap().1.to_owned();
    // A sentence is found by its tokens, so one that is left out only costs its own mentions.
    assert_eq!(
        problems_of(&conll(gold(), second)),
        ["warning low-coverage x1"]
    );
    let cases = [
        (run().replace("Bo I-PER\n", ""), "misaligned-tokens x1 @3"),
        (
            run().replace("Lee I-PER\n", "L I-PER\n##ee I-PER\n"),
            "misaligned-tokens x1 @2",
        ),
        (run() + "more O\n", "misaligned-tokens x1 @14"),
        (
            file(&[["a b c d e f", "g h i j k"], RUN_TAGS]),
            "wrong-split x1",
        ),
        (run().replace("left O", "left"), "missing-column x1 @4"),
        (run().replace("left O", "left PER"), "bad-tag x1 @4"),
    ];
    for (run, problem) in cases {
        assert_eq!(
            brief(&error_of(&conll(gold(), run))),
            format!("error {problem}")
        );
    }
}

#[test]
fn a_respelled_token_or_an_early_end_is_scored_with_a_warning() {
    let respelled = conll(
        gold(),
        run().replace("Lee", "[UNK]").replace("Rome", "rome"),
    );
    assert_eq!(counts(&respelled.report(), "mentions"), COUNTS);
    assert_eq!(problems_of(&respelled), ["warning different-token x1 @2"]);
    let stopped = conll(gold(), run().split_once("\n\n").unwrap().0);
    assert_eq!(counts(&stopped.report(), "mentions"), [1, 1, 3]);
    assert_eq!(problems_of(&stopped), ["warning low-coverage x1"]);
}

#[test]
fn tagging_nothing_is_an_answer() {
    let run = file(&[TOKENS, ["O O O O O O", "O O O O O"]]);
    assert_eq!(counts(&conll(gold(), run).report(), "mentions"), [0, 0, 4]);
}

#[test]
fn tokens_are_found_in_texts_that_were_never_tokenised() {
    let run = "Zanate B-Chemical\nis O\nsafe O\n. O\n\nIt O\ndid O\nnot O\ncause B-Disease\ngout I-Disease\n. O\n\n\
               Velorin B-Chemical\ncauses O\n\" B-Disease\ndry I-Disease\n\" I-Disease\nmigraine I-Disease\n. O\n";
    let report = task("preset = 'bc5cdr'", with_texts(GOLD), run).report();
    assert_eq!(counts(&report, "mentions"), [3, 1, 4]);
}

#[test]
fn a_column_of_sentence_ids_ends_sentences() {
    let (gold, rows) = (
        "a O\nb I-X\n\nc I-X\nd O\n",
        "1,a,O\n1,b,I-X\n2,c,I-X\n2,d,O\n",
    );
    let record = |row: &str| {
        let [id, word, tag] = row.split(',').collect::<Vec<_>>()[..] else {
            panic!()
        };
        json!({"sentence_id": id, "word": word, "tag": tag}).to_string() + "\n"
    };
    for file in [
        rows.to_owned(),
        format!("sentence_id,word,tag\n{rows}"),
        "Sentence #,Word,POS,Tag\nSentence: 1,a,DT,O\n,b,NN,I-X\nSentence: 2,c,NN,I-X\n,d,VB,O\n"
            .to_owned(),
        rows.lines().map(record).collect(),
    ] {
        for report in [conll(gold, &file).report(), conll(&file, gold).report()] {
            assert_eq!(counts(&report, "mentions"), [2, 0, 0], "{file}");
        }
    }
}

#[test]
fn released_tokens_need_no_tags() {
    let record =
        |tokens: &str| json!({"tokens": Vec::from_iter(tokens.split(' '))}).to_string() + "\n";
    for texts in [file(&[TOKENS]), TOKENS.map(record).concat()] {
        let folder = task("preset = 'conll'\n[files]\ntexts = 'texts'", gold(), run());
        assert_eq!(
            counts(&folder.with("texts", texts).report(), "mentions"),
            COUNTS
        );
    }
}

#[test]
fn tags_without_tokens_must_line_up_with_a_gold_that_has_none_either() {
    let with = |run| Folder::of("preset = 'conll'", r#"[["B-X", "O"], ["O", "B-X"]]"#, run);
    assert_eq!(
        with(r#"[["B-X", "O"], ["O", "O"]]"#).counts("mentions"),
        [1, 0, 1]
    );
    for (run, message) in [
        (
            r#"[["B-X"], ["O", "B-X"]]"#,
            "Sentence 1 has 1 tag, and in this task it has 2 tokens.",
        ),
        (
            r#"[["O", "B-X"]]"#,
            "The file has tags for 1 sentence, and this task has 2.",
        ),
    ] {
        assert_eq!(crate::fixture::rejected(with(run).score()).message, message);
    }
}

#[test]
fn plain_lists_of_tags_are_read_as_the_general_reader_reads_them() {
    const TAGS: [&str; 8] = [
        "O", "B-PER", "I-PER", "I-LOC", "S-LOC", "E-PER", "o", "B-A b",
    ];
    let mut seed = 7_usize;
    let mut tags = |count: usize| {
        Vec::from_iter((0..count).map(|_| {
            seed = (seed * 1_103_515_245 + 12_345) % (1 << 31);
            TAGS[seed >> 8 & 7]
        }))
    };
    let [gold, run] =
        [(); 2].map(|()| json!(Vec::from_iter((0..200).map(|at| tags(1 + at % 6)))).to_string());
    // A space after the bracket is enough to leave a list to the general reader.
    let [plain, spaced] = ["[\"", "[ \""].map(|start| {
        let [gold, run] = [&gold, &run].map(|it| it.replace("[\"", start));
        json!(Folder::of("preset = 'conll'", &gold, &run).report())["measures"].take()
    });
    assert!(plain["mentions"]["micro"]["tp"].as_u64() > Some(10));
    assert_eq!(plain, spaced);
}
