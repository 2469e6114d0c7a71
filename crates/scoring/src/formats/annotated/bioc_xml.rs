//! BioC as XML, one document at a time. No DTD is opened and no entity is expanded.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::Read;
use std::sync::Arc;

use quick_xml::XmlVersion;
use quick_xml::escape::{escape, resolve_xml_entity};
use quick_xml::events::{BytesRef, BytesStart, Event};
use serde_json::Value;

use crate::formats::annotated::Sink;
use crate::formats::annotated::bioc::{Document, Element};
use crate::formats::annotated::xml_input::XmlInput;
use crate::input::{Limits, Stop};
use crate::problems::log::ProblemLog;
use crate::problems::wording::{excerpt, quoted};
use crate::problems::{Code, Problem};

/// An open element.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    Document,
    /// A passage or a sentence, and its place in the document's list.
    Passage(usize),
    Annotation,
    Relation,
    Id,
    Offset,
    Text,
    Infon,
    Other,
}

#[derive(Default)]
struct Builder {
    open: Vec<Open>,
    document: Option<Document<'static>>,
    /// The text of the innermost element, if it is one whose text matters.
    content: Option<String>,
    infon_key: Cow<'static, str>,
}

pub(super) fn read(
    text: &mut dyn Read,
    limits: Limits,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) -> Result<(), Stop> {
    let mut xml = quick_xml::Reader::from_reader(XmlInput::new(text, limits));
    xml.config_mut().expand_empty_elements = true;
    let (mut builder, mut buffer) = (Builder::default(), Vec::new());
    loop {
        buffer.clear();
        if builder.document.is_none() {
            xml.get_mut().start_record();
        }
        let step = match xml.read_event_into(&mut buffer) {
            Ok(Event::Start(_)) if builder.open.len() >= limits.nesting as usize => {
                Err(limits.nested_too_deep("XML elements").into())
            }
            Ok(Event::Start(tag)) => builder.start(&tag, || xml.get_mut().line()),
            Ok(Event::End(_)) => {
                if let Some(document) = builder.end() {
                    document.send(sink, log);
                    sink.check(log)?;
                }
                Ok(())
            }
            Ok(Event::Text(text)) => builder.add(&text),
            Ok(Event::CData(text)) => builder.add(&text),
            Ok(Event::GeneralRef(name)) => resolve(&name).and_then(|text| builder.add(&text)),
            Ok(Event::DocType(declared)) if declared.contains("<!ENTITY") => Err(entities()),
            Ok(Event::Eof) if builder.open.is_empty() => return Ok(()),
            Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)) if at_end(xml.get_mut()) => {
                Err(cut_off())
            }
            Ok(_) => Ok(()),
            Err(quick_xml::Error::Io(error)) => {
                let error = Arc::try_unwrap(error).unwrap_or_else(|shared| shared.kind().into());
                return Err(error.into());
            }
            Err(error) => Err(malformed(&error.to_string())),
        };
        if let Err(mut problem) = step {
            problem.line = Some(xml.get_mut().line());
            return Err(Stop::Refused(problem));
        }
    }
}

fn at_end(input: &mut XmlInput<'_>) -> bool {
    !input.read(&mut [0]).is_ok_and(|read| read > 0)
}

