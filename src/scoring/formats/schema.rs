//! What a kind of file holds, whatever format it comes in.

use crate::scoring::log::Line;
use crate::scoring::wording::quoted;

const MOST_COLUMNS: usize = 6;
/// The position of an optional column that is not there.
const ABSENT: usize = usize::MAX;

/// A value for each column of a schema, trimmed and unquoted. Empty where there is none.
pub(super) type Values<'a> = [&'a str; MOST_COLUMNS];

/// A row with a value in every required column.
pub(in crate::scoring) struct Row<'a> {
    pub line: Line<'a>,
    pub values: Values<'a>,
}

#[derive(Debug)]
pub(in crate::scoring) struct Schema {
    /// What the rows are, in the plural.
    pub noun: &'static str,
    /// The names of each column, in the order of a file with no header. The first is the proper
    /// one; all are lower case without punctuation.
    pub columns: &'static [&'static [&'static str]],
    /// How many columns come first that every row must have. It needs one of any others.
    pub required: usize,
    /// Whether values are plausible, which tells rows from titles and one layout from another.
    pub fits: fn(&Values<'_>) -> bool,
    /// Whether the fields after a row's last column are another row that lost its line break.
    pub hides_a_row: fn(&[&str]) -> bool,
    /// Whether rows end in prose, which may go on over several lines when it is quoted.
    pub has_prose: bool,
}

/// Why a list of names is not a header.
pub(super) enum Unnamed {
    Missing(&'static str),
    /// Says which names compete.
    Ambiguous(String),
}

impl Schema {
    /// Where each column stands among the names of a header or the keys of an object.
    pub(super) fn positions<S: AsRef<str>>(&self, names: &[S]) -> Result<Vec<usize>, Unnamed> {
        let keys: Vec<_> = names.iter().map(|name| key(name.as_ref())).collect();
        let named = |wanted: &[&str]| -> Vec<usize> {
            (0..keys.len())
                .filter(|&position| wanted.contains(&keys[position].as_str()))
                .collect()
        };
        let mut candidates = Vec::new();
        for (column, names) in self.columns.iter().enumerate() {
            // A bare `id` is often a row number, so it is the document only as a last resort.
            let last_resort: &[&str] = if column == 0 { &["id"] } else { &[] };
            let found = [&names[..1], names, last_resort]
                .into_iter()
                .map(named)
                .find(|found| !found.is_empty());
            let absent = (column >= self.required).then(|| vec![ABSENT]);
            candidates.push(found.or(absent).ok_or(Unnamed::Missing(names[0]))?);
        }
        match candidates
            .iter()
            .zip(self.columns)
            .find(|(found, _)| found.len() > 1)
        {
            Some((found, column)) => {
                let [a, b] = [found[0], found[1]].map(|position| quoted(names[position].as_ref()));
                Err(Unnamed::Ambiguous(format!(
                    "{a} and {b} could both be {}",
                    column[0]
                )))
            }
            None => Ok(candidates.iter().map(|found| found[0]).collect()),
        }
    }

    /// Whether these values are the columns' own names, as where files with headers were joined.
    pub(super) fn is_header(&self, values: &Values<'_>) -> bool {
        values[0].starts_with(char::is_alphabetic)
            && self
                .columns
                .iter()
                .zip(values)
                .all(|(names, value)| value.is_empty() || names.contains(&key(value).as_str()))
    }

    /// The first column that needs a value and has none.
    pub(super) fn first_gap(&self, values: &Values<'_>) -> Option<&'static str> {
        let (required, optional) = values[..self.columns.len()].split_at(self.required);
        let none_of_the_others =
            !optional.is_empty() && optional.iter().all(|value| value.is_empty());
        let gap = required.iter().position(|value| value.is_empty());
        gap.or(none_of_the_others.then_some(self.required))
            .map(|column| self.columns[column][0])
    }

    pub(super) fn column_list(&self) -> String {
        self.columns
            .iter()
            .map(|names| names[0])
            .collect::<Vec<_>>()
            .join(", ")
    }
}

pub(super) fn key(name: &str) -> String {
    name.chars()
        .take(64)
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}
