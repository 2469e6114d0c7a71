//! What a clause is about, and whether that is plain enough to split it.

use crate::kinds::doclens::text::grammar::Word;

pub(super) const MAX_SUBJECT_WORDS: usize = 3;
const PEOPLE: &str = "patient pt infant baby mother father parents brother brothers sister sisters siblings son daughter \
    grandmother grandfather aunt uncle wife husband";
const FINDINGS: &str = "shows showed reveals revealed demonstrates demonstrated include includes";

/// All that comes before a verb but its adverbs, if that is plainly a subject.
pub(super) fn subject<'s, 'a>(mut words: &'s [Word<'a>]) -> Option<&'s [Word<'a>]> {
    while let [rest @ .., last] = words
        && last.is_adverb()
    {
        words = rest;
    }
    let last_part = words.rsplit(Word::has_comma).next()?;
    let starts_otherwise = last_part.first().is_some_and(Word::is_preposition);
    let is_interrupted =
        last_part.len() < words.len() && !(words[0].is_preposition() || words[0].is_adverb());
    let is_short = last_part.len() <= MAX_SUBJECT_WORDS && !words.iter().any(Word::is_subordinator);
    (is_short && !starts_otherwise && !is_interrupted).then_some(words)
}

/// Whether a clause is a bare list, is about a person, or reports findings. Lists in other prose are too often misread.
pub(super) fn is_plain(clause: &[Word<'_>], verb: Option<usize>) -> bool {
    let Some(verb) = verb else {
        // Either may be a verb that is not recognised.
        let is_verb_like = |pair: &[Word<'_>]| {
            pair[0].is_past() && (pair[1].is_determiner() || pair[1].is_preposition())
                || pair[1].is("a an the")
                    && !(pair[0].is_preposition() || pair[0].has_comma() || pair[0].is("and or"))
        };
        let starts_as_list = clause
            .first()
            .is_some_and(|word| !word.is_preposition() && !word.is("the"));
        return starts_as_list && !clause.windows(2).any(is_verb_like);
    };
    let is_finding = clause[verb].is(FINDINGS)
        || clause[verb].is_copula()
            && clause
                .get(verb + 2)
                .is_some_and(|word| word.is("for") || word.has_comma());
    subject(&clause[..verb]).is_some_and(|subject| is_finding || is_person(subject))
}

/// Notes leave the subject out where it is the patient.
pub(super) fn is_person(subject: &[Word<'_>]) -> bool {
    subject
        .last()
        .is_none_or(|word| word.is_pronoun() || word.is(PEOPLE))
        || subject.iter().any(|word| word.is("mr mrs ms patient's"))
}
