//! A table before it has a format, and its Markdown and CSV.

use crate::analysis::figures;
use crate::analysis::spreadsheet::{defused, delimited};
use crate::scoring::{Interval, printable, thousands};

pub(super) struct Table {
    /// Of its files.
    pub name: &'static str,
    pub caption: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// Rows that sum up the others.
    pub footer: Vec<Vec<Cell>>,
    /// It has many columns of scores, whose headings are turned on paper.
    pub is_grid: bool,
}

#[derive(Clone)]
pub(super) enum Cell {
    Empty,
    Text(String),
    Count(u64),
    Score(f64),
    /// A score with decimals of its own.
    Rounded(f64, u8),
    /// The highest score of its column.
    Best(f64),
    Interval(Interval),
    PValue(f64),
}

impl Table {
    pub fn new(name: &'static str, caption: String, columns: &[impl ToString]) -> Self {
        Self {
            name,
            caption,
            columns: columns.iter().map(ToString::to_string).collect(),
            rows: Vec::new(),
            footer: Vec::new(),
            is_grid: false,
        }
    }

    /// Gives the table its rows, and drops the columns that are empty in all of them.
    pub fn with_rows(mut self, rows: Vec<Vec<Cell>>) -> Self {
        self.rows = rows;
        for column in (0..self.columns.len()).rev() {
            if self.cells(column).all(|cell| matches!(cell, Cell::Empty)) {
                self.columns.remove(column);
                let rows = self.rows.iter_mut().chain(&mut self.footer);
                rows.for_each(|row| _ = row.remove(column));
            }
        }
        self
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &Cell> {
        self.rows
            .iter()
            .chain(&self.footer)
            .map(move |row| &row[column])
    }

    pub fn is_text(&self, column: usize) -> bool {
        self.cells(column).any(|cell| matches!(cell, Cell::Text(_)))
    }

    pub fn markdown(&self, decimals: u8) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let cell = |cell: &Cell| match cell {
            Cell::Text(text) => markdown_escaped(text),
            Cell::Best(_) => format!("**{}**", cell.text(decimals)),
            _ => cell.text(decimals),
        };
        let sides = (0..self.columns.len()).map(|at| if self.is_text(at) { ":--" } else { "--:" });
        let mut text = markdown_escaped(&self.caption) + "\n\n";
        text += &line(self.columns.iter().map(|it| markdown_escaped(it)).collect());
        text += &line(sides.map(str::to_owned).collect());
        let rows = self.rows.iter().chain(&self.footer);
        text.extend(rows.map(|row| line(row.iter().map(cell).collect())));
        text
    }

    /// Scores are unrounded, and an interval takes two columns.
    pub fn csv(&self) -> Vec<u8> {
        let is_interval = |at| self.cells(at).any(|cell| matches!(cell, Cell::Interval(_)));
        let doubled: Vec<_> = (0..self.columns.len()).map(is_interval).collect();
        let header = self
            .columns
            .iter()
            .zip(&doubled)
            .flat_map(|(title, doubled)| match doubled {
                true => vec![format!("{title}, low"), format!("{title}, high")],
                false => vec![defused(title)],
            });
        let cells = |(cell, &doubled): (&Cell, &bool)| match cell {
            Cell::Empty => vec![String::new(); 1 + usize::from(doubled)],
            Cell::Text(text) => vec![defused(text)],
            Cell::Count(count) => vec![count.to_string()],
            Cell::Score(value)
            | Cell::Rounded(value, _)
            | Cell::Best(value)
            | Cell::PValue(value) => {
                vec![figures::exact(*value)]
            }
            Cell::Interval(it) => vec![it.low.to_string(), it.high.to_string()],
        };
        let rows = self.rows.iter().chain(&self.footer);
        let rows = rows.map(|row| row.iter().zip(&doubled).flat_map(cells).collect());
        delimited([header.collect()].into_iter().chain(rows), b',')
    }
}

impl Cell {
    pub fn of_text(text: &str) -> Self {
        match text.trim() {
            "" => Self::Empty,
            text => Self::Text(text.to_owned()),
        }
    }

    pub fn of_score(score: Option<f64>) -> Self {
        score.map_or(Self::Empty, Self::Score)
    }

    pub fn text(&self, decimals: u8) -> String {
        let score = |value| figures::score(value, decimals);
        match self {
            Self::Empty => String::new(),
            Self::Text(text) => text.clone(),
            Self::Count(count) => thousands(*count),
            Self::Score(value) | Self::Best(value) => score(*value),
            Self::Rounded(value, decimals) => figures::score(*value, *decimals),
            Self::Interval(it) if it.low < 0.0 => figures::range(Some(*it), score),
            Self::Interval(it) => format!("{}–{}", score(it.low), score(it.high)),
            Self::PValue(p) => figures::p_value(*p),
        }
    }
}

/// On one line, with nothing that could hide or reorder itself.
pub(super) fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

pub(super) fn markdown_escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in one_line(text).chars() {
        if "\\`*_[]<>|&~$#!@".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
