//! Files of `{query, entities}` records, whose answers nest and so are no rows.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::query_table::NextRecord;
use crate::formats::Schema;
use crate::formats::choose::{Reader, read_source};
use crate::formats::fields::{is_comment, trim};
use crate::formats::json::reason;
use crate::formats::json_frames::Frame;
use crate::formats::json_records::{Records, wrapped_list};
use crate::formats::json_row::{with_whole_characters, without_nan};
use crate::formats::json_split::Brackets;
use crate::formats::names::{Column, Name, Strength, key};
use crate::formats::records;
use crate::formats::{Json, json, map_blocks, query_table};
use crate::input::{Leaf, Limits, Peeked, ReadOptions, Source, Stop, decode_line, spool};
use crate::layout::{Placement, Purpose};
use crate::problems::catalogue::queries::{
    AMBIGUOUS_KEY, BAD_JSON, NO_ID, NO_QUERY, SECOND_ANSWER,
};
use crate::problems::catalogue::tables::SKIPPED;
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::quoted;

/// The proper name first; all are lower case without punctuation.
pub(super) const QUERY: &[&str] = &["query", "text", "input", "sentence"];
pub(super) const ENTITIES: &[&str] = &[
    "entities",
    "prediction",
    "predictions",
    "output",
    "response",
    "reply",
    "answer",
];

/// Every role that a layout can give.
pub(crate) const ROLES: Schema = Schema {
    required: 1,
    ..Schema::new(
        "queries",
        &[
            Column::new("text", "query", QUERY),
            Column::new("answer", "entities", ENTITIES).list(),
            Column::new("id", "id", &[]),
        ],
    )
};

/// A record is known by its query.
const SCHEMA: Schema = Schema {
    columns: ROLES.columns.split_at(2).0,
    ..ROLES
};

/// A record is known by its id, and needs no query.
const WITH_IDS: Schema = Schema {
    columns: &[ROLES.columns[2], ROLES.columns[1], ROLES.columns[0]],
    ..ROLES
};
const BATCH_BYTES: usize = if cfg!(fuzzing) { 512 } else { 64 * 1024 };

/// What tells which query a record is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Join {
    #[default]
    Text,
    Id,
}

impl Join {
    /// The key under which a record says it.
    pub fn key(self) -> &'static str {
        match self {
            Self::Text => "query",
            Self::Id => "id",
        }
    }
}

pub(crate) struct Record<'a> {
    /// Its place in its file, from 1.
    pub number: u64,
    pub line: u64,
    /// None unless records are joined by id. The query may then be empty.
    pub id: Option<&'a str>,
    pub query: &'a str,
    pub entities: Option<&'a Json<'a>>,
    /// The values other than the query.
    pub others: &'a [&'a Json<'a>],
}

impl Record<'_> {
    /// The id or the query stands for the record, whose own first line may be a lone bracket.
    pub fn place(&self) -> Line<'_> {
        Line {
            number: self.line,
            text: self.id.unwrap_or(self.query).as_bytes(),
        }
    }
}

/// Calls `work` with each record, on any core, and `take` with its results in file order.
pub(crate) fn read<T: Send>(
    source: &Source,
    join: Join,
    options: &ReadOptions,
    work: impl Fn(&Record<'_>, &mut ProblemLog) -> T + Sync,
    take: impl FnMut(T, &mut ProblemLog),
) -> io::Result<ProblemLog> {
    read_source(
        source,
        options,
        &mut QueryReader {
            work,
            take,
            join,
            placement: &options.placement,
        },
    )
}

fn laid_out<'a>(head: &[u8], placement: &'a Placement) -> Option<records::Records<'a>> {
    placement
        .layout
        .is_declared()
        .then(|| records::Records::new(head, SCHEMA, placement))
}

/// What the first record calls its query and its answer.
fn first_sources(head: &[u8]) -> Vec<(&'static str, String)> {
    let start = json::start(head)
        .filter(|&start| has_query(&head[start..]))
        .or_else(|| wrapped_list(head, &has_query));
    let first = start.and_then(|start| records::first_value(&head[start..]));
    let names = match &first {
        Some(first) => first
            .nth(0)
            .filter(|_| matches!(first, Json::List(_)))
            .unwrap_or(first)
            .members()
            .iter()
            .map(|(key, _)| key.to_string())
            .collect(),
        None => query_table::names(head),
    };
    let at = |column: &Column| {
        position_of(column.names, names.iter().map(String::as_str))
            .ok()
            .flatten()
            .unwrap_or(names.len())
    };
    SCHEMA.sources(
        &Vec::from_iter(SCHEMA.columns.iter().map(at)),
        &names,
        names.len(),
    )
}

/// Whether the file starts like one of queries.
pub(crate) fn is_plausible(leaf: &Leaf<'_>, join: Join, placement: &Placement) -> bool {
    leaf.content.as_ref().is_ok_and(|text| {
        let head = text.head();
        match json::start(head) {
            start if join == Join::Id => {
                let records = records::Records::new(head, WITH_IDS, placement);
                start.is_some() || records.is_named_table() || records.is_plausible(head)
            }
            _ if laid_out(head, placement).is_some_and(|it| it.is_plausible(head)) => true,
            Some(start) => has_query(&head[start..]) || wrapped_list(head, &has_query).is_some(),
            None => query_table::is_plausible(head),
        }
    })
}

