//! Runs voting on what to predict.

use std::io;
use std::io::{BufWriter, Write};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::engine::{Prediction, RunWriter};
use crate::input::{ReadOptions, Source};
use crate::tallies::Measures;
use crate::task::{Scoring, Task};

/// Each run has one vote for each of its predictions, on all released documents.
#[derive(Default)]
pub struct Ensemble {
    /// The one whose predictions are voted on, if not the primary.
    measure: Option<String>,
    runs: u32,
    votes: HashMap<Prediction, u32>,
}

/// The ensemble that keeps what has at least `votes`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Threshold {
    pub votes: u32,
    /// On all released documents.
    pub predictions: u64,
    /// None if what is left is no valid run, such as nothing at all.
    pub measures: Option<Measures>,
}

impl Ensemble {
    pub fn under(measure: &str) -> Self {
        Self {
            measure: Some(measure.to_owned()),
            ..Self::default()
        }
    }

    pub fn add_run(&mut self, task: &Task, run: &Source, options: &ReadOptions) -> io::Result<()> {
        self.runs += 1;
        if task.run_writer().is_none() {
            return Ok(());
        }
        task.predictions(self.measure.as_deref(), run, options, &mut |prediction| {
            *self.votes.entry(prediction).or_default() += 1;
        })
    }

    /// True for tasks whose runs make no separate predictions, such as generated text.
    pub fn is_empty(&self) -> bool {
        self.votes.is_empty()
    }

    /// From one vote to all. Each is written out and scored as any run is.
    pub fn thresholds(&self, task: &Task, options: &ReadOptions) -> io::Result<Vec<Threshold>> {
        let (mut kept, write) = (self.with_at_least(1), writer(task)?);
        let threshold = |votes| {
            kept.retain(|&(_, count)| count >= votes);
            let file = tempfile::NamedTempFile::new()?;
            let mut out = BufWriter::new(file.as_file());
            write(&kept, &mut out)?;
            out.flush()?;
            let measures = match task.score(&Source::new(file.path()), &options.without_layout())? {
                Scoring::Scored(report) => Some(report.measures),
                Scoring::Rejected(_) => None,
            };
            Ok(Threshold {
                votes,
                predictions: kept.len() as u64,
                measures,
            })
        };
        (1..=self.runs).map(threshold).collect()
    }

    /// Writes the silver standard as a run, and gives its file extension. It depends on nothing hidden.
    pub fn write(&self, task: &Task, votes: u32, out: &mut dyn Write) -> io::Result<&'static str> {
        writer(task)?(&self.with_at_least(votes), out)
    }

    fn with_at_least(&self, votes: u32) -> Vec<(Prediction, u32)> {
        let kept = self.votes.iter().filter(|&(_, &count)| count >= votes);
        let mut kept: Vec<_> = kept.map(|(it, &count)| (it.clone(), count)).collect();
        kept.sort_unstable();
        kept
    }
}

fn writer(task: &Task) -> io::Result<RunWriter<'_>> {
    task.run_writer()
        .ok_or_else(|| io::Error::other("this task's runs cannot be put to a vote"))
}
