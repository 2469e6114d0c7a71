//! The commands' work as functions, for the Python package. Each result is the JSON that the
//! command prints. Nothing here is a stable interface.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::sync::OnceLock;

use anyhow::{Context as _, Result, anyhow};
use clap::{Parser, ValueEnum};
use serde_json::{Map, Value, json};

use super::compare::{Figure, Printed};
use super::details::{ScorerArgs, chosen_measure};
use super::limits::LimitArgs;
pub use super::remote::{Phase, Refusal, Upload};
use super::render;
use super::task_args::read_folder;
use super::validate::Validator;
use crate::analysis::{Disagreement, ErrorRow, Target, compare, with_intervals};
use crate::scoring::{
    FileRole, OutcomeKind, Outcomes, Problem, ReadOptions, Report, Scoring, Settings, Source, Task,
    TaskSpec,
};

/// Runs the command. `host` and `host_arguments` start it again, for a site's readers.
pub fn run(arguments: Vec<OsString>, host: OsString, host_arguments: Vec<OsString>) -> u8 {
    crate::supervisor::HOST.get_or_init(|| (host, host_arguments));
    let status = super::run(["goldboard".into()].into_iter().chain(arguments));
    (0..u8::MAX)
        .find(|&it| ExitCode::from(it) == status)
        .unwrap_or(u8::MAX)
}

/// The keys of a folder's `task.toml`.
pub fn settings_in(folder: &Path) -> Result<Settings> {
    Ok(read_folder(folder)?.settings)
}

/// Problems as the commands print them, without colours.
pub fn describe(problems: &[Problem]) -> String {
    plain(&render::problems(problems))
}

fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text)
        .to_string()
        .trim_end()
        .to_owned()
}

/// A run has errors.
#[derive(Debug, thiserror::Error)]
#[error("the run was rejected")]
pub struct Rejected(pub Vec<Problem>);

#[derive(Parser)]
#[command(no_binary_name = true, name = "flags")]
struct Flags {
    #[command(flatten)]
    scorers: ScorerArgs,

    #[command(flatten)]
    limits: LimitArgs,
}

/// A run to read.
pub struct Run {
    /// Where it is.
    pub source: Source,
    /// Whether an archive's files are parts of it.
    pub parts: bool,
    /// Whether its sender knows that it predicts nothing.
    pub is_empty: bool,
}

/// A task, with or without its gold.
pub struct LoadedTask {
    spec: TaskSpec,
    flags: Flags,
    task: Option<Task>,
    /// Loaded at its first use, unless there is no gold.
    validator: OnceLock<Validator>,
}

impl LoadedTask {
    /// `settings` and `files` override the folder's. `flags` are those of `score` for judges,
    /// programs and limits.
    pub fn load(
        folder: Option<&Path>,
        mut settings: Map<String, Value>,
        files: BTreeMap<FileRole, Source>,
        flags: &[String],
    ) -> Result<Self> {
        let parser = super::without_empty_variables(<Flags as clap::CommandFactory>::command());
        let matches = parser.try_get_matches_from(flags)?;
        let flags: Flags = clap::FromArgMatches::from_arg_matches(&matches)?;
        let preset = settings.shift_remove("preset");
        let mut spec = match (folder, &preset) {
            (Some(folder), _) => read_folder(folder)?,
            (None, Some(_)) => TaskSpec::new(Settings::new(""), BTreeMap::new()),
            (None, None) => return Err(anyhow!("give a task folder, or a preset and its files")),
        };
        // The preset comes first, since it decides which other keys there are.
        for (key, value) in (preset.map(|it| ("preset".to_owned(), it)).into_iter()).chain(settings)
        {
            spec.settings = spec.settings.with(&key, value)?;
        }
        spec.files.extend(files);
        let has_gold = spec.files.contains_key(&FileRole::Gold);
        let task = has_gold.then(|| flags.scorers.load(spec.clone(), &flags.limits.limits()));
        let loaded = Self {
            task: task.transpose()?,
            spec,
            flags,
            validator: OnceLock::new(),
        };
        if !has_gold {
            loaded.validator()?;
        }
        Ok(loaded)
    }

