//! A whole task, hidden material included.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use super::preset::Preset;
use super::program::Sandbox;
use super::released::Released;
use super::report::Scoring;
use super::settings::Settings;
use super::spec::TaskSpec;
use crate::engine::{AnyScorer, FileRole, Loader, Outcomes, Prediction, RunWriter};
use crate::input::{Limits, ReadOptions, Source};
use crate::judging::{JudgeError, Judging, ReferenceClaims, Verdicts};
use crate::problems::{Code, Problem, TaskError};

/// A task that can score runs.
#[derive(Clone, Debug)]
pub struct Task {
    signature: String,
    settings: Settings,
    judging: Option<Judging>,
    /// Only its sandbox counts.
    confined: ReadOptions,
    pub(super) scorer: Arc<dyn AnyScorer>,
    /// Warnings and notes about all the task's files.
    pub(super) problems: Vec<Problem>,
}

impl Task {
    /// Reads and checks all the files of a task.
    pub fn load(spec: &TaskSpec, limits: &Limits) -> Result<Self, TaskError> {
        spec.settings.scheme()?;
        spec.required(FileRole::Gold)?;
        Self::with_released(Released::load(spec, limits)?, spec, limits)
    }

    /// Shares the index of `released`, which must have been loaded with the same settings and
    /// released files. A large task is then indexed once for validating and scoring.
    pub fn with_released(
        released: Released,
        spec: &TaskSpec,
        limits: &Limits,
    ) -> Result<Self, TaskError> {
        let mut loader = Loader::new(spec.files.clone(), ReadOptions::new(*limits));
        loader.problems = released.problems;
        Ok(Self {
            signature: spec.settings.signature()?,
            settings: spec.settings.clone(),
            judging: None,
            confined: ReadOptions::default(),
            scorer: released.corpus.with_gold(&mut loader)?,
            problems: TaskError::check(loader.problems)?,
        })
    }

    /// Gives the task its judges, without loading or calling them. A task that needs none ignores
    /// them.
    ///
    /// # Errors
    /// If the task names a judge that is not there.
    pub fn judged_by(mut self, judging: &Judging) -> Result<Self, JudgeError> {
        self.signature = self.settings.judged_signature(judging)?;
        self.judging = Some(judging.clone());
        Ok(self)
    }

    /// Lets the task run its programs, in this.
    #[doc(hidden)]
    #[must_use]
    pub fn confined_by(mut self, sandbox: Option<Arc<dyn Sandbox>>) -> Self {
        self.confined.sandbox = sandbox;
        self
    }

    /// Validates and scores a run in one pass. The problems are those of [`Released::validate`],
    /// so they say nothing about hidden material. Where the gold holds the texts or questions and no
    /// texts file is given, they count as released.
    ///
    /// # Errors
    /// Only when the machine cannot read the file, or with a [`JudgeError`] inside when a judge
    /// fails. Whatever is wrong with the file's bytes is a problem.
    pub fn score(&self, run: &Source, options: &ReadOptions) -> io::Result<Scoring> {
        Ok(self.judge(run, options)?.0)
    }

    /// Like [`Self::score`], with the verdicts if the run was judged. Those show the gold.
    pub fn judge(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> Result<(Scoring, Option<Verdicts>), JudgeError> {
        let mut options = options.clone();
        options.sandbox = options.sandbox.or(self.confined.sandbox.clone());
        let (tallied, problems) = self.scorer.score(run, &options, self.judging.as_ref())?;
        let (tallies, verdicts) = tallied
            .map(|it| ((it.tallies, it.read_as), it.verdicts))
            .unzip();
        Ok((
            Scoring::new(&self.signature, tallies, problems),
            verdicts.flatten(),
        ))
    }

    /// False where the gold is only passed on, to a program or to people.
    pub(super) fn reads_gold(&self) -> bool {
        Preset::named(&self.settings.preset).is_ok_and(Preset::has_own_scorer)
    }

    /// That of its reports.
    pub fn signature(&self) -> &str {
        &self.signature
    }

    /// Warnings and notes about the task's own files.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Sorted as strings.
    pub fn scored_documents(&self) -> impl Iterator<Item = &str> {
        self.scorer.scored().iter()
    }

    /// What became of each item under a measure. This shows the gold. None if the run is
    /// rejected, or the measure has no items.
    pub fn outcomes(
        &self,
        run: &Source,
        options: &ReadOptions,
        measure: &str,
    ) -> io::Result<Option<Outcomes>> {
        self.scorer.outcomes(run, options, measure)
    }

    /// The released text that a document's marks index, if there is one.
    pub fn text(&self, document: &str) -> io::Result<Option<String>> {
        self.scorer.text(document)
    }

    /// A run's valid claims under a measure or else the primary one, on all released documents, each once.
    pub fn predictions(
        &self,
        measure: Option<&str>,
        run: &Source,
        options: &ReadOptions,
        sink: &mut dyn FnMut(Prediction),
    ) -> io::Result<()> {
        self.scorer
            .corpus()
            .predictions(measure, run, options, sink)
    }

    /// None if runs' predictions cannot be put to a vote.
    pub fn run_writer(&self) -> Option<RunWriter<'_>> {
        self.scorer.corpus().run_writer()
    }

