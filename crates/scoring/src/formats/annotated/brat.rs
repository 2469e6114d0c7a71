//! brat standoff: one `.ann` file for each document, with a line for each annotation.

use std::cell::Cell;
use std::fmt::Write as _;
use std::io::Read;

use foldhash::HashSet;
use indexmap::IndexMap;

use super::brat_events::{Definition, EventLines, one_word};
use super::draft::{Draft, one_line};
use super::lines::read_lines;
use crate::formats::annotated::{
    End, MentionRecord, RelationRecord, Sink, Span, checked_span, narrowed, offset,
};
use crate::formats::fields::{is_blank, is_comment};
use crate::input::{Limits, Stop};
use crate::problems::catalogue::annotated::{
    BAD_LINE, LOOSE_CODE, ONLY_IN_A1, REUSED_ID, UNSCORED,
};
use crate::problems::catalogue::tables::{JOINED_ROWS, SKIPPED};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::quoted;

enum Annotation<'a> {
    Mention {
        label: &'a str,
        offsets: Vec<[&'a str; 2]>,
        text: &'a str,
    },
    Code {
        target: &'a str,
        code: &'a str,
        /// A free note, which counts only where the mention has no proper reference.
        is_note: bool,
    },
    Relation {
        label: &'a str,
        ends: [&'a str; 2],
    },
    /// An event or an attribute, which is read only where the task scores it.
    Deferred(&'a str),
    Unscored,
}

/// What the lines say about one id.
#[derive(Default)]
struct Target<'a> {
    /// The lines that define it. More than one, if it was reused.
    definitions: Vec<&'a str>,
    /// Empty until a line that defines it has been sent.
    label: &'a str,
    references: Vec<&'a str>,
    notes: Vec<&'a str>,
    mention: Option<u32>,
}

pub(super) fn is_brat(lines: &[String]) -> bool {
    let is_mention = |line: &&String| {
        matches!(parse(line), Some((_, Annotation::Mention { offsets, .. }))
            if offsets.iter().flatten().all(|field| offset(field).is_some()))
    };
    let parsed = lines.iter().filter(|line| parse(line).is_some());
    lines.iter().any(|line| is_mention(&line)) && parsed.count() * 2 > lines.len()
}

/// A document's lines. They may name later ones, also in its other file, so they are one record.
#[derive(Default)]
pub(super) struct Standoff {
    files: Vec<String>,
    /// The lines that are not blank, each with a line feed.
    text: String,
    /// Each one's file and number.
    places: Vec<(usize, u64)>,
}

impl Standoff {
    /// Gives the bytes that the file takes here.
    pub fn add(&mut self, name: &str, text: &mut dyn Read, limits: Limits) -> Result<u64, Stop> {
        let (mut bytes, earlier) = (0, self.places.len());
        self.files.push(name.to_owned());
        read_lines(text, limits, |lines| {
            let Some((line, text)) = lines.next() else {
                return Ok(());
            };
            let text = &*text;
            bytes += text.len() as u64;
            if bytes > limits.line_bytes {
                return Err(limits.document_too_long().at(line.number, text).into());
            }
            if !is_blank(text) {
                self.places.push((self.files.len() - 1, line.number));
                self.text.extend([&narrowed(text), "\n"]);
            }
            Ok(())
        })?;
        Ok(bytes + size_of_val(&self.places[earlier..]) as u64)
    }

    pub fn files(&self) -> usize {
        self.files.len()
    }

    pub fn first_file(&self) -> &str {
        &self.files[0]
    }

    pub fn lacks_a1(&self) -> bool {
        self.files
            .iter()
            .all(|name| name.to_lowercase().ends_with(".a2"))
    }

    pub fn text(&self) -> String {
        self.text.clone()
    }

    pub fn send(
        &self,
        document: u32,
        sink: &mut dyn Sink,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        send(self, document, sink, log)
    }
}

fn send(
    standoff: &Standoff,
    document: u32,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) -> Result<(), Stop> {
    let (entered, lacks_a1) = (Cell::new(None), standoff.lacks_a1());
    let enter = |file: usize, log: &mut ProblemLog| {
        if standoff.files.len() > 1 && entered.replace(Some(file)) != Some(file) {
            log.enter(&standoff.files[file]);
        }
    };
    let mut annotations = Vec::new();
    let mut targets: IndexMap<&str, Target<'_>, foldhash::fast::RandomState> = IndexMap::default();
    for ((file, number), text) in standoff.places.iter().zip(standoff.text.split('\n')) {
        enter(*file, log);
        let line = Line {
            number: *number,
            text: text.as_bytes(),
        };
        let (id, rest) = word(text.trim());
        let is_unscored = id.contains(char::is_numeric)
            && ((id.starts_with('R') && !sink.scores_relation(word(rest).0))
                || (id.starts_with('N') && !sink.scores_ids()));
        let Some((id, annotation)) =
            parse(text).or(is_unscored.then_some((id, Annotation::Unscored)))
        else {
            log.add(
                if is_comment(text) {
                    &SKIPPED
                } else {
                    &BAD_LINE
                },
                line,
            );
            continue;
        };
        if hides_a_line(text) {
            log.add(&JOINED_ROWS, line);
            continue;
        }
        match annotation {
            Annotation::Mention { .. } => targets.entry(id).or_default().definitions.push(text),
            Annotation::Code {
                target,
                code,
                is_note,
            } => {
                let target = targets.entry(target).or_default();
                match is_note {
                    true => target.notes.push(code),
                    false => target.references.push(code),
                }
            }
            _ => {}
        }
        annotations.push((*file, line, id, annotation));
    }
    for target in targets.values_mut() {
        // Each repeat of a mention gets its codes again, so their own repeats would multiply.
        if target.definitions.len() > 1 {
            for codes in [&mut target.references, &mut target.notes] {
                let mut seen = HashSet::default();
                codes.retain(|&code| seen.insert(code));
            }
        }
        target.definitions.dedup();
    }

    for (file, line, id, annotation) in &annotations {
        enter(*file, log);
        if let Annotation::Mention {
            label,
            offsets,
            text,
        } = annotation
        {
            let spans = offsets.iter();
            let spans = spans.map(|[start, end]| checked_span(start, end, *line, log));
            let Some(spans) = spans.collect::<Option<Vec<Span>>>() else {
                continue;
            };
            let target = &mut targets[id];
            let repeats_ids = !std::mem::replace(&mut target.label, label).is_empty();
            let ids = match (&target.definitions[..], &target.references[..]) {
                ([_], []) => &target.notes[..],
                ([_], references) => references,
                _ => &[],
            };
            let mention = MentionRecord {
                ids,
                repeats_ids,
                ..MentionRecord::new(*line, label, &spans, text)
            };
            target.mention = sink.mention(document, mention, log);
            sink.check(log)?;
        }
    }
    let definitions = |id: &str| targets.get(id).map_or(0, |target| target.definitions.len());
    let mut event_lines = EventLines::default();
    for &(file, line, id, ref annotation) in &annotations {
        enter(file, log);
        let named = match annotation {
            Annotation::Code { target, .. } if sink.scores_ids() => std::slice::from_ref(target),
            Annotation::Relation { label, ends } if sink.scores_relation(label) => ends,
            _ => &[],
        };
        if let Some(reused) = named.iter().find(|id| definitions(id) > 1) {
            log.add_with(&REUSED_ID, line, || quoted(reused));
            continue;
        }
        if let Some(given) = named.iter().find(|id| lacks_a1 && definitions(id) == 0) {
            log.add_with(&ONLY_IN_A1, line, || quoted(given));
            continue;
        }
        match *annotation {
            Annotation::Code { target, .. } if definitions(target) == 0 => {
                log.add_with(&LOOSE_CODE, line, || quoted(target));
            }
            Annotation::Relation { label, ends } => {
                let mention = |id| targets.get(id).and_then(|target| target.mention);
                let relation = RelationRecord {
                    line,
                    label,
                    ends: ends.map(|id| mention(id).map_or(End::Missing(id), End::Mention)),
                    remark: "",
                };
                sink.relation(document, relation, log);
            }
            Annotation::Deferred(rest) if sink.scores_events() || sink.scores_attributes() => {
                event_lines.add(file, line, id, rest, log);
            }
            Annotation::Deferred(_) | Annotation::Unscored => log.add(&UNSCORED, line),
            _ => {}
        }
        sink.check(log)?;
    }
    let mention = |id: &str| match targets.get(id) {
        Some(target) if target.definitions.len() == 1 => {
            Definition::Once((target.label, target.mention))
        }
        Some(target) if target.definitions.len() > 1 => Definition::Reused,
        _ => Definition::Missing,
    };
    event_lines.send(&mention, lacks_a1, &enter, sink, log)
}

/// The first word, and what follows its spaces or tabs.
pub(super) fn word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    (word, rest.trim_start())
}

