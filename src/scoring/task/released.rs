//! The half of a task that participants have.

use std::collections::BTreeSet;
use std::io;
use std::sync::{Arc, mpsc};

use serde::{Deserialize, Serialize};

use super::{Loader, ReleasedHalf, TaskError, TaskSpec};
use crate::scoring::wording::listed;
use crate::scoring::{Limits, Problem, ReadOptions, Severity, Source, Validation};

const TAKE_OUT: &str =
    "Participants download this archive whole, so take out what they must not see.";

/// A task's released material. It validates runs, and knows nothing of the gold.
#[derive(Clone, Debug)]
pub struct Released {
    pub(super) half: Arc<dyn ReleasedHalf>,
    /// Warnings and notes about the released files.
    pub(super) problems: Vec<Problem>,
}

/// Tells participants how to write a run, from released material alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunFormat {
    /// Markdown.
    pub description: String,
    /// The name of a format, and a short valid run in it.
    pub examples: Vec<(String, String)>,
}

impl RunFormat {
    /// For rows that come as a named kind of table, and as JSON objects.
    pub(in crate::scoring) fn of_table(
        description: String,
        (name, table): (&str, String),
        objects: impl Iterator<Item = serde_json::Value>,
    ) -> Self {
        let objects: Vec<_> = objects.map(|object| object.to_string()).collect();
        let array = format!("[\n  {}\n]\n", objects.join(",\n  "));
        let examples = vec![
            (name.to_owned(), table),
            ("JSON".to_owned(), array),
            ("JSON Lines".to_owned(), objects.join("\n") + "\n"),
        ];
        Self {
            description,
            examples,
        }
    }
}

impl Released {
    /// Reads the released files of a task. Hidden files are not opened and need not exist.
    pub fn load(spec: &TaskSpec, limits: &Limits) -> Result<Self, TaskError> {
        let preset = spec.settings.resolve()?;
        spec.check_roles(preset)?;
        let (names, concealed) = mpsc::channel();
        let mut loader = Loader {
            options: ReadOptions::new(*limits).listing_concealed(names),
            problems: spec.settings.warning(preset).into_iter().collect(),
        };
        let half = preset.kind.load(spec, &mut loader)?;
        for problem in (loader.problems.iter_mut()).filter(|it| it.code == "ignored-files") {
            problem.severity = Severity::Warning;
            problem.fix = TAKE_OUT.to_owned();
        }
        loader
            .problems
            .extend(concealed_files(concealed.try_iter().collect()));
        Ok(Self {
            half,
            problems: TaskError::check(loader.problems)?,
        })
    }

    /// Finds every problem of a run in one pass.
    ///
    /// # Errors
    /// Only when the machine cannot read the file. Whatever is wrong with its bytes is a problem.
    pub fn validate(&self, run: &Source, options: &ReadOptions) -> io::Result<Validation> {
        let problems = self.half.validate(run, options)?;
        Ok(Validation { problems })
    }

    pub(crate) fn run_format(&self) -> RunFormat {
        self.half.run_format()
    }
}

/// A repository's history or an editor's copy may hold the gold.
fn concealed_files(names: BTreeSet<String>) -> Option<Problem> {
    let names = Vec::from_iter(names);
    (!names.is_empty()).then(|| {
        let message = format!(
            "The released files include hidden or backup files, which were not read: {}.",
            listed(&names)
        );
        Problem::new(Severity::Warning, "concealed-files", message, TAKE_OUT).times(names.len())
    })
}
