//! Says what became of each item of a document, pairing each miss with what was meant for it.

use std::collections::BTreeMap;

use super::differences::{differences, other_values};
use super::events::Filler;
use super::options::MatchRules;
use super::types::Types;
use super::whereabouts::{GOLD, RUN, Whereabouts};
use crate::engine::{Item, Mark, Outcome, OutcomeKind};
use crate::formats::annotated::{Span, Statement, Text, offsets};
use crate::kinds::spans::claims::{Claim, Origin, Side, Subject};
use crate::kinds::spans::matching::Matched;
use crate::kinds::spans::overlap::{Neighbours, share_a_character};
use crate::kinds::spans::records::{Argument, Attribute, Mention};
use crate::metrics::MatchLevel;
use crate::problems::wording::excerpt;

/// More than an excerpt shows.
const DESCRIBED_CHARACTERS: usize = 200;

/// One document under one measure.
pub(super) struct Scene<'a> {
    pub document: &'a str,
    pub text: Option<&'a Text>,
    /// The gold's, then the run's.
    pub sides: [Side<'a>; 2],
    pub level: MatchLevel,
    pub rules: &'a MatchRules,
    pub labels: &'a [String],
}

/// Gold claims and predictions that are still unexplained, and the pairs found so far.
struct Pairing {
    partners: Vec<Option<(usize, OutcomeKind)>>,
    is_missed: Vec<bool>,
    is_spurious: Vec<bool>,
}

impl Pairing {
    /// Pairs each missed claim with the first of its candidates that is still spurious.
    fn explain<I: IntoIterator<Item = usize>>(
        &mut self,
        kind: OutcomeKind,
        of: impl Fn(usize) -> I,
    ) {
        for gold in 0..self.partners.len() {
            if self.is_missed[gold]
                && let Some(meant) = of(gold).into_iter().find(|&at| self.is_spurious[at])
            {
                (self.is_missed[gold], self.is_spurious[meant]) = (false, false);
                self.partners[gold] = Some((meant, kind));
            }
        }
    }
}

impl<'a> Scene<'a> {
    pub fn add_outcomes(&self, matched: &Matched<'a>, outcomes: &mut Vec<Outcome>) {
        let whereabouts = || Whereabouts::new(self.sides, matched, self.rules.match_type);
        let pairing = self.pair_up(matched, whereabouts);
        let (concepts, first) = (whereabouts(), outcomes.len());
        let mut is_shown = vec![false; matched.predicted.len()];
        outcomes.reserve(matched.gold.len() + matched.predicted.len());
        for (at, gold) in matched.gold.iter().enumerate() {
            let (predicted, kind) = match pairing.partners[at] {
                Some((partner, kind)) => {
                    is_shown[partner] = true;
                    (Some(&matched.predicted[partner]), kind)
                }
                None if matched.is_found[at] => (None, OutcomeKind::Right),
                None => (None, OutcomeKind::Missed),
            };
            outcomes.push(self.outcome(kind, Some(gold), predicted, &concepts));
        }
        for (at, predicted) in matched.predicted.iter().enumerate() {
            if !is_shown[at] {
                let kind = match matched.is_right[at] {
                    true => OutcomeKind::Right,
                    false => OutcomeKind::Spurious,
                };
                outcomes.push(self.outcome(kind, None, Some(predicted), &concepts));
            }
        }
        outcomes[first..].sort_by_cached_key(|outcome| {
            let item = outcome.gold.as_ref().or(outcome.predicted.as_ref());
            item.and_then(|item| item.marks.first())
                .map(|mark| mark.span.start)
        });
    }

