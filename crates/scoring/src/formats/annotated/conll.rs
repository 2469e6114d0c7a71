//! CoNLL: a token and its tag on each line, and a blank line after each sentence. In JSON, a
//! record holds a sentence's tokens and tags.

use std::borrow::Cow;
use std::io::Read;

use memchr::memmem;

use super::draft::Draft;
use super::statements::Statement;
use super::text::Text;
use crate::formats::annotated::bioc_json::{get, object, text_of};
use crate::formats::annotated::{Role, Sink, Token, each_line};
use crate::formats::fields::{Separator, is_comment, split};
use crate::formats::json::reason;
use crate::formats::json_records::Records;
use crate::formats::json_value::Json;
use crate::input::{Limits, Peeked, Stop, decode_line};
use crate::problems::Problem;
use crate::problems::catalogue::annotated::{BAD_JSON, BAD_TAG, COLUMNS_VARY};
use crate::problems::catalogue::tables::SKIPPED;
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::quoted;

/// The type of chunks whose tags name none.
const UNTYPED: &str = "Chunk";
const TOKEN_NAMES: [&str; 5] = ["tokens", "words", "token", "word", "form"];
const SENTENCE_NAMES: [&str; 6] = [
    "sentence_id",
    "sentence #",
    "sentence_idx",
    "sent_id",
    "sentence",
    "sent",
];
/// The preferred first.
const GOLD_NAMES: [&str; 8] = [
    "gold", "ner_tags", "tags", "labels", "ner_tag", "ner", "tag", "label",
];
const RUN_NAMES: [&str; 5] = ["predictions", "predicted", "prediction", "preds", "pred"];

#[derive(Clone, Copy)]
struct Tag<'a> {
    /// B, I, E, S or O.
    place: u8,
    label: &'a str,
}

fn parse_tag(field: &str) -> Option<Tag<'_>> {
    let place = match field.as_bytes().first()?.to_ascii_uppercase() {
        b'M' => b'I',
        b'L' => b'E',
        b'U' => b'S',
        place @ (b'B' | b'I' | b'E' | b'S' | b'O') => place,
        _ => return None,
    };
    let label = match &field[1..] {
        "" => UNTYPED,
        _ if place == b'O' => return None,
        rest => rest
            .strip_prefix(['-', '_'])
            .filter(|rest| !rest.is_empty())?,
    };
    Some(Tag { place, label })
}

/// Gathers a sentence, and tells where its chunks start whatever the tagging scheme.
#[derive(Default)]
struct Sentence {
    tokens: Vec<Token>,
    /// Whether the last token's chunk can go on.
    is_open: bool,
    bytes: u64,
    /// Where a column says which sentence a token is in.
    id: String,
}

impl Sentence {
    /// Some files give the id only with a sentence's first token.
    fn enter(&mut self, id: &str, sink: &mut dyn Sink, log: &mut ProblemLog) -> Result<(), Stop> {
        if id.is_empty() || id == self.id {
            return Ok(());
        }
        id.clone_into(&mut self.id);
        self.send(sink, log)
    }

    fn push(&mut self, text: &str, tag: &str, line: Line<'_>, log: &mut ProblemLog) {
        let tag = parse_tag(tag).unwrap_or_else(|| {
            log.add_with(&BAD_TAG, line, || quoted(tag));
            Tag {
                place: b'O',
                label: "",
            }
        });
        let label = (tag.place != b'O').then_some(tag.label);
        let last = self.tokens.last().and_then(|token| token.label.as_deref());
        let goes_on = self.is_open
            && matches!(tag.place, b'I' | b'E')
            && last.is_some_and(|last| last.eq_ignore_ascii_case(tag.label));
        self.is_open = matches!(tag.place, b'B' | b'I');
        self.bytes += text.len() as u64 + 1;
        self.tokens.push(Token {
            line: line.number,
            text: text.to_owned(),
            label: label.map(str::to_owned),
            starts_chunk: !goes_on,
        });
    }

    fn send(&mut self, sink: &mut dyn Sink, log: &mut ProblemLog) -> Result<(), Stop> {
        // After a broken line, tokens are out of step for a reason that is already known.
        if !self.tokens.is_empty() && log.error_count() == 0 {
            sink.sentence(&self.tokens, log)?;
        }
        self.tokens.clear();
        self.bytes = 0;
        sink.check(log)
    }
}

