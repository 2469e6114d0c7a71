//! Finds the mentions and relations that a file gives more than once.

use std::hash::Hash;

use foldhash::HashMap;

use super::claims::end_of;
use super::records::{Collection, Mention, Relation};
use super::saved_lines::SavedLines;
use super::scheme::Spans;
use crate::engine::Duplicates;
use crate::formats::annotated::Role;
use crate::metrics::MatchLevel;
use crate::problems::catalogue::repeats::{COUNTED_ANNOTATION, REPEATED_ANNOTATION};
use crate::problems::log::ProblemLog;

#[derive(Clone, Copy, PartialEq)]
enum Occurrence {
    First,
    /// It differs from the first in what only some rules look at, such as its text.
    Variant,
    Copy,
}

/// Logs each repeat. Where they are merged, a run's copies are then left out of their documents,
/// so that no measure has to sort them.
pub(super) fn check(
    collection: &mut Collection,
    role: Role,
    scheme: &Spans,
    places: &SavedLines,
    log: &mut ProblemLog,
) {
    let (mentions, relations) = (
        of_mentions(collection, scheme),
        of_relations(collection, scheme),
    );
    let kind = match (role, scheme.rules.duplicates) {
        (Role::Run, Duplicates::Count) => &COUNTED_ANNOTATION,
        _ => &REPEATED_ANNOTATION,
    };
    let all = (collection
        .mentions
        .iter()
        .map(|it| &it.place)
        .zip(&mentions))
    .chain(
        collection
            .relations
            .iter()
            .map(|it| &it.place)
            .zip(&relations),
    );
    for (place, _) in all.filter(|(_, it)| **it != Occurrence::First) {
        let line = places.visit(place, log);
        log.add(kind, line);
    }
    if role == Role::Run && scheme.rules.duplicates == Duplicates::Merge {
        for content in &mut collection.contents {
            (content.mentions).retain(|&at| mentions[at as usize] != Occurrence::Copy);
            (content.relations).retain(|&at| relations[at as usize] != Occurrence::Copy);
        }
    }
}

fn of_mentions(collection: &Collection, scheme: &Spans) -> Vec<Occurrence> {
    let (rules, all) = (&scheme.rules, &collection.mentions);
    let mut occurrences = vec![Occurrence::First; all.len()];
    let merges = rules.duplicates == Duplicates::Merge;
    // Mentions at one place may differ in their attributes or events, or may each count.
    if merges && (scheme.has(MatchLevel::needs_standoff) || !rules.multisets.is_empty()) {
        return occurrences;
    }
    // Another code for the same span is another claim, where repeats are free.
    let differs_by_ids = merges && !rules.quirks.keeps_first_row;
    let is_copy = |a: &Mention, b: &Mention| {
        a.is_reversed == b.is_reversed && a.text() == b.text() && a.ids() == b.ids()
    };
    for content in &collection.contents {
        let own = content.mentions.iter().map(|&at| (at, &all[at as usize]));
        let own = own.filter(|(_, mention)| !mention.is_concept_only);
        // Most files go through the text from its start, and so cannot repeat themselves.
        if !own.clone().is_sorted_by(|a, b| *a.1.spans < *b.1.spans) {
            let keyed = own.map(|(at, it)| {
                (
                    at,
                    it,
                    (it.label, &*it.spans, differs_by_ids.then(|| it.ids())),
                )
            });
            mark(keyed, is_copy, &mut occurrences);
        }
    }
    occurrences
}

fn of_relations(collection: &Collection, scheme: &Spans) -> Vec<Occurrence> {
    let (rules, all) = (&scheme.rules, &collection.relations);
    let mut occurrences = vec![Occurrence::First; all.len()];
    for content in collection
        .contents
        .iter()
        .filter(|it| it.relations.len() > 1)
    {
        let keyed = content.relations.iter().map(|&at| {
            let relation = &all[at as usize];
            let mut ends = (relation.ends.each_ref()).map(|end| end_of(collection, end, rules));
            if !rules.directed {
                ends.sort();
            }
            (at, relation, (relation.label, ends, relation.novelty))
        });
        let is_copy = |a: &Relation, b: &Relation| a.ends == b.ends;
        mark(keyed, is_copy, &mut occurrences);
    }
    occurrences
}

/// `keyed` has a document's annotations, each after its index and before its key.
fn mark<'a, T: 'a, K: Hash + Eq>(
    keyed: impl Iterator<Item = (u32, &'a T, K)>,
    is_copy: impl Fn(&T, &T) -> bool,
    occurrences: &mut [Occurrence],
) {
    const USUAL: usize = 64;
    let capacity = keyed.size_hint().1.unwrap_or(0).min(USUAL);
    let mut firsts = HashMap::with_capacity_and_hasher(capacity, Default::default());
    for (index, annotation, key) in keyed {
        let first = *firsts.entry(key).or_insert(annotation);
        if !std::ptr::eq(first, annotation) {
            occurrences[index as usize] = match is_copy(first, annotation) {
                true => Occurrence::Copy,
                false => Occurrence::Variant,
            };
        }
    }
}
