//! When two short answers are the same.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::f1;
use crate::input::composed;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Normalization {
    /// Only white space and the form of accents.
    None,
    /// Those, and case.
    #[default]
    Case,
    /// Those, and ASCII's punctuation and the English articles.
    Squad,
}

impl Normalization {
    pub fn of(self, answer: &str) -> String {
        let text = match self {
            Self::None => composed(answer).into_owned(),
            Self::Case => composed(answer).to_lowercase(),
            Self::Squad => composed(answer)
                .to_lowercase()
                .replace(|it: char| it.is_ascii_punctuation(), ""),
        };
        let is_kept = |word: &&str| !matches!((self, *word), (Self::Squad, "a" | "an" | "the"));
        Vec::from_iter(text.split_whitespace().filter(is_kept)).join(" ")
    }
}

/// SQuAD's F1 of an answer's words with those of the nearest `right` one.
pub(crate) fn token_f1<'a>(answer: &str, right: impl Iterator<Item = &'a str>) -> f64 {
    fn counted(text: &str) -> HashMap<&str, usize> {
        let mut counts = HashMap::default();
        text.split_whitespace()
            .for_each(|word| *counts.entry(word).or_default() += 1);
        counts
    }
    let answer = Normalization::Squad.of(answer);
    let (own, length) = (counted(&answer), answer.split_whitespace().count());
    let scores = right
        .map(|right| Normalization::Squad.of(right))
        .map(|right| {
            let theirs = counted(&right);
            let common = theirs
                .iter()
                .map(|(word, &count)| count.min(own.get(word).copied().unwrap_or(0)));
            // The answer "A" has no words left.
            if right == answer {
                1.0
            } else {
                f1(common.sum(), [length, theirs.values().sum()])
            }
        });
    scores.fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    #[test]
    fn articles_and_punctuation_are_no_words() {
        assert_eq!(
            super::token_f1("The marsh kinase.", ["kinase 4", "a reed"].into_iter()),
            0.5
        );
    }
}
