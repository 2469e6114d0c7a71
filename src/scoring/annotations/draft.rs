//! One document and its annotations in each format.

use std::collections::BTreeSet;
use std::fmt::Write as _;

use quick_xml::escape::escape;
use serde_json::{Value, json};

use super::records::Novelty;
use super::statements::{Entity, Statement};
use super::text::Text;

/// A document to write.
pub(super) struct Draft<'a> {
    pub id: String,
    pub text: Option<&'a Text>,
    /// Of those that exclude each other, the first is written.
    pub statements: Vec<Statement>,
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

    pub fn pubtator(&self, separator: &str) -> String {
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

    pub fn table(&self, separator: &str) -> String {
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
    pub fn conll(&self) -> String {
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

fn one_line(words: &str) -> String {
    words.replace(['\t', '\n', '\r'], " ")
}

/// Writes BioC's JSON as its XML, whose elements come in the same order.
pub(super) fn xml_element(name: &str, element: &Value, xml: &mut String) {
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
