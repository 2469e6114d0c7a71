//! Works out from a table's first lines how it is separated, where its columns are and where
//! its rows start.

use std::borrow::Cow;

use crate::formats::fields::{SEPARATORS, Separator, is_blank, is_comment, plain_text, split};
use crate::formats::header::{header_flaw, header_shapes, lacking_column, names_columns};
use crate::formats::schema::Values;
use crate::formats::{Schema, split_line};
use crate::index::{DocumentId, EntityId, whole_number};
use crate::input::Stop;
use crate::problems::Problem;

const SAMPLED_LINES: usize = 64;
/// Lines of prose are slow to try in every shape, so fewer of them have to do.
const SAMPLED_BYTES: usize = 16 * 1024;
const MIN_LINES: usize = 8;
/// A title or a header is shorter than this, and an abstract is longer.
pub(super) const TITLE_BYTES: usize = 400;
/// An index column or two, or a table that does not start in a sheet's first column.
const MAX_LEADING_COLUMNS: usize = 3;
/// Row numbers stay below this, and PMIDs above.
pub(super) const MAX_ROWS: u64 = 100_000;

#[derive(Clone, Debug)]
pub(crate) struct TableShape {
    pub(super) schema: Schema,
    pub(super) separator: Separator,
    /// The field that holds each column.
    pub(super) positions: Vec<usize>,
    /// The header's name for each field. Empty if there is no header.
    pub(super) names: Vec<String>,
    /// How many fields are accounted for.
    pub(super) width: usize,
}

/// What the first lines say.
pub(super) struct Survey {
    pub shape: TableShape,
    /// How many lines come before the rows.
    pub preamble: usize,
    /// Which of them is the header, from 0.
    pub header: Option<usize>,
    /// Whether this looks like a table of the schema at all.
    pub is_plausible: bool,
    /// Why its rows cannot be read.
    pub flaw: Option<Problem>,
}

pub(super) struct Sampled<'a> {
    pub index: usize,
    pub text: Cow<'a, str>,
}

impl TableShape {
    pub(super) fn pick<'a>(&self, fields: &[&'a str]) -> Values<'a> {
        let mut values = Values::default();
        for (value, &position) in values.iter_mut().zip(&self.positions) {
            *value = fields.get(position).copied().unwrap_or_default();
        }
        values
    }

    /// The separator, if it is one byte and the columns come first and in their usual order.
    pub fn usual_separator(&self) -> Option<u8> {
        let in_order = self.positions.iter().copied().eq(0..self.positions.len());
        match self.separator {
            Separator::Byte(byte) => in_order.then_some(byte),
            Separator::Blanks => in_order.then_some(b' '),
        }
    }

    pub(super) fn has_unread_column(&self) -> bool {
        let mut names = self.names.iter().enumerate();
        names.any(|(at, name)| !name.is_empty() && !self.positions.contains(&at))
    }

    /// Whether a line that does not fit is a damaged row, which must not pass for a title.
    pub(super) fn resembles_a_row(&self, line: &str) -> bool {
        let fields = split(line, self.separator).values;
        let is_argument = |word: &str| word.contains(':') && EntityId::parse(word).is_some();

        let mut words = line
            .split([' ', '\t', ',', ';', '|', '"'])
            .filter(|word| !word.is_empty());
        !is_numbering(&fields)
            && (matches!(
                DocumentId::parse(self.pick(&fields)[0]),
                Some(DocumentId::Number(_))
            ) || fields
                .iter()
                .filter(|field| EntityId::parse(field).is_some_and(EntityId::is_regular))
                .count()
                > 1
                || words.clone().next().is_some_and(is_pmid)
                || words.any(is_argument)
                || (self.schema.columns.len() == 1
                    && line
                        .rsplit_once([':', '='])
                        .is_some_and(|(_, last)| is_pmid(last.trim()))))
    }

    /// The first or second column, if the fields would fit with that one put back.
    pub(super) fn lacking(&self, fields: &[&str]) -> Option<&str> {
        let own = fields
            .get(self.positions[0])
            .filter(|field| !field.is_empty())?;
        let column = usize::from(matches!(
            DocumentId::parse(own),
            Some(DocumentId::Number(_))
        ));
        let position = *self.positions[..self.schema.required].get(column)?;
        let (before, after) = fields.split_at_checked(position)?;
        let whole = [before, &[["1", "T1"][column]], after].concat();
        (self.schema.required > 1 && (self.schema.fits)(&self.pick(&whole)))
            .then(|| self.name_of(column))
    }

    /// What the file calls a column.
    pub(super) fn name_of(&self, column: usize) -> &str {
        let name = self.names.get(self.positions[column]);
        // Each broken row asks for it.
        name.map_or(self.schema.columns[column].title, |name| {
            &name[..name.floor_char_boundary(TITLE_BYTES)]
        })
    }

    #[cfg(test)]
    pub fn usual(schema: Schema, separator: u8) -> Self {
        let separator = if separator == b' ' {
            Separator::Blanks
        } else {
            Separator::Byte(separator)
        };
        Self::positional(schema, separator, 0)
    }

    fn positional(schema: Schema, separator: Separator, offset: usize) -> Self {
        let width = offset + schema.columns.len();
        Self {
            schema,
            separator,
            positions: (offset..width).collect(),
            names: Vec::new(),
            width,
        }
    }

    fn fits(&self, line: &str) -> bool {
        let fields = split(line, self.separator).values;
        !is_comment(line) && (self.schema.fits)(&self.pick(&fields)) && !is_numbering(&fields)
    }

    /// Any two words would pass for the rest of a row of texts, so there the length must agree.
    fn lacks_only_an_id(&self, line: &str) -> bool {
        let fields = split(line, self.separator).values;
        let mut values = self.pick(&fields);
        values[0] = "1";
        (self.schema.required > 1 || line.len() > TITLE_BYTES)
            && (self.schema.fits)(&values)
            && !is_numbering(&fields)
    }

    fn fitting(&self, lines: &[Sampled<'_>]) -> usize {
        lines.iter().filter(|line| self.fits(&line.text)).count()
    }
}

