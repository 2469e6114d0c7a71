//! Matches one document's predictions with its gold items.

use std::hash::Hash;

use foldhash::HashMap;

use crate::tallies::MatchResult;

/// An item, and what it answers to.
pub(crate) trait Keyed {
    type Key: Hash + Eq + ?Sized;

    fn key(&self) -> &Self::Key;

    /// What a gold item accepts: its own key, and those of any alternatives.
    fn accepted(&self) -> impl Iterator<Item = &Self::Key> {
        std::iter::once(self.key())
    }
}

impl Keyed for u32 {
    type Key = Self;

    fn key(&self) -> &Self {
        self
    }
}

impl Keyed for Box<str> {
    type Key = str;

    fn key(&self) -> &str {
        self
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Matching {
    /// Each prediction in turn uses up the first gold item that accepts it.
    OneToOne,
    /// A prediction finds every gold item that accepts it, and is wrong only if none does.
    Any,
}

/// For each item, the place of its match on the other side. It is used again for each document.
#[derive(Default)]
pub(crate) struct Pairing {
    pub of_gold: Vec<Option<usize>>,
    pub of_predicted: Vec<Option<usize>>,
}

impl Pairing {
    pub fn pair<Item: Keyed>(
        &mut self,
        gold: &[Item],
        predicted: &[Item],
        matching: Matching,
    ) -> &Self {
        for (matches, items) in [
            (&mut self.of_gold, gold),
            (&mut self.of_predicted, predicted),
        ] {
            matches.clear();
            matches.resize(items.len(), None);
        }
        if let ([gold], [predicted]) = (gold, predicted) {
            self.of_gold[0] = gold
                .accepted()
                .any(|key| key == predicted.key())
                .then_some(0);
            self.of_predicted[0] = self.of_gold[0];
            return self;
        }
        // The first is last, to be taken off first.
        let mut accepting = HashMap::<_, Vec<usize>>::default();
        for (at, item) in gold.iter().enumerate().rev() {
            item.accepted()
                .for_each(|key| accepting.entry(key).or_default().push(at));
        }
        for (at, item) in predicted.iter().enumerate() {
            let Some(candidates) = accepting.get_mut(item.key()) else {
                continue;
            };
            while let Some(found) = candidates.pop() {
                if matching == Matching::Any || self.of_gold[found].is_none() {
                    self.of_gold[found].get_or_insert(at);
                    self.of_predicted[at].get_or_insert(found);
                    if matching == Matching::OneToOne {
                        break;
                    }
                }
            }
        }
        self
    }

    /// What became of the items that count. Ranked predictions come first, in their order.
    /// Otherwise the gold does.
    pub fn results<'a, Item>(
        &self,
        gold: &'a [Item],
        predicted: &'a [Item],
        is_ranked: bool,
    ) -> impl Iterator<Item = (&'a Item, MatchResult)> {
        let mut sides = [
            (gold, &self.of_gold, MatchResult::Missed),
            (predicted, &self.of_predicted, MatchResult::Spurious),
        ];
        sides.rotate_left(usize::from(is_ranked));
        let [first, second] = sides.map(|(items, matches, unmatched)| {
            items
                .iter()
                .zip(matches)
                .map(move |(item, it)| (item, it.map_or(unmatched, |_| MatchResult::Found)))
        });
        first.chain(second.filter(|(_, result)| *result != MatchResult::Found))
    }
}
