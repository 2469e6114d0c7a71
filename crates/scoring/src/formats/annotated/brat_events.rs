//! brat's events (`E` lines) and attributes (`A` and `M` lines), which name a document's other lines.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::brat::word;
use super::draft::Draft;
use super::{AttributeRecord, Entity, EventRecord, Referent, Sink, Statement};
use crate::index::same_label;
use crate::input::Stop;
use crate::problems::catalogue::annotated::{
    BAD_ATTRIBUTE, BAD_EVENT, DANGLING_ID, ONLY_IN_A1, OTHER_TRIGGER_TYPE, REUSED_EVENT_ID,
    REUSED_ID, UNSCORED,
};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::quoted;

/// What a document's lines say that an id stands for.
#[derive(Clone, Copy)]
pub(super) enum Definition<T> {
    Once(T),
    Reused,
    Missing,
}

/// Looks up a mention's type, and its number unless it was not kept.
type Mentions<'a> = dyn Fn(&str) -> Definition<(&'a str, Option<u32>)> + 'a;

/// A document's events and attributes, each after the number of its file.
#[derive(Default)]
pub(super) struct EventLines<'a> {
    events: Vec<(usize, Event<'a>)>,
    /// Each event's place among them.
    ids: HashMap<&'a str, Definition<usize>>,
    /// By the id of what has them, in the order of the file.
    attributes: IndexMap<&'a str, (usize, Vec<AttributeRecord<'a>>)>,
}

struct Event<'a> {
    line: Line<'a>,
    label: &'a str,
    trigger: &'a str,
    /// Roles and ids.
    arguments: Vec<(&'a str, &'a str)>,
}

impl<'a> EventLines<'a> {
    /// `rest` is what follows the line's own `id`.
    pub fn add(
        &mut self,
        file: usize,
        line: Line<'a>,
        id: &'a str,
        rest: &'a str,
        log: &mut ProblemLog,
    ) {
        if !id.starts_with('E') {
            let Some((target, attribute)) = attribute(line, rest) else {
                return log.add(&BAD_ATTRIBUTE, line);
            };
            let (_, attributes) = self.attributes.entry(target).or_insert((file, Vec::new()));
            return attributes.push(attribute);
        }
        let Some(event) = event(line, rest) else {
            return log.add(&BAD_EVENT, line);
        };
        let first = Definition::Once(self.events.len());
        let definition = self.ids.entry(id).or_insert(first);
        self.events.push((file, event));
        if matches!(*definition, Definition::Once(at) if self.events[at].1.line.text != line.text) {
            *definition = Definition::Reused;
        }
    }

    /// `enter` sets the log to one of the document's files.
    pub fn send(
        &self,
        mentions: &Mentions<'_>,
        lacks_a1: bool,
        enter: &dyn Fn(usize, &mut ProblemLog),
        sink: &mut dyn Sink,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let resolver = Resolver {
            lines: self,
            triggers: Vec::from_iter(self.events.iter().map(|(_, it)| mentions(it.trigger))),
            mentions,
            lacks_a1,
        };
        for (&target, (file, attributes)) in &self.attributes {
            enter(*file, log);
            // Under `events` alone, attributes matter only as the values of arguments.
            let is_scored =
                target.starts_with('T') || (target.starts_with('E') && sink.scores_attributes());
            if !is_scored {
                attributes.iter().for_each(|it| log.add(&UNSCORED, it.line));
            } else if let Some(referent) = resolver.referent(target, attributes[0].line, log) {
                sink.attributes(referent, attributes, log);
            }
            sink.check(log)?;
        }
        for (file, event) in &self.events {
            enter(*file, log);
            let trigger = resolver.trigger(event, log);
            if sink.scores_events() {
                let arguments = event.arguments.iter().filter_map(|&(role, id)| {
                    Some((role, resolver.referent(id, event.line, log)?))
                });
                let arguments = &Vec::from_iter(arguments);
                if let Some(trigger) = trigger {
                    let record = EventRecord {
                        line: event.line,
                        trigger,
                        arguments,
                    };
                    sink.event(record, log);
                }
            }
            sink.check(log)?;
        }
        Ok(())
    }
}

/// Finds what a line names, and logs the ids that name nothing or too much.
struct Resolver<'a, 'm> {
    lines: &'a EventLines<'a>,
    /// For each event. Its trigger's id may be long, and is looked up only once.
    triggers: Vec<Definition<(&'m str, Option<u32>)>>,
    mentions: &'a Mentions<'m>,
    lacks_a1: bool,
}

impl<'m> Resolver<'_, 'm> {
    fn trigger(&self, event: &Event<'_>, log: &mut ProblemLog) -> Option<u32> {
        let (label, mention) = self.mention(event.trigger, event.line, log)?;
        // Many events can have one trigger, whose type need not be read if it is far too long.
        if label.len() > 4 * event.label.len() + 16 || !same_label(label, event.label) {
            log.add_with(&OTHER_TRIGGER_TYPE, event.line, || {
                format!("{} on {}", quoted(event.label), quoted(label))
            });
        }
        mention
    }