/// How a file's lines are laid out.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    /// None for any run of spaces and tabs.
    separator: Option<u8>,
    count: usize,
    sentence: Option<usize>,
    token: usize,
    last_tag: usize,
}

fn fields(line: &str, separator: Option<u8>) -> Vec<&str> {
    let mut fields: Vec<_> = match separator {
        None => line.split_ascii_whitespace().collect(),
        Some(b'\t') if !line.ends_with('"') => line.split('\t').map(str::trim_ascii).collect(),
        Some(byte) => split(line, Separator::Byte(byte)).values,
    };
    while fields.last().is_some_and(|field| field.is_empty()) {
        fields.pop();
    }
    fields
}

fn is_boundary(fields: &[&str]) -> bool {
    matches!(fields.first(), None | Some(&("-X-" | "-DOCSTART-")))
}

/// The layout in which most lines end in a tag, or in a tag and a few other columns.
pub(super) fn columns(lines: &[String], most_after_tag: usize) -> Option<Columns> {
    let separators = [Some(b'\t'), None, Some(b','), Some(b';')];
    (0..=most_after_tag).find_map(|after_tag| {
        let mut separators = separators.into_iter();
        separators.find_map(|separator| Columns::fit(lines, separator, after_tag))
    })
}

impl Columns {
    /// For a file that nothing fits, so that its errors speak of tokens and tags.
    pub const USUAL: Self = Self {
        separator: None,
        count: 2,
        sentence: None,
        token: 0,
        last_tag: 1,
    };

    /// Tokens that are released without their tags.
    pub const UNTAGGED: Self = Self {
        count: 1,
        last_tag: 0,
        ..Self::USUAL
    };

    fn fit(lines: &[String], separator: Option<u8>, after_tag: usize) -> Option<Self> {
        let rows = lines.iter().map(|line| fields(line, separator));
        let rows: Vec<_> = rows.filter(|row| !is_boundary(row)).collect();
        let has_tag = |row: &&Vec<&str>| {
            row.len() > 1 + after_tag && parse_tag(row[row.len() - 1 - after_tag]).is_some()
        };
        let mut tagged: Vec<_> = rows.iter().filter(has_tag).collect();
        let comments = lines.iter().filter(|line| line.starts_with("# ")).count();
        if tagged.is_empty() || tagged.len() * 2 < rows.len().saturating_sub(comments) {
            return None;
        }
        // An empty column, or one that counts the tokens or the sentences, may come first.
        let numbers: Option<Vec<u64>> = tagged.iter().map(|row| row[0].parse().ok()).collect();
        let numbers = numbers.unwrap_or_default();
        let repeats = numbers.windows(2).filter(|two| two[0] == two[1]).count();
        let counts_sentences = numbers.is_sorted() && repeats > 0 && repeats * 2 >= numbers.len();
        let is_numbered = counts_sentences
            || (numbers.len() > 1 && numbers.is_sorted_by(|&a, &b| b <= 1 || b - 1 == a));
        let is_empty = tagged.iter().all(|row| row[0].is_empty());
        tagged.sort_by_key(|row| row.len());
        let count = tagged[tagged.len() / 2].len();
        let last_tag = count - 1 - after_tag;
        Some(Self {
            separator,
            count,
            sentence: (counts_sentences && last_tag > 1).then_some(0),
            token: usize::from((is_numbered || is_empty) && last_tag > 1),
            last_tag,
        })
    }

