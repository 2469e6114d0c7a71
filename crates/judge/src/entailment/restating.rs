//! Restates the shorthand of clinical notes in the plain English that the model was trained on.

use std::collections::BTreeSet;

use goldboard_scoring::kinds::doclens::text::facts::facts;
use goldboard_scoring::kinds::doclens::text::grammar::{Word, first_verb, words};
use goldboard_scoring::kinds::doclens::text::sections::topic_of;

use crate::entailment::abbreviations::spelled_out;
use crate::entailment::evidence::stem;

/// A claim with more words of content than this is prose, which the model reads well as it is.
const MAX_CONTENT_WORDS: usize = 6;
const MAX_LABEL_WORDS: usize = 3;
const FUNCTION_WORDS: &str = "the a an of to in on at and or is are was were has have had he she his her him patient s for with \
    that this it be been as by any there no not does did do also but from";
const NUMBERS: [&str; 12] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve",
];
/// Each is a whole section that has nothing to report.
const NIL: &str = "none nil negative noncontributory non-contributory unremarkable nothing";

/// A sentence in plain English, with the words that tell it from others.
pub(super) struct Restated {
    pub text: String,
    content: BTreeSet<String>,
    has_negation: bool,
}

impl Restated {
    pub fn new(sentence: &str) -> Self {
        let text = restated(sentence);
        let lower = text.to_lowercase();
        let pieces = lower
            .split(|c: char| !c.is_alphanumeric() && c != '.')
            .map(|piece| piece.trim_matches('.'));
        // "10mg" is two words.
        let parts = pieces.flat_map(|piece| {
            <[&str; 2]>::from(piece.split_at(piece.find(char::is_alphabetic).unwrap_or(0)))
        });
        let content = parts.filter(|part| !part.is_empty() && !Word::new(part).is(FUNCTION_WORDS));
        let content = content.map(
            |part| match NUMBERS.iter().position(|number| *number == part) {
                Some(place) => (place + 1).to_string(),
                None => stem(part),
            },
        );
        Self {
            content: content.collect(),
            has_negation: words(&text).iter().any(Word::is_negation),
            text,
        }
    }

    pub fn is_short(&self) -> bool {
        self.content.len() <= MAX_CONTENT_WORDS
    }

    /// Whether a sentence has all this claim's words, and may yet say the opposite or speak of somebody else.
    pub fn may_be_misread_in(&self, sentence: &Self) -> bool {
        let is_of_family = |it: &Self| it.content.contains(&stem("relative"));
        self.content.is_subset(&sentence.content)
            && (self.has_negation != sentence.has_negation
                || is_of_family(self) != is_of_family(sentence))
    }

    /// The place of the sentence that has most of this claim's words, if that has all its numbers and sides.
    pub fn nearest(&self, sentences: &[Self]) -> Option<usize> {
        let shared = |sentence: &Self| self.content.intersection(&sentence.content).count();
        let candidates = sentences
            .iter()
            .enumerate()
            .filter(|(_, sentence)| shared(sentence) > 0);
        let (place, best) = candidates.min_by_key(|(_, sentence)| {
            (
                usize::MAX - shared(sentence),
                self.may_be_misread_in(sentence),
                sentence.text.len(),
            )
        })?;
        let must_match = |word: &String| {
            word.starts_with(|c: char| c.is_ascii_digit())
                || ["left", "right", "bilateral"].map(stem).contains(word)
        };
        (!self.content.difference(&best.content).any(must_match)).then_some(place)
    }
}

/// Whether one of the two says only that there is nothing to report, and the other says no more than that.
pub(super) fn both_report_nothing(premise: &[&str], claim: &str) -> bool {
    let denies = |sentence: &str| {
        facts(sentence)
            .iter()
            .all(|fact| is_denial(&words(&spelled_out(fact))))
    };
    if premise.is_empty() {
        false
    } else if is_nil(claim) {
        premise
            .iter()
            .all(|sentence| is_nil(sentence) || denies(sentence))
            || premise.iter().any(|sentence| is_nil(sentence))
    } else {
        // A denial of one named thing says more than "None." does.
        let spelled = spelled_out(claim);
        let claim = words(&spelled);
        let is_blanket = |pair: &[Word<'_>]| {
            pair[0].is("no any") && pair[1].is("known significant previous prior past other")
        };
        is_denial(&claim)
            && claim.windows(2).any(is_blanket)
            && premise.iter().all(|sentence| is_nil(sentence))
    }
}

fn is_nil(sentence: &str) -> bool {
    let words = words(sentence);
    let mut content = words
        .iter()
        .filter(|word| !word.is_adverb() && !word.is("otherwise all"));
    content.next().is_some_and(|word| word.is(NIL)) && content.next().is_none()
}