    /// About how many calls a run takes. None if it takes no judge.
    pub fn estimated_calls(&self) -> Option<u64> {
        self.scorer
            .judged()?
            .estimated_calls(self.judging.as_ref()?)
    }

    /// How many calls [`Self::completed_gold`] takes if every reply can be read.
    pub fn extraction_calls(&self) -> u64 {
        self.judging
            .as_ref()
            .and_then(|judging| self.scorer.judged()?.extraction_calls(judging))
            .unwrap_or(0)
    }

    /// The gold file with what it lacks filled in, to be kept in its place: the references'
    /// claims, and the inputs' numbers. None if it lacks nothing.
    pub fn completed_gold(&self) -> Result<Option<Vec<u8>>, JudgeError> {
        self.scorer
            .judged()
            .map_or(Ok(None), |it| it.completed_gold(self.judging.as_ref()))
    }

    /// Where the gold supplies none, these are the references' sentences.
    pub fn reference_claims(&self) -> Vec<ReferenceClaims> {
        self.scorer
            .judged()
            .map_or(Vec::new(), |it| it.reference_claims())
    }
}

impl TaskSpec {
    /// Whether the gold file holds answers that the task does not score. They may be a later test's.
    pub fn gold_has_unscored_answers(&self, limits: &Limits) -> Result<bool, TaskError> {
        let (task, gold) = (Task::load(self, limits)?, self.required(FileRole::Gold)?);
        let is_left_out = |problem: &Problem| {
            let is_in_gold = (problem.file.as_ref()).is_some_and(|it| it.starts_with(gold.name()));
            problem.code == Code::UnscoredGold.as_str()
                || (problem.code == Code::IgnoredFiles.as_str() && is_in_gold)
        };
        let mut unlisted = self.clone();
        let has_more = |all: Task| all.scorer.gold_counts().total > task.scorer.gold_counts().total;
        Ok(self.settings.filters_gold()
            || task.problems.iter().any(is_left_out)
            || (unlisted.files.remove(&FileRole::Documents).is_some()
                && Task::load(&unlisted, limits).map_or(true, has_more)))
    }

    /// Where the gold holds the questions too and no texts are given, writes the questions into
    /// `scratch` as the file for participants.
    pub fn derive_released(
        &self,
        scratch: &Path,
        limits: &Limits,
    ) -> Result<Vec<(FileRole, Source)>, TaskError> {
        let has = |role| self.files.contains_key(&role);
        self.settings.scheme()?;
        if !Preset::named(&self.settings.preset)?.gold_holds_texts
            || has(FileRole::Texts)
            || !has(FileRole::Gold)
        {
            return Ok(Vec::new());
        }
        let Some((name, bytes)) = Task::load(self, limits)?.scorer.derived_texts() else {
            return Ok(Vec::new());
        };
        let path = scratch.join(format!("derived-{name}"));
        fs::create_dir_all(scratch)
            .and_then(|()| fs::write(&path, bytes))
            .map_err(|error| {
                let message = format!("The file for participants cannot be written: {error}.");
                Problem::error(
                    Code::UnwritableFile,
                    message,
                    "Check that the disk has room.",
                )
                .in_file(name)
            })?;
        Ok(vec![(FileRole::Texts, Source::new(path).named(name))])
    }
}
