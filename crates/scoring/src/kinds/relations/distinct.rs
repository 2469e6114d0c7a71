//! A set of relations that is fast when each document has few, as it nearly always does.

use std::hint::black_box;
use std::iter::successors;

use foldhash::HashSet;

use super::matching::Relation;

const NO_LINK: u32 = u32::MAX;
const HASHED: u32 = u32::MAX - 1;
/// Up to here, comparing with each of a document's relations beats hashing.
const LONGEST_CHAIN: usize = 32;

#[derive(Debug, Default)]
pub(super) struct Distinct {
    /// A chain for each document. It is void once the document has moved to `hashed`.
    links: Vec<Link>,
    /// Each document's latest link.
    latest: Vec<u32>,
    hashed: HashSet<Relation>,
}

#[derive(Debug)]
struct Link {
    relation: Relation,
    previous: u32,
}

impl Distinct {
    /// Says whether the relation is new.
    #[inline]
    pub fn insert(&mut self, relation: Relation) -> bool {
        let document = relation.document as usize;
        if self.latest.len() <= document {
            self.latest.resize(document + 1, NO_LINK);
        }
        let previous = self.latest[document];
        if previous != HASHED {
            let mut length = 0;
            for known in chain(&self.links, previous) {
                if known == relation {
                    return false;
                }
                length += 1;
            }
            if length < LONGEST_CHAIN && self.links.len() < HASHED as usize {
                self.latest[document] = self.links.len() as u32;
                self.links.push(Link { relation, previous });
                return true;
            }
            self.hashed.extend(chain(&self.links, previous));
            self.latest[document] = HASHED;
        }
        self.hashed.insert(relation)
    }

    /// Brings these documents' chains into the processor's cache. Walking them side by side waits
    /// for memory once a step, where `insert` would wait once a link.
    pub fn prefetch(&self, documents: &[u32]) {
        let latest = |&document: &u32| self.latest.get(document as usize).copied();
        let mut places: Vec<_> = documents.iter().filter_map(latest).collect();
        while !black_box(&places).is_empty() {
            places.retain(|&place| place < HASHED);
            for place in &mut places {
                *place = self.links[*place as usize].previous;
            }
        }
    }

    /// The relations of the documents that are `wanted`, sorted.
    pub fn sorted(self, wanted: impl Fn(u32) -> bool) -> Vec<Relation> {
        let is_chained = |item: &Relation| self.latest[item.document as usize] != HASHED;
        let chained = self.links.into_iter().map(|link| link.relation);
        let mut items: Vec<_> = chained
            .filter(|item| wanted(item.document) && is_chained(item))
            .collect();
        items.extend(self.hashed.into_iter().filter(|item| wanted(item.document)));
        items.shrink_to_fit();
        if items.is_sorted_by_key(|item| item.document) {
            let documents = items.chunk_by_mut(|a, b| a.document == b.document);
            documents.for_each(<[Relation]>::sort_unstable);
        } else {
            items.sort_unstable();
        }
        items
    }
}

fn chain(links: &[Link], latest: u32) -> impl Iterator<Item = Relation> {
    let at = |place: u32| links.get(place as usize);
    successors(at(latest), move |link| at(link.previous)).map(|link| link.relation)
}
