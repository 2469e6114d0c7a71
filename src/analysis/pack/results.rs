//! The tables of scores.

use anyhow::Result;

use super::frames::{Pivoted, Spread, best_of_teams, pivot};
use super::table::{Cell, Table};
use super::{Paper, RunMark, Scored};
use crate::domain::labels::MAX_ROWS;
use crate::scoring::{Measure, Statistic};

type Pick = fn(&Spread) -> Option<f64>;

const SUMMARIES: [(&str, Pick); 3] = [
    ("Mean", |it| it.mean),
    ("Median", |it| it.median),
    ("Standard deviation", |it| it.deviation),
];

pub(super) fn tables(paper: &Paper) -> Result<Vec<Table>> {
    let counted: Vec<_> = paper.counted().collect();
    let mut by_measure = pivot(&counted, &paper.measure, |run| {
        let figures = paper.columns.iter().filter_map(|column| {
            let figure = run
                .measures
                .get(&column.measure)?
                .statistic(column.statistic.into());
            Some((column.title.as_str(), figure?))
        });
        figures.collect()
    })?;
    let mut tables = vec![paper.ranking(&counted)?];
    tables.extend(paper.best_per_team()?);
    tables.push(paper.all_runs()?);
    if paper
        .columns
        .iter()
        .any(|it| it.measure != paper.measure_name)
    {
        // Nothing is bold, since for some measures lower is better.
        by_measure
            .iter_mut()
            .for_each(|it| it.spread.notable = None);
        let caption = "Every measure, for each team's counted run.".to_owned();
        tables.push(grid("measures", caption, &counted, &by_measure));
    }
    let labels = paper.labels(MAX_ROWS);
    if !labels.shown.is_empty() {
        let by_label = paper.label_values(&counted, &labels.shown)?;
        let note = labels
            .note()
            .map(|it| format!(" {it} The Parquet file has the counts of all."));
        let note = note.unwrap_or_default();
        let (noun, value) = (&paper.labelled.label_noun, paper.label_value_title());
        let caption = format!("{value} for each {noun} and each team's counted run.{note}");
        let mut summary = paper.label_summary(&counted, &by_label)?;
        summary.caption += &note;
        tables.extend([summary, grid("per-type", caption, &counted, &by_label)]);
    }
    tables.extend([paper.significance(), paper.ensemble()]);
    Ok(tables)
}

