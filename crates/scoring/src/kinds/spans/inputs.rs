//! Reads the texts that participants get, which must not hold the answers.

use super::collect::collect;
use super::records::Collection;
use super::scheme::Spans;
use super::texts::{Inputs, Texts};
use crate::engine::{FileRole, Loader};
use crate::formats::annotated::Role;
use crate::index::Documents;
use crate::metrics::MatchLevel;
use crate::problems::wording::counted;
use crate::problems::{Code, Problem, Severity, TaskError};

pub(super) fn read(kind: &Spans, loader: &mut Loader) -> Result<(Documents, Inputs), TaskError> {
    let Some(file) = loader.file(FileRole::Texts) else {
        return Ok(Default::default());
    };
    let mut read = collect(&file, Role::Texts, kind, Texts::none(), &loader.options)
        .map_err(TaskError::reading(&file))?;
    if read.log.error_count() == 0
        && let Some(problem) = unfit_as_texts(&read.collection, kind)
    {
        read.log.push(problem.in_file(file.name()));
    }
    loader.problems.extend(read.log.into_problems());
    let given = kind
        .levels
        .iter()
        .filter(|&&level| gives_away(&read.collection, level));
    loader
        .given_measures
        .extend(given.map(|level| level.name().to_owned()));
    let order = (0..read.collection.documents.len()).collect();
    let (documents, inputs) = Inputs::take(&mut read.collection, order, read.found.format);
    Ok((
        documents,
        Inputs {
            standoff: read.found.standoff,
            ..inputs
        },
    ))
}

fn gives_away(texts: &Collection, level: MatchLevel) -> bool {
    match level {
        _ if level.is_of_relations() => !texts.relations.is_empty(),
        // Attributes are the values of arguments.
        MatchLevel::Events => texts.event_count() > 0 || !texts.attribute_sets.is_empty(),
        _ if level.is_of_attributes() => !texts.attribute_sets.is_empty(),
        _ if level.has_ids() => texts
            .mentions
            .iter()
            .any(|mention| !mention.ids().is_empty()),
        _ => !texts.mentions.is_empty(),
    }
}

/// Mentions may be given away in a task of relations, as BioRED's were. The answers may not.
fn unfit_as_texts(texts: &Collection, kind: &Spans) -> Option<Problem> {
    if gives_away(texts, kind.levels[0]) {
        let message = "This file holds annotations, but is given as the texts, which participants can download.";
        let fix = "Give the texts without annotations, or none: they are then taken from the gold.";
        return Some(Problem::error(Code::GoldAsTexts, message, fix));
    }
    if texts.contents.iter().all(|content| content.text.is_empty()) {
        let fix = "Give PubTator or BioC documents, or a .txt file for each document.";
        return Some(Problem::error(Code::NoRows, "The file has no texts.", fix));
    }
    kind.levels
        .iter()
        .any(|&level| gives_away(texts, level))
        .then(|| {
            let count = texts.mentions.len() + texts.relations.len();
            let message = format!(
                "The texts, which participants can download, hold {} that a measure scores.",
                counted(count as u64, "annotation")
            );
            let fix = "If they are given on purpose, leave that measure out of measures in the task's settings. A site does so itself.";
            Problem::new(Severity::Warning, Code::AnnotatedTexts, message, fix).times(count)
        })
}
