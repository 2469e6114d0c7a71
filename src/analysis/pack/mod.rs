//! The tables, figures and data of an overview paper. No file names a scored document.

mod drawings;
mod frames;
mod latex;
mod overall;
mod results;
mod table;
mod taking_part;

use anyhow::{Context, Result};
use askama::Template;
use indexmap::IndexSet;

use self::frames::{Pivoted, pivot};
pub(crate) use self::overall::{PackOverall, PackOverallRow, PackTrack};
use super::{BoardAnalysis, BoardLine, Target, Threshold};
use crate::domain::columns::{self, Column};
use crate::domain::disclosure::disclose_all;
use crate::domain::labels::Selection;
use crate::scoring::{Measure, MeasureInfo, Measures, Summary, Tallies};

pub(crate) struct PackInput<'a> {
    /// Such as the names of the competition, the track and the phase.
    pub title: &'a str,
    pub signature: &'a str,
    pub target: &'a Target,
    pub decimals: u8,
    pub teams: &'a [PackTeam],
    /// The board's lines in their order, then any other runs.
    pub runs: &'a [PackRun<'a>],
    /// With an entry for each run that should have an interval.
    pub board: &'a BoardAnalysis,
    pub gold: &'a Summary,
    /// Empty for no such table.
    pub ensemble: &'a [Threshold],
    /// Present if the phase counts for an overall board. It has no rows while that is withheld.
    pub overall: Option<&'a PackOverall>,
    /// Decides the numbers that stand for the documents. No reader may know it.
    pub secret: &'a str,
}

pub(crate) struct PackTeam {
    pub name: String,
    /// Titles and answers, the affiliation among them.
    pub fields: Vec<(String, String)>,
}

pub(crate) struct PackRun<'a> {
    /// Its id in the board's analysis.
    pub id: i64,
    pub team: String,
    pub name: String,
    pub mark: RunMark,
    /// It has a line on the board.
    pub counted: bool,
    pub rank: Option<u32>,
    pub fields: Vec<(String, String)>,
    pub tallies: &'a Tallies,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RunMark {
    Regular,
    Baseline,
    Late,
}

/// The input, with every run scored.
struct Paper<'a> {
    input: &'a PackInput<'a>,
    runs: Vec<Scored<'a>>,
    measure: MeasureInfo,
    measure_name: &'a str,
    /// Of the figure that ranks, such as "F1".
    figure: String,
    /// Whether the ranking measure has a precision and a recall of its own.
    has_rates: bool,
    /// The one that ranks is first.
    columns: Vec<Column>,
    /// The measure that has the scores per label.
    labelled: MeasureInfo,
    labelled_name: String,
}

struct Scored<'a> {
    run: &'a PackRun<'a>,
    measures: Measures,
    /// The one that ranks.
    measure: Measure,
    figure: f64,
    /// The better run's is higher.
    merit: f64,
    line: Option<&'a BoardLine>,
}

#[derive(Template)]
#[template(path = "analysis/pack/readme.md", escape = "none")]
struct Readme<'a> {
    title: String,
    input: &'a PackInput<'a>,
    tables: &'a [table::Table],
    drawings: Vec<&'a str>,
}

/// Each file's path and bytes.
pub(crate) fn pack(input: &PackInput) -> Result<Vec<(String, Vec<u8>)>> {
    let paper = Paper::new(input)?;
    let mut tables = results::tables(&paper)?;
    tables.extend(input.overall.map(overall::table));
    tables.extend(taking_part::tables(input));
    tables.retain(|table| !table.rows.is_empty());
    let drawings = drawings::all(&paper)?;
    let readme = Readme {
        title: table::markdown_escaped(input.title),
        input,
        tables: &tables,
        drawings: drawings.iter().map(|(name, _)| *name).collect(),
    };
    let overview = latex::overview(input, &tables);
    let mut files = vec![
        ("README.md".to_owned(), (readme.render()? + "\n").into()),
        ("overview.tex".to_owned(), overview.into()),
    ];
    for table in &tables {
        let forms = [
            ("tex", latex::table(table, input.decimals).into()),
            ("md", table.markdown(input.decimals).into()),
            ("csv", table.csv()),
        ];
        files.extend(forms.map(|(end, bytes)| (format!("tables/{}.{end}", table.name), bytes)));
    }
    let drawings = drawings.into_iter();
    files.extend(drawings.map(|(name, svg)| (format!("figures/{name}.svg"), svg.into())));
    files.push((
        "per-document.parquet".to_owned(),
        frames::per_document(input)?,
    ));
    Ok(files)
}

