//! A results sheet as tables, with a column for each run and for the mean and median of teams.

use crate::analysis::figures;
use crate::domain::check::title_from;
use crate::domain::columns::{Column, columns, counts_classes, full_title};
use crate::domain::disclosure::{MeasureView, RatesView};
use crate::domain::labels::MAX_ROWS;
use crate::domain::ranking::Statistic;
use crate::service::results::sheets::Sheet;

pub struct SheetTable {
    pub caption: String,
    pub lines: Vec<(String, Vec<String>)>,
    /// Says which labels have no line.
    pub note: Option<String>,
}

type Rate = fn(RatesView) -> f64;
const RATES: [(&str, Rate); 3] = [
    ("F1", |rates| rates.f1),
    ("precision", |rates| rates.precision),
    ("recall", |rates| rates.recall),
];

pub fn sheet_tables(sheet: &Sheet) -> Vec<SheetTable> {
    let (series, decimals) = (sheet.series(), sheet.visibility.decimals);
    let Some(&(_, first_run)) = series.first() else {
        return Vec::new();
    };
    let shown = columns(first_run, &sheet.measure, sheet.rank_by);
    // The measures that are one number each share a table.
    let (mut tables, mut single) = (Vec::new(), Vec::new());
    for (name, measure) in first_run {
        let line = |label: String, number: &dyn Fn(&MeasureView) -> Option<f64>| {
            let cells = series
                .iter()
                .map(|(_, measures)| measures.get(name).and_then(number));
            (
                label,
                cells
                    .map(|cell| {
                        cell.map(|value| figures::score(value, decimals))
                            .unwrap_or_default()
                    })
                    .collect(),
            )
        };
        let info = measure.info(name);
        let (title, noun) = (&info.title, &info.label_noun);
        let has_labels = !measure.labels.is_empty();
        let mut overall = Vec::new();
        if measure.micro.is_none() {
            let figure = full_title(name, &info, Statistic::Value);
            single.push(line(figure, &|it| Some(it.main.value)));
        } else if info.is_counted {
            overall.extend(RATES.map(|(rate, of)| line(title_from(rate), &|it| it.micro.map(of))));
        } else {
            // Of classes, only a micro F1 that has a column on the board is a number of its own.
            let is_column = |it: &Column| it.measure == *name && it.statistic == Statistic::Value;
            let rates = match counts_classes(name, &info) {
                true => &RATES[..usize::from(shown.iter().any(is_column))],
                false => &RATES[..],
            };
            let micro =
                |&(rate, of): &(&str, Rate)| line(format!("Micro {rate}"), &|it| it.micro.map(of));
            overall.extend(rates.iter().map(micro));
        }
        if measure.macro_average.is_some()
            && (has_labels || measure.about.as_ref().is_some_and(|it| it.lists_gold))
        {
            overall.extend(
                RATES.map(|(rate, of)| {
                    line(format!("Macro {rate}"), &|it| it.macro_average.map(of))
                }),
            );
        }
        tables.push(SheetTable {
            caption: format!("{title}: overall"),
            lines: overall,
            note: None,
        });
        let labels = measure.main_labels(MAX_ROWS);
        let by_label = |caption, number: &dyn Fn(&MeasureView, &str) -> Option<f64>| SheetTable {
            caption,
            lines: (labels.shown.iter())
                .map(|&label| line(label.clone(), &|it| number(it, label)))
                .collect(),
            note: labels.note(),
        };
        if has_labels {
            tables.extend(RATES.map(|(rate, of)| {
                let caption = format!("{title}: {rate} by {noun}");
                by_label(caption, &|it, label| it.labels.get(label).copied().map(of))
            }));
        } else {
            tables.push(by_label(
                format!("{title} by {noun}"),
                &MeasureView::of_label,
            ));
        }
    }
    let first = SheetTable {
        caption: "Overall scores".to_owned(),
        lines: single,
        note: None,
    };
    let ranks_by_rates = first_run
        .get(&sheet.measure)
        .is_some_and(|it| it.micro.is_some());
    tables.retain(|table| !table.lines.is_empty());
    if !first.lines.is_empty() {
        // The figure that ranks is in the first table.
        tables.insert(usize::from(ranks_by_rates).min(tables.len()), first);
    }
    tables
}
