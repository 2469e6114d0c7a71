//! Documents with several labels each, as a table or as JSON.

use std::borrow::Cow;
use std::io;

use super::table_rows::{Joining, TableRows};
use crate::formats::choose::{Reader, read_source};
use crate::formats::fields::{SEPARATORS, filled, is_blank, is_comment, plain_text, trim};
use crate::formats::json::{Flaw, JsonRows};
use crate::formats::json_row::{Record, text_of, without_nan};
pub(crate) use crate::formats::label_columns::LISTED;
use crate::formats::label_columns::{Columns, Shape, Unreadable, Values, find};
use crate::formats::label_table::Table;
use crate::formats::records::{Item, Records};
use crate::formats::survey::sample;
use crate::formats::tables::PMID;
use crate::formats::{Blocks, json};
use crate::index::Labels;
use crate::input::{Leaf, Limits, Peeked, ReadOptions, Source, Stop, decode_line};
use crate::layout::Placement;
use crate::problems::catalogue::labels::{BAD_VALUE, EXTRA_COLUMN, NO_HEADER};
use crate::problems::catalogue::tables::{MISSING_COLUMN, SKIPPED};
use crate::problems::log::{Line, ProblemLog};

/// The most lines that one quoted text may take.
const PROSE_LINES: usize = 200;

pub(crate) struct LabelRow<'a> {
    pub line: Line<'a>,
    pub document: &'a str,
    pub values: Values,
    /// Whether it has a value for every label, so that a document needs no second row.
    pub is_wide: bool,
}

type Take<'a> = dyn FnMut(LabelRow<'_>, &mut ProblemLog) -> Result<(), Stop> + 'a;

pub(crate) fn read_label_rows(
    source: &Source,
    labels: &Labels,
    options: &ReadOptions,
    take: &mut Take<'_>,
) -> io::Result<ProblemLog> {
    read_source(
        source,
        options,
        &mut LabelReader {
            labels,
            placement: &options.placement,
            take,
        },
    )
}

/// Whether one of the first rows gives a document one of the labels.
pub(crate) fn has_labels(leaf: &Leaf<'_>, labels: &Labels) -> bool {
    leaf.content
        .as_ref()
        .is_ok_and(|text| starts_with_labels(text.head(), labels))
}

fn starts_with_labels(head: &[u8], labels: &Labels) -> bool {
    let found = std::cell::Cell::new(false);
    let mut take = |row: LabelRow<'_>, _: &mut ProblemLog| {
        found.set(found.get() || !row.values.labels.is_empty());
        Ok(())
    };
    let placement = Placement::default();
    let (mut reader, mut log) = (
        LabelReader {
            labels,
            placement: &placement,
            take: &mut take,
        },
        ProblemLog::default(),
    );
    if json::start(head).is_none() {
        return reader
            .table(&mut &*head, Limits::default(), &mut log)
            .is_ok()
            && found.get();
    }
    let rows = JsonRows {
        bare_values: false,
        may_be_frame: true,
        is_list: &|list| is_list(list, labels),
    };
    let mut known = None;
    rows.any(head, |line| {
        reader.record(line, &mut known, &mut log).is_ok() && found.get()
    })
}

fn is_list(list: &[u8], labels: &Labels) -> bool {
    matches!(list[1..].trim_ascii_start().first(), Some(b'{' | b'['))
        && starts_with_labels(list, labels)
}

struct LabelReader<'a, 'b> {
    labels: &'a Labels,
    placement: &'a Placement,
    take: &'a mut Take<'b>,
}