/// Whether an object, or the first in a list, has a query. Its end may be missing.
fn has_query(text: &[u8]) -> bool {
    let object = text.strip_prefix(b"[").unwrap_or(text).trim_ascii_start();
    if !object.starts_with(b"{") {
        return false;
    }
    let (mut brackets, mut opened) = (Brackets::default(), 0);
    for (position, &byte) in object.iter().enumerate() {
        let was_in_string = brackets.in_string;
        brackets.pass(byte);
        match (brackets.depth, was_in_string, brackets.in_string) {
            (0, ..) => break,
            (1, false, true) => opened = position,
            (1, true, false)
                if object[position + 1..].trim_ascii_start().starts_with(b":")
                    && QUERY.contains(&key(&decode_line(&object[opened..position])).as_str()) =>
            {
                return true;
            }
            _ => {}
        }
    }
    false
}

/// Which of `keys` bears one of `names`. The proper name wins; two others are an error.
pub(super) fn position_of<'k>(
    names: &[&str],
    keys: impl Iterator<Item = &'k str> + Clone,
) -> Result<Option<usize>, String> {
    let tests: [&dyn Fn(&str) -> bool; 3] = [
        &|written| written == names[0],
        &|written| key(written) == names[0],
        &|written| names.contains(&key(written).as_str()),
    ];
    for test in tests {
        let mut found = keys.clone().enumerate().filter(|(_, key)| test(key));
        match (found.next(), found.next()) {
            (Some((position, _)), None) => return Ok(Some(position)),
            (Some((_, a)), Some((_, b))) => {
                let [a, b] = [a, b].map(quoted);
                return Err(format!("{a} and {b} could both be {}", names[0]));
            }
            _ => {}
        }
    }
    Ok(None)
}

/// As `prediction` or `pred_entities`. Beside such a key, the proper one may hold the gold.
fn marks_a_prediction(name: &str) -> bool {
    let name = Name::new(name);
    name.mark == Some((Purpose::Run, Strength::Sure))
        && ["", ENTITIES[0]].contains(&name.rest.as_str())
}

/// Records as JSON text, for one core to work on.
#[derive(Default)]
struct Batch {
    bytes: Vec<u8>,
    /// Each one's number, line and bytes.
    records: Vec<(u64, u64, Range<usize>)>,
}

struct QueryReader<'a, W, K> {
    placement: &'a Placement,
    join: Join,
    work: W,
    take: K,
}

impl<T: Send, W, K> Reader for QueryReader<'_, W, K>
where
    W: Fn(&Record<'_>, &mut ProblemLog) -> T + Sync,
    K: FnMut(T, &mut ProblemLog),
{
    fn noun(&self) -> &'static str {
        "queries"
    }

    fn shape(&self) -> String {
        format!(
            "a JSON list of objects with {} and entities",
            self.join.key()
        )
    }

    fn is_plausible(&self, leaf: &Leaf<'_>) -> bool {
        is_plausible(leaf, self.join, self.placement)
    }

    fn read(
        &mut self,
        text: &mut Peeked<'_>,
        limits: Limits,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        if self.join == Join::Id {
            return self.records_with_ids(text, limits, log);
        }
        if let Some(records) = laid_out(text.head(), self.placement) {
            let mut count = 0;
            return records.read(text, limits, log, &mut |item, log| {
                let values = SCHEMA.columns.iter().zip(&item.values);
                let record = serde_json::Value::from_iter(values.filter_map(|(column, value)| {
                    Some((column.title, value.as_ref()?.to_value()))
                }))
                .to_string();
                count += 1;
                if let Some(result) = parse(
                    count,
                    Line {
                        text: record.as_bytes(),
                        ..item.line
                    },
                    log,
                    &self.work,
                ) {
                    (self.take)(result, log);
                }
                Ok(())
            });
        }
        log.describe(
            if json::start(text.head()).is_some() {
                "JSON"
            } else {
                "Table"
            },
            || first_sources(text.head()),
        );
        let Some(start) = json::start(text.head()) else {
            return query_table::read(text, limits, log, |next, log| self.batches(next, log));
        };
        match Frame::of(text.head()).filter(|_| wrapped_list(text.head(), &has_query).is_none()) {
            Some(frame) => {
                let records = frame.as_lines(spool(text)?, limits)?;
                self.records(&mut Peeked::new(records)?, 0, limits, log)
            }
            None => self.records(text, start, limits, log),
        }
    }
}

