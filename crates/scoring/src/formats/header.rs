//! Reads a table's header, or says what is wrong with it.

use foldhash::HashSet;

use crate::formats::fields::{SEPARATORS, Separator, filled, is_comment, split};
use crate::formats::schema::Unnamed;
use crate::formats::survey::{MAX_ROWS, Sampled, TITLE_BYTES, is_pmid};
use crate::formats::{Schema, TableShape};
use crate::index::whole_number;
use crate::input::Stop;
use crate::problems::{Code, Problem};

pub(super) fn names_columns(line: &str, shape: &TableShape) -> bool {
    !matches!(
        shape.schema.positions(&split(line, shape.separator).values),
        Err(Unnamed::Missing(_))
    )
}

/// The ways in which a line can be read as a header.
pub(super) fn header_shapes(
    line: &Sampled<'_>,
    rows: &[Sampled<'_>],
    schema: Schema,
) -> Result<Vec<TableShape>, Stop> {
    let mut shapes = Vec::new();
    for separator in SEPARATORS {
        let names = split(line.text.trim_start_matches('#'), separator).values;
        // `PMIDs: 12488248` names a column, but taking it for a header would lose the id.
        let holds_an_id = schema.columns.len() == 1 && names.iter().any(|name| is_pmid(name));
        if holds_an_id || (separator == Separator::Blanks && line.text.len() > TITLE_BYTES) {
            continue;
        }
        match schema.positions(&names) {
            Ok(positions) => {
                shapes.extend(shifts(rows, separator, names.len()).iter().map(|&shift| {
                    TableShape {
                        schema,
                        separator,
                        positions: positions
                            .iter()
                            .map(|position| position.saturating_add(shift))
                            .collect(),
                        names: std::iter::repeat_n("", shift)
                            .chain(names.iter().copied())
                            .map(str::to_owned)
                            .collect(),
                        width: names.len() + shift,
                    }
                }))
            }
            Err(Unnamed::Ambiguous(why))
                if separator != Separator::Blanks && !is_comment(&line.text) =>
            {
                return Err(ambiguous(&why, line).into());
            }
            Err(_) => {}
        }
    }
    Ok(shapes)
}

/// How many fields may come before the named ones, the likeliest first. R names every column but
/// that of the row names.
fn shifts(rows: &[Sampled<'_>], separator: Separator, names: usize) -> &'static [usize] {
    let rows: Vec<_> = rows
        .iter()
        .map(|row| filled(&row.text, separator))
        .collect();
    let wider = || rows.iter().filter(|fields| fields.len() > names);
    let row_names =
        wider().filter_map(|fields| whole_number(fields[0]).filter(|&number| number < MAX_ROWS));
    if wider().count() * 2 <= rows.len() {
        &[0]
    } else if row_names.collect::<HashSet<_>>().len() == wider().count() {
        &[1, 0]
    } else {
        &[0, 1]
    }
}

/// For a table in which no line names every column. A line `above` the rows that names some is
/// passed over as a title only if the rows fit `shape` and it does not contradict that.
pub(super) fn header_flaw(
    above: &[Sampled<'_>],
    rows: &[Sampled<'_>],
    shape: &TableShape,
    rows_fit: bool,
) -> Option<Problem> {
    let schema = shape.schema;
    let width = |fields: &[&str]| fields.iter().rposition(|field| !field.is_empty());
    let row_width = width(&split(&rows.first()?.text, shape.separator).values)?;
    above.iter().find_map(|line| {
        let names = split(line.text.trim_start_matches('#'), shape.separator).values;
        let shift = row_width.checked_sub(width(&names).filter(|&width| width > 0)?)?;
        let candidates = schema.candidates(&names);
        if shift > 1 || candidates.iter().all(Vec::is_empty) {
            return None;
        }
        if let Some(why) = schema.rivals(&names, &candidates) {
            return Some(ambiguous(&why, line));
        }
        let agrees = |shift: usize| {
            let mut columns = candidates.iter().zip(&shape.positions);
            columns.all(|(found, &position)| found.iter().all(|at| at + shift == position))
        };
        let column = schema.first_unnamed(&candidates)?;
        // A comment may describe the columns in any words.
        let is_contradicted = !(agrees(0) || agrees(shift) || is_comment(&line.text));
        (!rows_fit || is_contradicted).then(|| {
            let fix = format!("Name the columns exactly so: {}.", schema.column_list());
            Problem::error(
                Code::MissingColumn,
                format!("The header names no {column} column."),
                fix,
            )
            .at(line.index as u64 + 1, &line.text)
        })
    })
}

/// For rows that are as wide as they should be only because of a further column.
pub(super) fn lacking_column(rows: &[Sampled<'_>], shape: &TableShape) -> Option<Problem> {
    let lacking = |row: &Sampled<'_>| {
        let fields = split(&row.text, shape.separator).values;
        shape
            .lacking(&fields)
            .filter(|_| fields.len() >= shape.schema.required)
    };
    let first = rows.first()?;
    let column =
        lacking(first).filter(|&column| rows.iter().all(|row| lacking(row) == Some(column)))?;
    let fix = format!("Give each row the columns {}.", shape.schema.column_list());
    let problem = Problem::error(
        Code::MissingColumn,
        format!("The rows have no {column} column."),
        fix,
    );
    Some(problem.at(first.index as u64 + 1, &first.text))
}

pub(super) fn ambiguous(why: &str, header: &Sampled<'_>) -> Problem {
    Problem::error(
        Code::AmbiguousColumn,
        format!("In the header, {why}."),
        "Remove the column that should not be read, or give it another name. A copy of the gold can be named gold.",
    )
    .at(header.index as u64 + 1, &header.text)
}
