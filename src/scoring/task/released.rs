//! The half of a task that participants have.

use std::io;

use super::files::Loader;
use super::{FileRole, TaskError, TaskSpec};
use crate::scoring::index::{Documents, Entities, Labels};
use crate::scoring::relations::{self, Purpose};
use crate::scoring::{Limits, Preset, Problem, ReadOptions, Severity, Source, Validation};

/// A task's released material. It validates runs, and knows nothing of the gold.
#[derive(Clone, Debug)]
pub struct Released {
    pub(in crate::scoring) preset: &'static Preset,
    pub(in crate::scoring) labels: Labels,
    /// Those with entities, then those with only a text.
    pub(in crate::scoring) documents: Documents,
    pub(in crate::scoring) entities: Entities,
    /// Warnings and notes about the released files.
    pub(super) problems: Vec<Problem>,
}

impl Released {
    /// Reads the released files of a task. Hidden files are not opened and need not exist.
    pub fn load(spec: &TaskSpec, limits: &Limits) -> Result<Self, TaskError> {
        let (preset, labels) = spec.settings.resolve()?;
        let mut loader = Loader {
            options: ReadOptions::new(*limits),
            problems: Vec::new(),
        };
        let mut documents = Documents::default();
        let entities_file = spec.required(FileRole::Entities)?;
        let entities = loader.entities(entities_file, preset, &mut documents)?;
        let with_entities = documents.len();
        if let Some(texts_file) = spec.files.get(&FileRole::Texts) {
            let mut with_texts = Documents::default();
            loader.texts(texts_file, &mut with_texts)?;
            let shared = with_texts
                .ids()
                .iter()
                .filter(|id| documents.insert((*id).clone()) < with_entities)
                .count();
            if shared == 0 && with_entities > 0 && with_texts.len() > 0 {
                let message = "No document of the texts has entities. They are probably of another split of the corpus.";
                let problem = Problem::new(
                    Severity::Error,
                    "wrong-split",
                    message,
                    "Use the texts and entities of one split.",
                );
                loader.problems.push(problem.in_file(texts_file.name()));
            }
        }
        let problems = TaskError::check(loader.problems)?;
        Ok(Self {
            preset,
            labels: Labels::new(labels, preset.negative_labels),
            documents,
            entities,
            problems,
        })
    }

    /// Finds every problem of a run in one pass.
    ///
    /// # Errors
    /// Only when the machine cannot read the file. Whatever is wrong with its bytes is a problem.
    pub fn validate(&self, run: &Source, options: &ReadOptions) -> io::Result<Validation> {
        let read = relations::read(run, Purpose::Run, self, &Documents::default(), options)?;
        Ok(Validation {
            problems: read.problems,
        })
    }
}
