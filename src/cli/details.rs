//! What `score` and `compare` share: the measure in focus, and the files of details about it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::judge_args::TaskJudgeArgs;
use super::program_args::LocalProgramArgs;
use crate::scoring::{
    Limits, Outcomes, ReadOptions, Report, Rules, Scoring, Source, Task, TaskSpec,
};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct DetailArgs {
    /// Plain set arithmetic, or that of the task's original scorer [default: the task's, else exact]
    #[arg(long, value_parser = PossibleValuesParser::new(["exact", "official"]).try_map(|name| name.parse::<Rules>()))]
    pub rules: Option<Rules>,

    /// The measure to rank or compare by, or to show the errors of [default: the primary one]
    #[arg(long, value_name = "NAME")]
    pub measure: Option<String>,

    /// Write the errors as CSV, or as TSV if the name ends in .tsv
    #[arg(long, value_name = "FILE")]
    errors: Option<PathBuf>,

    /// Write a report as one web page, with the errors marked in the texts
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    #[command(flatten)]
    scorers: ScorerArgs,
}

/// What a task may need in order to score: judges, or a sandbox for its program.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct ScorerArgs {
    #[command(flatten)]
    judges: TaskJudgeArgs,

    #[command(flatten)]
    pub programs: LocalProgramArgs,
}

impl ScorerArgs {
    pub fn load(&self, mut spec: TaskSpec, limits: &Limits) -> Result<Task> {
        self.judges.apply(&mut spec.settings);
        let sandbox = self.programs.pin(&mut spec, limits)?;
        let task = Task::load(&spec, limits)?.confined_by(sandbox);
        self.judges.attach(task, &spec.settings)
    }
}

impl DetailArgs {
    pub fn wants_files(&self) -> bool {
        self.errors.is_some() || self.html.is_some()
    }

    /// Loads the task, unless a file to be written is one of those to be read.
    pub fn load(&self, mut spec: TaskSpec, runs: &[&Path], limits: &Limits) -> Result<Task> {
        let inputs = spec
            .files
            .values()
            .map(Source::path)
            .chain(runs.iter().copied());
        for output in self.errors.iter().chain(&self.html) {
            let real = output.canonicalize().ok();
            if real.is_some()
                && inputs
                    .clone()
                    .any(|input| input.canonicalize().ok() == real)
            {
                bail!(
                    "{} is an input: choose another file to write",
                    output.display()
                );
            }
        }
        spec.settings.rules = self.rules.unwrap_or(spec.settings.rules);
        let task = self.scorers.load(spec, limits)?;
        super::terminal::print_problems(task.problems());
        Ok(task)
    }

    /// Scores a run, and reads it again for its items if it is valid and the measure has any.
    pub fn score_with_items(
        &self,
        task: &Task,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Scoring, Option<Outcomes>)> {
        let path = run.path();
        if !path.is_file() && !path.is_dir() {
            // A pipe can be read only once. One byte past the limit is enough to be refused.
            let mut copy = tempfile::NamedTempFile::new()?;
            let most = options.limits.file_bytes.saturating_add(1);
            io::copy(&mut File::open(path)?.take(most), &mut copy)?;
            return self.score_with_items(
                task,
                &Source::new(copy.path()).named(run.name()),
                options,
            );
        }
        let scoring = task.score(run, options)?;
        let outcomes = match &scoring {
            Scoring::Scored(report) => {
                let measure = self.measure.as_ref().unwrap_or(&report.primary);
                task.outcomes(run, options, measure)?
            }
            Scoring::Rejected(_) => None,
        };
        Ok((scoring, outcomes))
    }

    /// `table` is given the delimiter, and gives nothing if the measure has no items.
    pub fn write(
        &self,
        table: impl FnOnce(u8) -> Option<Vec<u8>>,
        page: impl FnOnce() -> io::Result<String>,
    ) -> Result<()> {
        let write = |path: &Path, bytes: &[u8]| {
            fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
        };
        if let Some(path) = &self.html {
            write(
                path,
                page().context("cannot read the task's texts")?.as_bytes(),
            )?;
        }
        if let Some(path) = &self.errors {
            let is_tsv = path
                .extension()
                .is_some_and(|end| end.eq_ignore_ascii_case("tsv"));
            let table = table(if is_tsv { b'\t' } else { b',' })
                .context("this measure has no items to list: choose another with --measure, or leave out --errors")?;
            write(path, &table)?;
        }
        Ok(())
    }
}

/// The measure that was asked for, or else the primary one.
pub(super) fn chosen_measure<'a>(report: &'a Report, asked: Option<&'a str>) -> Result<&'a str> {
    let name = asked.unwrap_or(&report.primary);
    if !report.measures.contains_key(name) {
        let known = Vec::from_iter(report.measures.keys().map(String::as_str));
        bail!(
            "there is no measure named {name}; choose one of: {}",
            known.join(", ")
        );
    }
    Ok(name)
}
