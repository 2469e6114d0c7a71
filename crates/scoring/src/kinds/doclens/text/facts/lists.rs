//! Splits the list that a clause ends in.

use super::Phrase;
use super::subjects::is_plain;
use crate::kinds::doclens::text::grammar::{Word, first_verb};

const MAX_ITEM_WORDS: usize = 12;
/// A list after one of these and "of" or "for" is governed by it.
const FRAMES: &str = "history hx evidence sign signs symptoms use complaints episodes diagnosis risk risks negative positive";
const QUALITIES: &str =
    "normal abnormal intact regular positive negative stable mild moderate severe good poor full";
const SIDES: &str = "left right bilateral";

/// A phrase for each item of the list that a clause ends in, with the words that govern the list.
pub(super) fn items<'a>(clause: &[Word<'a>]) -> Option<Vec<Phrase<'a>>> {
    let verb = first_verb(clause);
    let (stem, list) = clause.split_at(stem_length(clause, verb));
    // In "began to feel tired and weak" and "has advised rest and ice", the verb may go on into the first item.
    let goes_on = match (stem, list) {
        ([.., verb, last], _) if last.is("to") => verb.is_past(),
        ([.., last], [first, ..]) => last.is("has have had") && first.is_past(),
        _ => false,
    };
    if goes_on
        || !is_plain(clause, verb)
        || stem
            .iter()
            .any(|word| word.is("but") || word.is_subordinator())
    {
        return None;
    }
    let is_negated = stem.iter().any(Word::is_negation);
    let mut items = separated(list, is_negated, verb.is_none())?;
    let is_item = |item: &Phrase<'_>| {
        let is_clause = item.iter().any(|word| {
            word.is_pronoun() && !word.is_determiner()
                || word.is_subordinator()
                || word.is("to") && item.len() > 4
                || word.is_surely_verb()
        });
        let is_qualifier = item
            .iter()
            .all(|word| word.is_number() || word.is_adverb() || word.is(SIDES));
        let is_predicate = verb.is_some()
            && item[0].is_past()
            && item
                .get(1)
                .is_some_and(|next| next.is_preposition() || next.is_determiner());
        item.len() <= MAX_ITEM_WORDS
            && !is_clause
            && !is_predicate
            && !is_qualifier
            && !item[0].is_preposition()
    };
    if !items.iter().all(is_item) || !is_parallel(&mut items, verb.is_none()) {
        return None;
    }
    let with_stem = |item: Phrase<'a>| match item[0].is_negation() && (is_negated || verb.is_none())
    {
        true => item,
        false => [stem, &item].concat(),
    };
    Some(items.into_iter().map(with_stem).collect())
}

