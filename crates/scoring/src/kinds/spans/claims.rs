//! What a document's annotations claim under one measure.

use std::borrow::Cow;
use std::cmp::Ordering;

use foldhash::{HashMap, HashSet};

use super::events::{self, Filler, TriggerKey};
use super::identifiers::Id;
use super::options::MatchRules;
use crate::formats::annotated::{Novelty, Span, narrowed};
use crate::input::composed;
use crate::kinds::spans::offsets::is_quote;
use crate::kinds::spans::records::{Argument, Attribute, Collection, Mention, Relation};
use crate::metrics::MatchLevel;

/// The one row of a measure that has no types.
const ANY_TYPE: &str = "Any type";
const RECENT_CONCEPTS: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Claim<'a> {
    /// Its row of the measure's table.
    pub label: u32,
    pub subject: Subject<'a>,
    /// Where texts must match too, and the file gives one.
    pub text: Option<Cow<'a, str>>,
    pub origin: Origin<'a>,
    /// Rises in the order of the file.
    pub order: u32,
    /// How many equal claims come before it, where each of them counts.
    pub copy: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Subject<'a> {
    /// With its ids where they must match, and whether it is wrong whatever the gold says.
    Mention(&'a [Span], &'a [Id], bool),
    Concept(&'a str),
    /// A mention's offsets, its type where that must match, and one or all of its attributes.
    Attributes(&'a [Span], Option<u32>, &'a [Attribute]),
    /// With its role where that must match.
    Argument(TriggerKey<'a>, Option<&'a str>, Filler<'a>),
    /// Each end with its entity type where that must match, and the novelty where that must.
    Pair([(Endpoint<'a>, Option<u32>); 2], Option<Novelty>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Endpoint<'a> {
    Concept(&'a str),
    Mention(&'a [Span], Option<u32>),
    Missing(&'a str),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Origin<'a> {
    Mention(&'a Mention),
    Relation(&'a Relation),
    /// The event's trigger, and the argument with the attributes that are its value.
    Argument(&'a Mention, &'a Mention, &'a [Attribute]),
}

/// One document of a file.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub collection: &'a Collection,
    /// None if the file does not name it.
    pub document: Option<u32>,
}

impl<'a> Origin<'a> {
    /// Those that are an argument's value.
    pub fn attributes(self) -> &'a [Attribute] {
        match self {
            Self::Argument(.., attributes) => attributes,
            _ => &[],
        }
    }
}

/// What two claims must agree on, wherever they stand.
pub(super) type Class<'a> = (u32, Option<u32>, &'a [Id], &'a [Attribute]);

impl<'a> Claim<'a> {
    pub fn new(label: u32, subject: Subject<'a>, origin: Origin<'a>) -> Self {
        Self {
            label,
            subject,
            text: None,
            origin,
            order: 0,
            copy: 0,
        }
    }

    pub fn class(&self) -> Class<'a> {
        match self.subject {
            Subject::Mention(_, ids, _) => (self.label, None, ids, &[]),
            Subject::Attributes(_, of_type, attributes) => (self.label, of_type, &[], attributes),
            _ => (self.label, None, &[], &[]),
        }
    }

    /// By row and subject. The two usual subjects are compared in place.
    #[inline]
    pub fn compare(&self, other: &Self) -> Ordering {
        (self.label.cmp(&other.label)).then_with(|| match (&self.subject, &other.subject) {
            (Subject::Mention([a], [], false), Subject::Mention([b], [], false)) => a.cmp(b),
            (Subject::Concept(a), Subject::Concept(b)) => a.cmp(b),
            (a, b) => a.cmp(b),
        })
    }

    #[inline]
    fn is_like(&self, other: &Self) -> bool {
        self.compare(other).is_eq() && self.text == other.text
    }

    pub fn spans(&self) -> &'a [Span] {
        match self.subject {
            Subject::Mention(spans, ..) | Subject::Attributes(spans, ..) => spans,
            _ => &[],
        }
    }
}

impl<'a> Side<'a> {
    pub fn mentions(self) -> impl Iterator<Item = &'a Mention> {
        (self.document.into_iter()).flat_map(|document| self.collection.mentions_of(document))
    }

    /// Sorted, with the repeats that can count. `gold` gives the types of ids that have no mention here.
    pub fn claims(self, level: MatchLevel, rules: &MatchRules, gold: Side<'_>) -> Vec<Claim<'a>> {
        let in_order = |mut claims: Vec<Claim<'a>>| {
            (claims.iter_mut().zip(0..)).for_each(|(claim, order)| claim.order = order);
            claims
        };
        let mut claims = match level {
            MatchLevel::Events => return events::claims(self, rules),
            MatchLevel::Concepts => self.of_concepts(rules),
            _ if level.is_of_relations() => in_order(self.of_relations(level, rules, gold)),
            _ if level.is_of_attributes() => in_order(self.of_attributes(level, rules)),
            _ => self.of_mentions(level, rules),
        };
        claims.sort_unstable_by(|a, b| {
            (a.compare(b)).then_with(|| (&a.text, a.order).cmp(&(&b.text, b.order)))
        });
        if rules.multisets.contains(&level) {
            number_copies(&mut claims);
        }
        claims
    }

    fn of_attributes(self, level: MatchLevel, rules: &MatchRules) -> Vec<Claim<'a>> {
        let collection = self.collection;
        let sets = (self.document.into_iter()).flat_map(|at| collection.attribute_sets_of(at));
        let mut claims = Vec::new();
        for (mention, all) in sets.filter(|(it, _)| collection.entity_types.is_scored(it.label)) {
            let of_type = rules.match_type.then_some(mention.label);
            let claim = |label, attributes| {
                let subject = Subject::Attributes(&mention.spans, of_type, attributes);
                Claim::new(label, subject, Origin::Mention(mention))
            };
            match level.is_of_single_attributes() {
                true => claims.extend(all.chunks(1).map(|one| claim(one[0].name, one))),
                false => claims.push(claim(of_type.unwrap_or(0), all)),
            }
        }
        claims
    }

    /// The mentions that count, each with its row and its place in the file.
    fn scored_mentions(self, rules: &MatchRules) -> Vec<(u32, u32, &'a Mention)> {
        let Some(document) = self.document else {
            return Vec::new();
        };
        let indexes = &self.collection.contents[document as usize].mentions;
        let (mut scored, mut seen) = (Vec::with_capacity(indexes.len()), HashSet::default());
        for &index in indexes {
            let mention = &self.collection.mentions[index as usize];
            let is_repeat = rules.quirks.keeps_first_row
                && !seen.insert((mention.label, &*mention.spans, mention.is_reversed));
            if !is_repeat && self.collection.entity_types.is_scored(mention.label) {
                scored.push((
                    if rules.match_type { mention.label } else { 0 },
                    index,
                    mention,
                ));
            }
        }
        scored
    }

    /// Claims are large, so this and the next put what they are made from in order first.
    fn of_mentions(self, level: MatchLevel, rules: &MatchRules) -> Vec<Claim<'a>> {
        let mut mentions = self.scored_mentions(rules);
        mentions
            .retain(|(.., it)| !(it.is_concept_only || (level.has_ids() && it.ids().is_empty())));
        mentions.sort_unstable_by_key(|&(label, _, mention)| (label, mention.spans[0]));
        let claims = mentions.iter().map(|&(label, order, mention)| {
            let ids = if level.has_ids() { mention.ids() } else { &[] };
            let is_void = mention.is_reversed && rules.quirks.is_distemist;
            Claim {
                label,
                subject: Subject::Mention(&mention.spans, ids, is_void),
                text: (rules.match_text && !mention.text().is_empty())
                    .then(|| comparable(mention.text())),
                origin: Origin::Mention(mention),
                order,
                copy: 0,
            }
        });
        claims.collect()
    }

    fn of_concepts(self, rules: &MatchRules) -> Vec<Claim<'a>> {
        let mentions = self.scored_mentions(rules);
        let mut concepts = Vec::<(u32, &str, u32, &Mention)>::with_capacity(mentions.len());
        let merges = !rules.multisets.contains(&MatchLevel::Concepts);
        for (label, order, mention) in mentions {
            for id in mention.ids() {
                // A concept is mostly mentioned again soon, and in the same words.
                let mut latest = concepts.iter().rev().take(RECENT_CONCEPTS);
                if !(merges && latest.any(|it| it.0 == label && std::ptr::eq(it.1, id.as_str()))) {
                    concepts.push((label, id, order, mention));
                }
            }
        }
        concepts.sort_unstable_by_key(|&(label, id, order, _)| (label, id, order));
        concepts.dedup_by(|a, b| merges && (a.0, a.1) == (b.0, b.1));
        let claims = concepts.iter().map(|&(label, id, order, mention)| Claim {
            order,
            ..Claim::new(label, Subject::Concept(id), Origin::Mention(mention))
        });
        claims.collect()
    }

    fn of_relations(self, level: MatchLevel, rules: &MatchRules, gold: Side<'_>) -> Vec<Claim<'a>> {
        let collection = self.collection;
        let relations = (self.document.into_iter()).flat_map(|at| collection.relations_of(at));
        let skipped = rules.quirks.skipped_pairs.as_deref();
        let gold_types: HashMap<&str, u32> = (skipped.iter())
            .flat_map(|_| gold.mentions())
            .flat_map(|mention| mention.ids().iter().map(|id| (&**id, mention.label)))
            .collect();
        let claim = |relation: &'a Relation| {
            let is_dropped = relation.is_impossible && !rules.impossible_pairs.counts();
            if is_dropped || !collection.relation_types.is_scored(relation.label) {
                return None;
            }
            let mut ends = [0, 1].map(|at| {
                let end = end_of(collection, &relation.ends[at], rules);
                let in_gold = || match end {
                    Endpoint::Concept(id) => gold_types.get(id).copied(),
                    _ => None,
                };
                (end, skipped.and(relation.types[at].or_else(in_gold)))
            });
            let is_skipped = |pair: &[String; 2]| {
                let [a, b] = pair
                    .each_ref()
                    .map(|name| collection.entity_types.known(name));
                [[a, b], [b, a]].contains(&ends.map(|(_, label)| label))
            };
            if skipped.is_some_and(|pairs| pairs.iter().any(is_skipped)) {
                return None;
            }
            if !rules.directed {
                ends.sort();
            }
            let label = match level {
                MatchLevel::Pairs => 0,
                MatchLevel::PairsNovelty => relation.novelty as u32,
                _ => relation.label,
            };
            let subject = Subject::Pair(ends, level.has_novelty().then_some(relation.novelty));
            Some(Claim::new(label, subject, Origin::Relation(relation)))
        };
        relations.filter_map(claim).collect()
    }
}

pub(super) fn end_of<'a>(
    collection: &'a Collection,
    end: &'a Argument,
    rules: &MatchRules,
) -> Endpoint<'a> {
    match end {
        Argument::Concept(id) => Endpoint::Concept(id),
        Argument::Missing(name) => Endpoint::Missing(name),
        Argument::Mention(index) => {
            let mention = &collection.mentions[*index as usize];
            Endpoint::Mention(&mention.spans, rules.match_type.then_some(mention.label))
        }
    }
}

/// Tells equal claims apart, so that none of them is a repeat. They must be sorted.
pub(super) fn number_copies(claims: &mut [Claim<'_>]) {
    for equal in claims.chunk_by_mut(Claim::is_like) {
        for (claim, copy) in equal.iter_mut().zip(0..) {
            claim.copy = copy;
        }
    }
}

/// Takes the repeats out of sorted claims, and gives them to `take`.
pub(super) fn take_repeats<'a>(claims: &mut Vec<Claim<'a>>, mut take: impl FnMut(&Claim<'a>)) {
    claims.dedup_by(|later, first| {
        let is_repeat = later.is_like(first) && later.copy == first.copy;
        if is_repeat {
            take(later);
        }
        is_repeat
    });
}

/// The rows of a measure's table.
pub(super) fn labels(
    collection: &Collection,
    level: MatchLevel,
    rules: &MatchRules,
) -> Vec<String> {
    match level {
        MatchLevel::Relations | MatchLevel::RelationsNovelty => {
            collection.relation_types.scored().to_vec()
        }
        MatchLevel::PairsNovelty => Novelty::NAMES.map(str::to_owned).into(),
        _ if level.is_of_single_attributes() => collection.attribute_names.scored().to_vec(),
        _ if level == MatchLevel::Pairs || !rules.match_type => vec![ANY_TYPE.to_owned()],
        _ => collection.entity_types.scored().to_vec(),
    }
}

/// What a table does to a text must not decide a match: its quotes may have been read as quoting.
fn comparable(text: &str) -> Cow<'_, str> {
    match narrowed(text) {
        Cow::Borrowed(text) if text.is_ascii() && !text.contains(is_quote) => text.trim().into(),
        text => composed(&text)
            .replace(is_quote, "")
            .trim()
            .to_owned()
            .into(),
    }
}
