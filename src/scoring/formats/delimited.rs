//! Tables with a row on each line: TSV, CSV and their relatives.

use std::io::Read;

use super::fields::{SEPARATORS, is_blank, is_comment, plain_text, split};
use super::layout::{is_numbering, survey};
use super::schema::Values;
use super::{Blocks, Layout, Row, RowSink, Schema, split_line};
use crate::scoring::input::Stop;
use crate::scoring::log::{Kind, Line, Log};
use crate::scoring::{Limits, Severity};

pub(super) static SKIPPED: Kind = Kind {
    severity: Severity::Note,
    code: "skipped-lines",
    message: "Skipped {lines} as a title, a comment or a header.",
    fix: "Nothing to do, unless one of them was meant as a row.",
};

pub(super) static MISSING_COLUMN: Kind = Kind {
    severity: Severity::Error,
    code: "missing-column",
    message: "Found {rows} with a missing column: {details}.",
    fix: "Give every row a value in each column, and start any other line with #.",
};

pub(super) static JOINED_ROWS: Kind = Kind {
    severity: Severity::Error,
    code: "joined-rows",
    message: "Found {lines} holding more than one row.",
    fix: "Put each row on a line, or in a list, of its own. Joining files that do not end in a line break causes this.",
};

pub(super) fn read(
    text: &mut dyn Read,
    schema: &'static Schema,
    limits: Limits,
    sink: &mut dyn RowSink,
    log: &mut Log,
) -> Result<(), Stop> {
    let mut blocks = Blocks::new(text, limits);
    let mut first = Vec::new();
    blocks.next(&mut first)?;
    let survey = survey(&first, schema)?;
    if let Some(flaw) = survey.flaw {
        return Err(flaw.into());
    }
    let mut rest = first.as_slice();
    for index in 0..survey.preamble {
        let text;
        (text, rest) = split_line(rest);
        if survey.header != Some(index) && !is_blank(&plain_text(text)) {
            log.add(
                &SKIPPED,
                Line {
                    number: index as u64 + 1,
                    text,
                },
            );
        }
    }
    blocks.put_back(&first, survey.preamble);
    sink.table(&survey.layout, &mut blocks, log)
}

/// Reads any line of a table.
pub(in crate::scoring) struct LineReader<'a> {
    layout: &'a Layout,
    /// Whether the last row's prose has a quote still open.
    in_prose: bool,
}

impl<'a> LineReader<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        Self {
            layout,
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
        log: &mut Log,
        take: impl FnOnce(&Row<'_>, &mut Log) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (layout, schema) = (self.layout, self.layout.schema);
        let text = plain_text(line.text);
        if self.in_prose && !layout.resembles_a_row(&text) && !self.fits(&text) {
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
        let mut fields = split(&text, layout.separator);
        self.in_prose = schema.has_prose && fields.open_quote;
        if let Some(gap) = schema.first_gap(&layout.pick(&fields.values)) {
            let Some(resplit) = self.separated_otherwise(&text, &fields.values) else {
                let lacking = || layout.lacking(&fields.values).unwrap_or(gap);
                log.add_with(&MISSING_COLUMN, line, || format!("no {}", lacking()));
                return Ok(());
            };
            fields.values = resplit;
        }
        let values = layout.pick(&fields.values);
        if schema.is_header(&values) || (schema.required > 1 && is_numbering(&fields.values)) {
            log.add(&SKIPPED, line);
        } else if fields
            .values
            .get(layout.width..)
            .is_some_and(schema.hides_a_row)
        {
            log.add(&JOINED_ROWS, line);
        } else {
            let named = layout.named;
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
        self.is_complete(&self.layout.pick(&split(text, self.layout.separator).values))
    }

    fn is_complete(&self, values: &Values<'_>) -> bool {
        self.layout.schema.first_gap(values).is_none() && (self.layout.schema.fits)(values)
    }

    /// A row typed in with spaces, or one that a spreadsheet kept in a single quoted cell.
    fn separated_otherwise<'t>(&self, text: &'t str, fields: &[&'t str]) -> Option<Vec<&'t str>> {
        let text = if fields[1..].iter().all(|field| field.is_empty()) {
            fields[0]
        } else {
            text
        };
        // Too short for a value in each column: a file of such lines would be slow to reject.
        if text.len() < 2 * self.layout.schema.required - 1 {
            return None;
        }
        let mut splits = SEPARATORS
            .into_iter()
            .map(|separator| split(text, separator).values);
        let fields = splits.find(|fields| self.is_complete(&self.layout.pick(fields)))?;
        (!self.layout.schema.has_prose || self.layout.resembles_a_row(text)).then_some(fields)
    }
}
