//! A run's scores: its headline figures, every measure, and their tables and charts by label.

use askama::Template;
use askama::filters::HtmlSafe;

use crate::analysis::charts::heat;
use crate::analysis::figures;
use crate::domain::check::title_from;
use crate::domain::columns::{Column, columns, counts_classes, figure_title, full_title};
use crate::domain::confusion::Confusion;
use crate::domain::disclosure::{Figure, IntervalView, MeasureView, RatesView};
use crate::domain::ids::SubmissionId;
use crate::domain::labels::{MAX_ACROSS, MAX_ROWS, Selection};
use crate::domain::ranking::Statistic;
use crate::scoring::{MeasureInfo, UNRESOLVED};
use crate::service::runs::views::SubmissionView;

const ROW_HEIGHT: usize = 42;
const AXIS_HEIGHT: usize = 24;
const MAX_HEADLINES: usize = 4;

#[derive(Template)]
#[template(path = "parts/scores.html")]
pub struct ScoreCard<'a> {
    run: SubmissionId,
    /// The one that ranks the board is first, here and among the measures.
    headlines: Vec<Shown>,
    measures: Vec<Measure<'a>>,
    decimals: u8,
    has_unresolved: bool,
}

impl HtmlSafe for ScoreCard<'_> {}

/// A figure as the page has it.
struct Shown {
    title: String,
    value: f64,
    interval: Option<IntervalView>,
}

struct Measure<'a> {
    info: MeasureInfo,
    view: &'a MeasureView,
    /// Its row among all measures. None if that would only repeat another row.
    figure: Option<Shown>,
    /// Whether its micro precision and recall say anything of their own.
    has_own_rates: bool,
    labels: Selection<&'a String>,
    confusion: Option<Confusion<'a>>,
    bars: Vec<Bar<'a>>,
}

struct Bar<'a> {
    label: &'a str,
    rates: RatesView,
    top: usize,
}

impl<'a> Measure<'a> {
    fn new(name: &str, view: &'a MeasureView, columns: &[Column], decimals: u8) -> Self {
        let info = view.info(name);
        let of_classes = counts_classes(name, &info);
        let statistic = match of_classes {
            true => columns
                .iter()
                .find(|it| it.measure == name)
                .map(|it| it.statistic),
            false => Some(Statistic::Value),
        };
        let figure = statistic.and_then(|statistic| {
            let (value, interval) = view.statistic(statistic)?;
            let title = figure_title(name, &info, statistic);
            Some(Shown {
                title,
                value,
                interval,
            })
        });
        // A label that neither the gold nor the run uses has not scored 0.
        let is_unused =
            |rates: &RatesView| rates.counts.is_some_and(|it| it.tp + it.fp + it.fn_ == 0);
        let mut ranked: Vec<_> = (view.main_labels(MAX_ACROSS).shown.into_iter())
            .filter_map(|label| view.labels.get_key_value(label))
            .filter(|(_, rates)| !is_unused(rates))
            .collect();
        ranked.sort_by(|a, b| b.1.f1.total_cmp(&a.1.f1));
        let bars = ranked
            .into_iter()
            .enumerate()
            .map(|(row, (label, rates))| Bar {
                label,
                rates: *rates,
                top: row * ROW_HEIGHT,
            });
        Self {
            info,
            view,
            figure,
            has_own_rates: !of_classes,
            confusion: Confusion::new(view, decimals),
            labels: view.main_labels(MAX_ROWS),
            bars: bars.collect(),
        }
    }

    /// The rates of the labels that are shown, and then the averages.
    fn lines(&self) -> Vec<(&str, RatesView)> {
        let shown = self.labels.shown.iter();
        shown
            .filter_map(|label| Some((label.as_str(), *self.view.labels.get(*label)?)))
            .chain(self.view.averages())
            .collect()
    }

    fn has_labels(&self) -> bool {
        self.view.label_names().next().is_some()
    }

    fn has_counts(&self) -> bool {
        self.view.micro.is_some_and(|micro| micro.counts.is_some())
    }

