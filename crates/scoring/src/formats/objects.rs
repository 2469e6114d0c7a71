//! Records that are JSON objects with any keys, such as examples of generated text.

use std::io;

use serde_json::{Map, Value};

use super::json::{Flaw, JsonRows};
use super::json_row::without_nan;
use super::names::Name;
use super::numbers::decimal;
use super::records::{Item, Placer, Record, Records};
use super::schema::{Schema, Unnamed, compete};
use crate::formats::choose::{Reader, read_source};
use crate::formats::json::start;
use crate::formats::json_value::Json;
use crate::input::{Leaf, Limits, Peeked, ReadOptions, Source, Stop, composed, decode_line};
use crate::layout::{Placement, Purpose};
use crate::problems::catalogue::json::{BAD_OBJECT, REPEATED_KEY};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::{excerpt, listed, quoted};
use crate::problems::{Code, Problem};

/// What a kind of file holds.
#[derive(Clone, Copy, Debug)]
pub struct Objects {
    /// Its noun, and the keys that a layout can place.
    pub(crate) schema: Schema,
    /// The keys of a usual record, for messages.
    pub keys: &'static str,
    /// Keys that identify this kind of file.
    pub marker_keys: &'static [&'static str],
}

type Take<'a> = dyn FnMut(Map<String, Value>, Line<'_>, &mut ProblemLog) + 'a;

/// What a file's start says about where its ratings can be.
#[derive(Clone, Copy)]
struct Ratings {
    is_table: bool,
    is_run: bool,
    may_have_columns: bool,
}

struct ObjectReader<'a, 'b> {
    objects: Objects,
    take: &'a mut Take<'b>,
    placement: &'a Placement,
}

impl Objects {
    /// Gives `take` each record of an array or of JSON Lines, bare or under one key.
    pub fn read(
        self,
        source: &Source,
        options: &ReadOptions,
        take: &mut Take<'_>,
    ) -> io::Result<ProblemLog> {
        let objects = self;
        read_source(
            source,
            options,
            &mut ObjectReader {
                objects,
                take,
                placement: &options.placement,
            },
        )
    }

    /// The same, for a file that must have records.
    pub fn read_some(
        self,
        source: &Source,
        options: &ReadOptions,
        if_empty: (Code, &str),
        take: &mut Take<'_>,
    ) -> io::Result<ProblemLog> {
        let mut is_empty = true;
        let mut log = self.read(source, options, &mut |fields, line, log| {
            is_empty = false;
            take(fields, line, log);
        })?;
        if is_empty && log.error_count() == 0 {
            let fix = "Check that it is the right file and was written in full.";
            log.abort(Problem::error(if_empty.0, if_empty.1, fix).in_file(source.name()));
        }
        Ok(log)
    }

    pub(crate) fn is_plausible(self, leaf: &Leaf<'_>) -> bool {
        let head = leaf.content.as_ref().map(Peeked::head);
        head.is_ok_and(|head| start(head).is_some() && self.has_marker_key(head))
    }

    /// The item's own keys, and each role's value under its usual name.
    fn fields(self, item: &Item<'_>, is_table: bool) -> Map<String, Value> {
        let mut fields = Map::new();
        let around = item
            .record
            .members()
            .iter()
            .filter(|(_, value)| item.is_nested && value.text().is_some());
        let shared = around
            .clone()
            .map(|(name, value)| name.len() + value.size());
        item.repetition.inspect(|it| it.repeat(shared.sum()));
        for (name, value) in around.chain(item.own.members()) {
            match value {
                Json::Text(cell) if is_table => insert_cell(&mut fields, name, cell),
                _ => drop(fields.insert(name.to_string(), value.to_value())),
            }
        }
        for (column, value) in self.schema.columns.iter().zip(&item.values) {
            match value {
                Some(Json::Text(cell)) if is_table => insert_cell(&mut fields, column.title, cell),
                Some(value) => drop(fields.insert(column.title.to_owned(), value.to_value())),
                None => {}
            }
        }
        fields
    }

