//! The released half of a task. It validates runs, and has no way to reach the gold.

use std::io;
use std::sync::Arc;

use super::erased::Scheme;
use super::kind::Kind;
use super::loader::Loader;
use super::measures::MeasureChoice;
use super::outcome::Prediction;
use super::reading::{Parsed, Purpose, Reading};
use crate::index::Documents;
use crate::input::{ReadOptions, Source};
use crate::problems::TaskError;

#[derive(Debug)]
pub(crate) struct Corpus<K: Kind> {
    pub kind: Arc<K>,
    /// Empty if nothing is released. Any document may then be a scored one.
    pub documents: Documents,
    pub inputs: K::Inputs,
    pub measures: MeasureChoice,
    /// The measures whose answers the released files hold.
    pub given_measures: Vec<String>,
    pub(super) gold_holds_texts: bool,
}

impl<K: Kind> Corpus<K> {
    pub fn load(scheme: &Scheme<K>, loader: &mut Loader) -> Result<Self, TaskError> {
        let (documents, inputs) = scheme.kind.read_inputs(loader)?;
        Ok(Self {
            kind: scheme.kind.clone(),
            documents,
            inputs,
            measures: scheme.measures.clone(),
            given_measures: std::mem::take(&mut loader.given_measures),
            gold_holds_texts: scheme.gold_holds_texts,
        })
    }

    /// The same task, with texts that were made from its gold.
    pub(super) fn with_inputs(&self, documents: Documents, inputs: K::Inputs) -> Self {
        Self {
            kind: self.kind.clone(),
            documents,
            inputs,
            measures: self.measures.clone(),
            given_measures: Vec::new(),
            gold_holds_texts: true,
        }
    }

    pub fn reading<'a>(
        &'a self,
        file: &'a Source,
        options: &'a ReadOptions,
        purpose: Purpose,
        unreleased: &'a Documents,
    ) -> Reading<'a> {
        Reading::new(
            file,
            options,
            purpose,
            self.kind.document_rules(),
            [&self.documents, unreleased],
        )
    }

    pub(super) fn read_run(
        &self,
        run: &Source,
        options: &ReadOptions,
        unreleased: &Documents,
    ) -> io::Result<Parsed<K::Run>> {
        K::read_run(self, self.reading(run, options, Purpose::Run, unreleased))
    }

    /// The number of a released document, from its id in the tallies.
    pub fn find(&self, id: &str) -> Option<usize> {
        let id = self.kind.document_rules().ids.parse(id)?;
        Some(self.documents.find(&id)? as usize)
    }

    /// A claim about one of a run's documents. None if that document is outside the task.
    pub fn prediction(&self, others: &Documents, document: u32, key: String) -> Option<Prediction> {
        self.documents.admits(document).then(|| Prediction {
            document: self.documents.id_among(others, document).to_string(),
            key,
        })
    }
}