impl<T: Send, W, K> QueryReader<'_, W, K>
where
    W: Fn(&Record<'_>, &mut ProblemLog) -> T + Sync,
    K: FnMut(T, &mut ProblemLog),
{
    fn records_with_ids(
        &mut self,
        text: &mut Peeked<'_>,
        limits: Limits,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let (records, mut number) = (
            records::Records::new(text.head(), WITH_IDS, self.placement),
            0,
        );
        records.read(text, limits, log, &mut |item, log| {
            number += 1;
            let [id, query] = [0, 2].map(|at| item.values[at].as_ref().and_then(Json::text));
            let Some(id) = id.as_deref().map(trim).filter(|id| !id.is_empty()) else {
                log.add_with(&NO_ID, item.line, || format!("record {number}"));
                return Ok(());
            };
            let is_query = |value: &Json<'_>| item.values[2].as_ref() == Some(value);
            let others = item.record.members().iter().map(|(_, value)| value);
            let nothing = Json::List(Vec::new());
            let record = Record {
                number,
                line: item.line.number,
                id: Some(id),
                query: query.as_deref().unwrap_or_default(),
                entities: item.values[1].as_ref().or(item.is_bare.then_some(&nothing)),
                others: &Vec::from_iter(others.filter(|it| !is_query(it))),
            };
            (self.take)((self.work)(&record, log), log);
            Ok(())
        })
    }

    fn records(
        &mut self,
        text: &mut Peeked<'_>,
        start: usize,
        limits: Limits,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        // The answer in a first line of JSON Lines is no list of records, whatever its keys.
        let is_record = has_query(&text.head()[start..]);
        let is_list = |list: &[u8]| !is_record && has_query(list);
        let mut records = Records::new(text, limits, true, &is_list)?;
        let mut next = |bytes: &mut Vec<u8>| {
            Ok(records.next()?.map(|line| {
                bytes.extend_from_slice(line.text);
                line.number
            }))
        };
        self.batches(&mut next, log)
    }

    fn batches(&mut self, next: &mut NextRecord<'_>, log: &mut ProblemLog) -> Result<(), Stop> {
        let Self { work, take, .. } = self;
        let mut count = 0;
        let fill = |batch: &mut Batch| {
            batch.bytes.clear();
            batch.records.clear();
            while batch.bytes.len() < BATCH_BYTES {
                let start = batch.bytes.len();
                let Some(line) = next(&mut batch.bytes)? else {
                    break;
                };
                count += u64::from(!matches!(batch.bytes.get(start), Some(b'#' | b'/' | b'`')));
                batch.records.push((count, line, start..batch.bytes.len()));
            }
            Ok(!batch.records.is_empty())
        };
        let work_on = |batch: &Batch| {
            let mut log = ProblemLog::default();
            let results = batch.records.iter().filter_map(|(number, line, range)| {
                let line = Line {
                    number: *line,
                    text: &batch.bytes[range.clone()],
                };
                parse(*number, line, &mut log, &*work)
            });
            (results.collect::<Vec<_>>(), log)
        };
        map_blocks(fill, work_on, |(results, batch_log)| {
            log.absorb(batch_log, 0);
            results.into_iter().for_each(|result| take(result, log));
            log.check_error_limit()
        })
    }
}

fn parse<T>(
    number: u64,
    line: Line<'_>,
    log: &mut ProblemLog,
    work: impl Fn(&Record<'_>, &mut ProblemLog) -> T,
) -> Option<T> {
    let text = decode_line(line.text);
    if !text.starts_with('{') && is_comment(&text) {
        log.add(&SKIPPED, line);
        return None;
    }
    let mended;
    let mut parsed = serde_json::from_str(&text);
    if parsed.is_err() {
        mended = with_whole_characters(&without_nan(Cow::Borrowed(&text)));
        parsed = serde_json::from_str(&mended);
    }
    let parts = parsed
        .map_err(|error| (&BAD_JSON, format!("record {number} ({})", reason(&error))))
        .and_then(|record| match record {
            Json::Object(mut entries) => {
                let mut take = |names| {
                    let position = position_of(names, entries.iter().map(|(key, _)| &**key));
                    let position = position.map_err(|why| (&AMBIGUOUS_KEY, why))?;
                    Ok(position.map(|position| entries.swap_remove(position).1))
                };
                let (query, entities) = (take(QUERY)?, take(ENTITIES)?);
                for (name, _) in entries.iter().filter(|_| entities.is_some()) {
                    let plain = key(name);
                    if marks_a_prediction(name) {
                        let why = format!("{} could be the answer too", quoted(name));
                        return Err((&AMBIGUOUS_KEY, why));
                    } else if ENTITIES.contains(&plain.as_str()) {
                        log.add_named(&SECOND_ANSWER, line, name, || quoted(name));
                    }
                }
                Ok((query, entities, entries))
            }
            // A list of queries alone may be a list of strings.
            other => Ok((Some(other), None, Vec::new())),
        });
    let (kind, detail) = match parts {
        Ok((Some(Json::Text(query)), entities, others)) if !query.trim().is_empty() => {
            let record = Record {
                number,
                line: line.number,
                id: None,
                query: &query,
                entities: entities.as_ref(),
                others: &Vec::from_iter(others.iter().map(|(_, value)| value)),
            };
            return Some(work(&record, log));
        }
        Ok(_) => (&NO_QUERY, format!("record {number}")),
        Err(flaw) => flaw,
    };
    log.add_with(kind, line, || detail);
    None
}
