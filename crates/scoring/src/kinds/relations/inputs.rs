//! What a relation task releases: entities, and perhaps texts.

use super::matching::Relation;
use super::scheme::Relations;
use crate::engine::{Corpus, FileRole, Loader, TextTable};
use crate::formats::{holds_any, is_plausible, tables};
use crate::index::{Documents, Entities, EntitiesBuilder, EntityId};
use crate::input::{Leaf, Source};
use crate::problems::{Code, Problem, TaskError, bad_settings};

/// The documents with entities are numbered first, and then those with only a text.
#[derive(Debug)]
pub(crate) struct Inputs {
    pub texts: TextTable,
    pub entities: Entities,
    pub entities_file: Option<Source>,
    /// Whether each of the documents with entities has two that a relation can join.
    pub has_pair: Vec<bool>,
    /// The documents with a text, by number.
    pub with_texts: Vec<u32>,
}

pub(super) fn read(
    kind: &Relations,
    loader: &mut Loader,
) -> Result<(Documents, Inputs), TaskError> {
    if kind.labels.names().is_empty() {
        return Err(bad_settings(
            "The task lists no relation types.",
            r#"Add them, as in labels = ["TREATS", "CAUSES"]."#,
        ));
    }
    if kind.needs_entities {
        loader.required(FileRole::Entities)?;
    }
    let (mut documents, entities_file) = (Documents::default(), loader.file(FileRole::Entities));
    if entities_file
        .as_ref()
        .is_some_and(|file| holds_relations(file, loader))
    {
        let problem = Problem::error(
            Code::GoldAsTexts,
            "This file holds answers, but is given as the entities, which participants can download.",
            "Give a file of entities alone.",
        );
        loader.report(FileRole::Entities, [problem]);
    }
    let entities = match &entities_file {
        Some(file) => loader.entities(file, kind, &mut documents)?,
        None => EntitiesBuilder::default().finish(0).0,
    };
    let with_entities = documents.len();
    let (of_texts, texts) = TextTable::load(loader, &|leaf| is_plausible(leaf, tables::RELATIONS))?;
    let with_texts = Vec::from_iter(of_texts.ids().map(|id| documents.insert(id)));
    if with_entities > 0
        && with_texts
            .iter()
            .min()
            .is_some_and(|&first| first >= with_entities)
    {
        let problem = Problem::error(
            Code::WrongSplit,
            "No document of the texts has entities. They are probably of another split of the corpus.",
            "Use the texts and entities of one split.",
        );
        loader.report(FileRole::Texts, [problem]);
    }
    let has_pair = (0..with_entities)
        .map(|document| entities.first_pair(document).is_some())
        .collect();
    Ok((
        documents,
        Inputs {
            texts,
            entities,
            entities_file,
            has_pair,
            with_texts,
        },
    ))
}

/// A pipe can be read only once, and is never released.
fn holds_relations(file: &Source, loader: &Loader) -> bool {
    let is_gold = |leaf: &Leaf<'_>| {
        leaf.place.is_packed
            && is_plausible(leaf, tables::RELATIONS)
            && !is_plausible(leaf, tables::ENTITIES)
    };
    file.path().is_file() && holds_any(file, &loader.options, &is_gold).unwrap_or(false)
}

impl Corpus<Relations> {
    /// Whether it joins entities that it can join, as far as the released files tell.
    #[inline]
    pub(super) fn is_possible(&self, item: &Relation) -> bool {
        let Inputs {
            entities,
            entities_file,
            ..
        } = &self.inputs;
        if entities_file.is_none() {
            true
        } else if self.kind.rules.is_directed() {
            entities.joins(item.document, item.entities)
        } else {
            entities.pair(item.document, item.entities).is_some()
        }
    }

    /// Its entities as a file names them.
    pub(super) fn in_order(&self, item: &Relation) -> [EntityId; 2] {
        let pair = self.inputs.entities.pair(item.document, item.entities);
        pair.filter(|_| !self.kind.rules.is_directed())
            .unwrap_or(item.entities)
    }

    pub(super) fn label(&self, item: &Relation) -> &str {
        &self.kind.labels.names()[item.label as usize]
    }

    /// Its row after the document id.
    pub(super) fn key(&self, item: &Relation) -> String {
        let [a, b] = self.in_order(item).map(EntityId::key);
        format!("{}\tArg1:{a}\tArg2:{b}", self.label(item))
    }
}
