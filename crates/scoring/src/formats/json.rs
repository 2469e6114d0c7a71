//! Rows as JSON: an array or JSON Lines of objects or lists, bare or under one key, or a
//! data frame.

use std::borrow::Cow;
use std::io::Cursor;

use crate::formats::fields::{is_blank, is_comment, trim};
use crate::formats::json_frames::{Frame, Orient, Take};
use crate::formats::json_records::{Records, wrapped_list};
use crate::formats::json_row::{Record, without_nan};
use crate::formats::json_split::{Piece, Splitter};
use crate::formats::json_template::Template;
use crate::formats::schema::{ABSENT, Unnamed, Values};
use crate::formats::{AlikeRecords, Row, RowSink, Schema, split_line};
use crate::input::{Limits, Peeked, Stop, decode_line, spool};
use crate::problems::catalogue::json::{AMBIGUOUS_KEY, BAD_JSON};
use crate::problems::catalogue::tables::{JOINED_ROWS, MISSING_COLUMN, SKIPPED};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::excerpt;

const SAMPLED_RECORDS: usize = 16;
/// How far records are given one by one before a sink is offered raw ones again.
const DECODED_BYTES: usize = if cfg!(any(test, fuzzing)) { 200 } else { 4096 };

/// Where the JSON starts, if this is JSON. A title such as `[draft] run 2` is not.
pub(super) fn start(head: &[u8]) -> Option<usize> {
    let mut rest = head;
    loop {
        let (line, after) = split_line(rest);
        let text = decode_line(line);
        if after.is_empty() || !(is_blank(&text) || is_comment(&text)) {
            break;
        }
        rest = after;
    }
    let rest = rest.trim_ascii_start();
    let (first, after) = rest.split_first()?;
    let is_json = match (first, after.trim_ascii_start().first()) {
        (b'{', _) => true,
        (b'[', _) if starts_with_literal(after) => true,
        (b'[', next) => next.is_none_or(|next| next.is_ascii_digit() || b"{[]\"'(/".contains(next)),
        _ => false,
    };
    is_json.then_some(head.len() - rest.len())
}

/// As a list of bare answers can: with `null`, `true`, `false`, `NaN` or a negative number.
fn starts_with_literal(list: &[u8]) -> bool {
    let first = list.split(|byte| b",]".contains(byte)).next();
    let first = first.unwrap_or_default().trim_ascii();
    matches!(
        first,
        b"null" | b"true" | b"false" | b"NaN" | [b'-', b'0'..=b'9', ..]
    )
}

/// How the rows of a JSON file are told from what stands around them.
#[derive(Clone, Copy)]
pub(super) struct JsonRows<'a> {
    /// Whether a single value is a row, as in a list of ids.
    pub bare_values: bool,
    /// Whether the whole file may be one object that holds a table.
    pub may_be_frame: bool,
    /// Whether the text from a `[` on starts with rows.
    pub is_list: &'a dyn Fn(&[u8]) -> bool,
}

impl JsonRows<'_> {
    pub fn each(
        self,
        text: &mut Peeked<'_>,
        limits: Limits,
        take: &mut Take<'_>,
    ) -> Result<(), Stop> {
        if let Some(frame) = self.frame(text.head()) {
            return frame.read(spool(text)?, limits, take);
        }
        let mut records = Records::new(text, limits, self.bare_values, self.is_list)?;
        while let Some(line) = records.next()? {
            take(line)?;
        }
        Ok(())
    }

    /// Whether one of the first records `fits`. The head of a long frame shows none.
    pub fn any(self, head: &[u8], mut fits: impl FnMut(Line<'_>) -> bool) -> bool {
        if let Some(frame) = self.frame(head) {
            let mut found = false;
            let _cut_off = frame.read(Cursor::new(head), Limits::default(), &mut |line| {
                found = found || fits(line);
                Ok(())
            });
            return found;
        }
        let mut rest = &head[wrapped_list(head, self.is_list).unwrap_or(0)..];
        let mut splitter = Splitter::new(&mut rest, Limits::default(), self.bare_values);
        let mut tried = (0..SAMPLED_RECORDS).map_while(|_| {
            matches!(splitter.next(), Ok(Piece::Record)).then(|| fits(splitter.record()))
        });
        tried.any(|fits| fits)
    }

    fn frame(self, head: &[u8]) -> Option<Frame> {
        Frame::of(head)
            .filter(|_| self.may_be_frame)
            .filter(|frame| {
                frame.orient == Orient::Split || wrapped_list(head, self.is_list).is_none()
            })
    }
}

