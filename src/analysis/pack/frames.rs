//! The data frames behind the pack: grouping, pivoting and Parquet.

use std::collections::BTreeSet;
use std::sync::PoisonError;

use foldhash::HashMap;
use polars::prelude::{
    ChunkCompareEq, Column, DataFrame, ParquetWriter, PolarsResult, SortMultipleOptions,
};
use sha2::{Digest, Sha256};

use super::{PackInput, PackRun, RunMark, Scored};
use crate::scoring::{MeasureInfo, Point, Record, Tally};

/// Of some scores. One score has no deviation.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    pub mean: Option<f64>,
    pub median: Option<f64>,
    pub deviation: Option<f64>,
    pub best: Option<f64>,
    /// The same, unless it is a score of 0 where higher is better.
    pub notable: Option<f64>,
}

/// One column of a pivot: a label or a measure, and each run's score for it.
pub(super) struct Pivoted {
    pub key: String,
    /// In the order of the runs.
    pub scores: Vec<Option<f64>>,
    /// Over the ranked runs.
    pub spread: Spread,
}

/// Turns each run's keys and scores into a column for each key, in order of appearance.
pub(super) fn pivot<'a>(
    runs: &[&'a Scored],
    measure: &MeasureInfo,
    scores: impl Fn(&'a Scored) -> Vec<(&'a str, f64)>,
) -> PolarsResult<Vec<Pivoted>> {
    let long = (0_u32..).zip(runs).flat_map(|(place, run)| {
        let of_run = scores(run).into_iter();
        of_run.map(move |(key, score)| (place, run.run.rank.is_some(), key, score))
    });
    let (places, ranked, keys, scores): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = long.collect();
    if keys.is_empty() {
        return Ok(Vec::new());
    }
    let frame = DataFrame::new_infer_height(vec![
        Column::new("run".into(), places),
        Column::new("ranked".into(), ranked),
        Column::new("key".into(), keys),
        Column::new("score".into(), scores),
    ])?;
    let column = |group: DataFrame| {
        let mut scores = vec![None; runs.len()];
        let places = group.column("run")?.u32()?.into_no_null_iter();
        for (place, score) in places.zip(group.column("score")?.f64()?.iter()) {
            scores[place as usize] = score;
        }
        Ok(Pivoted {
            key: group
                .column("key")?
                .str()?
                .get(0)
                .unwrap_or_default()
                .to_owned(),
            scores,
            spread: Spread::of(
                group
                    .filter(group.column("ranked")?.bool()?)?
                    .column("score")?,
                measure,
            )?,
        })
    };
    frame
        .partition_by_stable(["key"], true)?
        .into_iter()
        .map(column)
        .collect()
}

/// The place of each team's best regular run, the best first.
pub(super) fn best_of_teams(runs: &[Scored]) -> PolarsResult<Vec<usize>> {
    let frame = DataFrame::new_infer_height(vec![
        Column::new("run".into(), Vec::from_iter(0..runs.len() as u32)),
        Column::new(
            "team".into(),
            Vec::from_iter(runs.iter().map(|it| it.run.team.as_str())),
        ),
        Column::new(
            "mark".into(),
            Vec::from_iter(runs.iter().map(|it| it.run.mark.word())),
        ),
        Column::new(
            "figure".into(),
            Vec::from_iter(runs.iter().map(|it| it.merit)),
        ),
    ])?;
    let regular = frame.filter(&frame.column("mark")?.str()?.equal(RunMark::Regular.word()))?;
    if regular.height() == 0 {
        return Ok(Vec::new());
    }
    let order = SortMultipleOptions::new()
        .with_order_descending(true)
        .with_maintain_order(true);
    let teams = regular
        .sort(["figure"], order)?
        .partition_by_stable(["team"], false)?;
    let first = |team: &DataFrame| Ok(team.column("run")?.u32()?.get(0).unwrap_or(0) as usize);
    teams.iter().map(first).collect()
}

impl Spread {
    pub fn over(scores: Vec<Option<f64>>, measure: &MeasureInfo) -> PolarsResult<Self> {
        Self::of(&Column::new("score".into(), scores), measure)
    }

