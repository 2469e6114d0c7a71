//! What a kind of file holds, whatever format it comes in.

use std::ops::Range;

use super::names::{Column, Name, Strength, key};
use crate::layout::Purpose;
use crate::problems::log::Line;
use crate::problems::wording::quoted;

const MAX_COLUMNS: usize = 6;
/// The position of an optional column that is not there.
pub(super) const ABSENT: usize = usize::MAX;

/// A value for each column of a schema, trimmed and unquoted. Empty where there is none.
pub(super) type Values<'a> = [&'a str; MAX_COLUMNS];

/// A row with a value in every required column, or one that [only names its document](Self::is_bare).
pub(crate) struct Row<'a> {
    pub line: Line<'a>,
    pub values: Values<'a>,
    /// Whether the columns were found by name, and not by their order.
    pub named: bool,
}

/// Where each column's value is written.
pub(super) type Places = [Range<usize>; MAX_COLUMNS];

/// A row that is still in its file's buffer.
pub(crate) struct RawRow<'a> {
    pub line: Line<'a>,
    /// The row, and whatever has been read after it.
    pub bytes: &'a [u8],
    pub places: &'a Places,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Schema {
    /// What the rows are, in the plural.
    pub noun: &'static str,
    /// In the order of a file with no header. The first is the document.
    pub columns: &'static [Column],
    /// How many columns come first that every row must have. If that is only the id, it also
    /// needs one of any others.
    pub required: usize,
    /// The column that holds the answer, which a bare `prediction` or a lone value stands for.
    pub main: Option<usize>,
    /// Whether each row is one of any number of items, so that a row marked false must not count.
    pub lists_items: bool,
    /// Decides between a column that is named as the gold and one that is named as a prediction.
    pub purpose: Purpose,
    /// Whether values are plausible, which tells rows from titles and one shape from another.
    pub fits: fn(&Values<'_>) -> bool,
    /// Whether the fields after a row's last column are another row that lost its line break.
    pub hides_a_row: fn(&[&str]) -> bool,
    /// Whether rows end in prose, which may go on over several lines when it is quoted.
    pub has_prose: bool,
    /// Whether an object of numbers is one document's scores by item, and not an answer for each id.
    pub scores_by_key: bool,
    /// Other kinds of file that hold the same rows.
    pub other_orders: &'static [OtherOrder],
}

/// Where the columns stand in a table with no header whose fields are as `applies` expects.
#[derive(Debug)]
pub(crate) struct OtherOrder {
    pub positions: &'static [usize],
    pub applies: fn(&[&str]) -> bool,
}

/// Why a list of names is not a header.
pub(super) enum Unnamed {
    /// Says what they lack.
    Missing(String),
    /// Says which names compete.
    Ambiguous(String),
}

impl Row<'_> {
    /// Whether the row says that its document has no item, as an empty list or a placeholder does.
    pub fn is_bare(&self) -> bool {
        self.values[1..].iter().all(|value| value.is_empty())
    }
}

impl Schema {
    /// A plain table of an id, the answer and any other columns, all of which are required.
    pub const fn new(noun: &'static str, columns: &'static [Column]) -> Self {
        Self {
            noun,
            columns,
            required: columns.len(),
            main: if columns.len() > 1 { Some(1) } else { None },
            lists_items: true,
            purpose: Purpose::Run,
            fits: |[document, answer, ..]| !document.is_empty() && !answer.is_empty(),
            hides_a_row: |rest| rest.iter().filter(|it| !it.is_empty()).count() > 1,
            has_prose: false,
            scores_by_key: false,
            other_orders: &[],
        }
    }

    /// For a reader that finds the other values by names of its own.
    pub fn ids_alone(self) -> Self {
        Self {
            columns: &self.columns[..1],
            required: 1,
            main: None,
            other_orders: &[],
            fits: |[id, ..]| !id.is_empty(),
            ..self
        }
    }

    /// Whether a word is a name for the column of ids.
    pub fn names_id(&self, word: &str) -> bool {
        !word.contains(char::is_numeric) && !self.candidates(&[word])[0].is_empty()
    }

    /// Where each column stands among the names of a header or the keys of an object.
    pub(super) fn positions<S: AsRef<str>>(&self, names: &[S]) -> Result<Vec<usize>, Unnamed> {
        let candidates = self.candidates(names);
        if let Some(column) = self.first_unnamed(&candidates) {
            return Err(Unnamed::Missing(column.to_owned()));
        }
        if let Some(why) = self.rivals(names, &candidates) {
            return Err(Unnamed::Ambiguous(why));
        }
        let first = |found: &Vec<usize>| found.first().copied().unwrap_or(ABSENT);
        Ok(candidates.iter().map(first).collect())
    }

