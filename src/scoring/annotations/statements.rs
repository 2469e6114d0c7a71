//! A claim in words of its own, so that it can be compared between files and written out again.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::claims::{Claim, Endpoint, Origin, Subject};
use super::records::{Argument, Collection, Mention, Novelty};
use super::scheme::Level;
use super::switches::Switches;
use crate::scoring::formats::annotated::Span;

/// A type that the measure does not look at is empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Statement {
    Mention(Entity),
    Relation(String, [Entity; 2], Option<Novelty>),
}

/// A mention, or with no spans a concept. With no id either, its label names something missing.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Entity {
    pub spans: Vec<Span>,
    pub label: String,
    pub ids: Vec<String>,
}

impl Statement {
    pub fn of(
        claim: &Claim<'_>,
        collection: &Collection,
        level: Level,
        switches: &Switches,
    ) -> Self {
        let name = |label: Option<u32>| {
            label.map_or(String::new(), |label| {
                collection.entity_types.common_name(label)
            })
        };
        let mention = |spans: &[Span], ids| {
            Self::Mention(Entity {
                spans: spans.to_vec(),
                label: name(switches.match_type.then_some(claim.label)),
                ids,
            })
        };
        let (ends, novelty) = match claim.subject {
            Subject::Mention(spans, ids, _) => return mention(spans, owned(ids)),
            Subject::Concept(id) => return mention(&[], vec![id.to_owned()]),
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
                ids: Vec::new(),
            },
            Endpoint::Missing(name) => Entity::missing(name),
        });
        if !switches.directed {
            ends.sort();
        }
        let label = match (level, claim.origin) {
            (Level::Relations | Level::RelationsNovelty, Origin::Relation(relation)) => {
                collection.relation_types.common_name(relation.label)
            }
            _ => String::new(),
        };
        Self::Relation(label, ends, novelty)
    }

    /// Everything that a document says, as it is spelled there, each with its text.
    pub fn all_in(
        collection: &Collection,
        document: u32,
        directed: bool,
    ) -> impl Iterator<Item = (Self, &str)> {
        let entity = |mention: &Mention| Entity {
            spans: mention.spans.to_vec(),
            label: collection.entity_types.name(mention.label).to_owned(),
            ids: owned(&mention.ids),
        };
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
            mentions.map(move |mention| (Self::Mention(entity(mention)), &*mention.text));
        mentions.chain(relations)
    }

    pub fn key(&self) -> String {
        serde_json::to_string(self).expect("a statement is strings and numbers")
    }

    /// Whether all that it names exists.
    pub fn is_complete(&self) -> bool {
        (self.entities().iter()).all(|entity| !entity.spans.is_empty() || !entity.ids.is_empty())
    }

    pub fn entities(&self) -> &[Entity] {
        match self {
            Self::Mention(entity) => std::slice::from_ref(entity),
            Self::Relation(_, ends, _) => ends,
        }
    }
}

impl Entity {
    pub fn concept(id: &str) -> Self {
        Self {
            ids: vec![id.to_owned()],
            ..Self::default()
        }
    }

    fn missing(name: &str) -> Self {
        Self {
            label: name.to_owned(),
            ..Self::default()
        }
    }
}

fn owned(ids: &[Box<str>]) -> Vec<String> {
    ids.iter().map(ToString::to_string).collect()
}

/// As in `0-5, 9-12`.
pub(super) fn offsets(spans: &[Span]) -> String {
    let each = spans
        .iter()
        .map(|span| format!("{}-{}", span.start, span.end));
    each.collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = vec![
            self.label.clone(),
            offsets(&self.spans),
            self.ids.join(" + "),
        ];
        parts.retain(|part| !part.is_empty());
        f.write_str(&parts.join(" "))
    }
}

impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mention(entity) => entity.fmt(f),
            Self::Relation(label, [a, b], None) => write!(f, "{label} {a} {b}"),
            Self::Relation(label, [a, b], Some(novelty)) => {
                write!(f, "{label} {a} {b} {}", novelty.name())
            }
        }
    }
}