    /// A spreadsheet doubles a quote, and puts the token in quotes.
    fn unquoted(self, token: &str) -> Cow<'_, str> {
        match self.separator {
            Some(b'\t') if token == "\"\"\"\"" => "\"".into(),
            Some(b',' | b';') if token.contains('"') => token.replace("\"\"", "\"").into(),
            _ => token.into(),
        }
    }

    /// The gold of a file for conlleval is its last column but one. That of CoNLL-2003 is its
    /// last, after a column of phrases.
    fn gold_tag(self, head: &[u8]) -> usize {
        let last = self.last_tag;
        if last < self.token + 2 {
            return last;
        }
        let head = decode_line(head);
        let rows = head
            .split(['\n', '\r'])
            .map(|line| fields(line, self.separator));
        let rows = rows.filter(|row| row.len() == self.count && !is_boundary(row));
        let rows: Vec<_> = rows.filter(|row| parse_tag(row[last]).is_some()).collect();
        let has_phrases = |column: usize| rows.iter().any(|row| row[column].ends_with("-NP"));
        let tags = rows.iter().filter(|row| parse_tag(row[last - 1]).is_some());
        let is_gold =
            tags.count() * 2 > rows.len() && (has_phrases(last) || !has_phrases(last - 1));
        last - usize::from(is_gold)
    }

    pub fn read(
        mut self,
        text: &mut Peeked<'_>,
        role: Role,
        limits: Limits,
        sink: &mut dyn Sink,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let mut tag = match role {
            Role::Run => self.last_tag,
            Role::Gold | Role::Texts => self.gold_tag(text.head()),
        };
        let mut sentence = Sentence::default();
        let mut has_begun = false;
        each_line(text as &mut dyn Read, limits, |line, text| {
            let mut row = fields(text, self.separator);
            if row.len() != self.count && self.separator == Some(b'\t') {
                row = Some(fields(text, None))
                    .filter(|row| row.len() == self.count)
                    .unwrap_or(row);
            }
            let written = if self.count == 1 {
                Some(&"O")
            } else {
                row.get(tag)
            };
            let is_row =
                row.len() == self.count && written.is_some_and(|it| parse_tag(it).is_some());
            let is_title = !has_begun
                && row.len() != self.count
                && text.trim().contains(' ')
                && !row.iter().skip(1).any(|field| parse_tag(field).is_some());
            if is_boundary(&row) {
                return sentence.send(sink, log);
            } else if !is_row && let Some(named) = named_columns(&row, role) {
                if !has_begun && row.len() == self.count {
                    [self.token, tag] = named;
                    self.sentence = SENTENCE_NAMES
                        .into_iter()
                        .find_map(|name| column(&row, name));
                }
                log.add(&SKIPPED, line);
            } else if !is_row && (is_comment(text) || is_title) && !row.contains(&"O") {
                log.add(&SKIPPED, line);
            } else if row.len() != self.count {
                log.add_with(&COLUMNS_VARY, line, || {
                    format!("{} for {}", row.len(), self.count)
                });
            } else {
                has_begun = true;
                sentence.enter(self.sentence.map_or("", |at| row[at]), sink, log)?;
                sentence.push(
                    &self.unquoted(row[self.token]),
                    written.unwrap_or(&""),
                    line,
                    log,
                );
            }
            if sentence.bytes > limits.line_bytes {
                return Err(endless(limits).at(line.number, text).into());
            }
            log.check_error_limit()
        })?;
        sentence.send(sink, log)
    }
}

fn endless(limits: Limits) -> Problem {
    Problem {
        fix: "Put a blank line after each sentence, or have --max-line-length raised.".to_owned(),
        ..limits.line_too_long()
    }
}

fn tag_names(role: Role) -> impl Iterator<Item = &'static str> {
    let preferred = if role == Role::Run {
        &RUN_NAMES[..]
    } else {
        &[]
    };
    preferred.iter().copied().chain(GOLD_NAMES)
}

fn column(row: &[&str], name: &str) -> Option<usize> {
    row.iter()
        .position(|field| field.eq_ignore_ascii_case(name))
}

/// The columns of the token and the tag, if this is a header.
fn named_columns(row: &[&str], role: Role) -> Option<[usize; 2]> {
    let token = TOKEN_NAMES.into_iter().find_map(|name| column(row, name))?;
    let tag = tag_names(role).find_map(|name| column(row, name))?;
    (tag > 0).then_some([token, tag])
}

pub(super) fn is_json(head: &[u8]) -> bool {
    let has = |key: &str| memmem::find(head, format!("\"{key}\"").as_bytes()).is_some();
    TOKEN_NAMES.into_iter().any(has) && tag_names(Role::Run).any(has) && !has("start")
}

