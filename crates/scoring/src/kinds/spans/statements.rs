//! Turns claims into statements.

use super::options::MatchRules;
use crate::formats::annotated::{Entity, Novelty, Span, Statement};
use crate::kinds::spans::claims::{Claim, Endpoint, Origin, Subject};
use crate::kinds::spans::records::{Argument, Collection, Mention};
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
        let mention = |spans: &[Span], ids| {
            Self::Mention(Entity {
                spans: spans.to_vec(),
                label: name(rules.match_type.then_some(claim.label)),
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
}

fn owned(ids: &[Box<str>]) -> Vec<String> {
    ids.iter().map(ToString::to_string).collect()
}
