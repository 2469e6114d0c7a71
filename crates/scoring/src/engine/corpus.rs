//! The released half of a task. It validates runs, and has no way to reach the gold.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;

use super::code_list::CodeList;
use super::erased::Scheme;
use super::kind::Kind;
use super::loader::{FileRole, Loader};
use super::measures::MeasureChoice;
use super::outcome::Prediction;
use super::reading::{Parsed, Reading};
use crate::formats::records::filtered_out;
use crate::index::Documents;
use crate::input::{ReadOptions, Source};
use crate::layout::{Layouts, Placement, Purpose};
use crate::problems::catalogue::documents::NOTHING_PREDICTED;
use crate::problems::{Code, TaskError};

#[derive(Debug)]
pub(crate) struct Corpus<K: Kind> {
    pub kind: Arc<K>,
    /// Empty if nothing is released. Any document may then be a scored one.
    pub documents: Documents,
    pub inputs: K::Inputs,
    pub codes: Option<Arc<CodeList>>,
    pub measures: MeasureChoice,
    /// The measures whose answers the released files hold.
    pub given_measures: Vec<String>,
    pub layouts: Layouts,
    /// Released documents that the layout's filter leaves out.
    filtered_out: Arc<HashSet<String>>,
    pub(super) gold_holds_texts: bool,
}

impl<K: Kind> Corpus<K> {
    pub fn load(scheme: &Scheme<K>, loader: &mut Loader) -> Result<Self, TaskError> {
        // A pipe can be read only once.
        let texts = loader
            .file(FileRole::Texts)
            .filter(|file| file.path().is_file() && !scheme.layouts.run.filter.is_empty());
        if let Some(texts) = texts {
            let ids = filtered_out(&texts, &scheme.layouts.run, &loader.options);
            loader.filtered_out = ids.map_err(TaskError::reading(&texts))?;
        }
        loader.layouts = scheme.layouts.clone();
        let (documents, inputs) = scheme.kind.read_inputs(loader)?;
        Ok(Self {
            codes: CodeList::load(loader)?.map(Arc::new),
            layouts: scheme.layouts.clone(),
            filtered_out: Arc::new(std::mem::take(&mut loader.filtered_out)),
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
            codes: self.codes.clone(),
            given_measures: Vec::new(),
            layouts: self.layouts.clone(),
            filtered_out: self.filtered_out.clone(),
            gold_holds_texts: true,
        }
    }

    /// The options for reading the gold or one run, in the task's layout.
    pub fn placed(&self, options: &ReadOptions, purpose: Purpose) -> ReadOptions {
        let Layouts {
            gold,
            run,
            accepted,
            are_shared,
        } = &self.layouts;
        let layout = Some(if purpose == Purpose::Gold { gold } else { run })
            .filter(|_| !options.ignores_layout);
        // Systems learn reversed spans from such a gold, and the tasks' own scorers take them.
        let is_accepted =
            |code: &&String| purpose == Purpose::Gold || *code == Code::StartAfterEnd.as_str();
        options.placed(Placement {
            purpose: Some(purpose),
            layout: layout.cloned().unwrap_or_default(),
            accepted: accepted.iter().filter(is_accepted).cloned().collect(),
            filtered_out: self.filtered_out.clone(),
            takes_doubtful_files: options.takes_doubtful_files || *are_shared,
            has_own_name_for_labels: gold.roles.get("label") != run.roles.get("label"),
            ..Placement::default()
        })
    }

    /// `options` must be [placed](Self::placed).
    pub fn reading<'a>(
        &'a self,
        file: &'a Source,
        options: &'a ReadOptions,
        unreleased: &'a Documents,
    ) -> Reading<'a> {
        Reading::new(
            file,
            options,
            K::SCHEMA.columns[0].title,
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
        let options = self.placed(options, Purpose::Run);
        let mut run = K::read_run(self, self.reading(run, &options, unreleased))?;
        if options.may_be_empty && !self.kind.document_rules().coverage.is_required() {
            let (codes, count) = ([Code::NoPredictions, Code::WrongLength], run.problems.len());
            (run.problems).retain(|it| codes.iter().all(|code| it.code != code.as_str()));
            if run.problems.len() < count {
                run.problems.push(NOTHING_PREDICTED.about_file(&[]));
            }
        }
        Ok(run)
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
