//! Splits text into sentences.

use std::borrow::Cow;

use crate::kinds::doclens::text::citations::{mark, number, stripped};
use crate::kinds::doclens::text::grammar::{first_verb, words};
use crate::kinds::doclens::text::sections::{is_heading, topic_of};
use crate::rules::Rules;

/// Abbreviations that never end a sentence.
const TITLES: [&str; 12] = [
    "dr", "mr", "mrs", "ms", "prof", "st", "vs", "e.g", "i.e", "cf", "approx", "fig",
];
/// Abbreviations that end one only if a capital follows, as do those with a stop inside.
const ABBREVIATIONS: [&str; 16] = [
    "etc", "no", "jr", "sr", "inc", "al", "mg", "ml", "cm", "mm", "oz", "lb", "lbs", "pt", "tab",
    "min",
];

/// The statements of a text, each with its own citations. Lines and list items are boundaries;
/// headings, bullets and list numbers are left out.
pub fn sentences(text: &str) -> Vec<&str> {
    let each = sentences_and_headings(text);
    each.filter_map(|(sentence, is_heading)| (!is_heading).then_some(sentence))
        .collect()
}

/// [`sentences`], where one with no verb gets the heading that gives it its meaning, as in "Allergies: Latex".
pub fn statements(text: &str) -> Vec<Cow<'_, str>> {
    let (mut found, mut topic) = (Vec::new(), None);
    for (sentence, is_heading) in sentences_and_headings(text) {
        let has_label =
            sentence.contains(':') || sentence.len() > 8 && !sentence.contains(char::is_lowercase);
        if is_heading || has_label {
            topic = topic_of(sentence.split(':').next().unwrap_or_default());
        }
        match topic {
            _ if is_heading => {}
            Some(topic) if !has_label && first_verb(&words(sentence)).is_none() => {
                found.push(format!("{topic}: {sentence}").into());
            }
            _ => found.push(sentence.into()),
        }
    }
    found
}

fn sentences_and_headings(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let all = blocks(text).flat_map(|block| split(without_bullet(block), true));
    all.filter_map(|sentence| {
        let bare = stripped(sentence, Rules::Exact);
        bare.contains(char::is_alphanumeric)
            .then(|| (sentence, is_heading(&bare)))
    })
}

/// Like NLTK's Punkt: line breaks are no boundaries, and a citation after a full stop starts the
/// next sentence. Punkt's learned abbreviations are not reproduced.
pub fn like_punkt(text: &str) -> Vec<&str> {
    split(text, false)
}

/// The original's `citation` method: a cut after each run of brackets, digits and plus signs.
pub fn up_to_each_number(text: &str) -> Vec<&str> {
    let is_mark = |c: char| c.is_ascii_digit() || "[]+".contains(c);
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some(start) = rest.find(is_mark) {
        let after = rest[start..].trim_start_matches(is_mark);
        pieces.push(&rest[..rest.len() - after.len()]);
        rest = after;
    }
    pieces
}

/// Lines, with those joined that were only wrapped, or that hold nothing but citations.
fn blocks(text: &str) -> impl Iterator<Item = &str> {
    let mut starts = vec![0];
    let (mut offset, mut is_open) = (0, false);
    for whole in text.split_inclusive(['\n', '\r']) {
        let line = whole.trim();
        let only_cites = !line.is_empty() && after_citations(line).is_empty();
        let is_crlf_end = whole == "\n" && text[..offset].ends_with('\r');
        if !is_crlf_end {
            if !(only_cites || is_open && line.starts_with(char::is_lowercase)) {
                starts.push(offset);
            }
            is_open =
                line.ends_with(|c: char| c.is_alphanumeric() || c == ',') && !is_heading(line);
        }
        offset += whole.len();
    }
    starts.push(text.len());
    (1..starts.len()).map(move |end| &text[starts[end - 1]..starts[end]])
}

fn without_bullet(line: &str) -> &str {
    let line = line.trim_start();
    let after = match number(line) {
        Some((..100, rest)) => rest.strip_prefix(['.', ')']),
        _ => line.strip_prefix(['-', '*', '•', '–', '·']),
    };
    after
        .filter(|rest| rest.starts_with(char::is_whitespace))
        .unwrap_or(line)
}

