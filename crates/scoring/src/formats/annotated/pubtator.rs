//! PubTator: `id|t|title` and `id|a|abstract` lines, then a row for each mention and relation.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::Read;

use super::draft::{Draft, one_line};
use super::lines::{Lines, read_lines};
use crate::formats::annotated::{
    End, MentionRecord, Passage, Position, RelationRecord, Sink, Span, checked_span, narrowed,
    offset,
};
use crate::formats::fields::{SEPARATORS, Separator, is_blank, is_comment, split};
use crate::input::{Limits, Stop};
use crate::problems::catalogue::annotated::BAD_ROW;
use crate::problems::catalogue::tables::{JOINED_ROWS, SKIPPED};
use crate::problems::log::{Line, ProblemLog};

/// Whether there is a title or an abstract among a file's first lines.
pub(super) fn has_passages(lines: &[String]) -> bool {
    lines.iter().any(|line| passage(&unquoted(line)).is_some())
}

/// Whether most lines are mentions or relations, as in a run that leaves the texts out.
pub(super) fn has_rows(lines: &[String]) -> bool {
    let rows = lines.iter().filter_map(|line| row(line));
    let (mentions, relations): (Vec<_>, Vec<_>) = rows.partition(|fields| is_mention(fields));
    let count = mentions.len() + relations.len();
    !mentions.is_empty() && count * 2 > lines.len()
}

/// Between two genes, a relation has two numbers where a table of mentions has its offsets.
pub(super) fn has_only_relations(lines: &[String]) -> bool {
    let rows = lines.iter().filter(|line| row(line).is_some());
    rows.count() * 2 > lines.len()
}

pub(super) fn read(
    text: &mut dyn Read,
    limits: Limits,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) -> Result<(), Stop> {
    let mut has_begun = false;
    // The document whose passages are being read, and how many it has had.
    let mut passages = (String::new(), 0);
    read_lines(text, limits, |lines| {
        if read_plain_mention(lines, sink, log).is_some() {
            has_begun = true;
            passages.0.clear();
            return sink.check(log);
        }
        let Some((line, text)) = lines.next() else {
            return Ok(());
        };
        let text = &*text;
        if is_blank(text) {
            return Ok(());
        }
        if is_comment(text) {
            log.add(&SKIPPED, line);
        } else if let Some((id, section, text)) = passage(&unquoted(text)) {
            has_begun = true;
            passages.1 = if passages.0 == id { passages.1 + 1 } else { 0 };
            id.clone_into(&mut passages.0);
            read_passage(id, (section, passages.1), text, line, sink, log);
        } else if let Some(fields) = row(&narrowed(text)) {
            has_begun = true;
            passages.0.clear();
            read_row(&fields, line, sink, log);
        } else if has_begun || text.trim_start().starts_with(|c: char| c.is_ascii_digit()) {
            log.add(&BAD_ROW, line);
        } else {
            log.add(&SKIPPED, line);
        }
        sink.check(log)
    })
}

/// Takes the next line if it is a mention of five or six fields that need no care. It gives what
/// [`read_row`] would.
#[inline]
fn read_plain_mention(
    lines: &mut Lines<'_>,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) -> Option<()> {
    let number = |field: &str| {
        let digits = Some(field.bytes()).filter(|digits| (1..=9).contains(&digits.len()));
        digits?.try_fold(0, |all, byte| {
            byte.is_ascii_digit()
                .then(|| all * 10 + u32::from(byte - b'0'))
        })
    };
    // Blanks and quotes at a field's ends are taken off.
    let is_bare = |field: &&str| {
        let is_plain = |byte: Option<&u8>| byte.is_none_or(|byte| (b'('..=b'~').contains(byte));
        is_plain(field.as_bytes().first()) && is_plain(field.as_bytes().last())
    };
    let hides_no_title = |field: &&str| !field.as_bytes().windows(2).any(|two| two == b"|t");

    // The bar after a passage's id ends this before its text is read.
    let first = lines
        .start()
        .iter()
        .position(|byte| !byte.is_ascii_alphanumeric());
    first.filter(|&at| at > 0 && lines.start()[at] == b'\t')?;
    let mut fields = lines.fields(b'\t', b' ');
    let id = fields.next()?;
    let span = [Span {
        start: number(fields.next()?)?,
        end: number(fields.next()?)?,
    }];
    let text = fields.next().filter(is_bare)?;
    let label = fields.next().filter(|label| !label.is_empty())?;
    let ids = if fields.has_ended() {
        ""
    } else {
        fields.next()?
    };
    if !fields.is_ascii
        || ![label, ids]
            .iter()
            .all(|it| is_bare(it) && hides_no_title(it))
    {
        return None;
    }
    let line = lines.accept(&fields)?;
    if let Some(document) = sink.document(id, line, log) {
        let mention = MentionRecord {
            ids: &[ids],
            ..MentionRecord::new(line, label, &span, text)
        };
        sink.mention(document, mention, log);
    }
    Some(())
}

