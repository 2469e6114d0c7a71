//! The tags of tokens, in any of the usual schemes, and the sentences that they make.

use super::Sink;
use super::tokens::{Chunk, Tokens};
use crate::formats::names::Name;
use crate::index::same_label;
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

    #[inline]
    pub fn parse(field: &'a str, layout: &'a Layout) -> Option<Self> {
        let field = match field.as_bytes() {
            [b'B' | b'I' | b'O', ..] => field,
            _ => layout.class(field).unwrap_or(field),
        };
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
    tokens: Tokens,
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
            tokens: Tokens::default(),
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
        self.add(text, false, tag, line.number)
    }

    /// A tag that cannot hold another.
    #[inline(always)]
    pub fn plain_tag<'t>(&self, written: &'t str) -> Option<Tag<'t>>
    where
        'a: 't,
    {
        if written == "O" {
            return Some(Tag::OUTSIDE);
        }
        let is_plain =
            |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.');
        Tag::parse(written, self.layout).filter(|tag| tag.label.bytes().all(is_plain))
    }

    /// Takes a whole sentence that is written as `["B-Drug", "O"]`, with plain tags. It reports
    /// nothing: if it gives false, the record is left to the general reader.
    pub fn take_plain_list(&mut self, json: &str, line: u64) -> bool {
        let fits = self.tokens.len() == 0 && json.len() as u64 <= self.limits.line_bytes;
        let count = (json.strip_prefix('[').filter(|_| fits)).and_then(|list| self.add_tags(list));
        match count {
            Some(count) => self.tokens.push_unwritten(count, line),
            None if fits => self.tokens.clear(),
            None => {}
        }
        count.is_some()
    }

    /// Gives the number of tags in `list`, which is what follows its opening bracket.
    fn add_tags(&mut self, mut list: &str) -> Option<usize> {
        for place in 0.. {
            let (tag, rest) = match list.strip_prefix("\"O\"") {
                Some(rest) => (Tag::OUTSIDE, rest),
                None => {
                    let quoted = list.strip_prefix('"')?;
                    let end = quoted.bytes().position(|byte| byte == b'"')?;
                    (self.plain_tag(&quoted[..end])?, &quoted[end + 1..])
                }
            };
            self.note_tag(tag, place);
            if rest == "]" {
                return Some(place + 1);
            }
            list = rest.strip_prefix(',')?.trim_ascii_start();
        }
        None
    }

    /// `is_word` says that the text is known to be neither empty nor to have a space.
    #[inline(always)]
    pub fn add(&mut self, text: &str, is_word: bool, tag: Tag<'_>, line: u64) -> Result<(), Stop> {
        self.note_tag(tag, self.tokens.len());
        match is_word {
            true => self.tokens.push_word(text, line),
            false => self.tokens.push(text, line),
        }
        self.bytes += text.len() as u64 + 1;
        match self.bytes > self.limits.line_bytes {
            true => Err(self.too_long(line, text)),
            false => Ok(()),
        }
    }

    #[inline(always)]
    fn note_tag(&mut self, tag: Tag<'_>, place: usize) {
        if tag.place != b'O' {
            self.add_to_chunk(tag, place);
        }
        self.is_open = matches!(tag.place, b'B' | b'I');
    }

    fn add_to_chunk(&mut self, tag: Tag<'_>, place: usize) {
        let may_go_on = self.is_open && matches!(tag.place, b'I' | b'E');
        match self.tokens.chunks.last_mut() {
            Some(last) if may_go_on && same_label(&last.label, tag.label) => last.tokens.end += 1,
            _ => self.tokens.chunks.push(Chunk {
                tokens: place..place + 1,
                label: tag.label.into(),
            }),
        }
    }

    #[cold]
    fn too_long(&self, line: u64, text: &str) -> Stop {
        let problem = Problem {
            fix: "Put a blank line after each sentence, or have --max-line-length raised."
                .to_owned(),
            ..self.limits.line_too_long()
        };
        problem.at(line, text).into()
    }

    pub fn send(&mut self, sink: &mut dyn Sink, log: &mut ProblemLog) -> Result<(), Stop> {
        // After a broken line, tokens are out of step for a reason that is already known.
        if self.tokens.len() > 0 && log.error_count() == 0 {
            sink.sentence(&self.tokens, log)?;
        }
        self.tokens.clear();
        self.bytes = 0;
        sink.check(log)
    }
}
