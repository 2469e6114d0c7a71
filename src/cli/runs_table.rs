//! Several runs of one task in a ranked table, with the columns of a site's board.

use super::render::{aligned, score};
use crate::analysis::{defused, figures};
use crate::domain::columns::{Column, columns};
use crate::domain::disclosure::{Disclosed, disclose_all};
use crate::domain::ranking::Statistic;
use crate::scoring::{Interval, Measures, printable};

pub(super) struct RunsTable {
    columns: Vec<Column>,
    /// The best first, and the rejected last.
    rows: Vec<Row>,
}

struct Row {
    name: String,
    /// None for a run that was rejected, or whose score is undefined.
    rank: Option<usize>,
    scores: Option<Disclosed>,
    interval: Option<Interval>,
}

impl RunsTable {
    /// A rejected run has no measures. `ranking` is the primary measure by default.
    pub fn new(runs: Vec<(String, Option<Measures>)>, ranking: Option<&str>) -> Self {
        let first = runs.iter().find_map(|(_, measures)| measures.as_ref());
        let primary = first.and_then(|it| it.keys().next()).map(String::as_str);
        let ranking = ranking.or(primary).unwrap_or_default();
        let merit = |measures: &Option<Measures>| {
            let measure = measures
                .as_ref()?
                .get(ranking)
                .filter(|it| !it.value.is_nan())?;
            Some(measure.merit(ranking, measure.value))
        };
        let merits = Vec::from_iter(runs.iter().filter_map(|(_, measures)| merit(measures)));
        let mut rows = Vec::from_iter(runs.iter().map(|(name, measures)| Row {
            name: name.clone(),
            rank: merit(measures).map(|own| 1 + merits.iter().filter(|&&it| it > own).count()),
            scores: measures.as_ref().map(disclose_all),
            interval: measures.as_ref().and_then(|it| it.get(ranking)?.interval),
        }));
        rows.sort_by_key(|row| (row.scores.is_none(), row.rank.unwrap_or(usize::MAX)));
        let best = rows.first().and_then(|row| row.scores.as_ref());
        Self {
            columns: best.map_or_else(Vec::new, |it| columns(it, ranking, Statistic::Value)),
            rows,
        }
    }

    pub fn text(&self, signature: &str) -> String {
        let has_intervals = self.rows.iter().any(|row| row.interval.is_some());
        let mut header = vec!["Rank  Run".to_owned()];
        header.extend(self.columns.iter().map(|column| printable(&column.title)));
        if has_intervals {
            header.insert(2, "95% interval".to_owned());
        }
        let line = |row: &Row| {
            let rank = row.rank.map_or("-".to_owned(), |rank| rank.to_string());
            let mut cells = vec![format!("{rank:>4}  {}", printable(&row.name))];
            match row.scores {
                Some(_) => cells.extend(self.figures(row, score)),
                None => cells[0] += " (rejected)",
            }
            if has_intervals && row.scores.is_some() {
                cells.insert(2, figures::range(row.interval, score));
            }
            cells
        };
        let table = aligned(header, self.rows.iter().map(line).collect(), Vec::new());
        format!("{table}\nsignature: {signature}\n")
    }

    /// Its figures are not rounded.
    pub fn csv(&self, signature: &str) -> anyhow::Result<String> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        let titles = self.columns.iter().map(|column| defused(&column.title));
        let [before, after] = [["rank", "run", "status"], ["low", "high", "signature"]];
        csv.write_record(
            (before.map(str::to_owned).into_iter())
                .chain(titles)
                .chain(after.map(str::to_owned)),
        )?;
        for row in &self.rows {
            let status = row.scores.as_ref().map_or("rejected", |_| "scored");
            let rank = row.rank.map(|rank| rank.to_string()).unwrap_or_default();
            let mut cells = vec![rank, defused(&row.name), status.to_owned()];
            cells.extend(self.figures(row, figures::exact));
            let ends = row.interval.map(|it| [it.low, it.high].map(figures::exact));
            cells.extend(ends.unwrap_or_default());
            cells.push(signature.to_owned());
            csv.write_record(cells)?;
        }
        Ok(String::from_utf8(csv.into_inner()?)?)
    }

    fn figures(&self, row: &Row, write: fn(f64) -> String) -> Vec<String> {
        let value = |column: &Column| column.value(row.scores.as_ref()?);
        let each = self.columns.iter();
        each.map(|column| value(column).map(write).unwrap_or_default())
            .collect()
    }
}