fn read_passage(
    id: &str,
    (section, place): (&str, u32),
    text: &str,
    line: Line<'_>,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) {
    let (rank, kind) = match section {
        "t" | "T" => (0, "title"),
        "a" | "A" => (1, "abstract"),
        letter if letter.len() == 1 => (line.number.saturating_add(2) as u32, ""),
        name => (place, name),
    };
    if let Some(document) = sink.document(&narrowed(id), line, log) {
        let passage = Passage {
            position: Position::Rank(rank),
            kind: kind.into(),
            text: text.trim_end_matches('\t').into(),
        };
        sink.passage(document, passage);
    }
}

fn read_row(fields: &[&str], line: Line<'_>, sink: &mut dyn Sink, log: &mut ProblemLog) {
    if hides_a_row(fields) {
        return log.add(&JOINED_ROWS, line);
    }
    let Some(document) = sink.document(fields[0], line, log) else {
        return;
    };
    let field = |position| fields.get(position).copied().unwrap_or_default();
    if !is_mention(fields) {
        let relation = RelationRecord {
            line,
            label: field(1),
            ends: [field(2), field(3)].map(End::Concept),
            remark: field(4),
        };
        sink.relation(document, relation, log);
    } else if let Some(span) = checked_span(field(1), field(2), line, log) {
        let mention = MentionRecord {
            ids: &[field(5)],
            ..MentionRecord::new(line, field(4), std::slice::from_ref(&span), field(3))
        };
        sink.mention(document, mention, log);
    }
}

/// The id, the section's letter or name, and the text.
fn passage(line: &str) -> Option<(&str, &str, &str)> {
    // Full text has the passage types of PubMed Central. Any other word could be a table's label.
    const SECTIONS: [&str; 14] = [
        "front",
        "title",
        "abstract",
        "paragraph",
        "fig",
        "table",
        "ref",
        "footnote",
        "caption",
        "body",
        "text",
        "section",
        "intro",
        "methods",
    ];
    let (id, rest) = line.trim_start().split_once('|')?;
    let is_id =
        !id.is_empty() && !id.contains(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"'));
    let (section, text) = rest.split_once('|')?;
    let is_letter = matches!(section.as_bytes(), [letter] if letter.is_ascii_alphabetic());
    let is_named = !section.contains(char::is_whitespace)
        && section
            .split('_')
            .next()
            .is_some_and(|name| SECTIONS.contains(&name));
    (is_id && (is_letter || is_named)).then_some((id, section, text))
}

/// A spreadsheet quotes a line of text that has a quote or a comma in it.
fn unquoted(line: &str) -> Cow<'_, str> {
    let inner = line
        .strip_prefix('"')
        .and_then(|rest| rest.trim_end_matches(['\t', ',', ';']).strip_suffix('"'));
    inner.map_or(Cow::Borrowed(line), |inner| {
        Cow::Owned(inner.replace("\"\"", "\""))
    })
}

/// The fields of a mention or a relation.
fn row(line: &str) -> Option<Vec<&str>> {
    let is_row = |fields: &Vec<&str>| is_mention(fields) || is_relation(fields);
    let tabbed = split(line, SEPARATORS[0]).values;
    if tabbed.len() > 3 {
        return Some(tabbed).filter(is_row);
    }
    let others = SEPARATORS[1..3].iter();
    others
        .map(|&separator| split(line, separator).values)
        .chain(spaced(line))
        .find(is_row)
}

