//! The words that BLEU compares.

use serde::{Deserialize, Serialize};

/// sacreBLEU's tokenizers, under its names for them.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum BleuTokens {
    /// That of the mteval-v13a script, which sets punctuation apart.
    #[default]
    #[serde(rename = "13a")]
    Mteval,
    Char,
    None,
}

impl BleuTokens {
    /// The text with a space between its words, for [`Self::words`].
    pub fn spaced(self, text: &str) -> String {
        let text = text.trim_end_matches(is_space);
        match self {
            Self::Mteval => mteval(text),
            Self::Char => text.chars().flat_map(|it| [it, ' ']).collect(),
            Self::None => text.to_owned(),
        }
    }

    pub fn words(spaced: &str) -> impl Iterator<Item = &str> {
        spaced.split(is_space).filter(|word| !word.is_empty())
    }
}

/// Python also splits at the four separators of ASCII.
fn is_space(letter: char) -> bool {
    letter.is_whitespace() || ('\u{1c}'..='\u{1f}').contains(&letter)
}

fn mteval(text: &str) -> String {
    let changes = [
        ("<skipped>", ""),
        ("-\n", ""),
        ("&quot;", "\""),
        ("&amp;", "&"),
        ("&lt;", "<"),
        ("&gt;", ">"),
    ];
    let text = changes
        .iter()
        .fold(format!(" {text} "), |text, (old, new)| {
            text.replace(old, new)
        });
    let mut letters = Vec::with_capacity(text.len() * 2);
    for letter in text.chars() {
        match letter.is_ascii_punctuation() && !matches!(letter, '\'' | ',' | '-' | '.') {
            true => letters.extend([' ', letter, ' ']),
            false => letters.push(letter),
        }
    }
    // A point or a comma stays only between digits, and a hyphen goes only after one.
    let is_point = |it| matches!(it, '.' | ',');
    let letters = set_apart(&letters, 1, |a, b| !a.is_ascii_digit() && is_point(b));
    let letters = set_apart(&letters, 0, |a, b| is_point(a) && !b.is_ascii_digit());
    set_apart(&letters, 1, |a, b| a.is_ascii_digit() && b == '-')
        .into_iter()
        .collect()
}

/// Puts spaces around the letter at `place` in each pair that fits. Pairs do not overlap.
fn set_apart(mut rest: &[char], place: usize, fits: impl Fn(char, char) -> bool) -> Vec<char> {
    let mut letters = Vec::with_capacity(rest.len() + rest.len() / 4);
    while let [first, after @ ..] = rest {
        rest = match after {
            [second, after @ ..] if fits(*first, *second) => {
                letters.extend([[' ', *first, ' ', *second], [*first, ' ', *second, ' ']][place]);
                after
            }
            _ => {
                letters.push(*first);
                after
            }
        };
    }
    letters
}

#[cfg(test)]
mod tests {
    use super::BleuTokens;

    #[test]
    fn punctuation_is_set_apart_except_within_numbers_and_words() {
        let spaced =
            BleuTokens::Mteval.spaced("Take 2.5-5 mg/day, don't re-\nuse X-rays &amp; rest.");
        assert_eq!(
            Vec::from_iter(BleuTokens::words(&spaced)).join(" "),
            "Take 2.5 - 5 mg / day , don't reuse X-rays & rest ."
        );
    }
}
