//! CoNLL: a token and its tag on each line, and a blank line after each sentence. CoNLL-U keeps
//! the tag among the features of its last column.

use std::borrow::Cow;
use std::io::Read;

use super::draft::Draft;
use super::lines::{Lines, lines_of, read_lines};
use super::statements::Statement;
use super::tags::{Sentence, Tag, names_tags, sentence_column, token_column};
use super::text::Text;
use super::{Role, Sink};
use crate::formats::fields::{Separator, is_comment, split};
use crate::formats::names::{key, on_side};
use crate::formats::schema::compete;
use crate::input::{Limits, Peeked, Stop};
use crate::layout::{Layout, Selector};
use crate::problems::catalogue::annotated::COLUMNS_VARY;
use crate::problems::catalogue::tables::SKIPPED;
use crate::problems::log::ProblemLog;
use crate::problems::wording::quoted;
use crate::problems::{Code, Problem};

const CONLLU_COLUMNS: usize = 10;
/// How many lines may stand before a header.
const TITLE_LINES: usize = 3;

/// How a file's lines are laid out.
#[derive(Default)]
pub(super) struct Columns {
    /// None for any run of spaces and tabs.
    separator: Option<u8>,
    count: usize,
    /// Empty if there is no header.
    names: Vec<String>,
    sentence: Option<usize>,
    token: usize,
    is_numbered: bool,
    is_conllu: bool,
    /// The columns that hold tags.
    tags: Vec<usize>,
}

fn fields(line: &str, separator: Option<u8>) -> Vec<&str> {
    let mut fields: Vec<_> = match separator {
        None => line.split_ascii_whitespace().collect(),
        Some(b'\t') if !line.ends_with('"') => line.split('\t').map(str::trim_ascii).collect(),
        Some(byte) => split(line, Separator::Byte(byte)).values,
    };
    while fields.pop_if(|field| field.is_empty()).is_some() {}
    fields
}

fn is_boundary(fields: &[&str]) -> bool {
    matches!(fields.first(), None | Some(&("-X-" | "-DOCSTART-")))
}

fn is_header(row: &[&str], layout: &Layout) -> bool {
    let is_declared = |name: &&str| layout.names().any(|own| key(own) == key(name));
    let has_tag = row.iter().any(|name| Tag::parse(name, layout).is_some());
    !has_tag
        && row.len() > 1
        && (row.iter().any(is_declared)
            || token_column(row).is_some_and(|token| row.len() > 2 || names_tags(row[1 - token])))
}

/// The tags among features such as `SpaceAfter=No|NER=B-Drug`, each after its key.
fn tags_among<'a>(
    features: &'a str,
    layout: &'a Layout,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    let all = features
        .split('|')
        .map(|feature| feature.split_once('=').unwrap_or(("", feature)));
    all.filter(|(name, value)| match layout.roles.get("tags") {
        Some(Selector::Name(own)) => name == own,
        _ => Tag::parse(value, layout).is_some_and(Tag::is_certain),
    })
}

impl Columns {
    /// The way of splitting under which most lines have a tag.
    pub fn of(lines: &[String], layout: &Layout) -> Option<Self> {
        [Some(b'\t'), None, Some(b','), Some(b';')]
            .into_iter()
            .find_map(|separator| Self::fit(lines, separator, layout))
    }

    /// Whether it is unmistakable, also where another format is expected.
    pub fn is_usual(&self) -> bool {
        self.is_conllu
            || self.tags.contains(&(self.count - 1))
            || (!self.names.is_empty() && !self.tags.is_empty())
    }

