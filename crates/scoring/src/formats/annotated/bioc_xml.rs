//! BioC as XML, one document at a time. No DTD is opened and no entity is expanded.

use std::fmt::Write as _;
use std::io::Read;
use std::sync::Arc;

use quick_xml::escape::escape;
use quick_xml::events::Event;
use serde_json::Value;

use super::xml_builder::{Builder, malformed};
use super::xml_input::XmlInput;
use super::{Sink, xml_blocks};
use crate::input::{Limits, Stop};
use crate::problems::log::ProblemLog;
use crate::problems::{Code, Problem};

pub(super) fn read(
    text: &mut dyn Read,
    limits: Limits,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) -> Result<(), Stop> {
    let mut xml = quick_xml::Reader::from_reader(XmlInput::new(text, limits));
    xml.config_mut().expand_empty_elements = true;
    let (mut builder, mut buffer) = (Builder::new(limits, 0), Vec::new());
    let mut is_first = true;
    loop {
        buffer.clear();
        if !builder.is_in_document() {
            xml.get_mut().start_record();
        }
        let step = match xml.read_event_into(&mut buffer) {
            Ok(Event::Eof) if builder.depth() == 0 => return Ok(()),
            Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)) if at_end(xml.get_mut()) => {
                Err(cut_off())
            }
            Ok(event) => builder.take(event, || xml.get_mut().line()),
            Err(quick_xml::Error::Io(error)) => {
                let error = Arc::try_unwrap(error).unwrap_or_else(|shared| shared.kind().into());
                return Err(error.into());
            }
            Err(error) => Err(malformed(&error.to_string())),
        };
        match step {
            Ok(false) => {}
            Ok(true) => {
                builder.document.send(sink, log);
                sink.check(log)?;
                // The documents that follow the first are mostly its like, and need no context.
                if std::mem::take(&mut is_first) {
                    xml_blocks::read(xml.get_mut(), limits, builder.depth(), sink, log)?;
                }
            }
            Err(mut problem) => {
                problem.line = Some(xml.get_mut().line());
                return Err(Stop::Refused(problem));
            }
        }
    }
}

fn at_end(input: &mut XmlInput<'_>) -> bool {
    !input.read(&mut [0]).is_ok_and(|read| read > 0)
}

fn cut_off() -> Box<Problem> {
    Problem::error(
        Code::CutOffXml,
        "The XML is cut off: the file ends before its last element closes.",
        "Write it again, and check that the program finished and the whole file was copied.",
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