impl Paper<'_> {
    pub(super) fn label_value_title(&self) -> &str {
        if self.labelled.has_rates() {
            "F1"
        } else {
            &self.labelled.value_title
        }
    }

    /// The one that ranks is last.
    fn statistics(&self) -> Vec<(&str, Statistic)> {
        let mut statistics = vec![
            ("Precision", Statistic::Precision),
            ("Recall", Statistic::Recall),
            (self.measure.value_title.as_str(), Statistic::Value),
        ];
        statistics.retain(|&(_, it)| self.has_rates && it != self.input.target.statistic);
        statistics.push((&self.figure, self.input.target.statistic));
        statistics
    }

    fn ranking(&self, counted: &[&Scored]) -> Result<Table> {
        let caption = format!(
            "{}: each team's counted run. Intervals and plausible ranks are from a bootstrap over \
             documents. Teams that share a letter cannot be told apart (paired randomisation \
             test, corrected for all pairs, p > 0.05). The last rows are over the ranked teams.",
            self.measure.title
        );
        let rank = |it: &Scored| {
            it.run
                .rank
                .map_or(Cell::Empty, |rank| Cell::Count(rank.into()))
        };
        let groups = |it: &Scored| {
            let ranks = it
                .line
                .and_then(|line| line.rank_range())
                .unwrap_or_default();
            let groups = it
                .line
                .map(|line| line.groups.join(" "))
                .unwrap_or_default();
            vec![Cell::of_text(&ranks), Cell::of_text(&groups)]
        };
        let columns = [&["Plausible ranks", "Groups"][..], &["Rank"]];
        self.runs_table("ranking", caption, counted, columns, |it| {
            [groups(it), vec![rank(it)]]
        })
    }

    /// Only where the rules count other runs than the best.
    fn best_per_team(&self) -> Result<Option<Table>> {
        let best = best_of_teams(&self.runs)?;
        let best: Vec<_> = best.iter().map(|&place| &self.runs[place]).collect();
        if best.iter().all(|it| it.run.counted) {
            return Ok(None);
        }
        let caption = format!(
            "{}: each team's best run, counted or not.",
            self.measure.title
        );
        self.with_counted_column("best-per-team", caption, &best)
            .map(Some)
    }

    fn all_runs(&self) -> Result<Table> {
        let mut runs: Vec<_> = self.runs.iter().collect();
        let first_of_team = |team| self.runs.iter().position(|it| it.run.team == team);
        runs.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        runs.sort_by_cached_key(|it| first_of_team(it.run.team.as_str()));
        let caption = format!(
            "{}: all runs. The last rows leave out baselines and late runs.",
            self.measure.title
        );
        self.with_counted_column("all-runs", caption, &runs)
    }

    fn with_counted_column(
        &self,
        name: &'static str,
        caption: String,
        runs: &[&Scored],
    ) -> Result<Table> {
        let counted = |it: &Scored| Cell::of_text(if it.run.rank.is_some() { "yes" } else { "" });
        self.runs_table(name, caption, runs, [&["Counted"], &[]], |it| {
            [vec![counted(it)], vec![]]
        })
    }

    /// A row for each run, with `more` cells after and before its names and scores.
    fn runs_table(
        &self,
        name: &'static str,
        caption: String,
        runs: &[&Scored],
        [after, before]: [&[&str]; 2],
        more: impl Fn(&Scored) -> [Vec<Cell>; 2],
    ) -> Result<Table> {
        let (titles, statistics): (Vec<_>, Vec<_>) = self.statistics().into_iter().unzip();
        let columns = [
            before,
            &["Team", "Run", "Status"],
            &titles,
            &["95% interval"],
            after,
        ];
        let mut table = Table::new(name, caption, &columns.concat());
        let regular = runs.iter().filter(|it| it.run.mark == RunMark::Regular);
        let spread = |&statistic| {
            Spread::over(
                regular
                    .clone()
                    .map(|it| it.measure.statistic(statistic))
                    .collect(),
                &self.measure,
            )
        };
        let spreads = statistics
            .iter()
            .map(spread)
            .collect::<Result<Vec<_>, _>>()?;
        table.footer = footer(
            &spreads,
            [before.len(), before.len() + 3],
            table.columns.len(),
        );
        let row = |it: &&Scored| {
            let [after, before] = more(it);
            let names = [&it.run.team, &it.run.name, it.run.mark.word()].map(Cell::of_text);
            let scores = statistics.iter().zip(&spreads).map(|(&statistic, spread)| {
                score(
                    it.measure.statistic(statistic),
                    spread,
                    it.run.mark == RunMark::Regular,
                )
            });
            let interval = it
                .line
                .and_then(|line| line.interval)
                .map_or(Cell::Empty, Cell::Interval);
            [
                before,
                names.into(),
                scores.collect(),
                vec![interval],
                after,
            ]
            .concat()
        };
        Ok(table.with_rows(runs.iter().map(row).collect()))
    }

    fn label_summary(&self, counted: &[&Scored], by_label: &[Pivoted]) -> Result<Table> {
        let labels = Vec::from_iter(by_label.iter().map(|it| it.key.as_str()));
        let [precision, recall] = [0, 1].map(|rate| {
            self.label_rates(counted, &labels, |measure, label| {
                let it = measure.labels.get(label)?;
                Some([it.precision, it.recall][rate])
            })
        });
        let rates = [precision?, recall?];
        let row = |(place, label): (usize, &Pivoted)| {
            let mut scores = counted.iter().zip(&label.scores);
            let best = label.spread.notable;
            let leader = scores
                .find(|(it, score)| it.run.rank.is_some() && best.is_some() && **score == best);
            let mut row = vec![
                Cell::of_text(&label.key),
                self.gold_items(&label.key).map_or(Cell::Empty, Cell::Count),
            ];
            let means = rates
                .iter()
                .map(|rate| rate.get(place).and_then(|it| it.spread.mean));
            let summaries = SUMMARIES.map(|(_, pick)| pick(&label.spread));
            row.extend(
                means
                    .chain(summaries)
                    .chain([label.spread.best])
                    .map(Cell::of_score),
            );
            row.push(leader.map_or(Cell::Empty, |(it, _)| Cell::of_text(&it.run.team)));
            row
        };
        let (noun, value) = (&self.labelled.label_noun, self.label_value_title());
        let caption = format!(
            "{value} for each {noun}, over the ranked teams' counted runs. SD is the standard \
             deviation{}.",
            if self.labelled.has_rates() {
                ", P precision and R recall"
            } else {
                ""
            }
        );
        let columns = [
            "Type",
            "Gold",
            "Mean P",
            "Mean R",
            "Mean",
            "Median",
            "SD",
            "Best",
            "Best team",
        ];
        let rows = by_label.iter().enumerate().map(row).collect();
        Ok(Table::new("per-type-summary", caption, &columns).with_rows(rows))
    }

    fn significance(&self) -> Table {
        let run = |id| self.runs.iter().find(|it| it.run.id == id);
        let rows = self.input.board.pairs.iter().filter_map(|pair| {
            let (a, b) = (run(pair.a)?, run(pair.b)?);
            let names = [a, b].map(|it| Cell::of_text(&it.run.team));
            Some(
                [
                    names,
                    [Cell::Score(a.figure - b.figure), Cell::PValue(pair.p_value)],
                ]
                .concat(),
            )
        });
        let caption = "Paired randomisation tests between the teams, corrected for all pairs.";
        let columns = ["Higher", "Lower", "Difference", "p-value"];
        Table::new("significance", caption.to_owned(), &columns).with_rows(rows.collect())
    }

    fn ensemble(&self) -> Table {
        let (titles, statistics): (Vec<_>, Vec<_>) = self.statistics().into_iter().unzip();
        let rows = self.input.ensemble.iter().map(|threshold| {
            let measure: Option<&Measure> = threshold
                .measures
                .as_ref()
                .and_then(|it| it.get(self.measure_name));
            let scores = statistics
                .iter()
                .map(|&it| Cell::of_score(measure.and_then(|m| m.statistic(it))));
            let counts = [threshold.votes.into(), threshold.predictions].map(Cell::Count);
            counts.into_iter().chain(scores).collect()
        });
        let caption = format!(
            "A vote among {} runs, which keeps the predictions with at least so many votes.",
            self.input.ensemble.len()
        );
        let columns = [&["Votes", "Predictions"], &titles[..]].concat();
        Table::new("ensemble", caption, &columns).with_rows(rows.collect())
    }
}

