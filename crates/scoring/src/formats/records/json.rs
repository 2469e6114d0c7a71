//! Finds the records of a JSON file: in a row, under a key, keyed by id, or as a data frame.

use std::cell::RefCell;
use std::fs::File;

use super::TakeRecord;
use super::place::{Record, find};
use crate::formats::fields::is_comment;
use crate::formats::json::{Flaw, JsonRows, reason, start};
use crate::formats::json_frames::{Frame, Orient};
use crate::formats::json_row::without_nan;
use crate::formats::json_scan::{Bookmark, Scanner};
use crate::formats::json_split::Brackets;
use crate::formats::names::{key, on_side};
use crate::formats::schema::compete;
use crate::formats::{Json, Schema};
use crate::input::{Limits, Peeked, Stop, decode_line, spool};
use crate::layout::{Layout, Purpose};
use crate::problems::catalogue::tables::SKIPPED;
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::quoted;
use crate::problems::{Code, Problem};

/// What the outermost value of a file is.
pub(super) enum Top {
    /// An array of records, or JSON Lines.
    Sequence,
    Frame,
    /// An object with a record under each id.
    Keyed,
    /// An object with the records under one key, as a list or keyed by id.
    Under {
        path: String,
        keyed: bool,
    },
    /// Says which keys could hold the records.
    Ambiguous(String),
}

impl Top {
    pub fn of(head: &[u8], schema: Schema, layout: &Layout) -> Self {
        let Some(top @ Json::Object(_)) = first_value(head) else {
            return Self::Sequence;
        };
        let is_whole = (head.len() as u64) < Peeked::HEAD_BYTES;
        if let Some(path) = layout
            .records
            .clone()
            .filter(|path| !is_whole || schema.purpose == Purpose::Gold || top.at(path).is_some())
        {
            return Self::Under {
                keyed: matches!(top.at(&path), Some(Json::Object(_))),
                path,
            };
        }
        let names = |value: &Json<'_>| {
            Vec::from_iter(value.members().iter().map(|(name, _)| name.to_string()))
        };
        let is_declared_id = |value: &Json<'_>| {
            layout
                .roles
                .get(schema.columns[0].role)
                .is_some_and(|id| find(value, &id.parts()[0]).is_some())
        };
        // Whether a value has an id, and if so whether its name says more than `id`.
        let id_of = |value: &Json<'_>| {
            let usual = schema.candidates(&names(value))[0]
                .first()
                .map(|&at| key(&value.members()[at].0) != "id");
            usual.or(is_declared_id(value).then_some(false))
        };
        let is_flat = |value: &Json<'_>| !matches!(value, Json::List(_) | Json::Object(_));
        let has_own_id =
            id_of(&top).is_some() && top.members().iter().any(|(_, value)| is_flat(value));
        let has_digit = |name: &str| name.contains(char::is_numeric);
        let has_text = top.at("text").is_some();

        let holds_records = |(name, value): &&(std::borrow::Cow<'_, str>, Json<'_>)| match value {
            Json::List(records) if layout.items.as_deref() != Some(name) => {
                records.first().and_then(id_of).is_some_and(|is_telling| {
                    is_telling || !(has_own_id || has_digit(name) || has_text)
                })
            }
            _ => false,
        };
        let wrappers = Vec::from_iter(
            top.members()
                .iter()
                .filter(holds_records)
                .map(|(name, _)| &**name),
        );
        let is_frame = |frame: Frame| match frame.orient {
            Orient::Split => true,
            Orient::Columns => id_of(&top).is_some(),
            Orient::Index => top
                .members()
                .first()
                .and_then(|(_, record)| id_of(record))
                .is_some(),
        };
        let names_a_role = |value: &Json<'_>| {
            let names = names(value);
            schema
                .candidates(&names)
                .iter()
                .flatten()
                .any(|&at| !has_digit(&names[at]))
                || layout
                    .names()
                    .chain(layout.items.as_deref())
                    .any(|path| value.at(path).is_some())
        };
        let is_keyed_by_id = |value: &Json<'_>| {
            let mut members = value.members().iter();
            let is_one_ranking =
                schema.scores_by_key && members.all(|it| matches!(it.1, Json::Number(_)));
            !is_one_ranking && !names_a_role(value) && names(value).iter().all(|id| has_digit(id))
        };
        match (
            &on_side(wrappers, schema.purpose, |name| name)[..],
            top.members(),
        ) {
            _ if Frame::of(head).is_some_and(is_frame) => Self::Frame,
            ([only], _) => Self::Under {
                path: (*only).to_owned(),
                keyed: false,
            },
            ([], _) if has_own_id => Self::Sequence,
            ([], [(name, inner @ Json::Object(_))])
                if !has_digit(name) && is_keyed_by_id(inner) =>
            {
                Self::Under {
                    path: name.to_string(),
                    keyed: true,
                }
            }
            // A data frame of one column, with the ids as its index.
            ([], [(name, Json::Object(_))])
                if schema.required == 2 && !schema.candidates(&[name])[1].is_empty() =>
            {
                Self::Under {
                    path: name.to_string(),
                    keyed: true,
                }
            }
            ([], _) if names_a_role(&top) => Self::Sequence,
            ([], _) => Self::Keyed,
            (several, _) => {
                Self::Ambiguous(compete(several.iter().copied(), "the list of records"))
            }
        }
    }

    pub fn format(&self) -> String {
        match self {
            Self::Frame => "JSON data frame".to_owned(),
            Self::Under { path, .. } if !path.is_empty() => format!("JSON under {}", quoted(path)),
            _ => "JSON".to_owned(),
        }
    }

    pub fn each(
        &self,
        text: &mut Peeked<'_>,
        limits: Limits,
        log: &mut ProblemLog,
        take: &mut TakeRecord<'_>,
    ) -> Result<(), Stop> {
        let path = match self {
            Self::Sequence | Self::Frame => {
                let rows = JsonRows {
                    bare_values: false,
                    may_be_frame: matches!(self, Self::Frame),
                    is_list: &|_| false,
                };
                return rows.each(text, limits, &mut |line| parse(line, None, log, take));
            }
            Self::Ambiguous(why) => {
                return Err(Problem::error(
                    Code::AmbiguousColumn,
                    format!("In the JSON, {why}."),
                    "Keep only the list that should be read.",
                )
                .into());
            }
            Self::Keyed => "",
            Self::Under { path, .. } => path,
        };
        let skipped = start(text.head()).unwrap_or(0);
        let file = RefCell::new(spool(text)?);
        let (mut scanner, mut found) = (Scanner::new(&file, Bookmark::default(), limits), false);
        scanner.skip_bytes(skipped)?;
        while scanner.try_peek()?.is_some_and(|next| next != b'`') {
            found |= descend(&mut scanner, path, &mut |line, key| {
                parse(line, key, log, take)
            })?;
        }
        let message = format!(
            "The JSON has no key {}, where this task keeps its records.",
            quoted(path)
        );
        found.then_some(()).ok_or_else(|| {
            Problem::error(
                Code::MissingColumn,
                message,
                "Put the records under that key.",
            )
            .into()
        })
    }
}

