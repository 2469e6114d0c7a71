//! A comparison as a fragment, and reports as pages that need no other file and run no script.

use std::fmt::Write;
use std::io;

use askama::Template;

use super::charts::{IntervalBar, Scale, interval_bar};
use super::{Comparison, Contrast, Disagreement, DocumentView, ErrorSummary, figures};
use crate::domain::columns::{Column, columns, figure_title, full_title};
use crate::domain::disclosure::disclose_all;
use crate::domain::labels::{MAX_ROWS, Selection};
use crate::domain::ranking::Statistic;
use crate::scoring::{Interval, Measure, Measures, Outcomes, RateIntervals};

const STYLE: &str = concat!(
    include_str!("../../static/theme.css"),
    include_str!("../../static/layout.css"),
    include_str!("../../static/forms.css"),
    include_str!("../../static/results.css"),
    include_str!("../../static/analysis.css"),
);
const DECIMALS: u8 = 4;
const MAX_DOCUMENTS: usize = 1000;

#[derive(Template)]
#[template(path = "analysis/comparison.html")]
pub(crate) struct ComparisonView<'a> {
    comparison: &'a Comparison,
    /// Of A and B.
    names: [&'a str; 2],
    decimals: u8,
    labels: Selection<(&'a String, &'a Contrast)>,
    disagreement: Option<&'a Disagreement<'a>>,
}

impl<'a> ComparisonView<'a> {
    pub fn new(comparison: &'a Comparison, names: [&'a str; 2], decimals: u8) -> Self {
        Self {
            comparison,
            names,
            decimals,
            labels: Selection::new(&comparison.labels, MAX_ROWS, |_| None),
            disagreement: None,
        }
    }

    /// Adds the numbers of items that only one run gets right.
    pub fn with_counts(self, disagreement: Option<&'a Disagreement<'a>>) -> Self {
        Self {
            disagreement,
            ..self
        }
    }

    fn title(&self) -> String {
        compared_figure(self.comparison)
    }

    fn label_noun(&self) -> String {
        self.comparison.info().label_noun
    }

    /// A, B, the difference, its interval and the p-value.
    fn numbers(&self, contrast: &Contrast) -> [String; 5] {
        contrast.texts(self.decimals)
    }

    fn bar(&self, contrast: &Contrast) -> IntervalBar {
        let all = self.labels.shown.iter().map(|(_, contrast)| contrast);
        let ends = all.flat_map(|it| {
            it.interval
                .map_or([it.difference; 2], |it| [it.low, it.high])
        });
        let reach = ends.map(f64::abs).fold(0.01, f64::max);
        let scale = Scale::around([(-reach, None), (reach, None)]);
        interval_bar(contrast.difference, contrast.interval, &scale)
    }
}

/// What the figure that two runs are compared by is called.
pub(crate) fn compared_figure(comparison: &Comparison) -> String {
    let statistic = comparison.statistic.into();
    figure_title(&comparison.measure, &comparison.info(), statistic)
}

/// What a page is about.
pub(crate) struct Heading<'a> {
    pub title: &'a str,
    pub signature: &'a str,
}

#[derive(Template)]
#[template(path = "analysis/report.html")]
struct Page<'a> {
    heading: &'a Heading<'a>,
    style: String,
    /// Each one's title, value and interval.
    headlines: Vec<(String, (String, String))>,
    measures: Vec<MeasureTable>,
    comparison: Option<ComparisonView<'a>>,
    summary: Option<&'a ErrorSummary>,
    labels: &'a [String],
    items_title: String,
    documents: Option<DocumentView<'a>>,
}

struct MeasureTable {
    title: String,
    /// Says which labels have no row.
    note: Option<String>,
    columns: Vec<String>,
    /// The last figure of each is the main one.
    rows: Vec<MeasureRow>,
}

struct MeasureRow {
    name: String,
    is_total: bool,
    counts: Vec<String>,
    figures: Vec<(f64, Option<Interval>)>,
}

/// A run's scores and, if the measure has items, its errors.
pub(crate) fn run_page(
    heading: &Heading,
    measures: &Measures,
    outcomes: Option<&Outcomes>,
    text: impl Fn(&str) -> io::Result<Option<String>>,
) -> io::Result<String> {
    let summary = outcomes.map(ErrorSummary::new);
    let labels = summary.as_ref().map_or(&[][..], |summary| &summary.labels);
    let labels = &labels[..labels.len().min(MAX_ROWS)];
    let documents = outcomes.map(|it| DocumentView::at_once(it, labels, MAX_DOCUMENTS, text));
    let page = Page {
        heading,
        style: STYLE.to_owned()
            + &summary
                .as_ref()
                .map_or_else(String::new, |it| filters(it, labels.len())),
        headlines: headlines(measures),
        measures: measures
            .iter()
            .map(|(name, it)| MeasureTable::new(name, it))
            .collect(),
        comparison: None,
        summary: summary.as_ref(),
        labels,
        items_title: outcomes.map_or_else(String::new, |it| format!("Errors: {}", it.info.title)),
        documents: documents.transpose()?,
    };
    page.render().map_err(io::Error::other)
}

