//! A board as a table that sorts by any column. It sorts the disclosed numbers, so the order
//! tells nothing that the cells do not.

use std::cmp::Ordering;

use askama::Template;
use askama::filters::HtmlSafe;

use super::Page;
use super::scores::{percent, range};
use crate::domain::disclosure::MeasureView;
use crate::domain::ranking::{Standing, Statistic};
use crate::scoring::in_order;
use crate::service::results::boards::{Board, Row};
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

type Number = Box<dyn Fn(&MeasureView) -> Option<f64>>;

/// A column of scores besides the one that ranks the board.
struct Column {
    key: String,
    title: String,
    measure: String,
    number: Number,
    is_aspect: bool,
}

impl<'a> BoardTable<'a> {
    pub fn new(page: &'a Page, board: &'a Board, caption: impl Into<String>) -> Self {
        let columns = columns(board, !page.query("types").is_empty());
        let name = board.measure_name();
        let ranked_by = match board.rows.first().and_then(|row| board.measure(row)) {
            Some(first) if first.info(name).is_aspect() || first.coefficient.is_some() => {
                measure_heading(name, first)
            }
            Some(first) => board.rules.rank_by.title_in(&first.info(name)).to_owned(),
            None => String::new(),
        };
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

        let number =
            |row: &Row, column: &Column| row.measures.get(&column.measure).and_then(&column.number);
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
                    let interval = row
                        .measures
                        .get(&column.measure)
                        .and_then(|it| it.main.interval);
                    let interval = interval.filter(|_| column.is_aspect);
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
            has_groups: lines.items.iter().any(|line| !line.row.groups.is_empty()),
            own_page,
            lines,
        }
    }
}

fn measure_heading(name: &str, measure: &MeasureView) -> String {
    measure.info(name).title + measure.coefficient.map_or("", |_| "\u{a0}ρ")
}

fn columns(board: &Board, by_type: bool) -> Vec<Column> {
    let Some(first) = board.rows.first().and_then(|row| board.measure(row)) else {
        return Vec::new();
    };
    let statistics: [(Statistic, Number); 4] = [
        (
            Statistic::Value,
            Box::new(|measure| Some(measure.main.value)),
        ),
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
    let ranking = board.measure_name();
    // As claim_f1 has claim_recall.
    let has_own_measure = |rate: &str| {
        let name = ranking
            .strip_suffix("f1")
            .map(|stem| format!("{stem}{rate}"));
        name.is_some_and(|name| board.other_measures().contains(&&name))
    };
    let repeats_a_column = |statistic| match statistic {
        Statistic::MacroF1 => first.labels.is_empty(),
        Statistic::Precision => has_own_measure("precision"),
        Statistic::Recall => has_own_measure("recall"),
        Statistic::Value => false,
    };
    let shown = statistics.into_iter().filter(|(statistic, number)| {
        *statistic != board.rules.rank_by
            && number(first).is_some()
            && !repeats_a_column(*statistic)
    });
    let overall = shown.map(|(statistic, number)| Column {
        key: format!("all.{statistic}"),
        title: statistic.title_in(&first.info(ranking)).into(),
        measure: ranking.into(),
        number,
        is_aspect: false,
    });
    let others = board
        .other_measures()
        .into_iter()
        .filter_map(|name| board.rows[0].measures.get_key_value(name));
    let others = others.map(|(name, measure)| Column {
        key: format!("measure.{name}"),
        title: measure_heading(name, measure),
        is_aspect: measure.info(name).is_aspect(),
        measure: name.clone(),
        number: Box::new(|measure| Some(measure.main.value)),
    });
    let labels = if by_type {
        board.labels()
    } else {
        Default::default()
    };
    let per_type = labels.into_iter().map(|label| {
        let own = label.clone();
        Column {
            key: format!("type.{label}"),
            title: label.clone(),
            measure: ranking.into(),
            number: Box::new(move |measure| measure.of_label(&own)),
            is_aspect: false,
        }
    });
    overall.chain(others).chain(per_type).collect()
}
