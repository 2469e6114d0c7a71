//! `relations`: a prediction is right if the gold has the same document, label and pair.

use std::hash::Hash;

use foldhash::HashMap;

use super::{Outcome, Verdict};
use crate::scoring::relations::Relation;

/// Set arithmetic over two sorted lists without repeats.
pub(in crate::scoring) fn outcomes(
    gold: impl Iterator<Item = Relation>,
    predicted: impl Iterator<Item = Relation>,
) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    let mut push = |item, verdict| outcomes.push(Outcome { item, verdict });
    let mut gold = gold.peekable();
    for item in predicted {
        while let Some(missed) = gold.next_if(|gold| *gold < item) {
            push(missed, Verdict::Missed);
        }
        match gold.next_if_eq(&item) {
            Some(_) => push(item, Verdict::Found),
            None => push(item, Verdict::Spurious),
        }
    }
    gold.for_each(|missed| push(missed, Verdict::Missed));
    outcomes
}

/// Set arithmetic over keys. Of items that share one, the first stands for all.
pub(in crate::scoring) fn outcomes_by_key<K: Hash + Eq>(
    gold: impl Iterator<Item = Relation>,
    predicted: impl Iterator<Item = Relation>,
    key: impl Fn(&Relation) -> K,
) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    let mut places = HashMap::default();
    let gold = gold.map(|item| (item, Verdict::Missed));
    for (item, verdict) in gold.chain(predicted.map(|item| (item, Verdict::Spurious))) {
        let place = *places.entry(key(&item)).or_insert(outcomes.len());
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
