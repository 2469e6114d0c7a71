//! The tags of tokens, in any of the usual schemes, and the sentences that they make.

use super::{Sink, Token};
use crate::formats::names::Name;
use crate::input::{Limits, Stop};
use crate::layout::Layout;
use crate::problems::Problem;
use crate::problems::catalogue::annotated::{BAD_TAG, CLASS_NUMBER, SEVERAL_TAGS};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::quoted;

/// The type of chunks whose tags name none.
const UNTYPED: &str = "Chunk";
const TOKEN_NAMES: [&str; 5] = ["tokens", "words", "token", "word", "form"];
const SENTENCE_NAMES: [&str; 5] = ["sentenceid", "sentence", "sentenceidx", "sentid", "sent"];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Tag<'a> {
    /// B, I, E, S or O.
    place: u8,
    pub label: &'a str,
}

impl<'a> Tag<'a> {
    const OUTSIDE: Self = Self {
        place: b'O',
        label: "",
    };

    pub fn parse(field: &'a str, layout: &'a Layout) -> Option<Self> {
        let field = layout.class(field).unwrap_or(field);
        let place = match field.as_bytes().first()?.to_ascii_uppercase() {
            b'M' => b'I',
            b'L' => b'E',
            b'U' => b'S',
            b'O' => return (field.len() == 1).then_some(Self::OUTSIDE),
            place @ (b'B' | b'I' | b'E' | b'S') => place,
            _ => return None,
        };
        let label = match &field[1..] {
            "" => UNTYPED,
            rest => rest
                .strip_prefix(['-', '_'])
                .filter(|rest| !rest.is_empty())?,
        };
        Some(Self { place, label })
    }

    pub fn is_outside(self) -> bool {
        self == Self::OUTSIDE
    }

    /// A lone letter is too little to tell a tag from a word.
    pub fn is_certain(self) -> bool {
        self.label != UNTYPED
    }

    /// Whether it marks a syntactic phrase, as CoNLL-2003 does before its entities.
    pub fn is_phrase(self) -> bool {
        [
            "NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "NC", "VC", "PC",
        ]
        .contains(&self.label)
    }
}

pub(super) fn token_column<S: AsRef<str>>(names: &[S]) -> Option<usize> {
    column_named(names, &TOKEN_NAMES)
}

pub(super) fn sentence_column<S: AsRef<str>>(names: &[S]) -> Option<usize> {
    column_named(names, &SENTENCE_NAMES)
}

fn column_named<S: AsRef<str>>(names: &[S], wanted: &[&str]) -> Option<usize> {
    let keys = Vec::from_iter(names.iter().map(|name| Name::new(name.as_ref()).key));
    wanted
        .iter()
        .find_map(|wanted| keys.iter().position(|key| key == wanted))
}

/// Whether a column or a key is named as holding the tags of entities.
pub(super) fn names_tags(name: &str) -> bool {
    let name = Name::new(name);
    let is_named = name.has_word(&["tag", "tags", "label", "labels", "ner", "ne", "bio", "iob"])
        || (name.side().is_some() && name.rest.is_empty());
    is_named
        && !name.is_about_an_answer()
        && !name.has_word(&["pos", "upos", "xpos", "chunk", "dep", "names"])
}

/// Gathers a sentence, and tells where its chunks start whatever the tagging scheme.
pub(super) struct Sentence<'a> {
    layout: &'a Layout,
    limits: Limits,
    tokens: Vec<Token>,
    /// Whether the last token's chunk can go on.
    is_open: bool,
    bytes: u64,
    /// Where a column says which sentence a token is in.
    id: String,
}

impl<'a> Sentence<'a> {
    pub fn new(layout: &'a Layout, limits: Limits) -> Self {
        Self {
            layout,
            limits,
            tokens: Vec::new(),
            is_open: false,
            bytes: 0,
            id: String::new(),
        }
    }

    /// Some files give the id only with a sentence's first token.
    pub fn enter(
        &mut self,
        id: &str,
        sink: &mut dyn Sink,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        if id.is_empty() || id == self.id {
            return Ok(());
        }
        id.clone_into(&mut self.id);
        self.send(sink, log)
    }

    pub fn push(
        &mut self,
        text: &str,
        written: &str,
        line: Line<'_>,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let is_tag = |part: &str| {
            Tag::parse(part, &Layout::default())
                .is_some_and(|tag| tag.is_certain() && !tag.is_outside())
        };
        let holds_another = |tag: &Tag<'_>| {
            tag.label
                .split(['|', ',', ';', '+', '#', ' '])
                .skip(1)
                .any(is_tag)
        };
        let tag = Tag::parse(written, self.layout);
        let flaw = match &tag {
            Some(tag) => holds_another(tag).then_some(&SEVERAL_TAGS),
            None if written.parse::<i64>().is_ok() => Some(&CLASS_NUMBER),
            None => Some(&BAD_TAG),
        };
        flaw.inspect(|kind| log.add_with(kind, line, || quoted(written)));
        let tag = tag.filter(|_| flaw.is_none()).unwrap_or(Tag::OUTSIDE);
        let last = self.tokens.last().and_then(|token| token.label.as_deref());
        let goes_on = self.is_open
            && matches!(tag.place, b'I' | b'E')
            && last.is_some_and(|last| crate::index::same_label(last, tag.label));
        self.is_open = matches!(tag.place, b'B' | b'I');
        self.tokens.push(Token {
            line: line.number,
            text: text.to_owned(),
            label: (!tag.is_outside()).then(|| tag.label.to_owned()),
            starts_chunk: !goes_on,
        });
        self.bytes += text.len() as u64 + 1;
        if self.bytes > self.limits.line_bytes {
            let fix = "Put a blank line after each sentence, or have --max-line-length raised."
                .to_owned();
            return Err(Problem {
                fix,
                ..self.limits.line_too_long()
            }
            .at(line.number, text)
            .into());
        }
        Ok(())
    }

    pub fn send(&mut self, sink: &mut dyn Sink, log: &mut ProblemLog) -> Result<(), Stop> {
        // After a broken line, tokens are out of step for a reason that is already known.
        if !self.tokens.is_empty() && log.error_count() == 0 {
            sink.sentence(&self.tokens, log)?;
        }
        self.tokens.clear();
        self.bytes = 0;
        sink.check(log)
    }
}