    fn of(scores: &Column, measure: &MeasureInfo) -> PolarsResult<Self> {
        let scores = scores.filter(&scores.is_not_nan()?)?;
        let scores = scores.as_materialized_series();
        let best: Option<f64> = if measure.lower_is_better {
            scores.min()?
        } else {
            scores.max()?
        };
        Ok(Self {
            mean: scores.mean(),
            median: scores.median(),
            deviation: scores.std(1),
            best,
            notable: best.filter(|&best| measure.lower_is_better || best > 0.0),
        })
    }
}

/// Every run's tallies as Parquet, with numbers for the documents.
pub(super) fn per_document(input: &PackInput) -> PolarsResult<Vec<u8>> {
    let ids: BTreeSet<_> = input
        .runs
        .iter()
        .flat_map(|run| run.tallies.documents().iter())
        .collect();
    let mut ids = Vec::from_iter(ids);
    ids.sort_by_cached_key(|id| Sha256::digest(format!("pack\n{}\n{id}", input.secret)).to_vec());
    let numbers: HashMap<_, u32> = ids.into_iter().zip(1..).collect();
    let frame = |run: &PackRun| {
        let documents = run.tallies.documents();
        let number = |record: &Record| numbers.get(&documents[record.row as usize]).copied();
        // The order of the rows would give the order of the ids away.
        let mut records = run.tallies.records();
        records.sort_by_cached_key(number);
        run_frame(run, &records, records.iter().map(number).collect())
    };
    let mut bytes = Vec::new();
    let schema = run_frame(&input.runs[0], &[], Vec::new())?.schema().clone();
    let mut writer = ParquetWriter::new(&mut bytes).batched(&schema)?;
    for run in input.runs {
        writer.write_batch(&frame(run)?)?;
    }
    // `finish` would add an Arrow schema with string views, which many readers cannot use.
    let file = writer.get_writer().lock();
    file.unwrap_or_else(PoisonError::into_inner)
        .end(Some(Vec::new()))?;
    drop(writer);
    Ok(bytes)
}

fn run_frame(
    run: &PackRun,
    records: &[Record],
    numbers: Vec<Option<u32>>,
) -> PolarsResult<DataFrame> {
    let height = records.len();
    let count = |name: &str, pick: fn(Tally) -> u64| {
        let counts = records
            .iter()
            .map(|it| it.counts.map(|counts| pick(counts) as i64));
        Column::new(name.into(), Vec::from_iter(counts))
    };
    let of_point = |name: &str, pick: fn(Point) -> f64| {
        let values = records.iter().map(|it| it.point.map(pick));
        Column::new(name.into(), Vec::from_iter(values))
    };
    let systems = Vec::from_iter(records.iter().map(|it| it.point.map(|it| it.system + 1)));
    let ranks = |hits: &[u32]| Vec::from_iter(hits.iter().map(|it| (it + 1).to_string())).join(" ");
    let (each, mark) = (
        records.iter(),
        Some(run.mark.word()).filter(|word| !word.is_empty()),
    );
    let fractions = each
        .clone()
        .map(|it| it.fraction.map(|(sum, count)| (sum, count as i64)).unzip());
    let (sums, counts): (Vec<_>, Vec<_>) = fractions.unzip();
    let columns = vec![
        Column::new("run_id".into(), vec![run.id; height]),
        Column::new("team".into(), vec![run.team.as_str(); height]),
        Column::new("run".into(), vec![run.name.as_str(); height]),
        Column::new("status".into(), vec![mark; height]),
        Column::new("counted".into(), vec![run.counted; height]),
        Column::new("document".into(), numbers),
        Column::new(
            "measure".into(),
            Vec::from_iter(each.clone().map(|it| it.measure)),
        ),
        Column::new(
            "label".into(),
            Vec::from_iter(each.clone().map(|it| it.label)),
        ),
        count("gold", |it| it.gold),
        count("gold_matched", |it| it.found),
        count("predicted", |it| it.predicted),
        count("predicted_matched", |it| it.right),
        Column::new("sum".into(), sums),
        Column::new("count".into(), counts),
        Column::new(
            "hit_ranks".into(),
            Vec::from_iter(each.map(|it| it.hits.map(ranks))),
        ),
        Column::new("system".into(), systems),
        of_point("score", |it| it.score),
        of_point("rating", |it| it.rating),
    ];
    DataFrame::new(height, columns)
}
