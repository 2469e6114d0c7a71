//! A whole task, hidden material included.

use std::any::Any;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::{FileRole, HiddenHalf, Loader, Released, Settings, TaskError, TaskSpec};
use crate::scoring::measures::LibraryScores;
use crate::scoring::{
    Judging, Limits, Outcomes, Prediction, Problem, ReadOptions, Report, Scoring, Source, Tallies,
    extraction, relations,
};

/// A task that can score runs.
#[derive(Clone, Debug)]
pub struct Task {
    pub(super) signature: String,
    pub(super) settings: Settings,
    pub(super) judging: Option<Judging>,
    pub(super) half: Arc<dyn HiddenHalf>,
    /// Warnings and notes about all the task's files.
    pub(super) problems: Vec<Problem>,
}

impl Task {
    /// Reads and checks all the files of a task.
    pub fn load(spec: &TaskSpec, limits: &Limits) -> Result<Self, TaskError> {
        spec.settings.resolve()?;
        spec.required(FileRole::Gold)?;
        Self::with_released(Released::load(spec, limits)?, spec, limits)
    }

    /// Shares the index of `released`, which must have been loaded with the same settings and
    /// released files. A large task is then indexed once for validating and scoring.
    pub(crate) fn with_released(
        released: Released,
        spec: &TaskSpec,
        limits: &Limits,
    ) -> Result<Self, TaskError> {
        let signature = spec.settings.signature()?;
        let mut loader = Loader {
            options: ReadOptions::new(*limits),
            problems: released.problems,
        };
        Ok(Self {
            signature,
            settings: spec.settings.clone(),
            judging: None,
            half: released.half.with_gold(spec, &mut loader)?,
            problems: TaskError::check(loader.problems)?,
        })
    }

    /// Validates and scores a run in one pass. The problems are those of [`Released::validate`],
    /// so they say nothing about hidden material. Where the gold holds the texts or questions and no
    /// texts file is given, they count as released.
    ///
    /// # Errors
    /// Only when the machine cannot read the file, or with a [`JudgeError`](crate::scoring::JudgeError)
    /// inside when a judge fails. Whatever is wrong with the file's bytes is a problem.
    pub fn score(&self, run: &Source, options: &ReadOptions) -> io::Result<Scoring> {
        Ok(self.judge(run, options)?.0)
    }

    /// Scores a run for `goldboard posology`, with a report on its wrong queries.
    pub(crate) fn score_and_explain(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Scoring, String)> {
        let half: &dyn Any = &*self.half;
        let (tallies, problems, errors) = half
            .downcast_ref::<extraction::Gold>()
            .ok_or_else(|| io::Error::other("only answers in JSON have this report"))?
            .tally_and_explain(run, options)?;
        Ok((self.scoring(tallies, problems), errors))
    }

    pub(super) fn scoring(&self, tallies: Option<Tallies>, problems: Vec<Problem>) -> Scoring {
        let Some(tallies) = tallies else {
            return Scoring::Rejected(problems);
        };
        let measures = tallies.measures();
        Scoring::Scored(Report {
            signature: self.signature.clone(),
            primary: measures.keys().next().cloned().unwrap_or_default(),
            measures,
            problems,
            tallies: Box::new(tallies),
        })
    }

    /// What became of each item under a measure. This shows the gold. None if the run is
    /// rejected, or the measure has no items.
    pub(crate) fn outcomes(
        &self,
        run: &Source,
        options: &ReadOptions,
        measure: &str,
    ) -> io::Result<Option<Outcomes>> {
        self.half.outcomes(run, options, measure)
    }

    /// The released text that a document's marks index, if there is one.
    pub(crate) fn text(&self, document: &str) -> io::Result<Option<String>> {
        self.half.text(document)
    }

    /// A run's valid claims under a measure or else the primary one, on all released documents, each once.
    pub(crate) fn predictions(
        &self,
        measure: Option<&str>,
        run: &Source,
        options: &ReadOptions,
        sink: &mut dyn FnMut(Prediction),
    ) -> io::Result<()> {
        let released = self.half.released();
        match measure {
            Some(measure) => released.predictions_under(measure, run, options, sink),
            None => released.predictions(run, options, sink),
        }
    }

    /// Whether runs' predictions can be put to a vote.
    pub(crate) fn can_vote(&self) -> bool {
        self.half.released().can_vote()
    }

    /// Writes sorted predictions as a valid run, and gives its file extension. Of claims that
    /// exclude each other, the one with the most votes is written.
    pub(crate) fn write_run(
        &self,
        votes: &[(Prediction, u32)],
        out: &mut dyn Write,
    ) -> io::Result<&'static str> {
        self.half.released().write_run(votes, out)
    }

    /// Scores a run for `goldboard drugprot`, which loads the task under official rules.
    pub(crate) fn score_as_library(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<Result<LibraryScores, Vec<Problem>>> {
        let half: &dyn Any = &*self.half;
        half.downcast_ref::<relations::Gold>()
            .ok_or_else(|| io::Error::other("the DrugProt library scores only relations"))?
            .score_as_library(run, options)
    }
}

impl TaskSpec {
    /// Where the gold holds the questions too and no texts are given, writes the questions into
    /// `scratch` as the file for participants.
    pub(crate) fn derive_released(
        &self,
        scratch: &Path,
        limits: &Limits,
    ) -> Result<Vec<(FileRole, Source)>, TaskError> {
        let has = |role| self.files.contains_key(&role);
        let preset = self.settings.resolve()?;
        if !preset.gold_holds_texts || has(FileRole::Texts) || !has(FileRole::Gold) {
            return Ok(Vec::new());
        }
        let Some((name, bytes)) = Task::load(self, limits)?.half.derived_texts() else {
            return Ok(Vec::new());
        };
        let path = scratch.join(format!("derived-{name}"));
        fs::create_dir_all(scratch)
            .and_then(|()| fs::write(&path, bytes))
            .map_err(|error| {
                let message = format!("The file for participants cannot be written: {error}.");
                Problem::error("unwritable-file", message, "Check that the disk has room.")
                    .in_file(name)
            })?;
        Ok(vec![(FileRole::Texts, Source::new(path).named(name))])
    }
}
