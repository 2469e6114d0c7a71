//! Tables with a row on each line: TSV, CSV and their relatives.

use std::io::Read;

use crate::formats::fields::{SEPARATORS, filled, is_blank, is_comment, plain_text, split};
use crate::formats::schema::Values;
use crate::formats::survey::{is_numbering, sample, survey};
use crate::formats::table_rows::{Joining, TableRows};
use crate::formats::{Blocks, Row, RowSink, Schema, TableShape};
use crate::input::{Limits, Stop};
use crate::problems::catalogue::tables::{JOINED_ROWS, MISSING_COLUMN, SKIPPED};
use crate::problems::log::{Line, ProblemLog};

pub(super) fn read(
    text: &mut dyn Read,
    schema: Schema,
    limits: Limits,
    sink: &mut dyn RowSink,
    log: &mut ProblemLog,
) -> Result<(), Stop> {
    let mut blocks = Blocks::new(text, limits);
    let head = blocks.peek()?;
    let survey = survey(&head, schema)?;
    if let Some(flaw) = survey.flaw {
        return Err(flaw.into());
    }
    blocks.skip_preamble(survey.preamble, survey.header, log)?;
    let TableShape {
        separator,
        positions,
        names,
        width,
        ..
    } = &survey.shape;
    let widest = sample(&head)
        .iter()
        .map(|line| filled(&line.text, *separator).len())
        .max();
    log.describe(separator.format(), || {
        schema.sources(
            positions,
            names,
            if names.is_empty() {
                widest.unwrap_or(0)
            } else {
                *width
            },
        )
    });
    if schema.has_prose || !survey.shape.has_unread_column() || !head.contains(&b'"') {
        return sink.table(&survey.shape, &mut blocks, log);
    }
    // A column that is not read, such as a post's text, may have line breaks between its quotes.
    let starts_row = |line: &[u8]| separator.is_whole_raw_row(line, *width);
    let joining = Joining::of_cells(*separator, limits, &starts_row);
    let mut rows = TableRows::new(&mut blocks, joining);
    let mut reader = LineReader::new(&survey.shape);
    while let Some((line, _)) = rows.next()? {
        reader.read(line, log, |row, log| sink.row(row, log))?;
        log.check_error_limit()?;
    }
    sink.flush(log)
}

/// Reads any line of a table.
pub(crate) struct LineReader<'a> {
    shape: &'a TableShape,
    /// Whether the last row's prose has a quote still open.
    in_prose: bool,
}

impl<'a> LineReader<'a> {
    pub fn new(shape: &'a TableShape) -> Self {
        Self {
            shape,
            in_prose: false,
        }
    }

    pub(super) fn is_in_prose(&self) -> bool {
        self.in_prose
    }

    /// Calls `take` if the line is a row, and logs it if it should have been one.
    pub fn read(
        &mut self,
        line: Line<'_>,
        log: &mut ProblemLog,
        take: impl FnOnce(&Row<'_>, &mut ProblemLog) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (shape, schema) = (self.shape, &self.shape.schema);
        if let Some(values) = shape.plain_row(line.text) {
            return take(
                &Row {
                    line,
                    values,
                    named: !shape.names.is_empty(),
                },
                log,
            );
        }
        let text = plain_text(line.text);
        if self.in_prose && !shape.resembles_a_row(&text) && !self.fits(&text) {
            self.in_prose = text.matches('"').count().is_multiple_of(2);
            return Ok(());
        }
        if is_blank(&text) {
            return Ok(());
        }
        if is_comment(&text) {
            log.add(&SKIPPED, line);
            return Ok(());
        }
        let mut fields = split(&text, shape.separator);
        self.in_prose = schema.has_prose && fields.open_quote;
        if let Some(gap) = schema.first_gap(&shape.pick(&fields.values)) {
            let Some(resplit) = self.separated_otherwise(&text, &fields.values) else {
                let lacking = || shape.lacking(&fields.values).unwrap_or(shape.name_of(gap));
                log.add_with(&MISSING_COLUMN, line, || format!("no {}", lacking()));
                return Ok(());
            };
            fields.values = resplit;
        }
        let values = shape.pick(&fields.values);
        if schema.is_header(&values)
            || fields.values == shape.names
            || (schema.required > 2 && is_numbering(&fields.values))
        {
            log.add(&SKIPPED, line);
        } else if fields
            .values
            .get(shape.width..)
            .is_some_and(schema.hides_a_row)
        {
            log.add(&JOINED_ROWS, line);
        } else {
            let named = !shape.names.is_empty();
            take(
                &Row {
                    line,
                    values,
                    named,
                },
                log,
            )?;
        }
        Ok(())
    }

    fn fits(&self, text: &str) -> bool {
        self.is_complete(&self.shape.pick(&split(text, self.shape.separator).values))
    }

    fn is_complete(&self, values: &Values<'_>) -> bool {
        self.shape.schema.first_gap(values).is_none() && (self.shape.schema.fits)(values)
    }

    /// A row typed in with spaces, or one that a spreadsheet kept in a single quoted cell.
    fn separated_otherwise<'t>(&self, text: &'t str, fields: &[&'t str]) -> Option<Vec<&'t str>> {
        let text = if fields[1..].iter().all(|field| field.is_empty()) {
            fields[0]
        } else {
            text
        };
        // Too short for a value in each column: a file of such lines would be slow to reject.
        if text.len() < 2 * self.shape.schema.required - 1 {
            return None;
        }
        let mut splits = SEPARATORS
            .into_iter()
            .map(|separator| split(text, separator).values);
        let fields = splits.find(|fields| self.is_complete(&self.shape.pick(fields)))?;
        (!self.shape.schema.has_prose || self.shape.resembles_a_row(text)).then_some(fields)
    }
}
