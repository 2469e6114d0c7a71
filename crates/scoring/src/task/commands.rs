//! Tasks of one known kind, for the commands that mimic an original scorer.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use super::report::Scoring;
use super::settings::Settings;
use super::spec::TaskSpec;
use crate::engine::{Corpus, FileRole, Kind, Scheme, Scorer};
use crate::input::{Limits, ReadOptions, Source};
use crate::kinds::extraction::{Extraction, compare_answers, wrong_queries};
use crate::kinds::relations::{LibraryScores, Relations, library_scores};
use crate::problems::{Problem, TaskError};
use crate::rules::Rules;

/// A DrugProt task, for `goldboard drugprot`.
pub struct DrugProtLibrary {
    scorer: Scorer<Relations>,
    /// Warnings and notes about the task's own files.
    pub problems: Vec<Problem>,
}

/// A task of structured answers, for `goldboard posology`.
pub struct QueryReport {
    scorer: Scorer<Extraction>,
    signature: String,
    /// Warnings and notes about the task's own files.
    pub problems: Vec<Problem>,
}

impl DrugProtLibrary {
    pub fn load(files: BTreeMap<FileRole, Source>, limits: &Limits) -> Result<Self, TaskError> {
        let settings = Settings {
            rules: Rules::Official,
            ..Settings::new("drugprot")
        };
        let (scorer, problems) = load(&TaskSpec::new(settings, files), limits)?;
        Ok(Self { scorer, problems })
    }

    /// What the library would print unless the run is rejected, and the run's problems.
    pub fn score(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<LibraryScores>, Vec<Problem>)> {
        let (run, problems) = self.scorer.read_run(run, options)?;
        Ok((run.map(|run| library_scores(&self.scorer, run)), problems))
    }
}

impl QueryReport {
    /// The preset must be `posology` or `json-extraction`.
    pub fn load(spec: &TaskSpec, limits: &Limits) -> Result<Self, TaskError> {
        let (scorer, problems) = load(spec, limits)?;
        Ok(Self {
            scorer,
            signature: spec.settings.signature()?,
            problems,
        })
    }

    /// Scores a run, with a report on its wrong queries if that is `wanted`.
    pub fn score(
        &self,
        run: &Source,
        options: &ReadOptions,
        wanted: bool,
    ) -> io::Result<(Scoring, String)> {
        let (run, problems) = self.scorer.read_run(run, options)?;
        let report = run
            .as_ref()
            .filter(|_| wanted)
            .map(|run| wrong_queries(&self.scorer, &run.content));
        let read_as = run.as_ref().and_then(|run| run.read_as.clone());
        let tallies = run.map(|run| {
            (
                self.scorer.tallies(&compare_answers(&self.scorer, run)),
                read_as,
            )
        });
        Ok((
            Scoring::new(&self.signature, tallies, problems),
            report.unwrap_or_default(),
        ))
    }
}

pub(crate) fn load<K: Kind>(
    spec: &TaskSpec,
    limits: &Limits,
) -> Result<(Scorer<K>, Vec<Problem>), TaskError> {
    let scheme = Scheme::<K>::new(&spec.settings.layers()?)?;
    spec.required(FileRole::Gold)?;
    let mut loader = spec.loader(ReadOptions::new(*limits))?;
    let corpus = Corpus::load(&scheme, &mut loader)?;
    loader.problems = TaskError::check(loader.problems)?;
    let scorer = Scorer::load(Arc::new(corpus), &mut loader)?;
    Ok((scorer, TaskError::check(loader.problems)?))
}
