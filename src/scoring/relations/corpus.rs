//! The released half of a relation task: documents and their entities.

use std::io::{self, Write};
use std::sync::Arc;

use super::scheme::Scheme;
use super::{Gold, Purpose, Relation, run_format};
use crate::scoring::collection::Collection;
use crate::scoring::formats::{holds, holds_any, is_plausible, tables};
use crate::scoring::index::{Documents, Entities, EntitiesBuilder, EntityId};
use crate::scoring::input::Leaf;
use crate::scoring::task::{HiddenHalf, Loader, ReleasedHalf};
use crate::scoring::{
    FileRole, Prediction, Problem, ReadOptions, RunFormat, Source, TaskError, TaskSpec,
};

#[derive(Debug)]
pub(in crate::scoring) struct Corpus {
    pub(super) scheme: Scheme,
    /// Those with entities, then those with only a text.
    pub(super) collection: Collection,
    pub(super) entities: Entities,
    pub(super) entities_file: Option<Source>,
    /// Whether each of the documents with entities has two that a relation can join.
    pub(super) has_pair: Vec<bool>,
    /// The documents with a text, by number.
    pub(super) with_texts: Vec<u32>,
}

impl Corpus {
    pub(super) fn load(
        scheme: Scheme,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Self, TaskError> {
        let mut documents = Documents::default();
        let entities_file = spec.files.get(&FileRole::Entities).cloned();
        if let Some(file) = entities_file
            .as_ref()
            .filter(|file| holds_relations(file, loader))
        {
            let problem = Problem::error(
                "gold-as-texts",
                "This file holds answers, but is given as the entities, which participants can download.",
                "Give a file of entities alone.",
            );
            loader.problems.push(problem.in_file(file.name()));
        }
        let entities = match &entities_file {
            Some(file) => loader.entities(file, &scheme, &mut documents)?,
            None => EntitiesBuilder::default().finish(0).0,
        };
        let with_entities = documents.len();
        let mut collection = Collection::load(spec, loader, |file, options| {
            holds(file, &tables::RELATIONS, options)
        })?;
        let texts = std::mem::replace(&mut collection.documents, documents);
        let with_texts: Vec<_> = (texts.ids().iter())
            .map(|id| collection.documents.insert(id.clone()))
            .collect();
        let first_text = with_texts.iter().min();
        if with_entities > 0 && first_text.is_some_and(|&first| first >= with_entities) {
            let problem = Problem::error(
                "wrong-split",
                "No document of the texts has entities. They are probably of another split of the corpus.",
                "Use the texts and entities of one split.",
            );
            let file = spec.required(FileRole::Texts)?;
            loader.problems.push(problem.in_file(file.name()));
        }
        Ok(Self {
            has_pair: (0..with_entities)
                .map(|document| entities.first_pair(document).is_some())
                .collect(),
            scheme,
            collection,
            entities,
            entities_file,
            with_texts,
        })
    }

    /// Whether it joins entities that it can join, as far as the released files tell.
    #[inline]
    pub(super) fn is_possible(&self, item: &Relation) -> bool {
        if self.entities_file.is_none() {
            true
        } else if self.scheme.switches.is_directed() {
            self.entities.joins(item.document, item.entities)
        } else {
            self.entities.pair(item.document, item.entities).is_some()
        }
    }

    /// Its entities as a file names them.
    pub(super) fn in_order(&self, item: &Relation) -> [EntityId; 2] {
        let pair = self.entities.pair(item.document, item.entities);
        pair.filter(|_| !self.scheme.switches.is_directed())
            .unwrap_or(item.entities)
    }

    pub(super) fn label(&self, item: &Relation) -> &str {
        &self.scheme.labels.names()[item.label as usize]
    }

    /// Its row after the document id.
    pub(super) fn key(&self, item: &Relation) -> String {
        let [a, b] = self.in_order(item).map(EntityId::key);
        format!("{}\tArg1:{a}\tArg2:{b}", self.label(item))
    }
}

/// A pipe can be read only once, and is never released.
fn holds_relations(file: &Source, loader: &Loader) -> bool {
    let is_gold = |leaf: &Leaf<'_>| {
        leaf.place.is_packed
            && is_plausible(leaf, &tables::RELATIONS)
            && !is_plausible(leaf, &tables::ENTITIES)
    };
    file.path().is_file() && holds_any(file, &loader.options, &is_gold).unwrap_or(false)
}

impl ReleasedHalf for Corpus {
    fn validate(&self, run: &Source, options: &ReadOptions) -> io::Result<Vec<Problem>> {
        Ok(super::read(run, Purpose::Run, self, &Documents::default(), options)?.problems)
    }

    fn document_count(&self) -> Option<u64> {
        self.collection.count()
    }

    fn document_ids(&self) -> Vec<String> {
        self.collection.ids()
    }

    fn measures(&self) -> Vec<String> {
        vec!["relations".to_owned()]
    }

    fn run_format(&self) -> RunFormat {
        run_format::describe(self)
    }

    fn text(&self, document: &str) -> io::Result<Option<String>> {
        self.collection.text(document)
    }

    fn predictions(
        &self,
        run: &Source,
        options: &ReadOptions,
        sink: &mut dyn FnMut(Prediction),
    ) -> io::Result<()> {
        let read = super::read(run, Purpose::Run, self, &Documents::default(), options)?;
        if read.problems.iter().any(Problem::is_error) {
            return Ok(());
        }
        for item in read
            .items
            .sorted(|document| self.collection.checks(document))
        {
            if self.is_possible(&item) && item.entities.iter().all(|id| id.is_regular()) {
                sink(Prediction {
                    document: self.collection.id(&read.others, item.document).to_string(),
                    key: self.key(&item),
                });
            }
        }
        Ok(())
    }

    /// A pair can have several types, so no claim excludes another.
    fn write_run(
        &self,
        votes: &[(Prediction, u32)],
        out: &mut dyn Write,
    ) -> io::Result<&'static str> {
        for (Prediction { document, key }, _) in votes {
            writeln!(out, "{document}\t{key}")?;
        }
        Ok("tsv")
    }

    fn with_gold(
        self: Arc<Self>,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn HiddenHalf>, TaskError> {
        Ok(Arc::new(Gold::load(self, spec, loader)?))
    }
}
