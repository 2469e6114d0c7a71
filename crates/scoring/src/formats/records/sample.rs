//! A file's first records as a table: to show to an organizer, and to notice columns that must
//! not be passed over.

use std::io;

use foldhash::HashSet;
use indexmap::IndexSet;
use serde::Serialize;

use super::{Records, SAMPLED_RECORDS, Shape, json};
use crate::formats::fields::trim;
use crate::formats::names::Name;
use crate::formats::numbers::{decimal, flag, is_missing};
use crate::formats::schema::{ABSENT, Unnamed, compete};
use crate::formats::{Json, Schema};
use crate::input::{Depth, Peeked, ReadOptions, Source, Stop, walk};
use crate::layout::{Layout, Purpose};
use crate::problems::wording::{quoted, shortened};
use crate::problems::{Code, Problem};

const MAX_COLUMNS: usize = 64;
const SHOWN_ROWS: usize = 5;
const SHOWN_CHARACTERS: usize = 40;
/// Words of a column that says whether its row holds.
const VERDICTS: &[&str] = &[
    "label",
    "value",
    "class",
    "target",
    "y",
    "flag",
    "positive",
    "interacts",
    "relevant",
    "present",
    "keep",
];
/// Words of a column that numbers things, and so can start with 0 and 1.
const COUNTERS: &[&str] = &[
    "index", "idx", "unnamed", "row", "mark", "number", "num", "no", "n", "sentence", "sent",
    "fold", "count", "offset", "position", "line", "start", "end", "length", "year", "date",
];

/// The first rows of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Preview {
    /// The columns' names. Empty if the file has no header.
    pub names: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The keys under which the rows were found, as a layout would give them.
    pub records: Option<String>,
    pub items: Option<String>,
    /// The roles that a column can be chosen for.
    pub roles: Vec<&'static str>,
}

impl Preview {
    fn add(&mut self, names: &mut IndexSet<String>, values: &[&Json<'_>]) {
        let mut row = Vec::new();
        let cell = |value: &Json<'_>| {
            trim(
                &value
                    .text()
                    .unwrap_or_else(|| value.to_value().to_string().into()),
            )
            .to_owned()
        };
        for value in values {
            if let Json::List(cells) = value {
                row.extend(cells.iter().take(MAX_COLUMNS).map(cell));
            }
            for (name, value) in value.members().iter().take(MAX_COLUMNS) {
                let at = names.insert_full(name.to_string()).0.min(MAX_COLUMNS);
                row.resize(row.len().max(at + 1), String::new());
                row[at] = cell(value);
            }
        }
        self.rows.push(row);
    }

    fn column(&self, at: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows
            .iter()
            .filter_map(move |row| row.get(at))
            .map(String::as_str)
            .filter(|cell| !is_missing(cell))
    }
}

/// None unless the source is one table, or one file of JSON.
pub(crate) fn preview(
    source: &Source,
    schema: Schema,
    options: &ReadOptions,
) -> io::Result<Option<Preview>> {
    let mut found = Vec::new();
    let walked = walk(source, options, Depth::Text, &mut |leaf| {
        found.push(
            leaf.content
                .ok()
                .filter(|_| found.is_empty())
                .map(|text| of_head(text.head(), schema)),
        );
        Ok(())
    });
    let only = Stop::split(walked)?.ok().and(found.pop()).flatten();
    Ok(only.filter(|it| it.rows.iter().any(|row| row.len() > 1) || it.names.len() == 1))
}

