//! Decides which of a document's predicted claims find which gold ones.

use foldhash::HashMap;

use super::events;
use super::options::{MatchRules, Overlap};
use super::pairing::Overlaps;
use crate::engine::Duplicates;
use crate::kinds::spans::claims::{Claim, Side, take_repeats};
use crate::metrics::MatchLevel;
use crate::tallies::Tally;

/// The claims that count in one document under one measure, and what became of them.
pub(crate) struct Matched<'a> {
    pub gold: Vec<Claim<'a>>,
    pub predicted: Vec<Claim<'a>>,
    /// For each gold claim, the prediction that it is paired with.
    pub partners: Vec<Option<usize>>,
    /// For each gold claim. Where any overlap is enough, it needs no partner of its own.
    pub is_found: Vec<bool>,
    /// For each prediction.
    pub is_right: Vec<bool>,
    /// For each gold claim, how many predictions overlap it. Empty unless each pair counts.
    pair_counts: Vec<u64>,
}

impl<'a> Matched<'a> {
    pub fn new(gold_side: Side<'a>, run: Side<'a>, level: MatchLevel, rules: &MatchRules) -> Self {
        if level.is_of_events() {
            return events::matched(gold_side, run, rules);
        }
        let mut gold = gold_side.claims(level, rules, gold_side);
        let mut predicted = run.claims(level, rules, gold_side);
        take_repeats(&mut gold, |_| {});
        if !rules.empty_documents.counts() {
            predicted.retain(|claim| match rules.quirks.empty_by_label {
                true => (gold.binary_search_by_key(&claim.label, |gold| gold.label)).is_ok(),
                false => !gold.is_empty(),
            });
        }
        let has_rows_of_types = !level.is_of_relations() && !level.is_of_single_attributes();
        if rules.quirks.is_distemist && rules.match_type && has_rows_of_types {
            let in_gold = gold_side.collection.entity_types.scored().len();
            predicted.retain(|claim| (claim.label as usize) < in_gold);
        }
        // Many mentions of a concept are no repeat of anything.
        let counts_repeats = rules.duplicates == Duplicates::Count && level != MatchLevel::Concepts;
        let mut repeats = Vec::new();
        take_repeats(&mut predicted, |it| {
            repeats.extend(counts_repeats.then(|| it.clone()))
        });

        let mut partners = same_claims(&gold, &predicted);
        let overlaps = (level.is_lenient()).then(|| Overlaps::new(&gold, &predicted, rules));
        if let Some(overlaps) = &overlaps {
            overlaps.pair(rules.overlap, &mut partners);
        }
        let mut matched = Self::paired(gold, predicted, partners);
        if let Some(overlaps) = overlaps
            && matches!(rules.overlap, Overlap::Any | Overlap::EachPair)
        {
            overlaps.mark(&mut matched.is_found, &mut matched.is_right);
            if rules.overlap == Overlap::EachPair {
                matched.pair_counts = overlaps.pair_counts();
            }
        }
        if level.has_ids() && level != MatchLevel::Concepts && !rules.misplaced_codes.counts() {
            matched.drop_misplaced_codes();
        }
        matched.add_repeats(repeats, rules);
        matched
    }

    /// Where a claim is right only with a partner of its own.
    pub fn paired(
        gold: Vec<Claim<'a>>,
        predicted: Vec<Claim<'a>>,
        partners: Vec<Option<usize>>,
    ) -> Self {
        let mut is_right = vec![false; predicted.len()];
        for &partner in partners.iter().flatten() {
            is_right[partner] = true;
        }
        Self {
            is_found: partners.iter().map(Option::is_some).collect(),
            is_right,
            gold,
            predicted,
            partners,
            pair_counts: Vec::new(),
        }
    }

    /// Makes repeated predictions false positives, if the rules say so.
    pub fn add_repeats(&mut self, repeats: Vec<Claim<'a>>, rules: &MatchRules) {
        if rules.duplicates == Duplicates::Count {
            self.predicted.extend(repeats);
            self.is_right.resize(self.predicted.len(), false);
        }
    }

    /// Each claim's row of the measure's table, and what it adds there.
    pub fn tallies(&self) -> impl Iterator<Item = (u32, Tally)> {
        let gold = self.gold.iter().zip(&self.is_found).enumerate();
        let gold = gold.map(|(at, (claim, &is_found))| {
            // Each pair after the first is one more true positive.
            let more = self
                .pair_counts
                .get(at)
                .map_or(0, |it| it.saturating_sub(1));
            let pairs = u64::from(is_found) + more;
            match self.pair_counts.is_empty() {
                true => (claim.label, [1, pairs, 0, 0].into()),
                false => (claim.label, [1 + more, pairs, pairs, pairs].into()),
            }
        });
        let predicted = self.predicted.iter().zip(&self.is_right);
        // Where pairs count, the right predictions came with the gold that they overlap.
        let predicted = predicted.filter(|&(_, &right)| !right || self.pair_counts.is_empty());
        gold.chain(predicted.map(|(claim, &right)| (claim.label, [0, 0, 1, right.into()].into())))
    }

    /// Each missed gold mention excuses one wrong prediction with its type and codes.
    fn drop_misplaced_codes(&mut self) {
        let mut missed = HashMap::<_, u32>::default();
        for (claim, _) in self.gold.iter().zip(&self.is_found).filter(|it| !it.1) {
            *missed.entry(claim.class()).or_default() += 1;
        }
        let predicted = std::mem::take(&mut self.predicted);
        let mut places = Vec::with_capacity(predicted.len());
        for (claim, is_right) in predicted
            .into_iter()
            .zip(std::mem::take(&mut self.is_right))
        {
            places.push(self.predicted.len());
            match missed.get_mut(&claim.class()) {
                Some(left @ 1..) if !is_right => *left -= 1,
                _ => {
                    self.predicted.push(claim);
                    self.is_right.push(is_right);
                }
            }
        }
        for partner in self.partners.iter_mut().flatten() {
            *partner = places[*partner];
        }
    }
}

/// Both are sorted. A claim with no text agrees with any.
fn same_claims(gold: &[Claim<'_>], predicted: &[Claim<'_>]) -> Vec<Option<usize>> {
    let mut partners = vec![None; gold.len()];
    let mut is_taken = vec![false; predicted.len()];
    let has_texts = gold.iter().chain(predicted).any(|it| it.text.is_some());
    for is_lenient in [false, true].into_iter().take(1 + usize::from(has_texts)) {
        let mut first = 0;
        for (claim, partner) in gold
            .iter()
            .zip(&mut partners)
            .filter(|(_, at)| at.is_none())
        {
            while predicted
                .get(first)
                .is_some_and(|other| is_taken[first] || other.compare(claim).is_lt())
            {
                first += 1;
            }
            let mut same =
                (first..predicted.len()).take_while(|&at| predicted[at].compare(claim).is_eq());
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
