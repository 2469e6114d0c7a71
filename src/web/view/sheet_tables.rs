//! A results sheet as tables, with a column for each run and for the mean and median of teams.

use crate::analysis::figures;
use crate::domain::disclosure::{MeasureView, RatesView};
use crate::service::results::sheets::Sheet;

pub struct SheetTable {
    pub caption: String,
    pub lines: Vec<(String, Vec<String>)>,
}

type Rate = fn(RatesView) -> f64;
const RATES: [(&str, Rate); 3] = [
    ("F1", |rates| rates.f1),
    ("precision", |rates| rates.precision),
    ("recall", |rates| rates.recall),
];

pub fn sheet_tables(sheet: &Sheet) -> Vec<SheetTable> {
    let (series, decimals) = (sheet.series(), sheet.visibility.decimals);
    let mut tables = Vec::new();
    for (name, measure) in series
        .first()
        .into_iter()
        .flat_map(|(_, measures)| *measures)
    {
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
        let title = measure.info(name).title;
        let mut overall = Vec::new();
        match measure.micro {
            Some(_) => overall.extend(
                RATES.map(|(rate, of)| line(format!("Micro {rate}"), &|it| it.micro.map(of))),
            ),
            None => overall.push(line(measure.info(name).value_title.to_owned(), &|it| {
                Some(it.main.value)
            })),
        }
        if measure.macro_average.is_some() {
            overall.extend(
                RATES.map(|(rate, of)| {
                    line(format!("Macro {rate}"), &|it| it.macro_average.map(of))
                }),
            );
        }
        tables.push(SheetTable {
            caption: format!("{title}: overall"),
            lines: overall,
        });
        let noun = measure.info(name).label_noun;
        if !measure.parts.is_empty() {
            let lines = measure
                .parts
                .keys()
                .map(|label| line(label.clone(), &|it| it.of_label(label)));
            tables.push(SheetTable {
                caption: format!("{title} by {noun}"),
                lines: lines.collect(),
            });
        }
        for (rate, of) in RATES.into_iter().filter(|_| !measure.labels.is_empty()) {
            let lines = measure
                .labels
                .keys()
                .map(|label| line(label.clone(), &|it| it.labels.get(label).copied().map(of)));
            tables.push(SheetTable {
                caption: format!("{title}: {rate} by {noun}"),
                lines: lines.collect(),
            });
        }
    }
    tables
}
