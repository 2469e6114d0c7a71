//! Reads a task's entities.

use std::io;

use foldhash::HashMap;

use super::scheme::Relations;
use crate::engine::{Loader, Mark};
use crate::formats::tables::document_id;
use crate::formats::{Row, read_rows, tables};
use crate::index::{
    DocumentId, Documents, Entities, EntitiesBuilder, EntityId, Side, whole_number,
};
use crate::input::{ReadOptions, Source};
use crate::problems::catalogue::documents::BAD_ENTITY;
use crate::problems::catalogue::relations::{BAD_OFFSETS, UNKNOWN_TYPE};
use crate::problems::catalogue::repeats::REPEATED_ENTITY;
use crate::problems::log::ProblemLog;
use crate::problems::wording::{counted, listed, quoted};
use crate::problems::{Code, Problem, TaskError};

/// Files have a handful of entity types. Any beyond these are looked up each time.
const REMEMBERED_TYPES: usize = 16;

impl Loader {
    pub(super) fn entities(
        &mut self,
        source: &Source,
        scheme: &Relations,
        documents: &mut Documents,
    ) -> Result<Entities, TaskError> {
        let mut builder = EntitiesBuilder::default();
        let mut sides: Vec<(String, Side)> = Vec::new();
        self.read_table(source, tables::ENTITIES, |row, log| {
            let Row {
                line,
                values: [document, id, kind, start, end, ..],
                ..
            } = *row;
            let Some(document) = document_id(document, line, log) else {
                return;
            };
            let Some(id) = EntityId::parse(id).filter(|id| id.is_regular()) else {
                return log.add_with(&BAD_ENTITY, line, || quoted(id));
            };
            if whole_number(start)
                .zip(whole_number(end))
                .is_none_or(|(start, end)| start > end)
            {
                return log.add_with(&BAD_OFFSETS, line, || {
                    format!("{} to {}", quoted(start), quoted(end))
                });
            }
            let remembered = sides.iter().find(|(known, _)| known == kind);
            let side = remembered.map(|&(_, side)| side).unwrap_or_else(|| {
                let side = scheme.side_of(kind);
                if sides.len() < REMEMBERED_TYPES {
                    sides.push((kind.to_owned(), side));
                }
                side
            });
            if side == Side::Neither {
                log.add_with(&UNKNOWN_TYPE, line, || quoted(kind));
            }
            builder.push(documents.insert(document), id, side);
        })?;

        let (entities, repeats) = builder.finish(documents.len());
        if !repeats.conflicting.is_empty() {
            let named = repeats
                .conflicting
                .iter()
                .map(|&(document, id)| format!("{id} in {}", documents.id(document)));
            let message = format!(
                "One id stands for entities of different types: {}.",
                listed(&named.collect::<Vec<_>>())
            );
            let problem = Problem::error(
                Code::ConflictingEntities,
                message,
                "Give each entity of a document its own id.",
            );
            self.problems.push(
                problem
                    .times(repeats.conflicting.len())
                    .in_file(source.name()),
            );
        } else if repeats.alike > 0 {
            let problem =
                REPEATED_ENTITY.about_file(&[("{rows}", &counted(repeats.alike as u64, "row"))]);
            self.problems
                .push(problem.times(repeats.alike).in_file(source.name()));
        }
        Ok(entities)
    }
}

/// What the index of entities leaves out.
#[derive(Debug)]
pub(super) struct Mention {
    pub mark: Mark,
    /// Empty if the file has none.
    pub text: String,
}

pub(super) type Mentions = HashMap<(u32, EntityId), Mention>;

/// Reads the entities again, for the documents to which `number` gives one.
pub(super) fn read_mentions(
    source: &Source,
    options: &ReadOptions,
    number: impl Fn(&DocumentId<'_>) -> Option<u32>,
) -> io::Result<Mentions> {
    let mention = |row: &Row<'_>| {
        let [document, id, entity_type, start, end, text] = row.values;
        let key = (number(&DocumentId::parse(document)?)?, EntityId::parse(id)?);
        let offset = |field| u32::try_from(whole_number(field)?).ok();
        let mark = Mark {
            span: offset(start)?..offset(end)?,
            entity_type: entity_type.to_owned(),
        };
        let text = text.to_owned();
        Some((key, Mention { mark, text }))
    };
    let mut mentions = Mentions::default();
    // The columns that only this reading needs may be ambiguous.
    for schema in [tables::MENTIONS, tables::ENTITIES] {
        let mut keep = |row: &Row<'_>, _: &mut ProblemLog| {
            if let Some((key, mention)) = mention(row) {
                mentions.entry(key).or_insert(mention);
            }
        };
        if read_rows(source, schema, options, &mut keep)?.error_count() == 0 {
            break;
        }
    }
    Ok(mentions)
}
