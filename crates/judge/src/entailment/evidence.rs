//! Chooses the passages of a premise that a claim is tested against.
//!
//! These models were trained on short premises, and judge a claim far better against the few
//! sentences that bear on it than against a page.

use std::collections::{BTreeMap, BTreeSet};

/// How many sentences each passage has, at most.
const PASSAGES: [usize; 3] = [1, 2, 4];
/// A premise of up to this many tokens is itself the largest passage.
const SHORT_PREMISE: usize = 160;
/// What a word is still worth once a chosen sentence has it.
const COVERED: f64 = 0.2;
/// Words are compared by their first letters, which joins most forms of a word.
const STEM: usize = 5;

type Worth = BTreeMap<String, f64>;

/// The words and word pairs of each sentence of a premise.
pub(super) struct Index {
    terms: Vec<BTreeSet<String>>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Passage {
    /// In the order of the text.
    pub sentences: Vec<usize>,
    /// Its share in the claim's probability.
    pub weight: f64,
}

impl Index {
    pub fn new<'a>(sentences: impl Iterator<Item = &'a str>) -> Self {
        Self {
            terms: sentences.map(terms).collect(),
        }
    }

    /// Ever larger passages, each within `room` tokens, where a sentence takes up its `size`.
    ///
    /// A passage weighs the square of how much of the claim's wording it has. So a claim that draws
    /// on several sentences is not outvoted by passages too small to hold it.
    pub fn passages(
        &self,
        claim: &str,
        size: impl Fn(usize) -> usize,
        room: usize,
    ) -> Vec<Passage> {
        // Given no premise, the model would guess from the claim alone.
        if self.terms.is_empty() {
            return Vec::new();
        }
        let all = || 0..self.terms.len();
        let worth = self.worth(claim);
        let chosen = self.choose(worth.clone(), &size, room);
        let mut selections = PASSAGES.map(|length| chosen[..length.min(chosen.len())].to_vec());
        if all().map(&size).sum::<usize>() <= SHORT_PREMISE.min(room) {
            selections[PASSAGES.len() - 1] = all().collect();
        }
        let weights = selections.each_ref().map(|sentences| {
            let has = |term: &String| sentences.iter().any(|&one| self.terms[one].contains(term));
            let words = worth
                .iter()
                .filter(|(term, _)| !term.contains(' ') && has(term));
            words.map(|(_, worth)| worth).sum::<f64>().powi(2) + f64::EPSILON
        });
        let mut passages: Vec<Passage> = Vec::new();
        for (mut sentences, weight) in selections.into_iter().zip(weights) {
            sentences.sort_unstable();
            let weight = weight / weights.iter().sum::<f64>();
            match passages.last_mut() {
                Some(last) if last.sentences == sentences => last.weight += weight,
                _ => passages.push(Passage { sentences, weight }),
            }
        }
        passages
    }

    /// The claim's terms that the premise has. The rarer one is there, the more it tells.
    fn worth(&self, claim: &str) -> Worth {
        let worth = terms(claim).into_iter().filter_map(|term| {
            let holders = self
                .terms
                .iter()
                .filter(|terms| terms.contains(&term))
                .count();
            (holders > 0).then(|| (term, (self.terms.len() as f64 / holders as f64).ln_1p()))
        });
        worth.collect()
    }

    /// Each next sentence is the one that adds most to those before it, or the first of several.
    fn choose(
        &self,
        mut worth: Worth,
        size: impl Fn(usize) -> usize,
        mut room: usize,
    ) -> Vec<usize> {
        let mut chosen = Vec::new();
        while chosen.len() < PASSAGES[PASSAGES.len() - 1] {
            let gain = |sentence: usize| {
                let held = worth
                    .iter()
                    .filter(|(term, _)| self.terms[sentence].contains(*term));
                held.fold(0.0_f64, |sum, (_, worth)| sum + worth)
            };
            let open =
                (0..self.terms.len()).filter(|&one| !chosen.contains(&one) && size(one) <= room);
            let gains = open.map(|sentence| (gain(sentence), sentence));
            let Some((_, best)) = gains.min_by(|a, b| b.0.total_cmp(&a.0)) else {
                break;
            };
            let covered = worth
                .iter_mut()
                .filter(|(term, _)| self.terms[best].contains(*term));
            covered.for_each(|(_, worth)| *worth *= COVERED);
            room -= size(best);
            chosen.push(best);
        }
        chosen
    }
}

pub(super) fn stem(word: &str) -> String {
    match word.chars().all(char::is_alphabetic) {
        true => word.chars().take(STEM).collect(),
        false => word.to_owned(),
    }
}

fn terms(text: &str) -> BTreeSet<String> {
    let lower = text.to_lowercase();
    let words = lower
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let stems: Vec<String> = words.map(stem).collect();
    let pairs: Vec<_> = stems.windows(2).map(|pair| pair.join(" ")).collect();
    stems.into_iter().chain(pairs).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTE: [&str; 6] = [
        "Lungs clear.",
        "Knee swelling.",
        "Takes aspirin.",
        "Smokes.",
        "Coughing.",
        "Fever.",
    ];

    fn passages(claim: &str, size: usize, room: usize) -> (Vec<Vec<usize>>, Vec<f64>) {
        let passages = Index::new(NOTE.into_iter()).passages(claim, |_| size, room);
        let percent = |weight: f64| (weight * 100.0).round();
        passages
            .into_iter()
            .map(|one| (one.sentences, percent(one.weight)))
            .unzip()
    }

    #[test]
    fn the_passage_that_holds_a_whole_claim_outweighs_the_others() {
        let (sentences, weights) = passages("Fever, coughs, smoker.", 50, 500);
        assert_eq!(sentences, [vec![3], vec![3, 4], vec![0, 3, 4, 5]]);
        assert_eq!(weights, [7.0, 29.0, 64.0]);
    }

    #[test]
    fn a_short_premise_is_read_whole_and_none_overflows() {
        assert_eq!(passages("Pyrexia.", 10, 500).0[2], [0, 1, 2, 3, 4, 5]);
        assert_eq!(passages("Fever.", 200, 399), (vec![vec![5]], vec![100.0]));
    }
}
