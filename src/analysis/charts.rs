//! Inline SVG for pages. Places across are percentages, so that text keeps its size on a phone.

use askama::Template;

use crate::scoring::Interval;

/// A stretch of numbers between two round ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scale {
    low: f64,
    high: f64,
    step: f64,
}

impl Scale {
    /// The narrowest that holds the values and their intervals, in about five steps.
    pub fn around(values: impl IntoIterator<Item = (f64, Option<Interval>)>) -> Self {
        let ends = values.into_iter().flat_map(|(value, interval)| {
            interval.map_or([value; 3], |it| [it.low, value, it.high])
        });
        let spans = ends.filter(|end| end.is_finite()).map(|end| [end; 2]);
        let span = spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [low, high] = match span {
            Some([low, high]) if high - low > 1e-6 => [low, high],
            Some([value, _]) => [value.min(0.0), value.max(1.0)],
            None => [0.0, 1.0],
        };
        let least = (high - low) / 6.0;
        let power = 10_f64.powf(least.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|factor| factor * power);
        let step = steps
            .into_iter()
            .find(|&it| it >= least)
            .unwrap_or(10.0 * power);
        Self {
            low: (low / step + 1e-9).floor() * step,
            high: (high / step - 1e-9).ceil() * step,
            step,
        }
    }

    /// From 0 to 1.
    pub fn place(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    /// Each round number's place and text.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let decimals = (-(self.step.log10() + 1e-9).floor()).max(0.0) as usize;
        let first = (self.low / self.step).round() as i64;
        let values =
            (first..=(self.high / self.step).round() as i64).map(|it| it as f64 * self.step);
        let ticks = values.map(|value| (self.place(value), format!("{value:.decimals$}")));
        ticks.collect()
    }
}

fn percent(place: f64) -> String {
    format!("{:.2}%", 100.0 * place)
}

/// A value as a dot on its interval. It is decoration: the numbers must stand beside it.
#[derive(Template)]
#[template(path = "analysis/interval_bar.html")]
pub(crate) struct IntervalBar {
    value: Option<String>,
    ends: Option<[String; 2]>,
    zero: Option<String>,
}

/// Bars that are read together share a `scale`.
pub(crate) fn interval_bar(value: f64, interval: Option<Interval>, scale: &Scale) -> IntervalBar {
    let at = |value| percent(scale.place(value));
    IntervalBar {
        value: (!value.is_nan()).then(|| at(value)),
        ends: interval.map(|it| [it.low, it.high].map(at)),
        zero: (scale.low < 0.0 && scale.high >= 0.0).then(|| at(0.0)),
    }
}

/// One of a team's runs.
pub(crate) struct ProgressPoint {
    pub name: String,
    /// In any unit.
    pub time: i64,
    /// That time, for people.
    pub when: String,
    pub value: f64,
    pub interval: Option<Interval>,
}

/// A team's runs over time, and the best so far.
#[derive(Template)]
#[template(path = "analysis/progress.html")]
pub(crate) struct Progress {
    title: String,
    ticks: Vec<(String, String)>,
    dots: Vec<Dot>,
    first: String,
    last: String,
}

struct Dot {
    title: String,
    x: String,
    y: String,
    ends: Option<[String; 2]>,
    /// The height of the best so far before and after this run, and where the next run is.
    best: [String; 2],
    next_x: String,
}

/// `title` names the figure, such as "F1". None for fewer than two runs.
pub(crate) fn progress(
    title: &str,
    points: &[ProgressPoint],
    decimals: u8,
    lower_is_better: bool,
) -> Option<Progress> {
    let mut points: Vec<_> = points.iter().filter(|it| !it.value.is_nan()).collect();
    points.sort_by_key(|point| point.time);
    let [first, .., last] = points[..] else {
        return None;
    };
    let scale = Scale::around(points.iter().map(|point| (point.value, point.interval)));
    let height = |place: f64| percent(0.88 - 0.84 * place);
    let y = |value| height(scale.place(value));
    let span = (last.time - first.time).max(1) as f64;
    let x = |point: &ProgressPoint| percent(0.02 + 0.96 * (point.time - first.time) as f64 / span);
    let mut best = first.value;
    let dots = points.iter().enumerate().map(|(place, point)| {
        let before = best;
        best = if lower_is_better {
            best.min(point.value)
        } else {
            best.max(point.value)
        };
        Dot {
            title: format!(
                "{}, {}: {:.*}",
                point.name,
                point.when,
                decimals.into(),
                point.value
            ),
            x: x(point),
            y: y(point.value),
            ends: point.interval.map(|it| [it.low, it.high].map(y)),
            best: [before, best].map(y),
            next_x: points.get(place + 1).map_or(percent(1.0), |next| x(next)),
        }
    });
    let ticks = scale.ticks().into_iter();
    Some(Progress {
        title: title.to_owned(),
        ticks: ticks.map(|(place, text)| (height(place), text)).collect(),
        dots: dots.collect(),
        first: first.when.clone(),
        last: last.when.clone(),
    })
}

/// The shade, from 0 to 4, of a confusion matrix's cell that holds this share of its row.
pub(crate) fn heat(share: f64) -> usize {
    [0.0, 0.04, 0.12, 0.35].partition_point(|&step| share > step)
}