    /// An event is followed only as far as its trigger, so a cycle of events does no harm.
    fn referent(&self, id: &str, line: Line<'_>, log: &mut ProblemLog) -> Option<Referent> {
        let is_event = id.starts_with('E');
        let (_, mention) = match self.lines.ids.get(id) {
            _ if !is_event => self.mention(id, line, log)?,
            Some(&Definition::Once(at)) => {
                match self.triggers[at] {
                    Definition::Once(trigger) => trigger,
                    // The event's own line reports this.
                    _ => return None,
                }
            }
            definition => {
                let kind = definition.map_or(&DANGLING_ID, |_| &REUSED_EVENT_ID);
                log.add_with(kind, line, || quoted(id));
                return None;
            }
        };
        Some(Referent {
            mention: mention?,
            is_event,
        })
    }

    fn mention(
        &self,
        id: &str,
        line: Line<'_>,
        log: &mut ProblemLog,
    ) -> Option<(&'m str, Option<u32>)> {
        let kind = match (self.mentions)(id) {
            Definition::Once(mention) => return Some(mention),
            Definition::Reused => &REUSED_ID,
            Definition::Missing if self.lacks_a1 => &ONLY_IN_A1,
            Definition::Missing => &DANGLING_ID,
        };
        log.add_with(kind, line, || quoted(id));
        None
    }
}

/// Reads `Negated T1` or `Certainty E1 Low`, and gives the id with it.
fn attribute<'a>(line: Line<'a>, rest: &'a str) -> Option<(&'a str, AttributeRecord<'a>)> {
    let (name, rest) = word(rest);
    let (target, value) = word(rest);
    let is_id = target.starts_with(['T', 'E', 'R', 'A', 'M', 'N'])
        && target.contains(|c: char| c.is_ascii_digit());
    // A tab in the value is the sign of a lost line break.
    (is_id && !value.contains('\t')).then_some((target, AttributeRecord { line, name, value }))
}

/// Reads `Tobacco:T1 Status:T2 Status2:T3`. A type may have a colon of its own.
fn event<'a>(line: Line<'a>, rest: &'a str) -> Option<Event<'a>> {
    let mut parts = rest.split_whitespace().map(|part| {
        let (name, id) = part.rsplit_once(':')?;
        (!name.is_empty() && id.starts_with(['T', 'E'])).then_some((name, id))
    });
    let (label, trigger) = parts.next()?.filter(|(_, id)| id.starts_with('T'))?;
    let arguments = parts.map(|part| part.map(|(role, id)| (without_number(role), id)));
    Some(Event {
        line,
        label,
        trigger,
        arguments: arguments.collect::<Option<_>>()?,
    })
}

/// brat numbers the second and later arguments in one role.
fn without_number(role: &str) -> &str {
    Some(role.trim_end_matches(|c: char| c.is_ascii_digit()))
        .filter(|bare| !bare.is_empty())
        .unwrap_or(role)
}

/// A task may list `Living Status` for what brat's files call `Living_Status`.
pub(super) fn one_word(name: &str) -> String {
    name.replace(' ', "_")
}

impl Draft<'_> {
    /// The `A` and `E` lines. `mentions` are sorted, and numbered from 1.
    pub(super) fn brat_events(&self, mentions: &[&Entity]) -> String {
        let mut lines = String::new();
        let attributes = mentions
            .iter()
            .zip(1..)
            .flat_map(|(entity, mention)| entity.attributes.iter().map(move |it| (mention, it)));
        for ((mention, (name, value)), number) in attributes.zip(1..) {
            let line = format!("A{number}\t{} T{mention} {value}", one_word(name));
            let _ = writeln!(lines, "{}", line.trim_end());
        }
        let mut events = BTreeMap::<_, Vec<_>>::new();
        for statement in &self.statements {
            match statement {
                Statement::Trigger(trigger) => _ = events.entry(trigger).or_default(),
                Statement::Argument(role, [trigger, argument]) => {
                    events.entry(trigger).or_default().push((role, argument));
                }
                _ => {}
            }
        }
        let id = |entity: &Entity| mentions.partition_point(|&at| at <= entity);
        for ((trigger, arguments), number) in events.into_iter().zip(1..) {
            let label = one_word(&trigger.label);
            let _ = write!(lines, "E{number}\t{label}:T{}", id(trigger));
            let mut counts = HashMap::<_, u32>::default();
            for (role, argument) in arguments {
                let role = one_word(if role.is_empty() {
                    &argument.label
                } else {
                    role
                });
                let count = *counts
                    .entry(role.clone())
                    .and_modify(|it| *it += 1)
                    .or_insert(1);
                let _ = match count {
                    1 => write!(lines, " {role}:T{}", id(argument)),
                    _ => write!(lines, " {role}{count}:T{}", id(argument)),
                };
            }
            lines.push('\n');
        }
        lines
    }
}
