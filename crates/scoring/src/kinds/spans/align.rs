//! Gives tagged tokens their documents and offsets, by finding them in the released texts. With
//! none released, each sentence is a document, and its text is its tokens with spaces between.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::HashMap;

use super::texts::Texts;
use crate::formats::annotated::{Format, Passage, Position, Span, Token, Unit};
use crate::input::{Stop, composed};
use crate::problems::catalogue::spans::OTHER_TOKEN;
use crate::problems::log::ProblemLog;
use crate::problems::wording::{counted, quoted, thousands};
use crate::problems::{Code, Problem};

const FIX: &str = "Tag the released tokens as they are and in their order: one line for each, the token before its tag, with none split, joined, cut off or left out.";

/// Tokens of one document.
pub(super) struct Stretch {
    pub document: String,
    pub tokens: Range<usize>,
    pub spans: Vec<Span>,
    /// The document's text, if it is made from these tokens.
    pub passage: Option<Passage>,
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
    is_used: Vec<bool>,
    /// The released sentences with each text, once one has come out of turn.
    by_text: Option<HashMap<&'a str, VecDeque<usize>>>,
    sentences: u64,
    tokens: u64,
    differing: u64,
}

impl<'a> Aligner<'a> {
    pub fn new(released: Texts<'a>) -> Self {
        Self {
            released,
            cursor: Cursor::default(),
            by_text: None,
            is_used: vec![false; released.texts.len()],
            sentences: 0,
            tokens: 0,
            differing: 0,
        }
    }

    pub fn place(&mut self, tokens: &[Token], log: &mut ProblemLog) -> Result<Vec<Stretch>, Stop> {
        self.sentences += 1;
        self.tokens += tokens.len() as u64;
        if self.released.texts.is_empty() {
            return Ok(vec![self.as_document(tokens)]);
        }
        let mut next = self.skip_blanks(self.cursor);
        while next.byte == 0 && self.is_used.get(next.document) == Some(&true) {
            next.document += 1;
        }
        let found = self
            .follow(next, tokens)
            .or_else(|| match self.released.format {
                Some(Format::Conll) => self
                    .out_of_turn(tokens)
                    .or_else(|| self.by_place(next, tokens, log)),
                _ => self.search(next, tokens),
            });
        let found = found.ok_or_else(|| self.misaligned(next, tokens))?;
        let mut stretches: Vec<Stretch> = Vec::new();
        for same in found.chunk_by(|a, b| a.0 == b.0) {
            let document = same[0].0;
            let text = &self.released.texts[document];
            let offset = |byte: usize| text.convert(byte as u32, Unit::Byte, Unit::Character);
            let spans = same.iter().map(|(_, bytes)| Span {
                start: offset(bytes.start),
                end: offset(bytes.end),
            });
            let first = stretches.last().map_or(0, |last| last.tokens.end);
            stretches.push(Stretch {
                document: self.released.documents.id(document as u32).to_string(),
                tokens: first..first + same.len(),
                spans: spans.collect(),
                passage: None,
            });
            self.is_used[document] = true;
            let byte = same[same.len() - 1].1.end;
            self.cursor = Cursor { document, byte };
        }
        Ok(stretches)
    }

    /// Sentences of the right lengths may still be other sentences.
    pub fn verdict(&self) -> Option<Problem> {
        (self.differing * 2 > self.tokens).then(|| {
            let message = format!(
                "Of {}, {} differ from the released ones. The file is probably for another split of the corpus.",
                counted(self.tokens, "token"),
                thousands(self.differing)
            );
            Problem::error(Code::WrongSplit, message, FIX)
        })
    }

