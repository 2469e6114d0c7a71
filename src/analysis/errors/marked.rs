//! A text cut into pieces at the edges of its marks, which may nest and overlap.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::scoring::{Mark, Outcome};

/// In a longer text, only this many characters on either side of a mark are kept.
const CONTEXT_CHARS: usize = 250;
const WHOLE_TEXT_CHARS: usize = 4000;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Piece {
    pub text: String,
    pub in_gold: bool,
    pub in_run: bool,
    pub entity_types: BTreeSet<String>,
    /// The numbers, from 1, of the outcomes that mark it.
    pub marked_by: BTreeSet<usize>,
    /// Of those, the ones with a mark that ends here.
    pub ends: BTreeSet<usize>,
}

/// A mark that runs past the end of the text is cut there.
pub(super) fn pieces(text: &str, outcomes: &[&Outcome]) -> Vec<Piece> {
    let chars: Vec<char> = text.chars().collect();
    let within = |mark: &Mark| {
        let [start, end] = [mark.span.start, mark.span.end].map(|at| chars.len().min(at as usize));
        start..end
    };
    let mut marks: Vec<(Range<usize>, &Mark, usize, bool)> = Vec::new();
    for (number, outcome) in (1..).zip(outcomes) {
        for (item, is_gold) in [(&outcome.gold, true), (&outcome.predicted, false)] {
            let of_item = item.iter().flat_map(|item| &item.marks);
            marks.extend(of_item.map(|mark| (within(mark), mark, number, is_gold)));
        }
    }
    marks.retain(|(span, ..)| !span.is_empty());
    let edges = marks.iter().flat_map(|(span, ..)| [span.start, span.end]);
    let edges: BTreeSet<_> = edges.chain([0, chars.len()]).collect();
    let piece = |(&start, &end): (&usize, &usize)| {
        let mut piece = Piece::default();
        for (span, mark, number, is_gold) in marks.iter().filter(|it| it.0.contains(&start)) {
            piece.in_gold |= is_gold;
            piece.in_run |= !is_gold;
            piece.entity_types.insert(mark.entity_type.clone());
            piece.marked_by.insert(*number);
            piece.ends.extend((span.end == end).then_some(*number));
        }
        let is_needed = chars.len() <= WHOLE_TEXT_CHARS || marks.is_empty();
        piece.text = match &chars[start..end] {
            part if piece.marked_by.is_empty() && !is_needed => elided(part, CONTEXT_CHARS),
            part => elided(part, WHOLE_TEXT_CHARS),
        };
        piece
    };
    edges.iter().zip(edges.iter().skip(1)).map(piece).collect()
}

fn elided(chars: &[char], kept: usize) -> String {
    if chars.len() <= 3 * kept {
        return chars.iter().collect();
    }
    let ends = [&chars[..kept], &chars[chars.len() - kept..]];
    ends.map(String::from_iter).join(" […] ")
}

impl Piece {
    /// The numbers in `ends`, with three or more in a row written as `2–5`.
    pub fn references(&self) -> Vec<String> {
        let numbers = Vec::from_iter(self.ends.iter().copied());
        let runs = numbers
            .chunk_by(|a, b| a + 1 == *b)
            .flat_map(|run| match run {
                [first, _, .., last] => vec![format!("{first}–{last}")],
                _ => run.iter().map(ToString::to_string).collect(),
            });
        runs.collect()
    }

    /// Such as "In the gold and the run: CHEMICAL".
    pub fn title(&self) -> String {
        let side = match (self.in_gold, self.in_run) {
            (true, true) => "In the gold and the run",
            (true, false) => "In the gold",
            _ => "In the run",
        };
        let types: Vec<_> = self.entity_types.iter().map(String::as_str).collect();
        format!("{side}: {}", types.join(", "))
    }
}
