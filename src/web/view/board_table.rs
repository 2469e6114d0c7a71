//! A board as a table that sorts by any column. It sorts the disclosed numbers, so the order
//! tells nothing that the cells do not.

use std::cmp::Ordering;

use askama::Template;
use askama::filters::HtmlSafe;

use super::Page;
use super::scores::percent;
use crate::domain::choice::Choice;
use crate::domain::disclosure::MeasureView;
use crate::domain::ranking::{Standing, Statistic};
use crate::service::results::boards::{Board, Row};

#[derive(Template)]
#[template(path = "parts/board.html")]
pub struct BoardTable<'a> {
    page: &'a Page,
    caption: String,
    headings: Vec<Heading>,
    lines: Vec<Line<'a>>,
}

impl HtmlSafe for BoardTable<'_> {}

struct Heading {
    title: String,
    class: &'static str,
    link: String,
    /// The value of `aria-sort`, on the column that is sorted by.
    sorted: Option<&'static str>,
}

struct Line<'a> {
    row: &'a Row,
    value: String,
    bar: String,
    numbers: Vec<String>,
}

type Number = Box<dyn Fn(&MeasureView) -> Option<f64>>;

/// A column of scores besides the one that ranks the board.
struct Column {
    key: String,
    title: String,
    number: Number,
}

impl<'a> BoardTable<'a> {
    pub fn new(page: &'a Page, board: &'a Board, caption: impl Into<String>) -> Self {
        let columns = columns(board, !page.query("types").is_empty());
        let mut specs = vec![
            ("rank", "Rank", "rank", false),
            ("team", "Team", "", false),
            ("value", board.rules.rank_by.title(), "number", true),
        ];
        specs.extend(
            columns
                .iter()
                .map(|column| (column.key.as_str(), column.title.as_str(), "number", true)),
        );
        specs.extend([
            ("runs", "Runs", "number", true),
            ("time", "Uploaded", "", true),
        ]);
        let (sort, .., high_first) = *specs
            .iter()
            .find(|spec| spec.0 == page.query("sort"))
            .unwrap_or(&specs[0]);
        let descending = match page.query("order") {
            "asc" => false,
            "desc" => true,
            _ => high_first,
        };

        let number = |row: &Row, column: &Column| board.measure(row).and_then(&column.number);
        let compare = |(a_line, a): &(usize, &Row), (b_line, b): &(usize, &Row)| match sort {
            "team" => a.team.to_lowercase().cmp(&b.team.to_lowercase()),
            "value" => a.value.total_cmp(&b.value),
            "runs" => a.runs.cmp(&b.runs),
            "time" => a.received_at.cmp(&b.received_at),
            key => match columns.iter().find(|column| column.key == key) {
                Some(column) => number(a, column)
                    .partial_cmp(&number(b, column))
                    .unwrap_or(Ordering::Equal),
                None => a_line.cmp(b_line),
            },
        };
        let mut rows: Vec<_> = board.rows.iter().enumerate().collect();
        rows.sort_by(|a, b| {
            if descending {
                compare(b, a)
            } else {
                compare(a, b)
            }
        });

        let written = |value: f64| page.decimal(&value, &board.lens.decimals);
        let lines = rows.into_iter().map(|(_, row)| Line {
            row,
            value: written(row.value),
            bar: percent(row.value),
            numbers: columns
                .iter()
                .map(|column| number(row, column).map(written).unwrap_or_default())
                .collect(),
        });
        let headings = specs.iter().map(|&(key, title, class, high_first)| {
            let next_descending = if key == sort { !descending } else { high_first };
            Heading {
                title: title.to_owned(),
                class,
                link: page.query_with(&[
                    ("sort", key),
                    ("order", if next_descending { "desc" } else { "asc" }),
                ]),
                sorted: (key == sort).then_some(if descending {
                    "descending"
                } else {
                    "ascending"
                }),
            }
        });
        Self {
            page,
            caption: caption.into(),
            headings: headings.collect(),
            lines: lines.collect(),
        }
    }
}

fn columns(board: &Board, by_type: bool) -> Vec<Column> {
    let Some(first) = board.rows.first().and_then(|row| board.measure(row)) else {
        return Vec::new();
    };
    let statistics: [(Statistic, Number); 4] = [
        (Statistic::Value, Box::new(|measure| Some(measure.value))),
        (
            Statistic::Precision,
            Box::new(|measure| Some(measure.micro?.precision)),
        ),
        (
            Statistic::Recall,
            Box::new(|measure| Some(measure.micro?.recall)),
        ),
        (
            Statistic::MacroF1,
            Box::new(|measure| Some(measure.macro_average?.f1)),
        ),
    ];
    let shown = statistics
        .into_iter()
        .filter(|(statistic, number)| *statistic != board.rules.rank_by && number(first).is_some());
    let overall = shown.map(|(statistic, number)| Column {
        key: format!("all.{statistic}"),
        title: statistic.title().into(),
        number,
    });
    let per_type = first.labels.keys().filter(|_| by_type).map(|label| {
        let own = label.clone();
        Column {
            key: format!("type.{label}"),
            title: label.clone(),
            number: Box::new(move |measure| Some(measure.labels.get(&own)?.f1)),
        }
    });
    overall.chain(per_type).collect()
}
