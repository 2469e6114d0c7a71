//! Checks that each mention's offsets give its text, and finds the cause where they do not.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::formats::annotated::{Span, Text, Unit, narrowed};
use crate::input::composed;
use crate::kinds::spans::records::Mention;
use crate::kinds::spans::saved_lines::SavedLines;
use crate::problems::ProblemKind;
use crate::problems::catalogue::offsets::{
    BYTES, FROM_ONE, IN_PASSAGE, INCLUSIVE, LINE_BREAKS, OTHER_TEXT, OUTSIDE, SHIFTED, UTF16,
};
use crate::problems::log::ProblemLog;
use crate::problems::wording::quoted;

/// A shift is looked for in so many mentions, and so many characters to either side.
const SAMPLED: usize = 200;
const REACH: u32 = 300;
/// The bytes that a search among shifts, or among passages, may compare.
const SEARCHED_BYTES: usize = 20_000_000;
/// The sample ends once its mentions have so many bytes.
const SAMPLED_BYTES: usize = 1_000_000;
/// In a mention with more fragments, their words must come in order.
const FEW_FRAGMENTS: usize = 16;

/// A way of counting.
#[derive(Clone, Copy)]
enum Pattern {
    In(Unit),
    Inclusive,
    FromOne,
    InPassage,
    LineBreaks,
    Shifted(i64),
}

/// A mention, and its document's text if that is known.
type Checked<'a> = (&'a Mention, Option<&'a Text>);

pub(super) fn check<'a>(
    mentions: impl Iterator<Item = Checked<'a>>,
    places: &SavedLines,
    log: &mut ProblemLog,
) {
    let (mut all, mut wrong) = (0, Vec::new());
    for checked in mentions.filter(|(mention, _)| !mention.spans.is_empty()) {
        all += 1;
        if !is_right(checked) && !checked.0.is_reversed {
            wrong.push(checked);
        }
    }
    let mut trial = Trial::default();
    let pattern = trial.diagnose(&wrong, all);
    for checked @ (mention, text) in wrong {
        let line = places.visit(&mention.place, log);
        let is_outside = |text: &Text| {
            let mut fragments = mention.spans.iter();
            fragments.any(|&span| text.get(span, Unit::Character).is_none())
        };
        match pattern.filter(|&pattern| trial.explains(pattern, checked)) {
            Some(Pattern::Shifted(by)) => log.add_with(&SHIFTED, line, || match by {
                0.. => format!("{by} too high"),
                _ => format!("{} too low", -by),
            }),
            Some(pattern) => log.add(pattern.kind(), line),
            None if text.is_some_and(is_outside) => log.add(&OUTSIDE, line),
            None => log.add_with(&OTHER_TEXT, line, || {
                let first = text.and_then(|text| text.get(mention.spans[0], Unit::Character));
                let given =
                    first.map_or_else(|| format!("a length of {}", length(mention)), quoted);
                format!("{given} for {}", quoted(mention.text()))
            }),
        }
    }
}

pub(super) fn stands_in(mention: &Mention, text: &Text) -> bool {
    !mention.text().is_empty() && is_right((mention, Some(text)))
}

/// With no text to look at, the length of the mention's own still tells something.
fn is_right((mention, text): Checked<'_>) -> bool {
    let own = mention.text();
    match text {
        Some(text) => gives_text(mention, text, Unit::Character, [0, 0]),
        None => own.is_empty() || length(mention) == own.chars().count() || own.contains(is_quote),
    }
}

/// Tries patterns on mentions, in time that grows only with their size.
#[derive(Default)]
struct Trial {
    /// For each document, where each CRLF stands if those before it count as one character.
    line_breaks: HashMap<u32, Vec<u32>>,
    /// The passage from which the latest mention counted. The next one mostly does too.
    passage: usize,
    /// The bytes that have been compared with passages, and the size of the mentions tried there.
    compared: usize,
    tried: usize,
}