fn parse(line: &str) -> Option<(&str, Annotation<'_>)> {
    let (id, rest) = word(line.trim());
    if id != "*" && !id.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    if id.starts_with(['E', 'A', 'M']) {
        return Some((id, Annotation::Deferred(rest)));
    }
    let (label, rest) = word(rest);
    let is_mention = |id: &str| id.starts_with('T');
    let annotation = match id.as_bytes()[0] {
        b'T' => mention(label, rest)?,
        kind @ (b'N' | b'#') => {
            let (target, rest) = word(rest);
            let code = if kind == b'N' { word(rest).0 } else { rest };
            // BioNLP-ST names the two arguments.
            let (target, code) = (
                target.strip_prefix("Annotation:").unwrap_or(target),
                code.strip_prefix("Referent:").unwrap_or(code),
            );
            match is_mention(target) {
                true if kind == b'N' && code.is_empty() => return None,
                true if kind == b'#' && !holds_codes(code) => Annotation::Unscored,
                true => Annotation::Code {
                    target,
                    code,
                    is_note: kind == b'#',
                },
                false if target.starts_with(['E', 'R', 'A', 'M', 'N', '*']) => Annotation::Unscored,
                false => return None,
            }
        }
        b'R' => {
            let (first, rest) = word(rest);
            let mut ends = [first.split_once(':')?, word(rest).0.split_once(':')?];
            ends.sort_by_key(|(role, _)| role_order(role));
            let ends = ends.map(|(_, id)| id);
            match ends.iter().any(|end| end.starts_with('E')) {
                true => Annotation::Unscored,
                false => Annotation::Relation { label, ends },
            }
        }
        b'*' => Annotation::Unscored,
        _ => return None,
    };
    Some((id, annotation))
}

