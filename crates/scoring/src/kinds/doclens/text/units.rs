//! The numbered units of an input, which outputs cite.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::kinds::doclens::text::citations::number;
use crate::kinds::doclens::text::collapsed;
use crate::kinds::doclens::text::sentences::sentences;

/// An input as participants see it, and the text after each of its markers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    pub text: String,
    pub units: Vec<String>,
    /// Whether the markers were added here.
    pub was_numbered: bool,
    /// A number that marks several units, of which the last is kept.
    pub repeated: Option<u32>,
}

impl Input {
    /// Numbers a text that has no markers. The error is the first number that markers skip.
    pub fn read(text: &str) -> Result<Self, u32> {
        let found: Vec<_> = markers(text).collect();
        let is_marked = found
            .iter()
            .any(|(span, number)| *number == 0 || text[..span.start].trim().is_empty());
        if !is_marked {
            return Ok(Self::numbered(text));
        }
        let mut units = BTreeMap::new();
        let mut repeated = None;
        for (position, (span, number)) in found.iter().enumerate() {
            let end = found
                .get(position + 1)
                .map_or(text.len(), |(next, _)| next.start);
            let unit = collapsed(&text[span.end..end]);
            if units.insert(*number, unit).is_some() {
                repeated.get_or_insert(*number);
            }
        }
        match (0..).zip(units.keys()).find(|(due, number)| due != *number) {
            Some((skipped, _)) => Err(skipped),
            None => Ok(Self {
                text: text.to_owned(),
                units: units.into_values().collect(),
                was_numbered: false,
                repeated,
            }),
        }
    }

    /// A dialogue gets a marker for each turn, and other text one for each sentence.
    fn numbered(text: &str) -> Self {
        // A reference such as [12] would be taken for a marker.
        let mut text = text.to_owned();
        for (span, _) in markers(&text.clone()) {
            text.replace_range(span.start..=span.start, "(");
            text.replace_range(span.end - 1..span.end, ")");
        }
        let lines: Vec<_> = text
            .lines()
            .map(collapsed)
            .filter(|line| !line.is_empty())
            .collect();
        let turns = lines.iter().filter(|line| is_turn(line)).count();
        let is_dialogue = lines.len() > 1 && turns * 2 > lines.len();
        let units = match is_dialogue {
            true => lines,
            false => whole_sentences(&text).map(collapsed).collect(),
        };
        let marked = units.iter().enumerate().map(|(number, unit)| {
            let gap = if unit.starts_with('[') { "" } else { " " };
            format!("[{number}]{gap}{unit}")
        });
        Self {
            text: marked
                .collect::<Vec<_>>()
                .join(if is_dialogue { "\n" } else { " " }),
            units,
            was_numbered: true,
            repeated: None,
        }
    }
}

/// All of a text, cut after each sentence. A heading stays with what it heads.
fn whole_sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut found = sentences(text);
    found.pop();
    let (mut found, mut rest) = (found.into_iter(), text);
    std::iter::from_fn(move || {
        let end = found.next().and_then(|it| Some(rest.find(it)? + it.len()));
        let piece;
        (piece, rest) = rest.split_at(end.unwrap_or(rest.len()));
        (!piece.trim().is_empty()).then_some(piece)
    })
}

/// The speaker and the words of a turn such as `[doctor] hello`.
pub fn turn(unit: &str) -> Option<(&str, &str)> {
    let (speaker, words) = unit.strip_prefix('[')?.split_once(']')?;
    is_speaker(speaker).then(|| (speaker, words.trim_start()))
}

fn is_turn(line: &str) -> bool {
    let before_colon = line.split_once(": ").map(|(speaker, _)| speaker);
    turn(line).is_some() || before_colon.is_some_and(is_speaker)
}

fn is_speaker(name: &str) -> bool {
    name.len() <= 24
        && name.starts_with(char::is_alphabetic)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "_ .".contains(c))
}

fn markers(text: &str) -> impl Iterator<Item = (Range<usize>, u32)> {
    text.match_indices('[').filter_map(|(start, _)| {
        let (number, rest) = number(&text[start + 1..])?;
        Some((start..text.len() - rest.strip_prefix(']')?.len(), number))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_lie_between_markers() {
        let input = Input::read("Title [0] a \n b [1] old [1][doctor] new").unwrap();
        assert_eq!(input.units, ["a b", "[doctor] new"]);
        assert_eq!(input.repeated, Some(1));
        assert_eq!(Input::read("[0] a [2] b"), Err(1));
        assert_eq!(Input::read("[1] a [2] b"), Err(0));
    }

    #[test]
    fn numbering_gives_the_same_units_when_it_is_read_again() {
        for (text, expected) in [
            (
                "It hurts [12]. No fever.",
                "[0] It hurts (12). [1] No fever.",
            ),
            (
                "Medications:\nAspirin.\nAllergies:\n- Penicillin.\nLabs:",
                "[0] Medications: Aspirin. [1] Allergies: - Penicillin. Labs:",
            ),
            (
                "[doctor] hi . ok ?\n\nPatient: Yes. Fine.",
                "[0][doctor] hi . ok ?\n[1] Patient: Yes. Fine.",
            ),
        ] {
            let input = Input::read(text).unwrap();
            assert_eq!(input.text, expected);
            assert_eq!(Input::read(expected).unwrap().units, input.units);
        }
    }
}