impl<'a> Paper<'a> {
    fn new(input: &'a PackInput<'a>) -> Result<Self> {
        let first = input.runs.first().context("no run has been scored")?;
        let name = input
            .target
            .measure
            .as_deref()
            .or(first.tallies.measure_names().next());
        let (name, statistic) = (name.unwrap_or_default(), input.target.statistic);
        let score = |run: &'a PackRun<'a>| {
            let measures = run.tallies.measures();
            let measure = measures.get(name)?.clone();
            Some(Scored {
                run,
                merit: measure.merit(name, measure.statistic(statistic)?),
                figure: measure.statistic(statistic)?,
                measure,
                measures,
                line: input.board.line(run.id),
            })
        };
        let runs: Option<Vec<_>> = input.runs.iter().map(score).collect();
        let runs = runs.with_context(|| format!("a run lacks the figure of {name} that ranks"))?;
        let measure = runs[0].measure.info(name);
        let shown = disclose_all(&runs[0].measures);
        let labelled = columns::labelled_measure(&shown, name);
        Ok(Self {
            input,
            has_rates: runs[0].measure.micro.is_some() && !columns::counts_classes(name, &measure),
            columns: columns::columns(&shown, name, statistic.into()),
            labelled: runs[0].measures[labelled].info(labelled),
            labelled_name: labelled.to_owned(),
            runs,
            figure: columns::figure_title(name, &measure, statistic.into()),
            measure,
            measure_name: name,
        })
    }

    /// A run's scores per label.
    fn by_label<'b>(&self, run: &'b Scored) -> &'b Measure {
        run.measures
            .get(&self.labelled_name)
            .unwrap_or(&run.measure)
    }

    fn gold_items(&self, label: &str) -> Option<u64> {
        let counted = (self.counted()).find_map(|it| self.by_label(it).labels.get(label))?;
        Some(counted.tp + counted.fn_)
    }

    /// The counted runs' labels, where there is room for only so many.
    fn labels(&self, most: usize) -> Selection<&str> {
        let measures = self.counted().map(|it| self.by_label(it));
        let labels = measures.flat_map(|it| it.labels.keys().chain(it.parts.keys()));
        let labels = IndexSet::<&str>::from_iter(labels.map(String::as_str));
        Selection::new(labels, most, |label| self.gold_items(label))
    }

    /// A column for each of `labels`, with each run's F1 for it, or its value where there is none.
    fn label_values(&self, runs: &[&Scored], labels: &[&str]) -> Result<Vec<Pivoted>> {
        self.label_rates(runs, labels, |measure, label| {
            let f1 = measure.labels.get(label).map(|it| it.f1);
            f1.or_else(|| Some(measure.parts.get(label)?.value))
        })
    }

    fn label_rates(
        &self,
        runs: &[&Scored],
        labels: &[&str],
        rate: impl Fn(&Measure, &str) -> Option<f64>,
    ) -> Result<Vec<Pivoted>> {
        Ok(pivot(runs, &self.labelled, |run| {
            let rates = labels.iter();
            rates
                .filter_map(|&label| Some((label, rate(self.by_label(run), label)?)))
                .collect()
        })?)
    }

    /// Those with a line on the board.
    fn counted(&self) -> impl Iterator<Item = &Scored<'a>> + Clone {
        self.runs.iter().filter(|it| it.run.counted)
    }
}

impl RunMark {
    fn word(self) -> &'static str {
        match self {
            Self::Regular => "",
            Self::Baseline => "baseline",
            Self::Late => "late",
        }
    }
}

impl PackRun<'_> {
    /// The team's name and the mark. A team can have several baselines, so those are named too.
    fn title(&self) -> String {
        match self.mark {
            RunMark::Regular => self.team.clone(),
            RunMark::Baseline => format!("{} (baseline)", self.name),
            RunMark::Late => format!("{} (late)", self.team),
        }
    }
}
