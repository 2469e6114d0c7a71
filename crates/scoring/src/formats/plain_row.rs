//! Reads a row that needs no care, several times as fast as the general reader. It reports
//! nothing: a line that it is not sure of goes to that reader.

use super::TableShape;
use super::fields::Separator;
use super::schema::Values;

const MAX_FIELDS: usize = 8;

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