/// How many words come before the first item, if the clause has a list.
fn stem_length(clause: &[Word<'_>], verb: Option<usize>) -> usize {
    let mut length = verb.map_or(0, |verb| verb + 1);
    let start = length;
    for place in start..clause.len() {
        let word = &clause[place];
        if word.has_comma()
            || clause
                .get(place + 1)
                .is_none_or(|next| next.is("and or nor"))
        {
            break;
        }
        let follows = |class: &str| place > 0 && clause[place - 1].is(class);
        let continues_verb = verb.is_some()
            && place == length
            && (word.is_adverb()
                || word.is_copula()
                || word.is_preposition()
                || word.is_past() && !follows("has have had no any with of for"));
        let follows_adjective = place == length + 1
            && word.is("for to with")
            && clause[..length]
                .last()
                .map_or(word.is("for"), Word::is_copula);
        if continues_verb
            || follows_adjective
            || word.is_surely_verb()
            || word.is_negation() && (place == length || !word.is("without"))
            || word.is("any including")
            || word.is("as") && follows("such")
            || word.is("of for") && follows(FRAMES)
            || place == length
                && follows("not")
                && clause[..place].iter().any(|word| word.is("do does did"))
        {
            length = place + 1;
        }
    }
    length
}

/// The items between commas and conjunctions, if a conjunction comes before the last one or the list stands alone.
fn separated<'a>(
    list: &[Word<'a>],
    is_negated: bool,
    stands_alone: bool,
) -> Option<Vec<Phrase<'a>>> {
    let mut items: Vec<Phrase<'a>> = vec![Vec::new()];
    let (mut is_joined, mut place) = (false, 0);
    while let Some(word) = list.get(place) {
        let is_as_well_as = list[place..]
            .iter()
            .map(|word| &*word.bare)
            .take(3)
            .eq(["as", "well", "as"]);
        place += if is_as_well_as { 3 } else { 1 };
        let is_either = word.is("or nor and/or");
        // Only a denial of either is a denial of each.
        if is_either && !is_negated || word.is("between but respectively versus") {
            return None;
        }
        let ends_item = if is_as_well_as || is_either || word.is("and") {
            is_joined = true;
            true
        } else {
            if !word.is("etc") {
                items.last_mut()?.push(word.clone());
            }
            // "Aspirin, 81 mg, daily" and "Fracture, left wrist" are one item each.
            let qualifies = |next: &Word<'_>| {
                next.is_number() || next.is_adverb() || stands_alone && next.is(SIDES)
            };
            let is_comma = word.has_comma() && list.get(place).is_some_and(|next| !qualifies(next));
            if is_comma && is_joined && is_negated && !list[place].is("and or") {
                return None;
            }
            is_comma
        };
        if ends_item && !items.last()?.is_empty() {
            items.push(Vec::new());
        }
    }
    items.retain(|item| !item.is_empty());
    (items.len() > 2 || items.len() == 2 && (is_joined || stands_alone)).then_some(items)
}

/// Whether each item means the same alone. In "visual or hearing loss", each is first given the shared noun.
fn is_parallel(items: &mut [Phrase<'_>], stands_alone: bool) -> bool {
    let is_pair = items.len() == 2;
    let [others @ .., last] = items else {
        return false;
    };
    let has_preposition = |item: &Phrase<'_>| item.iter().any(Word::is_preposition);
    let (first, previous) = (&others[0], &others[others.len() - 1]);
    // In "pain in the neck and shoulder", the last item may belong to the preposition before it.
    let is_own = |item: &Phrase<'_>| {
        item.iter()
            .all(|word| !word.is_preposition() || word.is("of"))
            && (!is_pair || last.len() > 1 && !item.iter().any(Word::is_determiner))
    };
    if has_preposition(previous) && !has_preposition(last) && !is_own(previous)
        || has_preposition(first) && !is_pair && !stands_alone && !is_own(first)
    {
        return false;
    }
    // The first word of "normal tone and strength" may be each item's, and the last of "mild rash, improved" is none.
    let shares_first = first.len() > 1
        && (first[0].is(QUALITIES) || is_pair && first[0].is(SIDES) && !last[0].is(SIDES));
    if shares_first && (stands_alone || is_pair)
        || last.iter().all(|word| word.is_past() || word.is(QUALITIES))
    {
        return false;
    }
    let bare = |item: &Phrase<'_>| item.iter().filter(|word| !word.is_determiner()).count();
    // One word beside many may be half of a subject whose verb is not recognised.
    if stands_alone && is_pair && first.len() == 1 && last.len() > MAX_ITEM_WORDS / 2 {
        return false;
    }
    let ends_in_adjective = |item: &Phrase<'_>| item[item.len() - 1].is_adjective();
    if others.iter().any(|item| bare(item) > 1) {
        return bare(last) == 1 || !others.iter().any(ends_in_adjective);
    }
    if bare(last) == 1 || last[0].is_determiner() || first[first.len() - 1].bare.ends_with('s') {
        return true;
    }
    if last.len() == 2 && (first[0].is_adjective() || first[0].is(SIDES)) {
        others
            .iter_mut()
            .for_each(|item| item.push(last[1].clone()));
        return true;
    }
    // "Colon and thyroid cancer" cannot be told from "gout and thyroid cancer".
    !is_pair || last[0].is_adjective() || last[0].is(SIDES)
}
