//! Finds the words that a judge points at.

use std::ops::Range;

use crate::judging::Texts;
use crate::judging::{Fault, Span};

const QUOTES: [char; 10] = ['"', '\'', '`', '“', '”', '‘', '’', '«', '»', '*'];
/// What judges put between the parts of one location.
const JOINS: [&str; 7] = ["[...]", "...", "…", "\" and \"", "\", \"", "\"; \"", "\n"];
/// Bounds the search for an occurrence that is a whole word.
const MAX_TRIED: usize = 1000;

/// Gives each error its spans. Errors with the same location take its occurrences in turn.
pub(super) fn locate(errors: &mut [Fault], outputs: &Texts) {
    if errors.is_empty() {
        return;
    }
    let texts: Vec<_> = outputs.values().map(|text| Searched::new(text)).collect();
    for place in 0..errors.len() {
        let location = &errors[place].location;
        let repeats = errors[..place].iter().filter(|it| it.location == *location);
        let spans = spans(&texts, location, repeats.count());
        errors[place].found = !spans.is_empty();
        errors[place].spans = spans;
    }
}

fn spans(texts: &[Searched<'_>], location: &str, repeats: usize) -> Vec<Span> {
    let anywhere = |part: &str| -> Vec<Span> {
        let bare = part.trim().trim_matches(QUOTES).trim();
        let unstopped = bare.trim_end_matches(['.', ',']).trim_end_matches(QUOTES);
        let tries = [(bare, true), (bare, false), (unstopped, false)];
        let mut found = tries.into_iter().map(|(part, exactly)| {
            let of_text = |(output, text): (usize, &Searched<'_>)| {
                let ranges = text.find(part, exactly).into_iter();
                ranges.map(move |Range { start, end }| Span { output, start, end })
            };
            Vec::from_iter(texts.iter().enumerate().flat_map(of_text))
        });
        found.find(|spans| !spans.is_empty()).unwrap_or_default()
    };
    let whole = anywhere(location);
    if let Some(span) = whole.get(repeats).or(whole.first()) {
        return vec![*span];
    }
    let joined = JOINS
        .iter()
        .fold(location.to_owned(), |it, join| it.replace(join, "\0"));
    let parts = joined
        .split('\0')
        .filter(|it| it.contains(char::is_alphanumeric));
    let mut after = (0, 0);
    let spans = parts.take(20).map(|part| {
        let found = anywhere(part);
        let next = found.iter().find(|it| (it.output, it.start) >= after);
        let span = *next.or(found.first())?;
        after = (span.output, span.end);
        Some(span)
    });
    spans.collect::<Option<_>>().unwrap_or_default()
}

struct Searched<'a> {
    text: &'a str,
    /// Where each character starts.
    starts: Vec<usize>,
    /// In lower case, with no white space and plain quotes.
    folded: String,
    /// For each byte of that, the character it came from.
    origins: Vec<usize>,
}

impl<'a> Searched<'a> {
    fn new(text: &'a str) -> Self {
        let (mut folded, mut origins) = (String::new(), Vec::new());
        for (place, c) in text.chars().enumerate() {
            folded.extend(fold(c));
            origins.resize(folded.len(), place);
        }
        Self {
            text,
            starts: text.char_indices().map(|(at, _)| at).collect(),
            folded,
            origins,
        }
    }

    /// In characters. Part of a word is no occurrence, in a script that has spaces and capitals.
    fn find(&self, part: &str, exactly: bool) -> Vec<Range<usize>> {
        let folded: String = part.chars().flat_map(fold).collect();
        let place = |at: usize| self.starts.partition_point(|&start| start < at);
        let mut ranges: Vec<_> = match exactly {
            _ if folded.is_empty() => Vec::new(),
            true => (self.text.match_indices(part).take(MAX_TRIED))
                .map(|(at, _)| place(at)..place(at + part.len()))
                .collect(),
            false => (self.folded.match_indices(&folded).take(MAX_TRIED))
                .map(|(at, _)| self.origins[at]..self.origins[at + folded.len() - 1] + 1)
                .collect(),
        };
        let is_letter = |place: usize| {
            let letter = self
                .starts
                .get(place)
                .and_then(|&at| self.text[at..].chars().next());
            letter.is_some_and(|c| c.is_lowercase() || c.is_uppercase() || c.is_ascii_digit())
        };
        let splits_word = |at: usize| at > 0 && is_letter(at - 1) && is_letter(at);
        ranges.retain(|range| !splits_word(range.start) && !splits_word(range.end));
        ranges
    }
}

fn fold(c: char) -> impl Iterator<Item = char> {
    let plain = match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        _ => c,
    };
    plain.to_lowercase().filter(|c| !c.is_whitespace())
}