/// Whether its negation governs all that it says.
fn is_denial(words: &[Word<'_>]) -> bool {
    let negation = words.iter().position(Word::is_negation);
    let latest = first_verb(words).map_or(0, |verb| verb + 1);
    negation.is_some_and(|place| place <= latest)
        && !words
            .iter()
            .any(|word| word.is("but except than besides apart"))
}

fn restated(sentence: &str) -> String {
    let spelled = spelled_out(sentence);
    let all = words(&spelled);
    let colon = all
        .iter()
        .take(MAX_LABEL_WORDS)
        .position(|word| word.text.ends_with(':'));
    let (label, rest) = all.split_at(colon.map_or(0, |colon| colon + 1));
    let label = joined(label);
    let plain = without_frames(without_source(rest));
    let is_negated = plain.first().is_some_and(Word::is_negation);
    let family = plain
        .windows(3)
        .position(|it| it[0].is("family") && it[1].is("history") && it[2].is("of"));
    if let Some(place) = family {
        let who = if plain[..place].iter().any(Word::is_negation) {
            "No"
        } else {
            "A"
        };
        return format!("{who} relative has {}", joined(&plain[place + 3..]));
    }
    let start = match (first_verb(&plain), topic_of(&label)) {
        (None, Some("Allergies")) if !is_negated => "The patient is allergic to",
        (None, Some("Medications")) if !is_negated => "The patient takes",
        (None, Some("Family history")) if !is_negated => "A relative has",
        _ if !label.is_empty() => return format!("{label} {}", joined(&plain)),
        (None, _) => "The patient has",
        (Some(0), _) => "The patient",
        _ => return joined(&plain),
    };
    let mut text = joined(&plain);
    // A capital that is followed by another belongs to an acronym.
    if let Some(first) = text
        .get(..1)
        .filter(|_| text[1..].starts_with(char::is_lowercase))
    {
        text = first.to_lowercase() + &text[1..];
    }
    format!("{start} {text}")
}

/// Drops "The patient states that" before a clause.
fn without_source<'s, 'a>(words: &'s [Word<'a>]) -> &'s [Word<'a>] {
    let verb = first_verb(words).filter(|&verb| {
        words[verb].is("states stated reports reported says said notes noted")
            && words[..verb]
                .iter()
                .all(|word| word.is("the patient he she also"))
    });
    let rest = verb.map_or(words, |verb| &words[verb + 1..]);
    let rest = rest.strip_prefix(&[Word::new("that")]).unwrap_or(rest);
    match rest.first() {
        Some(word) if word.is_pronoun() || word.is("his her the") => rest,
        _ => words,
    }
}

/// Drops "a history of" and "significant for", and writes each kind of denial with "no".
fn without_frames<'a>(mut words: &[Word<'a>]) -> Vec<Word<'a>> {
    let mut plain: Vec<Word<'a>> = Vec::new();
    loop {
        words = match words {
            [] => return plain,
            [history, of, rest @ ..]
                if history.is("history")
                    && of.is("of")
                    && !plain.iter().any(|word| word.is("family familial")) =>
            {
                while plain.pop_if(|word| word.is("a an any significant past prior previous medical surgical long longstanding known")).is_some() {}
                rest
            }
            [frame, of, rest @ ..]
                if plain.is_empty()
                    && frame.is("significant positive remarkable notable")
                    && of.is("for") =>
            {
                rest
            }
            [negative, of, rest @ ..] if negative.is("negative") && of.is("for") => {
                plain.push(Word::new("no"));
                rest
            }
            [denies, next, rest @ ..]
                if denies.is("denies denied") && !next.is("that being having") =>
            {
                plain.extend(["has", "no"].map(Word::new));
                if next.is("any") { rest } else { &words[1..] }
            }
            [word, rest @ ..] => {
                plain.push(word.clone());
                rest
            }
        };
    }
}

fn joined(words: &[Word<'_>]) -> String {
    Vec::from_iter(words.iter().map(|word| word.text)).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shorthand_becomes_a_plain_statement() {
        for (short, plain) in [
            ("Gout.", "The patient has gout."),
            (
                "Hx of HTN/CAD.",
                "The patient has hypertension/coronary artery disease.",
            ),
            ("She has a long history of gout.", "She has gout."),
            ("Family history of gout.", "A relative has gout."),
            ("Denies any numbness.", "The patient has no numbness."),
            ("Negative for rash.", "The patient has no rash."),
            ("He states that he fell.", "he fell."),
            ("Allergies: Latex", "The patient is allergic to latex"),
            ("Left knee: denies pain.", "Left knee: has no pain."),
            ("É", "The patient has É"),
        ] {
            assert_eq!(restated(short), plain);
        }
    }

    #[test]
    fn a_sentence_that_lacks_a_number_or_a_side_is_no_evidence() {
        let sentences =
            ["Aspirin 81mg.", "Pain in the left knee.", "Two stents."].map(Restated::new);
        let nearest = |claim| Restated::new(claim).nearest(&sentences);
        assert_eq!(
            ["Aspirin 81 mg.", "Left knee pain.", "2 stents."].map(nearest),
            [0, 1, 2].map(Some)
        );
        assert_eq!(
            ["Aspirin 8.1 mg.", "Right knee pain.", "Gout."].map(nearest),
            [None; 3]
        );
    }

    #[test]
    fn a_denial_or_a_relative_casts_doubt_unless_another_sentence_agrees() {
        let claim = Restated::new("Gout.");
        let sentences = [
            "Denies gout.",
            "FHx of gout.",
            "She has had gout for years.",
        ]
        .map(Restated::new);
        assert_eq!(
            sentences.each_ref().map(|it| claim.may_be_misread_in(it)),
            [true, true, false]
        );
        assert_eq!(claim.nearest(&sentences), Some(2));
    }

    #[test]
    fn nothing_to_report_agrees_only_with_denials() {
        assert!(both_report_nothing(&["NKDA."], "None."));
        assert!(both_report_nothing(
            &["Noncontributory."],
            "No prior operations."
        ));
        assert!(!both_report_nothing(&["None."], "No chest pain."));
        assert!(!both_report_nothing(
            &["None.", "Latex."],
            "No known allergies."
        ));
        assert!(!both_report_nothing(
            &["Latex allergy with no rash."],
            "None."
        ));
        assert!(!both_report_nothing(&[], "None."));
    }
}
