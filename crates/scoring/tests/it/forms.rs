//! Every way of saving a file gives the same scores, for every file of a task.

use goldboard_scoring::{ReadOptions, Scoring, Severity, Source};
use serde_json::{Value, json};

use super::fixture::{COUNTS, DOCUMENTS, ENTITIES, Folder, GOLD, RUN, TEXTS, counts, rejected};
use super::pack::{gzip, tar, utf16, xlsx, zip};

/// A clean file and the names of its columns.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub header: &'a str,
    pub text: &'a str,
}

pub const RELATION_HEADER: &str = "pmid\ttype\targ1\targ2";

const TABLES: [(&str, Table<'static>); 5] = [
    (
        "run",
        Table {
            header: RELATION_HEADER,
            text: RUN,
        },
    ),
    (
        "gold",
        Table {
            header: RELATION_HEADER,
            text: GOLD,
        },
    ),
    (
        "entities",
        Table {
            header: "pmid\tid\ttype\tstart\tend\ttext",
            text: ENTITIES,
        },
    ),
    (
        "documents",
        Table {
            header: "pmid",
            text: DOCUMENTS,
        },
    ),
    (
        "texts",
        Table {
            header: "pmid\ttitle\tabstract",
            text: TEXTS,
        },
    ),
];

impl Table<'_> {
    fn headed(self) -> String {
        format!("{}\n{}", self.header, self.text)
    }

    fn objects(self, value_of: fn(&str) -> Value) -> Vec<Value> {
        let object = |line: &str| {
            self.header
                .split('\t')
                .zip(line.split('\t').map(value_of))
                .collect()
        };
        self.text.lines().map(object).collect()
    }

    /// As pandas' `to_json` writes it, with the columns reversed.
    fn frame(self, orient: &str) -> Value {
        let rows = self.objects(number_or_string);
        let names: Vec<_> = self.header.split('\t').collect();
        let indexed = |values: &mut dyn Iterator<Item = Value>| -> Value {
            (3..)
                .map(|index: u32| index.to_string())
                .zip(values)
                .collect()
        };
        let cells = |name: &str| Vec::from_iter(rows.iter().map(|row| row[name].clone()));
        let by_name = |column: &dyn Fn(&str) -> Value| -> Value {
            names
                .iter()
                .rev()
                .map(|&name| (name, column(name)))
                .collect()
        };
        match orient {
            "columns" => by_name(&|name| indexed(&mut cells(name).into_iter())),
            "list" => by_name(&|name| json!(cells(name))),
            "index" => indexed(&mut rows.iter().cloned()),
            _ => {
                let names: Vec<_> = names.iter().rev().collect();
                let row = |row: &Value| json!(Vec::from_iter(names.iter().map(|name| &row[name])));
                let index = Vec::from_iter(0..rows.len());
                json!({"columns": names, "index": index, "data": Vec::from_iter(rows.iter().map(row))})
            }
        }
    }

    fn with_ids(self, spell: fn(&str) -> String) -> Vec<u8> {
        lines(self.text, |_, line| {
            let (id, rest) = line.split_at(line.find('\t').unwrap_or(line.len()));
            spell(id) + rest
        })
    }
}

fn lines(text: &str, change: impl Fn(usize, &str) -> String) -> Vec<u8> {
    text.lines()
        .enumerate()
        .flat_map(|(index, line)| (change(index, line) + "\n").into_bytes())
        .collect()
}

fn csv(text: &str, separator: u8, style: csv::QuoteStyle) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new()
        .delimiter(separator)
        .quote_style(style)
        .from_writer(Vec::new());
    text.lines()
        .for_each(|line| writer.write_record(line.split('\t')).unwrap());
    writer.into_inner().unwrap()
}

fn number_or_string(field: &str) -> Value {
    field.parse::<u64>().map_or(json!(field), Value::from)
}

fn json_lines(values: Vec<Value>) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| format!("{value}\n").into_bytes())
        .collect()
}

fn reversed(line: &str) -> String {
    line.rsplit('\t').collect::<Vec<_>>().join("\t")
}

