//! A small task of every preset, in two forms that differ only in hidden material.

use serde_json::{Value, json};

const DOCUMENTS: usize = 24;
const WORDS: [&str; 4] = ["gout", "rash", "pain", "acne"];

pub struct Sample {
    /// A task folder's files, `task.toml` first and the gold second.
    pub files: Vec<(String, String)>,
    /// A valid run, which is the same in both forms.
    pub run: String,
}

/// The `other` form has other answers, in another order, and scores other documents. Ids start
/// at `first_id`, so that several samples can share a competition.
pub fn sample(preset: &str, first_id: usize, other: bool) -> Sample {
    let all = Vec::from_iter(first_id..first_id + DOCUMENTS);
    let order = Vec::from_iter(
        (0..DOCUMENTS).map(|at| all[if other { (at * 7 + 3) % DOCUMENTS } else { at }]),
    );
    let scored = &order[..DOCUMENTS / 2];
    let lines = |ids: &[usize], line: &dyn Fn(usize) -> String| {
        ids.iter().map(|&id| line(id) + "\n").collect::<String>()
    };
    let records =
        |ids: &[usize], record: &dyn Fn(usize) -> Value| lines(ids, &|id| record(id).to_string());
    // Which of two answers a document has: in this form's gold, and in the run.
    let (gold, guess) = (
        |id: usize| (id + usize::from(other)) % 2,
        |id: usize| id / 2 % 2,
    );
    type Answers<'a> = &'a dyn Fn(usize) -> usize;
    let both =
        |write: &dyn Fn(&[usize], Answers) -> String| (write(&order, &gold), write(&all, &guess));
    let text = |id: usize| format!("Velorin and {} in case {id}.", WORDS[id % 4]);
    let span = |id: usize, pick: usize| [(0, 7, "Velorin"), (12, 16, WORDS[id % 4])][pick];
    let texts = (
        "texts",
        lines(&all, &|id| format!("{id}\tA title\t{}", text(id))),
    );
    let entities = (
        "entities",
        lines(&all, &|id| {
            format!("{id}\tT1\tCHEMICAL\t0\t7\tVelorin\n{id}\tT2\tGENE\t12\t16\tABC1")
        }),
    );
    let relations = |labels: [&str; 2]| {
        both(&|ids, pick| {
            lines(ids, &|id| {
                format!("{id}\t{}\tArg1:T1\tArg2:T2", labels[pick(id)])
            })
        })
    };
    let pubtator = |kind: &str, rest: &dyn Fn(usize, usize) -> String| {
        both(&|ids, pick| {
            lines(ids, &|id| {
                let (start, end, word) = span(id, pick(id));
                format!(
                    "{id}|t|{}\n{id}|a|More.\n{id}\t{start}\t{end}\t{word}\t{kind}\tC{}\n{}",
                    text(id),
                    pick(id),
                    rest(id, pick(id))
                )
            })
        })
    };
    let mentions = both(&|ids, pick| {
        "filename\tlabel\tstart_span\tend_span\ttext\n".to_owned()
            + &lines(ids, &|id| {
                let (start, end, word) = span(id, pick(id));
                format!("{id}\tFINDING\t{start}\t{end}\t{word}")
            })
    });
    let answers = |answer: &dyn Fn(usize) -> Value| {
        both(&|ids, pick| {
            records(
                ids,
                &|id| json!({"query": text(id), "entities": [answer(pick(id))]}),
            )
        })
    };
    let answered = |header: &str, cells: &dyn Fn(usize) -> String| {
        both(&|ids, pick| {
            format!("id,{header}\n") + &lines(ids, &|id| format!("{id},{}", cells(pick(id))))
        })
    };
    let summary = |pick: usize| format!("It is a case of {}.", WORDS[pick]);
    let mut listed = true;
    let (settings, (gold, run), released) = match preset {
        "drugprot" => (
            "",
            relations(["INHIBITOR", "AGONIST"]),
            vec![texts, entities],
        ),
        "chemprot" => ("", relations(["CPR:3", "CPR:4"]), vec![texts, entities]),
        "relations" => (
            "labels = ['A', 'B']",
            relations(["A", "B"]),
            vec![texts, entities],
        ),
        "litcovid" => (
            "",
            both(&|ids, pick| {
                "PMID,labels\n".to_owned()
                    + &lines(ids, &|id| {
                        format!("{id},{}", ["Treatment", "Diagnosis"][pick(id)])
                    })
            }),
            vec![texts],
        ),
        "classification" => (
            "labels = ['Include', 'Exclude']",
            both(&|ids, pick| {
                "id,label\n".to_owned()
                    + &lines(ids, &|id| {
                        format!("{id},{}", ["Include", "Exclude"][pick(id)])
                    })
            }),
            vec![texts],
        ),
        "multilabel" => (
            "",
            answered("codes", &|pick| format!("D{pick};D9")),
            vec![texts],
        ),
        "linking" => (
            "",
            answered("code", &|pick| ["C0018099", "NIL"][pick].to_owned()),
            vec![texts],
        ),
        "retrieval" => (
            "",
            both(&|ids, pick| lines(ids, &|id| format!("{id}\tdoc{}", pick(id)))),
            vec![texts],
        ),
        "short-answers" => (
            "",
            answered("answer", &|pick| WORDS[pick].to_owned()),
            vec![texts],
        ),
        "generation" => ("", answered("summary", &summary), vec![texts]),
        "tuples" => (
            "fields = ['drug']\nlayout.label = 'effect'",
            answered("drug,effect", &|pick| format!("Velorin,{}", WORDS[pick])),
            vec![texts],
        ),
        "subtasks" => (
            "subtasks = { flag = { preset = 'classification' }, text = { preset = 'generation' } }",
            answered("label,summary", &|pick| {
                format!("{},{}", ["yes", "no"][pick], summary(pick))
            }),
            vec![texts],
        ),
        "ranked-pairs" => (
            "",
            both(&|ids, pick| lines(ids, &|id| format!("{id}\tP1\tQ{}", pick(id)))),
            vec![texts],
        ),
        "bc5cdr" => (
            "",
            pubtator("Chemical", &|id, pick| format!("{id}\tCID\tC{pick}\tD1\n")),
            vec![],
        ),
        "biored" => (
            "",
            pubtator("ChemicalEntity", &|id, pick| {
                format!("{id}\tAssociation\tC{pick}\tD1\tNo\n")
            }),
            vec![],
        ),
        "ncbi-disease" => (
            "",
            pubtator("SpecificDisease", &|_, _| String::new()),
            vec![],
        ),
        "nlm-chem" => ("", pubtator("Chemical", &|_, _| String::new()), vec![]),
        "bsc-spans" | "brat" => (
            "",
            mentions,
            vec![("texts", lines(&all, &|id| format!("{id}|t|{}\n", text(id))))],
        ),
        "conll" => {
            // A sentence's place is its id, so the order is not hidden.
            let tagged = |pick: &dyn Fn(usize) -> usize| {
                lines(&all, &|id| {
                    format!("Case{id} {}\nends O\n", ["B-X", "B-Y"][pick(id)])
                })
            };
            listed = false;
            ("", (tagged(&gold), tagged(&guess)), vec![])
        }
        "posology" => {
            listed = false;
            (
                "",
                answers(
                    &|pick| json!({"quantity_and_rate": {"value": pick + 1, "unit": "comprimé"}}),
                ),
                vec![],
            )
        }
        "json-extraction" => {
            listed = false;
            (
                "schema = [{ path = 'drug', type = 'text' }]",
                answers(&|pick| json!({"drug": WORDS[pick]})),
                vec![],
            )
        }
        "doclens" => (
            "judge = 'literal'\nclaim_judge = 'sentences'",
            (
                records(
                    &order,
                    &|id| json!({"example_id": id, "input": text(id), "reference": format!("It is {}.", WORDS[gold(id)])}),
                ),
                records(
                    &all,
                    &|id| json!({"example_id": id, "output": "It is gout [0]."}),
                ),
            ),
            vec![],
        ),
        "openlgauge" => (
            "judges = ['m0']\naspects = ['simplification']",
            (
                records(
                    &order,
                    &|id| json!({"id": id, "inputs": {"Report": text(id)}}),
                ),
                records(
                    &all,
                    &|id| json!({"id": id, "outputs": {"Text": "grades 44"}}),
                ),
            ),
            vec![],
        ),
        "meta-eval" => (
            "",
            (
                records(
                    &order,
                    &|id| json!({"id": id, "inputs": {"Report": text(id)}, "outputs": {"Summary": "Short."}, "score": {"fluency": gold(id) + id % 3}}),
                ),
                records(
                    &all,
                    &|id| json!({"id": id, "score": {"fluency": guess(id)}}),
                ),
            ),
            vec![],
        ),
        _ => panic!("the preset {preset} needs a sample here, so that its secrecy is tested"),
    };
    let mut files = vec![("gold", gold)];
    files.extend(listed.then(|| ("documents", lines(scored, &|id| id.to_string()))));
    files.extend(released);
    let paths: String = files
        .iter()
        .map(|(role, _)| format!("{role} = '{role}'\n"))
        .collect();
    files.insert(
        0,
        (
            "task.toml",
            format!("preset = '{preset}'\n{settings}\n[files]\n{paths}"),
        ),
    );
    let files = files
        .into_iter()
        .map(|(name, text)| (name.to_owned(), text));
    Sample {
        files: files.collect(),
        run,
    }
}
