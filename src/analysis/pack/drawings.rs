//! Figures as SVG files, in black, grey and one colour, for print.

use anyhow::Result;
use askama::Template;

use super::table::one_line;
use super::{Paper, Scored};
use crate::analysis::charts::Scale;
use crate::domain::labels::MAX_ACROSS;

const ROW_HEIGHT: usize = 20;
const LABEL_CHARS: usize = 34;
/// Where the scale of a figure with rows starts, and its length.
const ROW_AXIS: [f64; 2] = [240.0, 380.0];
/// The left and bottom edges of a square figure's plot, and its side.
const SQUARE: [f64; 3] = [56.0, 436.0, 400.0];
const NUMBERED_RANKS: u32 = 10;
/// A dot gets no number this close to one that has.
const NUMBER_ROOM: f64 = 16.0;

/// Dots along one scale, in named rows.
#[derive(Template)]
#[template(path = "analysis/pack/rows.svg")]
struct Rows {
    title: String,
    side_title: &'static str,
    rows: Vec<Row>,
    ticks: Vec<(f64, String)>,
    bottom: usize,
}

#[derive(Default)]
struct Row {
    y: usize,
    label: String,
    span: Option<[f64; 2]>,
    /// Each one's place, and whether it is filled.
    dots: Vec<(f64, bool)>,
    median: Option<f64>,
    side: String,
}

#[derive(Template)]
#[template(path = "analysis/pack/precision_recall.svg")]
struct PrecisionRecall {
    /// Across, up and text.
    ticks: Vec<(f64, f64, String)>,
    /// Points, the height of the right end, and the F1.
    curves: Vec<(String, f64, f64)>,
    dots: Vec<Dot>,
}

struct Dot {
    x: f64,
    y: f64,
    is_counted: bool,
    rank: Option<u32>,
}

/// Each one's name and text.
pub(super) fn all(paper: &Paper) -> Result<Vec<(&'static str, String)>> {
    let mut drawings = vec![("ranking", ranking(paper).render()?)];
    if paper.has_rates {
        drawings.push(("precision-recall", precision_recall(paper).render()?));
    }
    let per_type = per_type(paper)?;
    if !per_type.rows.is_empty() {
        drawings.push(("per-type", per_type.render()?));
    }
    Ok(drawings)
}

fn ranking(paper: &Paper) -> Rows {
    let interval = |it: &Scored| it.line.and_then(|line| line.interval);
    let scale = Scale::around(paper.counted().map(|it| (it.figure, interval(it))));
    let row = |it: &Scored| Row {
        label: match it.run.rank {
            Some(rank) => format!("{rank}. {}", it.run.team),
            None => it.run.title(),
        },
        span: interval(it).map(|it| [it.low, it.high].map(|end| along(scale.place(end)))),
        dots: Vec::from_iter(
            (!it.figure.is_nan()).then(|| (along(scale.place(it.figure)), it.run.rank.is_some())),
        ),
        side: it
            .line
            .map(|line| line.groups.join(" "))
            .unwrap_or_default(),
        ..Row::default()
    };
    let title = format!("{}, with its 95% interval", paper.figure);
    Rows::new(title, "Groups", paper.counted().map(row).collect(), &scale)
}

fn per_type(paper: &Paper) -> Result<Rows> {
    let ranked: Vec<_> = paper.counted().filter(|it| it.run.rank.is_some()).collect();
    let selection = paper.labels(MAX_ACROSS);
    let mut labels = paper.label_values(&ranked, &selection.shown)?;
    labels.sort_by(|a, b| {
        b.spread
            .median
            .partial_cmp(&a.spread.median)
            .unwrap_or(std::cmp::Ordering::Equal)
    });
    let scores = labels
        .iter()
        .flat_map(|label| label.scores.iter().flatten());
    let scale = Scale::around(scores.map(|&score| (score, None)));
    let at = |score| along(scale.place(score));
    let rows = labels.iter().map(|label| Row {
        label: label.key.clone(),
        dots: label
            .scores
            .iter()
            .flatten()
            .filter(|score| !score.is_nan())
            .map(|&score| (at(score), false))
            .collect(),
        median: label.spread.median.map(at),
        side: (paper.gold_items(&label.key))
            .map(|count| count.to_string())
            .unwrap_or_default(),
        ..Row::default()
    });
    let title = format!(
        "{} of each team; the bar is the median{}",
        paper.label_value_title(),
        selection
            .note()
            .map(|it| format!(". {it}"))
            .unwrap_or_default()
    );
    let side_title = if paper.labelled.has_rates() {
        "Gold items"
    } else {
        ""
    };
    Ok(Rows::new(title, side_title, rows.collect(), &scale))
}

fn precision_recall(paper: &Paper) -> PrecisionRecall {
    let [left, bottom, side] = SQUARE;
    let x = |recall: f64| tidy(left + side * recall);
    let y = |precision: f64| tidy(bottom - side * precision);
    let curve = |f1: f64| {
        let least = f1 / (2.0 - f1);
        let points = (0..=40).map(|step| {
            let recall = least + (1.0 - least) * (f64::from(step) / 40.0).powi(2);
            format!("{},{} ", x(recall), y(f1 * recall / (2.0 * recall - f1)))
        });
        (points.collect(), y(least), f1)
    };
    let dots = paper.runs.iter().filter_map(|it| {
        it.measure.micro.map(|micro| Dot {
            x: x(micro.recall),
            y: y(micro.precision),
            is_counted: it.run.rank.is_some(),
            rank: it.run.rank.filter(|&rank| rank <= NUMBERED_RANKS),
        })
    });
    let mut dots: Vec<_> = dots.collect();
    for at in 0..dots.len() {
        let is_near =
            |other: &Dot| (other.x - dots[at].x).hypot(other.y - dots[at].y) < NUMBER_ROOM;
        if dots[..at]
            .iter()
            .any(|other| other.rank.is_some() && is_near(other))
        {
            dots[at].rank = None;
        }
    }
    // The best are drawn on top.
    dots.reverse();
    let ticks = Scale::around([]).ticks().into_iter();
    PrecisionRecall {
        ticks: ticks
            .map(|(place, text)| (x(place), y(place), text))
            .collect(),
        curves: [0.2, 0.4, 0.6, 0.8].map(curve).into(),
        dots,
    }
}

impl Rows {
    fn new(title: String, side_title: &'static str, mut rows: Vec<Row>, scale: &Scale) -> Self {
        for (place, row) in rows.iter_mut().enumerate() {
            row.y = (place + 2) * ROW_HEIGHT;
            // XML allows neither control characters nor these two.
            let label = one_line(&row.label).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
            row.label = label.chars().take(LABEL_CHARS).collect();
            if row.label.len() < label.len() {
                row.label.push('…');
            }
        }
        let ticks = scale.ticks().into_iter();
        Self {
            title,
            side_title,
            bottom: (rows.len() + 2) * ROW_HEIGHT,
            rows,
            ticks: ticks.map(|(place, text)| (along(place), text)).collect(),
        }
    }
}

fn along(place: f64) -> f64 {
    tidy(ROW_AXIS[0] + ROW_AXIS[1] * place)
}

fn tidy(coordinate: f64) -> f64 {
    (coordinate * 10.0).round() / 10.0
}