pub(super) fn survey(head: &[u8], schema: Schema) -> Result<Survey, Stop> {
    let lines = sample(head);
    let rows = lines.iter().filter(|line| !is_comment(&line.text)).count();
    let (mut shape, mut fitting) = best_positional(&lines, schema);
    let first_row = lines
        .iter()
        .position(|line| shape.fits(&line.text) && !names_columns(&line.text, &shape));
    let mut header = None;
    for (position, line) in lines
        .iter()
        .enumerate()
        .take(first_row.unwrap_or(lines.len()))
    {
        let rows = &lines[position + 1..];
        for named in header_shapes(line, rows, schema)? {
            if named.positions == [0] && starts_with_index(rows, &named) {
                continue;
            }
            let fits = named.fitting(rows);
            // A header is believed unless the rows clearly say otherwise.
            let is_better = if header.is_none() {
                // Names such as `arg1` can pass for a row themselves.
                fits * 2 + usize::from(shape.fits(&line.text)) >= fitting
            } else {
                fits > fitting
            };
            if is_better {
                (shape, fitting, header) = (named, fits, Some(position));
            }
        }
    }

    let is_row = |line: &Sampled<'_>| {
        !is_comment(&line.text)
            && (shape.fits(&line.text)
                || shape.resembles_a_row(&line.text)
                || shape.lacks_only_an_id(&line.text))
    };
    // Where ids and classes are small numbers, `0,1` is a row and not pandas' names for the columns.
    let is_small = |line: &Sampled<'_>| {
        split(&line.text, shape.separator)
            .values
            .iter()
            .all(|it| whole_number(it).is_some_and(|it| it < 100))
    };
    let starts_small = schema.required == 2 && lines.iter().take(2).all(is_small);
    let preamble = match (header, lines.iter().position(is_row)) {
        (None, _) if starts_small => 0,
        (None, _) if schema.required == 2 && starts_with_names(&lines, &shape) => {
            lines[0].index + 1
        }
        (Some(header), Some(row)) if row < header => lines[row].index,
        (Some(header), _) => lines[header].index + 1,
        (None, Some(row)) if fitting > 0 => lines[row].index,
        (None, _) => 0,
    };
    let flaw = match header {
        Some(_) => None,
        None => {
            let row = first_row.or_else(|| lines.iter().position(is_row));
            let (above, rows) = lines.split_at(row.unwrap_or(lines.len().min(1)));
            header_flaw(above, rows, &shape, fitting > 0)
                .or_else(|| lacking_column(rows, &shape).filter(|_| fitting == 0))
        }
    };
    // A few notes can pass for a list of ids, so most of such a list has to fit.
    let thirds = if schema.required > 1 || header.is_some() {
        1
    } else {
        2
    };
    let is_plausible =
        (header.is_some() && rows <= 1) || (fitting > 0 && fitting * 3 >= rows * thirds);
    Ok(Survey {
        shape,
        preamble,
        header: header.map(|header| lines[header].index),
        is_plausible,
        flaw,
    })
}

