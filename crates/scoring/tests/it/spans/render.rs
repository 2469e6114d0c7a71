//! Writes the fixture's rows in the other formats, independently of the product's writers.

use serde_json::{Value, json};

use super::TEXTS;

struct Document<'a> {
    id: &'a str,
    /// Offset and text.
    passages: [(usize, &'a str); 2],
    mentions: Vec<Vec<&'a str>>,
    relations: Vec<Vec<&'a str>>,
}

fn documents(rows: &str) -> Vec<Document<'_>> {
    let document = |text: &'static str| {
        let (title, body) = text.split_once('\n').unwrap();
        let own = rows.lines().filter(|row| row.starts_with(&text[..5]));
        let fields = own.map(|row| row.split('\t').collect::<Vec<_>>());
        let (mentions, relations) = fields.partition(|row| row[1].parse::<u32>().is_ok());
        Document {
            id: &text[..5],
            passages: [
                (0, &title[8..]),
                (title[8..].chars().count() + 1, &body[8..]),
            ],
            mentions,
            relations,
        }
    };
    TEXTS.split_terminator("\n\n").map(document).collect()
}

impl<'a> Document<'a> {
    /// Each mention of a passage, with its offset and length.
    fn within(&self, passage: usize) -> impl Iterator<Item = (&[&'a str], usize, usize)> {
        let located = self.mentions.iter().map(|row| {
            let [start, end] = [1, 2].map(|at| row[at].parse::<usize>().unwrap());
            (&row[..], start, end - start)
        });
        located.filter(move |(_, start, _)| usize::from(*start >= self.passages[1].0) == passage)
    }
}

pub fn bioc_xml(rows: &str) -> String {
    let escape = |text: &str| text.replace('&', "&amp;").replace('"', "&#34;");
    let mut xml = "<?xml version='1.0' encoding='UTF-8'?>\n<!DOCTYPE collection SYSTEM 'BioC.dtd'>\n<collection>\n<source>invented</source>\n".to_owned();
    for document in documents(rows) {
        xml += &format!("<document>\n<id>{}</id>\n", document.id);
        for (at, (offset, text)) in document.passages.into_iter().enumerate() {
            xml += &format!(
                "<passage><offset>{offset}</offset><text>{}</text>\n",
                escape(text)
            );
            for (row, start, length) in document.within(at) {
                xml += &format!(
                    "<annotation id='{start}'><infon key='type'>{}</infon><infon key='MESH'>{}</infon><location offset='{start}' length='{length}'/><text>{}</text></annotation>\n",
                    row[4],
                    row[5],
                    escape(row[3])
                );
            }
            xml += "</passage>\n";
        }
        for row in &document.relations {
            xml += &format!(
                "<relation id='R'><infon key='relation'>{}</infon><infon key='Chemical'>{}</infon><infon key='Disease'>{}</infon></relation>\n",
                row[1], row[2], row[3]
            );
        }
        xml += "</document>\n";
    }
    xml + "</collection>\n"
}

pub fn bioc_documents(rows: &str) -> Vec<Value> {
    let document = |document: &Document<'_>| {
        let passages = [0, 1].map(|at| {
            let annotations = document.within(at).map(|(row, start, length)| {
                json!({"id": start, "infons": {"type": row[4], "identifier": row[5]},
                       "text": row[3], "locations": [{"offset": start, "length": length}]})
            });
            let (offset, text) = document.passages[at];
            json!({"offset": offset, "text": text, "annotations": annotations.collect::<Vec<_>>()})
        });
        let relations = document.relations.iter();
        let relations = relations
            .map(|row| json!({"infons": {"type": row[1], "entity1": row[2], "entity2": row[3]}}));
        json!({"id": document.id, "passages": passages, "relations": relations.collect::<Vec<_>>()})
    };
    documents(rows).iter().map(document).collect()
}

pub fn bioc_json(rows: &str) -> String {
    format!(
        "{:#}",
        json!({"source": "invented", "documents": bioc_documents(rows)})
    )
}

/// The names and contents of `.ann` and `.txt` files. A relation joins the first mentions of its
/// concepts, and so stands for every pair of their ids.
pub fn brat(rows: &str) -> Vec<(String, String)> {
    let mut files = Vec::new();
    for document in documents(rows) {
        let mut lines = String::new();
        for (at, row) in document.mentions.iter().enumerate() {
            lines += &format!("T{at}\t{} {} {}\t{}\n", row[4], row[1], row[2], row[3]);
            for id in row[5].split('|') {
                lines += &format!("N{}\tReference T{at} {id}\t{}\n", lines.len(), row[3]);
            }
        }
        for (at, row) in document.relations.iter().enumerate() {
            let first = |id| document.mentions.iter().position(|row| row[5].contains(id));
            let [a, b] = [row[2], row[3]].map(|id| first(id).unwrap());
            lines += &format!("R{at}\t{} Arg1:T{a} Arg2:T{b}\n", row[1]);
        }
        let [(_, title), (_, body)] = document.passages;
        files.push((format!("{}.ann", document.id), lines));
        files.push((format!("{}.txt", document.id), format!("{title}\n{body}")));
    }
    files
}

pub fn brat_zip(rows: &str) -> Vec<u8> {
    let files = brat(rows);
    let files: Vec<_> = files.iter().map(|(name, text)| (&**name, text)).collect();
    crate::pack::zip(&files)
}

pub fn span_table(rows: &str) -> String {
    let documents = documents(rows);
    let mentions = documents.iter().flat_map(|document| &document.mentions);
    let rows = mentions.map(|row| [0, 4, 1, 2, 3, 5].map(|at| row[at]).join("\t") + "\n");
    "filename\tlabel\tstart_span\tend_span\ttext\tcode\n".to_owned() + &rows.collect::<String>()
}

pub fn span_objects(rows: &str) -> Vec<Value> {
    let documents = documents(rows);
    let mentions = documents.iter().flat_map(|document| &document.mentions);
    let object = |row: &Vec<&str>| {
        let [id, start, end] = [0, 1, 2].map(|at| row[at].parse::<u32>().unwrap());
        json!({"pmid": id, "start": start, "end": end, "text": row[3], "type": row[4], "code": row[5]})
    };
    mentions.map(object).collect()
}

pub fn lines(values: &[Value]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}
