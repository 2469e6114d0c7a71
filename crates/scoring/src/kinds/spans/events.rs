//! Matches events: first their triggers, then the arguments under each pair of triggers.

use super::claims::{Claim, Origin, Side, Subject, number_copies};
use super::matching::Matched;
use super::options::{MatchRules, Overlap};
use super::pairing::Overlaps;
use super::records::{Attribute, Collection, Event, Mention};
use crate::formats::annotated::Span;
use crate::metrics::MatchLevel;

/// Tells one of a document's events from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TriggerKey<'a> {
    pub label: u32,
    pub spans: &'a [Span],
    /// How many events with this trigger come before it.
    pub copy: u32,
}

/// What an argument must have right, beside its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Filler<'a> {
    Offsets(&'a [Span]),
    /// The value of its only attribute, whatever that is called.
    Value(&'a str),
    /// Several attributes, or a binary one.
    Attributes(&'a [Attribute]),
}

/// An argument's type, its role where that must match, and its filler.
type ArgumentKey<'a> = (u32, Option<&'a str>, Filler<'a>);

/// An event as the measure sees it.
struct Scored<'a> {
    trigger: &'a Mention,
    key: TriggerKey<'a>,
    /// Sorted by their keys.
    arguments: Vec<(ArgumentKey<'a>, Origin<'a>)>,
    /// Its place in the file.
    order: u32,
}

/// The triggers and arguments of a document's distinct events.
pub(super) fn claims<'a>(side: Side<'a>, rules: &MatchRules) -> Vec<Claim<'a>> {
    flattened(&events(side, rules).0).0
}

pub(super) fn matched<'a>(gold: Side<'a>, run: Side<'a>, rules: &MatchRules) -> Matched<'a> {
    let (gold, _) = events(gold, rules);
    let (predicted, repeats) = match gold.is_empty() && !rules.empty_documents.counts() {
        true => Default::default(),
        false => events(run, rules),
    };
    let [(gold_claims, gold_starts), (claims, starts)] =
        [&gold, &predicted].map(|it| flattened(it));
    let mut partners = vec![None; gold_claims.len()];
    for (at, partner) in pair_triggers(&gold, &predicted, rules)
        .into_iter()
        .enumerate()
    {
        let Some(other) = partner else { continue };
        partners[gold_starts[at]] = Some(starts[other]);
        for (argument, same) in same_arguments(&gold[at], &predicted[other]) {
            partners[gold_starts[at] + 1 + argument] = Some(starts[other] + 1 + same);
        }
    }
    let mut matched = Matched::paired(gold_claims, claims, partners);
    matched.add_repeats(flattened(&repeats).0, rules);
    matched
}

/// Where several events could be paired, the usual rule takes the pairs that get the most right, so
/// that the order of a file decides nothing.
fn pair_triggers<'a>(
    gold: &[Scored<'a>],
    predicted: &[Scored<'a>],
    rules: &MatchRules,
) -> Vec<Option<usize>> {
    let [ours, theirs] = [gold, predicted].map(|it| Vec::from_iter(it.iter().map(Scored::claim)));
    let overlaps = Overlaps::new(&ours, &theirs, rules);
    if rules.overlap == Overlap::OneToOne {
        let right = |a: usize, b: usize| 1 + same_arguments(&gold[a], &predicted[b]).count() as i64;
        return overlaps.best_pairs(right);
    }
    let same = |event: &Scored<'a>| predicted.binary_search_by_key(&event.key, |it| it.key).ok();
    let mut partners = Vec::from_iter(gold.iter().map(same));
    overlaps.pair(rules.overlap, &mut partners);
    partners
}

/// The indexes of equal arguments, each in one pair at most.
fn same_arguments<'a>(
    gold: &Scored<'a>,
    predicted: &Scored<'a>,
) -> impl Iterator<Item = (usize, usize)> {
    let (others, mut next) = (&predicted.arguments, 0);
    let arguments = gold.arguments.iter().enumerate();
    arguments.filter_map(move |(at, (key, _))| {
        next += others[next..].partition_point(|(other, _)| other < key);
        others.get(next).filter(|(other, _)| other == key)?;
        next += 1;
        Some((at, next - 1))
    })
}