    fn fit(lines: &[String], separator: Option<u8>, layout: &Layout) -> Option<Self> {
        let lines = lines
            .iter()
            .filter(|line| !line.starts_with("# ") || line.ends_with(" O"));
        let rows = Vec::from_iter(
            lines
                .map(|line| fields(line, separator))
                .filter(|row| !is_boundary(row)),
        );
        let header = rows
            .iter()
            .take(TITLE_LINES)
            .find(|row| is_header(row, layout));
        let is_tag = |cell: &&str| Tag::parse(cell, layout).is_some();
        let is_word =
            |row: &&Vec<&str>| row.len() == CONLLU_COLUMNS && row[0].starts_with(char::is_numeric);
        let is_conllu = separator == Some(b'\t')
            && header.is_none()
            && rows.iter().filter(is_word).count() * 2 > rows.len();
        let mut tagged = Vec::from_iter(rows.iter().filter(|row| {
            if is_conllu {
                is_word(row)
            } else {
                row.iter().skip(header.is_none().into()).any(is_tag)
            }
        }));
        let named_tags = header
            .map(|names| Vec::from_iter((0..names.len()).filter(|&at| names_tags(names[at]))))
            .unwrap_or_default();
        if (tagged.is_empty() || tagged.len() * 2 < rows.len())
            && (named_tags.is_empty() || separator.is_none())
        {
            return None;
        }

        // An empty column, or one that counts the tokens or the sentences, may come first.
        let numbers: Vec<u64> = tagged
            .iter()
            .map(|row| row[0].parse().ok())
            .collect::<Option<_>>()
            .unwrap_or_default();
        let repeats = numbers.windows(2).filter(|two| two[0] == two[1]).count();
        let counts_sentences = numbers.is_sorted() && repeats > 0 && repeats * 2 >= numbers.len();
        let is_numbered = is_conllu
            || counts_sentences
            || (numbers.len() > 1 && numbers.is_sorted_by(|&a, &b| b <= 1 || b - 1 == a));
        let is_empty = tagged.iter().all(|row| row[0].is_empty());
        let width = |row: &Vec<&str>| row.len() - type_words(row, separator, layout);
        tagged.sort_by_key(|row| width(row));
        let count = header.map_or_else(|| width(tagged[tagged.len() / 2]), Vec::len);
        let holds_tags = |&at: &usize| {
            tagged
                .iter()
                .filter(|row| row.get(at).is_some_and(is_tag))
                .count()
                * 2
                > tagged.len()
        };
        let last_tag = (0..count).rfind(holds_tags).unwrap_or(count - 1);
        let token = header
            .and_then(|names| token_column(names))
            .unwrap_or(usize::from((is_numbered || is_empty) && last_tag > 1));
        let mut tags = Vec::from_iter(
            (0..count)
                .filter(|&at| {
                    if header.is_some() {
                        at != token
                    } else {
                        at > token
                    }
                })
                .filter(holds_tags),
        );
        // Class numbers under such a name are explained once they are read.
        tags.extend(named_tags.into_iter().filter(|at| {
            !holds_tags(at)
                && tagged
                    .iter()
                    .all(|row| row.get(*at).is_some_and(|cell| cell.parse::<i64>().is_ok()))
        }));
        (is_conllu || !tags.is_empty()).then(|| Self {
            separator,
            count,
            names: header
                .into_iter()
                .flatten()
                .map(|&name| name.to_owned())
                .collect(),
            sentence: header.map_or((counts_sentences && last_tag > 1).then_some(0), |names| {
                sentence_column(names)
            }),
            token,
            is_numbered,
            is_conllu,
            tags,
        })
    }

    fn name(&self, column: usize) -> String {
        self.names
            .get(column)
            .cloned()
            .unwrap_or_else(|| format!("column {}", column + 1))
    }

    fn declared(&self, role: &str, layout: &Layout) -> Option<usize> {
        match layout.roles.get(role)? {
            Selector::Position(position) => Some(position - 1).filter(|&at| at < self.count),
            Selector::Name(name) => self.names.iter().position(|own| key(own) == key(name)),
            _ => None,
        }
    }

