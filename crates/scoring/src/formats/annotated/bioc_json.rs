//! BioC as JSON: a collection, a list of documents or collections, or one document a line.

use std::borrow::Cow;

use memchr::memmem;
use serde_json::{Value, json};

use super::draft::Draft;
use crate::formats::annotated::Sink;
use crate::formats::annotated::bioc_document::{Document, Element, Pairs, Strings};
use crate::formats::fields::is_comment;
use crate::formats::json::reason;
use crate::formats::json_records::Records;
use crate::formats::json_split::Brackets;
use crate::formats::json_value::Json;
use crate::input::{Limits, Peeked, Stop, decode_line};
use crate::problems::catalogue::annotated::BAD_JSON;
use crate::problems::catalogue::tables::SKIPPED;
use crate::problems::log::{Line, ProblemLog};

type Entries<'a> = [(Cow<'a, str>, Json<'a>)];

pub(super) fn is_bioc(head: &[u8]) -> bool {
    let is_key = |at: usize, key: &str| head[at + key.len()..].trim_ascii_start().starts_with(b":");
    let has = |key: &str| memmem::find_iter(head, key.as_bytes()).any(|at| is_key(at, key));
    has("\"passages\"") || (has("\"documents\"") && has("\"source\""))
}

pub(super) fn read(
    text: &mut Peeked<'_>,
    limits: Limits,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) -> Result<(), Stop> {
    let mut records = Records::new(text, limits, false, &lists_documents)?;
    let mut document = Document::default();
    while let Some(line) = records.next()? {
        let text = decode_line(line.text);
        if is_comment(&text) {
            log.add(&SKIPPED, line);
            continue;
        }
        let parsed = serde_json::from_str(&text).map_err(|error| reason(&error));
        if let Err(why) = parsed.and_then(|record| send(&record, &mut document, line, sink, log)) {
            log.add_with(&BAD_JSON, line, || why);
        }
        sink.check(log)?;
    }
    Ok(())
}

/// Whether the first object of a list has passages.
fn lists_documents(list: &[u8]) -> bool {
    let mut brackets = Brackets::default();
    for (position, &byte) in list.iter().enumerate() {
        let is_key = brackets.depth == 2 && !brackets.in_string;
        if is_key && list[position..].starts_with(b"\"passages\"") {
            return true;
        }
        brackets.pass(byte);
        if brackets.depth < 2 && !brackets.in_string && matches!(byte, b'}' | b']') {
            break;
        }
    }
    false
}

/// `document` is memory to use again.
fn send(
    record: &Json<'_>,
    document: &mut Document,
    line: Line<'_>,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) -> Result<(), String> {
    let record = object(record)?;
    if get(record, "documents")?.is_some() {
        let mut documents = list(record, "documents")?.iter();
        return documents.try_for_each(|record| send(record, document, line, sink, log));
    }
    document.restart(line.number);
    document.id = document.strings.add(&scalar(record, "id")?);
    fill(document, record, None)?;
    document.send(sink, log);
    Ok(())
}

/// Adds what stands in a document, a passage or a sentence.
fn fill<'a>(
    document: &mut Document,
    holder: &'a Entries<'a>,
    parent: Option<usize>,
) -> Result<(), String> {
    let line = document.line;
    for annotation in list(holder, "annotations")? {
        let annotation = element(object(annotation)?, line, parent, &mut document.strings)?;
        document.annotations.push(annotation);
    }
    for passage in list(holder, "passages")?
        .iter()
        .chain(list(holder, "sentences")?)
    {
        let passage = object(passage)?;
        document
            .passages
            .push(element(passage, line, parent, &mut document.strings)?);
        fill(document, passage, Some(document.passages.len() - 1))?;
    }
    for relation in list(holder, "relations")? {
        let relation = element(object(relation)?, line, parent, &mut document.strings)?;
        document.relations.push(relation);
    }
    Ok(())
}

fn element<'a>(
    entries: &'a Entries<'a>,
    line: u64,
    parent: Option<usize>,
    strings: &mut Strings,
) -> Result<Element, String> {
    let pairs = |key: &str, [a, b]: [&str; 2], strings: &mut Strings| -> Result<Pairs, String> {
        let mut pairs = Pairs::default();
        for pair in list(entries, key)? {
            let pair = object(pair)?;
            let pair = [scalar(pair, a)?, scalar(pair, b)?].map(|it| strings.add(&it));
            strings.add_pair(&mut pairs, pair);
        }
        Ok(pairs)
    };
    let mut infons = Pairs::default();
    let written = get(entries, "infons")?.filter(|infons| !infons.is_empty());
    for (key, value) in written.map_or(Ok(&[][..]), object)? {
        if let Some(value) = infon_value(value) {
            let pair = [key, &value].map(|it| strings.add(it));
            strings.add_pair(&mut infons, pair);
        }
    }
    Ok(Element {
        line,
        id: strings.add(&scalar(entries, "id")?),
        infons,
        offset: strings.add(&scalar(entries, "offset")?),
        text: strings.add(&scalar(entries, "text")?),
        locations: pairs("locations", ["offset", "length"], strings)?,
        nodes: pairs("nodes", ["role", "refid"], strings)?,
        parent,
    })
}

