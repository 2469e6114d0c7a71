//! A board as a table that sorts by any column. It sorts the disclosed numbers, so the order
//! tells nothing that the cells do not.

use std::cmp::Ordering;

use askama::Template;
use askama::filters::HtmlSafe;

use super::Page;
use super::scores::{percent, range};
use crate::domain::columns::Column;
use crate::domain::ranking::Standing;
use crate::scoring::in_order;
use crate::service::results::boards::{Board, Row};
use crate::service::results::citing::result_path;
use crate::service::{Paged, Paging};

#[derive(Template)]
#[template(path = "parts/board.html")]
pub struct BoardTable<'a> {
    page: &'a Page,
    caption: String,
    headings: Vec<Heading>,
    lines: Paged<Line<'a>>,
    has_intervals: bool,
    has_groups: bool,
    /// Says which labels have no column.
    labels_note: Option<String>,
    own_page: Option<String>,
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
    /// On the board of an edition.
    permanent_link: Option<String>,
    value: String,
    interval: Option<Whisker>,
    /// Each with its interval, if it is an aspect's.
    numbers: Vec<(String, Option<String>)>,
}

/// An interval in words, and as percentages of the stretch that the page's intervals cover.
struct Whisker {
    text: String,
    low: String,
    value: String,
    high: String,
}

const ROWS_PER_PAGE: u32 = 100;

/// The rows that a page shows of a board.
pub struct BoardPaging<T> {
    pub rows: Paged<T>,
    /// A link to the page that has the viewer's team, if this one does not.
    pub own_page: Option<String>,
}

impl<T> BoardPaging<T> {
    pub fn new(page: &Page, rows: Vec<T>, is_own: impl Fn(&T) -> bool) -> Self {
        let pages = (rows.len() as u32).div_ceil(ROWS_PER_PAGE).max(1);
        let paging = Paging {
            page: page.query("page").parse().unwrap_or(1).clamp(1, pages),
            per_page: ROWS_PER_PAGE,
        };
        let own_page = (rows.iter().position(is_own))
            .map(|position| position as u32 / ROWS_PER_PAGE + 1)
            .filter(|&own| own != paging.page);
        Self {
            rows: paging.cut(rows),
            own_page: own_page.map(|number| page.query_with(&[("page", &number.to_string())])),
        }
    }
}

type Number = Box<dyn Fn(&Row) -> Option<f64>>;

/// A column of scores besides the one that ranks the board.
struct SideColumn {
    key: String,
    title: String,
    number: Number,
    /// The name of the aspect that it shows, whose interval goes under each score.
    aspect: Option<String>,
}

impl<'a> BoardTable<'a> {
    pub fn new(page: &'a Page, board: &'a Board, caption: impl Into<String>) -> Self {
        let mut figures = board.columns().into_iter();
        let ranked_by = figures
            .next()
            .map(|it| heading(board, &it))
            .unwrap_or_default();
        let labels = (!page.query("types").is_empty()).then(|| board.main_labels());
        let of_labels = labels.iter().flat_map(|it| &it.shown);
        let columns: Vec<_> = (figures.map(|it| SideColumn::of_figure(board, it)))
            .chain(of_labels.map(|label| SideColumn::of_label(board, label)))
            .collect();
        let mut specs = vec![
            ("rank", "Rank", "rank", false),
            ("team", "Team", "", false),
            ("value", ranked_by.as_str(), "number", true),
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

        let number = |row: &Row, column: &SideColumn| (column.number)(row);
        let compare = |(a_line, a): &(usize, &Row), (b_line, b): &(usize, &Row)| match sort {
            "team" => a.team.to_lowercase().cmp(&b.team.to_lowercase()),
            "value" => in_order(a.value).total_cmp(&in_order(b.value)),
            "runs" => a.runs.cmp(&b.runs),
            "time" => a.received_at.cmp(&b.received_at),
            key => match columns.iter().find(|column| column.key == key) {
                Some(column) => (number(a, column).map(in_order))
                    .partial_cmp(&number(b, column).map(in_order))
                    .unwrap_or(Ordering::Equal),
                None => a_line.cmp(b_line),
            },
        };
        let mut rows: Vec<_> = board.rows.iter().map(|row| &**row).enumerate().collect();
        rows.sort_by(|a, b| {
            if descending {
                compare(b, a)
            } else {
                compare(a, b)
            }
        });

        let BoardPaging { rows, own_page } = BoardPaging::new(page, rows, |(_, row)| row.own);

        let intervals = || rows.items.iter().filter_map(|(_, row)| row.interval);
        let least = intervals().map(|it| it.low).fold(f64::INFINITY, f64::min);
        let most = intervals()
            .map(|it| it.high)
            .fold(f64::NEG_INFINITY, f64::max);
        let has_intervals = intervals().next().is_some();
        let position = |value: f64| {
            percent(if most > least {
                (value - least) / (most - least)
            } else {
                0.5
            })
        };
        let written = |value: f64| page.decimal(&value, &board.visibility.decimals);
        let lines = rows.map(|(_, row)| Line {
            row,
            permanent_link: (board.edition.as_ref())
                .filter(|it| it.published_at.is_some())
                .map(|it| result_path(row.counted, it.number)),
            value: written(row.value),
            interval: row.interval.map(|it| Whisker {
                text: range(it, board.visibility.decimals),
                low: position(it.low),
                value: position(row.value),
                high: position(it.high),
            }),
            numbers: columns
                .iter()
                .map(|column| {
                    let aspect = column.aspect.as_ref().and_then(|it| row.measures.get(it));
                    let interval = aspect.and_then(|it| it.main.interval);
                    (
                        number(row, column).map(written).unwrap_or_default(),
                        interval.map(|it| range(it, board.visibility.decimals)),
                    )
                })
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
                    ("page", ""),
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
            has_intervals,
            labels_note: labels.and_then(|it| it.note()),
            has_groups: lines.items.iter().any(|line| !line.row.groups.is_empty()),
            own_page,
            lines,
        }
    }
}

fn heading(board: &Board, column: &Column) -> String {
    let coefficient = board.rows[0].measures[&column.measure].coefficient;
    column.title.clone() + coefficient.map_or("", |_| "\u{a0}ρ")
}

impl SideColumn {
    fn of_figure(board: &Board, column: Column) -> Self {
        let name = &column.measure;
        let is_aspect = board.rows[0].measures[name].info(name).is_aspect();
        Self {
            key: match name == board.measure_name() {
                true => format!("all.{}", column.statistic),
                false => format!("measure.{name}"),
            },
            title: heading(board, &column),
            aspect: is_aspect.then(|| name.clone()),
            number: Box::new(move |row| column.value(&row.measures)),
        }
    }

    fn of_label(board: &Board, label: &str) -> Self {
        let (measure, own) = (board.labelled_measure().to_owned(), label.to_owned());
        Self {
            key: format!("type.{label}"),
            title: label.to_owned(),
            aspect: None,
            number: Box::new(move |row| row.measures.get(&measure)?.of_label(&own)),
        }
    }
}