/// A document's events, sorted, and apart from them those that repeat one.
fn events<'a>(side: Side<'a>, rules: &MatchRules) -> (Vec<Scored<'a>>, Vec<Scored<'a>>) {
    let collection = side.collection;
    let written =
        (side.document.into_iter()).flat_map(|at| &collection.contents[at as usize].events);
    let scored = written
        .zip(0..)
        .filter_map(|(it, order)| Scored::new(it, order, collection, rules));
    let mut all = Vec::from_iter(scored);
    all.sort_by(Scored::compare);
    let merges = !rules.multisets.contains(&MatchLevel::Events);
    let (mut events, mut repeats) = (Vec::<Scored<'a>>::new(), Vec::new());
    for mut event in all {
        if let Some(last) = events.last().filter(|last| last.place() == event.place()) {
            if merges && last.compare(&event).is_eq() {
                repeats.push(event);
                continue;
            }
            event.key.copy = last.key.copy + 1;
        }
        events.push(event);
    }
    (events, repeats)
}

/// Each event's trigger followed by its arguments, and where each event starts.
fn flattened<'a>(events: &[Scored<'a>]) -> (Vec<Claim<'a>>, Vec<usize>) {
    let (mut claims, mut starts) = (Vec::new(), Vec::new());
    for event in events {
        starts.push(claims.len());
        claims.push(event.claim());
        let first = claims.len();
        claims.extend(
            event
                .arguments
                .iter()
                .map(|&((label, role, filler), origin)| {
                    Claim::new(label, Subject::Argument(event.key, role, filler), origin)
                }),
        );
        number_copies(&mut claims[first..]);
    }
    (claims, starts)
}

impl<'a> Scored<'a> {
    /// None if the task does not score the trigger's type.
    fn new(
        event: &'a Event,
        order: u32,
        collection: &'a Collection,
        rules: &MatchRules,
    ) -> Option<Self> {
        let label = |mention: &Mention| {
            let label = if rules.match_type { mention.label } else { 0 };
            collection
                .entity_types
                .is_scored(mention.label)
                .then_some(label)
        };
        let trigger = &collection.mentions[event.trigger as usize];
        let written = event.arguments.iter();
        let mut written = Vec::from_iter(
            written.map(|(referent, role)| (*referent, rules.match_role.then_some(&**role))),
        );
        if !rules.multisets.contains(&MatchLevel::Events) {
            written.dedup();
        }
        let mut arguments = Vec::from_iter(written.into_iter().filter_map(|(referent, role)| {
            let (mention, attributes) = collection.argument(referent);
            let filler = match attributes {
                [] => Filler::Offsets(&mention.spans),
                [only] if !only.value.is_empty() => Filler::Value(&only.value),
                _ => Filler::Attributes(attributes),
            };
            let origin = Origin::Argument(trigger, mention, attributes);
            Some(((label(mention)?, role, filler), origin))
        }));
        arguments.sort_by_key(|(key, _)| *key);
        Some(Self {
            trigger,
            key: TriggerKey {
                label: label(trigger)?,
                spans: &trigger.spans,
                copy: 0,
            },
            arguments,
            order,
        })
    }

    /// That of its trigger.
    fn claim(&self) -> Claim<'a> {
        let subject = Subject::Mention(self.key.spans, &[], false);
        Claim {
            order: self.order,
            copy: self.key.copy,
            ..Claim::new(self.key.label, subject, Origin::Mention(self.trigger))
        }
    }

    fn place(&self) -> (u32, &'a [Span]) {
        (self.key.label, self.key.spans)
    }

    fn compare(&self, other: &Self) -> std::cmp::Ordering {
        let [ours, theirs] = [self, other].map(|it| it.arguments.iter().map(|(key, _)| key));
        (self.place().cmp(&other.place())).then_with(|| ours.cmp(theirs))
    }
}