/// Some corpora keep codes in the annotators' notes, where others keep prose.
fn holds_codes(note: &str) -> bool {
    let is_code = |part: &str| {
        !part.contains(char::is_whitespace)
            && (part.contains(char::is_numeric) || part.contains(['_', '-']) || part == "NIL")
    };
    let mut parts = note
        .split(['|', '+', ',', ';'])
        .map(str::trim)
        .filter(|part| !part.is_empty());
    parts.clone().any(is_code) && parts.all(|part| is_code(part) || part.len() == 1)
}

/// Roles decide which end is which, in whatever order they are written.
fn role_order(role: &str) -> (bool, String) {
    let role = role.to_lowercase();
    (["object", "obj", "child"].contains(&role.as_str()), role)
}

/// Reads `0 5;9 12<TAB>text`, with any blanks between the parts.
fn mention<'a>(label: &'a str, mut rest: &'a str) -> Option<Annotation<'a>> {
    let mut offsets = Vec::new();
    loop {
        let (start, after) = word(rest);
        let length = after.find([' ', '\t', ';']).unwrap_or(after.len());
        let (end, after) = after.split_at(length);
        if !end.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        offsets.push([start, end]);
        let Some(more) = after.strip_prefix(';') else {
            return Some(Annotation::Mention {
                label,
                offsets,
                text: after.trim_start(),
            });
        };
        rest = more.trim_start();
    }
}

/// A lost line break leaves the next line's type and offsets in a field of their own.
fn hides_a_line(line: &str) -> bool {
    line.split('\t').skip(3).any(|field| {
        let (label, rest) = word(field);
        matches!(mention(label, rest), Some(Annotation::Mention { offsets, text: "", .. })
            if offset(offsets[0][0]).is_some())
    })
}

impl Draft<'_> {
    pub fn brat(&self) -> String {
        let (mentions, mut lines) = (self.mentions(), String::new());
        let mut references = 0;
        for (entity, number) in mentions.iter().zip(1..) {
            let spans = entity
                .spans
                .iter()
                .map(|span| format!("{} {}", span.start, span.end));
            let (spans, words) = (
                spans.collect::<Vec<_>>().join(";"),
                one_line(&self.words(entity)),
            );
            let label = one_word(&entity.label);
            let _ = writeln!(lines, "T{number}\t{label} {spans}\t{words}");
            for id in &entity.ids {
                references += 1;
                let _ = writeln!(lines, "N{references}\tReference T{number} {id}\t{words}");
            }
        }
        for ((label, ends, _), number) in self.relations().zip(1..) {
            let [a, b] = ends
                .each_ref()
                .map(|end| mentions.partition_point(|&at| at <= end));
            let _ = writeln!(lines, "R{number}\t{label} Arg1:T{a} Arg2:T{b}");
        }
        lines + &self.brat_events(&mentions)
    }
}