    /// The signature of its reports, and the warnings and notes about its own files.
    pub fn about(&self) -> Result<(String, Vec<Problem>)> {
        Ok(match &self.task {
            Some(task) => (task.signature().to_owned(), task.problems().to_vec()),
            None => (
                self.spec.settings.signature()?,
                self.validator()?.problems(),
            ),
        })
    }

    /// As `validate --json`.
    pub fn validate(&self, run: &Run) -> Result<Value> {
        Ok(json!(
            self.validator()?.check(&run.source, &self.options(run))?
        ))
    }

    /// As `score --json`, and as its table.
    pub fn score(&self, run: &Run, intervals: bool) -> Result<(Value, String)> {
        let mut report = self.report(run)?;
        if intervals {
            report.measures = with_intervals(report.tallies(), |_| true);
        }
        let table = render::measures(&report.measures) + &render::footer(&report);
        Ok((json!(report), plain(&table)))
    }

    /// The rows of `score --errors`, and the run's warnings and notes.
    pub fn errors(&self, run: &Run, measure: Option<&str>) -> Result<(Value, Vec<Problem>)> {
        let (report, outcomes) = self.report_with_items(run, measure)?;
        let outcomes = outcomes.context("this measure has no items to list: choose another")?;
        let errors = outcomes
            .items
            .iter()
            .filter(|it| it.kind != OutcomeKind::Right);
        Ok((
            json!(Vec::from_iter(errors.map(ErrorRow::new))),
            report.problems,
        ))
    }

    /// As `compare --json` and as its table, and both runs' warnings and notes.
    pub fn compare(
        &self,
        runs: [&Run; 2],
        measure: Option<&str>,
        statistic: &str,
    ) -> Result<(Value, String, Vec<Problem>)> {
        let figure = Figure::from_str(&statistic.replace('_', "-"), true);
        let figure = figure
            .ok()
            .context("the statistic is value, precision, recall or macro-f1")?;
        let (a, of_a) = self.report_with_items(runs[0], measure)?;
        let (b, of_b) = self.report_with_items(runs[1], measure)?;
        let target = Target {
            measure: measure.map(str::to_owned),
            statistic: figure.into(),
        };
        let comparison = compare(a.tallies(), b.tallies(), &target, |_| true)?;
        let items = of_a
            .as_ref()
            .zip(of_b.as_ref())
            .map(|(a, b)| Disagreement::new(a, b));
        let json = json!(Printed::new(&a.signature, &comparison, items.as_ref()));
        let table = render::comparison(&comparison, runs.map(|run| run.source.name()));
        Ok((json, plain(&table), [a.problems, b.problems].concat()))
    }

    fn options(&self, run: &Run) -> ReadOptions {
        let options = ReadOptions::new(self.flags.limits.limits());
        options.parts(run.parts).may_be_empty(run.is_empty)
    }

    fn task(&self) -> Result<&Task> {
        let task = self.task.as_ref();
        task.context("this task has no gold, so it can validate a run and cannot score one")
    }

    fn validator(&self) -> Result<&Validator> {
        if let Some(loaded) = self.validator.get() {
            return Ok(loaded);
        }
        let (programs, limits) = (&self.flags.scorers.programs, self.flags.limits.limits());
        let loaded = Validator::load(self.spec.clone(), programs, &limits)?;
        Ok(self.validator.get_or_init(|| loaded))
    }

    fn report(&self, run: &Run) -> Result<Report> {
        match self.task()?.score(&run.source, &self.options(run))? {
            Scoring::Scored(report) => Ok(report),
            Scoring::Rejected(problems) => Err(Rejected(problems).into()),
        }
    }

    fn report_with_items(
        &self,
        run: &Run,
        measure: Option<&str>,
    ) -> Result<(Report, Option<Outcomes>)> {
        let report = self.report(run)?;
        let measure = chosen_measure(&report, measure)?;
        let outcomes = self
            .task()?
            .outcomes(&run.source, &self.options(run), measure)?;
        Ok((report, outcomes))
    }
}
