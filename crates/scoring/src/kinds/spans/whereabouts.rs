//! Finds the mentions at which a claim is marked in the text.

use std::cell::Cell;

use foldhash::HashMap;

use super::claims::{Claim, Origin, Side, Subject};
use super::matching::Matched;
use super::records::{Argument, Mention};

pub(super) const GOLD: usize = 0;
pub(super) const RUN: usize = 1;

/// Once a document has had its marks, a concept is marked at its first mention alone, if that has
/// no more fragments than this.
const FEW_FRAGMENTS: usize = 8;

/// One document's mentions.
pub(super) struct Whereabouts<'a> {
    sides: [Side<'a>; 2],
    /// For each side, the mentions of each concept.
    concepts: [HashMap<&'a str, Vec<&'a Mention>>; 2],
    match_type: bool,
    /// How many more fragments may be given for concepts. Without a bound, a run could have each
    /// of its many relations marked at each of its many mentions.
    spare: Cell<usize>,
}

impl<'a> Whereabouts<'a> {
    pub fn new(sides: [Side<'a>; 2], matched: &Matched<'a>, match_type: bool) -> Self {
        let names_concepts = (matched.gold.iter().chain(&matched.predicted))
            .any(|claim| matches!(claim.subject, Subject::Concept(_) | Subject::Pair(..)));
        let concepts = sides.map(|side| {
            let mut concepts: HashMap<_, Vec<_>> = HashMap::default();
            for mention in side.mentions().take_while(|_| names_concepts) {
                for id in mention.ids() {
                    concepts.entry(&**id).or_default().push(mention);
                }
            }
            concepts
        });
        let [gold, run] = sides.map(|side| side.mentions().map(cost).sum::<usize>());
        let spare = (matched.gold.len() + 100) * (gold + 100) + 4 * (matched.predicted.len() + run);
        Self {
            sides,
            concepts,
            match_type,
            spare: spare.into(),
        }
    }

    /// A run of relations need not have mentions, and is then shown with the gold's.
    pub fn of_concept(&self, side: usize, id: &str) -> &[&'a Mention] {
        let found = (self.concepts[side].get(id)).or_else(|| self.concepts[GOLD].get(id));
        found.map_or(&[], Vec::as_slice)
    }

    pub fn of(&self, side: usize, claim: &Claim<'a>) -> Vec<&'a Mention> {
        match (claim.subject, claim.origin) {
            (Subject::Concept(id), Origin::Mention(first)) => {
                let mut mentions = self.afforded(side, id).to_vec();
                mentions.retain(|mention| mention.label == first.label || !self.match_type);
                mentions
            }
            (_, Origin::Mention(mention)) => vec![mention],
            (_, Origin::Argument(trigger, argument, _)) => vec![trigger, argument],
            (_, Origin::Relation(relation)) => {
                let mut mentions = Vec::new();
                for end in &relation.ends {
                    match end {
                        Argument::Concept(id) => mentions.extend(self.afforded(side, id)),
                        Argument::Mention(index) => {
                            mentions.push(&self.sides[side].collection.mentions[*index as usize]);
                        }
                        Argument::Missing(_) => {}
                    }
                }
                mentions
            }
        }
    }

    /// As many of a concept's mentions as may still be marked.
    fn afforded(&self, side: usize, id: &str) -> &[&'a Mention] {
        let all = self.of_concept(side, id);
        let paid = all.iter().map_while(|mention| {
            self.spare.set(self.spare.get().checked_sub(cost(mention))?);
            Some(())
        });
        let is_free = all.first().is_some_and(|it| cost(it) <= FEW_FRAGMENTS);
        &all[..paid.count().max(is_free.into())]
    }
}

fn cost(mention: &Mention) -> usize {
    mention.spans.len().max(1)
}
