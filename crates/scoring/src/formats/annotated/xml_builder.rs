//! Makes BioC documents from the events of an XML parser.

use std::borrow::Cow;

use quick_xml::XmlVersion;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};

use super::bioc_document::{Document, Element, Piece, Strings};
use super::xml_plain;
use crate::input::Limits;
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

pub(super) struct Builder {
    /// The latest one.
    pub document: Document,
    is_in_document: bool,
    open: Vec<Open>,
    limits: Limits,
    /// The text of the innermost element, if it is one whose text matters.
    content: Option<Piece>,
    infon_key: Piece,
}

impl Builder {
    /// Starts inside so many elements, and outside any document.
    pub fn new(limits: Limits, depth: usize) -> Self {
        Self {
            document: Document::default(),
            is_in_document: false,
            open: vec![Open::Other; depth],
            limits,
            content: None,
            infon_key: Piece::default(),
        }
    }

    pub fn is_in_document(&self) -> bool {
        self.is_in_document
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn needs_text(&self) -> bool {
        self.content.is_some()
    }

    /// Takes an annotation or a relation from the start of `text`, if it is written the usual way
    /// and belongs here. Gives its length. `line` tells the line after so many of its bytes.
    #[inline]
    pub fn take_plain(&mut self, text: &str, line: impl FnOnce(usize) -> u64) -> Option<usize> {
        let parent = match *self.open.last()? {
            _ if self.open.len() + 2 > self.limits.nesting as usize => return None,
            Open::Passage(index) => Some(index),
            Open::Document => None,
            _ => return None,
        };
        let plain = xml_plain::read(text, &mut self.document.strings)?;
        let list = match plain.is_relation {
            true => &mut self.document.relations,
            false => &mut self.document.annotations,
        };
        list.push(Element {
            line: line(plain.start_tag),
            parent,
            ..plain.element
        });
        Some(plain.length)
    }

    /// Says whether the event completes a document.
    #[inline]
    pub fn take(
        &mut self,
        event: Event<'_>,
        line: impl FnOnce() -> u64,
    ) -> Result<bool, Box<Problem>> {
        match event {
            Event::Start(_) if self.open.len() >= self.limits.nesting as usize => {
                return Err(self.limits.nested_too_deep("XML elements").into());
            }
            Event::Start(tag) => self.start(&tag, line)?,
            Event::End(_) => return Ok(self.end()),
            Event::Text(text) => self.add(&text),
            Event::CData(text) => self.add(&text),
            Event::GeneralRef(name) => self.add(&resolve(&name)?),
            Event::DocType(declared) if declared.contains("<!ENTITY") => return Err(entities()),
            _ => {}
        }
        Ok(false)
    }

    fn start(
        &mut self,
        tag: &BytesStart<'_>,
        line: impl FnOnce() -> u64,
    ) -> Result<(), Box<Problem>> {
        let name = tag.local_name().into_inner();
        let around = self.open.last().copied();
        if !self.is_in_document {
            let open = match name {
                "document" => {
                    self.document.restart(line());
                    self.is_in_document = true;
                    Open::Document
                }
                "passage" | "annotation" | "relation" => return Err(misplaced(name)),
                _ => Open::Other,
            };
            self.open.push(open);
            return Ok(());
        }
        let document = &mut self.document;
        let parent = match around {
            Some(Open::Passage(index)) => Some(index),
            _ => None,
        };
        let is_holder = matches!(around, Some(Open::Document | Open::Passage(_)));
        let element = |list: &mut Vec<Element>| {
            let [id] = attributes(tag, ["id"], &mut document.strings)?;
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
                [self.infon_key] = attributes(tag, ["key"], &mut self.document.strings)?;
                Open::Infon
            }
            _ => {
                match (name, self.innermost()) {
                    ("location", Some((element, strings))) => {
                        let location = attributes(tag, ["offset", "length"], strings)?;
                        strings.add_pair(&mut element.locations, location);
                    }
                    ("node", Some((element, strings))) => {
                        let node = attributes(tag, ["role", "refid"], strings)?;
                        strings.add_pair(&mut element.nodes, node);
                    }
                    _ => {}
                }
                Open::Other
            }
        };
        if matches!(open, Open::Id | Open::Offset | Open::Text | Open::Infon) {
            self.content = Some(self.document.strings.add(""));
        }
        self.open.push(open);
        Ok(())
    }

    #[inline]
    fn add(&mut self, text: &str) {
        if let Some(content) = &mut self.content {
            self.document.strings.extend(content, text);
        }
    }

    fn end(&mut self) -> bool {
        let closed = self.open.pop().unwrap_or(Open::Other);
        if matches!(closed, Open::Id | Open::Offset | Open::Text | Open::Infon) {
            self.keep_content(closed);
        }
        self.is_in_document &= closed != Open::Document;
        closed == Open::Document
    }

    fn keep_content(&mut self, closed: Open) {
        let (content, key) = (self.content.take().unwrap_or_default(), self.infon_key);
        if closed == Open::Id && self.open.last() == Some(&Open::Document) {
            self.document.id = content;
        } else if let Some((element, strings)) = self.innermost() {
            match closed {
                Open::Id => element.id = content,
                Open::Offset => element.offset = content,
                Open::Text => element.text = content,
                _ => strings.add_pair(&mut element.infons, [key, content]),
            }
        }
    }

    fn innermost(&mut self) -> Option<(&mut Element, &mut Strings)> {
        let document = &mut self.document;
        let element = match *self.open.last()? {
            Open::Passage(index) => document.passages.get_mut(index),
            Open::Annotation => document.annotations.last_mut(),
            Open::Relation => document.relations.last_mut(),
            _ => None,
        };
        Some((element?, &mut document.strings))
    }
}

/// Empty where there is none.
#[inline]
fn attributes<const N: usize>(
    tag: &BytesStart<'_>,
    names: [&str; N],
    strings: &mut Strings,
) -> Result<[Piece; N], Box<Problem>> {
    let mut values = [Piece::default(); N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(|error| malformed(&error.to_string()))?;
        if let Some(position) = names.iter().position(|&name| name == attribute.key.0) {
            if !values[position].is_empty() {
                return Err(malformed(&format!("two {} attributes", names[position])));
            }
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            values[position] = strings.add(&value.map_err(|error| malformed(&error.to_string()))?);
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

pub(super) fn malformed(why: &str) -> Box<Problem> {
    Problem::error(
        Code::BadXml,
        format!("The XML cannot be read: {}.", excerpt(why)),
        "Write it with an XML or BioC library, which closes every element and writes & as &amp; and < as &lt;.",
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