/// Any two words fit an id and an answer, so a header that names neither or only one could pass for a row.
fn starts_with_names(lines: &[Sampled<'_>], shape: &TableShape) -> bool {
    let values = Vec::from_iter(
        lines
            .iter()
            .map(|line| shape.pick(&split(&line.text, shape.separator).values)),
    );
    let has_digit = |row: &Values<'_>| row[0].contains(char::is_numeric);
    matches!(&values[..], [first, rest @ ..] if shape.fits(&lines[0].text) && !has_digit(first)
        && (!shape.schema.candidates(&first[1..2])[1].is_empty() || (rest.len() > 1 && rest.iter().all(has_digit))))
}

pub(super) fn sample(mut head: &[u8]) -> Vec<Sampled<'_>> {
    let mut lines = Vec::new();
    let (mut index, mut uncommented, mut bytes) = (0, 0, 0);
    while !head.is_empty()
        && uncommented < SAMPLED_LINES
        && (uncommented < MIN_LINES || bytes < SAMPLED_BYTES)
    {
        let line;
        (line, head) = split_line(head);
        let text = plain_text(line);
        let is_comment = is_comment(&text);
        // A header may be commented out, but a long comment must not crowd out the rows.
        if !is_blank(&text) && (!is_comment || lines.len() < SAMPLED_LINES) {
            if !is_comment {
                uncommented += 1;
                bytes += line.len();
            }
            lines.push(Sampled { index, text });
        }
        index += 1;
    }
    lines
}

/// The shape without a header that most lines fit, and how many do.
fn best_positional(lines: &[Sampled<'_>], schema: Schema) -> (TableShape, usize) {
    let mut best = (
        TableShape::positional(schema, likeliest_separator(lines), 0),
        0,
    );
    for separator in SEPARATORS {
        for order in schema.other_orders {
            let applies =
                |line: &&Sampled<'_>| (order.applies)(&split(&line.text, separator).values);
            if lines.iter().filter(applies).count() * 2 > lines.len() {
                let shape = TableShape {
                    positions: order.positions.to_vec(),
                    width: order.positions.iter().max().map_or(0, |last| last + 1),
                    ..TableShape::positional(schema, separator, 0)
                };
                let fitting = shape.fitting(lines);
                return (shape, fitting);
            }
        }
        for offset in 0..=MAX_LEADING_COLUMNS {
            let shape = TableShape::positional(schema, separator, offset);
            let fitting = shape.fitting(lines);
            let follows_an_index =
                offset == 1 && best.0.separator == separator && starts_with_index(lines, &shape);
            // The margin keeps a title that happens to fit from deciding.
            if fitting > best.1 + best.1 / 2 || (follows_an_index && fitting * 2 > best.1) {
                best = (shape, fitting);
            }
        }
        if best.1 == lines.len() {
            break;
        }
    }
    best
}

/// For a table that nothing fits, so that its errors at least speak of the right fields.
pub(super) fn likeliest_separator(lines: &[Sampled<'_>]) -> Separator {
    let splits_most = |&separator: &Separator| {
        lines
            .iter()
            .filter(|line| split(&line.text, separator).values.len() > 1)
            .count()
            * 2
            > lines.len()
    };
    SEPARATORS
        .into_iter()
        .find(splits_most)
        .unwrap_or(SEPARATORS[0])
}

/// Whether the first field is a row number and a numeric id follows it. The numbers count up from
/// 0 or 1 or, in a frame that was filtered or shuffled, are all far smaller than the ids.
fn starts_with_index(lines: &[Sampled<'_>], shape: &TableShape) -> bool {
    let rows = lines
        .iter()
        .map(|line| split(&line.text, shape.separator).values);
    let pairs: Vec<_> = rows
        .filter(|fields| !is_numbering(fields))
        .filter_map(|fields| whole_number(fields[0]).zip(whole_number(fields.get(1)?)))
        .collect();
    let counts_up =
        pairs.first().is_some_and(|first| first.0 <= 1) && pairs.is_sorted_by(|a, b| a.0 < b.0);
    counts_up
        || (!pairs.is_empty()
            && pairs
                .iter()
                .all(|&(index, id)| index < MAX_ROWS && id >= MAX_ROWS))
}

pub(super) fn is_pmid(word: &str) -> bool {
    matches!(DocumentId::parse(word), Some(DocumentId::Number(10_000..)))
}

/// The header that pandas (`0 1 2 3`) and R (`V1 V2 V3 V4`) write for unnamed columns.
pub(super) fn is_numbering(fields: &[&str]) -> bool {
    let names = || fields.iter().filter(|field| !field.is_empty());
    let counts = |prefix: &str, from: u64| {
        names()
            .zip(from..)
            .all(|(name, number)| name.strip_prefix(prefix).and_then(whole_number) == Some(number))
    };
    counts("", 0)
        || ["V", "X", "Column", "column_"]
            .iter()
            .any(|prefix| counts(prefix, 1))
}
