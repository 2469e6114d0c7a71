//! Decides which of a document's predicted claims find which gold ones.

use super::options::{MatchRules, Overlap};
use crate::engine::Duplicates;
use crate::formats::annotated::Span;
use crate::kinds::spans::claims::{Claim, Origin, Side, take_repeats};
use crate::kinds::spans::overlap::{Neighbours, maximum_matching};
use crate::metrics::MatchLevel;

/// The claims that count in one document under one measure, and what became of them.
#[derive(Default)]
pub(crate) struct Matched<'a> {
    pub gold: Vec<Claim<'a>>,
    pub predicted: Vec<Claim<'a>>,
    /// For each gold claim, the prediction that it is paired with.
    pub partners: Vec<Option<usize>>,
    /// For each gold claim. Where any overlap is enough, it needs no partner of its own.
    pub is_found: Vec<bool>,
    /// For each prediction.
    pub is_right: Vec<bool>,
}

impl<'a> Matched<'a> {
    pub fn new(gold_side: Side<'a>, run: Side<'a>, level: MatchLevel, rules: &MatchRules) -> Self {
        let mut gold = gold_side.claims(level, rules, gold_side);
        let mut predicted = run.claims(level, rules, gold_side);
        take_repeats(&mut gold);
        if !rules.empty_documents.counts() {
            predicted.retain(|claim| match rules.quirks.empty_by_label {
                true => (gold.binary_search_by_key(&claim.label, |gold| gold.label)).is_ok(),
                false => !gold.is_empty(),
            });
        }
        if rules.quirks.is_distemist && rules.match_type && !level.is_of_relations() {
            let in_gold = gold_side.collection.entity_types.scored().len();
            predicted.retain(|claim| (claim.label as usize) < in_gold);
        }
        let repeats = take_repeats(&mut predicted);

        let mut matched = Self {
            partners: same_claims(&gold, &predicted),
            gold,
            predicted,
            ..Self::default()
        };
        if level == MatchLevel::MentionsOverlap {
            matched.pair_overlapping(rules.overlap);
        }
        matched.is_found = matched.partners.iter().map(Option::is_some).collect();
        matched.is_right = vec![false; matched.predicted.len()];
        for &partner in matched.partners.iter().flatten() {
            matched.is_right[partner] = true;
        }
        if level == MatchLevel::MentionsOverlap && rules.overlap == Overlap::Any {
            mark_touched(&matched.gold, &matched.predicted, &mut matched.is_found);
            mark_touched(&matched.predicted, &matched.gold, &mut matched.is_right);
        }
        // Many mentions of a concept are no repeat of anything.
        if rules.duplicates == Duplicates::Count && level != MatchLevel::Concepts {
            matched.predicted.extend(repeats);
            matched.is_right.resize(matched.predicted.len(), false);
        }
        matched
    }

    fn pair_overlapping(&mut self, overlap: Overlap) {
        if overlap == Overlap::Greedy {
            self.partners = greedy(&self.gold, &self.predicted);
            return;
        }
        let neighbours = neighbours(&self.predicted);
        let edges: Vec<Vec<usize>> = (self.gold.iter())
            // With as many choices as there are gold claims, one is always free.
            .map(|gold| {
                (neighbours
                    .of(gold.label, gold.spans())
                    .take(self.gold.len()))
                .collect()
            })
            .collect();
        maximum_matching(&edges, self.predicted.len(), &mut self.partners);
    }
}

pub(crate) fn neighbours<'a>(claims: &[Claim<'a>]) -> Neighbours<'a> {
    Neighbours::new(claims.iter().map(|claim| (claim.label, claim.spans())))
}

/// Both are sorted. A claim with no text agrees with any.
fn same_claims(gold: &[Claim<'_>], predicted: &[Claim<'_>]) -> Vec<Option<usize>> {
    let mut partners = vec![None; gold.len()];
    let mut is_taken = vec![false; predicted.len()];
    for is_lenient in [false, true] {
        let mut first = 0;
        for (claim, partner) in gold
            .iter()
            .zip(&mut partners)
            .filter(|(_, at)| at.is_none())
        {
            while predicted
                .get(first)
                .is_some_and(|other| other.key() < claim.key())
            {
                first += 1;
            }
            let mut same =
                (first..predicted.len()).take_while(|&at| predicted[at].key() == claim.key());
            *partner = same.find(|&at| {
                let text = &predicted[at].text;
                let is_silent = text.is_none() || claim.text.is_none();
                !is_taken[at] && (*text == claim.text || (is_lenient && is_silent))
            });
            partner.inspect(|&at| is_taken[at] = true);
        }
    }
    partners
}

fn mark_touched(claims: &[Claim<'_>], others: &[Claim<'_>], is_touched: &mut [bool]) {
    let neighbours = neighbours(others);
    for (claim, is_touched) in claims.iter().zip(is_touched) {
        *is_touched |= neighbours.of(claim.label, claim.spans()).next().is_some();
    }
}

/// SympTEMIST's matching: in the order of the files, each gold span takes the first prediction
/// left that overlaps or merely touches it.
fn greedy(gold: &[Claim<'_>], predicted: &[Claim<'_>]) -> Vec<Option<usize>> {
    let widened = |claim: &Claim<'_>| -> Vec<Span> {
        // Of a reversed span, only the offset that was written first can lie in another.
        let is_reversed = matches!(claim.origin, Origin::Mention(mention) if mention.is_reversed);
        let spans = claim.spans().iter().map(|span| Span {
            start: if is_reversed { span.end } else { span.start },
            end: span.end.saturating_add(1),
        });
        spans.collect()
    };
    let spans: Vec<_> = predicted.iter().map(widened).collect();
    let labels = predicted.iter().map(|claim| claim.label);
    let neighbours = Neighbours::new(labels.zip(spans.iter().map(Vec::as_slice)));
    let mut order: Vec<_> = (0..gold.len()).collect();
    order.sort_by_key(|&at| gold[at].order);
    let mut partners = vec![None; gold.len()];
    let mut is_taken = vec![false; predicted.len()];
    for at in order {
        let spans = widened(&gold[at]);
        let free = neighbours
            .of(gold[at].label, &spans)
            .filter(|&other| !is_taken[other]);
        partners[at] = free.min_by_key(|&other| predicted[other].order);
        partners[at].inspect(|&other| is_taken[other] = true);
    }
    partners
}
