//! What a file of annotations holds, whatever its format.

use std::ops::Range;

use crate::formats::annotated::{Novelty, Referent, Span, Text};
use crate::index::Documents;
use crate::kinds::spans::types::Types;
use crate::problems::log::{Line, ProblemLog};

#[derive(Debug)]
pub(crate) struct Collection {
    pub(super) documents: Documents,
    /// For each document.
    pub(super) contents: Vec<Content>,
    /// In the order of the file, repeats included.
    pub(super) mentions: Vec<Mention>,
    pub(super) relations: Vec<Relation>,
    pub(super) attribute_sets: Vec<AttributeSet>,
    pub(super) entity_types: Types,
    pub(super) relation_types: Types,
    pub(super) attribute_names: Types,
}

#[derive(Debug, Default)]
pub(super) struct Content {
    /// Empty if the file has none.
    pub text: Text,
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
    pub spans: Box<[Span]>,
    /// Empty if the file does not give it.
    pub text: Box<str>,
    /// Sorted.
    pub ids: Box<[Box<str>]>,
    /// Its place among the collection's sets of attributes, if it has any.
    pub attribute_set: Option<u32>,
    /// Whether it counts for its concepts alone.
    pub is_concept_only: bool,
    /// Whether its start and end were written the other way round.
    pub is_reversed: bool,
    pub place: SavedLine,
}

#[derive(Debug)]
pub(super) struct Relation {
    pub document: u32,
    pub label: u32,
    pub ends: [Argument; 2],
    /// The ends' entity types, as far as the file's own mentions give them.
    pub types: [Option<u32>; 2],
    pub novelty: Novelty,
    /// Whether an end is missing or has the wrong type.
    pub is_impossible: bool,
    pub place: SavedLine,
}

#[derive(Clone, Debug)]
pub(super) enum Argument {
    Concept(Box<str>),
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

/// A line of a file, kept in [`SavedLines`].
#[derive(Clone, Debug, Default)]
pub(super) struct SavedLine {
    file: u32,
    line: u64,
    excerpt: Range<usize>,
}

/// The starts of lines, for problems that only show once the whole file is read.
#[derive(Debug, Default)]
pub(super) struct SavedLines {
    files: Vec<String>,
    excerpts: Vec<u8>,
}

impl SavedLines {
    pub const EXCERPT_BYTES: usize = 200;

    pub fn keep(&mut self, line: Line<'_>, log: &ProblemLog) -> SavedLine {
        if self.files.last().is_none_or(|file| file != log.file()) {
            self.files.push(log.file().to_owned());
        }
        let starts_character = |&end: &usize| line.text.get(end).is_none_or(|b| b & 0xc0 != 0x80);
        let length = (0..=line.text.len().min(Self::EXCERPT_BYTES)).rfind(starts_character);
        let start = self.excerpts.len();
        self.excerpts.extend(&line.text[..length.unwrap_or(0)]);
        SavedLine {
            file: self.files.len() as u32 - 1,
            line: line.number,
            excerpt: start..self.excerpts.len(),
        }
    }

    /// The line, with the log set to its file.
    pub fn visit(&self, place: &SavedLine, log: &mut ProblemLog) -> Line<'_> {
        let file = &self.files[place.file as usize];
        if file != log.file() {
            log.enter(file);
        }
        Line {
            number: place.line,
            text: &self.excerpts[place.excerpt.clone()],
        }
    }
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
        let set = mention.attribute_set.filter(|_| !referent.is_event);
        let attributes = set.map(|index| &*self.attribute_sets[index as usize].attributes);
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