    fn as_document(&self, tokens: &[Token]) -> Stretch {
        let (mut words, mut spans, mut start) = (Vec::new(), Vec::new(), 0);
        for token in tokens {
            let word = spelling(token);
            let end = start + word.chars().count() as u32;
            spans.push(Span { start, end });
            words.push(word);
            start = end + 1;
        }
        Stretch {
            document: self.sentences.to_string(),
            tokens: 0..tokens.len(),
            spans,
            passage: Some(Passage {
                position: Position::Offset(0),
                kind: String::new(),
                text: words.join(" "),
            }),
        }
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
    fn follow(&self, mut cursor: Cursor, tokens: &[Token]) -> Option<Vec<(usize, Range<usize>)>> {
        let is_tokenised = self.released.format == Some(Format::Conll);
        let mut found = Vec::new();
        for token in tokens {
            cursor = self.skip_blanks(cursor);
            let text = self.released.texts.get(cursor.document)?.as_str();
            let word = spelling(token);
            let after = text[cursor.byte..].strip_prefix(&*word)?;
            if is_tokenised && !after.is_empty() && !after.starts_with(' ') {
                return None;
            }
            found.push((cursor.document, cursor.byte..cursor.byte + word.len()));
            cursor.byte += word.len();
        }
        Some(found)
    }

    /// Sentences may come in any order.
    fn out_of_turn(&mut self, tokens: &[Token]) -> Option<Vec<(usize, Range<usize>)>> {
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
        let same = by_text.get_mut(
            Vec::from_iter(tokens.iter().map(spelling))
                .join(" ")
                .as_str(),
        )?;
        let document =
            std::iter::from_fn(|| same.pop_front()).find(|&document| !self.is_used[document])?;
        self.follow(Cursor { document, byte: 0 }, tokens)
    }

    /// Models lower-case tokens, or write `[UNK]`. A sentence of the right length still lines up.
    fn by_place(
        &mut self,
        cursor: Cursor,
        tokens: &[Token],
        log: &mut ProblemLog,
    ) -> Option<Vec<(usize, Range<usize>)>> {
        let text = self.released.texts.get(cursor.document)?.as_str();
        if cursor.byte > 0 || text.split(' ').count() != tokens.len() {
            return None;
        }
        let mut start = 0;
        let place = |(word, token): (&str, &Token)| {
            // Lists of tags have no tokens.
            if word != "_"
                && !token.text.is_empty()
                && composed(word).to_lowercase() != composed(&spelling(token)).to_lowercase()
            {
                self.differing += 1;
                log.add_with(&OTHER_TOKEN, token.line(), || {
                    format!("{} for {}", quoted(&token.text), quoted(word))
                });
            }
            let bytes = start..start + word.len();
            start = bytes.end + 1;
            (cursor.document, bytes)
        };
        Some(text.split(' ').zip(tokens).map(place).collect())
    }

    /// Documents may come in any order.
    fn search(&self, next: Cursor, tokens: &[Token]) -> Option<Vec<(usize, Range<usize>)>> {
        let documents = (next.document..self.is_used.len()).chain(0..next.document);
        documents
            .filter(|&document| !self.is_used[document])
            .find_map(|document| self.follow(Cursor { document, byte: 0 }, tokens))
    }

    fn misaligned(&self, cursor: Cursor, tokens: &[Token]) -> Problem {
        let all = 0..=tokens.len();
        let matching = all
            .collect::<Vec<_>>()
            .partition_point(|&count| self.follow(cursor, &tokens[..count]).is_some())
            - 1;
        let last = self
            .follow(cursor, &tokens[..matching])
            .and_then(|mut found| found.pop());
        let cursor = last.map_or(cursor, |(document, bytes)| {
            let byte = bytes.end;
            self.skip_blanks(Cursor { document, byte })
        });
        let text = self.released.texts.get(cursor.document);
        let expected = text.and_then(|text| text.as_str()[cursor.byte..].split_whitespace().next());
        let token = &tokens[matching.min(tokens.len() - 1)];
        let message = format!(
            "The tokens stop following the released text: {} stands where it {}.",
            quoted(&token.text),
            expected.map_or("has ended".to_owned(), |word| format!(
                "has {}",
                quoted(word)
            ))
        );
        Problem::error(Code::MisalignedTokens, message, FIX).at(token.line, &token.text)
    }
}

/// A token stays one word, even if it is blank or has a space in it.
fn spelling(token: &Token) -> std::borrow::Cow<'_, str> {
    match token.text.as_str() {
        "" => "_".into(),
        text if text.contains(char::is_whitespace) => text.replace(char::is_whitespace, "_").into(),
        text => text.into(),
    }
}