impl Reader for LabelReader<'_, '_> {
    fn noun(&self) -> &'static str {
        "labels"
    }

    fn shape(&self) -> String {
        "a table with a pmid column and one for each label".to_owned()
    }

    fn is_plausible(&self, leaf: &Leaf<'_>) -> bool {
        has_labels(leaf, self.labels)
            || leaf.content.as_ref().is_ok_and(|text| {
                Records::new(text.head(), LISTED, self.placement).is_plausible(text.head())
            })
    }

    fn read(
        &mut self,
        text: &mut Peeked<'_>,
        limits: Limits,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let (labels, records) = (
            self.labels,
            Records::new(text.head(), LISTED, self.placement),
        );
        let mut known = None;
        records.check_unread_columns(text.head(), &|name| find(labels, name).is_some())?;
        if records.applies(text.head()) {
            return records.read(text, limits, log, &mut |item, log| {
                self.item(&item, &mut known, log)
            });
        }
        if records.is_table() {
            return self.table(text, limits, log);
        }
        let rows = JsonRows {
            bare_values: false,
            may_be_frame: true,
            is_list: &|list| is_list(list, labels),
        };
        rows.each(text, limits, &mut |line| {
            self.record(line, &mut known, log)?;
            log.check_error_limit()
        })
    }
}

/// The last names that were seen in JSON, and the columns that they give.
type Known = Option<(Vec<String>, Columns)>;

impl LabelReader<'_, '_> {
    /// An item with no list of labels has a value for each, under its name.
    fn item(
        &mut self,
        item: &Item<'_>,
        known: &mut Known,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let Some(cells) = item.cells(LISTED, true, log) else {
            return Ok(());
        };
        if item.is_bare || item.values[1].is_some() {
            let labels = Shape::Listed(1, item.values[2].as_ref().map(|_| 2));
            return self.row(
                item.line,
                &Vec::from_iter(cells.iter().map(String::as_str)),
                &Columns {
                    document: 0,
                    labels,
                },
                true,
                log,
            );
        }
        let members = item
            .own
            .members()
            .iter()
            .filter(|(name, _)| find(self.labels, name).is_some());
        let (names, values): (Vec<_>, Vec<_>) = members
            .map(|(name, value)| (&**name, value.text().unwrap_or_default()))
            .unzip();
        match self.columns([vec![PMID.title], names].concat(), item.line, known, log) {
            Some(columns) => self.row(
                item.line,
                &Vec::from_iter(
                    [&*cells[0]]
                        .into_iter()
                        .chain(values.iter().map(|it| trim(it))),
                ),
                columns,
                true,
                log,
            ),
            None => Ok(()),
        }
    }

