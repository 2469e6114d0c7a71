//! `relations`: a prediction is right if the gold has the same document, label and pair.

use std::hash::Hash;

use foldhash::HashMap;

use super::{Outcome, Verdict};
use crate::scoring::relations::Relation;

/// Set arithmetic over keys. An item with no key is dropped. Of items that share one, the first
/// stands for all.
pub(in crate::scoring) fn outcomes<K: Hash + Eq>(
    gold: impl Iterator<Item = Relation>,
    predicted: impl Iterator<Item = Relation>,
    key: impl Fn(&Relation) -> Option<K>,
) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    let mut places = HashMap::default();
    let gold = gold.map(|item| (item, Verdict::Missed));
    for (item, verdict) in gold.chain(predicted.map(|item| (item, Verdict::Spurious))) {
        let Some(key) = key(&item) else { continue };
        let place = *places.entry(key).or_insert(outcomes.len());
        match outcomes.get_mut(place) {
            None => outcomes.push(Outcome { item, verdict }),
            Some(earlier) if (earlier.verdict, verdict) == (Verdict::Missed, Verdict::Spurious) => {
                earlier.verdict = Verdict::Found;
            }
            Some(_) => {}
        }
    }
    outcomes
}