    /// Gathers ratings that have a column for each aspect. The error says which columns compete.
    fn gather_scores(
        self,
        item: &Item<'_>,
        fields: &mut Map<String, Value>,
        shape: Ratings,
        log: &mut ProblemLog,
    ) -> Result<(), String> {
        let Some(at) = self.schema.columns.iter().position(|it| it.role == "score") else {
            return Ok(());
        };
        let number = |cell: &Value| {
            cell.as_f64()
                .or_else(|| decimal(cell.as_str().filter(|_| shape.is_table)?.trim()))
        };
        let is_aspect = |name: &str| {
            !item.names.iter().any(|it| it == name)
                && !self.schema.columns.iter().any(|it| it.title == name)
                && Name::new(name).could_be_an_aspect()
        };
        let numbers = fields.iter().filter(|(name, _)| is_aspect(name));
        let scores = Map::from_iter(
            numbers.filter_map(|(name, cell)| Some((name.clone(), number(cell)?.into()))),
        );
        // Beside `bertscore` or `pred_fluency`, a run's `fluency` may be the human rating.
        let predicts = |name: &&str| {
            let name = Name::new(name);
            name.side() == Some(Purpose::Run)
                || (name.key.ends_with("score") && name.key != "score")
        };
        let own = item
            .names
            .get(at)
            .filter(|_| fields.get("score").and_then(number).is_some());
        let names = own.into_iter().chain(
            scores
                .keys()
                .filter(|_| own.is_some() || !fields.contains_key("score")),
        );
        let (predicted, plain): (Vec<_>, Vec<_>) = names.map(String::as_str).partition(predicts);
        let is_own_predicted = own.is_some_and(|own| predicts(&own.as_str()));
        if shape.is_run && !is_own_predicted && !predicted.is_empty() && !plain.is_empty() {
            return Err(compete(plain.into_iter().chain(predicted), "the scores"));
        }
        if shape.may_have_columns && !scores.is_empty() && !fields.contains_key("score") {
            log.describe_role("score", || {
                listed(&Vec::from_iter(scores.keys().map(|it| quoted(it))))
            });
            fields.insert("score".to_owned(), scores.into());
        }
        Ok(())
    }

    fn has_marker_key(self, head: &[u8]) -> bool {
        let has = |key| memchr::memmem::find(head, format!("\"{key}\"").as_bytes()).is_some();
        self.marker_keys.iter().any(has)
    }

    /// Whether the text from a `[` on is a list of records, and not a list within a record.
    fn is_list(self, list: &[u8]) -> bool {
        let first = list[1..].trim_ascii_start();
        let mut values = serde_json::Deserializer::from_slice(first).into_iter::<Json<'_>>();
        match values.next() {
            Some(Ok(Json::Object(entries))) => entries
                .iter()
                .any(|(key, _)| self.marker_keys.contains(&&**key)),
            Some(Err(_)) => first.starts_with(b"{") && self.has_marker_key(first),
            _ => false,
        }
    }
}