pub(crate) fn comparison_page(
    heading: &Heading,
    comparison: &Comparison,
    names: [&str; 2],
    disagreement: Option<&Disagreement>,
    text: impl Fn(&str) -> io::Result<Option<String>>,
) -> io::Result<String> {
    let documents = disagreement.map(|it| it.view_of(1, MAX_DOCUMENTS, text));
    let view = ComparisonView::new(comparison, names, DECIMALS);
    let page = Page {
        heading,
        style: STYLE.to_owned(),
        headlines: Vec::new(),
        measures: Vec::new(),
        comparison: Some(view.with_counts(disagreement)),
        summary: None,
        labels: &[],
        items_title: "Items that only one run gets right".to_owned(),
        documents: documents.transpose()?,
    };
    page.render().map_err(io::Error::other)
}

fn headlines(measures: &Measures) -> Vec<(String, (String, String))> {
    let primary = measures.keys().next().map_or("", String::as_str);
    let all = columns(&disclose_all(measures), primary, Statistic::Value);
    let headline = |(place, column): (usize, Column)| {
        let (measure, statistic) = (&measures[&column.measure], column.statistic.into());
        let figure = (
            measure.statistic(statistic)?,
            measure.interval_of(statistic),
        );
        let title = match place {
            0 => full_title(primary, &measure.info(primary), column.statistic),
            _ => column.title,
        };
        Some((title, texts(figure)))
    };
    all.into_iter().enumerate().filter_map(headline).collect()
}

/// Style rules that hide what the two menus do not choose.
fn filters(summary: &ErrorSummary, labels: usize) -> String {
    let kinds = summary
        .kinds
        .iter()
        .map(|it| format!("is-{}", it.verdict().name));
    let kinds: Vec<_> = kinds.collect();
    let labels: Vec<_> = (0..labels).map(|place| format!("of-{place}")).collect();
    let singles = kinds.iter().chain(&labels).map(|class| vec![class]);
    let pairs = kinds
        .iter()
        .flat_map(|kind| labels.iter().map(move |label| vec![kind, label]));
    let mut rules = String::new();
    for classes in singles.chain(pairs) {
        let menus: String = classes
            .iter()
            .map(|it| format!(":has(#{it}:checked)"))
            .collect();
        let wanted: String = classes.iter().map(|it| format!(".{it}")).collect();
        let _ = writeln!(
            rules,
            ".filters{menus} ~ .documents .note:not({wanted}), \
             .filters{menus} ~ .documents .document:not(:has({wanted})) {{ display: none; }}"
        );
    }
    rules
}

impl MeasureTable {
    fn new(name: &str, measure: &Measure) -> Self {
        let info = measure.info(name);
        let rates = |values: [f64; 3], intervals: Option<RateIntervals>| {
            let intervals =
                intervals.map_or([None; 3], |it| [it.precision, it.recall, it.f1].map(Some));
            values.into_iter().zip(intervals).collect()
        };
        let row = |name: &str, is_total, counts, figures| MeasureRow {
            name: name.to_owned(),
            is_total,
            counts,
            figures,
        };
        let labels = measure
            .labels
            .iter()
            .filter(|(_, it)| it.tp + it.fp + it.fn_ > 0);
        let labels = Selection::new(labels, MAX_ROWS, |(_, it)| Some(it.tp + it.fn_));
        let note = labels.note();
        let labels = (labels.shown.into_iter()).map(|(label, it)| (label.as_str(), false, it));
        let counted = labels.chain(measure.micro.iter().map(|it| ("Micro average", true, it)));
        let counted = counted.map(|(name, is_total, it)| {
            let counts = measure
                .counts_of(it)
                .into_iter()
                .map(crate::scoring::thousands)
                .collect();
            row(
                name,
                is_total,
                counts,
                rates([it.precision, it.recall, it.f1], it.intervals),
            )
        });
        let mut rows: Vec<_> = counted.collect();
        let macro_average = measure.macro_average.filter(|_| !measure.labels.is_empty());
        rows.extend(macro_average.map(|it| {
            let figures = rates([it.precision, it.recall, it.f1], it.intervals);
            row(
                "Macro average",
                true,
                vec![String::new(); measure.count_titles().len()],
                figures,
            )
        }));
        let titles = measure
            .count_titles()
            .iter()
            .chain(&["Precision", "Recall", "F1"]);
        let mut columns: Vec<_> = titles.map(ToString::to_string).collect();
        if measure.micro.is_none() {
            let parts = measure.parts.iter();
            rows.extend(
                parts.map(|(label, it)| row(label, false, vec![], vec![(it.value, it.interval)])),
            );
            rows.push(row(
                "All",
                true,
                vec![],
                vec![(measure.value, measure.interval)],
            ));
            columns = vec![info.value_title.clone()];
        }
        Self {
            title: info.title,
            note,
            columns,
            rows,
        }
    }

    fn bar(&self, row: &MeasureRow) -> Option<IntervalBar> {
        let main = self
            .rows
            .iter()
            .filter_map(|row| row.figures.last().copied());
        let scale = Scale::around(main.chain([(0.0, None), (1.0, None)]));
        let &(value, interval) = row.figures.last().filter(|it| !it.0.is_nan())?;
        Some(interval_bar(value, interval, &scale))
    }
}

impl MeasureRow {
    fn texts(&self) -> Vec<(String, String)> {
        self.figures.iter().copied().map(texts).collect()
    }
}

fn texts((value, interval): (f64, Option<Interval>)) -> (String, String) {
    let score = |value| figures::score(value, DECIMALS);
    (score(value), figures::range(interval, score))
}
