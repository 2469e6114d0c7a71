//! Streams the sheets of an xlsx workbook as tab-separated lines, one for each row.

use std::io;
use std::io::{BufRead, BufReader, Read, SeekFrom, Write};

use calamine::{Cell, DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use quick_xml::events::Event;

use crate::human_bytes;
use crate::input::archives::{Budget, VisitMember, Zip};
use crate::input::streams::Allowance;
use crate::input::{Stop, damaged, refuse};
use crate::problems::{Code, Problem};

/// Excel's own bounds.
const ROWS: u32 = 1 << 20;
const COLUMNS: u32 = 1 << 14;
/// Calamine streams sheets, but holds the other parts that it reads in memory.
const SHARED_TEXT_BYTES: u64 = 50_000_000;
const SETTINGS_BYTES: u64 = 4_000_000;
const CELL_BYTES: u64 = 1_000_000;
/// Pictures are not checked as XML, but a sheet could pose as one.
const PICTURE_BYTES: u64 = 50_000_000;
const SLACK_BYTES: u64 = 200_000;

pub(super) fn each_sheet(
    mut zip: Zip<'_>,
    budget: &Budget<'_>,
    visit: &mut VisitMember<'_>,
) -> Result<(), Stop> {
    check_parts(&mut zip, budget)?;
    let file = zip.into_inner();
    // Each part is read once, unless many sheets name the same part to multiply the work.
    let size = file.seek(SeekFrom::End(0))?;
    let reading = Allowance::new(
        size.saturating_mul(3) + SLACK_BYTES,
        damaged(&"its sheets repeat one another"),
    );
    let mut workbook = Xlsx::new(reading.meter(file)).map_err(unreadable)?;
    budget.spend_entries(workbook.sheets_metadata().len() as u64)?;
    let text = budget.second_allowance();
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet {
            continue;
        }
        if sheet.visible != SheetVisible::Visible {
            // Its cells are not read, but it must be named among the files that were ignored.
            visit(
                &format!("{} (a hidden sheet)", sheet.name),
                &mut "hidden".as_bytes(),
            )?;
            continue;
        }
        let mut cells = workbook
            .worksheet_cells_reader(&sheet.name)
            .map_err(unreadable)?;
        let lines = Lines {
            next_cell: || cells.next_cell(),
            row: 0,
            column: 0,
            pending: io::Cursor::default(),
        };
        visit(&sheet.name, &mut text.meter(lines))?;
    }
    Ok(())
}

/// Unpacks every part once, so that sizes are known to be true before calamine trusts them.
fn check_parts(zip: &mut Zip<'_>, budget: &Budget<'_>) -> Result<(), Stop> {
    for index in 0..zip.len() {
        let part = zip.by_index(index)?;
        let name = String::from_utf8_lossy(part.name_raw()).to_lowercase();
        let most = if name.ends_with("sharedstrings.xml") {
            SHARED_TEXT_BYTES
        } else if ["styles.xml", "workbook.xml", "theme1.xml", ".rels"]
            .iter()
            .any(|end| name.ends_with(end))
        {
            SETTINGS_BYTES
        } else if name.contains("/media/") {
            PICTURE_BYTES
        } else {
            u64::MAX
        };
        let size = Allowance::new(
            most,
            too_large("shared text, formatting or picture data", most),
        );
        size.covers(part.size())?;
        let mut bytes = size.meter(budget.unpacked.meter(part));
        if name.contains("/media/") {
            io::copy(&mut bytes, &mut io::sink())?;
        } else {
            check_cells(&mut bytes)?;
        }
    }
    Ok(())
}