pub type Form = fn(Table<'_>) -> Vec<u8>;

pub const FORMS: &[(&str, Form)] = &[
    ("byte-order mark", |t| format!("\u{feff}{}", t.text).into()),
    ("CRLF", |t| t.text.replace('\n', "\r\n").into()),
    ("CR", |t| t.text.replace('\n', "\r").into()),
    ("CR CR LF", |t| t.text.replace('\n', "\r\r\n").into()),
    ("no final newline", |t| t.text.trim_end().into()),
    ("blank lines", |t| {
        format!("\n \n{}", t.text.replace('\n', "\n\t\t\n\n")).into()
    }),
    ("DOS end mark", |t| format!("{}\u{1a}", t.text).into()),
    ("UTF-16 LE", |t| {
        utf16(
            &format!("\u{feff}{}", t.text.replace('\n', "\r\n")),
            u16::to_le_bytes,
        )
    }),
    ("UTF-16 BE", |t| {
        utf16(&format!("\u{feff}{}", t.text), u16::to_be_bytes)
    }),
    ("Windows-1252", |t| {
        encoding_rs::WINDOWS_1252
            .encode(&t.text.replace('\n', "\u{a0}\n"))
            .0
            .into()
    }),
    ("gzip", |t| gzip(t.text)),
    ("gzip in two members", |t| {
        [gzip(&t.text[..5]), gzip(&t.text[5..])].concat()
    }),
    ("zip with clutter", |t| {
        zip(&[
            ("team/README.txt", t.text),
            ("team/.DS_Store", "\0\0\0\u{1}Bud1"),
            (
                "team/notes.txt",
                "We tried a few things.\nThis is the best of them.\n",
            ),
            ("team/data.txt", t.text),
            ("__MACOSX/team/._data.txt", "\0\u{5}\u{16}\u{7}"),
        ])
    }),
    ("tar", |t| tar(&[("data", t.text)])),
    ("tar.gz", |t| {
        gzip(tar(&[
            ("./team/README", "Read me."),
            ("./team/data.tsv", t.text),
        ]))
    }),
    ("gzip in a zip in a zip", |t| {
        zip(&[("inner.zip", zip(&[("data.gz", gzip(t.text))]))])
    }),
    ("xlsx", |t| xlsx(&[t.text])),
    ("xlsx with a header, after a sheet of notes", |t| {
        xlsx(&["Our notes", "", &t.headed()])
    }),
    ("xlsx that starts at C2", |t| {
        xlsx(&[&format!("\n\t\t{}", t.text.replace('\n', "\n\t\t"))])
    }),
    ("xlsx in a zip", |t| zip(&[("data.xlsx", xlsx(&[t.text]))])),
    ("JSON array, ids as strings", |t| {
        json!(t.objects(|field| json!(field))).to_string().into()
    }),
    ("indented JSON, ids as numbers", |t| {
        format!("{:#}", json!(t.objects(number_or_string))).into()
    }),
    ("JSON Lines", |t| json_lines(t.objects(number_or_string))),
    ("JSON Lines in UTF-16", |t| {
        utf16(
            str::from_utf8(&json_lines(t.objects(number_or_string))).unwrap(),
            u16::to_le_bytes,
        )
    }),
    ("JSON under a key", |t| {
        json!({"team": ["a"], "rows": t.objects(number_or_string), "run": 1})
            .to_string()
            .into()
    }),
    ("JSON lists", |t| {
        json!(
            t.text
                .lines()
                .map(|line| line.split('\t').collect())
                .collect::<Vec<Vec<_>>>()
        )
        .to_string()
        .into()
    }),
    ("JSON lists under a header", |t| {
        let headed = t.headed();
        let lists = headed.lines().map(|line| line.rsplit('\t').collect());
        json!(lists.collect::<Vec<Vec<_>>>()).to_string().into()
    }),
    ("a frame by columns", |t| {
        t.frame("columns").to_string().into()
    }),
    ("a frame of lists, indented", |t| {
        format!("{:#}", t.frame("list")).into()
    }),
    ("a frame by index", |t| t.frame("index").to_string().into()),
    ("a split frame in a zip", |t| {
        zip(&[("notes", "Hello"), ("data", &t.frame("split").to_string())])
    }),
    ("JSON Lines with NaN", |t| {
        let objects = t.objects(number_or_string);
        let line = |object: &Value| format!("{{\"spread\": NaN, {}\n", &object.to_string()[1..]);
        objects.iter().map(line).collect::<String>().into()
    }),
    ("commas", |t| csv(t.text, b',', csv::QuoteStyle::Necessary)),
    ("semicolons", |t| {
        csv(&t.headed(), b';', csv::QuoteStyle::Necessary)
    }),
    ("Excel's sep line", |t| {
        [
            b"sep=;\n".to_vec(),
            csv(t.text, b';', csv::QuoteStyle::Necessary),
        ]
        .concat()
    }),
    ("all quoted", |t| {
        csv(&t.headed(), b',', csv::QuoteStyle::Always)
    }),
    ("all quoted, with tabs", |t| {
        csv(t.text, b'\t', csv::QuoteStyle::Always)
    }),
    ("runs of spaces", |t| t.text.replace('\t', "   ").into()),
    ("spaces in one row", |t| {
        lines(t.text, |index, line| {
            if index == 1 {
                line.replace('\t', " ")
            } else {
                line.to_owned()
            }
        })
    }),
    ("spaces around fields", |t| {
        lines(t.text, |_, line| {
            format!(" {} ", line.replace('\t', " \t "))
        })
    }),
    ("trailing separators", |t| {
        t.text.replace('\n', "\t\t\n").into()
    }),
    ("header", |t| t.headed().into()),
    ("header in capitals", |t| {
        format!("{}\n{}", t.header.to_uppercase(), t.text).into()
    }),
    ("header as a comment", |t| {
        format!("# {}", t.headed()).into()
    }),
    ("header, columns reversed", |t| {
        lines(&t.headed(), |_, line| reversed(line))
    }),
    ("header twice", |t| t.headed().repeat(2).into()),
    ("title", |t| {
        format!("Results of 2 May, with T5\n\n{}", t.text).into()
    }),
    ("title, comment and header", |t| {
        format!("Our run\n# made on 2 May\n{}", t.headed()).into()
    }),
    ("code fence", |t| format!("```tsv\n{}```\n", t.text).into()),
    ("Markdown table", |t| {
        lines(&t.headed(), |index, line| {
            format!(
                "| {} |{}",
                line.replace('\t', " | "),
                if index == 0 { "\n|---|---|" } else { "" }
            )
        })
    }),
    ("index column", |t| {
        lines(t.text, |index, line| format!("{index}\t{line}"))
    }),
    ("index column and header", |t| {
        lines(&t.headed(), |index, line| match index {
            0 => format!("\t{line}"),
            _ => format!("{}\t{line}", 900 - index),
        })
    }),
    ("R's row names", |t| {
        lines(&t.headed(), |index, line| match index {
            0 => line.to_owned(),
            _ => format!("\"{index}\"\t{line}"),
        })
    }),
    ("pandas' numbered columns", |t| {
        let numbers: String = (0..t.header.split('\t').count())
            .map(|column| format!("\t{column}"))
            .collect();
        [
            format!("{numbers}\n").into(),
            lines(t.text, |index, line| format!("{index}\t{line}")),
        ]
        .concat()
    }),
    ("ids as floats", |t| t.with_ids(|id| format!("{id}.0"))),
    ("ids with a prefix", |t| {
        t.with_ids(|id| format!("PMID:{id}"))
    }),
    ("ids with an exponent", |t| {
        t.with_ids(|id| format!("{}.{}E+0{}", &id[..1], &id[1..], id.len() - 1))
    }),
    ("lower case", |t| t.text.to_lowercase().into()),
    ("bare entity ids", |t| {
        t.text.replace("Arg1:", "").replace("Arg2:", "").into()
    }),
    ("a confidence", |t| t.text.replace('\n', "\t0.93\n").into()),
    ("rows reversed", |t| {
        t.text.lines().rev().collect::<Vec<_>>().join("\n").into()
    }),
    ("every row three times", |t| t.text.repeat(3).into()),
];

#[test]
fn every_form_of_every_file_gives_the_same_scores() {
    let clean = Folder::new().report();
    assert_eq!((counts(&clean), clean.problems.len()), (COUNTS, 0));
    let mut failures = Vec::new();
    for (file, table) in TABLES {
        for (name, form) in FORMS {
            let folder = Folder::new()
                .with(file, form(table))
                .with("stray", "1\tAGONIST\tT1\tT2\n");
            let outcome = folder.task().map(|task| {
                let score = |run: &Source| task.score(run, &ReadOptions::default()).unwrap();
                // This message counts the released documents, which shows that none was invented.
                (
                    score(&folder.run()),
                    rejected(score(&Source::new(folder.file("stray")))).message,
                )
            });
            match outcome {
                Ok((Scoring::Scored(report), message))
                    if report.measures == clean.measures
                        && report
                            .problems
                            .iter()
                            .all(|problem| problem.severity == Severity::Note)
                        && message.contains("the 5 released documents") => {}
                Ok((Scoring::Scored(report), message)) => {
                    failures.push(format!(
                        "{file}, {name}: {:?} {:?} {message}",
                        counts(&report),
                        report.problems
                    ));
                }
                other => failures.push(format!("{file}, {name}: {other:?}")),
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
