//! From text to rows. A [`Schema`] says what a kind of file holds; it can then come as a
//! delimited table, a sheet or JSON, in any packaging.

pub(super) mod annotated;
mod blocks;
mod bystanders;
mod choose;
mod delimited;
mod fields;
mod header;
mod json;
mod json_frames;
mod json_nested;
mod json_records;
mod json_row;
mod json_scan;
mod json_split;
mod json_template;
mod json_value;
mod label_columns;
pub(super) mod label_rows;
mod label_table;
mod layout;
pub(super) mod numbers;
mod objects;
mod parallel;
mod prose;
pub(super) mod queries;
mod query_table;
mod runs;
mod schema;
pub(super) mod tables;

pub(super) use blocks::{Blocks, split_line};
pub(super) use choose::{holds, holds_any, is_plausible, read_rows};
pub(super) use delimited::LineReader;
pub(super) use json_value::Json;
pub(super) use layout::Layout;
pub(super) use objects::{Objects, id_in};
pub(super) use parallel::map_blocks;
pub(super) use prose::read_prose;
pub(crate) use runs::{extract_run, list_runs};
pub(super) use schema::{Row, Schema};

use super::input::Stop;
use super::log::{Line, Log};

/// Takes the rows of a file, in order.
pub(super) trait RowSink {
    fn row(&mut self, row: &Row<'_>, log: &mut Log) -> Result<(), Stop>;

    /// Follows the last [`Self::row`] of a JSON file, for a sink that works in batches.
    fn flush(&mut self, _log: &mut Log) -> Result<(), Stop> {
        Ok(())
    }

    /// Reads a delimited table. A sink that can do so faster overrides this.
    fn table(
        &mut self,
        layout: &Layout,
        blocks: &mut Blocks<'_>,
        log: &mut Log,
    ) -> Result<(), Stop> {
        let mut reader = LineReader::new(layout);
        let mut number = blocks.lines_skipped();
        let mut block = Vec::new();
        while blocks.next(&mut block)? {
            log.check_patience()?;
            let mut rest = block.as_slice();
            while !rest.is_empty() {
                let text;
                (text, rest) = split_line(rest);
                number += 1;
                reader.read(Line { number, text }, log, |row, log| self.row(row, log))?;
            }
        }
        Ok(())
    }
}

impl<F: FnMut(&Row<'_>, &mut Log)> RowSink for F {
    fn row(&mut self, row: &Row<'_>, log: &mut Log) -> Result<(), Stop> {
        self(row, log);
        Ok(())
    }
}