/// Whether one of the first records is a row of the schema.
pub(super) fn is_plausible(head: &[u8], schema: Schema) -> bool {
    let rows = JsonRows {
        bare_values: schema.columns.len() == 1,
        may_be_frame: true,
        is_list: &|list| holds_rows(list, schema),
    };
    let mut reader = RecordReader::new(schema);
    rows.any(head, |line| {
        let mut fits = false;
        let mut check = |row: &Row<'_>, _: &mut ProblemLog| fits = (schema.fits)(&row.values);
        reader
            .read(line, &mut check, &mut ProblemLog::default())
            .is_ok()
            && fits
    })
}

pub(super) fn read(
    text: &mut Peeked<'_>,
    schema: Schema,
    limits: Limits,
    sink: &mut dyn RowSink,
    log: &mut ProblemLog,
) -> Result<(), Stop> {
    let rows = JsonRows {
        bare_values: schema.columns.len() == 1,
        may_be_frame: true,
        is_list: &|list| holds_rows(list, schema),
    };
    let mut reader = RecordReader::new(schema);
    if rows.frame(text.head()).is_some() {
        rows.each(text, limits, &mut |line| reader.read(line, sink, log))?;
        return sink.flush(log);
    }
    let mut records = Records::new(text, limits, rows.bare_values, rows.is_list)?;
    while let Some(line) = records.next()? {
        reader.read(line, sink, log)?;
        if reader.fits_template {
            reader.read_alike(&mut records.splitter, sink, log)?;
        }
    }
    sink.flush(log)
}

fn holds_rows(list: &[u8], schema: Schema) -> bool {
    let first = list[1..].trim_ascii_start().first();
    (schema.columns.len() == 1 || matches!(first, Some(b'{' | b'['))) && is_plausible(list, schema)
}

/// The text of each column, and whether they were found by name.
type Texts<'a> = (Vec<Cow<'a, str>>, bool);

struct RecordReader {
    schema: Schema,
    /// The last object's keys and where the columns were among them.
    keys: Vec<String>,
    positions: Vec<usize>,
    template: Template,
    /// Whether it was learnt from an object, and not from a list.
    template_has_names: bool,
    /// Whether the last record fitted it.
    fits_template: bool,
    /// Where the columns are in a list, if an earlier list named them.
    header: Option<Vec<usize>>,
}

impl RecordReader {
    fn new(schema: Schema) -> Self {
        Self {
            schema,
            keys: Vec::new(),
            positions: Vec::new(),
            template: Template::default(),
            template_has_names: false,
            fits_template: false,
            header: None,
        }
    }

    /// Reads on for as long as records are written like the last.
    fn read_alike(
        &self,
        splitter: &mut Splitter<'_>,
        sink: &mut dyn RowSink,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let (bytes, line) = (splitter.ahead(), splitter.line());
        let Some(mut records) = AlikeRecords::new(&self.template, bytes, line) else {
            return Ok(());
        };
        sink.raw_rows(&mut records, log)?;
        let mut end = Ok(());
        records.each_up_to(records.passed.0 + DECODED_BYTES, |row| {
            str::from_utf8(row.line.text).is_ok_and(|text| {
                let values = row.places.clone().map(|place| &text[place]);
                end = self
                    .give(row.line, values, self.template_has_names, sink, log)
                    .and_then(|()| log.check_error_limit());
                end.is_ok()
            })
        });
        let passed = records.passed;
        splitter.pass(passed);
        end
    }

    fn read(
        &mut self,
        line: Line<'_>,
        sink: &mut dyn RowSink,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        self.record(line, sink, log)?;
        log.check_error_limit()
    }

