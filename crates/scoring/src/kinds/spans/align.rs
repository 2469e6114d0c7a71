//! Gives tagged tokens their documents and offsets, by finding them in the released texts. With
//! none released, each sentence is a document, and its text is its tokens with spaces between.

use std::collections::VecDeque;
use std::ops::Range;

use compact_str::{CompactString, ToCompactString};
use foldhash::HashMap;

use super::openings::Openings;
use super::texts::Texts;
use crate::formats::annotated::{Format, Span, Text, Tokens, Unit};
use crate::index::DocumentId;
use crate::input::{Stop, composed};
use crate::problems::catalogue::spans::OTHER_TOKEN;
use crate::problems::log::ProblemLog;
use crate::problems::wording::{counted, quoted, thousands};
use crate::problems::{Code, Problem};

const FIX: &str = "Tag the released tokens as they are and in their order: one line for each, the token before its tag, with none split, joined, cut off or left out.";

const FIX_TAGS: &str = "Tags without tokens are matched by position. Give one for each token of each sentence, in the task's order, with none cut off and no padding.";

/// Where a sentence's tokens stand.
#[derive(Default)]
pub(super) struct Placed {
    /// For each token.
    pub spans: Vec<Span>,
    pub stretches: Vec<Stretch>,
}

/// Tokens of one document.
pub(super) struct Stretch {
    pub document: CompactString,
    pub tokens: Range<usize>,
    /// Whether the document is made from these tokens.
    pub is_new: bool,
}

/// A released document, and a byte of its text.
#[derive(Clone, Copy, Default)]
struct Cursor {
    document: usize,
    byte: usize,
}

pub(super) struct Aligner<'a> {
    released: Texts<'a>,
    cursor: Cursor,
    /// For each document: itself while it is unused, and then a later one with only used ones between.
    unused: Vec<usize>,
    /// Once a document has come out of turn.
    openings: Option<Openings>,
    /// The released sentences with each text, once one has come out of turn.
    by_text: Option<HashMap<&'a str, VecDeque<usize>>>,
    sentences: u64,
    /// Whether no sentence so far has had tokens, as in seqeval's lists of tags.
    has_tags_only: bool,
    tokens: u64,
    differing: u64,
}

impl<'a> Aligner<'a> {
    pub fn new(released: Texts<'a>) -> Self {
        Self {
            released,
            cursor: Cursor::default(),
            by_text: None,
            unused: (0..=released.texts.len()).collect(),
            openings: None,
            sentences: 0,
            has_tags_only: released.format == Some(Format::Conll),
            tokens: 0,
            differing: 0,
        }
    }

    pub fn place(
        &mut self,
        tokens: &Tokens,
        placed: &mut Placed,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        self.sentences += 1;
        self.tokens += tokens.len() as u64;
        let Placed { spans, stretches } = placed;
        spans.clear();
        stretches.clear();
        if self.released.texts.is_empty() {
            spans_in_sentence(tokens, spans);
            stretches.push(Stretch {
                document: self.sentences.to_compact_string(),
                tokens: 0..tokens.len(),
                is_new: true,
            });
            return Ok(());
        }
        let mut next = self.skip_blanks(self.cursor);
        if next.byte == 0 {
            next.document = self.next_unused(next.document);
        }
        self.has_tags_only &= tokens.is_blank();
        // Most sentences are the next released one, as a whole.
        let text = self.released.texts.get(next.document).map(Text::as_str);
        if next.byte == 0 && text == Some(tokens.sentence()) {
            spans_in_sentence(tokens, spans);
            stretches.push(self.stretch(next.document, 0..tokens.len(), tokens.sentence().len()));
            return Ok(());
        }
        let found = match self.has_tags_only {
            // With no tokens to go by, only its length shows that a sentence is in its place.
            true => Some(
                (self.by_place(next, tokens, log))
                    .ok_or_else(|| self.other_length(text, tokens))?,
            ),
            false => (self.follow(next, tokens.words())).or_else(|| match self.released.format {
                Some(Format::Conll) => self
                    .out_of_turn(tokens)
                    .or_else(|| self.by_place(next, tokens, log)),
                _ => self.search(next, tokens),
            }),
        };
        let found = found.ok_or_else(|| self.misaligned(next, tokens))?;
        for same in found.chunk_by(|a, b| a.0 == b.0) {
            let document = same[0].0;
            let text = &self.released.texts[document];
            let offset = |byte: usize| text.convert(byte as u32, Unit::Byte, Unit::Character);
            let first = spans.len();
            spans.extend(same.iter().map(|(_, bytes)| Span {
                start: offset(bytes.start),
                end: offset(bytes.end),
            }));
            stretches.push(self.stretch(document, first..spans.len(), same[same.len() - 1].1.end));
        }
        Ok(())
    }