/// Bounds every piece of XML that a reader has to hold at once: a tag, a text or a whole cell.
fn check_cells(part: &mut dyn Read) -> Result<(), Stop> {
    let piece = Allowance::new(CELL_BYTES, too_large("text in one cell", CELL_BYTES));
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(piece.meter(&mut *part)));
    let mut buffer = Vec::new();
    let (mut depth, mut cell_depth) = (0_u32, None);
    loop {
        match xml.read_event_into(&mut buffer) {
            Ok(Event::Start(tag)) => {
                depth += 1;
                if cell_depth.is_none() && matches!(tag.local_name().as_ref(), "c" | "si") {
                    cell_depth = Some(depth);
                }
            }
            Ok(Event::End(_)) => {
                cell_depth.take_if(|opened| *opened == depth);
                depth = depth.saturating_sub(1);
            }
            Ok(Event::Eof) => return Ok(()),
            Ok(_) => {}
            Err(quick_xml::Error::Io(error)) => {
                return Err(std::sync::Arc::into_inner(error)
                    .map_or_else(|| damaged(&"unreadable part").into(), Stop::from));
            }
            // Printer settings and the like are not XML. They are small.
            Err(_) => {
                io::copy(&mut xml.into_inner(), &mut io::sink())?;
                return Ok(());
            }
        }
        buffer.clear();
        // Real parts nest a few levels deep, and each open tag is remembered.
        if cell_depth.is_none() && depth < 16 {
            piece.reset(CELL_BYTES);
        }
    }
}

fn too_large(what: &str, limit: u64) -> Problem {
    Problem::error(
        Code::WorkbookTooLarge,
        format!(
            "The workbook holds more {what} than the limit of {}.",
            human_bytes(limit)
        ),
        "Save the sheet as TSV or CSV.",
    )
}

fn unreadable(error: XlsxError) -> io::Error {
    match error {
        XlsxError::Io(error) => error,
        error => refuse(damaged(&error)),
    }
}

struct Lines<F> {
    next_cell: F,
    row: u32,
    column: u32,
    pending: io::Cursor<Vec<u8>>,
}

impl<'a, F: FnMut() -> Result<Option<Cell<DataRef<'a>>>, XlsxError>> Lines<F> {
    /// Writes the next cell that has a value. Empty rows stay, so that line numbers are row numbers.
    fn advance(&mut self) -> io::Result<()> {
        let out = self.pending.get_mut();
        while let Some(cell) = (self.next_cell)().map_err(unreadable)? {
            let (row, column) = cell.get_position();
            if matches!(cell.get_value(), DataRef::Empty) {
                continue;
            }
            if row >= ROWS || column >= COLUMNS || (row, column) < (self.row, self.column) {
                return Err(refuse(damaged(&"a cell of the workbook is out of place")));
            }
            if row > self.row {
                out.resize(out.len() + (row - self.row) as usize, b'\n');
                self.column = 0;
            }
            out.resize(out.len() + (column - self.column) as usize, b'\t');
            (self.row, self.column) = (row, column);
            write_value(cell.get_value(), out)?;
            if out.len() >= 1 << 16 {
                return Ok(());
            }
        }
        self.row = u32::MAX;
        Ok(())
    }
}

impl<'a, F: FnMut() -> Result<Option<Cell<DataRef<'a>>>, XlsxError>> Read for Lines<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.pending.fill_buf()?.is_empty() && self.row != u32::MAX {
            self.pending.get_mut().clear();
            self.pending.set_position(0);
            self.advance()?;
        }
        self.pending.read(buffer)
    }
}

fn write_value(value: &DataRef<'_>, out: &mut Vec<u8>) -> io::Result<()> {
    let text = match value {
        DataRef::SharedString(text) => *text,
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text,
        DataRef::Int(number) => return write!(out, "{number}"),
        DataRef::Float(number) => return write!(out, "{number}"),
        DataRef::DateTime(date) => return write!(out, "{}", date.as_f64()),
        DataRef::Bool(truth) => return write!(out, "{truth}"),
        DataRef::Error(error) => return write!(out, "{error}"),
        DataRef::Empty => "",
    };
    out.extend(text.bytes().map(|byte| {
        if matches!(byte, b'\t' | b'\n' | b'\r') {
            b' '
        } else {
            byte
        }
    }));
    Ok(())
}
