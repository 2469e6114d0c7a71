//! One measure of a run: its headline figures, its table and its chart.

use askama::Template;
use askama::filters::HtmlSafe;

use crate::domain::check::title_from;
use crate::domain::disclosure::{MeasureView, RatesView};

const ROW_HEIGHT: usize = 42;
const AXIS_HEIGHT: usize = 24;

#[derive(Template)]
#[template(path = "parts/scores.html")]
pub struct ScoreCard<'a> {
    title: String,
    measure: &'a MeasureView,
    decimals: usize,
    has_counts: bool,
    bars: Vec<Bar<'a>>,
    chart_height: usize,
}

impl HtmlSafe for ScoreCard<'_> {}

struct Bar<'a> {
    label: &'a str,
    rates: RatesView,
    top: usize,
}

impl<'a> ScoreCard<'a> {
    pub fn new(name: &str, measure: &'a MeasureView, decimals: u8) -> Self {
        let mut ranked: Vec<_> = measure.labels.iter().collect();
        ranked.sort_by(|a, b| b.1.f1.total_cmp(&a.1.f1));
        let bars: Vec<_> = ranked
            .into_iter()
            .enumerate()
            .map(|(row, (label, rates))| Bar {
                label,
                rates: *rates,
                top: row * ROW_HEIGHT,
            })
            .collect();
        Self {
            title: title_from(&name.replace('_', " ")),
            measure,
            decimals: decimals.into(),
            has_counts: measure.micro.is_some_and(|micro| micro.counts.is_some()),
            chart_height: bars.len() * ROW_HEIGHT + AXIS_HEIGHT,
            bars,
        }
    }

    fn number(&self, value: &f64) -> String {
        format!("{value:.*}", self.decimals)
    }

    /// Positions are percentages, so the chart fits any width without shrinking its text.
    fn percent(&self, value: &f64) -> String {
        percent(*value)
    }
}

pub(super) fn percent(value: f64) -> String {
    format!("{:.1}%", value.clamp(0.0, 1.0) * 100.0)
}