    /// Uses a released document, up to this byte.
    fn stretch(&mut self, document: usize, tokens: Range<usize>, byte: usize) -> Stretch {
        self.unused[document] = self.unused[document].max(document + 1);
        self.cursor = Cursor { document, byte };
        Stretch {
            document: match self.released.documents.id(document as u32) {
                DocumentId::Number(number) => number.to_compact_string(),
                DocumentId::Name(name) => name.into(),
            },
            tokens,
            is_new: false,
        }
    }

    /// Shortens the way for the next time, so that a reversed file takes no longer.
    fn next_unused(&mut self, mut document: usize) -> usize {
        while self.unused[document] != document {
            self.unused[document] = self.unused[self.unused[document]];
            document = self.unused[document];
        }
        document
    }

    /// Sentences of the right lengths may still be other sentences.
    pub fn verdict(&self) -> Option<Problem> {
        let released = self.released.texts.len() as u64;
        if self.has_tags_only && (1..released).contains(&self.sentences) {
            let message = format!(
                "The file has tags for {}, and this task has {}.",
                counted(self.sentences, "sentence"),
                thousands(released)
            );
            return Some(Problem::error(Code::WrongLength, message, FIX_TAGS));
        }
        (self.differing * 2 > self.tokens).then(|| {
            let message = format!(
                "Of {}, {} differ from the released ones. The file is probably for another split of the corpus.",
                counted(self.tokens, "token"),
                thousands(self.differing)
            );
            Problem::error(Code::WrongSplit, message, FIX)
        })
    }

    /// Moves to the next character that is not blank, in this document or a later one.
    fn skip_blanks(&self, mut cursor: Cursor) -> Cursor {
        while let Some(text) = self.released.texts.get(cursor.document) {
            let rest = text.as_str()[cursor.byte..].trim_start();
            if !rest.is_empty() {
                cursor.byte = text.as_str().len() - rest.len();
                break;
            }
            cursor = Cursor {
                document: cursor.document + 1,
                byte: 0,
            };
        }
        cursor
    }

