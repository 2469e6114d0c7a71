//! Gives each relation its ends' types, turns it round if they say so, and logs what cannot be.

use foldhash::HashMap;

use super::records::{Argument, Collection};
use super::saved_lines::SavedLines;
use super::scheme::Spans;
use crate::formats::annotated::Novelty;
use crate::metrics::MatchLevel;
use crate::problems::catalogue::spans::{IMPOSSIBLE_PAIR, MISSING_END, NO_NOVELTY};
use crate::problems::log::ProblemLog;
use crate::problems::wording::quoted;

/// What a document's mentions say about one end.
#[derive(Clone, Copy)]
struct Typed {
    /// The type of the last of them.
    label: u32,
    /// For the first and the second end, whether any has a type that can stand there.
    fits: [bool; 2],
}

pub(super) fn check(
    collection: &mut Collection,
    scheme: &Spans,
    places: &SavedLines,
    log: &mut ProblemLog,
) {
    give_types(collection, scheme);
    let needs_novelty = scheme.has(MatchLevel::has_novelty);
    let relations = collection.relations.iter();
    for relation in relations.filter(|it| collection.relation_types.is_scored(it.label)) {
        let line = places.visit(&relation.place, log);
        if let [Argument::Missing(name), _] | [_, Argument::Missing(name)] = &relation.ends {
            log.add_with(&MISSING_END, line, || quoted(name));
        } else if relation.is_impossible {
            log.add_with(&IMPOSSIBLE_PAIR, line, || {
                let name = |label| quoted(collection.entity_types.name(label));
                let names = (relation.types).map(|label| label.map_or("any type".to_owned(), name));
                names.join(" with ")
            });
        }
        if needs_novelty && relation.novelty == Novelty::NotGiven {
            log.add(&NO_NOVELTY, line);
        }
    }
}

fn give_types(collection: &mut Collection, scheme: &Spans) {
    let Collection {
        contents,
        mentions,
        relations,
        entity_types,
        relation_types,
        ..
    } = collection;
    let allowed = scheme.arguments.as_ref().map(|ends| {
        let known = |names: &Vec<String>| {
            Vec::from_iter(names.iter().filter_map(|name| entity_types.known(name)))
        };
        ends.each_ref().map(known)
    });
    let typed = |label: u32| Typed {
        label,
        fits: [0, 1].map(|end| allowed.as_ref().is_none_or(|it| it[end].contains(&label))),
    };
    let may_turn = scheme.is_exact || !scheme.rules.directed;
    let mut concepts = HashMap::<&str, Typed>::default();
    for content in contents.iter().filter(|it| !it.relations.is_empty()) {
        // Clearing takes as long as the table is large.
        concepts.clear();
        concepts.shrink_to(64);
        for mention in content.mentions.iter().map(|&at| &mentions[at as usize]) {
            let own = typed(mention.label);
            for id in mention.ids() {
                let known = concepts.entry(id).or_insert(own);
                known.label = own.label;
                known.fits = [0, 1].map(|end| known.fits[end] || own.fits[end]);
            }
        }
        for &index in &content.relations {
            let relation = &mut relations[index as usize];
            if !relation_types.is_scored(relation.label) {
                continue;
            }
            let ends = relation.ends.each_ref().map(|end| match end {
                Argument::Concept(id) => concepts.get(&**id).copied(),
                Argument::Mention(index) => Some(typed(mentions[*index as usize].label)),
                Argument::Missing(_) => None,
            });
            let fits = |order: [usize; 2]| {
                (0..2).all(|place| ends[order[place]].is_none_or(|end| end.fits[place]))
            };
            relation.types = ends.map(|end| Some(end?.label));
            let is_turned = !fits([0, 1]) && may_turn && fits([1, 0]);
            if is_turned {
                relation.ends.reverse();
                relation.types.reverse();
            }
            let is_missing = |end: &Argument| matches!(end, Argument::Missing(_));
            relation.is_impossible =
                relation.ends.iter().any(is_missing) || !(is_turned || fits([0, 1]));
        }
    }
}
