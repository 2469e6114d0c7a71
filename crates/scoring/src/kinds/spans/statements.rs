//! Turns claims into statements.

use super::events::Filler;
use super::identifiers::Id;
use super::options::MatchRules;
use crate::formats::annotated::{Entity, Novelty, Span, Statement};
use crate::kinds::spans::claims::{Claim, Endpoint, Origin, Subject};
use crate::kinds::spans::records::{Argument, Attribute, Collection, Mention};
use crate::metrics::MatchLevel;

impl Statement {
    pub(super) fn of(
        claim: &Claim<'_>,
        collection: &Collection,
        level: MatchLevel,
        rules: &MatchRules,
    ) -> Self {
        let name = |label: Option<u32>| {
            label.map_or(String::new(), |label| {
                collection.entity_types.common_name(label)
            })
        };
        let mention = |spans: &[Span], ids| Entity {
            spans: spans.to_vec(),
            label: name(rules.match_type.then_some(claim.label)),
            ids,
            attributes: Vec::new(),
            copy: claim.copy,
        };
        let named =
            |attributes| spelled(attributes, |it| collection.attribute_names.common_name(it));
        let (ends, novelty) = match claim.subject {
            Subject::Mention(spans, ..) if level.is_of_events() => {
                return Self::Trigger(mention(spans, Vec::new()));
            }
            Subject::Mention(spans, ids, _) => return Self::Mention(mention(spans, owned(ids))),
            Subject::Concept(id) => return Self::Mention(mention(&[], vec![id.to_owned()])),
            Subject::Attributes(spans, of_type, attributes) => {
                let entity = Entity {
                    spans: spans.to_vec(),
                    label: name(of_type),
                    ids: Vec::new(),
                    attributes: named(attributes),
                    copy: claim.copy,
                };
                return match level.is_of_single_attributes() {
                    true => Self::Attribute(entity),
                    false => Self::Mention(entity),
                };
            }
            Subject::Argument(event, role, filler) => {
                let trigger = Entity {
                    spans: event.spans.to_vec(),
                    label: name(rules.match_type.then_some(event.label)),
                    copy: event.copy,
                    ..Entity::default()
                };
                // A value is right wherever it stands, so it is said to stand at the trigger.
                let argument = match (filler, claim.origin) {
                    (Filler::Offsets(spans), _) => mention(spans, Vec::new()),
                    (_, origin) => Entity {
                        attributes: named(origin.attributes()),
                        ..mention(event.spans, Vec::new())
                    },
                };
                return Self::Argument(role.unwrap_or("").to_owned(), [trigger, argument]);
            }
            Subject::Pair(ends, novelty) => (ends, novelty),
        };
        let mut ends = ends.map(|(end, concept_type)| match end {
            Endpoint::Concept(id) => Entity {
                label: name(concept_type),
                ..Entity::concept(id)
            },
            Endpoint::Mention(spans, label) => Entity {
                spans: spans.to_vec(),
                label: name(label),
                ..Entity::default()
            },
            Endpoint::Missing(name) => Entity::missing(name),
        });
        if !rules.directed {
            ends.sort();
        }
        let label = match (level, claim.origin) {
            (MatchLevel::Relations | MatchLevel::RelationsNovelty, Origin::Relation(relation)) => {
                collection.relation_types.common_name(relation.label)
            }
            _ => String::new(),
        };
        Self::Relation(label, ends, novelty)
    }

    /// Everything that a document says, as it is spelled there, each with its text.
    pub(super) fn all_in(
        collection: &Collection,
        document: u32,
        directed: bool,
    ) -> impl Iterator<Item = (Self, &str)> {
        let entity = |mention: &Mention| as_written(collection, mention, &[]);
        let mentions = collection.mentions_of(document);
        let mentions = mentions.filter(|mention| collection.entity_types.is_scored(mention.label));
        let relations = collection.relations_of(document);
        let relations = relations.filter(|each| collection.relation_types.is_scored(each.label));
        let relations = relations.map(move |relation| {
            let mut ends = relation.ends.each_ref().map(|end| match end {
                Argument::Concept(id) => Entity::concept(id),
                Argument::Mention(index) => entity(&collection.mentions[*index as usize]),
                Argument::Missing(name) => Entity::missing(name),
            });
            if !directed {
                ends.sort();
            }
            let label = collection.relation_types.name(relation.label).to_owned();
            let novelty = Some(relation.novelty).filter(|&novelty| novelty != Novelty::NotGiven);
            (Self::Relation(label, ends, novelty), "")
        });
        let mentions =
            mentions.map(move |mention| (Self::Mention(entity(mention)), mention.text()));
        let sets = collection.attribute_sets_of(document);
        let sets = sets.filter(|(mention, _)| collection.entity_types.is_scored(mention.label));
        let sets = sets.map(|(mention, attributes)| {
            (
                Self::Mention(as_written(collection, mention, attributes)),
                "",
            )
        });
        mentions.chain(relations).chain(sets)
    }
}

/// A line for each of a document's events. It has all the arguments, since the same ones may be
/// shared out in another way among events with one trigger.
pub(super) fn event_lines(collection: &Collection, document: u32) -> impl Iterator<Item = String> {
    let is_scored = |mention: &Mention| collection.entity_types.is_scored(mention.label);
    let events = collection.contents[document as usize].events.iter();
    events.filter_map(move |event| {
        let trigger =
            Some(&collection.mentions[event.trigger as usize]).filter(|it| is_scored(it))?;
        let mut parts = Vec::from_iter(event.arguments.iter().filter_map(|(referent, role)| {
            let (mention, attributes) = collection.argument(*referent);
            is_scored(mention)
                .then(|| format!(", {role}: {}", as_written(collection, mention, attributes)))
        }));
        parts.sort();
        let trigger = Statement::Trigger(as_written(collection, trigger, &[]));
        Some(trigger.to_string() + &parts.concat())
    })
}

fn as_written(collection: &Collection, mention: &Mention, attributes: &[Attribute]) -> Entity {
    Entity {
        spans: mention.spans.to_vec(),
        label: collection.entity_types.name(mention.label).to_owned(),
        ids: owned(mention.ids()),
        attributes: spelled(attributes, |it| {
            collection.attribute_names.name(it).to_owned()
        }),
        copy: 0,
    }
}

/// Sorted by name, since each file numbers the names in its own way.
fn spelled(attributes: &[Attribute], name: impl Fn(u32) -> String) -> Vec<(String, String)> {
    let each = attributes.iter();
    let mut spelled = Vec::from_iter(each.map(|it| (name(it.name), it.value.to_string())));
    spelled.sort();
    spelled
}

fn owned(ids: &[Id]) -> Vec<String> {
    ids.iter().map(ToString::to_string).collect()
}
