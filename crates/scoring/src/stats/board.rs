//! Which differences on a leaderboard are more than chance.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::stats::compare::LEVEL;
use crate::stats::resampling::{RESAMPLES, Resampled, SEED, Sample, interval, vectorised};
use crate::stats::{AnalysisError, Target};
use crate::tallies::{Interval, MeasureInfo, Model, Tallies, number_or_undefined};

/// The best this many ranked lines are tested against each other.
const MAX_TESTED: usize = 50;

/// A run on the board.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub id: i64,
    pub tallies: &'a Tallies,
    /// Others get an interval and nothing else.
    pub ranked: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BoardAnalysis {
    pub documents: usize,
    pub resamples: usize,
    pub seed: u64,
    /// In the order of the entries.
    pub lines: Vec<BoardLine>,
    pub pairs: Vec<Pair>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoardLine {
    pub id: i64,
    #[serde(deserialize_with = "number_or_undefined")]
    pub value: f64,
    /// None with fewer than two documents, as are the ranks.
    pub interval: Option<Interval>,
    /// The best and the worst rank of the middle 95% of resamples.
    pub ranks: Option<[u32; 2]>,
    /// Two tested lines share a letter exactly if they cannot be told apart.
    pub groups: Vec<String>,
}

/// `a` is the one with the better score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    pub a: i64,
    pub b: i64,
    /// Corrected for all the board's pairs.
    pub p_value: f64,
}

/// Nothing can be resampled, so it has the figures alone.
fn of_totals(entries: &[Entry], measure: &str) -> BoardAnalysis {
    let lines = entries.iter().map(|entry| BoardLine {
        id: entry.id,
        value: entry.tallies.measures()[measure].value,
        interval: None,
        ranks: None,
        groups: Vec::new(),
    });
    BoardAnalysis {
        lines: lines.collect(),
        ..BoardAnalysis::default()
    }
}

/// Analyses a board over the documents that `wanted` accepts.
pub fn analyse_board(
    entries: &[Entry],
    target: &Target,
    wanted: impl Fn(&str) -> bool,
) -> Result<BoardAnalysis, AnalysisError> {
    if entries.is_empty() {
        return Ok(BoardAnalysis::default());
    }
    let runs: Vec<_> = entries.iter().map(|entry| entry.tallies).collect();
    let mut model = Model::new(&runs);
    let (measure, formula) = match target.resolve(&mut model) {
        Err(AnalysisError::Total(measure)) => return Ok(of_totals(entries, &measure)),
        resolved => resolved?,
    };
    let (info, formulas) = (runs[0].info(&measure), [formula]);
    let sample = Sample::new(&model, wanted);
    let resampled = sample.bootstrap(&formulas, RESAMPLES);
    let line = |(run, entry): (usize, &Entry)| BoardLine {
        id: entry.id,
        value: sample.value(run, &formulas[0]),
        interval: resampled.as_ref().and_then(|it| interval(it.of(run, 0))),
        ranks: None,
        groups: Vec::new(),
    };
    let mut lines: Vec<_> = entries.par_iter().enumerate().map(line).collect();

    let is_ranked = |&at: &usize| entries[at].ranked && !lines[at].value.is_nan();
    let mut ranked: Vec<_> = (0..runs.len()).filter(is_ranked).collect();
    ranked.sort_by(|&a, &b| {
        info.merit(lines[b].value)
            .total_cmp(&info.merit(lines[a].value))
    });
    let ranges = resampled
        .iter()
        .flat_map(|it| rank_ranges(it, &ranked, &info));
    for (&run, range) in ranked.iter().zip(ranges) {
        lines[run].ranks = Some(range);
    }

    let tested = &ranked[..ranked.len().min(MAX_TESTED)];
    let places: Vec<_> = pairs_below(tested.len()).collect();
    let pairs: Vec<_> = places
        .iter()
        .map(|pair| pair.map(|at| tested[at]))
        .collect();
    let p_values = sample.randomise(&pairs, &formulas, RESAMPLES);
    let mut alike = vec![vec![true; tested.len()]; tested.len()];
    for (&[a, b], p_values) in places.iter().zip(&p_values) {
        alike[a][b] = p_values.corrected > LEVEL;
        alike[b][a] = alike[a][b];
    }
    for (number, group) in groups(&alike).iter().enumerate() {
        for &place in group {
            lines[tested[place]].groups.push(letter(number));
        }
    }
    let pairs = pairs.iter().zip(p_values).map(|(&[a, b], p_values)| Pair {
        a: entries[a].id,
        b: entries[b].id,
        p_value: p_values.corrected,
    });
    Ok(BoardAnalysis {
        documents: sample.documents(),
        resamples: RESAMPLES,
        seed: SEED,
        lines,
        pairs: pairs.collect(),
    })
}

impl BoardAnalysis {
    pub fn line(&self, id: i64) -> Option<&BoardLine> {
        self.lines.iter().find(|line| line.id == id)
    }
}

impl BoardLine {
    /// Such as "2–5", or "1".
    pub fn rank_range(&self) -> Option<String> {
        self.ranks.map(|[best, worst]| match best == worst {
            true => best.to_string(),
            false => format!("{best}–{worst}"),
        })
    }
}

fn pairs_below(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| [a, b]))
}

/// Runs that tie in a resample could each have any of the ranks they span.
fn rank_ranges(resampled: &Resampled, runs: &[usize], info: &MeasureInfo) -> Vec<[u32; 2]> {
    let of_run = |&run: &usize| {
        resampled
            .of(run, 0)
            .into_iter()
            .map(|value| info.merit(value))
            .collect()
    };
    let values: Vec<Vec<_>> = runs.iter().map(of_run).collect();
    let range = |own: &Vec<f64>| {
        let (mut best, mut worst) = (vec![1_u32; own.len()], vec![0_u32; own.len()]);
        vectorised(
            #[inline(always)]
            || {
                for other in &values {
                    let ranks = best.iter_mut().zip(&mut worst);
                    for ((best, worst), (own, other)) in ranks.zip(own.iter().zip(other)) {
                        *best += u32::from(other > own);
                        *worst += u32::from(other >= own);
                    }
                }
            },
        );
        let tail = own.len() / 40;
        [
            *best.select_nth_unstable(tail).1,
            *worst.select_nth_unstable(own.len() - tail - 1).1,
        ]
    };
    values.par_iter().map(range).collect()
}

/// Sets of places that are all alike, and that between them hold every place and every such pair.
pub(crate) fn groups(alike: &[Vec<bool>]) -> Vec<Vec<usize>> {
    let count = alike.len();
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for [a, b] in pairs_below(count).chain((0..count).map(|place| [place; 2])) {
        if !alike[a][b] || groups.iter().any(|it| it.contains(&a) && it.contains(&b)) {
            continue;
        }
        let mut group = vec![a, b];
        // Neighbours first, so that a group is an unbroken stretch of the board where it can be.
        for place in (a..count).chain((0..a).rev()) {
            if group.iter().all(|&member| alike[member][place]) {
                group.push(place);
            }
        }
        group.sort_unstable();
        group.dedup();
        groups.push(group);
    }
    groups.sort();
    groups
}

/// `a` to `z`, then `a2` to `z2`, and so on.
fn letter(number: usize) -> String {
    let letter = char::from(b'a' + (number % 26) as u8);
    match number / 26 {
        0 => letter.to_string(),
        round => format!("{letter}{}", round + 1),
    }
}
