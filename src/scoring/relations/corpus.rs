//! The released half of a relation task: documents and their entities.

use std::io;
use std::sync::Arc;

use super::presets::RelationKind;
use super::{Gold, Purpose, run_format};
use crate::scoring::index::{Documents, Entities, Labels};
use crate::scoring::task::{HiddenHalf, Loader, ReleasedHalf};
use crate::scoring::{
    FileRole, Problem, ReadOptions, RunFormat, Severity, Source, TaskError, TaskSpec,
};

#[derive(Debug)]
pub(in crate::scoring) struct Corpus {
    pub(super) kind: &'static RelationKind,
    pub(super) labels: Labels,
    /// Those with entities, then those with only a text.
    pub(super) documents: Documents,
    pub(super) entities: Entities,
}

impl Corpus {
    pub(super) fn load(
        kind: &'static RelationKind,
        labels: Vec<String>,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Self, TaskError> {
        let mut documents = Documents::default();
        let entities_file = spec.required(FileRole::Entities)?;
        let entities = loader.entities(entities_file, kind, &mut documents)?;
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
        Ok(Self {
            kind,
            labels: Labels::new(labels, kind.negative_labels),
            documents,
            entities,
        })
    }
}

impl ReleasedHalf for Corpus {
    fn validate(&self, run: &Source, options: &ReadOptions) -> io::Result<Vec<Problem>> {
        Ok(super::read(run, Purpose::Run, self, &Documents::default(), options)?.problems)
    }

    fn document_count(&self) -> Option<u64> {
        Some(self.documents.len().into())
    }

    fn measures(&self) -> Vec<String> {
        vec!["relations".to_owned()]
    }

    fn run_format(&self) -> RunFormat {
        run_format::describe(self)
    }

    fn with_gold(
        self: Arc<Self>,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn HiddenHalf>, TaskError> {
        Ok(Arc::new(Gold::load(self, spec, loader)?))
    }
}
