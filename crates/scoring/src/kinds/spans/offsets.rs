//! Checks that each mention's offsets give its text, and finds the cause where they do not.

use std::collections::BTreeMap;

use crate::formats::annotated::{Span, Text, Unit, narrowed};
use crate::input::composed;
use crate::kinds::spans::records::{Mention, SavedLines};
use crate::problems::ProblemKind;
use crate::problems::catalogue::offsets::{
    BYTES, FROM_ONE, IN_PASSAGE, INCLUSIVE, LINE_BREAKS, OTHER_TEXT, OUTSIDE, SHIFTED, UTF16,
};
use crate::problems::log::ProblemLog;
use crate::problems::wording::quoted;

/// A shift is looked for in so many mentions, and so many characters to either side.
const SAMPLED: usize = 200;
const REACH: u32 = 300;

/// A way of counting.
#[derive(Clone, Copy)]
enum Pattern {
    Right,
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
        if !Pattern::Right.explains(checked) && !checked.0.is_reversed {
            wrong.push(checked);
        }
    }
    let pattern = diagnose(&wrong, all);
    for checked @ (mention, text) in wrong {
        let line = places.visit(&mention.place, log);
        let is_outside = |text: &Text| {
            let mut fragments = mention.spans.iter();
            fragments.any(|&span| text.get(span, Unit::Character).is_none())
        };
        match pattern.filter(|pattern| pattern.explains_text(checked)) {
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
                format!("{given} for {}", quoted(&mention.text))
            }),
        }
    }
}

pub(super) fn stands_in(mention: &Mention, text: &Text) -> bool {
    Pattern::Right.explains_text((mention, Some(text)))
}

/// The pattern that explains most of the wrong mentions, and of equals the most specific.
fn diagnose(wrong: &[Checked<'_>], all: usize) -> Option<Pattern> {
    // Spread over the file, since a pattern can take a few lines to show.
    let sample: Vec<_> = wrong
        .iter()
        .step_by(wrong.len() / SAMPLED + 1)
        .copied()
        .collect();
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
        let explained = sample.iter().filter(|&&each| pattern.explains_text(each));
        (pattern, explained.count())
    };
    let (pattern, count) = patterns
        .map(explained)
        .rev()
        .max_by_key(|&(_, count)| count)?;
    (count > 0 && count * 2 >= sample.len()).then_some(pattern)
}

/// The distance at which most mentions' texts are found, and how many are.
fn common_shift(sample: &[Checked<'_>]) -> Option<(i64, usize)> {
    let mut votes = BTreeMap::new();
    for &checked in sample.iter().filter(|(_, text)| text.is_some()) {
        for by in -i64::from(REACH)..=REACH.into() {
            if Pattern::Shifted(by).explains_text(checked) {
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
            Self::Right | Self::In(Unit::Character) => &OTHER_TEXT,
        }
    }

    fn explains_text(self, checked: Checked<'_>) -> bool {
        !checked.0.text.is_empty() && self.explains(checked)
    }

    fn explains(self, (mention, text): Checked<'_>) -> bool {
        let Some(text) = text else {
            return self.explains_length(mention);
        };
        let gives = |unit: Unit, by: [i64; 2]| gives_text(mention, text, unit, by);
        let moved = |by: i64| gives(Unit::Character, [by, by]);
        match self {
            Self::Right => moved(0),
            Self::In(unit) => gives(unit, [0, 0]),
            Self::Inclusive => gives(Unit::Character, [0, 1]),
            Self::FromOne => gives(Unit::Character, [-1, 0]),
            Self::InPassage => (text.sections().skip(1)).any(|(at, _)| moved(at.offset.into())),
            Self::LineBreaks => {
                let returns = text.as_str().match_indices("\r\n").zip(0..);
                let before = returns.take_while(|&((byte, _), earlier)| {
                    let at = text.convert(byte as u32, Unit::Byte, Unit::Character);
                    at - earlier < mention.spans[0].start
                });
                moved(before.count() as i64)
            }
            Self::Shifted(by) => moved(-by),
        }
    }

    /// With no text to look at, the length of the mention's own still tells something.
    fn explains_length(self, mention: &Mention) -> bool {
        let (text, length) = (&*mention.text, length(mention));
        let characters = text.chars().count();
        match self {
            Self::Right => text.is_empty() || length == characters || text.contains(is_quote),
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
    let is_same = |there: &str| mention.text.is_empty() || alike(there, &mention.text);
    match &*mention.spans {
        [span] => fragment(span).is_some_and(is_same),
        spans => {
            let fragments: Option<Vec<_>> = spans.iter().map(fragment).collect();
            // BioC leaves it open how fragments are joined.
            let fits =
                |fragment: &&str| mention.text.is_empty() || mention.text.contains(fragment.trim());
            fragments.is_some_and(|fragments| {
                let is_short = length(mention) <= mention.text.len() * 2 + 16;
                (is_short && is_same(&fragments.join(" "))) || fragments.iter().all(fits)
            })
        }
    }
}

/// Tables lose or double quotes, models lower the case, and a row cannot hold a line break.
fn alike(a: &str, b: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        let plain = |c: char| if c.is_whitespace() { ' ' } else { c };
        let kept = text.chars().filter(|&c| !is_quote(c));
        kept.map(plain).flat_map(char::to_lowercase)
    }
    // Wrong offsets can take in a whole article.
    let could_be = |a: &str, b: &str| a.len() <= 4 * b.len() + 16;
    a == b
        || could_be(a, b) && letters(&composed(&narrowed(a))).eq(letters(&composed(&narrowed(b))))
}

pub(super) fn is_quote(character: char) -> bool {
    matches!(character, '"' | '\'')
}
