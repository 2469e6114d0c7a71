//! Reads a row that needs no care, several times as fast as the general reader. It reports
//! nothing: a line that it is not sure of goes to that reader.

use super::fields::Separator;
use super::schema::Values;
use super::{Blocks, LineReader, Row, RowSink, TableShape, split_line};
use crate::input::Stop;
use crate::problems::log::{Line, ProblemLog};

const MAX_FIELDS: usize = 8;
/// What they look up must stay in the cache until their turn.
const FORESEEN_ROWS: usize = 128;

impl TableShape {
    /// For tables of an id and an answer, in unquoted ASCII.
    #[inline]
    pub(super) fn plain_row<'a>(&self, line: &'a [u8]) -> Option<Values<'a>> {
        let separator = match self.separator {
            _ if self.schema.required != 2 || !line.first()?.is_ascii_alphanumeric() => {
                return None;
            }
            Separator::Byte(byte) => byte,
            Separator::Blanks => b' ',
        };
        let text = str::from_utf8(line).ok()?;
        let (mut fields, mut count, mut start) = ([""; MAX_FIELDS], 0, 0);
        for (at, &byte) in line.iter().enumerate() {
            let is_inner_space = || {
                byte == b' '
                    && at > start
                    && line.get(at + 1).is_some_and(|&next| next != separator)
            };
            if byte == separator {
                *fields.get_mut(count)? = Some(&text[start..at]).filter(|it| !it.is_empty())?;
                (count, start) = (count + 1, at + 1);
            } else if !(b'('..=b'~').contains(&byte) && !is_inner_space() {
                return None;
            }
        }
        *fields.get_mut(count)? = &text[start..];
        let (fields, values) = (&fields[..=count], self.pick(&fields[..=count]));
        // A header that is repeated has no digit for an id, or is the file's own.
        let is_row = !values[1].is_empty()
            && values[0].bytes().any(|it| it.is_ascii_digit())
            && self.names.first().is_none_or(|it| it != fields[0])
            && !fields
                .get(self.width..)
                .is_some_and(self.schema.hides_a_row);
        is_row.then_some(values)
    }
}

/// Tells `foresee` the ids of a table's next few rows, and then gives those to `sink`.
pub(super) struct Foreseeing<'a> {
    pub sink: &'a mut dyn RowSink,
    pub foresee: &'a dyn Fn(&[&str]),
}

impl RowSink for Foreseeing<'_> {
    fn row(&mut self, row: &Row<'_>, log: &mut ProblemLog) -> Result<(), Stop> {
        self.sink.row(row, log)
    }

    fn table(
        &mut self,
        shape: &TableShape,
        blocks: &mut Blocks<'_>,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let (mut reader, mut block, mut number) =
            (LineReader::new(shape), Vec::new(), blocks.lines_skipped());
        while blocks.next(&mut block)? {
            let mut rest = block.as_slice();
            while !rest.is_empty() {
                let mut lines = Vec::with_capacity(FORESEEN_ROWS);
                while !rest.is_empty() && lines.len() < FORESEEN_ROWS {
                    let text;
                    ((text, rest), number) = (split_line(rest), number + 1);
                    lines.push((Line { number, text }, shape.plain_row(text)));
                }
                (self.foresee)(&Vec::from_iter(
                    lines
                        .iter()
                        .filter_map(|(_, values)| Some(values.as_ref()?[0])),
                ));
                for (line, values) in lines {
                    match values {
                        Some(values) => self.row(
                            &Row {
                                line,
                                values,
                                named: !shape.names.is_empty(),
                            },
                            log,
                        )?,
                        None => reader.read(line, log, |row, log| self.row(row, log))?,
                    }
                }
                log.check_error_limit()?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::fields::{is_blank, is_comment, split};
    use super::super::trec::RUN;
    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn a_plain_row_has_the_values_that_the_general_reader_finds(line in "[a1][a1]?([ ,\t][a1 .'\"é#]{0,3}){1,4}", separator in prop::sample::select(b" ,\t".to_vec())) {
            let shape = TableShape::usual(RUN, separator);
            if let Some(values) = shape.plain_row(line.as_bytes()) {
                prop_assert!(!is_blank(&line) && !is_comment(&line));
                prop_assert_eq!(values, shape.pick(&split(&line, shape.separator).values));
            }
        }
    }
}