/// A list of ids is joined with line breaks, which separate ids in every task.
fn infon_value<'a>(value: &'a Json<'a>) -> Option<Cow<'a, str>> {
    let Json::List(values) = value else {
        // PubTator3 describes each end of a relation.
        return value.at("identifier").unwrap_or(value).text();
    };
    let texts: Option<Vec<_>> = values.iter().map(Json::text).collect();
    Some(texts?.join("\n").into())
}

pub(super) fn object<'a>(value: &'a Json<'a>) -> Result<&'a Entries<'a>, String> {
    match value {
        Json::Object(entries) => Ok(entries),
        _ => Err("something else where an object belongs".to_owned()),
    }
}

pub(super) fn get<'a>(entries: &'a Entries<'a>, key: &str) -> Result<Option<&'a Json<'a>>, String> {
    let mut found = entries.iter().filter(|(name, _)| name == key);
    match (found.next(), found.next()) {
        (first, None) => Ok(first.map(|(_, value)| value)),
        _ => Err(format!("\"{key}\" twice in one object")),
    }
}

fn list<'a>(entries: &'a Entries<'a>, key: &str) -> Result<&'a [Json<'a>], String> {
    match get(entries, key)? {
        None | Some(Json::Null) => Ok(&[]),
        Some(Json::List(values)) => Ok(values),
        Some(_) => Err(format!("\"{key}\" is not a list")),
    }
}

fn scalar<'a>(entries: &'a Entries<'a>, key: &str) -> Result<Cow<'a, str>, String> {
    let value = get(entries, key)?.map_or(Some(Cow::Borrowed("")), Json::text);
    value.ok_or_else(|| format!("\"{key}\" is not a single value"))
}

impl Draft<'_> {
    pub fn bioc(&self, separator: &str) -> Value {
        let sections = self.text.iter().flat_map(|text| text.sections());
        let sections = sections.map(|(section, words)| (section.offset, &*section.kind, words));
        let mut sections: Vec<_> = sections.collect();
        if sections.is_empty() {
            sections.push((0, "", ""));
        }
        let (mentions, mut annotations) = (self.mentions(), vec![Vec::new(); sections.len()]);
        for (entity, number) in mentions.iter().zip(1_usize..) {
            let start = entity.spans.first().map_or(0, |span| span.start);
            let section = sections.partition_point(|section| section.0 <= start);
            let mut infons = json!({"type": entity.label});
            if !entity.ids.is_empty() {
                infons["identifier"] = entity.ids.join(separator).into();
            }
            let locations = entity.spans.iter();
            let locations = locations
                .map(|span| json!({"offset": span.start, "length": span.end - span.start}));
            annotations[section.saturating_sub(1)].push(json!({
                "id": number.to_string(),
                "infons": infons,
                "locations": locations.collect::<Vec<_>>(),
                "text": self.words(entity),
            }));
        }
        let passages = sections.iter().zip(annotations).map(|((offset, kind, words), annotations)| {
            let infons = if kind.is_empty() { json!({}) } else { json!({"type": kind}) };
            json!({"infons": infons, "offset": offset, "text": words, "annotations": annotations})
        });
        let relations = self
            .relations()
            .zip(1..)
            .map(|((label, ends, novelty), number)| {
                let (mut infons, mut nodes) = (json!({"type": label}), Vec::new());
                for (end, place) in ends.iter().zip(1..) {
                    if end.spans.is_empty() {
                        infons[format!("entity{place}")] = end.ids[0].clone().into();
                    } else {
                        let refid = mentions.partition_point(|&at| at <= end).to_string();
                        nodes.push(json!({"refid": refid, "role": format!("Arg{place}")}));
                    }
                }
                if let Some(novelty) = novelty {
                    infons["novel"] = novelty.name().into();
                }
                json!({"id": format!("R{number}"), "infons": infons, "nodes": nodes})
            });
        json!({
            "id": self.id,
            "infons": {},
            "passages": passages.collect::<Vec<_>>(),
            "relations": relations.collect::<Vec<_>>(),
        })
    }
}