/// A row for each run and a column for each key.
fn grid(name: &'static str, caption: String, runs: &[&Scored], columns: &[Pivoted]) -> Table {
    let titles = columns.iter().map(|column| column.key.clone());
    let titles: Vec<_> = ["Team".to_owned()].into_iter().chain(titles).collect();
    let spreads: Vec<_> = columns.iter().map(|column| column.spread).collect();
    let row = |(place, it): (usize, &&Scored)| {
        let cells = columns
            .iter()
            .map(|column| score(column.scores[place], &column.spread, it.run.rank.is_some()));
        [Cell::of_text(&it.run.title())]
            .into_iter()
            .chain(cells)
            .collect()
    };
    let table = Table {
        footer: footer(&spreads, [0, 1], titles.len()),
        is_grid: columns.len() > 4,
        ..Table::new(name, caption, &titles)
    };
    table.with_rows(runs.iter().enumerate().map(row).collect())
}

fn score(score: Option<f64>, spread: &Spread, competes: bool) -> Cell {
    match score {
        Some(best) if competes && score == spread.notable => Cell::Best(best),
        _ => Cell::of_score(score),
    }
}

/// Takes the places of the rows' names and of their first scores.
fn footer(spreads: &[Spread], [name_at, scores_at]: [usize; 2], width: usize) -> Vec<Vec<Cell>> {
    let defined = SUMMARIES
        .iter()
        .filter(|(_, pick)| spreads.iter().any(|it| pick(it).is_some()));
    let rows = defined.map(|(name, pick)| {
        let mut row = vec![Cell::Empty; width];
        row[name_at] = Cell::of_text(name);
        for (cell, spread) in row[scores_at..].iter_mut().zip(spreads) {
            *cell = Cell::of_score(pick(spread));
        }
        row
    });
    rows.collect()
}
