//! What a kind of file holds, whatever format it comes in.

use crate::problems::log::Line;
use crate::problems::wording::quoted;

const MAX_COLUMNS: usize = 6;
/// The position of an optional column that is not there.
const ABSENT: usize = usize::MAX;

/// What marks a name as that of a system's output, the longest first.
pub(super) const PREDICTION_WORDS: [&str; 5] =
    ["predictions", "prediction", "predicted", "preds", "pred"];

/// A value for each column of a schema, trimmed and unquoted. Empty where there is none.
pub(super) type Values<'a> = [&'a str; MAX_COLUMNS];

/// A row with a value in every required column.
pub(crate) struct Row<'a> {
    pub line: Line<'a>,
    pub values: Values<'a>,
    /// Whether the columns were found by name, and not by their order.
    pub named: bool,
}

#[derive(Debug)]
pub(crate) struct Schema {
    /// What the rows are, in the plural.
    pub noun: &'static str,
    /// The names of each column, in the order of a file with no header. The first is the proper
    /// one; all are lower case without punctuation.
    pub columns: &'static [&'static [&'static str]],
    /// How many columns come first that every row must have. If that is only the id, it also
    /// needs one of any others.
    pub required: usize,
    /// Whether values are plausible, which tells rows from titles and one layout from another.
    pub fits: fn(&Values<'_>) -> bool,
    /// Whether the fields after a row's last column are another row that lost its line break.
    pub hides_a_row: fn(&[&str]) -> bool,
    /// Whether rows end in prose, which may go on over several lines when it is quoted.
    pub has_prose: bool,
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
    Missing(&'static str),
    /// Says which names compete.
    Ambiguous(String),
}

impl Schema {
    /// A plain table. `columns` has the names of each column, all of which are required.
    pub const fn new(
        noun: &'static str,
        columns: &'static [&'static [&'static str]],
        fits: fn(&Values<'_>) -> bool,
    ) -> Self {
        Self {
            noun,
            columns,
            required: columns.len(),
            fits,
            hides_a_row: |rest| rest.iter().filter(|it| !it.is_empty()).count() > 1,
            has_prose: false,
            other_orders: &[],
        }
    }
    /// Where each column stands among the names of a header or the keys of an object.
    pub(super) fn positions<S: AsRef<str>>(&self, names: &[S]) -> Result<Vec<usize>, Unnamed> {
        let candidates = self.candidates(names);
        if let Some(column) = self.first_unnamed(&candidates) {
            return Err(Unnamed::Missing(column));
        }
        if let Some(why) = self.rivals(names, &candidates) {
            return Err(Unnamed::Ambiguous(why));
        }
        let first = |found: &Vec<usize>| found.first().copied().unwrap_or(ABSENT);
        Ok(candidates.iter().map(first).collect())
    }

    /// The names that could be each column. The proper name wins over any other, except one that
    /// says that it is a prediction: beside that, it may well hold the gold.
    pub(super) fn candidates<S: AsRef<str>>(&self, names: &[S]) -> Vec<Vec<usize>> {
        let keys: Vec<_> = names.iter().map(|name| key(name.as_ref())).collect();
        let predicts: Vec<_> = keys.iter().map(|key| self.predicted_column(key)).collect();
        let candidates = self.columns.iter().enumerate().map(|(column, names)| {
            let tests: [&dyn Fn(&str) -> bool; 5] = [
                &|key| key == names[0],
                &|key| names.contains(&key),
                &|key| names.contains(&"pmid") && key.ends_with("pmid"),
                &|key| names.contains(&"pmid") && key == "doi",
                // A bare `id` is often a row number, so it is the document only as a last resort.
                &|key| column == 0 && key == "id",
            ];
            let best = tests
                .into_iter()
                .find(|test| keys.iter().any(|key| test(key)));
            let is_candidate = |&position: &usize| {
                best.is_some_and(|test| test(&keys[position])) || predicts[position] == Some(column)
            };
            (0..keys.len()).filter(is_candidate).collect()
        });
        candidates.collect()
    }

    pub(super) fn first_unnamed(&self, candidates: &[Vec<usize>]) -> Option<&'static str> {
        let column = candidates[..self.required].iter().position(Vec::is_empty)?;
        Some(self.columns[column][0])
    }

    /// Says which names compete, if any do.
    pub(super) fn rivals<S: AsRef<str>>(
        &self,
        names: &[S],
        candidates: &[Vec<usize>],
    ) -> Option<String> {
        let mut columns = candidates.iter().zip(self.columns);
        let (found, column) = columns.find(|(found, _)| found.len() > 1)?;
        let [a, b] = [found[0], found[1]].map(|position| quoted(names[position].as_ref()));
        Some(format!("{a} and {b} could both be {}", column[0]))
    }

    /// The column of which a name such as `pred_type` or `y_pred` says that it is the prediction.
    fn predicted_column(&self, key: &str) -> Option<usize> {
        const NO_LABELS: [&str; 8] = [
            "score",
            "prob",
            "conf",
            "logit",
            "rank",
            "time",
            "correct",
            "predicate",
        ];
        let word = PREDICTION_WORDS
            .iter()
            .find(|word| key.starts_with(*word) || key.ends_with(*word))?;
        let rest = key.replacen(word, "", 1);
        let column_named = |name: &str| self.columns.iter().position(|names| names.contains(&name));
        let is_label = !NO_LABELS.iter().any(|word| key.contains(word));
        column_named(&rest).or_else(|| column_named("prediction").filter(|_| is_label))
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
        let none_of_the_others = self.required == 1
            && !optional.is_empty()
            && optional.iter().all(|value| value.is_empty());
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
