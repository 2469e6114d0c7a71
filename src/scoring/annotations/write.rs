//! Writes documents and annotations: the texts for participants, example runs and ensembles.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::io::{self, Cursor, Write};

use quick_xml::escape::escape;
use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::corpus::Corpus;
use super::records::Novelty;
use super::scheme::Scheme;
use super::statements::{Entity, Statement};
use super::text::Text;
use crate::scoring::Prediction;
use crate::scoring::formats::annotated::Format;

/// A document to write.
pub(super) struct Draft<'a> {
    pub id: String,
    pub text: Option<&'a Text>,
    /// Of those that exclude each other, the first is written.
    pub statements: Vec<Statement>,
}

/// The released texts, in the format that they came in.
pub(super) fn texts(corpus: &Corpus) -> (&'static str, Vec<u8>) {
    let drafts: Vec<_> = released(corpus).collect();
    let format = corpus.released.format.unwrap_or(Format::BiocJson);
    let name = match format {
        Format::PubTator => "texts.pubtator.txt",
        Format::BiocXml => "texts.bioc.xml",
        Format::Brat => "texts.zip",
        Format::Conll => "tokens.conll",
        Format::BiocJson | Format::Table => "texts.bioc.json",
    };
    let format = if format == Format::Table {
        Format::BiocJson
    } else {
        format
    };
    let bytes = file(format, &drafts, &corpus.scheme);
    (name, bytes.expect("writing to memory cannot fail"))
}

pub(super) fn run(
    corpus: &Corpus,
    votes: &[(Prediction, u32)],
    out: &mut dyn Write,
) -> io::Result<&'static str> {
    let scheme = &corpus.scheme;
    let mut votes: Vec<_> = votes.iter().collect();
    votes.sort_by_key(|(_, votes)| std::cmp::Reverse(votes));
    let mut claimed: BTreeMap<&str, Vec<Statement>> = BTreeMap::new();
    for (prediction, _) in votes {
        let statement = with_types(serde_json::from_str(&prediction.key)?, scheme);
        claimed
            .entry(&prediction.document)
            .or_default()
            .push(statement);
    }
    let mut drafts: Vec<_> = released(corpus).collect();
    for draft in &mut drafts {
        draft.statements = claimed.remove(draft.id.as_str()).unwrap_or_default();
    }
    drafts.extend(claimed.into_iter().map(|(id, statements)| Draft {
        id: id.to_owned(),
        text: None,
        statements,
    }));
    let is_tokenised = corpus.released.format == Some(Format::Conll);
    let format = Some(scheme.format)
        .filter(|&format| format != Format::Conll || is_tokenised)
        .filter(|&format| can_hold(format, &drafts, scheme))
        .unwrap_or(Format::BiocJson);
    if format != Format::Conll {
        drafts.iter_mut().for_each(|draft| draft.statements.sort());
    }
    out.write_all(&file(format, &drafts, scheme)?)?;
    Ok(match format {
        Format::PubTator => "pubtator",
        Format::BiocXml => "xml",
        Format::BiocJson => "json",
        Format::Brat => "zip",
        Format::Conll => "conll",
        Format::Table => "tsv",
    })
}

fn released(corpus: &Corpus) -> impl Iterator<Item = Draft<'_>> {
    let documents = corpus.released.documents.ids().iter();
    documents
        .zip(&corpus.released.texts)
        .map(|(id, text)| Draft {
            id: id.to_string(),
            text: Some(text),
            statements: Vec::new(),
        })
}

/// A file needs a type even where the measure does not look at it.
fn with_types(mut statement: Statement, scheme: &Scheme) -> Statement {
    let fill = |label: &mut String, names: &[String], any: &str| {
        if label.is_empty() {
            names.first().map_or(any, String::as_str).clone_into(label);
        }
    };
    let entities = match &mut statement {
        Statement::Mention(entity) => std::slice::from_mut(entity),
        Statement::Relation(label, ends, _) => {
            fill(label, scheme.relation_types.scored(), "Relation");
            if scheme.relates_mentions {
                ends
            } else {
                &mut [][..]
            }
        }
    };
    for entity in entities {
        fill(&mut entity.label, scheme.entity_types.scored(), "Entity");
    }
    statement
}