    /// The names that could be each column. The best plain name competes with any that is marked
    /// for this side: beside `prediction`, a run's `label` may well hold the gold.
    pub(super) fn candidates<S: AsRef<str>>(&self, names: &[S]) -> Vec<Vec<usize>> {
        let names = Vec::from_iter(names.iter().map(|name| Name::new(name.as_ref())));
        let all = |test: &dyn Fn(&Name) -> bool| {
            Vec::from_iter((0..names.len()).filter(|&at| test(&names[at])))
        };
        let candidates = self.columns.iter().enumerate().map(|(at, column)| {
            let is_id = column.role == "id";
            let tests: [&dyn Fn(&Name) -> bool; 6] = [
                &|name| column.names.first() == Some(&name.key.as_str()),
                &|name| column.is_called(&name.key),
                &|name| is_id && name.key.ends_with("pmid"),
                &|name| is_id && name.key == "doi",
                // A bare `id` is often a row number, so it does not win over `note_id`.
                &|name| {
                    self.is_free(name)
                        && self
                            .column_by_word(name)
                            .map_or(is_id && name.is_a_documents_id(), |own| own == at)
                },
                // Where each row is a document, as in GLUE, its number is its id.
                &|name| is_id && !self.lists_items && ["idx", "index"].contains(&name.key.as_str()),
            ];
            let mut found = tests
                .into_iter()
                .map(all)
                .find(|found| !found.is_empty())
                .unwrap_or_default();
            let is_alone = found.is_empty();
            let marked = |for_this_side: bool| {
                all(&|name| {
                    self.marks(name, at, is_alone)
                        .is_some_and(|side| (side == self.purpose) == for_this_side)
                })
            };
            found.extend(marked(true));
            // Labels are often passed on under their old name, but a reference is never an output.
            if found.is_empty() && !["text", "score"].contains(&column.role) {
                found = marked(false);
            }
            found.sort_unstable();
            found.dedup();
            found
        });
        candidates.collect()
    }

    fn is_free(&self, name: &Name) -> bool {
        !self
            .columns
            .iter()
            .any(|column| column.is_called(&name.key))
    }

    fn column_by_word(&self, name: &Name) -> Option<usize> {
        let describes = name.mark.is_some()
            || name.has_word(&["name", "text", "term", "score", "type", "source", "is"]);
        self.columns.iter().position(|column| {
            (!describes || column.words.contains(&"score")) && name.has_word(column.words)
        })
    }

    /// The side for which a name such as `pred_type` or `y_true` gives this column.
    fn marks(&self, name: &Name, at: usize, is_alone: bool) -> Option<Purpose> {
        let (side, strength) = name.mark.filter(|_| at > 0 && self.is_free(name))?;
        let column = &self.columns[at];
        let is_main = match (side, strength) {
            _ if self.main != Some(at) => false,
            (Purpose::Run, Strength::Sure) => {
                !name.is_about_an_answer()
                    && !self.columns.iter().any(|it| it.is_called(&name.rest))
            }
            (_, Strength::Sure) => name.rest.is_empty(),
            (_, Strength::Loose) => {
                name.rest.is_empty()
                    && (column.role == "label" || (is_alone && column.role == "text"))
            }
            (_, Strength::Weak) => false,
        };
        (is_main || column.is_called(&name.rest)).then_some(side)
    }

    pub(super) fn first_unnamed(&self, candidates: &[Vec<usize>]) -> Option<&'static str> {
        let column = candidates[..self.required].iter().position(Vec::is_empty)?;
        Some(self.columns[column].title)
    }

    /// Says which names compete, if any do.
    pub(super) fn rivals<S: AsRef<str>>(
        &self,
        names: &[S],
        candidates: &[Vec<usize>],
    ) -> Option<String> {
        let (found, column) = candidates
            .iter()
            .zip(self.columns)
            .find(|(found, _)| found.len() > 1)?;
        Some(compete(
            found.iter().map(|&at| names[at].as_ref()),
            column.title,
        ))
    }

    /// Whether these values are the columns' own names, as where files with headers were joined.
    pub(super) fn is_header(&self, values: &Values<'_>) -> bool {
        let is_name = |(column, value): (&Column, &&str)| {
            value.is_empty() || *value == column.title || column.is_called(&key(value))
        };
        values[0].starts_with(char::is_alphabetic) && self.columns.iter().zip(values).all(is_name)
    }

    /// The first column that needs a value and has none.
    pub(super) fn first_gap(&self, values: &Values<'_>) -> Option<usize> {
        let (required, optional) = values[..self.columns.len()].split_at(self.required);
        let none_of_the_others = self.required == 1
            && !optional.is_empty()
            && optional.iter().all(|value| value.is_empty());
        let gap = required.iter().position(|value| value.is_empty());
        gap.or(none_of_the_others.then_some(self.required))
    }

    pub(super) fn column_list(&self) -> String {
        Vec::from_iter(self.columns.iter().map(|column| column.title)).join(", ")
    }

    /// Each role with the name or the place of its column, for a file that has `width` of them.
    pub(super) fn sources<S: AsRef<str>>(
        &self,
        positions: &[usize],
        names: &[S],
        width: usize,
    ) -> Vec<(&'static str, String)> {
        let source = |at: usize| {
            names
                .get(at)
                .map_or(format!("column {}", at + 1), |name| quoted(name.as_ref()))
        };
        let present = self
            .columns
            .iter()
            .zip(positions)
            .filter(|(_, at)| **at < width);
        present
            .map(|(column, &at)| (column.role, source(at)))
            .collect()
    }
}

/// Says that each of these names could be the one for `what`.
pub(super) fn compete<'a>(names: impl Iterator<Item = &'a str>, what: &str) -> String {
    let mut names = Vec::from_iter(names.take(10).map(quoted));
    let (each, last) = (
        if names.len() > 2 { "each" } else { "both" },
        names.pop().unwrap_or_default(),
    );
    format!("{} and {last} could {each} be {what}", names.join(", "))
}