fn of_head(head: &[u8], schema: Schema) -> Preview {
    let schema = Schema {
        purpose: Purpose::Gold,
        ..schema
    };
    let is_list = |value: &Json<'_>| matches!(value, Json::List(items) if items.first().is_some_and(|first| !first.members().is_empty()));
    let first_list = |value: &Json<'_>| {
        value
            .members()
            .iter()
            .find(|(_, value)| is_list(value))
            .map(|(name, _)| name.to_string())
    };
    let mut shape = Shape::of(head, schema, &Layout::default());
    let (mut preview, mut names) = (Preview::default(), IndexSet::new());
    if let Shape::Json(top @ (json::Top::Keyed | json::Top::Ambiguous(_))) = &mut shape {
        preview.records = json::first_value(head)
            .as_ref()
            .and_then(first_list)
            .filter(|name| !name.contains(char::is_numeric));
        *top = preview
            .records
            .clone()
            .map_or(json::Top::Keyed, |path| json::Top::Under {
                path,
                keyed: false,
            });
    }
    shape.each_in_head(head, &mut |record| {
        if preview.rows.is_empty() {
            preview.items = first_list(&record.value);
        }
        let flat = Json::Object(
            record
                .value
                .members()
                .iter()
                .filter(|(name, _)| preview.items.as_deref() != Some(name))
                .cloned()
                .collect(),
        );
        match (
            preview
                .items
                .as_ref()
                .and_then(|path| record.value.at(path)),
            &record.value,
        ) {
            (Some(Json::List(items)), _) => items
                .iter()
                .take(SHOWN_ROWS)
                .for_each(|item| preview.add(&mut names, &[item, &flat])),
            (_, list @ Json::List(items)) if record.key.is_some() && is_list(list) => items
                .iter()
                .take(SHOWN_ROWS)
                .for_each(|item| preview.add(&mut names, &[item])),
            (_, value) => preview.add(&mut names, &[value]),
        }
    });
    preview.rows.truncate(SHOWN_ROWS);
    preview.names = names.into_iter().take(MAX_COLUMNS).collect();
    let width = preview
        .rows
        .iter()
        .map(Vec::len)
        .fold(preview.names.len(), usize::max)
        .min(MAX_COLUMNS);
    for row in &mut preview.rows {
        row.resize(width, String::new());
        row.iter_mut()
            .for_each(|cell| *cell = shortened(cell, SHOWN_CHARACTERS));
    }
    preview
}

