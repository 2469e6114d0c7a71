//! A metric's scores against human ratings, as an SVG file with a panel for each aspect.

use std::collections::BTreeMap;

use askama::Template;

use super::charts::Scale;
use super::figures;
use crate::scoring::{Measure, Measures, Point, Tallies, printable};

const PANEL: [usize; 2] = [400, 410];
const COLUMNS: usize = 3;
/// The left and bottom edges of a plot's scales, and their length.
const PLOT: [f64; 3] = [70.0, 350.0, 290.0];
/// Points that fall in one square of this side are drawn as one, which bounds the file.
const GRAIN: f64 = 2.0;

#[derive(Template)]
#[template(path = "analysis/scatter.svg")]
struct Scatter {
    width: usize,
    height: usize,
    panels: Vec<Panel>,
}

struct Panel {
    corner: [usize; 2],
    title: String,
    figures: String,
    x_ticks: Vec<(f64, String)>,
    y_ticks: Vec<(f64, String)>,
    /// Across, up and radius.
    dots: Vec<(f64, f64, f64)>,
}

/// A dot's area grows with the number of items there.
pub(crate) fn scatter_plot(tallies: &Tallies, measures: &Measures) -> askama::Result<String> {
    let records = tallies.records();
    let aspects = records.chunk_by(|a, b| a.measure == b.measure);
    let panels = aspects.enumerate().map(|(place, records)| {
        let points: Vec<_> = records.iter().filter_map(|record| record.point).collect();
        let name = records[0].measure;
        Panel::new(place, name, &measures[name], &points)
    });
    let panels: Vec<_> = panels.collect();
    Scatter {
        width: PANEL[0] * panels.len().clamp(1, COLUMNS),
        height: PANEL[1] * panels.len().div_ceil(COLUMNS).max(1),
        panels,
    }
    .render()
}

impl Panel {
    fn new(place: usize, name: &str, measure: &Measure, points: &[Point]) -> Self {
        let [left, bottom, side] = PLOT;
        let across = Scale::around(points.iter().map(|it| (it.rating, None)));
        let up = Scale::around(points.iter().map(|it| (it.score, None)));
        let x = |place: f64| (left + side * place).round();
        let y = |place: f64| (bottom - side * place).round();
        let mut counts = BTreeMap::<_, f64>::new();
        for point in points {
            let at = [x(across.place(point.rating)), y(up.place(point.score))];
            *counts
                .entry(at.map(|it| (it / GRAIN).round() as i32))
                .or_default() += 1.0;
        }
        let most = counts.values().copied().fold(1.0, f64::max);
        let unit = (14.0 / most.sqrt()).min(2.5);
        let dots = counts.into_iter().map(|(at, count)| {
            let [x, y] = at.map(|it| f64::from(it) * GRAIN);
            (x, y, (10.0 * (unit * count.sqrt()).max(1.0)).round() / 10.0)
        });
        let parts = measure.parts.iter().take(3);
        let parts = ["r", "ρ", "τ"]
            .iter()
            .zip(parts)
            .map(|(symbol, (_, part))| format!("{symbol} = {}", figures::score(part.value, 3)));
        let ticks = |scale: Scale, at: &dyn Fn(f64) -> f64| {
            let ticks = scale.ticks().into_iter();
            ticks.map(|(place, text)| (at(place), text)).collect()
        };
        Self {
            corner: [PANEL[0] * (place % COLUMNS), PANEL[1] * (place / COLUMNS)],
            title: printable(name).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"),
            figures: format!("{}, n = {}", Vec::from_iter(parts).join(", "), points.len()),
            x_ticks: ticks(across, &x),
            y_ticks: ticks(up, &y),
            dots: dots.collect(),
        }
    }
}
