//! Adds a file's attributes and events to its collection.
//!
//! Each function gives the bytes of what is named, which count again each time.

use super::collect::find_type;
use super::records::{Attribute, AttributeSet, Collection, Event};
use crate::formats::annotated::{AttributeRecord, EventRecord, Referent};
use crate::index::label_key;
use crate::input::composed;
use crate::problems::catalogue::spans::{TOO_MANY_EVENTS, TWO_VALUES};
use crate::problems::log::ProblemLog;
use crate::problems::wording::quoted;

/// In one document. Pairing events that all overlap takes cubic time, and this is its bound.
const MAX_EVENTS: usize = 10_000;

impl Collection {
    pub(super) fn add_attributes(
        &mut self,
        of: Referent,
        records: &[AttributeRecord<'_>],
        log: &mut ProblemLog,
    ) -> usize {
        let named = records.iter().filter_map(|record| {
            let name = find_type(&mut self.attribute_names, record.name, record.line, log)?;
            let value = composed(record.value).into();
            Some((Attribute { name, value }, record))
        });
        let mut named = Vec::from_iter(named);
        named.sort_by_key(|(attribute, _)| attribute.name);
        named.dedup_by(|(later, record), (first, _)| {
            if later.name == first.name && later.value != first.value {
                log.add_with(&TWO_VALUES, record.line, || quoted(record.name));
            }
            later.name == first.name
        });
        if named.is_empty() {
            return 0;
        }
        let attributes: Box<[_]> = named.into_iter().map(|(it, _)| it).collect();
        let index = self.attribute_sets.len() as u32;
        let mention = &self.mentions[of.mention as usize];
        if !of.is_event {
            self.set_of_mention.insert(of.mention, index);
        }
        let content = &mut self.contents[mention.document as usize];
        content.attribute_sets.push(index);
        let bytes = attributes.len() * size_of_val(&*mention.spans);
        self.attribute_sets.push(AttributeSet {
            mention: of.mention,
            attributes,
        });
        bytes
    }

    pub(super) fn add_event(&mut self, record: &EventRecord<'_>, log: &mut ProblemLog) -> usize {
        let trigger = &self.mentions[record.trigger as usize];
        let trigger_bytes = size_of_val(&*trigger.spans);
        let argument_bytes = record.arguments.iter().map(|&(role, referent)| {
            let (mention, attributes) = self.argument(referent);
            trigger_bytes + role.len() + size_of_val(&*mention.spans) + bytes_of(attributes)
        });
        let bytes = trigger_bytes + argument_bytes.sum::<usize>();
        let events = &mut self.contents[trigger.document as usize].events;
        if events.len() == MAX_EVENTS {
            log.add(&TOO_MANY_EVENTS, record.line);
            return 0;
        }
        let arguments = record.arguments.iter();
        let arguments = arguments.map(|&(role, referent)| (referent, label_key(role).into()));
        let mut arguments: Box<[_]> = arguments.collect();
        arguments.sort_unstable();
        events.push(Event {
            trigger: record.trigger,
            arguments,
        });
        bytes
    }
}

fn bytes_of(attributes: &[Attribute]) -> usize {
    size_of_val(attributes) + attributes.iter().map(|it| it.value.len()).sum::<usize>()
}
