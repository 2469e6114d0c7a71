//! The reader process: it keeps tasks loaded, and runs one errand at a time.

use std::any::type_name;
use std::sync::Arc;

use anyhow::{Context as _, Result};

use super::errands::*;
use super::orders::{Errand, Failure, Order, RunFile};
use super::tasks::{Tasks, is_refusal};
use crate::programs::Runner;
use crate::scoring::{Limits, ReadOptions, Released, Source, Task, TaskError, unpacked_size};
use crate::supervisor::child::{self, Line};

/// An errand's name, and the way to run it and write its answer.
type Entry = (
    fn() -> &'static str,
    fn(serde_json::Value, &Desk) -> Result<Vec<u8>>,
);

const ERRANDS: &[Entry] = &[
    entry::<Validate>(),
    entry::<Score>(),
    entry::<ListRuns>(),
    entry::<ExtractRun>(),
    entry::<ListErrors>(),
    entry::<WriteErrors>(),
    entry::<AuditGold>(),
    entry::<Sketch>(),
    entry::<Vote>(),
    entry::<WriteSilver>(),
    entry::<Estimate>(),
    entry::<Compare>(),
    entry::<AnalyseBoard>(),
    entry::<TryTask>(),
    entry::<WriteSampleRun>(),
    entry::<HasUnscoredAnswers>(),
];

const fn entry<E: Errand>() -> Entry {
    (type_name::<E>, |details, desk| {
        let output = serde_json::from_value::<E>(details)?.run(desk)?;
        Ok(serde_json::to_vec(&Ok::<_, Failure>(output))?)
    })
}

/// What an errand works with.
pub struct Desk {
    pub(super) limits: Limits,
    pub(super) line: Line,
    runs: Vec<RunFile>,
    released: Option<Arc<Released>>,
    task: Option<Arc<Task>>,
    pub(super) runner: Option<Arc<Runner>>,
}

impl Desk {
    pub(super) fn released(&self) -> Result<&Released> {
        self.released
            .as_deref()
            .context("no released files were given")
    }

    pub(super) fn task(&self) -> Result<&Task> {
        self.task.as_deref().context("no gold was given")
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = (Source, ReadOptions)> {
        let options = |run: &RunFile| {
            let options = ReadOptions::new(self.limits).parts(run.parts);
            (self.runner.iter()).fold(options, |options, it| options.sandbox(it.clone()))
        };
        (self.runs.iter()).map(move |run| (run.file.source(), options(run)))
    }

    pub(super) fn run(&self) -> Result<(Source, ReadOptions)> {
        self.runs().next().context("no run was given")
    }
}

/// An order, with as much of its task as it names.
type Prepared = (Order, Option<Arc<Released>>, Option<Arc<Task>>);

/// The whole life of a reader process.
pub fn serve() -> Result<()> {
    let tasks = Tasks::default();
    child::serve(
        |order| prepare(&tasks, order),
        |prepared, line| {
            let answer = prepared.and_then(|prepared| work(prepared, line));
            Ok(answer.or_else(|failure| serde_json::to_vec(&Err::<(), _>(failure)))?)
        },
    )
}

fn prepare(tasks: &Tasks, order: &[u8]) -> Result<Prepared, Failure> {
    let order: Order = serde_json::from_slice(order).map_err(anyhow::Error::from)?;
    let unloadable = |error: TaskError| match is_refusal(&error) {
        true => Failure::TaskRefused(error.to_string()),
        false => Failure::Other(format!("cannot load the stored task: {error}")),
    };
    let released = (order.released.as_ref()).map(|it| tasks.released(it, order.limits));
    let task = (order.whole.as_ref()).map(|it| tasks.whole(it, order.limits));
    Ok((
        order,
        released.transpose().map_err(unloadable)?,
        task.transpose().map_err(unloadable)?,
    ))
}

fn work((order, released, task): Prepared, line: &Line) -> Result<Vec<u8>, Failure> {
    let limits = order.limits;
    if let Some(most) = order.most_bytes {
        let size = |run: &RunFile| unpacked_size(&run.file.source(), &limits, most);
        let mut total = 0;
        if order.runs.iter().any(|run| {
            total += size(run);
            total > most
        }) {
            return Err(Failure::Large);
        }
    }
    let known = ERRANDS.iter().find(|(name, _)| name() == order.errand);
    let (_, run) = known.with_context(|| format!("{} is not listed", order.errand))?;
    let announcing = line.clone();
    let runner =
        |setup| Arc::new(Runner::new(setup).announcing(move |time| announcing.allow(time)));
    let desk = Desk {
        runner: order.programs.map(runner),
        limits,
        line: line.clone(),
        runs: order.runs,
        released,
        task,
    };
    Ok(run(order.details, &desk)?)
}