    /// None, and a problem in the log, if the names are no header.
    fn columns<'k>(
        &self,
        names: Vec<&str>,
        line: Line<'_>,
        known: &'k mut Known,
        log: &mut ProblemLog,
    ) -> Option<&'k Columns> {
        if known.as_ref().is_none_or(|(known, _)| *known != names) {
            let columns = Columns::named(
                &names,
                self.labels,
                self.placement.purpose.unwrap_or_default(),
            );
            let columns = columns
                .map_err(|flaw| Flaw::Unnamed(flaw).log(line, log))
                .ok()?;
            log.describe("JSON", || columns.sources(&names));
            *known = Some((names.into_iter().map(Into::into).collect(), columns));
        }
        known.as_ref().map(|(_, columns)| columns)
    }

    fn record(
        &mut self,
        line: Line<'_>,
        known: &mut Known,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let text = without_nan(decode_line(line.text));
        if is_comment(&text) {
            log.add(&SKIPPED, line);
            return Ok(());
        }
        let record = match Record::parse(&text) {
            Ok(record) => record,
            Err(why) => {
                Flaw::Unreadable(why).log(line, log);
                return Ok(());
            }
        };
        let texts: Vec<_> = (record.values.iter())
            .map(|value| text_of(value).unwrap_or(Cow::Borrowed(value.get())))
            .collect();
        let cells: Vec<_> = texts.iter().map(|text| trim(text)).collect();
        let is_header = record.keys.is_none()
            && cells
                .first()
                .is_some_and(|first| !first.contains(char::is_numeric));
        let keys = record
            .keys
            .as_ref()
            .map(|keys| Vec::from_iter(keys.iter().map(|key| &*key.0)));
        if let Some(names) = keys.or_else(|| is_header.then(|| cells.clone()))
            && self.columns(names, line, known, log).is_none()
        {
            return Ok(());
        }
        match known {
            _ if is_header => {}
            Some((names, _)) if cells.len() > names.len() => log.add(&EXTRA_COLUMN, line),
            Some((_, columns)) => self.row(line, &cells, columns, true, log)?,
            None => match Columns::positional(&cells, self.labels) {
                Some(columns) => {
                    log.describe("JSON", || columns.sources(&[""; 0]));
                    self.row(line, &cells, &columns, false, log)?;
                }
                None if matches!(*cells, [_, "[]" | ""]) => {
                    self.row(line, &cells, &Columns::ID_AND_LIST, false, log)?;
                }
                None => log.add_with(&MISSING_COLUMN, line, || {
                    "no id with a value for each label".to_owned()
                }),
            },
        }
        Ok(())
    }

    fn table(
        &mut self,
        text: &mut dyn io::Read,
        limits: Limits,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let mut blocks = Blocks::new(text, limits);
        let Some(table) = Table::survey(
            &sample(&blocks.peek()?),
            self.labels,
            self.placement.purpose.unwrap_or_default(),
        )?
        else {
            return Ok(());
        };
        log.describe(table.separator.format(), || {
            table.columns.sources(&table.names)
        });
        let joining = Joining {
            separator: table.separator,
            max_lines: if table.has_prose { PROSE_LINES } else { 1 },
            max_bytes: limits.line_bytes,
            starts_row: &|line| table.starts_a_row(line),
        };
        let mut rows = TableRows::new(&mut blocks, joining);
        while let Some((row, _)) = rows.next()? {
            self.line(&table, row, log)?;
            log.check_error_limit()?;
        }
        Ok(())
    }

    fn line(&mut self, table: &Table, line: Line<'_>, log: &mut ProblemLog) -> Result<(), Stop> {
        let text = plain_text(line.text);
        if is_blank(&text)
            || table
                .header
                .as_ref()
                .is_some_and(|header| header.0 == line.number)
        {
            return Ok(());
        }
        let repeats_header = table
            .header
            .as_ref()
            .is_some_and(|header| header.1 == trim(&text));
        if line.number < table.first_row || repeats_header || is_comment(&text) {
            log.add(&SKIPPED, line);
            return Ok(());
        }
        let mut cells = filled(&text, table.separator);
        // A row typed in with spaces, or one that a spreadsheet kept in a single cell.
        if let [only] = *cells {
            let mut splits = SEPARATORS
                .into_iter()
                .map(|separator| filled(only, separator));
            cells = splits
                .find(|cells| cells.len() == table.width)
                .unwrap_or(cells);
        }
        if cells.len() > table.width {
            log.add(&EXTRA_COLUMN, line);
            return Ok(());
        }
        let cells = cells.get(table.shift..).unwrap_or_default();
        self.row(line, cells, &table.columns, table.header.is_some(), log)
    }

    fn row(
        &mut self,
        line: Line<'_>,
        cells: &[&str],
        columns: &Columns,
        named: bool,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        match columns.read(cells, self.labels) {
            Ok((document, values)) => {
                let is_wide = columns.is_wide();
                if is_wide && !named {
                    log.add_with(&NO_HEADER, line, || self.labels.names().join(", "));
                }
                (self.take)(
                    LabelRow {
                        line,
                        document,
                        values,
                        is_wide,
                    },
                    log,
                )?;
            }
            Err(Unreadable::Missing(what)) => {
                log.add_with(&MISSING_COLUMN, line, || format!("no {what}"))
            }
            Err(Unreadable::Value(value)) => log.add_with(&BAD_VALUE, line, || value),
        }
        Ok(())
    }
}

/// Writes each document's id and its value for each label as CSV.
pub(crate) fn write_label_rows(
    labels: &Labels,
    rows: &[(&str, Vec<f64>)],
    out: &mut dyn io::Write,
) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_field("PMID")?;
    table.write_record(labels.names().iter())?;
    for (document, values) in rows {
        table.write_field(document)?;
        table.write_record(values.iter().map(f64::to_string))?;
    }
    table.flush()
}
