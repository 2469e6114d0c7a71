//! A document's text, indexed by characters.

use std::ops::Range;

use crate::formats::annotated::{Passage, Position, Span};

/// A longer gap between passages is a wrong offset, and would take memory to fill.
const LONGEST_GAP: u32 = 10_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Text {
    /// The passages at their offsets, with spaces between them.
    content: String,
    sections: Vec<Section>,
    /// The place after each character that is not ASCII, and at the end.
    steps: Vec<Step>,
}

/// Where a passage stands.
#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub offset: u32,
    pub kind: String,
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
    /// Also says whether the passages fit together.
    pub fn join(mut passages: Vec<Passage>) -> (Self, bool) {
        passages.sort_by_key(|passage| passage.position);
        passages.dedup_by(|a, b| a.position == b.position && a.text == b.text);
        let (mut text, mut length, mut fits) = (Self::default(), 0_u32, true);
        let mut last = None;
        for passage in passages {
            let is_repeat = last.replace(passage.position) == Some(passage.position);
            let next = length.saturating_add(u32::from(!text.sections.is_empty()));
            let offset = match passage.position {
                Position::Rank(_) if is_repeat => {
                    fits = false;
                    continue;
                }
                Position::Rank(_) => next,
                Position::Offset(offset) if offset >= length && offset - length <= LONGEST_GAP => {
                    offset
                }
                Position::Offset(_) => {
                    fits = false;
                    next
                }
            };
            (text.content).extend(std::iter::repeat_n(' ', (offset - length) as usize));
            let start = text.content.len();
            text.content.push_str(&passage.text);
            length = offset.saturating_add(passage.text.chars().count() as u32);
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
        let text = format!("\u{feff}{}", self.content);
        Self::join(vec![Passage {
            position: Position::Offset(0),
            kind: String::new(),
            text,
        }])
        .0
    }

    /// The most that joining adds to a passage at this position.
    pub fn padding(position: Position) -> u64 {
        match position {
            Position::Offset(offset) => offset.min(LONGEST_GAP).into(),
            Position::Rank(_) => 1,
        }
    }

    fn index(&mut self) {
        if self.content.is_ascii() {
            return self.steps.push([self.content.len() as u32; 3]);
        }
        let mut step = Step::default();
        for character in self.content.chars() {
            let sizes = [1, character.len_utf8(), character.len_utf16()];
            step = std::array::from_fn(|unit| step[unit] + sizes[unit] as u32);
            if !character.is_ascii() {
                self.steps.push(step);
            }
        }
        self.steps.push(step);
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    pub fn is_empty(&self) -> bool {
        self.content.is_empty()
    }

    pub fn sections(&self) -> impl Iterator<Item = (&Section, &str)> {
        (self.sections.iter()).map(|section| (section, &self.content[section.bytes.clone()]))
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

    pub fn convert(&self, offset: u32, from: Unit, to: Unit) -> u32 {
        let [from, to] = [from as usize, to as usize];
        let passed = self.steps.partition_point(|step| step[from] <= offset);
        let step = passed
            .checked_sub(1)
            .map_or([0; 3], |last| self.steps[last]);
        step[to].saturating_add(offset - step[from])
    }
}
