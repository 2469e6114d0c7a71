//! Titles and abstracts character for character, since offsets count them. Other readers trim
//! and unquote as they please.

use std::io;

use crate::formats::fields::{Separator, split};
use crate::formats::{Blocks, LineReader, Row, RowSink, TableShape, read_rows, tables};
use crate::index::DocumentId;
use crate::input::{ReadOptions, Source, Stop, decode_line};
use crate::problems::log::{Line, ProblemLog};

/// Gives `take` each wanted document's title and abstract, joined by a space.
pub(crate) fn read_prose(
    source: &Source,
    options: &ReadOptions,
    wanted: &dyn Fn(&DocumentId<'_>) -> bool,
    take: &mut dyn FnMut(DocumentId<'static>, String),
) -> io::Result<()> {
    read_rows(source, tables::TEXTS, options, &mut Prose { wanted, take }).map(drop)
}

struct Prose<'a> {
    wanted: &'a dyn Fn(&DocumentId<'_>) -> bool,
    take: &'a mut dyn FnMut(DocumentId<'static>, String),
}

/// A row that may go on in the next line.
struct Held {
    id: DocumentId<'static>,
    lines: String,
    /// For a row that is not separated like the others.
    as_read: String,
}

impl Prose<'_> {
    fn id(&self, row: &Row<'_>) -> Option<DocumentId<'static>> {
        let id = DocumentId::parse(row.values[0]).filter(self.wanted);
        id.map(DocumentId::into_owned)
    }

    fn release(&mut self, held: Option<Held>, shape: &TableShape) {
        if let Some(Held { id, lines, as_read }) = held {
            let text = Some(verbatim(&lines, shape)).filter(|text| !text.is_empty());
            (self.take)(id, text.unwrap_or(as_read));
        }
    }
}

impl RowSink for Prose<'_> {
    fn row(&mut self, row: &Row<'_>, _: &mut ProblemLog) -> Result<(), Stop> {
        if let Some(id) = self.id(row) {
            (self.take)(id, joined([row.values[1], row.values[2]]));
        }
        Ok(())
    }

    fn table(
        &mut self,
        shape: &TableShape,
        blocks: &mut Blocks<'_>,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let mut reader = LineReader::new(shape);
        let mut held = None;
        blocks.each_line(|line @ Line { text, .. }| {
            let mut goes_on = reader.is_in_prose();
            reader.read(line, log, |row, _| {
                goes_on = false;
                self.release(held.take(), shape);
                held = self.id(row).map(|id| Held {
                    id,
                    lines: decode_line(text).into_owned(),
                    as_read: joined([row.values[1], row.values[2]]),
                });
                Ok(())
            })?;
            if let Some(held) = held.as_mut().filter(|_| goes_on) {
                held.lines.push('\n');
                held.lines += &decode_line(text);
            }
            Ok(())
        })?;
        self.release(held, shape);
        Ok(())
    }
}

/// Corpus files have no quoting, so quotes around a whole title are part of it unless the row
/// shows that a CSV writer put them there.
fn verbatim(row: &str, shape: &TableShape) -> String {
    let unquoted = split(row, shape.separator).values;
    let raw: Vec<_> = row.splitn(unquoted.len() + 1, '\t').collect();
    let [_, title, body, ..] = shape.pick(&raw);
    let is_wrapped =
        |field: &str| field.len() > 1 && field.starts_with('"') && field.ends_with('"');
    let is_escaped =
        |field: &str| is_wrapped(field) && (field.contains("\"\"") || field.contains('\n'));
    let is_raw = shape.separator == Separator::Byte(b'\t')
        && raw.len() == unquoted.len()
        && !(is_escaped(title) || is_escaped(body) || is_wrapped(body) && is_wrapped(title));
    if is_raw {
        return joined([title, body]);
    }
    let [_, title, body, ..] = shape.pick(&unquoted);
    joined([title, body]).replace("\"\"", "\"")
}

fn joined(parts: [&str; 2]) -> String {
    match parts {
        [only, ""] | ["", only] => only.to_owned(),
        parts => parts.join(" "),
    }
}
