//! Tries a program when its task loads, so that no participant is the first to run it.

use std::io;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Runner;
use crate::scoring::{Code, FileRole, Limits, Problem, ReadOptions, Scoring, Task, TaskSpec};

/// A program that fails like this would fail on any run.
const BROKEN: [&str; 6] = [
    "its command cannot be started",
    "can't open file",
    "SyntaxError",
    "IndentationError",
    "ModuleNotFoundError",
    "ImportError",
];

/// For organizers only, like the gold.
#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Trial {
    /// Whether the gold stood in for a sample run.
    pub on_gold: bool,
    /// Each measure's value. There are none if the program could not take the gold as a run.
    #[schema(value_type = Vec<Object>)]
    pub figures: Vec<(String, f64)>,
    /// How many it gave counts or values for.
    pub documents: usize,
    pub log: String,
}

/// Scores the sample run twice. The problems inside say why the task cannot be used.
pub fn try_out(
    task: &Task,
    spec: &TaskSpec,
    runner: Arc<Runner>,
    limits: &Limits,
) -> io::Result<Result<Trial, Vec<Problem>>> {
    let sample = spec.files.get(&FileRole::Sample);
    let run = sample
        .or(spec.files.get(&FileRole::Gold))
        .ok_or(io::ErrorKind::NotFound)?;
    let options = ReadOptions::new(*limits).sandbox(runner.clone());
    let attempt = || -> io::Result<Result<Trial, Vec<Problem>>> {
        let scoring = task.score(run, &options)?;
        let mut trial = Trial {
            on_gold: sample.is_none(),
            log: runner.take_output().log,
            ..Trial::default()
        };
        match scoring {
            Scoring::Scored(report) => {
                trial.documents = report.tallies().documents().len();
                trial.figures.extend(
                    report
                        .measures
                        .into_iter()
                        .map(|(name, it)| (name, it.value)),
                );
            }
            Scoring::Rejected(problems) => {
                let said = String::from_iter(problems.iter().map(|it| it.to_string() + "\n"));
                // A gold need not have the form of a run.
                if !trial.on_gold || BROKEN.iter().any(|sign| said.contains(sign)) {
                    return Ok(Err(problems));
                }
                trial.log = said;
            }
        }
        Ok(Ok(trial))
    };
    let first = match attempt()? {
        Ok(first) if !first.figures.is_empty() => first,
        other => return Ok(other),
    };
    Ok(attempt()?.and_then(|second| {
        let again = |at: usize| second.figures.get(at).map(|it| it.1);
        let mut figures = first.figures.iter().enumerate();
        let Some((at, (name, value))) = figures.find(|(at, it)| again(*at) != Some(it.1)) else {
            return Ok(first);
        };
        let then = again(at).map_or("nothing".to_owned(), |it| it.to_string());
        let message =
            format!("On the same run, the program gave {value} for {name}, and then {then}.");
        let fix = "Fix its random seeds, and declare no measure that depends on the time.";
        Err(vec![Problem::error(Code::UnsteadyProgram, message, fix)])
    }))
}