    fn record(
        &mut self,
        line: Line<'_>,
        sink: &mut dyn RowSink,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let text = decode_line(line.text);
        let values = self.template.read(&text);
        self.fits_template = values.is_some();
        if let Some(values) = values {
            return self.give(line, values, self.template_has_names, sink, log);
        }
        if is_comment(&text) {
            log.add(&SKIPPED, line);
            return Ok(());
        }
        let text = without_nan(text);
        match self.columns(&text) {
            Ok(None) => {}
            Ok(Some((texts, named))) => {
                log.describe("JSON", || match &self.header {
                    _ if text.starts_with('{') => {
                        self.schema
                            .sources(&self.positions, &self.keys, self.keys.len())
                    }
                    Some(positions) => self.schema.sources(positions, &[""; 0], ABSENT),
                    None => self.schema.sources(
                        &Vec::from_iter(0..texts.len()),
                        &[""; 0],
                        texts.iter().take_while(|it| !it.is_empty()).count(),
                    ),
                });
                let mut values = Values::default();
                for (value, text) in values.iter_mut().zip(&texts) {
                    *value = text;
                }
                self.give(line, values, named, sink, log)?;
            }
            Err(flaw) => flaw.log(line, log),
        }
        Ok(())
    }

    #[inline]
    fn give(
        &self,
        line: Line<'_>,
        written: Values<'_>,
        named: bool,
        sink: &mut dyn RowSink,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let mut values = written.map(trim);
        match self.schema.first_gap(&values) {
            Some(gap) => {
                let key = self.positions.get(gap).and_then(|&at| self.keys.get(at));
                Flaw::Unnamed(Unnamed::Missing(
                    key.map_or(self.schema.columns[gap].title, String::as_str)
                        .to_owned(),
                ))
                .log(line, log)
            }
            None if self.schema.is_header(&values) => {}
            None => {
                // Offsets count the spaces around a title too.
                if self.schema.has_prose && self.schema.required == 1 {
                    values[1..].copy_from_slice(&written[1..]);
                }
                sink.row(
                    &Row {
                        line,
                        values,
                        named,
                    },
                    log,
                )?;
            }
        }
        Ok(())
    }

    /// None for a header.
    fn columns<'a>(&mut self, text: &'a str) -> Result<Option<Texts<'a>>, Flaw> {
        let record = Record::parse(text).map_err(Flaw::Unreadable)?;
        let texts = |positions: &mut dyn Iterator<Item = usize>| {
            let texts = positions
                .zip(self.schema.columns)
                .map(|(position, column)| match record.values.get(position) {
                    Some(list) if column.takes_list && list.get().starts_with('[') => {
                        Ok(Cow::Borrowed(list.get()))
                    }
                    _ => record.text_at(position),
                });
            texts
                .collect::<Result<Vec<_>, _>>()
                .map_err(Flaw::Unreadable)
        };
        if let Some(keys) = &record.keys {
            if self.positions.is_empty() || !keys.iter().map(|key| &key.0).eq(&self.keys) {
                let keys: Vec<_> = keys.iter().map(|key| key.0.to_string()).collect();
                self.positions = self.schema.positions(&keys).map_err(Flaw::Unnamed)?;
                self.keys = keys;
            }
            self.template.learn(text, &record, &self.positions);
            self.template_has_names = true;
            return Ok(Some((texts(&mut self.positions.iter().copied())?, true)));
        }
        let cells: Vec<_> = (0..record.values.len())
            .map(|position| record.text_at(position).unwrap_or_default())
            .collect();
        let has_number = (cells.first()).is_some_and(|first| first.starts_with(char::is_numeric));
        let is_plain = self.header.is_none() && self.keys.is_empty() && text.starts_with('[');
        if has_number && is_plain && cells.len() <= self.schema.columns.len() {
            let in_order = Vec::from_iter(0..cells.len());
            self.template.learn(text, &record, &in_order);
        }
        if !has_number {
            match self.schema.positions(&cells) {
                Ok(positions) => {
                    (self.header, self.template) = (Some(positions), Template::default());
                    return Ok(None);
                }
                Err(Unnamed::Missing(_)) => {}
                Err(ambiguous) => return Err(Flaw::Unnamed(ambiguous)),
            }
        }
        let found = match &self.header {
            Some(positions) => texts(&mut positions.iter().copied())?,
            None => texts(&mut (0..self.schema.columns.len()))?,
        };
        let last = self
            .header
            .iter()
            .flatten()
            .filter(|&&position| position < cells.len())
            .max();
        let width = last.map_or(self.schema.columns.len(), |last| last + 1);
        let rest: Vec<_> = cells.iter().skip(width).map(|cell| trim(cell)).collect();
        match (self.schema.hides_a_row)(&rest) {
            true => Err(Flaw::Joined),
            false => Ok(Some((found, self.header.is_some()))),
        }
    }
}

