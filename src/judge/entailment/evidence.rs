//! Chooses the passages of a premise that a claim is tested against.
//!
//! These models were trained on short premises, and judge a claim far better against the few
//! sentences that bear on it than against a page.

use std::collections::{BTreeMap, BTreeSet};

/// How many sentences each passage has, at most.
const PASSAGES: [usize; 3] = [1, 2, 4];
/// What a word is still worth once a chosen sentence has it.
const COVERED: f64 = 0.2;
/// Words are compared by their first letters, which joins most forms of a word.
const STEM: usize = 5;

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

    /// Ever larger passages, each within `room`, where a sentence takes up its `size`.
    pub fn passages(
        &self,
        claim: &str,
        size: impl Fn(usize) -> usize,
        mut room: usize,
    ) -> Vec<Passage> {
        // The rarer a term is in the premise, the more it tells.
        let count = self.terms.len();
        let mut worth: BTreeMap<String, f64> = BTreeMap::new();
        for term in terms(claim) {
            let holders = self
                .terms
                .iter()
                .filter(|terms| terms.contains(&term))
                .count();
            if holders > 0 {
                worth.insert(term, (count as f64 / holders as f64).ln_1p());
            }
        }
        let mut chosen: Vec<usize> = Vec::new();
        while chosen.len() < PASSAGES[PASSAGES.len() - 1] {
            let gain = |sentence: usize| -> f64 {
                let held = worth
                    .iter()
                    .filter(|(term, _)| self.terms[sentence].contains(*term));
                held.fold(0.0, |sum, (_, worth)| sum + worth)
            };
            let open = (0..count)
                .filter(|&sentence| !chosen.contains(&sentence) && size(sentence) <= room);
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
        let mut passages: Vec<Passage> = Vec::new();
        for length in PASSAGES {
            let mut sentences = chosen[..length.min(chosen.len())].to_vec();
            sentences.sort_unstable();
            let weight = 1.0 / PASSAGES.len() as f64;
            match passages.last_mut() {
                Some(last) if last.sentences == sentences => last.weight += weight,
                _ => passages.push(Passage { sentences, weight }),
            }
        }
        passages
    }
}

fn terms(text: &str) -> BTreeSet<String> {
    let lower = text.to_lowercase();
    let words = lower
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let stems: Vec<String> = words
        .map(|word| match word.chars().all(char::is_alphabetic) {
            true => word.chars().take(STEM).collect(),
            false => word.to_owned(),
        })
        .collect();
    let pairs: Vec<_> = stems.windows(2).map(|pair| pair.join(" ")).collect();
    stems.into_iter().chain(pairs).collect()
}
