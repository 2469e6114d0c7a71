//! From text to rows. A [`Schema`] says what a kind of file holds; it can then come as a
//! delimited table, a sheet or JSON, in any packaging.

pub(crate) mod annotated;
mod blocks;

pub(crate) mod cells;
mod choose;
mod delimited;
mod fields;
mod header;
mod items;
mod json;
mod json_alike;
mod json_frames;
mod json_nested;
mod json_records;
mod json_row;
mod json_scan;
mod json_split;
mod json_template;
mod json_value;
mod label_columns;
pub(crate) mod label_rows;
mod label_table;
mod names;
pub(crate) mod numbers;
mod objects;
mod parallel;
mod plain_row;
mod prose;
pub(crate) mod queries;
mod query_table;
pub(crate) mod records;
mod repetition;
mod schema;
mod skipped_files;
mod survey;
mod table_rows;
pub(crate) mod tables;
pub(crate) mod trec;
pub(crate) mod vectors;
mod write;

pub(crate) use blocks::{Blocks, split_line};
pub(crate) use choose::{holds, holds_any, is_plausible, read_rows};
pub(crate) use delimited::LineReader;
pub(crate) use items::{Cells, Fields, names_answers, read_fields};
pub(crate) use json_alike::AlikeRecords;
pub(crate) use json_value::Json;
pub(crate) use names::{Column, names_the_gold};
pub(crate) use objects::{Objects, id_in};
pub(crate) use parallel::map_blocks;
pub(crate) use prose::read_prose;
pub(crate) use schema::{OtherOrder, RawRow, Row, Schema};
pub(crate) use skipped_files::SkippedFiles;
pub(crate) use survey::TableShape;
pub(crate) use write::{json_array, json_lines, pretty_json};

use crate::input::Stop;
use crate::problems::log::ProblemLog;

/// Takes the rows of a file, in order.
pub(crate) trait RowSink {
    fn row(&mut self, row: &Row<'_>, log: &mut ProblemLog) -> Result<(), Stop>;

    /// Takes the next rows before they are decoded and checked. A sink does so only where it is
    /// sure that [`Self::row`] would get the same values.
    fn raw_rows(
        &mut self,
        _rows: &mut AlikeRecords<'_>,
        _log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        Ok(())
    }

    /// Follows the last [`Self::row`] of a JSON file, for a sink that works in batches.
    fn flush(&mut self, _log: &mut ProblemLog) -> Result<(), Stop> {
        Ok(())
    }

    /// Reads a delimited table. A sink that can do so faster overrides this.
    fn table(
        &mut self,
        shape: &TableShape,
        blocks: &mut Blocks<'_>,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let mut reader = LineReader::new(shape);
        blocks.each_line(|line| {
            reader.read(line, log, |row, log| self.row(row, log))?;
            log.check_error_limit()
        })
    }
}

impl<F: FnMut(&Row<'_>, &mut ProblemLog)> RowSink for F {
    fn row(&mut self, row: &Row<'_>, log: &mut ProblemLog) -> Result<(), Stop> {
        self(row, log);
        Ok(())
    }
}

/// A sink whose function can stop the reading.
pub(crate) struct Fallible<F>(pub F);

impl<F: FnMut(&Row<'_>, &mut ProblemLog) -> Result<(), Stop>> RowSink for Fallible<F> {
    fn row(&mut self, row: &Row<'_>, log: &mut ProblemLog) -> Result<(), Stop> {
        self.0(row, log)
    }
}