pub(super) enum Flaw {
    Unreadable(String),
    Unnamed(Unnamed),
    Joined,
}

impl Flaw {
    pub fn log(self, line: Line<'_>, log: &mut ProblemLog) {
        match self {
            Self::Unreadable(why) => log.add_with(&BAD_JSON, line, || why),
            Self::Unnamed(Unnamed::Missing(column)) => {
                log.add_with(&MISSING_COLUMN, line, || format!("no {column}"))
            }
            Self::Unnamed(Unnamed::Ambiguous(why)) => log.add_with(&AMBIGUOUS_KEY, line, || why),
            Self::Joined => log.add(&JOINED_ROWS, line),
        }
    }
}

/// The parser's reason without its position, which is relative to the record.
pub(super) fn reason(error: &serde_json::Error) -> String {
    let text = error.to_string();
    excerpt(text.split(" at line ").next().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::formats::tables::RELATIONS;

    const MODELS: [&str; 3] = [
        r#"{"pmid": 12, "type": "A", "arg1": "T1", "arg2": " T2", "score": -0.5e+3}"#,
        r#"{"a key of more than sixteen bytes":["x"],"arg2":"T2","arg1":"T1","note":"a text of more than thirty-two bytes, é","type":"A","pmid":"7"}"#,
        "{\r\n \"pmid\": 12,\n \"type\": \"A\",\n \"é\": null, \"arg1\": \"T1\",\r \"arg2\": \"\"\n}",
    ];

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn records_in_a_row_are_read_as_they_are_one_by_one(
            model in select(&MODELS[..]),
            (open, gap, close) in select(&[("[", ",", "]"), ("", "\n", ""), ("{\"rows\": [\n", ",\r\n\t", "]}")][..]),
            edits in prop::collection::vec((any::<Index>(), select(&b"01.e\"\\,{}[] \r\n\xe9\x7f"[..]), any::<bool>()), 0..4),
            line_bytes in select(&[100, 300, 4000][..]),
        ) {
            let mut file = format!("{open}{}{close}", [model; 9].join(gap)).into_bytes();
            for (place, new, replaces) in edits {
                let at = place.index(file.len());
                file.splice(at..at + usize::from(replaces), [new]);
            }
            let limits = Limits { line_bytes, ..Limits::default() };
            let [in_a_row, one_by_one] = [true, false].map(|in_a_row| {
                let (mut found, mut log) = (Vec::new(), ProblemLog::default());
                let mut sink = |row: &Row<'_>, _: &mut ProblemLog| found.push(format!("{:?} {:?}", row.line, row.values));
                let mut text = Peeked::new(&file[..]).unwrap();
                let rows = JsonRows { bare_values: false, may_be_frame: true, is_list: &|list| holds_rows(list, RELATIONS) };
                let end = match in_a_row {
                    true => read(&mut text, RELATIONS, limits, &mut sink, &mut log),
                    // A new reader has no template.
                    false => rows.each(&mut text, limits, &mut |line| RecordReader::new(RELATIONS).read(line, &mut sink, &mut log)),
                };
                (found, log.into_problems(), Stop::split(end).unwrap())
            });
            prop_assert_eq!(in_a_row, one_by_one);
        }
    }
}