impl Reader for ObjectReader<'_, '_> {
    fn noun(&self) -> &'static str {
        self.objects.schema.noun
    }

    fn shape(&self) -> String {
        format!(
            "a JSON array of objects with the keys {}",
            self.objects.keys
        )
    }

    fn is_plausible(&self, leaf: &Leaf<'_>) -> bool {
        let fits = |head| {
            let records = Records::new(head, self.objects.schema, self.placement);
            records.is_plausible(head)
                || (records.is_named_table() && self.placement.purpose.is_some())
        };
        self.objects.is_plausible(leaf) || leaf.content.as_ref().is_ok_and(|text| fits(text.head()))
    }

    fn read(
        &mut self,
        text: &mut Peeked<'_>,
        limits: Limits,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let (objects, placement) = (self.objects, self.placement);
        let records = Records::new(text.head(), objects.schema, placement);
        let is_table = records.is_table() && !text.head().trim_ascii().is_empty();
        let fix = format!(
            "Send {}, one such object a line, or a table with those columns.",
            self.shape()
        );
        // Where some records of JSON have ratings under a key, the numbers of the others are none.
        let has_their_key = placement.layout.roles.contains_key("score")
            || ["\"score", "scores\"", "\"rating"]
                .iter()
                .any(|key| memchr::memmem::find(text.head(), key.as_bytes()).is_some());
        let ratings = Ratings {
            is_table,
            is_run: placement.purpose == Some(Purpose::Run),
            may_have_columns: is_table || (placement.purpose.is_some() && !has_their_key),
        };
        let mut take = |item: Item<'_>, log: &mut ProblemLog| {
            let mut fields = objects.fields(&item, is_table);
            match objects.gather_scores(&item, &mut fields, ratings, log) {
                _ if item.is_bare => {}
                Ok(()) => (self.take)(fields, item.line, log),
                Err(why) => Flaw::Unnamed(Unnamed::Ambiguous(why)).log(item.line, log),
            }
            Ok(())
        };
        if records.is_named_table() || records.applies(text.head()) {
            return records.read(text, limits, log, &mut take);
        } else if is_table {
            return Err(Problem::error(
                Code::WrongFileType,
                "This is neither JSON nor a table with a column of ids.",
                fix,
            )
            .into());
        }
        let mut placer = Placer::new(objects.schema, placement, "JSON".to_owned());
        let is_list = |list: &[u8]| objects.is_list(list);
        // A record about a table can have keys that are also those of a data frame.
        let has =
            |key| memchr::memmem::find(text.head(), format!("\"{key}\":").as_bytes()).is_some();
        let may_be_frame = !(has(&"columns") && objects.marker_keys.iter().any(has));
        let rows = JsonRows {
            bare_values: false,
            may_be_frame,
            is_list: &is_list,
        };
        rows.each(text, limits, &mut |line| {
            let text = without_nan(decode_line(line.text));
            match serde_json::from_str(&text) {
                Ok(value @ Json::Object(_)) => match repeated_key(&value) {
                    Some(key) => log.add_with(&REPEATED_KEY, line, || key),
                    None if placement.purpose.is_some() => placer.record(
                        &Record {
                            line,
                            key: None,
                            value,
                        },
                        log,
                        &mut take,
                    )?,
                    // Other files keep their keys as they are, since commands write them out again.
                    None => take(Item::as_written(line, &value), log)?,
                },
                Ok(_) => log.add_with(&BAD_OBJECT, line, || "a list or a single value".to_owned()),
                Err(error) => log.add_with(&BAD_OBJECT, line, || excerpt(&error.to_string())),
            }
            log.check_error_limit()
        })
    }
}

fn repeated_key(record: &Json<'_>) -> Option<String> {
    let mut keys = Vec::from_iter(record.members().iter().map(|(key, _)| key));
    keys.sort();
    keys.windows(2)
        .find(|pair| pair[0] == pair[1])
        .map(|pair| quoted(pair[0]))
}

/// Puts a table's cell where JSON would have it: `inputs.Article` is `Article` under `inputs`.
fn insert_cell(fields: &mut Map<String, Value>, name: &str, cell: &str) {
    let nested = serde_json::from_str(cell)
        .ok()
        .filter(|value: &Value| match value {
            Value::Array(_) => name.starts_with("subclaims") || name == "aspects",
            _ => value.is_object() && ["inputs", "outputs", "score", "scores"].contains(&name),
        });
    let value = nested.unwrap_or_else(|| {
        if cell.is_empty() {
            Value::Null
        } else {
            cell.into()
        }
    });
    match name.split_once('.') {
        Some((outer, inner)) if fields.get(outer).is_none_or(Value::is_object) => {
            fields.entry(outer).or_insert(Value::Null)[inner] = value
        }
        _ => drop(fields.insert(name.to_owned(), value)),
    }
}

/// `96`, `96.0` and `"96"` are one id.
pub(crate) fn id_in(value: &Value) -> Option<String> {
    let id = match value {
        Value::String(id) => composed(id.trim()).into_owned(),
        Value::Number(number) => number.to_string(),
        _ => return None,
    };
    let whole = id
        .strip_suffix(".0")
        .filter(|whole| whole.parse::<i64>().is_ok());
    let id = whole.unwrap_or(&id);
    let is_fraction = value.is_number() && id.contains(['.', 'e']);
    (!id.is_empty() && id.len() <= 200 && !is_fraction && !id.contains(char::is_control))
        .then(|| id.to_owned())
}