    /// The column of the tags to read. None if they are among CoNLL-U's features, or absent.
    fn tag_column(
        &self,
        lines: &[String],
        role: Role,
        layout: &Layout,
    ) -> Result<Option<usize>, Stop> {
        let rows = Vec::from_iter(
            lines
                .iter()
                .map(|line| fields(line, self.separator))
                .filter(|row| row.len() >= self.count && !is_boundary(row)),
        );
        let chunks = |at: usize| {
            rows.iter().filter_map(move |row| {
                Some((
                    row,
                    Tag::parse(row[at], layout).filter(|tag| !tag.is_outside())?,
                ))
            })
        };
        // A prediction mostly agrees with the gold beside it, and nested tags with the outer ones do not.
        let agreement = |a: usize, b: usize| {
            (
                chunks(b).filter(|(row, _)| row[a] == row[b]).count(),
                chunks(b).count(),
            )
        };
        let mut tags = self.tags.clone();
        let are_phrases = |&at: &usize| {
            chunks(at).filter(|(_, tag)| tag.is_phrase()).count() * 2 > chunks(at).count()
        };
        if !tags.iter().all(are_phrases) {
            tags.retain(|at| !are_phrases(at));
        }
        let names = |tags: &[usize]| Vec::from_iter(tags.iter().map(|&at| (at, self.name(at))));
        let declared = self
            .declared("tags", layout)
            .filter(|at| role != Role::Run || self.tags.contains(at));
        match (declared, layout.roles.get("tags")) {
            (Some(own), _) if role == Role::Run => tags.retain(|&at| {
                let (agreeing, all) = agreement(own, at);
                at == own
                    || (self.names.is_empty() && at == own + 1 && agreeing * 2 > all)
                    || (!self.names.is_empty()
                        && on_side(names(&[own, at]), role.purpose(), |it| &it.1)
                            .iter()
                            .all(|it| it.0 == at))
            }),
            (Some(own), _) => return Ok(Some(own)),
            (None, Some(selector)) if role == Role::Gold && !self.is_conllu => {
                let message = format!(
                    "The layout names {} for the tags, which the file lacks.",
                    selector.describe(quoted)
                );
                return Err(Problem::error(
                    Code::BadSettings,
                    message,
                    "Spell it in the layout as the file does.",
                )
                .into());
            }
            _ => {
                tags = on_side(names(&tags), role.purpose(), |it| &it.1)
                    .into_iter()
                    .map(|it| it.0)
                    .collect()
            }
        }
        match tags[..] {
            [] | [_] => Ok(tags.first().copied().or(declared)),
            // Any of them shows that released tokens are tagged.
            _ if role == Role::Texts => Ok(tags.into_iter().max_by_key(|&at| chunks(at).count())),
            // The file for conlleval has the gold's tag, and then the predicted one.
            [_, predicted]
                if role == Role::Run && self.is_for_conlleval(&tags) && declared.is_none() =>
            {
                Ok(Some(predicted))
            }
            [gold, predicted]
                if role == Role::Gold
                    && self.is_for_conlleval(&tags)
                    && matches!(agreement(gold, predicted), (agreeing, all) if agreeing * 5 >= all) =>
            {
                Ok(Some(gold))
            }
            _ => {
                let why = compete(names(&tags).iter().map(|it| it.1.as_str()), "the tags");
                let why = if self.names.is_empty() {
                    why.replace('"', "")
                } else {
                    why
                };
                let own = self
                    .names
                    .get(tags[0])
                    .map_or((tags[0] + 1).to_string(), |name| quoted(name));
                let fix = match role {
                    Role::Run => "Keep only the column that should be scored.".to_owned(),
                    _ => format!(
                        "Say which in the task's settings, as in layout = {{ tags = {own} }}, or keep only that column."
                    ),
                };
                Err(
                    Problem::error(Code::AmbiguousColumn, format!("In this file, {why}."), fix)
                        .into(),
                )
            }
        }
    }

    fn is_for_conlleval(&self, tags: &[usize]) -> bool {
        self.names.is_empty() && !self.is_numbered && tags[0] + 1 == tags[1]
    }

    /// Takes the next lines for as long as each is plainly a token: it has all its columns, with
    /// one blank between each two, and a tag. Says whether there was any.
    fn read_plain_rows(
        &self,
        lines: &mut Lines<'_>,
        tag: usize,
        sentence: &mut Sentence<'_>,
        sink: &mut dyn Sink,
        log: &mut ProblemLog,
    ) -> Result<bool, Stop> {
        let separator = self.separator.unwrap_or(b' ');
        let mut has_read = false;
        if self.is_conllu || separator > b' ' {
            return Ok(has_read);
        }
        loop {
            let mut fields = lines.fields(separator, b'!');
            let (mut id, mut token, mut written) = ("", "", "");
            for column in 0..self.count {
                // Quotes, `-DOCSTART-` and a byte-order mark need care.
                let field = match fields.next() {
                    Some(field)
                        if !matches!(
                            field.as_bytes(),
                            [] | [b'"', _, ..] | [b'-', b'X' | b'D', ..] | [0xef, 0xbb, ..]
                        ) =>
                    {
                        field
                    }
                    _ => return Ok(has_read),
                };
                id = if self.sentence == Some(column) {
                    field
                } else {
                    id
                };
                token = if self.token == column { field } else { token };
                written = if tag == column { field } else { written };
                if column + 1 == self.count && field.ends_with('"') {
                    return Ok(has_read);
                }
            }
            let parsed = sentence.plain_tag(written);
            let Some((parsed, line)) = parsed.and_then(|it| Some((it, lines.accept(&fields)?)))
            else {
                return Ok(has_read);
            };
            has_read = true;
            if !id.is_empty() {
                sentence.enter(id, sink, log)?;
            }
            sentence.add(token, fields.is_ascii, parsed, line.number)?;
        }
    }

    /// A spreadsheet doubles a quote, and puts the token in quotes.
    fn unquoted<'t>(&self, token: &'t str) -> Cow<'t, str> {
        match self.separator {
            Some(b'\t') if token == "\"\"\"\"" => "\"".into(),
            Some(b',' | b';') if token.contains('"') => token.replace("\"\"", "\"").into(),
            _ => token.into(),
        }
    }
}

/// Where spaces separate the columns: the words after the last tag that belong to its type, as
/// in `B-Side effect`.
fn type_words(row: &[&str], separator: Option<u8>, layout: &Layout) -> usize {
    let is_word = |word: &&&str| {
        word.starts_with(char::is_alphabetic)
            && !word.contains(char::is_numeric)
            && Tag::parse(word, layout).is_none()
    };
    let words = row.iter().rev().take_while(is_word).count();
    let follows_type = row.len() > words + 1
        && Tag::parse(row[row.len() - words - 1], layout)
            .is_some_and(|tag| tag.is_certain() && !tag.is_outside());
    if separator.is_none() && follows_type {
        words
    } else {
        0
    }
}

