//! A set of relations that is fast when a document's rows come together, as they nearly always do.

use foldhash::HashSet;

use super::Relation;

const UNSEEN: u32 = u32::MAX;
const HASHED: u32 = u32::MAX - 1;
/// Up to here, comparing with each of a document's relations beats hashing.
const LONGEST_STRETCH: usize = 48;

#[derive(Debug, Default)]
pub(super) struct Distinct {
    /// A stretch for each document. It is void once the document has moved to `hashed`.
    stretches: Vec<Relation>,
    /// Where each document's stretch starts.
    starts: Vec<u32>,
    hashed: HashSet<Relation>,
}

impl Distinct {
    /// Says whether the relation is new.
    #[inline]
    pub fn insert(&mut self, relation: Relation) -> bool {
        let document = relation.document;
        if self.starts.len() <= document as usize {
            self.starts.resize(document as usize + 1, UNSEEN);
        }
        let start = &mut self.starts[document as usize];
        if *start == UNSEEN {
            *start = u32::try_from(self.stretches.len()).map_or(HASHED, |end| end.min(HASHED));
        }
        if *start != HASHED {
            let stretch = &self.stretches[*start as usize..];
            if stretch.len() < LONGEST_STRETCH
                && stretch.last().is_none_or(|last| last.document == document)
            {
                let is_new = !stretch.contains(&relation);
                if is_new {
                    self.stretches.push(relation);
                }
                return is_new;
            }
            let own = stretch.iter().take_while(|item| item.document == document);
            self.hashed.extend(own);
            *start = HASHED;
        }
        self.hashed.insert(relation)
    }

    /// The relations of the documents that are `wanted`, sorted.
    pub fn sorted(self, wanted: impl Fn(u32) -> bool) -> Vec<Relation> {
        let mut items = self.stretches;
        items.retain(|item| wanted(item.document) && self.starts[item.document as usize] != HASHED);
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
