//! The words that ROUGE compares.

use compact_str::CompactString;
use foldhash::HashMap;
use icu_normalizer::properties::CanonicalCombiningClassMapBorrowed;

use super::porter::stem;
use crate::input::composed;

/// rouge-score leaves shorter words as they are.
const MIN_STEMMED: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RougeTokens {
    pub stems: bool,
    /// As rouge-score, in which any other letter is a space.
    pub only_ascii: bool,
}

/// Gives each word a number. Words with one stem share theirs.
#[derive(Default)]
pub(crate) struct Vocabulary {
    words: HashMap<CompactString, u32>,
    stems: HashMap<String, u32>,
}

/// A text's words, and where each of its lines ends among them.
#[derive(Default)]
pub(crate) struct Lines {
    pub words: Vec<u32>,
    ends: Vec<usize>,
}

impl Lines {
    pub fn lines(&self) -> impl Iterator<Item = &[u32]> {
        self.ends.iter().scan(0, |start, &end| {
            Some(&self.words[std::mem::replace(start, end)..end])
        })
    }
}

impl RougeTokens {
    pub fn of(self, text: &str, vocabulary: &mut Vocabulary) -> Lines {
        let text = match self.only_ascii {
            true => text.to_lowercase(),
            false => composed(text).to_lowercase(),
        };
        let mut lines = Lines::default();
        let is_letter = |it: char| {
            it.is_ascii_alphanumeric() || !(self.only_ascii || it.is_ascii() || !is_of_a_word(it))
        };
        for line in text.split('\n') {
            for mut rest in line.split(|it| !is_letter(it)) {
                while let Some(first) = rest.chars().next() {
                    let word;
                    (word, rest) = rest.split_at(match is_unspaced(first) {
                        true => first.len_utf8(),
                        false => rest.find(is_unspaced).unwrap_or(rest.len()),
                    });
                    lines.words.push(self.number(word, vocabulary));
                }
            }
            if lines.words.len() > lines.ends.last().copied().unwrap_or(0) {
                lines.ends.push(lines.words.len());
            }
        }
        lines
    }

    fn number(self, word: &str, Vocabulary { words, stems }: &mut Vocabulary) -> u32 {
        if let Some(&number) = words.get(word) {
            return number;
        }
        let mut number = words.len() as u32;
        if self.stems {
            let is_stemmed = word.len() >= MIN_STEMMED && word.is_ascii();
            number = *stems
                .entry(if is_stemmed {
                    stem(word)
                } else {
                    word.to_owned()
                })
                .or_insert(number);
        }
        words.insert(word.into(), number);
        number
    }
}

/// Many scripts write vowels and tones as marks.
fn is_of_a_word(letter: char) -> bool {
    letter.is_alphanumeric() || CanonicalCombiningClassMapBorrowed::new().get_u8(letter) != 0
}

/// Chinese, Japanese, Thai and their neighbours put no spaces between words, so each character is one.
fn is_unspaced(letter: char) -> bool {
    matches!(
        letter,
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{30ff}'
            | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}'
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_official_rules_lose_letters() {
        let count = |only_ascii, text| {
            RougeTokens {
                stems: false,
                only_ascii,
            }
            .of(text, &mut Vocabulary::default())
            .words
            .len()
        };
        for (text, exact, official) in [
            ("Fièvre aiguë", 2, 3),
            ("Fie\u{300}vre", 1, 2),
            ("головная боль", 2, 0),
            ("头痛3天", 4, 1),
            ("दर्द", 1, 0),
        ] {
            assert_eq!(
                [count(false, text), count(true, text)],
                [exact, official],
                "{text}"
            );
        }
    }
}