impl Records<'_> {
    /// Refuses a gold or a run with a column that would change its meaning if it were read. A
    /// task that declares its layout has said which columns count.
    pub fn check_unread_columns(
        &self,
        head: &[u8],
        is_label: &dyn Fn(&str) -> bool,
    ) -> Result<(), Stop> {
        let is_bare_table = self.schema.lists_items
            && matches!(&self.shape, Shape::Table(table) if !table.has_header());
        if self.placement.purpose.is_none()
            || self.placement.layout.is_declared()
            || self.placement.takes_doubtful_files
            || is_bare_table
        {
            return Ok(());
        }
        let (mut sample, mut names) = (Preview::default(), IndexSet::new());
        self.shape
            .each_in_head(head, &mut |record| sample.add(&mut names, &[&record.value]));
        sample.names = names.into_iter().take(MAX_COLUMNS).collect();
        // A column for each label leaves nothing to guess.
        let is_wide = sample.names.iter().any(|name| is_label(name));
        self.doubt(
            &sample,
            sample.rows.len() < SAMPLED_RECORDS && (head.len() as u64) < Peeked::HEAD_BYTES,
        )
        .filter(|_| !is_wide)
        .map_or(Ok(()), |problem| Err(problem.into()))
    }

    /// Any column can pass for a lone answer, so without names only a confidence may follow it.
    fn unnamed_answers(&self, sample: &Preview) -> Option<Problem> {
        let is_confidence = |cell: &String| {
            cell.is_empty() || (cell.contains(['.', ',', 'e']) && decimal(cell).is_some())
        };
        let wide = sample.rows.iter().filter(|row| {
            !row.iter()
                .skip(self.schema.columns.len())
                .all(is_confidence)
        });
        let fix = format!(
            "Name the columns in a header: {}.",
            self.schema.column_list()
        );
        (wide.count() * 2 > sample.rows.len()).then(|| {
            Problem::error(
                Code::AmbiguousColumn,
                "The table has further columns, and no names that say which to read.",
                fix,
            )
        })
    }

    fn doubt(&self, sample: &Preview, is_whole: bool) -> Option<Problem> {
        let Schema {
            purpose,
            main,
            columns,
            ..
        } = self.schema;
        let read = match self.schema.positions(&sample.names) {
            Ok(read) => read,
            Err(Unnamed::Missing(_)) if self.is_table() && !self.schema.lists_items => {
                return self.unnamed_answers(sample);
            }
            Err(_) => return None,
        };
        let main = main.map(|main| (read[main], columns[main].title));
        if main.is_some_and(|(at, _)| at == ABSENT) {
            return None;
        }
        let unread = (0..sample.names.len())
            .filter(|at| !read.contains(at))
            .map(|at| (at, Name::new(&sample.names[at])));
        let unread = Vec::from_iter(unread.filter(|(at, name)| {
            !name.key.is_empty()
                && name.side().is_none_or(|side| side == purpose)
                && !name.is_about_an_answer()
                && !name.has_word(COUNTERS)
                && sample.column(*at).next().is_some()
        }));
        let refuse =
            |message: String, fix: &str| Some(Problem::error(Code::AmbiguousColumn, message, fix));

        if let Some((main, title)) = main {
            let labels = HashSet::from_iter(sample.column(main).map(str::to_lowercase));
            let holds_labels = |at: usize| {
                sample
                    .column(at)
                    .filter(|cell| labels.contains(&cell.to_lowercase()))
                    .count()
                    * 2
                    >= sample.column(at).count()
            };
            // A gold's other labels, such as each annotator's, cannot pass for a score of 1.
            if let Some((twin, _)) = unread.iter().find(|(at, name)| {
                purpose == Purpose::Run
                    && holds_labels(*at)
                    && !name.has_word(&["text", "span", "mention", "word"])
            }) {
                let why = compete(
                    [main, *twin]
                        .into_iter()
                        .map(|at| sample.names[at].as_str()),
                    title,
                );
                return refuse(
                    format!("By their values, {why}."),
                    "Remove the column that should not be read, or name it gold.",
                );
            }
        }

        // Several such columns are an item's attributes.
        let flags = Vec::from_iter(
            unread
                .iter()
                .filter(|(at, _)| sample.column(*at).all(|cell| flag(cell).is_some())),
        );
        let is_verdict = |name: &Name| name.side().is_some() || name.has_word(VERDICTS);
        let decides = |(at, name): &&&(usize, Name)| {
            {
                // The first rows of a long file can all be true ones.
                let has_false = sample.column(*at).any(|cell| flag(cell) == Some(false));
                (is_verdict(name) && (has_false || !is_whole)) || (flags.len() == 1 && has_false)
            }
        };
        if let Some((at, _)) = flags
            .iter()
            .find(decides)
            .filter(|_| self.schema.lists_items)
        {
            let name = quoted(&sample.names[*at]);
            let fix = match purpose {
                Purpose::Run => {
                    "Leave out the rows that you do not predict, and remove that column.".to_owned()
                }
                Purpose::Gold => format!(
                    "To count only the true rows, set layout = {{ where = {{ {name} = true }} }} in the task's settings. Otherwise remove the column."
                ),
            };
            return refuse(
                format!("The column {name} says yes or no of each row, but every row would count."),
                &fix,
            );
        }

        let lacks_codes = columns
            .iter()
            .zip(&read)
            .any(|(column, &at)| column.role == "code" && !column.words.is_empty() && at == ABSENT);
        let is_code = |cell: &str| {
            cell.bytes().filter(u8::is_ascii_digit).count() >= 3
                && !cell.contains(' ')
                && !cell.starts_with("0.")
                && !cell.starts_with(['T', '[', '{'])
        };
        let holds_codes = |at: usize| {
            sample.column(at).filter(|cell| is_code(cell)).count() * 2 > sample.column(at).count()
        };
        let (codes, _) = unread
            .iter()
            .find(|(at, _)| lacks_codes && holds_codes(*at))?;
        refuse(
            format!(
                "The column {} looks like codes, which would not be read.",
                quoted(&sample.names[*codes])
            ),
            "Name it code if it holds them, or else remove it.",
        )
    }
}
