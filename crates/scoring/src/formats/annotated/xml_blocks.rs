//! Parses blocks of whole BioC documents on several cores.
//!
//! A block is cut after a `</document>`, which could stand in a comment. So a block counts only if
//! it is well-formed on its own. From the first that is not, everything is put back for the plain
//! reader, which alone reports errors.

use std::cell::{Cell, RefCell};

use memchr::{memchr_iter, memmem};
use quick_xml::events::Event;

use super::Sink;
use super::bioc_document::Document;
use super::xml_builder::Builder;
use super::xml_input::XmlInput;
use crate::formats::map_blocks;
use crate::input::{Limits, Stop};
use crate::problems::log::ProblemLog;

const BLOCK_BYTES: usize = if cfg!(fuzzing) { 512 } else { 128 * 1024 };
const END: &[u8] = b"</document>";

/// Reads on from between two documents, inside `depth` elements, for as long as blocks count.
pub(super) fn read(
    input: &mut XmlInput<'_>,
    limits: Limits,
    depth: usize,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) -> Result<(), Stop> {
    let mut line = input.line();
    let (mut pending, mut returned, has_failed) = (Vec::new(), Vec::new(), Cell::new(false));
    map_blocks(
        |block: &mut RefCell<_>| {
            Ok(!has_failed.get() && next_block(input, limits, &mut pending, block.get_mut()))
        },
        |block: &RefCell<Vec<u8>>| {
            // It goes with its documents, in case it must be put back.
            let block = block.take();
            (parse(&block, limits, depth), block)
        },
        |(parsed, block)| {
            let Some((documents, lines)) = parsed.filter(|_| !has_failed.get()) else {
                has_failed.set(true);
                returned.extend(block);
                return Ok(());
            };
            for mut document in documents {
                document.move_down(line);
                document.send(sink, log);
                sink.check(log)?;
            }
            line += lines;
            Ok(())
        },
    )?;
    returned.append(&mut pending);
    input.put_back(returned, line);
    Ok(())
}

/// A block is no longer than one document may be, so none of its documents is too long.
fn next_block(
    input: &mut XmlInput<'_>,
    limits: Limits,
    pending: &mut Vec<u8>,
    block: &mut Vec<u8>,
) -> bool {
    let longest = usize::try_from(limits.line_bytes).unwrap_or(usize::MAX);
    let mut wanted = BLOCK_BYTES.min(longest);
    loop {
        while pending.len() < wanted && input.append_to(pending) {}
        let start = &pending[..wanted.min(pending.len())];
        if let Some(last) = memmem::rfind(start, END) {
            block.clear();
            block.reserve(2 * BLOCK_BYTES);
            block.extend_from_slice(&pending[last + END.len()..]);
            pending.truncate(last + END.len());
            std::mem::swap(block, pending);
            return true;
        } else if pending.len() < wanted || wanted == longest {
            return false;
        }
        wanted = wanted.saturating_mul(2).min(longest);
    }
}

/// The documents, with their lines counted from 0, and the number of line ends.
fn parse(block: &[u8], limits: Limits, depth: usize) -> Option<(Vec<Document>, u64)> {
    let text = std::str::from_utf8(block).ok()?;
    let mut xml = quick_xml::Reader::from_str(text);
    xml.config_mut().expand_empty_elements = true;
    let (mut builder, mut documents) = (Builder::new(limits, depth), Vec::new());
    let (mut counted, mut lines) = (0, 0);
    let mut line_at = |position: usize| {
        lines += memchr_iter(b'\n', &text.as_bytes()[counted..position]).count() as u64;
        counted = position;
        lines
    };
    loop {
        xml.config_mut().trim_text_start = !builder.needs_text();
        let event = xml.read_event().ok()?;
        if matches!(event, Event::Eof) {
            return (builder.depth() == depth).then(|| (documents, line_at(text.len())));
        }
        let is_end = matches!(event, Event::End(_));
        let mut position = text.len() - xml.get_ref().len();
        if builder.take(event, || line_at(position)).ok()? {
            documents.push(builder.document.clone());
        }
        // After an end tag the parser has looked no further, so it can be moved on.
        while is_end
            && let Some(length) = builder.take_plain(&text[position..], |at| line_at(position + at))
        {
            position += length;
            *xml.get_mut() = &text.as_bytes()[position..];
        }
    }
}
