//! The rules by which gold and predicted claims that overlap are paired.

use std::borrow::Cow;

use foldhash::HashMap;

use super::claims::{Claim, Origin};
use super::options::{MatchRules, Overlap};
use super::overlap::{Neighbours, extent, share_a_character};
use crate::formats::annotated::Span;
use crate::kinds::assignment::assign;

/// A document's claims, as far as overlap looks at them.
pub(super) struct Overlaps<'a> {
    gold: Vec<Place<'a>>,
    predicted: Vec<Place<'a>>,
}

struct Place<'a> {
    /// Equal for claims that differ only in their offsets.
    class: u32,
    spans: Cow<'a, [Span]>,
    order: u32,
}

impl<'a> Overlaps<'a> {
    pub fn new(gold: &[Claim<'a>], predicted: &[Claim<'a>], rules: &MatchRules) -> Self {
        let mut classes = HashMap::default();
        let mut class_of = |claim: &Claim<'a>| match claim.class() {
            // Most claims have nothing but their row, and need no look-up.
            (label, None, [], []) => 2 * label,
            class => {
                let next = 2 * classes.len() as u32 + 1;
                *classes.entry(class).or_insert(next)
            }
        };
        let mut place = |claim: &Claim<'a>| Place {
            class: class_of(claim),
            spans: match rules.touching {
                true => widened(claim).into(),
                false => claim.spans().into(),
            },
            order: claim.order,
        };
        Self {
            gold: gold.iter().map(&mut place).collect(),
            predicted: predicted.iter().map(&mut place).collect(),
        }
    }

    /// `partners` has an element for each gold claim, and starts with the pairs of equal claims.
    pub fn pair(&self, rule: Overlap, partners: &mut [Option<usize>]) {
        match rule {
            Overlap::Greedy => {
                partners.fill(None);
                self.take_turns(partners, |_, _| 0);
            }
            Overlap::ExactFirst => self.take_turns(partners, shared_characters),
            Overlap::OneToOne | Overlap::Any | Overlap::EachPair => {
                let paired = partners.iter().flatten().count();
                if paired < self.gold.len().min(self.predicted.len()) {
                    let gold = |at: usize| (self.gold[at].class, &*self.gold[at].spans);
                    neighbours(&self.predicted).match_up(gold, partners);
                }
            }
        }
    }

    /// The partner of each gold claim, for the greatest sum of the pairs' positive `worth`.
    pub fn best_pairs(&self, worth: impl Fn(usize, usize) -> i64) -> Vec<Option<usize>> {
        let worth = |gold: usize, predicted: usize| {
            let [a, b] = [&self.gold[gold].spans, &self.predicted[predicted].spans];
            match a == b || share_a_character(a, b) {
                true => worth(gold, predicted),
                false => 0,
            }
        };
        let mut partners = vec![None; self.gold.len()];
        for [gold, predicted] in self.clusters() {
            // The method needs the shorter side as its rows.
            let is_turned = gold.len() > predicted.len();
            let pair = |row: usize, column: usize| match is_turned {
                true => (gold[column], predicted[row]),
                false => (gold[row], predicted[column]),
            };
            let (rows, columns) = (
                gold.len().min(predicted.len()),
                gold.len().max(predicted.len()),
            );
            let weights = Vec::from_iter((0..rows).map(|row| {
                let pairs = (0..columns).map(|column| pair(row, column));
                Vec::from_iter(pairs.map(|(gold, predicted)| worth(gold, predicted)))
            }));
            for (column, row) in assign(&weights, columns).into_iter().enumerate() {
                if let Some(row) = row.filter(|&row| weights[row][column] > 0) {
                    let (gold, predicted) = pair(row, column);
                    partners[gold] = Some(predicted);
                }
            }
        }
        partners
    }

    /// Marks the claims of each side that overlap any of the other.
    pub fn mark(&self, is_found: &mut [bool], is_right: &mut [bool]) {
        for (places, others, marks) in [
            (&self.gold, &self.predicted, is_found),
            (&self.predicted, &self.gold, is_right),
        ] {
            let near = neighbours(others);
            for (place, mark) in places.iter().zip(marks) {
                *mark |= near.of(place.class, &place.spans).next().is_some();
            }
        }
    }

    /// How many predictions overlap each gold claim.
    pub fn pair_counts(&self) -> Vec<u64> {
        let near = neighbours(&self.predicted);
        let count = |gold: &Place<'_>| near.of(gold.class, &gold.spans).count() as u64;
        self.gold.iter().map(count).collect()
    }

    /// In the order of the files, each gold claim with no partner takes the first of the free
    /// predictions that `cost` the least.
    fn take_turns(&self, partners: &mut [Option<usize>], cost: fn(&[Span], &[Span]) -> u64) {
        let near = neighbours(&self.predicted);
        let mut is_taken = vec![false; self.predicted.len()];
        for &partner in partners.iter().flatten() {
            is_taken[partner] = true;
        }
        let mut turns = Vec::from_iter((0..self.gold.len()).filter(|&at| partners[at].is_none()));
        turns.sort_by_key(|&at| self.gold[at].order);
        for at in turns {
            let gold = &self.gold[at];
            let free = near.of(gold.class, &gold.spans).filter(|&it| !is_taken[it]);
            partners[at] = free.min_by_key(|&other| {
                let other = &self.predicted[other];
                (cost(&gold.spans, &other.spans), other.order)
            });
            partners[at].inspect(|&other| is_taken[other] = true);
        }
    }

    /// The indexes of gold and predicted claims, in groups between which nothing overlaps.
    fn clusters(&self) -> Vec<[Vec<usize>; 2]> {
        let mut all = Vec::new();
        for (side, places) in [&self.gold, &self.predicted].into_iter().enumerate() {
            let each = places.iter().enumerate();
            all.extend(each.map(|(at, place)| (place.class, extent(&place.spans), side, at)));
        }
        all.sort_unstable();
        let (mut clusters, mut reach) = (Vec::<[Vec<usize>; 2]>::new(), None);
        for (class, span, side, at) in all {
            if reach < Some((class, span.start)) {
                clusters.push(Default::default());
            }
            reach = reach.max(Some((class, span.end)));
            clusters.last_mut().expect("the first starts one")[side].push(at);
        }
        clusters
    }
}

fn neighbours<'a>(places: &'a [Place<'_>]) -> Neighbours<'a> {
    Neighbours::new(places.iter().map(|place| (place.class, &*place.spans)))
}

/// With the character after each fragment, so that spans which touch share one.
fn widened(claim: &Claim<'_>) -> Vec<Span> {
    // Of a reversed span, only the offset that was written first can lie in another.
    let is_reversed = matches!(claim.origin, Origin::Mention(mention) if mention.is_reversed);
    let spans = claim.spans().iter().map(|span| Span {
        start: if is_reversed { span.end } else { span.start },
        end: span.end.saturating_add(1),
    });
    spans.collect()
}

fn shared_characters(a: &[Span], b: &[Span]) -> u64 {
    let shared = |a: &Span, b: &Span| a.end.min(b.end).saturating_sub(a.start.max(b.start));
    let pairs = a.iter().flat_map(|a| b.iter().map(move |b| shared(a, b)));
    pairs.map(u64::from).sum()
}
