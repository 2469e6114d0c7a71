//! What a file of annotations holds, whatever its format.

use std::sync::Arc;

use foldhash::HashMap;

use super::few::Few;
use super::identifiers::Id;
use super::saved_lines::SavedLine;
use super::types::Types;
use super::wordings::Wording;
use crate::formats::annotated::{Novelty, Referent, Span, Text};
use crate::index::Documents;

#[derive(Debug)]
pub(crate) struct Collection {
    pub(super) documents: Documents,
    /// For each document.
    pub(super) contents: Vec<Content>,
    /// In the order of the file, repeats included.
    pub(super) mentions: Vec<Mention>,
    pub(super) relations: Vec<Relation>,
    pub(super) attribute_sets: Vec<AttributeSet>,
    /// For each mention that has attributes, their place among the sets.
    pub(super) set_of_mention: HashMap<u32, u32>,
    pub(super) entity_types: Types,
    pub(super) relation_types: Types,
    pub(super) attribute_names: Types,
}

#[derive(Debug, Default)]
pub(super) struct Content {
    /// Empty if the file has none, or is a run that has the released one.
    pub text: Text,
    /// These two leave out those of a run's repeats that can change nothing.
    pub mentions: Vec<u32>,
    pub relations: Vec<u32>,
    pub attribute_sets: Vec<u32>,
    pub events: Vec<Event>,
    /// Where the document is first named.
    pub place: SavedLine,
}

#[derive(Debug)]
pub(super) struct Mention {
    pub document: u32,
    pub label: u32,
    /// Sorted, each with its start first. None for a concept of the whole document.
    pub spans: Few<Span>,
    pub wording: Arc<Wording>,
    /// Whether it counts for its concepts alone.
    pub is_concept_only: bool,
    /// Whether its start and end were written the other way round.
    pub is_reversed: bool,
    pub place: SavedLine,
}

impl Mention {
    /// Empty if the file does not give it.
    #[inline]
    pub fn text(&self) -> &str {
        &self.wording.text
    }

    /// Sorted.
    #[inline]
    pub fn ids(&self) -> &[Id] {
        &self.wording.ids
    }
}

#[derive(Debug)]
pub(super) struct Relation {
    pub label: u32,
    pub ends: [Argument; 2],
    /// The ends' entity types, as far as the file's own mentions give them.
    pub types: [Option<u32>; 2],
    pub novelty: Novelty,
    /// Whether an end is missing or has the wrong type.
    pub is_impossible: bool,
    pub place: SavedLine,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Argument {
    Concept(Id),
    Mention(u32),
    /// The name of something that is not there, or cannot stand at an end in this task.
    Missing(Box<str>),
}

/// The attributes of a mention, or of an event that it triggers.
#[derive(Debug)]
pub(super) struct AttributeSet {
    pub mention: u32,
    /// Sorted, with one value for each name.
    pub attributes: Box<[Attribute]>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Attribute {
    pub name: u32,
    /// Empty for a binary attribute.
    pub value: Box<str>,
}

#[derive(Debug)]
pub(super) struct Event {
    pub trigger: u32,
    /// Sorted, each with its role in its one spelling.
    pub arguments: Box<[(Referent, Box<str>)]>,
}

impl Collection {
    pub(super) fn mentions_of(&self, document: u32) -> impl Iterator<Item = &Mention> {
        let indexes = self.contents[document as usize].mentions.iter();
        indexes.map(|&index| &self.mentions[index as usize])
    }

    pub(super) fn relations_of(&self, document: u32) -> impl Iterator<Item = &Relation> {
        let indexes = self.contents[document as usize].relations.iter();
        indexes.map(|&index| &self.relations[index as usize])
    }

    /// Each mention or event that has attributes: where it stands, and those.
    pub(super) fn attribute_sets_of(
        &self,
        document: u32,
    ) -> impl Iterator<Item = (&Mention, &[Attribute])> {
        let indexes = self.contents[document as usize].attribute_sets.iter();
        let sets = indexes.map(|&index| &self.attribute_sets[index as usize]);
        sets.map(|set| (&self.mentions[set.mention as usize], &*set.attributes))
    }

    /// The mention of an event's argument, and the attributes that are its value.
    pub(super) fn argument(&self, referent: Referent) -> (&Mention, &[Attribute]) {
        let mention = &self.mentions[referent.mention as usize];
        let set = (self.set_of_mention.get(&referent.mention)).filter(|_| !referent.is_event);
        let attributes = set.map(|&index| &*self.attribute_sets[index as usize].attributes);
        (mention, attributes.unwrap_or_default())
    }

    pub(super) fn event_count(&self) -> usize {
        self.contents.iter().map(|it| it.events.len()).sum()
    }

    /// Those of entities, relations and attributes.
    pub(super) fn types(&self) -> [&Types; 3] {
        [
            &self.entity_types,
            &self.relation_types,
            &self.attribute_names,
        ]
    }

    /// Numbers its [types](Self::types) as these do. Its other types follow them.
    pub(super) fn adopt_types(&mut self, types: [&Types; 3]) {
        let [mut entity_types, mut relation_types, mut attribute_names] = types.map(Types::clone);
        let names = attribute_names.merge(&self.attribute_names);
        for set in &mut self.attribute_sets {
            for attribute in &mut set.attributes {
                attribute.name = names[attribute.name as usize];
            }
            set.attributes.sort_unstable();
        }
        self.attribute_names = attribute_names;
        let entities = entity_types.merge(&self.entity_types);
        let relations = relation_types.merge(&self.relation_types);
        for mention in &mut self.mentions {
            mention.label = entities[mention.label as usize];
        }
        for relation in &mut self.relations {
            relation.label = relations[relation.label as usize];
            relation.types = (relation.types).map(|label| Some(entities[label? as usize]));
        }
        (self.entity_types, self.relation_types) = (entity_types, relation_types);
    }
}