    /// The document and bytes of each token, if the texts go on with just these tokens.
    fn follow<'w>(
        &self,
        mut cursor: Cursor,
        words: impl Iterator<Item = &'w str>,
    ) -> Option<Vec<(usize, Range<usize>)>> {
        let is_tokenised = self.released.format == Some(Format::Conll);
        let mut found = Vec::new();
        for word in words {
            cursor = self.skip_blanks(cursor);
            let text = self.released.texts.get(cursor.document)?.as_str();
            let after = text[cursor.byte..].strip_prefix(word)?;
            if is_tokenised && !after.is_empty() && !after.starts_with(' ') {
                return None;
            }
            found.push((cursor.document, cursor.byte..cursor.byte + word.len()));
            cursor.byte += word.len();
        }
        Some(found)
    }

    /// Sentences may come in any order.
    fn out_of_turn(&mut self, tokens: &Tokens) -> Option<Vec<(usize, Range<usize>)>> {
        let texts = self.released.texts;
        let by_text = self.by_text.get_or_insert_with(|| {
            let mut by_text = HashMap::<_, VecDeque<_>>::default();
            texts.iter().enumerate().for_each(|(document, text)| {
                by_text
                    .entry(text.as_str())
                    .or_default()
                    .push_back(document)
            });
            by_text
        });
        let same = by_text.get_mut(tokens.sentence())?;
        let document = std::iter::from_fn(|| same.pop_front())
            .find(|&document| self.unused[document] == document)?;
        self.follow(Cursor { document, byte: 0 }, tokens.words())
    }

    /// Models lower-case tokens, or write `[UNK]`. A sentence of the right length still lines up.
    fn by_place(
        &mut self,
        cursor: Cursor,
        tokens: &Tokens,
        log: &mut ProblemLog,
    ) -> Option<Vec<(usize, Range<usize>)>> {
        let text = self.released.texts.get(cursor.document)?.as_str();
        if cursor.byte > 0 || text.split(' ').count() != tokens.len() {
            return None;
        }
        let mut start = 0;
        let place = |((word, own), at): ((&str, &str), usize)| {
            // Lists of tags have no tokens.
            if word != "_"
                && word != own
                && !tokens.text(at).is_empty()
                && composed(word).to_lowercase() != composed(own).to_lowercase()
            {
                self.differing += 1;
                log.add_with(&OTHER_TOKEN, tokens.line(at), || {
                    format!("{} for {}", quoted(tokens.text(at)), quoted(word))
                });
            }
            let bytes = start..start + word.len();
            start = bytes.end + 1;
            (cursor.document, bytes)
        };
        Some(
            text.split(' ')
                .zip(tokens.words())
                .zip(0..)
                .map(place)
                .collect(),
        )
    }

    /// Documents may come in any order.
    fn search(&mut self, next: Cursor, tokens: &Tokens) -> Option<Vec<(usize, Range<usize>)>> {
        let openings = (self.openings).get_or_insert_with(|| Openings::new(self.released.texts));
        let is_used = |document: usize| self.unused[document] != document;
        let mut documents = openings.starting_with(tokens.words(), is_used);
        documents.sort_unstable_by_key(|&document| (document < next.document, document));
        (documents.into_iter())
            .find_map(|document| self.follow(Cursor { document, byte: 0 }, tokens.words()))
    }

    fn other_length(&self, released: Option<&str>, tokens: &Tokens) -> Problem {
        let (number, tags) = (
            thousands(self.sentences),
            counted(tokens.len() as u64, "tag"),
        );
        let message = match released {
            Some(text) => {
                let expected = counted(text.split(' ').count() as u64, "token");
                format!("Sentence {number} has {tags}, and in this task it has {expected}.")
            }
            None => format!("The file has tags for a sentence {number}, and this task has fewer."),
        };
        Problem::error(Code::WrongLength, message, FIX_TAGS).at(tokens.line(0).number, &tags)
    }

    fn misaligned(&self, cursor: Cursor, tokens: &Tokens) -> Problem {
        let all = 0..=tokens.len();
        let matching = all
            .collect::<Vec<_>>()
            .partition_point(|&count| self.follow(cursor, tokens.words().take(count)).is_some())
            - 1;
        let last = self
            .follow(cursor, tokens.words().take(matching))
            .and_then(|mut found| found.pop());
        let cursor = last.map_or(cursor, |(document, bytes)| {
            let byte = bytes.end;
            self.skip_blanks(Cursor { document, byte })
        });
        let text = self.released.texts.get(cursor.document);
        let expected = text.and_then(|text| text.as_str()[cursor.byte..].split_whitespace().next());
        let place = matching.min(tokens.len() - 1);
        let message = format!(
            "The tokens stop following the released text: {} stands where it {}.",
            quoted(tokens.text(place)),
            expected.map_or("has ended".to_owned(), |word| format!(
                "has {}",
                quoted(word)
            ))
        );
        Problem::error(Code::MisalignedTokens, message, FIX)
            .at(tokens.line(place).number, tokens.text(place))
    }
}

/// Each token's characters, in a text that is just its sentence.
fn spans_in_sentence(tokens: &Tokens, spans: &mut Vec<Span>) {
    let (sentence, mut start) = (tokens.sentence(), 0);
    let is_ascii = sentence.is_ascii();
    spans.extend((0..tokens.len()).map(|place| {
        let bytes = tokens.bytes(place);
        let length = if is_ascii {
            bytes.len()
        } else {
            sentence[bytes].chars().count()
        };
        let span = Span {
            start,
            end: start + length as u32,
        };
        start = span.end + 1;
        span
    }));
}
