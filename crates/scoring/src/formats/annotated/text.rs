//! A document's text, indexed by characters.

use std::ops::Range;

use compact_str::CompactString;

use crate::formats::annotated::{Passage, Position, Span};

/// A longer gap between passages is a wrong offset, and would take memory to fill.
const LONGEST_GAP: u32 = 10_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Text {
    /// The passages at their offsets, with spaces between them.
    content: String,
    sections: Vec<Section>,
    /// The place after each character that is not ASCII.
    steps: Vec<Step>,
}

/// Where a passage stands.
#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub offset: u32,
    pub kind: CompactString,
    bytes: Range<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Unit {
    Character,
    Byte,
    Utf16,
}

/// One place in each [`Unit`].
type Step = [u32; 3];

impl Text {
    pub fn of(passage: Passage<'_>) -> Self {
        Self::join(vec![passage], &mut (LONGEST_GAP as usize)).0
    }

    /// Also says whether the passages fit together. The gaps between them are taken from `blanks`.
    pub fn join(mut passages: Vec<Passage<'_>>, blanks: &mut usize) -> (Self, bool) {
        passages.sort_by_key(|passage| passage.position);
        passages.dedup_by(|a, b| a.position == b.position && a.text == b.text);
        let (mut text, mut length, mut fits) = (Self::default(), 0_u32, true);
        let mut last = None;
        text.sections.reserve_exact(passages.len());
        if passages.len() > 1 {
            (text.content).reserve_exact(passages.iter().map(|it| it.text.len() + 1).sum());
        }
        for passage in passages {
            let is_repeat = last.replace(passage.position) == Some(passage.position);
            let next = length.saturating_add(u32::from(!text.sections.is_empty()));
            let offset = match passage.position {
                Position::Rank(_) if is_repeat => {
                    fits = false;
                    continue;
                }
                Position::Rank(_) => next,
                Position::Offset(offset)
                    if offset >= length
                        && (offset - length) as usize <= (*blanks).min(LONGEST_GAP as usize) =>
                {
                    *blanks -= (offset - length) as usize;
                    offset
                }
                Position::Offset(_) => {
                    fits = false;
                    next
                }
            };
            (text.content).extend(std::iter::repeat_n(' ', (offset - length) as usize));
            let start = text.content.len();
            length = offset.saturating_add(characters(&passage.text) as u32);
            match text.content.capacity() {
                0 => text.content = passage.text.into_owned(),
                _ => text.content.push_str(&passage.text),
            }
            text.sections.push(Section {
                offset,
                kind: passage.kind,
                bytes: start..text.content.len(),
            });
        }
        text.index();
        (text, fits)
    }

    /// The same plain text, after a byte-order mark that offsets count.
    pub fn with_mark(&self) -> Self {
        Self::of(Passage::whole(format!("\u{feff}{}", self.content)))
    }

    fn index(&mut self) {
        if self.content.is_ascii() {
            return;
        }
        let mut step = Step::default();
        for character in self.content.chars() {
            let sizes = [1, character.len_utf8(), character.len_utf16()];
            step = std::array::from_fn(|unit| step[unit] + sizes[unit] as u32);
            if !character.is_ascii() {
                self.steps.push(step);
            }
        }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    pub fn is_empty(&self) -> bool {
        self.content.is_empty()
    }

    pub fn sections(&self) -> impl ExactSizeIterator<Item = (&Section, &str)> {
        (self.sections.iter()).map(|section| (section, &self.content[section.bytes.clone()]))
    }

    /// The words of a passage, by its place among them.
    pub fn section(&self, place: usize) -> Option<&str> {
        Some(&self.content[self.sections.get(place)?.bytes.clone()])
    }

    /// The offset of a passage, by its place among them.
    pub fn start_of(&self, place: usize) -> u32 {
        self.sections[place].offset
    }

    /// None if the span leaves the text, or cuts a character.
    pub fn get(&self, span: Span, unit: Unit) -> Option<&str> {
        let [start, end] = [span.start, span.end].map(|at| self.convert(at, unit, Unit::Byte));
        self.content.get(start as usize..end as usize)
    }

    /// The rest of the text, from a character on.
    pub fn from(&self, offset: u32) -> &str {
        let byte = self.convert(offset, Unit::Character, Unit::Byte);
        self.content.get(byte as usize..).unwrap_or_default()
    }

    /// The words of a mention, whose fragments are joined with a space.
    pub fn words(&self, spans: &[Span]) -> Option<String> {
        let fragments = spans.iter().map(|&span| self.get(span, Unit::Character));
        Some(fragments.collect::<Option<Vec<_>>>()?.join(" "))
    }

    /// The start of [`Self::words`], with at least so many characters unless it is all of them.
    pub fn first_words(&self, spans: &[Span], characters: usize) -> Option<String> {
        let mut words = String::new();
        for (place, &span) in spans.iter().enumerate().take(characters + 1) {
            let fragment = self.get(span, Unit::Character)?;
            let room = (characters * char::MAX_LEN_UTF8).saturating_sub(words.len());
            words.extend((place > 0).then_some(' '));
            words.push_str(&fragment[..fragment.ceil_char_boundary(room)]);
        }
        Some(words)
    }

    #[inline]
    pub fn convert(&self, offset: u32, from: Unit, to: Unit) -> u32 {
        let [from, to] = [from as usize, to as usize];
        let passed = self.steps.partition_point(|step| step[from] <= offset);
        let step = passed
            .checked_sub(1)
            .map_or([0; 3], |last| self.steps[last]);
        step[to].saturating_add(offset - step[from])
    }
}

pub(super) fn characters(text: &str) -> usize {
    match text.is_ascii() {
        true => text.len(),
        false => text.chars().count(),
    }
}
