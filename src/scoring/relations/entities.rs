//! Reads a task's entities.

use std::io;

use foldhash::HashMap;

use super::scheme::Scheme;
use crate::scoring::formats::tables::{self, BAD_ENTITY, document_id};
use crate::scoring::formats::{Row, read_rows};
use crate::scoring::index::{
    DocumentId, Documents, Entities, EntitiesBuilder, EntityId, Side, whole_number,
};
use crate::scoring::log::{Kind, Log};
use crate::scoring::task::Loader;
use crate::scoring::wording::{counted, listed, quoted};
use crate::scoring::{Mark, Problem, ReadOptions, Severity, Source, TaskError};

/// Files have a handful of entity types. Any beyond these are looked up each time.
const REMEMBERED_TYPES: usize = 16;

static BAD_OFFSETS: Kind = Kind {
    severity: Severity::Error,
    code: "bad-offsets",
    message: "Found {rows} whose start and end are not two ascending whole numbers: {details}.",
    fix: "The columns are pmid, id, type, start, end and text. For another order, name them in a header.",
};

static UNKNOWN_TYPE: Kind = Kind {
    severity: Severity::Warning,
    code: "unknown-entity-type",
    message: "Found {rows} with an entity type that takes part in no relation: {details}.",
    fix: "Check its spelling. Any relation of such an entity is an impossible pair.",
};

impl Loader {
    pub(super) fn entities(
        &mut self,
        source: &Source,
        scheme: &Scheme,
        documents: &mut Documents,
    ) -> Result<Entities, TaskError> {
        let mut builder = EntitiesBuilder::default();
        let mut sides: Vec<(String, Side)> = Vec::new();
        self.read_table(source, &tables::ENTITIES, |row, log| {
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
                "conflicting-entities",
                message,
                "Give each entity of a document its own id.",
            );
            self.problems.push(
                problem
                    .times(repeats.conflicting.len())
                    .in_file(source.name()),
            );
        } else if repeats.alike > 0 {
            let message = format!(
                "Found {} repeating an earlier entity's id. Each counts once.",
                counted(repeats.alike as u64, "row")
            );
            let problem = Problem::new(
                Severity::Note,
                "duplicate-rows",
                message,
                "Nothing to do, unless another id was meant.",
            );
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
    for schema in [&tables::MENTIONS, &tables::ENTITIES] {
        let mut keep = |row: &Row<'_>, _: &mut Log| {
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
