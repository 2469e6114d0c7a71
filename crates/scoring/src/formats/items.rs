//! Rows whose values can be lists or whole texts, from a file of any format.

use std::borrow::Cow;
use std::io;

use super::cells::list_in;
use super::choose::{Reader, Rows, read_source};
use super::fields::{plain_text, trim};
use super::json::Flaw;
use super::plain_row::Foreseeing;
use super::records::{Item, Records, find};
use super::repetition::Repetition;
use super::schema::Unnamed;
use super::{Fallible, Json, Row, Schema};
use crate::input::{Leaf, Limits, Peeked, ReadOptions, Source, Stop};
use crate::layout::{Placement, Selector};
use crate::problems::catalogue::tables::UNNAMED_CELL;
use crate::problems::log::{Line, ProblemLog};

/// What the cells of a kind's tables hold, which decides how fast they can be read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cells {
    /// One short value each, in JSON too, and no more than four to a row.
    Words,
    /// The same, but JSON may have a list.
    WordsOrLists,
    /// Anything, or nothing.
    Whole,
}

/// One row, or one item of a record.
pub(crate) struct Fields<'a> {
    pub line: Line<'a>,
    /// For each column of the schema. None where the row has no such column.
    pub values: &'a [Option<Json<'a>>],
    /// Whether the columns were found by name, and not by their order.
    pub named: bool,
    /// Whether it only names its document, as a placeholder or an empty list of items does.
    pub is_bare: bool,
    /// The item and its record as they are written. They are null unless cells are read whole.
    pub own: &'a Json<'a>,
    pub record: &'a Json<'a>,
    names: &'a [String],
    repetition: Option<&'a Repetition>,
}

type Take<'a> = dyn FnMut(&Fields<'_>, &mut ProblemLog) -> Result<(), Stop> + 'a;

impl Fields<'_> {
    /// A column's one value, trimmed. It is empty if there is none, and None for a list.
    pub fn word(&self, column: usize) -> Option<Cow<'_, str>> {
        self.values[column]
            .as_ref()
            .map_or(Some("".into()), Json::word)
    }

    /// The same, with a problem in the log unless there is a value.
    pub fn required(&self, column: usize, log: &mut ProblemLog) -> Option<Cow<'_, str>> {
        let word = self.word(column);
        match &word {
            None => self.refuse_nested(column, log),
            Some(word) if word.is_empty() => self.refuse_missing(self.name(column), log),
            Some(_) => {}
        }
        word.filter(|word| !word.is_empty())
    }

    /// A value that is no column of the schema.
    pub fn find(&self, selector: &Selector) -> Option<&Json<'_>> {
        let in_record =
            || find(self.record, selector).filter(|_| matches!(selector, Selector::Name(_)));
        let found = find(self.own, selector).or_else(in_record)?;
        self.repetition.inspect(|it| it.repeat(found.size()));
        Some(found)
    }

    /// Asks to copy so many bytes of the row, where it stands for several items.
    pub fn repeat(&self, bytes: usize) -> Result<(), Stop> {
        self.repetition.map_or(Ok(()), |repetition| {
            repetition.repeat(bytes);
            repetition.check_items()
        })
    }

    /// What the file or the layout calls a column.
    pub fn name(&self, column: usize) -> &str {
        self.names.get(column).map_or("value", String::as_str)
    }

    pub fn refuse_missing(&self, name: &str, log: &mut ProblemLog) {
        Flaw::Unnamed(Unnamed::Missing(name.to_owned())).log(self.line, log);
    }

    pub fn refuse_nested(&self, column: usize, log: &mut ProblemLog) {
        let why = format!(
            "a list or an object under {}, where a single value belongs",
            self.name(column)
        );
        Flaw::Unreadable(why).log(self.line, log);
    }
}

impl Json<'_> {
    /// A lone value as a table's cell would have it. None for an object, or a list of several.
    pub fn word(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Text(text) if text.is_ascii() => Some(trim(text).into()),
            Self::List(values) if values.len() == 1 => values[0].word(),
            other => Some(
                trim(&plain_text(other.text()?.as_bytes()))
                    .to_owned()
                    .into(),
            ),
        }
    }

    /// A list, also one that a program printed into a cell. `[18F]FDG` and `[1]` are no lists
    /// unless `is_code`.
    pub fn list(&self, is_code: bool) -> Option<Cow<'_, [Json<'_>]>> {
        let text = match self {
            Self::List(values) => return Some(values.into()),
            Self::Text(text) => text.trim(),
            _ => return None,
        };
        let inner = text
            .strip_prefix('[')
            .map(|it| it.trim_start_matches(['[', ' ']));
        if !inner.is_some_and(|it| is_code || it.starts_with(['"', '\'', ']'])) {
            let items = list_in(text)
                .filter(|it| is_code && (it.is_empty() || text.contains(['"', '\''])))?;
            return Some(items.into_iter().map(|it| Json::Text(it.into())).collect());
        }
        // Parsed as JSON, the code 428.0 would become 428.
        let json = serde_json::from_str(text)
            .ok()
            .filter(|_| text.contains('"'));
        if let Some(Json::List(values)) = json {
            return Some(values.into());
        }
        fn flat(cell: &str) -> Option<Vec<Json<'_>>> {
            Some(
                list_in(cell)?
                    .into_iter()
                    .map(|it| Json::Text(it.into()))
                    .collect(),
            )
        }
        if !text.starts_with("[[") {
            return flat(text).map(Cow::from);
        }
        let groups = text[1..].strip_suffix(']')?.split_inclusive("],");
        groups
            .map(|group| flat(group.trim_end_matches(',')).map(Json::List))
            .collect()
    }
}