    fn pair_up(&self, matched: &Matched<'a>, whereabouts: impl Fn() -> Whereabouts<'a>) -> Pairing {
        let (gold, predicted) = (&matched.gold, &matched.predicted);
        let right = |partner: &Option<usize>| partner.map(|at| (at, OutcomeKind::Right));
        let mut pairing = Pairing {
            partners: matched.partners.iter().map(right).collect(),
            is_missed: matched.is_found.iter().map(|found| !found).collect(),
            is_spurious: matched.is_right.iter().map(|right| !right).collect(),
        };
        if !pairing.is_missed.contains(&true) || !pairing.is_spurious.contains(&true) {
            return pairing;
        }
        if self.level.needs_standoff() {
            let near = Neighbours::new(predicted.iter().map(|claim| (0, anchor(claim))));
            for kind in [
                OutcomeKind::WrongFields,
                OutcomeKind::WrongType,
                OutcomeKind::WrongBoundary,
            ] {
                pairing.explain(kind, |at| {
                    let mut others = Vec::from_iter(near.of(0, anchor(&gold[at])));
                    others.sort_unstable();
                    others.into_iter().filter(move |&other| {
                        self.near_miss(&gold[at], &predicted[other]) == Some(kind)
                    })
                });
            }
            return pairing;
        }
        let mut alike = BTreeMap::from_iter(gold.iter().map(|claim| (gist(claim), Vec::new())));
        for (at, claim) in predicted.iter().enumerate() {
            if let Some(others) = alike.get_mut(&gist(claim)) {
                others.push(at);
            }
        }
        let mut explain_by = |kind, is_meant: &dyn Fn(&Claim<'a>, &Claim<'a>) -> bool| {
            pairing.explain(kind, |at| {
                let others = alike[&gist(&gold[at])].iter().copied();
                others.filter(move |&other| is_meant(&gold[at], &predicted[other]))
            });
        };
        explain_by(OutcomeKind::WrongFields, &|a, b| {
            !differences(a, b).is_empty()
                && (a.label == b.label || self.level == MatchLevel::PairsNovelty)
        });
        explain_by(OutcomeKind::WrongType, &|a, b| {
            a.label != b.label && (a.subject == b.subject || !differences(a, b).is_empty())
        });
        match self.level {
            MatchLevel::Concepts => {
                // The concept of the same words.
                let whereabouts = &whereabouts();
                let mentions = |side: usize, claim: &Claim<'a>| {
                    let mentions = whereabouts.of(side, claim);
                    mentions.into_iter().map(|mention| &*mention.spans)
                };
                let spans = predicted.iter().enumerate().flat_map(|(at, claim)| {
                    mentions(RUN, claim).map(move |spans| (at, (claim.label, spans)))
                });
                let (owners, spans): (Vec<_>, Vec<_>) = spans.unzip();
                let (owners, near) = (&owners, &Neighbours::new(spans.into_iter()));
                pairing.explain(OutcomeKind::WrongIdentifier, |at| {
                    let others = mentions(GOLD, &gold[at])
                        .flat_map(move |spans| near.of(gold[at].label, spans));
                    others.map(|other| owners[other])
                });
            }
            level if level.is_of_relations() => {}
            _ => {
                let near = &Neighbours::new(predicted.iter().map(|it| (it.label, it.spans())));
                pairing.explain(OutcomeKind::WrongIdentifier, |at| {
                    let others = near.of(gold[at].label, gold[at].spans());
                    others.filter(move |&other| match self.level {
                        MatchLevel::Linked => predicted[other].spans() == gold[at].spans(),
                        level => level == MatchLevel::LinkedOverlap,
                    })
                });
                pairing.explain(OutcomeKind::WrongBoundary, |at| {
                    near.of(gold[at].label, gold[at].spans())
                });
                if self.level.is_lenient() {
                    let near = Neighbours::new(predicted.iter().map(|claim| (0, claim.spans())));
                    pairing.explain(OutcomeKind::WrongType, |at| near.of(0, gold[at].spans()));
                }
            }
        }
        pairing
    }

    /// How a wrong attribute, trigger or argument falls short of a missed one, if it was meant for it.
    fn near_miss(&self, gold: &Claim<'a>, predicted: &Claim<'a>) -> Option<OutcomeKind> {
        let is_same_row = gold.label == predicted.label;
        let has_other_values = || !other_values(gold, predicted, self.attribute_names()).is_empty();
        match (gold.subject, predicted.subject) {
            (Subject::Attributes(a, of_type, _), Subject::Attributes(b, claimed, _))
                if share_a_character(a, b)
                    && (is_same_row || !self.level.is_of_single_attributes()) =>
            {
                Some(if of_type != claimed {
                    OutcomeKind::WrongType
                } else if a != b && !self.level.is_lenient() {
                    OutcomeKind::WrongBoundary
                } else {
                    OutcomeKind::WrongFields
                })
            }
            (Subject::Mention(a, ..), Subject::Mention(b, ..)) => {
                (!is_same_row && share_a_character(a, b)).then_some(OutcomeKind::WrongType)
            }
            (Subject::Argument(event, _, a), Subject::Argument(other, _, b))
                if event.label == other.label && share_a_character(event.spans, other.spans) =>
            {
                match (a, b) {
                    _ if !is_same_row => (a == b).then_some(OutcomeKind::WrongType),
                    (Filler::Offsets(a), Filler::Offsets(b)) if a != b => {
                        share_a_character(a, b).then_some(OutcomeKind::WrongBoundary)
                    }
                    _ => has_other_values().then_some(OutcomeKind::WrongFields),
                }
            }
            _ => None,
        }
    }

    /// The run's names are the gold's, and then its own.
    fn attribute_names(&self) -> &'a Types {
        &self.sides[RUN].collection.attribute_names
    }

    fn outcome(
        &self,
        kind: OutcomeKind,
        gold: Option<&Claim<'a>>,
        predicted: Option<&Claim<'a>>,
        concepts: &Whereabouts<'a>,
    ) -> Outcome {
        let both = gold.zip(predicted).filter(|_| kind != OutcomeKind::Right);
        let is_one_sided = kind == OutcomeKind::Right && gold.zip(predicted).is_none();
        Outcome {
            document: self.document.to_owned(),
            kind,
            gold: gold.map(|claim| self.item(GOLD, claim, concepts)),
            predicted: predicted.map(|claim| self.item(RUN, claim, concepts)),
            differences: both.map_or(Vec::new(), |(a, b)| {
                [
                    differences(a, b),
                    other_values(a, b, self.attribute_names()),
                ]
                .concat()
            }),
            reason: is_one_sided
                .then(|| "It overlaps a span that is paired with another.".to_owned()),
        }
    }

    fn item(&self, side: usize, claim: &Claim<'a>, concepts: &Whereabouts<'a>) -> Item {
        let collection = self.sides[side].collection;
        let mentions = concepts.of(side, claim);
        let mut marks = Vec::with_capacity(mentions.iter().map(|it| it.spans.len()).sum());
        for mention in mentions {
            // The run's types are the gold's, and then its own.
            let entity_type = self.sides[RUN].collection.entity_types.name(mention.label);
            marks.extend(mention.spans.iter().map(|span| Mark {
                span: span.start..span.end,
                entity_type: entity_type.to_owned(),
            }));
        }
        marks.sort_by_key(|mark| (mark.span.start, mark.span.end));
        marks.dedup();
        let concept = |id: &str| match concepts.of_concept(side, id).first() {
            Some(mention) => self.describe(mention, id),
            None => id.to_owned(),
        };
        let text = match (claim.subject, claim.origin) {
            (Subject::Concept(id), _) => concept(id),
            (Subject::Mention(spans, ids, _), Origin::Mention(mention)) => {
                let codes = ids.iter().map(|id| format!(", {id}"));
                self.describe(mention, &(offsets(spans) + &codes.collect::<String>()))
            }
            (Subject::Attributes(.., attributes), Origin::Mention(mention)) => {
                self.describe_with(mention, attributes)
            }
            (_, Origin::Argument(trigger, argument, attributes)) => format!(
                "{} → {}",
                self.describe_with(trigger, &[]),
                self.describe_with(argument, attributes)
            ),
            (subject, Origin::Relation(relation)) => {
                let ends = relation.ends.each_ref().map(|end| match end {
                    Argument::Concept(id) => concept(id),
                    Argument::Missing(name) => name.to_string(),
                    Argument::Mention(index) => {
                        let mention = &collection.mentions[*index as usize];
                        self.describe(mention, &offsets(&mention.spans))
                    }
                });
                let pair = ends.join(if self.rules.directed {
                    " → "
                } else {
                    " – "
                });
                match subject {
                    Subject::Pair(_, Some(novelty)) => {
                        format!("{pair}, novelty: {}", novelty.name())
                    }
                    _ => pair,
                }
            }
            (Subject::Pair(..) | Subject::Argument(..), Origin::Mention(_)) => String::new(),
        };
        let key = Statement::of(claim, collection, self.level, self.rules).key();
        // Copies have no spare room, which adds up over a million items.
        Item {
            key: key.as_str().into(),
            label: self.labels[claim.label as usize].clone(),
            text: text.as_str().into(),
            marks,
        }
    }

    /// As in `delirium (22-30)`. The words are those of the released text, where there is one.
    fn describe(&self, mention: &Mention, detail: &str) -> String {
        let words = self
            .text
            .and_then(|text| text.first_words(&mention.spans, DESCRIBED_CHARACTERS));
        let own = || mention.text().chars().take(DESCRIBED_CHARACTERS).collect();
        match words.unwrap_or_else(own).as_str() {
            "" => detail.to_owned(),
            words => format!(
                "{} ({detail})",
                excerpt(&words.replace(['\n', '\r', '\t'], " "))
            ),
        }
    }

    /// As in `Quit (21-25, Status: past)`.
    fn describe_with(&self, mention: &Mention, attributes: &[Attribute]) -> String {
        let values = attributes.iter().map(|attribute| {
            let name = self.attribute_names().name(attribute.name);
            match &*attribute.value {
                "" => format!(", {name}"),
                value => format!(", {name}: {}", excerpt(value)),
            }
        });
        self.describe(
            mention,
            &(offsets(&mention.spans) + &values.collect::<String>()),
        )
    }
}

/// What a prediction shares with a gold claim from which it differs only in its type or details.
fn gist<'a>(claim: &Claim<'a>) -> Subject<'a> {
    let Subject::Pair(ends, _) = claim.subject else {
        return claim.subject;
    };
    let mut ends = ends.map(|(end, _)| (end, None));
    ends.sort();
    Subject::Pair(ends, None)
}

/// Where an attribute or an event stands.
fn anchor<'a>(claim: &Claim<'a>) -> &'a [Span] {
    match claim.subject {
        Subject::Argument(event, ..) => event.spans,
        _ => claim.spans(),
    }
}
