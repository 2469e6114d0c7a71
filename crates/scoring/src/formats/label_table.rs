//! Works out from its first lines how a table of labels is laid out.

use crate::formats::fields::{SEPARATORS, Separator, filled, is_comment, plain_text, trim};
use crate::formats::header::ambiguous;
use crate::formats::label_columns::{Columns, Shape, find};
use crate::formats::schema::Unnamed;
use crate::formats::survey::{Sampled, is_numbering, is_pmid};
use crate::index::{Labels, whole_number};
use crate::input::Stop;
use crate::layout::Purpose;
use crate::problems::wording::listed;
use crate::problems::{Code, Problem};

/// The most words of a label that are put together again in a header with spaces for tabs.
const LABEL_WORDS: usize = 5;

pub(super) struct Table {
    pub separator: Separator,
    pub columns: Columns,
    /// How many fields come before the named ones: R has no name for its row names.
    pub shift: usize,
    pub width: usize,
    /// Its line and its text.
    pub header: Option<(u64, String)>,
    pub names: Vec<String>,
    /// Lines before this one are titles.
    pub first_row: u64,
    /// Whether there are other columns, whose quoted text may go on over several lines.
    pub has_prose: bool,
}

impl Table {
    /// None if there are no rows.
    pub fn survey(
        lines: &[Sampled<'_>],
        labels: &Labels,
        purpose: Purpose,
    ) -> Result<Option<Self>, Stop> {
        let mut flaw = None;
        for (position, line) in lines.iter().enumerate() {
            let rows = &lines[position + 1..];
            for separator in SEPARATORS {
                match Self::headed(line, rows, separator, labels, purpose) {
                    Ok(Some(table)) => return Ok(Some(table.including(&lines[..position]))),
                    Ok(None) => {}
                    Err(problem) => flaw = flaw.or(Some(problem)),
                }
            }
            if let Some(table) = Self::bare(line, labels) {
                return flaw.map_or(Ok(Some(table.including(&lines[..position]))), Err);
            }
        }
        let first = lines.iter().find(|line| !is_comment(&line.text));
        let unreadable = first.map(|line| {
            let message =
                "The table has no header, and its rows are not an id and a value for each label.";
            header_problem(message.to_owned(), line, labels)
        });
        flaw.or(unreadable).map_or(Ok(None), Err)
    }

    /// Whether a line inside quotes is rather the next row.
    pub fn starts_a_row(&self, line: &[u8]) -> bool {
        let text = plain_text(line);
        let fields = filled(&text, self.separator);
        let document = fields.get(self.shift + self.columns.document);
        fields.len() == self.width && document.is_some_and(|id| whole_number(id).is_some())
    }

    fn headed(
        line: &Sampled<'_>,
        rows: &[Sampled<'_>],
        separator: Separator,
        labels: &Labels,
        purpose: Purpose,
    ) -> Result<Option<Self>, Stop> {
        let words = filled(line.text.trim_start_matches('#'), separator);
        let names = match separator {
            Separator::Blanks => rejoined(&words, labels),
            _ => words.iter().map(|&word| word.to_owned()).collect(),
        };
        let rows = || {
            rows.iter()
                .filter(|row| !is_comment(&row.text))
                .map(|row| filled(&row.text, separator))
        };
        let has_rows_of =
            |width| rows().filter(|row| row.len() == width).count() * 2 > rows().count();
        let columns = match Columns::named(&names, labels, purpose) {
            Ok(columns) => columns,
            Err(flaw) => {
                let is_header = names.len() > 1
                    && !is_comment(&line.text)
                    && !is_numbering(&words)
                    && !words
                        .iter()
                        .any(|word| whole_number(word).is_some() || is_pmid(word))
                    && has_rows_of(names.len());
                return match flaw {
                    _ if !is_header => Ok(None),
                    Unnamed::Ambiguous(why) => Err(ambiguous(&why, line).into()),
                    Unnamed::Missing(what) => Err(header_problem(
                        format!("The header has no column for {what}."),
                        line,
                        labels,
                    )),
                };
            }
        };
        // "PMIDs and labels" names both columns, but is a title.
        if separator == Separator::Blanks && !columns.is_wide() && !has_rows_of(names.len()) {
            return Ok(None);
        }
        // A further value at the end of each row must not shift the others.
        let follows_row_name = |row: Vec<&str>| {
            let [first, second] = [0, 1].map(|at| row.get(at).and_then(|cell| whole_number(cell)));
            first.is_some() && (columns.document > 0 || second.is_some_and(|id| id > 1))
        };
        let shift = usize::from(has_rows_of(names.len() + 1) && rows().any(follows_row_name));
        let used = match &columns.labels {
            Shape::Wide(positions) => positions.len() + 1,
            Shape::Listed(..) => 2,
        };
        let number = line.index as u64 + 1;
        Ok(Some(Self {
            separator,
            columns,
            shift,
            width: names.len() + shift,
            header: Some((number, trim(&line.text).to_owned())),
            first_row: number + 1,
            has_prose: names.len() > used,
            names,
        }))
    }

    fn bare(line: &Sampled<'_>, labels: &Labels) -> Option<Self> {
        SEPARATORS.into_iter().find_map(|separator| {
            let cells = filled(&line.text, separator);
            let shift = cells.iter().take_while(|cell| cell.is_empty()).count();
            let columns = Columns::positional(&cells[shift..], labels)?;
            (!is_comment(&line.text) && !is_numbering(&cells)).then_some(Self {
                separator,
                columns,
                shift,
                width: cells.len(),
                header: None,
                names: Vec::new(),
                first_row: line.index as u64 + 1,
                has_prose: false,
            })
        })
    }

    /// A line `above` that starts with an id is a damaged row, which must not pass for a title.
    fn including(self, above: &[Sampled<'_>]) -> Self {
        let is_row = |line: &&Sampled<'_>| {
            let cells = filled(&line.text, self.separator);
            let is_number = |cell: &&str| whole_number(cell).is_some() || is_pmid(cell);
            !is_numbering(&cells)
                && cells.iter().any(is_number)
                && (cells.len() > 1 || self.header.is_none())
        };
        let first_row = above
            .iter()
            .find(is_row)
            .map_or(self.first_row, |line| line.index as u64 + 1);
        Self { first_row, ..self }
    }
}

fn header_problem(message: String, line: &Sampled<'_>, labels: &Labels) -> Stop {
    let fix = format!(
        "Start the table with the names pmid, {}.",
        listed(labels.names())
    );
    let problem = Problem::error(Code::MissingColumn, message, fix);
    problem.at(line.index as u64 + 1, &line.text).into()
}

/// Puts labels such as `Case Report` together again.
fn rejoined(mut words: &[&str], labels: &Labels) -> Vec<String> {
    let mut names = Vec::new();
    while !words.is_empty() {
        let mut lengths = (2..=words.len().min(LABEL_WORDS)).rev();
        let length = lengths.find(|&length| find(labels, &words[..length].join(" ")).is_some());
        let name;
        (name, words) = words.split_at(length.unwrap_or(1));
        names.push(name.join(" "));
    }
    names
}
