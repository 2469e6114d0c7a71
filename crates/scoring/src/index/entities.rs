//! Which entities each document has, in four bytes a mention.

use std::hint::black_box;

use foldhash::HashMap;

use crate::index::EntityId;

/// Up to here, going through a document's mentions is about as fast as hashing.
const FEW_MENTIONS: usize = 512;

/// Which end of a relation an entity can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Neither = 0,
    First = 1,
    Second = 2,
    Either = 3,
}

impl Side {
    pub fn new(first: bool, second: bool) -> Self {
        Self::from_bits(u32::from(first) | u32::from(second) << 1)
    }

    pub fn includes(self, other: Side) -> bool {
        self as u32 & other as u32 != 0
    }

    fn from_bits(bits: u32) -> Self {
        [Self::Neither, Self::First, Self::Second, Self::Either][bits as usize & 3]
    }
}

/// An id and its side in one word.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Mention(u32);

impl Mention {
    fn id(self) -> EntityId {
        EntityId(self.0 >> 2)
    }

    fn side(self) -> Side {
        Side::from_bits(self.0)
    }
}

/// All mentions, grouped by document and otherwise in file order, which official rules depend on.
#[derive(Clone, Debug)]
pub(crate) struct Entities {
    mentions: Vec<Mention>,
    /// Where each document's mentions start, and where the last one's end.
    starts: Vec<usize>,
    /// The mentions of the documents that have more than a few.
    crowded: HashMap<(u32, EntityId), Side>,
}

impl Entities {
    pub fn side_of(&self, document: u32, id: EntityId) -> Option<Side> {
        let mentions = self.of(document);
        if mentions.len() > FEW_MENTIONS {
            return self.crowded.get(&(document, id)).copied();
        }
        // Files nearly always list T1, T2, ... in order.
        let expected = mentions.get((id.number() as usize).wrapping_sub(1));
        expected
            .into_iter()
            .chain(mentions)
            .find(|mention| mention.id() == id)
            .map(|mention| mention.side())
    }

    pub fn on_side(&self, document: u32, side: Side) -> impl Iterator<Item = EntityId> {
        self.of(document)
            .iter()
            .filter(move |mention| mention.side().includes(side))
            .map(|mention| mention.id())
    }

    /// Whether a relation can lead from the first entity to the second.
    pub fn joins(&self, document: u32, [a, b]: [EntityId; 2]) -> bool {
        let can_be = |id, side| {
            self.side_of(document, id)
                .is_some_and(|own| own.includes(side))
        };
        a != b && can_be(a, Side::First) && can_be(b, Side::Second)
    }

    /// The two ids in an order in which a relation can join them.
    pub fn pair(&self, document: u32, [a, b]: [EntityId; 2]) -> Option<[EntityId; 2]> {
        [[a, b], [b, a]]
            .into_iter()
            .find(|&pair| self.joins(document, pair))
    }

    pub fn first_pair(&self, document: u32) -> Option<[EntityId; 2]> {
        self.on_side(document, Side::First).take(2).find_map(|a| {
            let b = self.on_side(document, Side::Second).find(|&b| b != a)?;
            Some([a, b])
        })
    }

    /// Brings these documents' mentions into the processor's cache, with the loads overlapping.
    pub fn prefetch(&self, documents: &[u32]) {
        let each = Vec::from_iter(documents.iter().map(|&document| self.of(document)));
        for mentions in each {
            black_box([mentions.first(), mentions.last()].map(Option::<&Mention>::copied));
        }
    }

    pub fn len(&self) -> usize {
        self.mentions.len()
    }

    fn of(&self, document: u32) -> &[Mention] {
        match self.starts.get(document as usize..document as usize + 2) {
            Some(&[start, end]) => &self.mentions[start..end],
            _ => &[],
        }
    }
}

#[derive(Default)]
pub(crate) struct EntitiesBuilder {
    mentions: Vec<Mention>,
    /// A document and a count for each stretch of its rows.
    stretches: Vec<(u32, u32)>,
}

/// Ids that a document lists more than once.
#[derive(Default)]
pub(crate) struct Repeats {
    pub alike: usize,
    /// Those listed with types that cannot be the same entity.
    pub conflicting: Vec<(u32, EntityId)>,
}

impl EntitiesBuilder {
    /// `id` must be regular.
    pub fn push(&mut self, document: u32, id: EntityId, side: Side) {
        self.mentions.push(Mention(id.0 << 2 | side as u32));
        match self.stretches.last_mut() {
            Some((last, count)) if *last == document => *count += 1,
            _ => self.stretches.push((document, 1)),
        }
    }

    pub fn finish(self, documents: u32) -> (Entities, Repeats) {
        let mut entities = self.grouped(documents as usize);
        let repeats = entities.drop_repeats();
        entities.mentions.shrink_to_fit();
        let crowded = (0..documents).filter(|&it| entities.of(it).len() > FEW_MENTIONS);
        let crowded = crowded.flat_map(|document| {
            let mentions = entities.of(document).iter();
            mentions.map(move |it| ((document, it.id()), it.side()))
        });
        entities.crowded = crowded.collect();
        (entities, repeats)
    }

    fn grouped(self, documents: usize) -> Entities {
        let mut starts = vec![0; documents + 1];
        for &(document, count) in &self.stretches {
            starts[document as usize + 1] += count as usize;
        }
        for document in 0..documents {
            starts[document + 1] += starts[document];
        }
        if self.stretches.is_sorted_by_key(|&(document, _)| document) {
            return Entities {
                mentions: self.mentions,
                starts,
                crowded: HashMap::default(),
            };
        }
        let mut mentions = self.mentions.clone();
        let mut next = starts.clone();
        let mut rest = self.mentions.as_slice();
        for (document, count) in self.stretches {
            let (stretch, later) = rest.split_at(count as usize);
            let place = &mut next[document as usize];
            mentions[*place..*place + stretch.len()].copy_from_slice(stretch);
            *place += stretch.len();
            rest = later;
        }
        Entities {
            mentions,
            starts,
            crowded: HashMap::default(),
        }
    }
}

impl Entities {
    fn drop_repeats(&mut self) -> Repeats {
        let mut repeats = Repeats::default();
        let mut seen = HashMap::default();
        let mut kept = 0;
        for document in 0..self.starts.len() - 1 {
            let range = self.starts[document]..self.starts[document + 1];
            self.starts[document] = kept;
            if self.mentions[range.clone()].is_sorted_by(|a, b| a.id() < b.id()) {
                self.mentions.copy_within(range.clone(), kept);
                kept += range.len();
                continue;
            }
            seen.clear();
            // Clearing takes as long as the largest document so far.
            seen.shrink_to(range.len().max(FEW_MENTIONS));
            for position in range {
                let mention = self.mentions[position];
                match seen.insert(mention.id(), mention) {
                    None => {
                        self.mentions[kept] = mention;
                        kept += 1;
                    }
                    Some(earlier) if earlier == mention => repeats.alike += 1,
                    Some(_) => repeats.conflicting.push((document as u32, mention.id())),
                }
            }
        }
        self.mentions.truncate(kept);
        if let Some(end) = self.starts.last_mut() {
            *end = kept;
        }
        repeats
    }
}