pub(super) fn read_json(
    text: &mut Peeked<'_>,
    role: Role,
    limits: Limits,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) -> Result<(), Stop> {
    let lists_objects = |list: &[u8]| list[1..].trim_ascii_start().starts_with(b"{");
    let mut records = Records::new(text, limits, false, &lists_objects)?;
    let mut sentence = Sentence::default();
    while let Some(line) = records.next()? {
        let text = decode_line(line.text);
        let parsed = serde_json::from_str(&text).map_err(|error| reason(&error));
        if let Some(id) = parsed.as_ref().ok().and_then(sentence_id) {
            sentence.enter(&id, sink, log)?;
        }
        match parsed.and_then(|record| push_record(&record, role, &mut sentence, line, log)) {
            Ok(true) => sentence.send(sink, log)?,
            Ok(false) if sentence.bytes > limits.line_bytes => return Err(endless(limits).into()),
            Ok(false) => {}
            Err(why) => log.add_with(&BAD_JSON, line, || why),
        }
        log.check_error_limit()?;
    }
    sentence.send(sink, log)
}

fn sentence_id(record: &Json<'_>) -> Option<String> {
    let record = object(record).ok()?;
    let id = SENTENCE_NAMES
        .into_iter()
        .find_map(|name| get(record, name).ok()?)?;
    Some(text_of(id)?.to_string())
}

/// Says whether the record is a whole sentence, and not a single token.
fn push_record(
    record: &Json<'_>,
    role: Role,
    sentence: &mut Sentence,
    line: Line<'_>,
    log: &mut ProblemLog,
) -> Result<bool, String> {
    let record = object(record)?;
    let find = |name| get(record, name).transpose();
    let tokens = TOKEN_NAMES.into_iter().find_map(find);
    let tokens = tokens.ok_or("no \"tokens\"")??;
    let outside = || Json::Text("O".into());
    let untagged = match tokens {
        Json::List(tokens) if role == Role::Texts => {
            Some(Json::List(vec![outside(); tokens.len()]))
        }
        _ => (role == Role::Texts).then(outside),
    };
    let tags = tag_names(role).find_map(find).transpose()?;
    let tags = tags.or(untagged.as_ref()).ok_or("no \"tags\"")?;
    let (tokens, tags, is_whole) = match (tokens, tags) {
        (Json::List(tokens), Json::List(tags)) => (&tokens[..], &tags[..], true),
        _ => (
            std::slice::from_ref(tokens),
            std::slice::from_ref(tags),
            false,
        ),
    };
    if tokens.len() != tags.len() {
        return Err(format!("{} tags for {} tokens", tags.len(), tokens.len()));
    }
    for (token, tag) in tokens.iter().zip(tags) {
        let both = text_of(token).zip(text_of(tag));
        let (token, tag) = both.ok_or("a list or an object where a token or a tag belongs")?;
        sentence.push(&token, tag.trim(), line, log);
    }
    Ok(is_whole)
}

impl Draft<'_> {
    /// Chunks cannot overlap, and take in whole tokens.
    pub fn conll(&self) -> String {
        let words: Vec<_> = self.text.map_or("", Text::as_str).split(' ').collect();
        let lengths = words.iter().map(|word| word.chars().count() as u32 + 1);
        let ends = lengths.scan(0, |end, length| {
            *end += length;
            Some(*end)
        });
        let starts: Vec<_> = std::iter::once(0).chain(ends).collect();
        let mut tags = vec![None; words.len()];
        for entity in self.statements.iter().flat_map(Statement::entities) {
            let [start, end] = [entity.spans[0].start, entity.spans[0].end.saturating_add(1)];
            if let (Ok(first), Ok(after)) =
                (starts.binary_search(&start), starts.binary_search(&end))
                && tags[first..after].iter().all(Option::is_none)
            {
                for (place, tag) in tags[first..after].iter_mut().enumerate() {
                    *tag = Some(format!(
                        "{}-{}",
                        if place == 0 { 'B' } else { 'I' },
                        entity.label
                    ));
                }
            }
        }
        let lines = words.iter().zip(tags);
        let lines = lines.map(|(word, tag)| format!("{word}\t{}\n", tag.as_deref().unwrap_or("O")));
        lines.collect::<String>() + "\n"
    }
}