fn split(text: &str, keep_citations: bool) -> Vec<&str> {
    let mut found = Vec::new();
    let (mut start, mut last_stop) = (0, None);
    for (stop, sign) in text.match_indices(['.', '?', '!']) {
        let is_first = last_stop.replace(stop).is_none_or(|last| last < start);
        if stop < start {
            continue;
        }
        let mut rest = text[stop + 1..].trim_start_matches(['"', '\'', ')', '”', '’']);
        if !rest.starts_with(|c: char| c.is_whitespace() || c == '[') {
            continue;
        }
        if keep_citations {
            rest = after_citations(rest);
        }
        let before = &text[start..stop];
        let is_list_number =
            keep_citations && is_first && matches!(number(before.trim()), Some((..100, "")));
        if is_list_number {
            start = stop + 1;
        } else if sign != "." || ends_sentence(before, rest.trim_start()) {
            let end = text.len() - rest.len();
            found.push(text[start..end].trim());
            start = end;
        }
    }
    found.push(text[start..].trim());
    found.retain(|sentence| !sentence.is_empty());
    found
}

fn after_citations(mut text: &str) -> &str {
    while let Some((length, _)) = mark(text.trim_start()) {
        text = &text.trim_start()[length..];
    }
    text
}

fn ends_sentence(before: &str, after: &str) -> bool {
    let word = before
        .rsplit(|c: char| c.is_whitespace() || "([\"'".contains(c))
        .next()
        .unwrap_or_default();
    let is_among = |list: &[&str]| list.iter().any(|known| known.eq_ignore_ascii_case(word));
    // "MS" is a diagnosis, and "Ms" a title.
    let is_acronym = word.len() > 1 && word.chars().all(char::is_uppercase);
    if is_among(&TITLES) && !is_acronym {
        return false;
    }
    let is_initial = word.len() == 1 && word.starts_with(char::is_alphabetic);
    let is_doubtful = is_initial || word.contains('.') || is_among(&ABBREVIATIONS);
    !is_doubtful || !after.starts_with(|c: char| c.is_lowercase() || c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_keeps_the_citations_after_its_full_stop() {
        let text = "Knee pain. [1] No fever.[2][3, 4] Rest [5].\n[6]\nCall us";
        let expected = [
            "Knee pain. [1]",
            "No fever.[2][3, 4]",
            "Rest [5].\n[6]",
            "Call us",
        ];
        assert_eq!(sentences(text), expected);
    }

    #[test]
    fn headings_and_bullets_are_no_statements() {
        let text = "**PLAN**\r\n1. Rest the\r\nknee\r\n• Ice it\n\n---\n-5 degrees. 2. No edema.";
        let expected = ["Rest the\r\nknee", "Ice it", "-5 degrees.", "No edema."];
        assert_eq!(sentences(text), expected);
    }

    #[test]
    fn a_fragment_gets_the_heading_that_gives_it_meaning() {
        let text = "ALLERGIES\n- Latex\nShe carries a pen.\nCurrent medications: Aspirin. Insulin.\nPLAN\nRest.";
        let expected = [
            "Allergies: Latex",
            "She carries a pen.",
            "Current medications: Aspirin.",
            "Medications: Insulin.",
            "Rest.",
        ];
        assert_eq!(statements(text), expected);
    }

    #[test]
    fn abbreviations_and_decimals_end_no_sentence() {
        let text = "Dr. Ng saw Ms. Li for MS. Take 2.5 mg p.o. b.i.d. for E. coli. ok ? yes";
        let expected = [
            "Dr. Ng saw Ms. Li for MS.",
            "Take 2.5 mg p.o. b.i.d. for E. coli.",
            "ok ?",
            "yes",
        ];
        assert_eq!(sentences(text), expected);
    }

    #[test]
    fn the_originals_methods_keep_their_quirks() {
        assert_eq!(
            like_punkt("PLAN\nKnee pain. [1] No fever. [2]"),
            ["PLAN\nKnee pain.", "[1] No fever.", "[2]"]
        );
        assert_eq!(
            up_to_each_number("1. Nodule of 5 mm. [0] 2. No edema. [1] Call us."),
            ["1", ". Nodule of 5", " mm. [0]", " 2", ". No edema. [1]"]
        );
        assert!(up_to_each_number("No fracture.").is_empty());
    }
}