pub(super) fn read(
    text: &mut Peeked<'_>,
    role: Role,
    layout: &Layout,
    limits: Limits,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) -> Result<(), Stop> {
    let lines = lines_of(text.head(), usize::MAX);
    // Where nothing fits, errors speak of tokens and tags. Released tokens need no tags.
    let mut columns = Columns::of(&lines, layout).unwrap_or_else(|| match role {
        Role::Texts => Columns {
            count: 1,
            ..Columns::default()
        },
        _ => Columns {
            count: 2,
            tags: vec![1],
            ..Columns::default()
        },
    });
    // Words after a tag are a column of their own if the lines tagged O have it too.
    let outside = lines
        .iter()
        .map(|line| fields(line, columns.separator))
        .filter(|row| {
            !is_boundary(row)
                && columns
                    .tags
                    .last()
                    .is_some_and(|&at| row.get(at) == Some(&"O"))
        });
    columns.count = outside
        .map(|row| row.len())
        .min()
        .filter(|_| columns.separator.is_none())
        .map_or(columns.count, |least| least.max(columns.count));
    columns.token = columns
        .declared("tokens", layout)
        .filter(|at| role != Role::Run || !columns.tags.contains(at))
        .unwrap_or(columns.token);
    let tag = columns.tag_column(&lines, role, layout)?;
    let source = |at: usize| {
        columns
            .names
            .get(at)
            .map_or(columns.name(at), |name| quoted(name))
    };
    log.describe(
        if columns.is_conllu {
            "CoNLL-U"
        } else {
            "CoNLL"
        },
        || {
            vec![
                ("tokens", source(columns.token)),
                ("tags", tag.map_or("MISC".to_owned(), source)),
            ]
        },
    );

    let (mut sentence, mut has_begun) = (Sentence::new(layout, limits), false);
    read_lines(text as &mut dyn Read, limits, |lines| {
        if let Some(tag) = tag {
            has_begun |= columns.read_plain_rows(lines, tag, &mut sentence, sink, log)?;
        }
        let Some((line, text)) = lines.next() else {
            return Ok(());
        };
        let text = &*text;
        let mut row = fields(text, columns.separator);
        if row.len() != columns.count && columns.separator == Some(b'\t') {
            row = Some(fields(text, None))
                .filter(|row| row.len() == columns.count)
                .unwrap_or(row);
        }
        let joined;
        if row.len() > columns.count
            && tag == Some(columns.count - 1)
            && row.len() - type_words(&row, columns.separator, layout) == columns.count
        {
            joined = row.split_off(columns.count - 1).join(" ");
            row.push(&joined);
        }
        let is_whole = row.len() == columns.count;
        let is_row = is_whole && tag.is_none_or(|at| Tag::parse(row[at], layout).is_some());
        let is_title = !has_begun
            && !is_whole
            && text.trim().contains(' ')
            && !row
                .iter()
                .skip(1)
                .any(|field| Tag::parse(field, layout).is_some());
        if is_boundary(&row) {
            return sentence.send(sink, log);
        } else if columns.is_conllu && (text.starts_with('#') || row[0].contains(['-', '.'])) {
            // A range of words and an empty node are no tokens.
        } else if !is_row
            && (row == columns.names
                || is_header(&row, layout)
                || ((is_comment(text) || is_title) && !row.contains(&"O")))
        {
            log.add(&SKIPPED, line);
        } else if !is_whole {
            log.add_with(&COLUMNS_VARY, line, || {
                format!("{} for {}", row.len(), columns.count)
            });
        } else {
            has_begun = true;
            let among = tags_among(
                if columns.is_conllu {
                    row[columns.count - 1]
                } else {
                    ""
                },
                layout,
            );
            let written = match (tag, &Vec::from_iter(among)[..]) {
                (Some(at), _) => row[at],
                (None, []) => "O",
                (None, [(_, only)]) => only,
                (None, several) => {
                    let message = format!(
                        "In the last column, {}.",
                        compete(several.iter().map(|it| it.0), "the tag")
                    );
                    return Err(Problem::error(
                        Code::AmbiguousColumn,
                        message,
                        "Keep only the one that should be read.",
                    )
                    .at(line.number, text)
                    .into());
                }
            };
            sentence.enter(columns.sentence.map_or("", |at| row[at]), sink, log)?;
            sentence.push(&columns.unquoted(row[columns.token]), written, line, log)?;
        }
        log.check_error_limit()
    })?;
    sentence.send(sink, log)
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
