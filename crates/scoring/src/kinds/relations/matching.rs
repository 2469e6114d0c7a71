//! A prediction is right if the gold has the same document, label and pair.

use std::hash::Hash;

use foldhash::HashMap;

use crate::index::EntityId;
use crate::tallies::MatchResult;

/// A label on a pair of entities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Relation {
    /// An index into the released documents, or past their end into the others.
    pub document: u32,
    pub label: u32,
    /// In ascending order, unless the task's relations are directed.
    pub entities: [EntityId; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Matched {
    /// The gold item, or for a spurious one the prediction.
    pub item: Relation,
    pub result: MatchResult,
}

/// Set arithmetic over two sorted lists without repeats.
pub(super) fn match_sorted(
    gold: impl Iterator<Item = Relation>,
    predicted: impl Iterator<Item = Relation>,
) -> Vec<Matched> {
    let mut matched = Vec::new();
    let mut push = |item, result| matched.push(Matched { item, result });
    let mut gold = gold.peekable();
    for item in predicted {
        while let Some(missed) = gold.next_if(|gold| *gold < item) {
            push(missed, MatchResult::Missed);
        }
        match gold.next_if_eq(&item) {
            Some(_) => push(item, MatchResult::Found),
            None => push(item, MatchResult::Spurious),
        }
    }
    gold.for_each(|missed| push(missed, MatchResult::Missed));
    matched
}

/// Set arithmetic over keys. Of items that share one, the first stands for all.
pub(super) fn match_by_key<K: Hash + Eq>(
    gold: impl Iterator<Item = Relation>,
    predicted: impl Iterator<Item = Relation>,
    key: impl Fn(&Relation) -> K,
) -> Vec<Matched> {
    let mut matched = Vec::new();
    let mut places = HashMap::default();
    let gold = gold.map(|item| (item, MatchResult::Missed));
    for (item, result) in gold.chain(predicted.map(|item| (item, MatchResult::Spurious))) {
        let place = *places.entry(key(&item)).or_insert(matched.len());
        match matched.get_mut(place) {
            None => matched.push(Matched { item, result }),
            Some(earlier)
                if (earlier.result, result) == (MatchResult::Missed, MatchResult::Spurious) =>
            {
                earlier.result = MatchResult::Found;
            }
            Some(_) => {}
        }
    }
    matched
}