impl Trial {
    /// The pattern that explains most of the wrong mentions, and of equals the most specific.
    fn diagnose(&mut self, wrong: &[Checked<'_>], all: usize) -> Option<Pattern> {
        // Spread over the file, since a pattern can take a few lines to show.
        let (spread, mut bytes) = (wrong.iter().step_by(wrong.len() / SAMPLED + 1), 0);
        let sample = Vec::from_iter(spread.copied().take_while(|(mention, _)| {
            let has_room = bytes < SAMPLED_BYTES;
            bytes += size(mention);
            has_room
        }));
        // One mention is off by some constant wherever its text is near.
        let shift = common_shift(&sample).filter(|&(_, votes)| votes > 1 || all == 1);
        let patterns = [
            Pattern::In(Unit::Byte),
            Pattern::In(Unit::Utf16),
            Pattern::Inclusive,
            Pattern::FromOne,
            Pattern::InPassage,
            Pattern::LineBreaks,
        ];
        let patterns = patterns
            .into_iter()
            .chain(shift.map(|(by, _)| Pattern::Shifted(by)));
        let explained = |pattern: Pattern| {
            let explained = sample.iter().filter(|&&each| self.explains(pattern, each));
            (pattern, explained.count())
        };
        let (pattern, count) = patterns
            .map(explained)
            .rev()
            .max_by_key(|&(_, count)| count)?;
        (count > 0 && count * 2 >= sample.len()).then_some(pattern)
    }

    fn explains(&mut self, pattern: Pattern, (mention, text): Checked<'_>) -> bool {
        if mention.text().is_empty() {
            return false;
        }
        let Some(text) = text else {
            return pattern.explains_length(mention);
        };
        let gives = |unit: Unit, by: [i64; 2]| gives_text(mention, text, unit, by);
        let moved = |by: i64| gives(Unit::Character, [by, by]);
        match pattern {
            Pattern::In(unit) => gives(unit, [0, 0]),
            Pattern::Inclusive => gives(Unit::Character, [0, 1]),
            Pattern::FromOne => gives(Unit::Character, [-1, 0]),
            Pattern::InPassage => self.stands_in_a_passage(mention, text),
            Pattern::LineBreaks => {
                let breaks = self.line_breaks.entry(mention.document);
                let breaks = breaks.or_insert_with(|| line_breaks(text));
                moved(breaks.partition_point(|&at| at < mention.spans[0].start) as i64)
            }
            Pattern::Shifted(by) => moved(-by),
        }
    }

    /// Whether its offsets count from a passage after the first.
    fn stands_in_a_passage(&mut self, mention: &Mention, text: &Text) -> bool {
        const TRIES_EACH: usize = 20;
        let (size, count) = (size(mention), text.sections().len());
        self.tried += size;
        let first = if self.passage < count {
            self.passage.max(1)
        } else {
            1
        };
        for passage in (first..count).chain(1..first) {
            if self.compared + size > SEARCHED_BYTES + TRIES_EACH * self.tried {
                break;
            }
            self.compared += size;
            if gives_text(
                mention,
                text,
                Unit::Character,
                [text.start_of(passage).into(); 2],
            ) {
                self.passage = passage;
                return true;
            }
        }
        false
    }
}

fn line_breaks(text: &Text) -> Vec<u32> {
    let returns = text.as_str().match_indices("\r\n").zip(0..);
    let at = |byte: usize| text.convert(byte as u32, Unit::Byte, Unit::Character);
    returns
        .map(|((byte, _), earlier)| at(byte) - earlier)
        .collect()
}

/// About the bytes that one look at a mention's place compares.
fn size(mention: &Mention) -> usize {
    mention.text().len() + size_of_val(&*mention.spans)
}

/// The distance at which most mentions' texts are found, and how many are. Where the mentions are
/// long, only some of them have a say.
fn common_shift(sample: &[Checked<'_>]) -> Option<(i64, usize)> {
    let (mut votes, mut spare) = (BTreeMap::new(), SEARCHED_BYTES / (2 * REACH as usize + 1));
    for &(mention, text) in sample.iter().filter(|(it, _)| !it.text().is_empty()) {
        let Some((text, left)) = text.zip(spare.checked_sub(size(mention))) else {
            continue;
        };
        spare = left;
        for by in -i64::from(REACH)..=REACH.into() {
            if gives_text(mention, text, Unit::Character, [-by; 2]) {
                *votes.entry(by).or_insert(0) += 1;
            }
        }
    }
    votes
        .into_iter()
        .max_by_key(|&(by, votes)| (votes, -by.abs()))
}

impl Pattern {
    fn kind(self) -> &'static ProblemKind {
        match self {
            Self::In(Unit::Byte) => &BYTES,
            Self::In(Unit::Utf16) => &UTF16,
            Self::Inclusive => &INCLUSIVE,
            Self::FromOne => &FROM_ONE,
            Self::InPassage => &IN_PASSAGE,
            Self::LineBreaks => &LINE_BREAKS,
            Self::Shifted(_) => &SHIFTED,
            Self::In(Unit::Character) => &OTHER_TEXT,
        }
    }

    fn explains_length(self, mention: &Mention) -> bool {
        let (text, length) = (mention.text(), length(mention));
        let characters = text.chars().count();
        match self {
            Self::In(Unit::Byte) => length == text.len(),
            Self::In(Unit::Utf16) => length == text.encode_utf16().count(),
            Self::Inclusive => length + mention.spans.len() == characters,
            _ => false,
        }
    }
}

/// With a space between its fragments.
fn length(mention: &Mention) -> usize {
    let lengths = mention
        .spans
        .iter()
        .map(|span| (span.end - span.start) as usize + 1);
    lengths.sum::<usize>() - 1
}

/// Whether the mention stands at its offsets, once they are moved and taken in this unit.
fn gives_text(mention: &Mention, text: &Text, unit: Unit, [to_start, to_end]: [i64; 2]) -> bool {
    let fragment = |span: &Span| {
        let start = u32::try_from(i64::from(span.start) + to_start).ok()?;
        let end = u32::try_from(i64::from(span.end) + to_end).ok()?;
        text.get(Span { start, end }, unit)
    };
    let own = mention.text();
    let is_same = |there: &str| own.is_empty() || alike(there, own);
    match &*mention.spans {
        [span] => fragment(span).is_some_and(is_same),
        spans => {
            let fragments: Option<Vec<_>> = spans.iter().map(fragment).collect();
            fragments.is_some_and(|fragments| {
                let is_short = length(mention) <= own.len() * 2 + 16;
                own.is_empty()
                    || (is_short && is_same(&fragments.join(" ")))
                    || has_fragments(own, &fragments)
            })
        }
    }
}

/// BioC leaves it open how fragments are joined.
fn has_fragments(text: &str, fragments: &[&str]) -> bool {
    if fragments.len() <= FEW_FRAGMENTS {
        let fits = |it: &&str| could_be(it.len(), text) && text.contains(it.trim());
        return fragments.iter().all(fits);
    }
    let mut rest = text;
    could_be(fragments.iter().map(|it| it.len()).sum(), text)
        && (fragments.iter()).all(|it| rest.split_once(it.trim()).map(|it| rest = it.1).is_some())
}

/// Wrong offsets can take in a whole article, which need not be read to see that.
fn could_be(bytes: usize, text: &str) -> bool {
    bytes <= 4 * text.len() + 16
}

/// Tables lose or double quotes, models lower the case, and a row cannot hold a line break.
fn alike(a: &str, b: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        let plain = |c: char| if c.is_whitespace() { ' ' } else { c };
        let kept = text.chars().filter(|&c| !is_quote(c));
        kept.map(plain).flat_map(char::to_lowercase)
    }
    // Most texts that differ do so in their first letter, unless an accent follows that.
    let first = |text: &str| match text.as_bytes() {
        [first, next, ..] if first.is_ascii_alphanumeric() && next.is_ascii() => {
            Some(first.to_ascii_lowercase())
        }
        _ => None,
    };
    a == b
        || could_be(a.len(), b)
            && first(a).zip(first(b)).is_none_or(|(a, b)| a == b)
            && letters(&composed(&narrowed(a))).eq(letters(&composed(&narrowed(b))))
}

pub(super) fn is_quote(character: char) -> bool {
    matches!(character, '"' | '\'')
}