/// With spaces for tabs, a mention's text is told from its type by its length or by wider gaps.
fn spaced(line: &str) -> Option<Vec<&str>> {
    let words = split(line.trim_end(), Separator::Blanks).values;
    if !is_mention(&words) {
        return Some(words).filter(|words| words.len() <= 5);
    }
    let after_word = |text| str::trim_start(text).trim_start_matches(|c: char| !c.is_whitespace());
    let rest = after_word(after_word(after_word(line))).trim();
    let length = offset(words[2])?.checked_sub(offset(words[1])?)?;
    let by_length = rest.char_indices().nth(length as usize);
    let by_length = by_length.filter(|(_, next)| next.is_whitespace());
    let end = rest.find("  ").or(by_length.map(|(end, _)| end))?;
    let (text, rest) = rest.split_at(end);
    let start = words[..3].iter().copied().chain([text]);
    Some(start.chain(rest.split_whitespace()).collect())
}

fn is_numeric(field: &str) -> bool {
    let unsigned = field.strip_prefix(['-', '+']).unwrap_or(field);
    unsigned.starts_with(|c: char| c.is_ascii_digit())
        && unsigned
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b',' | b'e' | b'E' | b'+'))
}

fn is_mention(fields: &[&str]) -> bool {
    matches!(fields, [_, start, end, _, label, ..]
        if is_numeric(start) && is_numeric(end) && !label.is_empty())
}

/// A header has no digit in its first field, and a mention that lost its start has a text next.
fn is_relation(fields: &[&str]) -> bool {
    let has_offsets =
        |three: &[&str]| is_numeric(three[0]) && is_numeric(three[1]) && is_prose(three[2]);
    matches!(fields, [id, label, a, b, ..]
        if id.contains(|c: char| c.is_ascii_digit())
            && label.starts_with(char::is_alphabetic)
            && !a.is_empty()
            && !b.is_empty()
            && !fields[2..].windows(3).take(2).any(has_offsets))
}

/// Neither a novelty nor a confidence, so the row is of a table with its type before its offsets.
fn is_prose(field: &str) -> bool {
    !field.is_empty()
        && !is_numeric(field)
        && !["novel", "yes", "true", "no", "false", "none"].contains(&field.to_lowercase().as_str())
}

/// Joining a file that lacks its last line break puts a title or a row after a row's last field.
fn hides_a_row(fields: &[&str]) -> bool {
    let last = if is_mention(fields) { 4 } else { 3 };
    let rest = &fields[last..];
    rest.iter().any(|field| field.contains("|t|"))
        || (0..rest.len()).any(|at| {
            let rest = &rest[at..];
            (is_mention(rest) && offset(rest[1]).is_some())
                || (is_relation(rest) && !is_numeric(rest[2]) && rest[1] == fields[1])
        })
}

impl Draft<'_> {
    pub fn pubtator(&self, separator: &str) -> String {
        let (id, mut lines) = (&self.id, String::new());
        let sections = self.text.iter().flat_map(|text| text.sections());
        let mut next = 0;
        for ((section, words), letter) in sections.zip("ta".chars().chain(std::iter::repeat('p'))) {
            // One character is taken to stand between two lines.
            let gap = " ".repeat(section.offset.saturating_sub(next) as usize);
            let _ = writeln!(
                lines,
                "{id}|{letter}|{gap}{}",
                words.replace(['\n', '\r'], " ")
            );
            next = section.offset + words.chars().count() as u32 + 1;
        }
        for entity in self.mentions() {
            let (span, words) = (entity.spans[0], one_line(&self.words(entity)));
            let (label, ids) = (&entity.label, entity.ids.join(separator));
            let _ = writeln!(
                lines,
                "{id}\t{}\t{}\t{words}\t{label}\t{ids}",
                span.start, span.end
            );
        }
        for (label, [a, b], novelty) in self.relations() {
            let novelty = novelty.map_or(String::new(), |novelty| format!("\t{}", novelty.name()));
            let _ = writeln!(lines, "{id}\t{label}\t{}\t{}{novelty}", a.ids[0], b.ids[0]);
        }
        lines + "\n"
    }
}