type TakeText<'a> = dyn FnMut(Line<'_>, Option<&str>) -> Result<(), Stop> + 'a;

/// Passes one value, and gives `take` the members of what lies at `path` in it, if anything does.
fn descend(
    scanner: &mut Scanner<'_, File>,
    path: &str,
    take: &mut TakeText<'_>,
) -> Result<bool, Stop> {
    let (is_object, mut found, mut text) = (scanner.enter()?, path.is_empty(), Vec::new());
    while !scanner.leave()? {
        let number = scanner.line();
        let mut name = None;
        if is_object {
            text.clear();
            scanner.copy(&mut text)?;
            name = Some(
                serde_json::from_str::<String>(&decode_line(&text))
                    .map_err(|_| scanner.flaw("A key is not in double quotes."))?,
            );
        }
        let below = name
            .as_deref()
            .and_then(|name| path.strip_prefix(name))
            .and_then(|rest| rest.strip_prefix('.').or(rest.is_empty().then_some("")));
        if path.is_empty() {
            text.clear();
            scanner.copy(&mut text)?;
            take(
                Line {
                    number,
                    text: &text,
                },
                name.as_deref(),
            )?;
        } else if let Some(below) = below {
            found |= descend(scanner, below, take)?;
        } else {
            scanner.skip()?;
        }
    }
    Ok(found)
}

fn parse(
    line: Line<'_>,
    key: Option<&str>,
    log: &mut ProblemLog,
    take: &mut TakeRecord<'_>,
) -> Result<(), Stop> {
    let text = without_nan(decode_line(line.text));
    match serde_json::from_str(&text) {
        Ok(value) => return take(Record { line, key, value }, log),
        Err(_) if is_comment(&text) => log.add(&SKIPPED, line),
        Err(error) => Flaw::Unreadable(reason(&error)).log(line, log),
    }
    Ok(())
}

/// The JSON at the start of a file, with the brackets closed where it is cut off.
pub(super) fn completed(head: &[u8]) -> Vec<u8> {
    let json = &head[start(head).unwrap_or(0)..];
    let (mut brackets, mut closers, mut whole) = (Brackets::default(), Vec::new(), (0, 0));
    for (at, &byte) in json.iter().enumerate() {
        match byte {
            _ if brackets.in_string => {}
            b'{' => closers.push(b'}'),
            b'[' => closers.push(b']'),
            b'}' | b']' => {
                closers.pop();
                whole = (at + 1, closers.len());
            }
            b',' => whole = (at, closers.len()),
            _ => {}
        }
        brackets.pass(byte);
    }
    json[..whole.0]
        .iter()
        .chain(closers[..whole.1].iter().rev())
        .copied()
        .collect()
}

/// As much of the file's first value as `head` has. Of an array, that is only its first record.
pub(in crate::formats) fn first_value(head: &[u8]) -> Option<Json<'static>> {
    let json = &head[start(head)?..];
    let mut brackets = Brackets::default();
    let depth = u32::from(json.starts_with(b"["));
    let end = json.iter().position(|&byte| {
        brackets.pass(byte);
        brackets.depth <= depth && !brackets.in_string && matches!(byte, b'}' | b']')
    });
    let whole = completed(&json[..end.map_or(json.len(), |end| end + 1)]);
    serde_json::from_str(&without_nan(decode_line(&whole)))
        .ok()
        .map(Json::into_owned)
}
