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

pub(crate) use self::overall::{PackOverall, PackOverallRow, PackTrack};
use super::{BoardAnalysis, BoardLine, Target, Threshold, figure_title};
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
    has_rates: bool,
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
        Ok(Self {
            input,
            has_rates: runs[0].measure.micro.is_some(),
            runs,
            figure: figure_title(&measure, statistic).to_owned(),
            measure,
            measure_name: name,
        })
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