pub(super) fn can_hold(format: Format, drafts: &[Draft<'_>], scheme: &Scheme) -> bool {
    let is_plain = |entity: &Entity| {
        entity.spans.len() == 1 && (entity.ids.len() < 2 || !scheme.id_separators.is_empty())
    };
    let is_word = |label: &str| !label.contains(' ');
    let is_placed = |entity: &Entity| !entity.spans.is_empty() && is_word(&entity.label);
    let mut statements = drafts.iter().flat_map(|draft| &draft.statements);
    statements.all(|statement| match (format, statement) {
        (Format::BiocXml | Format::BiocJson, _) => true,
        (Format::PubTator | Format::Table, Statement::Mention(entity)) => is_plain(entity),
        (Format::PubTator, Statement::Relation(..)) => !scheme.relates_mentions,
        (Format::Brat, Statement::Mention(entity)) => is_placed(entity),
        (Format::Brat, Statement::Relation(label, ends, novelty)) => {
            is_word(label) && ends.iter().all(is_placed) && novelty.is_none()
        }
        (Format::Conll, Statement::Mention(entity)) => {
            is_plain(entity) && is_placed(entity) && entity.ids.is_empty()
        }
        (Format::Table | Format::Conll, Statement::Relation(..)) => false,
    })
}

pub(super) fn file(format: Format, drafts: &[Draft<'_>], scheme: &Scheme) -> io::Result<Vec<u8>> {
    let separator = &scheme
        .id_separators
        .chars()
        .next()
        .unwrap_or('\n')
        .to_string();
    let each = drafts.iter();
    let text: String = match format {
        Format::PubTator => each.map(|draft| draft.pubtator(separator)).collect(),
        Format::Conll => each.map(Draft::conll).collect(),
        Format::Table => {
            let rows: String = each.map(|draft| draft.table(separator)).collect();
            format!("filename\tlabel\tstart_span\tend_span\ttext\tcode\n{rows}")
        }
        Format::BiocJson => {
            let documents: Vec<_> = each.map(|draft| draft.bioc(separator)).collect();
            let collection =
                json!({"source": "", "date": "", "key": "", "infons": {}, "documents": documents});
            serde_json::to_string_pretty(&collection)? + "\n"
        }
        Format::BiocXml => {
            let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE collection SYSTEM \"BioC.dtd\">\n<collection>\n<source></source><date></date><key></key>\n".to_owned();
            each.for_each(|draft| xml_element("document", &draft.bioc(separator), &mut xml));
            xml + "</collection>\n"
        }
        Format::Brat => {
            let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
            let is_run = drafts.iter().any(|draft| !draft.statements.is_empty());
            for draft in drafts {
                let (extension, content) = match is_run {
                    true => ("ann", draft.brat()),
                    false => ("txt", draft.text.map_or("", Text::as_str).to_owned()),
                };
                // An id may be any text, and must not lead out of the folder it is unpacked in.
                let name = draft.id.replace(['/', '\\'], "_");
                zip.start_file(format!("{name}.{extension}"), SimpleFileOptions::DEFAULT)?;
                zip.write_all(content.as_bytes())?;
            }
            return Ok(zip.finish()?.into_inner());
        }
    };
    Ok(text.into_bytes())
}

impl Draft<'_> {
    fn words(&self, entity: &Entity) -> String {
        (self.text.and_then(|text| text.words(&entity.spans))).unwrap_or_default()
    }

    /// The mentions that are stated, then the others that relations join.
    fn mentions(&self) -> Vec<&Entity> {
        let entities = self.statements.iter().flat_map(|statement| {
            let is_stated = matches!(statement, Statement::Mention(_));
            let entities = statement.entities().iter();
            entities.filter(move |entity| is_stated || !entity.spans.is_empty())
        });
        entities.collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn relations(&self) -> impl Iterator<Item = (&str, &[Entity; 2], Option<Novelty>)> {
        self.statements
            .iter()
            .filter_map(|statement| match statement {
                Statement::Relation(label, ends, novelty) => Some((
                    &**label,
                    ends,
                    novelty.filter(|&it| it != Novelty::NotGiven),
                )),
                Statement::Mention(_) => None,
            })
    }

    fn pubtator(&self, separator: &str) -> String {
        let (id, mut lines) = (&self.id, String::new());
        let sections = self.text.iter().flat_map(|text| text.sections());
        let mut next = 0;
        for ((section, words), letter) in sections.zip("ta".chars().chain(std::iter::repeat('p'))) {
            // One character is taken to stand between two lines.
            let gap = " ".repeat(section.offset.saturating_sub(next) as usize);
            let _ = writeln!(
                lines,
                "{id}|{letter}|{gap}{}",
                words.replace(['\n', '\r'], " ")
            );
            next = section.offset + words.chars().count() as u32 + 1;
        }
        for entity in self.mentions() {
            let (span, words) = (entity.spans[0], one_line(&self.words(entity)));
            let (label, ids) = (&entity.label, entity.ids.join(separator));
            let _ = writeln!(
                lines,
                "{id}\t{}\t{}\t{words}\t{label}\t{ids}",
                span.start, span.end
            );
        }
        for (label, [a, b], novelty) in self.relations() {
            let novelty = novelty.map_or(String::new(), |novelty| format!("\t{}", novelty.name()));
            let _ = writeln!(lines, "{id}\t{label}\t{}\t{}{novelty}", a.ids[0], b.ids[0]);
        }
        lines + "\n"
    }

    fn table(&self, separator: &str) -> String {
        let rows = self.mentions().into_iter().map(|entity| {
            let (span, words) = (entity.spans[0], one_line(&self.words(entity)));
            let (id, label, ids) = (&self.id, &entity.label, entity.ids.join(separator));
            format!(
                "{id}\t{label}\t{}\t{}\t{words}\t{ids}\n",
                span.start, span.end
            )
        });
        rows.collect()
    }

    pub fn brat(&self) -> String {
        let (mentions, mut lines) = (self.mentions(), String::new());
        let mut references = 0;
        for (entity, number) in mentions.iter().zip(1..) {
            let spans = entity
                .spans
                .iter()
                .map(|span| format!("{} {}", span.start, span.end));
            let (spans, words) = (
                spans.collect::<Vec<_>>().join(";"),
                one_line(&self.words(entity)),
            );
            let _ = writeln!(lines, "T{number}\t{} {spans}\t{words}", entity.label);
            for id in &entity.ids {
                references += 1;
                let _ = writeln!(lines, "N{references}\tReference T{number} {id}\t{words}");
            }
        }
        for ((label, ends, _), number) in self.relations().zip(1..) {
            let [a, b] = ends
                .each_ref()
                .map(|end| mentions.partition_point(|&at| at <= end));
            let _ = writeln!(lines, "R{number}\t{label} Arg1:T{a} Arg2:T{b}");
        }
        lines
    }

    /// Chunks cannot overlap, and take in whole tokens.
    fn conll(&self) -> String {
        let words: Vec<_> = self.text.map_or("", Text::as_str).split(' ').collect();
        let lengths = words.iter().map(|word| word.chars().count() as u32 + 1);
        let ends = lengths.scan(0, |end, length| {
            *end += length;
            Some(*end)
        });
        let starts: Vec<_> = std::iter::once(0).chain(ends).collect();
        let mut tags = vec![None; words.len()];
        for entity in self.statements.iter().flat_map(Statement::entities) {
            let [start, end] = [entity.spans[0].start, entity.spans[0].end.saturating_add(1)];
            if let (Ok(first), Ok(after)) =
                (starts.binary_search(&start), starts.binary_search(&end))
                && tags[first..after].iter().all(Option::is_none)
            {
                for (place, tag) in tags[first..after].iter_mut().enumerate() {
                    *tag = Some(format!(
                        "{}-{}",
                        if place == 0 { 'B' } else { 'I' },
                        entity.label
                    ));
                }
            }
        }
        let lines = words.iter().zip(tags);
        let lines = lines.map(|(word, tag)| format!("{word}\t{}\n", tag.as_deref().unwrap_or("O")));
        lines.collect::<String>() + "\n"
    }

    fn bioc(&self, separator: &str) -> Value {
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

fn one_line(words: &str) -> String {
    words.replace(['\t', '\n', '\r'], " ")
}

/// Writes BioC's JSON as its XML, whose elements come in the same order.
fn xml_element(name: &str, element: &Value, xml: &mut String) {
    let text = |value: &Value| {
        let plain = value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned);
        escape(plain).replace('\r', "&#13;")
    };
    let is_attribute = |key: &str| match name {
        "location" | "node" => true,
        "annotation" | "relation" => key == "id",
        _ => false,
    };
    let entries = element.as_object().into_iter().flatten();
    let (attributes, children): (Vec<_>, Vec<_>) = entries.partition(|(key, _)| is_attribute(key));
    let _ = write!(xml, "<{name}");
    for (key, value) in attributes {
        let _ = write!(xml, " {key}=\"{}\"", text(value));
    }
    if children.is_empty() {
        return xml.push_str("/>\n");
    }
    xml.push_str(">\n");
    for (key, value) in children {
        match value {
            Value::Array(elements) => {
                let name = key.trim_end_matches('s');
                elements
                    .iter()
                    .for_each(|element| xml_element(name, element, xml));
            }
            Value::Object(infons) => infons.iter().for_each(|(key, value)| {
                let _ = writeln!(xml, "<infon key=\"{key}\">{}</infon>", text(value));
            }),
            _ => drop(writeln!(xml, "<{key}>{}</{key}>", text(value))),
        }
    }
    let _ = writeln!(xml, "</{name}>");
}