/// `foresee` is told of some ids shortly before their rows come, where a table has a row for each.
pub(crate) fn read_fields(
    source: &Source,
    (schema, cells): (Schema, Cells),
    options: &ReadOptions,
    foresee: &dyn Fn(&[&str]),
    take: &mut Take<'_>,
) -> io::Result<ProblemLog> {
    let placement = &options.placement;
    read_source(
        source,
        options,
        &mut FieldReader {
            schema,
            cells,
            placement,
            foresee,
            take,
        },
    )
}

/// Whether a file's header or keys name the schema's first two columns.
pub(crate) fn names_answers(leaf: &Leaf<'_>, schema: Schema) -> bool {
    let head = leaf.content.as_ref().map(|text| text.head());
    head.is_ok_and(|head| Records::new(head, schema, &Placement::default()).names_answers(head))
}

struct FieldReader<'a, 't> {
    schema: Schema,
    cells: Cells,
    placement: &'a Placement,
    foresee: &'a dyn Fn(&[&str]),
    take: &'a mut Take<'t>,
}

impl FieldReader<'_, '_> {
    fn as_rows<T>(schema: Schema, placement: &Placement, ask: impl FnOnce(&Rows<'_>) -> T) -> T {
        ask(&Rows {
            schema,
            sink: &mut |_: &Row<'_>, _: &mut ProblemLog| {},
            placement,
        })
    }
}

impl Reader for FieldReader<'_, '_> {
    fn noun(&self) -> &'static str {
        self.schema.noun
    }

    fn shape(&self) -> String {
        Self::as_rows(self.schema, self.placement, |rows| rows.shape())
    }

    fn is_plausible(&self, leaf: &Leaf<'_>) -> bool {
        let is_json = |text: &Peeked<'_>| super::json::start(text.head()).is_some();
        Self::as_rows(self.schema, self.placement, |rows| rows.is_plausible(leaf))
            || (self.cells != Cells::Words && leaf.content.as_ref().is_ok_and(is_json))
    }

    fn read(
        &mut self,
        text: &mut Peeked<'_>,
        limits: Limits,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let (schema, placement, take) = (self.schema, self.placement, &mut *self.take);
        let records = Records::new(text.head(), schema, placement);
        let is_plain = match self.cells {
            Cells::Words => true,
            Cells::WordsOrLists => records.is_table(),
            Cells::Whole => text.head().trim_ascii().is_empty(),
        };
        if is_plain {
            let names = Vec::from_iter(schema.columns.iter().map(|it| it.title.to_owned()));
            let mut sink = Fallible(|row: &Row<'_>, log: &mut ProblemLog| {
                let cell = |at: usize| {
                    (!row.values[at].is_empty()).then(|| Json::Text(row.values[at].into()))
                };
                let values = [cell(0), cell(1), cell(2), cell(3)];
                let (own, record, is_bare) = (&Json::Null, &Json::Null, row.is_bare());
                take(
                    &Fields {
                        line: row.line,
                        values: &values,
                        named: row.named,
                        is_bare,
                        own,
                        record,
                        names: &names,
                        repetition: None,
                    },
                    log,
                )
            });
            let mut foreseeing = Foreseeing {
                sink: &mut sink,
                foresee: self.foresee,
            };
            return Rows {
                schema,
                sink: if schema.lists_items {
                    foreseeing.sink
                } else {
                    &mut foreseeing
                },
                placement,
            }
            .read(text, limits, log);
        }
        // A kind with no main column names the columns that it reads.
        if schema.main.is_some() {
            records.check_unread_columns(text.head(), &|_| false)?;
        }
        records.read(text, limits, log, &mut |item: Item<'_>, log| {
            let Item {
                line,
                names,
                own,
                record,
                is_bare,
                ..
            } = item;
            let named = !matches!(own, Json::List(_)) || placement.layout.has_positions();
            if let (Json::List(cells), Some(_)) = (own, schema.main)
                && !named
                && records.is_table()
                && !cells.iter().skip(schema.columns.len()).all(Json::is_empty)
            {
                log.add(&UNNAMED_CELL, line);
                return Ok(());
            }
            take(
                &Fields {
                    line,
                    values: &item.values,
                    named,
                    is_bare,
                    own,
                    record,
                    names,
                    repetition: item.repetition,
                },
                log,
            )
        })
    }
}
