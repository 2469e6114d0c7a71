//! Splits a sentence into single facts, with no model.
//!
//! A wrong split states something that the text does not, so a sentence whose structure is in doubt stays whole.

mod clauses;
mod lists;
mod subjects;
#[cfg(test)]
mod tests;

use self::clauses::{clauses, with_additions};
use self::lists::items;
use crate::kinds::doclens::text::grammar::{Word, first_verb, words};

/// A longer sentence is left whole, since each fact repeats a part of it.
const MAX_WORDS: usize = 100;
const MAX_LABEL_WORDS: usize = 4;

type Phrase<'a> = Vec<Word<'a>>;

pub fn facts(sentence: &str) -> Vec<String> {
    let all = words(sentence);
    // A condition or a source holds for the whole sentence. A lone mark is part of a quotation or an aside.
    let binds = |word: &Word<'_>| {
        word.is("if unless whether either according say says said")
            || word.is("` `` ' '' - -- – —")
            || word.text == ","
    };
    if all.len() > MAX_WORDS || all.iter().any(binds) {
        return vec![sentence.to_owned()];
    }
    let colon = all
        .iter()
        .take(MAX_LABEL_WORDS)
        .position(|word| word.text.ends_with(':'));
    let (label, rest) = all.split_at(colon.map_or(0, |colon| colon + 1));
    // A negation before a semicolon may govern a list that goes on after it.
    let is_list = rest.iter().any(Word::is_negation)
        && rest
            .split_inclusive(ends_part)
            .skip(1)
            .any(|part| first_verb(part).is_none() && !part.iter().any(Word::is_negation));
    if is_list {
        return vec![sentence.to_owned()];
    }
    let parts = rest.split_inclusive(ends_part);
    let clauses = parts.flat_map(clauses).flat_map(with_additions);
    let found: Vec<_> = clauses
        .flat_map(|clause| items(&clause).unwrap_or(vec![clause]))
        .collect();
    match found.len() {
        0 | 1 => vec![sentence.to_owned()],
        _ => found
            .iter()
            .map(|fact| written(&[label, fact].concat()))
            .collect(),
    }
}

fn ends_part(word: &Word<'_>) -> bool {
    word.text.ends_with(';')
}

fn written(words: &[Word<'_>]) -> String {
    let each = words
        .iter()
        .enumerate()
        .map(|(place, word)| match place + 2 < words.len() {
            true => word.text,
            false => word.text.trim_end_matches(','),
        });
    let text = each.collect::<Vec<_>>().join(" ");
    let mut letters = text.trim_end_matches([',', ';', '.', ' ']).chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).chain(['.']).collect()
}