    /// Whether the gold's items and the run's are judged apart, so that there is no one number of true positives.
    fn counts_each_side(&self) -> bool {
        let mut counts = self
            .lines()
            .into_iter()
            .filter_map(|(_, rates)| rates.counts);
        counts.any(|counts| counts.tp_predicted.is_some())
    }

    fn caption(&self) -> String {
        let MeasureInfo {
            title, label_noun, ..
        } = &self.info;
        let first_word = label_noun.split(' ').next().unwrap_or_default();
        let repeats = ["s", "es"]
            .iter()
            .any(|ending| title.to_lowercase() == format!("{first_word}{ending}"));
        format!("{} by {label_noun}", if repeats { "Scores" } else { title })
    }

    fn label_heading(&self) -> String {
        title_from(&self.info.label_noun)
    }

    fn chart_height(&self) -> usize {
        self.bars.len() * ROW_HEIGHT + AXIS_HEIGHT
    }
}

impl<'a> ScoreCard<'a> {
    /// None without a score to show.
    pub fn new(run: &'a SubmissionView) -> Option<Self> {
        let ranking = run.ranking_measure.as_ref()?;
        let columns = columns(&run.measures, ranking, run.rank_by);
        let headline = |(place, column): (usize, &Column)| {
            let Column {
                measure, statistic, ..
            } = column;
            let info = run.measures[measure].info(measure);
            Some(Shown {
                title: match place == 0 && run.measures.len() > 1 {
                    true => full_title(measure, &info, *statistic),
                    false => column.title.clone(),
                },
                value: column.value(&run.measures)?,
                interval: column.interval(&run.measures),
            })
        };
        let headlines = columns.iter().enumerate().filter_map(headline);
        let mut named: Vec<_> = run.measures.iter().collect();
        named.sort_by_key(|(name, _)| *name != ranking);
        let measures: Vec<_> = named
            .into_iter()
            .map(|(name, view)| Measure::new(name, view, &columns, run.visibility.decimals))
            .collect();
        (!measures.is_empty()).then_some(Self {
            run: run.id,
            headlines: headlines.take(MAX_HEADLINES).collect(),
            measures,
            decimals: run.visibility.decimals,
            has_unresolved: (run.measures.get(UNRESOLVED)).is_some_and(|it| it.main.value > 0.0),
        })
    }

    fn number(&self, value: &f64) -> String {
        figures::score(*value, self.decimals)
    }

    fn range(&self, interval: &IntervalView) -> String {
        range(*interval, self.decimals)
    }

    /// Whether the run is a metric's, and so has no items that are right or wrong.
    pub fn is_correlation(&self) -> bool {
        self.measures.iter().all(|it| it.view.coefficient.is_some())
    }

    pub fn has_confusion(&self) -> bool {
        self.measures.iter().any(|it| it.confusion.is_some())
    }

    fn heat(&self, share: &f64) -> usize {
        heat(*share)
    }

    fn has_undefined_correlation(&self) -> bool {
        self.is_correlation() && self.measures.iter().any(|it| it.view.main.value.is_nan())
    }

    fn has_extents(&self) -> bool {
        let has_one =
            |view: &MeasureView| view.micro.is_some() || !self.extent(&view.main).is_empty();
        self.measures.iter().any(|it| has_one(it.view))
    }

    /// What a figure was counted over, where that may show.
    fn extent(&self, figure: &Figure) -> String {
        match (figure.right.zip(figure.total), figure.count) {
            (Some((right, total)), _) => format!("{right} of {total}"),
            (_, Some(count)) => format!("mean of {count}"),
            _ => String::new(),
        }
    }

    /// Positions are percentages, so the chart fits any width without shrinking its text.
    fn percent(&self, value: &f64) -> String {
        percent(*value)
    }
}

pub(super) fn percent(value: f64) -> String {
    figures::fixed(value.clamp(0.0, 1.0) * 100.0, 1) + "%"
}

/// With the phase's decimals, to which a participant's interval has been rounded already.
pub fn range(IntervalView { low, high }: IntervalView, decimals: u8) -> String {
    let between = if low < 0.0 { " to " } else { "–" };
    [low, high]
        .map(|end| figures::fixed(end, decimals))
        .join(between)
}