impl Builder {
    fn start(
        &mut self,
        tag: &BytesStart<'_>,
        line: impl FnOnce() -> u64,
    ) -> Result<(), Box<Problem>> {
        let name = tag.local_name().into_inner();
        let around = self.open.last().copied();
        let Some(document) = &mut self.document else {
            let open = match name {
                "document" => {
                    let line = line();
                    self.document = Some(Document {
                        line,
                        ..Document::default()
                    });
                    Open::Document
                }
                "passage" | "annotation" | "relation" => return Err(misplaced(name)),
                _ => Open::Other,
            };
            self.open.push(open);
            return Ok(());
        };
        let parent = match around {
            Some(Open::Passage(index)) => Some(index),
            _ => None,
        };
        let is_holder = matches!(around, Some(Open::Document | Open::Passage(_)));
        let element = |list: &mut Vec<Element<'static>>| {
            let [id] = attributes(tag, ["id"])?;
            list.push(Element {
                line: line(),
                id,
                parent,
                ..Element::default()
            });
            Ok::<_, Box<Problem>>(list.len() - 1)
        };
        let open = match name {
            "passage" | "sentence" if is_holder => Open::Passage(element(&mut document.passages)?),
            "annotation" if is_holder => {
                element(&mut document.annotations).map(|_| Open::Annotation)?
            }
            "relation" if is_holder => element(&mut document.relations).map(|_| Open::Relation)?,
            "document" | "passage" | "annotation" | "relation" => return Err(misplaced(name)),
            // Markup inside a text, such as <i>, is left out and its content kept.
            _ if self.content.is_some() => Open::Other,
            "id" => Open::Id,
            "offset" => Open::Offset,
            "text" => Open::Text,
            "infon" => {
                [self.infon_key] = attributes(tag, ["key"])?;
                Open::Infon
            }
            _ => {
                match (name, self.innermost()) {
                    ("location", Some(element)) => {
                        (element.locations).push(attributes(tag, ["offset", "length"])?);
                    }
                    ("node", Some(element)) => {
                        element.nodes.push(attributes(tag, ["role", "refid"])?);
                    }
                    _ => {}
                }
                Open::Other
            }
        };
        if matches!(open, Open::Id | Open::Offset | Open::Text | Open::Infon) {
            self.content = Some(String::new());
        }
        self.open.push(open);
        Ok(())
    }

    fn add(&mut self, text: &str) -> Result<(), Box<Problem>> {
        if let Some(content) = &mut self.content {
            content.push_str(text);
        }
        Ok(())
    }

    /// Gives the document when it is complete.
    fn end(&mut self) -> Option<Document<'static>> {
        let closed = self.open.pop()?;
        match closed {
            Open::Document => return self.document.take(),
            Open::Id | Open::Offset | Open::Text | Open::Infon => {}
            _ => return None,
        }
        let content = Cow::Owned(self.content.take()?);
        let key = std::mem::take(&mut self.infon_key);
        match closed {
            Open::Id if self.open.last() == Some(&Open::Document) => {
                self.document.as_mut()?.id = content;
            }
            Open::Id => self.innermost()?.id = content,
            Open::Offset => self.innermost()?.offset = content,
            Open::Text => self.innermost()?.text = content,
            _ => self.innermost()?.infons.push([key, content]),
        }
        None
    }

    fn innermost(&mut self) -> Option<&mut Element<'static>> {
        let document = self.document.as_mut()?;
        match *self.open.last()? {
            Open::Passage(index) => document.passages.get_mut(index),
            Open::Annotation => document.annotations.last_mut(),
            Open::Relation => document.relations.last_mut(),
            _ => None,
        }
    }
}

/// Empty where there is none.
fn attributes<const N: usize>(
    tag: &BytesStart<'_>,
    names: [&str; N],
) -> Result<[Cow<'static, str>; N], Box<Problem>> {
    let mut values = [const { Cow::Borrowed("") }; N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(|error| malformed(&error.to_string()))?;
        if let Some(position) = names.iter().position(|&name| name == attribute.key.0) {
            if !values[position].is_empty() {
                return Err(malformed(&format!("two {} attributes", names[position])));
            }
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            let value = value.map_err(|error| malformed(&error.to_string()))?;
            values[position] = Cow::Owned(value.into_owned());
        }
    }
    Ok(values)
}

fn resolve(name: &BytesRef<'_>) -> Result<Cow<'static, str>, Box<Problem>> {
    match name.resolve_char_ref() {
        Ok(Some(character)) => Ok(character.to_string().into()),
        Ok(None) => resolve_xml_entity(name)
            .map(Cow::Borrowed)
            .ok_or_else(|| malformed(&format!("an unknown entity, {}", quoted(name)))),
        Err(error) => Err(malformed(&error.to_string())),
    }
}

fn misplaced(name: &str) -> Box<Problem> {
    malformed(&format!("<{name}> where BioC has none"))
}

fn malformed(why: &str) -> Box<Problem> {
    Problem::error(
        Code::BadXml,
        format!("The XML cannot be read: {}.", excerpt(why)),
        "Write it with an XML or BioC library, which closes every element and writes & as &amp; and < as &lt;.",
    )
    .into()
}

fn cut_off() -> Box<Problem> {
    Problem::error(
        Code::CutOffXml,
        "The XML is cut off: the file ends before its last element closes.",
        "Write it again, and check that the program finished and the whole file was copied.",
    )
    .into()
}

fn entities() -> Box<Problem> {
    Problem::error(
        Code::XmlEntities,
        "The XML declares entities of its own, which are never expanded.",
        "Leave out the <!ENTITY> declarations, and write their text in place.",
    )
    .into()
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
